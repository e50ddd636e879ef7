"""The sections on clinical covariates, published signatures and random genes."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from ...harness.errors import counted
from ...harness.metrics import BUILT_IN
from ...harness.results.questions.added_value import AddedValue
from ...harness.results.questions.asking import Findings
from ...harness.stats.adjusted import POOLED
from ..adjusting import adjustment_table, as_ratio, ratio_name
from ..charts.forest import forest
from ..charts.rivals import random_strips
from ..page.blocks import Block, Picture, Section, Table, Text
from ..page.wording import capitalised, number, pvalue, with_interval
from ..pooling import FOREST_KEY, QUESTIONS, cell, heterogeneity
from .common import Material, first_replicate_of, marked, shown_findings
from .pooled import forest_panels
from .provenance import GAPS_TITLE
from .questions import percent, sizes


def rival_sections(material: Material) -> Iterator[Section]:
    shown = list(shown_findings(material.comparison))
    for title, make in (
        ("Clinical covariates", _covariates),
        ("Published signatures", _published),
        ("Random signatures", _random),
    ):
        blocks = [block for findings, suffix in shown for block in make(material, findings, suffix)]
        yield Section(title, blocks, is_folded=len(shown) > 1)


def _names(material: Material, methods: pd.Series) -> list[str]:
    return [marked(material.comparison, method) for method in methods]


def _covariates(material: Material, findings: Findings, suffix: str) -> Iterator[Block]:
    if (added := findings.added_value) is None:
        return
    if len(added.ratio_rows):
        yield _ratio_forest(material, added, suffix)
        yield _ratio_table(material, added, suffix)
    if len(gains := added.gains[added.gains["over"] == "samples"]):
        yield _gain_table(material, added, gains, suffix)
    subject = first_replicate_of(added.trial.scenario)
    yield adjustment_table(f"adjusted-for{suffix}", f"{subject}: what", added.adjustments)


def _ratio_forest(material: Material, added: AddedValue, suffix: str) -> Picture:
    scenario, rows = added.trial.scenario, added.ratio_rows
    panels, which = forest_panels(material, scenario, rows, most=1)
    label = f"Log adjusted {ratio_name(scenario.outcome)}"
    reach = 2 * max(rows["estimate"].abs().max(), 0.5)
    each_class = " It is the mean over the classes, each against the rest." * (
        len(scenario.outcome.call_names) > 2
    )
    caption = (
        f"{first_replicate_of(scenario)}: the log {ratio_name(scenario.outcome)} for one SD of the "
        f"held-out score, adjusted for the covariates within each test study, with 95% intervals."
        f"{each_class} {FOREST_KEY}{which}"
    )
    draw = partial(forest, panels, label, 0.0, (-reach, reach))
    return Picture(f"adjusted{suffix}", caption, draw, rows, scenario.name)


def _ratio_table(material: Material, added: AddedValue, suffix: str) -> Table:
    scenario, shown = added.trial.scenario, []
    for method, rows in added.adjusted.groupby("method", sort=False):
        row, n_studies = rows.iloc[-1], int((rows["test"] != POOLED).sum())
        shown.append(
            {
                "Method": marked(material.comparison, method),
                "Studies": str(n_studies),
                capitalised(ratio_name(scenario.outcome)): as_ratio(
                    *row[["estimate", "low", "high"]]
                ),
                "I²": heterogeneity(row["tau2"], row["i2"])["I²"],
                "p": pvalue(row["p"]) if n_studies > 1 else "–",
                "p of a common effect": pvalue(row["p_common"]),
            }
        )
    caption = (
        f"{first_replicate_of(scenario)}: the random-effects mean of each score's adjusted "
        f"{ratio_name(scenario.outcome)}, for one SD. The last column tests for a common effect "
        "above 1 in the studies that have every covariate, and is multiplied by the number of "
        "trained methods, or of published signatures. "
        "tables/adjusted.csv has every study's log ratio."
    )
    return Table(f"adjusted-pooled{suffix}", caption, pd.DataFrame(shown))


def _gain_table(material: Material, added: AddedValue, means: pd.DataFrame, suffix: str) -> Table:
    title, gains = BUILT_IN[added.trial.metric].title, added.gains
    means = means.sort_values("gain", ascending=False)
    shown = pd.DataFrame({"Method": _names(material, means["method"])}, means["method"])
    shown["Covariates alone"] = list(map(number, means["clinical"]))
    shown["With its score"] = list(map(number, means["combined"]))
    for over, title_of_gain in (("samples", "Gain"), ("studies", QUESTIONS["studies"])):
        for row in gains[gains["over"] == over].itertuples():
            shown.loc[row.method, title_of_gain] = cell(over, row.gain, row.low, row.high)
    caption = (
        f"{first_replicate_of(added.trial.scenario)}: mean {title} of clinical and of each "
        f"NAME+clinical, in the {counted(means['n'].max(), 'test study')} with covariates. Both "
        "were fitted in the other studies. The 95% intervals are paired by patient, and are "
        "adjusted for comparing all the methods."
    )
    return Table(
        f"added-value-mean{suffix}", caption, shown.fillna("–").reset_index(drop=True), gains
    )


def _published(material: Material, findings: Findings, suffix: str) -> Iterator[Block]:
    rows, coverage = findings.tables["published"], findings.tables["coverage"]
    subject = first_replicate_of(findings.trial.scenario)
    title = BUILT_IN[findings.trial.metric].title
    if len(rows):
        best = marked(material.comparison, rows["best"].iloc[0])
        shown = {
            "Signature": _names(material, rows["method"]),
            "Studies": list(map(str, rows["n_studies"])),
            f"Its {title}": list(map(number, rows["estimate"])),
            f"That of {best}": list(map(number, rows["best_estimate"])),
            "Lead": list(map(with_interval, rows["lead"], rows["low"], rows["high"])),
            "Adjusted p": list(map(pvalue, rows["p_adjusted"])),
        }
        caption = (
            f"{subject}: the lead of {best}, the best trained method, over each signature, in the "
            "studies that can test that signature. The 95% intervals are adjusted for all the "
            "signatures, and for picking the best method."
        )
        yield Table(f"published-leads{suffix}", caption, pd.DataFrame(shown), rows)
    if len(coverage):
        texts = [f"{r.used:,} of {r.genes:,} ({r.weight:.0%})" for r in coverage.itertuples()]
        wide = coverage.assign(text=texts).pivot(index="test", columns="method", values="text")
        wide = wide.reindex(list(findings.trial.samples())).fillna("not tested")
        wide.loc["Applied to"] = coverage.groupby("method")["values"].first()
        wide.columns = pd.Index(_names(material, wide.columns))
        caption = (
            f"{subject}: the genes of each signature that a study measures, and their share of its "
            f"weight. “{GAPS_TITLE}” says why a study does not test one."
        )
        table = wide.reset_index(names="Study", allow_duplicates=True)
        yield Table(f"published-genes{suffix}", caption, table, coverage)
        note = (
            "A signature looks too good in a study that trained it. A table of weights does not "
            "say which did, so only those that its key trained_on names are left out."
        )
        yield Text(note, "note")


def _random(material: Material, findings: Findings, suffix: str) -> Iterator[Block]:
    if (rows := findings.tables["random"]).empty:
        return
    scenario, title = findings.trial.scenario, BUILT_IN[findings.trial.metric].title
    subject, names = first_replicate_of(scenario), _names(material, rows["method"])
    strips = dict(
        zip(names, ((r.observed, r.values) for r in findings.random.values()), strict=True)
    )
    caption = (
        f"{subject}: each method's mean {title} (the mark) beside random sets of as many genes "
        "(grey), with the share of them that do as well. A set's genes are signed by the training "
        "studies, and summed as z-scores in the test study. A method that uses all the genes has "
        "only one such set, so the question is better put to a short signature."
    )
    data = pd.concat(
        pd.DataFrame({"method": method, "observed": each.observed, "random": each.values})
        for method, each in findings.random.items()
    )
    shares = [percent(r.share_as_good) if r.n_sets > 1 else "one set" for r in rows.itertuples()]
    draw = partial(random_strips, strips, shares, material.styles, f"Mean {title}")
    yield Picture(f"random{suffix}", caption, draw, data, subject)
    shown = {
        "Method": names,
        "Genes": list(map(sizes, findings.random.values())),
        "Studies": list(map(str, rows["n_studies"])),
        f"Mean {title}": list(map(number, rows["observed"])),
        "Median of random sets": list(map(number, rows["random_median"])),
        "Share as good": shares,
    }
    caption = f"{subject}: the same in numbers. The size may differ by study."
    yield Table(f"random-shares{suffix}", caption, pd.DataFrame(shown), rows)
