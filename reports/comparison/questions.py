"""A sentence for each of a reviewer's three questions, if it was asked."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...harness.errors import counted, listed
from ...harness.metrics import BUILT_IN
from ...harness.results.comparison import Comparison
from ...harness.results.questions.added_value import AddedValue
from ...harness.results.questions.asking import Findings
from ...harness.results.questions.rivals import RandomRivals
from ...harness.stats.adjusted import POOLED
from ..adjusting import as_ratio, ratio_name
from ..page.wording import number, stated_p, with_interval
from .common import detailed_scenarios, marked

_MOST_NAMED = 4
_PART = 0.5  # of a signature's weight, under which a study has too little of it to go unsaid


def sentences(comparison: Comparison) -> Iterator[str]:
    """Each is about the best method that was trained on genes alone."""
    detailed = [scenario.name for scenario, _ in detailed_scenarios(comparison)]
    for name, replicates in comparison.findings.items():
        findings = [each for each in replicates if each.trial.leader]
        if not (findings and name in detailed):
            continue
        where = f" in {name}" * (len(detailed) > 1)
        answers = (
            _over_replicates(findings) if len(findings) > 1 else _in_one(comparison, *findings)
        )
        yield from (f"{question}{where}: {answer}." for question, answer in answers)


def _in_one(comparison: Comparison, findings: Findings) -> Iterator[tuple[str, str]]:
    best = str(findings.trial.leader)
    if findings.added_value is not None:
        yield (
            "Clinical covariates",
            _added_value(findings.added_value, best, marked(comparison, best)),
        )
    if len(findings.tables["published"]):
        yield "Published signatures", _published(findings, marked(comparison, best))
    if best in findings.random:
        yield "Random genes", _random(comparison, findings, best)


def _added_value(added: AddedValue, best: str, name: str) -> str:
    trial, facts, decisive = added.trial, [], added.decisive_tests(best)
    covariates, n_methods = listed(trial.scenario.job.covariates), len(trial.in_role("trained"))
    claim = (
        f"no test study can be adjusted for {covariates}, as each must vary and be known for 80% "
        f"of its samples, so {name} is not shown to add anything"
    )
    if decisive:
        claim = (
            f"{name} {'adds' if added.is_shown(best) else 'is not shown to add'} to {covariates} "
            f"{_studies(len(decisive), len(added.adjustments))} "
            f"({stated_p(added.p(best))}{f', allowing for {n_methods} methods' * (n_methods > 1)})"
        )
    ratios = added.adjusted[added.adjusted["method"] == best]
    for row in ratios.tail(1).itertuples():
        is_pooled = row.test == POOLED
        n_studies = row.n if is_pooled else 1
        partly = f", adjusted in {counted(n_studies, 'study')} for the covariates that each has,"
        facts.append(
            f"its {'adjusted ' * (n_studies == len(decisive))}{ratio_name(trial.scenario.outcome)} "
            f"for one SD{partly * (n_studies > len(decisive))} "
            f"{'has the random-effects mean' if is_pooled else 'is'} "
            f"{as_ratio(row.estimate, row.low, row.high)}"
        )
    gains = added.gains
    for row in gains[(gains["method"] == best) & (gains["over"] == "samples")].itertuples():
        them = "them" if row.n == len(decisive) else "each study's covariates"
        facts.append(
            f"adding it to {them} takes the mean {BUILT_IN[row.metric].title} from "
            f"{number(row.clinical)} to {number(row.combined)}, a gain of "
            f"{with_interval(row.gain, row.low, row.high)} in {counted(row.n, 'study')}"
        )
    return "; ".join(filter(None, [claim, ", and ".join(facts)]))


def _studies(n_used: int, n_all: int) -> str:
    if n_used < n_all:
        return f"over the {n_used} of {n_all} studies that can be adjusted for them"
    return "over these studies" if n_all > 1 else "in this study"


def _standing(row: Any) -> str:
    if row.low > 0 or row.high < 0:
        return "ahead of" if row.lead > 0 else "behind"
    return "not significantly different from"


def _published(findings: Findings, name: str) -> str:
    rows, coverage = findings.tables["published"], findings.tables["coverage"]
    groups: dict[str, list[str]] = {}
    for row in rows.itertuples():
        own = coverage[coverage["method"] == row.method]
        least = own.loc[own["weight"].idxmin()]
        basis = counted(row.n_studies, "study")
        if least["weight"] < _PART:
            basis += f", on as few as {least['used']:,} of its {least['genes']:,} genes"
        lead = f"{number(row.lead)}, 95% CI {number(row.low)} to {number(row.high)}"
        groups.setdefault(_standing(row), []).append(f"{row.method} (lead {lead}, in {basis})")
    claims = ", and ".join(f"{how} {listed(names, 4)}" for how, names in groups.items())
    sentence = f"in mean {BUILT_IN[findings.trial.metric].title}, {name} is {claims}"
    if unguarded := listed(list(rows.loc[rows["may_have_seen"], "method"]), 4):
        sentence += (
            f"; no study here is named in trained_on for {unguarded}, so the comparison is fair "
            "only if none was used in training"
        )
    return sentence


def _random(comparison: Comparison, findings: Findings, best: str) -> str:
    rows = findings.tables["random"].set_index("method")
    own, name = rows.loc[best], marked(comparison, best)
    title = BUILT_IN[findings.trial.metric].title
    means = number(own["observed"]), number(own["random_median"])
    if own["n_sets"] == 1:
        claim = (
            f"{name} has a mean {title} of {means[0]} on all {sizes(findings.random[best])} genes "
            f"that vary, and the one set of that size, their signed sum, has {means[1]}"
        )
    else:
        claim = (
            f"{percent(own['share_as_good'])} of {own['n_sets']:,} random sets of "
            f"{sizes(findings.random[best])} genes do as well as {name} (mean {title} {means[0]}, "
            f"against their median of {means[1]})"
        )
    others = rows[rows["n_sets"] > 1].drop(best, errors="ignore")
    shares = [
        f"{percent(s)} for {marked(comparison, m)}" for m, s in others["share_as_good"].items()
    ]
    if len(shares) > _MOST_NAMED:
        ends = dict.fromkeys(map(percent, others["share_as_good"].agg(["min", "max"])))
        shares = [f"{' to '.join(ends)} for {len(shares)} other methods"]
    return (
        f"{claim}; the share of random sets that do as well is {listed(shares)}"
        if shares
        else claim
    )


def sizes(rivals: RandomRivals) -> str:
    return " to ".join(
        f"{size:,}" for size in dict.fromkeys((min(rivals.sizes), max(rivals.sizes)))
    )


def percent(value: float) -> str:
    return f"{value:.2%}" if 0 < value < 0.001 else f"{value:.1%}".replace(".0%", "%")


def _over_replicates(findings: list[Findings]) -> Iterator[tuple[str, str]]:
    best = str(findings[0].trial.leader)
    findings = [each for each in findings if best in each.trial.models]

    def in_how_many(found: list[bool]) -> str:
        return f"in {sum(found):,} of {counted(len(found), 'replicate')}"

    if added := [each.added_value for each in findings if each.added_value]:
        covariates = listed(findings[0].trial.scenario.job.covariates)
        found = [each.is_shown(best) for each in added]
        yield "Clinical covariates", f"{best} is shown to add to {covariates} {in_how_many(found)}"
    if leads := [rows for each in findings if len(rows := each.tables["published"])]:
        found = [(rows["low"] > 0).all() for rows in leads]
        yield "Published signatures", f"{best} is ahead of them all {in_how_many(found)}"
    if tables := [each.tables["random"] for each in findings if best in each.random]:
        rows = pd.concat(tables).set_index("method").loc[[best]]
        claim = f"at most 5% of the sets of its size do as well as {best}"
        if (rows["n_sets"] == 1).any():
            claim = f"{best} uses all the genes, and is ahead of their plain signed sum"
        yield "Random genes", f"{claim} {in_how_many(list(rows['share_as_good'] <= 0.05))}"
