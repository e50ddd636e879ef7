"""Delimited text: find the header among titles and notes, then parse the rest with Arrow."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...errors import UserError, a_few
from .. import limits, text
from ..table import Fields, Table
from . import numbers

_FEATURE_COUNTS = ["chr", "start", "end", "strand", "length"]
# Columns of numbers that describe a gene and are no sample.
_ANNOTATION = re.compile(
    r"description|(entrez|ncbi)(gene)?(id)?|geneid|(effective|gene)?length|(base)?mean|aveexpr"
    r"|log2?(fc|foldchange)|(adj)?[pq]val(ue)?|padj|fdr"
)
_HTSEQ_TOTALS = re.compile(
    "(__)?(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)", re.IGNORECASE
)
_SPREADSHEET_TOTALS = {"total", "totals", "sum", "grand total"}


def parse_table(
    lines: Sequence[str],
    name: str,
    decimal: str | None = None,
    separator: str | None = None,
    typed: bool = False,
) -> Table:
    """Read lines whose first column holds ids. A lone column with no header is called `name`.

    `typed` says that the format stores numbers as such, so that a dot is a decimal point.
    """
    separator = separator or text.find_separator(lines)
    if separator == " ":
        lines, separator = text.join(text.split(lines, " ")), "\t"
    head = [next(text.split([line], separator), []) for line in text.first_lines(lines)]
    start, header, width = _find_header(head)
    limits.check_shape(len(lines), width)
    if _lacks_header(header, lines[-1], separator):
        if width != 2:
            raise UserError("its first row holds values. Add a header that names the samples.")
        start, header = start - 1, ["", name]
    body = "\n".join([*lines[start:], ""]).encode()
    first = head[start : start + 20]
    plain = decimal == "." or (decimal is None and (typed or _is_plain(first, separator)))
    columns = _read_columns(body, separator, width, _numeric_columns(first, width) if plain else [])
    ids, named = _name_columns(header, columns)
    values, names, fields = _parse_values(ids, named, decimal, separator)
    return _without_totals(Table(values, ids, names, fields))


def _kinds(cells: Sequence[str]) -> list[bool | None]:
    """True for a number, False for text, None for a missing value."""
    return list(numbers.are_numbers(numbers.tidy(pa.array(cells, pa.string()))).to_pylist())


def _find_header(head: list[list[str]]) -> tuple[int, list[str], int]:
    """Return the first line of the body, the header, and the body's number of cells."""
    filled = [(at, row) for at, row in enumerate(head) if any(row[1:]) or len(row) == 1]
    wide = [row for _, row in filled if len(row) > 1]
    if not wide:
        raise UserError("it holds no table: no line has two cells.")
    # Of equally common widths the later wins, since titles and R's short header come first.
    width = Counter(len(row) for row in reversed(wide)).most_common(1)[0][0]
    most = max(sum(map(bool, row)) for row in wide if len(row) == width)
    rows = [(at, row) for at, row in filled if len(row) >= width - 1]
    rows = [(at, row) for at, row in rows if 2 * sum(map(bool, row)) >= most]
    # A title may be as wide as the table; the header is the last such line before any number.
    index = 0
    while index + 2 < len(rows) and set(_kinds(rows[index + 1][1][1:])) - {None} == {False}:
        index += 1
    if len(rows) < 2:
        raise UserError("it has a header but no rows of values.")
    return rows[index][0] + 1, rows[index][1], width


def _lacks_header(header: list[str], last_line: str, separator: str) -> bool:
    if len(header) < 2 or not header[0] or set(_kinds(header[1:])) != {True}:
        return False
    is_htseq = _HTSEQ_TOTALS.fullmatch(last_line.split(separator)[0].strip('" '))
    # Whole numbers may be ids; fractions are values.
    return bool(is_htseq) or 2 * sum(not cell.isdigit() for cell in header[1:]) >= len(header)


def _is_plain(rows: list[list[str]], separator: str) -> bool:
    """Whether a dot can only be a decimal point: 1.234 is a whole number in much of Europe."""
    dotted = [cell for row in rows for cell in row[1:] if re.fullmatch(r"[+-]?\d*\.\d*", cell)]
    return separator == "," or not all(re.search(r"[1-9]\d*\.\d{3}$", cell) for cell in dotted)


def _numeric_columns(rows: list[list[str]], width: int) -> list[int]:
    row = next((row for row in rows if len(row) == width and any(row[1:])), [])
    first = next((index for index, cell in enumerate(row) if cell), 0)
    return [index for index, kind in enumerate(_kinds(row)) if index > first and kind is not False]


def _read_columns(body: bytes, separator: str, width: int, numeric: list[int]) -> list[Any]:
    """Parse the `numeric` columns as numbers if they all are, and everything else as text."""
    ragged: list[Any] = []

    def on_ragged(row: Any) -> str:
        cells = next(text.split([row.text], separator))
        if any(cells[1:]) and not cells[0].startswith("#"):
            ragged.append(row)
        return "skip"

    names = [str(index) for index in range(width)]
    types = dict.fromkeys(names, pa.string()) | {names[i]: pa.float64() for i in numeric}
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(body),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=min(len(body) + 1, 2**28)
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=on_ragged
            ),
            pyarrow.csv.ConvertOptions(column_types=types, null_values=numbers.MISSING),
        )
    except pa.ArrowInvalid as error:
        if numeric:
            return _read_columns(body, separator, width, [])
        raise UserError(f"it is not a table of text ({a_few([error])}).") from None
    if ragged:
        raise UserError(
            f"the row that starts {ragged[0].text[:40]!r} has {ragged[0].actual_columns} cells, "
            f"and the others have {width}. Is the file cut short, or a separator out of place?"
        )
    return list(table.columns)


