"""A validation's blocks on clinical columns: the adjusted ratio, and subgroups."""

from collections.abc import Iterator

import pandas as pd

from ...harness.errors import counted
from ...harness.signatures.performance import Performance
from ...harness.stats.adjusted import POOLED
from ..adjusting import adjustment_table, as_ratio, ratio_name
from ..page.blocks import Block, Table, Text
from ..page.wording import stated_p, with_interval
from .measures import measures_table, term, terms

_IN_SUBGROUPS = (
    "sensitivity",
    "specificity",
    "balanced_accuracy",
    "auc",
    "c_index",
    "hazard_ratio",
)


def adjusted_sentence(performance: Performance) -> Iterator[Text]:
    if not performance.adjustments:
        return
    if (rows := performance.adjusted()).empty:
        yield Text(
            "No study can be adjusted for the covariates. One must be known for 80% of a study's "
            "samples, and five or more of them must differ from its commonest value.",
            "answer",
        )
        return
    row, tests = rows.iloc[-1], set(rows["test"])
    used = [each for test, each in performance.adjustments.items() if test in tests]
    which = (
        "the covariates" if all(each.has_all for each in used) else "only some of the covariates"
    )
    start = f"Adjusted for {which}, the {ratio_name(performance.outcome)} for one SD of the genes'"
    if len(used) > 2:
        ratio = as_ratio(row["estimate"], row["low"], row["high"])
        p = stated_p(row["p"])
        found = f"has the random-effects mean {ratio} over {len(used)} studies, with {p}"
    else:  # The random-effects interval of two studies says next to nothing.
        found = "is " + " and ".join(
            f"{as_ratio(own.estimate, own.low, own.high)} in {own.test}, with {stated_p(own.p)},"
            for own in rows[rows["test"] != POOLED].itertuples()
        ).removesuffix(",")
    yield Text(f"{start} score {found}.", "answer")


def adjusted_blocks(performance: Performance) -> Iterator[Block]:
    if not performance.adjustments:
        return
    caption = f"The adjusted {ratio_name(performance.outcome)} (95% intervals)."
    yield measures_table("adjusted", caption, performance, ["adjusted_ratio"])
    yield terms(performance, ["adjusted_ratio"])
    yield adjustment_table("adjusted-for", "What", performance.adjustments)


def subgroup_blocks(performance: Performance, column: str | None) -> Iterator[Block]:
    rows = []
    for level, own in performance.subgroups.items():
        n_samples = sum(len(p.labels) for p in own.studies.values())
        basis = f"{n_samples:,} in {counted(len(own.studies), 'study')}"
        names = [name for name in _IN_SUBGROUPS if name in own.names]
        cells = {term(own, name)[0]: with_interval(*own.interval(name), 2) for name in names}
        rows.append({"Level": level, "Samples": basis} | cells)
    if rows:
        caption = (
            f"Within each level of {column}: means over the studies in which each is defined, with "
            "95% intervals that are not adjusted for the number of levels."
        )
        yield Table("subgroups", caption, pd.DataFrame(rows), performance.by_subgroup())
