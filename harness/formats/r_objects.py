"""R's .rds, .rda and .RData: which of a file's objects is the table, and which describe it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from ..errors import UserError, a_few, unknown
from . import text
from .r_kinds import (
    Annotation,
    Experiment,
    as_annotation,
    as_experiment,
    as_table,
    is_frame,
    n_numbers,
    plain_columns,
)
from .r_values import RValue, opened
from .table import Fields, RawTable

_MAX_LIST_DEPTH = 3


def read_r_table(content: bytes, choice: str | None = None) -> RawTable:
    """The file's table of values. `choice` names one of several as R would: `dds$counts`."""
    with opened(content, reused=choice is not None) as objects:
        values = dict(_flattened(objects))
        tables = dict(_tables(values))
        name = _choose(tables, choice, values)
        table = as_table(*tables[name])
        if table.samples_in is None:
            table = _with_neighbours(table, name, values)
        if len(tables) > 1:
            table.notes.append(f"Read the object {name!r}.")
        return table


def read_r_rows(content: bytes, about: Literal["samples", "genes"]) -> list[list[str]]:
    """The table in a file of labels or of gene annotation, as a header and rows of text."""
    with opened(content) as objects:
        annotations: dict[str, Annotation] = {}
        for name, value in _flattened(objects):
            experiment = as_experiment(value)
            annotation = getattr(experiment, about) if experiment else as_annotation(value, name)
            if annotation.fields and (annotation.ids or not value.is_vector):
                annotations[name] = annotation
    if len(annotations) != 1:
        held = a_few(annotations) or "none"
        raise UserError(f"it must hold one table about {about}, and it holds {held}.")
    (only,) = annotations.values()
    columns = ({"": only.ids} if only.ids else {}) | only.fields
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def _joined(parent: str, name: str) -> str:
    return f"{parent}${name}" if parent else name


def _flattened(objects: dict[str, RValue], depth: int = 0) -> Iterator[tuple[str, RValue]]:
    """Every object, with lists replaced by their elements."""
    for name, value in objects.items():
        if value.elements() and not is_frame(value) and depth < _MAX_LIST_DEPTH:
            elements = {_joined(name, key): item for key, item in value.named_elements()}
            yield from _flattened(elements, depth + 1)
        else:
            yield name, value


_Tables = dict[str, tuple[RValue, Experiment | None]]


def _tables(values: dict[str, RValue]) -> Iterator[tuple[str, tuple[RValue, Experiment | None]]]:
    """Each matrix or data frame of numbers, and the container that it is in."""
    for name, value in values.items():
        if experiment := as_experiment(value):
            assays = {key: assay for key, assay in experiment.assays.items() if n_numbers(assay)}
            for key, assay in assays.items():
                yield (
                    _joined(name, key) if len(assays) > 1 or not name else name,
                    (assay, experiment),
                )
        elif n_numbers(value):
            yield name, (value, None)


def _choose(tables: _Tables, choice: str | None, values: dict[str, RValue]) -> str:
    if not tables:
        raise UserError(
            "it holds no ExpressionSet, SummarizedExperiment, or matrix or data frame of numbers. "
            "If it holds a study's labels, name it as that study's `labels` in studies.yaml."
        )
    if choice is None:
        names = _without_annotations(tables, values)
    else:
        wanted = f"${text.fold(choice)}$"
        names = [name for name in tables if wanted in f"${text.fold(name)}$"]
        names = [choice] if choice in tables else names
        if not names:
            raise unknown("object", choice, tables)
    if len(names) > 1:
        raise UserError(
            f"{a_few(names, 20)} all hold tables of numbers. Name one in studies.yaml, as in "
            f"`studies: {{STUDY: {{object: {names[0]}}}}}`."
        )
    return names[0]


def _without_annotations(tables: _Tables, values: dict[str, RValue]) -> list[str]:
    """A data frame with text about the largest table's rows or columns is no rival to it."""
    largest = max(tables, key=lambda name: n_numbers(tables[name][0]))
    if len(tables) == 1:
        return [largest]
    table = as_table(*tables[largest])

    def is_annotation(name: str) -> bool:
        frame = values.get(name, RValue())
        if not is_frame(frame) or all(column.is_numeric for _, column in plain_columns(frame)):
            return False
        annotation = as_annotation(frame)
        sides = (table.rows, table.columns)
        shares_columns = bool(set(annotation.fields) & set(table.columns))
        return not shares_columns and any(_fields_by_id(annotation, ids) for ids in sides)

    return [name for name in tables if name == largest or not is_annotation(name)]


def _with_neighbours(table: RawTable, name: str, values: dict[str, RValue]) -> RawTable:
    """Add what the data frames and vectors saved beside a table say of its rows and columns."""
    parent = name.rpartition("$")[0]
    neighbours = {
        other: as_annotation(value, other)
        for other, value in values.items()
        if other != name and other.rpartition("$")[0] == parent
    }
    row_fields, column_fields = dict(table.row_fields), dict(table.column_fields)
    sides = [(table.rows, row_fields), (table.columns, column_fields)]
    for other, annotation in neighbours.items():
        matches = [(_fields_by_id(annotation, ids), fields) for ids, fields in sides]
        in_order = [fields for ids, fields in sides if len(ids) == len(annotation)]
        is_bare_vector = values[other].is_vector and not annotation.ids
        if is_bare_vector and len(in_order) == 1:
            table.notes.append(f"{other!r} has no names, so it is taken in the table's order.")
            matches = [(annotation.fields, in_order[0])]
        for added, fields in matches:
            for field, cells in added.items():
                is_rival = fields.get(field, cells) != cells
                fields[_joined(other, field) if is_rival else field] = cells
    return replace(table, row_fields=row_fields, column_fields=column_fields)


def _fields_by_id(annotation: Annotation, ids: list[str]) -> Fields:
    """The fields in the order of `ids`, if the row names or some column name most of those."""
    for keys in (annotation.ids, *annotation.fields.values()):
        position = {key: row for row, key in enumerate(keys) if key}
        if len(position) == len(keys) and 2 * sum(key in position for key in ids) > len(ids):
            return {
                field: [cells[position[key]] if key in position else "" for key in ids]
                for field, cells in annotation.fields.items()
                if cells is not keys
            }
    return {}
