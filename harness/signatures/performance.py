"""How well a signature did in labelled studies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .. import metrics
from ..core.metric import Metric
from ..core.outcome import Outcome, Survival, TwoClasses
from ..core.predictions import Predictions, subgroup_levels
from ..running.folds import FOLDS_IN_A_LONE_STUDY
from ..stats import survival
from ..stats.adjusted import Adjustment, adjusted_table, adjustment
from ..stats.evidence import Row, StudyResults, studies_of
from ..stats.intervals import Interval, allowance, predictive_value
from .measures import RATIOS, measures_for

_ONE = ""  # the name of the one method


@dataclass(frozen=True)
class Performance:
    """Some studies' predictions, and every measure of them."""

    outcome: Outcome
    studies: Mapping[str, Predictions]
    is_locked: bool = False  # one model called them all, and none of them trained it
    cross_validated: str | None = None  # the study that was called by its own folds
    prevalence: float | None = None  # for the predictive values; by default each study's own
    horizon: float | None = None  # the time at which survival is judged
    time_unit: str = ""  # if all the studies' times are known to be in it
    _rows: dict[str, list[Row]] = field(default_factory=dict, init=False, compare=False)

    @cached_property
    def measures(self) -> dict[str, Metric]:
        has_probabilities = all(p.probabilities is not None for p in self.studies.values())
        every = measures_for(self.outcome, self.horizon, bool(self.adjustments))
        return {
            name: metric
            for name, metric in every.items()
            if has_probabilities or metric.needs != "probabilities"
        }

    @cached_property
    def adjustments(self) -> dict[str, Adjustment]:
        """For each study, if covariates were given."""
        studies = self.studies.items()
        return {test: adjustment(p.covariates) for test, p in studies if p.covariates is not None}

    @cached_property
    def subgroups(self) -> dict[str, "Performance"]:
        """Within each level, if a column of them was given."""
        found = {}
        for level in subgroup_levels(self.studies.values()):
            parts = {
                test: replace(p.within(level), covariates=None) for test, p in self.studies.items()
            }
            found[level] = replace(self, studies={t: p for t, p in parts.items() if len(p.labels)})
        return found

    @property
    def names(self) -> list[str]:
        """Those of the measures, and of the ratios whose logs are among them."""
        return [*self.measures, *(name for name in RATIOS if f"log_{name}" in self.measures)]

    def rows(self, name: str) -> list[Row]:
        """A measure in each study where it is defined, and then over those studies."""
        if name not in self._rows:
            self._rows[name] = list(self._find_rows(name))
        return self._rows[name]

    def interval(self, name: str, over: str = "samples", test: str = "") -> Interval:
        rows = (row for row in self.rows(name) if (row.over, row.test) == (over, test))
        return next((Interval(row.estimate, row.low, row.high) for row in rows), Interval())

    def in_study(self, name: str, test: str) -> Interval:
        return self.interval(name, "study", test)

    def chance(self, name: str) -> float:
        """What guessing would score, in the mean over the studies."""
        chance, tests = self.measures[name].chance, [r.test for r in self.rows(name) if r.test]
        return (
            float(np.mean([chance(self.studies[t]) for t in tests])) if chance and tests else np.nan
        )

    def beats_guessing(self, name: str, over: str = "samples") -> bool:
        return self.measures[name].is_better(self.interval(name, over), self.chance(name))

    @property
    def reversed_studies(self) -> list[str]:
        """Those in which the order of the scores is significantly worse than guessing."""
        return [r.test for r in self.rows(self.outcome.order_metric) if r.test and r.high < 0.5]

    def _find_rows(self, name: str) -> Iterator[Row]:
        if name in RATIOS:
            for row in self.rows(f"log_{name}"):
                with np.errstate(over="ignore"):
                    value, low, high = np.exp([row.estimate, row.low, row.high])
                yield row._replace(estimate=value, low=low, high=high, se=np.nan)
        elif name in ("ppv", "npv") and (self.prevalence or len(self.studies) > 1):
            yield from self._predictive_values(name)
        else:
            yield from self._measured(name)

    def _measured(self, name: str) -> list[Row]:
        lone, by_study = self.cross_validated, {t: {_ONE: [p]} for t, p in self.studies.items()}
        evidence = studies_of(self.measures[name], by_study, not self.is_locked and lone is None)
        if lone and lone in evidence.studies:
            own = StudyResults.mean(
                [evidence.studies[lone]], [_ONE], allowance(FOLDS_IN_A_LONE_STUDY)
            )
            evidence = replace(evidence, studies={**evidence.studies, lone: own})
        return evidence.rows(_ONE)

    def _predictive_values(self, name: str) -> Iterator[Row]:
        """From the two rates, since a mean of predictive values belongs to no population."""
        if not self.prevalence:
            yield from (
                r._replace(weight=np.nan) for r in self._measured(name) if r.over == "study"
            )
        rates = ("sensitivity", "specificity") if name == "ppv" else ("specificity", "sensitivity")
        share = self.summary_prevalence if name == "ppv" else 1 - self.summary_prevalence
        for row in self.rows(rates[0]):
            if row.over in ("samples", "studies") or (row.over == "study" and self.prevalence):
                hits, rejections = (self.interval(rate, row.over, row.test) for rate in rates)
                yield Row(row.over, row.test, *predictive_value(hits, rejections, share), row.n)

    @property
    def summary_prevalence(self) -> float:
        """That of the predictive values over the studies: by default, of all their samples."""
        labels = np.concatenate([p.labels for p in self.studies.values()])
        return self.prevalence or float(labels.mean())

    def table(self) -> pd.DataFrame:
        """A row for each study, with each measure and the limits of its 95% interval."""
        return pd.DataFrame(
            {"test": test, "n_test": len(p.labels)}
            | flattened({name: self.in_study(name, test) for name in self.names})
            | self._facts[test]
            for test, p in self.studies.items()
        )

    @cached_property
    def _facts(self) -> dict[str, dict[str, Any]]:
        return {test: dict(self._facts_of(p)) for test, p in self.studies.items()}

    def by_subgroup(self) -> pd.DataFrame:
        """Each measure within each level, in each study and over them."""
        rows = [
            (level, name, *row)
            for level, own in self.subgroups.items()
            for name in own.names
            for row in own.rows(name)
        ]
        return pd.DataFrame(rows, columns=["subgroup", "metric", *Row._fields])

    def adjusted(self) -> pd.DataFrame:
        """The rows of adjusted.csv."""
        rows = self.rows("log_adjusted_ratio") if self.adjustments else []
        return adjusted_table(rows, self.adjustments)

    def _facts_of(self, p: Predictions) -> Iterator[tuple[str, Any]]:
        if isinstance(self.outcome, TwoClasses):
            names = ("true_negatives", "false_positives", "false_negatives", "true_positives")
            counts = np.bincount(2 * p.labels + p.calls, minlength=4).tolist()
            yield from zip(names, counts, strict=True)
        yield "patients", p.n_patients()
        yield from ((f"n_{name}", count) for name, count in self.outcome.counts(p.labels).items())
        if isinstance(self.outcome, Survival):
            event, time, risk = metrics.follow_up(p.one_for_each_patient())
            yield "median_follow_up", survival.median_follow_up(event, time)
            yield "horizon", self.horizon or np.nan
            yield "proportional_hazards_p", survival.proportional_hazards_p(event, time, risk)

    def participants(self) -> pd.DataFrame:
        """Each study's samples and patients, and the patients in each class or with an event."""
        rows = []
        for test, p in self.studies.items():
            by_stratum = (p.subset(p.strata == each) for each in np.unique(p.strata))
            labels = np.concatenate([each.one_for_each_patient().labels for each in by_stratum])
            rows.append(
                (test, len(p.labels), p.n_patients(), *self.outcome.counts(labels).values())
            )
        counts = self.outcome.counts(next(iter(self.studies.values())).labels)
        return pd.DataFrame(rows, columns=["study", "samples", "patients", *counts])

    def pooled(self) -> pd.DataFrame:
        """The rows of pooled.csv: each measure over the studies."""
        rows = [
            (name, *row) for name in self.names for row in self.rows(name) if row.over != "study"
        ]
        return pd.DataFrame(rows, columns=["metric", *Row._fields]).drop(columns=["test", "weight"])


def flattened(intervals: Mapping[str, Interval]) -> dict[str, Any]:
    """Three columns for each metric: its value, and its `_low` and `_high` limits."""
    return {
        metric + ending: value
        for metric, interval in intervals.items()
        for ending, value in zip(("", "_low", "_high"), interval, strict=True)
    }
