"""All the results of one or more requests: a comparison for each kind of outcome."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import pandas as pd

from ..core.predictions import Outputs
from ..core.records import ALL_STUDIES, Request
from ..digests import digest
from ..running.store import Store
from .comparison import Comparison, comparisons_by_outcome
from .overall import Overall
from .scoring import UNFINISHED

_GAP_KINDS = (*UNFINISHED, "left out", "skipped", "fallback", "warning")  # the gravest first
_PREDICTIONS = [
    "scenario",
    "method",
    "replicate",
    "train",
    "test",
    "sample",
    "label",
    "call",
    "score",
]


@dataclass
class RunResults:
    requests: Sequence[Request]
    overalls: Sequence[Overall]

    @classmethod
    def load(
        cls,
        requests: Sequence[tuple[Store, Request]],
        evaluators: Mapping[str, Any],
        baseline: str | None = None,
        metric: str | None = None,
    ) -> Self:
        """Read and score every prediction. The stores are not needed afterwards."""
        comparisons = comparisons_by_outcome(requests, evaluators, baseline, metric)
        for comparison in comparisons:
            comparison.permuted  # noqa: B018 (and so `results`)
        return cls([request for _, request in requests], list(map(Overall, comparisons)))

    @property
    def name(self) -> str:
        return self.requests[0].name

    @property
    def comparisons(self) -> list[Comparison]:
        return [overall.comparison for overall in self.overalls]

    @property
    def lacking(self) -> list[str]:
        """The evaluators that the requests had, and that were not at hand."""
        used = {name for comparison in self.comparisons for name in comparison.evaluators}
        asked = dict.fromkeys(name for request in self.requests for name in request.evaluators)
        return [name for name in asked if name not in used]

    def table(self) -> pd.DataFrame:
        return _stacked(each.results.table for each in self.comparisons)

    def summary(self) -> pd.DataFrame:
        return _stacked(overall.summary for overall in self.overalls)

    def differences(self) -> pd.DataFrame:
        return _stacked(overall.differences for overall in self.overalls)

    def pooled(self) -> pd.DataFrame:
        return _stacked(overall.pooled for overall in self.overalls)

    def nulls(self) -> pd.DataFrame:
        return _stacked(each.nulls for each in self.comparisons)

    def tuning(self) -> pd.DataFrame:
        return _stacked(overall.tuning for overall in self.overalls)

    def question_table(self, name: str) -> pd.DataFrame:
        return _stacked(each.question_tables[name] for each in self.comparisons)

    def predictions(self) -> pd.DataFrame:
        """A row for each model and test sample, in the names of its own scenario's classes."""
        tables = [pd.DataFrame(columns=_PREDICTIONS)]
        for results in (each.results for each in self.comparisons):
            for model in results.models:
                outcome = results.scenarios[model.scenario].outcome
                for test, p in model.tests.items():
                    labels = pd.Index(outcome.stratum_names)[p.strata]
                    keys = model.scenario, model.method, model.replicate, model.train, test
                    columns = dict(zip(_PREDICTIONS, (*keys, p.samples, labels), strict=False))
                    answers = outcome.answers(Outputs(p.calls, p.scores, p.probabilities))
                    table = pd.DataFrame(columns | answers | outcome.truth(p.labels))
                    tables.append(table if p.has_cutoff else table.drop(columns="call"))
        return _stacked(tables)

    @cached_property
    def gaps(self) -> pd.DataFrame:
        """A row for each thing that was not done as asked, the gravest kinds first."""
        parts = [each.results.gaps for each in self.comparisons]
        parts += [gaps for each in self.comparisons for gaps in each.permuted.gaps]
        fallbacks = [
            (m.scenario, m.replicate, m.method, m.train, "fallback", m.choices.fallback, "")
            for each in self.comparisons
            for m in each.results.models
            if m.choices.fallback
        ]
        left_out = [
            (e.source, None, e.method, ALL_STUDIES, "left out", e.reason, "")
            for request in self.requests
            for e in request.left_out
        ]
        untried = [
            (request.name, None, "trials", ALL_STUDIES, "missing", "the sweep has not ended", "")
            for request in self.requests
            if request.is_open
        ]
        others = pd.DataFrame([*fallbacks, *left_out, *untried], columns=parts[0].columns)
        gaps = _stacked([*parts, others])
        return gaps.sort_values(
            "kind", key=lambda kinds: kinds.map(_GAP_KINDS.index), kind="stable"
        )

    @property
    def unfinished(self) -> dict[str, int]:
        """The number of failed, damaged and missing pieces of work, if there are any."""
        kinds = self.gaps["kind"]
        return dict(kinds[kinds.isin(UNFINISHED)].value_counts(sort=False).to_dict())

    def grouped_gaps(self) -> pd.DataFrame:
        """`gaps` counted by kind and reason, with lists of their methods, studies and scenarios."""
        gaps = self.gaps
        # Skips and fallbacks are by design, and alike for a whole family of methods.
        # Methods share a row only if they were skipped on the same studies.
        studies = gaps.groupby(["reason", "method"])["study"].transform(lambda s: str(sorted({*s})))
        group = studies.where(gaps["kind"] == "skipped", "")
        gaps = gaps.assign(group=gaps["method"].where(gaps["kind"] == "failed", group))
        rows = [
            (
                kind,
                reason,
                len(each),
                *(list(each[key].unique()) for key in ("method", "study", "scenario")),
            )
            for (kind, reason, _), each in gaps.groupby(["kind", "reason", "group"], sort=False)
        ]
        return pd.DataFrame(
            rows, columns=["kind", "reason", "count", "methods", "studies", "scenarios"]
        )

    def data_hashes(self) -> pd.DataFrame:
        """The SHA-256 of each file that was read, or a digest of a scenario's simulated values."""
        rows: list[tuple[object, ...]] = []
        for scenario in (s for each in self.comparisons for s in each.results.scenarios.values()):
            files = [("simulated values", digest(sorted(scenario.data_digests.items())))]
            if (audit := scenario.job.audit) is not None:
                files = [file for study in audit.studies for file in study.sha256.items()]
            keys = scenario.name, scenario.job.seed, len(scenario.replicates)
            rows += [(*keys, *file) for file in dict.fromkeys(files)]
        return pd.DataFrame(rows, columns=["Scenario", "Seed", "Replicates", "Data", "SHA-256"])


def _stacked(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Empty tables take no part, so that they add no column and change no type."""
    every = list(tables)
    return pd.concat([table for table in every if len(table)] or every, ignore_index=True)
