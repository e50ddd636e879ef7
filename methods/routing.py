"""Handing each sample's study and patient to every step that wants them, however it is nested.

A step wants them if its `fit` has a parameter `study` or `patient`, and a splitter gets the study
as its `groups`. Inside scikit-learn's wrappers they travel by its metadata routing.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from inspect import Parameter, signature
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.model_selection import (
    KFold,
    LeaveOneOut,
    RepeatedKFold,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    StratifiedKFold,
    StratifiedShuffleSplit,
)
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from .base import Array
from .folds import WithinStudyFolds

# Those that know nothing of patients.
_PLAIN_SPLITTERS = (
    KFold, StratifiedKFold, RepeatedKFold, RepeatedStratifiedKFold, ShuffleSplit,
    StratifiedShuffleSplit, LeaveOneOut,
)  # fmt: skip


def fit_routed(
    part: Any,
    X: Array,
    y: Array,
    study: Array | None = None,
    patient: Array | None = None,
    merged: bool = False,
) -> Any:
    """Fit a part in place, and return it.

    `merged` hides the studies from classifiers, so that they see one large study. Normalisation,
    selection and splitting still see them.
    """
    with _routed(part, y, study, patient, merged) as keywords:
        part.fit(X, y, **keywords)
    return part


def fit_transform_routed(
    part: Any, X: Array, y: Array, study: Array | None = None, patient: Array | None = None
) -> Array:
    """Fit a transformer in place, and return what it makes of its training samples."""
    if not hasattr(part, "fit_transform"):
        return np.asarray(fit_routed(part, X, y, study, patient).transform(X))
    with _routed(part, y, study, patient, merged=False) as keywords:
        return np.asarray(part.fit_transform(X, y, **keywords))


def check_routes(part: Any, merged: bool = False) -> None:
    """Raise a ValueError if a nested step wants the studies and they cannot reach it."""
    y = np.arange(20) % 2
    with _routed(clone(part, safe=False), y, np.zeros(len(y)), None, merged):
        pass


def nested_parts(part: Any) -> Iterator[Any]:
    """A part, and every estimator, transformer and splitter inside it."""
    yield part
    for child in _children(part):
        yield from nested_parts(child)


def wants(part: Any, name: str) -> bool:
    """Whether a part, or one inside it, has a use for `study` or `patient`."""
    return any(_uses(inner, name) for inner in nested_parts(part))


def compares_studies(part: Any) -> bool:
    """Whether it is a predictor that treats studies apart, as a meta-analysis does."""
    is_predictor = hasattr(part, "predict") and not isinstance(part, MetaEstimatorMixin)
    return is_predictor and has_fit_parameter(part, "study")


def takes_any_keyword(part: Any) -> bool:
    """Whether its own `fit` has `**kwargs`, other than to route them."""
    kinds = (parameter.kind for parameter in signature(part.fit).parameters.values())
    return Parameter.VAR_KEYWORD in kinds and not isinstance(_routing(part), MetadataRouter)


@contextmanager
def _routed(
    part: Any, y: Array, study: Array | None, patient: Array | None, merged: bool
) -> Iterator[dict[str, Any]]:
    """Give the keywords for the part's `fit`, which must be called inside this context."""
    given = {"study": study, "patient": patient}
    if merged:
        _withhold_studies(part)
    if merged and compares_studies(part):
        given["study"] = None
    given = {name: values for name, values in given.items() if values is not None}
    keywords = {name: given[name] for name in given if _takes(part, name)}
    _mend_folds(part, given)
    with _ready_made_folds(part, y, study, patient):
        nested = [name for name in given if name not in keywords and wants(part, name)]
        if not nested:
            is_told = "study" in given and not merged and hasattr(part, "predict")
            # Routing stays off: it breaks a plugin that passes `step__parameter` to a Pipeline.
            yield keywords | ({"study": study} if is_told and takes_any_keyword(part) else {})
            return
        with config_context(enable_metadata_routing=True):
            for name in nested:
                _check_arrival(clone(part, safe=False), name)
                for receiver in _receivers(part, name):
                    keyword = _parameter(receiver, name)
                    _request(receiver, name, keyword)
                    keywords[keyword] = given[name]
            yield keywords


def _children(part: Any) -> Iterator[Any]:
    """The parts among a part's parameters, which may be in lists, as a Pipeline's steps are."""
    is_instance = hasattr(part, "get_params") and not isinstance(part, type)
    pending = list(part.get_params(deep=False).values()) if is_instance else []
    while pending:
        value = pending.pop(0)
        if isinstance(value, list | tuple):
            pending[:0] = value
        elif isinstance(value, dict):  # a grid may hold steps to try
            pending[:0] = value.values()
        elif not isinstance(value, type) and (hasattr(value, "fit") or _is_splitter(value)):
            yield value


def _is_splitter(part: Any) -> bool:
    return hasattr(part, "get_n_splits")


