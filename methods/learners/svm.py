"""The linear support vector machine, for all costs from one kernel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.svm import SVC

from ..base import Array, class_weights
from ..support_vectors import is_too_tall_for_libsvm, widest_margin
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
            if (at_bound | (shares < 1e-9)).all():
                intercepts[index] = _middle_intercept(kernel @ duals[:, index], is_case, at_bound)
            if not at_bound.any():  # a higher cost changes nothing
                break
        return LinearModels(X.T @ duals, intercepts)


def _middle_intercept(scores: Array, is_case: Array, at_bound: Array) -> float:
    """With no sample on the margin, a whole interval of intercepts is optimal.

    libsvm means to take its middle, but rounding in the class weights can leave it at one end,
    where every sample gets the same call.
    """
    limits = np.where(is_case, 1, -1) - scores
    is_upper = is_case == at_bound
    return float(limits[is_upper].min() + limits[~is_upper].max()) / 2
