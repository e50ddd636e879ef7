"""What every reader returns."""

import datetime
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from ...methods.base import Array
from ..core.decisions import Decision, amended, by_key, refuse_doubts
from .text import fold, name_key

Fields = dict[str, list[str]]
Side = Literal["rows", "columns"]


def as_text(value: object) -> str:
    """A cell as it would be typed: 7157, not 7157.0, and nothing for a missing value."""
    if isinstance(value, datetime.date):  # what Excel made of MARCH1
        return f"{value.day}-{value:%b}"
    if isinstance(value, float):
        return "" if np.isnan(value) else str(int(value) if value.is_integer() else value)
    return "" if value is None else str(value).strip()


def find_name(name: str, names: Iterable[str]) -> str | None:
    """The one among `names` that a user means, whatever its letter case and punctuation."""
    names = list(names)
    spellings = (
        other for key in (str, fold, name_key) for other in names if key(other) == key(name)
    )
    return next(spellings, None)


def joined_cells(names: Iterable[str], fields: Fields) -> list[str] | None:
    """Ids that several fields make together. None unless all of those are there."""
    columns = [fields.get(find_name(name, fields) or "") for name in names]
    if not columns or None in columns:
        return None
    return list(map("_".join, zip(*filter(None, columns), strict=True)))


def among(stated: Iterable[str], names: list[str]) -> Array:
    """Which of the names a setting lists. Those of other studies may be listed too."""
    exact = set(names)
    meant = {name if name in exact else find_name(name, names) for name in stated}
    return np.array([name in meant for name in names], bool)


def are_row_numbers(cells: list[str]) -> bool:
    """Whether they count from 0 or 1, with few gaps if any. Entrez ids have many."""
    if not all(cell.isdecimal() and len(cell) < 9 for cell in cells if cell):
        return False
    numbers = {int(cell) for cell in cells if cell}
    return bool(numbers) and min(numbers) <= 1 and max(numbers) <= 1.1 * len(numbers)


@dataclass(frozen=True)
class RawTable:
    """Numbers with named rows and columns, as a file holds them."""

    values: Array
    rows: list[str]
    columns: list[str]
    row_fields: Fields = field(default_factory=dict)  # text that describes each row
    column_fields: Fields = field(default_factory=dict)
    samples_in: Side | None = None  # where the format settles it
    platform: str | None = None  # GEO's id for the table that maps its probes
    decisions: list[Decision] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    scale: str | None = None  # where the format settles it
    unread: dict[str, str] = field(default_factory=dict)  # column -> why its values are not usable
    digests: dict[Path, str] = field(default_factory=dict)  # SHA-256 of each file, as it was read

    def transposed(self) -> "RawTable":
        return replace(
            self,
            values=self.values.T,
            rows=self.columns,
            columns=self.rows,
            row_fields=self.column_fields,
            column_fields=self.row_fields,
            samples_in=None,
        )

    def with_samples_in_rows(self, samples_in: str) -> "RawTable":
        return replace(self if samples_in == "rows" else self.transposed(), samples_in="rows")

    def noting(self, *notes: str) -> "RawTable":
        return replace(self, notes=[*self.notes, *notes])

    def deciding(self, *decisions: Decision) -> "RawTable":
        """Record these. One that is in doubt is refused."""
        refuse_doubts(decisions)
        return replace(self, decisions=amended(self.decisions, *decisions))

    def decision(self, key: str) -> Decision | None:
        return by_key(self.decisions).get(key)

    def with_row_names(self, names: list[str]) -> "RawTable":
        pairs = zip(self.rows, names, strict=True)
        unread = {new: self.unread[old] for old, new in pairs if old in self.unread}
        return replace(self, rows=names, unread=self.unread | unread)

    def with_column_names(self, names: list[str]) -> "RawTable":
        renamed = self.transposed().with_row_names(names).transposed()
        return replace(renamed, samples_in=self.samples_in)

    def keep_rows(self, keep: Array | list[bool]) -> "RawTable":
        if all(keep):
            return self
        fields = {
            name: list(itertools.compress(cells, keep)) for name, cells in self.row_fields.items()
        }
        rows = list(itertools.compress(self.rows, keep))
        return replace(self, values=self.values[np.asarray(keep)], rows=rows, row_fields=fields)

    def keep_columns(self, keep: Array | list[bool]) -> "RawTable":
        return replace(self.transposed().keep_rows(keep).transposed(), samples_in=self.samples_in)

    def with_columns_as_fields(self, chosen: Array | list[bool]) -> "RawTable":
        """Turn columns of numbers that are no measurements into descriptions of the rows."""
        fields = {
            self.columns[column]: list(map(as_text, self.values[:, column].tolist()))
            for column in np.flatnonzero(chosen)
        }
        table = self.keep_columns([not is_chosen for is_chosen in chosen])
        return replace(table, row_fields=self.row_fields | fields)
