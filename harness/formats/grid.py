"""From named columns of any format to a table: which one has the ids, and which have numbers."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ...methods.base import Array
from ..errors import UserError, a_few
from . import numbers
from .header import Header, is_named_like
from .names import is_id_name
from .numbers import Column
from .table import Fields, RawTable, are_row_numbers, as_text

_MOST_MIXED_COLUMNS = 50
_MANY_ROWS = 5000  # from which on a column is worth a thread
_ROW_DIGITS = 6  # Entrez ids have up to nine
_PLACE = re.compile(r"(chr)?(\d\d?|[XY]|MT?)([pq][\d.pq-]*)?", re.IGNORECASE)


@dataclass(eq=False)
class _Named:
    position: int
    cells: Column
    values: Array | None  # None unless every cell is a plainly written number
    name: str = ""
    kinds: Array | None = None  # otherwise, whether each cell is a number, blank or text

    @property
    def is_text(self) -> bool:
        return self.kinds is not None and bool(self.kinds.sum() < 0)

    @property
    def has_many_numbers(self) -> bool:
        return self.kinds is not None and bool((self.kinds == numbers.NUMBER).mean() > 0.1)

    @property
    def is_empty(self) -> bool:
        return self.values is not None and bool(np.isnan(self.values).all())

    @property
    def has_ids(self) -> bool:
        if self.values is None:
            return is_id_name(self.name)
        return (is_id_name(self.name) or self._is_padded) and not (self.values % 1 > 0).any()

    @property
    def _is_padded(self) -> bool:
        """No measurement is written as 007."""
        cells = self.cells[:20].to_pylist() if numbers.is_text(self.cells) else ()
        return any(cell[:1] == "0" and cell[1:2].isdigit() for cell in cells)

    def texts(self) -> list[str]:
        if numbers.is_text(self.cells):
            return [cell.strip().strip('"') for cell in self.cells.to_numpy().tolist()]
        return list(map(as_text, self.cells.to_pylist()))


def as_column(cells: Sequence[object]) -> Column:
    """Typed cells, as a workbook has them: numbers if all of them are, and else text."""
    if all(cell is None or type(cell) in (int, float) for cell in cells):
        return pa.chunked_array([np.array(cells, np.float64)])
    return pa.chunked_array([list(map(as_text, cells))], pa.string())


def table_from_frame(frame: pd.DataFrame) -> RawTable:
    """A data frame's index is one more column, unless it merely numbers the rows."""
    if any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame))):
        names = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    is_number = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], bool)
    numeric = iter(frame.loc[:, is_number].to_numpy(np.float64, na_value=np.nan).T)
    other = frame.loc[:, ~is_number].astype(object)
    worded = iter(other.where(other.notna(), None).to_numpy().T.tolist())
    columns = [
        pa.chunked_array([next(numeric)]) if flag else as_column(next(worded)) for flag in is_number
    ]
    return table_from_columns(Header(list(map(as_text, frame.columns)), len(columns), 0), columns)


def table_from_columns(
    header: Header, columns: Sequence[Column], decimal: str | None = None, separator: str = ","
) -> RawTable:
    """Columns of text become fields. A bad cell is an error only once its column is used."""
    # The values go straight to their place, since touching fresh memory costs as much as parsing.
    grid = np.empty((len(columns), len(columns[0]) if columns else 0))

    def plainly(positions: Array) -> list[_Named]:
        return [
            _Named(n, columns[n], numbers.quick_numbers(columns[n], grid[n]))
            for n in positions.tolist()
        ]

    n_threads = pa.cpu_count() if grid.shape[1] > _MANY_ROWS else 1
    with ThreadPoolExecutor(n_threads) as pool:
        parts = pool.map(plainly, np.array_split(np.arange(len(columns)), n_threads))
        unnamed = [column for part in parts for column in part]
    named = _name_columns(header.names, unnamed)
    _find_kinds([column for column in named if column.values is None])
    id_column = _id_column(named)
    ids = id_column.texts()
    numeric = [c for c in named if c.name and c is not id_column and not c.is_text]
    # Numbers under a name such as `patient` are ids, unless no other column has numbers.
    numeric = [column for column in numeric if not column.has_ids] or numeric
    fields = _as_fields(named, set(numeric), id_column)
    if not numeric:
        examples = a_few(cell for cells in fields.values() for cell in cells[:2])
        raise UserError(f"no column holds numbers. Its cells are like {examples}.")
    text_rows = _text_rows(numeric)
    problems = _parse(grid, numeric, ids, text_rows, decimal, separator)
    first, last = numeric[0].position, numeric[-1].position
    is_one_block = last - first + 1 == len(numeric)
    values = grid[first : last + 1] if is_one_block else grid[[c.position for c in numeric]]
    # A column of grades such as 1, 2 and 3a may yet be wanted as text.
    fields |= {column.name: column.texts() for column in list(problems)[:_MOST_MIXED_COLUMNS]}
    column_fields = {row[0]: [row[c.position] for c in numeric] for row in header.descriptions}
    column_fields |= {ids[n]: [as_text(c.cells[n].as_py()) for c in numeric] for n in text_rows}
    mixed = [c.name for c in named if c.is_text and c is not id_column and c.has_many_numbers]
    table = RawTable(
        values.T,
        ids,
        [column.name for column in numeric],
        fields,
        column_fields,
        notes=[f"Took {a_few(mixed)} for text, which most of the cells are."] if mixed else [],
        unread={column.name: problem for column, problem in problems.items()},
    )
    is_kept = np.array(list(map(bool, ids)))
    is_kept[~is_kept] = ~np.isnan(values[:, ~is_kept]).all(axis=0)
    is_kept[text_rows] = False
    return table.keep_rows(is_kept)


