"""The ranks that the pair scan compares, and their shifts, which break ties between pairs."""

from collections.abc import Sequence

import numpy as np

from ..base import Array
from ..compiling import compiled, thread_map
from ..ranking import blocks_of_rows, sorted_places
from . import combining
from .screening import Query


def within_sample_ranks(X: Array, threads: int) -> Array:
    ranks = np.empty(X.shape, np.uint16 if X.shape[1] <= 2**16 else np.uint32)

    def rank(rows: slice) -> None:
        _dense_ranks(*sorted_places(X[rows]), ranks[rows])

    thread_map(rank, blocks_of_rows(*X.shape), threads)
    return ranks


def rank_shifts(
    ranks: Array, cells: Sequence[Array], queries: Sequence[Query], threads: int
) -> list[Array]:
    """For each query, every gene's mean rank in cases minus controls, averaged over the groups."""

    def sums_by_cell(genes: Array) -> Array:
        return np.array(thread_map(lambda c: _rank_sums(ranks, c, genes), cells, threads)).T

    masks = {query.genes.tobytes(): query.genes for query in queries}
    sums = {key: sums_by_cell(np.flatnonzero(mask)) for key, mask in masks.items()}
    sizes = np.array([len(cell) for cell in cells])
    means = (query.pool(sums[query.genes.tobytes()]) / query.pool(sizes) for query in queries)
    return [combining.unordered_sum(m[..., 1] - m[..., 0]) / m.shape[1] for m in means]


@compiled
def _dense_ranks(places: Array, rises: Array, ranks: Array) -> None:
    """Number each sample's distinct values from 0, given what `sorted_places` says of them."""
    flat = ranks.reshape(-1)
    for sample in range(len(places)):
        rank = -1
        for position in range(places.shape[1]):
            rank += rises[sample, position]
            flat[np.uint64(places[sample, position])] = rank


@compiled
def _rank_sums(ranks: Array, samples: Array, genes: Array) -> Array:
    """Sum each gene's average rank among `genes` over `samples`."""
    sums = np.zeros(ranks.shape[1])
    average = np.empty(ranks.shape[1])
    for sample in samples:
        row = ranks[sample]
        if row.max() + 1 == len(genes) == len(row):  # With no ties, these are the ranks already.
            for gene in range(len(row)):
                sums[gene] += row[gene] + 1
            continue
        average[:] = 0
        for gene in genes:
            average[row[gene]] += 1
        below = 0.0
        for rank in range(len(average)):
            tied = average[rank]
            average[rank] = below + (tied + 1) / 2
            below += tied
        for gene in genes:
            sums[gene] += average[row[gene]]
    return sums
