"""Tuning a learner, and the number of its genes, inside the training data."""

from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import MetaEstimatorMixin, OneToOneFeatureMixin, clone
from sklearn.model_selection import LeaveOneGroupOut, ParameterGrid
from sklearn.utils import check_random_state

from . import hooks
from .base import Array, Classifier, TakesStudies, checked_input, is_count, rows_of, split_classes
from .folds import WithinStudyFolds, stratified_folds
from .learners.base import Grid, Learner, LinearModels
from .learners.forest import RandomForest
from .learners.grids import Classifiers, FittedGrid, fit_learner, out_of_bag_scores
from .routing import fit_routed, fit_transform_routed, wants

TOP_GENES = (50, 100, 150, 200)


class _Samples(NamedTuple):
    X: Array
    codes: Array
    study: Array | None
    patient: Array | None

    def subset(self, rows: Array) -> "_Samples":
        metadata = rows_of(self.study, rows), rows_of(self.patient, rows)
        return _Samples(self.X[rows], self.codes[rows], *metadata)


class TunedClassifier(TakesStudies, MetaEstimatorMixin, Classifier):
    """A classifier whose settings are chosen by cross-validation inside the training data.

    Each setting is judged by the balanced accuracy of its out-of-fold calls. The best is then
    fitted on all the samples. With several classes our ridge is multinomial, and our other
    learners are fitted to each pair of classes, with the largest worst margin called.

    Parameters
    ----------
    learner : one of `crossstudy.methods.learners`, or a scikit-learn classifier
        Ours bring their own grid, and fit all of it at once.
    selector : transformer or None
        It is fitted anew inside every fold. If it chooses features, best first, our learners tune
        how many to use: 50, 100, 150 or 200. Otherwise they use all. Either way LDA, DLDA and the
        network tune over the first 5, 10, ... up to the size of the smaller class.
    cv : int, "study" or a scikit-learn splitter
        A number of stratified folds (fewer if a class is smaller), which keep a patient's samples
        together. "study" leaves out each study in turn, and gives all the same weight. A forest
        with no selector uses its out-of-bag scores in place of a number of folds.
    standardise : bool
        Whether our logistic models, SVM and network see standardised genes.
    random_state : int, RandomState or None
    grid : dict of parameter to list of values, or None
        The settings to try, for a scikit-learn classifier.

    Attributes
    ----------
    grid_ : list of dict
    cv_scores_ : ndarray of shape (len(grid_),)
        Balanced accuracy of the out-of-fold calls. The first of the best wins.
    best_params_ : dict

    Examples
    --------
    >>> from crossstudy.methods import LimmaSelector, learners
    >>> y = np.tile([0, 1], 20)
    >>> X = np.random.default_rng(0).normal(size=(40, 300)) + np.outer(y, np.arange(300) < 5) * 3
    >>> TunedClassifier(learners.DLDA(), LimmaSelector()).fit(X, y).best_params_
    {'n_genes': 5}
    """

    def __init__(
        self,
        learner: Any,
        selector: Any = None,
        cv: Any = 5,
        standardise: bool = True,
        random_state: Any = 0,
        grid: dict[str, list[Any]] | None = None,
    ) -> None:
        self.learner = learner
        self.selector = selector
        self.cv = cv
        self.standardise = standardise
        self.random_state = random_state
        self.grid = grid

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        study: ArrayLike | None = None,
        patient: ArrayLike | None = None,
    ) -> Self:
        """Tune and fit on X of shape (samples, genes). `study` and `patient` name each sample's."""
        self.check_settings()
        X, codes = self._coded_data(X, y)
        if not self._serves_several:
            split_classes(codes)
        samples = _Samples(X, codes, rows_of(study, slice(None)), rows_of(patient, slice(None)))
        if (learnable := np.bincount(codes) > 1).sum() >= 2 and not learnable.all():
            # A class of one sample cannot be both trained on and tested on.
            self.classes_, codes = self.classes_[learnable], learnable.cumsum()[codes] - 1
            samples = samples._replace(codes=codes).subset(learnable[samples.codes])
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        folds = self._folds(samples, seed)
        self.selector_, features = self._select(samples)
        fold_size = min(len(train) for train, _ in folds)
        grids = self._grids(features.X.shape[1], int(np.bincount(samples.codes).min()), fold_size)
        self.grid_ = [{"n_genes": top, **point} for top, grid in grids.items() for point in grid]
        # The inputs were checked above; checking them again in every small fit doubles the time.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            self.cv_scores_ = self._cross_validate(samples, folds, grids, seed)
            self.best_params_ = self.grid_[int(np.argmax(self.cv_scores_.round(12)))]
            best = dict(self.best_params_)
            self.model_ = self._fit_grid(features, best.pop("n_genes"), [best], seed)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """A score for each sample. Above zero is `classes_[1]`; several have a column each."""
        X = checked_input(self, X)
        features = _features(self.selector_, X)[:, : self.best_params_["n_genes"]]
        return self.model_.scores(features)[:, 0]

    @property
    def uses_study(self) -> bool:
        return bool(self.cv == "study")

    @property
    def coef_(self) -> Array:
        """The weights on X, in one row or in one for each of several classes.

        Only a linear learner without a selector has them.
        """
        model = self.model_.model
        if not isinstance(model, LinearModels) or self.selector_ is not None:
            raise AttributeError("coef_")
        weights = model.gene_weights() / self.model_.scale
        return np.pad(weights, ((0, 0), (0, self.n_features_in_ - weights.shape[1])))

    @property
    def intercept_(self) -> Array:
        origin = np.zeros_like(self.coef_)[:1, : self.best_params_["n_genes"]]
        return self.model_.scores(origin).ravel()

    def gene_weights(self) -> Array | None:
        found = hooks.gene_weights(self.model_.model)
        if found is None or not (self.selector_ is None or _is_selector(self.selector_)):
            return None
        columns = _features(self.selector_, np.arange(self.n_features_in_)[None])[0]
        weights = np.zeros((len(found), self.n_features_in_))
        weights[:, columns[: found.shape[1]]] = found / self.model_.scale
        return weights

    def describe(self, genes: Array) -> dict[str, Any]:
        details = hooks.describe(self.selector_, genes)
        top = self.best_params_["n_genes"]
        if "genes" in details or (self.selector_ is None and top < len(genes)):
            details["genes"] = list(details.get("genes", genes)[:top])
        if isinstance(classifiers := self.model_.model, Classifiers):
            names = np.array(details.get("genes", hooks.transformed_names(self.selector_, genes)))
            details |= hooks.describe(classifiers.models[0], names)
        return details | {
            "tuned": hooks.plain_settings(self.best_params_),
            "tuning_scores": {"best": self.cv_scores_.max(), "mean": self.cv_scores_.mean()},
        }

    def check_settings(self) -> None:
        if not (isinstance(self.learner, Learner) or hasattr(self.learner, "get_params")):
            raise ValueError("learner must be one of crossstudy.methods.learners, or a classifier.")
        if isinstance(self.learner, Learner) and self.grid is not None:
            raise ValueError("grid is for a scikit-learn classifier; this learner holds its own.")
        if not (is_count(self.cv, 2) or self.uses_study or hasattr(self.cv, "get_n_splits")):
            raise ValueError(f"cv must be 'study' or a number of folds from 2; got {self.cv!r}.")
        if not all(self._grids(1000, 1000, 1000).values()):
            raise ValueError("The learner's grid is empty.")

    def _folds(self, samples: _Samples, seed: int) -> list[tuple[Array, Array]]:
        if isinstance(self.cv, Integral) and samples.study is not None and wants(self, "study"):
            return list(WithinStudyFolds(int(self.cv), seed).split(*samples))
        if isinstance(self.cv, Integral):
            return stratified_folds(samples.codes, int(self.cv), seed, samples.patient)
        splitter = LeaveOneGroupOut() if self.uses_study else self.cv
        if not wants(splitter, "study") and samples.patient is not None:
            return stratified_folds(
                samples.codes, splitter.get_n_splits(samples.X), seed, samples.patient
            )
        if not wants(splitter, "study"):
            return list(splitter.split(samples.X, samples.codes))
        if samples.study is None or len(np.unique(samples.study)) < 2:
            raise ValueError("Tuning by study needs at least 2 training studies.")
        return list(splitter.split(samples.X, samples.codes, samples.study))

    def _grids(self, n_genes: int, smaller_class: int, fold_size: int) -> dict[int, Grid]:
        """The settings to try with each number of genes."""
        if not isinstance(self.learner, Learner):
            return {n_genes: list(ParameterGrid(self.grid or {}))}
        counts = {n_genes}
        if self.learner.needs_few_genes:
            most = min(n_genes, max(fold_size - 2, 1))
            counts = {min(top, most) for top in range(5, max(smaller_class, 5) + 1, 5)}
        elif not isinstance(hooks.unwrapped(self.selector), OneToOneFeatureMixin | None):
            counts = {min(top, n_genes) for top in TOP_GENES}
        return {top: self.learner.grid(fold_size, top) for top in sorted(counts)}

    def _select(self, samples: _Samples) -> tuple[Any, _Samples]:
        """A fitted selector, and its training samples as it leaves them."""
        if self.selector is None:
            return None, samples
        selector = clone(self.selector)
        if _is_selector(selector):
            features = _features(fit_routed(selector, *samples), samples.X)
        else:
            features = fit_transform_routed(selector, *samples).astype(np.float64)
        return selector, samples._replace(X=features)

    def _cross_validate(
        self, samples: _Samples, folds: list[tuple[Array, Array]], grids: dict[int, Grid], seed: int
    ) -> Array:
        X, codes = samples.X, samples.codes
        # Out-of-bag scores can replace folds only if no patient or study has to be held out whole.
        bags_suffice = isinstance(self.cv, Integral) and samples.patient is None
        if isinstance(self.learner, RandomForest) and self.selector is None and bags_suffice:
            forests = self._fit_grid(samples, X.shape[1], grids[X.shape[1]], seed)
            return _balanced_accuracy(forests.calls(out_of_bag_scores(forests.model, X)), codes)
        tested = []
        for train, test in folds:
            selector, features = self._select(samples.subset(train))
            held_out, calls = _features(selector, X[test]), []
            for top, grid in grids.items():
                fitted = self._fit_grid(features, top, grid, seed)
                calls.append(fitted.calls(fitted.scores(held_out[:, :top])))
            tested.append((np.hstack(calls), codes[test]))
        by_study = [fold for fold in tested if self.uses_study and np.ptp(fold[1]) > 0]
        pooled = [tuple(map(np.concatenate, zip(*tested, strict=True)))]
        return np.asarray(np.mean([_balanced_accuracy(*each) for each in by_study or pooled], 0))

    def _fit_grid(self, samples: _Samples, n_genes: int, grid: Grid, seed: int) -> FittedGrid:
        X, codes = samples.X[:, :n_genes], samples.codes
        if isinstance(self.learner, Learner):
            return fit_learner(self.learner, X, codes, grid, seed, self.standardise)
        copies = (clone(self.learner).set_params(**point) for point in grid)
        models = [fit_routed(copy, X, *samples[1:]) for copy in copies]
        return FittedGrid(Classifiers(models), np.unique(codes))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self._serves_several
        return tags

    @property
    def _serves_several(self) -> bool:
        return all(hooks.most_classes(part) > 2 for part in (self.learner, self.selector))


def _balanced_accuracy(calls: Array, codes: Array) -> Array:
    recalls = [(calls[codes == code] == code).mean(axis=0) for code in np.unique(codes)]
    return np.asarray(np.mean(recalls, axis=0))


def _is_selector(transformer: Any) -> bool:
    return hasattr(hooks.unwrapped(transformer), "get_support")


def _features(selector: Any, X: Array) -> Array:
    """What a fitted selector makes of new samples, best column first."""
    if _is_selector(selector):
        return X[:, hooks.selected_columns(selector)]
    return X if selector is None else np.asarray(selector.transform(X), np.float64)
