"""Arrays, DataFrames and AnnData as tables. Their samples are in rows."""

from collections.abc import Set
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..core.decisions import Decision, Setting
from ..core.study import Study, numbered
from ..digests import digest
from ..errors import UserError, a_few, unknown
from .layouts import apply_layout
from .long_tables import widened
from .settings import StudyFiles
from .table import Fields, RawTable, as_text, find_name
from .text import fold


def is_annotated(data: Any) -> bool:
    """Whether it is an AnnData, which need not be installed."""
    return all(hasattr(data, name) for name in ("X", "obs", "var"))


def table_from_object(
    data: Any, name: str, files: StudyFiles, known: Set[str] = frozenset()
) -> RawTable:
    """A copy of its values. A DataFrame's columns of text describe the samples.

    `known` has the folded names of samples or genes, as for a file.
    """
    if isinstance(data, Study):
        table = RawTable(data.X, list(data.samples), list(data.genes), scale="log")
    elif is_annotated(data):
        table = _annotated_table(
            data.to_memory() if getattr(data, "isbacked", False) else data, files
        )
    elif isinstance(data, pd.DataFrame | pd.Series):
        table = _frame_table(
            data.to_frame().T if isinstance(data, pd.Series) else data, name, files, known
        )
    else:
        values = _values(data, name, is_borrowed=True)
        table = RawTable(values, numbered("S", len(values)), numbered("G", values.shape[1]))
    digests = {Path(name): digest(table.values, "\0".join([*table.rows, *table.columns]))}
    return replace(apply_layout(table, name, files, set(map(fold, table.rows))), digests=digests)


def chosen_layer(layers: list[str], wanted: str | None) -> Decision:
    """AnnData's `X`, unless `column` names a layer or `raw`."""
    if (name := find_name(wanted, layers) if wanted else next(iter(layers), None)) is None:
        raise unknown("column (a layer)", wanted or "X", layers)
    rivals: list[Setting] = [layer for layer in layers if layer != name]
    others = f" It also holds {a_few(rivals)}, which `column` chooses." if rivals else ""
    evidence = f"Read AnnData's {name!r}.{others}"
    return Decision("column", name, "stated" if wanted else "layout", evidence, "", rivals)


def _annotated_table(data: Any, files: StudyFiles) -> RawTable:
    layers = {"X": (data.X, data.var)}
    layers |= {name: (X, data.var) for name, X in getattr(data, "layers", {}).items() if name}
    if (raw := getattr(data, "raw", None)) is not None:
        layers["raw"] = raw.X, raw.var
    decision = chosen_layer(list(layers), files.column)
    X, genes = layers[str(decision.value)]
    return table_from_annotated(X, data.obs, genes, is_borrowed=True).deciding(decision)


def table_from_annotated(
    X: Any, samples: pd.DataFrame, genes: pd.DataFrame, is_borrowed: bool = False
) -> RawTable:
    rows, columns = list(map(str, samples.index)), list(map(str, genes.index))
    values = _values(X, "AnnData", is_borrowed)
    return RawTable(values, rows, columns, as_fields(samples), as_fields(genes), "rows")


def as_fields(frame: Any) -> Fields:
    cells = frame.astype(object).where(frame.notna(), None)
    return {str(name): list(map(as_text, column)) for name, column in cells.items()}


def _as_numbers_if_all_are(column: pd.Series) -> pd.Series:
    try:
        return pd.to_numeric(column)
    except (ValueError, TypeError):
        return column


def _frame_table(frame: pd.DataFrame, name: str, files: StudyFiles, known: Set[str]) -> RawTable:
    frame = frame.infer_objects()
    # Transposing a table that has a row of labels leaves its numbers as text.
    if all(dtype.kind not in "iuf" for dtype in frame.dtypes):
        frame = frame.apply(_as_numbers_if_all_are)
    is_number = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], bool)
    values = frame.loc[:, is_number].to_numpy(np.float64, copy=True, na_value=np.nan)
    rows, columns = (list(map(as_text, ids)) for ids in (frame.index, frame.columns[is_number]))
    table = RawTable(values, rows, columns, as_fields(frame.loc[:, ~is_number]))
    if is_number.any() and (wide := widened(table, files, known)) is not table:
        return wide
    if 2 * is_number.sum() <= len(is_number):
        examples = a_few(frame.columns[~is_number], 3)
        raise UserError(f"{name}: most columns hold text, as {examples} do. Genes need numbers.")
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
