"""The blocks that show how a signature did, for its own page and for a validation's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ...harness.core.outcome import Survival, TwoClasses
from ...harness.signatures.measures import RATIOS
from ...harness.signatures.performance import Performance, flattened
from ...harness.stats import curves
from ...harness.stats.evidence import Row
from ..charts.forest import forest
from ..charts.outcomes import roc_curves, survival_curves
from ..charts.signatures import (
    calibration_curves,
    decision_curves,
    precision_recall_curves,
    scores_by_class,
    size_curves,
)
from ..charts.styles import BLUE
from ..page.blocks import Block, Picture, Section, Table, Terms, Text
from ..page.wording import capitalised, first_of, pvalue, with_interval
from ..pooling import ALLOWANCE, EXPLANATION, FOREST_KEY, QUESTIONS, cell, forest_title, named_rows

_MOST_PANELS = 12
_MAIN = (
    "youden", "sensitivity", "specificity", "balanced_accuracy", "auc", "c_index", "hazard_ratio",
    "group_hazard_ratio",
)  # fmt: skip
_FURTHER = ("ppv", "npv", "accuracy", "uno_c", "horizon_auc")
_CALIBRATION = (
    "brier", "log_loss", "calibration_intercept", "calibration_shift", "calibration_slope",
)  # fmt: skip
_BY_SIZE = {"youden": "Youden", "auc": "AUC"}
_SUMMARIES = ("samples", "studies", "further")


def term(performance: Performance, name: str) -> tuple[str, str]:
    """A measure's title, and what it means."""
    if name in RATIOS:
        return RATIOS[name]
    metric = performance.measures[name]
    return capitalised(metric.title or name.replace("_", " ")), metric.about


def digits(name: str) -> int:
    return 3 if name == "brier" else 2


def _table(name: str, caption: str, performance: Performance, wanted: Sequence[str]) -> Table:
    """A row for each study and, with several, for each of the figures over them."""
    names, studies = [each for each in wanted if each in performance.names], performance.studies
    places = [(test, "study", test) for test in studies]
    places += [(QUESTIONS[over], over, "") for over in _SUMMARIES if len(studies) > 1]
    shown, data = [], []
    for label, over, test in places:
        found = {each: performance.interval(each, over, test) for each in names}
        if test or not all(np.isnan(each.value) for each in found.values()):
            cells = {
                term(performance, n)[0]: cell(over, *each, digits(n)) for n, each in found.items()
            }
            shown.append({"Tested on": label} | cells)
            data.append({"test": label} | flattened(found))
    return Table(name, caption, pd.DataFrame(shown), pd.DataFrame(data))


def _terms(performance: Performance, names: Sequence[str]) -> Terms:
    return Terms(dict(term(performance, name) for name in names if name in performance.names))


def performance_table(performance: Performance) -> Table:
    caption = "Each study was called by the same method trained without it (95% intervals)."
    if performance.is_locked:
        caption = "Each study was called by the locked signature (95% intervals)."
    elif lone := performance.cross_validated:
        caption = (
            f"{lone}, the one training study, was cross-validated (95% intervals). That says "
            "nothing of other studies, where results are usually worse."
        )
    table = _table("performance", caption, performance, _MAIN)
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
    return _table("reference", caption, performance, _MAIN)


def participants_table(performance: Performance, endpoints: Mapping[str, str]) -> Table:
    """`endpoints` has the columns that each study's outcome was read from."""
    outcome, table = performance.outcome, performance.table()
    titles = {"test": "Study", "n_test": "Samples", "patients": "Patients"}
    counts = outcome.counts(next(iter(performance.studies.values())).labels)
    titles |= {f"n_{name}": capitalised(name) for name in counts}
    caption = f"Who was tested. {outcome}."
    if isinstance(outcome, Survival):
        titles["median_follow_up"] = "Median follow-up"
        caption = f"Who was tested. {_unit(performance)} Follow-up is by reverse Kaplan–Meier."
    data = table[list(titles)].assign(endpoint=[endpoints.get(test, "") for test in table["test"]])
    shown = data.map(lambda entry: entry if isinstance(entry, str) else _amount(entry))
    shown = shown.set_axis([*titles.values(), "Endpoint"], axis=1)
    return Table(
        "participants", caption, shown if data["endpoint"].any() else shown.iloc[:, :-1], data
    )


def _amount(value: float) -> str:
    return "–" if np.isnan(value) else f"{round(value, 1):,}".removesuffix(".0")


