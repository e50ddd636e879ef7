"""The few pairs that can still be among the best K disjoint ones.

Two facts keep the list short, and the answer exact. The first K - 1 choices use 2K - 2 genes, so
of any 2K - 1 disjoint pairs one is still free: nothing worse than all of them is ever chosen. For
the same reason, a pair is never chosen if one of its genes has 2K - 1 better partners.
"""

import numpy as np

from ..base import Array
from ..compiling import compiled

SCORE_TOLERANCE = 1e-9
RANK_TOLERANCE = 1e-7


def _level(values: Array, tolerance: float) -> Array:
    # Round to steps of `tolerance`, so that scores that differ only by rounding error tie. Scores
    # are ratios of small whole numbers, so they can land exactly on the usual cut at half a step,
    # where that error would send equal ones different ways. An irrational cut avoids this.
    levels: Array = np.floor(values / tolerance + np.sqrt(0.3))
    return levels


class Shortlist:
    """Orders pairs by evidence, then by the gap between their genes' rank shifts, then by name."""

    def __init__(self, n_pairs: int, rank_shifts: Array, name_order: Array) -> None:
        self._n_pairs = n_pairs
        self._rank_shifts = rank_shifts
        self._name_order = name_order
        self._pairs = np.empty((0, 2), np.int64)
        self._keys = np.empty((3, 0))
        self._n_sorted = 0
        self._cutoff = np.full(3, np.inf)

    @property
    def floor(self) -> float:
        """Pairs with less evidence than this cannot be chosen."""
        return float(-(self._cutoff[0] + 1) * SCORE_TOLERANCE)

    @property
    def last_evidence(self) -> float:
        """That of the last pair that is chosen so far, or -inf if there are too few."""
        taken = self._taken()
        is_full = len(taken) == self._n_pairs
        return float(-self._keys[0, taken[-1]] * SCORE_TOLERANCE) if is_full else -np.inf

    def offer(self, pairs: Array, forward: Array, backward: Array) -> None:
        pairs, keys = self._oriented(pairs, forward, backward)
        contends = np.zeros(len(pairs), bool)
        for key, cutoff in zip(keys[::-1], self._cutoff[::-1], strict=True):
            contends = (key < cutoff) | ((key == cutoff) & contends)
        self._pairs = np.concatenate([self._pairs, pairs[contends]])
        self._keys = np.concatenate([self._keys, keys[:, contends]], axis=1)
        if len(self._pairs) > 2 * self._n_sorted:  # so that sorting costs little for each pair
            self._prune()

    def best(self) -> Array:
        taken = self._taken()
        return np.asarray(self._pairs[taken])

    def _taken(self) -> Array:
        if len(self._pairs) > self._n_sorted:
            self._prune()
        return _greedy(self._pairs, len(self._name_order), self._n_pairs)[0]

    def _prune(self) -> None:
        order, wanted = np.lexsort(self._keys[::-1]), 2 * self._n_pairs - 1
        taken, kept = _greedy(self._pairs[order], len(self._name_order), wanted)
        if len(taken) == wanted:
            self._cutoff = self._keys[:, order[taken[-1]]]
        self._pairs, self._keys = self._pairs[order[kept]], self._keys[:, order[kept]]
        self._n_sorted = len(kept)

    def _oriented(self, pairs: Array, forward: Array, backward: Array) -> tuple[Array, Array]:
        """Put each pair in the order with more evidence. The smallest sort keys are best."""
        forward, backward = _level(forward, SCORE_TOLERANCE), _level(backward, SCORE_TOLERANCE)
        names = self._name_order[pairs]
        reverse = (backward > forward) | ((backward == forward) & (names[:, 1] < names[:, 0]))
        pairs = np.where(reverse[:, None], pairs[:, ::-1], pairs)
        gap = np.abs(self._rank_shifts[pairs[:, 0]] - self._rank_shifts[pairs[:, 1]])
        by_name = (
            self._name_order[pairs[:, 0]] * len(self._name_order) + self._name_order[pairs[:, 1]]
        )
        return pairs, np.array(
            [-np.maximum(forward, backward), -_level(gap, RANK_TOLERANCE), by_name]
        )


@compiled
def _greedy(pairs: Array, n_genes: int, wanted: int) -> tuple[Array, Array]:
    """Walk pairs, best first, until `wanted` disjoint ones are taken.

    Returns their positions, and those worth keeping: the taken ones, and the ones passed on the way
    that are among the best `wanted` of both their genes.
    """
    used = np.zeros(n_genes, np.bool_)
    seen = np.zeros(n_genes, np.int64)
    taken = np.zeros(len(pairs), np.bool_)
    near_top = np.zeros(len(pairs), np.bool_)
    n_taken = 0
    for position in range(len(pairs)):
        i, j = pairs[position, 0], pairs[position, 1]
        near_top[position] = seen[i] < wanted and seen[j] < wanted
        seen[i] += 1
        seen[j] += 1
        if not (used[i] or used[j]):
            used[i] = used[j] = taken[position] = True
            n_taken += 1
            if n_taken == wanted:
                break
    return np.nonzero(taken)[0], np.nonzero(taken | near_top)[0]
