"""The points that figures draw of each test study's predictions."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve, roc_curve

from ...methods.base import Array
from ..core.calibration import balanced_weights
from ..core.outcome import Survival
from ..core.predictions import Predictions
from .intervals import wilson
from .survival import kaplan_meier

ByStudy: TypeAlias = Mapping[str, Predictions]
_BINS = 5


def roc_points(studies: Mapping[str, Mapping[str, Sequence[Predictions]]]) -> pd.DataFrame:
    """The corners of each two-class ROC curve, and then the point of its calls (`is_cutoff`).

    A method with several models gets their mean sensitivity at each specificity, so that the area
    under its curve is their mean AUC.
    """
    rows = []
    for study, methods in studies.items():
        for method, models in methods.items():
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


def precision_recall_points(studies: ByStudy) -> pd.DataFrame:
    """The steps of each study's curve, and then the point of its calls. Each has both classes."""
    rows = []
    for name, p in studies.items():
        precision, recall, _ = precision_recall_curve(p.labels, p.scores)
        precision[-1], guessing = precision[-2], p.labels.mean()
        rows += [(name, *step, False, guessing) for step in zip(recall, precision, strict=True)]
        if p.calls.any():
            point = p.calls[p.labels == 1].mean(), p.labels[p.calls == 1].mean()
            rows.append((name, *point, True, guessing))
    return pd.DataFrame(rows, columns=["test", "sensitivity", "ppv", "is_cutoff", "share_of_cases"])


def calibration_points(studies: ByStudy) -> pd.DataFrame:
    """Up to five groups of each study's samples, by probability.

    Its classes are weighted to be as common as the probabilities assume. With several
    classes, it is the probability of the called class, against right calls.
    """
    rows = []
    for name, p in studies.items():
        given = np.asarray(p.probabilities)
        weights = balanced_weights([p]) * p.assumed_shares[p.labels]
        stated, happened = (
            (given, p.labels == 1) if given.ndim == 1 else (given.max(axis=1), p.calls == p.labels)
        )
        n_groups = int(np.clip(len(stated) // 8, 2, _BINS))
        groups = np.searchsorted(np.quantile(stated, np.arange(1, n_groups) / n_groups), stated)
        for members in (groups == group for group in np.unique(groups)):
            own = weights[members]
            sizes = own if p.patients is None else np.bincount(p.patients[members], own)
            share = np.average(happened[members], weights=own)
            observed = wilson(share, sizes.sum() ** 2 / (sizes @ sizes))  # Kish's effective size
            mean = np.average(stated[members], weights=weights[members])
            rows.append((name, int(members.sum()), mean, *observed))
    return pd.DataFrame(rows, columns=["test", "samples", "probability", "observed", "low", "high"])


def decision_points(studies: ByStudy) -> pd.DataFrame:
    """Vickers and Elkin's net benefit of treating from each probability on, and of treating all.

    It holds at the prevalence that was stated, or else at each study's own.
    """
    tables, thresholds = [], np.arange(1, 100) / 100
    for name, p in studies.items():
        share, harms = p.prevalence or p.labels.mean(), thresholds / (1 - thresholds)
        is_treated = np.asarray(p.probabilities)[:, None] >= thresholds
        controls, cases = (is_treated[p.labels == label].mean(axis=0) for label in (0, 1))
        benefits = {
            "net_benefit": share * cases - (1 - share) * controls * harms,
            "treat_all": share - (1 - share) * harms,
        }
        tables.append(pd.DataFrame({"test": name, "threshold": thresholds, **benefits}))
    return pd.concat(tables, ignore_index=True)


def true_class_leads(p: Predictions) -> Array:
    """Each sample's score or, with several classes, how far its own class leads the best other."""
    if p.scores.ndim == 1:
        return p.scores
    is_true = np.eye(p.scores.shape[1], dtype=bool)[p.labels]
    return np.asarray(p.scores[is_true] - np.where(is_true, -np.inf, p.scores).max(axis=1))


def confusion_matrix(models: Sequence[Predictions], classes: Sequence[str]) -> pd.DataFrame:
    """Counts of true classes (rows) by calls (columns), as a mean over the models."""
    counts = np.zeros((len(classes), len(classes)))
    for predictions in models:
        np.add.at(counts, (predictions.labels, predictions.calls), 1)
    return pd.DataFrame(counts / len(models), classes, classes)


def survival_points(studies: ByStudy) -> pd.DataFrame:
    """The steps of the Kaplan–Meier curve of each study's risk groups."""
    curves = [
        pd.DataFrame(kaplan_meier(labels["event"], labels["time"])._asdict()).assign(
            test=study, group=name
        )
        for study, p in studies.items()
        for group, name in enumerate(Survival().call_names)
        if len(labels := p.subset(p.calls == group).one_for_each_patient().labels)
    ]
    return pd.concat(curves, ignore_index=True)
