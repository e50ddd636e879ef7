"""Delimited text, cut into columns by Arrow."""

import io
from collections.abc import Sequence, Set
from typing import Any

import pyarrow as pa
import pyarrow.csv

from .. import limits
from ..errors import UserError, a_few
from . import text
from .grid import table_from_columns
from .header import find_header
from .numbers import Column
from .table import RawTable


def parse_table(
    lines: Sequence[str], decimal: str | None, known: Set[str] = frozenset()
) -> RawTable:
    separator = text.find_separator(lines)
    if separator == " ":  # Arrow cannot treat a run of spaces as one separator
        lines, separator = ["\t".join(row) for row in text.split(lines, " ")], "\t"
    head = [next(text.split([line], separator), []) for line in text.first_lines(lines)]
    header = find_header(head, known)
    limits.check_shape(len(lines), header.width)
    columns = _read_columns(lines[header.body_start :], separator, header.width)
    return table_from_columns(header, columns, decimal, separator)


def _read_columns(lines: Sequence[str], separator: str, width: int) -> list[Column]:
    ragged: list[Any] = []

    def on_ragged(row: Any) -> str:
        cells = next(text.split([row.text], separator))
        if any(cells[1:]) and not cells[0].startswith("#"):
            ragged.append(row)
        return "skip"

    body = io.BytesIO()
    body.writelines(f"{line}\n".encode() for line in lines)
    names = [str(index) for index in range(width)]
    # Arrow copies a block as it parses. Blocks of few rows would cut each column into many pieces.
    block_size = min(max(2**24, 1000 * max(map(len, lines), default=0)), 2**28)
    has_open_quote = any('"' in line and line.count('"') % 2 for line in lines)
    is_large = body.tell() > 2 * block_size
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(body.getbuffer()),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=is_large, block_size=block_size
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_open_quote,
                invalid_row_handler=on_ragged,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid as error:
        raise UserError(f"it is not a table of text ({a_few([error])}).") from None
    if ragged:
        raise UserError(
            f"the row that starts {ragged[0].text[:40]!r} has {ragged[0].actual_columns} cells, "
            f"and the others have {width}. Is the file cut short, or a separator out of place? "
            "If it holds several tables, save the one of values alone."
        )
    return list(table.columns)
