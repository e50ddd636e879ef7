"""Numbers and names as pages write them."""

import re
import unicodedata
from typing import Any

import pandas as pd


def file_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", text)


def number(value: float, digits: int = 3) -> str:
    return "–" if pd.isna(value) else f"{value:z.{digits}f}".replace("-", "−")


def with_error(value: float, se: float | None, digits: int = 3) -> str:
    return number(value, digits) + ("" if se is None or pd.isna(se) else f" ± {number(se, digits)}")


def with_interval(value: float, low: float, high: float, digits: int = 3) -> str:
    interval = "" if pd.isna(low) else f" ({number(low, digits)} to {number(high, digits)})"
    return number(value, digits) + interval


def with_named_interval(value: float, low: float, high: float) -> str:
    """For a sentence, which has no caption to say what its brackets hold."""
    return with_interval(value, low, high).replace("(", "(95% CI ")


def pvalue(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p)


def stated_p(p: float) -> str:
    return f"p {pvalue(p)}" if p < 0.001 else f"p = {pvalue(p)}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def first_of(n_shown: int, n_all: int, plural: str) -> str:
    """A sentence for a caption, if a figure or a table has no room for all."""
    return f" It shows the first {n_shown} of {n_all} {plural}." if n_shown < n_all else ""


def printable(text: Any) -> str:
    """With a space for each control character."""
    return "".join(" " if unicodedata.category(c) == "Cc" else c for c in str(text))


def short(label: Any, most: int = 34) -> str:
    text = printable(label)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def with_rounded_scores(table: pd.DataFrame) -> pd.DataFrame:
    return table.map(lambda cell: number(cell, 2) if isinstance(cell, float) else cell)
