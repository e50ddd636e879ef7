"""The ranking, and the results in each test study."""

from collections import defaultdict
from functools import partial

import numpy as np
import pandas as pd

from ...harness.analysis.findings import Findings
from ...harness.analysis.overall import Overall
from ...harness.analysis.scenarios import described
from ...harness.errors import a_few, counted
from .. import charts
from ..page import Block, Picture, Section, Table, Text, number, with_error, with_interval
from .common import (
    COHORT_NOTE,
    capitalised,
    detailed_scenarios,
    marked,
    ranked_methods,
    rows_of,
    short_name,
)
from .headline import scope

_MAX_STUDY_PANELS = 9
_MAX_SCENARIO_COLUMNS = 14


def shown_ranking(findings: Findings, ranking: pd.DataFrame, all_errors: bool) -> pd.DataFrame:
    names = [marked(findings, method) for method in ranking["method"]]
    shown = {
        "Method": [n + " ‡" * (not ok) for n, ok in zip(names, ranking["complete"], strict=True)]
    }
    for name, metric in findings.results.metrics.items():
        digits = 1 if ranking[name].abs().max() > 10 else 3
        has_error = all_errors or name == findings.metric
        shown[capitalised(metric.title)] = [
            with_error(row[name], row.get(f"{name}_se") if has_error else None, digits)
            + _basis(row, name)
            for row in ranking.to_dict("records")
        ]
        if name == findings.metric:
            shown["Weighted"] = list(map(number, ranking[f"{name}_weighted"]))
    return pd.DataFrame(shown)


def _basis(row: dict[str, float], metric: str) -> str:
    """What a mean rests on, if that is less than was asked for."""
    for count, noun in (("replicates", "replicates"), ("tests", "test studies")):
        if 0 < row[f"{metric}_{count}"] < row[count]:
            return f" [{row[f'{metric}_{count}']} of {row[count]} {noun}]"
    return ""


def shown_overall(overall: Overall) -> pd.DataFrame:
    findings, ranking = overall.findings, overall.ranking
    shown = shown_ranking(findings, ranking, False)
    if not overall.is_suite:
        return shown
    titles = [capitalised(metric.title) for metric in findings.results.metrics.values()]
    shown = shown[
        ["Method", *(title for at, title in enumerate(titles) if at == 0 or title == "AUC")]
    ].copy()
    shown["Mean rank"] = [number(rank, 1) for rank in ranking["mean_rank"]]
    shown["Wins"] = [number(wins, 1).removesuffix(".0") for wins in ranking["wins"]]
    paired = overall.paired.set_index("method").reindex(ranking["method"])
    shown[f"Minus {findings.baseline} (95%)"] = list(
        map(with_interval, paired["difference"], paired["low"], paired["high"])
    )
    if len(one_call := findings.one_call):
        counts = one_call.groupby("method").size().reindex(ranking["method"], fill_value=0)
        shown["One call"] = list(map(str, counts))
    return shown


def footnotes(findings: Findings) -> list[str]:
    ranking, metrics = findings.ranking, findings.results.metrics
    notes = [COHORT_NOTE] if ranking["uses_test_cohort"].any() else []
    if not ranking["complete"].all():
        notes.append("‡ Incomplete: only replicates with a result for every test study count.")
    scenarios = findings.results.scenarios.values()
    if any(len(s.replicates) > 1 and not s.simulated for s in scenarios):
        notes.append("On fixed data, ± is only the error from the methods' own randomness.")
    if any(_basis(row, metric) for row in ranking.to_dict("records") for metric in metrics):
        notes.append(
            "Brackets say what a mean rests on where its metric is not defined throughout. Compare "
            "such means by their paired difference: `crossstudy report DIR --metric NAME`."
        )
    defined = findings.by_test_study.groupby(["scenario", "test"])[findings.metric].count()
    if undefined := [test for _, test in defined.index[defined == 0]]:
        notes.append(
            f"{capitalised(findings.measure.title)} is undefined in "
            f"{a_few(dict.fromkeys(undefined))}."
        )
    if len(findings.one_call):
        notes.append(_one_call_note(findings))
    return notes


def _one_call_note(findings: Findings) -> str:
    rows = findings.one_call
    is_one_scenario = len(findings.results.scenarios) == 1
    places = [
        f"{method} in {', '.join(tests) if is_one_scenario else counted(len(tests), 'study')}"
        for method, tests in rows.groupby("method", sort=False)["test"]
    ]
    more = f"; and {len(places) - 6} more methods" if len(places) > 6 else ""
    return (
        "One call: the cut-off gave every patient of a study the same call, though the scores "
        f"differ and may still rank well ({'; '.join(places[:6])}{more}). See tables/one-call.csv."
    )


