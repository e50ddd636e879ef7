"""The ranking of the methods."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from ...harness.errors import a_few, counted, listed
from ...harness.results.comparison import Comparison
from ...harness.results.overall import Overall
from ...harness.results.scenarios import Scenario
from ..charts import estimates as charts
from ..page.blocks import Block, Picture, Section, Table, Text
from ..page.wording import capitalised, number, with_error, with_interval
from .common import (
    COHORT_NOTE,
    Material,
    detailed_scenarios,
    drawn_scenarios,
    in_fewer_studies,
    marked,
)
from .headline import scope


def shown_ranking(comparison: Comparison, ranking: pd.DataFrame, all_errors: bool) -> pd.DataFrame:
    """The first metric has its interval if `ranking` has the columns low and high."""
    names = [marked(comparison, method) for method in ranking["method"]]
    shown = {
        "Method": [n + " ‡" * (not ok) for n, ok in zip(names, ranking["complete"], strict=True)]
    }
    for name, metric in comparison.results.metrics.items():
        digits = 1 if ranking[name].abs().max() > 10 else 3
        has_error = all_errors or name == comparison.metric
        shown[capitalised(metric.title)] = [
            (
                with_interval(row[name], row["low"], row["high"], digits)
                if name == comparison.metric and "low" in row
                else with_error(row[name], row.get(f"{name}_se") if has_error else None, digits)
            )
            + _basis(row, name) * (name == comparison.metric or not _is_said(row, name, comparison))
            for row in ranking.to_dict("records")
        ]
        if name == comparison.metric:
            shown["Weighted"] = list(map(number, ranking[f"{name}_weighted"]))
    return pd.DataFrame(shown)


def _is_said(row: dict[str, float], metric: str, comparison: Comparison) -> bool:
    """Whether the first metric's bracket holds for this one too."""
    return not row["complete"] and _basis(row, metric) == _basis(row, comparison.metric)


def _basis(row: dict[str, float], metric: str) -> str:
    """What a mean rests on, if that is less than was asked for."""
    for count, noun in (("replicates", "replicates"), ("tests", "test studies")):
        if pd.notna(row[metric]) and row[f"{metric}_{count}"] < row[count]:
            return f" [{row[f'{metric}_{count}']} of {row[count]} {noun}]"
    return ""


def shown_overall(overall: Overall) -> pd.DataFrame:
    comparison, ranking = overall.comparison, overall.ranking
    shown = shown_ranking(comparison, ranking, False)
    if not overall.is_suite:
        return shown
    titles = [capitalised(metric.title) for metric in comparison.results.metrics.values()]
    shown = shown[
        ["Method", *(title for at, title in enumerate(titles) if at == 0 or title == "AUC")]
    ].copy()
    shown["Mean rank"] = [number(rank, 1) for rank in ranking["mean_rank"]]
    shown["Wins"] = [number(wins, 1).removesuffix(".0") for wins in ranking["wins"]]
    paired = overall.paired.set_index("method").reindex(ranking["method"])
    shown[f"Minus {comparison.baseline} (95%)"] = list(
        map(with_interval, paired["difference"], paired["low"], paired["high"])
    )
    if len(comparison.one_call):
        shown["Studies with only one call"] = list(map(str, ranking["one_call"]))
    return shown


def footnotes(overall: Overall) -> list[str]:
    comparison = overall.comparison
    ranking, metrics = comparison.ranking, comparison.results.metrics
    notes = [COHORT_NOTE] if ranking["uses_test_cohort"].any() else []
    if partial := in_fewer_studies(comparison, ranking):
        notes.append("‡ Not ranked: some studies cannot test it, and its means are over the rest.")
    if not (ranking["complete"] | ranking["method"].isin(partial)).all():
        notes.append("‡ Incomplete: only replicates with a result for every test study count.")
    scenarios = comparison.results.scenarios.values()
    if any(len(s.replicates) > 1 and not s.simulated for s in scenarios):
        notes.append("On fixed data, ± is only the error from the methods' own randomness.")
    whole = ranking[~ranking["method"].isin(partial)].to_dict("records")
    if any(_basis(row, metric) for row in whole for metric in metrics):
        notes.append(
            "Brackets say what a mean rests on where its metric is not defined throughout. Compare "
            "such means by their paired difference: `crossstudy report DIR --metric NAME`."
        )
    defined = comparison.by_test_study.groupby(["scenario", "test"])[comparison.metric].count()
    if undefined := [test for _, test in defined.index[defined == 0]]:
        notes.append(
            f"{capitalised(comparison.measure.title)} is undefined in "
            f"{a_few(dict.fromkeys(undefined))}."
        )
    if len(comparison.one_call) and not overall.is_suite:  # a suite's table counts them
        notes.append(_one_call_note(comparison))
    return notes


def _one_call_note(comparison: Comparison) -> str:
    rows = comparison.one_call
    is_one_scenario = len(comparison.results.scenarios) == 1
    places = [
        f"{method} in {', '.join(tests) if is_one_scenario else counted(len(tests), 'study')}"
        for method, tests in rows.groupby("method", sort=False)["test"]
    ]
    more = f"; and {counted(len(places) - 6, 'more method')}" if len(places) > 6 else ""
    return (
        "The cut-off gave every patient of a study the same call, though the scores differ and "
        f"may still rank well: {'; '.join(places[:6])}{more}."
    )


