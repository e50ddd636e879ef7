"""What is known of a study's samples: which field is the label, the patient or the study."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from msgspec import structs

from ...core.decisions import Basis, Decision, Setting, refuse_doubts
from ...errors import UserError, a_few, counted, unknown
from ...formats import text
from ...formats.names import PATIENT, STUDY, is_id_name
from ...formats.numbers import parse_texts
from ...formats.settings import StudyFiles
from ...formats.table import Fields, RawTable, find_name

_NO_VALUE = {
    "", "na", "n a", "nan", "null", "unknown", "missing", "not available", "not applicable",
    "not reported", "not evaluated", "no data", "discrepancy",
}  # fmt: skip
CONFLICT = "\n"  # separates the differing values of a sample that is listed twice


def is_blank(cell: str) -> bool:
    """Whether a clinical cell says only that nothing is known, like `NA` or `[Not Available]`."""
    key = text.name_key(cell)
    return key in _NO_VALUE if key else cell.strip("'") in ("", "--", "---", ".", "?")


def label_key(label: str) -> str:
    return text.fold(label).rstrip(".")


def clinical_table(table: RawTable, files: StudyFiles) -> pd.DataFrame:
    """The fields under `rename` and `recode`, as numbers where they hold nothing else.

    A blank or a conflict is a gap.
    """
    columns = {}
    for name, cells in _renamed(table.row_fields, files).items():
        levels = files.recode.get(find_name(name, files.recode) or "", {})
        recoded = {_cell_key(old): new for new, olds in levels.items() for old in olds}
        values = {cell: recoded.get(_cell_key(cell), cell) for cell in set(cells)}
        known = {c: v for c, v in values.items() if not is_blank(v) and CONFLICT not in v}
        if cells != table.rows:
            column = pd.Series(list(map(known.get, cells)), table.rows, object)
            columns[name] = column if is_id_name(name) else _numbers_if_all(column, files.decimal)
    return pd.DataFrame(columns, table.rows)


def _renamed(fields: Fields, files: StudyFiles) -> Fields:
    found = {name: find_name(own, fields) for name, own in files.rename.items()}
    return fields | {name: fields[own] for name, own in found.items() if own is not None}


def check_mappings(studies: Sequence["Described"]) -> None:
    """An entry of `rename` or `recode` that changes nothing is misspelt, or back to front."""
    is_used: dict[str, bool] = defaultdict(bool)
    for study in studies:
        fields = _renamed(study.table.row_fields, study.files)
        for own in study.files.rename.values():
            is_used[f"`rename` names the column {own!r}"] |= find_name(own, fields) is not None
        for name, levels in study.files.recode.items():
            cells = set(map(_cell_key, fields.get(find_name(name, fields) or "", ())))
            olds = [old for each in levels.values() for old in each]
            entry = f"`recode` names {a_few(olds) + ' in ' if olds else ''}the column {name!r}"
            is_used[entry] |= bool(cells.intersection(map(_cell_key, olds)) if olds else cells)
    for entry in (entry for entry in is_used if not is_used[entry]):
        raise UserError(
            f"In studies.yaml, {entry}, which no study has. The new name or value comes first, and "
            "then the file's."
        )


def _cell_key(cell: str) -> str:
    """A column with gaps is often saved as 1.0 and 2.0."""
    return text.fold(cell).removesuffix(".0")


def _numbers_if_all(column: pd.Series, decimal: str | None) -> pd.Series:
    values, known = pd.to_numeric(column, errors="coerce"), column.dropna()
    if values.count() < len(known) and any("," in cell for cell in known):
        with suppress(UserError):
            values = pd.Series(parse_texts(list(known), decimal, "value"), known.index)
    is_numeric = np.isfinite(values).sum() == len(known)
    return values.reindex(column.index) if is_numeric else column


@dataclass(frozen=True)
class Described:
    """A study's samples, each a row of the table, whose `row_fields` hold all that is known."""

    files: StudyFiles
    table: RawTable
    label_file_fields: list[str]
    samples_in_file: int
    entry: str = ""  # the name of the whole table, if this study is a part of it

    def field(self, name: str, key: str) -> list[str]:
        """The field that the setting `key` names."""
        fields = self.table.row_fields
        if (found := find_name(name, fields)) is None:
            raise unknown(f"{key} of study {self.files.name!r}:", name, fields)
        return self._without_conflicts(fields[found])

    def clinical(self) -> pd.DataFrame:
        return clinical_table(self.table, self.files)

    def _without_conflicts(self, cells: list[str]) -> list[str]:
        for sample, cell in zip(self.table.rows, cells, strict=True):
            if CONFLICT in cell:
                values = a_few(cell.split(CONFLICT))
                raise UserError(f"Study {self.files.name!r}: {sample!r} has labels {values}.")
        return cells

    def _named_like(self, usual: re.Pattern[str]) -> list[str]:
        return [name for name in self.table.row_fields if usual.fullmatch(text.name_key(name))]

    def label_field(self) -> Decision:
        """The named field; else `label` or the only one; else the one that holds the classes."""

        def taken(name: str, basis: Basis, why: str = "") -> Decision:
            return Decision("label_field", name, basis, f"The labels are in {name!r}{why}.")

        if self.files.label_field is not None:
            return taken(self.files.label_field, "stated")
        fields, listed = self.table.row_fields, self.label_file_fields
        grouping = [*self._named_like(PATIENT), *self._named_like(STUDY)]
        informative = [name for name in listed if name not in grouping]
        if len(informative) == 1 and not self._holding_classes(set(fields) - set(listed)):
            return taken(informative[0], "shape")
        # A label file overrules what the study's own file says.
        for names in (listed, list(fields)):
            if named := [name for name in names if text.fold(name) == "label"]:
                return taken(named[0], "name")
            if holding := self._holding_classes(names):
                decision = taken(next(iter(holding)), "known", ", which holds the classes")
                if len(set(holding.values())) == 1:
                    return decision
                evidence = f"Study {self.files.name!r}: {a_few(holding)} each hold classes."
                rivals: list[Setting] = [name for name in holding if name != decision.value]
                doubtful = structs.replace(
                    decision, evidence=evidence, doubt="They differ.", rivals=rivals
                )
                refuse_doubts([doubtful])
        raise UserError(
            f"Study {self.files.name!r}: say which values are the classes, or name its "
            f"label_field in studies.yaml. Its fields are:{listing(label_choices(fields))}"
        )

    def _holding_classes(self, names: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """The fields in which some class occurs, each with its samples' classes."""
        classes, holding = set(map(label_key, self.files.class_labels)), {}
        for name in names:
            keys = map(label_key, self.table.row_fields[name])
            if any(column := tuple(key if key in classes else "" for key in keys)):
                holding[name] = column
        # GEO's free text may repeat the class of some samples.
        proper = {name: holding[name] for name in holding if not name.startswith("description")}
        return proper or holding

    def labels(self) -> list[str]:
        return self.field(str(self.label_field().value), "label_field")

    def excluded(self) -> dict[tuple[str, str], list[int]]:
        """The rows that each field and value of `exclude` stands for."""
        rows: dict[tuple[str, str], list[int]] = {}
        for name, values in self.files.exclude.items():
            known = not name or text.name_key(name) in map(text.name_key, self.table.row_fields)
            cells = self.field(name, "exclude") if name and known else self.table.rows
            keys = list(map(text.fold, cells)) if known else []
            for value in values:
                rows[name, value] = [row for row, key in enumerate(keys) if key == text.fold(value)]
        return rows

    def without_excluded(self) -> "Described":
        rows = {row for rows in self.excluded().values() for row in rows}
        if not rows:
            return self
        samples = a_few(self.table.rows[row] for row in sorted(rows))
        table = self.table.keep_rows([row not in rows for row in range(len(self.table.rows))])
        table = table.noting(f"Excluded {counted(len(rows), 'sample')}: {samples}.")
        return replace(self, table=table, samples_in_file=self.samples_in_file - len(rows))

    def by_study(self) -> list["Described"]:
        """A table with a `study` field is several studies."""
        name = self.files.study_field
        name = next(iter(self._named_like(STUDY)), "") if name is None else name
        cells = self.field(name, "study_field") if name else []
        studies = {text.fold(cell): cell for cell in sorted(cells) if not is_blank(cell)}
        if len(studies) < (1 if self.files.study_field else 2):
            return [self]
        evidence = f"One of {counted(len(studies), 'study')} of one table, split by {name!r}."
        basis: Basis = "stated" if self.files.study_field else "name"
        whole, notes = self.table.deciding(Decision("study_field", name, basis, evidence)), []
        if n_blank := sum(map(is_blank, cells)):
            notes.append(f"Left out {counted(n_blank, 'sample')} with no study named.")
        parts = []
        for key, study in studies.items():
            table = whole.keep_rows([text.fold(cell) == key for cell in cells]).noting(*notes)
            files = replace(self.files, name=study)
            parts.append(
                Described(files, table, self.label_file_fields, len(table.rows), self.files.name)
            )
        return parts


def listing(lines: Sequence[str]) -> str:
    return "".join(f"\n  {line}" for line in lines)


def label_choices(fields: Fields) -> list[str]:
    """A line for each field that has few enough values to be a label."""
    likely = [
        name
        for name, cells in fields.items()
        if 1 < len(set(cells)) <= min(12, max(2, len(cells) // 2))
    ]
    return [f"{name!r}: {label_counts(fields[name])}" for name in likely or fields]


def time_choices(fields: Fields) -> list[str]:
    """A line on the fields that could be times of follow-up, if there are any."""

    def could_be(cells: Sequence[str]) -> bool:
        numbers = pd.to_numeric(pd.Series([c for c in cells if not is_blank(c)]), errors="coerce")
        return bool(numbers.nunique() > 12 and (numbers >= 0).all())

    names = sorted((n for n, cells in fields.items() if could_be(cells)), key=_is_unlike_a_time)
    return [f"Columns of numbers: {a_few(names, 12)}."] if names else []


def _is_unlike_a_time(name: str) -> bool:
    return not re.search(r"(?i)time|day|month|year|surv|follow", name)


def label_counts(labels: Sequence[str]) -> str:
    """Like `'normal' (7), 'tumor' (23)`, with spellings of one label counted together."""
    groups: dict[str, list[str]] = {}
    for label in sorted(labels):
        groups.setdefault(text.fold(label), []).append(label)
    listed = [f"{group[0]!r} ({len(group)})" for _, group in sorted(groups.items())]
    return ", ".join(listed[:20]) + (", ..." if len(listed) > 20 else "")
