"""Each method's own performance over the studies, and the tests that the answer rests on."""

from collections.abc import Iterator, Mapping
from functools import partial

import pandas as pd

from ...harness.results.permutations import BEST
from ...harness.results.scenarios import Scenario
from ..charts.forest import forest
from ..page.blocks import Block, Picture, Section, Table, Text
from ..page.wording import capitalised, file_name, first_of, number, pvalue, with_interval
from ..pooling import (
    ALLOWANCE,
    EXPLANATION,
    FOREST_KEY,
    QUESTIONS,
    cell,
    forest_title,
    heterogeneity,
    named_rows,
)
from .common import Material, detailed_scenarios, drawn_scenarios, marked

_MOST_FORESTS = 3


def pooled_section(material: Material) -> Section:
    comparison, blocks = material.comparison, list[Block]()
    every = comparison.performance[comparison.performance["metric"] == comparison.metric]
    drawn = {scenario.name for scenario, _ in drawn_scenarios(comparison)}
    for scenario, suffix in detailed_scenarios(comparison):
        if "studies" in set((rows := scenario.rows_of(every))["over"]):
            if scenario.name in drawn:
                blocks.append(_forest(material, scenario, rows, suffix))
            blocks.append(_table(material, scenario, rows, suffix))
    notes = [Text(f"{EXPLANATION} {ALLOWANCE}", "note")] if blocks else []
    if blocks and comparison.results.in_role("published") and comparison.measure.needs != "calls":
        notes.append(Text("A published signature's own intervals are not widened.", "note"))
    return Section("Pooled over studies", [*blocks, *notes], is_folded=material.overall.is_suite)


def forest_panels(
    material: Material, scenario: Scenario, rows: pd.DataFrame, most: int = _MOST_FORESTS
) -> tuple[Mapping[str, pd.DataFrame], str]:
    """The best methods' rows, all in one order, and what a caption must say of their choice."""
    comparison, panels = material.comparison, {}
    order = named_rows(rows.drop_duplicates(["over", "test"]))[["over", "test"]]
    order = order.sort_values("over", key=lambda over: over != "study", kind="stable")
    methods = [m for m in comparison.ranked_methods(scenario) if m in set(rows["method"])]
    for method in methods[:most]:
        own, label = rows[rows["method"] == method], marked(comparison, method)
        frame = order.merge(own, "left").set_axis(order.index)
        panels[forest_title(label, own)] = frame.assign(colour=material.styles[label].colour)
    return panels, first_of(len(panels), len(methods), "methods, and the CSV has all")


def _forest(material: Material, scenario: Scenario, rows: pd.DataFrame, suffix: str) -> Picture:
    measure = material.comparison.measure
    panels, which = forest_panels(material, scenario, rows)
    chance = material.comparison.evidence[scenario.name].chance
    draw = partial(forest, panels, capitalised(measure.title), chance, measure.range)
    caption = (
        f"{scenario.name}: {measure.title} in each test study and over them, with 95% intervals. "
        f"{FOREST_KEY}{' The line marks guessing.' * bool(measure.chance)}{which}"
    )
    return Picture(f"pooled{suffix}", caption, draw, rows, scenario.name)


def _table(material: Material, scenario: Scenario, rows: pd.DataFrame, suffix: str) -> Table:
    comparison, means = material.comparison, rows[rows["over"] != "study"]
    shown = []
    for method in comparison.ranked_methods(scenario):
        cells, spread = {"Method": marked(comparison, method)}, {}
        for row in means[means["method"] == method].itertuples():
            cells[QUESTIONS[row.over]] = cell(row.over, row.estimate, row.low, row.high)
            spread = heterogeneity(row.tau2, row.i2)
        shown.append(cells | spread)
    scale = f" τ² is on the {comparison.measure.scale} scale." * (
        comparison.measure.scale != "plain"
    )
    caption = (
        f"{scenario.name}: {comparison.measure.title} over the studies (95% intervals).{scale}"
    )
    name = f"pooled-{comparison.metric}{suffix}"  # pooled.csv has every metric
    data = means.drop(columns=["test", "weight"])
    return Table(file_name(name), caption, pd.DataFrame(shown).fillna("–"), data)


def best_section(material: Material) -> Section:
    overall, comparison = material.overall, material.comparison
    rows = overall.against_the_best
    if (
        not (scenarios := [each.name for each, _ in detailed_scenarios(comparison)])
        or overall.is_suite
    ):
        scenarios = ["all"]
    if (rows := rows[rows["scenario"].isin(scenarios)]).empty:
        return Section("", [])
    shown = _keys(material, rows)
    shown["Minus the best other"] = list(
        map(with_interval, rows["minus_best_other"], rows["low"], rows["high"])
    )
    shown["May be the best"] = rows["may_be_best"].map({True: "yes", False: "no"})
    caption = (
        f"{_subject(material, rows)}: Hsu's comparisons with the best, which are each method's "
        f"mean {comparison.measure.title} minus that of the best other method. The 95% intervals "
        "are simultaneous, and always include zero. One that ends at zero on the good side rules "
        "its method out. The comparisons are one-sided, so they can rule out a method whose "
        "two-sided difference just includes zero."
    )
    table = Table("best", caption, shown, overall.against_the_best, shown.shape[1] - 2)
    return Section("Which methods may be the best", [table], is_folded=True)


def nulls_section(material: Material) -> Section:
    return Section("Permutation test", list(_nulls(material)), is_folded=material.overall.is_suite)


def _nulls(material: Material) -> Iterator[Block]:
    comparison, title = material.comparison, material.comparison.measure.title
    if (rows := comparison.nulls).empty:
        return
    shown = _keys(material, rows)
    shown[capitalised(title)] = rows["observed"].map(number)
    shown["Mean when permuted"] = rows["null_mean"].map(number)
    shown["As good"] = [f"{r.as_good:,} of {r.permutations:,}" for r in rows.itertuples()]
    shown["p"] = rows["p"].map(pvalue)
    caption = (
        f"{_subject(material, rows)}: the labels were permuted within each study, and everything "
        f"was fitted again. “{BEST}” takes the best method in each permutation, and so allows for "
        "picking it. A small p shows that the genes have to do with the outcome, not that a model "
        "carries over to new studies."
    )
    yield Table("nulls", caption, shown, rows, shown.shape[1] - 4)


def _subject(material: Material, rows: pd.DataFrame) -> str:
    (first, *others), scenarios = rows["scenario"].unique(), material.comparison.results.scenarios
    return material.subject if others or first not in scenarios else str(first)


def _keys(material: Material, rows: pd.DataFrame) -> pd.DataFrame:
    comparison = material.comparison
    names = {method: marked(comparison, method) for method in comparison.methods}
    keys = pd.DataFrame({"Method": [names.get(m, m) for m in rows["method"]]}, rows.index)
    if rows["scenario"].nunique() > 1:
        scenarios = comparison.results.scenarios
        keys.insert(0, "Scenario", [comparison.short_name(scenarios[s]) for s in rows["scenario"]])
    return keys
