"""The blocks that show how a signature did, for its own page and for a validation's."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from ...harness.core.outcome import Survival, TwoClasses
from ...harness.metrics import BUILT_IN
from ...harness.signatures.performance import Performance, flattened
from ...harness.stats import curves
from ...harness.stats.intervals import Interval
from ..charts.outcomes import roc_curves, survival_curves
from ..charts.signatures import (
    calibration_curves,
    precision_recall_curves,
    scores_by_class,
    size_curves,
)
from ..page.blocks import Block, Picture, Section, Table, Terms
from ..page.wording import capitalised, first_of, with_interval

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
    return Table("performance", caption, _shown(performance, _MAIN), _numbers(performance))


def main_figure(performance: Performance) -> Iterator[Picture]:
    """Risk groups, or each sample's score."""
    outcome, (studies, which) = performance.outcome, _drawn(performance)
    if studies and isinstance(outcome, Survival):
        caption = (
            "Kaplan–Meier curves of the two risk groups. High risk is a score above the median of "
            "the training samples. Ticks are censored times. Time is in each study's own unit."
        )
        points = curves.survival_points(studies)
        yield Picture("kaplan-meier", caption + which, partial(survival_curves, points), points)
    elif studies:
        label, line = "Score", "The line is the cut-off."
        if not isinstance(outcome, TwoClasses):
            label, line = "Lead of the true class", "Samples above the line are called rightly."
        samples = pd.concat(
            pd.DataFrame(
                {"test": name, **outcome.truth(p.labels), "score": curves.true_class_leads(p)}
            )
            for name, p in studies.items()
        )
        draw = partial(scores_by_class, samples, outcome.call_names, label)
        yield Picture("scores", f"Each sample's score, by its true class. {line}{which}", draw)


def _drawn(performance: Performance) -> tuple[curves.ByStudy, str]:
    """The studies that figures have room for, and what their captions must say of that."""
    studies = list(performance.studies.items())
    return dict(studies[:_MOST_PANELS]), first_of(_MOST_PANELS, len(studies), "studies")


def performance_sections(performance: Performance) -> list[Section]:
    if not performance.studies:
        return []
    measured = next(iter(performance.intervals.values()))
    main, further = (
        Terms(dict(_TERMS[name] for name in names if name in measured))
        for names in (_MAIN, _FURTHER)
    )
    sections = [Section("Performance", [performance_table(performance), main])]
    if not isinstance(performance.outcome, Survival):
        shown = _shown(performance, _FURTHER).drop(columns="Samples")
        table = Table("further", _further_caption(performance), shown, _numbers(performance))
        blocks = [table, further, *_confusion(performance), *_curves(performance)]
        sections.append(Section("Further measures and curves", blocks, is_folded=True))
    return sections


def _numbers(performance: Performance) -> pd.DataFrame:
    """The rows that a table shows: the studies, and their mean."""
    table = performance.table()
    if len(table) < 2:
        return table
    return pd.concat([table, pd.DataFrame([{"test": "Mean"} | flattened(performance.means)])])


def _curves(performance: Performance) -> Iterator[Picture]:
    studies, which = _drawn(performance)
    mixed = {name: p for name, p in studies.items() if np.ptp(p.labels) > 0}
    is_two_classes = isinstance(performance.outcome, TwoClasses)
    if mixed and is_two_classes:
        points = curves.roc_points({name: {"signature": [p]} for name, p in mixed.items()})
        caption = "ROC curves: what every possible cut-off would give. The mark is the cut-off."
        yield Picture("roc", caption + which, partial(roc_curves, points), points)
        points = curves.precision_recall_points(mixed)
        caption = (
            "Precision–recall curves, at each study's prevalence. The mark is the cut-off, and the "
            "dotted line is the share of cases, which guessing gets."
        )
        yield Picture(
            "precision-recall", caption + which, partial(precision_recall_curves, points), points
        )
    if mixed and all(p.probabilities is not None for p in mixed.values()):
        points = curves.calibration_points(mixed)
        label = "Share of cases" if is_two_classes else "Share of right calls"
        caption = (
            "Calibration: the probabilities against what was true, in groups of samples with 95% "
            "intervals. Each study's classes are weighted to be equally common. True probabilities "
            "lie on the dotted line."
        )
        yield Picture(
            "calibration", caption + which, partial(calibration_curves, points, label), points
        )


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
    matrices = {
        study: curves.confusion_matrix([p], names) for study, p in performance.studies.items()
    }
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


def _by_size(by_size: Mapping[int, Performance]) -> pd.DataFrame:
    return pd.DataFrame({"n_genes": size} | flattened(each.means) for size, each in by_size.items())


def size_blocks(by_size: Mapping[int, Performance], chosen: int) -> Iterator[Block]:
    titles = {metric: _TERMS[metric][0] for metric in ("youden", "auc")}
    table = _by_size(by_size)
    caption = (
        "Held-out performance against the number of genes, which each fold chose anew. The best "
        "size here looks better than it will in a new study. Whiskers are 95% intervals, and the "
        "red mark is this signature."
    )
    draw = partial(size_curves, table, titles, chosen)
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
        _by_size(by_size),
    )
