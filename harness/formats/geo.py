"""GEO's series matrices, samples and platform tables."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import UserError, a_few, listed
from . import text
from .delimited import parse_table
from .table import Fields, RawTable

_FIELDS = ("characteristics", "description", "source_name", "title", "geo_", "platform_id")


def _keyword(line: str) -> str:
    return re.split(r"[\t,; ]", line[:80].strip('" '), maxsplit=1)[0].strip('"').lower()


def is_series_matrix(lines: Sequence[str]) -> bool:
    return any(_keyword(line).startswith(("!series_", "!sample_")) for line in lines[:20])


def table_lines(lines: Sequence[str], kind: str) -> Sequence[str] | None:
    """What lies between `!KIND_table_begin` and `!KIND_table_end`, if the file has such a table."""
    marks = [(n, _keyword(line)) for n, line in enumerate(lines) if "!" in line[:3]]
    begins, ends = (
        [n for n, keyword in marks if keyword == f"!{kind}_table_{edge}"]
        for edge in ("begin", "end")
    )
    if len(begins) > len(ends):
        raise UserError("it is cut short: its table does not end. Fetch it again.")
    if len(begins) > 1:
        raise UserError(f"it holds {len(begins):,} {kind} tables. Use GEO's series matrix instead.")
    return lines[begins[0] + 1 : ends[0]] if begins else None


def parse_series_matrix(lines: Sequence[str], decimal: str | None) -> RawTable:
    body = table_lines(lines, "series_matrix")
    if body is None:
        raise UserError("the series matrix is cut short: it has no table. Fetch it again.")
    if len(body) < 2:
        raise UserError(
            "this series matrix holds no values, as is usual for RNA-seq. They are usually in the "
            "series' supplementary files on its GEO page. Use that table, with this file as its "
            "labels (`file:` and `labels:` in studies.yaml)."
        )
    table, fields = parse_table(body, decimal), sample_fields(lines)
    if fields.get("geo_accession", table.columns) != table.columns:
        raise UserError("its table and its descriptions list different samples.")
    platform = fields.get("platform_id", [None])[0]
    if parts := subseries(lines):
        table = table.noting(
            f"It is a SuperSeries, which merges {listed(parts, 50)}. `crossstudy fetch` gets those "
            "as studies of their own."
        )
    return replace(table, column_fields=fields, samples_in="columns", platform=platform)


def subseries(lines: Sequence[str]) -> list[str]:
    """The series that a SuperSeries is made of."""
    head = itertools.takewhile(lambda line: "table_begin" not in line[:40], lines)
    relations = " ".join(line for line in head if _keyword(line) == "!series_relation")
    return re.findall(r"SuperSeries of:? *(GSE[1-9]\d{0,8})\b", relations, re.ASCII)


def is_soft_record(lines: Sequence[str]) -> bool:
    return bool(re.match(r"\^\w+ = ", lines[0]))


def parse_soft_record(lines: Sequence[str], decimal: str | None) -> RawTable:
    """The record of one sample, or of one of GEO's curated data sets."""
    about = {_keyword(line): line.partition("=")[2].strip() for line in lines if line[0] in "^!"}
    if body := table_lines(lines, "dataset"):
        return replace(parse_table(body, decimal), samples_in="columns")
    body = table_lines(lines, "sample")
    if not body:
        raise UserError("this GEO record holds no sample's values. Use the series matrix instead.")
    table = parse_table(body, decimal)
    table = table.keep_columns([name.upper() == "VALUE" for name in table.columns])
    if len(table.columns) != 1:
        raise UserError("its table has no column VALUE.")
    table = table.with_column_names([about.get("^sample", "sample")])
    return replace(table, samples_in="columns", platform=about.get("!sample_platform_id"))


def _sample_rows(lines: Sequence[str]) -> list[list[str]]:
    records: list[str] = []
    for line in lines:
        if _keyword(line) == "!series_matrix_table_begin":
            break
        if _keyword(line).startswith("!") or not records:
            records.append(line)
        else:  # a description with a line break
            records[-1] += f" {line}"
    records = [record for record in records if _keyword(record).startswith("!sample_")]
    separator = text.find_separator(records or [""])
    return [next(text.split([record], separator)) for record in records]


def sample_fields(lines: Sequence[str]) -> Fields:
    """Each sample's characteristics by key, for a sample may omit one, and its names."""
    rows = _sample_rows(lines)
    n_samples = max((index for row in rows for index, cell in enumerate(row) if cell), default=0)
    fields: Fields = {}
    for keyword, *cells in rows:
        name = keyword.lower().removeprefix("!sample_")
        for sample, cell in enumerate(cells[:n_samples] if name.startswith(_FIELDS) else ()):
            key, value = name, cell
            if name.startswith("characteristics") and ":" in cell:
                key, value = (part.strip() for part in cell.split(":", 1))
                key = text.fold(key) + name.removeprefix("characteristics").removesuffix("_ch1")
            elif name == "description":
                value = cell.removeprefix("Library name:").strip()
            # A key that a sample has twice gives two fields.
            keys = (key if count == 1 else f"{key} {count}" for count in range(1, len(rows) + 1))
            if value:
                free = next(each for each in keys if each not in fields or not fields[each][sample])
                fields.setdefault(free, [""] * n_samples)[sample] = value
    return fields


def is_platform_file(path: Path) -> bool:
    return bool(re.match(r"GPL\d+", path.name, re.IGNORECASE)) or text.format_of(path) == ".annot"


def find_platform_file(folder: Path, platform: str) -> Path | None:
    named = re.compile(rf"{re.escape(platform)}\D", re.IGNORECASE)
    found = sorted(path for path in folder.iterdir() if named.match(path.name))
    if len(found) > 1:
        names = a_few(path.name for path in found)
        raise UserError(f"{names} all describe {platform}. Name one as the platform.")
    return found[0] if found else None
