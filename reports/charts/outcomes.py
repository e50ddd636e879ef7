"""Figures of the predictions in each test study: ROC curves, confusion, and survival curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from ...harness.core.outcome import Survival
from ...harness.core.predictions import Predictions
from ...harness.stats.survival import kaplan_meier
from .grid import LINE, grid, line_options
from .heat import Cells, heat_maps
from .styles import GREY, Style, Styles, styles_for

_RISK_STYLES = (Style("#4d4d4d", ""), Style("#b2182b", ""))  # colours that no method has
_QUARTERS = ([0, 0.25, 0.5, 0.75, 1], ["0", "", "0.5", "", "1"])
ByStudyAndMethod = Mapping[str, Mapping[str, Predictions | Sequence[Predictions]]]


def roc_points(studies: ByStudyAndMethod) -> pd.DataFrame:
    """The corners of each two-class ROC curve, and then the point of its calls (`is_cutoff`).

    A method with several models gets their mean sensitivity at each specificity, so that the area
    under its curve is their mean AUC.
    """
    rows = []
    for study, methods in studies.items():
        for method, given in methods.items():
            models = [given] if isinstance(given, Predictions) else given
            if np.ptp(models[0].labels) > 0:
                rows += [(study, method, *corner, False) for corner in _mean_curve(models)]
                rates = [[p.calls[p.labels == y].mean() for y in (0, 1)] for p in models]
                rows.append((study, method, *np.mean(rates, axis=0), True))
    columns = ["test", "method", "false_positive_rate", "sensitivity", "is_cutoff"]
    return pd.DataFrame(rows, columns=columns)


def _mean_curve(models: Sequence[Predictions]) -> Any:
    curves = [roc_curve(p.labels, p.scores)[:2] for p in models]
    # A curve may rise straight up at a corner, so it is read on either side.
    sides = np.add.outer(np.unique(np.concatenate([x for x, _ in curves])), [-1e-12, 1e-12]).ravel()
    heights = np.mean([np.interp(sides, *curve) for curve in curves], axis=0)
    return np.unique(np.column_stack([sides.clip(0, 1), heights]).round(6), axis=0)


def roc_curves(studies: ByStudyAndMethod, styles: Styles | None = None) -> Figure:
    """A panel for each study, with a curve for each method and a mark at their cut-offs."""
    names = list(dict.fromkeys(name for models in studies.values() for name in models))
    styles = styles or styles_for({name: name for name in names})
    figure, panels = grid(
        list(studies),
        widths=(1.25, 1.9),
        left=0.22,
        x_label="1 − specificity",
        y_label="Sensitivity",
        keys={name: styles[name] for name in names if len(names) > 1},
        note="A mark is the cut-off that the model chose in training.",
    )
    points = roc_points(studies)
    for panel, study in zip(panels, studies, strict=True):
        panel.plot([0, 1], [0, 1], ":", color=GREY, linewidth=0.7)
        curves = points[points["test"] == study].groupby("method", sort=False)
        for position, (name, curve) in enumerate(curves):
            x, y = curve[["false_positive_rate", "sensitivity"]].to_numpy().T
            # The first method is the best, so it is drawn on top.
            options = line_options(styles[name]) | {"zorder": 3 - position / 100, "clip_on": False}
            panel.plot(x[:-1], y[:-1], **options | {"marker": ""})
            options["zorder"] += 1
            panel.plot(x[-1], y[-1], markersize=6, markeredgecolor="white", mew=0.6, **options)
        if not len(curves):
            panel.text(0.95, 0.08, "one class only", ha="right", color=GREY)
        panel.grid()
    panels[0].set(xlim=(0, 1), ylim=(0, 1))
    panels[0].set_xticks(*_QUARTERS)
    panels[0].set_yticks(*_QUARTERS)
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


def survival_points(studies: Mapping[str, Predictions]) -> pd.DataFrame:
    """The steps of the Kaplan–Meier curve of each study's risk groups."""
    curves = [
        pd.DataFrame(kaplan_meier(labels["event"], labels["time"])._asdict()).assign(
            test=study, group=name
        )
        for study, p in studies.items()
        for group, name in enumerate(Survival.call_names)
        if len(labels := _one_for_each_patient(p.subset(p.calls == group)))
    ]
    return pd.concat(curves, ignore_index=True)


def survival_curves(studies: Mapping[str, Predictions]) -> Figure:
    """A panel for each study, with a curve and a row of numbers at risk for each risk group."""
    figure, panels = grid(
        list(studies),
        1.4,
        columns=3,
        widths=(1.7, 2.6),
        left=0.22,
        bottom=0.24 + 2 * LINE,
        x_label="Time, and numbers at risk",
        y_label="Share free of the event",
        keys=dict(zip(Survival.call_names, _RISK_STYLES, strict=True)),
        share_x=False,
    )
    for panel, predictions in zip(panels, studies.values(), strict=True):
        end = float(predictions.labels["time"].max()) or 1.0
        panel.set(xlim=(0, end * 1.02), ylim=(0, 1.03))
        panel.set_yticks(*_QUARTERS)
        panel.grid(axis="y")
        panel.locator_params(axis="x", nbins=4)
        ticks = np.array([tick for tick in panel.get_xticks() if tick <= end])
        for group, (colour, *_) in enumerate(_RISK_STYLES):
            labels = _one_for_each_patient(predictions.subset(predictions.calls == group))
            at_risk = _draw_curve(panel, labels, colour, ticks)
            for tick, count in zip(ticks, at_risk, strict=True):
                panel.annotate(
                    str(count), (tick, 0), (0, -23 - 10 * group), ha="center", color=colour,
                    xycoords=("data", "axes fraction"), textcoords="offset points",
                )  # fmt: skip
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
