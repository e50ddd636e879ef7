"""What the analyses among the evaluators found."""

from typing import Any

import pandas as pd

from ...harness.results.comparison import Comparison
from ..page.blocks import Block, Bullets, Picture, Section, Table
from ..page.wording import file_name, number, pvalue


def analyses_section(comparison: Comparison) -> Section:
    blocks: list[Block] = []
    for name, (_, finding) in comparison.analyses.items():
        stem = file_name(f"{finding.kind}-{name}")
        caption = f"{name}. {finding.caption}"
        if len(finding.table):
            blocks.append(Table(stem, caption, finding.table.apply(_shown), finding.table))
        if finding.draw is not None:
            data = finding.table if len(finding.table) else None
            blocks.append(Picture(stem, caption, finding.draw, data, name, may_fail=True))
        if finding.notes:
            blocks.append(Bullets([f"{name}: {note}" for note in finding.notes]))
    return Section("Analyses", blocks)


def _shown(column: Any) -> Any:
    if not pd.api.types.is_float_dtype(column):
        return column
    if column.name == "p":
        return column.map(pvalue)
    return column.map(lambda value: number(value, 5 if 0 < abs(value) < 0.005 else 3))
