"""The random-effects model of a meta-analysis, as R's metafor fits it by REML."""

from typing import NamedTuple

import numpy as np
from scipy import optimize

from ...methods.base import Array


class RandomEffects(NamedTuple):
    mean: float
    variance: float  # of the mean: Hartung and Knapp's, but never less than the model's own
    tau2: float  # the variance of the studies' true values
    i2: float  # the share of a typical study's variance that this makes up
    weights: Array  # they add up to 1


def random_effects(values: Array, variances: Array) -> RandomEffects:
    """`rma(values, variances, method="REML", test="adhoc")`, for two studies or more."""
    df, tau2 = len(values) - 1, _most_likely_tau2(values, variances)
    weights = 1 / (variances + tau2)
    mean = float(np.average(values, weights=weights))
    scatter = weights @ (values - mean) ** 2 / df
    i2 = float(i_squared(tau2, variances))
    variance = max(scatter, 1) / weights.sum()
    return RandomEffects(mean, variance, tau2, i2, weights / weights.sum())


def i_squared(tau2: Array | float, variances: Array) -> Array:
    """Higgins and Thompson's, as metafor has it. A row is a study, and NaN an absent one."""
    precisions = np.nan_to_num(1 / variances)
    total, df = precisions.sum(axis=0), np.count_nonzero(precisions, axis=0) - 1
    typical = df * total / (precisions * (total - precisions)).sum(axis=0)
    return np.asarray(tau2 / (tau2 + typical))


def _most_likely_tau2(values: Array, variances: Array) -> float:
    """The restricted likelihood can have two peaks, so a grid finds the higher before a search."""

    def slope(tau2: float) -> float:
        weights = 1 / (variances + tau2)
        residuals = weights * (values - weights @ values / weights.sum())
        return float(residuals @ residuals - weights.sum() + weights @ weights / weights.sum())

    grid = np.append(0, (np.ptp(values) ** 2 + variances.max()) * np.geomspace(1e-8, 2, 100))
    weights = 1 / (variances + grid[:, None])
    totals = weights.sum(axis=1)
    squares = weights * (values - (weights @ values / totals)[:, None]) ** 2
    best = int(np.argmax((np.log(weights) - squares).sum(axis=1) - np.log(totals)))
    below, above = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    if not slope(below) > 0 > slope(above):
        return float(grid[best])
    return float(optimize.brentq(slope, below, above, xtol=1e-12 * above))
