"""A locked signature on labelled cohorts. No sample that shaped it counts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..cohorts.clinical.class_coding import REST
from ..cohorts.clinical.columns import label_key
from ..cohorts.clinical.variables import remarks_on
from ..cohorts.source import StudySource
from ..core.collection import Collection, Preparation
from ..core.decisions import by_key
from ..core.outcome import OUTCOME_KEYS, Outcome, SeveralClasses, TwoClasses
from ..core.predictions import Predictions, clinical_roles
from ..core.study import Study
from ..errors import UserError, a_few, counted, listed, unknown
from ..formats.settings import StudyFiles
from .batch import Batch
from .performance import Performance
from .record import SignatureRecord
from .scoring import score_batch

# Settings of training that are tried only if the new cohorts cannot be read without them.
_IF_NEEDED = ("label_field", "event_value")
_CODE = re.compile(r"(?i)[\d.+-]+|.|yes|no|true|false")


@dataclass(frozen=True)
class CalledCohorts:
    """What was counted of some cohorts, and what was not."""

    preparation: Mapping[str, Preparation]
    subgroups: str | None = None  # the column
    studies: dict[str, Study] = field(default_factory=dict)  # only the samples that count
    predictions: dict[str, Predictions] = field(default_factory=dict)
    left_out: dict[str, dict[str, int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def only_study(self) -> Study:
        if len(self.studies) > 1:
            raise UserError(
                f"A cut-off moves to one site, and the folder has {a_few(self.studies)}. Choose "
                "one with --study."
            )
        return next(iter(self.studies.values()))

    def table(self, performance: Performance) -> pd.DataFrame:
        table = performance.table().join(pd.DataFrame(self.left_out).T, on="test")
        table["endpoint"] = [self.preparation[name].endpoint for name in table["test"]]
        return table.assign(time_unit=performance.time_unit) if "horizon" in table else table


def training_labels(studies: Sequence[StudyFiles], collection: Collection) -> dict[str, Any]:
    """The settings that named the outcome, where all the studies had the same."""
    labels: dict[str, Any] = {}
    decided = [by_key(collection.preparation[s.name].decisions) for s in collection.studies]
    if len(columns := {str(d["label_field"].value) for d in decided if "label_field" in d}) == 1:
        labels["label_field"] = [*columns]
    for key in collection.outcome.setting_keys:
        first, *others = (getattr(files, key) for files in studies)
        if first and all(other == first for other in others):
            is_classes = isinstance(first, dict)
            labels[key] = (
                {n: [*each] for n, each in first.items()}
                if is_classes
                else np.ravel(first).tolist()
            )
    # A code such as 1 or "yes" may mean the opposite in another file, where a word will not.
    if any(map(_CODE.fullmatch, labels.get("event_value", ()))):
        del labels["event_value"]
    return labels


def _outcome_settings(signature: SignatureRecord) -> dict[str, Any]:
    outcome = signature.outcome
    settings: dict[str, Any] = {k: v for k, v in signature.labels.items() if k not in _IF_NEEDED}
    if isinstance(outcome, TwoClasses):
        control = REST if outcome.control == f"not {outcome.case}" else outcome.control
        return {"case": outcome.case, "control": control} | settings
    if isinstance(outcome, SeveralClasses):
        return outcome.settings | settings
    return settings | {"event": next(iter(settings.get("event", [])), None)}


def _with_outcome(signature: SignatureRecord, source: StudySource) -> StudySource:
    """The outcome as the user names it, else as the folder does, else as it was in training."""
    keys, trained = signature.outcome.setting_keys, _outcome_settings(signature)
    trained = {key: value for key, value in trained.items() if key in keys}
    given = {key: value for key, value in source.arguments.items() if key in keys}
    if isinstance(signature.outcome, SeveralClasses):
        return source.using(**(given or trained))
    try:
        unsaid = [key for key in keys if not source.states(key)]
    except UserError:  # It may describe several outcomes. Any other fault will be met again.
        unsaid = list(keys)
    if keys[0] not in unsaid and isinstance(signature.outcome, TwoClasses):
        # The training's control fits only the training's case.
        cases = {label_key(label) for files in source.studies for label in files.case or ()}
        if cases.isdisjoint(map(label_key, np.ravel(trained["case"]).tolist())):
            return source
    return source.using(**{key: trained.get(key) for key in unsaid} | given)


def _read(signature: SignatureRecord, source: StudySource, folders: Sequence[Path]) -> Collection:
    try:
        return source.against(signature.genes_to_read, folders)
    except UserError:
        kept = {
            k: v for k, v in signature.labels.items() if k in _IF_NEEDED and not source.states(k)
        }
        with suppress(UserError):  # The first problem is the one to report.
            if kept:
                return source.using(**kept).against(signature.genes_to_read, folders)
        raise


def call_cohorts(
    signature: SignatureRecord,
    source: StudySource,
    allow_missing: bool = False,
    folders: Sequence[Path] = (),
    only: str | None = None,
) -> CalledCohorts:
    """Call every study, or `only` one. If the source has no gene table, `folders` may have one."""
    own, asked = signature.outcome.setting_keys, {"genes"}.union(*OUTCOME_KEYS)
    if strays := source.arguments.keys() & asked - set(own):
        keys = ", ".join(f"data.{key}" for key in own)
        raise UserError(f"For {signature.outcome.title}, give {keys}; not data.{min(strays)}.")
    collection = _read(signature, _with_outcome(signature, source), folders)
    if only is not None and only not in collection.names:
        raise unknown("study", only, collection.names)
    called = CalledCohorts(collection.preparation, collection.subgroups)
    codes = class_codes(collection.outcome, signature.outcome, called.notes)
    called.notes.extend([*collection.twin_notes, *remarks_on(collection)])
    on_calls: dict[str, list[str]] = defaultdict(list)  # the studies that each note is about
    for study in (study for study in collection.studies if only in (None, study.name)):
        study = study if codes is None else study.with_labels(codes[study.y])
        _add_study(called, signature, study, collection, allow_missing, on_calls)
    called.notes.extend(f"{listed(names, 12)}: {note}" for note, names in on_calls.items())
    if not called.predictions:
        raise UserError(" ".join(["No sample is left to count.", *called.notes]))
    return called


def class_codes(theirs: Outcome, ours: Outcome, notes: list[str]) -> Array | None:
    """The signature's number for each of the cohorts' classes, if they can differ."""
    keys = [label_key(name) for name in ours.call_names]
    if isinstance(theirs, SeveralClasses):
        if strays := [name for name in theirs.classes if label_key(name) not in keys]:
            raise UserError(
                f"The signature knows {a_few(ours.call_names, 20)}, not {a_few(strays)}. To give "
                "other spellings, write `classes: {NAME: [SPELLING]}` in studies.yaml."
            )
        return np.array([keys.index(label_key(name)) for name in theirs.classes])
    for label, name, key in zip(theirs.call_names, ours.call_names, keys, strict=True):
        if label_key(label) in keys and label_key(label) != key:
            raise UserError(
                f"The cohorts have case and control the other way round than the signature "
                f"({ours}). Give data.case and data.control as the signature has them."
            )
        if label and label_key(label) != key:
            notes.append(f"The cohorts' {label!r} was taken for the signature's {name!r}.")
    return None


def note_on_seen(study: Study, is_seen: Array) -> Iterator[str]:
    if is_seen.any():
        examples = a_few(np.array(study.samples)[is_seen], 3)
        yield (
            f"{study.name}: left out {is_seen.sum():,} of {counted(len(study), 'sample')}, which "
            f"the signature was trained or recalibrated on ({examples})."
        )


def _add_study(
    called: CalledCohorts,
    signature: SignatureRecord,
    study: Study,
    collection: Collection,
    allow_missing: bool,
    on_calls: Mapping[str, list[str]],
) -> None:
    name, notes = study.name, called.notes
    facts = called.preparation[name]
    is_seen, fingerprints = signature.has_seen(study, facts.sha256), signature.fingerprints
    if is_seen.all():
        why = "left out, because the signature was trained or recalibrated on these samples."
        on_calls[why].append(name)
        return
    notes += [*facts.cautions, *(f"{name}: {note}" for note in facts.notes)]
    notes += note_on_seen(study, is_seen)
    if fingerprints is None or not fingerprints.sees_through_scales(study):
        why = "The signature is of version 1" if fingerprints is None else "It has few genes"
        notes.append(f"{name}: {why}, so a training sample in a changed file could go unnoticed.")
    study = study.subset(~is_seen)
    values = pd.DataFrame(study.X, study.samples, study.genes)
    batch = Batch(
        f"study {name!r}",
        values,
        facts.absent_genes,
        facts.genes_in_file,
        facts.look,
        facts.decisions,
        study.clinical,
    )
    scored = score_batch(signature, batch, allow_missing)
    for note in (*scored.refusals, *scored.notes):
        on_calls[note].append(name)
    if not scored.is_called.any():
        return
    study, scores = study.subset(scored.is_called), scored.scores[scored.is_called]
    roles = clinical_roles(study.clinical_table, collection.covariates, collection.subgroups)
    if scored.covariates is not None:
        study = study.with_clinical(scored.covariates[scored.is_called])
        roles["gene_scores"] = signature.rule.scores(study.with_genes(signature.rule.gene_names).X)
    calls, probabilities = signature.outcome.calls(scores), signature.probabilities(scores)
    called.studies[name] = study
    called.predictions[name] = Predictions(
        study.y,
        calls,
        scores,
        probabilities,
        patients=study.patients,
        prevalence=signature.prevalence,
        **roles,
    )
    uncalled = int((~scored.is_called).sum())
    called.left_out[name] = {"n_trained_on": int(is_seen.sum()), "n_uncalled": uncalled}
