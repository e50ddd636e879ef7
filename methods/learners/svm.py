"""The linear support vector machine, for all costs from one kernel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.svm import SVC

from ..base import Array, class_weights
from ..svm.interior_point import best_intercept, is_too_tall_for_libsvm, widest_margin
from .base import Grid, Learner, LinearModels


@dataclass
class SVM(Learner):
    """A linear support vector machine: the flat boundary with the widest gap between the classes.

    The cost of a sample inside the gap is tuned over `costs`.
    """

    costs: Sequence[float] = (0.001, 0.005, 0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 50, 100, 500)
    standardises = True

    def grid(self, n_samples: int, n_genes: int) -> Grid:
        return [{"cost": cost} for cost in sorted(self.costs)]

    def fit(self, X: Array, is_case: Array, grid: Grid, seed: int) -> LinearModels:
        weights = class_weights(is_case)
        if is_too_tall_for_libsvm(X):
            planes = (widest_margin(X, is_case, point["cost"] * weights) for point in grid)
            coefficients, intercepts = map(np.array, zip(*planes, strict=True))
            return LinearModels(coefficients.T, intercepts)
        kernel = X @ X.T
        duals, intercepts = np.zeros((len(X), len(grid))), np.zeros(len(grid))
        for index, point in enumerate(grid):
            svm = SVC(kernel="precomputed", C=point["cost"]).fit(kernel, is_case, weights)
            duals[:, index:] = 0
            duals[svm.support_, index:] = svm.dual_coef_.T
            intercepts[index:] = svm.intercept_
            shares = np.abs(duals[:, index]) / (point["cost"] * weights)
            at_bound = shares > 1 - 1e-9
            if (at_bound | (shares < 1e-9)).all():  # No sample on the margin fixes the intercept.
                intercepts[index] = best_intercept(kernel @ duals[:, index], is_case, weights)
            if not at_bound.any():  # a higher cost changes nothing
                break
        return LinearModels(X.T @ duals, intercepts)
