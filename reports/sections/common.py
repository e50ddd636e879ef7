"""Wording and choices that the sections share."""

from collections.abc import Iterator, Sequence

import pandas as pd

from ...harness.analysis.findings import Findings
from ...harness.analysis.scenarios import Scenario, described

MAX_DETAILED_SCENARIOS = 4
COHORT_NOTE = "† Uses the unlabelled test cohort as a whole, so it cannot call one new patient."


def marked(findings: Findings, method: str) -> str:
    return f"{method} †" if findings.methods[method].record.uses_test_cohort else method


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(names: Sequence[str], most: int = 6) -> str:
    """Like "a, b and c"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def detailed_scenarios(findings: Findings) -> Iterator[tuple[Scenario, str]]:
    """The scenarios that get their own figures, each with a suffix for its files' names.

    A large sweep has none: its overview, and the CSV files, hold the same numbers.
    """
    scenarios = list(findings.results.scenarios.values())
    most = MAX_DETAILED_SCENARIOS * (1 if any(s.simulated for s in scenarios) else 3)
    for at, scenario in enumerate(scenarios if len(scenarios) <= most else []):
        yield scenario, f"-{at + 1}" if len(scenarios) > 1 else ""


def rows_of(table: pd.DataFrame, scenario: Scenario) -> pd.DataFrame:
    return table[table["scenario"] == scenario.name]


def ranked_methods(findings: Findings, scenario: Scenario) -> list[str]:
    return list(rows_of(findings.ranking, scenario)["method"])


def short_name(findings: Findings, scenario: Scenario, without: str | None = None) -> str:
    """A scenario's name, less one factor, and less the source if all have the same."""
    sources = {each.job.source for each in findings.results.scenarios.values()}
    factors = described({k: v for k, v in scenario.factors.items() if k != without})
    if without not in scenario.factors and not factors:
        return scenario.name
    return factors if factors and len(sources) == 1 else f"{scenario.job.source} {factors}".strip()
