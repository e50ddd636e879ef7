"""Missing values, in training studies and in new samples."""

from collections.abc import Iterable

import numpy as np

from .base import Array

MAX_MISSING_SHARE = 0.2


def usable_genes(X: Array) -> Array:
    """Whether each gene is measured often enough in this study to be trained on."""
    usable: Array = np.isnan(X).mean(axis=0) <= MAX_MISSING_SHARE
    return usable


def fill_training_gaps(X: Array) -> Array:
    """Give each gap in one study its gene's median there (0 if the gene has no value at all)."""
    gaps = np.isnan(X)
    if not gaps.any():
        return X
    partial = gaps.any(axis=0) & ~gaps.all(axis=0)
    medians = np.zeros(X.shape[1], X.dtype)
    medians[partial] = np.nanmedian(X[:, partial], axis=0)
    return np.where(gaps, medians, X)


def median_rank_levels(doubled_ranks: Array) -> Array:
    """Each gene's median within-sample rank, from 0 (lowest) to 1 (highest)."""
    levels: Array = np.median(doubled_ranks, axis=0) / (2 * max(doubled_ranks.shape[1] - 1, 1))
    return levels


def fill_test_gaps(X: Array, levels: Array) -> Array:
    """Give each gap its own sample's value at the gene's level. No other sample takes part.

    The value is one that the sample holds, so the result does not depend on the sample's scale.
    """
    filled = X.copy()
    for sample in filled:
        gaps = np.isnan(sample)
        if gaps.all():
            raise ValueError("A sample has no value for any of the model's genes.")
        if gaps.any():
            measured = np.sort(sample[~gaps])
            sample[gaps] = measured[np.rint(levels[gaps] * (len(measured) - 1)).astype(int)]
    return filled


def filled_by_study(X: Array, studies: Iterable[Array]) -> tuple[Array, Array]:
    """X with each study's gaps filled, and which genes all can train on. `studies` are rows."""
    usable = np.ones(X.shape[1], bool)
    if np.isnan(X.sum()):
        X = X.copy()
        for rows in studies:
            usable &= usable_genes(X[rows])
            X[rows] = fill_training_gaps(X[rows])
    return X, usable
