"""Completing a composed config with the choices that depend on its data."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...harness.cohorts.suite import Suite
from ...harness.contract import can_serve
from ...harness.core.collection import Collection
from ...harness.core.method import Method
from ...harness.core.outcome import Outcome, TwoClasses
from ...harness.core.records import LeftOut
from ...harness.errors import UserError, a_few
from ...harness.results.comparison import split_evaluators
from ...harness.running.inputs import Inputs
from .choosing import evaluators_of, methods_for
from .composing import Composed
from .jobs import Builder
from .options import PACKAGED, options, outcomes_hint
from .order import Config, Given
from .rivals import with_rivals

_SIMULATED_REPLICATES = 10


def complete(
    composed: Sequence[Composed], builder: Builder
) -> tuple[list[list[Config]], list[LeftOut]]:
    """Each job's configs, and the methods that had to be left out of some.

    A job has one config, or one for each collection of a suite.
    """
    by_job: list[list[Config]] = []
    left_out: list[LeftOut] = []
    for each in composed:
        by_job.append(configs := [])
        for config in _with_data(each, builder):
            data = builder.data(config)
            if config["replicates"] is None:
                config["replicates"] = _SIMULATED_REPLICATES if data.fixed is None else 1
            configs.append(
                _for_outcome(each, config, data.outcome, data.outline.covariates, builder)
            )
            for name, settings in list(configs[-1]["method"].items()):
                method = builder.method(name, settings, config["gene_filter"]).method
                if not can_serve(method, data.outcome):
                    del configs[-1]["method"][name]
                    left_out.append(LeftOut(name, data.name, data.outcome))
                elif obstacles := _obstacles(name, method, data.fixed):
                    del configs[-1]["method"][name]
                    left_out.append(LeftOut(name, data.name, data.outcome, obstacles))
    served = {name for configs in by_job for config in configs for name in config["method"]}
    if useless := [each for each in left_out if each.method not in served and not each.obstacles]:
        names = sorted({each.method for each in useless})
        raise UserError(
            f"{a_few(names, 20)} cannot serve "
            f"{useless[0].outcome.title}. Choose other methods, or leave `method` out to get some "
            f"that can.{outcomes_hint(names)}"
        )
    by_job = [[config for config in configs if config["method"]] for configs in by_job]
    return by_job, list(dict.fromkeys(left_out))


def _obstacles(name: str, method: Method, collection: Collection | None) -> tuple[str, ...]:
    """Why no real study can test a rival, if that is so. The other questions keep their answers."""
    if method.role == "trained" or collection is None:
        return ()
    inputs, training = Inputs(method, collection), {study.name for study in collection.studies}
    try:
        obstacles = [inputs.obstacle(list(training - {n}), n) for n in collection.names]
    except UserError as error:
        raise UserError(f"{name}: {error}") from None
    return tuple(dict.fromkeys(obstacles))[:3] if all(obstacles) else ()


def preview(composed: Composed) -> Config:
    """The first job's config. Where the data cannot be read yet, it is that for two classes."""
    builder = Builder()
    try:
        config = next(_with_data(composed, builder))
        outline = builder.data(config).outline
        outcome, covariates = outline.outcome, outline.covariates
    except UserError:  # Running it would say what is wrong.
        config, outcome, covariates = _named(composed), TwoClasses(), ()
    return _for_outcome(composed, config, outcome, covariates, builder)


def data_folder(data: Any) -> Path | None:
    """The folder that a data source reads, if it names one."""
    return Path(str(data["path"])).expanduser().resolve() if data.get("path") else None


def refuse_folder_of_studies(out: object, config: Config) -> None:
    if out is not None and Path(str(out)).expanduser().resolve() == data_folder(config["data"]):
        raise UserError(
            "out must not be the folder of studies: results.csv would be read as a study."
        )


def _with_data(composed: Composed, builder: Builder) -> Iterator[Config]:
    config = _named(composed)
    source = builder.build(config["data"], "data")
    if not isinstance(source, Suite):
        yield _named(composed, getattr(source, "name_prefix", ""))
        return
    for folder in source.folders():
        files = {"_target_": "crossstudy.harness.StudyFolder", "path": str(folder)}
        yield config | {"data": files, "source": folder.name, "chosen_on": source.chosen_on}


def _named(composed: Composed, prefix: str = "") -> Config:
    """`prefix` goes before the name of the data's folder."""
    data = composed.config.get("data")
    if not isinstance(data, dict) or not ("_target_" in data or isinstance(data, Given)):
        raise UserError("The data source needs a `_target_`, at the top of its file.")
    config, folder = dict(composed.config), data_folder(data)
    name = data.get("_name_") or composed.choices.get("data")
    config["source"] = prefix + folder.name if folder else name
    config["name"] = str(config["name"] or composed.choices.get("experiment") or config["source"])
    refuse_folder_of_studies(config["out"], config)
    return config


def _for_outcome(
    composed: Composed,
    config: Config,
    outcome: Outcome,
    covariates: Sequence[str],
    builder: Builder,
) -> Config:
    if composed.choices.get("defaults_for"):
        raise UserError("defaults_for follows from the data, and cannot be chosen.")
    if outcome.kind in options(PACKAGED, "defaults_for"):
        composed = composed.with_override(f"defaults_for={outcome.kind}")
    methods, evaluators = methods_for(composed, outcome), evaluators_of(composed)
    if not methods:
        raise UserError("No method was chosen. `crossstudy list` shows them.")
    metrics = split_evaluators(builder.build(evaluators, "evaluator"), outcome)[0]
    if any(metric.needs == "probabilities" for metric in metrics.values()):
        methods = {name: _calibrated(settings) for name, settings in methods.items()}
    methods = with_rivals(methods, covariates, config["published"])
    return config | {"method": methods, "evaluator": evaluators}


def _calibrated(settings: Any) -> Any:
    is_unsaid = isinstance(settings, dict) and settings.get("calibrate") is None
    return settings | {"calibrate": True} if is_unsaid else settings
