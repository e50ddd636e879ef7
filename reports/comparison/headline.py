"""The answer, in a few sentences."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from ...harness.core.records import QUALIFYING_FLAGS
from ...harness.errors import counted, listed
from ...harness.results.comparison import Comparison
from ...harness.results.overall import Overall
from ...harness.results.permutations import BEST
from ...harness.results.scenarios import Scenario
from ...harness.signatures.verdict import TWO_STUDIES
from ...harness.stats.comparisons import Standing
from ...harness.stats.evidence import Studies
from ...harness.stats.intervals import Interval
from ..page.wording import capitalised, stated_p, with_interval, with_named_interval
from ..pooling import cell
from . import tuning
from .common import detailed_scenarios, in_fewer_studies, marked


def answers(overall: Overall, brief: bool = False) -> list[str]:
    """A paragraph for each scenario, or for the whole of a suite or a large sweep.

    A `brief` one has the same verdicts, without the differences behind them.
    """
    comparison = overall.comparison
    scenarios = [scenario for scenario, _ in detailed_scenarios(comparison)]
    if scenarios and not overall.is_suite:
        return [
            " ".join([*_answer(overall, s, brief), *_qualifications(overall, s)]) for s in scenarios
        ]
    whole = " ".join(_overall_answer(overall, brief))
    if overall.parts is not None:
        opening = "The fair test is on the collections that no method was chosen on."
        fair = " ".join([opening, *_overall_answer(overall.parts.untouched, brief)])
        return (
            [fair]
            if brief
            else [
                fair,
                f"In the others, the results of the methods chosen on them are optimistic. {whole}",
            ]
        )
    if all(job.chosen_on for _, job in comparison.jobs):
        whole += " Methods were chosen on all of them, so those methods' results are optimistic."
    return [whole]


def _qualifications(overall: Overall, scenario: Scenario) -> Iterator[str]:
    tuned = (each for each in overall.comparison.tunings if each.scenario == scenario.name)
    yield from tuning.sentences(overall, tuned)
    flags = scenario.job.audit.flags if scenario.job.audit else []
    yield from (str(flag) for flag in flags if flag.kind in QUALIFYING_FLAGS)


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
    yield from _overall_claims(overall, brief)
    yield from tuning.sentences(overall, overall.tunings)


def _overall_claims(overall: Overall, brief: bool) -> Iterator[str]:
    comparison, best = overall.comparison, overall.ranking.iloc[0]
    if not best["complete"]:
        yield f"No method has a complete result {scope(overall)}."
        return
    claim = _best(comparison, best["method"], overall.interval(best["method"]))
    yield f"{capitalised(scope(overall))}, {claim}{_left_out(comparison, overall.ranking)}."
    if overall.standing is None:
        yield "These scenarios have no common measure of error, so that may be chance."
        return
    if brief:
        yield from _brief_judgement(overall.standing)
        return
    where = " in these collections" if len(set(overall.families.values())) > 1 else " there"
    yield from _judgement(comparison, overall.standing, where if overall.is_suite else "")
    for lead in overall.paired[overall.paired["method"] == best["method"]].itertuples():
        if not pd.isna(lead.low):
            yield (
                f"Over all such collections, {marked(comparison, best['method'])} minus "
                f"{marked(comparison, comparison.baseline)} is "
                f"{with_interval(lead.difference, lead.low, lead.high)}."
            )


def _answer(overall: Overall, scenario: Scenario, brief: bool) -> Iterator[str]:
    comparison = overall.comparison
    if (standing := comparison.standings.get(scenario.name)) is None:
        yield f"{scenario.name}: no method has a complete result."
        return
    claim = _best(comparison, standing.best, overall.interval(standing.best, scenario.name))
    by_test = scenario.rows_of(comparison.by_test_study).groupby("test")
    if not (defined := by_test[comparison.metric].count() > 0).all():
        claim += f", in the {defined.sum()} of {len(defined)} where it is defined"
    yield f"{scenario.name}: {claim}{_left_out(comparison, scenario.rows_of(comparison.ranking))}."
    if brief:
        yield from _brief_judgement(standing)
        return
    where = " in this study" if defined.sum() == 1 else " in these studies"
    yield from _judgement(comparison, standing, "" if scenario.simulated else where)
    if not scenario.simulated:
        yield from _new_studies(comparison, standing)
    nulls = scenario.rows_of(comparison.nulls)
    which = "method of genes alone" if scenario.job.covariates else "method"
    for test in nulls[(nulls["method"] == BEST) & (nulls["permutations"] > 0)].itertuples():
        yield (
            f"With the labels permuted, the best {which} did as well in {test.as_good:,} of "
            f"{counted(test.permutations, 'trial')} ({stated_p(test.p)}). That tests for any "
            "association, not whether a model carries over."
        )


def _best(comparison: Comparison, method: str, mean: Interval) -> str:
    extreme = "lowest" if comparison.measure.lower_is_better else "highest"
    name, where = marked(comparison, method), " on unseen studies"
    if comparison.methods[method].record.role == "published":
        name, where = f"{name}, on those of its genes that each study has,", ""
    return (
        f"{name} has the {extreme} mean {comparison.measure.title}{where}, "
        f"{with_named_interval(*mean)}"
    )


def _left_out(comparison: Comparison, ranking: pd.DataFrame) -> str:
    partial = in_fewer_studies(comparison, ranking)
    unfinished = [m for m in ranking.loc[~ranking["complete"], "method"] if m not in partial]
    parts = [
        f"{listed([marked(comparison, method) for method in methods], most)}, {why}"
        for methods, most, why in (
            (unfinished, 6, "for lack of a complete result"),
            (partial, 3, "which some studies cannot test"),
        )
        if methods
    ]
    return f" (leaving out {', and '.join(parts)})" if parts else ""


def _brief_judgement(standing: Standing) -> Iterator[str]:
    if standing.may_be_guessing:
        yield "There it is not shown to beat guessing."
        return
    claims = ["it beats guessing"] * standing.beats_guessing(standing.best)
    if standing.rivals:
        claims.append(f"it is one of {len(standing.rivals) + 1} methods that may be the best")
    elif len(standing.methods) > 1:
        claims.append(
            "it may lead by chance"
            if standing.rivals is None
            else "the other methods are ruled out"
        )
    if claims:
        yield f"There {', and '.join(claims)}."


def _judgement(comparison: Comparison, standing: Standing, where: str) -> Iterator[str]:
    n_methods, p = len(standing.methods), standing.p_over_guessing(standing.best)
    test = stated_p(p) + f", adjusted for {n_methods} methods" * (n_methods > 1)
    if standing.may_be_guessing:
        so = ", so no method is named the best" * (n_methods > 1)
        yield f"It is not shown to beat guessing{where} ({test}){so}."
        return
    if not pd.isna(p):
        yield f"It beats guessing{where} ({test})."
    if n_methods == 1:
        return
    if standing.rivals is None and isinstance(standing.evidence, Studies):
        yield "This metric's error cannot be estimated here, so its lead may be chance."
    elif standing.rivals is None:
        yield "One replicate cannot show whether its lead is more than chance."
    elif not standing.rivals:
        others = "every other method" if n_methods == len(comparison.methods) else "the rest"
        yield f"Hsu's comparisons rule out {others} as the best."
    else:
        yield from _rivals(comparison, standing, standing.rivals, has_guessing=not pd.isna(p))


def _rivals(
    comparison: Comparison, standing: Standing, rivals: list[str], has_guessing: bool
) -> Iterator[str]:
    def names(methods: list[str]) -> str:
        counts = Counter(comparison.methods[method].name for method in methods)
        shown = (
            f"{counts[name]} settings of {name}" if counts[name] > 3 else marked(comparison, method)
            for method in methods
            for name in [comparison.methods[method].name]
        )
        return listed(list(dict.fromkeys(shown)), most=12)

    weak = [method for method in rivals if has_guessing and not standing.beats_guessing(method)]
    if strong := [method for method in rivals if method not in weak]:
        yield f"By Hsu's comparisons, {names(strong)} may also be the best."
    if weak:
        verb, their = ("is", "its difference") if len(weak) == 1 else ("are", "their differences")
        yield (
            f"{names(weak)} {verb} not shown to beat guessing, but {their} from the best {verb} "
            "too uncertain to rule out a tie."
        )
    if n_out := len(standing.methods) - 1 - len(rivals):
        yield f"The other {'method is' if n_out == 1 else f'{n_out} are'} ruled out."


def _new_studies(comparison: Comparison, standing: Standing) -> Iterator[str]:
    if (pooled := standing.pooled) is None:
        if isinstance(standing.evidence, Studies) and len(standing.evidence.studies) == 1:
            yield "One test study cannot show how a method would do in another."
        return
    models = (model for model in comparison.results.models if model.method == standing.best)
    if not any(model.choices.knows_training for model in models):
        yield "Whether it carries over depends on which of these studies trained it."
        return
    if isinstance(standing.evidence, Studies) and len(standing.evidence.studies) == 2:
        yield TWO_STUDIES
        return
    verdict = ", so on average it carries over to new studies" * standing.carries_over
    if not verdict and standing.beats_guessing(standing.best):
        verdict = ", which does not show that it carries over to new studies"
    yield (
        f"The random-effects mean of {marked(comparison, standing.best)} is "
        f"{with_interval(*pooled.mean)}{verdict}. The prediction interval "
        f"for one further study is {cell('further', *pooled.further)}."
    )
