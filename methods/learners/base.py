"""What a learner offers to `TunedClassifier`: a grid, and one fit for all of it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, TypeAlias

import numpy as np

from ..base import Array

Grid: TypeAlias = list[dict[str, Any]]


class GridModel(Protocol):
    def scores(self, X: Array) -> Array:
        """(samples, grid points) decision scores. Positive means case.

        For several classes they are (samples, grid points, classes), and the highest is called.
        """


class Learner(ABC):
    standardises: ClassVar[bool] = False  # sees genes standardised on the training data
    needs_few_genes: ClassVar[bool] = False  # cannot take more genes than samples
    is_multinomial: ClassVar[bool] = (
        False  # takes class numbers for `is_case`, if there are several
    )

    def grid(self, n_samples: int, n_genes: int) -> Grid:
        """The settings that such data allow. The simplest comes first, and wins a tie."""
        return [{}]

    @abstractmethod
    def fit(self, X: Array, is_case: Array, grid: Grid, seed: int) -> GridModel: ...


@dataclass
class LinearModels:
    weights: Array  # (genes, grid points), or (genes, grid points, classes)
    intercepts: Array

    def scores(self, X: Array) -> Array:
        return np.asarray(np.tensordot(X, self.weights, 1) + self.intercepts)

    def gene_weights(self) -> Array:
        """Those of the grid's first point."""
        return np.atleast_2d(self.weights[:, 0].T)
