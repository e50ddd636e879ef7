"""Naming the scenarios and methods of one or more requests, so that each name means one thing."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from msgspec.structs import replace

from ..core.outcome import Outcome
from ..core.records import JobRecord, MethodRecord, PlanRecord, Settings
from ..errors import UserError


@dataclass(frozen=True)
class Variant:
    """A method with one choice of settings. A sweep over a setting gives a method several."""

    label: str
    name: str
    factors: Settings  # the settings that set it apart from others of its name
    record: MethodRecord


@dataclass
class Scenario:
    """One setting of the data, protocol and seed, over all the jobs that ran it."""

    name: str
    factors: Settings  # the settings that set it apart from others of its source
    job: JobRecord  # the first of them
    replicates: set[int] = field(default_factory=set)
    methods: dict[str, Variant] = field(default_factory=dict)
    data_digests: dict[int, str] = field(default_factory=dict)
    _plans: dict[int, PlanRecord] = field(default_factory=dict)

    def note_data(self, replicate: int, plan: PlanRecord) -> None:
        """Methods are paired by replicate, so every job must have drawn the same data for it."""
        self.data_digests[replicate] = plan.data
        if not self._plans.setdefault(replicate, replace(plan, tests={}, fits=[])).has_values_of(
            plan
        ):
            raise UserError(
                f"Jobs drew different data for replicate {replicate} of {self.name}, so they "
                "cannot be paired. Has the simulator changed, or does it ignore its generator?"
            )

    @property
    def simulated(self) -> bool:
        return self.job.simulated

    @property
    def outcome(self) -> Outcome:
        return self.job.outcome

    def rows_of(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["scenario"] == self.name]


def flatten(config: Any, prefix: str = "") -> Settings:
    if not isinstance(config, Mapping):
        return {prefix.removesuffix("."): config}
    return {
        key: value
        for name, item in config.items()
        for key, value in flatten(item, f"{prefix}{name}.").items()
    }


def _shown(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def described(factors: Settings) -> str:
    return " ".join(f"{key}={_shown(_short(value))}" for key, value in factors.items())


def _short(value: Any) -> Any:
    """A number that was typed stays as it is. One that a sweeper drew has 17 digits."""
    is_drawn = isinstance(value, float) and float(f"{value:.10g}") != value
    return float(f"{value:.4g}") if is_drawn else value


def _factors(settings: Mapping[str, Settings]) -> dict[str, Settings]:
    """For each item, the keys on which the items that have them disagree."""
    values = defaultdict(set)
    for item in settings.values():
        for key, value in item.items():
            values[key].add(_shown(value))
    return {
        name: {key: value for key, value in item.items() if len(values[key]) > 1}
        for name, item in settings.items()
    }


def _labels(name: str, factors: Mapping[str, Settings]) -> dict[str, str]:
    """Where only code or data tell items apart, the start of their digests does."""
    labels = {key: f"{name} {described(item)}".strip() for key, item in factors.items()}
    counts = Counter(labels.values())
    return {key: f"{n} #{key[:6]}" if counts[n] > 1 else n for key, n in labels.items()}


def name_scenarios(jobs: Sequence[JobRecord]) -> dict[str, Scenario]:
    """Each scenario by its digest, in the order of the jobs."""
    firsts = {job.scenario: job for job in reversed(jobs)}
    by_source: dict[str, dict[str, Settings]] = defaultdict(dict)
    for key, job in firsts.items():
        parameters = flatten(job.parameters)
        if not job.simulated:
            parameters.pop("path", None)  # the source is named after its folder
        protocol = {f"protocol.{k}".removesuffix(".name"): v for k, v in job.protocol.items()}
        by_source[job.source][key] = parameters | protocol | {"seed": job.seed}
    scenarios = {}
    for source, settings in by_source.items():
        factors = _factors(settings)
        for key, name in _labels(source, factors).items():
            scenarios[key] = Scenario(name, factors[key], firsts[key])
    return {job.scenario: scenarios[job.scenario] for job in jobs}


def name_variants(jobs: Sequence[JobRecord]) -> dict[tuple[str, str], Variant]:
    """Each method by its name and identity."""
    by_name: dict[str, dict[str, MethodRecord]] = defaultdict(dict)
    for job in jobs:
        for name, record in job.methods.items():
            by_name[name][record.identity] = record
    variants = {}
    for name, records in by_name.items():
        settings = {identity: flatten(record.settings) for identity, record in records.items()}
        keys = dict.fromkeys(key for item in settings.values() for key in item)
        factors = _factors(
            {
                identity: {key.removeprefix("estimator."): item.get(key, "default") for key in keys}
                for identity, item in settings.items()
            }
        )
        for identity, label in _labels(name, factors).items():
            variants[name, identity] = Variant(label, name, factors[identity], records[identity])
    return variants
