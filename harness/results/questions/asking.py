"""All the questions, asked of one scenario."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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
        tables = {name: pd.DataFrame(columns=columns) for name, columns in _COLUMNS.items()}
        if added is not None:
            tables |= {"adjusted": added.adjusted, "added-value": added.gains}
        return tables | {
            "published": rivals.against_published(trial),
            "coverage": rivals.coverage(trial),
            "random": rivals.random_table(self.random, trial.metric),
            "subgroups": subgroups.within_subgroups(trial, self.metrics),
        }


@dataclass
class Questions:
    results: Results
    scenario: Scenario
    ranked_methods: Sequence[str]

    @cached_property
    def findings(self) -> list[Findings]:
        """For each replicate of a simulation, or the first of real data, if anything is asked."""
        scenario, results = self.scenario, self.results
        models = [model for model in results.models if model.scenario == scenario.name]
        has_rivals = any(each.record.role != "trained" for each in scenario.methods.values())
        has_columns = scenario.job.covariates or scenario.job.subgroups
        if not (has_rivals or has_columns or any(model.random for model in models)):
            return []
        gaps = scenario.rows_of(results.unfinished)
        unfinished = set(zip(gaps["replicate"], gaps["method"], strict=True))
        finished: dict[int, dict[str, list[TestedModel]]] = defaultdict(lambda: defaultdict(list))
        for model in (m for m in models if (m.replicate, m.method) not in unfinished):
            finished[model.replicate][model.method].append(model)
        trials = [
            Trial(scenario, replicate, {m: each[m] for m in self.ranked_methods if m in each})
            for replicate, each in sorted(finished.items())
        ]
        kept = trials if scenario.simulated else trials[:1]
        return [Findings(trial, results.metrics) for trial in kept]


def stacked_tables(questions: Sequence[Questions]) -> dict[str, pd.DataFrame]:
    """Each table over all the scenarios and replicates."""
    stacked, every = {}, [findings for each in questions for findings in each.findings]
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
