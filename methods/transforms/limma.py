"""limma's moderated t for two groups (Smyth 2004), as `eBayes` computes it by default."""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from ..base import Array


class ModeratedT(NamedTuple):
    difference: Array  # cases minus controls
    variance: Array  # moderated
    t: Array
    df: float
    prior_df: float
    prior_variance: float

    @property
    def pvalues(self) -> Array:
        return np.asarray(2 * special.stdtr(self.df, -np.abs(self.t)))


def moderated_t(X: Array, is_case: Array) -> ModeratedT:
    """Compare cases with controls in every column of X, of shape (samples, genes)."""
    df = len(X) - 2
    if df < 1:
        raise ValueError("A moderated t needs at least 3 samples.")
    # Subtracting a sample first leaves a constant gene with a variance of exactly zero.
    cases, controls = X[is_case] - X[0], X[~is_case] - X[0]
    difference = cases.mean(axis=0) - controls.mean(axis=0)
    variance = (len(cases) * cases.var(axis=0) + len(controls) * controls.var(axis=0)) / df
    prior_df, prior_variance = _fit_prior(variance, df)
    prior_share = 1.0 if np.isinf(prior_df) else prior_df / (prior_df + df)
    moderated = prior_share * prior_variance + (1 - prior_share) * variance
    moderated = np.maximum(moderated, 1e-100)  # a lone constant gene has no prior to lean on
    t = difference / np.sqrt(moderated * (1 / len(cases) + 1 / len(controls)))
    total_df = min(df + prior_df, df * X.shape[1])
    return ModeratedT(difference, moderated, t, total_df, prior_df, prior_variance)


def _fit_prior(variances: Array, df: int) -> tuple[float, float]:
    """Match a scaled F distribution to the moments of the log variances."""
    if len(variances) == 1:
        return 0.0, float(variances[0])
    variances = np.maximum(variances, 1e-5 * (np.median(variances) or 1))
    logs = np.log(variances) - special.digamma(df / 2) + np.log(df / 2)
    excess = logs.var(ddof=1) - special.polygamma(1, df / 2)
    if excess <= 0:
        return np.inf, float(variances.mean())
    # trigamma(x) lies between 1/x and 1/x + 1/x², which brackets its inverse.
    half = optimize.brentq(lambda x: special.zeta(2, x) - excess, 0.5 / excess, 2 + 2 / excess)
    return 2 * half, float(np.exp(logs.mean() + special.digamma(half) - np.log(half)))
