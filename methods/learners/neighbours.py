"""k nearest neighbours, for every k from one table of distances."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ..base import Array
from .base import Grid, Learner


@dataclass
class _Neighbours:
    X: Array
    is_case: Array
    ks: Array

    def scores(self, X: Array) -> Array:
        nearest = np.argsort(cdist(X, self.X, "sqeuclidean"), axis=1, kind="stable")
        return np.asarray(self.is_case[nearest].cumsum(axis=1)[:, self.ks - 1] / self.ks - 0.5)


@dataclass
class KNN(Learner):
    """Call the class of most of the k nearest training samples, with k tuned over `ks`."""

    ks: Sequence[int] = (3, 5, 7, 9)

    def grid(self, n_samples: int, n_genes: int) -> Grid:
        return [{"k": k} for k in sorted(self.ks, reverse=True) if k < n_samples] or [{"k": 1}]

    def fit(self, X: Array, is_case: Array, grid: Grid, seed: int) -> _Neighbours:
        return _Neighbours(X, is_case, np.array([point["k"] for point in grid]))
