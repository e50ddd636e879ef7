"""One ranking over all the scenarios of a sweep, or all the collections of a suite."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.records import Audit
from ..stats.comparisons import Standing, differences
from ..stats.evidence import Evidence, Studies, StudyResults, Units
from ..stats.intervals import Interval
from .comparison import Comparison
from .evidence import COLUMNS, evidence_in_studies, guessing
from .factors import Sweep
from .families import by_family, standings, stored_families
from .tuning import Tuning, tuning_table, tunings

_POOLED = ("studies", "further")
_ALL = "all"  # in place of a scenario's name


class Parts(NamedTuple):
    untouched: "Overall"
    chosen_on: "Overall"


@dataclass
class Overall:
    comparison: Comparison
    is_part: bool = False  # of a suite

    @cached_property
    def is_suite(self) -> bool:
        """Whether the scenarios are real collections, and more than one."""
        jobs = [scenario.job for scenario in self.comparison.results.scenarios.values()]
        is_real = not any(job.simulated for job in jobs)
        return self.is_part or (is_real and len({job.origin for job in jobs}) > 1)

    @cached_property
    def parts(self) -> Parts | None:
        """The suite's two parts, if methods were chosen on some of its families but not all."""
        jobs = self.comparison.jobs
        parts = [[entry for entry in jobs if entry[1].chosen_on == side] for side in (False, True)]
        if not (self.is_suite and all(parts)):
            return None
        return Parts(*(Overall(self.comparison.part(part), is_part=True) for part in parts))

    @cached_property
    def families(self) -> dict[str, str]:
        """The scenarios that count as one. Outside a suite, each counts by itself."""
        jobs = {name: scenario.job for name, scenario in self.comparison.results.scenarios.items()}
        return stored_families(jobs) if self.is_suite else {name: name for name in jobs}

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """The first metric in each scenario, method and test study, which is "" for their mean.

        `guessing` is what that would score, or NaN if the metric does not say. `one_call` counts
        the test studies in which the cut-off gave every patient the same call.
        """
        comparison, keys = self.comparison, ["scenario", "method", "test"]
        rows = comparison.performance
        rows = rows[(rows["metric"] == comparison.metric) & ~rows["over"].isin(_POOLED)]
        places = list(rows[keys].itertuples(index=False, name=None))
        chances = guessing(comparison.results, comparison.metric)
        one_call = Counter(comparison.one_call.itertuples(index=False, name=None))
        one_call += Counter((scenario, method, "") for scenario, method, _ in one_call)
        table = rows[keys].assign(
            value=rows["estimate"].astype(float),
            se=rows["se"].astype(float),
            low=rows["low"].astype(float),
            high=rows["high"].astype(float),
            guessing=np.array([chances.get((s, test), np.nan) for s, _, test in places], float),
            one_call=np.array([one_call[place] for place in places], int),
        )
        return table.reset_index(drop=True)

    @cached_property
    def means(self) -> pd.DataFrame:
        """The estimates that are over a scenario's test studies."""
        return self.estimates[self.estimates["test"] == ""]

    @cached_property
    def over_all(self) -> pd.DataFrame:
        """Each method's mean over all the scenarios, as value, se, low and high."""
        table = self.ranking.set_index("method")[[self.comparison.metric]].set_axis(
            ["value"], axis=1
        )
        table[["se", "low", "high"]] = np.nan
        if (standing := self.standing) is not None:
            for method in standing.methods:
                error, limits = standing.evidence.error(method), standing.evidence.interval(method)
                table.loc[method, ["se", "low", "high"]] = error, *limits[1:]
        return table

    def interval(self, method: str, scenario: str | None = None) -> Interval:
        """Of a method's mean in one scenario, or over them all."""
        rows = self.over_all if scenario is None else self._means_by_place.loc[scenario]
        return Interval(*rows.loc[method, ["value", "low", "high"]])

    @cached_property
    def _means_by_place(self) -> pd.DataFrame:
        return self.means.set_index(["scenario", "method"])

    @cached_property
    def pooled(self) -> pd.DataFrame:
        """The rows of pooled.csv: over all the scenarios, if there are several, then in each."""
        comparison = self.comparison
        rows = comparison.performance
        rows = rows[rows["over"] != "study"].drop(columns=["test", "weight"])
        if len(comparison.results.scenarios) > 1 and self.standing is not None:
            is_simulated = isinstance(self.evidence, Units)
            whole = self.over_all.dropna(subset="value").rename(columns={"value": "estimate"})
            whole = whole.reset_index().assign(
                scenario=_ALL,
                metric=comparison.metric,
                over="replicates" if is_simulated else "samples",
            )
            rows = pd.concat([whole, rows])[rows.columns]
        return rows.reset_index(drop=True)

    @cached_property
    def against_the_best(self) -> pd.DataFrame:
        """Hsu's comparisons: over all the scenarios, if there are several, and then in each."""
        standings = dict(self.comparison.standings)
        if len(self.comparison.results.scenarios) > 1 and self.standing is not None:
            standings = {_ALL: self.standing} | standings
        rows = [
            (scenario, method, self.comparison.metric, *numbers)
            for scenario, standing in standings.items()
            if standing.against_the_best is not None
            for method, *numbers in standing.against_the_best.itertuples()
        ]
        keys = ["scenario", "method", "metric"]
        return pd.DataFrame(rows, columns=[*keys, "minus_best_other", "low", "high", "may_be_best"])

    @cached_property
    def tunings(self) -> list[Tuning]:
        """Over all the scenarios. In a suite, a family's setting is chosen on the other ones."""
        if len(self.comparison.results.scenarios) < 2 and not self.is_suite:
            return []
        return list(tunings(_ALL, self.ranking, self.comparison.methods, self.evidence))

    @property
    def tuning(self) -> pd.DataFrame:
        """The rows of tuning.csv."""
        return tuning_table([*self.tunings, *self.comparison.tunings], self.comparison.metric)

    @cached_property
    def sweep(self) -> Sweep:
        return Sweep(self.comparison, self.means)

    @cached_property
    def audits(self) -> list[tuple[str, Audit]]:
        """With their sources' names. Scenarios that differ in seed or protocol share one."""
        jobs = [scenario.job for scenario in self.comparison.results.scenarios.values()]
        return list({str(j.audit): (j.source, j.audit) for j in jobs if j.audit}.values())

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Every paired difference from the baseline: over a suite, then in each scenario."""
        comparison = self.comparison
        parts = [part for part in (self.paired, comparison.paired) if len(part)]
        rows = pd.concat(parts, ignore_index=True) if parts else self.paired
        return rows.assign(metric=comparison.metric, baseline=comparison.baseline)

    @property
    def summary(self) -> pd.DataFrame:
        summary, methods = self.comparison.summary, self.comparison.methods
        flags = {label: method.record.uses_test_cohort for label, method in methods.items()}
        return summary.assign(uses_test_cohort=summary["method"].map(flags))

    def values(self, column: str) -> pd.DataFrame:
        """A column of the ranking as a (scenarios, methods) table, for complete results only."""
        ranking = self.comparison.ranking
        values = ranking.assign(value=ranking[column].where(ranking["complete"]))
        return values.pivot(index="scenario", columns="method", values="value").astype(float)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """Means over the families, best first. A mean that would lack a scenario is left empty."""
        comparison, metrics = self.comparison, list(self.comparison.results.metrics)
        columns = [*metrics, f"{comparison.metric}_weighted"]
        means = {c: by_family(self.values(c), self.families).mean(skipna=False) for c in columns}
        counts = [f"{m}_{count}" for m in metrics for count in ("replicates", "tests")]
        grouped = comparison.ranking.groupby("method")
        ranking = pd.DataFrame(means).join(grouped[["replicates", "tests", *counts]].sum())
        ranking["uses_test_cohort"] = grouped["uses_test_cohort"].any()
        ranking["complete"] = ranking[comparison.metric].notna()
        ranking = ranking.join(standings(self._by_family, comparison.measure))
        ranking["one_call"] = (
            comparison.one_call.groupby("method").size().reindex(ranking.index, fill_value=0)
        )
        ranking = ranking.loc[list(comparison.methods)].rename_axis("method").reset_index()
        ascending = comparison.measure.lower_is_better
        return ranking.sort_values(comparison.metric, ascending=ascending, kind="stable")

    @cached_property
    def evidence(self) -> Evidence | None:
        """Replicates for simulations. For real data, the patients of the studies at hand."""
        comparison = self.comparison
        each = list(comparison.evidence.values())
        simulated = {scenario.simulated for scenario in comparison.results.scenarios.values()}
        if len(each) < len(comparison.results.scenarios) or len(simulated) > 1:
            return None
        if self.is_suite:
            return self._these_collections()
        if simulations := [evidence for evidence in each if isinstance(evidence, Units)]:
            # A replicate's scenarios may share random numbers, so it is one unit.
            totals = reduce(add, (evidence.values for evidence in simulations))
            means = totals.dropna(how="all") / len(each)
            chance = float(np.mean([evidence.chance for evidence in each]))
            return Units(comparison.measure, means, chance) if len(means) else None
        labels = {str(scenario.job.outcome) for scenario in comparison.results.scenarios.values()}
        digests = {
            d for s in comparison.results.scenarios.values() for d in s.data_digests.values()
        }
        if len(labels) > 1 or len(digests) > 1:
            return None
        return evidence_in_studies(comparison.results, comparison.by_test_study, comparison.metric)

    @cached_property
    def standing(self) -> Standing | None:
        complete = list(self.ranking.loc[self.ranking["complete"], "method"])
        if self.evidence is None or not complete:
            return None
        return Standing(self.evidence, complete)

    @cached_property
    def paired(self) -> pd.DataFrame:
        """The rows of the table of differences that are over a suite's collections."""
        baseline, rows = self.comparison.baseline, []
        if self.is_suite and self.standing is not None and baseline in self.standing.methods:
            methods = [method for method in self.standing.methods if method != baseline]
            found = differences(Units(self.comparison.measure, self._by_family), methods, baseline)
            rows = [(_ALL, method, "collections", "", *rest, np.nan) for method, *rest in found]
        return pd.DataFrame(rows, columns=COLUMNS)

    def _these_collections(self) -> Studies:
        """Each family as one study. Its collections share patients, so their errors average."""
        methods, members = list(self._by_family.dropna(axis=1)), defaultdict(list)
        for name, evidence in self.comparison.evidence.items() if methods else ():
            if isinstance(evidence, Studies):
                members[self.families[name]].append(evidence.mean(*methods))
        families = {
            family: StudyResults.mean(each, methods, len(each)) for family, each in members.items()
        }
        return Studies(self.comparison.measure, families, train_each_other=False)

    @cached_property
    def _by_family(self) -> pd.DataFrame:
        return by_family(self.values(self.comparison.metric), self.families)
