"""All the questions, asked of each scenario."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ...core.metric import Metric
from ..scenarios import Scenario
from ..scoring import Results, TestedModel
from . import added_value, rivals, subgroups
from .added_value import AddedValue
from .trial import Trial

_COLUMNS = {
    "adjusted": added_value.RATIO_COLUMNS,
    "added-value": added_value.GAIN_COLUMNS,
    "published": rivals.PUBLISHED_COLUMNS,
    "coverage": rivals.COVERAGE_COLUMNS,
    "random": rivals.RANDOM_COLUMNS,
    "subgroups": subgroups.SUBGROUP_COLUMNS,
}


@dataclass
class Findings:
    """The answers in one replicate."""

    trial: Trial
    metrics: Mapping[str, Metric]

    @cached_property
    def added_value(self) -> AddedValue | None:
        return AddedValue(self.trial) if self.trial.scenario.job.covariates else None

    @cached_property
    def random(self) -> dict[str, rivals.RandomRivals]:
        return rivals.random_rivals(self.trial)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By the names of their files. One is empty if its question was not asked."""
        trial, added = self.trial, self.added_value
        return {
            "adjusted": added.adjusted if added else pd.DataFrame(),
            "added-value": added.gains if added else pd.DataFrame(),
            "published": rivals.against_published(trial),
            "coverage": rivals.coverage(trial),
            "random": rivals.random_table(self.random, trial.metric),
            "subgroups": subgroups.within_subgroups(trial, self.metrics),
        }


def findings_by_scenario(
    results: Results, ranked_methods: Callable[[Scenario], Sequence[str]]
) -> dict[str, list[Findings]]:
    """Where anything is asked: for each replicate of a simulation, or the first of real data."""
    gaps = results.unfinished
    unfinished = set(zip(gaps["scenario"], gaps["replicate"], gaps["method"], strict=True))
    finished = defaultdict(list)
    for model in results.models:
        if (model.scenario, model.replicate, model.method) not in unfinished:
            finished[model.scenario].append(model)
    with_random = {model.scenario for model in results.models if model.random}
    found = {}
    for name, scenario in results.scenarios.items():
        has_rivals = any(each.record.role != "trained" for each in scenario.methods.values())
        if has_rivals or scenario.job.covariates or scenario.job.subgroups or name in with_random:
            trials = _trials(scenario, finished[name], ranked_methods(scenario))
            found[name] = [Findings(trial, results.metrics) for trial in trials]
    return found


def _trials(
    scenario: Scenario, models: Sequence[TestedModel], ranked: Sequence[str]
) -> list[Trial]:
    by_replicate: dict[int, dict[str, list[TestedModel]]] = defaultdict(lambda: defaultdict(list))
    for model in models:
        by_replicate[model.replicate][model.method].append(model)
    trials = [
        Trial(scenario, replicate, {method: each[method] for method in ranked if method in each})
        for replicate, each in sorted(by_replicate.items())
    ]
    return trials if scenario.simulated else trials[:1]


def stacked_tables(found: Mapping[str, Sequence[Findings]]) -> dict[str, pd.DataFrame]:
    """Each table over all the scenarios and replicates."""
    stacked, every = {}, [findings for each in found.values() for findings in each]
    for name, columns in _COLUMNS.items():
        parts = [
            each.tables[name].assign(
                scenario=each.trial.scenario.name, replicate=each.trial.replicate
            )
            for each in every
            if len(each.tables[name])
        ]
        table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
        stacked[name] = table.reindex(columns=["scenario", "replicate", *columns])
    return stacked
