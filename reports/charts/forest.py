"""Forest plots, in the conventions of R's metafor."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..pooling import cell
from .estimates import note_absent, padded, row_panels
from .styles import GREY, INK

_WIDTH = 3.8  # inches
_NUMBERS = 1.55  # of those, for the weight and the interval beside each row


def forest(
    panels: Mapping[str, pd.DataFrame],
    label: str,
    origin: float,
    bounds: tuple[float, float],
) -> Figure:
    """A panel for each frame, whose named rows have over, estimate, low, high, weight and colour.

    A study is a square with the area of its weight. The random-effects mean is a diamond, the
    prediction interval a dotted line, and any other mean a circle. An interval that passes `bounds`
    ends in an arrow. A vertical line marks `origin`.
    """
    every = pd.concat(panels.values())[["estimate", "low", "high"]].astype(float)
    bounds = min(bounds[0], every["estimate"].min()), max(bounds[1], every["estimate"].max())
    left, right = padded([origin, *every.clip(*bounds).to_numpy().ravel()])
    names = list(next(iter(panels.values())).index)
    figure, axes = row_panels(list(panels), names, label, (_WIDTH, _WIDTH))
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(left, right)
    axes[0].set_xticks([tick for tick in ticks if left <= tick <= right])
    axes[0].set_xlim(left, left + (right - left) * _WIDTH / (_WIDTH - _NUMBERS))
    for panel, frame in zip(axes, panels.values(), strict=True):
        panel.spines["bottom"].set_bounds(left, right)
        panel.xaxis.label.set_x((1 - _NUMBERS / _WIDTH) / 2)
        panel.axvline(origin, color=INK, linewidth=0.8)
        heaviest = frame["weight"].max()
        for place, row in enumerate(frame.itertuples()):
            if not np.isnan(row.estimate):
                _draw_row(panel, place, row, bounds, heaviest)
                _write_row(panel, place, row)
        if (is_study := (frame["over"] == "study").to_numpy()).any() and not is_study.all():
            panel.axhline(is_study.sum() - 0.5, color=GREY, linewidth=0.5)
        note_absent(panel, frame["estimate"])
    return figure


def _draw_row(
    panel: Any, place: int, row: Any, bounds: tuple[float, float], heaviest: float
) -> None:
    low, high = np.clip([row.low, row.high], *bounds)
    if row.over == "studies":
        heights = place + np.array([0, 0.36, 0, -0.36])
        panel.fill(
            [low, row.estimate, high, row.estimate], heights, color=row.colour, linewidth=0.5
        )
    elif row.over == "further":
        panel.plot([low, high], [place] * 2, "|:", color=row.colour, markersize=5)
    else:
        size = 4 if np.isnan(row.weight) else 8 * np.sqrt(row.weight / heaviest)
        panel.hlines(place, low, high, row.colour, linewidth=0.9)
        marker = "s" if row.over == "study" else "o"
        panel.plot(row.estimate, place, marker, color=row.colour, markersize=size)
    for end, arrow, is_cut in ((low, "<", row.low < low), (high, ">", row.high > high)):
        if is_cut:
            panel.plot(end, place, arrow, color=row.colour, markersize=5)


def _write_row(panel: Any, place: int, row: Any) -> None:
    options = {"va": "center", "ha": "right", "size": 7, "transform": panel.get_yaxis_transform()}
    panel.text(1, place, cell(row.over, row.estimate, row.low, row.high, 2), **options)
    if not np.isnan(row.weight):
        panel.text(
            1 - (_NUMBERS - 0.33) / _WIDTH, place, f"{row.weight:.0%}", color=GREY, **options
        )
