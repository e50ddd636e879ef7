"""R's .rds, .rda and .RData: ExpressionSets, SummarizedExperiments, matrices and data frames."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
import scipy.sparse

from ....methods.base import Array
from ...errors import UserError, a_few, unknown
from .. import limits, text
from ..table import Fields, Table
from .grid import table_from_frame
from .r_values import RValue, opened

_MAX_LIST_DEPTH = 3


@dataclass(frozen=True)
class _Annotation:
    """Text about samples or genes. Without ids, it is in their order."""

    ids: list[str]
    fields: Fields

    def __len__(self) -> int:
        return len(next(iter(self.fields.values()), self.ids))


@dataclass(frozen=True)
class _Experiment:
    """A Bioconductor container: matrices of genes × samples, and a table about either."""

    assays: dict[str, RValue]
    samples: _Annotation
    genes: _Annotation


def read_r_table(content: bytes, choice: str | None = None) -> Table:
    """The file's table of values. `choice` names one of several as R would: `dds$counts`."""
    with opened(content, reused=choice is not None) as objects:
        values = dict(_flattened(objects))
        tables = dict(_tables(values))
        name = _choose(tables, choice, values)
        table = _as_table(*tables[name])
        if table.samples_in is None:
            table = _with_neighbours(table, name, values)
        if len(tables) > 1:
            table.notes.append(f"Read the object {name!r}.")
        return table


def read_r_rows(content: bytes, about: Literal["samples", "genes"]) -> list[list[str]]:
    """The table in a file of labels or of gene annotation, as a header and rows of text."""
    with opened(content) as objects:
        annotations: dict[str, _Annotation] = {}
        for name, value in _flattened(objects):
            experiment = _experiment(value)
            annotation = getattr(experiment, about) if experiment else _annotation(value, name)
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
        if value.elements() and not _is_frame(value) and depth < _MAX_LIST_DEPTH:
            elements = {_joined(name, key): item for key, item in value.named_elements()}
            yield from _flattened(elements, depth + 1)
        else:
            yield name, value


def _is_frame(value: RValue) -> bool:
    return "row.names" in value.attributes or {"listData", "nrows"} <= set(value.attributes)


def _is_matrix(value: RValue) -> bool:
    is_sparse = {"i", "p", "x", "Dim"} <= set(value.attributes) and "uplo" not in value.attributes
    return is_sparse or (value.is_numeric and len(value.attribute("dim")) == 2)


def _columns(frame: RValue) -> list[tuple[str, RValue]]:
    """The plain columns of a data.frame, or of Bioconductor's DataFrame."""
    columns = frame.attributes.get("listData", frame).named_elements()
    return [(name, column) for name, column in columns if column.is_vector]


def _row_names(frame: RValue) -> list[str]:
    """Nothing where R merely numbers the rows, which it saves as NA and their count."""
    names = frame.attributes.get("rownames", frame.attribute("row.names"))
    return [] if names.is_numeric and np.isnan(names.numbers()[:1]).all() else names.texts()


def _annotation(value: RValue, name: str = "") -> _Annotation:
    if value.is_vector:
        field = name.rpartition("$")[2] or "label"
        return _Annotation(value.attribute("names").texts(), {field: value.texts()})
    if not _is_frame(value):
        return _Annotation([], {})
    return _Annotation(_row_names(value), {key: cells.texts() for key, cells in _columns(value)})


def _experiment(value: RValue) -> _Experiment | None:
    """Told by its slots, so that subclasses such as DESeqDataSet count too."""
    if {"assayData", "phenoData"} <= set(value.attributes):
        assays = dict(value.attribute("assayData").named_elements())
        samples, genes = (value.attribute(slot, "data") for slot in ("phenoData", "featureData"))
        # Beside `exprs` lie only its standard errors and detection calls.
        assays = {"exprs": assays["exprs"]} if "exprs" in assays else assays
        return _Experiment(assays, _annotation(samples), _annotation(genes))
    if not {"assays", "colData"} <= set(value.attributes):
        return None
    # Before Bioconductor 3.10, the assays were a field of a reference class.
    older = dict(value.attribute("assays", ".xData").named_elements())
    stored = older.get(".->data", value.attribute("assays", "data"))
    ranges = value.attributes.get("rowRanges", value)
    places = (ranges, ranges.attribute("ranges"), ranges.attribute("partitioning"))
    gene_ids = next(filter(None, (place.attribute("NAMES").texts() for place in places)), [])
    return _Experiment(
        dict(stored.attribute("listData").named_elements()),
        _annotation(value.attribute("colData")),
        _Annotation(gene_ids, _annotation(ranges.attribute("elementMetadata")).fields),
    )


