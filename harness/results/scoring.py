"""Stored predictions, scored: a row for each evaluation, and one for each gap in the work."""

import json
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..core.choices import Choices
from ..core.method import Role
from ..core.metric import Metric
from ..core.predictions import Predictions, clinical_roles
from ..core.records import (
    ALL_STUDIES,
    Answers,
    Failed,
    Finished,
    JobRecord,
    PlannedFit,
    PlanRecord,
    RandomSets,
    Truth,
)
from ..errors import counted
from ..metrics import accuracy
from ..running.migrations import with_model_directions
from ..running.store import Damaged, Store
from .scenarios import Scenario, Variant, name_scenarios, name_variants

_LEADING = ["replicate", "method", "train", "test", "n_test", "uses_test_cohort", "fit_seconds"]
_TRAILING = ["internal_accuracy", "n_genes", "tuned", "fallback", "seed"]
RESERVED = {"scenario", *_LEADING, *_TRAILING}
UNFINISHED = ("failed", "damaged", "missing")


class _Unit(NamedTuple):
    """A method in one replicate. Its mean counts only if all its fits finished."""

    scenario: str
    replicate: int
    method: str


@dataclass(frozen=True)
class TestedModel:
    """One fit: what it chose, and its predictions in each of its test studies."""

    scenario: str
    replicate: int
    method: str
    train: str
    choices: Choices
    true_genes: Sequence[str] | None
    random: Mapping[str, RandomSets] = field(default_factory=dict)  # by test study
    tests: dict[str, Predictions] = field(default_factory=dict)


class _Copy(NamedTuple):
    store: Store
    plan: PlanRecord | Damaged | None


