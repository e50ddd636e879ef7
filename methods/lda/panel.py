"""A signature of a few genes, which needs no others."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base import (
    Array,
    BinaryClassifier,
    TakesStudies,
    checked_input,
    rows_of,
    split_classes,
    split_studies,
)
from ..hooks import SharedFit
from ..missing import (
    fill_test_gaps,
    filled_by_study,
    median_rank_levels,
)
from ..ranking import by_doubled_rank, doubled_ranks, onto_reference
from ..rules import Features, LinearRule
from ..transforms.normalisation import normal_quantiles
from .cross_study import CrossStudyLDA
from .discriminant import Discriminant, Moments, StudyRows, rows_by_study_and_class

# The sizes at which the genes are ranked and weighed again. They do not depend on the size that is
# wanted, so one elimination serves every size.
STEPS = (160, 128, 100, 80, 64, 50, 40, 32, 25, 20, 16, 13, 10, 8, 6, 5, 4, 3, 2)


@lru_cache(maxsize=1)
def _scores_by_rank(n_genes: int) -> Array:
    return by_doubled_rank(normal_quantiles(n_genes))


def _normal_scores(X: Array) -> Array:
    return onto_reference(X, normal_quantiles(X.shape[1]))


def _among(ranks: Array, usable: Array) -> Array:
    """The usable genes' doubled ranks among themselves."""
    if usable.sum() < 2:
        raise ValueError("A panel needs two genes that have values for 80% of each study.")
    return ranks if usable.all() else doubled_ranks(ranks.compress(usable, axis=1))


def _candidates(ranks: Array, studies: StudyRows) -> Array:
    """All the genes, best first, taking those that rise and those that fall in turn.

    Genes that all moved one way would keep their order among themselves.
    """
    moments = Moments.measure(ranks, studies, _scores_by_rank(ranks.shape[1]))
    strength = moments.replicated / np.sqrt(moments.padded_variances)
    best_first = np.argsort(-strength, kind="stable")
    rises = moments.difference[best_first] > 0
    turns = np.where(rises, rises.cumsum(), (~rises).cumsum())
    return np.asarray(best_first[np.argsort(turns, kind="stable")])


def _elimination_order(ranks: Array, studies: StudyRows, penalty: float) -> Array:
    """Order the columns of some doubled ranks, so that the first k are the panel of k genes."""
    order = _candidates(ranks, studies)
    for size in np.unique(np.minimum(STEPS, len(order)))[::-1]:
        kept = np.sort(order[:size])
        fitted = Discriminant.solve(_normal_scores(ranks[:, kept]), studies, penalty)
        order[:size] = kept[np.argsort(-fitted.contributions, kind="stable")]
    return order


