"""From a file of new samples to a table of calls."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..cohorts.new_samples import read_new_samples
from ..core.labels import survival_labels
from ..core.outcome import Outcome
from ..core.predictions import Outputs, Predictions
from ..core.study import Study
from ..errors import UserError
from ..formats.settings import StudyFiles
from ..formats.table import RawTable
from .batch import Batch
from .record import SignatureRecord
from .scoring import Scored, score_batch
from .validating import note_on_seen
from .verdict import assumption


def predict(
    signature: SignatureRecord,
    files: StudyFiles,
    allow_missing: bool = False,
    folders: Sequence[Path] = (),
    prevalence: float | None = None,
    table: RawTable | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """A table of sample, prediction, score and probability, and notes on how they came about.

    A sample that cannot be called has empty cells. If none can, that is an error.
    """
    batch, scored = _called_batch(signature, files, allow_missing, folders, table)
    scores = scored.scores[scored.is_called]
    answers = _answer_table(signature.outcome, scores, signature.probabilities(scores, prevalence))
    answers = answers.set_axis(batch.values.index[scored.is_called]).reindex(batch.values.index)
    notes = [*scored.notes, *_about_answers(signature, prevalence), *scored.refusals]
    return answers.reset_index(names="sample"), notes


def not_yet_followed(
    signature: SignatureRecord,
    files: StudyFiles,
    allow_missing: bool,
    folders: Sequence[Path],
    table: RawTable | None,
) -> tuple[Study, list[str]]:
    """The new samples that a signature of survival can call, censored at the start, with notes."""
    batch, scored = _called_batch(signature, files, allow_missing, folders, table)
    size = len(batch.values)
    study = Study(files.file[0].name, batch.values, survival_labels(np.zeros(size), np.zeros(size)))
    if scored.covariates is not None:
        study = study.with_clinical(scored.covariates)
    is_seen = signature.has_seen(study, {})
    notes = [*scored.notes, *scored.refusals, *note_on_seen(study, is_seen)]
    if not (counts := scored.is_called & ~is_seen).any():
        raise UserError(" ".join(["No sample is left to count.", *notes]))
    return study.subset(counts), notes


def _called_batch(
    signature: SignatureRecord,
    files: StudyFiles,
    allow_missing: bool,
    folders: Sequence[Path],
    table: RawTable | None,
) -> tuple[Batch, Scored]:
    genes = signature.genes_to_read
    new = read_new_samples(
        replace(files, covariates=tuple(signature.covariates)), genes, folders, table
    )
    values, whole = pd.DataFrame(new.X, new.samples, genes), new.whole
    batch = Batch(
        str(files.file[0]),
        values,
        new.absent,
        len(whole.genes),
        whole.look,
        whole.decisions,
        new.clinical,
    )
    scored = score_batch(signature, batch, allow_missing)
    if not scored.is_called.any():
        raise UserError(" ".join(scored.refusals))
    return batch, scored._replace(notes=[*new.notes, *scored.notes])


def _answer_table(outcome: Outcome, scores: Array, probabilities: Array | None) -> pd.DataFrame:
    outputs = Outputs(outcome.calls(scores), scores, probabilities)
    table = pd.DataFrame(outcome.answers(outputs)).rename(columns={"call": "prediction"})
    return table.replace(-np.inf, np.nan)


def _about_answers(signature: SignatureRecord, prevalence: float | None) -> Iterator[str]:
    if signature.calibration is not None:
        yield f"The probabilities assume {assumption(prevalence or signature.prevalence)}."
    elif signature.outcome.has_probabilities:
        yield (
            "There are no probabilities: this signature is of version 1, or had too few samples to "
            "hold any out. `crossstudy fit` makes one that has them."
        )
    for caution in signature.verdict.all_cautions if signature.verdict else ():
        yield f"Caution: {caution}"


def labelled_table(
    outcome: Outcome, studies: Sequence[Study], predictions: Mapping[str, Predictions]
) -> pd.DataFrame:
    """A row for each sample that was called, with its true outcome beside the answers."""
    tables = []
    for study in (study for study in studies if study.name in predictions):
        p, truth = predictions[study.name], pd.DataFrame(outcome.truth(study.y))
        ids = pd.DataFrame({"study": study.name, "sample": study.samples})
        if any(each.patients is not None for each in studies):
            ids["patient"] = study.patient_ids or study.patient_numbers
        answers = _answer_table(outcome, p.scores, p.probabilities)
        tables.append(pd.concat([ids, truth, answers], axis=1))
    return (
        pd.concat(tables, ignore_index=True)
        if tables
        else pd.DataFrame(columns=["study", "sample"])
    )
