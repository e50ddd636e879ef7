"""Wording and choices that the sections share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from ...harness.errors import listed
from ...harness.results.comparison import Comparison
from ...harness.results.overall import Overall
from ...harness.results.questions.asking import Findings
from ...harness.results.scenarios import Scenario, Variant
from ..charts.styles import Style, Styles, styles_for

MAX_DETAILED_SCENARIOS = 4
COHORT_NOTE = "† Uses the unlabelled test cohort as a whole, so it cannot call one new patient."


@dataclass
class Material:
    """What the sections for one kind of outcome are made from."""

    overall: Overall
    styles: Styles  # by a method's label as `marked` gives it, or by its name

    @property
    def comparison(self) -> Comparison:
        return self.overall.comparison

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
        start = "Bars start from guessing. " if self.comparison.measure.chance else ""
        return start + self.whiskers(rows)


def method_styles(every: Sequence[Comparison]) -> dict[str, Style]:
    """In the order in which the methods were asked for, so that no result can change a colour."""
    variants = [variant for comparison in every for variant in comparison.methods.values()]
    styles = styles_for({_marked(variant.label, variant): variant.name for variant in variants})
    for variant in variants:
        for name in (variant.name, _marked(variant.name, variant)):
            styles.setdefault(name, styles[_marked(variant.label, variant)])
    return styles


def _marked(name: str, variant: Variant) -> str:
    return f"{name} †" if variant.record.uses_test_cohort else name


def marked(comparison: Comparison, method: str) -> str:
    return _marked(method, comparison.methods[method])


def in_fewer_studies(comparison: Comparison, ranking: pd.DataFrame) -> list[str]:
    """The rivals that finished, and are not ranked only because some studies cannot test them."""
    has_finished = ranking[f"{comparison.metric}_replicates"] == ranking["replicates"]
    return list(ranking.loc[has_finished & ~ranking["complete"], "method"].unique())


def detailed_scenarios(comparison: Comparison) -> Iterator[tuple[Scenario, str]]:
    """The scenarios that get their own tables, each with a suffix for its files' names.

    A large sweep has none: its overview, and the CSV files, hold the same numbers.
    """
    scenarios = list(comparison.results.scenarios.values())
    most = MAX_DETAILED_SCENARIOS * (1 if any(s.simulated for s in scenarios) else 3)
    for at, scenario in enumerate(scenarios if len(scenarios) <= most else []):
        yield scenario, f"-{at + 1}" if len(scenarios) > 1 else ""


def shown_findings(comparison: Comparison) -> Iterator[tuple[Findings, str]]:
    """The answers to a reviewer in the first replicate of each detailed scenario that has any."""
    for scenario, suffix in detailed_scenarios(comparison):
        if replicates := comparison.findings.get(scenario.name):
            yield replicates[0], suffix


def drawn_scenarios(comparison: Comparison) -> Iterator[tuple[Scenario, str]]:
    """Those of the detailed scenarios that also get every figure, if they are few."""
    if len(comparison.results.scenarios) <= MAX_DETAILED_SCENARIOS:
        yield from detailed_scenarios(comparison)


def first_replicate_of(scenario: Scenario) -> str:
    """The subject of what shows only one replicate."""
    return scenario.name + ", first replicate" * (len(scenario.replicates) > 1)
