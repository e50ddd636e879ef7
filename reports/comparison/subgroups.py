"""The results within each level of a clinical column."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from ...harness.errors import counted
from ...harness.metrics import BUILT_IN
from ...harness.results.questions.asking import Findings
from ..charts.estimates import bars
from ..page.blocks import Block, Picture, Section, Table
from ..page.wording import capitalised, with_interval
from .common import Material, first_replicate_of, marked, shown_findings


def subgroups_section(material: Material) -> Section:
    shown = list(shown_findings(material.comparison))
    blocks = [block for each in shown for block in _subgroups(material, *each)]
    return Section("Subgroups", blocks, is_folded=len(shown) > 1)


def _subgroups(material: Material, findings: Findings, suffix: str) -> Iterator[Block]:
    comparison, scenario = material.comparison, findings.trial.scenario
    if (rows := findings.tables["subgroups"]).empty:
        return
    # A level may hold one class only, and then just the sensitivity or the specificity is defined.
    n_levels = rows.groupby("metric", sort=False)["subgroup"].nunique()
    name = comparison.metric if n_levels.get(comparison.metric, 0) > 1 else n_levels.idxmax()
    metric = comparison.results.metrics.get(name) or BUILT_IN[name]
    means = rows[(rows["metric"] == name) & (rows["over"] == "samples")]
    methods, panels = list(findings.trial.models), {}
    shown = pd.DataFrame({"Method": [marked(comparison, m) for m in methods]}, methods)
    for level, own in means.groupby("subgroup", sort=False):
        most = own.loc[own["samples"].idxmax()]
        heading = f"{scenario.job.subgroups} = {level}"
        texts = [
            with_interval(r.estimate, r.low, r.high)
            + f" [{r.n} of {most['n']}]" * bool(r.n < most["n"])
            for r in own.itertuples()
        ]
        basis = f"{counted(most['samples'], 'sample')} in {counted(most['n'], 'study')}"
        shown[f"{heading}: {basis}"] = pd.Series(texts, list(own["method"]))
        frame = own.set_index("method").reindex(methods).set_axis(list(shown["Method"]))
        guessing = scenario.rows_of(material.overall.means)["guessing"].mean()
        panels[heading] = frame.assign(
            value=frame["estimate"], guessing=guessing if name == comparison.metric else 0
        )
    subject = first_replicate_of(scenario)
    caption = (
        f"{subject}: mean {metric.title} of the same models within each level of "
        f"{scenario.job.subgroups}, over the studies in which it is defined there, with 95% "
        "intervals that are not adjusted for the number of levels. Levels may rest on different "
        "studies. tables/subgroups.csv has each study and each metric."
    )
    draw = partial(bars, panels, material.styles, capitalised(metric.title))
    yield Picture(f"subgroups{suffix}", caption, draw, means, subject)
    caption = (
        f"{subject}: mean {metric.title} by {scenario.job.subgroups} (95% CI). Brackets count the "
        "studies, where they are fewer."
    )
    yield Table(f"subgroups-mean{suffix}", caption, shown.fillna("–").reset_index(drop=True), means)
