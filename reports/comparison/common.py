"""Wording and choices that the sections share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ...harness.core.records import Audit
from ...harness.results.comparison import Comparison
from ...harness.results.estimates import estimates
from ...harness.results.factors import Sweep
from ...harness.results.overall import Overall
from ...harness.results.scenarios import Scenario, Variant, described
from ..charts.styles import Style, Styles, styles_for

MAX_DETAILED_SCENARIOS = 4
COHORT_NOTE = "† Uses the unlabelled test cohort as a whole, so it cannot call one new patient."


@dataclass
class Material:
    """What the sections for one kind of outcome are made from."""

    overall: Overall
    styles: Styles  # by a method's name or label, as `marked` gives it

    @property
    def comparison(self) -> Comparison:
        return self.overall.comparison

    @cached_property
    def estimates(self) -> pd.DataFrame:
        return estimates(self.comparison)

    @cached_property
    def means(self) -> pd.DataFrame:
        """The estimates that are over a scenario's test studies."""
        return self.estimates[self.estimates["test"] == ""]

    @cached_property
    def sweep(self) -> Sweep:
        return Sweep(self.comparison, self.means)

    @cached_property
    def audits(self) -> list[tuple[str, Audit]]:
        """With their sources' names. Scenarios that differ in seed or protocol share one."""
        jobs = [scenario.job for scenario in self.comparison.results.scenarios.values()]
        return list({str(j.audit): (j.source, j.audit) for j in jobs if j.audit}.values())

    @property
    def subject(self) -> str:
        """The data, for the heading of a figure or table of all the scenarios."""
        scenarios = self.comparison.results.scenarios.values()
        sources = list(dict.fromkeys(scenario.job.source for scenario in scenarios))
        noun = "collections" if self.overall.is_suite else "data sources"
        return listed(sources) if len(sources) <= 3 else f"{len(sources)} {noun}"

    def name_of(self, variant: Variant) -> str:
        """What a method is called when its swept settings are shown apart from it."""
        return _marked(variant.name if variant.factors else variant.label, variant)

    def error_name(self, what: str) -> str:
        simulated = {s.simulated for s in self.comparison.results.scenarios.values()}
        names = {True: f"the Monte Carlo {what}", False: f"the {what} from sampling patients"}
        return ", or ".join(names[kind] for kind in sorted(simulated))

    def whiskers(self, rows: pd.DataFrame) -> str:
        if rows["low"].isna().all():
            return "There are too few replicates for intervals."
        return f"A whisker is {self.error_name('95% interval')}."

    def bar_note(self, rows: pd.DataFrame) -> str:
        return "Bars start from guessing. " * bool(self.comparison.measure.chance) + self.whiskers(
            rows
        )


def method_styles(every: Sequence[Comparison]) -> dict[str, Style]:
    """In the order in which the methods were asked for, so that no result can change a colour."""
    variants = [variant for comparison in every for variant in comparison.methods.values()]
    styles = styles_for({_marked(variant.label, variant): variant.name for variant in variants})
    for variant in variants:
        styles.setdefault(_marked(variant.name, variant), styles[_marked(variant.label, variant)])
    return styles


def _marked(name: str, variant: Variant) -> str:
    return f"{name} †" if variant.record.uses_test_cohort else name


def marked(comparison: Comparison, method: str) -> str:
    return _marked(method, comparison.methods[method])


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(names: Sequence[str], most: int = 6) -> str:
    """Like "a, b and c"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def detailed_scenarios(comparison: Comparison) -> Iterator[tuple[Scenario, str]]:
    """The scenarios that get their own tables, each with a suffix for its files' names.

    A large sweep has none: its overview, and the CSV files, hold the same numbers.
    """
    scenarios = list(comparison.results.scenarios.values())
    most = MAX_DETAILED_SCENARIOS * (1 if any(s.simulated for s in scenarios) else 3)
    for at, scenario in enumerate(scenarios if len(scenarios) <= most else []):
        yield scenario, f"-{at + 1}" if len(scenarios) > 1 else ""


def drawn_scenarios(comparison: Comparison) -> Iterator[tuple[Scenario, str]]:
    """Those of the detailed scenarios that also get every figure, if they are few."""
    if len(comparison.results.scenarios) <= MAX_DETAILED_SCENARIOS:
        yield from detailed_scenarios(comparison)


def rows_of(table: pd.DataFrame, scenario: Scenario) -> pd.DataFrame:
    return table[table["scenario"] == scenario.name]


def ranked_methods(comparison: Comparison, scenario: Scenario) -> list[str]:
    return list(rows_of(comparison.ranking, scenario)["method"])


def short_name(comparison: Comparison, scenario: Scenario, without: str | None = None) -> str:
    """A scenario's name, less one factor, and less the source if all have the same."""
    sources = {each.job.source for each in comparison.results.scenarios.values()}
    factors = described({k: v for k, v in scenario.factors.items() if k != without})
    if without not in scenario.factors and not factors:
        return scenario.name
    return factors if factors and len(sources) == 1 else f"{scenario.job.source} {factors}".strip()
