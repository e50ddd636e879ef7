"""Every interval that crossstudy gives. The manual's statistics page has their coverage."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from scipy import special

from ...methods.base import Array
from .dunnett import critical_value, family_of
from .random_effects import random_effects

LEVEL = 0.95
Z = float(special.ndtri((1 + LEVEL) / 2))
Scale: TypeAlias = Literal["plain", "logit"]
# Shares and losses are means over each class's patients: of 0 or 1, or of amounts from 0 up.
Kind: TypeAlias = Literal["shares", "losses", "other"]


class Interval(NamedTuple):
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan

    def within(self, least: float, most: float) -> "Interval":
        return Interval(self.value, *np.clip([self.low, self.high], least, most).tolist())


class Part(NamedTuple):
    """One of the independent terms of an estimate, such as the sensitivity in one study."""

    weight: float
    mean: float
    variance: float  # 0 if the patients all have one result, or are too few to show any spread
    size: float  # in patients
    stratum: int = 0


class Estimate(NamedTuple):
    """A figure from samples of patients: the weighted sum of its parts, and perhaps a constant."""

    value: float
    parts: Sequence[Part]
    kind: Kind = "other"

    @property
    def variance(self) -> float:
        return sum(part.weight**2 * part.variance for part in self.parts)


class Pooled(NamedTuple):
    """A figure over studies like those at hand. τ² is on the scale of the pooling."""

    mean: Interval
    further: Interval  # the prediction interval for the true value in one more study
    tau2: float
    i2: float
    weights: Array
    statistic: float  # the mean over its standard error


def allowance(n_folds: int) -> float:
    """How much the variance of a mean grows because its left-out studies train each other's models.

    With no signal, a linear rule's mean is a sum over pairs of studies in which each pair appears
    twice, once either way round. That doubles its variance. With many studies the folds also tend
    to choose the same chance finding, and in simulation that grows with the log of their number.
    """
    return 1.0 if n_folds < 2 else max(2.0, float(np.log2(n_folds)))


def t_quantile(df: Any) -> Any:
    return special.stdtrit(df, (1 + LEVEL) / 2)


def around(value: Any, error: Any, quantile: Any = Z) -> Interval:
    """Wald's interval, or with `t_quantile` Student's. It takes columns as well as numbers."""
    return Interval(value, value - quantile * error, value + quantile * error)


def p_of_interval(value: float, low: float, high: float, df: float = np.inf) -> float:
    """The two-sided p against zero that goes with an interval from `around`."""
    error = (high - low) / (2 * t_quantile(df))
    return float(2 * special.stdtr(df, -abs(value) / error))


def wilson(share: float, size: float, z: float = Z) -> Interval:
    centre = (share * size + z**2 / 2) / (size + z**2)
    reach = z * np.sqrt(share * (1 - share) * size + z**2 / 4) / (size + z**2)
    return Interval(share, centre - reach, centre + reach).within(0, 1)


def mean_of(estimates: Sequence[Estimate], inflation: float = 1) -> Estimate:
    """The plain mean, whose variance is that of independent estimates times `inflation`."""
    parts = [
        Part(weight / len(estimates), mean, variance * inflation, size / inflation, stratum)
        for estimate in estimates
        for weight, mean, variance, size, stratum in estimate.parts
    ]
    return Estimate(float(np.mean([e.value for e in estimates])), parts, estimates[0].kind)


def over_samples(estimate: Estimate, scale: Scale, z: float = Z) -> Interval:
    """The interval from sampling patients. There is none if nothing shows how much they vary.

    A share has Wilson's, and a mean of losses Student's on the log scale. Those of several classes
    are combined as Newcombe's are. Wilson's also serves where the logit has no error to work with,
    as at an AUC of 1.
    """
    value, parts, kind = estimate
    if kind == "other" and scale == "plain":
        return around(value, np.sqrt(estimate.variance or np.nan), z)
    if kind == "other" and all(part.variance != 0 for part in parts):
        error = np.sqrt(estimate.variance) / (value * (1 - value))
        return Interval(value, *special.expit(around(special.logit(value), error, z)[1:]))
    reaches = []
    for stratum in {part.stratum for part in parts}:
        members = [part for part in parts if part.stratum == stratum]
        mean, *limits = (
            _of_losses(members, z) if kind == "losses" else wilson(*_as_one_share(members), z)
        )
        reaches.append(sum(part.weight for part in members) * np.subtract(limits, mean))
    below, above = np.linalg.norm(reaches, axis=0)
    return Interval(value, value - below, value + above)


def _of_losses(parts: Sequence[Part], z: float) -> Interval:
    weights, means, variances, sizes, _ = np.transpose(parts)
    mean, error = np.array([weights @ means, np.sqrt(weights**2 @ variances)]) / weights.sum()
    # The allowance makes the patients count for fewer, but one degree of freedom must be left.
    df = max(len(parts) ** 2 / np.sum(1 / sizes) - 1, 1)
    quantile = -special.stdtrit(df, special.ndtr(-z)) if error or sizes.min() > 1 else np.nan
    with np.errstate(over="ignore"):
        return Interval(mean, *mean * np.exp(around(0, error / (mean or 1), quantile)[1:]))


def _as_one_share(parts: Sequence[Part]) -> tuple[float, float]:
    """Their mean, and the number of patients among whom a share would be as precise."""
    weights, means, variances, sizes, _ = np.transpose(parts)
    weights = weights / weights.sum()
    share = float(np.clip(weights @ means, 0, 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        per_patient = np.where(variances > 0, variances / (share * (1 - share)), 1 / sizes)
    return share, float(1 / (weights**2 @ per_patient))


def over_studies(
    estimates: Sequence[Estimate], scale: Scale, inflation: float = 1, quantile: float | None = None
) -> Pooled:
    """REML with Hartung and Knapp's interval, and metafor's prediction interval.

    `inflation` multiplies the variance of the mean. By default `quantile` is Student's.
    """
    values, variances = np.transpose([_for_pooling(each, scale) for each in estimates])
    if estimates[0].kind != "other":
        # Such a mean's variance follows from the mean, so a lucky study would gain weight. Instead
        # all get the same variance for each patient, as Berkey et al. advise.
        scarcity = np.array([sum(p.weight**2 / p.size for p in each.parts) for each in estimates])
        variances = scarcity * np.mean(variances / scarcity)
    # No study may have an infinite weight, so one with no error counts as the most precise other.
    variances = np.maximum(variances, variances[variances > 0].min())
    fit = random_effects(values, variances)
    quantile = t_quantile(len(values) - 1) if quantile is None else quantile
    errors = np.sqrt(inflation * fit.variance + np.array([0, fit.tau2]))
    limits = [around(fit.mean, error, quantile) for error in errors]
    if scale == "logit":
        limits = [Interval(*special.expit(each)) for each in limits]
    if scale == "logit" and (found := {each.value for each in estimates}) in ({0}, {1}):
        (end,) = found  # The logit cannot reach it, though every study does.
        limits = [Interval(end, min(low, end), max(high, end)) for _, low, high in limits]
    mean, further = limits
    return Pooled(mean, further, fit.tau2, fit.i2, fit.weights, fit.mean / errors[0])


def _for_pooling(estimate: Estimate, scale: Scale) -> tuple[float, float]:
    """A value and its variance. Where all had one result, half a patient goes either way."""
    if estimate.kind != "shares" and scale == "plain":
        return estimate.value, estimate.variance
    mean, variance = 0.0, 0.0
    for weight, share, own, size, _ in estimate.parts:
        if own == 0:
            if estimate.kind == "other" and share in (0, 1):
                size = size**2  # An AUC or a C index counts pairs of patients.
            share = (share * size + 0.5) / (size + 1)
            own = share * (1 - share) / (size + 1)
        mean, variance = mean + weight * share, variance + weight**2 * own
    if scale == "plain":
        return estimate.value, variance
    return special.logit(mean), variance / (mean * (1 - mean)) ** 2


def difference(first: Interval, second: Interval) -> Interval:
    """Of two independent estimates, from their own limits, as Newcombe combines them."""
    value = first.value - second.value
    below = np.hypot(first.value - first.low, second.high - second.value)
    above = np.hypot(first.high - first.value, second.value - second.low)
    return Interval(value, value - below, value + above)


def predictive_value(hits: Interval, rejections: Interval, prevalence: float) -> Interval:
    """By Bayes' rule, the PPV from a sensitivity and a specificity. Swapped, they give the NPV."""
    false_hits = 1 - np.array(rejections)[[0, 2, 1]]
    rates = np.array([hits, false_hits]).clip(0, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        value = np.log(rates[0, 0] / rates[1, 0])
        # The intervals' centres stand for the rates, since unlike them they are never zero.
        logs = np.log(np.column_stack([rates[:, 1:].mean(axis=1), rates[:, 1:]]))
        _, low, high = difference(Interval(*logs[0]), Interval(*logs[1]))
    ratios = [value, np.minimum(low, value), np.maximum(high, value)]
    return Interval(*special.expit(np.array(ratios) + special.logit(prevalence)))


def against_the_best(means: Array, covariance: Array, df: float) -> tuple[list[Interval], Array]:
    """Hsu's intervals for each mean minus the highest of the others, and which may be the highest.

    They hold together, and each includes zero. This is Edwards and Hsu's form, for any covariance.
    """
    is_other, reaches = ~np.eye(len(means), dtype=bool), np.zeros(covariance.shape)
    for row, others in enumerate(is_other):
        contrasts = np.eye(len(means))[others] - ~others
        paired = contrasts @ covariance @ contrasts.T
        quantile = critical_value(family_of(paired, df, sides=1), LEVEL)
        reaches[row, others] = quantile * np.sqrt(np.diag(paired).clip(0))
    leads = np.where(is_other, np.subtract.outer(means, means), np.inf)
    highs = (leads + reaches).min(axis=1)
    may_be_best = highs >= -1e-12
    lows = (leads - reaches.T)[:, may_be_best].min(axis=1)
    limits = zip(leads.min(axis=1), lows.clip(max=0), highs.clip(0), strict=True)
    return [Interval(*each) for each in limits], may_be_best
