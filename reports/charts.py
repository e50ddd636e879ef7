"""The kinds of figure. Colours are Okabe and Ito's, or maps that survive colour blindness."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

BLUE, ORANGE, GREEN, PINK, SKY, RED = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
)
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, "#000000")
STRATEGY_COLOURS = {"meta": BLUE, "mega": ORANGE, "single": PINK, "ma": GREEN}
WIDTH = 9.5
_ROW = 0.2  # inches for each line of a figure, so that 40 methods stay readable


def short(label: Any, most: int = 44) -> str:
    text = str(label)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def panels(
    titles: Sequence[Any], height: float, most_columns: int = 4, **shared: Any
) -> tuple[Figure, list[Any]]:
    """A grid of titled axes, each `height` inches tall."""
    n_rows = -(-len(titles) // most_columns)
    n_columns = -(-len(titles) // n_rows)
    figure = Figure(figsize=(min(WIDTH, 3 + 3.2 * n_columns), 0.5 + n_rows * (height + 0.5)))
    axes = list(figure.subplots(n_rows, n_columns, squeeze=False, **shared).flat)
    for unused in axes[len(titles) :]:
        unused.set_visible(False)
    for panel, title in zip(axes, titles, strict=False):
        panel.set_title(textwrap.fill(short(title, 90), 100 // n_columns))
    return figure, axes[: len(titles)]


def _row_panels(titles: Sequence[Any], rows: Sequence[Any], **options: Any) -> tuple[Figure, Any]:
    figure, axes = panels(titles, _ROW * len(rows) + 0.2, sharex=True, **options)
    for panel in axes:
        is_first = panel.get_subplotspec().is_first_col()
        panel.set_yticks(range(len(rows)) if is_first else [], map(short, rows) if is_first else [])
        panel.set_ylim(len(rows) - 0.4, -0.6)
        panel.axvline(0, color="#333333", linewidth=0.8)
        panel.grid(axis="x")
        panel.tick_params(labelbottom=True, left=False)
        panel.locator_params(axis="x", nbins=5)
    return figure, axes


def bars(
    values: pd.DataFrame, errors: pd.DataFrame, strategies: Sequence[str], label: str
) -> Figure:
    """A panel for each column and a bar for each row, coloured by the rows' strategies."""
    figure, axes = _row_panels(list(values), list(values.index), most_columns=5)
    colours = [STRATEGY_COLOURS[strategy] for strategy in strategies]
    for panel, column in zip(axes, values, strict=True):
        panel.barh(range(len(values)), values[column], 0.72, color=colours)
        if errors[column].notna().any():
            panel.errorbar(
                values[column], range(len(values)), None, errors[column], "none", "black"
            )
        for row in np.flatnonzero(values[column].isna()):
            panel.text(0, row, " not available", va="center", color="#777777", size=7)
    keys = [
        Patch(color=c, label=name) for name, c in STRATEGY_COLOURS.items() if name in strategies
    ]
    figure.legend(handles=keys, loc="outside upper right", ncols=len(keys))
    figure.supxlabel(label, size=9)
    return figure


def forest(estimates: Mapping[str, pd.DataFrame], label: str, n_pooled: int) -> Figure:
    """A panel for each frame, whose rows have a difference, a low and a high."""
    rows = list(next(iter(estimates.values())).index)
    figure, axes = _row_panels(list(estimates), rows)
    for panel, frame in zip(axes, estimates.values(), strict=True):
        at = np.arange(len(rows))
        pooled = at >= len(rows) - n_pooled
        panel.hlines(at, frame["low"], frame["high"], np.where(pooled, RED, BLUE))
        panel.plot(frame["difference"][~pooled], at[~pooled], "s", color=BLUE, markersize=4)
        panel.plot(frame["difference"][pooled], at[pooled], "D", color=RED, markersize=5)
    # With few studies an interval can pass all that a difference of rates can be.
    low, high = axes[0].get_xlim()
    reach = 1.1 * max(1, *(frame["difference"].abs().max() for frame in estimates.values()))
    axes[0].set_xlim(max(low, -reach), min(high, reach))
    figure.supxlabel(label, size=9)
    return figure


