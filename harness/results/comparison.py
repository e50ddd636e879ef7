"""Everything that is computed from a set of results, for the terminal, the report and MLflow."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..core.analysis import Analysis, Finding
from ..core.metric import Metric, as_metric
from ..core.outcome import OUTCOME_KINDS, Outcome
from ..core.records import JobRecord, Request
from ..errors import UserError, unknown
from ..metrics import BUILT_IN
from ..running.store import Store
from ..stats.comparisons import Standing
from ..stats.evidence import Evidence
from .estimates import performance
from .evidence import gather_evidence, paired_differences
from .permutations import NullResults, permutation_tests, score_permutations
from .questions.asking import Findings, findings_by_scenario, stacked_tables
from .scenarios import Scenario, Variant, described, name_variants
from .scoring import RESERVED, Results
from .summary import by_replicate, by_test_study, summarise
from .tuning import Tuning, tunings

DEFAULT_BASELINE = "meta_ktsp"


def split_evaluators(
    evaluators: Mapping[str, Any], outcome: Outcome
) -> tuple[dict[str, Metric], dict[str, Analysis]]:
    """The metrics that suit an outcome (its default ones, if none does), and the analyses."""
    if taken := RESERVED & set(evaluators):
        raise UserError(f"results.csv has a column {taken.pop()!r} already. Rename that evaluator.")
    analyses = {name: e for name, e in evaluators.items() if isinstance(e, Analysis)}
    given = {name: as_metric(name, e) for name, e in evaluators.items() if name not in analyses}
    metrics = {name: metric for name, metric in given.items() if metric.suits(outcome)}
    needed = [name for analysis in analyses.values() for name in getattr(analysis, "metrics", ())]
    for name in [*(() if metrics else outcome.default_metrics), *needed]:
        metrics[name] = metrics.get(name) or _built_in(name, outcome, metrics)
    return metrics, analyses


def _built_in(name: str, outcome: Outcome, others: Mapping[str, Metric]) -> Metric:
    suitable = {key: metric for key, metric in BUILT_IN.items() if metric.suits(outcome)}
    if name not in suitable:
        raise unknown(f"metric for {outcome.title}:", name, {*suitable, *others})
    return as_metric(name, suitable[name])


@dataclass
class Comparison:
    """The jobs of one kind of outcome. Other kinds have other metrics, and are compared apart."""

    jobs: Sequence[tuple[Store, JobRecord]]
    evaluators: Mapping[str, Any]
    chosen_baseline: str | None = None
    chosen_metric: str | None = None
    only: Container[str] | None = None  # the digests of some scenarios, to leave out the rest
    null_jobs: Sequence[tuple[Store, JobRecord]] = ()

    @property
    def kind(self) -> type[Outcome]:
        """The kind of outcome. The classes' names differ between scenarios, so ask those."""
        return type(self._outcome)

    @property
    def _outcome(self) -> Outcome:
        return self.jobs[0][1].outcome

    def offers(self, metric: str | None) -> bool:
        is_built_in = metric in BUILT_IN and BUILT_IN[metric].suits(self._outcome)
        return is_built_in or metric in split_evaluators(self.evaluators, self._outcome)[0]

    def part(self, jobs: Sequence[tuple[Store, JobRecord]]) -> "Comparison":
        """The comparison of some of its jobs, which reads and scores nothing again."""
        digests, part = {job.scenario for _, job in jobs}, replace(self, jobs=jobs)
        scenarios = self.results.scenarios.values()
        part.results = self.results.only({s.name for s in scenarios if s.job.scenario in digests})
        return part

    def short_name(self, scenario: Scenario, without: str | None = None) -> str:
        """A scenario's name, less one factor, and less the source if all have the same."""
        sources = {each.job.source for each in self.results.scenarios.values()}
        factors = described({k: v for k, v in scenario.factors.items() if k != without})
        if without not in scenario.factors and not factors:
            return scenario.name
        is_plain = factors and len(sources) == 1
        return factors if is_plain else f"{scenario.job.source} {factors}".strip()

    def ranked_methods(self, scenario: Scenario) -> list[str]:
        return list(scenario.rows_of(self.ranking)["method"])

    @cached_property
    def results(self) -> Results:
        metrics, chosen = split_evaluators(self.evaluators, self._outcome)[0], self.chosen_metric
        if chosen is not None:
            metrics = {
                chosen: metrics.get(chosen) or _built_in(chosen, self._outcome, metrics)
            } | metrics
        return Results.load(self.jobs, metrics, self.only)

    @property
    def metric(self) -> str:
        """The name of the metric that ranks the methods: the first."""
        return next(iter(self.results.metrics))

    @property
    def measure(self) -> Metric:
        """That metric itself."""
        return self.results.metrics[self.metric]

    @cached_property
    def methods(self) -> dict[str, Variant]:
        return {n: m for s in self.results.scenarios.values() for n, m in s.methods.items()}

    @cached_property
    def baseline(self) -> str:
        wanted = self.chosen_baseline or DEFAULT_BASELINE
        named = [label for label, method in self.methods.items() if wanted in (label, method.name)]
        return (named or list(self.methods))[0]

    @cached_property
    def by_test_study(self) -> pd.DataFrame:
        return by_test_study(self.results)

    @cached_property
    def summary(self) -> pd.DataFrame:
        return summarise(self.by_test_study, list(self.results.metrics))

    @cached_property
    def evidence(self) -> dict[str, Evidence]:
        return gather_evidence(self.results, self.by_test_study, self.metric)

    @cached_property
    def performance(self) -> pd.DataFrame:
        """Each method's own results with their intervals: in each test study, and over them."""
        return performance(self.results, self.by_test_study, self.summary, self.evidence)

    @cached_property
    def permuted(self) -> NullResults:
        return score_permutations(self.results, self.null_jobs)

    @cached_property
    def nulls(self) -> pd.DataFrame:
        return permutation_tests(self.ranking, self.permuted, self.metric, self.measure.sign)

    @cached_property
    def findings(self) -> dict[str, list[Findings]]:
        """The answers to a reviewer's questions, by the name of each scenario that asks any."""
        return findings_by_scenario(self.results, self.ranked_methods)

    @cached_property
    def question_tables(self) -> dict[str, pd.DataFrame]:
        return stacked_tables(self.findings)

    @cached_property
    def tunings(self) -> list[Tuning]:
        if not any(variant.label != variant.name for variant in self.methods.values()):
            return []
        return [
            tuning
            for name, ranking in self.ranking.groupby("scenario", sort=False)
            for tuning in tunings(name, ranking, self.methods, self.evidence.get(name))
        ]

    @cached_property
    def paired(self) -> pd.DataFrame:
        return paired_differences(self.evidence, self.baseline)

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """For each scenario in which some method has a complete result."""
        complete = self.ranking[self.ranking["complete"]]
        return {
            scenario: Standing(self.evidence[scenario], list(methods))
            for scenario, methods in complete.groupby("scenario")["method"]
        }

    @cached_property
    def one_call(self) -> pd.DataFrame:
        """The real test studies in which a method's cut-off gave every patient the same call.

        A method whose scores do not differ, or a study of one class, is no such case.
        """
        results = self.results
        failed = [
            p.has_cutoff
            and np.ptp(p.calls) == 0
            and np.ptp(p.scores, axis=0).any()
            and np.ptp(p.strata) > 0
            for p in results.predictions
        ]
        keys = ["scenario", "method", "test"]
        rows = results.table[keys].assign(failed=np.array(failed, bool))
        real = [name for name, scenario in results.scenarios.items() if not scenario.simulated]
        always = rows[rows["scenario"].isin(real)].groupby(keys, sort=False)["failed"].all()
        return always[always].reset_index()[keys]

    @cached_property
    def analyses(self) -> dict[str, tuple[Analysis, Finding]]:
        analyses = split_evaluators(self.evaluators, self._outcome)[1]
        return {name: (each, _analyse(each, self.results.table)) for name, each in analyses.items()}

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """A row for each scenario and method, best first; incomplete methods come last.

        `replicates` and `tests` count what was asked for. With a metric's name before them, they
        count what its mean rests on.
        """
        keys = ["scenario", "method"]
        tests = self.results.table.drop_duplicates(["scenario", "replicate", "test"])
        n_tests = tests["scenario"].value_counts()
        ranking = pd.DataFrame(
            [
                (
                    order,
                    s.name,
                    label,
                    m.record.uses_test_cohort,
                    len(s.replicates),
                    n_tests.get(s.name, 0),
                )
                for order, s in enumerate(self.results.scenarios.values())
                for label, m in s.methods.items()
            ],
            columns=["order", *keys, "uses_test_cohort", "replicates", "tests"],
        ).set_index(keys)

        def means(metric: str, over: str) -> pd.DataFrame:
            rows = self.summary[(self.summary["metric"] == metric) & (self.summary["over"] == over)]
            return rows.set_index(keys).reindex(ranking.index)

        for metric in self.results.metrics:
            rows = means(metric, "mean")
            ranking[metric], ranking[f"{metric}_se"] = rows["value"].astype(float), rows["se"]
            for count in ("replicates", "tests"):
                ranking[f"{metric}_{count}"] = rows[count].astype(float).fillna(0).astype(int)
        ranking[f"{self.metric}_weighted"] = means(self.metric, "weighted")["value"].astype(float)
        has_all = by_replicate(self.by_test_study, self.metric).groupby(keys)["is_whole"].sum()
        ranking["complete"] = has_all.reindex(ranking.index) == ranking["replicates"]
        ascending = [True, False, self.measure.lower_is_better]
        ranking = ranking.sort_values(
            ["order", "complete", self.metric], ascending=ascending, kind="stable"
        )
        return ranking.drop(columns="order").reset_index()


