"""The answer, in a few sentences."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from ...harness.core.records import QUALIFYING_FLAGS
from ...harness.errors import counted, listed
from ...harness.results.comparison import Comparison
from ...harness.results.overall import Overall
from ...harness.results.scenarios import Scenario
from ...harness.stats.differences import LEAST_STUDIES, Standing, TheseStudies
from ..page.wording import capitalised, number, with_error, with_interval
from .common import detailed_scenarios, marked


def answers(overall: Overall, brief: bool = False) -> list[str]:
    """A paragraph for each scenario, or for the whole of a suite or a large sweep.

    A `brief` one has the same verdicts, without the differences behind them.
    """
    comparison = overall.comparison
    scenarios = [scenario for scenario, _ in detailed_scenarios(comparison)]
    if scenarios and not overall.is_suite:
        return [" ".join([*_answer(comparison, s, brief), *_qualifications(s)]) for s in scenarios]
    whole = " ".join(_overall_answer(overall, brief))
    if overall.parts is not None:
        opening = "Methods were chosen on some of those, so the fair test is on the others."
        fair = " ".join([opening, *_overall_answer(overall.parts.untouched, brief)])
        return [f"{whole} {fair}"] if brief else [whole, fair]
    if all(job.chosen_on for _, job in comparison.jobs):
        whole += " Methods were chosen on all of them, which flatters those methods."
    return [whole]


def _qualifications(scenario: Scenario) -> list[str]:
    flags = scenario.job.audit.flags if scenario.job.audit else []
    return [str(flag) for flag in flags if flag.kind in QUALIFYING_FLAGS]


def scope(overall: Overall) -> str:
    """What an overall mean is taken over."""
    scenarios = overall.comparison.results.scenarios.values()
    if not overall.is_suite:
        return f"over {len(scenarios)} scenarios"
    n_collections = len({s.job.origin for s in scenarios})
    n_families = len({*overall.families.values()})
    families = f" in {counted(n_families, 'family')}" if n_families < n_collections else ""
    return (
        f"over {counted(n_collections, 'collection')} of {overall.comparison.kind.title}{families}"
    )


def _overall_answer(overall: Overall, brief: bool) -> Iterator[str]:
    comparison, best = overall.comparison, overall.ranking.iloc[0]
    if not best["complete"]:
        yield f"No method has a complete result {scope(overall)}."
        return
    claim = _best(comparison, best["method"], number(best[comparison.metric]))
    yield f"{capitalised(scope(overall))}, {claim}."
    yield from _left_out(comparison, overall.ranking)
    if overall.standing is None:
        yield "These scenarios have no common measure of error, so that may be chance."
        return
    if brief:
        yield from _brief_judgement(overall.standing)
        return
    where = " in these collections" if len(set(overall.families.values())) > 1 else " there"
    yield from _judgement(comparison, overall.standing, where if overall.is_suite else "")
    for lead in overall.paired[overall.paired["method"] == best["method"]].dropna().itertuples():
        yield (
            "Over all such collections, its mean difference from "
            f"{marked(comparison, comparison.baseline)} is "
            f"{with_interval(lead.difference, lead.low, lead.high)}."
        )


def _answer(comparison: Comparison, scenario: Scenario, brief: bool) -> Iterator[str]:
    standing, metric = comparison.standings.get(scenario.name), comparison.metric
    if standing is None:
        yield f"{scenario.name}: no method has a complete result."
        return
    ranking = scenario.rows_of(comparison.ranking)
    best = ranking.iloc[0]
    value = with_error(best[metric], best[f"{metric}_se"] if scenario.simulated else float("nan"))
    defined = scenario.rows_of(comparison.by_test_study).groupby("test")[metric].count() > 0
    if not defined.all():
        value += f", in the {defined.sum()} of {len(defined)} where it is defined"
    yield f"{scenario.name}: {_best(comparison, standing.best, value)}."
    yield from _left_out(comparison, ranking)
    if brief:
        yield from _brief_judgement(standing)
        return
    if not isinstance(standing.evidence, TheseStudies):
        yield from _judgement(comparison, standing, "")
        return
    n_studies = len(standing.evidence.values)
    yield from _judgement(
        comparison, standing, f" in {'this study' if n_studies == 1 else 'these studies'}"
    )
    if n_studies < LEAST_STUDIES:
        are = "is" if n_studies == 1 else "are"
        yield (
            f"{counted(n_studies, 'test study')} {are} too few to say how it would do in another: "
            f"that takes {LEAST_STUDIES}."
        )
        return
    paired = scenario.rows_of(comparison.paired)
    leads = paired[paired["method"] == standing.best].set_index("over")
    if len(leads) and leads.loc["studies", ["low", "high"]].notna().all():
        mean, further = leads.loc["studies"], leads.loc["further"]
        yield (
            "Over all such studies, its mean difference from "
            f"{marked(comparison, comparison.baseline)} is "
            f"{with_interval(mean['difference'], mean['low'], mean['high'])}; in one further study "
            f"it could be anything from {number(further['low'])} to {number(further['high'])}."
        )


def _best(comparison: Comparison, method: str, value: str) -> str:
    extreme = "lowest" if comparison.measure.lower_is_better else "highest"
    title = comparison.measure.title
    return f"{marked(comparison, method)} has the {extreme} mean {title} on unseen studies, {value}"


def _left_out(comparison: Comparison, ranking: pd.DataFrame) -> Iterator[str]:
    if names := [marked(comparison, m) for m in ranking.loc[~ranking["complete"], "method"]]:
        yield f"That leaves out {listed(names)}, for lack of a complete result."


def _over_guessing(standing: Standing) -> str:
    return "beats guessing" if standing.beats_guessing else "is not shown to beat guessing"


def _brief_judgement(standing: Standing) -> Iterator[str]:
    claims = [] if standing.over_guessing is None else [_over_guessing(standing)]
    level, n_others = standing.level_with_best, len(standing.methods) - 1
    if level is None:
        claims.append("may lead by chance")
    elif n_behind := n_others - len(level):
        others = counted(n_others, "other method")
        claims.append(f"is significantly ahead of {n_behind} of {others}")
    elif level:
        claims.append("is not significantly ahead of any other method")
    if claims:
        yield f"There it {', and '.join(claims)}."


def _judgement(comparison: Comparison, standing: Standing, where: str) -> Iterator[str]:
    if (over_guessing := standing.over_guessing) is not None:
        difference = with_interval(*over_guessing)
        yield f"It {_over_guessing(standing)}{where}: the difference is {difference}."
    level = standing.level_with_best
    if level is None and isinstance(standing.evidence, TheseStudies):
        yield "This metric's error cannot be estimated here, so its lead may be chance."
    elif level is None:
        yield "One replicate cannot show whether its lead is more than chance."
    elif level:
        names = listed(list(map(partial(marked, comparison), level)), most=12)
        rest = (
            "; it is significantly ahead of the rest"
            if len(level) < len(standing.methods) - 1
            else ""
        )
        verb = "is" if len(level) == 1 else "are"
        # The table of differences allows only for comparisons with the baseline, and so finds more.
        adjusted = "Allowing for all pairs of methods, " * (len(standing.methods) > 2)
        yield f"{adjusted}{names} {verb} not significantly different from it{rest}."
    elif len(standing.methods) > 1:
        is_all = len(standing.methods) == len(comparison.methods)
        others = "every other method" if is_all else "the rest"
        yield f"It is significantly ahead of {others}{where}."
