"""From a file of new samples to a table of calls."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..cohorts.new_samples import read_new_samples
from ..core.outcome import Outcome
from ..core.predictions import Predictions
from ..core.study import Study
from ..errors import UserError
from ..formats.settings import StudyFiles
from .record import SignatureRecord
from .scoring import Batch, score_batch


def predict(
    signature: SignatureRecord,
    files: StudyFiles,
    allow_missing: bool = False,
    folders: Sequence[Path] = (),
    prevalence: float | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """A table of sample, prediction, score and probability, and notes on how they came about.

    A sample that cannot be called has empty cells. If none can, that is an error.
    """
    genes = signature.genes_to_read
    new = read_new_samples(files, genes, folders)
    values = pd.DataFrame(new.X, new.samples, genes)
    batch = Batch(str(files.file[0]), values, new.absent, len(new.whole.genes), files.scale)
    scored = score_batch(signature, batch, allow_missing)
    if not scored.is_called.any():
        raise UserError(" ".join(scored.refusals))
    scores = scored.scores[scored.is_called]
    table = answer_table(signature.outcome, scores, signature.probabilities(scores, prevalence))
    table = table.set_axis(values.index[scored.is_called]).reindex(values.index)
    notes = [*new.notes, *scored.notes, *_about_answers(signature, prevalence), *scored.refusals]
    return table.reset_index(names="sample"), notes


def answer_table(outcome: Outcome, scores: Array, probabilities: Array | None) -> pd.DataFrame:
    """With several classes, the score and probability are the called class's; the rest follow."""
    calls, names = outcome.calls(scores), outcome.call_names
    columns = {"prediction": np.array(names, object)[calls]}
    given = {"score": scores, "probability": probabilities}
    numbers = {kind: values for kind, values in given.items() if values is not None}
    for kind, values in numbers.items():
        columns[kind] = values if values.ndim == 1 else values[np.arange(len(calls)), calls]
    for kind, values in numbers.items() if scores.ndim == 2 else ():
        columns |= {f"{kind}_{name}": each for name, each in zip(names, values.T, strict=True)}
    return pd.DataFrame(columns).replace(-np.inf, np.nan)


def _about_answers(signature: SignatureRecord, prevalence: float | None) -> Iterator[str]:
    if signature.calibration is not None:
        share = prevalence or signature.prevalence
        assumed = f"a prevalence of {share:g}" if share else "that the classes are equally common"
        yield f"The probabilities assume {assumed}."
    elif signature.outcome.has_probabilities:
        yield (
            "There are no probabilities: this signature is of version 1, or had too few samples to "
            "hold any out. `crossstudy fit` makes one that has them."
        )
    for caution in signature.verdict.all_cautions if signature.verdict else ():
        yield f"Caution: {caution}"


def labelled_table(
    signature: SignatureRecord,
    studies: Sequence[Study],
    predictions: Mapping[str, Predictions],
    prevalence: float | None = None,
) -> pd.DataFrame:
    """A row for each sample that was called, with its true outcome beside the answers."""
    outcome, tables = signature.outcome, []
    for study in (study for study in studies if study.name in predictions):
        y, scores = study.y, predictions[study.name].scores
        truth = pd.DataFrame(y if y.dtype.names else {"label": np.array(outcome.call_names)[y]})
        ids = pd.DataFrame({"study": study.name, "sample": study.samples})
        answers = answer_table(outcome, scores, signature.probabilities(scores, prevalence))
        tables.append(pd.concat([ids, truth, answers], axis=1))
    return pd.concat(tables) if tables else pd.DataFrame(columns=["study", "sample"])
