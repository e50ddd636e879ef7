"""What a fitted model says of samples, alone and beside the truth."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...methods.base import Array
from .choices import Choices

_BY_SAMPLE = (
    "labels", "calls", "scores", "probabilities", "patients", "votes", "samples", "subgroups",
    "gene_scores",
)  # fmt: skip


class Outputs(NamedTuple):
    """A model's answers for some samples. `Predictions` says what each array holds."""

    calls: Array
    scores: Array
    probabilities: Array | None = None

    @classmethod
    def joined(cls, parts: Sequence["Outputs"]) -> "Outputs":
        calls, scores, probabilities = (
            None if any(part is None for part in column) else np.concatenate(column)
            for column in zip(*parts, strict=True)
        )
        return cls(np.asarray(calls), np.asarray(scores), probabilities)


@dataclass(frozen=True)
class Predictions:
    """One test study's true labels beside a model's answers. This is what a metric is given.

    Attributes
    ----------
    labels : ndarray of shape (samples,)
        1 for a case and 0 for a control; with several classes, 0, 1, 2, ... in the order of their
        names; for survival, a structured array with the fields `event` and `time`.
    calls : ndarray of shape (samples,)
        The predicted class. For survival, 1 for high risk and 0 for low risk.
    scores : ndarray of shape (samples,), or (samples, classes) with several classes
        A higher one points to the case, to the column's class, or to an earlier event. Only their
        order has a meaning that holds for every method.
    probabilities : ndarray shaped like `scores`, or None
        None if the method gives no probabilities.
    details : dict
        What the model recorded about itself, such as its `genes`.
    true_genes : list of str, or None
        In a simulation, the genes that truly carry the outcome.
    patients : ndarray of shape (samples,), or None
        A number for each sample's patient. None if every sample is from another patient.
    votes : ndarray of shape (samples, pairs), or None
        For a model of gene pairs: 1 where a pair votes for the case, -1 for the control, else 0.
    samples : ndarray of shape (samples,), or None
        The samples' ids.
    prevalence : float or None
        The share of cases that the probabilities assume. None if they assume equal classes.
    covariates : DataFrame or None
        The samples' values of `data.covariates`.
    subgroups : ndarray of shape (samples,), or None
        Each sample's level of `data.subgroups`, or "" where it is unknown.
    has_cutoff : bool
        False for a published score to which no training study could give one. Its calls are void.
    gene_scores : ndarray shaped like `scores`, or None
        Where a signature's scores also rest on covariates, those of its genes alone.
    """

    labels: Array
    calls: Array
    scores: Array
    probabilities: Array | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    true_genes: Sequence[str] | None = None
    patients: Array | None = None
    votes: Array | None = None
    samples: Array | None = None
    prevalence: float | None = None
    covariates: pd.DataFrame | None = None
    subgroups: Array | None = None
    has_cutoff: bool = True
    gene_scores: Array | None = None

    @property
    def choices(self) -> Choices:
        """The genes, pairs and tuned values among `details`."""
        return Choices.from_description(self.details)

    @property
    def strata(self) -> Array:
        """Each sample's class, or whether its event happened."""
        return self.labels["event"].astype(int) if self.labels.dtype.names else self.labels

    @property
    def assumed_shares(self) -> Array:
        """Each class's share, as the probabilities assume it."""
        if self.scores.ndim == 2:
            return np.full(self.scores.shape[1], 1 / self.scores.shape[1])
        return np.array([1 - (self.prevalence or 0.5), self.prevalence or 0.5])

    def n_patients(self, rows: Array | slice = slice(None)) -> int:
        """How many patients some of the samples, by default all, come from."""
        return len(self.labels[rows] if self.patients is None else set(self.patients[rows]))

    def one_for_each_patient(self) -> "Predictions":
        """Each patient's first sample."""
        if self.patients is None:
            return self
        return self.subset(np.unique(self.patients, return_index=True)[1])

    def within(self, level: str) -> "Predictions":
        """The samples of one subgroup."""
        return self.subset(np.asarray(self.subgroups == level))

    def subset(self, rows: Array) -> "Predictions":
        arrays = {name: getattr(self, name) for name in _BY_SAMPLE}
        kept = {name: each[rows] for name, each in arrays.items() if each is not None}
        covariates = None if self.covariates is None else self.covariates.iloc[rows]
        return replace(self, **kept, covariates=covariates)


def clinical_roles(
    table_of: Callable[[Sequence[str]], pd.DataFrame],
    covariates: Sequence[str],
    subgroups: str | None,
) -> dict[str, Any]:
    """The fields of `Predictions` that a study's clinical columns give."""
    roles: dict[str, Any] = {"covariates": table_of(covariates)} if covariates else {}
    if subgroups:
        column = table_of([subgroups])[subgroups]
        levels = column.map("{:g}".format if column.dtype == float else str, na_action="ignore")
        roles["subgroups"] = levels.astype(object).fillna("").to_numpy()
    return roles


def subgroup_levels(studies: Iterable[Predictions]) -> list[str]:
    """Whole numbers are in the order of their size."""
    levels = {level for p in studies if p.subgroups is not None for level in p.subgroups} - {""}
    return sorted(levels, key=lambda level: level.zfill(9) if level.isdecimal() else level)
