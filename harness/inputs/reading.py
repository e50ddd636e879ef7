"""Choosing the reader for a file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.study import repeated
from ..errors import UserError, a_few
from . import limits, text
from .formats import binary, delimited, geo, gsea
from .settings import StudyFiles
from .table import Table

R_FORMATS = (".rds", ".rda", ".rdata")
FORMATS = (".csv", ".tsv", ".txt", ".tab", ".xlsx", ".parquet", ".gct", ".h5ad", *R_FORMATS)


def _load(path: Path, limit: int) -> tuple[bytes, str]:
    return text.load(
        path, limit, text.format_of(path) not in (".xlsx", ".parquet", ".h5ad", *R_FORMATS)
    )


def _lines(path: Path, content: bytes, sheet: str | None = None) -> list[str]:
    if text.format_of(path) == ".xlsx":
        return binary.workbook_lines(content, sheet)
    return text.lines_of(content)


def read_rows(path: Path) -> tuple[list[list[str]], str]:
    """The cells of a small table of text, such as labels, and the file's SHA-256."""
    content, digest = _load(path, limits.MAX_SMALL_FILE_BYTES)
    if text.format_of(path) in R_FORMATS:
        from .formats import r_objects  # slow to import

        return r_objects.read_r_rows(content, "samples"), digest
    lines = _lines(path, content)
    if geo.is_series_matrix(lines):
        fields = geo.sample_fields(lines)
        return [list(fields), *map(list, zip(*fields.values(), strict=True))], digest
    return [row for row in text.split(lines, text.find_separator(lines)) if any(row)], digest


def read_table(path: Path, sheet: str | None = None, decimal: str | None = None) -> Table:
    with text.naming(path):
        content, digest = _load(path, limits.MAX_TEXT_BYTES)
        table = replace(_parse(path, content, sheet, decimal), digests={path: digest})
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


def _parse(path: Path, content: bytes, sheet: str | None, decimal: str | None) -> Table:
    ending = text.format_of(path)
    if ending == ".parquet":
        return binary.read_parquet(content)
    if ending in R_FORMATS:
        from .formats import r_objects  # slow to import

        return r_objects.read_r_table(content, sheet)
    if ending == ".h5ad":
        return binary.read_anndata(content)
    lines = _lines(path, content, sheet)
    if geo.is_series_matrix(lines):
        return geo.parse_series_matrix(lines, decimal)
    if gsea.is_gct(lines):
        return gsea.parse_gct(lines, decimal)
    if ending == ".xlsx":
        return delimited.parse_table(lines, text.stem_of(path), decimal, "\t", typed=True)
    return delimited.parse_table(lines, text.stem_of(path), decimal)


def read_tables(files: StudyFiles) -> Table:
    """One file, or several side by side with genes in rows, as HTSeq writes one for each sample."""
    paths = files.file
    tables = [read_table(path, files.sheet, files.decimal) for path in paths]
    if len(tables) == 1:
        return tables[0]
    for path, table in zip(paths, tables, strict=True):
        if twice := repeated(table.rows):
            raise UserError(f"{path}: it cannot be joined to others, for {a_few(twice)} repeat.")
    joined = pd.concat([pd.DataFrame(t.values, t.rows, t.columns) for t in tables], axis=1)
    limits.check_shape(*joined.shape)
    rows, columns = list(joined.index), list(joined.columns)
    digests = {path: digest for table in tables for path, digest in table.digests.items()}
    return Table(
        joined.to_numpy(), rows, columns, {}, {}, "columns", None, tables[0].notes, digests
    )


def read_gene_list(path: Path) -> list[str]:
    """The first cell of each line."""
    with text.naming(path):
        return [row[0] for row in read_rows(path)[0] if row[0]]
