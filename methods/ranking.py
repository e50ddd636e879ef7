"""Ranking the genes within each sample. No sample may have a missing value."""

from collections.abc import Iterator

import numpy as np

from .base import Array

_BLOCK_VALUES = 2**15  # ranked at a time, so that the temporary arrays stay in the cache


def blocks_of_rows(n_samples: int, n_genes: int) -> Iterator[slice]:
    step = max(_BLOCK_VALUES // n_genes, 1)
    return (slice(start, start + step) for start in range(0, n_samples, step))


def sorted_places(X: Array) -> tuple[Array, Array]:
    """Each row's places in the flattened X, lowest value first, and where the values rise.

    NumPy sorts integers three times as fast as it finds the order of floats. So each value becomes
    an integer of the same order, whose last bits are replaced by its column.
    """
    values = np.ascontiguousarray(X, np.float64)
    n_genes, bits = values.shape[1], values.view(np.int64)
    column_bits = (1 << (n_genes - 1).bit_length()) - 1
    # A negative float's bits grow as it falls, so all but its sign are flipped.
    places = bits >> 63
    places &= np.iinfo(np.int64).max
    places ^= bits
    places &= ~column_bits
    places |= np.arange(n_genes)
    places.sort(axis=1)
    places &= column_bits
    places += np.arange(0, values.size, n_genes)[:, None]
    ascending = values.take(places)
    if (ascending[:, 1:] < ascending[:, :-1]).any():  # Some differed in those last bits alone.
        places = np.take_along_axis(places, np.argsort(ascending, axis=1, kind="stable"), axis=1)
        ascending = values.take(places)
    rises = np.ones(values.shape, bool)
    np.not_equal(ascending[:, 1:], ascending[:, :-1], out=rises[:, 1:])
    return places, rises


def doubled_ranks(X: Array) -> Array:
    """Twice each gene's rank in its sample, from 0: a whole number even where ties share a mean.

    >>> doubled_ranks(np.array([[5, 9, 7, 7]])).tolist()
    [[0, 6, 3, 3]]
    """
    n_genes = X.shape[1]
    ranks = np.empty(X.shape, np.min_scalar_type(2 * n_genes))
    untied = np.arange(0, 2 * n_genes, 2, dtype=ranks.dtype)
    for rows in blocks_of_rows(*X.shape):
        places, rises = sorted_places(X[rows])
        if rises.all():
            ranks[rows].reshape(-1)[places] = untied
            continue
        starts = np.flatnonzero(rises)
        lengths = np.diff(starts, append=rises.size)
        shared = (2 * (starts % n_genes) + lengths - 1).astype(ranks.dtype)
        ranks[rows].reshape(-1)[places.ravel()] = np.repeat(shared, lengths)
    return ranks


def by_doubled_rank(reference: Array) -> Array:
    """The reference's value at each doubled rank. Half a rank lies between two values."""
    values = np.repeat(np.asarray(reference, np.float64), 2)[:-1]
    values[1::2] += np.diff(reference) / 2
    return values


def at_ranks(reference: Array, doubled: Array, out: Array | None = None) -> Array:
    """The reference's value at each of `doubled_ranks`."""
    values, out = by_doubled_rank(reference), np.empty(doubled.shape) if out is None else out
    for rows in blocks_of_rows(*doubled.shape):
        values.take(doubled[rows], out=out[rows], mode="clip")  # Any other mode copies `out`.
    return out


def onto_reference(X: Array, reference: Array) -> Array:
    """Give each gene the reference's value at its rank in its own sample; ties lie in between.

    X has shape (samples, genes). `reference` has a value for each rank.

    >>> onto_reference(np.array([[5, 9, 7, 7]]), np.array([0, 10, 20, 100])).tolist()
    [[0.0, 100.0, 15.0, 15.0]]
    """
    values, mapped = by_doubled_rank(reference), np.empty(X.shape)
    for rows in blocks_of_rows(*X.shape):
        mapped[rows] = values[doubled_ranks(X[rows])]
    return mapped
