"""Setting a table of text so that it fits a page, in HTML and in LaTeX."""

import re
import textwrap

import pandas as pd

from .wording import printable

_NUMBER = re.compile(r"[−–<(\d][−–\d.,%±() tof]*( [†‡])?( \[.*\])?|")
_LINE_LENGTH = 34  # longer text is wrapped


def numeric_columns(shown: pd.DataFrame) -> list[bool]:
    return [all(_NUMBER.fullmatch(str(c)) for c in column) for column in shown.to_numpy().T]


def side_by_side(shown: pd.DataFrame, n_keys: int, ems: int) -> list[pd.DataFrame]:
    """The table in as few parts as fit a width. Each repeats the columns that name the rows."""
    widths = [
        1 + max(_ems(line) for lines in column for line in lines)
        for column in zip(*wrapped_rows(shown), strict=True)
    ]

    def packed(room: float) -> list[list[int]]:
        parts: list[list[int]] = [[]]
        for position in range(n_keys, len(widths)):
            needed = sum(widths[:n_keys]) + sum(widths[p] for p in [*parts[-1], position])
            if parts[-1] and needed > room:
                parts.append([])
            parts[-1].append(position)
        return parts

    # The narrowest packing with that many parts is the most even.
    fewest = len(packed(ems))
    parts = next(parts for parts in map(packed, range(ems + 1)) if len(parts) == fewest)
    return [shown.iloc[:, [*range(min(n_keys, len(widths))), *part]] for part in parts]


def wrapped_rows(shown: pd.DataFrame) -> list[list[list[str]]]:
    """The lines of each cell, with the header as the first row."""

    def lines(cell: object, length: int) -> list[str]:
        text = printable(cell)
        return [text] if len(text) <= length else textwrap.wrap(text, length) or [""]

    body = [[lines(cell, _LINE_LENGTH) for cell in row] for row in shown.to_numpy()]
    header = []
    for position, name in enumerate(shown.columns):
        below = [line for row in body for line in row[position]]
        length = max(10, *map(len, [*below, *printable(name).split(), ""]))
        header.append(lines(name, min(length, _LINE_LENGTH)))
    return [header, *body]


def _ems(text: str) -> float:
    """A generous guess at its width in a book face."""
    narrow = sum(character in " .,:;()ilj" for character in text)
    wide = sum(c.isupper() or c in "mw±−+<>=%#&@" or ord(c) > 0x2FFF for c in text)
    return 0.33 * narrow + 0.8 * wide + 0.53 * (len(text) - narrow - wide)
