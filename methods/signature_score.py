"""The up-minus-down score of a meta-analysis gene list."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .base import Array, BinaryClassifier, TakesStudies, checked_input, split_studies
from .transforms.selection import MetaAnalysisSelector


class SignatureScore(TakesStudies, BinaryClassifier):
    """The mean of the genes that rise in cases, minus the mean of those that fall.

    The genes are the `max_genes` strongest that `MetaAnalysisSelector` finds. The threshold lies
    midway between the classes' mean scores, with every study counting the same.

    Parameters
    ----------
    fdr : float
        The false discovery rate at which genes are selected.
    max_genes : int

    Attributes
    ----------
    coef_ : ndarray of shape (1, genes)
    intercept_ : ndarray of shape (1,)
    """

    def __init__(self, fdr: float = 0.05, max_genes: int = 100) -> None:
        self.fdr = fdr
        self.max_genes = max_genes

    def fit(self, X: ArrayLike, y: ArrayLike, study: ArrayLike | None = None) -> Self:
        """Fit on X of shape (samples, genes). `study` names each sample's study."""
        X, is_case = self._training_data(X, y)
        self.selector_ = MetaAnalysisSelector(self.fdr).fit(X, is_case, study=study)
        self.genes_ = self.selector_.ranking_[: self.max_genes]
        signs = np.sign(self.selector_.effect_[self.genes_])
        self.coef_ = np.zeros((1, X.shape[1]))
        self.coef_[0, self.genes_] = signs / (signs[:, None] == signs).sum(axis=1)
        scores = X @ self.coef_[0]
        class_means = [
            scores[rows[is_case[rows] == side]].mean()
            for rows in split_studies(study, len(X)).values()
            for side in (False, True)
        ]
        self.intercept_ = -np.mean(class_means, keepdims=True)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Each sample's score, less the threshold. Above zero is `classes_[1]`."""
        return np.asarray(checked_input(self, X) @ self.coef_[0] + self.intercept_[0])

    def describe(self, genes: Array) -> dict[str, Any]:
        return {**self.selector_.describe(genes), "genes": genes[self.genes_].tolist()}
