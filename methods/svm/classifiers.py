"""The untuned support vector machines. They are scikit-learn's, by a quicker way for large data.

libsvm compares samples two at a time, and keeps two copies of its support vectors. One matrix
product compares them all far sooner.
"""

from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from .. import hooks
from ..base import Array, Classifier, checked_input
from .interior_point import best_intercept, is_too_tall_for_libsvm, widest_margin

_MOST_KERNEL_BYTES = 2**29  # unless the values themselves take more
_BLOCK_VALUES = 2**19


def _has_small_kernel(X: Array) -> bool:
    return bool(8 * len(X) ** 2 <= max(X.nbytes, _MOST_KERNEL_BYTES))


def _blocks_of_genes(X: Array) -> list[slice]:
    """Scaling one at a time needs no copy of X. None is smaller than the kernel."""
    step = max(_BLOCK_VALUES // len(X), len(X))
    return [slice(start, start + step) for start in range(0, X.shape[1], step)]


class _SupportVectorMachine(Classifier):
    svc_: SVC | None

    def __init__(
        self, C: float = 1.0, class_weight: Mapping[Any, float] | Literal["balanced"] | None = None
    ) -> None:
        self.C = C
        self.class_weight = class_weight

    def decision_function(self, X: ArrayLike) -> Array:
        """Each sample's score, with a column for each of several classes."""
        return self._scores(checked_input(self, X))

    def predict(self, X: ArrayLike) -> Array:
        """Each sample's class. Several classes vote in pairs."""
        scores = self.decision_function(X)
        # A class's score is its votes, give or take a third. As in libsvm, the first wins a tie.
        codes = (scores > 0).astype(int) if scores.ndim == 1 else np.rint(scores).argmax(axis=1)
        return np.asarray(self.classes_[codes])

    def check_settings(self) -> None:
        hooks.check_settings(self._libsvm("linear"))

    def _scores(self, X: Array) -> Array:
        raise NotImplementedError

    def _libsvm(self, kernel: str) -> SVC:
        return SVC(kernel=kernel, gamma="auto", C=self.C, class_weight=self.class_weight)


class LinearSVM(_SupportVectorMachine):
    """The flat boundary with the widest gap between the classes.

    It is scikit-learn's `SVC(kernel="linear")`. For two classes with over 1,000 samples and over
    1.5 for each gene, an interior point method finds the boundary far sooner.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a sample inside the gap.
    class_weight : dict, "balanced" or None
        What each class's cost is multiplied by.

    Attributes
    ----------
    coef_, intercept_ : ndarray
        As those of `SVC`.

    References
    ----------
    Ferris and Munson (2002). Interior-point methods for massive support vector machines. SIAM
    Journal on Optimization 13, 783-804.

    Examples
    --------
    >>> LinearSVM().fit([[0], [1], [3], [4]], [0, 0, 1, 1]).predict([[1.9], [2.1]]).tolist()
    [0, 1]
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on X of shape (samples, genes)."""
        self.check_settings()
        X, codes = self._coded_data(X, y)
        if len(self.classes_) == 2:
            weights, intercept = self._plane(X, codes == 1)
            self.coef_, self.intercept_, self.svc_ = weights[None], np.array([intercept]), None
        else:
            self.svc_ = self._libsvm("linear").fit(X, self.classes_[codes])
            self.coef_, self.intercept_ = self.svc_.coef_, self.svc_.intercept_
        return self

    def gene_weights(self) -> Array | None:
        return self.coef_ if self.svc_ is None else hooks.gene_weights(self.svc_)

    def _plane(self, X: Array, is_case: Array) -> tuple[Array, float]:
        labels = self.classes_[is_case.astype(int)]
        costs = self.C * compute_sample_weight(self.class_weight, labels)
        is_soft = bool(np.all((costs > 0) & np.isfinite(costs)))
        if is_soft and is_too_tall_for_libsvm(X):
            return widest_margin(X, is_case, costs)
        if _has_small_kernel(X):
            fitted = self._libsvm("precomputed").fit(X @ X.T, labels)
        else:
            fitted = self._libsvm("linear").fit(X, labels)
        weights = np.bincount(fitted.support_, fitted.dual_coef_[0], len(X)) @ X
        if is_soft and self.class_weight:  # Rounding in the weights can mislead libsvm's choice.
            return weights, best_intercept(X @ weights, is_case, costs)
        return weights, fitted.intercept_[0]

    def _scores(self, X: Array) -> Array:
        if self.svc_ is None:
            return np.asarray(X @ self.coef_[0] + self.intercept_[0])
        return np.asarray(self.svc_.decision_function(X))


class RadialSVM(_SupportVectorMachine):
    """A curved boundary with the widest gap, at the defaults of R's e1071.

    It is scikit-learn's `StandardScaler` and then `SVC(kernel="rbf", gamma="auto")`, and has the
    parameters of `LinearSVM`.

    Examples
    --------
    >>> X, y = [[-3], [-2], [-0.2], [0.2], [2], [3]], [1, 1, 0, 0, 1, 1]
    >>> RadialSVM(C=10).fit(X, y).predict([[-2.5], [0], [2.5]]).tolist()
    [1, 0, 1]
    """

    svc_: SVC
    copy = True  # It keeps X, which its caller may go on to change.

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on X of shape (samples, genes)."""
        self.check_settings()
        X, codes = self._coded_data(X, y)
        scalers = [StandardScaler().fit(X[:, genes]) for genes in _blocks_of_genes(X)]
        self.mean_ = np.concatenate([scaler.mean_ for scaler in scalers])
        self.scale_ = np.concatenate([scaler.scale_ for scaler in scalers])
        X = X.copy() if self.copy else X
        self.samples_ = X if _has_small_kernel(X) else None
        kernel = "rbf" if self.samples_ is None else "precomputed"
        self.svc_ = self._libsvm(kernel).fit(self._for_libsvm(X), self.classes_[codes])
        return self

    def _scores(self, X: Array) -> Array:
        return np.asarray(self.svc_.decision_function(self._for_libsvm(X)))

    def _for_libsvm(self, X: Array) -> Array:
        """The kernel between these samples and the training ones, or else their scaled values."""
        if (training := self.samples_) is None:
            return self._scaled(X, slice(None))
        distances = np.zeros((len(X), len(training)))
        for genes in _blocks_of_genes(training):
            others = None if X is training else self._scaled(training, genes)
            distances += euclidean_distances(self._scaled(X, genes), others, squared=True)
        distances /= -X.shape[1]
        return np.exp(distances, out=distances)

    def _scaled(self, X: Array, genes: slice) -> Array:
        return np.asarray((X[:, genes] - self.mean_[genes]) / self.scale_[genes])
