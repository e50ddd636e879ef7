"""From the arguments of a Python call to the order that a command line would give."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from ..harness.cohorts.source import StudySource
from ..harness.cohorts.suite import Suite
from ..harness.core.study import repeated
from ..harness.digests import digest
from ..harness.errors import UserError, a_few
from .cohorts import READING_KEYS, Cohorts, read
from .config.named_method import NamedMethod
from .config.objects import design_config, evaluator_config, label_of, method_config
from .config.options import descriptions
from .config.order import Config, Given, Order, plain


def order_for(verb: str, data: Any, methods: Any, metrics: Any, keys: Mapping[str, Any]) -> Order:
    """`keys` are those of the command and of `read`. One that is None keeps its default."""
    keys = {key: value for key, value in keys.items() if value is not None}
    config_dir = keys.pop("config_dir", None)
    chosen = items_by_label(keys.pop("method", methods), "method")
    measures = items_by_label(keys.pop("evaluator", keys.pop("metric", metrics)), "metric")
    reading = {key: keys.pop(key) for key in READING_KEYS if key in keys}
    given: Config = {}
    if isinstance(data, Suite) and not reading:
        keys |= {
            "data": "suite",
            **{f"data.{key}": value for key, value in vars(data).items() if value},
        }
    elif (
        isinstance(data, str)
        and data in descriptions("data", config_dir)
        and not Path(data).is_dir()
    ):
        keys |= {"data": data, **{f"data.{key}": value for key, value in reading.items()}}
    elif data is not None or reading:
        given["data"] = data_config(data, reading)
    if "published" in keys:
        given["published"] = _published_entries(keys.pop("published"))
    if not isinstance(keys.get("protocol", ""), str):
        given["protocol"] = design_config(keys.pop("protocol"))
    by_label = {label: _method_entry(each) for label, each in chosen.items()}
    evaluators = {label: evaluator_config(each) for label, each in measures.items()}
    words = [f"{key}={_text(value)}" for key, value in keys.items()]
    if named := [each for each in by_label.values() if isinstance(each, NamedMethod)]:
        config_dir = config_dir or next(filter(None, (each.config_dir for each in named)), None)
    if chosen:
        words.append(f"method={_text(list(dict.fromkeys(each.name for each in named)))}")
    if measures:
        names = dict.fromkeys(each for each in evaluators.values() if isinstance(each, str))
        words.append(f"evaluator={_text(list(names))}")
    described = {**given, "methods": chosen, "metrics": measures and list(measures), **keys}
    call = ", ".join(
        f"{key}={plain(value)!r}" for key, value in described.items() if value not in ({}, None)
    )
    command = f"crossstudy.{verb}({call})"
    order = Order(words, command, config_dir, sweeps=verb == "run")
    return replace(order, given=given, methods=by_label, evaluators=evaluators)


def items_by_label(items: Any, what: str) -> dict[str, Any]:
    """A dict as it is, and a list or a lone item under the names that its items have."""
    if items is None:
        return {}
    if isinstance(items, Mapping):
        named = {str(label): item for label, item in items.items()}
    else:
        items = list(items) if isinstance(items, list | tuple) else [items]
        labels = list(map(_label, items))
        if twice := repeated(labels):
            raise UserError(f"Several {what}s are called {a_few(twice)}. Name each in a dict.")
        named = dict(zip(labels, items, strict=True))
    if not named:
        raise UserError(f"Give at least one {what}, or leave the argument out for the defaults.")
    return named


def _label(item: Any) -> str:
    if isinstance(item, NamedMethod):
        return item.name
    return item if isinstance(item, str) else label_of(item)


def _method_entry(method: Any) -> NamedMethod | Config:
    if isinstance(method, str):
        return NamedMethod(method, {})
    return method if isinstance(method, NamedMethod) else method_config(method)


def data_config(data: Any, reading: Mapping[str, Any]) -> Config:
    is_simulator = callable(data) and not isinstance(data, Cohorts | StudySource)
    if is_simulator and not isinstance(data, type) and not reading:
        return Given(data, design_config(data) | {"_name_": label_of(data)})
    cohorts = read(data, **reading)
    return Given(cohorts, cohorts.config)


def _published_entries(published: Any) -> list[Config]:
    """Each is a file, a `Signature` or a table of weights, alone or as the `file` of a dict."""
    is_by_name = isinstance(published, Mapping) and "file" not in published
    if is_by_name and not all(isinstance(each, Real) for each in published.values()):
        return [_published_entry(each) | {"name": name} for name, each in published.items()]
    items = published if isinstance(published, list | tuple) else [published]
    return list(map(_published_entry, items))


def _published_entry(item: Any) -> Config:
    is_entry = isinstance(item, Mapping) and "file" in item
    entry, source = (plain(item), item["file"]) if is_entry else ({}, item)
    if isinstance(source, str | Path):
        return entry | {"file": str(source)}
    from .signature import Signature  # slow to import

    if isinstance(source, Signature):
        code = digest(source.record.as_json())
        return entry | {"file": Given(source.record, {"object": "Signature", "code": code})}
    try:
        table = pd.DataFrame(pd.Series(source) if isinstance(source, Mapping) else source)
        table = (table.set_index("gene") if "gene" in table else table).astype(float)
    except (TypeError, ValueError):
        raise UserError(
            "A published signature is a file, a Signature, or weights by gene: a dict, a Series, "
            "or a DataFrame with the columns gene and weight."
        ) from None
    table = table.rename(index=str)
    return entry | {"file": Given(table, {"object": "weights", "code": digest(table.to_csv())})}


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_text, value))}]"
    return str(value)