def _analyse(analysis: Analysis, results: pd.DataFrame) -> Finding:
    try:
        finding = analysis.analyse(results.copy())
        if not isinstance(finding, Finding):
            raise TypeError("analyse() must return a Finding")
    except (Exception, SystemExit) as error:  # A user's analysis must not cost them the report.
        return Finding(pd.DataFrame(), notes=[f"It failed: {type(error).__name__}: {error}"])
    return finding


def comparisons_by_outcome(
    requests: Sequence[tuple[Store, Request]],
    evaluators: Mapping[str, Any],
    baseline: str | None = None,
    metric: str | None = None,
) -> list[Comparison]:
    """A comparison for each kind of outcome in some requests. Most runs have one."""
    every = [(store, job) for store, request in requests for job in request.jobs]
    null_jobs = [(store, job) for store, request in requests for job in request.null_jobs]
    comparisons = []
    for kind in OUTCOME_KINDS:
        if jobs := [(store, job) for store, job in every if job.outcome.kind == kind]:
            wanted = (name for _, job in jobs for name in job.evaluators if name in evaluators)
            chosen = {name: evaluators[name] for name in wanted}
            comparisons.append(Comparison(jobs, chosen, baseline, null_jobs=null_jobs))
    # A metric that is chosen ranks the outcomes that it suits, and must suit one.
    for each in [each for each in comparisons if each.offers(metric)] or comparisons[:1]:
        each.chosen_metric = metric
    labels = {variant.label for variant in name_variants([job for _, job in every]).values()}
    if baseline is not None and baseline not in labels.union(*(job.methods for _, job in every)):
        raise unknown("baseline", baseline, labels)
    return comparisons
