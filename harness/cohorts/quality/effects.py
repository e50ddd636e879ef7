"""A quick measure of each gene's association with any kind of outcome, for checks of the data."""

import numpy as np

from ....methods.base import Array
from ....methods.missing import fill_training_gaps
from ...stats.survival import martingale_residuals


def targets(y: Array, n_classes: int) -> Array:
    """The outcome as numbers: a column for the case, for each of several classes, or for risk."""
    if y.dtype.names:
        return martingale_residuals(y["event"], y["time"])[:, None]
    return np.eye(n_classes)[y][:, 1:] if n_classes == 2 else np.eye(n_classes)[y]


def effects(X: Array, outcomes: Array) -> Array:
    """The correlation of each column of `outcomes` with each gene. NaN where either is constant."""
    centred = outcomes - outcomes.mean(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        products = centred.T @ X / np.outer(centred.std(axis=0), X.std(axis=0))
    return np.where(np.isfinite(products), products / len(X), np.nan)


def gene_effects(X: Array, outcomes: Array) -> Array:
    """`effects` that can be summed over studies: gaps are filled, and a constant gene has 0."""
    return np.nan_to_num(effects(fill_training_gaps(X), outcomes))
