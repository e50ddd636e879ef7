"""GEO's series matrices and platform tables."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import UserError, a_few
from .. import limits, text
from ..table import Fields, Table
from .delimited import parse_table

_SYMBOL_COLUMNS = ("gene symbol", "gene_symbol", "genesymbol", "symbol", "ilmn_gene")


def _keyword(line: str) -> str:
    return re.split(r"[\t,; ]", line[:80].strip('" '), maxsplit=1)[0].strip('"').lower()


def is_series_matrix(lines: Sequence[str]) -> bool:
    return any(_keyword(line).startswith(("!series_", "!sample_")) for line in lines[:20])


def parse_series_matrix(lines: Sequence[str], decimal: str | None) -> Table:
    keywords = [_keyword(line) for line in lines]
    if not {"!series_matrix_table_begin", "!series_matrix_table_end"} <= set(keywords):
        raise UserError("the series matrix is cut short: its table does not end. Fetch it again.")
    begin = keywords.index("!series_matrix_table_begin")
    body = lines[begin + 1 : keywords.index("!series_matrix_table_end")]
    if len(body) < 2:
        raise UserError(
            "this series matrix holds no values, as is usual for RNA-seq. They are usually in the "
            "series' supplementary files on its GEO page. Use that table, with this file as its "
            "labels (`file:` and `labels:` in studies.yaml)."
        )
    table = parse_table(body, "sample", decimal)
    fields = sample_fields(lines[:begin])
    described = fields.get("geo_accession", table.columns)
    if described != table.columns:
        raise UserError("its table and its descriptions list different samples.")
    platform = fields.get("platform_id", [None])[0]
    return replace(table, column_fields=fields, samples_in="columns", platform=platform)


def sample_fields(lines: Sequence[str]) -> Fields:
    """Each sample's characteristics by key, for a sample may omit one, and its names."""
    lines = [line for line in lines if _keyword(line).startswith("!sample_")]
    rows = list(text.split(lines, text.find_separator(lines))) if lines else []
    n_samples = max((index for row in rows for index, cell in enumerate(row) if cell), default=0)
    fields: Fields = {}
    for keyword, *cells in rows:
        name = keyword.lower().removeprefix("!sample_")
        for sample, cell in enumerate(cells[:n_samples]):
            key, value = name, cell
            if name.startswith("characteristics") and ":" in cell:
                key, value = (part.strip() for part in cell.split(":", 1))
                key = text.fold(key) + name.removeprefix("characteristics").removesuffix("_ch1")
            elif not name.startswith(("characteristics", "source_name", "title", "geo_", "platf")):
                continue
            if value:
                column = fields.setdefault(key, [""] * n_samples)
                column[sample] = column[sample] or value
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


def read_platform(path: Path, gene_column: str | None) -> tuple[dict[str, str], str]:
    """Map each probe that stands for exactly one gene to that gene."""
    with text.naming(path):
        content, digest = text.load(path, limits.MAX_TEXT_BYTES)
        lines = text.lines_of(content)
        if "!platform_table_begin" in lines and "!platform_table_end" not in lines:
            raise UserError("the platform table is cut short. Fetch it again.")
        lines = [line for line in lines if line[0] not in "^!#"] or [""]
        separator = "\t" if "\t" in lines[-1] else text.find_separator(lines)
        # GEO's descriptions hold stray quotes, which must not join cells.
        rows = (
            ([cell.strip('" ') for cell in line.split("\t")] for line in lines)
            if separator == "\t"
            else text.split(lines, separator)
        )
        wanted = (text.fold(gene_column),) if gene_column else _SYMBOL_COLUMNS
        for header in rows:
            names = [text.fold(name) for name in header]
            if column := next((names.index(name) for name in wanted if name in names), None):
                genes = {row[0]: row[column] for row in rows if len(row) > column}
                return {p: g for p, g in genes.items() if g.strip("-") and "///" not in g}, digest
        found = a_few(lines[0].split(separator), 25)
        raise UserError(f"it has no column {wanted[0]!r}. Set gene_column to one of {found}.")
