"""What a reader needs beside the answer: warnings, and what the methods and metrics are."""

from collections.abc import Iterator

from ...harness.core.outcome import Survival
from ...harness.core.strategy import Strategy
from ...harness.results.comparison import Comparison
from ...harness.results.scenarios import Variant, described
from ...harness.results.shortfalls import Shortfall, shortfalls
from ..page.blocks import Block, Bullets, Section, Terms, Text, number, with_interval
from .common import (
    Material,
    capitalised,
    detailed_scenarios,
    listed,
    marked,
    ranked_methods,
    rows_of,
)

_MOST_SHORTFALLS = 3
_TRAINING = {
    Strategy.META: "trained on the studies together, knowing each sample's study",
    Strategy.MEGA: "trained on the merged studies",
    Strategy.SINGLE: "trained on each study alone",
    Strategy.MA: "trained on each study alone, with genes chosen in the others",
}


def beside_the_answer(material: Material) -> Section:
    """What the ranking metric is, where the winner fails, and the audit's flags."""
    measure, blocks = material.comparison.measure, list[Block]()
    if measure.about:
        blocks.append(Text(f"{capitalised(measure.title)} is {measure.about}.", "note"))
    alerts = [] if material.overall.is_suite else list(_shortfalls(material))
    if len(material.audits) == 1:
        alerts += material.audits[0][1].flags
    return Section("", [*blocks, Bullets(alerts, "alert")] if alerts else blocks)


def _shortfalls(material: Material) -> Iterator[str]:
    comparison = material.comparison
    for scenario, suffix in detailed_scenarios(comparison):
        if not scenario.simulated:
            best = ranked_methods(comparison, scenario)[0]
            failing = shortfalls(comparison, rows_of(material.estimates, scenario), best)
            for shortfall in failing[:_MOST_SHORTFALLS]:
                yield f"{scenario.name}: " * bool(suffix) + _explained(comparison, best, shortfall)


def _explained(comparison: Comparison, method: str, shortfall: Shortfall) -> str:
    test, value = shortfall.test, with_interval(shortfall.value, shortfall.low, shortfall.high, 2)
    order = "C index" if isinstance(comparison.outcome, Survival) else "AUC"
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
        f"against {number(shortfall.elsewhere, 2)} where it works.{cause} {rival}"
    ).strip()


def terms_section(material: Material) -> Section:
    comparison, methods = material.comparison, {}
    for label in material.overall.ranking["method"]:
        variant = comparison.methods[label]
        about = variant.record.about or _plain_description(variant)
        swept = f" This run varies its {listed(list(variant.factors))}." if variant.factors else ""
        methods[material.name_of(variant)] = about + swept
    metrics = {
        capitalised(metric.title): f"{capitalised(metric.about)}."
        + " Lower is better." * metric.lower_is_better
        for metric in comparison.results.metrics.values()
        if metric.about
    }
    return Section("Methods and metrics", [Terms(methods), Terms(metrics)])


def _plain_description(variant: Variant) -> str:
    """For a method whose file has no comment, or whose result folder did not keep it."""
    estimator = variant.record.settings.get("estimator")
    settings = dict(estimator) if isinstance(estimator, dict) else {}
    name = str(settings.pop("_target_", "A model")).rpartition(".")[2]
    plain = described(
        {
            k: v
            for k, v in settings.items()
            if k not in variant.factors and isinstance(v, str | int | float)
        }
    )
    return f"{name}{f' ({plain})' * bool(plain)}, {_TRAINING[variant.record.strategy]}."
