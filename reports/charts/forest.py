"""Forest plots, in the conventions of R's metafor."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..pooling import cell
from .estimates import limits_with_margin, note_absent, row_panels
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
    left, right = limits_with_margin([origin, *every.clip(*bounds).to_numpy().ravel()])
    names = list(next(iter(panels.values())).index)
    figure, axes = row_panels(list(panels), names, label, (_WIDTH, _WIDTH))
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(left, right)
    axes[0].set_xticks([tick for tick in ticks if left <= tick <= right])
    axes[0].set_xlim(left, left + (right - left) * _WIDTH / (_WIDTH - _NUMBERS))
    for panel, frame in zip(axes, panels.values(), strict=True):
        panel.spines["bottom"].set_bounds(left, right)
        panel.xaxis.label.set_x((1 - _NUMBERS / _WIDTH) / 2)
        panel.axvline(origin, color=INK, linewidth=0.8)
        rows = frame.assign(place=np.arange(len(frame))).dropna(subset="estimate")
        _draw_rows(panel, rows, bounds)
        for row in rows.itertuples():
            _write_row(panel, row)
        if (is_study := (frame["over"] == "study").to_numpy()).any() and not is_study.all():
            panel.axhline(is_study.sum() - 0.5, color=GREY, linewidth=0.5)
        note_absent(panel, frame["estimate"])
    return figure


def _draw_rows(panel: Any, rows: pd.DataFrame, bounds: tuple[float, float]) -> None:
    rows = rows.assign(left=rows["low"].clip(*bounds), right=rows["high"].clip(*bounds))
    for row in rows[rows["over"] == "studies"].itertuples():
        corners = [row.left, row.estimate, row.right, row.estimate]
        panel.fill(corners, row.place + np.array([0, 0.36, 0, -0.36]), color=row.colour, lw=0.5)
    for row in rows[rows["over"] == "further"].itertuples():
        panel.plot([row.left, row.right], [row.place] * 2, "|:", color=row.colour, markersize=5)
    plain = rows[~rows["over"].isin(["studies", "further"])]
    panel.hlines(plain["place"], plain["left"], plain["right"], list(plain["colour"]), lw=0.9)
    rows = rows.assign(area=(64 * rows["weight"] / rows["weight"].max()).fillna(20))
    for marker, x, is_chosen in (
        ("s", "estimate", rows["over"] == "study"),
        ("o", "estimate", ~rows["over"].isin(["study", "studies", "further"])),
        ("<", "left", rows["low"] < rows["left"]),
        (">", "right", rows["high"] > rows["right"]),
    ):
        if len(each := rows[is_chosen]):
            area = each["area"] if x == "estimate" else 30
            panel.scatter(each[x], each["place"], area, list(each["colour"]), marker=marker, lw=0)


def _write_row(panel: Any, row: Any) -> None:
    options = {"va": "center", "ha": "right", "size": 7, "transform": panel.get_yaxis_transform()}
    texts = [
        panel.text(1, row.place, cell(row.over, row.estimate, row.low, row.high, 2), **options)
    ]
    if not np.isnan(row.weight):
        x = 1 - (_NUMBERS - 0.33) / _WIDTH
        texts.append(panel.text(x, row.place, f"{row.weight:.0%}", color=GREY, **options))
    for text in texts:  # They lie inside the panel, and measuring them is slow.
        text.set_in_layout(False)
