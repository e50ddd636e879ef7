"""The largest of several correlated t statistics, whose distribution Dunnett (1955) gave.

It is exact where all the correlations are equal. Otherwise their mean stands for them.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from ...methods.base import Array

_NEGLIGIBLE = 1e-13  # a probability


class Family(NamedTuple):
    """Comparisons whose chance of any false claim is to be held to one level."""

    size: int = 1
    correlation: float = 0.0
    df: float = np.inf
    sides: int = 2


def family_of(covariance: Array, df: float, sides: int) -> Family:
    """The family of estimates with this covariance. One that does not vary counts as unrelated."""
    sd = np.sqrt(np.diag(covariance).clip(0))
    with np.errstate(divide="ignore", invalid="ignore"):
        correlations = np.nan_to_num(covariance / np.outer(sd, sd), posinf=0, neginf=0)
    others = correlations[np.triu_indices(len(sd), 1)]
    # It is rounded so that critical values can be kept.
    mean = round(float(np.clip(others.mean(), 0, 0.99)), 2) if len(others) else 0.0
    return Family(max(len(sd), 1), mean, df, sides)


def adjusted_p(statistic: float, family: Family) -> float:
    """The chance that the largest of the family's statistics is at least this, under the null."""
    size, correlation, df, sides = family
    if size == 1:
        return min(sides * float(special.stdtr(df, -statistic)), 1.0)
    # Given a part that all share, and the estimated SD, the statistics are independent.
    own = np.sqrt(1 - correlation)
    shared = np.arange(-9, 9, own / 4)
    scales, scale_weights = _estimated_sd(df)
    bounds, shifts = statistic * scales[:, None], np.sqrt(correlation) * shared
    beyond = special.ndtr((shifts - bounds) / own)
    if sides == 2:
        beyond += special.ndtr((-shifts - bounds) / own)
    with np.errstate(divide="ignore"):
        any_beyond = -np.expm1(size * np.log1p(-beyond.clip(max=1)))
    return float(scale_weights @ any_beyond @ special.softmax(-(shared**2) / 2))


@cache
def critical_value(family: Family, level: float) -> float:
    """What the largest statistic stays under with this probability."""
    if not family.df > 0:
        return np.nan
    # It lies between the value for one comparison and Bonferroni's.
    least, most = (
        -float(special.stdtrit(family.df, (1 - level) / family.sides / size))
        for size in (1, family.size)
    )
    if family.size == 1:
        return least
    return float(optimize.brentq(lambda t: adjusted_p(t, family) - 1 + level, least, 1.01 * most))


@cache
def _estimated_sd(df: float) -> tuple[Array, Array]:
    """Nodes and weights for the ratio of an estimated SD to the true one."""
    if np.isinf(df):
        return np.ones(1), np.ones(1)
    least, most = special.gammaincinv(df / 2, [_NEGLIGIBLE, 1 - _NEGLIGIBLE]) / (df / 2)
    logs = np.arange(np.log(least) / 2, np.log(most) / 2, min(0.15, 0.4 / np.sqrt(df)))
    return np.exp(logs), special.softmax(df * (logs - np.exp(2 * logs) / 2))
