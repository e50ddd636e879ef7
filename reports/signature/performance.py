"""The blocks that show how a signature did, for its own page and for a validation's."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from ...harness.core.outcome import Survival, TwoClasses
from ...harness.metrics import BUILT_IN
from ...harness.signatures.performance import Performance
from ...harness.stats.intervals import Interval
from ..charts import outcomes as outcome_charts
from ..charts import signatures as signature_charts
from ..comparison.common import capitalised
from ..comparison.outcomes import confusion_matrix
from ..page.blocks import Block, Picture, Table, Terms, Text, with_interval

_MOST_PANELS = 12
_MAIN = (
    "youden", "sensitivity", "specificity", "balanced_accuracy", "auc", "c_index", "hazard_ratio",
)  # fmt: skip
_FURTHER = ("ppv", "npv", "accuracy", "brier", "log_loss")
_TERMS = {
    "ppv": ("PPV", "the share of those called cases who are cases"),
    "npv": ("NPV", "the share of those called controls who are controls"),
    "hazard_ratio": ("Hazard ratio", "for one standard deviation of the score: 1 is guessing"),
} | {
    name: (capitalised(metric.title or name.replace("_", " ")), metric.about)
    for name, metric in BUILT_IN.items()
}


def _shown(performance: Performance, metrics: tuple[str, ...]) -> pd.DataFrame:
    def cells(intervals: Mapping[str, Interval]) -> dict[str, str]:
        names = [name for name in metrics if name in intervals]
        return {_TERMS[name][0]: with_interval(*intervals[name], digits=2) for name in names}

    rows = [
        {"Tested on": name, "Samples": f"{len(p.labels):,}", **cells(performance.intervals[name])}
        for name, p in performance.studies.items()
    ]
    if len(rows) > 1:
        rows.append({"Tested on": "Mean", **cells(performance.means)})
    return pd.DataFrame(rows).fillna("")


def performance_table(performance: Performance) -> Table:
    caption = "Each study was called by the same method trained without it (95% intervals)."
    if performance.is_locked:
        caption = "Each study was called by the locked signature (95% intervals)."
    elif lone := performance.cross_validated:
        caption = (
            f"{lone}, the one training study, was cross-validated (95% intervals). That says "
            "nothing of other studies, where results are usually worse."
        )
    return Table("performance", caption, _shown(performance, _MAIN), performance.table())


def performance_blocks(performance: Performance) -> Iterator[Block]:
    if not performance.studies:
        return
    outcome, studies = performance.outcome, dict(list(performance.studies.items())[:_MOST_PANELS])
    yield performance_table(performance)
    if not isinstance(outcome, Survival):
        yield Table(
            "further",
            _further_caption(performance),
            _shown(performance, _FURTHER).drop(columns="Samples"),
        )
    measured = next(iter(performance.intervals.values()))
    yield Terms(dict(_TERMS[name] for name in (*_MAIN, *_FURTHER) if name in measured))
    if len(studies) < len(performance.studies):
        yield Text(f"The figures show the first {len(studies)} studies.", "note")
    if isinstance(outcome, Survival):
        caption = (
            "Kaplan–Meier curves of the two risk groups. High risk is a score above the median of "
            "the training samples. Ticks are censored times. Time is in each study's own unit."
        )
        yield Picture("kaplan-meier", caption, partial(outcome_charts.survival_curves, studies))
        return
    names = outcome.call_names
    draw = partial(signature_charts.scores_by_class, studies, names)
    yield Picture("scores", "Each sample's score, by its true class.", draw)
    yield from _confusion(performance)
    mixed = {name: p for name, p in studies.items() if np.ptp(p.labels) > 0}
    if mixed and isinstance(outcome, TwoClasses):
        curves = {name: {"signature": p} for name, p in mixed.items()}
        draw = partial(outcome_charts.roc_curves, curves)
        caption = "ROC curves: what every possible cut-off would give."
        yield Picture("roc", caption, draw, outcome_charts.roc_points(curves))
        draw = partial(signature_charts.precision_recall_curves, mixed)
        yield Picture(
            "precision-recall", "Precision–recall curves, at each study's prevalence.", draw
        )
    if mixed and "brier" in measured:
        points = signature_charts.calibration_points(mixed)
        label = "Share of cases" if isinstance(outcome, TwoClasses) else "Share of right calls"
        caption = (
            "Calibration: the probabilities against what was true, with each study's classes "
            "weighted to be equally common."
        )
        draw = partial(signature_charts.calibration_curves, points, label)
        yield Picture("calibration", caption, draw, points)


def _further_caption(performance: Performance) -> str:
    parts = ["Further measures."]
    if isinstance(performance.outcome, TwoClasses):
        share = performance.prevalence
        where = f"a prevalence of {share:g}" if share else "each study's own share of cases"
        parts.append(f"The predictive values hold for {where}.")
    if not performance.is_locked:
        parts.append("The probabilities were calibrated on these same held-out scores.")
    return " ".join(parts)


def _confusion(performance: Performance) -> Iterator[Block]:
    names = performance.outcome.call_names
    matrices = {study: confusion_matrix([p], names) for study, p in performance.studies.items()}
    rows = [
        [study, true, *(f"{count:,.0f}" for count in counts)]
        for study, matrix in matrices.items()
        for true, counts in zip(names, matrix.to_numpy(), strict=True)
        if counts.any()
    ]
    shown = pd.DataFrame(rows, columns=["Tested on", "Truly", *(f"Called {n}" for n in names)])
    yield Table(
        "confusion", "The confusion table: samples by true class and call.", shown, n_keys=2
    )


def size_blocks(by_size: Mapping[int, Performance], chosen: int) -> Iterator[Block]:
    titles = {metric: _TERMS[metric][0] for metric in ("youden", "auc")}
    table = pd.DataFrame(
        {"n_genes": size}
        | {
            f"{metric}{ending}": value
            for metric in titles
            for ending, value in zip(("", "_low", "_high"), each.means[metric], strict=True)
        }
        for size, each in by_size.items()
    )
    caption = (
        "Held-out performance against the number of genes, which each fold chose anew. The best "
        "size here looks better than it will in a new study."
    )
    draw = partial(signature_charts.size_curves, table, titles, chosen)
    yield Picture("panel-size", caption, draw, table)
    yield size_table(by_size)


def size_table(by_size: Mapping[int, Performance]) -> Table:
    rows = [
        [str(size), *(with_interval(*each.means[m], digits=2) for m in ("youden", "auc"))]
        for size, each in by_size.items()
    ]
    shown = pd.DataFrame(rows, columns=["Genes", "Youden", "AUC"])
    return Table(
        "panel-size",
        "Held-out means by panel size, each at its own cut-off (95% intervals).",
        shown,
    )
