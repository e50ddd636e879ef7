"""The exact search for the best disjoint pairs, for many questions in one pass over the data.

The samples of one class in one study form a *cell*, and two cells of a study form a *contrast*.
The kernel counts a pair in cell after cell, until no query can want it. Every query screens the
rest in single precision, with a margin, and scores the few contenders exactly.
"""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..base import Array
from ..compiling import thread_map
from . import combining, kernels, screening
from .blocks import Layout, aligned_zeros, layouts
from .kernels import LANES, TILE
from .ranks import rank_shifts, within_sample_ranks
from .screening import Query
from .shortlist import SCORE_TOLERANCE, Shortlist

_PILOT_GENES = 4 * LANES
_GUESSED_SHARE = 0.97
_CACHED_BYTES, _FEWEST_IN_A_STRETCH = 2**23, 8
_MAX_CELL = 2**23  # single precision counts exactly up to here
_Blocks = tuple[int, int, int]  # the lower ones, from the first to before the second, and an upper


def best_pairs(
    ranks: Array, cells: Sequence[Array], queries: Sequence[Query], name_order: Array, threads: int
) -> list[Array]:
    """For each query, its (K, 2) best disjoint pairs, oriented so that first < second is a case."""
    keys = [(query.groups, query.rule, query.genes.tobytes()) for query in queries]
    # The choice is greedy, so a search for fewer pairs is the start of a search for more.
    longest = dict(sorted(zip(keys, queries, strict=True), key=lambda item: item[1].n_pairs))
    found: dict[Any, Array] = {}
    for guesses in (True, False):  # A search whose guess was too high is made again without one.
        if waiting := {key: query for key, query in longest.items() if key not in found}:
            scan = _Scan(ranks, cells, list(waiting.values()), name_order, threads, guesses)
            for key, shortlist, guess in zip(waiting, scan.run(), scan.guesses, strict=True):
                if shortlist.last_evidence >= guess:
                    found[key] = shortlist.best()
    return [found[key][: query.n_pairs] for key, query in zip(keys, queries, strict=True)]


class _Scan:
    def __init__(
        self,
        ranks: Array,
        cells: Sequence[Array],
        queries: Sequence[Query],
        name_order: Array,
        threads: int,
        guesses: bool = False,
    ) -> None:
        self.sizes = np.array([len(cell) for cell in cells])
        if self.sizes.max() > _MAX_CELL:
            raise ValueError(f"A class may have up to {_MAX_CELL:,} samples in a study.")
        self.queries, self.threads = queries, threads
        self.layouts = layouts(ranks, cells, threads)
        weights, owners, self.margins = screening.screens(queries, self.sizes)
        contrasts = np.array(screening.contrasts_of(queries), np.int64).reshape(-1, 2)
        self.screens = kernels.Screens(
            weights=weights,
            owners=owners,
            allowed=np.array([query.genes for query in queries]),
            floors=np.full(len(queries), -np.inf, np.float32),
            gates=np.zeros(len(queries), np.float32),
            contrasts=contrasts,
            to_z=screening.z_weights(self.sizes[contrasts]),
            tails=screening.fisher_table(queries, self.sizes[contrasts]),
        )
        shifts = rank_shifts(ranks, cells, queries, threads)
        self.shortlists = [
            Shortlist(query.n_pairs, shift, name_order)
            for query, shift in zip(queries, shifts, strict=True)
        ]
        self.guesses = np.full(len(queries), -np.inf)  # at the evidence of the last chosen pair
        if ranks.shape[1] > 4 * _PILOT_GENES:
            likeliest = np.argsort(-np.abs(shifts).sum(axis=0))[:_PILOT_GENES]
            self._pilot(ranks, cells, likeliest, guesses)
        self.lock = threading.Lock()

    def run(self) -> list[Shortlist]:
        for layout in self.layouts:
            # A stretch of lower blocks stays in the cache while all the upper ones pass it.
            step = max(_CACHED_BYTES // layout.blocks.ranks[0].nbytes, _FEWEST_IN_A_STRETCH)
            waiting = [
                (lower, min(lower + step, upper + 1, layout.n_lower), upper)
                for lower in range(0, layout.n_lower, step)
                for upper in layout.uppers
                if upper >= lower
            ][::-1]  # Threads pop from the end.
            work = partial(self._work, layout)
            thread_map(work, [waiting] * self.threads, self.threads, on_exit=waiting.clear)
        return self.shortlists

    def _pilot(self, ranks: Array, cells: Sequence[Array], genes: Array, guesses: bool) -> None:
        """A first scan of the likeliest genes sets floors that few other pairs reach.

        If it `guesses`, a floor is a little under the last pair that it would choose, which is
        higher than a sure floor can be. The guess was right if enough chosen pairs reach it.
        """
        queries = [replace(query, genes=query.genes[genes]) for query in self.queries]
        scan = _Scan(within_sample_ranks(ranks[:, genes], 1), cells, queries, genes.argsort(), 1)
        for index, shortlist in enumerate(scan.run()):
            self._raise_floor(index, shortlist.floor)
            if guesses:
                self.guesses[index] = _GUESSED_SHARE * shortlist.last_evidence
                self._raise_floor(index, self.guesses[index] - 2 * SCORE_TOLERANCE)

    def _next_blocks(self, waiting: list[_Blocks]) -> _Blocks | None:
        with self.lock:
            return waiting.pop() if waiting else None

    def _work(self, layout: Layout, waiting: list[_Blocks]) -> None:
        capacity = 3 * TILE
        buffers = (
            np.empty((capacity, 2), np.int64),
            np.empty((capacity, len(self.sizes))),
            np.empty((len(self.queries), capacity), bool),
        )
        screens = self.screens._replace(allowed=self.screens.allowed.take(layout.genes, axis=1))
        tile, found = aligned_zeros((screens.weights.shape[1], TILE), np.float32), 0
        while (blocks := self._next_blocks(waiting)) is not None:
            lower, end, upper = blocks
            while lower < end:
                lower, found = kernels.scan_block(
                    layout.blocks, screens, lower, end, upper, tile, *buffers, found
                )
                if found + TILE > capacity:
                    self._score(layout.genes, *buffers, found)
                    found = 0
        self._score(layout.genes, *buffers, found)

    def _score(self, genes: Array, pairs: Array, counts: Array, hits: Array, found: int) -> None:
        for index, (query, shortlist) in enumerate(zip(self.queries, self.shortlists, strict=True)):
            contenders = np.flatnonzero(hits[index, :found])
            if len(contenders) == 0:
                continue
            sizes = query.pool(self.sizes)
            shares = query.pool(counts[contenders]) / (2 * sizes)
            evidence = combining.evidence(query.rule, shares[..., 1] - shares[..., 0], sizes)
            with self.lock:
                shortlist.offer(genes[pairs[contenders]], *evidence)
                self._raise_floor(index, shortlist.floor)

    def _raise_floor(self, index: int, floor: float) -> None:
        floor = floor * (1 - 1e-5) - self.margins[index]
        if floor > self.screens.floors[index]:
            self.screens.floors[index] = floor
            self.screens.gates[index] = screening.gate(self.queries[index], self.sizes, floor)
