"""What results show of a metric: replicates by their spread, and studies by their patients."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import optimize, special

from ...methods.base import Array
from ..core.metric import Metric
from ..core.predictions import Predictions
from . import intervals
from .intervals import Estimate, Interval, Part, Pooled, Scale
from .sampling import sampled

_LARGEST_STATISTIC = 30.0


class Contrast(NamedTuple):
    """The mean difference between two methods, over the units that both have."""

    value: float
    error: float
    df: float
    n: int


class Row(NamedTuple):
    """An estimate with its interval, as a forest plot lists them."""

    # "study": one test study. "samples": the mean over the studies at hand. "studies": the mean
    # over all such studies. "further": the true value in one more. "replicates": the simulator.
    over: str
    test: str
    estimate: float
    low: float
    high: float
    n: int  # the studies or replicates behind it
    se: float = np.nan  # from sampling patients or replicates, on the metric's own scale
    weight: float = np.nan  # a study's, in the pooling
    tau2: float = np.nan
    i2: float = np.nan


@dataclass(frozen=True)
class Units:
    """Independent units, such as replicates. `values` is (units, methods)."""

    metric: Metric
    values: pd.DataFrame
    chance: float = np.nan  # what guessing would score

    @property
    def methods(self) -> list[str]:
        return list(self.values)

    @property
    def df(self) -> float:
        return len(self.values) - 1

    def error(self, method: str) -> float:
        return self._mean(self.values[method].to_numpy()).error

    def interval(self, method: str) -> Interval:
        mean, error, df, _ = self._mean(self.values[method].to_numpy())
        return intervals.around(mean, error, intervals.t_quantile(df)).within(*self.metric.range)

    def lead_over_guessing(self, method: str) -> float:
        """In standard errors."""
        lead = self.metric.sign * (self.values[method].mean() - self.chance)
        return float(lead / np.maximum(self.error(method), 1e-9))

    def covariance(self, methods: Sequence[str], for_differences: bool = False) -> Array:
        """Of the methods' means."""
        if len(self.values) < 2:
            return np.full((len(methods),) * 2, np.nan)
        return np.asarray(self.values[list(methods)].cov(min_periods=2) / len(self.values))

    def contrast(self, method: str, reference: str) -> Contrast:
        return self._mean(self.values[method].to_numpy() - self.values[reference].to_numpy())

    @staticmethod
    def _mean(values: Array) -> Contrast:
        n = len(known := values[~np.isnan(values)])
        error = known.std(ddof=1) / np.sqrt(n) if n > 1 else np.nan
        return Contrast(known.mean() if n else np.nan, error, n - 1, n)


@dataclass(frozen=True)
class StudyResults:
    """The methods for which a metric is defined in one test study, or in a mean of some."""

    estimates: Mapping[str, Estimate]
    covariance: Array  # in the order of `estimates`
    one_more_patient: float  # see `Sampled`
    chance: float

    @classmethod
    def of(
        cls,
        metric: Metric,
        methods: Mapping[str, Sequence[Predictions]],
        values: Sequence[float],
    ) -> Self:
        """Each method has the predictions of one or more models, and its value is their mean."""
        estimates, covariance, one_more = sampled(metric, list(methods.values()), values)
        chance = metric.chance(next(iter(methods.values()))[0]) if metric.chance else np.nan
        return cls(dict(zip(methods, estimates, strict=True)), covariance, one_more, chance)

    @classmethod
    def mean(cls, studies: Sequence[Self], methods: Sequence[str], inflation: float) -> Self:
        """The imaginary patients are shared among the studies, as Price and Bonett share them."""
        share = inflation / len(studies) ** 2
        return cls(
            {m: intervals.mean_of([s.estimates[m] for s in studies], inflation) for m in methods},
            share * np.sum([study.among(methods) for study in studies], axis=0),
            share * float(np.mean([study.one_more_patient for study in studies])),
            float(np.mean([study.chance for study in studies])),
        )

    def among(self, methods: Sequence[str]) -> Array:
        """Their covariance."""
        positions = [self._positions[method] for method in methods]
        return np.asarray(self.covariance[positions][:, positions])

    def difference(self, method: str, reference: str) -> Estimate:
        value = self.estimates[method].value - self.estimates[reference].value
        (own, shared), (_, other) = self.among([method, reference])
        variance = np.maximum(own + other - 2 * shared, 0) + 2 * self.one_more_patient
        return Estimate(value, [Part(1, value, variance, np.nan)])

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {method: position for position, method in enumerate(self.estimates)}


