"""A linear discriminant that expects the next study to be shifted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.linalg import LinearOperator, cg

from .base import (
    Array,
    BinaryClassifier,
    TakesStudies,
    checked_input,
    require_class_size,
    split_studies,
)


@dataclass
class _Moments:
    """One study, with both classes counting the same."""

    centre: Array
    difference: Array
    residuals: Array  # scaled so that residuals.T @ residuals is the within-class covariance
    weight: float

    @classmethod
    def of(cls, controls: Array, cases: Array) -> Self:
        means = controls.mean(axis=0), cases.mean(axis=0)
        residuals = [(X - X.mean(axis=0)) / np.sqrt(2 * (len(X) - 1)) for X in (controls, cases)]
        # Between equal weights, right if studies differ much, and precision weights, if not at all.
        weight = (1 / len(controls) + 1 / len(cases)) ** -0.5
        return cls((means[0] + means[1]) / 2, means[1] - means[0], np.vstack(residuals), weight)


def _replicated_size(differences: Array, shares: Array) -> Array:
    """How large each gene's class difference is, as far as separate studies agree on it."""
    mean = shares @ differences
    if len(shares) == 1:
        return np.asarray(np.abs(mean))
    # The mean product over pairs of studies: an effect in one study alone, however large, gives 0.
    product = (mean**2 - shares**2 @ differences**2) / (1 - shares @ shares)
    # Small studies disagree by chance, so no gene is ruled out altogether.
    return np.asarray(np.sqrt(np.maximum(product, 0)) + np.abs(mean) / 10)


class CrossStudyLDA(TakesStudies, BinaryClassifier):
    """Regularised LDA whose covariance includes the shifts between studies.

    A sample from a new study varies around its class's mean by the noise within studies plus
    the shift of its class in that study, so the discriminant uses the sum of both covariances. The
    class difference is taken within each study, where batch effects cancel. The ridge penalty is
    lighter on genes whose difference is large and replicates, and fades as samples accrue. The
    threshold is where the class midpoint falls, on average, in a training study that was left out.

    Parameters
    ----------
    penalty : float
        The ridge is `penalty` / samples times the trace of the scaled covariance.

    Attributes
    ----------
    coef_ : ndarray of shape (1, genes)
        Scaled so that the training classes' mean scores lie one apart.
    intercept_ : ndarray of shape (1,)
    """

    def __init__(self, penalty: float = 4.0) -> None:
        self.penalty = penalty

    def fit(self, X: ArrayLike, y: ArrayLike, study: ArrayLike | None = None) -> Self:
        self.check_settings()
        X, is_case = self._training_data(X, y)
        groups = split_studies(study, len(X))
        require_class_size(groups, is_case, 2)
        studies = [_Moments.of(X[r[~is_case[r]]], X[r[is_case[r]]]) for r in groups.values()]
        weights, threshold = self._discriminant(studies)
        if len(studies) > 1:
            for held_out in studies:
                others, midpoint = self._discriminant([s for s in studies if s is not held_out])
                threshold += (held_out.centre @ others - midpoint) / len(studies)
        self.coef_, self.intercept_ = weights[None], np.array([-threshold])
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        return np.asarray(checked_input(self, X) @ self.coef_[0] + self.intercept_[0])

    def check_settings(self) -> None:
        if not self.penalty > 0:
            raise ValueError(f"penalty must be positive; got {self.penalty!r}.")

    def _discriminant(self, studies: Sequence[_Moments]) -> tuple[Array, Any]:
        """The weights, and the score midway between the classes."""
        shares = np.array([study.weight for study in studies])
        shares /= shares.sum()
        differences = np.array([study.difference for study in studies])
        centres = np.array([study.centre for study in studies])
        difference = shares @ differences
        # A class's mean is the centre ± half the difference, and both vary between studies.
        shifts = np.vstack([centres - centres.mean(axis=0), (differences - difference) / 2])
        shifts /= np.sqrt(max(len(studies) - 1, 1))
        within = [study.residuals * np.sqrt(s) for study, s in zip(studies, shares, strict=True)]
        root = np.vstack([*within, shifts])  # root.T @ root is the covariance
        variances = np.einsum("ij,ij->j", root, root)
        # Adding a typical variance keeps nearly constant genes from looking decisive.
        varying = variances[variances > 1e-20]
        typical = np.median(varying) if len(varying) else 1
        scale = _replicated_size(differences, shares) / (variances + typical)
        root *= scale
        n_samples = len(root) - len(shifts)
        ridge = max(self.penalty / n_samples * (variances @ scale**2), 1e-12)
        # The ridge bounds the condition number by 1 + samples / penalty, so few steps are needed.
        system = LinearOperator((len(scale),) * 2, lambda v: root.T @ (root @ v) + ridge * v)
        weights = scale * cg(system, scale * difference, rtol=1e-12)[0]
        weights /= difference @ weights or 1
        return weights, centres.mean(axis=0) @ weights
