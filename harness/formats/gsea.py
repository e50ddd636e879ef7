"""GCT matrices and CLS labels."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from .. import limits
from ..errors import UserError, a_few
from . import text
from .grid import table_from_columns
from .header import Header
from .table import RawTable


def is_gct(lines: Sequence[str]) -> bool:
    return len(lines) > 3 and bool(re.match(r"\W*#1[.,][23]\b", lines[0]))


def parse_gct(lines: Sequence[str], decimal: str | None) -> RawTable:
    sizes = [int(size) for size in re.findall(r"\d+", lines[1])]
    if len(sizes) not in (2, 4):
        raise UserError("the second line of a GCT file gives its numbers of rows and columns.")
    # Version 1.2 has one column of descriptions; 1.3 says how many of each there are.
    n_genes, n_samples, n_descriptions, n_fields = [*sizes, 1, 0][:4]
    limits.check_shape(n_genes, n_samples)
    separator = text.find_separator(lines[2:])
    header, *rows = (row for row in text.split(lines[2:], separator) if any(row))
    descriptions, rows = rows[:n_fields], rows[n_fields:]
    first = 1 + n_descriptions
    while header and not header[-1]:
        header.pop()
    if (len(rows), len(header) - first) != (n_genes, n_samples):
        raise UserError(
            f"it announces {n_genes} genes and {n_samples} samples, but holds "
            f"{len(rows)} and {len(header) - first}. Is it cut short?"
        )
    if short := next((row for row in (*descriptions, *rows) if len(row) < len(header)), None):
        raise UserError(f"the row of {short[0]!r} lacks cells. Is the file cut short?")
    columns = [pa.chunked_array([cells]) for cells in zip(*rows, strict=False)]
    samples = Header(["id", *header[first:]], 1 + n_samples, 0)
    values = [columns[0], *columns[first : len(header)]]
    table = table_from_columns(samples, values, decimal, separator)
    if table.values.shape != (n_genes, n_samples):
        raise UserError("some of its rows or samples hold text, not numbers.")
    return replace(
        table,
        rows=columns[0].to_pylist(),
        row_fields={header[column]: columns[column].to_pylist() for column in range(first)},
        column_fields={row[0]: row[first : len(header)] for row in descriptions},
        samples_in="columns",
    )


def parse_cls(lines: Sequence[str]) -> list[str]:
    """The labels, in the order of the samples."""
    words = [re.findall(r'[^\s"]+', line) for line in lines]
    if len(words) < 3 or not words[0][0].isdigit() or not words[1][0].startswith("#"):
        raise UserError("a CLS file has three lines: counts, `#` and class names, then labels.")
    names = " ".join(words[1])[1:].split()
    labels = [label for line in words[2:] for label in line]
    if len(labels) != int(words[0][0]):
        raise UserError(f"it announces {words[0][0]} labels, but holds {len(labels)}.")
    if set(map(text.fold, labels)) <= set(map(text.fold, names)):
        return labels
    codes = list(dict.fromkeys(labels))
    # GSEA names codes in order of appearance and GenePattern by number; they must agree.
    if len(codes) != len(names) or (
        all(map(str.isdigit, codes)) and codes != sorted(codes, key=int)
    ):
        raise UserError(
            f"which of the codes {a_few(codes)} is which of the classes {a_few(names)} is "
            "ambiguous. Write the class names in the third line."
        )
    return [names[codes.index(label)] for label in labels]
