"""The audit of real cohorts."""

from functools import partial

import pandas as pd

from ...harness.core.records import Audit
from .. import charts
from ..page import Block, Bullets, Picture, Table, Text


def audit_heading(audit: Audit) -> str:
    return f"{audit.outcome}; {audit.common_genes:,} common genes."


def audit_table(audit: Audit) -> pd.DataFrame:
    # A class may be called anything, even "Genes", so the columns are listed and not keyed.
    names = [*audit.studies[0].counts] if audit.studies else []
    rows = [
        [
            s.study,
            *map("{:,}".format, (s.samples, *s.counts.values(), s.genes, s.missing)),
            " ".join(s.notes),
        ]
        for s in audit.studies
    ]
    counted = [name if name in audit.outcome.call_names else name.capitalize() for name in names]
    return pd.DataFrame(
        rows, columns=["Study", "Samples", *counted, "Genes", "Missing", "Preparation"]
    )


def audit_blocks(name: str, audit: Audit, suffix: str = "") -> list[Block]:
    quantiles = {study.study: study.quantiles for study in audit.studies}
    caption = "Values in the first three samples of each study: quartiles, 1st and 99th percentile."
    return [
        Table(f"cohorts{suffix}", f"{name}. {audit_heading(audit)}", audit_table(audit)),
        Bullets(audit.flags, "alert") if audit.flags else Text("The audit raised no flag."),
        Picture(f"ranges{suffix}", caption, partial(charts.value_ranges, quantiles)),
    ]
