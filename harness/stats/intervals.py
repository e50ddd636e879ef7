"""Confidence intervals for one model in one test study."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ...methods.base import Array
from ...methods.folds import each_samples_patient
from ..core.metric import Metric
from ..core.predictions import Predictions
from ..metrics import placements
from .multiplicity import LEVEL
from .sampling import sampling_covariance

_Z = float(special.ndtri((1 + LEVEL) / 2))


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def share_interval(
    is_right: Array,
    patients: Array | None = None,
    inflation: float = 1,
    weights: Array | None = None,
) -> Interval:
    """Wilson's interval for a share. A patient counts once, however many samples they gave."""
    if len(is_right) == 0:
        return Interval(np.nan, np.nan, np.nan)
    weights = np.ones(len(is_right)) if weights is None else weights
    sizes = weights if patients is None else np.bincount(patients, weights)
    n = sizes.sum() ** 2 / (sizes**2).sum() / inflation  # Kish's effective size
    return _wilson(float(np.average(is_right, weights=weights)), n)


def _wilson(share: float, n: float) -> Interval:
    from statsmodels.stats.proportion import proportion_confint

    return Interval(share, *proportion_confint(share * n, n, 1 - LEVEL, "wilson"))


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


def auc_interval(p: Predictions, inflation: float = 1) -> Interval:
    """DeLong's interval for two classes, as pROC gives it. A patient's samples are one unit.

    Where that has no width, as when the classes do not overlap, it is Wilson's for the number of
    patients in the smaller class.
    """
    is_case = p.labels == 1
    if is_case.all() or not is_case.any():
        return Interval(np.nan, np.nan, np.nan)
    shares = placements(is_case, p.scores)
    area = float(shares[is_case].mean())
    patients = each_samples_patient(p.patients, len(shares))
    sizes = np.array([len(set(patients[side])) for side in (~is_case, is_case)])
    scales = np.sqrt(sizes / np.maximum(sizes - 1, 1)) / np.bincount(p.labels)
    influences = np.bincount(patients, (shares - area) * scales[p.labels])
    reach = _Z * float(np.sqrt(inflation * influences @ influences))
    if reach < 1e-12 or sizes.min() < 2:
        return _wilson(area, sizes.min() / inflation)
    return Interval(area, max(area - reach, 0), min(area + reach, 1))


def predictive_values(
    p: Predictions, prevalence: float | None = None, inflation: float = 1
) -> dict[str, Interval]:
    """How often a call of case (ppv) or of control (npv) is right: here, or at a prevalence."""
    if prevalence is None:
        return {
            name: share_interval(called.labels == call, called.patients, inflation)
            for name, call in (("ppv", 1), ("npv", 0))
            for called in [p.subset(p.calls == call)]
        }
    rates = two_class_intervals(p, inflation)
    cases, controls, odds = rates["sensitivity"], rates["specificity"], special.logit(prevalence)
    return {"ppv": _by_bayes(cases, controls, odds), "npv": _by_bayes(controls, cases, -odds)}


def _by_bayes(hits: Interval, rejections: Interval, prior_log_odds: float) -> Interval:
    """The log of the likelihood ratio is a difference, so its limits combine as Newcombe's do."""
    false_hits = 1 - np.array(rejections)[[0, 2, 1]]
    rates = np.array([hits, false_hits]).clip(0, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        value = np.log(rates[0, 0] / rates[1, 0])
        # Wilson's centres stand for the rates, since unlike them they are never zero.
        centres = np.log(rates[:, 1:].mean(axis=1))
        below, above = np.abs(np.log(rates[:, 1:]).T - centres)
    ratio = centres[0] - centres[1]
    low, high = ratio - np.hypot(below[0], above[1]), ratio + np.hypot(above[0], below[1])
    ratios = [value, np.minimum(low, value), np.maximum(high, value)]
    return Interval(*special.expit(np.array(ratios) + prior_log_odds))


def metric_interval(metric: Metric, p: Predictions, inflation: float = 1) -> Interval:
    """A normal interval for any metric, cut to its range."""
    if np.isnan(value := metric(p)):
        return Interval(np.nan, np.nan, np.nan)
    reach = _Z * np.sqrt(inflation * sampling_covariance(metric, [[p]])[0, 0])
    return Interval(value, *np.clip([value - reach, value + reach], *metric.range))
