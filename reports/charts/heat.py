"""Tables of numbers on coloured cells."""

from collections.abc import Mapping
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from .grid import INSET, LINE, PHONE_WIDTH, WIDTH, Box, Sheet, grid, short, widest

_MOST_COLUMNS = 13  # more are continued in another panel


class Cells(NamedTuple):
    """Tables of one shape: the values that give the colours, their texts, and which to frame."""

    values: pd.DataFrame
    texts: pd.DataFrame
    framed: pd.DataFrame | None = None

    def columns(self, start: int, end: int) -> "Cells":
        return Cells(*(None if table is None else table.iloc[:, start:end] for table in self))


def two_digits(value: float) -> str:
    digits = 2 if abs(value) < 10 else 0
    return "–" if np.isnan(value) else f"{value:z.{digits}f}".replace("-", "−")


def around(centre: float, values: pd.DataFrame) -> tuple[float, float]:
    """Limits that put `centre` in the middle of a colour scale, where it is white."""
    reach = 1.3 * ((values - centre).abs().max(axis=None) or 1)
    return (centre - reach, centre + reach) if np.isfinite(reach) else (centre - 1, centre + 1)


def heat_maps(
    tables: Mapping[str, Cells],
    limits: tuple[float, float],
    axis_labels: tuple[str, str] = ("", ""),
    colours: str = "RdBu",
    note: str = "",
) -> Figure:
    """A panel for each table. All have the same rows, and one colour scale."""
    first = next(iter(tables.values()))
    rows, names = [short(row, 28) for row in first.values.index], first.values.columns
    texts = [text for cells in tables.values() for text in cells.texts.to_numpy().ravel()]
    left, cell_width = widest(rows) + 0.02, max(widest(texts) + 0.07, 0.36)
    cell_height = 0.07 + LINE * max(text.count("\n") + 1 for text in texts)
    fitting = max(1, min(_MOST_COLUMNS, int((WIDTH - left - 0.45) / cell_width)))
    n_columns = ceil(len(names) / ceil(len(names) / fitting))
    parts = [
        (title, cells.columns(start, start + n_columns))
        for title, cells in tables.items()
        for start in range(0, len(names), n_columns)
    ]
    name_width = widest(short(name, 28) for name in names)
    is_upright = n_columns * (name_width + 0.08) + left < PHONE_WIDTH - 0.5 and name_width < 0.8
    if is_upright:
        cell_width = max(cell_width, name_width + 0.08)
    sheet, panels = grid(
        [title for title, _ in parts],
        cell_height * len(rows),
        widths=(cell_width * n_columns, cell_width * n_columns),
        left=left,
        top=0.04 + (LINE if is_upright else name_width),
        bottom=0.05,
        x_label=axis_labels[0],
        y_label=axis_labels[1],
        note=note,
    )
    for panel, (_, cells) in zip(panels, parts, strict=True):
        _draw_cells(panel, cells, limits, colours)
        for position, name in enumerate(cells.values.columns):
            options = {"ha": "center", "va": "bottom", "rotation": 0 if is_upright else 90}
            panel.text(position + 0.5, -0.04 / cell_height, short(name, 28), **options)
    panels[0].set(xlim=(0, n_columns), ylim=(len(rows), 0), xticks=[])
    panels[0].set_yticks(np.arange(len(rows)) + 0.5, rows)
    _cut_between_columns(sheet, n_columns, cell_width)
    return sheet


def _draw_cells(panel: Any, cells: Cells, limits: tuple[float, float], colours: str) -> None:
    values = cells.values.to_numpy(float)
    mesh = panel.pcolormesh(values, cmap=colours, edgecolors="white", linewidth=0.6)
    mesh.set_clim(*limits)
    is_dark = (mesh.to_rgba(values)[..., :3] @ (0.3, 0.6, 0.1) < 0.55) & np.isfinite(values)
    for (row, column), text in np.ndenumerate(cells.texts.to_numpy()):
        ink = "white" if is_dark[row, column] else "black"
        shown = "–" if np.isnan(values[row, column]) else text
        panel.text(column + 0.5, row + 0.53, shown, ha="center", va="center", color=ink)
    for row, column in [] if cells.framed is None else np.argwhere(cells.framed.to_numpy()):
        frame = Rectangle((column + 0.04, row + 0.05), 0.92, 0.9, fill=False, linewidth=0.8)
        panel.add_artist(frame)
    panel.spines[:].set_visible(False)


def _cut_between_columns(sheet: Sheet, n_columns: int, cell_width: float) -> None:
    """Cut each panel that is too wide for a phone into several, all with the rows' names."""
    tiles = []
    for tile in sheet.tiles:
        if len(tile) == 1 or sum(box.width for box in tile) <= PHONE_WIDTH:
            tiles.append(tile)
            continue
        names, panel = tile
        n_parts = ceil(n_columns / max(1, int((PHONE_WIDTH - names.width) / cell_width)))
        for part in np.array_split(range(n_columns), n_parts):
            left = panel.left + INSET + part[0] * cell_width
            tiles.append([names, Box(left, panel.top, len(part) * cell_width, panel.height)])
    sheet.tiles = tiles
