"""Paired differences from the baseline."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...harness.analysis.comparisons import LEAST_STUDIES
from ...harness.analysis.findings import Findings
from ...harness.analysis.overall import Overall
from ...harness.analysis.scenarios import Scenario
from .. import charts
from ..page import Block, Picture, Section, Table, Text, pvalue, with_interval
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
    findings = overall.findings
    parts = [part for part in (overall.paired, findings.paired) if len(part)]
    rows = pd.concat(parts, ignore_index=True) if parts else overall.paired
    return rows.assign(metric=findings.metric, baseline=findings.baseline)


def paired_section(material: Material) -> Section:
    overall, findings = material.overall, material.findings
    rows = all_differences(overall)
    means = _best_first(findings, rows[(rows["over"] != "study") & rows["low"].notna()])
    drawn = list(drawn_scenarios(findings))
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
    shown, n_keys = _long_table(findings, means) if is_long else (_wide_table(material, means), 1)
    subject = material.subject if len(findings.results.scenarios) > 1 else means["scenario"].iloc[0]
    first, *others = means["over"].unique()
    where = "" if others else f" in {_QUESTIONS[first].lower()}"
    units = listed(list(dict.fromkeys(_UNITS.get(over, "test study") for over in means["over"])))
    caption = (
        f"{subject}: {_label(findings)}{where}, paired by {units}. "
        "The 95% intervals" + " and p-values" * is_long + " hold together for all the methods."
    )
    table = Table("differences", caption, shown, rows, n_keys)
    return Section("Is the difference real?", [*blocks, table])


def _label(findings: Findings) -> str:
    return f"{findings.measure.title} minus that of {marked(findings, findings.baseline)}"


def _intervals(rows: pd.DataFrame) -> list[str]:
    return list(map(with_interval, rows["difference"], rows["low"], rows["high"]))


def _long_table(findings: Findings, means: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    names = {name: short_name(findings, s) for name, s in findings.results.scenarios.items()}
    keys = {"Scenario": means["scenario"].replace(names)} if means["scenario"].nunique() > 1 else {}
    if means["over"].nunique() > 1:
        keys["About"] = means["over"].map(_QUESTIONS)
    keys["Method"] = means["method"].map(partial(marked, findings))
    numbers = {
        f"Minus {marked(findings, findings.baseline)} (95%)": _intervals(means),
        "Adjusted p": means["p_adjusted"].map(pvalue),
        "n": means["n"],
    }
    return pd.DataFrame(keys | numbers), len(keys)


def _wide_table(material: Material, means: pd.DataFrame) -> pd.DataFrame:
    findings = material.findings
    wide = means.assign(text=_intervals(means)).pivot(index="scenario", columns="method")["text"]
    names = {n: short_name(findings, s) for n, s in findings.results.scenarios.items()}
    methods = [method for method in material.overall.ranking["method"] if method in wide]
    wide = wide.reindex(index=list(names), columns=methods).fillna("–").rename(index=names)
    baseline = marked(findings, findings.baseline)
    wide.columns = pd.Index([f"{marked(findings, m)} minus {baseline}" for m in methods])
    return wide.reset_index(names="Scenario")


def _forest(findings: Findings, panels: dict[str, pd.DataFrame]) -> partial[Figure]:
    # With few studies an interval can be huge, so the axis stops at half the metric's range.
    reach = np.ptp(findings.measure.range) / 2
    note = f"{capitalised(_label(findings))}, with 95% intervals that hold together."
    return partial(charts.forest, panels, "Difference", note, float(reach))


def _by_method(material: Material, rows: pd.DataFrame) -> Iterator[Picture]:
    """A row for each method, over a suite or in each of a few simulated scenarios."""
    overall, findings = material.overall, material.findings
    simulated = [s for s, _ in drawn_scenarios(findings) if s.simulated]
    panels = {short_name(findings, s): rows_of(rows, s) for s in simulated}
    subject = material.subject
    if len(overall.paired):
        subject, panels = capitalised(scope(overall)), {"": rows[rows["over"] == "collections"]}
    elif len(findings.results.scenarios) == 1 and simulated:
        subject, panels = simulated[0].name, {"": rows}
    panels = {title: each for title, each in panels.items() if len(each)}
    if panels:
        methods = [m for m in overall.ranking["method"] if m != findings.baseline]
        labels = [marked(findings, method) for method in methods]
        frames = {
            title: each.set_index("method")
            .reindex(methods)
            .set_axis(labels)
            .assign(colour=[material.styles[label].colour for label in labels], is_mean=True)
            for title, each in panels.items()
        }
        caption = f"{subject}: {_label(findings)}, with 95% intervals."
        data = pd.concat(panels.values())
        yield Picture("differences", caption, _forest(findings, frames), data, subject)


def _by_study(material: Material, scenario: Scenario, rows: pd.DataFrame, suffix: str) -> Picture:
    findings = material.findings
    rows = rows[(rows["over"] == "study") | rows["low"].notna()]
    named = rows.assign(
        row=rows["test"].where(rows["over"] == "study", rows["over"].map(_QUESTIONS))
    ).set_index(["over", "row"])
    order = named.index.unique()
    methods = [m for m in ranked_methods(findings, scenario) if m in set(rows["method"])]
    panels = {
        (label := marked(findings, method)): named[named["method"] == method]
        .reindex(order)
        .assign(colour=material.styles[label].colour, is_mean=[o != "study" for o, _ in order])
        .droplevel("over")
        for method in methods[:_MAX_PANELS]
    }
    which = f", for the best {_MAX_PANELS} methods" if len(methods) > _MAX_PANELS else ""
    caption = (
        f"{scenario.name}: {_label(findings)} in each test study and over them{which}, with 95% "
        "intervals. A study's interval is about these trained models, and holds together with all "
        "the others."
    )
    return Picture(f"forest{suffix}", caption, _forest(findings, panels), rows, scenario.name)


def _best_first(findings: Findings, rows: pd.DataFrame) -> pd.DataFrame:
    scenarios = {name: position for position, name in enumerate(findings.results.scenarios)}
    keys = pd.DataFrame(
        {
            "scenario": rows["scenario"].map(scenarios).fillna(-1),
            "question": rows["over"].map(list(_QUESTIONS).index),
            "loss": -findings.measure.sign * rows["difference"],
        }
    )
    return rows.loc[keys.sort_values(list(keys)).index]
