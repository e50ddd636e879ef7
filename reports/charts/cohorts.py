"""Figures of how the studies of a collection differ."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from .estimates import row_panels
from .grid import grid
from .styles import GREY, INK, MARKERS, Style

QUANTILES = ["1%", "25%", "50%", "75%", "99%"]
# Darker than the methods' colours, so that a study is not taken for a method.
_STUDY_COLOURS = [to_hex(colormaps["tab20b"](at)) for at in (0, 9, 13, 5, 17, 2, 8, 12, 4, 19)]


def sample_map(places: pd.DataFrame, shares: tuple[float, float]) -> Figure:
    """`places` has the columns study, x and y."""
    styles = {
        study: Style(_STUDY_COLOURS[at % len(_STUDY_COLOURS)], MARKERS[at % len(MARKERS)], "")
        for at, study in enumerate(places["study"].unique())
    }
    x_label, y_label = (f"Component {n}: {s:.0%} of variance" for n, s in enumerate(shares, 1))
    figure, (panel,) = grid(
        [""], 2.3, widths=(3.2, 3.2), left=0.1, x_label=x_label, y_label=y_label,
        keys=styles,
    )  # fmt: skip
    for study, (colour, marker, _) in styles.items():
        samples = places[places["study"] == study]
        panel.plot(samples["x"], samples["y"], marker, color=colour, alpha=0.7, mew=0)
    panel.set(xticks=[], yticks=[])
    panel.spines[:].set(visible=True, color="#cccccc")
    return figure


def value_ranges(quantiles: pd.DataFrame) -> Figure:
    """A thin box plot for each row, from its `QUANTILES`, grouped by `study`."""
    studies = list(quantiles["study"].unique())
    figure, (panel,) = row_panels([""], studies, "Prepared value")
    rows = quantiles["study"].map(studies.index) + (quantiles.groupby("study").cumcount() - 1) / 4
    lowest, lower, median, upper, highest = np.transpose(quantiles[QUANTILES].to_numpy())
    panel.hlines(rows, lowest, highest, GREY, linewidth=0.5)
    panel.hlines(rows, lower, upper, "#9fb4c4", linewidth=2.6)
    panel.plot(median, rows, "|", color=INK, markersize=3)
    return figure
