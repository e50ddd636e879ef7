"""Figures of estimates and their intervals: bars, and lines over a factor."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from ..page.wording import short
from .grid import grid, line_options, text_width
from .styles import GREY, INK, Styles

_ROW = 0.19  # inches


def row_panels(
    titles: Sequence[Any],
    rows: Sequence[Any],
    x_label: str,
    widths: tuple[float, float] = (1.1, 3.0),
    spacing: float = 1.0,
) -> tuple[Figure, list[Any]]:
    """Panels that share their named rows, which lie at 0, 1, ... from the top."""
    names = [short(row) for row in rows]
    height, left = spacing * _ROW * (len(rows) + 0.2), text_width(names) + 0.1
    figure, axes = grid(titles, height, widths=widths, left=left, x_label=x_label)
    axes[0].set_yticks(range(len(rows)), names)
    axes[0].set_ylim(len(rows) - 0.4, -0.6)
    axes[0].locator_params(axis="x", nbins=6 if len(axes) == 1 else 4, steps=[1, 2, 5, 10])
    for panel in axes:
        panel.grid(axis="x")
    return figure, axes


def limits_with_margin(values: Any) -> tuple[float, float]:
    low, high = np.nanmin(values), np.nanmax(values)
    margin = 0.06 * (high - low) or 0.5
    return low - margin, high + margin


def note_absent(panel: Any, values: pd.Series) -> None:
    for row in np.flatnonzero(values.isna()):
        place = panel.get_yaxis_transform()
        panel.text(0.5, row, "no result", ha="center", va="center", color=GREY, transform=place)


def bars(estimates: Mapping[str, pd.DataFrame], styles: Styles, label: str) -> Figure:
    """A panel for each frame, with a bar for each method from its `guessing` to its `value`.

    `low` and `high` give the whiskers. A row with `one_call` has a cross in place of its dot.
    """
    methods = list(next(iter(estimates.values())).index)
    figure, axes = row_panels(list(estimates), methods, label)
    rows, extent = np.arange(len(methods)), []
    for panel, frame in zip(axes, estimates.values(), strict=True):
        values, origin = frame["value"], np.nan_to_num(frame["guessing"].mean())
        colours = [styles[method].colour for method in methods]
        panel.hlines(rows, origin, values, colours, linewidth=0.72 * _ROW * 72)
        panel.axvline(origin, color=INK, linewidth=0.8)
        panel.hlines(rows, frame["low"], frame["high"], INK, linewidth=0.9)
        is_cross = np.asarray(frame.get("one_call", pd.Series(0, frame.index))) > 0
        for marker, size, chosen in (("o", 4, ~is_cross), ("X", 7, is_cross)):
            panel.plot(values[chosen], rows[chosen], marker, ms=size, mfc="white", mec=INK, mew=0.9)
        note_absent(panel, values)
        extent += [origin, *frame[["value", "low", "high"]].to_numpy(float).ravel()]
    axes[0].set_xlim(limits_with_margin(extent))
    return figure


def lines(
    points: pd.DataFrame,
    styles: Styles,
    axis_labels: tuple[str, str],
    columns: int = 3,
    origin: float = np.nan,
    log_y: bool = False,
) -> Figure:
    """Panels with a line for each of `styles`, and a horizontal rule at `origin`.

    `points` has the columns panel, method, level, value, low and high. A method with no level is
    drawn flat, inside a band.
    """
    points = points[points["method"].isin(list(styles))].astype({"level": float})
    levels = np.unique(points["level"].dropna())
    # Levels such as 1, 2, 4, 8 are more evenly spread on a log scale.
    is_log = levels[0] > 0 and _unevenness(np.log(levels)) < _unevenness(levels) / 2.1
    places = np.log(levels) if is_log else levels
    titles = list(points["panel"].unique())
    figure, axes = grid(
        titles,
        1.5 if len(titles) > 1 else 2.1,
        columns=columns if 1 < columns <= 4 else 3,
        widths=(1.3, 2.8 if len(titles) < 3 else 2.2),
        x_label=axis_labels[0] + " (log scale)" * bool(is_log),
        y_label=axis_labels[1],
        keys=styles,
    )
    # Methods are set a little apart, so that their whiskers do not hide each other.
    span, gap = np.ptp(places) or 1, np.diff(places).min(initial=np.ptp(places) or 1)
    step = min(0.022 * span, 0.4 * gap / len(styles))
    shifts = dict(zip(styles, step * (np.arange(len(styles)) - (len(styles) - 1) / 2), strict=True))
    for panel, title in zip(axes, titles, strict=True):
        panel.grid(axis="y")
        if not np.isnan(origin):
            panel.axhline(origin, color=INK, linewidth=0.8)
        for method, line in points[points["panel"] == title].groupby("method", sort=False):
            style, line = styles[method], line.sort_values("level")
            if line["level"].isna().all():
                value, low, high = line[["value", "low", "high"]].iloc[0]
                panel.axhline(value, **line_options(style) | {"marker": ""})
                panel.axhspan(low, high, color=style.colour, alpha=0.1, linewidth=0)
                continue
            x = np.interp(line["level"], levels, places) + shifts[method]
            panel.vlines(x, line["low"], line["high"], style.colour, linewidth=0.8, alpha=0.7)
            panel.plot(x, line["value"], **line_options(style))
    ticks = _spaced(places)
    # A level that a sweeper drew has more digits than there is room for.
    texts = [f"{x:g}" if float(f"{x:g}") == x else f"{float(f'{x:.3g}'):g}" for x in levels[ticks]]
    axes[0].set_xticks(places[ticks], [text.replace("-", "−") for text in texts])
    axes[0].set_xlim(places[0] - 0.14 * span, places[-1] + 0.14 * span)
    if log_y:
        axes[0].set_yscale("log")
        axes[0].yaxis.set(major_locator=LogLocator(subs=(1, 3)), major_formatter="{x:g}")
        axes[0].minorticks_off()
    else:
        axes[0].locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    return figure


def _unevenness(places: Any) -> float:
    gaps = np.diff(places)
    return float(gaps.max() / gaps.min()) if len(gaps) else 1.0


def _spaced(places: Any) -> list[int]:
    """The places that are far enough apart for each to have a label."""
    kept = [0]
    for position, place in enumerate(places):
        if place - places[kept[-1]] > np.ptp(places) / 6:
            kept.append(position)
    return kept
