"""Single-study models, by the study that they were trained on and the one that tested them."""

from functools import partial

import pandas as pd

from ...harness.results.comparison import Comparison
from ..charts.heat import Cells, around, heat_maps, two_digits
from ..page.blocks import Block, Picture, Section, Table, Text, number
from .common import Material, capitalised, drawn_scenarios, marked, ranked_methods, rows_of

_MOST_PANELS = 6


def matrix_section(material: Material) -> Section:
    comparison = material.comparison
    metric, results = comparison.metric, comparison.results
    blocks: list[Block] = []
    for scenario, suffix in drawn_scenarios(comparison):
        within = rows_of(results.within_study, scenario)
        columns = ["method", "train", "test", metric]
        rows = pd.concat(
            [part[columns] for part in (rows_of(results.table, scenario), within) if len(part)]
            or [within]
        )
        methods = [
            method
            for method in ranked_methods(comparison, scenario)
            if scenario.methods[method].record.strategy.needs_one_study_only
            and method in set(rows["method"])
        ]
        studies = sorted(set(rows["test"]))
        # Simulated studies are exchangeable, so only the diagonal would tell anything.
        if not methods or len(studies) < 2 or (scenario.simulated and within.empty):
            continue
        means = rows[rows["method"].isin(methods)].groupby(columns[:3])[metric].mean()
        tables = {
            marked(comparison, method): means[method]
            .unstack()
            .reindex(index=studies, columns=studies)
            for method in methods[:_MOST_PANELS]
        }
        diagonal = "Add protocol.cv_folds=5 for cross-validation on the diagonal."
        if len(within):
            diagonal = "The diagonal is cross-validation within the study."
        caption = f"{scenario.name}: {comparison.measure.title} of single-study models. {diagonal}"
        cells, sign = means.reset_index().assign(scenario=scenario.name), comparison.measure.sign
        guessing = rows_of(material.means, scenario)["guessing"].mean()
        centre = means.mean() if pd.isna(guessing) else guessing
        draw = partial(
            heat_maps,
            {name: Cells(sign * t, t.map(two_digits)) for name, t in tables.items()},
            around(sign * centre, sign * pd.concat(tables.values())),
            ("Tested on", "Trained on"),
            note=f"{capitalised(comparison.measure.title)}. Blue is better, and red worse.",
        )
        blocks.append(Picture(f"matrix{suffix}", caption, draw, cells, scenario.name))
        if len(within):
            blocks.append(_optimism(comparison, cells, f"matrix{suffix}"))
    if blocks:
        blocks.append(Text("A study whose row and column are both poor is an outlier.", "note"))
    return Section("Train × test", blocks)


def _optimism(comparison: Comparison, cells: pd.DataFrame, name: str) -> Table:
    is_diagonal = cells["train"] == cells["test"]
    within, across = (
        cells[side].groupby("method")[comparison.metric].mean()
        for side in (is_diagonal, ~is_diagonal)
    )
    means = pd.DataFrame(
        {
            "Within": within,
            "Across": across,
            "Optimism": comparison.measure.sign * (within - across),
        }
    )
    shown = means.map(number).rename(index=partial(marked, comparison)).reset_index(names="Method")
    caption = (
        f"{cells['scenario'].iloc[0]}: how much better {comparison.measure.title} looks by "
        "cross-validation within a study than in a test on another study."
    )
    return Table(name, caption, shown, cells)