def _heat(panel: Any, values: pd.DataFrame, limits: tuple[float, float], colours: str) -> Any:
    cells = values.to_numpy(float)
    mesh = panel.pcolormesh(cells, cmap=colours, vmin=limits[0], vmax=limits[1])
    panel.set_ylim(len(values), 0)
    panel.set_yticks(np.arange(len(values)) + 0.5, map(short, values.index))
    ticks = np.arange(0, values.shape[1], -(-values.shape[1] // 30))
    names = [short(values.columns[tick]) for tick in ticks]
    panel.set_xticks(ticks + 0.5, names, rotation=40, ha="right", rotation_mode="anchor")
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    if values.shape[1] <= 20:
        for (row, column), value in np.ndenumerate(cells):
            is_dark = np.isfinite(value) and np.dot(mesh.to_rgba(value)[:3], (0.3, 0.6, 0.1)) < 0.5
            text, ink = "–" if np.isnan(value) else f"{value:z.2f}", "white" if is_dark else "black"
            panel.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=ink, size=7.5)
    return mesh


def heat_maps(
    tables: Mapping[str, pd.DataFrame],
    label: str,
    axis_labels: tuple[str, str] = ("", ""),
    centred: bool = False,
) -> Figure:
    """Tables of one shape on one colour scale. A `centred` scale is white at zero."""
    first = next(iter(tables.values()))
    cells = pd.Series(np.concatenate([table.to_numpy(float).ravel() for table in tables.values()]))
    columns = 3 if first.shape[1] <= 4 else 2 if first.shape[1] <= 8 else 1
    longest = max(len(short(name)) for name in first.columns)
    figure, axes = panels(list(tables), 0.26 * len(first) + 0.3 + 0.05 * longest, columns)
    if first.shape[1] > 6:
        figure.set_figwidth(WIDTH)
    reach = cells.abs().max() or 1
    scale = ((-reach, reach), "RdBu") if centred else ((cells.min(), cells.max()), "cividis")
    for panel, table in zip(axes, tables.values(), strict=True):
        mesh = _heat(panel, table, *scale)
        panel.set(xlabel=axis_labels[0], ylabel=axis_labels[1])
    figure.colorbar(mesh, ax=axes, label=label, fraction=0.025, aspect=30)
    return figure


def lines(tables: Mapping[str, pd.DataFrame], x_label: str, y_label: str) -> Figure:
    """A panel for each table, with a line for each column over the index."""
    figure, axes = panels(list(tables), 1.9, 3, sharey=True)
    for panel, table in zip(axes, tables.values(), strict=True):
        panel.axhline(0, color="#333333", linewidth=0.8)
        for at, column in enumerate(table):
            style = {"color": COLOURS[at % len(COLOURS)], "marker": "o^sv"[at // len(COLOURS) % 4]}
            dashes = "-" if at < len(COLOURS) else "--"
            panel.plot(table[column], dashes, label=short(column), markersize=3, lw=1, **style)
    figure.legend(axes[0].lines[1:], map(short, table), loc="outside right upper")
    figure.supxlabel(x_label, size=9)
    figure.supylabel(y_label, size=9)
    return figure


def value_ranges(quantiles: Mapping[str, Sequence[Sequence[float]]]) -> Figure:
    """Box plots from five quantiles of each of a study's samples."""
    figure = Figure(figsize=(min(WIDTH, 3 + len(quantiles)), 3))
    panel = figure.subplots()
    for at, samples in enumerate(quantiles.values()):
        keys = ("whislo", "q1", "med", "q3", "whishi")
        panel.bxp(
            [dict(zip(keys, sample, strict=True)) for sample in samples],
            at + 0.25 * (np.arange(len(samples)) - 1),
            widths=0.2,
            showfliers=False,
            manage_ticks=False,
            patch_artist=True,
            boxprops={"facecolor": SKY},
            medianprops={"color": "black"},
        )
    panel.set_xticks(range(len(quantiles)), map(short, quantiles), rotation=25, ha="right")
    panel.set_ylabel("Prepared value")
    return figure
