"""Discriminant analyses, with equal priors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from ..base import Array
from .base import Grid, Learner, LinearModels


def _means_and_sd(X: Array, is_case: Array) -> tuple[Array, Array]:
    """The (2, genes) class means, and the pooled SD within classes."""
    means = np.array([X[~is_case].mean(axis=0), X[is_case].mean(axis=0)])
    squares = ((X - means[is_case.astype(int)]) ** 2).sum(axis=0)
    return means, np.sqrt(squares / max(len(X) - 2, 1))


def _nearer_centroid(controls: Array, cases: Array, sd: Array) -> LinearModels:
    """Half the difference in squared standardised distance to (grid points, genes) centroids."""
    weights = np.divide(cases - controls, sd**2, out=np.zeros(cases.shape), where=sd > 1e-10)
    return LinearModels(weights.T, -(weights * (cases + controls) / 2).sum(axis=1))


@dataclass
class DLDA(Learner):
    """Call the class whose mean is nearer, with each gene measured in its own SDs.

    This is diagonal linear discriminant analysis. Only the number of genes is tuned.
    """

    needs_few_genes = True

    def fit(self, X: Array, is_case: Array, grid: Grid, seed: int) -> LinearModels:
        means, sd = _means_and_sd(X, is_case)
        return _nearer_centroid(means[:1], means[1:], sd)


@dataclass
class LDA(Learner):
    """Call the class whose mean is nearer, allowing for the correlations of the genes.

    This is linear discriminant analysis. Only the number of genes is tuned.
    """

    needs_few_genes = True

    def fit(self, X: Array, is_case: Array, grid: Grid, seed: int) -> LinearModels:
        means, sd = _means_and_sd(X, is_case)
        if not (sd > 1e-10).any():  # no covariance to estimate
            return _nearer_centroid(means[:1], means[1:], np.ones_like(sd))
        with np.errstate(invalid="ignore"):
            model = LinearDiscriminantAnalysis(priors=[0.5, 0.5]).fit(X, is_case)
        return LinearModels(model.coef_.T, model.intercept_)


@dataclass
class SCDA(Learner):
    """Call the class whose mean is nearer, after shrinking the means until weak genes drop out.

    These are the shrunken centroids of Tibshirani et al. (2002). The amount of shrinking is tuned
    over `thresholds`.
    """

    thresholds: Sequence[float] = tuple(step / 10 for step in range(1, 51))

    def grid(self, n_samples: int, n_genes: int) -> Grid:
        return [{"threshold": value} for value in sorted(self.thresholds, reverse=True)]

    def fit(self, X: Array, is_case: Array, grid: Grid, seed: int) -> LinearModels:
        means, sd = _means_and_sd(X, is_case)
        sd = sd + np.median(sd)
        thresholds = np.array([[point["threshold"]] for point in grid])
        overall, centroids = X.mean(axis=0), []
        for mean, size in zip(means, np.bincount(is_case), strict=True):
            cut = thresholds * sd * np.sqrt(1 / size - 1 / len(X))
            centroids.append(overall + (mean - overall - np.clip(mean - overall, -cut, cut)))
        return _nearer_centroid(centroids[0], centroids[1], sd)
