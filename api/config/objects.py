"""Python's objects as parts of a config, so that `run` has one way to go for both."""

import re
from dataclasses import asdict, fields, is_dataclass
from typing import Any

import numpy as np

from ... import harness, simulators
from ...harness.core.method import Method
from ...harness.core.strategy import Strategy
from ...harness.metrics import BUILT_IN
from ...harness.running.object_digests import object_digest
from ...methods.routing import compares_studies, nested_parts
from .order import Config, Given, plain, shown

_PUBLIC = {
    kind: f"{module.__name__}.{kind.__name__}"
    for module, names in (
        (simulators, simulators.__all__),
        (harness, ["LeaveOneStudyOut", "FixedRoles", "MixedModel"]),
    )
    for kind in (getattr(module, name) for name in names)
}


def as_config(value: Any) -> Any:
    """Plain data as it is, and any other object with a digest of its settings and code."""
    if _is_plain(value):
        return plain(value)
    return Given(value, {"object": shown(value), "code": object_digest(value)})


def design_config(design: Any) -> Config:
    """A simulator, a protocol or an analysis. One of ours gets the config that its file gives."""
    is_record = is_dataclass(design) and not isinstance(design, type)
    parameters: Config = plain(asdict(design)) if is_record else {}
    if type(design) in _PUBLIC:
        return {"_target_": _PUBLIC[type(design)], **parameters}
    return Given(design, {**parameters, "_code_": object_digest(design)})


def label_of(item: Any) -> str:
    """`DeJong()` is de_jong, and a function or a metric has its own name."""
    built_in = [name for name, metric in BUILT_IN.items() if metric is item]
    inner = item.estimator if isinstance(item, Method) else getattr(item, "function", item)
    name = getattr(inner, "__name__", type(inner).__name__).strip("<>")
    return built_in[0] if built_in else re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def method_config(method: Any) -> Config:
    """A bare classifier runs under meta if any part of it takes `study`, and else under mega."""
    if not isinstance(method, Method):
        is_meta = any(map(compares_studies, nested_parts(method)))
        method = Method(method, Strategy.META if is_meta else Strategy.MEGA)
    config = {field.name: as_config(getattr(method, field.name)) for field in fields(Method)}
    if not method.gene_filter:  # so that the run's own applies
        del config["gene_filter"]
    config["covariates"] = list(method.covariates)
    return config


def evaluator_config(evaluator: Any) -> str | Config:
    """A built-in metric is its name, so that a folder can be reported on without this object."""
    if isinstance(evaluator, str):
        return evaluator
    if any(metric is evaluator for metric in BUILT_IN.values()):
        return label_of(evaluator)
    if type(evaluator) in _PUBLIC:
        return design_config(evaluator)
    return Given(evaluator, {"object": label_of(evaluator), "code": object_digest(evaluator)})


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | dict):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | int | float | np.number | np.bool_)
