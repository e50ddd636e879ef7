"""A quick measure of each gene's association with any kind of outcome, for checks and signs."""

import numpy as np

from ...methods.base import Array
from ...methods.missing import fill_training_gaps
from .survival import martingale_residuals


def outcome_columns(y: Array, n_classes: int) -> Array:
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


def z_scores(X: Array) -> Array:
    """Each gene by the mean and the SD of its known values. A gap, or a constant gene, has 0."""
    is_known = ~np.isnan(X)
    # From its lowest value, a constant gene comes out as exactly zero.
    rises, n = np.where(is_known, X - np.fmin.reduce(X, axis=0), 0), is_known.sum(axis=0)
    centred = np.where(is_known, rises - rises.sum(axis=0) / n.clip(1), 0)
    sd = np.sqrt(np.einsum("ij,ij->j", centred, centred) / (n - 1).clip(1))
    return np.asarray(centred / np.where(sd > 0, sd, 1))


def gene_effects(X: Array, outcomes: Array) -> Array:
    """`effects` that can be summed over studies: gaps are filled, and a constant gene has 0."""
    return np.nan_to_num(effects(fill_training_gaps(X), outcomes))
