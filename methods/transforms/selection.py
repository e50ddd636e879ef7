"""Gene selectors. Each has `ranking_`: the columns that it selects, best first."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import false_discovery_control, rankdata
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ..base import (
    Array,
    TakesStudies,
    binary_tags,
    require_class_size,
    split_classes,
    split_studies,
)
from ..meta_analysis import hedges_g, paule_mandel
from .limma import moderated_t

_FEWEST_GENES = 5


class _RankingSelector(SelectorMixin, BaseEstimator):
    fdr: float
    best_first: bool
    ranking_: Array

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        if not 0 < self.fdr <= 1:
            raise ValueError(f"fdr must be above 0 and at most 1; got {self.fdr!r}.")
        values, labels = validate_data(self, X, y, dtype=np.float64)
        return values, split_classes(labels)[1]

    def _test(self, pvalues: Array) -> None:
        self.pvalues_ = pvalues
        self.adjusted_pvalues_ = false_discovery_control(pvalues, method="bh").reshape(-1)
        self.significant_ = self.adjusted_pvalues_ <= self.fdr

    def best_columns(self) -> Array:
        """The selected columns, best first."""
        check_is_fitted(self)
        return self.ranking_

    def transform(self, X: ArrayLike) -> Any:
        selected = super().transform(X)
        order = np.argsort(np.argsort(self.ranking_)) if self.best_first else slice(None)
        return selected.iloc[:, order] if hasattr(selected, "iloc") else selected[:, order]

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        names: Array = super().get_feature_names_out(input_features)
        return names[np.argsort(np.argsort(self.ranking_))] if self.best_first else names

    def inverse_transform(self, X: ArrayLike) -> Any:
        in_order = np.asarray(X)[:, np.argsort(self.ranking_)] if self.best_first else X
        return super().inverse_transform(in_order)

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.ranking_)

    def describe(self, genes: Array) -> dict[str, Any]:
        return {"significant": genes[self.significant_].tolist()}

    def __sklearn_tags__(self) -> Any:
        return binary_tags(super().__sklearn_tags__())


class MetaAnalysisSelector(TakesStudies, _RankingSelector):
    """Keep the genes that differ between the classes consistently, over several studies.

    A gene's effect in a study is the difference of the class means, in SDs (Hedges' g). A
    random-effects meta-analysis pools these, so a gene on which the studies disagree counts less.

    Parameters
    ----------
    fdr : float
        The Benjamini–Hochberg false discovery rate.
    min_genes : int
        With fewer significant genes than this, take that many with the smallest p-values.
    best_first : bool
        Whether `transform` orders its columns by merit, as a learner that tunes over the top genes
        needs. The harness always sets it.

    Attributes
    ----------
    effect_, se_, tau2_, pvalues_, adjusted_pvalues_, significant_ : ndarray of shape (genes,)
        A positive effect is higher in the second of the sorted labels.
    study_effects_ : ndarray of shape (studies, genes)
    ranking_ : ndarray
        The selected columns, by falling absolute effect.
    fallback_ : bool
        Whether `min_genes` was applied.

    References
    ----------
    Novianti, Jong, Roes and Eijkemans (2017). Meta-analysis approach as a gene selection method
    in class prediction: does it improve model performance? BMC Bioinformatics.

    Examples
    --------
    >>> y, study = np.tile([0, 1], 30), np.repeat(["A", "B", "C"], 20)
    >>> X = np.random.default_rng(0).normal(size=(60, 50))
    >>> X[:, 7] += 2 * y
    >>> int(MetaAnalysisSelector().fit(X, y, study=study).ranking_[0])
    7
    """

    def __init__(self, fdr: float = 0.05, min_genes: int = 5, best_first: bool = False) -> None:
        self.fdr = fdr
        self.best_first = best_first
        self.min_genes = min_genes

    def fit(self, X: ArrayLike, y: ArrayLike, study: ArrayLike | None = None) -> Self:
        """Test each column of X, which is (samples, genes). `study` names each sample's study."""
        X, is_case = self._training_data(X, y)
        studies = split_studies(study, len(X))
        require_class_size(studies, is_case, 2)
        by_study = np.array([hedges_g(X[rows], is_case[rows]) for rows in studies.values()])
        self.study_effects_ = by_study[:, 0]
        pooled = paule_mandel(by_study[:, 0], by_study[:, 1])
        self.effect_, self.se_, self.tau2_ = pooled
        self._test(pooled.pvalues)
        selected = np.flatnonzero(self.significant_)
        self.fallback_ = len(selected) < min(self.min_genes, X.shape[1])
        if self.fallback_:
            selected = np.argsort(-np.abs(pooled.z), kind="stable")[: self.min_genes]
        self.ranking_ = selected[np.argsort(-np.abs(self.effect_[selected]), kind="stable")]
        return self

    def describe(self, genes: Array) -> dict[str, Any]:
        details = super().describe(genes)
        if self.fallback_:
            details["fallback"] = f"under {self.min_genes} significant genes: took the smallest p"
        return details


class LimmaSelector(_RankingSelector):
    """Keep the genes that differ most between the classes in one study, by limma's t-test.

    The test shrinks each gene's variance towards the others', so that no gene wins by a variance
    that is small by chance.

    Parameters
    ----------
    n_genes : int
        How many to take, significant or not: small studies often have no significant gene.
    fdr : float
        The Benjamini–Hochberg rate for `significant_`.
    best_first : bool
        As in `MetaAnalysisSelector`.
    significant_only : bool
        Take no gene that fails the test, as in Novianti et al. If under five pass, take five.

    Attributes
    ----------
    t_, pvalues_, adjusted_pvalues_, significant_ : ndarray of shape (genes,)
    ranking_ : ndarray
        The selected columns, by falling absolute t.
    """

    def __init__(
        self,
        n_genes: int = 200,
        fdr: float = 0.05,
        best_first: bool = False,
        significant_only: bool = False,
    ) -> None:
        self.significant_only = significant_only
        self.n_genes = n_genes
        self.best_first = best_first
        self.fdr = fdr

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Test each column of X, which is (samples, genes)."""
        fit = moderated_t(*self._training_data(X, y))
        self.t_ = fit.t
        self._test(fit.pvalues)
        allowed = max(self.significant_.sum(), _FEWEST_GENES) if self.significant_only else None
        self.ranking_ = np.argsort(-np.abs(fit.t), kind="stable")[:allowed][: self.n_genes]
        return self

    def describe(self, genes: Array) -> dict[str, Any]:
        details = super().describe(genes)
        if not self.significant_.any():
            details["fallback"] = "no significant gene: took the largest |t|"
        elif self.significant_only and self.significant_.sum() < len(self.ranking_):
            details["fallback"] = f"under {_FEWEST_GENES} significant genes: took the largest |t|"
        return details


def informative_genes(studies: Sequence[Array], n_genes: int) -> Array:
    """The MetaKTSP paper's filter: the columns with the largest rank sum of means and variances."""
    total = sum(rankdata(X.mean(axis=0)) + rankdata(X.var(axis=0)) for X in studies)
    return np.sort(np.argsort(-total, kind="stable")[:n_genes])