_Tables = dict[str, tuple[RValue, _Experiment | None]]


def _tables(values: dict[str, RValue]) -> Iterator[tuple[str, tuple[RValue, _Experiment | None]]]:
    """Each matrix or data frame of numbers, and the container that it is in."""
    for name, value in values.items():
        if experiment := _experiment(value):
            assays = {key: assay for key, assay in experiment.assays.items() if _size(assay)}
            for key, assay in assays.items():
                yield (
                    _joined(name, key) if len(assays) > 1 or not name else name,
                    (assay, experiment),
                )
        elif _size(value):
            yield name, (value, None)


def _size(value: RValue) -> int:
    """How many numbers a matrix or a data frame holds."""
    if _is_matrix(value):
        return int(value.attributes.get("dim", value.attribute("Dim")).numbers().prod())
    columns = _columns(value) if _is_frame(value) else []
    return sum(len(column) for _, column in columns if column.is_numeric)


def _choose(tables: _Tables, choice: str | None, values: dict[str, RValue]) -> str:
    if not tables:
        raise UserError(
            "it holds no ExpressionSet, SummarizedExperiment, or matrix or data frame of numbers."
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
            f"{a_few(names, 20)} all hold tables of numbers. Name one as `object` in studies.yaml."
        )
    return names[0]


def _without_annotations(tables: _Tables, values: dict[str, RValue]) -> list[str]:
    """A data frame with text about the largest table's rows or columns is no rival to it."""
    largest = max(tables, key=lambda name: _size(tables[name][0]))
    if len(tables) == 1:
        return [largest]
    table = _as_table(*tables[largest])

    def is_annotation(name: str) -> bool:
        frame = values.get(name, RValue())
        if not _is_frame(frame) or all(column.is_numeric for _, column in _columns(frame)):
            return False
        annotation = _annotation(frame)
        sides = (table.rows, table.columns)
        shares_columns = bool(set(annotation.fields) & set(table.columns))
        return not shares_columns and any(_fields_by_id(annotation, ids) for ids in sides)

    return [name for name in tables if name == largest or not is_annotation(name)]


def _as_table(value: RValue, experiment: _Experiment | None) -> Table:
    table = _frame_table(value) if _is_frame(value) else _matrix_table(value)
    if experiment is not None:
        samples, genes = experiment.samples, experiment.genes
        first_gene_field = next(iter(genes.fields.values()), [])
        rows, columns = genes.ids or table.rows or first_gene_field, samples.ids or table.columns
        table = Table(table.values, rows, columns, genes.fields, samples.fields, "columns")
    if (len(table.rows), len(table.columns)) != table.values.shape:
        raise UserError("its table lacks names for its rows or its columns. Set its dimnames in R.")
    return table


def _matrix_table(matrix: RValue) -> Table:
    is_sparse = "Dim" in matrix.attributes
    n_rows, n_columns = map(int, matrix.attribute("Dim" if is_sparse else "dim").numbers())
    limits.check_shape(n_rows, n_columns)
    if is_sparse:
        numbers, *positions = (matrix.attribute(slot).numbers() for slot in ("x", "i", "p"))
        parts = (numbers, *(position.astype(np.int64) for position in positions))
        sparse = scipy.sparse.csc_array(parts, (n_rows, n_columns))
        sparse.check_format(full_check=True)
        values: Array = sparse.toarray()
    else:
        values = matrix.numbers().reshape(n_columns, n_rows).T
    names = matrix.attribute("Dimnames" if is_sparse else "dimnames").elements()
    rows, columns = [side.texts() for side in names] or ([], [])
    return Table(values, rows, columns)


def _frame_table(value: RValue) -> Table:
    columns = _columns(value)
    frame = pd.DataFrame(dict(enumerate(column.column() for _, column in columns)))
    frame.columns = [name for name, _ in columns]
    frame.index = _row_names(value) or frame.index
    return table_from_frame(frame)


def _with_neighbours(table: Table, name: str, values: dict[str, RValue]) -> Table:
    """Add what the data frames and vectors saved beside a table say of its rows and columns."""
    parent = name.rpartition("$")[0]
    neighbours = {
        other: _annotation(value, other)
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


def _fields_by_id(annotation: _Annotation, ids: list[str]) -> Fields:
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
