"""Laying out ranks for the scan, in blocks of genes that are alike.

A sample's ranks are cut into 64 *levels*. Two genes that keep to different levels seldom change
places, and so score little. So if each block's genes keep near one level, most pairs of blocks can
be ruled out whole, from how often their genes stray above or below each level.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from ..base import Array
from ..compiling import compiled, thread_map
from .kernels import LANES, Blocks

_LEVELS = 64  # evenly spaced between a sample's lowest and highest rank
_BLOCKS_IN_A_STRETCH = 8  # of genes with like mean levels, which are then sorted by their spread
_MOST_RANKS = 2**16  # that the kernel's integers tell apart
_GENES_AT_A_TIME = 256  # whose tallies of levels stay in the cache


class Layout(NamedTuple):
    """Block u of `uppers` is to be compared with the blocks before min(u + 1, `n_lower`)."""

    genes: Array  # in the order of the blocks
    blocks: Blocks
    uppers: range
    n_lower: int


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Array:
    # A vector that straddles two cache lines takes twice as long to load.
    n_bytes = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(n_bytes + 64, np.uint8)
    return np.ndarray(shape, dtype, memory, offset=-memory.ctypes.data % 64)


def layouts(ranks: Array, cells: Sequence[Array], threads: int) -> Iterator[Layout]:
    """Layouts that together hold each pair of genes once. `ranks` are dense, from 0.

    One is enough, unless there are too many ranks. Then the genes are cut into parts, and each two
    parts are ranked again among themselves.
    """
    n_ranks, n_genes = ranks.max(axis=1).astype(np.int64) + 1, ranks.shape[1]
    to_level, n_blocks = _LEVELS / n_ranks, -(-n_genes // LANES)
    genes = _by_level_and_spread(*_moments(ranks, np.concatenate(cells), to_level))
    above, below = np.zeros((2, n_blocks, len(cells), _LEVELS), np.int32)
    count = partial(_count_strays, ranks, to_level, np.argsort(genes) // LANES, above, below)
    thread_map(lambda cell: count(cell, cells[cell]), range(len(cells)), threads)
    starts = np.cumsum([0, *map(len, cells)])
    step = n_blocks if n_ranks.max() <= _MOST_RANKS else _MOST_RANKS // (2 * LANES)
    parts = [range(first, min(first + step, n_blocks)) for first in range(0, n_blocks, step)]
    memory = aligned_zeros((min(2 * step, n_blocks), starts[-1] * LANES), np.int16)

    def lay_out(lower: range, upper: range) -> Layout:
        blocks = sorted({*lower, *upper})
        own = genes[np.isin(np.arange(n_genes) // LANES, blocks)]
        laid_out = memory[: len(blocks)]
        copy = partial(_copy_cell, ranks, n_ranks, own, laid_out, len(parts) > 1)
        tied = thread_map(lambda cell: copy(starts[cell], cells[cell]), range(len(cells)), threads)
        data = Blocks(laid_out, starts, np.array(tied), above[blocks], below[blocks])
        return Layout(own, data, range(len(blocks) - len(upper), len(blocks)), len(lower))

    # Neighbours hold the best pairs, so they come first and raise the floors early.
    for pair in sorted(combinations_with_replacement(parts, 2), key=lambda p: p[1][0] - p[0][0]):
        yield lay_out(*pair)


def _by_level_and_spread(levels: Array, variances: Array) -> Array:
    """One gene that strays far spoils its block's bound, so such genes share their blocks."""
    stretches = np.argsort(np.argsort(levels)) // (_BLOCKS_IN_A_STRETCH * LANES)
    return np.lexsort([variances, stretches])


@compiled
def _moments(ranks: Array, samples: Array, to_level: Array) -> tuple[Array, Array]:
    """The mean and the variance of each gene's level."""
    sums, squares = np.zeros(ranks.shape[1]), np.zeros(ranks.shape[1])
    for sample in samples:
        row, scale = ranks[sample], to_level[sample]
        for gene in range(len(row)):
            sums[gene] += row[gene] * scale
            squares[gene] += (row[gene] * scale) ** 2
    for gene in range(len(sums)):
        sums[gene] /= len(samples)
        squares[gene] = squares[gene] / len(samples) - sums[gene] ** 2
    return sums, squares


@compiled
def _count_strays(ranks: Array, to_level: Array, block_of: Array, most_above: Array,
                  most_below: Array, cell: int, samples: Array) -> None:  # fmt: skip
    """Fill in one cell of `Blocks.most_above` and `most_below`."""
    for first in range(0, len(block_of), _GENES_AT_A_TIME):
        blocks = block_of[first : first + _GENES_AT_A_TIME]
        at_level = np.zeros((len(blocks), _LEVELS), np.int32)
        for sample in samples:
            row, scale = ranks[sample, first:], to_level[sample]
            for gene in range(len(blocks)):
                at_level[gene, np.uint32(row[gene] * scale)] += 1
        for gene, block in enumerate(blocks):
            above, below, n_below = most_above[block, cell], most_below[block, cell], 0
            for level in range(_LEVELS):
                n_below += at_level[gene, level]
                above[level] = max(above[level], len(samples) - n_below)
                below[level] = max(below[level], n_below)


@compiled
def _copy_cell(ranks: Array, n_ranks: Array, genes: Array, laid_out: Array, rank_again: bool,
               start: int, samples: Array) -> bool:  # fmt: skip
    """Copy these genes' ranks into their blocks, and say whether any two are equal in a sample."""
    values, has_ties = np.empty(len(genes), np.uint32), False
    for position, sample in enumerate(samples):
        row, n_distinct = ranks[sample], n_ranks[sample]
        for place in range(len(genes)):
            values[place] = row[np.uint64(genes[place])]
        if rank_again:
            n_distinct = _close_gaps(values, n_distinct)
        has_ties |= n_distinct < len(genes)
        for first in range(0, len(genes), LANES):
            source, target = values[first:], laid_out[first // LANES, (start + position) * LANES :]
            for lane in range(min(LANES, len(source))):
                target[lane] = source[lane] - 2**15  # The kernel's integers have a sign.
    return has_ties


def without_gaps(doubled: Array) -> Array:
    """Turn doubled ranks into dense ones, in place."""
    for ranks in doubled:
        _close_gaps(row := ranks.astype(np.uint32), 2 * len(row))
        ranks[:] = row
    return doubled


@compiled
def _close_gaps(values: Array, limit: int) -> int:
    """Number the distinct values from 0, in place. They are below `limit`. Return their count."""
    numbers, n_distinct = np.zeros(limit, np.uint32), 0
    for value in values:
        numbers[value] = 1
    for value in range(limit):
        occurs = numbers[value]
        numbers[value] = n_distinct
        n_distinct += occurs
    for place in range(len(values)):
        values[place] = numbers[values[place]]
    return n_distinct
