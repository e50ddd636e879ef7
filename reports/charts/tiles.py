"""Where a wide figure may be cut, so that a phone can show its panels one below another."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from .grid import GAP, PHONE_WIDTH, Chart

CELLS = "cells"  # the label of a panel that may be cut at any whole number along its x axis


class Box(NamedTuple):
    """A part of a figure, in inches from its top left corner."""

    left: float
    top: float
    width: float
    height: float


def tiles(figure: Figure) -> list[list[Box]]:
    """Each is some boxes that stand side by side. A figure that fits, or a plugin's, has none."""
    if not isinstance(figure, Chart) or figure.get_figwidth() <= PHONE_WIDTH + GAP:
        return []
    height, inches = figure.get_figheight(), figure.dpi_scale_trans.inverted()
    found, top = [], 0.0
    for legend in figure.legends:
        frame = legend.get_window_extent().transformed(inches)
        top = height - frame.y0 + 0.03
        found.append([Box(0, 0, frame.x1 + 0.05, top)])
    for _, row in groupby(figure.axes, lambda panel: round(panel.get_position().y0, 3)):
        panels: list[Any] = list(row)
        bottom = height - panels[0].get_tightbbox().transformed(inches).y0 + 0.03
        frames = [panel.get_window_extent().transformed(inches) for panel in panels]
        margin = (frames[1].x0 - frames[0].x1 if frames[1:] else GAP) / 2
        names = Box(0, top, frames[0].x0 - min(margin, 0.08), bottom - top)
        if panels[0].get_label() == CELLS and names.width + frames[0].width > PHONE_WIDTH:
            n_columns = int(panels[0].get_xlim()[1])
            spans = [
                span for each in frames for span in _whole_columns(each, n_columns, names.width)
            ]
        else:
            abreast = max(1, int((PHONE_WIDTH - names.width) / (frames[0].width + 2 * margin)))
            groups = (frames[start : start + abreast] for start in range(0, len(frames), abreast))
            spans = [
                (max(each[0].x0 - margin, names.width), each[-1].x1 + margin) for each in groups
            ]
        found += [[names, Box(left, top, right - left, names.height)] for left, right in spans]
        top = bottom
    return found


def _whole_columns(frame: Any, n_columns: int, taken: float) -> Iterator[tuple[float, float]]:
    n_parts = min(n_columns, ceil(frame.width / max(PHONE_WIDTH - taken, 1)))
    return pairwise(
        frame.x0 + frame.width / n_columns * np.linspace(0, n_columns, n_parts + 1).round()
    )
