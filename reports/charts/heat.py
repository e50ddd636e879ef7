"""Tables of numbers on coloured cells."""

import textwrap
from collections.abc import Mapping
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ..page.wording import number, short
from .grid import GAP, LETTER, LINE, PHONE_WIDTH, WIDTH, grid, text_width
from .tiles import CELLS


class Cells(NamedTuple):
    """Tables of one shape: the values that give the colours, their texts, and which to frame."""

    values: pd.DataFrame
    texts: pd.DataFrame
    framed: pd.DataFrame | None = None

    def columns(self, start: int, end: int) -> "Cells":
        return Cells(*(None if table is None else table.iloc[:, start:end] for table in self))


def two_digits(value: float) -> str:
    return number(value, 2 if abs(value) < 10 else 0)


def centred_limits(centre: float, values: pd.DataFrame) -> tuple[float, float]:
    """Limits that put `centre` in the middle of a colour scale, where it is white."""
    reach = 1.3 * ((values - centre).abs().max(axis=None) or 1)
    return (centre - reach, centre + reach) if np.isfinite(reach) else (centre - 1, centre + 1)


def heat_maps(
    tables: Mapping[str, Cells],
    limits: tuple[float, float],
    axis_labels: tuple[str, str] = ("", ""),
    colours: str = "RdBu",
) -> Figure:
    """A panel for each table. All have the same rows, and one colour scale."""
    first = next(iter(tables.values()))
    rows, names = [short(row, 28) for row in first.values.index], first.values.columns
    texts = [text for cells in tables.values() for text in cells.texts.to_numpy().ravel()]
    left, cell_width = text_width(rows) + 0.1, max(text_width(texts) - 0.03, 0.33)
    cell_height = 0.05 + LINE * max(text.count("\n") + 1 for text in texts)
    # Columns that do not fit the page are continued in another panel.
    fitting = max(1, int((WIDTH - left - GAP - LINE * bool(axis_labels[1])) / cell_width))
    n_columns = ceil(len(names) / ceil(len(names) / fitting))
    parts = [
        (title, cells.columns(start, start + n_columns))
        for title, cells in tables.items()
        for start in range(0, len(names), n_columns)
    ]
    name_width = text_width(short(name, 28) for name in names)
    is_upright = n_columns * (name_width + 0.1) + left < PHONE_WIDTH - 0.5 and name_width < 0.8
    width = n_columns * (max(cell_width, name_width + 0.1) if is_upright else cell_width)
    # A phone cuts wide cells apart, and repeats only what stands over the rows' names.
    is_cut = left + width > PHONE_WIDTH
    figure, panels = grid(
        ["" if is_cut else title for title, _ in parts],
        cell_height * len(rows) - 0.2,
        widths=(width, width),
        left=left,
        above=LINE if is_upright else name_width,
        x_label=axis_labels[0],
        y_label=axis_labels[1],
        share_x=False,
    )
    for panel, (title, cells) in zip(panels, parts, strict=True):
        if is_cut:
            corner = textwrap.fill(short(title, 60), max(14, int(left / LETTER) - 2))
            panel.annotate(
                corner, (0, 1), (-7, 4), "axes fraction", "offset points", ha="right", weight="bold"
            )
        _draw_cells(panel, cells, limits, colours)
        shown = [short(name, 28) for name in cells.values.columns]
        panel.set_xticks(np.arange(len(shown)) + 0.5, shown, rotation=0 if is_upright else 90)
        panel.tick_params(axis="x", length=0, labeltop=True, labelbottom=False)
        panel.set(xlim=(0, n_columns), label=CELLS)
    panels[0].set_yticks(np.arange(len(rows)) + 0.5, rows)
    panels[0].set_ylim(len(rows), 0)
    return figure


def _draw_cells(panel: Any, cells: Cells, limits: tuple[float, float], colours: str) -> None:
    values = cells.values.to_numpy(float)
    mesh = panel.pcolormesh(values, cmap=colours, edgecolors="white", linewidth=0.6)
    mesh.set_clim(*limits)
    is_dark = (mesh.to_rgba(values)[..., :3] @ (0.3, 0.6, 0.1) < 0.55) & np.isfinite(values)
    for (row, column), text in np.ndenumerate(cells.texts.to_numpy()):
        ink = "white" if is_dark[row, column] else "black"
        shown = "–" if np.isnan(values[row, column]) else text
        panel.text(
            column + 0.5, row + 0.53, shown, ha="center", va="center", color=ink, in_layout=False
        )
    for row, column in [] if cells.framed is None else np.argwhere(cells.framed.to_numpy()):
        frame = Rectangle((column + 0.04, row + 0.05), 0.92, 0.9, fill=False, linewidth=0.8)
        panel.add_artist(frame)
    panel.spines[:].set_visible(False)
