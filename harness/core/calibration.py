"""Turning scores into probabilities that hold in a new study."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from scipy import optimize, special

from ...methods.base import Array
from .predictions import Predictions


class Calibration(Struct, frozen=True):
    """The log-odds of the case are `slope` × score + `intercept`, if both classes are as common.

    With several classes, the probabilities are the softmax of `slope` × scores.

    Examples
    --------
    >>> Calibration(np.log(9)).probabilities(np.array([0, 1]), prevalence=0.1).round(3).tolist()
    [0.1, 0.5]
    """

    slope: Annotated[float, Meta(gt=0)]
    intercept: float = 0.0

    def probabilities(self, scores: Array, prevalence: float | None = None) -> Array:
        """Shaped like `scores`. `prevalence` is the share of cases, of two classes."""
        if scores.ndim == 2:
            return np.asarray(special.softmax(self.slope * scores, axis=1))
        prior = special.logit(prevalence or 0.5)
        return np.asarray(special.expit(self.slope * scores + self.intercept + prior))


def fit_calibration(held_out: Sequence[Predictions]) -> Calibration:
    """Platt's (1999) scaling, on the scores of studies that their models had not seen.

    Those scores include each study's shift, so the slope is as flat as the shifts require. There is
    no intercept: a few studies' mean shift says little of the next one's. Scores that do not follow
    the classes give a slope near zero. A score of -inf marks a class that its model did not know.
    """
    labels = np.concatenate([p.labels for p in held_out])
    scores = np.concatenate([p.scores for p in held_out])
    if scores.ndim == 1:
        scores = np.column_stack([np.zeros(len(scores)), scores])
    is_known, is_true = np.isfinite(scores), np.eye(scores.shape[1], dtype=bool)[labels]
    weights = balanced_weights(held_out) * is_known[is_true]
    # Platt's targets doubt each label a little, so that separated classes give a finite slope.
    patients = np.bincount(labels, np.concatenate([patient_shares(p) for p in held_out]))
    doubt = 1 / (patients[labels, None] + 2)
    targets = np.where(is_true, 1 - doubt, doubt / (is_known.sum(axis=1, keepdims=True) - 1))
    finite = np.where(is_known, scores, 0)

    def gradient(log_slope: float) -> float:
        errors = Calibration(np.exp(log_slope)).probabilities(scores) - targets
        return float(weights @ (errors * finite).sum(axis=1))

    flattest, steepest = np.log(np.array([1e-4, 1e4]) / (np.abs(finite).mean() or 1))
    if gradient(flattest) >= 0 or gradient(steepest) <= 0:
        return Calibration(float(np.exp(flattest if gradient(flattest) >= 0 else steepest)))
    return Calibration(float(np.exp(optimize.brentq(gradient, flattest, steepest))))


def patient_shares(p: Predictions) -> Array:
    """A weight for each sample, such that a patient's samples of one class add up to 1."""
    if p.patients is None:
        return np.ones(len(p.labels))
    pairs = np.column_stack([p.patients, p.strata])
    _, groups, sizes = np.unique(pairs, axis=0, return_inverse=True, return_counts=True)
    return np.asarray(1 / sizes[groups.ravel()])


def balanced_weights(studies: Sequence[Predictions]) -> Array:
    """A weight for each sample, such that the classes count the same in each study and in all.

    A study counts by the root of its size: between equal weights, right if studies differ much, and
    weights by size, right if they do not.
    """
    parts = []
    for p in studies:
        shares = patient_shares(p)
        sizes = np.bincount(p.labels, shares)
        parts.append(shares / sizes[p.labels] / np.sqrt(np.mean(1 / sizes[sizes > 0])))
    weights, labels = np.concatenate(parts), np.concatenate([p.labels for p in studies])
    return np.asarray(weights / np.bincount(labels, weights)[labels])
