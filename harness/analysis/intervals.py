"""Confidence intervals for one model in one test study."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ...methods.base import Array
from ..core.metric import Metric
from ..core.predictions import Predictions
from .multiplicity import LEVEL
from .sampling import sampling_covariance

_Z = float(special.ndtri((1 + LEVEL) / 2))


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def share_interval(
    is_right: Array, patients: Array | None = None, inflation: float = 1
) -> Interval:
    """Wilson's interval for a share. A patient counts once, however many samples they gave."""
    from statsmodels.stats.proportion import proportion_confint

    if len(is_right) == 0:
        return Interval(np.nan, np.nan, np.nan)
    sizes = np.ones(len(is_right)) if patients is None else np.bincount(patients)
    n = sizes.sum() ** 2 / (sizes**2).sum() / inflation  # Kish's effective size
    low, high = proportion_confint(is_right.mean() * n, n, 1 - LEVEL, "wilson")
    return Interval(float(is_right.mean()), low, high)


def two_class_intervals(p: Predictions, inflation: float = 1) -> dict[str, Interval]:
    """Wilson's for the two rates, and Newcombe's for their sum, Youden.

    `inflation` multiplies the variance, as folds that train each other require.
    """
    sides = [p.subset(p.labels == label) for label in (1, 0)]
    rates = np.array([share_interval(s.calls == s.labels, s.patients, inflation) for s in sides])
    youden = rates[:, 0].sum() - 1
    below, above = np.linalg.norm(rates[:, 1:] - rates[:, :1], axis=0)
    return {
        "youden": Interval(youden, youden - below, youden + above),
        "sensitivity": Interval(*rates[0]),
        "specificity": Interval(*rates[1]),
    }


def metric_interval(metric: Metric, p: Predictions, inflation: float = 1) -> Interval:
    """A normal interval for any metric, cut to its range."""
    if np.isnan(value := metric(p)):
        return Interval(np.nan, np.nan, np.nan)
    reach = _Z * np.sqrt(inflation * sampling_covariance(metric, [[p]])[0, 0])
    return Interval(value, *np.clip([value - reach, value + reach], *metric.range))
