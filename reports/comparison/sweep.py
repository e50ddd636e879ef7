"""A sweep by its factors, and a suite by its collections."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...harness.errors import listed
from ...harness.results.factors import N_TRAIN
from ...harness.results.scenarios import described
from ..charts import estimates as charts
from ..charts.heat import Cells, centred_limits, heat_maps, two_digits
from ..charts.styles import Styles
from ..page.blocks import Block, Picture, Section, Table
from ..page.wording import capitalised, file_name, with_error
from .common import Material, drawn_scenarios, marked
from .headline import scope

_MOST_PANELS = 12
_MOST_LINES = 12
_MOST_FACTORS = 6
_MOST_ROWS = 40
_SIZES = ("n_genes", "n_samples", "n_studies", N_TRAIN)


def factors_section(material: Material) -> Section:
    if material.overall.means["value"].isna().all():
        return Section("", [])
    factors = material.overall.sweep.numeric_factors()[:_MOST_FACTORS]
    blocks: list[Block] = [picture for f in factors for picture in _by_factor(material, f)]
    is_drawn = factors or any(drawn_scenarios(material.comparison)) or material.overall.is_suite
    if not is_drawn and len(material.comparison.results.scenarios) <= _MOST_ROWS:
        blocks += heat_map(material)
    return Section("By factor", blocks)


def scenarios_section(material: Material) -> Section:
    overall = material.overall
    if len(material.comparison.results.scenarios) < 2 or overall.means["value"].isna().all():
        return Section("", [])
    title = "Every collection" if overall.is_suite else "Every scenario"
    whole = heat_map(material) if overall.parts else ()  # Otherwise it opens the page.
    return Section(title, [*whole, _scenario_table(material)], is_folded=True)


def time_section(material: Material) -> Section:
    """For the factors that set the size of the data."""
    factors = [f for f in material.overall.sweep.numeric_factors() if f in _SIZES]
    return Section("Time", [p for f in factors for p in _time_by(material, f)], is_folded=True)


class _Lines(NamedTuple):
    points: pd.DataFrame
    styles: Styles
    columns: int
    x_label: str
    against: str  # the caption's words for the factor, and for what else the points hold


def _lines(material: Material, factor: str, of_time: bool = False) -> _Lines | None:
    comparison, sweep = material.comparison, material.overall.sweep
    curves = sweep.curves(factor, _MOST_PANELS, of_time)
    variants = [comparison.methods[label] for label in material.overall.ranking["method"]]
    names = {v.name if v.factors else v.label: material.name_of(v) for v in variants}
    points = curves.points.assign(method=curves.points["method"].map(names))
    # A method that has the setting comes before one that is only there to be compared with.
    varying = set(points.dropna(subset=["level", "value"])["method"])
    if not varying:
        return None
    drawn = sorted(names.values(), key=lambda name: name not in varying)[:_MOST_LINES]
    against = "the number of training studies" if factor == N_TRAIN else factor
    if companions := sweep.companions(factor):
        against += f", with which {listed(companions)} also changed"
    if curves.averaged:
        against += f", {'taken' if of_time else 'averaged'} over {listed(curves.averaged)}"
    if len(names) > len(drawn):
        against += f", for {len(drawn)} of the {len(names)} methods, the best first"
    x_label = "Training studies" if factor == N_TRAIN else factor.removeprefix("method.")
    styles = {name: material.styles[name] for name in drawn}
    return _Lines(points, styles, curves.columns, x_label, against)


def _by_factor(material: Material, factor: str) -> Iterator[Picture]:
    if (lines := _lines(material, factor)) is None:
        return
    points, title = lines.points, material.comparison.measure.title
    caption = f"Mean {title} on unseen studies against {lines.against}. {material.whiskers(points)}"
    if points["level"].isna().any():
        caption += " A flat line is a method without this setting."
    guessing = material.overall.means["guessing"].round(6)
    origin = guessing.max() if guessing.nunique() == 1 else np.nan
    lowest = points["low"].fillna(points["value"])[points["method"].isin(list(lines.styles))].min()
    if not lowest - 0.25 < origin:
        origin = np.nan  # it would only squeeze the lines together
    labels = lines.x_label, capitalised(title)
    draw = partial(charts.lines, points, lines.styles, labels, lines.columns, origin)
    data = points.rename(columns={"level": factor, "value": material.comparison.metric})
    yield Picture(file_name(f"by-{factor}"), caption, draw, data, material.subject)


def _time_by(material: Material, factor: str) -> Iterator[Picture]:
    if (lines := _lines(material, factor, of_time=True)) is None:
        return
    caption = (
        f"The median CPU time of one fit against {lines.against}. Fits that share work, such as "
        "the folds of a pair scan, each count an equal part of it."
    )
    labels = lines.x_label, "CPU seconds (log scale)"
    draw = partial(charts.lines, lines.points, lines.styles, labels, lines.columns, log_y=True)
    data = lines.points[["panel", "method", "level", "value"]]
    data = data.rename(columns={"level": factor, "value": "fit_seconds"})
    yield Picture(file_name(f"time-by-{factor}"), caption, draw, data, material.subject)


def _wide(material: Material, rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """A column as a (scenarios, methods) table, the best method first."""
    wide = rows.pivot(index="scenario", columns="method", values=column)
    scenarios = list(material.comparison.results.scenarios)
    methods = material.overall.ranking["method"]
    return wide.reindex(index=scenarios, columns=methods).astype(float)


def _scenario_table(material: Material) -> Table:
    comparison = material.comparison
    values, errors = (_wide(material, material.overall.means, column) for column in ("value", "se"))
    is_complete = _wide(material, comparison.ranking, "complete") != 0
    design = pd.DataFrame(material.overall.sweep.design.values(), dtype=object)
    shown = design.map(lambda level: described({"": level}).removeprefix("="))
    shown = shown.rename(columns={"data": "Collection" if material.overall.is_suite else "Data"})
    for method in values:
        cells = zip(values[method], errors[method], is_complete[method], strict=True)
        texts = [with_error(v, se) + " ‡" * (not ok and not np.isnan(v)) for v, se, ok in cells]
        shown.insert(shown.shape[1], marked(comparison, method), texts, allow_duplicates=True)
    caption = (
        f"{material.subject}: mean {comparison.measure.title} on unseen studies. "
        f"± is {material.error_name('standard error')}."
    )
    data = material.overall.means.drop(columns="test").rename(columns={"value": comparison.metric})
    for position, factor in enumerate(design.columns.drop("scenario", errors="ignore"), 1):
        levels = dict(zip(material.overall.sweep.design, design[factor], strict=True))
        data.insert(position, factor, data["scenario"].map(levels), allow_duplicates=True)
    return Table("scenarios", caption, shown, data, n_keys=design.shape[1])


def heat_map(material: Material) -> Iterator[Picture]:
    comparison, means = material.comparison, material.overall.means
    if means["value"].isna().all():
        return
    measure, has_auc = comparison.measure, "auc" in list(comparison.results.metrics)[1:]
    values = _wide(material, means, "value")
    guessing = _wide(material, means, "guessing").fillna(values.mean(axis=None))
    leads, texts = measure.sign * (values - guessing), values.map(two_digits)
    data = means.drop(columns="test").rename(columns={"value": comparison.metric})
    title = f"Mean {measure.title}"
    if has_auc:
        texts += "\n(" + _wide(material, comparison.ranking, "auc").map(two_digits) + ")"
        data = data.merge(comparison.ranking[["scenario", "method", "auc"]])
        title += " (AUC)"
    note = f"Blue is better than {'guessing' if measure.chance else 'the mean'}, and red worse."
    framed = _wide(material, means, "one_call") > 0
    if framed.any(axis=None):
        note += " A frame marks a cut-off that gave every patient of some study the same call."
    order = leads.mean(axis=1).sort_values(ascending=False, kind="stable").index
    scenarios = comparison.results.scenarios
    names = {name: comparison.short_name(scenario) for name, scenario in scenarios.items()}
    cells = Cells(
        *(
            table.loc[order].rename(index=names, columns=partial(marked, comparison))
            for table in (leads, texts, framed)
        )
    )
    name = "collections" if material.overall.is_suite else "scenarios"
    over = scope(material.overall)
    if material.overall.is_part and not any(job.chosen_on for _, job in comparison.jobs):
        name, over = "untouched", f"{over}, which no method was chosen on"
    caption = (
        f"Mean {measure.title} on unseen studies, {over}. The best method is on the left, "
        f"and the easiest data at the top. {note}"
    )
    draw = partial(heat_maps, {title: cells}, centred_limits(0, leads))
    yield Picture(name, caption, draw, data, capitalised(over))