def ranking_section(overall: Overall) -> Section:
    findings = overall.findings
    name, scenarios = findings.measure.title, list(detailed_scenarios(findings))
    method = (
        "A method that trains on one study is first averaged over its training studies. “Weighted” "
        f"is {name} weighted by the test studies' sizes."
    )
    blocks: list[Block] = []
    values, errors = (_by_scenario(overall, c) for c in (findings.metric, f"{findings.metric}_se"))
    strategies = [findings.methods[label].record.strategy for label in overall.ranking["method"]]
    draw = partial(charts.bars, values, errors, strategies, f"Mean {name}")
    if overall.is_suite:
        caption = (
            f"Means {scope(overall)}. Collections that share cohorts are one family, and are "
            "averaged first. Ranks, wins and the paired interval are over the families."
        )
        blocks.append(Table("overall", caption, shown_overall(overall), overall.ranking))
    elif not scenarios:
        caption = f"Means over all scenarios; tables/ranking.csv has each. {method}"
        blocks.append(Table("overall", caption, shown_overall(overall), overall.ranking))
    if overall.is_suite or not scenarios:
        values = _as_few_columns(overall, values)
        draw = partial(charts.heat_maps, {"": values}, f"Mean {name}")
    if values.notna().any(axis=None):
        picture = [Picture("ranking", f"Mean {name} on studies that were not trained on.", draw)]
    else:
        picture = []
    tables: list[Block] = []
    for scenario, suffix in scenarios:
        ranking, n = rows_of(findings.ranking, scenario), len(scenario.replicates)
        error = f" and {counted(n, 'replicate')}, ± the Monte Carlo standard error" if n > 1 else ""
        caption = f"{scenario.name}: means over test studies{error}. {method}"
        tables.append(
            Table(f"ranking{suffix}", caption, shown_ranking(findings, ranking, True), ranking)
        )
    notes = [Text(note, "note") for note in footnotes(findings)]
    if blocks:
        return Section("Ranking", [*blocks, *notes, *picture, *tables])
    return Section("Ranking", [*tables, *notes, *picture])


def _by_scenario(overall: Overall, column: str) -> pd.DataFrame:
    """A column of the ranking as a (methods, scenarios) table, the best method first."""
    findings = overall.findings
    wide = findings.ranking.pivot(index="method", columns="scenario", values=column).astype(float)
    wide = wide.loc[overall.ranking["method"], list(findings.results.scenarios)]
    return wide.rename(index=partial(marked, findings))


def _as_few_columns(overall: Overall, values: pd.DataFrame) -> pd.DataFrame:
    """The scenarios, or if a sweep has many, the means at each level of each factor."""
    findings = overall.findings
    scenarios = findings.results.scenarios
    if overall.is_suite or len(scenarios) <= _MAX_SCENARIO_COLUMNS:
        return values.rename(columns={n: short_name(findings, s) for n, s in scenarios.items()})
    members: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    has_sources = len({scenario.job.source for scenario in scenarios.values()}) > 1
    for name, scenario in scenarios.items():
        factors = {"data": scenario.job.source} if has_sources else {}
        for key, value in (factors | scenario.factors).items():
            members[key][described({key: value})].append(name)
    levels = (level for factor in members.values() for level in factor.items())
    return pd.DataFrame(
        {level: values[names].mean(axis=1, skipna=False) for level, names in levels}
    )


def studies_section(findings: Findings) -> Section:
    name, blocks = findings.measure.title, []
    for scenario, suffix in detailed_scenarios(findings):
        summary = rows_of(findings.summary, scenario)
        summary = summary[(summary["metric"] == findings.metric) & (summary["over"] != "mean")]
        tests = sorted(summary["test"].dropna().unique())
        if len(tests) < 2:
            continue
        pooled, methods = "Weighted by size", ranked_methods(findings, scenario)
        wide = summary.fillna({"test": pooled}).pivot(index="method", columns="test")
        values, errors = (
            wide[key]
            .reindex(index=methods, columns=[*tests, pooled])
            .rename(index=partial(marked, findings))
            .astype(np.float64)
            for key in ("value", "se")
        )
        strategies = [scenario.methods[method].record.strategy for method in methods]
        draw = partial(charts.bars, values, errors, strategies, name)
        if len(tests) > _MAX_STUDY_PANELS:
            draw = partial(charts.heat_maps, {"": values}, name)
        blocks.append(Picture(f"studies{suffix}", f"{scenario.name}: {name} by test study.", draw))
    return Section("By test study", blocks)
