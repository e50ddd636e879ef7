"""Penalised logistic regression along its path."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from ..base import Array, class_weights
from ..compiling import vectorised
from .base import Grid, Learner, LinearModels

_TOLERANCE = 1e-8  # on the loss that one coordinate step removes


def row_space(X: Array) -> tuple[Array, Array]:
    """Return Z and B with X = Z @ B, orthonormal rows in B, and no more columns in Z than rows.

    A ridge fit on Z, times B, is the ridge fit on X.
    """
    if X.shape[1] <= len(X):
        return X, np.eye(X.shape[1])
    basis, triangle = np.linalg.qr(X.T)
    return triangle.T, basis.T


@dataclass
class Ridge(Learner):
    """Logistic regression that shrinks all its weights towards zero.

    It minimises the summed log-loss + λ / 2 · ‖w‖², with λ tuned over `penalties`. Several classes
    are multinomial.
    """

    penalties: Sequence[float] = tuple(2.0**power for power in range(-4, 5))
    standardises = True
    is_multinomial = True

    def grid(self, n_samples: int, n_genes: int) -> Grid:
        return [{"penalty": penalty} for penalty in sorted(self.penalties, reverse=True)]

    def fit(self, X: Array, is_case: Array, grid: Grid, seed: int) -> LinearModels:
        reduced, basis = row_space(X)
        model = LogisticRegression(solver="newton-cholesky", tol=1e-8, warm_start=True)
        rows: int | slice  # two classes have one row of coefficients
        if is_case.dtype == bool:
            balance, rows = class_weights(is_case), 0
        else:
            # A Hessian over all classes' weights would be too large to factorise.
            model.set_params(solver="newton-cg", tol=1e-6)
            balance, rows = compute_sample_weight("balanced", is_case), slice(None)
        weights, intercepts = [], []
        for point in grid:
            model.set_params(C=1 / point["penalty"]).fit(reduced, is_case, balance)
            weights.append(model.coef_[rows] @ basis)
            intercepts.append(model.intercept_[rows])
        return LinearModels(np.moveaxis(np.array(weights), -1, 0), np.array(intercepts))


@dataclass
class ElasticNet(Learner):
    """Logistic regression that drops weak genes, and shares weight among correlated ones.

    It minimises the mean log-loss + λ · (mixing · ‖w‖₁ + (1 - mixing) / 2 · ‖w‖²). λ is tuned over
    `fractions` of the smallest λ that keeps every weight at zero, and the mixing over `mixings`.
    """

    mixings: Sequence[float] = (0.01, 0.25, 0.5, 0.75, 0.99)
    fractions: Sequence[float] = tuple(0.01 ** (step / 9) for step in range(1, 10))
    standardises = True

    def grid(self, n_samples: int, n_genes: int) -> Grid:
        return [
            {"mixing": mixing, "fraction": fraction}
            for fraction in sorted(self.fractions, reverse=True)
            for mixing in self.mixings
        ]

    def fit(self, X: Array, is_case: Array, grid: Grid, seed: int) -> LinearModels:
        # The intercept is the weight of a last, constant gene.
        genes = np.ascontiguousarray(np.vstack([X.T, np.ones(len(X))]))
        y, shares = is_case.astype(np.float64), class_weights(is_case) / len(X)
        largest = np.abs(genes[:-1] @ (shares * (y - 0.5))).max()
        solutions = {}
        for mixing in {point["mixing"] for point in grid}:
            last = min(point["fraction"] for point in grid if point["mixing"] == mixing)
            weights = np.zeros(len(genes))
            for fraction in sorted((f for f in self.fractions if f >= last), reverse=True):
                l1 = fraction * largest
                _descend(genes, y, shares, l1, l1 * (1 - mixing) / mixing, weights)
                solutions[mixing, fraction] = weights.copy()
        found = np.transpose([solutions[point["mixing"], point["fraction"]] for point in grid])
        return LinearModels(found[:-1], found[-1])


@dataclass
class Lasso(ElasticNet):
    """Logistic regression that keeps only a few genes: `ElasticNet` with a mixing of 1."""

    mixings: Sequence[float] = (1.0,)


@vectorised
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for index in range(len(a)):
        total += a[index] * b[index]
    return total


@vectorised
def _sweep(genes: Array, chosen: Array, curvature: Array, residual: Array, l1: float, l2: float,
           weights: Array) -> float:  # fmt: skip
    """One pass of coordinate descent on the quadratic model. Returns its largest gain."""
    largest = 0.0
    for gene in chosen:
        x = genes[gene]
        slope = _dot(x, residual)
        threshold, ridge = (l1, l2) if gene < len(genes) - 1 else (0.0, 0.0)
        if weights[gene] == 0 and abs(slope) <= threshold:
            continue
        bend = 0.0
        for i in range(len(x)):
            bend += curvature[i] * x[i] * x[i]
        pull = slope + bend * weights[gene]
        step = np.sign(pull) * max(abs(pull) - threshold, 0.0) / (bend + ridge) - weights[gene]
        weights[gene] += step
        for i in range(len(x)):
            residual[i] -= step * curvature[i] * x[i]
        largest = max(largest, (bend + ridge) * step * step)
    return largest


@vectorised
def _descend(genes: Array, y: Array, shares: Array, l1: float, l2: float, weights: Array) -> None:
    """Improve `weights` in place by glmnet's scheme (Friedman, Hastie and Tibshirani 2010)."""
    everything = np.arange(len(genes))
    for _ in range(200):
        probability = 1 / (1 + np.exp(-(weights @ genes)))
        curvature = shares * np.maximum(probability * (1 - probability), 1e-5)
        residual = shares * (y - probability)
        gain = _sweep(genes, everything, curvature, residual, l1, l2, weights)
        if gain < _TOLERANCE:
            return
        active = np.nonzero(weights)[0]
        # The quadratic model is about to be replaced: solving it exactly would be wasted.
        enough = max(_TOLERANCE / 10, gain / 100)
        for _ in range(10_000):
            if _sweep(genes, active, curvature, residual, l1, l2, weights) < enough:
                break
