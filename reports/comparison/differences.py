"""Paired differences from the baseline."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...harness.results.comparison import Comparison
from ...harness.results.overall import Overall
from ...harness.results.scenarios import Scenario
from ...harness.stats.differences import LEAST_STUDIES
from ..charts import estimates as charts
from ..page.blocks import Block, Picture, Section, Table, Text, pvalue, with_interval
from .common import (
    Material,
    capitalised,
    drawn_scenarios,
    listed,
    marked,
    ranked_methods,
    rows_of,
    short_name,
)
from .headline import scope

_MAX_PANELS = 12
# What a row's interval is about, by its `over`.
_QUESTIONS = {
    "replicates": "The simulator",
    "samples": "These studies",
    "studies": "All such studies",
    "further": "One further study",
    "collections": "All such collections",
}
_UNITS = {"replicates": "replicate", "collections": "family of collections"}
_THREE_QUESTIONS = (
    "Real studies raise three questions. “These studies” is the mean over the studies at hand, "
    "whose only error is that of sampling their patients. “All such studies” is the mean over "
    "studies like them, and “One further study” is what a new one may show. Those two need at "
    f"least {LEAST_STUDIES} studies."
)


def all_differences(overall: Overall) -> pd.DataFrame:
    comparison = overall.comparison
    parts = [part for part in (overall.paired, comparison.paired) if len(part)]
    rows = pd.concat(parts, ignore_index=True) if parts else overall.paired
    return rows.assign(metric=comparison.metric, baseline=comparison.baseline)


def paired_section(material: Material) -> Section:
    overall, comparison = material.overall, material.comparison
    rows = all_differences(overall)
    means = _best_first(comparison, rows[(rows["over"] != "study") & rows["low"].notna()])
    drawn = list(drawn_scenarios(comparison))
    if not drawn:  # With many scenarios, there is room only for the means over the data at hand.
        over = ["collections"] if len(overall.paired) else ["replicates", "samples"]
        means = means[means["over"].isin(over)]
    if means.empty:
        return Section("", [])
    blocks: list[Block] = []
    if drawn and not all(scenario.simulated for scenario, _ in drawn):
        blocks.append(Text(_THREE_QUESTIONS, "note"))
    blocks += _by_method(material, rows)
    for scenario, suffix in [] if overall.is_suite else drawn:
        if "studies" in set(rows_of(rows, scenario)["over"]):
            blocks.append(_by_study(material, scenario, rows_of(rows, scenario), suffix))
    is_long = bool(drawn) or len(overall.paired) > 0
    shown, n_keys = _long_table(comparison, means) if is_long else (_wide_table(material, means), 1)
    subject = (
        material.subject if len(comparison.results.scenarios) > 1 else means["scenario"].iloc[0]
    )
    first, *others = means["over"].unique()
    where = "" if others else f" in {_QUESTIONS[first].lower()}"
    units = listed(list(dict.fromkeys(_UNITS.get(over, "test study") for over in means["over"])))
    caption = (
        f"{subject}: {_label(comparison)}{where}, paired by {units}. "
        "The 95% intervals" + " and p-values" * is_long + " hold together for all the methods."
    )
    table = Table("differences", caption, shown, rows, n_keys)
    return Section("Is the difference real?", [*blocks, table])


def _label(comparison: Comparison) -> str:
    return f"{comparison.measure.title} minus that of {marked(comparison, comparison.baseline)}"


def _intervals(rows: pd.DataFrame) -> list[str]:
    return list(map(with_interval, rows["difference"], rows["low"], rows["high"]))


def _long_table(comparison: Comparison, means: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    names = {name: short_name(comparison, s) for name, s in comparison.results.scenarios.items()}
    keys = {"Scenario": means["scenario"].replace(names)} if means["scenario"].nunique() > 1 else {}
    if means["over"].nunique() > 1:
        keys["About"] = means["over"].map(_QUESTIONS)
    keys["Method"] = means["method"].map(partial(marked, comparison))
    numbers = {
        f"Minus {marked(comparison, comparison.baseline)} (95%)": _intervals(means),
        "Adjusted p": means["p_adjusted"].map(pvalue),
        "n": means["n"],
    }
    return pd.DataFrame(keys | numbers), len(keys)


def _wide_table(material: Material, means: pd.DataFrame) -> pd.DataFrame:
    comparison = material.comparison
    wide = means.assign(text=_intervals(means)).pivot(index="scenario", columns="method")["text"]
    names = {n: short_name(comparison, s) for n, s in comparison.results.scenarios.items()}
    methods = [method for method in material.overall.ranking["method"] if method in wide]
    wide = wide.reindex(index=list(names), columns=methods).fillna("–").rename(index=names)
    baseline = marked(comparison, comparison.baseline)
    wide.columns = pd.Index([f"{marked(comparison, m)} minus {baseline}" for m in methods])
    return wide.reset_index(names="Scenario")


def _forest(comparison: Comparison, panels: dict[str, pd.DataFrame]) -> partial[Figure]:
    # With few studies an interval can be huge, so the axis stops at half the metric's range.
    reach = np.ptp(comparison.measure.range) / 2
    note = f"{capitalised(_label(comparison))}, with 95% intervals that hold together."
    return partial(charts.forest, panels, "Difference", note, float(reach))


def _by_method(material: Material, rows: pd.DataFrame) -> Iterator[Picture]:
    """A row for each method, over a suite or in each of a few simulated scenarios."""
    overall, comparison = material.overall, material.comparison
    simulated = [s for s, _ in drawn_scenarios(comparison) if s.simulated]
    panels = {short_name(comparison, s): rows_of(rows, s) for s in simulated}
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
            .assign(colour=[material.styles[label].colour for label in labels], is_mean=True)
            for title, each in panels.items()
        }
        caption = f"{subject}: {_label(comparison)}, with 95% intervals."
        data = pd.concat(panels.values())
        yield Picture("differences", caption, _forest(comparison, frames), data, subject)


def _by_study(material: Material, scenario: Scenario, rows: pd.DataFrame, suffix: str) -> Picture:
    comparison = material.comparison
    rows = rows[(rows["over"] == "study") | rows["low"].notna()]
    named = rows.assign(
        row=rows["test"].where(rows["over"] == "study", rows["over"].map(_QUESTIONS))
    ).set_index(["over", "row"])
    order = named.index.unique()
    methods = [m for m in ranked_methods(comparison, scenario) if m in set(rows["method"])]
    panels = {
        (label := marked(comparison, method)): named[named["method"] == method]
        .reindex(order)
        .assign(colour=material.styles[label].colour, is_mean=[o != "study" for o, _ in order])
        .droplevel("over")
        for method in methods[:_MAX_PANELS]
    }
    which = f", for the best {_MAX_PANELS} methods" if len(methods) > _MAX_PANELS else ""
    caption = (
        f"{scenario.name}: {_label(comparison)} in each test study and over them{which}, with 95% "
        "intervals. A study's interval is about these trained models, and holds together with all "
        "the others."
    )
    return Picture(f"forest{suffix}", caption, _forest(comparison, panels), rows, scenario.name)


def _best_first(comparison: Comparison, rows: pd.DataFrame) -> pd.DataFrame:
    scenarios = {name: position for position, name in enumerate(comparison.results.scenarios)}
    keys = pd.DataFrame(
        {
            "scenario": rows["scenario"].map(scenarios).fillna(-1),
            "question": rows["over"].map(list(_QUESTIONS).index),
            "loss": -comparison.measure.sign * rows["difference"],
        }
    )
    return rows.loc[keys.sort_values(list(keys)).index]