def _parameter(part: Any, name: str) -> str:
    """What a part calls `study` or `patient`. To most splitters the studies are `groups`."""
    takes_groups = _is_splitter(part) and "groups" in signature(part.split).parameters
    return "groups" if takes_groups and name == "study" else name


def _routing(part: Any) -> Any:
    try:
        with config_context(enable_metadata_routing=True):
            return get_routing_for_object(part)
    except NotImplementedError:  # one of scikit-learn's wrappers that routes nothing
        return None


def _requested(part: Any, method: str, name: str) -> Any:
    """True or an alias if it was asked for, False if it was declined, and otherwise None."""
    requests = getattr(_routing(part), method, None)
    return None if requests is None else requests.requests.get(name)


def _takes(part: Any, name: str) -> bool:
    return has_fit_parameter(part, name) and _requested(part, "fit", name) is not False


def _uses(part: Any, name: str) -> bool:
    if _is_splitter(part):
        return bool(_requested(part, "split", _parameter(part, name)))
    # A wrapper takes the studies for the sake of its parts. `uses_study` and `uses_patient` say
    # whether a part's own settings need them.
    is_wrapper = name == "study" and isinstance(part, MetaEstimatorMixin)
    return _takes(part, name) and getattr(part, f"uses_{name}", not is_wrapper)


def _receivers(part: Any, name: str) -> Iterator[Any]:
    """The outermost nested parts that take `name`. Each passes it on to its own parts."""
    for child in _children(part):
        if _is_splitter(child) or _takes(child, name):
            if wants(child, name):
                yield child
        else:
            yield from _receivers(child, name)


def _request(receiver: Any, name: str, keyword: str) -> None:
    if _is_splitter(receiver):
        receiver.set_split_request(**{_parameter(receiver, name): keyword})
    elif hasattr(receiver, "set_fit_request"):
        receiver.set_fit_request(**{name: keyword})


def _check_arrival(part: Any, name: str) -> None:
    """Have each receiver ask under a name of its own, and see which names the part accepts."""
    receivers = {f"probe{number}": each for number, each in enumerate(_receivers(part, name))}
    for probe, receiver in receivers.items():
        _request(receiver, name, probe)
    routing = _routing(part)
    arriving = routing.consumes("fit", list(receivers)) if routing else ()
    lost = [receiver for probe, receiver in receivers.items() if probe not in arriving]
    for receiver in sorted(lost, key=_is_splitter):
        raise ValueError(
            f"{type(receiver).__name__} needs each sample's {name}, which cannot reach it "
            f"inside {type(part).__name__}. Use a Pipeline, GridSearchCV or TunedClassifier around "
            f"a scikit-learn BaseEstimator, or a class of your own whose fit() takes `{name}` and "
            "passes it on."
        )


def _withhold_studies(part: Any) -> None:
    for inner in nested_parts(part):
        if inner is not part and compares_studies(inner) and hasattr(inner, "set_fit_request"):
            with config_context(enable_metadata_routing=True):
                inner.set_fit_request(study=False)


def _mend_folds(part: Any, given: Collection[str]) -> None:
    """Replace scikit-learn's own folds, as in GridSearchCV(cv=5), where they would do harm.

    They may split a patient's samples, or leave a study with one class in a training fold.
    """
    for inner in nested_parts(part):
        cv: Any = getattr(inner, "cv", "none")
        is_default = cv is None or isinstance(cv, int)
        is_plain = isinstance(cv, _PLAIN_SPLITTERS)
        parts_patients = "patient" in given and (is_default or is_plain)
        cuts_studies = "study" in given and is_default and wants(inner, "study")
        if (parts_patients or cuts_studies) and isinstance(_routing(inner), MetadataRouter):
            n_folds = cv.n_splits if isinstance(cv, KFold | StratifiedKFold) else 5
            inner.cv = WithinStudyFolds(cv if isinstance(cv, int) else n_folds)


@contextmanager
def _ready_made_folds(
    part: Any, y: Array, study: Array | None, patient: Array | None
) -> Iterator[None]:
    """Give lists of rows to the wrappers that tell their splitter nothing, as stacking does.

    Those rows are right only for a wrapper that gets all the samples, and only during this fit.
    """
    splitters = [
        (step, step.cv)
        for step in _steps_of_all_samples(part)
        if isinstance(getattr(step, "cv", None), WithinStudyFolds)
        and isinstance(routing := _routing(step), MetadataRouter)
        and "splitter" not in dict(routing)
    ]
    for step, splitter in splitters:
        step.cv = splitter.partition(y, study, patient)
    try:
        yield
    finally:
        for step, splitter in splitters:
            step.cv = splitter


def _steps_of_all_samples(part: Any) -> list[Any]:
    if isinstance(part, Pipeline):
        return [inner for _, step in part.steps for inner in _steps_of_all_samples(step)]
    return [part]
