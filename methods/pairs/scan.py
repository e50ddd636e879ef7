"""The exact search for the best disjoint pairs, for many questions in one pass over the data.

The samples of one class in one study form a *cell*, and two cells of a study form a *contrast*.
The kernel counts each pair in each cell once. Every query then screens the counts of its contrasts
in single precision, with a margin, and scores the few contenders exactly.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..base import Array
from ..compiling import thread_map
from . import combining, kernels, screening
from .kernels import LANES, TILE, WORD
from .screening import Query
from .shortlist import Shortlist

_PILOT_GENES = 4 * LANES
_MAX_CELL = 2**23  # single precision counts exactly up to here


def within_sample_ranks(X: Array, threads: int) -> Array:
    ranks = np.empty(X.shape, np.uint32)

    def rank(start: int) -> None:
        values = np.array(X[start : start + WORD], np.float64, order="C")
        kernels.dense_ranks(values, np.argsort(values, axis=1), ranks[start : start + WORD])

    thread_map(rank, range(0, len(X), WORD), threads)
    return ranks


def best_pairs(
    ranks: Array, cells: Sequence[Array], queries: Sequence[Query], name_order: Array, threads: int
) -> list[Array]:
    """For each query, its (K, 2) best disjoint pairs, oriented so that first < second is a case."""
    keys = [(query.groups, query.rule, query.genes.tobytes()) for query in queries]
    # The choice is greedy, so a search for fewer pairs is the start of a search for more.
    longest = dict(sorted(zip(keys, queries, strict=True), key=lambda item: item[1].n_pairs))
    shortlists = _Scan(ranks, cells, list(longest.values()), name_order, threads).run()
    found = {key: shortlist.best() for key, shortlist in zip(longest, shortlists, strict=True)}
    return [found[key][: query.n_pairs] for key, query in zip(keys, queries, strict=True)]


class _Scan:
    def __init__(
        self,
        ranks: Array,
        cells: Sequence[Array],
        queries: Sequence[Query],
        name_order: Array,
        threads: int,
    ) -> None:
        self.sizes = np.array([len(cell) for cell in cells])
        if self.sizes.max() > _MAX_CELL:
            raise ValueError(f"A class may have up to {_MAX_CELL:,} samples in a study.")
        self.queries, self.threads = queries, threads
        planes, cell_words, padding, tied = _bit_planes(ranks, cells, threads)
        weights, owners, self.margins = screening.screens(queries, self.sizes)
        contrasts = np.array(screening.contrasts_of(queries), np.int64).reshape(-1, 2)
        self.tile_rows = weights.shape[1]
        self.gates = np.zeros(len(queries), np.float32)
        self.floors = np.full(len(queries), -np.inf, np.float32)
        self.scan_block: Callable[..., tuple[int, int]] = partial(
            kernels.scan_block,
            planes,
            cell_words,
            padding,
            tied,
            contrasts,
            screening.z_weights(self.sizes[contrasts]),
            screening.fisher_table(queries, self.sizes[contrasts]),
            weights,
            owners,
            self.gates,
            self.floors,
            np.array([query.genes for query in queries]),
        )
        shifts = _rank_shifts(ranks, cells, queries, threads)
        self.shortlists = [
            Shortlist(query.n_pairs, shift, name_order)
            for query, shift in zip(queries, shifts, strict=True)
        ]
        if ranks.shape[1] > 4 * _PILOT_GENES:
            self._pilot(ranks, cells, np.argsort(-np.abs(shifts).sum(axis=0))[:_PILOT_GENES])
        self.lock = threading.Lock()
        # Reversed, since threads pop from the end. The first blocks are quick and hold all the
        # pairs of a few genes, so they raise the floors early.
        self.blocks = list(reversed(range(len(planes))))

    def run(self) -> list[Shortlist]:
        thread_map(self._work, range(self.threads), self.threads, on_exit=self.blocks.clear)
        return self.shortlists

    def _pilot(self, ranks: Array, cells: Sequence[Array], genes: Array) -> None:
        """A first scan of the likeliest genes sets floors that few other pairs reach."""
        queries = [replace(query, genes=query.genes[genes]) for query in self.queries]
        scan = _Scan(within_sample_ranks(ranks[:, genes], 1), cells, queries, genes.argsort(), 1)
        for index, shortlist in enumerate(scan.run()):
            self._raise_floor(index, shortlist.floor)

    def _next_block(self) -> int | None:
        with self.lock:
            return self.blocks.pop() if self.blocks else None

    def _work(self, _: int) -> None:
        capacity = 3 * TILE
        buffers = (
            np.empty((capacity, 2), np.int64),
            np.empty((capacity, len(self.sizes))),
            np.empty((len(self.queries), capacity), bool),
        )
        tile = _aligned_zeros((self.tile_rows, TILE), np.float32)
        found = 0
        while (block := self._next_block()) is not None:
            row = 0
            while row < (block + 1) * LANES:
                row, found = self.scan_block(block, row, tile, *buffers, found)
                if found + TILE > capacity:
                    self._score(*buffers, found)
                    found = 0
        self._score(*buffers, found)

    def _score(self, pairs: Array, counts: Array, hits: Array, found: int) -> None:
        for index, (query, shortlist) in enumerate(zip(self.queries, self.shortlists, strict=True)):
            contenders = np.flatnonzero(hits[index, :found])
            if len(contenders) == 0:
                continue
            sizes = query.pool(self.sizes)
            shares = query.pool(counts[contenders]) / (2 * sizes)
            evidence = combining.evidence(query.rule, shares[..., 1] - shares[..., 0], sizes)
            with self.lock:
                shortlist.offer(pairs[contenders], *evidence)
                self._raise_floor(index, shortlist.floor)

    def _raise_floor(self, index: int, floor: float) -> None:
        floor = floor * (1 - 1e-5) - self.margins[index]
        if floor > self.floors[index]:
            self.floors[index] = floor
            self.gates[index] = screening.gate(self.queries[index], self.sizes, floor)


def _aligned_zeros(shape: tuple[int, ...], dtype: type[np.float32 | np.uint32]) -> Array:
    # A vector that straddles two cache lines takes twice as long to load.
    memory = np.zeros(int(np.prod(shape)) + 16, dtype)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start - 16].reshape(shape)


def _bit_planes(ranks: Array, cells: Sequence[Array], threads: int) -> tuple[Array, ...]:
    """The sliced ranks, then each cell's first word, its unused positions, and if it has ties."""
    words = [cell[start : start + WORD] for cell in cells for start in range(0, len(cell), WORD)]
    n_genes, highest = ranks.shape[1], ranks.max(axis=1)
    n_bits = max(1, int(highest.max()).bit_length())
    planes = _aligned_zeros((-(-n_genes // LANES), len(words), n_bits, LANES), np.uint32)
    thread_map(lambda w: kernels.slice_word(ranks, words[w], planes, w), range(len(words)), threads)
    sizes = np.array([len(cell) for cell in cells])
    tied = np.array([highest[cell].min() < n_genes - 1 for cell in cells])
    cell_words = np.concatenate([[0], np.cumsum(-(-sizes // WORD))])
    return planes.reshape(len(planes), -1), cell_words, -sizes % WORD, tied


def _rank_shifts(
    ranks: Array, cells: Sequence[Array], queries: Sequence[Query], threads: int
) -> list[Array]:
    """For each query, every gene's mean rank in cases minus controls, averaged over the groups."""

    def sums_by_cell(genes: Array) -> Array:
        return np.array(thread_map(lambda c: kernels.rank_sums(ranks, c, genes), cells, threads)).T

    masks = {query.genes.tobytes(): query.genes for query in queries}
    sums = {key: sums_by_cell(np.flatnonzero(mask)) for key, mask in masks.items()}
    sizes = np.array([len(cell) for cell in cells])
    means = (query.pool(sums[query.genes.tobytes()]) / query.pool(sizes) for query in queries)
    return [combining.unordered_sum(m[..., 1] - m[..., 0]) / m.shape[1] for m in means]
