"""Which samples are one measurement seen twice. No label takes part.

Twins lie far closer to each other than either does to the other samples of its own study. A fixed
correlation would not do: unrelated samples (*strangers*) on one kind of array can reach 0.99.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.stats import rankdata

from ....methods.base import Array
from ....methods.missing import fill_training_gaps

_PROFILE_GENES = 1000
_BLOCK = 1000  # samples whose distances are held at once
# The largest distance between twins, as a share of the distance to a stranger.
_SAME_ORDER, _SAME_DEPARTURES = 0.05, 0.2
# The accepted risk of a twin by accident. With few genes, the two shares are lowered to keep it.
_CHANCE = 1e-8
_MOST_COPIES = 3  # of a sample in one study, unless they are exact
_LEAST_COHORT = 5  # samples, for a gene's order among them to mean something
_LEAST_DISTINCT = 10  # values in a sample, for an equal sample to be no accident
_NO_PAIRS = np.empty((0, 2), int)


def alike_samples(tables: Sequence[Array]) -> Array:
    """The (pairs, 2) row numbers of twins, as if the studies' tables were stacked."""
    genes = _profile_genes(tables)
    studies = [_Samples(X[:, genes]) for X in tables]
    starts = np.cumsum([0, *map(len, tables)])[:-1]
    pairs = [_equal_samples(studies)]
    pairs += [study.twins + start for study, start in zip(studies, starts, strict=True)]
    for first, second in combinations(range(len(studies)), 2):
        pairs.append(studies[first].twins_in(studies[second]) + starts[[first, second]])
    return np.unique(np.sort(np.concatenate(pairs), axis=1), axis=0)


def _profile_genes(tables: Sequence[Array]) -> Array:
    """The genes on which samples are compared, spread evenly over the more variable half.

    The most variable genes alone would not do: they can be alike in unrelated samples.
    """
    variability = sum(rankdata(fill_training_gaps(X[:200]).var(axis=0)) for X in tables)
    order = np.argsort(-variability, kind="stable")
    if len(order) <= _PROFILE_GENES:
        return order
    last = max(len(order) // 2, _PROFILE_GENES) - 1
    return np.asarray(order[np.linspace(0, last, _PROFILE_GENES).round().astype(int)])


def _profiles(X: Array, axis: int) -> Array:
    """Ranks along an axis, scaled so that the product of two rows is their correlation.

    The order of a sample's genes (axis 1) survives any change of its scale. Its departures, which
    are its places among its study's samples (axis 0), survive centring and scaling by gene.
    """
    ranks = rankdata(X, axis=axis)
    ranks -= ranks.mean(axis=1, keepdims=True)
    return np.asarray(ranks / np.maximum(np.linalg.norm(ranks, axis=1), 1e-9)[:, None], np.float32)


def _distances(first: Array, second: Array) -> Iterator[tuple[Array, Array]]:
    """Yield blocks of row numbers in `first`, with 1 - their correlations with `second`."""
    # With few genes, ranks can agree by chance. So distances have a floor: that of two samples that
    # differ by about one rank in each gene.
    least = 6 / first.shape[1] ** 2
    for rows in np.array_split(np.arange(len(first)), len(first) // _BLOCK + 1):
        distances = np.maximum(1 - first[rows] @ second.T, least)
        if first is second:
            distances[np.arange(len(rows)), rows] = np.inf
        yield rows, distances


def _within_reach(first: Array, second: Array, first_reach: Array, second_reach: Array) -> Array:
    pairs = [_NO_PAIRS]
    for rows, distances in _distances(first, second):
        near, columns = np.nonzero(distances < np.fmin.outer(first_reach[rows], second_reach))
        pairs.append(np.column_stack([rows[near], columns]))
    return np.concatenate(pairs)


class _Samples:
    """One study, on the profile genes."""

    def __init__(self, X: Array) -> None:
        self.measured, self.X = X, fill_training_gaps(X)
        self.n_distinct = 1 + (np.diff(np.sort(X, axis=1)) > 0).sum(axis=1)
        self.orders, self.departures = _profiles(self.X, 1), _profiles(self.X, 0)
        reach = self._reach(self.orders, _SAME_ORDER, _NO_PAIRS, min(_MOST_COPIES, len(X) - 1))
        self.twins = _within_reach(self.orders, self.orders, reach, reach)

    @cached_property
    def order_reach(self) -> Array:
        return self._reach(self.orders, _SAME_ORDER, self.twins)

    @cached_property
    def departure_reach(self) -> Array:
        return self._reach(self.departures, _SAME_DEPARTURES, self.twins)

    def twins_in(self, other: "_Samples") -> Array:
        pairs = [_within_reach(self.orders, other.orders, self.order_reach, other.order_reach)]
        if min(len(self.X), len(other.X)) >= _LEAST_COHORT:
            reaches = self.departure_reach, other.departure_reach
            pairs += [_within_reach(self.departures, other.departures, *reaches)]
            pairs += [self._copied_part(other)]
        return np.concatenate(pairs)

    def _share(self, share: float) -> Array:
        """`share`, or less for a sample of so few values that a stranger might come as near."""
        by_chance: Array = _CHANCE ** (2 / np.maximum(self.n_distinct - 2, 1e-3))
        return by_chance.clip(max=share)

    def _reach(self, profiles: Array, share: float, twins: Array, place: int = 1) -> Array:
        """How far each sample's twin may be, going by its `place`-th nearest stranger here."""
        strangers = np.empty(len(profiles))
        for rows, distances in _distances(profiles, profiles):
            inside = twins[np.isin(twins[:, 0], rows)]
            distances[inside[:, 0] - rows[0], inside[:, 1]] = np.inf
            strangers[rows] = np.partition(distances, place - 1, axis=1)[:, place - 1]
        return np.where(np.isinf(strangers), np.nan, self._share(share) * np.minimum(strangers, 1))

    def _copied_part(self, other: "_Samples") -> Array:
        """Twins in a part of a study that was centred by itself, as its cases alone might be.

        Their departures differ, until they are taken among the matched samples only.
        """
        best, nearest = np.zeros(len(self.X)), np.zeros(len(self.X), int)
        for rows, distances in _distances(self.departures, other.departures):
            best[rows], nearest[rows] = distances.min(axis=1), distances.argmin(axis=1)
        rows = np.argsort(best, kind="stable")[: (best < 0.7).sum()]
        rows = rows[np.unique(nearest[rows], return_index=True)[1]]
        # False matches disturb the ranks of the true ones. So start with a loose limit, and tighten
        # it as the false matches drop out.
        for limit in (0.5, 0.3, 0.1, 0.02):
            if len(rows) < _LEAST_COHORT:
                return _NO_PAIRS
            products = _profiles(self.X[rows], 0) * _profiles(other.X[nearest[rows]], 0)
            rows = rows[1 - products.sum(axis=1) < self._share(limit)[rows]]
        return np.column_stack([rows, nearest[rows]]) if len(rows) >= _LEAST_COHORT else _NO_PAIRS


def _equal_samples(studies: Sequence[_Samples]) -> Array:
    samples = (sample for study in studies for sample in study.measured)
    n_distinct = np.concatenate([study.n_distinct for study in studies])
    first_rows: dict[bytes, int] = {}
    pairs = np.array(
        [(first_rows.setdefault(sample.tobytes(), row), row) for row, sample in enumerate(samples)]
    )
    return np.asarray(pairs[(pairs[:, 0] != pairs[:, 1]) & (n_distinct >= _LEAST_DISTINCT)])
