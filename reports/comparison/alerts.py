"""What a reader must know before believing the answer."""

from collections import defaultdict
from collections.abc import Iterator

from ...harness.core.records import QUALIFYING_FLAGS, Flag
from ...harness.errors import counted, listed
from ...harness.metrics import BUILT_IN
from ...harness.results.comparison import Comparison
from ...harness.results.overall import Overall
from ...harness.results.run import RunResults
from ...harness.results.shortfalls import Shortfall, below_guessing, shortfalls
from ..audit import flag_sentences
from ..page.blocks import Bullets, Section
from ..page.wording import number, with_interval
from .common import detailed_scenarios, marked
from .provenance import GAPS_TITLE

_GRAVE = ("reversed", *QUALIFYING_FLAGS)
_EXPLAINED = 2  # studies in which the winner falls short; the others are only named


def alerts(results: RunResults) -> list[str]:
    """The gravest come first."""
    alarming, lesser = _flags(results)
    found = [*_gaps(results), *flag_sentences(alarming)]
    for overall in results.overalls:
        found += [*_below_guessing(overall), *([] if overall.is_suite else _shortfalls(overall))]
    if lesser:
        found.append(f"The audit raised {counted(len(lesser), 'lesser flag')}. See “Flags”.")
    return found


def flags_section(results: RunResults) -> Section:
    sentences = list(flag_sentences(_flags(results)[1]))
    return Section("Flags", [Bullets(sentences)] if sentences else [], is_folded=True)


def _flags(results: RunResults) -> tuple[list[tuple[str, Flag]], list[tuple[str, Flag]]]:
    """The alarming flags, and the others. In a suite, only the grave ones are alarming."""
    audits = [audit for overall in results.overalls for audit in overall.audits]
    is_suite = len({name for name, _ in audits}) > 1
    flags = [(name * is_suite, flag) for name, audit in audits for flag in audit.flags]
    lesser = [(name, flag) for name, flag in flags if is_suite and flag.kind not in _GRAVE]
    # The answer for one scenario already carries those that qualify it.
    is_told = not is_suite and all(list(detailed_scenarios(o.comparison)) for o in results.overalls)
    told = [(name, flag) for name, flag in flags if is_told and flag.kind in QUALIFYING_FLAGS]
    return [each for each in flags if each not in (*lesser, *told)], lesser


def _gaps(results: RunResults) -> Iterator[str]:
    if counts := results.unfinished:
        gaps = listed([f"{count:,} {kind}" for kind, count in counts.items()])
        yield f"This report is incomplete: {gaps}. See “{GAPS_TITLE}”."
    untested = defaultdict(list)
    for each in (e for request in results.requests for e in request.left_out if e.obstacles):
        untested[each.source, each.reason].append(each.method)
    for (source, reason), methods in untested.items():
        yield f"Left out of {source}: {listed(methods)}, as {reason}."
    for comparison in results.comparisons:
        is_asked = any(job.protocol.get("cv_folds") for _, job in comparison.jobs)
        if is_asked and comparison.results.within_study.empty and not counts:
            yield (
                f"protocol.cv_folds had no effect for {comparison.kind.title}: it needs a method "
                "that learns from one study, as method.NAME.strategy=single does."
            )


def _below_guessing(overall: Overall) -> Iterator[str]:
    comparison, rows = overall.comparison, below_guessing(overall)
    for is_significant, opening in (
        (True, "Significantly worse than guessing"),
        (False, "Worse than guessing, though not significantly"),
    ):
        places = [
            f"{listed([marked(comparison, method) for method in methods], most=4)} in {scenario}"
            for scenario, methods in rows[rows["is_significant"] == is_significant].groupby(
                "scenario"
            )["method"]
        ]
        # In one collection the figure beside the answer shows the lesser kind.
        if places and (is_significant or overall.is_suite):
            yield f"{opening}, by mean {comparison.measure.title}: {'; '.join(places)}."


def _shortfalls(overall: Overall) -> Iterator[str]:
    comparison = overall.comparison
    for scenario, suffix in detailed_scenarios(comparison):
        if scenario.simulated:
            continue
        best, where = comparison.ranked_methods(scenario)[0], f"{scenario.name}: " * bool(suffix)
        failing = shortfalls(comparison, scenario.rows_of(overall.estimates), best)
        yield from (where + _explained(comparison, best, each) for each in failing[:_EXPLAINED])
        if rest := [f"{each.test} ({number(each.value, 2)})" for each in failing[_EXPLAINED:]]:
            yield f"{where}{marked(comparison, best)} also falls short in {listed(rest, most=12)}."


def _explained(comparison: Comparison, method: str, shortfall: Shortfall) -> str:
    test, value = shortfall.test, with_interval(shortfall.value, shortfall.low, shortfall.high, 2)
    order = BUILT_IN[comparison.kind.order_metric].title
    evidence = (
        "" if order == comparison.measure.title else f" ({order} {number(shortfall.order, 2)})"
    )
    cause = {
        "reversed": f" Its scores run the wrong way there{evidence}: check that study's labels.",
        "cut-off": f" It orders the patients well there{evidence}, so the cut-off is what fails.",
        "order": evidence and f" The order of its scores is weak there too{evidence}.",
    }[shortfall.cause]
    rival = "No other method does well there." * (len(comparison.methods) > 1)
    if shortfall.rival is not None:
        name, reached = shortfall.rival
        rival = f"The best there is {marked(comparison, name)}, with {number(reached, 2)}."
    return (
        f"{marked(comparison, method)} falls short in {test}: {comparison.measure.title} {value}, "
        f"against a mean of {number(shortfall.elsewhere, 2)} where it does better.{cause} {rival}"
    ).strip()
