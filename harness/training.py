"""Fitting a method on training studies, and applying it to new samples.

Nothing here is ever given a test study's labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold

from ..methods import KTSP, MetaKTSP
from ..methods.base import Array, study_argument
from ..methods.missing import fill_test_gaps, fill_training_gaps, median_rank_levels, usable_genes
from ..methods.pairs.ktsp import Request, fit_together
from ..methods.selection import informative_genes, selected_columns
from .core.study import Study
from .errors import UserError, a_few
from .method import Method

MIN_CLASS_FOR_FOLDS = 3


def trainable_genes(studies: Sequence[Study], gene_filter: int) -> Array:
    """The columns that are measured well enough in all these studies, and that pass the filter."""
    genes = np.flatnonzero(np.all([usable_genes(study.X) for study in studies], axis=0))
    if len(genes) < 2:
        raise UserError(
            f"Under two genes have values for 80% of each of {a_few(s.name for s in studies)}."
        )
    if gene_filter and gene_filter < len(genes):
        filled = [fill_training_gaps(study.X[:, genes]) for study in studies]
        genes = genes[informative_genes(filled, gene_filter)]
    return genes


def stack(studies: Sequence[Study], genes: Array) -> tuple[Array, Array, Array]:
    """A new X with its gaps filled, y, and each sample's study."""
    X = np.vstack([fill_training_gaps(study.X.take(genes, axis=1)) for study in studies])
    names = np.repeat([study.name for study in studies], [len(study) for study in studies])
    return X, np.concatenate([study.y for study in studies]), names


def _describe(part: Any, genes: Array) -> dict[str, Any]:
    return dict(part.describe(genes)) if hasattr(part, "describe") else {}


@dataclass(frozen=True)
class Selection:
    columns: Array  # best first
    details: dict[str, Any]


def _select(selector: Any, X: Array, y: Array, study: Array, names: Array) -> Selection:
    selector.fit(X, y, **study_argument(selector, study))
    return Selection(selected_columns(selector), _describe(selector, names))


def select_elsewhere(method: Method, studies: Sequence[Study]) -> Selection:
    """Fit the selector of an `ma` method on the studies that it does not train on."""
    genes = trainable_genes(studies, method.gene_filter)
    found = _select(method.selector, *stack(studies, genes), _gene_names(studies)[genes])
    details = found.details | {"selected_on": [study.name for study in studies]}
    return Selection(genes[found.columns], details)


def _gene_names(studies: Sequence[Study]) -> Array:
    return np.array(studies[0].genes, object)


@dataclass
class Model:
    """A fitted method."""

    method: Method
    studies: Sequence[Study]
    genes: Array  # the columns of the collection that it reads
    columns: Array | None = None  # those of them that reach the estimator, if not all
    details: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def levels(self) -> Array:
        return median_rank_levels(stack(self.studies, self.genes)[0])

    def predict(self, X: Array, align: bool = True) -> tuple[Array, Array]:
        """Return calls (1 for a case) and scores. Samples of a training study need no `align`."""
        method, X = self.method, X.take(self.genes, axis=1)
        if not method.abstains_on_gaps and np.isnan(X).any():
            X = fill_test_gaps(X, self.levels)
        if method.preprocess is not None:
            X = np.asarray(method.preprocess.transform(X))
        if self.columns is not None:
            X = X[:, self.columns]
        if align and method.align is not None:
            X = method.align.transform(X)
        return _checked_predictions(method.estimator, X)


def _checked_predictions(estimator: Any, X: Array) -> tuple[Array, Array]:
    calls = np.asarray(estimator.predict(X.copy()))
    if calls.shape != (len(X),) or not np.isin(calls, (0, 1)).all():
        raise ValueError(
            f"predict() must return 0 or 1 for each of {len(X)} samples; it returned shape "
            f"{calls.shape}, like {a_few(calls.ravel()[:3])}."
        )
    if hasattr(estimator, "decision_function"):
        scores = estimator.decision_function(X)
    elif hasattr(estimator, "predict_proba"):
        scores = np.asarray(estimator.predict_proba(X))[:, 1]
    else:
        scores = calls
    scores = np.asarray(scores, np.float64)
    if scores.shape != calls.shape or not np.isfinite(scores).all():
        raise ValueError("decision_function() or predict_proba() must give finite scores.")
    return calls.astype(int), scores


