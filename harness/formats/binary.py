"""Excel workbooks, Parquet and AnnData."""

import io
import itertools
import warnings
import zipfile
from collections.abc import Iterator, Set
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet

from .. import limits
from ..errors import UserError, a_few, unknown
from . import text
from .grid import as_column, table_from_columns, table_from_frame
from .header import find_header
from .in_memory import chosen_layer, table_from_annotated
from .table import RawTable, as_text


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    # These libraries meet a damaged file with almost any exception, and old ones with warnings.
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (UserError, MemoryError):
        raise
    except Exception as error:
        raise UserError(f"it cannot be read as {kind} ({a_few([error])}).") from None


def workbook_rows(content: bytes, sheet: str | None) -> list[tuple[Any, ...]]:
    """The rows of one sheet that are not empty, all of one length."""
    import openpyxl

    with _reading("an Excel workbook"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.check_bytes(size, limits.MAX_WORKBOOK_BYTES, "the unpacked workbook")
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        rows = list(_filled_rows(_choose_sheet(workbook, sheet)))
    if not rows:
        raise UserError("it is empty.")
    width = max(map(len, rows))
    return [(*row, *[None] * (width - len(row))) for row in rows]


def read_workbook(
    content: bytes, sheet: str | None, decimal: str | None, known: Set[str]
) -> RawTable:
    rows = workbook_rows(content, sheet)
    header = find_header([list(map(as_text, row)) for row in rows[:50]], known)
    columns = list(map(as_column, zip(*rows[header.body_start :], strict=True)))
    return table_from_columns(header, columns, decimal)


def _filled_rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # the stated size is often wrong
    width = 0
    for n_rows, values in enumerate(sheet.iter_rows(values_only=True), 1):
        width = max(width, len(values))
        limits.check_sheet(n_rows, width)
        if values.count(None) < len(values):
            yield values


def _choose_sheet(workbook: Any, name: str | None) -> Any:
    sheets = {text.fold(sheet.title): sheet for sheet in workbook.worksheets}
    if name is not None:
        if text.fold(name) not in sheets:
            raise unknown("sheet", name, workbook.sheetnames)
        return sheets[text.fold(name)]
    tables = [
        sheet
        for sheet in sheets.values()
        if sum(len(r) - r.count(None) > 1 for r in itertools.islice(_filled_rows(sheet), 50)) > 1
    ]
    if len(tables) > 1:
        raise UserError(f"sheets {a_few(s.title for s in tables)} all hold tables. Name the sheet.")
    return (tables or workbook.worksheets)[0]


def read_parquet(content: bytes) -> RawTable:
    with _reading("Parquet"):
        # The default limits on its metadata would refuse a table of a few hundred thousand columns.
        file = pyarrow.parquet.ParquetFile(
            io.BytesIO(content),
            thrift_string_size_limit=2**31 - 1,
            thrift_container_size_limit=2 * limits.MAX_NAMES,
        )
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        frame = file.read().to_pandas()
    return table_from_frame(frame)


def read_anndata(content: bytes, layer: str | None) -> RawTable:
    try:
        import anndata
    except ImportError:
        raise UserError("reading .h5ad needs crossstudy's `anndata` extra.") from None
    with _reading("AnnData"):
        import h5py

        with h5py.File(io.BytesIO(content), "r") as file:
            places = {"X": "X"} | {name: f"layers/{name}" for name in file.get("layers", ())}
            places = {name: at for name, at in (places | {"raw": "raw/X"}).items() if at in file}
            decision = chosen_layer(list(places), layer)
            stored = file[places[str(decision.value)]]
            shape = getattr(stored, "shape", None) or stored.attrs.get("shape")
            limits.check_shape(
                *map(int, stored.attrs["h5sparse_shape"] if shape is None else shape)
            )
            X = anndata.io.read_elem(stored)
            about_genes = "raw/var" if stored.name == "/raw/X" else "var"
            samples, genes = (_annotations(anndata, file, name) for name in ("obs", about_genes))
        return table_from_annotated(X, samples, genes).deciding(decision)


def _annotations(anndata: Any, file: Any, name: str) -> Any:
    frame = anndata.io.read_elem(file[name])
    if isinstance(frame, pd.DataFrame):
        return frame
    # Before AnnData 0.7: a record array of codes, whose categories are kept apart.
    frame = pd.DataFrame({field: frame[field].tolist() for field in frame.dtype.names})
    for field in frame:
        if (key := f"uns/{field}_categories") in file:
            categories = np.atleast_1d(anndata.io.read_elem(file[key]))
            frame[field] = pd.Categorical.from_codes(frame[field], categories)
    return frame.set_index(frame.columns[0])
