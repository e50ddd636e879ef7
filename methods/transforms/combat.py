"""ComBat batch correction (Johnson, Li and Rabinovic 2007), with parametric priors."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import validate_data

from ..base import Array, TakesStudies, checked_input, split_studies


class ComBat(TakesStudies, OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Remove batch effects, by giving each gene the same mean and variance in every study.

    A gene's shift and stretch in a study are shrunk towards those of the other genes, which
    steadies them in small studies. The training studies are corrected as R's sva does, and each
    new cohort is then mapped onto them as a whole. A gene that is constant in some training study
    is left as it is.

    References
    ----------
    Johnson, Li and Rabinovic (2007). Adjusting batch effects in microarray expression data using
    empirical Bayes methods. Biostatistics.

    Examples
    --------
    >>> study = np.repeat([0, 1], 20)
    >>> X = np.random.default_rng(0).normal(size=(40, 50)) + 5 * study[:, None]
    >>> corrected = ComBat().fit_transform(X, study=study)
    >>> round(corrected[20:].mean() - corrected[:20].mean())
    0
    """

    uses_test_cohort = True

    def fit(self, X: ArrayLike, y: Any = None, study: ArrayLike | None = None) -> Self:
        """Learn each gene's mean and within-study SD from X of shape (samples, genes)."""
        values = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        batches = [values[rows] for rows in split_studies(study, len(values)).values()]
        self.adjusted_ = np.all([np.ptp(batch, axis=0) > 0 for batch in batches], axis=0)
        squares = sum(len(batch) * batch.var(axis=0) for batch in batches)
        self.mean_ = values.mean(axis=0)[self.adjusted_]
        self.sd_ = np.sqrt(squares / len(values))[self.adjusted_]
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None, study: ArrayLike | None = None) -> Array:
        """Fit, and correct each training study as a batch of its own."""
        corrected = checked_input(self.fit(X, study=study), X, copy=True)
        for rows in split_studies(study, len(corrected)).values():
            corrected[rows] = self._correct(corrected[rows])
        return corrected

    def transform(self, X: ArrayLike) -> Array:
        """Correct all these samples as one new batch. The training fit stays as it is."""
        return self._correct(checked_input(self, X, ensure_min_samples=2))

    def _correct(self, batch: Array) -> Array:
        corrected = batch.copy()
        if self.adjusted_.sum() > 1:
            z = (batch[:, self.adjusted_] - self.mean_) / self.sd_
            shift, variance = _batch_effects(z)
            corrected[:, self.adjusted_] = (z - shift) / np.sqrt(variance) * self.sd_ + self.mean_
        return corrected


def _batch_effects(z: Array) -> tuple[Array, Array]:
    """Empirical Bayes estimates of each gene's shift and variance in one standardised batch."""
    n, means, variances = len(z), z.mean(axis=0), z.var(axis=0, ddof=1)
    if np.ptp(variances) < 1e-12:  # no spread to build a prior from
        return means, np.where(variances > 0, variances, 1)
    # Normal and inverse gamma priors, by the method of moments.
    prior_mean, prior_strength = means.mean(), n * means.var(ddof=1)
    shape = 2 + variances.mean() ** 2 / variances.var(ddof=1)
    scale = variances.mean() * (shape - 1)
    variance = np.maximum(variances, 1e-12)
    for _ in range(1000):
        shift = (prior_strength * means + variance * prior_mean) / (prior_strength + variance)
        squares = (n - 1) * variances + n * (means - shift) ** 2
        previous, variance = variance, (squares / 2 + scale) / (n / 2 + shape - 1)
        if np.allclose(variance, previous, rtol=1e-8, atol=0):
            break
    return shift, variance
