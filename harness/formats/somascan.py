"""SomaScan's ADAT files."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from ..errors import UserError
from .grid import table_from_columns
from .header import Header
from .table import RawTable

_PROTEIN_IDS = ("EntrezGeneSymbol", "SeqId")


def is_adat(lines: Sequence[str]) -> bool:
    return any(line.startswith("^HEADER") for line in lines[:3])


def parse_adat(lines: Sequence[str], decimal: str | None) -> RawTable:
    """Rows that describe the proteins stand above the samples, and columns about those beside."""
    start = next((n for n, line in enumerate(lines) if line.startswith("^TABLE_BEGIN")), len(lines))
    rows = [[cell.strip() for cell in line.split("\t")] for line in lines[start + 1 :]]
    n_above = next((n for n, row in enumerate(rows) if row[0]), 0)
    above, body = rows[:n_above], rows[n_above + 1 :]
    if not above or not body or len({len(row) for row in (*above, *body)}) > 1:
        raise UserError("this ADAT file is cut short or was edited. Fetch it again.")
    corner = next((n for n, cell in enumerate(above[0]) if cell), 0)
    proteins = {row[corner]: row[corner + 1 :] for row in above}
    columns = list(map(list, zip(*body, strict=True)))
    samples = dict(zip(rows[n_above][:corner], columns, strict=False))
    genes = next((proteins[name] for name in _PROTEIN_IDS if name in proteins), None)
    if genes is None or "SampleId" not in samples:
        raise UserError("this ADAT file lacks its SampleId or its SeqId.")
    cells = [pa.chunked_array([each]) for each in (samples["SampleId"], *columns[corner + 1 :])]
    names = ["id", *proteins.get("SeqId", genes)]
    table = table_from_columns(Header(names, len(names), 0), cells, decimal, "\t")
    if table.values.shape != (len(body), len(genes)):
        raise UserError("some of its samples or proteins hold text, not numbers.")
    table = replace(
        table.with_column_names(genes),
        row_fields=samples,
        column_fields=proteins,
        samples_in="rows",
        scale="linear",
    )
    # Calibrators, buffers and spiked controls share the plate.
    table = table.keep_rows(
        [kind == "Sample" for kind in samples.get("SampleType", ["Sample"] * len(body))]
    )
    return table.keep_columns(
        [kind == "Protein" for kind in proteins.get("Type", ["Protein"] * len(genes))]
    )
