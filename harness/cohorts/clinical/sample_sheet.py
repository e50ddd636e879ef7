"""A table of facts about samples or patients, joined to a study by whichever ids they share."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ...core.study import repeated
from ...errors import UserError, a_few, counted
from ...formats import text
from ...formats.reading import read_rows
from ...formats.settings import StudyFiles
from ...formats.table import Fields, RawTable
from .columns import CONFLICT, PATIENT, SAMPLE

_NOT_IN_R_NAMES = re.compile(r"\W")
_NAME_OF_IDS = re.compile(f"{PATIENT.pattern}|{SAMPLE.pattern}|id")

Rows = list[list[str]]


def _as_r_writes(sample: str) -> str:
    """Equal for an id and for what R's `make.names` makes of it: `1-A` and `X1.A`."""
    key = text.fold(sample)
    key = key if key.isalnum() else _NOT_IN_R_NAMES.sub(".", key)
    return key[1:] if key[:1] == "x" and not key[1:2].isalpha() and len(key) > 1 else key


class _Match(NamedTuple):
    agreement: float  # ids in common, as a share of all the ids
    n_common: int
    side: str
    ids: list[str]  # the table's
    column: int  # the label file's


def _columns(rows: Rows) -> Rows:
    return list(map(list, itertools.zip_longest(*rows, fillvalue="")))


@dataclass(frozen=True)
class LabelFile:
    path: Path
    rows: Rows
    digest: str

    @classmethod
    def read(cls, path: Path) -> "LabelFile":
        with text.naming(path):
            rows, digest = read_rows(path)
        return cls(path, [[" ".join(cell.split()) for cell in row] for row in rows], digest)

    @property
    def cells(self) -> set[str]:
        """Every cell's text, as `text.fold` leaves it. The samples' ids are among them."""
        return {text.fold(cell) for row in self.rows for cell in row} - {""}

    def join(
        self, table: RawTable, samples_in: str | None, files: StudyFiles
    ) -> tuple[RawTable, Fields, set[int]]:
        """Return the table with samples in rows, this file's fields, and the rows that it lists."""
        rows, match = self._locate_ids(table, samples_in, files)
        names_samples = not table.samples_in and all(match.ids) and not repeated(match.ids)
        table = table.with_samples_in_rows(match.side)
        table = table.with_row_names(match.ids) if names_samples else table
        column = _among_rivals(match.column, rows, set(map(text.fold, match.ids)))
        rows = [row for row in rows if len(row) > column]
        keys, notes = _matching_keys(match.ids, [row[column] for row in rows])
        known = set(keys) - {""}
        first = next(n for n, row in enumerate(rows) if text.fold(row[column]) in known)
        start, header = _header(rows, first, files)
        body = [row for row in rows[start:] if row[column] and not _is_comment(row, column, known)]
        absent = [row[column] for row in body if text.fold(row[column]) not in known]
        texts = set(map(text.fold, table.column_fields))
        if unread := {sample for sample in absent if text.fold(sample) in texts}:
            raise UserError(
                f"samples {a_few(sorted(unread))} hold text, not numbers, in {files.file[0].name}."
            )
        if absent:
            notes.append(f"No values for {counted(len(absent), 'labelled id')}: {a_few(absent)}.")
        fields = _fields(header, body, column, keys)
        table = replace(table.noting(*notes), digests=table.digests | {self.path: self.digest})
        listed = {text.fold(row[column]) for row in body}
        return table, fields, {row for row, key in enumerate(keys) if key in listed}

    def _locate_ids(
        self, table: RawTable, samples_in: str | None, files: StudyFiles
    ) -> tuple[Rows, _Match]:
        """Find the ids in both files. The label file is transposed if they run along a row."""
        sides = [samples_in] if samples_in else ["columns", "rows"]
        rows, matches = self.rows, sorted(_matches(table, sides, self.rows), key=_merit)
        if not matches or matches[-1].n_common < 2:
            turned = sorted(_matches(table, sides, _columns(rows)), key=_merit)
            if turned and turned[-1].n_common > 1:
                rows, matches = _columns(rows), turned
        if not matches:
            raise UserError(
                f"none of its ids ({a_few((row[0] for row in rows), 4)}) is a column "
                f"({a_few(table.columns, 3)}) or a row ({a_few(table.rows, 3)}) of "
                f"{files.file[0].name}. Spreadsheets change ids like 001 to 1."
            )
        best = matches[-1]
        if any(_merit(other) == _merit(best) and other.side != best.side for other in matches):
            raise UserError("its ids name both rows and columns. Set samples_in in studies.yaml.")
        return rows, best


def _merit(match: _Match) -> tuple[float, int]:
    return match.agreement, -match.column


def _matches(table: RawTable, sides: Sequence[str], rows: Rows) -> Iterator[_Match]:
    """Each way to pair a column of the label file with names that the table has for one side."""
    columns = _columns(rows)
    cell_sets = [set(map(_as_r_writes, column)) for column in columns]
    for side in sides:
        oriented = table.with_samples_in_rows(side)
        fields = [(name, ids) for name, ids in oriented.row_fields.items() if ids != oriented.rows]
        for name, ids in [*fields, (None, oriented.rows)]:
            keys = set(map(_as_r_writes, ids)) - {""}
            for number, (column, cells) in enumerate(zip(columns, cell_sets, strict=True)):
                n_common = len(keys & cells)
                if n_common and (name is None or _are_ids_in_both(name, keys, column, cells)):
                    weight = 1 if name is None else 0.5  # the table's own ids come first
                    yield _Match(weight * n_common / len(keys | cells), n_common, side, ids, number)


