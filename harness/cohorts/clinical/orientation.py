"""Which way round a table is, and which of its columns has the samples' ids."""

from ...core.decisions import Basis, Decision
from ...core.study import repeated
from ...errors import unknown
from ...formats import text
from ...formats.names import LABEL, SAMPLE, is_id_name
from ...formats.settings import StudyFiles
from ...formats.table import RawTable, joined_cells


def sides(table: RawTable, files: StudyFiles) -> list[str]:
    """Where the samples may be, the usual place first."""
    if table.decision("samples_in") and table.samples_in:  # a long table, or one turned already
        return [table.samples_in]
    side = files.samples_in if files.samples_in != "long" else None
    return [known] if (known := side or table.samples_in) else ["columns", "rows"]


def oriented(table: RawTable, side: str, files: StudyFiles, why: str) -> RawTable:
    """The table with its samples in rows. `why` says what showed that they were on that side."""
    turned = table.with_samples_in_rows(side)
    if table.decision("samples_in"):
        return turned
    basis: Basis = "stated" if files.samples_in else "layout" if table.samples_in else "known"
    evidence = f"The samples are in {side}{f', since {why}' if basis == 'known' else ''}."
    return turned.deciding(Decision("samples_in", side, basis, evidence))


def were_columns(table: RawTable) -> bool:
    """Whether the file had the samples in columns."""
    decision = table.decision("samples_in")
    return decision is not None and decision.value == "columns"


def with_sample_ids(table: RawTable, files: StudyFiles) -> RawTable:
    """For a table without labels to go by. Its first column may hold patients or classes."""
    if (ids := joined_cells(files.sample_column, table.row_fields)) is not None:
        evidence = f"The samples' ids are in {' and '.join(map(repr, files.sample_column))}."
        decision = Decision("sample_column", list(files.sample_column), "stated", evidence)
        return table.with_row_names(ids).deciding(decision)
    if files.sample_column and not table.decision("column"):  # A long table has used it already.
        raise unknown("sample_column", " + ".join(files.sample_column), table.row_fields)
    fields = table.row_fields
    name = next((name for name, cells in fields.items() if cells == table.rows), "")
    are_distinct = not repeated(table.rows)
    if not are_distinct or (name and not is_id_name(name)):
        named = (n for n in fields if SAMPLE.fullmatch(text.name_key(n)) or n == "index")
        name = next((n for n in named if not (are_distinct and repeated(fields[n]))), name)
        table = table.with_row_names(fields.get(name, table.rows))
    if repeated(table.rows) and LABEL.fullmatch(text.name_key(name)):
        numbered = table.with_row_names([f"row {row + 1}" for row in range(len(table.rows))])
        evidence = "The samples have no ids, and go by their rows."
        return numbered.deciding(Decision("sample_column", "", "shape", evidence))
    evidence = f"The samples' ids are in {repr(name) if name else 'the header'}."
    return table.deciding(Decision("sample_column", name, "shape", evidence))
