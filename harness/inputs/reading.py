"""Choosing the reader for a file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.study import repeated
from ..errors import UserError, a_few
from . import limits, text
from .formats import binary, delimited, geo, gsea
from .table import Table

FORMATS = (".csv", ".tsv", ".txt", ".tab", ".xlsx", ".parquet", ".gct", ".h5ad")


def lines_of(path: Path, sheet: str | None = None, limit: int = limits.MAX_TEXT_BYTES) -> list[str]:
    if text.format_of(path) == ".xlsx":
        return binary.workbook_lines(path, sheet)
    return text.read_lines(path, limit)


def read_table(path: Path, sheet: str | None = None, decimal: str | None = None) -> Table:
    with text.naming(path):
        table = _parse(path, sheet, decimal)
        if np.isinf(table.values).any():
            row, column = np.argwhere(np.isinf(table.values))[0]
            raise UserError(
                f"row {table.rows[row]!r}, column {table.columns[column]!r} is infinite. If that "
                "is the log of zero, give the unlogged values."
            )
        if _is_long(table):
            raise UserError("it has a row for each gene and sample. Give each sample a column.")
    return table


def _is_long(table: Table) -> bool:
    """Whether the ids, crossed with another column, number the rows."""
    repeats = len(table.rows) / max(len(set(table.rows)), 1)
    if repeats < 2 or len(table.columns) > 3:
        return False
    others = [*table.row_fields.values(), *table.values.T]
    return any(
        len(set(cells)) == repeats and len({*zip(table.rows, cells, strict=True)}) == len(cells)
        for cells in others
    )


def _parse(path: Path, sheet: str | None, decimal: str | None) -> Table:
    ending = text.format_of(path)
    if ending == ".parquet":
        return binary.read_parquet(path)
    if ending == ".h5ad":
        return binary.read_anndata(path)
    lines = lines_of(path, sheet)
    if geo.is_series_matrix(lines):
        return geo.parse_series_matrix(lines, decimal)
    if gsea.is_gct(lines):
        return gsea.parse_gct(lines, decimal)
    if ending == ".xlsx":
        return delimited.parse_table(lines, text.stem_of(path), decimal, "\t", typed=True)
    return delimited.parse_table(lines, text.stem_of(path), decimal)


def read_tables(paths: Sequence[Path], sheet: str | None, decimal: str | None) -> Table:
    """One file, or several side by side with genes in rows, as HTSeq writes one for each sample."""
    tables = [read_table(path, sheet, decimal) for path in paths]
    if len(tables) == 1:
        return tables[0]
    for path, table in zip(paths, tables, strict=True):
        if twice := repeated(table.rows):
            raise UserError(f"{path}: it cannot be joined to others, for {a_few(twice)} repeat.")
    joined = pd.concat([pd.DataFrame(t.values, t.rows, t.columns) for t in tables], axis=1)
    limits.check_shape(*joined.shape)
    rows, columns = list(joined.index), list(joined.columns)
    return Table(joined.to_numpy(), rows, columns, samples_in="columns", notes=tables[0].notes)


def read_gene_list(path: Path) -> list[str]:
    """The first cell of each line."""
    with text.naming(path):
        lines = lines_of(path, limit=limits.MAX_SMALL_FILE_BYTES)
        return [row[0] for row in text.split(lines, text.find_separator(lines)) if row[0]]
