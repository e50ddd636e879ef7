"""From a resolved config to the methods, data and jobs that it describes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...harness.core.method import Method
from ...harness.core.metric import bootstraps_for
from ...harness.core.records import MAX_NULLS, MAX_RANDOM_SIGNATURES, MAX_REPLICATES, Audit
from ...harness.digests import digest
from ...harness.errors import UserError
from ...harness.running.code_digests import (
    NamedFile,
    code_digest,
    fitting_code,
    named_files,
    targets,
)
from ...harness.running.data import Data
from ...harness.running.job import Job
from ...harness.running.object_digests import object_digest
from ...harness.running.plugins import keeps_sources
from .instantiating import build
from .order import Config

_PERMUTATIONS = "_permutations_"  # in the config of a job of the permutation test
_LEAST_IN_A_JOB, _MOST_NULL_JOBS = 20, 100


class BuiltMethod(NamedTuple):
    method: Method
    identity: str  # a digest of its settings and code
    files: list[NamedFile]  # those that its settings name


class Part(NamedTuple):
    """Work for one node: a job, a suite's collection, or some of the permutations of either."""

    config: Config
    job: Job
    evaluators: dict[str, Any]


class Builder:
    """Makes the objects of one run. Its jobs share them, so a folder is read only once.

    The next run gets a new builder, and so sees any file that was edited in between.
    """

    def __init__(self) -> None:
        self._built: dict[str, Any] = {}
        self._methods: dict[str, BuiltMethod] = {}
        self._data: dict[str, Data] = {}
        self.audits: dict[str, Audit] = {}  # by the digest of a collection

    def build(self, config: Any, what: str) -> Any:
        if (key := repr(config)) not in self._built:
            self._built[key] = build(config, what)
        return self._built[key]

    def method(self, name: str, config: Any, gene_filter: bool | int = False) -> BuiltMethod:
        if not isinstance(config, dict) or "estimator" not in config:
            raise UserError(
                f"Method {name} has no `estimator`. A method's file starts with its name, and "
                "under it `strategy` and `estimator`. To change a built-in method, choose it with "
                "`method=`."
            )
        settings = {"gene_filter": gene_filter, **config}
        if (key := repr(settings)) not in self._methods:
            method = build(
                {"_target_": f"{Method.__module__}.Method", **settings}, f"Method {name}"
            )
            files = named_files(settings)
            # Which covariates they are belongs to the data, and is in each fit's key.
            own = settings | {"covariates": bool(method.covariates)}
            identity = digest(own, _code(settings, files, method), fitting_code())
            self._methods[key] = BuiltMethod(method, identity, files)
        return self._methods[key]

    def data(self, config: Config) -> Data:
        settings, seed = config["data"], whole_number(config, "seed", 0)
        is_common = switch(config, "common_random_numbers")
        if (key := repr((settings, seed, config["source"], is_common))) not in self._data:
            source = self.build(settings, "data")
            if not callable(source):
                raise UserError("data: its `_target_` must be callable with a random generator.")
            code = settings.get("_code_") or _code(settings, named_files(settings), source)
            code, parameters = digest(settings.get("_target_"), code), _arguments(settings)
            self._data[key] = Data(source, seed, config["source"], parameters, code, is_common)
        return self._data[key]

    def job(self, config: Config) -> Job:
        """`config` has been completed: see data_defaults.py."""
        built = {
            name: self.method(name, settings, config["gene_filter"])
            for name, settings in config["method"].items()
        }
        first = whole_number(config, "first_replicate", 0)
        time_limit = config["time_limit"]
        if time_limit is not None and not (type(time_limit) in (int, float) and time_limit > 0):
            raise UserError(f"time_limit is a number of seconds above 0, not {time_limit!r}.")
        job = Job(
            data=self.data(config),
            protocol=self.build(config["protocol"], "protocol"),
            methods={name: each.method for name, each in built.items()},
            identities={name: each.identity for name, each in built.items()},
            replicates=range(first, first + whole_number(config, "replicates", 1, MAX_REPLICATES)),
            protocol_settings=_arguments(config["protocol"]),
            named_files={name: each.files for name, each in built.items()},
            time_limit=time_limit,
            bootstraps=bootstraps_for(self.build(config["evaluator"], "evaluator").values()),
            random_signatures=whole_number(config, "random_signatures", 0, MAX_RANDOM_SIGNATURES),
        )
        return (
            job.with_permutations(range(*config[_PERMUTATIONS])) if _PERMUTATIONS in config else job
        )

    def part(self, config: Config) -> Part:
        return Part(config, self.job(config), self.build(config["evaluator"], "evaluator"))

    def parts(self, configs: Sequence[Config]) -> list[Part]:
        """One for each config, and those of their permutation tests."""
        return [self.part(each) for config in configs for each in (config, *_null_configs(config))]


def _null_configs(config: Config) -> list[Config]:
    """The jobs of a config's permutation test. Each is small enough for one node of a cluster."""
    n_nulls = whole_number(config, "nulls", 0, MAX_NULLS)
    size = max(_LEAST_IN_A_JOB, -(-n_nulls // _MOST_NULL_JOBS))
    starts = range(0, n_nulls, size)
    return [config | {_PERMUTATIONS: [start, min(start + size, n_nulls)]} for start in starts]


def whole_number(config: Mapping[str, Any], key: str, least: int, most: int = 2**63) -> int:
    value = config[key]
    if type(value) is not int or not least <= value <= most:
        limit = f" to {most:,}" if most < 2**63 else ""
        raise UserError(f"{key} is a whole number from {least}{limit}, not {value!r}.")
    return value


def switch(config: Config, key: str) -> bool:
    if not isinstance(value := config[key], bool):
        raise UserError(f"{key} is true or false.")
    return value


def _code(settings: Config, files: Sequence[NamedFile], built: Any) -> str:
    """In a notebook, a plugin's files need not hold the code that was imported from them."""
    is_plugin = not all(t.startswith(("crossstudy.", "sklearn.")) for t in targets(settings))
    in_memory = object_digest(built) if is_plugin and not keeps_sources() else ""
    return code_digest(settings, files) + in_memory


def _arguments(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if not key.startswith("_")}