@dataclass
class Results:
    """What some jobs asked for, as far as their stores hold it."""

    metrics: Mapping[str, Metric]
    scenarios: dict[str, Scenario] = field(default_factory=dict)
    predictions: list[Predictions] = field(default_factory=list)  # one for each row of `table`
    models: list[TestedModel] = field(default_factory=list)
    _rows: list[dict[str, Any]] = field(default_factory=list)
    _within_study: list[dict[str, Any]] = field(default_factory=list)
    _gaps: list[tuple[Any, ...]] = field(default_factory=list)

    @classmethod
    def load(
        cls,
        jobs: Sequence[tuple[Store, JobRecord]],
        metrics: Mapping[str, Metric],
        only: Container[str] | None = None,
    ) -> "Results":
        """With `only`, just the scenarios of those digests, under the names they have among all."""
        scenarios = name_scenarios([job for _, job in jobs])
        variants = name_variants([job for _, job in jobs])
        jobs = [(store, job) for store, job in jobs if only is None or job.scenario in only]
        results = cls(metrics, {scenarios[j.scenario].name: scenarios[j.scenario] for _, j in jobs})
        started = {store: store.started_replicates() for store in {store for store, _ in jobs}}
        # Several jobs or folders may hold the same work. It counts once, from the fullest copy.
        copies: dict[_Unit, list[_Copy]] = defaultdict(list)
        asked: dict[tuple[str, str], list[range]] = defaultdict(list)
        for store, job in jobs:
            scenario = scenarios[job.scenario]
            scenario.replicates.update(job.replicates)
            methods = [variants[name, method.identity] for name, method in job.methods.items()]
            for variant in methods:
                scenario.methods[variant.label] = variant
                asked[scenario.name, variant.label].append(job.replicates)
            for replicate in (r for r in started[store].get(job.key, ()) if r in job.replicates):
                plan = store.plan(job.key, replicate)
                if isinstance(plan, PlanRecord):
                    scenario.note_data(replicate, plan)
                for variant in methods:
                    copies[_Unit(scenario.name, replicate, variant.label)].append(
                        _Copy(store, plan)
                    )
        order = {name: position for position, name in enumerate(results.scenarios)}
        for unit in sorted(copies, key=lambda unit: (order[unit.scenario], unit.replicate)):
            results._add(unit, copies[unit])
        results._note_unstarted(asked, list(copies))
        return results

    def in_role(self, *roles: Role) -> frozenset[str]:
        """The labels of those methods."""
        methods = (each for s in self.scenarios.values() for each in s.methods.values())
        return frozenset(method.label for method in methods if method.record.role in roles)

    def only(self, names: Container[str]) -> "Results":
        """Those of some scenarios."""
        is_kept = [row["scenario"] in names for row in self._rows]
        return Results(
            self.metrics,
            {name: scenario for name, scenario in self.scenarios.items() if name in names},
            list(compress(self.predictions, is_kept)),
            [model for model in self.models if model.scenario in names],
            list(compress(self._rows, is_kept)),
            [row for row in self._within_study if row["scenario"] in names],
            [gap for gap in self._gaps if gap[0] in names],
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows of results.csv."""
        measured = dict.fromkeys([*self.metrics, *(key for row in self._rows[:1] for key in row)])
        columns = ["scenario", *_LEADING, *(c for c in measured if c not in RESERVED), *_TRAILING]
        table = pd.DataFrame(self._rows, columns=columns)
        settings = {
            name: s.job.parameters
            | {k: v for k, v in s.factors.items() if k.startswith("protocol")}
            for name, s in self.scenarios.items()
        }
        for position, key in enumerate(dict.fromkeys(k for s in settings.values() for k in s), 1):
            values = {name: _cell(each.get(key)) for name, each in settings.items()}
            column = f"data.{key}" if key in table else key
            table.insert(position, column, table["scenario"].map(values))
        swept = {n: m.factors for s in self.scenarios.values() for n, m in s.methods.items()}
        for key in dict.fromkeys(key for factors in swept.values() for key in factors):
            values = {label: _cell(factors.get(key)) for label, factors in swept.items()}
            table[f"method.{key}"] = table["method"].map(values)
        return table

    @cached_property
    def predictions_by_test(self) -> dict[tuple[str, int, str, str], list[Predictions]]:
        """Those of each model, by scenario, replicate, method and test study."""
        grouped = defaultdict(list)
        for row, predictions in zip(self._rows, self.predictions, strict=True):
            grouped[row["scenario"], row["replicate"], row["method"], row["test"]].append(
                predictions
            )
        return dict(grouped)

    @cached_property
    def within_study(self) -> pd.DataFrame:
        """Cross-validation within single studies. It is kept apart: it tests on no new study."""
        return pd.DataFrame(self._within_study, columns=["scenario", *_LEADING, *self.metrics])

    @cached_property
    def gaps(self) -> pd.DataFrame:
        """By kind: failed, damaged and missing work, studies skipped by design, and warnings."""
        columns = [*_Unit._fields, "study", "kind", "reason", "traceback"]
        return pd.DataFrame(self._gaps, columns=columns)

    @property
    def unfinished(self) -> pd.DataFrame:
        return self.gaps[self.gaps["kind"].isin(UNFINISHED)]

    def _note_unstarted(
        self, asked: Mapping[tuple[str, str], Sequence[range]], units: Sequence[_Unit]
    ) -> None:
        started = defaultdict(set)
        for unit in units:
            started[unit.scenario, unit.method].add(unit.replicate)
        for (scenario, method), ranges in asked.items():
            if waiting := set().union(*ranges) - started[scenario, method]:
                reason = f"{counted(len(waiting), 'replicate')} not started"
                self._gap(_Unit(scenario, min(waiting), method), ALL_STUDIES, "missing", reason)

    def _add(self, unit: _Unit, copies: Sequence[_Copy]) -> None:
        variant = self.scenarios[unit.scenario].methods[unit.method]
        plan = next((copy.plan for copy in copies if isinstance(copy.plan, PlanRecord)), None)
        if plan is None:
            self._gap(unit, ALL_STUDIES, "damaged", "its plan cannot be read")
            return
        for skip in (skip for skip in plan.skipped if skip.method == variant.name):
            self._gap(unit, skip.study, "skipped", skip.reason)
        for fit in (fit for fit in plan.fits if fit.method == variant.name):
            stored = [store.fit(fit.key, plan.sizes(fit)) for store in {c.store for c in copies}]
            record = max(stored, key=lambda each: (isinstance(each, Finished), each is not None))
            train = "+".join(fit.train)
            match record:
                case Finished():
                    self._add_fit(unit, variant, plan, fit, record)
                case Failed(error, trace):
                    self._gap(unit, train, "failed", error, trace)
                case Damaged(reason):
                    self._gap(unit, train, "damaged", f"its file cannot be read: {reason}")
                case None:
                    self._gap(unit, train, "missing", "not finished")

    def _add_fit(
        self, unit: _Unit, variant: Variant, plan: PlanRecord, fit: PlannedFit, record: Finished
    ) -> None:
        train, job = "+".join(fit.train), self.scenarios[unit.scenario].job
        details = with_model_directions(record.details, variant.record, job.outcome)
        choices, internal = Choices.from_description(details), np.nan
        for warning in record.warnings:
            self._gap(unit, train, "warning", warning)
        if record.internal is not None and accuracy.suits(job.outcome):
            internal = accuracy(_predictions(record.internal.truth, record.internal.answers))
        common = unit._asdict() | {
            "train": train,
            "uses_test_cohort": variant.record.uses_test_cohort,
            "fit_seconds": record.seconds,
            "internal_accuracy": internal,
            "n_genes": np.nan if choices.genes is None else len(choices.genes),
            "tuned": "" if choices.tuned is None else _cell(choices.tuned),
            "fallback": choices.fallback,
            "seed": job.seed,
        }
        model = TestedModel(*unit, train, choices, plan.true_genes, record.random)
        if not fit.within_study:
            self.models.append(model)
        for test in fit.tests:
            predictions = _predictions(
                plan.tests[test], record.tests[test], details, plan.true_genes
            )
            roles = clinical_roles(plan.tests[test].clinical_table, job.covariates, job.subgroups)
            predictions = replace(predictions, **roles)
            row = common | {"test": test, "n_test": len(predictions.labels)}
            if coverage := choices.coverage.get(test):
                predictions = replace(predictions, has_cutoff=coverage.has_cutoff)
                row["n_genes"] = coverage.used
            for name in self.metrics:
                row |= self._score(name, predictions, unit, test)
            if fit.within_study:
                self._within_study.append(row)
            else:
                self._rows.append(row)
                self.predictions.append(predictions)
                model.tests[test] = predictions

    def _score(
        self, name: str, predictions: Predictions, unit: _Unit, test: str
    ) -> dict[str, float]:
        metric = self.metrics[name]
        try:
            value = metric(predictions)
            return {name: value, **(metric.columns(predictions) if metric.columns else {})}
        except (Exception, SystemExit) as error:  # a user's metric
            self._gap(unit, test, "failed", f"Metric {name}: {type(error).__name__}: {error}")
            return {name: np.nan}

    def _gap(self, unit: _Unit, study: str, kind: str, reason: str, trace: str = "") -> None:
        self._gaps.append((*unit, study, kind, reason, trace))


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _predictions(
    truth: Truth,
    answers: Answers,
    details: Mapping[str, Any] | None = None,
    true_genes: Sequence[str] | None = None,
) -> Predictions:
    patients = None if truth.patients is None else np.unique(truth.patients, return_inverse=True)[1]
    outputs, votes = answers.outputs(), answers.vote_table()
    return Predictions(
        truth.y(),
        *outputs,
        details or {},
        true_genes,
        patients,
        votes,
        np.array(truth.samples, object),
    )
