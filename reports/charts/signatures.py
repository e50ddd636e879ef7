"""Figures of one signature: its scores and probabilities in labelled studies, and its genes."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .grid import grid, line_options, mark_quarters, unit_squares
from .styles import BLUE, GREY, INK, RED, Style, styles_for


def precision_recall_curves(points: pd.DataFrame) -> Figure:
    """A panel for each study of `precision_recall_points`."""
    studies = dict(list(points.groupby("test", sort=False)))
    figure, panels = unit_squares(
        list(studies), x_label="Sensitivity (recall)", y_label="PPV (precision)"
    )
    for panel, study in zip(panels, studies.values(), strict=True):
        curve, cutoff = (study[study["is_cutoff"] == side] for side in (False, True))
        panel.axhline(study["share_of_cases"].iloc[0], linestyle=":", color=GREY, linewidth=0.7)
        panel.step(curve["sensitivity"], curve["ppv"], BLUE, where="post", clip_on=False)
        mark = cutoff["sensitivity"], cutoff["ppv"]
        panel.plot(*mark, "o", color=BLUE, markersize=6, mec="white", mew=0.6, clip_on=False)
    return figure


def calibration_curves(points: pd.DataFrame, y_label: str) -> Figure:
    studies = dict(list(points.groupby("test", sort=False)))
    figure, panels = unit_squares(list(studies), x_label="Probability", y_label=y_label)
    for panel, each in zip(panels, studies.values(), strict=True):
        panel.plot([0, 1], [0, 1], ":", color=GREY, linewidth=0.7)
        panel.vlines(each["probability"], each["low"], each["high"], BLUE, linewidth=0.7)
        panel.plot(each["probability"], each["observed"], "o-", color=BLUE, clip_on=False)
    return figure


def decision_curves(points: pd.DataFrame) -> Figure:
    """A panel for each study of `decision_points`."""
    keys = {"Signature": Style(BLUE, ""), "Treat all": Style(GREY, "", "--")}
    studies = dict(list(points.groupby("test", sort=False)))
    figure, panels = grid(list(studies), 1.3, x_label="Threshold", y_label="Net benefit", keys=keys)
    for panel, study in zip(panels, studies.values(), strict=True):
        panel.axhline(0, color=INK, linewidth=0.8)
        for column, style in zip(("net_benefit", "treat_all"), keys.values(), strict=True):
            panel.plot(study["threshold"], study[column], **line_options(style))
        panel.grid()
    most = points[["net_benefit", "treat_all"]].max(axis=None) or 0.1
    panels[0].set(xlim=(0, 1), ylim=(-0.2 * abs(most), 1.08 * abs(most)))
    mark_quarters(panels[0].xaxis)
    return figure


def scores_by_class(samples: pd.DataFrame, names: Sequence[str], y_label: str) -> Figure:
    """A panel for each `test` study, with each sample's `score` above its `label`."""
    styles = {
        name: style._replace(dashes="") for name, style in styles_for({n: n for n in names}).items()
    }
    studies = dict(list(samples.groupby("test", sort=False)))
    figure, panels = grid(list(studies), 1.2, y_label=y_label, keys=styles)
    for panel, study in zip(panels, studies.values(), strict=True):
        for place, name in enumerate(names):
            scores = study.loc[study["label"].astype(str) == name, "score"]
            # The golden ratio spreads points sideways evenly, and the same way every time.
            sideways = place + 0.6 * (np.arange(len(scores)) * 0.618 % 1 - 0.5)
            size, options = 3 if len(study) < 150 else 1.5, line_options(styles[name])
            panel.plot(sideways, scores, markersize=size, mew=0, alpha=0.8, **options)
        panel.axhline(0, color=INK, linewidth=0.8)
        panel.grid(axis="y")
        panel.set(xticks=[], xlim=(-0.5, len(names) - 0.5))
    return figure


def size_curves(
    table: pd.DataFrame, titles: Mapping[str, str], chances: Mapping[str, float], chosen: int
) -> Figure:
    """A panel for each metric. `table` has `n_genes`, and each metric with its limits."""
    figure, panels = grid(list(titles.values()), 1.5, widths=(2, 2.6), x_label="Genes")
    sizes = table["n_genes"]
    for panel, metric in zip(panels, titles, strict=True):
        panel.vlines(sizes, table[f"{metric}_low"], table[f"{metric}_high"], BLUE, linewidth=0.7)
        panel.plot(sizes, table[metric], "o-", color=BLUE)
        panel.plot(chosen, table[metric][sizes == chosen].iloc[0], "o", color=RED, markersize=6)
        panel.axhline(chances[metric], color=GREY, linestyle="--", linewidth=0.7)
        panel.set_xscale("log")
        panel.set_xticks(sizes, map(str, sizes))
        panel.minorticks_off()
        panel.grid(axis="y")
    return figure
