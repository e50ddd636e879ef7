"""The kinds of R object that hold values: Bioconductor's containers, matrices and data frames."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy.sparse

from ...methods.base import Array
from .. import limits
from ..errors import UserError
from .grid import table_from_frame
from .r_values import RValue
from .table import Fields, RawTable


@dataclass(frozen=True)
class Annotation:
    """Text about samples or genes. Without ids, it is in their order."""

    ids: list[str]
    fields: Fields

    def __len__(self) -> int:
        return len(next(iter(self.fields.values()), self.ids))

    def likely_ids(self) -> list[str]:
        """The first field of words that tells the rows apart."""
        worded = (cells for cells in self.fields.values() if any(map(str.isalpha, "".join(cells))))
        return next((cells for cells in worded if 2 * len(set(cells)) > len(cells)), [])


@dataclass(frozen=True)
class Experiment:
    """A Bioconductor container: matrices of genes × samples, and a table about either."""

    assays: dict[str, RValue]
    samples: Annotation
    genes: Annotation
    platform: str | None = None


def is_frame(value: RValue) -> bool:
    return "row.names" in value.attributes or {"listData", "nrows"} <= set(value.attributes)


def _is_matrix(value: RValue) -> bool:
    is_from_matrix_package = value.attribute("class").texts() in (["dgCMatrix"], ["dgeMatrix"])
    return is_from_matrix_package or (value.is_numeric and len(value.attribute("dim")) == 2)


def plain_columns(frame: RValue) -> list[tuple[str, RValue]]:
    """The plain columns of a data.frame, or of Bioconductor's DataFrame."""
    columns = frame.attributes.get("listData", frame).named_elements()
    return [(name, column) for name, column in columns if column.is_vector]


def _row_names(frame: RValue) -> list[str]:
    """Nothing where R merely numbers the rows, which it saves as NA and their count."""
    names = frame.attributes.get("rownames", frame.attribute("row.names"))
    return [] if names.is_numeric and np.isnan(names.numbers()[:1]).all() else names.texts()


def as_annotation(value: RValue, name: str = "") -> Annotation:
    if value.is_vector:
        field = name.rpartition("$")[2] or "label"
        return Annotation(value.attribute("names").texts(), {field: value.texts()})
    if not is_frame(value):
        return Annotation([], {})
    return Annotation(
        _row_names(value), {key: cells.texts() for key, cells in plain_columns(value)}
    )


def as_experiment(value: RValue) -> Experiment | None:
    """Told by its slots, so that subclasses such as DESeqDataSet count too."""
    if {"assayData", "phenoData"} <= set(value.attributes):
        assays = dict(value.attribute("assayData").named_elements())
        samples, genes = (value.attribute(slot, "data") for slot in ("phenoData", "featureData"))
        # Beside `exprs` lie only its standard errors and detection calls.
        assays = {"exprs": assays["exprs"]} if "exprs" in assays else assays
        array = "".join(value.attribute("annotation").texts())  # GEOquery puts the platform here
        platform = array if re.fullmatch(r"GPL[0-9]+", array) else None
        return Experiment(assays, as_annotation(samples), as_annotation(genes), platform)
    if not {"assays", "colData"} <= set(value.attributes):
        return None
    # Before Bioconductor 3.10, the assays were a field of a reference class.
    older = dict(value.attribute("assays", ".xData").named_elements())
    stored = older.get(".->data", value.attribute("assays", "data"))
    ranges = value.attributes.get("rowRanges", value)
    places = (ranges, ranges.attribute("ranges"), ranges.attribute("partitioning"))
    gene_ids = next(filter(None, (place.attribute("NAMES").texts() for place in places)), [])
    return Experiment(
        dict(stored.attribute("listData").named_elements()),
        as_annotation(value.attribute("colData")),
        Annotation(gene_ids, as_annotation(ranges.attribute("elementMetadata")).fields),
    )


def n_numbers(value: RValue) -> int:
    """How many numbers a matrix or a data frame holds."""
    if _is_matrix(value):
        return int(value.attributes.get("dim", value.attribute("Dim")).numbers().prod())
    columns = plain_columns(value) if is_frame(value) else []
    return sum(len(column) for _, column in columns if column.is_numeric)


def as_table(value: RValue, experiment: Experiment | None) -> RawTable:
    table = _frame_table(value) if is_frame(value) else _matrix_table(value)
    if experiment is not None:
        samples, genes = experiment.samples, experiment.genes
        rows = genes.ids or table.rows or genes.likely_ids()
        columns = samples.ids or table.columns or samples.likely_ids()
        table = RawTable(table.values, rows, columns, genes.fields, samples.fields, "columns")
        table = replace(table, platform=experiment.platform)
    if (len(table.rows), len(table.columns)) != table.values.shape:
        side = "rownames" if len(table.rows) != len(table.values) else "colnames"
        raise UserError(f"its table of values has no {side}. Set them in R, and save it again.")
    return table


def _matrix_table(matrix: RValue) -> RawTable:
    slots = {name.lower(): value for name, value in matrix.attributes.items()}  # Dim, or dim
    n_rows, n_columns = map(int, slots["dim"].numbers())
    limits.check_shape(n_rows, n_columns)
    if "p" in slots:
        numbers, *positions = (matrix.attribute(slot).numbers() for slot in ("x", "i", "p"))
        parts = (numbers, *(position.astype(np.int64) for position in positions))
        sparse = scipy.sparse.csc_array(parts, (n_rows, n_columns))
        sparse.check_format(full_check=True)
        values: Array = sparse.toarray()
    else:
        values = slots.get("x", matrix).numbers().reshape(n_columns, n_rows).T
    names = slots.get("dimnames", RValue()).elements()
    rows, columns = [side.texts() for side in names] or ([], [])
    return RawTable(values, rows, columns)


def _frame_table(value: RValue) -> RawTable:
    columns = plain_columns(value)
    frame = pd.DataFrame(dict(enumerate(column.column() for _, column in columns)))
    frame.columns = [name for name, _ in columns]
    frame.index = _row_names(value) or frame.index
    return table_from_frame(frame)
