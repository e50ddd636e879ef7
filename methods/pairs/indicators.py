"""Gene pairs as features for any classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import validate_data

from ..base import Array, binary_tags, checked_input
from .ktsp import KTSP
from .voting import pair_votes


class PairIndicators(TransformerMixin, BaseEstimator):
    """Replace the genes by comparisons of gene pairs, so that any classifier can learn from those.

    The pairs are those that `KTSP` would choose, best first.

    Parameters
    ----------
    n_pairs : int
        The most pairs to keep. No gene is in two of them.

    Examples
    --------
    >>> PairIndicators().fit([[2, 1], [3, 4]], [0, 1]).transform([[0, 9], [5, 5]]).tolist()
    [[1.0], [0.0]]
    """

    def __init__(self, n_pairs: int = 200) -> None:
        self.n_pairs = n_pairs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the pairs from X of shape (samples, genes)."""
        values, labels = validate_data(self, X, y, ensure_min_features=2)
        self.pairs_ = KTSP(k=min(self.n_pairs, values.shape[1] // 2)).fit(values, labels).pairs_
        return self

    def transform(self, X: ArrayLike) -> Array:
        """A column for each pair: 1 if its first gene is below its second, -1 if above, else 0."""
        return pair_votes(checked_input(self, X), self.pairs_).astype(np.float64)

    def __sklearn_tags__(self) -> Any:
        return binary_tags(super().__sklearn_tags__())
