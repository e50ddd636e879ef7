"""The results in each test study."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from ...harness.results.scenarios import Scenario
from ..charts import estimates as charts
from ..charts.heat import Cells, centred_limits, heat_maps, two_digits
from ..page.blocks import Block, Picture, Section
from ..page.wording import capitalised
from .common import Material, drawn_scenarios, marked

_MOST_PANELS, _MOST_BARS = 12, 100


def studies_section(material: Material) -> Section:
    blocks: list[Block] = []
    # Simulated studies are exchangeable, so they tell little beyond their mean.
    is_simulated = all(each.simulated for each in material.comparison.results.scenarios.values())
    for scenario, suffix in drawn_scenarios(material.comparison):
        blocks += _by_study(material, scenario, suffix)
    return Section("By test study", blocks, is_folded=material.overall.is_suite or is_simulated)


def _by_study(material: Material, scenario: Scenario, suffix: str) -> Iterator[Picture]:
    comparison, title = material.comparison, material.comparison.measure.title
    rows = scenario.rows_of(material.overall.estimates)
    rows = rows[rows["test"] != ""]
    if rows["test"].nunique() < 2 or rows["value"].isna().all():
        return
    methods = comparison.ranked_methods(scenario)
    studies = {
        test: each.set_index("method").reindex(methods).rename(index=partial(marked, comparison))
        for test, each in rows.groupby("test")
    }
    if len(studies) <= _MOST_PANELS and len(rows) <= _MOST_BARS:
        note = material.bar_note(rows)
        if rows["one_call"].any():
            note += " A cross marks a cut-off that gave every patient the same call."
        panels = dict(studies)
        if not scenario.simulated and rows["guessing"].nunique() <= 1:  # Its bars need one origin.
            ranking = scenario.rows_of(comparison.ranking).set_index("method").reindex(methods)
            weighted = ranking[f"{comparison.metric}_weighted"].to_numpy(float)
            panels["Mean, weighted by size"] = next(iter(studies.values())).assign(
                value=weighted,
                low=np.nan,
                high=np.nan,
                one_call=0,
            )
        draw = partial(charts.bars, panels, material.styles, capitalised(title))
    else:
        values, guessing, one_call = (
            pd.DataFrame({test: each[column] for test, each in studies.items()}).T
            for column in ("value", "guessing", "one_call")
        )
        leads = comparison.measure.sign * (values - guessing.fillna(values.mean(axis=None)))
        note = "Blue is better, and red worse."
        if rows["one_call"].any():
            note += " A frame marks a cut-off that gave every patient the same call."
        cells = Cells(leads, values.map(two_digits), one_call > 0)
        draw = partial(heat_maps, {capitalised(title): cells}, centred_limits(0, leads))
    caption = f"{scenario.name}: {title} in each study, of models not trained on it. {note}"
    data = rows.rename(columns={"value": comparison.metric})
    yield Picture(f"studies{suffix}", caption, draw, data, scenario.name)
