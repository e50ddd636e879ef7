"""What a method whose settings were swept can be expected to do."""

from collections.abc import Iterable, Iterator

import pandas as pd

from ...harness.results.overall import Overall
from ...harness.results.tuning import Tuning, tuning_table
from ..page.blocks import Block, Section, Table
from ..page.wording import capitalised, file_name, with_named_interval
from ..pooling import cell, named_rows
from .common import Material, drawn_scenarios


def sentences(overall: Overall, found: Iterable[Tuning]) -> Iterator[str]:
    for tuning in found:
        flattered = (
            f"The best of {tuning.n_settings} settings of {tuning.method} looks better than it is, "
            "because it was chosen on the results that judge it."
        )
        if (mean := tuning.mean) is None:
            yield f"{flattered} A fair estimate needs two real test studies, or two replicates."
            continue
        figure = with_named_interval(mean.estimate, mean.low, mean.high)
        unit = _unit(overall, tuning)
        yield (
            f"{flattered} A fair estimate, with the setting for each {unit} chosen on the others, "
            f"is {figure}."
        )


def _unit(overall: Overall, tuning: Tuning) -> str:
    if tuning.mean is not None and tuning.mean.over == "replicates":
        return "replicate"
    is_of_suite = overall.is_suite and tuning in overall.tunings
    return "family of collections" if is_of_suite else "test study"


def tuning_section(material: Material) -> Section:
    overall, comparison = material.overall, material.comparison
    suffixes = {scenario.name: suffix for scenario, suffix in drawn_scenarios(comparison)}
    shown = [tuning for tuning in comparison.tunings if tuning.scenario in suffixes]
    blocks: list[Block] = []
    for tuning in (each for each in (*overall.tunings, *shown) if each.fair):
        data, title = tuning_table([tuning], comparison.metric), comparison.measure.title
        rows, unit = named_rows(data), _unit(overall, tuning)
        table = pd.DataFrame(
            {
                capitalised(unit): rows.index,
                "Setting": data["chosen"].fillna("").str.removeprefix(f"{tuning.method} "),
                capitalised(title): [
                    cell(r.over, r.estimate, r.low, r.high) for r in data.itertuples()
                ],
            }
        )
        caption = (
            f"{tuning.scenario if tuning in shown else material.subject}: {title} of "
            f"{tuning.method} (95% CI), where each {unit} gets that one of {tuning.n_settings} "
            "settings which did best in the others."
        )
        name = f"tuned-{file_name(tuning.method)}{suffixes.get(tuning.scenario, '')}"
        blocks.append(Table(name, caption, table, data))
    return Section("A fair estimate after tuning", blocks)
