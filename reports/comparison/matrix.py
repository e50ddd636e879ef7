"""Single-study models, by the study that they were trained on and the one that tested them."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from ...harness.results.scenarios import Scenario
from ...harness.results.transfer import optimism, train_test_means
from ..charts.heat import Cells, centred_limits, heat_maps, two_digits
from ..page.blocks import Block, Picture, Section, Table
from ..page.wording import capitalised, first_of, number
from .common import Material, drawn_scenarios, marked

_MOST_PANELS = 6


def matrix_section(material: Material) -> Section:
    scenarios = drawn_scenarios(material.comparison)
    blocks = [block for each in scenarios for block in _blocks(material, *each)]
    return Section("Train × test", blocks, is_folded=True)


def _blocks(material: Material, scenario: Scenario, suffix: str) -> Iterator[Block]:
    comparison, title = material.comparison, material.comparison.measure.title
    cells, sign = train_test_means(comparison, scenario), comparison.measure.sign
    studies, has_diagonal = sorted(set(cells["test"])), (cells["train"] == cells["test"]).any()
    # Simulated studies are exchangeable, so only the diagonal would tell anything.
    if len(studies) < 2 or (scenario.simulated and not has_diagonal):
        return
    methods = dict(list(cells.groupby("method", sort=False)))
    tables = {
        marked(comparison, method): rows.pivot(
            index="train", columns="test", values=comparison.metric
        ).reindex(index=studies, columns=studies)
        for method, rows in list(methods.items())[:_MOST_PANELS]
    }
    diagonal = "Add protocol.cv_folds=5 for cross-validation on the diagonal."
    if has_diagonal:
        diagonal = "The diagonal is cross-validation within the study."
    caption = (
        f"{scenario.name}: {title} of single-study models. Blue is better, and red worse. A study "
        f"whose row and column are both poor is an outlier. {diagonal}"
    ) + first_of(len(tables), len(methods), "methods")
    guessing = scenario.rows_of(material.overall.means)["guessing"].mean()
    centre = cells[comparison.metric].mean() if pd.isna(guessing) else guessing
    draw = partial(
        heat_maps,
        {name: Cells(sign * t, t.map(two_digits)) for name, t in tables.items()},
        centred_limits(sign * centre, sign * pd.concat(tables.values())),
        ("Tested on", "Trained on"),
    )
    yield Picture(f"matrix{suffix}", caption, draw, cells, scenario.name)
    if has_diagonal:
        means = optimism(comparison, cells)
        caption = (
            f"{scenario.name}: how much better {title} looks by cross-validation within a study "
            "than in a test on another study."
        )
        shown = means.map(number).rename(index=partial(marked, comparison)).reset_index()
        data = means.reset_index().assign(scenario=scenario.name)
        yield Table(f"matrix{suffix}", caption, shown.rename(columns=capitalised), data)
