"""ComBat batch correction (Johnson, Li and Rabinovic 2007), with parametric priors."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import validate_data

from .base import Array, TakesStudies, checked_input, split_studies


class ComBat(TakesStudies, OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Correct training studies as sva does, then map each new cohort onto them.

    The training means and variances stay fixed. `transform` takes its whole input as one batch.
    As in sva, a gene that is constant in some training study is left as it is.
    """

    uses_test_cohort = True

    def fit(self, X: ArrayLike, y: Any = None, study: ArrayLike | None = None) -> Self:
        values = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        batches = [values[rows] for rows in split_studies(study, len(values)).values()]
        self.adjusted_ = np.all([np.ptp(batch, axis=0) > 0 for batch in batches], axis=0)
        squares = sum(len(batch) * batch.var(axis=0) for batch in batches)
        self.mean_ = values.mean(axis=0)[self.adjusted_]
        self.sd_ = np.sqrt(squares / len(values))[self.adjusted_]
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None, study: ArrayLike | None = None) -> Array:
        corrected = checked_input(self.fit(X, study=study), X, copy=True)
        for rows in split_studies(study, len(corrected)).values():
            corrected[rows] = self._correct(corrected[rows])
        return corrected

    def transform(self, X: ArrayLike) -> Array:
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
