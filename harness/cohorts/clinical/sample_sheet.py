"""A table of facts about samples or patients, joined to a study by whichever ids they share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.decisions import Basis, Decision
from ...core.study import repeated
from ...errors import UserError, a_few, counted
from ...formats import text
from ...formats.names import PATIENT, SAMPLE
from ...formats.reading import read_rows
from ...formats.settings import StudyFiles
from ...formats.table import Fields, RawTable, find_name
from .columns import CONFLICT, is_blank
from .id_columns import JOINT, Rows, as_columns, locate_ids
from .ids import counterparts
from .orientation import oriented

_MOST_HEADER_ROWS = 50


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

    def join(self, table: RawTable, files: StudyFiles) -> tuple[RawTable, Fields, set[int]]:
        """Return the table with samples in rows, this file's fields, and the rows that it lists."""
        # `sample_column` is the first label file's, if that has it, and else the table's.
        is_first = not table.decision("sample_column")
        is_own = is_first and _stated_column(self.rows, files.sample_column) is not None
        rows, match = locate_ids(
            self.rows, table, files, () if is_own or not is_first else files.sample_column
        )
        names_samples = not table.samples_in and all(match.ids) and not repeated(match.ids)
        table = oriented(table, match.side, files, "the labels list them")
        table = table.with_row_names(match.ids) if names_samples else table
        column = _stated_column(rows, files.sample_column) if is_first else None
        if column is None:
            column = _among_rivals(match.column, rows, set(map(text.fold, match.ids)))
        rows = [row for row in rows if len(row) > column]
        keys = counterparts(match.ids, [row[column] for row in rows])
        if not (known := set(keys) - {""}):
            raise UserError(
                f"its ids ({a_few((row[column] for row in rows), 4)}) cannot be matched one to one "
                f"with {a_few(match.ids, 3)}. Name the column that has them as `sample_column`."
            )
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
            table = table.noting(
                f"No values for {counted(len(absent), 'labelled id')}: {a_few(absent)}."
            )
        if is_first:
            name = "".join(header[column : column + 1])
            table = table.deciding(_how_joined(name, match.ids, keys, files))
        table = replace(table, digests=table.digests | {self.path: self.digest})
        return table, _fields(header, body, column, keys), {n for n, key in enumerate(keys) if key}


def _how_joined(name: str, ids: list[str], keys: list[str], files: StudyFiles) -> Decision:
    evidence = f"The labels are joined by {repr(name) if name else 'their unnamed column of ids'}."
    pairs = zip(ids, keys, strict=True)
    if respelled := [sample for sample, key in pairs if key and key != text.fold(sample)]:
        evidence += f" Matched ids that they spell otherwise: {a_few(respelled)}."
    basis: Basis = "stated" if files.sample_column else "known"
    return Decision(
        "sample_column", list(files.sample_column) or name.split(JOINT), basis, evidence
    )


def _stated_column(rows: Rows, names: Sequence[str]) -> int | None:
    for row in rows[:_MOST_HEADER_ROWS] if names else ():
        if name := find_name(JOINT.join(names), row):
            # R's write.table leaves out the first column's name.
            return row.index(name) + (len(row) == len(rows[-1]) - 1)
    return None


def _is_comment(row: list[str], id_column: int, ids: set[str]) -> bool:
    return row[0].startswith("#") and text.fold(row[id_column]) not in ids


def _among_rivals(best: int, rows: Rows, ids: set[str]) -> int:
    """Choose the column of ids where several match, as row numbers do if the ids are numbers."""
    width = len(max(rows, key=len))
    # R's write.table leaves out the first column's name.
    full = [["", *row] if len(row) == width - 1 and not ids & {*row} else row for row in rows[:1]]
    rivals = {}
    for number, column in enumerate(as_columns([*full, *rows[1:]])):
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
    columns = as_columns([header, *body])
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
        if key not in by_id or is_blank(by_id[key]):
            by_id[key] = value
        elif not is_blank(value) and text.fold(by_id[key]) != text.fold(value):
            by_id[key] += CONFLICT + value
    return by_id
