"""A plasmode's true model: finding one in real cohorts, and drawing outcomes from it."""

import warnings

import numpy as np
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path

from ..harness.core.labels import survival_labels
from ..harness.core.outcome import Outcome, Survival
from ..harness.stats.survival import kaplan_meier, martingale_residuals
from ..methods.base import Array

_MATCHING_STEPS = 200


def residuals(outcome: Outcome, y: Array) -> Array:
    """What happened to each sample, less what its study would lead one to expect.

    There is a column for each class. Survival has one, the martingale residual.
    """
    if isinstance(outcome, Survival):
        return martingale_residuals(y["event"], y["time"])[:, None]
    is_member = np.eye(len(outcome.call_names))[y]
    return np.asarray(is_member - is_member.mean(axis=0))


def fit_weights(X: Array, residuals: Array, n_genes: int) -> Array:
    """For each column of residuals, the lasso's weights after `n_genes` steps along its path."""
    steps = min(n_genes, max(len(X) // 2, 1))
    # It warns when it passes over a gene that is a copy of another.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        paths = [lars_path(X, column, max_iter=steps, method="lasso")[2] for column in residuals.T]
    return np.column_stack([path[:, -1] for path in paths])


def draw_outcomes(
    outcome: Outcome, observed: Array, scores: Array, drawn: Array, rng: np.random.Generator
) -> Array:
    """Outcomes for the `drawn` rows of a population's true scores.

    Over the whole population, they are distributed as the `observed` ones are.
    """
    if isinstance(outcome, Survival):
        return _draw_times(observed, np.exp(scores[:, 0]), drawn, rng)
    n_classes = scores.shape[1]
    shares = np.bincount(observed, minlength=n_classes) / len(observed)
    # As one class's score rises the others fall, which alone would change the odds.
    odds = softmax(scores * (n_classes - 1) / n_classes, axis=1)
    for _ in range(_MATCHING_STEPS):  # This finds the intercepts that give those shares.
        odds *= shares / np.maximum(odds.mean(axis=0), 1e-300)
        odds /= odds.sum(axis=1, keepdims=True)
    return np.asarray((odds[drawn].cumsum(axis=1) > rng.random((len(drawn), 1))).argmax(axis=1))


def _draw_times(observed: Array, hazards: Array, drawn: Array, rng: np.random.Generator) -> Array:
    waits = rng.standard_exponential(len(drawn)) / hazards[drawn]
    # Stretching time keeps hazards proportional. Each wait becomes the real time at which the same
    # share of the population is still without an event.
    share_left = np.array([np.exp(-wait * hazards).mean() for wait in waits])
    onset = _time_when(share_left, observed["event"], observed["time"])
    departure = _time_when(rng.random(len(drawn)), ~observed["event"], observed["time"])
    departure = np.minimum(departure, observed["time"].max())
    return survival_labels(onset <= departure, np.minimum(onset, departure))


def _time_when(share_left: Array, event: Array, time: Array) -> Array:
    """When the Kaplan–Meier curve falls to each share. Infinite if it never does."""
    curve = kaplan_meier(event, time)
    return np.append(curve.times, np.inf)[np.searchsorted(-curve.survival, -share_left)]