def _are_ids_in_both(name: str, keys: set[str], column: list[str], cells: set[str]) -> bool:
    """Whether shared values are sample ids, and not a field such as `sex` or small numbers."""
    if len(cells) <= 0.8 * len(column) or 2 * len(keys & cells) <= len(keys):
        return False
    if all(key.replace(".", "").isdigit() for key in keys):
        name = text.name_key(name)
        return bool(_NAME_OF_IDS.fullmatch(name)) and name in map(text.name_key, column[:10])
    return True


def _matching_keys(ids: list[str], listed: list[str]) -> tuple[list[str], list[str]]:
    """Each id as the label file has it, and a note if R changed some in one of the two files."""
    keys, listed_keys = list(map(text.fold, ids)), set(map(text.fold, listed))
    unmatched, spare = set(keys) - listed_keys, listed_keys - set(keys)
    unclear = {*repeated(map(_as_r_writes, unmatched)), *repeated(map(_as_r_writes, spare))}
    by_form = {_as_r_writes(key): key for key in spare if _as_r_writes(key) not in unclear}
    renamed = {key: by_form[form] for key in unmatched if (form := _as_r_writes(key)) in by_form}
    if not renamed and not listed_keys.intersection(keys):
        raise UserError(
            f"R changed ids such as {a_few(ids, 3)}, and some can no longer be told apart."
        )
    changed = [sample for sample, key in zip(ids, keys, strict=True) if key in renamed]
    notes = [f"Matched ids that R had changed: {a_few(changed)}."] if changed else []
    return [renamed.get(key, key) for key in keys], notes


def _is_comment(row: list[str], id_column: int, ids: set[str]) -> bool:
    return row[0].startswith("#") and text.fold(row[id_column]) not in ids


def _among_rivals(best: int, rows: Rows, ids: set[str]) -> int:
    """Choose the column of ids where several match, as row numbers do if the ids are numbers."""
    width = len(max(rows, key=len))
    # R's write.table leaves out the first column's name.
    full = [["", *row] if len(row) == width - 1 and not ids & {*row} else row for row in rows[:1]]
    rivals = {}
    for number, column in enumerate(_columns([*full, *rows[1:]])):
        cells = list(map(text.fold, column))
        matched = [cell for cell in cells if cell and cell in ids]
        is_distinct = len(set(matched)) > 0.8 * len(matched)
        if number == best or (is_distinct and 2 * len(matched) > min(len(ids), len(cells))):
            rivals[number] = cells
    named = [
        number
        for number, cells in rivals.items()
        if any(SAMPLE.fullmatch(text.name_key(cell)) for cell in cells)
    ]
    if len(named) == 1:
        return named[0]
    if any(len(ids & {*cells}) > 1 for cells in zip(*rivals.values(), strict=True)):
        numbers = " and ".join(str(number + 1) for number in rivals)
        raise UserError(f"columns {numbers} could each be the sample ids. Call that one `sample`.")
    return best


def _header(rows: Rows, first: int, files: StudyFiles) -> tuple[int, list[str]]:
    """Where the body starts, and the header, which is above the first row that names a sample."""
    width, filled = len(rows[first]), sum(map(bool, rows[first]))
    wanted = set(map(text.fold, ("label", *files.field_names)))
    full = [n for n in range(first) if sum(map(bool, rows[n])) >= max(filled - 1, 2)]
    # cBioPortal describes its columns in comments above the header; QIIME's header is a comment.
    full = [n for n in full if not rows[n][0].startswith("#")] or full
    named = [n for n in range(first) if wanted.intersection(map(text.fold, rows[n]))]
    named = [n for n in named if n in full or not rows[n][0].startswith("#")]
    position = (named[-1:] or full or [-1])[0]
    header = rows[position] if position >= 0 else []
    if len(header) == width - 1 and rows[first][-1]:  # R's write.table
        header = ["", *header]
    if header and (long := next((row for row in rows[first:] if any(row[len(header) :])), None)):
        raise UserError(f"the row of {long[0]!r} has more cells than the header.")
    return position + 1, header


def _fields(header: list[str], body: Rows, id_column: int, keys: list[str]) -> Fields:
    """Each column that says something, in the order of the samples' `keys`."""
    columns = _columns([header, *body])
    ids = list(map(text.fold, columns[id_column][1:]))
    fields: Fields = {}
    for number, (name, *values) in enumerate(columns):
        if any(values) and (number != id_column or PATIENT.fullmatch(text.name_key(name))):
            by_id = _by_id(ids, values)
            name = name if name and name not in fields else f"{name or 'column'} {number + 1}"
            fields[name] = [by_id.get(key, "") for key in keys]
    if not fields:
        raise UserError("it has sample ids but no column of labels.")
    return fields


def _by_id(ids: list[str], values: list[str]) -> dict[str, str]:
    """An id that is listed with two different values gets both, to be refused if they are used."""
    by_id: dict[str, str] = {}
    for key, value in zip(ids, values, strict=True):
        if text.fold(by_id.setdefault(key, value)) != text.fold(value):
            by_id[key] += CONFLICT + value
    return by_id
