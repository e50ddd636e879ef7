"""From a resolved config to the methods and jobs that it describes."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...harness.core.method import Method
from ...harness.core.metric import bootstraps_for
from ...harness.core.outcome import OUTCOME_KINDS, Outcome
from ...harness.core.records import MAX_REPLICATES
from ...harness.digests import digest
from ...harness.errors import UserError
from ...harness.running.code_digests import code_digest, fitting_code, named_files
from ...harness.running.data import Data
from ...harness.running.job import Job
from .instantiating import build_once

_data: dict[str, Data] = {}


def settings_for(outcome: Outcome, name: str, config: Any, overrides: Sequence[str] = ()) -> Any:
    """A method's settings for one outcome: its block of that name replaces the keys above it."""
    if not isinstance(config, dict):
        return config
    block = config.get(outcome.kind) or {}
    for key in block:
        for word in (w for w in overrides if w.lstrip("+~").startswith(f"method.{name}.{key}")):
            meant = word.replace(f"method.{name}.", f"method.{name}.{outcome.kind}.")
            raise UserError(f"For {outcome.title}, {name} has another `{key}`. Write {meant}.")
    return {key: value for key, value in config.items() if key not in OUTCOME_KINDS} | block


def build_method(name: str, config: Any, gene_filter: bool | int = False) -> tuple[Method, str]:
    """Return the method, and a digest of its settings and code."""
    if not isinstance(config, dict) or "estimator" not in config:
        raise UserError(
            f"Method {name} has no `estimator`. A method's file starts with its name, and under "
            "it `strategy` and `estimator`. To change a built-in method, choose it with `method=`."
        )
    settings = {"gene_filter": gene_filter, **config}
    method = build_once({"_target_": f"{Method.__module__}.Method", **settings}, f"Method {name}")
    return method, digest(settings, code_digest(settings), fitting_code())


def whole_number(config: Mapping[str, Any], key: str, least: int, most: int = 2**63) -> int:
    value = config[key]
    if type(value) is not int or not least <= value <= most:
        limit = f" to {most:,}" if most < 2**63 else ""
        raise UserError(f"{key} is a whole number from {least}{limit}, not {value!r}.")
    return value


def build_data(config: Mapping[str, Any]) -> Data:
    """The jobs of a sweep share their data, so a folder is read and a simulator tried only once."""
    settings, seed = config["data"], whole_number(config, "seed", 0)
    if not isinstance(is_common := config.get("common_random_numbers", False), bool):
        raise UserError("common_random_numbers is true or false.")
    if (key := repr((settings, seed, config["source"], is_common))) not in _data:
        source = build_once(settings, "data")
        if not callable(source):
            raise UserError("data: its `_target_` must be callable with a random generator.")
        code = digest(settings["_target_"], code_digest(settings))
        _data[key] = Data(source, seed, config["source"], _arguments(settings), code, is_common)
    return _data[key]


def build_job(config: Mapping[str, Any]) -> Job:
    """`config` has been settled: see cli/settling.py."""
    built = {
        name: build_method(name, settings, config["gene_filter"])
        for name, settings in config["method"].items()
    }
    first = whole_number(config, "first_replicate", 0)
    time_limit = config["time_limit"]
    if time_limit is not None and not (type(time_limit) in (int, float) and time_limit > 0):
        raise UserError(f"time_limit is a number of seconds above 0, not {time_limit!r}.")
    return Job(
        data=build_data(config),
        protocol=build_once(config["protocol"], "protocol"),
        methods={name: method for name, (method, _) in built.items()},
        identities={name: identity for name, (_, identity) in built.items()},
        replicates=range(first, first + whole_number(config, "replicates", 1, MAX_REPLICATES)),
        protocol_settings=_arguments(config["protocol"]),
        named_files={name: named_files(settings) for name, settings in config["method"].items()},
        time_limit=time_limit,
        bootstraps=bootstraps_for(build_once(config["evaluator"], "evaluator").values()),
    )


def _arguments(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if not key.startswith("_")}
