"""How well a signature did in labelled studies: as numbers, and in plain words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from .. import metrics
from ..core.outcome import Outcome, SeveralClasses, Survival, TwoClasses
from ..core.predictions import Predictions
from ..errors import a_few, counted
from ..results.evidence import compare_in_studies
from ..stats.differences import DEPENDENCE, GUESSING, differences
from ..stats.intervals import (
    Interval,
    auc_interval,
    metric_interval,
    predictive_values,
    share_interval,
    two_class_intervals,
)
from .record import Verdict

# Folds train each other's models, as left-out studies do. That multiplies the variance of a metric
# of calls, and of one of scores, by these. A call keeps only part of what two scores share.
_IN_FOLDS = (1.5, DEPENDENCE)
_GOOD_ORDER = 0.75  # an AUC from which a poor Youden index is the cut-off's fault
_ONE_SIDED = 0.9  # the share of patients in one risk group


@dataclass(frozen=True)
class Performance:
    """Some studies' predictions, whose probabilities assume equal classes."""

    outcome: Outcome
    studies: Mapping[str, Predictions]
    is_locked: bool = False  # one model called them all, and none of them trained it
    cross_validated: str | None = None  # the study that was called by its own folds
    prevalence: float | None = None  # for the predictive values; by default each study's own

    @cached_property
    def intervals(self) -> dict[str, dict[str, Interval]]:
        """By study, then by metric."""
        return {
            name: self._measure(p, *(_IN_FOLDS if name == self.cross_validated else (1, 1)))
            for name, p in self.studies.items()
        }

    def _measure(self, p: Predictions, for_calls: float, for_scores: float) -> dict[str, Interval]:
        def normal(*names: str) -> dict[str, Interval]:
            chosen = {name: metrics.BUILT_IN[name] for name in names}
            return {
                name: metric_interval(each, p, for_calls if each.needs == "calls" else for_scores)
                for name, each in chosen.items()
            }

        if isinstance(self.outcome, Survival):
            ratio, *limits = metrics.hazard_ratio_columns(p).values()
            widened = ratio * (np.array(limits) / ratio) ** np.sqrt(for_scores)
            return normal("c_index") | {
                "log_hazard_ratio": Interval(*np.log([ratio, *widened])),
                "hazard_ratio": Interval(ratio, *widened),
            }
        shared = {"accuracy": share_interval(p.calls == p.labels, p.patients, for_calls)}
        if p.probabilities is not None:
            shared |= normal("brier", "log_loss")
        if isinstance(self.outcome, SeveralClasses):
            return normal("balanced_accuracy", "youden", "auc") | shared
        rates = two_class_intervals(p, for_calls) | {"auc": auc_interval(p, for_scores)}
        return rates | predictive_values(p, self.prevalence, for_calls) | shared

    def table(self) -> pd.DataFrame:
        """A row for each study, with each metric and the limits of its 95% interval."""
        return pd.DataFrame(
            {"test": name, "n_test": len(p.labels)}
            | flattened(self.intervals[name])
            | self._counts(p)
            for name, p in self.studies.items()
        )

    def _counts(self, p: Predictions) -> dict[str, int]:
        if isinstance(self.outcome, TwoClasses):
            names = ("true_negatives", "false_positives", "false_negatives", "true_positives")
            counts = np.bincount(2 * p.labels + p.calls, minlength=4).tolist()
            return dict(zip(names, counts, strict=True))
        return {f"n_{name}": count for name, count in self.outcome.counts(p.labels).items()}

    @cached_property
    def means(self) -> dict[str, Interval]:
        """Over the studies at hand. Only the metrics that judge the signature have intervals."""
        by_study = self.intervals
        if len(by_study) < 2:
            return next(iter(by_study.values()), {})
        table = pd.DataFrame([{m: i.value for m, i in each.items()} for each in by_study.values()])
        means = {metric: Interval(mean, np.nan, np.nan) for metric, mean in table.mean().items()}
        means.pop("hazard_ratio", None)
        predictions = {name: {"": [p]} for name, p in self.studies.items()}
        for name in {self.outcome.order_metric, "youden", "balanced_accuracy"} & set(
            table.dropna(axis=1, how="all")
        ):
            metric = metrics.BUILT_IN[name]
            evidence = compare_in_studies(predictions, metric, train_each_other=not self.is_locked)
            if len(evidence.values) == 1:
                means[name] = by_study[evidence.values.index[0]][name]
                continue
            over_guessing = next(differences(evidence, [""], GUESSING, metric))[1:4]
            limits = evidence.values[GUESSING].mean() + np.array(over_guessing)
            means[name] = Interval(*limits.clip(*metric.range))
        return means

    def pooled(self) -> pd.DataFrame:
        """`means` as a table. It is over the samples at hand, so it has no τ² or I²."""
        rows = [(metric, "samples", *mean, np.nan, np.nan) for metric, mean in self.means.items()]
        return pd.DataFrame(
            rows, columns=["metric", "over", "estimate", "low", "high", "tau2", "i2"]
        )

    @property
    def beats_chance(self) -> bool:
        chance = {self.outcome.order_metric: 0.5, "youden": 0}
        return any(name in self.means and self.means[name].low > chance[name] for name in chance)

    def verdict(self) -> Verdict:
        if not self.studies:
            return Verdict("", ["It is untested: there were too few patients to hold any out."])
        return Verdict(self._summary(), list(self._cautions()), self._cutoff_caution())

    def _summary(self) -> str:
        means, outcome = self.means, self.outcome
        # A class's share of right calls needs no other class, but an order does.
        n_studies = len(self.studies)
        if isinstance(outcome, Survival) and len(self._unscored) < n_studies:
            n_studies -= len(self._unscored)
        where = f"In {counted(n_studies, 'study')} that it had not seen"
        if not self.is_locked:
            where = f"In {counted(n_studies, 'study')}, each left out of training"
        if [*self.studies] == [self.cross_validated]:
            where = "In cross-validation within its one study, which says nothing of other studies"
        elif self.cross_validated in self.studies:
            where = (
                f"In {len(self.studies)} studies, of which the one trained on was cross-validated"
            )
        order = means[self.outcome.order_metric].value
        if isinstance(outcome, TwoClasses):
            rates = {outcome.case: means["sensitivity"], outcome.control: means["specificity"]}
            shares = [f"{r.value:.0%} of {name!r}" for name, r in rates.items() if r.value >= 0]
            result = f"it rightly called {' and '.join(shares)} samples"
            result += f" (AUC {order:.2f})" if order >= 0 else ""
        elif np.isnan(order):
            result = "it could not be judged: the samples' outcomes do not differ"
            return " ".join([f"{where}, {result}.", *self._what_limits_it()])
        elif isinstance(outcome, Survival):
            result = (
                f"the patient with the higher score had the earlier event in {order:.0%} of pairs "
                "of patients, where guessing gets 50%"
            )
        else:
            result = (
                f"it rightly called {means['balanced_accuracy'].value:.0%} of a class's samples"
            )
            result += " (the mean over classes)"
        summary = f"{where}, {result}{', on average' * (n_studies > 1)}."
        return " ".join([summary, *self._what_limits_it()])

    @property
    def _unscored(self) -> list[str]:
        """The studies in which the scores' order cannot be judged."""
        metric = self.outcome.order_metric
        return [name for name, each in self.intervals.items() if np.isnan(each[metric].value)]

    def _what_limits_it(self) -> Iterator[str]:
        unscored = self._unscored
        if isinstance(self.outcome, Survival):
            for name in unscored:
                has_event = self.studies[name].labels["event"].any()
                reason = "no patient outlasts one with an event" if has_event else "it has no event"
                yield f"{name} has no C index: {reason}."
        elif len(unscored) == len(self.studies):
            if len({int(p.labels[0]) for p in self.studies.values()}) > 1:
                yield (
                    "But class and study coincide: each study has one class, so telling the "
                    "studies apart would give the same result."
                )
        elif unscored:
            yield f"There is no AUC in {a_few(unscored)}, for want of a second class."

    def _cautions(self) -> Iterator[str]:
        order = self.means[self.outcome.order_metric]
        title = metrics.BUILT_IN[self.outcome.order_metric].title
        if not np.isnan(order.value) and not self.beats_chance:
            yield (
                f"This signature is no better than chance, as far as these samples can show: its "
                f"{title} is {order.value:.2f} ({order.low:.2f} to {order.high:.2f}), and guessing "
                "gets 0.50. Do not rely on its calls."
            )
        orders = {name: each[self.outcome.order_metric] for name, each in self.intervals.items()}
        if backwards := [name for name, each in orders.items() if each.high < 0.5]:
            yield f"The scores run backwards in {a_few(backwards)}. Check the labels and the scale."

    def _cutoff_caution(self) -> str:
        if not (failing := list(filter(self._cutoff_fails, self.studies))):
            return ""
        remedy = "Before use at a new site, check it there with `crossstudy validate`."
        if isinstance(self.outcome, TwoClasses):
            remedy = (
                "At a new site, move it with `crossstudy recalibrate` and about five labelled "
                "samples of each class."
            )
        details = "; ".join(map(self._failure, failing))
        return (
            "The order of the scores carries over, but the cut-off does not: it fails in "
            f"{len(failing)} of {counted(len(self.studies), 'study')}. {details}. {remedy}"
        )

    def _failure(self, name: str) -> str:
        intervals, p = self.intervals[name], self.studies[name]
        commonest = np.bincount(p.calls).argmax()
        return (
            f"{name} has {metrics.BUILT_IN[self.outcome.order_metric].title} "
            f"{intervals[self.outcome.order_metric].value:.2f} yet "
            f"{np.mean(p.calls == commonest):.0%} of it is called "
            f"{self.outcome.call_names[commonest]!r}"
        )

    def _cutoff_fails(self, name: str) -> bool:
        p, order = self.studies[name], self.intervals[name][self.outcome.order_metric]
        if not order.low > 0.5:
            return False
        if isinstance(self.outcome, Survival):
            return bool(np.bincount(p.calls).max() > _ONE_SIDED * len(p.calls))
        # A cut-off that was set for a wanted rate is lopsided by design, so even odds are judged.
        is_movable = p.probabilities is not None and p.scores.ndim == 1
        calls = np.asarray(p.probabilities) > 0.5 if is_movable else p.calls
        youden = metrics.youden(Predictions(p.labels, calls, p.scores))
        # What the best cut-off would give, if the scores were normal with this AUC.
        attainable = 2 * special.ndtr(special.ndtri(order.value) / np.sqrt(2)) - 1
        return bool(order.value >= _GOOD_ORDER and youden < attainable / 2)


def flattened(intervals: Mapping[str, Interval]) -> dict[str, Any]:
    """Three columns for each metric: its value, and its `_low` and `_high` limits."""
    return {
        metric + ending: value
        for metric, interval in intervals.items()
        for ending, value in zip(("", "_low", "_high"), interval, strict=True)
    }
