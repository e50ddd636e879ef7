"""Gradient boosting of stumps on the log-loss. One staged fit serves every number of trees."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base import Array, class_weights
from ..compiling import compiled
from .base import Grid, Learner


@dataclass
class _Stumps:
    genes: Array
    thresholds: Array
    leaves: Array  # (trees, 2): at most the threshold, and above it
    stages: Array

    def scores(self, X: Array) -> Array:
        steps = np.where(X[:, self.genes] > self.thresholds, self.leaves[:, 1], self.leaves[:, 0])
        return np.asarray(steps.cumsum(axis=1)[:, self.stages - 1])


@dataclass
class BoostedStumps(Learner):
    """Add up many trees of one split, each fitted to the errors of those before it.

    The number of trees is tuned over `n_trees`, and `learning_rate` shrinks each tree's part.
    """

    n_trees: Sequence[int] = (50, 100, 200, 500, 1000)
    learning_rate: float = 0.01

    def grid(self, n_samples: int, n_genes: int) -> Grid:
        return [{"n_trees": n} for n in sorted(self.n_trees)]

    def fit(self, X: Array, is_case: Array, grid: Grid, seed: int) -> _Stumps:
        stages = np.array([point["n_trees"] for point in grid])
        X, weights = np.ascontiguousarray(X), class_weights(is_case)
        order = np.argsort(X, axis=0, kind="stable")
        ordered = np.take_along_axis(X, order, axis=0)
        # The residuals sum to `left` below a cut and `total` in all. A cut's gain is then
        # (left - share · total)² / (share · (1 - share)), and only the residuals ever change.
        shares = weights[order].cumsum(axis=0)[:-1] / weights.sum()
        scales = (ordered[1:] > ordered[:-1]) / (shares * (1 - shares))
        rows, shares, scales = map(np.ascontiguousarray, (order.astype(np.uint32), shares, scales))
        y, rate = is_case * 1.0, self.learning_rate
        stumps = _boost(X, rows, shares, scales, y, weights, stages.max(), rate)
        return _Stumps(*stumps, stages)


@compiled
def _best_cut(order: Array, shares: Array, scales: Array, residuals: Array) -> tuple[int, int]:
    """The gene, and the position in its order after which to cut; -1 if no cut gains."""
    total, n_genes = residuals.sum(), order.shape[1]
    left, gains = np.zeros(n_genes), np.zeros(n_genes)
    positions = np.full(n_genes, -1)
    for position in range(len(shares)):
        for gene in range(n_genes):
            left[gene] += residuals[order[position, gene]]
        for gene in range(n_genes):
            gain = (left[gene] - shares[position, gene] * total) ** 2 * scales[position, gene]
            positions[gene] = position if gain > gains[gene] else positions[gene]
            gains[gene] = max(gain, gains[gene])
    # Of equal cuts the first gene's is taken, whatever rounding made of them.
    best = int(np.argmax(gains >= gains.max() * (1 - 1e-10)))
    return best, positions[best]


@compiled
def _boost(X: Array, order: Array, shares: Array, scales: Array, y: Array, weights: Array,
           n_trees: int, rate: float) -> tuple[Array, Array, Array]:  # fmt: skip
    genes, thresholds = np.zeros(n_trees, np.int64), np.zeros(n_trees)
    leaves = np.zeros((n_trees, 2))
    scores = np.zeros(len(y))  # the classes weigh the same, so the prior log-odds are zero
    for tree in range(n_trees):
        probability = 1 / (1 + np.exp(-scores))
        residuals = weights * (y - probability)
        gene, position = _best_cut(order, shares, scales, residuals)
        if position < 0:
            break
        cut = (X[order[position, gene], gene] + X[order[position + 1, gene], gene]) / 2
        slopes, curvatures = np.zeros(2), np.full(2, 1e-150)
        for i in range(len(y)):
            side = int(X[i, gene] > cut)
            slopes[side] += residuals[i]
            curvatures[side] += weights[i] * probability[i] * (1 - probability[i])
        genes[tree], thresholds[tree] = gene, cut
        for side in range(2):
            leaves[tree, side] = rate * slopes[side] / curvatures[side]
        for i in range(len(y)):
            scores[i] += leaves[tree, int(X[i, gene] > cut)]
    return genes, thresholds, leaves
