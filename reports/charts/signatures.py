"""Figures of one signature: its scores and probabilities in labelled studies, and its genes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve

from ...harness.core.calibration import balanced_weights
from ...harness.core.predictions import Predictions
from ...harness.core.study import Study
from ...harness.stats.intervals import share_interval
from .grid import grid, line_options, short
from .styles import BLUE, GREY, INK, ORANGE, RED, Style, styles_for

ByStudy = Mapping[str, Predictions]
_QUARTERS = ([0, 0.25, 0.5, 0.75, 1], ["0", "", "0.5", "", "1"])
_BINS = 5


def _unit_squares(titles: Sequence[str], **labels: Any) -> tuple[Figure, list[Any]]:
    figure, panels = grid(titles, widths=(1.25, 1.9), left=0.22, **labels)
    panels[0].set(xlim=(0, 1), ylim=(0, 1))
    panels[0].set_xticks(*_QUARTERS)
    panels[0].set_yticks(*_QUARTERS)
    for panel in panels:
        panel.grid()
    return figure, panels


def precision_recall_curves(studies: ByStudy) -> Figure:
    """Each study has both of two classes."""
    figure, panels = _unit_squares(
        list(studies),
        x_label="Sensitivity (recall)",
        y_label="PPV (precision)",
        note="The mark is the cut-off. The dotted line is the share of cases, which guessing gets.",
    )
    for panel, p in zip(panels, studies.values(), strict=True):
        precision, recall, _ = precision_recall_curve(p.labels, p.scores)
        panel.axhline(p.labels.mean(), linestyle=":", color=GREY, linewidth=0.7)
        panel.step(
            [*recall[:-1], 0], [*precision[:-1], precision[-2]], BLUE, where="post", clip_on=False
        )
        if p.calls.any():
            point = p.calls[p.labels == 1].mean(), p.labels[p.calls == 1].mean()
            panel.plot(*point, "o", color=BLUE, markersize=6, mec="white", mew=0.6, clip_on=False)
    return figure


def calibration_points(studies: ByStudy) -> pd.DataFrame:
    """Up to five groups of each study's samples, by probability. Its classes count the same.

    With several classes, it is the probability of the called class, against right calls.
    """
    rows = []
    for name, p in studies.items():
        given, weights = np.asarray(p.probabilities), balanced_weights([p])
        stated, happened = (
            (given, p.labels == 1) if given.ndim == 1 else (given.max(axis=1), p.calls == p.labels)
        )
        n_groups = int(np.clip(len(stated) // 8, 2, _BINS))
        groups = np.searchsorted(np.quantile(stated, np.arange(1, n_groups) / n_groups), stated)
        for members in (groups == group for group in np.unique(groups)):
            patients = None if p.patients is None else p.patients[members]
            observed = share_interval(happened[members], patients, weights=weights[members])
            mean = np.average(stated[members], weights=weights[members])
            rows.append((name, int(members.sum()), mean, *observed))
    return pd.DataFrame(rows, columns=["test", "samples", "probability", "observed", "low", "high"])


def calibration_curves(points: pd.DataFrame, y_label: str) -> Figure:
    studies = dict(list(points.groupby("test", sort=False)))
    note = "Groups of samples, with 95% intervals. True probabilities lie on the dotted line."
    figure, panels = _unit_squares(list(studies), x_label="Probability", y_label=y_label, note=note)
    for panel, each in zip(panels, studies.values(), strict=True):
        panel.plot([0, 1], [0, 1], ":", color=GREY, linewidth=0.7)
        panel.vlines(each["probability"], each["low"], each["high"], BLUE, linewidth=0.7)
        panel.plot(each["probability"], each["observed"], "o-", color=BLUE, clip_on=False)
    return figure


def scores_by_class(studies: ByStudy, names: Sequence[str]) -> Figure:
    """With several classes, a sample's score is how far its own class leads the best other."""
    styles = {
        name: style._replace(dashes="") for name, style in styles_for({n: n for n in names}).items()
    }
    is_two = len(names) == 2
    figure, panels = grid(
        list(studies),
        1.4,
        bottom=0.05,
        y_label="Score" if is_two else "Lead of the true class",
        keys=styles,
        note="The line is the cut-off." if is_two else "Samples above the line are called rightly.",
    )
    for panel, p in zip(panels, studies.values(), strict=True):
        scores = p.scores
        if not is_two:
            is_true = np.eye(len(names), dtype=bool)[p.labels]
            scores = scores[is_true] - np.where(is_true, -np.inf, scores).max(axis=1)
        # The golden ratio spreads points sideways evenly, and the same way every time.
        sideways = p.labels + 0.6 * (np.arange(len(scores)) * 0.618 % 1 - 0.5)
        for label, name in enumerate(names):
            rows, options = p.labels == label, line_options(styles[name])
            size = 3 if len(scores) < 150 else 1.5
            panel.plot(sideways[rows], scores[rows], markersize=size, mew=0, alpha=0.8, **options)
        panel.axhline(0, color=INK, linewidth=0.8)
        panel.grid(axis="y")
        panel.set(xticks=[], xlim=(-0.5, len(names) - 0.5))
    return figure


def size_curves(table: pd.DataFrame, titles: Mapping[str, str], chosen: int) -> Figure:
    """A panel for each metric. `table` has `n_genes`, and each metric with its limits."""
    note = "Means over the held-out studies, with 95% intervals. The red mark is this signature."
    figure, panels = grid(list(titles.values()), 1.5, widths=(2, 2.6), x_label="Genes", note=note)
    sizes = table["n_genes"]
    for panel, metric in zip(panels, titles, strict=True):
        panel.vlines(sizes, table[f"{metric}_low"], table[f"{metric}_high"], BLUE, linewidth=0.7)
        panel.plot(sizes, table[metric], "o-", color=BLUE)
        panel.plot(chosen, table[metric][sizes == chosen].iloc[0], "o", color=RED, markersize=6)
        panel.set_xscale("log")
        panel.set_xticks(sizes, map(str, sizes))
        panel.minorticks_off()
        panel.grid(axis="y")
    return figure


def pair_profiles(pair: Sequence[str], studies: Sequence[Study]) -> Figure:
    """The MetaKTSP paper's Figure 1. Studies have scales of their own, so each spans 0 to 1."""
    keys = {pair[0]: Style(ORANGE, "o", ""), pair[1]: Style(BLUE, "^", "")}
    names = [short(study.name) for study in studies]
    figure, panels = grid(names, 0.9, left=0.05, y_label="Value", keys=keys, share_x=False)
    for panel, study in zip(panels, studies, strict=True):
        values = study.with_genes(pair).X[np.argsort(study.y, kind="stable")]
        values = np.ma.masked_invalid(values)
        values = (values - values.min()) / (np.ma.ptp(values) or 1)
        for column, style in zip(values.T, keys.values(), strict=True):
            panel.plot(
                column, markersize=3 if len(study) < 100 else 1.5, mew=0, **line_options(style)
            )
        n_controls = len(study) - study.y.sum()
        panel.axvline(n_controls - 0.5, color=GREY, linewidth=0.8)
        panel.set_xticks([0, len(study) - 1], ["control", "case"])
        for label, side in zip(panel.get_xticklabels(), ("left", "right"), strict=True):
            label.set_horizontalalignment(side)
        panel.tick_params(bottom=False)
        panel.set_yticks([])
    return figure
