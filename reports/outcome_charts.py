"""Figures of a model's calls in each test study: confusion matrices and survival curves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..harness.analysis.survival import kaplan_meier
from ..harness.core.outcome import Survival
from ..harness.core.predictions import Predictions
from .charts import BLUE, RED, panels, short

_RISK_COLOURS = (BLUE, RED)


def confusion_matrices(matrices: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each study, with true classes in rows and calls in columns."""
    names = [short(name, 20) for name in next(iter(matrices.values())).index]
    height = 0.9 + 0.3 * len(names) + 0.04 * max(map(len, names))
    figure, axes = panels(list(matrices), height, 3 if len(names) < 7 else 2)
    ticks = np.arange(len(names)) + 0.5
    for panel, matrix in zip(axes, matrices.values(), strict=True):
        shares = matrix.div(matrix.sum(axis=1), axis=0).to_numpy()
        panel.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white")
        for (row, column), count in np.ndenumerate(matrix.to_numpy()):
            share = shares[row, column]
            text, ink = (
                "–" if np.isnan(share) else f"{count:.4g}",
                "white" if share > 0.6 else "black",
            )
            panel.text(ticks[column], ticks[row], text, ha="center", va="center", color=ink)
        panel.set_xticks(ticks, names, rotation=30, ha="right", rotation_mode="anchor")
        panel.set_yticks(ticks, names)
        panel.set_ylim(len(names), 0)
        panel.tick_params(length=0)
        panel.spines[:].set_visible(False)
    figure.supxlabel("Called", size=9)
    figure.supylabel("True class", size=9)
    return figure


def survival_curves(studies: Mapping[str, Predictions]) -> Figure:
    """A panel for each study, with a curve and a row of numbers at risk for each risk group."""
    figure, axes = panels(list(studies), 2.1, 3, sharey=True)
    for panel, predictions in zip(axes, studies.values(), strict=True):
        end = float(predictions.labels["time"].max()) or 1.0
        panel.set(xlim=(0, end * 1.02), ylim=(0, 1.03))
        panel.locator_params(axis="x", nbins=5)
        ticks = np.array([tick for tick in panel.get_xticks() if tick <= end])
        for group, colour in enumerate(_RISK_COLOURS):
            labels = _one_for_each_patient(predictions.subset(predictions.calls == group))
            at_risk = _draw_curve(panel, labels, colour, ticks)
            for tick, count in zip(ticks, at_risk, strict=True):
                panel.annotate(
                    str(count), (tick, 0), (0, -28 - 11 * group), ha="center", color=colour, size=8,
                    xycoords=("data", "axes fraction"), textcoords="offset points",
                )  # fmt: skip
    keys = [Line2D([], [], color=colour) for colour in _RISK_COLOURS]
    figure.legend(keys, Survival.call_names, loc="outside upper right", ncols=2)
    figure.supxlabel("Time, and the numbers at risk", size=9)
    figure.supylabel("Share free of the event", size=9)
    return figure


def _one_for_each_patient(p: Predictions) -> Any:
    return p.labels if p.patients is None else p.labels[np.unique(p.patients, return_index=True)[1]]


def _draw_curve(panel: Any, labels: Any, colour: str, ticks: Any) -> list[int]:
    """Returns the numbers at risk at the ticks."""
    if len(labels) == 0:
        return [0] * len(ticks)
    curve = kaplan_meier(labels["event"], labels["time"])
    panel.step([0, *curve.times], [1, *curve.survival], where="post", color=colour, linewidth=1.2)
    censored = curve.censored > 0
    panel.plot(curve.times[censored], curve.survival[censored], "|", color=colour, markersize=4)
    return [int(count) for count in curve.at_risk_at(ticks)]
