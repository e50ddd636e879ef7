"""Numbers as people write them: decimal commas, grouped thousands, words for "missing"."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import UserError

_WORDS = ("NA", "N/A", "#N/A", "<NA>", "NaN", "Null", "None", "#NV", "-", "–", "—", ".", "?")
MISSING = sorted({form for word in ("", *_WORDS) for form in (word, word.lower(), word.upper())})
_NUMBER = r"^[+-]?((\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?|(?i:inf|infinity))$"


def _grouped(mark: str) -> str:
    return rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+"


def tidy(cells: Any) -> Any:
    """Trim a column of text, and make its missing values null."""
    cells = pc.utf8_trim(cells, " \t\u00a0\u202f\"'")
    cells = pc.replace_substring(cells, "\u2212", "-")
    cells = pc.replace_substring_regex(cells, "[ '’\u00a0\u202f\u2009](\\d{3})", r"\1")
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(MISSING)), None, cells)


def are_numbers(cells: Any) -> Any:
    """Whether each tidied cell looks like a number; null where it is missing."""
    return pc.match_substring_regex(cells, _NUMBER)


def decimal_mark(columns: Sequence[Any], separator: str) -> str:
    """Tell from all of a table's tidied cells whether "." or "," is its decimal mark."""
    cells = pa.chunked_array([c for column in columns for c in column.chunks], pa.string())

    def matching(among: Any, pattern: str) -> Any:
        return among.filter(pc.match_substring_regex(among, pattern))

    marked = matching(cells, "[.,]")
    for mark in ".,":
        # Only a decimal mark comes last without exactly three digits after it, or after a zero.
        decisive = rf"\{mark}(\d{{0,2}}|\d{{4,}}|\d*[eE].*)$|^[+-]?(0?|\d{{4,}})\{mark}\d+$"
        if len(matching(marked, decisive)):
            return mark
    for mark, other in (".,", ",."):
        if len(matching(marked, rf"\{other}\d{{3}}\{mark}|\{other}\d{{3}}\{other}")):
            return mark
    if len(marked) == 0:
        return "."
    # Every mark has three digits after it: 1,234 may be either 1234 or 1.234.
    example = marked[0].as_py()
    has_whole_numbers = len(matching(cells, r"^[+-]?[1-9]\d*$")) > 0
    if "." in example and (separator == "," or not has_whole_numbers):
        return "."
    if "," in example and separator == ";" and not has_whole_numbers:
        return ","
    raise UserError(
        f"in {example!r}, the mark may set off decimals or thousands. Save the numbers without "
        'thousands separators, or give the decimal mark (decimal: "," or ".").'
    )


def in_plain_notation(cells: Any, mark: str) -> Any:
    """Rewrite tidied cells with a decimal point and no grouping. A misfit stays unreadable."""
    other = "," if mark == "." else "."
    grouped = pc.match_substring_regex(cells, rf"^{_grouped(other)}(\{mark}\d*)?$")
    cells = pc.if_else(
        grouped, pc.replace_substring(cells, other, ""), pc.replace_substring(cells, other, "?")
    )
    return pc.replace_substring(cells, mark, ".")


def are_plain(cells: Any) -> Any:
    return pc.match_substring_regex(
        cells, r"^[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|(?i:inf|infinity))$"
    )


def parse_column(cells: Sequence[str], decimal: str | None, what: str) -> Any:
    tidied = tidy(pa.chunked_array([cells], pa.string()))
    mark = decimal or decimal_mark([tidied], ",")
    plain = in_plain_notation(tidied, mark)
    if (bad := pc.index(are_plain(plain), False).as_py()) >= 0:
        raise UserError(
            f"the {what} {cells[bad]!r} is not a number. Correct it, or leave it empty."
        )
    return pc.cast(plain, pa.float64()).to_numpy()
