"""What only some outcomes have: ROC curves, confusion matrices, or survival curves."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from ...harness.core.outcome import SeveralClasses, Survival, TwoClasses
from ...harness.core.predictions import Predictions
from ...harness.metrics import c_index, hazard_ratio_columns
from ...harness.results.comparison import Comparison
from ...harness.results.scenarios import Scenario
from ...harness.stats.intervals import metric_interval
from ..charts import outcomes as outcome_charts
from ..charts.styles import Styles
from ..page.blocks import Block, Picture, Section, Table, with_interval
from .common import Material, detailed_scenarios, drawn_scenarios, marked, ranked_methods, rows_of

_MAX_PANELS = 12
_MAX_CURVES = 5
_ByStudy = Mapping[str, Sequence[Predictions]]


def outcome_section(material: Material) -> Section:
    comparison, blocks = material.comparison, list[Block]()
    title, make_blocks = {
        TwoClasses: ("ROC curves", partial(_roc_blocks, material.styles)),
        SeveralClasses: ("Confusion", partial(_confusion_blocks)),
        Survival: ("Risk groups", partial(_survival_blocks)),
    }[type(comparison.outcome)]
    is_two_classes = isinstance(comparison.outcome, TwoClasses)
    for scenario, suffix in (drawn_scenarios if is_two_classes else detailed_scenarios)(comparison):
        # One replicate's curves say little of a simulated sweep, which has its own figures.
        if not (is_two_classes and scenario.simulated and suffix):
            methods = _predictions(comparison, scenario)
            blocks += make_blocks(scenario, methods, suffix) if methods else []
    return Section(title, blocks)


def _predictions(comparison: Comparison, scenario: Scenario) -> dict[str, _ByStudy]:
    """The first replicate's, by method (best first) and by test study."""
    rows = rows_of(comparison.results.table, scenario)
    rows = rows[rows["replicate"] == rows["replicate"].min()]
    return {
        marked(comparison, method): {
            test: [comparison.results.predictions[row] for row in each.index]
            for test, each in rows[rows["method"] == method].groupby("test")
        }
        for method in ranked_methods(comparison, scenario)
        if method in set(rows["method"])
    }


def _subject(scenario: Scenario) -> str:
    return scenario.name + (", first replicate" if len(scenario.replicates) > 1 else "")


def _roc_blocks(
    styles: Styles, scenario: Scenario, methods: Mapping[str, _ByStudy], suffix: str
) -> Iterator[Block]:
    drawn = list(methods)[:_MAX_CURVES]
    tests = sorted({test for method in drawn for test in methods[method]})
    studies = {
        test: {method: methods[method][test] for method in drawn if test in methods[method]}
        for test in tests[: 2 * _MAX_PANELS]
    }
    which = f"the best {len(drawn)} methods" if len(methods) > len(drawn) else "the methods"
    where = "each test study" if len(studies) == len(tests) else f"{len(studies)} test studies"
    caption = (
        f"{_subject(scenario)}: ROC curves of {which} in {where}. A high curve whose mark is far "
        "from the top left corner means that the order carries over, and the cut-off does not."
    )
    if any(len(models) > 1 for each in studies.values() for models in each.values()):
        caption += " A method with several models has their mean curve."
    draw = partial(outcome_charts.roc_curves, studies, styles)
    data = outcome_charts.roc_points(studies).assign(scenario=scenario.name)
    yield Picture(f"roc{suffix}", caption, draw, data, _subject(scenario))


def confusion_matrix(models: Sequence[Predictions], classes: Sequence[str]) -> pd.DataFrame:
    """Counts of true classes (rows) by calls (columns), as a mean over the models."""
    counts = np.zeros((len(classes), len(classes)))
    for predictions in models:
        np.add.at(counts, (predictions.labels, predictions.calls), 1)
    return pd.DataFrame(counts / len(models), classes, classes)


