"""The blocks that show how a signature did, for its own page and for a validation's."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ...harness.core.collection import Preparation
from ...harness.core.outcome import Survival, TwoClasses
from ...harness.errors import listed
from ...harness.signatures.performance import Performance
from ...harness.signatures.verdict import assumption
from ...harness.stats import curves
from ...harness.stats.evidence import Row
from ..charts.forest import forest
from ..charts.outcomes import roc_curves, survival_curves
from ..charts.signatures import (
    calibration_curves,
    decision_curves,
    precision_recall_curves,
    scores_by_class,
)
from ..charts.styles import BLUE
from ..page.blocks import Block, Picture, Section, Table, Text
from ..page.wording import capitalised, first_of, number, pvalue
from ..pooling import ALLOWANCE, EXPLANATION, FOREST_KEY, forest_title, named_rows
from .measures import measures_table, term, terms

_MOST_PANELS = 12
_MAIN = (
    "youden", "sensitivity", "specificity", "balanced_accuracy", "auc", "c_index", "hazard_ratio",
    "group_hazard_ratio",
)  # fmt: skip
_FURTHER = ("ppv", "npv", "accuracy", "uno_c", "horizon_auc")
_CALIBRATION = (
    "brier", "log_loss", "calibration_intercept", "calibration_shift", "calibration_slope",
)  # fmt: skip


def performance_table(performance: Performance) -> Table:
    caption = "Each study was called by the same method trained without it (95% intervals)."
    if performance.is_locked:
        caption = "Each study was called by the locked signature (95% intervals)."
    elif lone := performance.cross_validated:
        caption = (
            f"{lone}, the one training study, was cross-validated (95% intervals, widened because "
            "its folds train each other). That says nothing of other studies, where results are "
            "usually worse."
        )
    table = measures_table("performance", caption, performance, _MAIN)
    sizes = pd.Series([len(p.labels) for p in performance.studies.values()])
    table.shown.insert(
        1, "Samples", sizes.map("{:,}".format).reindex(table.shown.index, fill_value="")
    )
    return table


def reference_table(performance: Performance) -> Table:
    caption = (
        "The reference samples under the new cut-off (95% intervals). They set it, so its rates on "
        "other samples will tend to be lower."
    )
    return measures_table("reference", caption, performance, _MAIN)


def _participants(performance: Performance, preparation: Mapping[str, Preparation]) -> Table:
    data = performance.participants()
    facts = [preparation[study] for study in data["study"]]
    caption = (
        "Who was tested. A sample that was read is not tested if it has no outcome or no call, or "
        "is a copy of another. The outcomes are counted in patients."
    )
    if isinstance(performance.outcome, Survival):
        data["median follow-up"] = performance.table()["median_follow_up"]
        caption += f" {_unit(performance)} Follow-up is by reverse Kaplan–Meier."
    else:
        caption += f" {performance.outcome}."
    if all(each.samples_in_file for each in facts):
        data.insert(1, "samples read", [each.samples_in_file for each in facts], True)
    if any(endpoints := [each.endpoint for each in facts]):
        data.insert(data.shape[1], "endpoint's columns", endpoints, True)
    shown = data.map(lambda entry: entry if isinstance(entry, str) else _amount(entry))
    classes = performance.outcome.call_names  # A user's names stay as they are, such as t(8;21).
    shown = shown.rename(columns=lambda name: name if name in classes else capitalised(name))
    return Table("participants", caption, shown, data)


def _amount(value: float) -> str:
    return "–" if np.isnan(value) else f"{round(value, 1):,}".removesuffix(".0")


def _unit(performance: Performance) -> str:
    if performance.time_unit:
        return f"Time is in {performance.time_unit}."
    return "Time is in each study's own unit, which the key time_unit of studies.yaml can state."


def main_figure(performance: Performance) -> Iterator[Picture]:
    """Risk groups, or each sample's score."""
    outcome, (studies, which) = performance.outcome, _drawn(performance)
    if studies and isinstance(outcome, Survival):
        caption = (
            "Kaplan–Meier curves of the two risk groups. High risk is a score above zero, which "
            "is the training samples' median unless the signature was recalibrated. "
            f"Ticks are censored times. {_unit(performance)}"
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


def performance_sections(
    performance: Performance, preparation: Mapping[str, Preparation]
) -> list[Section]:
    if not performance.studies:
        return []
    main = [performance_table(performance), terms(performance, _MAIN), *_forest(performance)]
    sections = [Section("Performance", [*main, _participants(performance, preparation)])]
    if isinstance(performance.outcome, Survival):
        return [
            *sections,
            Section("Over time", [over_time_table(performance), terms(performance, _FURTHER)]),
        ]
    further = measures_table("further", _further_caption(performance), performance, _FURTHER)
    blocks = [
        further,
        terms(performance, _FURTHER),
        *_confusion(performance),
        *_curves(performance),
    ]
    return [
        *sections,
        Section("Probabilities", list(_probabilities(performance)), not performance.is_locked),
        Section("Further measures and curves", blocks, is_folded=True),
    ]


def _forest(performance: Performance) -> Iterator[Block]:
    name = performance.outcome.order_metric
    rows = pd.DataFrame(performance.rows(name), columns=Row._fields)
    title = term(performance, name)[0]
    if "studies" in set(rows["over"]):
        panels = {forest_title("", rows): named_rows(rows).assign(colour=BLUE)}
        caption = (
            f"{title} in each study and over them, with 95% intervals. {FOREST_KEY} τ² is on the "
            "logit scale, and the line marks guessing."
        )
        yield Picture("forest", caption, partial(forest, panels, title, 0.5, (0, 1)), rows)
        is_widened = not performance.is_locked and performance.cross_validated is None
        yield Text(f"{EXPLANATION} {ALLOWANCE}" if is_widened else EXPLANATION, "note")


def over_time_table(performance: Performance) -> Table:
    caption = "The studies' times seem to be in different units, so there is no horizon."
    if performance.horizon:
        unit = performance.time_unit or "units of the studies' time"
        caption = f"Performance up to a horizon of {performance.horizon:,g} {unit} (95% intervals)."
        scored = {row.test for row in performance.rows("horizon_auc")}
        if lacking := [test for test in performance.studies if test not in scored]:
            caption += (
                f" The AUC leaves out {listed(lacking)}, where no patient has the event by then, "
                "or none is followed beyond it."
            )
    table = measures_table("over-time", caption, performance, _FURTHER)
    p = performance.table()["proportional_hazards_p"]
    if changing := [test for test, each in zip(performance.studies, p, strict=True) if each < 0.05]:
        table.caption += f" The score's hazard ratio changes with time in {listed(changing)}."
    table.shown["Proportional hazards, p"] = p.map(pvalue).reindex(table.shown.index, fill_value="")
    return replace(table, data=pd.concat([table.data, p], axis=1))


def _probabilities(performance: Performance) -> Iterator[Block]:
    studies, which = _drawn(performance)
    mixed = {name: p for name, p in studies.items() if np.ptp(p.labels) > 0}
    if "brier" not in performance.measures or not mixed:
        return
    is_two_classes = isinstance(performance.outcome, TwoClasses)
    assumed = assumption(performance.prevalence)
    caption = (
        f"The probabilities assume {assumed}, and the two losses weight the classes to match (95% "
        "intervals)."
    )
    caption += f" Guessing has a Brier score of {number(performance.chance('brier'))}."
    if not performance.is_locked:
        caption += " Each sample's come from a calibration that was fitted without it."
    yield measures_table("calibration", caption, performance, _CALIBRATION)
    yield terms(performance, _CALIBRATION)
    points = curves.calibration_points(mixed)
    label = "Share of cases" if is_two_classes else "Share of right calls"
    caption = (
        "Calibration: the probabilities against what was true, in groups of samples with 95% "
        "intervals. The classes are weighted as the probabilities assume. True probabilities lie "
        f"on the dotted line.{which}"
    )
    yield Picture("calibration", caption, partial(calibration_curves, points, label), points)
    if is_two_classes:
        points = curves.decision_points(mixed)
        caption = (
            "Decision curves: the net benefit of treating the patients whose probability reaches a "
            f"threshold, at {_prevalence(performance)}. The signature is of use where it lies "
            f"above both treating all and treating none, which is zero.{which}"
        )
        yield Picture("decision", caption, partial(decision_curves, points), points)


def _prevalence(performance: Performance) -> str:
    share = performance.prevalence
    return f"a prevalence of {share:g}" if share else "each study's own share of cases"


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


def _further_caption(performance: Performance) -> str:
    if not isinstance(performance.outcome, TwoClasses):
        return "Further measures (95% intervals)."
    caption = f"Further measures (95% intervals). PPV and NPV hold at {_prevalence(performance)}."
    if len(performance.studies) > 1:
        caption += (
            " Over the studies they follow from that row's sensitivity and specificity, at a "
            f"prevalence of {performance.summary_prevalence:.2g}."
        )
    return caption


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
