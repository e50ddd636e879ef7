"""What `rerun` says."""

from collections.abc import Iterator, Sequence

import pandas as pd

from ..harness.errors import counted
from ..harness.results.agreement import Change, n_compared
from .page.plain_text import table_as_text

_KINDS = {
    "data": "Data",
    "code": "Code, or a method's files",
    "setting": "Settings",
    "library": "Libraries",
    "config": "Configs, whose recorded settings were used in their place",
}
_MOST_ROWS = 20


def verdict(
    agrees: bool, fits: pd.DataFrame, columns: Sequence[str], changes: Sequence[Change]
) -> str:
    lines = list(_numbers(agrees, fits, columns))
    if n_unchecked := fits["unchecked"].sum():
        lines.append(f"The first run never finished {counted(n_unchecked, 'other fit')}.")
    if n_failed := fits["failed"].sum():
        lines.append(f"{counted(n_failed, 'other fit')} failed both times.")
    if changes:
        lines.append("They agree although these changed:" if agrees else "What changed:")
    elif n_compared(fits) and not agrees:
        lines.append(
            "The record shows no change in the data, the code or a library. The folder may have "
            "been edited, or a method may draw random numbers without its seed."
        )
    for kind, title in _KINDS.items():
        if items := [change.what for change in changes if change.kind == kind]:
            lines.append(f"  {title}: {'; '.join(items[:12])}" + "; and more" * (len(items) > 12))
    return "\n".join(lines)


def _numbers(agrees: bool, fits: pd.DataFrame, columns: Sequence[str]) -> Iterator[str]:
    n_fits, largest = n_compared(fits), fits["largest_difference"]
    if agrees:
        how = f"to within {largest.max():.0e}" if largest.max() > 0 else "exactly"
        yield f"The numbers agree: {counted(n_fits, 'fit')} gave the same predictions, {how}."
        return
    yield "The numbers do not agree." if n_fits else "There are no numbers to compare."
    if len(different := fits[fits["different"] > 0]):
        yield f"{different['different'].sum():,} of {counted(n_fits, 'fit')} differ."
        shown = different.head(_MOST_ROWS).assign(
            largest_difference=largest.map(lambda x: "–" if pd.isna(x) else f"{x:.2g}")
        )
        titles = ["Data", "Method", "Fits", "Different", "Calls changed", "Largest difference"]
        yield table_as_text(
            shown.drop(columns=["unchecked", "failed"]).astype(str).set_axis(titles, axis=1)
        )
    if columns:
        yield f"In results.csv, these differ: {'; '.join(columns)}."
