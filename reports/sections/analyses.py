"""What the analyses among the evaluators found."""

import re
from typing import Any

import pandas as pd

from ...harness.analysis.findings import Findings
from ..page import Block, Bullets, Picture, Section, Table, number, pvalue


def analyses_section(findings: Findings) -> Section:
    blocks: list[Block] = []
    for name, (_, finding) in findings.analyses.items():
        file_name = re.sub(r"[^A-Za-z0-9_-]", "_", f"{finding.kind}-{name}")
        caption = f"{name}. {finding.caption}"
        if len(finding.table):
            blocks.append(Table(file_name, caption, finding.table.apply(_shown), finding.table))
        if finding.draw is not None:
            blocks.append(Picture(file_name, caption, finding.draw))
        if finding.notes:
            blocks.append(Bullets([f"{name}: {note}" for note in finding.notes]))
    return Section("Analyses", blocks)


def _shown(column: Any) -> Any:
    if not pd.api.types.is_float_dtype(column):
        return column
    if column.name == "p":
        return column.map(pvalue)
    return column.map(lambda value: number(value, 5 if 0 < abs(value) < 0.005 else 3))
