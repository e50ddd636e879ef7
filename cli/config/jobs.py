"""From a resolved config to the methods and jobs that it describes."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from ...harness.core.study import DataSource
from ...harness.digests import digest
from ...harness.errors import UserError
from ...harness.method import Method
from ...harness.running.fingerprint import code_digest, fitting_code
from ...harness.running.job import Job
from .instantiating import build


def build_method(name: str, config: Any, gene_filter: bool | int = False) -> tuple[Method, str]:
    """Return the method, and a digest of its settings and code."""
    if not isinstance(config, dict) or "estimator" not in config:
        raise UserError(
            f"Method {name} has no `estimator`. A method's file starts with its name, and under "
            "it `strategy` and `estimator`."
        )
    settings = {"gene_filter": gene_filter, **config}
    method = build({"_target_": f"{Method.__module__}.Method", **settings}, f"Method {name}")
    return method, digest(settings, code_digest(settings), fitting_code())


@cache
def _build_method_once(arguments: str) -> tuple[Method, str]:
    return build_method(*json.loads(arguments))


@cache
def _build_source_once(config: str) -> DataSource:
    """The jobs of a sweep share their source, so a folder is read once."""
    source: DataSource = build(json.loads(config), "data")
    if not callable(source):
        raise UserError("data: its `_target_` must be callable with a random generator.")
    return source


def whole_number(config: Mapping[str, Any], key: str, least: int, most: int = 2**63) -> int:
    value = config[key]
    if type(value) is not int or not least <= value <= most:
        limit = f" to {most:,}" if most < 2**63 else ""
        raise UserError(f"{key} is a whole number from {least}{limit}, not {value!r}.")
    return value


def build_job(config: Mapping[str, Any]) -> Job:
    if not config.get("method"):
        raise UserError("No method was chosen. `crossstudy list` shows them.")
    built = {
        name: _build_method_once(json.dumps([name, settings, config["gene_filter"]]))
        for name, settings in config["method"].items()
    }
    first = whole_number(config, "first_replicate", 0)
    return Job(
        source=_build_source_once(json.dumps(config["data"])),
        protocol=build(config["protocol"], "protocol"),
        methods={name: method for name, (method, _) in built.items()},
        identities={name: identity for name, (_, identity) in built.items()},
        replicates=range(first, first + whole_number(config, "replicates", 1, 10**6)),
        seed=whole_number(config, "seed", 0),
        source_name=config["source"],
        parameters={k: v for k, v in config["data"].items() if not k.startswith("_")},
        source_code=digest(config["data"]["_target_"], code_digest(config["data"])),
    )