def _as_fields(named: list[_Named], numeric: set[_Named], id_column: _Named) -> Fields:
    fields: Fields = {}
    for column in (column for column in named if column not in numeric):
        if not (column.name or column.is_text or column in (id_column, named[0])):
            raise UserError("a column has values but no name. Is the header shifted by one cell?")
        is_new = column.name and column.name not in fields
        name = column.name if is_new else f"{column.name or 'column'} {column.position + 1}"
        fields[name] = column.texts()
    return fields


def _name_columns(names: list[str], columns: list[_Named]) -> list[_Named]:
    if len(names) == len(columns) - 1:
        if not columns[-1].is_empty:
            names = ["", *names]  # R's write.table
        elif names[0] and is_named_like(names[0], names[1:]):
            raise UserError("its header is one cell short, and its last column is empty.")
    if any(names[len(columns) :]):
        raise UserError(f"its header has {len(names)} cells, and its rows have {len(columns)}.")
    for column, name in zip(columns, names, strict=False):
        column.name = name
    named = [column for column in columns if column.name or not column.is_empty]
    if len(named) < 2 or len(named[0].cells) == 0:
        raise UserError("it holds no values.")
    return named


def _find_kinds(columns: list[_Named]) -> None:
    if columns:
        kinds = numbers.kinds(numbers.joined([column.cells for column in columns]))
        for column, own in zip(columns, kinds.reshape(len(columns), -1), strict=True):
            column.kinds = own


def _id_column(named: list[_Named]) -> _Named:
    """The first column that tells the rows apart, other than by their numbers.

    It is only the default: the labels, the other studies or a signature may point to another.
    """
    first = named[0]
    candidates = [column for column in named if column.is_text or column.has_ids]
    if first not in candidates:
        cells = first.texts()
        are_whole = all(cell.isdecimal() for cell in cells if cell)
        is_sample = first.name[-1:].isdigit() and is_named_like(
            first.name, [column.name for column in named[1:]]
        )
        if not candidates and is_sample and not (are_whole and len(set(cells)) == len(cells)):
            raise UserError(f"its first column, {first.name!r}, holds values. Put the ids there.")
        if not candidates or (are_whole and not is_sample):
            # Numbers under no name of ids may be a data frame's old row numbers, gaps and all.
            better = [column for column in candidates if _outranks(column, cells)]
            candidates = better or [first, *candidates]
    usable = (c for c in candidates if _holds_ids(c) and not are_row_numbers(c.texts()))
    return next(usable, candidates[0])


def _outranks(column: _Named, numbered: list[str]) -> bool:
    """Whether it names the rows better than some numbers do, which could be Entrez ids."""
    if not _holds_ids(column) or max(map(len, numbered)) > _ROW_DIGITS:
        return False
    if is_id_name(column.name) or max(int(cell or 0) for cell in numbered) <= 5 * len(numbered):
        return True
    cells = column.texts()  # Descriptions have spaces, and biotypes repeat.
    return 2 * sum(" " in cell for cell in cells) < len(cells) < 2 * len(set(cells))


def _holds_ids(column: _Named) -> bool:
    """Ids are many, where classes and strands are few, and they are no places on a chromosome."""
    if is_id_name(column.name):
        return True
    cells = set(column.texts())
    n_places = sum(map(bool, map(_PLACE.fullmatch, cells))) if column.is_text else 0
    is_many = 2 * len(cells) > len(column.cells) or len(cells) >= max(8, len(column.cells) / 5)
    return is_many and 2 * n_places < len(cells)


def _text_rows(numeric: list[_Named]) -> list[int]:
    """Rows such as the samples' classes, which have words where the others have numbers."""
    kinds = [column.kinds for column in numeric if column.kinds is not None]
    if 2 * len(kinds) <= max(len(numeric), 2):
        return []
    n_texts = (np.array(kinds) == numbers.TEXT).sum(axis=0)
    return list(np.flatnonzero(2 * n_texts > len(numeric)).tolist())


def _parse(
    grid: Array,
    numeric: list[_Named],
    ids: list[str],
    text_rows: list[int],
    decimal: str | None,
    separator: str,
) -> dict[_Named, str]:
    """Put in the grid the columns that are not plainly written. Returns what is wrong in any."""
    written = [column for column in numeric if numbers.is_text(column.cells)]
    mark = decimal or numbers.decimal_mark([column.cells for column in written], separator)
    hard = [column for column in written if column.values is None or mark == ","]
    if not hard:
        return {}
    parsed = numbers.parse(numbers.joined([column.cells for column in hard]), mark)
    values, misfits = (flat.reshape(len(hard), -1) for flat in parsed)
    grid[[column.position for column in hard]] = values
    misfits[:, text_rows] = False
    problems = {}
    for index in np.flatnonzero(misfits.any(axis=1)):
        column, row = hard[index], int(misfits[index].argmax())
        problems[column] = (
            f"{column.cells[row].as_py()[:40]!r} in row {ids[row]!r}, column {column.name!r} "
            f"is not a number with {mark!r} as its decimal mark. Correct it, or empty it."
        )
    return problems
