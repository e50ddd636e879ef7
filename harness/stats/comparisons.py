"""Which methods beat guessing, which may be the best, and how each differs from a baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from . import intervals
from .dunnett import Family, adjusted_p, critical_value, family_of
from .evidence import Evidence, Studies
from .intervals import LEVEL, Pooled


@dataclass(frozen=True)
class Standing:
    """What some evidence says of its methods, all of which have every result."""

    evidence: Evidence
    methods: Sequence[str]  # best first

    @property
    def best(self) -> str:
        return self.methods[0]

    def p_over_guessing(self, method: str) -> float:
        """One-sided, and adjusted for all the methods. NaN if there is nothing to judge by.

        It is never under the method's own two-sided p, so that it agrees with its interval.
        """
        if np.isnan(lead := self.evidence.lead_over_guessing(method)):
            return np.nan
        alone = adjusted_p(lead, Family(df=self.evidence.df))
        return max(adjusted_p(lead, self._against_guessing), alone)

    @cached_property
    def _against_guessing(self) -> Family:
        return family_of(self.evidence.covariance(self.methods), self.evidence.df, sides=1)

    def beats_guessing(self, method: str) -> bool:
        return self.p_over_guessing(method) < 1 - LEVEL

    @cached_property
    def may_be_guessing(self) -> bool:
        """Whether the best was tested against guessing, and failed."""
        return self.p_over_guessing(self.best) >= 1 - LEVEL

    @cached_property
    def against_the_best(self) -> pd.DataFrame | None:
        """Hsu's comparisons, with a row for each method. None if they cannot be made.

        They are not made while all the methods may be guessing. Each of several equal methods is
        ruled out in 5% of trials, so with no signal some method too often would be.
        """
        evidence, sign = self.evidence, self.evidence.metric.sign
        covariance = evidence.covariance(self.methods, for_differences=True)
        if len(self.methods) < 2 or self.may_be_guessing or np.isnan(covariance).any():
            return None
        means = np.array([sign * evidence.interval(method).value for method in self.methods])
        found, may_be_best = intervals.against_the_best(means, covariance, evidence.df)
        rows = [(sign * value, *sorted(sign * np.array(limits))) for value, *limits in found]
        table = pd.DataFrame(rows, list(self.methods), ["minus_best_other", "low", "high"])
        return table.clip(*_possible_differences(evidence)).assign(may_be_best=may_be_best)

    @property
    def rivals(self) -> list[str] | None:
        """The other methods that may be the best. None without Hsu's comparisons."""
        table = self.against_the_best
        return None if table is None else list(table.index[table["may_be_best"]].drop(self.best))

    @cached_property
    def pooled(self) -> Pooled | None:
        """The best method's performance over all such studies."""
        return self.evidence.pooled(self.best) if isinstance(self.evidence, Studies) else None

    @property
    def carries_over(self) -> bool:
        """Whether the best beats guessing in these studies, and in the mean of all such studies."""
        return (
            self.pooled is not None
            and self.beats_guessing(self.best)
            and self.evidence.metric.is_better(self.pooled.mean, self.evidence.chance)
        )


class Difference(NamedTuple):
    method: str
    difference: float
    low: float
    high: float
    p_adjusted: float
    n: int  # the studies, replicates or families behind it
    tau2: float = np.nan
    i2: float = np.nan


def differences(
    evidence: Evidence, methods: Sequence[str], reference: str, n_families: int = 1
) -> Iterator[Difference]:
    """Each method minus the reference, with Dunnett's intervals.

    They hold together with those of `n_families` such calls, on independent patients.
    """
    family = _family(evidence, methods, reference)
    for method in methods:
        value, error, df, n = evidence.contrast(method, reference)
        if n:
            quantile = critical_value(family._replace(df=df), LEVEL ** (1 / n_families))
            limits = intervals.around(value, error, quantile).within(
                *_possible_differences(evidence)
            )
            p = _p(value / np.maximum(error, 1e-12), family._replace(df=df))
            with np.errstate(divide="ignore"):
                yield Difference(method, *limits, -np.expm1(n_families * np.log1p(-p)), n)


def pooled_differences(
    evidence: Studies, methods: Sequence[str], reference: str
) -> Iterator[tuple[Difference, Difference, pd.Series]]:
    """For each method: its mean difference over all such studies, that in one more study, and each
    study's weight."""
    family, possible = _family(evidence, methods, reference), _possible_differences(evidence)
    for method in methods:
        tests = evidence.tests(method, reference)
        own = family._replace(df=len(tests) - 1)
        if found := evidence.pooled_difference(method, reference, critical_value(own, LEVEL)):
            mean, further = (
                Difference(method, *limits.within(*possible), p, len(tests), found.tau2, found.i2)
                for limits, p in ((found.mean, _p(found.statistic, own)), (found.further, np.nan))
            )
            yield mean, further, pd.Series(found.weights, tests)


def _family(evidence: Evidence, methods: Sequence[str], reference: str) -> Family:
    contrasts = np.column_stack([np.eye(len(methods)), -np.ones(len(methods))])
    covariance = evidence.covariance([*methods, reference], for_differences=True)
    return family_of(contrasts @ np.nan_to_num(covariance) @ contrasts.T, evidence.df, sides=2)


def _p(statistic: float, family: Family) -> float:
    return np.nan if np.isnan(statistic) else min(adjusted_p(abs(statistic), family), 1.0)


def _possible_differences(evidence: Evidence) -> tuple[float, float]:
    least, most = evidence.metric.range
    return least - most, most - least
