"""Figures of the predictions in each test study: ROC curves, confusion, and survival curves."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...harness.stats.survival import KaplanMeier
from .grid import LINE, grid, line_options, mark_quarters, unit_squares
from .heat import Cells, heat_maps
from .styles import GREY, Style, Styles, styles_for

# Colours that no method has.
_RISK_STYLES = {"low risk": Style("#4d4d4d", ""), "high risk": Style("#b2182b", "")}


def roc_curves(points: pd.DataFrame, styles: Styles | None = None) -> Figure:
    """A panel for each study of `roc_points`, with each method's curve and its cut-off."""
    names, studies = list(points["method"].unique()), dict(list(points.groupby("test", sort=False)))
    styles = styles or styles_for({name: name for name in names})
    keys = {name: styles[name] for name in names if len(names) > 1}
    figure, panels = unit_squares(
        list(studies), x_label="1 − specificity", y_label="Sensitivity", keys=keys
    )
    for panel, study in zip(panels, studies.values(), strict=True):
        panel.plot([0, 1], [0, 1], ":", color=GREY, linewidth=0.7)
        for position, (name, curve) in enumerate(study.groupby("method", sort=False)):
            x, y = curve[["false_positive_rate", "sensitivity"]].to_numpy().T
            # The first method is the best, so it is drawn on top.
            options = line_options(styles[name]) | {"zorder": 3 - position / 100, "clip_on": False}
            panel.plot(x[:-1], y[:-1], **options | {"marker": ""})
            options["zorder"] += 1
            panel.plot(x[-1], y[-1], markersize=6, markeredgecolor="white", mew=0.6, **options)
    return figure


def confusion_matrices(matrices: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each study, with true classes in rows and calls in columns."""
    tables = {
        study: Cells(
            matrix.div(matrix.sum(axis=1), axis=0),
            matrix.map(lambda count: f"{count:.4g}"),
        )
        for study, matrix in matrices.items()
    }
    return heat_maps(tables, (0, 1), ("Called", "True class"), colours="Blues")


def survival_curves(points: pd.DataFrame) -> Figure:
    """A panel for each study of `survival_points`, with its risk groups and numbers at risk."""
    studies = dict(list(points.groupby("test", sort=False)))
    figure, panels = grid(
        list(studies),
        1.4 + 2 * LINE,
        columns=3,
        widths=(1.7, 2.6),
        left=0.25,
        x_label="Time, and numbers at risk",
        y_label="Share free of the event",
        keys=_RISK_STYLES,
        share_x=False,
    )
    for panel, study in zip(panels, studies.values(), strict=True):
        end = float(study["times"].max()) or 1.0
        panel.set(xlim=(0, end * 1.02), ylim=(0, 1.03))
        mark_quarters(panel.yaxis)
        panel.grid(axis="y")
        panel.locator_params(axis="x", nbins=4)
        panel.xaxis.labelpad = 24
        ticks = np.array([tick for tick in panel.get_xticks() if tick <= end])
        for row, (group, (colour, *_)) in enumerate(_RISK_STYLES.items()):
            steps = study[study["group"] == group]
            curve = KaplanMeier(*(steps[name].to_numpy() for name in KaplanMeier._fields))
            panel.step([0, *curve.times], [1, *curve.survival], where="post", color=colour)
            marks = curve.times[curve.censored > 0], curve.survival[curve.censored > 0]
            panel.plot(*marks, "|", color=colour, markersize=4)
            for tick, count in zip(ticks, curve.at_risk_at(ticks), strict=True):
                panel.annotate(
                    str(count), (tick, 0), (0, -23 - 10 * row), color=colour,
                    ha="center" if tick else "left",
                    xycoords=("data", "axes fraction"), textcoords="offset points",
                )  # fmt: skip
    return figure
