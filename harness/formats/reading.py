"""Choosing the reader for a file, and joining the files of one study."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from .. import limits
from ..core.study import repeated
from ..errors import UserError, a_few
from . import binary, delimited, geo, gsea, somascan, text
from .layouts import apply_layout
from .long_tables import widened
from .settings import StudyFiles
from .table import Fields, RawTable, as_text

_R_FORMATS = (".rds", ".rda", ".rdata")
_BINARY_FORMATS = (".xlsx", ".parquet", ".h5ad", *_R_FORMATS)
FORMATS = (".csv", ".tsv", ".txt", ".tab", ".shared", ".gct", ".adat", *_BINARY_FORMATS)
# What tools add to a sample's name.
_TOOL_ENDING = re.compile(
    r"([._-]|(?=ReadsPerGene))(ReadsPerGene\.out|quant(\.genes)?|abundance|genes|isoforms|htseq"
    r"|(rna_seq\.augmented_star_gene_|htseq[._-]?|raw[._-]?|gene[._-]?)?counts?)$",
    re.IGNORECASE,
)


def _load(path: Path, limit: int) -> tuple[bytes, str]:
    return text.load(path, limit, is_text=text.format_of(path) not in _BINARY_FORMATS)


def read_rows(
    path: Path, about: Literal["samples", "genes"] = "samples"
) -> tuple[list[list[str]], str]:
    """The cells of a table of text, such as labels or a platform, and the file's SHA-256."""
    limit = limits.MAX_SMALL_FILE_BYTES if about == "samples" else limits.MAX_TEXT_BYTES
    content, digest = _load(path, limit)
    if text.format_of(path) in _R_FORMATS:
        from .r_objects import read_r_rows  # slow to import

        return read_r_rows(content, about), digest
    if text.format_of(path) == ".xlsx":
        return [list(map(as_text, row)) for row in binary.workbook_rows(content, None)], digest
    lines: Sequence[str] = text.lines_of(content)
    if about == "samples" and geo.is_series_matrix(lines):
        fields = geo.sample_fields(lines)
        return [list(fields), *map(list, zip(*fields.values(), strict=True))], digest
    if about == "genes":
        lines = geo.table_lines(lines, "platform") or lines
    separator = text.find_separator(lines)
    rows = text.split(lines, separator)
    if about == "genes" and separator == "\t":  # descriptions hold stray quotes
        rows = ([cell.strip('" ') for cell in line.split("\t")] for line in lines)
    return list(filter(any, rows)), digest


def read_gene_list(path: Path) -> list[str]:
    """The first cell of each line."""
    with text.naming(path):
        return [row[0] for row in read_rows(path)[0] if row[0]]


def read_table(
    path: Path, files: StudyFiles | None = None, known: Set[str] = frozenset()
) -> RawTable:
    """`known` has the folded names that the labels or a signature give. They settle doubts."""
    files = files or StudyFiles("")
    with text.naming(path):
        content, digest = _load(path, limits.MAX_TEXT_BYTES)
        ending = text.format_of(path)
        if ending in _BINARY_FORMATS:
            table = _parse_binary(content, ending, files, known)
        else:
            lines = text.lines_of(content)
            del content
            table = _parse_text(lines, files.decimal, known)
        table = apply_layout(widened(table, files, known), _sample_name(path), files, known)
    unread = {name: f"{path}: {problem}" for name, problem in table.unread.items()}
    return replace(table, unread=unread, digests={path: digest})


def _parse_binary(content: bytes, ending: str, files: StudyFiles, known: Set[str]) -> RawTable:
    if ending in _R_FORMATS:
        from .r_objects import read_r_table  # slow to import

        return read_r_table(content, files.sheet)
    if ending == ".xlsx":
        return binary.read_workbook(content, files.sheet, files.decimal, known)
    if ending == ".parquet":
        return binary.read_parquet(content)
    return binary.read_anndata(content, files.column)


def _parse_text(lines: list[str], decimal: str | None, known: Set[str]) -> RawTable:
    if geo.is_soft_record(lines):
        return geo.parse_soft_record(lines, decimal)
    if geo.is_series_matrix(lines):
        return geo.parse_series_matrix(lines, decimal)
    if somascan.is_adat(lines):
        return somascan.parse_adat(lines, decimal)
    if gsea.is_gct(lines):
        return gsea.parse_gct(lines, decimal)
    return delimited.parse_table(lines, decimal, known)


