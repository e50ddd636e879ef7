"""Any two-class estimator, for several classes."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MetaEstimatorMixin, clone

from . import hooks
from .base import Array, Classifier, TakesStudies, checked_input, margins_of, rows_of, split_studies
from .contests import Contest, contestants, meeting_places, worst_margins
from .routing import fit_routed, wants
from .rules import ClassRules, Features, Rule

_LEAST = 2  # samples of each class, for a study to take part in a contest


class ByPairsOfClasses(TakesStudies, MetaEstimatorMixin, Classifier):
    """Make a two-class estimator serve several classes, by fitting it to each two of them.

    A class's score is its smallest margin against any other class. An estimator that takes `study`
    learns each pair from the studies that have two samples of both, so a study may lack classes.

    Parameters
    ----------
    estimator : two-class classifier
        Its `decision_function`, or else its `predict_proba`, gives the margins.

    Attributes
    ----------
    classes_ : ndarray
        A class that meets no other in any study cannot be learned, and is not among them.
    contests_ : dict of (int, int) to estimator
        By the two classes' positions among the sorted labels. The second is the case.

    Examples
    --------
    >>> from crossstudy.methods import CrossStudyLDA
    >>> y, study = np.arange(90) % 3, np.arange(90) // 45
    >>> X = np.random.default_rng(0).normal(size=(90, 3)) + 5 * np.eye(3)[y]
    >>> ByPairsOfClasses(CrossStudyLDA()).fit(X, y, study).predict([[0, 0, 5], [0, 5, 0]]).tolist()
    [2, 1]
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        study: ArrayLike | None = None,
        patient: ArrayLike | None = None,
    ) -> Self:
        """Fit on X of shape (samples, genes). `study` and `patient` name each sample's."""
        X, codes = self._coded_data(X, y)
        studies = split_studies(study if wants(self.estimator, "study") else None, len(X))
        sizes = {name: np.bincount(codes[rows]) for name, rows in studies.items()}
        self.contests_: dict[Contest, Any] = {}
        for contest, names in meeting_places(sizes, _LEAST).items():
            rows = np.sort(np.concatenate([studies[name] for name in names]))
            rows = rows[np.isin(codes[rows], contest)]
            is_case = (codes[rows] == contest[1]).astype(int)
            self.contests_[contest] = fit_routed(
                clone(self.estimator),
                X[rows],
                is_case,
                rows_of(study, rows),
                rows_of(patient, rows),
            )
        self.classes_ = self.classes_[contestants(self.contests_)]
        return self

    @property
    def uses_patient(self) -> bool:
        return False  # it only passes the patients on to its estimator

    def decision_function(self, X: ArrayLike) -> Array:
        """(samples, classes) worst margins. With two classes, the estimator's own scores."""
        X = checked_input(self, X)
        return worst_margins({pair: margins_of(model, X) for pair, model in self.contests_.items()})

    def describe(self, genes: Array) -> dict[str, Any]:
        return describe_contests(self.contests_, genes)

    def gene_weights(self) -> Array | None:
        return hooks.contest_weights(self.contests_)

    def to_rule(self, features: Features) -> Rule | None:
        return rule_of_contests(self.contests_, features)


def describe_contests(models: dict[Contest, Any], genes: Array) -> dict[str, Any]:
    """The genes of all the contests' models, and each tuned setting as a list over the contests."""
    parts = [hooks.describe(model, genes) for model in models.values()]
    details: dict[str, Any] = {}
    if all("genes" in part for part in parts):
        details["genes"] = list(dict.fromkeys(gene for part in parts for gene in part["genes"]))
    if tuned := parts[0].get("tuned"):
        details["tuned"] = {key: [part["tuned"].get(key) for part in parts] for key in tuned}
    return details


def rule_of_contests(models: dict[Contest, Any], features: Features) -> Rule | None:
    rules = {contest: hooks.rule_of(model, features) for contest, model in models.items()}
    return next(iter(rules.values())) if len(rules) == 1 else ClassRules.from_contests(rules)
