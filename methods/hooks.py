"""What an estimator may optionally tell the harness, and how the harness asks.

Each question sees through scikit-learn's wrappers. docs/plugins.md lists the hooks.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from .base import Array
from .routing import nested_parts
from .rules import Features, Rule

_MANY_CLASSES = 1000
MOST_WEIGHTS = 30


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


def reads_ranks_only(transformer: Any) -> bool:
    """Whether it learns only the number of genes, and reads its `reference_` at each rank."""
    return bool(getattr(transformer, "reads_ranks_only", False))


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
    """Estimators with the same key are fitted by one call of their `fit_many`."""
    key = estimator.batch_key(merged) if hasattr(estimator, "fit_many") else None
    return None if key is None else (estimator.fit_many, key)


def selected_columns(selector: Any) -> Array:
    """A fitted selector's columns: best first if it has `best_columns`, else in their order."""
    selector = unwrapped(selector)
    if hasattr(selector, "best_columns"):
        return np.asarray(selector.best_columns())
    return np.flatnonzero(selector.get_support())


def describe(part: Any, genes: Array) -> dict[str, Any]:
    """What a fitted part records about itself, given the names of its columns."""
    details: dict[str, Any] = {}
    for step in _steps(part):
        if hasattr(step, "describe"):
            details |= step.describe(genes)
        if hasattr(step, "get_support"):
            genes = genes[selected_columns(step)]
            details |= {"selected": genes.tolist(), "genes": genes.tolist()}
        elif hasattr(step, "transform") and not hasattr(step, "predict"):
            genes = transformed_names(step, genes)
    if chosen := getattr(part, "best_params_", None):
        details.setdefault("tuned", plain_settings(chosen))
    return details


def largest_weights(estimator: Any, genes: Array) -> dict[str, float]:
    """The genes that weigh most in a fitted linear model, the heaviest first.

    With a row of `coef_` for each class, a gene's weight is the largest in size.
    """
    weights = getattr(unwrapped(estimator), "coef_", None)
    if not isinstance(weights, np.ndarray) or weights.shape[-1:] != (len(genes),):
        return {}
    rows = np.nan_to_num(weights.reshape(-1, len(genes)))
    weights = rows[np.abs(rows).argmax(axis=0), np.arange(len(genes))]
    heaviest = np.argsort(-np.abs(weights), kind="stable")[:MOST_WEIGHTS]
    return {str(genes[gene]): float(f"{weights[gene]:.4g}") for gene in heaviest if weights[gene]}


def transformed_names(transformer: Any, genes: Array) -> Array:
    """The names of a fitted transformer's columns. One that does not say is taken to keep them."""
    try:
        return np.asarray(transformer.get_feature_names_out(genes), object)
    except AttributeError:
        return genes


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
