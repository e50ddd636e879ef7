"""Numbers as people write them: decimal commas, grouped thousands, words for "missing"."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...methods.base import Array
from ..errors import UserError
from .wells import UNDETECTED

Column: TypeAlias = Any  # Arrow's ChunkedArray, of text or of float64

_WORDS = (
    "NA", "N/A", "#N/A", "<NA>", "NaN", "Null", "None", "#NV", "-", "–", "—", ".", "?",
    "Filtered",
)  # fmt: skip
_UNDETECTED = ("Undetermined", "No Ct")


def _spellings(*words: str) -> list[str]:
    return sorted({form for word in words for form in (word, word.lower(), word.upper())})


MISSING = _spellings("", *_WORDS, *_UNDETECTED)
NUMBER, BLANK, TEXT = 1, 0, -1

_MISSING, _PLAINLY_MISSING = pa.array(MISSING), pa.array(_spellings("", *_WORDS))
_PADDING = " \t\u00a0\u202f\"'"
_NUMBER = r"^[+-]?((\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?|(?i:inf|infinity))$"
_PLAIN_NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|(?i:inf|infinity))$"


def is_text(column: Column) -> bool:
    return bool(column.type == pa.string())


def joined(columns: Sequence[Column]) -> Column:
    return pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())


def quick_numbers(column: Column, out: Array) -> Array | None:
    """`out` with the values, if all are written in the plainest way, as nearly all are."""
    try:
        out[:] = column.cast(pa.float64())
    except pa.ArrowInvalid:
        try:
            out[:] = pc.if_else(pc.is_in(column, _PLAINLY_MISSING), None, column).cast(pa.float64())
        except pa.ArrowInvalid:
            return None
    return out


def _tidy(cells: Column) -> Column:
    """Trim the cells, and make the missing ones null."""
    cells = pc.utf8_trim(cells, _PADDING)
    cells = pc.replace_substring(cells, "\u2212", "-")
    cells = pc.replace_substring_regex(cells, "[ '’\u00a0\u202f\u2009](\\d{3})", r"\1")
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), _MISSING), None, cells)


def kinds(cells: Column | Sequence[str]) -> Array:
    """NUMBER, BLANK or TEXT for each cell, whatever the decimal mark."""
    cells = pa.array(cells, pa.string()) if isinstance(cells, Sequence) else cells
    are_numbers = pc.match_substring_regex(_tidy(cells), _NUMBER)
    return np.asarray(pc.if_else(are_numbers, NUMBER, TEXT).fill_null(BLANK).cast(pa.int8()))


def _matching(cells: Column, pattern: str) -> Column:
    return cells.filter(pc.match_substring_regex(cells, pattern))


def _has_marks(column: Column) -> bool:
    contents = (bytes(chunk.buffers()[2] or b"") for chunk in column.chunks)
    return any(b"." in content or b"," in content for content in contents)


def _evident_mark(cells: Column) -> str | None:
    def evidence(mark: str, other: str) -> int:
        # A thousands mark has exactly three digits after it, and never follows a lone zero. A mark
        # that breaks either rule is the decimal mark.
        last = rf"\{mark}(\d{{0,2}}|\d{{4,}}|\d*[eE].*)$|^[+-]?(0?|\d{{4,}})\{mark}\d+$"
        after_thousands = rf"\{other}\d{{3}}\{mark}|\{other}\d{{3}}\{other}"
        return len(_matching(cells, f"{last}|{after_thousands}"))

    dots, commas = evidence(".", ","), evidence(",", ".")
    return None if dots == commas == 0 else "." if dots >= commas else ","


def decimal_mark(columns: Sequence[Column], separator: str) -> str:
    """Tell from a table's columns of numbers, as text, whether "." or "," is its decimal mark."""
    some = columns[:: len(columns) // 50 + 1]
    if mark := _evident_mark(_tidy(joined([column[:200] for column in some]))):
        return mark
    marked = _matching(_tidy(joined(list(filter(_has_marks, columns)))), r"^[\d+-]*[.,]")
    if len(marked) == 0:
        return "."
    if mark := _evident_mark(marked):
        return mark
    # Every mark has three digits after it, so 1.234 may mean 1234. That is likely if the table also
    # has whole numbers such as 987.
    example = marked[0].as_py()
    whole = r"^[+-]?[1-9]\d\d$" if separator == "," else r"^[+-]?[1-9]\d*$"
    if not len(_matching(_tidy(joined(columns)), whole)):
        if "." in example:
            return "."
        if separator == ";":
            return ","
    raise UserError(
        f"in {example!r}, the mark may set off decimals or thousands. Save the numbers without "
        'thousands separators, or give the decimal mark (decimal: "," or ".").'
    )


def parse(cells: Column, mark: str) -> tuple[Array, Array]:
    """The values, and which cells are no number with this decimal mark. Those are NaN."""
    words = pc.utf8_lower(pc.utf8_trim(cells, _PADDING))
    is_undetected = np.asarray(pc.is_in(words, pa.array(_spellings(*_UNDETECTED))))
    cells, other = _tidy(cells), "," if mark == "." else "."
    grouped = rf"^[+-]?[1-9]\d{{0,2}}(\{other}\d{{3}})+(\{mark}\d*)?$"
    cells = pc.if_else(
        pc.match_substring_regex(cells, grouped),
        pc.replace_substring(cells, other, ""),
        pc.replace_substring(cells, other, "?"),
    )
    cells = pc.replace_substring(cells, mark, ".")
    fits = pc.match_substring_regex(cells, _PLAIN_NUMBER).fill_null(True)
    values = np.asarray(pc.if_else(fits, cells, None).cast(pa.float64()))
    return np.where(is_undetected, UNDETECTED, values), ~np.asarray(fits)


def parse_texts(cells: Sequence[str], decimal: str | None, what: str) -> Array:
    column = pa.chunked_array([cells], pa.string())
    values, misfits = parse(column, decimal or decimal_mark([column], ","))
    if misfits.any():
        misfit = cells[int(misfits.argmax())]
        raise UserError(f"the {what} {misfit!r} is not a number. Correct it, or leave it empty.")
    return values
