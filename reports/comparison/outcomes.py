"""What only some outcomes have: ROC curves, confusion matrices, or survival curves."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import pandas as pd

from ...harness.core.outcome import SeveralClasses, Survival, TwoClasses
from ...harness.results.by_study import (
    by_test,
    confusion_counts,
    right_calls_by_class,
    survival_table,
)
from ...harness.results.models import first_replicate
from ...harness.results.scenarios import Scenario
from ...harness.results.scoring import TestedModel
from ...harness.stats.curves import roc_points, survival_points
from ..charts.outcomes import confusion_matrices, roc_curves, survival_curves
from ..charts.styles import Styles
from ..page.blocks import Block, Picture, Section, Table
from ..page.wording import first_of, with_interval
from .common import Material, detailed_scenarios, drawn_scenarios, first_replicate_of, marked

_MAX_PANELS = 12
_MAX_CURVES = 5

_ByMethod = Mapping[str, Sequence[TestedModel]]  # the best method first


def outcome_section(material: Material) -> Section:
    comparison, blocks = material.comparison, list[Block]()
    title, scenarios, make_blocks = {
        TwoClasses: ("ROC curves", drawn_scenarios, partial(_roc_blocks, material.styles)),
        SeveralClasses: ("Confusion", detailed_scenarios, partial(_confusion_blocks)),
        Survival: ("Risk groups", detailed_scenarios, partial(_survival_blocks)),
    }[comparison.kind]
    for scenario, suffix in scenarios(comparison):
        methods = {
            marked(comparison, method): models
            for method, models in first_replicate(comparison, scenario).items()
            if all(p.has_cutoff for model in models for p in model.tests.values())
        }
        if methods:
            blocks += make_blocks(scenario, methods, suffix)
    return Section(title, blocks, is_folded=True)


def _roc_blocks(
    styles: Styles, scenario: Scenario, methods: _ByMethod, suffix: str
) -> Iterator[Block]:
    if scenario.simulated and suffix:  # One replicate says little of a sweep.
        return
    drawn = {method: by_test(models) for method, models in list(methods.items())[:_MAX_CURVES]}
    tests = sorted({test for studies in drawn.values() for test in studies})
    studies = {
        test: {method: each[test] for method, each in drawn.items() if test in each}
        for test in tests[: 2 * _MAX_PANELS]
    }
    if (points := roc_points(studies)).empty:
        return
    which = f"the best {len(drawn)} methods" if len(methods) > len(drawn) else "the methods"
    subject = first_replicate_of(scenario)
    caption = (
        f"{subject}: ROC curves of {which} in each test study that has both classes. A mark is the "
        "cut-off from training. A high curve whose mark is far from the top left corner means that "
        "the order carries over, and the cut-off does not."
    ) + first_of(len(studies), len(tests), "studies")
    if any(len(models) > 1 for each in studies.values() for models in each.values()):
        caption += " A method with several models has their mean curve."
    draw, data = partial(roc_curves, points, styles), points.assign(scenario=scenario.name)
    yield Picture(f"roc{suffix}", caption, draw, data, subject)


def _confusion_blocks(scenario: Scenario, methods: _ByMethod, suffix: str) -> Iterator[Block]:
    classes = list(scenario.outcome.call_names)
    best = next(iter(methods))
    subject = first_replicate_of(scenario)
    counts = confusion_counts(methods, classes).assign(scenario=scenario.name)
    studies = list(counts[counts["method"] == best].groupby("test"))
    matrices = {
        test: rows.pivot(index="true", columns="called", values="samples").loc[classes, classes]
        for test, rows in studies[:_MAX_PANELS]
    }
    caption = (
        f"{subject}: the calls of {best} in each test study. A cell counts samples, and its shade "
        "is their share of the true class. The CSV has every method's."
    ) + first_of(len(matrices), len(studies), "studies")
    draw = partial(confusion_matrices, matrices)
    yield Picture(f"confusion{suffix}", caption, draw, counts, f"{subject}: {best}")
    recalls = right_calls_by_class(counts)
    rows = [
        [method, *(f"{row.right:.4g} of {row.samples:.0f}" for row in each.itertuples())]
        for method, each in recalls.groupby("method", sort=False)
    ]
    caption = f"{subject}: the right calls in each class, over all test studies."
    shown = pd.DataFrame(rows, columns=["Method", *classes])
    yield Table(f"confusion{suffix}", caption, shown, recalls.assign(scenario=scenario.name))


def _survival_blocks(scenario: Scenario, methods: _ByMethod, suffix: str) -> Iterator[Block]:
    (best, models), subject = next(iter(methods.items())), first_replicate_of(scenario)
    studies = by_test(models)
    first_models = {test: each[0] for test, each in studies.items()}
    which = " (its first model)" if any(len(each) > 1 for each in studies.values()) else ""
    points = survival_points(dict(list(first_models.items())[:_MAX_PANELS]))
    caption = (
        f"{subject}: Kaplan–Meier curves of the risk groups of {best}{which} in each test study. "
        "High risk is a score above the median of the training samples. Ticks are censored times; "
        "under each axis are the numbers at risk. Time is in the study's own unit."
    ) + first_of(_MAX_PANELS, len(studies), "studies")
    data = points.assign(scenario=scenario.name, method=best)
    draw = partial(survival_curves, points)
    yield Picture(f"kaplan-meier{suffix}", caption, draw, data, f"{subject}: {best}")
    caption = (
        f"{subject}: {best} in each test study, with 95% intervals. The hazard ratio is for "
        "one standard deviation of the score; results.csv has every method's."
    )
    table = survival_table(models)
    shown = table[["test", "samples", "events"]].set_axis(
        ["Tested on", "Samples", "Events"], axis=1
    )
    for title, name in (("C index", "c_index"), ("Hazard ratio", "hazard_ratio")):
        intervals = table[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        shown[title] = [with_interval(value, low, high, 2) for value, low, high in intervals]
    data = table.assign(scenario=scenario.name, method=best)
    yield Table(f"hazard-ratios{suffix}", caption, shown, data)
