"""What an estimator may optionally tell the harness, even from inside scikit-learn's wrappers.

`describe(genes)`
    Given the names of its columns, it returns a dict to record. `genes` (a list of names) and
    `tuned` (a dict) reach the tables, and a metric finds all of it in `predictions.details`.
`coef_`, or `gene_weights()`
    These give its genes their directions in the report: one row of weights, or a row for each of
    several classes. A gene keeps its direction only if the whole method's score moves that way.
`check_settings()`
    It raises a `ValueError` for a bad setting, before any work.
`to_rule(features)`
    It returns a rule of `crossstudy.methods.rules`, so that the model can be a signature. A linear
    model after a rank transformer needs only `coef_`.
`batch_key(merged)` and `fit_many(fits, X, y, study, patient, n_jobs)`
    Estimators with the same key, other than None, are fitted by one call, and so can share work.
    Each of `fits` has an `estimator`, its `studies` and a mask of its `genes`. A class may have
    `fit_many_on_ranks` instead, which gets twice each gene's rank in its sample in place of X.
`compares_within_samples = True`
    It needs no normalisation, and deals with a new sample's missing values itself.
`uses_test_cohort = True`, `predicts_risk = True`
    It needs a whole test cohort, or it is a survival model.
`needs_gene_names = True`
    It gets X as a DataFrame whose columns name the genes.
`reads_ranks_only = True`, on a `preprocess` step
    The step learns only the number of genes, and gives each gene the value of its `reference_` at
    that gene's rank. Fits then share one ranking of each sample.
`best_columns()`, on a selector
    It returns the selected genes, the best first.
"""

import warnings
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, NuSVC
from sklearn.utils import get_tags

from .base import Array
from .contests import Contest, weights_by_class
from .routing import nested_parts
from .rules import Features, Rule

_MANY_CLASSES = 1000


class SharedFit(NamedTuple):
    """One of the estimators that a `fit_many` fits, each on its own part of one table."""

    estimator: Any
    studies: tuple[str, ...]
    genes: Array  # a mask of the columns that it may use
    merged: bool  # whether it must take its studies for one


def unwrapped(part: Any) -> Any:
    """The estimator inside a search, or inside a Pipeline that has no other step."""
    if isinstance(part, Pipeline):
        return unwrapped(part[0]) if len(part) == 1 else part
    if hasattr(part, "refit") and hasattr(part, "estimator"):
        return unwrapped(getattr(part, "best_estimator_", part.estimator))
    return part


def is_built_in(estimator: Any) -> bool:
    """Whether it is ours or scikit-learn's, and so known to keep their conventions."""
    return type(unwrapped(estimator)).__module__.partition(".")[0] in ("crossstudy", "sklearn")


def keeps_directions(part: Any) -> bool:
    """Whether, in all of it, a higher value is known to stay higher and weights to be as usual."""

    def is_known(inner: Any) -> bool:
        package = type(inner).__module__.partition(".")[0]
        transforms = hasattr(inner, "transform") and not hasattr(inner, "predict")
        is_harmless = isinstance(inner, StandardScaler) or hasattr(inner, "get_support")
        return package == "crossstudy" or (package == "sklearn" and (is_harmless or not transforms))

    return part is None or all(map(is_known, nested_parts(part)))


def check_settings(part: Any) -> None:
    """Raise now whatever `fit` would raise for its settings alone."""
    for inner in nested_parts(part):
        if hasattr(inner, "check_settings"):
            inner.check_settings()
        elif hasattr(inner, "_parameter_constraints"):
            inner._validate_params()


def uses_test_cohort(part: Any) -> bool:
    return any(getattr(inner, "uses_test_cohort", False) for inner in nested_parts(part))


def compares_within_samples(estimator: Any) -> bool:
    """Whether it needs no normalisation, and deals with a new sample's gaps itself."""
    return bool(getattr(unwrapped(estimator), "compares_within_samples", False))


def shared_fitter(estimator: Any) -> Any:
    """Its `fit_many` or its `fit_many_on_ranks`, whichever its own class has, or inherits last."""
    hooks = ("fit_many_on_ranks", "fit_many")
    names = (name for kind in type(estimator).__mro__ for name in hooks if name in vars(kind))
    return next((getattr(estimator, name) for name in names), None)


def fits_many_on_ranks(estimator: Any) -> bool:
    fitter = shared_fitter(estimator)
    return fitter is not None and fitter == getattr(estimator, "fit_many_on_ranks", None)


def reads_ranks_only(transformer: Any) -> bool:
    """Whether it learns only the number of genes, and reads its `reference_` at each rank."""
    return bool(getattr(transformer, "reads_ranks_only", False))


def is_all_ours(part: Any) -> bool:
    """Whether it runs none of a user's code, as `RScript` does.

    Then it never writes to new samples, and scores each alone unless it says `uses_test_cohort`.
    """
    homes = [type(inner).__module__ for inner in nested_parts(part)]
    return all(home.startswith("crossstudy.") and ".methods.r." not in home for home in homes)


@contextmanager
def giving_away(part: Any) -> Iterator[None]:
    """Meanwhile, one of ours that has `copy` may overwrite or keep the table that it is given."""
    if spares_copy := getattr(part, "copy", False) is True and is_all_ours(part):
        part.copy = False
    try:
        yield
    finally:
        if spares_copy:
            part.copy = True


def needs_gene_names(estimator: Any) -> bool:
    """Whether it, or a part inside it, wants X as a DataFrame whose columns name the genes."""
    return any(getattr(inner, "needs_gene_names", False) for inner in nested_parts(estimator))