def _sample_name(path: Path) -> str:
    """`P1.genes.results` and `P1/quant.sf` are both P1."""
    stem = text.stem_of(path)
    if stem in ("quant", "quant.genes", "abundance", "ReadsPerGene.out"):
        return path.absolute().parent.name
    return _TOOL_ENDING.sub("", stem) or stem


def read_tables(files: StudyFiles, known: Set[str] = frozenset()) -> RawTable:
    """One file, or several side by side with genes in rows, such as one for each sample."""
    tables: list[RawTable] = []
    for path in files.file:
        table = read_table(path, files, known)
        if tables and table.rows == tables[0].rows:  # one copy of the ids serves hundreds of files
            table = replace(table, rows=tables[0].rows, row_fields=tables[0].row_fields)
        tables.append(table)
        limits.check_shape(len(table.rows), sum(len(each.columns) for each in tables))
    limits.give_back_memory()
    if len(tables) > 1:  # Several plates are long tables, whose samples are in rows by now.
        tables = [table.transposed() if table.samples_in == "rows" else table for table in tables]
    return tables[0] if len(tables) == 1 else _side_by_side(files.file, tables)


def _side_by_side(paths: Sequence[Path], tables: list[RawTable]) -> RawTable:
    for path, table in zip(paths, tables, strict=True):
        if (table.scale, table.platform) != (tables[0].scale, tables[0].platform):
            raise UserError(f"{path} and {paths[0]} hold different measures, and cannot be joined.")
    if not all(table.rows is tables[0].rows for table in tables):
        tables = _with_the_same_rows(paths, tables)
    if all(len(table.columns) == 1 for table in tables):
        tables = _named_after_files(paths, tables)
    names = {name: None for table in tables for name in table.column_fields}
    fields: Fields = {
        name: [cell for t in tables for cell in t.column_fields.get(name, [""] * len(t.columns))]
        for name in names
    }
    return replace(
        tables[0],
        values=np.vstack([table.values.T for table in tables]).T,
        columns=[sample for table in tables for sample in table.columns],
        column_fields=fields,
        samples_in="columns",
        unread={name: problem for table in tables for name, problem in table.unread.items()},
        digests={path: digest for table in tables for path, digest in table.digests.items()},
    )


def _named_after_files(paths: Sequence[Path], tables: list[RawTable]) -> list[RawTable]:
    """A sample is named by its header, its file or its folder: the first that tells all apart."""
    headers = [table.columns[0] for table in tables]
    folders = [path.absolute().parent.name for path in paths]
    choices = (headers, list(map(_sample_name, paths)), folders)
    samples = next((names for names in choices if not repeated(names)), headers)
    named = []
    for path, table, sample, folder in zip(paths, tables, samples, folders, strict=True):
        other_ids = {  # labels may go by any of these
            "file name": [path.name],
            "file stem": [text.stem_of(path)],
            "file prefix": [re.split("[._]", path.name)[0]],
            "folder": [folder],
        }
        described = replace(table, column_fields=table.column_fields | other_ids)
        named.append(described.with_column_names([sample]))
    return named


def _with_the_same_rows(paths: Sequence[Path], tables: list[RawTable]) -> list[RawTable]:
    """A gene that a file lacks has no value there."""
    for path, table in zip(paths, tables, strict=True):
        if twice := repeated(table.rows):
            raise UserError(f"{path}: it cannot be joined to others, for {a_few(twice)} repeat.")
    rows = list(dict.fromkeys(row for table in tables for row in table.rows))
    limits.check_shape(len(rows), sum(len(table.columns) for table in tables))
    fields: Fields = {}
    for name in tables[0].row_fields:
        by_row = {
            row: cell
            for table in tables
            for row, cell in zip(table.rows, table.row_fields.get(name, ()), strict=False)
        }
        fields[name] = [by_row.get(row, "") for row in rows]
    return [
        replace(
            table,
            values=pd.DataFrame(table.values, table.rows).reindex(rows).to_numpy(),
            rows=rows,
            row_fields=fields,
        )
        for table in tables
    ]
