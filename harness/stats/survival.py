"""How well a risk score predicts time to event. A higher score means an earlier event."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from ...methods.base import Array
from ...methods.survival.univariate import univariate_cox
from .regression import CoxTerms, cox_terms


class Concordance(NamedTuple):
    """Harrell's C, and each sample's influence on it (the infinitesimal jackknife).

    The variance of a difference between two scores of the same samples is the sum of the squared
    differences of their influences. Add up a patient's influences first, to count them once.
    """

    c_index: float
    influence: Array

    @property
    def variance(self) -> float:
        return float(self.influence @ self.influence)


class HazardRatio(NamedTuple):
    """A Cox coefficient, and its standard error."""

    log_ratio: float
    se: float


class KaplanMeier(NamedTuple):
    """A survival curve, with an entry for each time at which a sample has an event or leaves."""

    times: Array
    survival: Array  # just after each time
    at_risk: Array  # just before each time
    events: Array
    censored: Array

    def at_risk_at(self, times: ArrayLike) -> Array:
        """How many samples are followed for at least each of these times."""
        return np.asarray(np.append(self.at_risk, 0)[np.searchsorted(self.times, times)])


def concordance(event: ArrayLike, time: ArrayLike, risk: ArrayLike) -> Concordance:
    """Of the pairs whose order of events is known, the share that the score puts in that order.

    Equal scores count one half. Two events at one time are not a pair, and a sample censored at
    the time of an event has outlived it. With no such pair, or a missing score, all is NaN.

    Examples
    --------
    >>> concordance([True, False, False], [1, 2, 3], [0.9, 0.9, 0.1]).c_index
    0.75
    """
    event = np.asarray(event, bool)
    return _weighted_concordance(event, np.asarray(time, float), risk, event * 1.0)


def uno_concordance(event: Array, time: Array, risk: Array, horizon: float) -> Concordance:
    """Uno's C for events up to a time. Its weights undo the effect of censoring on Harrell's."""
    weights = (event & (time <= horizon)) / _share_uncensored(event, time) ** 2
    return _weighted_concordance(event, time, risk, weights)


def auc_at(event: Array, time: Array, risk: Array, horizon: float) -> Concordance:
    """Uno's AUC: how often one with an event by this time scores above one who outlasts it."""
    weights = (event & (time <= horizon)) / _share_uncensored(event, time)
    return _weighted_concordance(event, time, risk, weights, horizon)


def _share_uncensored(event: Array, time: Array) -> Array:
    """Just before each sample's time. As in R, events leave before the censorings of their time."""
    curve = kaplan_meier(event, time)
    staying = 1 - curve.censored / np.maximum(curve.at_risk - curve.events, 1)
    return np.asarray(np.append(1, np.cumprod(staying))[np.searchsorted(curve.times, time)])


def _in_order_of_time(event: Array, time: Array) -> tuple[Array, Array, Array]:
    """The order, and in it each event's place and that of the first sample to outlast it."""
    order = np.lexsort((~event, time))
    events = np.flatnonzero(event[order])
    times = time[order][events]
    return order, events, events[np.searchsorted(times, times, side="right") - 1] + 1


def c_indices(event: Array, time: Array, risks: Array) -> Array:
    """Harrell's C of each column of `risks`, which is (samples, scores)."""
    order, events, first_later = _in_order_of_time(event, time)
    risks, surplus = risks[order], np.zeros(risks.shape[1])
    for sample, start in zip(events, first_later, strict=True):
        surplus += np.sign(risks[sample] - risks[start:]).sum(axis=0)
    return np.asarray((1 + surplus / (np.sum(len(time) - first_later) or np.nan)) / 2)


def _weighted_concordance(
    event: Array, time: Array, risk: ArrayLike, weights: Array, outlasting: float = -np.inf
) -> Concordance:
    """Each event with a weight is paired with the samples that outlast it, and `outlasting` too."""
    order, events, first_later = _in_order_of_time(event, time)
    time, weights, ranks = time[order], weights[order], stats.rankdata(np.asarray(risk)[order])
    first_later = np.maximum(first_later, np.searchsorted(time, outlasting, side="right"))
    # For each sample: the pairs that it is in, and how many more are concordant than discordant.
    pairs, surplus = np.zeros((2, len(time)))
    for sample, start, weight in zip(events, first_later, weights[events], strict=True):
        agrees = weight * np.sign(ranks[sample] - ranks[start:])
        surplus[sample] += agrees.sum()
        surplus[start:] += agrees
        pairs[sample] += weight * len(agrees)
        pairs[start:] += weight
    if not pairs.any():
        return Concordance(np.nan, np.full(len(time), np.nan))
    somers_d = np.clip(surplus.sum() / pairs.sum(), -1, 1)
    influence = np.empty(len(time))
    influence[order] = (surplus - somers_d * pairs) / pairs.sum()
    return Concordance(float(1 + somers_d) / 2, influence)


