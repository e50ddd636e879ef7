"""Paired differences from the baseline."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...harness.errors import listed
from ...harness.results.comparison import Comparison
from ...harness.results.scenarios import Scenario
from ..charts.forest import forest
from ..page.blocks import Block, Picture, Section, Table, Text
from ..page.wording import capitalised, pvalue
from ..pooling import ALLOWANCE, EXPLANATION, FOREST_KEY, QUESTIONS, cell
from .common import Material, drawn_scenarios, marked
from .headline import scope
from .pooled import forest_panels

_ARROW = "An interval that extends past the axis ends in an arrow."
_UNITS = {"replicates": "replicate", "collections": "family of collections"}


def paired_section(material: Material) -> Section:
    overall, comparison = material.overall, material.comparison
    rows, drawn = overall.differences, list(drawn_scenarios(comparison))
    means = _best_first(comparison, rows[(rows["over"] != "study") & rows["low"].notna()])
    if not drawn or len(overall.paired):  # There is room only for the main mean.
        over = ["collections"] if len(overall.paired) else ["replicates", "samples"]
        means = means[means["over"].isin(over)]
    if means.empty:
        return Section("", [])
    has_p = bool(drawn) or len(overall.paired) > 0
    shown, n_keys = _by_question(comparison, means) if has_p else (_wide_table(material, means), 1)
    subject = (
        material.subject if len(comparison.results.scenarios) > 1 else means["scenario"].iloc[0]
    )
    units = listed(list(dict.fromkeys(_UNITS.get(over, "test study") for over in means["over"])))
    caption = (
        f"{subject}: {_label(comparison)}, paired by {units}. The 95% intervals"
        f"{' and p-values' * has_p} are adjusted for comparing all the methods."
    )
    blocks: list[Block] = [
        *_by_method(material, rows),
        Table("differences", caption, shown, rows, n_keys),
    ]
    if "samples" in set(means["over"]):
        blocks.append(Text(f"{EXPLANATION} {ALLOWANCE}", "note"))
    title = f"Differences from {marked(comparison, comparison.baseline)}"
    return Section(title, blocks, is_folded=overall.is_suite or not drawn)


def forest_section(material: Material) -> Section:
    overall = material.overall
    pictures = [
        _by_study(material, scenario, rows, suffix)
        for scenario, suffix in drawn_scenarios(material.comparison)
        if "studies" in set((rows := scenario.rows_of(overall.differences))["over"])
    ]
    return Section("Differences in each study", pictures, is_folded=True)


def _label(comparison: Comparison) -> str:
    return f"{comparison.measure.title} minus that of {marked(comparison, comparison.baseline)}"


def _intervals(rows: pd.DataFrame) -> list[str]:
    return list(map(cell, rows["over"], rows["difference"], rows["low"], rows["high"]))


def _by_question(comparison: Comparison, means: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """A row for each scenario and method, and a column for each thing that an interval is about."""
    names = {name: comparison.short_name(s) for name, s in comparison.results.scenarios.items()}
    rows = means.drop_duplicates(["scenario", "method"]).set_index(["scenario", "method"])
    scenarios, methods = (rows.index.get_level_values(level) for level in (0, 1))
    shown = pd.DataFrame({"Method": [marked(comparison, method) for method in methods]}, rows.index)
    if scenarios.nunique() > 1:
        shown.insert(0, "Scenario", [names[scenario] for scenario in scenarios])
    n_keys = shown.shape[1]
    for over, part in means.set_index(["scenario", "method"]).groupby("over", sort=False):
        shown[QUESTIONS[over]] = pd.Series(_intervals(part), part.index)
    shown.insert(n_keys + 1, "Adjusted p", rows["p_adjusted"].map(pvalue))
    return shown.fillna("–").reset_index(drop=True), n_keys


def _wide_table(material: Material, means: pd.DataFrame) -> pd.DataFrame:
    comparison = material.comparison
    wide = means.assign(text=_intervals(means)).pivot(index="scenario", columns="method")["text"]
    names = {n: comparison.short_name(s) for n, s in comparison.results.scenarios.items()}
    methods = [method for method in material.overall.ranking["method"] if method in wide]
    wide = wide.reindex(index=list(names), columns=methods).fillna("–").rename(index=names)
    baseline = marked(comparison, comparison.baseline)
    wide.columns = pd.Index([f"{marked(comparison, m)} minus {baseline}" for m in methods])
    return wide.reset_index(names="Scenario")


def _forest(comparison: Comparison, panels: Mapping[str, pd.DataFrame]) -> partial[Figure]:
    # With few studies an interval can be huge, so the axis stops at half the metric's range.
    reach = float(np.ptp(comparison.measure.range)) / 2
    frames = {title: rows.assign(estimate=rows["difference"]) for title, rows in panels.items()}
    return partial(forest, frames, "Difference", 0.0, (-reach, reach))


def _by_method(material: Material, rows: pd.DataFrame) -> Iterator[Picture]:
    """A row for each method, over a suite or in each of a few simulated scenarios."""
    overall, comparison = material.overall, material.comparison
    simulated = [s for s, _ in drawn_scenarios(comparison) if s.simulated]
    panels = {comparison.short_name(s): s.rows_of(rows) for s in simulated}
    subject = material.subject
    if len(overall.paired):
        subject, panels = capitalised(scope(overall)), {"": rows[rows["over"] == "collections"]}
    elif len(comparison.results.scenarios) == 1 and simulated:
        subject, panels = simulated[0].name, {"": rows}
    panels = {title: each for title, each in panels.items() if len(each)}
    if panels:
        methods = [m for m in overall.ranking["method"] if m != comparison.baseline]
        labels = [marked(comparison, method) for method in methods]
        frames = {
            title: each.set_index("method")
            .reindex(methods)
            .set_axis(labels)
            .assign(colour=[material.styles[label].colour for label in labels])
            for title, each in panels.items()
        }
        caption = f"{subject}: {_label(comparison)}, with adjusted 95% intervals. {_ARROW}"
        data = pd.concat(panels.values())
        yield Picture("differences", caption, _forest(comparison, frames), data, subject)


def _by_study(material: Material, scenario: Scenario, rows: pd.DataFrame, suffix: str) -> Picture:
    comparison = material.comparison
    panels, which = forest_panels(material, scenario, rows)
    caption = (
        f"{scenario.name}: {_label(comparison)} in each test study and over them. The 95% "
        "intervals are adjusted for all the methods, and a study's for all the studies too. "
        f"{FOREST_KEY} {_ARROW}{which}"
    )
    return Picture(f"forest{suffix}", caption, _forest(comparison, panels), rows, scenario.name)


def _best_first(comparison: Comparison, rows: pd.DataFrame) -> pd.DataFrame:
    scenarios = {name: position for position, name in enumerate(comparison.results.scenarios)}
    keys = pd.DataFrame(
        {
            "scenario": rows["scenario"].map(scenarios).fillna(-1),
            "question": rows["over"].map(list(QUESTIONS).index),
            "loss": -comparison.measure.sign * rows["difference"],
        }
    )
    return rows.loc[keys.sort_values(list(keys)).index]
