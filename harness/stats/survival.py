"""How well a risk score predicts time to event. A higher score means an earlier event."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from ...methods.base import Array
from ...methods.survival.univariate import univariate_cox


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
    """The Cox coefficient of a score per standard deviation, and its standard error."""

    log_ratio: float
    se: float

    @property
    def ratio(self) -> float:
        return float(np.exp(self.log_ratio))

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Wald's interval for the ratio."""
        margin = stats.norm.ppf((1 + level) / 2) * self.se
        return float(np.exp(self.log_ratio - margin)), float(np.exp(self.log_ratio + margin))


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
    event, time = np.asarray(event, bool), np.asarray(time, float)
    order = np.lexsort((~event, time))
    event, time, ranks = event[order], time[order], stats.rankdata(np.asarray(risk)[order])
    events = np.flatnonzero(event)
    first_later = events[np.searchsorted(time[events], time[events], side="right") - 1] + 1
    # For each sample: the pairs that it is in, and how many more are concordant than discordant.
    pairs, surplus = np.zeros((2, len(time)))
    for sample, start in zip(events, first_later, strict=True):
        agrees = np.sign(ranks[sample] - ranks[start:])
        surplus[sample] += agrees.sum()
        surplus[start:] += agrees
        pairs[sample] += len(agrees)
        pairs[start:] += 1
    if not pairs.any():
        return Concordance(np.nan, np.full(len(time), np.nan))
    somers_d = surplus.sum() / pairs.sum()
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
