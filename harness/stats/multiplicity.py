"""Intervals and p-values that hold together for several correlated comparisons."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.stats import studentized_range

from ...methods.base import Array

LEVEL = 0.95
_DRAWS = 50_000
_FEWEST_DRAWS_BEYOND = 50  # with fewer, a simulated tail probability is too rough to use


class Simultaneous(NamedTuple):
    low: Array
    high: Array
    p: Array


def simultaneous(
    values: Array, errors: Array, df: Array, correlation: Array, families: int = 1
) -> Simultaneous:
    """Single-step max-t inference (Hothorn, Bretz and Westfall 2008).

    Methods that make the same mistakes are nearly one comparison, so this costs less than
    Bonferroni's correction. `families` independent sets of such comparisons hold together.
    """
    usable = np.isfinite(errors) & np.isfinite(values)
    correlation = np.nan_to_num(correlation[np.ix_(usable, usable)])
    level, count = LEVEL ** (1 / families), max(len(correlation), 1)
    raw = two_sided_p(values, errors, df)
    # Šidák's correction is exact for independent comparisons, and is never too small.
    each, p = 1 - level ** (1 / count), _at_least_one(raw, count)
    if count > 1:
        smallest = _smallest_p_values(correlation)
        each = np.clip(np.quantile(smallest, 1 - level), each, 1 - level)
        beyond = np.searchsorted(smallest, raw, "right")
        p = np.where(beyond < _FEWEST_DRAWS_BEYOND, p, np.clip(beyond / _DRAWS, raw, p))
    reach = -errors * special.stdtrit(df, each / 2)
    return Simultaneous(values - reach, values + reach, _at_least_one(p, families))


def two_sided_p(values: Array, errors: Array, df: Array | float) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.where((values == 0) & (errors == 0), 0, np.abs(values) / errors)
    return np.asarray(2 * special.stdtr(df, -t))


@cache
def all_pairs_threshold(n_methods: int) -> float:
    """The p-value under which two of these methods differ, by Tukey and Kramer's rule."""
    return float(2 * special.ndtr(-studentized_range.ppf(LEVEL, n_methods, np.inf) / np.sqrt(2)))


def correlation_of(covariance: Array, df: float = np.inf) -> Array:
    """An estimate on few degrees of freedom overstates the dependence, so it is shrunk to none."""
    sd = np.sqrt(np.diag(covariance))
    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = np.nan_to_num(covariance / np.outer(sd, sd)) / (1 + len(sd) / df)
    np.fill_diagonal(correlation, 1)
    return np.asarray(correlation)


def _at_least_one(p: Array, count: int) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(-np.expm1(count * np.log1p(-p)))


def _smallest_p_values(correlation: Array) -> Array:
    """The least two-sided p-value of each of many draws under the null, in rising order."""
    variances, axes = np.linalg.eigh(correlation)
    # The symmetric root does not depend on the signs that the solver gives the axes.
    root = (axes * np.sqrt(variances.clip(0))) @ axes.T
    root /= np.linalg.norm(root, axis=0)
    z = np.random.default_rng(0).standard_normal((_DRAWS, len(root))) @ root
    return np.sort(2 * special.ndtr(-np.abs(z).max(axis=1)))