def ranking_tables(overall: Overall, all_errors: bool = True) -> list[Table]:
    """One for each of a few scenarios, or else one over them all."""
    scenarios = list(detailed_scenarios(overall.comparison))
    if overall.is_suite:
        caption = (
            f"Means {scope(overall)}. Collections that share cohorts are one family, and are "
            "averaged first. Ranks, wins and the paired interval are over the families."
        )
        return [Table("overall", caption, shown_overall(overall), overall.ranking)]
    if not scenarios:
        caption = f"Means {scope(overall)}."
        return [Table("overall", caption, shown_overall(overall), overall.ranking)]
    return [_scenario_ranking(overall, *each, all_errors) for each in scenarios]


def _scenario_ranking(
    overall: Overall, scenario: Scenario, suffix: str, all_errors: bool = True
) -> Table:
    comparison = overall.comparison
    ranking, n = scenario.rows_of(comparison.ranking), len(scenario.replicates)
    error = f" and {counted(n, 'replicate')}, ± the Monte Carlo standard error" if n > 1 else ""
    caption = f"{scenario.name}: means over test studies{error}."
    if not scenario.simulated:
        ranking = ranking.merge(overall.means[["scenario", "method", "low", "high"]], "left")
        caption += " The 95% interval is from sampling their patients."
    return Table(
        f"ranking{suffix}", caption, shown_ranking(comparison, ranking, all_errors), ranking
    )


def on_weighted(overall: Overall) -> list[str]:
    title = overall.comparison.measure.title
    return [] if overall.is_suite else [f"“Weighted” is {title} weighted by test study size."]


def ranking_section(overall: Overall, answers: Sequence[str]) -> Section:
    """`answers` are those that the top of the page gives only in brief."""
    comparison, notes = overall.comparison, footnotes(overall)
    if any(method.record.strategy.trains_on_one_study for method in comparison.methods.values()):
        notes.insert(0, "A method that trains on one study is first averaged over those studies.")
    notes = [*on_weighted(overall), *notes]
    blocks: list[Block] = [*map(Text, answers), *ranking_tables(overall)]
    return Section("Ranking", [*blocks, *(Text(note, "note") for note in notes)])


def suite_part_tables(overall: Overall) -> list[Table]:
    """A suite's ranking over the collections that no method was chosen on, and over the rest."""
    if overall.parts is None:
        return []
    tables = []
    for name, part, role in (
        ("untouched", overall.parts.untouched, "no method was chosen on"),
        ("chosen-on", overall.parts.chosen_on, "methods were chosen on, or share their cohorts"),
    ):
        sources = dict.fromkeys(s.job.source for s in part.comparison.results.scenarios.values())
        caption = f"{capitalised(scope(part))}, which {role}: {listed(list(sources), most=40)}."
        tables.append(Table(f"overall-{name}", caption, shown_overall(part), part.ranking))
    return tables


def suite_parts_section(overall: Overall) -> Section:
    note = "A method looks better on the data that it was chosen on. Trust the first table."
    tables = suite_part_tables(overall)
    return Section("Untouched, and chosen on", [Text(note, "note"), *tables] if tables else [])


def collections_section(overall: Overall) -> Section:
    scenarios = drawn_scenarios(overall.comparison) if overall.is_suite else ()
    tables = [_scenario_ranking(overall, *each) for each in scenarios]
    return Section("Ranking in each collection", tables, is_folded=True)


def ranking_picture(material: Material) -> Iterator[Picture]:
    comparison, means = material.comparison, material.overall.means
    subject, scenarios = material.subject, [scenario for scenario, _ in drawn_scenarios(comparison)]
    panels = {comparison.short_name(s): s.rows_of(means).set_index("method") for s in scenarios}
    if len(scenarios) == 1:
        subject, panels = scenarios[0].name, {"": means.set_index("method")}
    elif not scenarios:
        subject += f", {scope(material.overall)}"
        panels = {"": material.overall.over_all.assign(guessing=means["guessing"].mean())}
        means = panels[""].reset_index(names="method").assign(scenario=subject)
    if means["value"].notna().any():
        ranking = comparison.ranking if len(scenarios) == 1 else material.overall.ranking
        panels = {
            name: frame.reindex(ranking["method"])
            .drop(columns="one_call", errors="ignore")
            .rename(index=partial(marked, comparison))
            for name, frame in panels.items()
        }
        label = f"Mean {comparison.measure.title}"
        draw = partial(charts.bars, panels, material.styles, label)
        # A published signature may not say which studies it was trained on.
        has_published = comparison.results.in_role("published")
        where = "in the test studies" if has_published else "on studies that were not trained on"
        caption = f"{subject}: mean {comparison.measure.title} {where}. {material.bar_note(means)}"
        if fewer := in_fewer_studies(comparison, comparison.ranking):
            caption += f" For {listed(fewer)}, the mean is over only some of the studies."
        data = means.drop(columns="test", errors="ignore")
        yield Picture(
            "ranking", caption, draw, data.rename(columns={"value": comparison.metric}), subject
        )