def _confusion_blocks(
    scenario: Scenario, methods: Mapping[str, _ByStudy], suffix: str
) -> Iterator[Block]:
    classes = scenario.job.outcome.call_names
    matrices = {
        method: {test: confusion_matrix(models, classes) for test, models in studies.items()}
        for method, studies in methods.items()
    }
    counts = pd.DataFrame(
        [
            (method, test, true, called, count)
            for method, studies in matrices.items()
            for test, matrix in studies.items()
            for (true, called), count in matrix.stack().items()
        ],
        columns=["method", "test", "true", "called", "samples"],
    ).assign(scenario=scenario.name)
    best, studies = next(iter(matrices.items()))
    caption = (
        f"{_subject(scenario)}: the calls of {best} in each test study. A cell counts samples, and "
        "its shade is their share of the true class."
    )
    shown = dict(list(studies.items())[:_MAX_PANELS])
    draw, subject = partial(outcome_charts.confusion_matrices, shown), _subject(scenario)
    data = counts[counts["method"] == best]
    yield Picture(f"confusion{suffix}", caption, draw, data, f"{subject}: {best}")
    recalls = [
        [method, *(_right_of_all(sum(each.values()), name) for name in classes)]
        for method, each in matrices.items()
    ]
    caption = (
        f"{_subject(scenario)}: the right calls in each class, over all test studies. The CSV has "
        "every method's matrix in every study."
    )
    yield Table(
        f"confusion{suffix}", caption, pd.DataFrame(recalls, columns=["Method", *classes]), counts
    )


def _right_of_all(matrix: pd.DataFrame, name: str) -> str:
    return f"{matrix.loc[name, name]:.4g} of {matrix.loc[name].sum():.0f}"


def _survival_blocks(
    scenario: Scenario, methods: Mapping[str, _ByStudy], suffix: str
) -> Iterator[Block]:
    best, studies = next(iter(methods.items()))
    first_models = {test: models[0] for test, models in studies.items()}
    which = " (its first model)" if any(len(models) > 1 for models in studies.values()) else ""
    caption = (
        f"{_subject(scenario)}: Kaplan–Meier curves of the risk groups of {best}{which} in each "
        "test study. High risk is a score above the median of the training samples. Ticks are "
        "censored times; under each axis are the numbers at risk. Time is in the study's own unit."
    )
    shown = dict(list(first_models.items())[:_MAX_PANELS])
    draw, subject = partial(outcome_charts.survival_curves, shown), f"{_subject(scenario)}: {best}"
    data = outcome_charts.survival_points(shown).assign(scenario=scenario.name, method=best)
    yield Picture(f"kaplan-meier{suffix}", caption, draw, data, subject)
    caption = (
        f"{_subject(scenario)}: {best}{which} in each test study, with 95% intervals. The hazard "
        "ratio is for one standard deviation of the score; results.csv has every method's."
    )
    texts, numbers = survival_table(first_models)
    numbers = numbers.assign(scenario=scenario.name, method=best)
    yield Table(f"hazard-ratios{suffix}", caption, texts, numbers)


def survival_table(studies: Mapping[str, Predictions]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each study's C index and hazard ratio: as text, and as numbers."""
    shown, numbers = [], []
    for test, p in studies.items():
        concordance, ratio = metric_interval(c_index, p), hazard_ratio_columns(p)
        counts = {"test": test, "samples": len(p.labels), "events": int(p.labels["event"].sum())}
        names = ("c_index", "c_index_low", "c_index_high")
        numbers.append(counts | dict(zip(names, concordance, strict=True)) | ratio)
        intervals = (
            with_interval(v, low, high, 2) for v, low, high in (concordance, ratio.values())
        )
        shown.append([*map(str, counts.values()), *intervals])
    columns = ["Tested on", "Samples", "Events", "C index", "Hazard ratio"]
    return pd.DataFrame(shown, columns=columns), pd.DataFrame(numbers)
