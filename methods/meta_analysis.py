"""Random-effects meta-analysis of every gene at once."""

from typing import NamedTuple

import numpy as np
from scipy import special

from .base import Array
from .transforms.limma import moderated_t


class Pooled(NamedTuple):
    effect: Array
    se: Array
    tau2: Array

    @property
    def z(self) -> Array:
        return np.asarray(self.effect / self.se)

    @property
    def pvalues(self) -> Array:
        return np.asarray(2 * special.ndtr(-np.abs(self.z)))


def hedges_g(X: Array, is_case: Array) -> tuple[Array, Array]:
    """Each gene's effect size in one study, on its moderated SD, and its sampling variance."""
    n, n_cases = len(X), is_case.sum()
    fit = moderated_t(X, is_case)
    g = fit.difference / np.sqrt(fit.variance) * (1 - 3 / (4 * n - 9))
    return g, 1 / n_cases + 1 / (n - n_cases) + g**2 / (2 * n)


def paule_mandel(effects: Array, variances: Array) -> Pooled:
    """Pool (studies, genes) effects, with the τ² at which Cochran's Q equals its expectation.

    NaN marks a study with no estimate. A gene with none at all gets 0, with an infinite error.
    """
    is_known = ~np.isnan(effects)
    effects, variances = np.where(is_known, effects, 0), np.where(is_known, variances, np.inf)
    df, tau2 = is_known.sum(axis=0) - 1, np.zeros(effects.shape[1])
    active = np.flatnonzero(df > 0)
    while len(active):
        weights = 1 / (variances[:, active] + tau2[active])
        observed = effects[:, active]
        squares = weights * (observed - np.average(observed, axis=0, weights=weights)) ** 2
        surplus = squares.sum(axis=0) - df[active]
        above = surplus > 1e-11 * df[active]
        active = active[above]
        # Q falls and is convex in τ², so Newton's steps rise to the root and never pass it.
        tau2[active] += surplus[above] / (weights * squares).sum(axis=0)[above]
    weights = 1 / (variances + tau2)
    totals = weights.sum(axis=0)
    with np.errstate(divide="ignore"):
        return Pooled(
            (weights * effects).sum(axis=0) / np.where(df < 0, 1, totals), totals**-0.5, tau2
        )