def train(method: Method, studies: Sequence[Study], selection: Selection | None = None) -> Model:
    """Fit a fresh copy of a method (see `Method.seeded`). `selection` is for strategy `ma`."""
    genes = trainable_genes(studies, method.gene_filter if selection is None else 0)
    X, y, study = stack(studies, genes)
    model, names = Model(method, studies, genes), _gene_names(studies)[genes]
    if (step := method.preprocess) is not None:
        keywords = study_argument(step, study)
        if hasattr(step, "fit_transform"):
            X = np.asarray(step.fit_transform(X, y, **keywords))
        else:
            step.fit(X, y, **keywords)
            X = np.asarray(step.transform(X))
        if X.shape[1] != len(names):
            names = np.array([f"feature {at + 1}" for at in range(X.shape[1])], object)
    if selection is not None:
        usable = selection.columns[np.isin(selection.columns, genes)]
        selection = Selection(np.searchsorted(genes, usable), selection.details)
    elif method.selector is not None:
        selection = _select(method.selector, X, y, study, names)
    if selection is not None:
        model.columns = selection.columns
        X, names = X[:, model.columns], names[model.columns]
        model.details = {**selection.details, "selected": names.tolist(), "genes": names.tolist()}
    if method.align is not None:
        method.align.fit(X)
    method.estimator.fit(X, y, **({"study": study} if method.strategy == "meta" else {}))
    model.details |= _describe(method.estimator, names)
    _name_lone_study(model)
    return model


def _name_lone_study(model: Model) -> None:
    """An estimator that was not told of studies knows its one set of scores only as number 0."""
    scores = model.details.get("study_scores", {})
    if list(scores) == [0]:
        name = model.studies[0].name if len(model.studies) == 1 else "merged"
        model.details["study_scores"] = {name: scores[0]}


def cross_validate(method: Method, study: Study, n_folds: int, seed: int) -> tuple[Array, Array]:
    """Out-of-fold calls and scores. Every training fold keeps two samples of each class."""
    n_folds = min(max(n_folds, 3 if study.smaller_class == 3 else 2), study.smaller_class)
    calls, scores = np.zeros(len(study), int), np.zeros(len(study))
    folds = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
    for rows, held_out in folds.split(study.X, study.y):
        model = train(method.seeded(seed), [study.subset(rows)])
        calls[held_out], scores[held_out] = model.predict(study.X[held_out], align=False)
    return calls, scores


def train_all(wanted: Sequence[tuple[Method, Sequence[Study]]]) -> list[Model]:
    if all(shares_pair_scan(method) for method, _ in wanted):
        return train_pair_models(wanted, threads=None)
    return [train(method, studies) for method, studies in wanted]


def shares_pair_scan(method: Method) -> bool:
    """Whether `train_pair_models` can fit it. A subclass may fit otherwise, so it never does."""
    return (
        type(method.estimator) in (KTSP, MetaKTSP)
        and method.abstains_on_gaps
        and method.selector is None
        # Folds over merged studies are not those of each study.
        and not (method.estimator.k == "cv" and method.strategy == "mega")
    )


def train_pair_models(
    wanted: Sequence[tuple[Method, Sequence[Study]]], threads: int | None
) -> list[Model]:
    """The same models as `train` gives one by one, from one pass over the pairs of genes."""
    studies = list({study.name: study for _, used in wanted for study in used}.values())
    index = {study.name: at for at, study in enumerate(studies)}
    keys = [(tuple(study.name for study in used), method.gene_filter) for method, used in wanted]
    genes = {key: trainable_genes([studies[index[n]] for n in key[0]], key[1]) for key in set(keys)}
    union = np.unique(np.concatenate(list(genes.values())))
    requests = []
    for (method, _), key in zip(wanted, keys, strict=True):
        groups: dict[Any, tuple[int, ...]] = {name: (index[name],) for name in sorted(key[0])}
        if method.strategy != "meta":
            groups = {0: tuple(index[name] for name in key[0])}
        requests.append(Request(method.estimator, groups, np.isin(union, genes[key])))
    X, y, names = stack(studies, union)
    rows = [np.flatnonzero(names == study.name) for study in studies]
    fit_together(requests, X, y == 1, rows, union, threads)
    models = []
    for method, used in wanted:
        method.estimator.classes_ = np.array([0, 1])
        details = method.estimator.describe(_gene_names(studies)[union])
        models.append(Model(method, used, union, details=details))
        _name_lone_study(models[-1])
    return models