class GenePanel(TakesStudies, BinaryClassifier):
    """A few genes, ranked only among themselves, and weighted by `CrossStudyLDA`.

    A new sample needs only these genes, on any scale that keeps their order. They come from the 160
    whose differences replicate best, by backward elimination: rank the remaining genes among
    themselves, fit the discriminant, and drop the fifth that add least to the distance between the
    classes. A gap in a new sample takes the gene's usual place among the panel's other genes.

    Parameters
    ----------
    n_genes : int, default=20
        At least 2. With fewer genes in X, all are used.
    penalty : float, default=16.0
        That of `CrossStudyLDA`, but heavier, since these genes were chosen on the same samples.

    Attributes
    ----------
    genes_ : ndarray of shape (n_genes,)
        The panel's columns, the last to be dropped first.
    classifier_ : CrossStudyLDA
        Fitted on the normal scores of those columns.
    levels_ : ndarray of shape (n_genes,)
        Each gene's median rank in the panel, from 0 to 1.

    References
    ----------
    Guyon, Weston, Barnhill and Vapnik (2002). Gene selection for cancer classification using
    support vector machines. Machine Learning 46, 389-422.

    Examples
    --------
    >>> y, study = np.arange(60) % 2, np.arange(60) // 20
    >>> X = np.random.default_rng(0).normal(size=(60, 300))
    >>> X[:, [7, 9]] += np.outer(y - 0.5, [3, -3])
    >>> sorted(GenePanel(n_genes=2).fit(X, y, study).genes_.tolist())
    [7, 9]
    """

    compares_within_samples = True

    def __init__(self, n_genes: int = 20, penalty: float = 16.0) -> None:
        self.n_genes = n_genes
        self.penalty = penalty

    def fit(self, X: ArrayLike, y: ArrayLike, study: ArrayLike | None = None) -> Self:
        """Train on X of shape (samples, genes). Every study needs two samples of each class."""
        self.check_settings()
        X, is_case = self._training_data(X, y, ensure_all_finite="allow-nan", ensure_min_features=2)
        X, usable = filled_by_study(X, split_studies(study, len(X)).values())
        studies = rows_by_study_and_class(is_case, study)
        order = _elimination_order(_among(doubled_ranks(X), usable), studies, self.penalty)
        self._weigh(X, is_case, study, np.flatnonzero(usable)[order], slice(None))
        return self

    def batch_key(self, merged: bool) -> Hashable | None:
        """Any panels can be fitted together, but not those of a subclass that fits otherwise."""
        return "panel" if type(self).fit is GenePanel.fit and not merged else None

    @staticmethod
    def fit_many(
        fits: Sequence[SharedFit],
        X: Array,
        y: Array,
        study: Array,
        patient: Array | None,
        n_jobs: int | None,
    ) -> None:
        """Fit several panels, each as if it were fitted alone."""
        GenePanel.fit_many_on_ranks(fits, doubled_ranks(X), y, study, patient, n_jobs)

    @staticmethod
    def fit_many_on_ranks(
        fits: Sequence[SharedFit],
        ranks: Array,
        y: Array,
        study: Array,
        patient: Array | None,
        n_jobs: int | None,
    ) -> None:
        """`fit_many` on doubled ranks. Panels that differ only in size share one elimination."""
        classes, is_case = split_classes(y)
        studies = dict(zip(np.unique(study), rows_by_study_and_class(is_case, study), strict=True))
        for usable in {fit.genes.tobytes(): fit.genes for fit in fits}.values():
            own, orders = _among(ranks, usable), {}
            for panel, names, _, _ in (fit for fit in fits if np.array_equal(fit.genes, usable)):
                if (key := (names, panel.penalty)) not in orders:
                    used = [studies[name] for name in sorted(names)]
                    orders[key] = _elimination_order(own, used, panel.penalty)
                panel.classes_, panel.n_features_in_ = classes, ranks.shape[1]
                order = np.flatnonzero(usable)[orders[key]]
                panel._weigh(ranks, is_case, study, order, np.isin(study, names))

    def _weigh(
        self, X: Array, is_case: Array, study: ArrayLike | None, order: Array, rows: Array | slice
    ) -> None:
        self.genes_ = order[: self.n_genes].copy()
        values = X[:, self.genes_][rows]
        self.levels_ = median_rank_levels(doubled_ranks(values))
        self.classifier_ = CrossStudyLDA(self.penalty)
        self.classifier_.fit(_normal_scores(values), is_case[rows], rows_of(study, rows))

    def decision_function(self, X: ArrayLike) -> Array:
        """Each sample's score, from the panel's columns alone. Above zero is `classes_[1]`."""
        values = checked_input(self, X, ensure_all_finite="allow-nan")[:, self.genes_]
        scores = _normal_scores(fill_test_gaps(values, self.levels_))
        return self.classifier_.decision_function(scores)

    def to_rule(self, features: Features) -> LinearRule | None:
        panel = replace(
            features,
            genes=features.names[self.genes_],
            levels=self.levels_,
            columns=np.arange(len(self.genes_)),
            reference=normal_quantiles(len(self.genes_)),
        )
        return panel.linear_rule(self.classifier_.coef_, self.classifier_.intercept_[0])

    def describe(self, genes: Array) -> dict[str, Any]:
        return {"genes": genes[self.genes_].tolist()}

    def gene_weights(self) -> Array:
        weights = np.zeros((1, self.n_features_in_))
        weights[:, self.genes_] = self.classifier_.coef_
        return weights

    def check_settings(self) -> None:
        if not isinstance(self.n_genes, Integral) or self.n_genes < 2:
            raise ValueError(f"n_genes is a whole number from 2; got {self.n_genes!r}.")
        CrossStudyLDA(self.penalty).check_settings()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        # scikit-learn's checks use two features, whose order need not separate the classes.
        tags.classifier_tags.poor_score = True
        return tags
