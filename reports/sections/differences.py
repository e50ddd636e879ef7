"""Paired differences from the baseline, and the train × test matrix."""

from functools import partial

import pandas as pd

from ...harness.analysis.comparisons import LEAST_STUDIES
from ...harness.analysis.findings import Findings
from ...harness.analysis.overall import Overall
from ...harness.analysis.scenarios import Scenario
from .. import charts
from ..page import Block, Picture, Section, Table, Text, number, pvalue, with_interval
from .common import capitalised, detailed_scenarios, marked, ranked_methods, rows_of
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
_THREE_QUESTIONS = (
    "Real studies raise three questions. “These studies” is the mean over the studies at hand, "
    "whose only error is that of sampling their patients. “All such studies” is the mean over "
    "studies like them, and “One further study” is what a new one may show. Those two need at "
    f"least {LEAST_STUDIES} studies."
)


def all_differences(overall: Overall) -> pd.DataFrame:
    parts = [part for part in (overall.paired, overall.findings.paired) if len(part)]
    return pd.concat(parts, ignore_index=True) if parts else overall.paired


def paired_section(overall: Overall) -> Section:
    findings, rows = overall.findings, all_differences(overall)
    means = rows[(rows["over"] != "study") & rows["low"].notna()]
    if means.empty:
        return Section("", [])
    label = f"{findings.measure.title} minus that of {marked(findings, findings.baseline)}"
    means = _best_first(findings, means)
    shown = pd.DataFrame(
        {
            "Scenario": means["scenario"],
            "About": means["over"].map(_QUESTIONS),
            "Method": means["method"].map(partial(marked, findings)),
            "Difference (95%)": list(
                map(with_interval, means["difference"], means["low"], means["high"])
            ),
            "Adjusted p": means["p_adjusted"].map(pvalue),
            "Pairs": means["n"],
        }
    )
    caption = (
        f"{capitalised(label)}, paired by replicate, test study or family of collections. "
        "Intervals and p-values hold together for all the methods."
    )
    blocks: list[Block] = []
    if any(not scenario.simulated for scenario in findings.results.scenarios.values()):
        blocks.append(Text(_THREE_QUESTIONS, "note"))
    simulated = {}
    for scenario, suffix in detailed_scenarios(findings):
        paired = rows_of(findings.paired, scenario)
        if len(paired) and scenario.simulated:
            simulated[scenario.name] = paired.set_index("method")
        elif "studies" in set(paired["over"]) and not overall.is_suite:
            blocks.append(_by_study(findings, scenario, paired, label, suffix))
    if len(overall.paired):
        simulated = {capitalised(scope(overall)): overall.paired.set_index("method")}
    if simulated:
        methods = [m for m in overall.ranking["method"] if m != findings.baseline]
        each = {
            name: frame.reindex(methods).rename(index=partial(marked, findings))
            for name, frame in simulated.items()
        }
        draw = partial(charts.forest, each, label, 0)
        blocks.append(Picture("differences", "Paired differences, with 95% intervals.", draw))
    return Section("Is the difference real?", [*blocks, Table("differences", caption, shown, rows)])


def _by_study(
    findings: Findings, scenario: Scenario, paired: pd.DataFrame, label: str, suffix: str
) -> Picture:
    paired = paired[(paired["over"] == "study") | paired["low"].notna()]
    paired = paired.assign(
        row=paired["test"].where(paired["over"] == "study", paired["over"].map(_QUESTIONS))
    )
    rows = list(paired["row"].unique())
    methods = [m for m in ranked_methods(findings, scenario) if m in set(paired["method"])]
    each = {
        marked(findings, method): paired[paired["method"] == method].set_index("row").reindex(rows)
        for method in methods[:_MAX_PANELS]
    }
    which = f", for the best {_MAX_PANELS} methods" if len(methods) > _MAX_PANELS else ""
    caption = (
        f"{scenario.name}: differences in each test study and over them{which}, with 95% "
        "intervals. A study's interval is about these trained models, and holds together with all "
        "the others."
    )
    n_pooled = paired["over"].nunique() - 1
    return Picture(f"forest{suffix}", caption, partial(charts.forest, each, label, n_pooled))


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


def matrix_section(findings: Findings) -> Section:
    metric, results = findings.metric, findings.results
    blocks: list[Block] = []
    for scenario, suffix in detailed_scenarios(findings):
        within = rows_of(results.within_study, scenario)
        columns = ["method", "train", "test", metric]
        rows = pd.concat(
            [part[columns] for part in (rows_of(results.table, scenario), within) if len(part)]
            or [within]
        )
        methods = [
            method
            for method in ranked_methods(findings, scenario)
            if scenario.methods[method].record.strategy.needs_one_study_only
            and method in set(rows["method"])
        ]
        studies = sorted(set(rows["test"]))
        # Simulated studies are exchangeable, so only the diagonal would tell anything.
        if not methods or len(studies) < 2 or (scenario.simulated and within.empty):
            continue
        means = rows[rows["method"].isin(methods)].groupby(columns[:3])[metric].mean()
        tables = {
            marked(findings, method): means[method]
            .unstack()
            .reindex(index=studies, columns=studies)
            for method in methods[:6]
        }
        diagonal = "Add protocol.cv_folds=5 for cross-validation on the diagonal."
        if len(within):
            diagonal = "The diagonal is cross-validation within the study."
        caption = f"{scenario.name}: {findings.measure.title} of single-study models. {diagonal}"
        draw = partial(
            charts.heat_maps,
            tables,
            findings.measure.title,
            ("Tested on", "Trained on"),
        )
        blocks.append(Picture(f"matrix{suffix}", caption, draw))
        if len(within):
            blocks.append(_optimism(findings, means.reset_index(), f"matrix{suffix}"))
    if blocks:
        blocks.append(Text("A study whose row and column are both poor is an outlier.", "note"))
    return Section("Train × test", blocks)


def _optimism(findings: Findings, cells: pd.DataFrame, name: str) -> Table:
    is_diagonal = cells["train"] == cells["test"]
    within, across = (
        cells[side].groupby("method")[findings.metric].mean()
        for side in (is_diagonal, ~is_diagonal)
    )
    means = pd.DataFrame(
        {"Within": within, "Across": across, "Optimism": findings.measure.sign * (within - across)}
    )
    shown = means.map(number).rename(index=partial(marked, findings)).reset_index(names="Method")
    caption = "How much better cross-validation within a study looks than a test on another study."
    return Table(name, caption, shown, cells)