def _is_empty(column: Any) -> bool:
    if column.type != pa.string():
        return bool(column.null_count == len(column))
    return not pc.any(pc.not_equal(pc.utf8_trim_whitespace(column), "")).as_py()


def _texts(column: Any) -> list[str]:
    return [(cell or "").strip().strip('"') for cell in pc.cast(column, pa.string()).to_pylist()]


def _name_columns(header: list[str], columns: list[Any]) -> tuple[list[str], list[tuple[str, Any]]]:
    """Return the ids, and the other columns with their names."""
    if len(header) == len(columns) - 1:
        if not _is_empty(columns[-1]):
            header = ["", *header]  # R's write.table
        elif header[0] and _is_named_like(header[0], header[1:]):
            raise UserError("its header is one cell short, and its last column is empty.")
    if any(header[len(columns) :]):
        raise UserError(f"its header has {len(header)} cells, and its rows have {len(columns)}.")
    padded = [*header, *[""] * len(columns)]
    named = [(n, c) for n, c in zip(padded, columns, strict=False) if n or not _is_empty(c)]
    if len(named) < 2:
        raise UserError("it holds no values.")
    ids = _texts(named.pop(_id_column(named))[1])
    numberings = ([str(n + first) for n in range(len(ids))] for first in (0, 1))
    if _is_text(named[0][1]) and ids in numberings:
        ids = _texts(named.pop(0)[1])  # the first column only numbered the rows
    if not all(name for name, _ in named):
        raise UserError("a column has values but no name. Is the header shifted by one cell?")
    return ids, named


def _is_text(column: Any) -> bool:
    kinds = _kinds(_texts(column[:20]))
    return kinds.count(False) > kinds.count(True)


def _id_column(named: list[tuple[str, Any]]) -> int:
    """The first, unless it holds numbers under a name like those of the other columns."""
    (name, first), names = named[0], [name for name, _ in named[1:]]
    cells = _texts(first[:1000])
    are_entrez_ids = all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)
    is_numbered_alike = re.search(r"\d", name) and _is_named_like(name, names)
    if are_entrez_ids or _is_text(first) or not is_numbered_alike:
        return 0
    texts = [at for at, (_, column) in enumerate(named) if _is_text(column)]
    if len(texts) != 1:
        raise UserError(f"its first column, {name!r}, holds values. Put the ids there.")
    return texts[0]


def _is_named_like(name: str, others: list[str]) -> bool:
    return re.sub(r"\d+", "", name) in {re.sub(r"\d+", "", other) for other in others}


def _parse_values(
    ids: list[str], named: list[tuple[str, Any]], decimal: str | None, separator: str
) -> tuple[Any, list[str], Fields]:
    keys = [re.sub(r"[ ._-]", "", text.fold(name)) for name, _ in named]
    positions = _FEATURE_COUNTS if keys[:5] == _FEATURE_COUNTS else []
    fields, kept = {}, []
    for (name, column), key in zip(named, keys, strict=True):
        cells = numbers.tidy(column) if column.type == pa.string() else column
        is_text = cells.type == pa.string() and pc.any(numbers.are_numbers(cells)).as_py() is False
        if is_text or key in positions or _ANNOTATION.fullmatch(key):
            fields[name] = _texts(column)
        else:
            kept.append((name, cells))
    if not kept:
        examples = a_few(cell for cells in fields.values() for cell in cells[:2])
        raise UserError(f"no column holds numbers. Its cells are like {examples}.")
    texts = [cells for _, cells in kept if cells.type == pa.string()]
    mark = decimal or numbers.decimal_mark(texts, separator)
    values = np.empty((len(kept), len(ids)))
    for row, (name, cells) in zip(values, kept, strict=True):
        if cells.type == pa.string():
            plain = numbers.in_plain_notation(cells, mark)
            bad = pc.index(numbers.are_plain(plain), False).as_py()
            if bad >= 0:
                raise UserError(
                    f"{cells[bad].as_py()[:40]!r} in row {ids[bad]!r}, column {name!r} is not a "
                    f"number with {mark!r} as its decimal mark. Correct it, or leave it empty."
                )
            cells = pc.cast(plain, pa.float64())
        row[:] = cells.to_numpy()
    return values.T, [name for name, _ in kept], fields


def _without_totals(table: Table) -> Table:
    """Drop empty rows, and the rows of totals that HTSeq and spreadsheets put last."""
    keep = np.ones(len(table.rows), bool)
    empty = np.isnan(table.values).all(axis=1)
    keep[[row for row in np.flatnonzero(empty) if not table.rows[row]]] = False
    totals = []
    for row in np.flatnonzero(~empty)[::-1]:
        name = table.rows[row]
        if not (_HTSEQ_TOTALS.fullmatch(name) or text.fold(name) in _SPREADSHEET_TOTALS):
            break
        keep[row] = False
        totals.append(name)
    if keep.all():
        return table

    def kept(names: list[str]) -> list[str]:
        return [name for name, wanted in zip(names, keep, strict=True) if wanted]

    fields = {name: kept(cells) for name, cells in table.row_fields.items()}
    notes = [f"Left out the totals {a_few(totals[::-1])}."] if totals else []
    return Table(table.values[keep], kept(table.rows), table.columns, fields, notes=notes)