def _unit(performance: Performance) -> str:
    if performance.time_unit:
        return f"Time is in {performance.time_unit}."
    return "Time is in each study's own unit, which `time_unit` in studies.yaml can state."


def main_figure(performance: Performance) -> Iterator[Picture]:
    """Risk groups, or each sample's score."""
    outcome, (studies, which) = performance.outcome, _drawn(performance)
    if studies and isinstance(outcome, Survival):
        caption = (
            "Kaplan–Meier curves of the two risk groups. High risk is a score above the median of "
            f"the training samples. Ticks are censored times. {_unit(performance)}"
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


def performance_sections(performance: Performance, endpoints: Mapping[str, str]) -> list[Section]:
    if not performance.studies:
        return []
    main = [performance_table(performance), _terms(performance, _MAIN), *_forest(performance)]
    sections = [Section("Performance", [*main, participants_table(performance, endpoints)])]
    if isinstance(performance.outcome, Survival):
        return [*sections, Section("Over time", list(_over_time(performance)))]
    further = _table("further", _further_caption(performance), performance, _FURTHER)
    blocks = [
        further,
        _terms(performance, _FURTHER),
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
    rows, title = (
        pd.DataFrame(performance.rows(name), columns=Row._fields),
        term(performance, name)[0],
    )
    if "studies" in set(rows["over"]):
        panels = {forest_title("", rows): named_rows(rows).assign(colour=BLUE)}
        caption = (
            f"{title} in each study and over them, with 95% intervals. {FOREST_KEY} τ² is on the "
            "logit scale, and the line marks guessing."
        )
        yield Picture("forest", caption, partial(forest, panels, title, 0.5, (0, 1)), rows)
        is_widened = not performance.is_locked and performance.cross_validated is None
        yield Text(f"{EXPLANATION} {ALLOWANCE}" if is_widened else EXPLANATION, "note")


def _over_time(performance: Performance) -> Iterator[Block]:
    caption = "The studies' times seem to be in different units, so there is no horizon."
    if performance.horizon:
        unit = performance.time_unit or "in the studies' unit of time"
        caption = f"The horizon is {performance.horizon:,g} {unit} (95% intervals)."
    caption += " A small p says that the score's hazard ratio changes with time."
    table = _table("over-time", caption, performance, _FURTHER)
    p = performance.table()["proportional_hazards_p"].reindex(table.shown.index)
    table.shown["Proportional hazards, p"] = p.map(pvalue)
    yield replace(table, data=pd.concat([table.data, p], axis=1))
    yield _terms(performance, _FURTHER)


def _probabilities(performance: Performance) -> Iterator[Block]:
    studies, which = _drawn(performance)
    mixed = {name: p for name, p in studies.items() if np.ptp(p.labels) > 0}
    if "brier" not in performance.measures or not mixed:
        return
    share, is_two_classes = performance.prevalence, isinstance(performance.outcome, TwoClasses)
    assumed = f"a prevalence of {share:g}" if share else "that the classes are equally common"
    caption = (
        f"The probabilities assume {assumed}, and the two losses weight the classes to match (95% "
        "intervals)."
    )
    if not performance.is_locked:
        caption += " Each sample's come from a calibration that was fitted without it."
    yield _table("calibration", caption, performance, _CALIBRATION)
    yield _terms(performance, _CALIBRATION)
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


def _by_size(by_size: Mapping[int, Performance]) -> pd.DataFrame:
    return pd.DataFrame(
        {"n_genes": size} | flattened({name: each.interval(name) for name in _BY_SIZE})
        for size, each in by_size.items()
    )


def size_blocks(by_size: Mapping[int, Performance], chosen: int) -> Iterator[Block]:
    table = _by_size(by_size)
    caption = (
        "Held-out performance against the number of genes, which each fold chose anew. The best "
        "size here looks better than it will in a new study. Whiskers are 95% intervals, and the "
        "red mark is this signature."
    )
    draw = partial(size_curves, table, _BY_SIZE, chosen)
    yield Picture("panel-size", caption, draw, table)
    yield size_table(by_size)


def size_table(by_size: Mapping[int, Performance]) -> Table:
    rows = [
        [str(size), *(with_interval(*each.interval(m), digits=2) for m in _BY_SIZE)]
        for size, each in by_size.items()
    ]
    shown = pd.DataFrame(rows, columns=["Genes", *_BY_SIZE.values()])
    return Table(
        "panel-size",
        "Held-out means by panel size, each at its own cut-off (95% intervals).",
        shown,
        _by_size(by_size),
    )
