"""Completing a composed config with the choices that depend on its data."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..harness.cohorts.suite import Suite
from ..harness.contract import can_serve
from ..harness.core.outcome import Outcome, TwoClasses
from ..harness.errors import UserError, a_few
from ..harness.results.comparison import split_evaluators
from . import terminal
from .config.composing import Composed
from .config.instantiating import build_once
from .config.jobs import build_data, build_method, settings_for
from .list import PACKAGED, options

Config = dict[str, Any]
_SIMULATED_REPLICATES = 10


def settle(composed: Sequence[Composed], overrides: Sequence[str]) -> list[Config]:
    """A config for each job. A suite becomes a job for each of its collections."""
    configs: list[Config] = []
    unable: dict[str, Config] = {}
    for each in composed:
        for config in _with_data(each):
            data = build_data(config)
            if config["replicates"] is None:
                config["replicates"] = _SIMULATED_REPLICATES if data.fixed is None else 1
            outcome = data.outcome
            configs.append(_for_outcome(each, config, outcome, overrides))
            for name, settings in list(configs[-1]["method"].items()):
                if not can_serve(build_method(name, settings, config["gene_filter"])[0], outcome):
                    unable.setdefault(outcome.title, {})[name] = configs[-1]["method"].pop(name)
    served = {name for config in configs for name in config["method"]}
    for title, methods in unable.items():
        if useless := methods.keys() - served:
            raise UserError(
                f"{a_few(sorted(useless), 20)} cannot serve {title}. Choose other methods, or "
                "leave `method` out to get some that can."
            )
        terminal.warn(f"Note: left out for {title}, which they cannot serve: {a_few(methods, 20)}.")
    return [config for config in configs if config["method"]]


def preview(composed: Composed, overrides: Sequence[str]) -> Config:
    """The first job's config. Where the data cannot be read yet, it is that for two classes."""
    try:
        config = next(_with_data(composed))
        outcome = build_data(config).outcome
    except UserError:  # Running it would say what is wrong.
        config, outcome = _named(composed), TwoClasses()
    return _for_outcome(composed, config, outcome, overrides)


def data_folder(data: Any) -> Path | None:
    """The folder that a data source reads, if it names one."""
    return Path(str(data["path"])).expanduser().resolve() if data.get("path") else None


def _with_data(composed: Composed) -> Iterator[Config]:
    config = _named(composed)
    source = build_once(config["data"], "data")
    if not isinstance(source, Suite):
        yield _named(composed, getattr(source, "name_prefix", ""))
        return
    for folder in source.folders():
        files = {"_target_": "crossstudy.harness.StudyFolder", "path": str(folder)}
        yield config | {"data": files, "source": folder.name, "chosen_on": source.chosen_on}


def _named(composed: Composed, prefix: str = "") -> Config:
    """`prefix` goes before the name of the data's folder."""
    data = composed.config.get("data")
    if not isinstance(data, dict) or "_target_" not in data:
        raise UserError("The data source needs a `_target_`, at the top of its file.")
    config, folder = dict(composed.config), data_folder(data)
    config["source"] = prefix + folder.name if folder else composed.choices.get("data")
    config["name"] = str(config["name"] or composed.choices.get("experiment") or config["source"])
    if config["out"] is not None and Path(str(config["out"])).expanduser().resolve() == folder:
        raise UserError("out must not be the folder of studies: results.csv would pass for one.")
    return config


def _for_outcome(
    composed: Composed, config: Config, outcome: Outcome, overrides: Sequence[str]
) -> Config:
    if composed.choices.get("defaults_for"):
        raise UserError("defaults_for follows from the data, and cannot be chosen.")
    if outcome.kind in options(PACKAGED, "defaults_for"):
        composed = composed.with_override(f"defaults_for={outcome.kind}")
    chosen = composed.config
    if not chosen.get("method"):
        raise UserError("No method was chosen. `crossstudy list` shows them.")
    methods = {
        name: settings_for(outcome, name, settings, overrides)
        for name, settings in chosen["method"].items()
        if not _is_left_over(name, settings, composed, overrides)
    }
    evaluators = chosen.get("evaluator") or {}
    metrics = split_evaluators(build_once(evaluators, "evaluator"), outcome)[0]
    if any(metric.needs == "probabilities" for metric in metrics.values()):
        methods = {name: _calibrated(settings) for name, settings in methods.items()}
    return config | {"method": methods, "evaluator": evaluators}


def _calibrated(settings: Any) -> Any:
    is_unsaid = isinstance(settings, dict) and settings.get("calibrate") is None
    return settings | {"calibrate": True} if is_unsaid else settings


def _is_left_over(name: str, settings: Any, composed: Composed, overrides: Sequence[str]) -> bool:
    """Whether these are only an experiment's changes to a method that was not chosen after all."""
    estimator = settings.get("estimator") if isinstance(settings, dict) else None
    if not composed.choices.get("experiment") or "_target_" in (estimator or ()):
        return False
    words = {word for override in overrides for word in re.findall(r"\w+", override)}
    return name not in words and any(override.startswith("method=") for override in overrides)


def default_folder(name: str) -> Path:
    return Path("outputs", re.sub(r"[/\\]|^\.", "_", name))
