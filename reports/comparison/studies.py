"""The results in each test study."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from ...harness.results.scenarios import Scenario
from ..charts import estimates as charts
from ..charts.heat import Cells, around, heat_maps, two_digits
from ..page.blocks import Block, Picture, Section
from .common import Material, capitalised, drawn_scenarios, marked, ranked_methods, rows_of

_MOST_PANELS = 12


def studies_section(material: Material) -> Section:
    blocks: list[Block] = []
    for scenario, suffix in drawn_scenarios(material.comparison):
        blocks += _by_study(material, scenario, suffix)
    return Section("By test study", blocks)


def _by_study(material: Material, scenario: Scenario, suffix: str) -> Iterator[Picture]:
    comparison, title = material.comparison, material.comparison.measure.title
    rows = rows_of(material.estimates, scenario)
    rows = rows[rows["test"] != ""]
    if rows["test"].nunique() < 2 or rows["value"].isna().all():
        return
    methods = ranked_methods(comparison, scenario)
    studies = {
        test: each.set_index("method").reindex(methods).rename(index=partial(marked, comparison))
        for test, each in rows.groupby("test")
    }
    if len(studies) <= _MOST_PANELS:
        note = material.bar_note(rows)
        if rows["one_call"].any():
            note += " A cross: the cut-off gave every patient one call."
        draw = partial(charts.bars, studies, material.styles, capitalised(title), note)
    else:
        values, guessing, one_call = (
            pd.DataFrame({test: each[column] for test, each in studies.items()}).T
            for column in ("value", "guessing", "one_call")
        )
        leads = comparison.measure.sign * (values - guessing.fillna(values.mean(axis=None)))
        note = f"{capitalised(title)}. Blue is better."
        if rows["one_call"].any():
            note += " A frame: the cut-off gave every patient one call."
        cells = Cells(leads, values.map(two_digits), one_call > 0)
        draw = partial(heat_maps, {"": cells}, around(0, leads), note=note)
    caption = f"{scenario.name}: {title} in each study, of models that were not trained on it."
    data = rows.rename(columns={"value": comparison.metric})
    yield Picture(f"studies{suffix}", caption, draw, data, scenario.name)