def keep_gene_names(estimator: Any) -> None:
    """Have the steps of every Pipeline in it hand on DataFrames."""
    for inner in nested_parts(estimator):
        if isinstance(inner, Pipeline):
            inner.set_output(transform="pandas")


def predicts_risk(part: Any) -> bool:
    """Whether it is a survival model: one that says so, or one of scikit-survival's."""
    return any(
        getattr(step, "predicts_risk", False) or hasattr(step, "_predict_risk_score")
        for step in _steps(part)
    )


def most_classes(part: Any) -> float:
    """2 if its tags say so, more for another classifier, and infinity if it is no classifier."""
    limits = [np.inf]
    for step in _steps(part):
        if hasattr(step, "__sklearn_tags__") and (tags := get_tags(step).classifier_tags):
            limits.append(_MANY_CLASSES if tags.multi_class else 2)
    return min(limits)


def batch_key(estimator: Any, merged: bool) -> Hashable | None:
    """Estimators with the same key are fitted by one call of their `shared_fitter`."""
    fitter = shared_fitter(estimator)
    key = None if fitter is None else estimator.batch_key(merged)
    return None if key is None else (fitter, key)


def selected_columns(selector: Any) -> Array:
    """A fitted selector's columns: best first if it has `best_columns`, else in their order."""
    selector = unwrapped(selector)
    if hasattr(selector, "best_columns"):
        return np.asarray(selector.best_columns())
    return np.flatnonzero(selector.get_support())


def describe(part: Any, genes: Array) -> dict[str, Any]:
    """What a fitted part records about itself, given the names of its columns."""
    details: dict[str, Any] = {}
    for step, names in _named_steps(part, genes):
        if hasattr(step, "describe"):
            details |= step.describe(names)
        if hasattr(step, "get_support"):
            selected = names[selected_columns(step)].tolist()
            details |= {"selected": selected, "genes": selected}
    if chosen := getattr(part, "best_params_", None):
        details.setdefault("tuned", plain_settings(chosen))
    return details


def last_step(part: Any, genes: Array) -> tuple[Any, Array]:
    """The estimator that makes a fitted part's predictions, and the names of its own columns."""
    *_, last = _named_steps(part, genes)
    return last


def _named_steps(part: Any, genes: Array) -> Iterator[tuple[Any, Array]]:
    for step in _steps(part):
        yield step, genes
        if hasattr(step, "get_support"):
            genes = genes[selected_columns(step)]
        elif hasattr(step, "transform") and not hasattr(step, "predict"):
            genes = transformed_names(step, genes)


def gene_weights(estimator: Any) -> Array | None:
    """How a fitted model's scores rise with each of its columns, if it is linear or says so.

    There is one row for two classes or for survival, and else a row for each of `classes_`.
    """
    estimator = unwrapped(estimator)
    if hasattr(estimator, "gene_weights"):
        weights: Array | None = estimator.gene_weights()
        return weights
    if not isinstance(weights := getattr(estimator, "coef_", None), np.ndarray):
        return None
    rows, n_classes = np.atleast_2d(weights), len(getattr(estimator, "classes_", ()))
    if len(rows) > 1 and isinstance(estimator, SVC | NuSVC):
        # libsvm has a row for each two classes, whose weights favour the first.
        return weights_by_class(dict(zip(combinations(range(n_classes), 2), -rows, strict=True)))
    return np.nan_to_num(rows) if len(rows) == (n_classes if n_classes > 2 else 1) else None


def contest_weights(models: Mapping[Contest, Any]) -> Array | None:
    """`gene_weights` of a model that is made of one for each two classes."""
    rows = {contest: gene_weights(model) for contest, model in models.items()}
    known = {contest: row[0] for contest, row in rows.items() if row is not None}
    return weights_by_class(known) if len(known) == len(rows) else None


def transformed_names(transformer: Any, genes: Array) -> Array:
    """The names of a fitted transformer's columns. One that does not say is tried."""
    try:
        return np.asarray(transformer.get_feature_names_out(genes), object)
    except AttributeError:
        pass
    # The first row is a made-up sample. In each other, one of its columns is far higher.
    tried = np.linspace(0, len(genes) - 1, 5).astype(int)
    X = np.tile(np.linspace(8, 9, len(genes)), (1 + len(tried), 1))
    X[:, tried] = 7
    X[np.arange(1, len(X)), tried] = 20
    try:
        with warnings.catch_warnings(action="ignore"):
            first, *others = np.nan_to_num(np.asarray(transformer.transform(X), float))
    except Exception:  # It cannot take such samples. Most transformers keep their columns.
        return genes
    changes = np.abs(np.array(others) - first)
    keeps = len(first) == len(genes) and all(changes[range(len(tried)), tried] == changes.max(1))
    return genes if keeps else numbered_features(len(first))


def numbered_features(count: int) -> Array:
    """Names for columns that are not genes."""
    return np.array([f"feature {number}" for number in range(1, count + 1)], object)


def rule_of(estimator: Any, features: Features) -> Rule | None:
    """A fitted estimator as plain data, from its `to_rule` or else its `coef_`."""
    estimator = unwrapped(estimator)
    if hasattr(estimator, "to_rule"):
        rule: Rule | None = estimator.to_rule(features)
        return rule
    if hasattr(estimator, "coef_"):
        return features.linear_rules(estimator.coef_, getattr(estimator, "intercept_", 0))
    return None


def _steps(part: Any) -> list[Any]:
    part = unwrapped(part)
    if isinstance(part, Pipeline):
        return [inner for _, step in part.steps for inner in _steps(step)]
    return [part]


def plain_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Settings that JSON can hold: a step or any other object becomes its description."""
    plain = str | int | float | np.number | None
    return {key: v if isinstance(v, plain) else repr(v) for key, v in settings.items()}