def hazard_ratio(event: ArrayLike, time: ArrayLike, risk: ArrayLike) -> HazardRatio:
    """Cox regression on the standardised score, with Efron's rule for tied times.

    It is NaN with no event, a constant score, or a score that orders the events perfectly.
    """
    scores = np.asarray(risk, float)[:, None]
    effect, variance = univariate_cox(scores, np.asarray(event, bool), np.asarray(time, float))
    return HazardRatio(float(effect[0]), float(np.sqrt(variance[0])))


def _at_events(event: Array, time: Array, risk: Array, log_ratio: float) -> CoxTerms:
    """Of one standardised score, without the axes of the columns."""
    x = stats.zscore(risk, ddof=1)
    times, residuals, variances, influence, value = cox_terms(event, time, x[:, None], [log_ratio])
    return CoxTerms(times, residuals[:, 0], variances[:, 0, 0], influence[:, 0], value)


def hazard_ratio_influence(event: Array, time: Array, risk: Array, log_ratio: float) -> Array:
    """Each sample's score residual, to which its influence on the log ratio is proportional."""
    return _at_events(event, time, risk, log_ratio).influence


def group_hazard_ratio(event: Array, time: Array, is_high: Array) -> HazardRatio:
    """Between two groups. Where Cox's is infinite, it is Peto's, from the log-rank test."""
    if not (event.any() and np.ptp(is_high)):
        return HazardRatio(np.nan, np.nan)
    if np.isnan((fit := hazard_ratio(event, time, is_high)).log_ratio):
        null = _at_events(event, time, is_high, 0)
        information = null.variances.sum() if null.variances.sum() > 1e-9 else np.nan
        fit = HazardRatio(null.residuals.sum() / information, information**-0.5)
    return HazardRatio(*np.divide(fit, np.std(is_high, ddof=1)))


def proportional_hazards_p(event: Array, time: Array, risk: Array) -> float:
    """Grambsch and Therneau's test that the score's hazard ratio is constant, as R's `cox.zph`."""
    if np.isnan(log_ratio := hazard_ratio(event, time, risk).log_ratio) or not np.ptp(time[event]):
        return np.nan
    fit, curve = _at_events(event, time, risk, log_ratio), kaplan_meier(event, time)
    elapsed = 1 - np.append(1, curve.survival)[np.searchsorted(curve.times, fit.times)]
    elapsed -= np.average(elapsed, weights=fit.variances)
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(
            stats.chi2.sf((elapsed @ fit.residuals) ** 2 / (elapsed**2 @ fit.variances), 1)
        )


def median_follow_up(event: Array, time: Array) -> float:
    """By the reverse Kaplan–Meier curve. NaN if that never falls to one half."""
    curve = kaplan_meier(~event, time)
    return float(next(iter(curve.times[curve.survival <= 0.5 + 1e-12]), np.nan))


def kaplan_meier(event: ArrayLike, time: ArrayLike) -> KaplanMeier:
    """The product-limit estimate of the share with no event yet. No samples give no entries."""
    times, places, leaving = np.unique(time, return_inverse=True, return_counts=True)
    events = np.bincount(places[np.asarray(event, bool)], minlength=len(times))
    at_risk = leaving[::-1].cumsum()[::-1]
    return KaplanMeier(times, np.cumprod(1 - events / at_risk), at_risk, events, leaving - events)


def martingale_residuals(event: Array, time: Array) -> Array:
    """Each sample's event, less the hazard that it ran: the log-rank scores of Peto and Peto."""
    curve = kaplan_meier(event, time)
    expected = np.cumsum(curve.events / curve.at_risk)[np.searchsorted(curve.times, time)]
    return np.asarray(event - expected)
