"""Arrays, DataFrames and AnnData as tables. Their samples are in rows."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..core.study import Study, numbered
from ..digests import digest
from ..errors import UserError, a_few
from .layouts import apply_layout
from .table import Fields, RawTable, as_text
from .text import fold


def is_annotated(data: Any) -> bool:
    """Whether it is an AnnData, which need not be installed."""
    return all(hasattr(data, name) for name in ("X", "obs", "var"))


def table_from_object(data: Any, name: str) -> RawTable:
    """A copy of its values. A DataFrame's columns of text describe the samples."""
    if isinstance(data, Study):
        table = RawTable(data.X, list(data.samples), list(data.genes))
    elif is_annotated(data):
        whole = data.to_memory() if getattr(data, "isbacked", False) else data
        table = table_from_annotated(whole.X, whole.obs, whole.var, is_borrowed=True)
    elif isinstance(data, pd.DataFrame | pd.Series):
        table = _frame_table(data.to_frame().T if isinstance(data, pd.Series) else data, name)
    else:
        values = _values(data, name, is_borrowed=True)
        table = RawTable(values, numbered("S", len(values)), numbered("G", values.shape[1]))
    digests = {Path(name): digest(table.values, "\0".join([*table.rows, *table.columns]))}
    return replace(apply_layout(table, name, None, set(map(fold, table.rows))), digests=digests)


def table_from_annotated(
    X: Any, samples: pd.DataFrame, genes: pd.DataFrame, is_borrowed: bool = False
) -> RawTable:
    rows, columns = list(map(str, samples.index)), list(map(str, genes.index))
    values = _values(X, "AnnData", is_borrowed)
    return RawTable(values, rows, columns, as_fields(samples), as_fields(genes), "rows")


def as_fields(frame: Any) -> Fields:
    cells = frame.astype(object).where(frame.notna(), None)
    return {str(name): list(map(as_text, column)) for name, column in cells.items()}


def _frame_table(frame: pd.DataFrame, name: str) -> RawTable:
    frame = frame.infer_objects()
    is_number = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], bool)
    if 2 * is_number.sum() <= len(is_number):
        examples = a_few(frame.columns[~is_number], 3)
        raise UserError(f"{name}: most columns hold text, as {examples} do. Genes need numbers.")
    values = frame.loc[:, is_number].to_numpy(np.float64, copy=True, na_value=np.nan)
    rows, columns = (list(map(as_text, ids)) for ids in (frame.index, frame.columns[is_number]))
    table = RawTable(values, rows, columns, as_fields(frame.loc[:, ~is_number]))
    if table.row_fields:
        return table.noting(f"Took {a_few(table.row_fields)} for text about the samples.")
    return table


def _values(X: Any, name: str, is_borrowed: bool) -> Array:
    """A dense array that `is_borrowed` is copied, since its owner may change it later."""
    is_sparse = hasattr(X, "toarray")
    as_array = np.array if is_borrowed and not is_sparse else np.asarray
    try:
        values: Array = as_array(X.toarray() if is_sparse else X, np.float64)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.ndim != 2 or values.size == 0:
        raise UserError(f"{name}: the values must be a table of numbers, samples by genes.")
    return values
