"""Which differences between methods are more than chance.

Evidence comes in two kinds. Replicates, studies and collections are units whose spread shows the
error. Within the studies at hand, the error is that of sampling their patients.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..core.metric import Metric
from .multiplicity import all_pairs_threshold, correlation_of, simultaneous, two_sided_p

LEAST_STUDIES = 5  # to say anything of other studies
# Left-out studies train each other's models. With no signal, A's score on B and B's score on A are
# nearly one number, so the variance of the mean is up to twice the sum of its parts.
DEPENDENCE = 2.0
_STUDIES_FOR_DOUBLING = 8
GUESSING = "\0guessing"  # a column that no method can be called


class Contrasts(NamedTuple):
    """Each of some methods minus one other."""

    values: Array
    errors: Array
    df: Array
    correlation: Array
    counts: Array  # of the units behind each


@dataclass(frozen=True)
class Units:
    """Independent units, such as replicates. `values` is (units, methods)."""

    values: pd.DataFrame

    def contrasts(self, methods: Sequence[str], reference: str) -> Contrasts:
        differences = self.values[list(methods)].sub(self.values[reference], axis=0)
        counts = differences.count().to_numpy()
        correlation = correlation_of(_covariance(differences), max(counts.min() - 1, 1))
        errors = differences.sem().to_numpy()
        return Contrasts(differences.mean().to_numpy(), errors, counts - 1.0, correlation, counts)


@dataclass(frozen=True)
class TheseStudies:
    """The mean over the test studies at hand."""

    values: pd.DataFrame  # (studies, methods)
    covariances: Array  # (studies, methods, methods), from sampling each study's patients
    train_each_other: bool = True

    def contrasts(self, methods: Sequence[str], reference: str) -> Contrasts:
        differences = self.values[list(methods)].sub(self.values[reference], axis=0)
        counts = differences.count().to_numpy()
        weights = differences.notna().to_numpy() / counts.clip(1)
        rows = self.values.columns.get_indexer(methods)
        base = self.values.columns.get_loc(reference)
        covariance = np.zeros((len(methods), len(methods)))
        for weight, study in zip(weights, self.covariances, strict=True):
            paired = study[np.ix_(rows, rows)] - study[rows, base] - study[rows, base, None]
            shares = np.outer(weight, weight)
            covariance += np.where(shares > 0, shares * (paired + study[base, base]), 0)
        covariance *= self._inflation
        errors, df = np.sqrt(np.diag(covariance).clip(0)), np.full(len(methods), np.inf)
        return Contrasts(
            differences.mean().to_numpy(), errors, df, correlation_of(covariance), counts
        )

    def mean(self, methods: Sequence[str]) -> tuple[pd.Series, Array]:
        """The means of guessing and of methods that have every study, and their covariance."""
        columns = [*methods, *([GUESSING] if GUESSING in self.values else [])]
        positions = self.values.columns.get_indexer(columns)
        total = self.covariances.sum(axis=0)[np.ix_(positions, positions)]
        return self.values[columns].mean(), total * self._inflation / len(self.values) ** 2

    @property
    def _inflation(self) -> float:
        if not self.train_each_other or len(self.values) == 1:
            return 1.0
        # With many studies, nearly all the folds choose the same genes, and so the same chance
        # finding. Doubling then no longer suffices for a method of very few genes.
        return DEPENDENCE * float(np.sqrt(max(len(self.values) / _STUDIES_FOR_DOUBLING, 1)))

    def only(self, study: str) -> "TheseStudies":
        rows = np.asarray(self.values.index == study)
        return TheseStudies(self.values[rows], self.covariances[rows])


@dataclass(frozen=True)
class OtherStudies:
    """The mean over all such studies or, with `one_further`, the result in one more of them."""

    studies: TheseStudies
    one_further: bool = False

    def contrasts(self, methods: Sequence[str], reference: str) -> Contrasts:
        spread = Units(self.studies.values).contrasts(methods, reference)
        sampling = self.studies.contrasts(methods, reference).errors
        n = np.where(spread.counts >= LEAST_STUDIES, spread.counts, np.nan)
        # Nadeau and Bengio's (2003) term allows for the training data that the results share.
        # The spread is never taken to be less than what sampling alone would give.
        variance = np.maximum(spread.errors**2 * (1 + n / (n - 1)), np.nan_to_num(sampling) ** 2)
        if self.one_further:
            variance += np.fmax(spread.errors**2, sampling**2 / DEPENDENCE) * n
        return spread._replace(errors=np.sqrt(variance))


Evidence = Units | TheseStudies | OtherStudies


def differences(
    evidence: Evidence, methods: Sequence[str], reference: str, metric: Metric, families: int = 1
) -> Iterator[tuple[str, float, float, float, float, int]]:
    """(method, difference, low, high, p, units), with intervals that hold together."""
    if not methods:
        return
    contrasts = evidence.contrasts(methods, reference)
    low, high, p = simultaneous(*contrasts[:4], families)
    widest = metric.range[1] - metric.range[0]
    low, high = np.clip([low, high], -widest, widest)
    rows = zip(methods, contrasts.values, low, high, p, contrasts.counts, strict=True)
    yield from (row for row in rows if row[-1])


@dataclass(frozen=True)
class Standing:
    """What some evidence says of the best of its methods."""

    evidence: Units | TheseStudies
    methods: Sequence[str]  # best first
    metric: Metric

    @property
    def best(self) -> str:
        return self.methods[0]

    @cached_property
    def level_with_best(self) -> list[str] | None:
        """The other methods that cannot be told from it. None if there is no error to judge by.

        The best was picked after looking, so the test allows for every pair of methods.
        """
        if len(self.methods) == 1:
            return []
        values, errors, df, _, _ = self.evidence.contrasts(self.methods[1:], self.best)
        if np.isnan(errors).all():
            return None
        differs = two_sided_p(values, errors, df) < all_pairs_threshold(len(self.methods))
        return [
            method for method, apart in zip(self.methods[1:], differs, strict=True) if not apart
        ]

    @cached_property
    def over_guessing(self) -> tuple[float, float, float] | None:
        """(difference, low, high) of the best minus guessing, allowing for all the methods."""
        if GUESSING not in self.evidence.values:
            return None
        _, value, low, high, *_ = next(
            differences(self.evidence, self.methods, GUESSING, self.metric)
        )
        possible = np.subtract(self.metric.range, self.evidence.values[GUESSING].mean())
        low, high = np.clip([low, high], *possible)
        return None if np.isnan(low) else (value, low, high)

    @property
    def beats_guessing(self) -> bool:
        bounds = self.over_guessing[1:] if self.over_guessing else (0,)
        return all(self.metric.sign * bound > 0 for bound in bounds)


def _covariance(differences: pd.DataFrame) -> Array:
    deviations = (differences - differences.mean()).fillna(0).to_numpy()
    return np.asarray(deviations.T @ deviations)