@dataclass(frozen=True)
class Studies:
    """Test studies, whose errors are those of sampling their patients.

    A figure rests on the studies that have it, and so does not depend on any other method.
    """

    metric: Metric
    studies: Mapping[str, StudyResults]
    train_each_other: bool = True
    locked: frozenset[str] = frozenset()  # the methods that none of the studies trained
    df: float = field(default=np.inf, init=False)

    @property
    def chance(self) -> float:
        return float(np.mean([study.chance for study in self.studies.values()]))

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(m for study in self.studies.values() for m in study.estimates))

    def tests(self, *methods: str) -> list[str]:
        """The studies that have all of these."""
        return [name for name, s in self.studies.items() if all(m in s.estimates for m in methods)]

    def only(self, *tests: str) -> Self:
        return replace(self, studies={test: self.studies[test] for test in tests})

    def mean(self, *methods: str) -> StudyResults:
        studies = [self.studies[test] for test in self.tests(*methods)]
        return StudyResults.mean(studies, methods, self._allowance(len(studies), *methods))

    def error(self, method: str) -> float:
        """NaN where a study's variance is not known, and its interval rests on its size alone."""
        estimate = self._estimate(method)
        is_known = self.metric.scale == "plain" or all(part.variance for part in estimate.parts)
        return float(np.sqrt(estimate.variance or np.nan)) if is_known else np.nan

    def interval(self, method: str) -> Interval:
        """For the mean over the studies at hand."""
        limits = intervals.over_samples(self._estimate(method), self.metric.scale)
        return limits.within(*self.metric.range)

    def lead_over_guessing(self, method: str) -> float:
        """In standard errors: the normal quantile at which its interval just reaches guessing."""
        estimate, sign, chance = self._estimate(method), self.metric.sign, self.chance

        def margin(z: float) -> float:
            _, low, high = intervals.over_samples(estimate, self.metric.scale, z)
            return float(np.maximum(sign * ((low if sign > 0 else high) - chance) - 1e-9, -1))

        if not (lead := margin(0)) > 0:
            return np.nan if np.isnan(lead) else 0.0
        if margin(_LARGEST_STATISTIC) > 0:
            return _LARGEST_STATISTIC
        return float(optimize.brentq(margin, 0, _LARGEST_STATISTIC))

    def covariance(self, methods: Sequence[str], for_differences: bool = False) -> Array:
        """Of the methods' means, in the studies that have them all."""
        if not self.tests(*methods):
            return np.full((len(methods),) * 2, np.nan)
        mean = self.mean(*methods)
        return mean.covariance + for_differences * mean.one_more_patient * np.eye(len(methods))

    def contrast(self, method: str, reference: str) -> Contrast:
        if not (n := len(self.tests(method, reference))):
            return Contrast(np.nan, np.nan, np.nan, 0)
        difference = self.mean(method, reference).difference(method, reference)
        return Contrast(difference.value, np.sqrt(difference.variance), np.inf, n)

    def pooled(self, method: str) -> Pooled | None:
        """Over all such studies. None unless two of them have an estimate with an error."""
        estimates = [self.studies[test].estimates[method] for test in self.tests(method)]
        if not _can_be_pooled(estimates, self.metric.scale):
            return None
        found = intervals.over_studies(
            estimates, self.metric.scale, self._allowance(len(estimates), method)
        )
        mean, further = (each.within(*self.metric.range) for each in found[:2])
        return found._replace(mean=mean, further=further)

    def rows(self, method: str) -> list[Row]:
        """A method's results in each study, and over them."""
        tests, pooled = self.tests(method), self.pooled(method)
        weights = np.full(len(tests), np.nan) if pooled is None else pooled.weights
        rows = [
            self.only(test)._row(method)._replace(over="study", test=test, weight=weight)
            for test, weight in zip(tests, weights, strict=True)
        ]
        if tests:
            rows.append(self._row(method))
        if pooled is not None:
            for over, limits in (("studies", pooled.mean), ("further", pooled.further)):
                rows.append(Row(over, "", *limits, len(tests), tau2=pooled.tau2, i2=pooled.i2))
        return rows

    def pooled_difference(self, method: str, reference: str, quantile: float) -> Pooled | None:
        studies = [self.studies[test] for test in self.tests(method, reference)]
        if not _can_be_pooled(
            estimates := [each.difference(method, reference) for each in studies]
        ):
            return None
        allowance = self._allowance(len(studies), method, reference)
        return intervals.over_studies(estimates, "plain", allowance, quantile)

    def _row(self, method: str) -> Row:
        return Row(
            "samples", "", *self.interval(method), len(self.tests(method)), self.error(method)
        )

    def _estimate(self, method: str) -> Estimate:
        estimates = [self.studies[test].estimates[method] for test in self.tests(method)]
        return intervals.mean_of(estimates, self._allowance(len(estimates), method))

    def p_of_common_effect(self, method: str) -> float:
        """Two-sided, against guessing in every study, with the studies weighted by their precision.

        It is 1 if they lean to the bad side.
        """
        estimates = [self.studies[test].estimates[method] for test in self.tests(method)]
        leads, variances = np.array([(e.value - self.chance, e.variance) for e in estimates]).T
        error = np.sqrt(np.sum(1 / variances) * self._allowance(len(estimates), method))
        z = self.metric.sign * np.sum(leads / variances) / error
        return float(min(2 * special.ndtr(-z), 1))

    def _allowance(self, n_studies: int, *methods: str) -> float:
        # The other studies give a locked score its cut-off, and so a part in its calls.
        is_locked = self.locked.issuperset(methods) and self.metric.needs != "calls"
        return intervals.allowance(n_studies) if self.train_each_other and not is_locked else 1.0


Evidence = Units | Studies


def _can_be_pooled(estimates: Sequence[Estimate], scale: Scale = "plain") -> bool:
    has_error = scale == "logit" or any(e.variance or e.kind == "shares" for e in estimates)
    are_finite = all(np.isfinite(each.value + each.variance) for each in estimates)
    return len(estimates) > 1 and has_error and are_finite


def studies_of(
    metric: Metric,
    predictions: Mapping[str, Mapping[str, Sequence[Predictions]]],
    train_each_other: bool = True,
    locked: frozenset[str] = frozenset(),
) -> Studies:
    """From each test study's predictions, by method and then by model."""
    studies = {}
    for test, methods in predictions.items():
        values = {
            name: float(np.mean(list(map(metric, models)))) for name, models in methods.items()
        }
        if defined := {name: methods[name] for name in methods if not np.isnan(values[name])}:
            studies[test] = StudyResults.of(metric, defined, [values[name] for name in defined])
    return Studies(metric, studies, train_each_other, locked)
