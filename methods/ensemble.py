"""One model for each study, combined (Patil and Parmigiani 2018)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls
from scipy.special import expit
from sklearn.base import clone

from .base import (
    Array,
    BinaryClassifier,
    TakesStudies,
    checked_input,
    class_weights,
    require_class_size,
    rows_of,
    split_studies,
)
from .routing import fit_routed

WEIGHTINGS = ("mean", "size", "stack")


class StudyEnsemble(TakesStudies, BinaryClassifier):
    """Fit a model to each study, and take a weighted mean of their probabilities of the case.

    Parameters
    ----------
    estimator : classifier
        Its `predict_proba` is used, or else its `decision_function` as log-odds.
    weighting : {"mean", "size", "stack"}
        Equal weights, weights by study size, or non-negative least squares of the labels on the
        models' predictions in all training studies, which rewards models that replicate.

    Attributes
    ----------
    estimators_ : dict from study to fitted model
    weights_ : ndarray of shape (studies,), summing to 1

    References
    ----------
    Patil and Parmigiani (2018). Training replicable predictors in multiple studies. PNAS.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y, study = np.arange(8)[:, None] % 2, np.arange(8) % 2, list("AABBBBBB")
    >>> StudyEnsemble(LogisticRegression(), "size").fit(X, y, study=study).weights_.tolist()
    [0.25, 0.75]
    """

    def __init__(self, estimator: Any, weighting: str = "mean") -> None:
        self.estimator = estimator
        self.weighting = weighting

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        study: ArrayLike | None = None,
        patient: ArrayLike | None = None,
    ) -> Self:
        """Fit a copy of the estimator to each study's rows of X, which is (samples, genes)."""
        self.check_settings()
        X, is_case = self._training_data(X, y)
        studies = split_studies(study, len(X))
        require_class_size(studies, is_case, 1)
        self.estimators_ = {
            name: fit_routed(
                clone(self.estimator),
                X[rows],
                is_case[rows],
                np.full(len(rows), name),
                rows_of(patient, rows),
            )
            for name, rows in studies.items()
        }
        weights = np.ones(len(studies))
        if self.weighting == "size":
            weights = np.array([len(rows) for rows in studies.values()], float)
        elif self.weighting == "stack":
            root = np.sqrt(class_weights(is_case))
            weights = nnls(self._probabilities(X) * root[:, None], is_case * root)[0]
        self.weights_ = weights / weights.sum()
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The mean probability of `classes_[1]`, less one half."""
        return np.asarray(self._probabilities(checked_input(self, X)) @ self.weights_ - 0.5)

    def describe(self, genes: Array) -> dict[str, Any]:
        return {"study_weights": dict(zip(self.estimators_, self.weights_.tolist(), strict=True))}

    def check_settings(self) -> None:
        if self.weighting not in WEIGHTINGS:
            raise ValueError(f"weighting must be one of {', '.join(WEIGHTINGS)}.")

    def _probabilities(self, X: Array) -> Array:
        return np.transpose(
            [
                model.predict_proba(X)[:, 1]
                if hasattr(model, "predict_proba")
                else expit(model.decision_function(X))
                for model in self.estimators_.values()
            ]
        )
