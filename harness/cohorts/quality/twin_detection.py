"""Which samples are from one patient (*twins*), going by their profiles and their ids.

A fixed correlation would not do: unrelated samples (*strangers*) on one kind of array can reach
0.99. So a twin must stand out from the strangers. One pair does so only by a wide margin, and many
pairs, or pairs that also share their ids, by a narrow one.

The same code serves two studies, one study, and a signature's record of its training samples.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import bdtrc
from sklearn.utils.extmath import randomized_svd

from ....methods.base import Array
from .profiles import unit_rows

NO_PAIRS = np.empty((0, 2), int)

_SOME_SAMPLES = 200  # that tell what is typical of a study
_BLOCK = 1000  # samples whose correlations are held at once
# Of a sample that is found by itself, and in a study in which most are repeated. Exact ones aside.
_FEW_COPIES, _MOST_COPIES = 3, 8
_STRANGERS_PER_COPY = 4  # With fewer, a class of alike subjects could pass for one patient.
# The largest distance between twins, as a share of the distance to a stranger.
_SAME_ORDER, _SAME_PLACES = 0.05, 0.2
# A lead in correlation, and the values and strangers that make it no accident.
_WIDE_LEAD, _MANY_VALUES, _MANY_STRANGERS = 0.6, 50, 20
_VERY_NEAR = 0.1  # a distance at which one such lead is enough
_CHANCE = 1e-8  # the accepted risk of a twin by accident
# A lead over the next sample, in SDs of the strangers' correlations, and the share of strangers
# that have it in real cohorts at most.
_LEADS = {0.75: 0.4, 1.5: 0.25, 4.0: 0.05}
_MOSTLY_SHARED = 0.55  # the correlation of repeats. Groups that share less may be subtypes.
_LEAST_PATIENTS = 5  # With fewer, a study's groups of alike samples may be its classes.
_MOST_CLASSES = 5  # Ids such as S1 may follow the classes in both studies.
_MOST_COMPONENTS = 20


@dataclass(frozen=True)
class Samples:
    """The samples of one study, as the detector sees them."""

    profiles: Array  # (samples, dimensions), of length one
    n_values: Array  # distinct values behind each profile
    ids: Array  # (samples, 1 or 2) numbers for the sample's id and for its patient's; -1 if unknown
    patients: Array  # a number for each sample, equal for those known to be from one patient
    is_sketch: bool = False  # whether the profiles hold only the signs of random sums

    @cached_property
    def _structure(self) -> tuple[Array, Array]:
        """The directions in which many samples vary together, and how much of each to remove."""
        rank = max(min(_MOST_COMPONENTS, min(self.profiles.shape) // 3), 1)
        some = self.profiles[:: max(1, len(self.profiles) // _BLOCK)]
        _, sizes, directions = randomized_svd(some, rank, n_iter=2, random_state=0)
        return directions, 1 - sizes[-1] / np.maximum(sizes, 1e-9)

    def sharpened(self, other: "Samples") -> "Samples":
        """`other` without this study's subtypes and batches, which make strangers alike."""
        directions, shares = self._structure
        rest = other.profiles - (other.profiles @ directions.T * shares) @ directions
        return replace(other, profiles=unit_rows(rest))

    @cached_property
    def n_patients(self) -> int:
        return len(np.unique(self.patients))

    @cached_property
    def sharp(self) -> "Samples":
        return self.sharpened(self)


class Views(NamedTuple):
    """Two profiles of each sample: see profiles.py. A small cohort has no places."""

    orders: Samples
    places: Samples | None


def twins_between(known: Views, new: Views, id_collisions: float = 0) -> Array:
    """Rows in `known` and in `new` of the twins. Both orders depart from the same usual one.

    `id_collisions` is the chance that two different ids have one number.
    """
    pairs = [_clear_twins(known.orders, new.orders, _SAME_ORDER)]
    if known.places is not None and new.places is not None:
        pairs.append(_clear_twins(known.places, new.places, _SAME_PLACES))
        pairs.append(_overlap(known.places, new.places, id_collisions))
    return np.unique(np.concatenate(pairs), axis=0)


def twins_within(study: Views) -> Array:
    pairs = [_clear_twins(study.orders, study.orders, _SAME_ORDER)]
    if study.places is not None:
        pairs += [
            _clear_twins(study.places, study.places, _SAME_ORDER),
            _repeated_throughout(study.places),
        ]
    return np.unique(np.sort(np.concatenate(pairs)), axis=0)


class _Nearest(NamedTuple):
    """For each sample, the most alike samples of a study, the nearest first."""

    rows: Array
    correlations: Array
    moments: Array  # (samples, 3): the count, sum and sum of squares of all its correlations
    least_variance: Array

    def spread(self, copies: int = 1) -> Array:
        """The SD of its correlations with all but the nearest `copies` samples."""
        nearest = self.correlations[:, :copies]
        count, total, squares = self.moments.T - [(nearest**n).sum(axis=1) for n in range(3)]
        variance = squares / count - (total / count) ** 2
        return np.asarray(np.sqrt(np.maximum(variance, self.least_variance)))

    def leads(self, copies: int = 1) -> Array:
        """How far the nearest `copies` samples lie ahead of the next one."""
        gaps = self.correlations[:, copies - 1] - self.correlations[:, copies]
        return np.asarray(gaps / self.spread(copies))


def _nearest(samples: Samples, study: Samples, depth: int) -> _Nearest:
    n_others, parts = len(study.profiles) - (samples is study), []
    has_repeats = samples is not study and study.n_patients < n_others
    n_places = min(depth, study.n_patients if has_repeats else n_others)
    for start in range(0, len(samples.profiles), _BLOCK):
        alike = samples.profiles[start : start + _BLOCK] @ study.profiles.T
        block = np.arange(len(alike))
        if samples is study:
            alike[block, start + block] = 0
        sums, squares = alike.sum(axis=1), np.einsum("ij,ij->i", alike, alike)
        if samples is study:
            alike[block, start + block] = -np.inf
        rows = np.empty((len(alike), n_places), int)
        correlations = np.empty(rows.shape)
        for place in range(rows.shape[1]):
            rows[:, place] = alike.argmax(axis=1)
            correlations[:, place] = alike[block, rows[:, place]]
            alike[block, rows[:, place]] = -np.inf
            if has_repeats:  # A patient's other samples are no strangers.
                alike[study.patients[rows[:, place], None] == study.patients] = -np.inf
        parts.append(
            (rows, correlations, np.column_stack([np.full(len(rows), n_others), sums, squares]))
        )
    rows, correlations, moments = map(np.concatenate, zip(*parts, strict=True))
    # A few strangers can agree by luck, but never better than the profiles' noise allows.
    return _Nearest(rows, correlations, moments, 1 / np.minimum(samples.n_values, 256))


def _clear_twins(study: Samples, new: Samples, share: float) -> Array:
    """Rows in `study` and in `new` of the pairs that are twins each by itself.

    Their distance is under `share` of that to the nearest stranger, or their lead over it is wide.
    For the twins within a study, give it twice.
    """
    n_others = len(study.profiles) - 1 if new is study else study.n_patients
    if n_others < 2:
        return NO_PAIRS
    nearest = _nearest(new, study, _FEW_COPIES + 1)
    n_values = np.minimum(new.n_values, study.n_values[nearest.rows[:, 0]])
    correlations = nearest.correlations
    correlations = np.sin(np.pi / 2 * correlations) if study.is_sketch else correlations
    # With few genes, ranks can agree by chance, and so can come no nearer than about one rank each.
    distances = np.maximum(1 - correlations, 6 / n_values[:, None] ** 2)
    share_by_chance = _CHANCE ** (2 / np.maximum(n_values - 2, 1e-3))
    pairs = [NO_PAIRS]
    for copies in range(1, distances.shape[1]):
        if n_others >= _STRANGERS_PER_COPY * copies or (copies == 1 and new is not study):
            twin, stranger = distances[:, copies - 1], np.minimum(distances[:, copies], 1)
            is_clear = twin < np.minimum(share, share_by_chance) * stranger
            if copies == 1 and n_others >= _MANY_STRANGERS:
                is_wide = (stranger - twin > _WIDE_LEAD) & (n_values >= _MANY_VALUES)
                # Two studies may each have one tumour of a rare kind, but hardly of three kinds.
                n_kinds = len(set(nearest.rows[is_wide, 0]))
                is_clear |= is_wide & ((new is study or n_kinds >= 3) | (twin < _VERY_NEAR))
            rows = np.flatnonzero(is_clear)
            pairs += [np.column_stack([nearest.rows[rows, copy], rows]) for copy in range(copies)]
    return np.concatenate(pairs)


def _repeated_throughout(study: Samples) -> Array:
    """The twins of a study in which most samples have some, as when each was measured twice."""
    n_samples = len(study.profiles)
    most_copies = min(_MOST_COPIES, n_samples // _LEAST_PATIENTS - 1)
    if most_copies < 1:
        return NO_PAIRS
    some = study.profiles[:: max(1, n_samples // _SOME_SAMPLES)] @ study.profiles.T
    if np.median(np.partition(some, -2)[:, -2]) < _MOSTLY_SHARED:  # The nearest is itself.
        return NO_PAIRS
    # Sharpening a small study would remove the patients themselves.
    samples = study.sharp if n_samples > 2 * _MOST_COMPONENTS * most_copies else study
    nearest, pairs = _nearest(samples, samples, most_copies + 1), set()
    for copies in range(1, most_copies + 1):
        for row in np.flatnonzero(nearest.leads(copies) > max(_LEADS)).tolist():
            pairs |= {(other, row) for other in nearest.rows[row, :copies].tolist()}
    mutual = [pair for pair in pairs if pair[::-1] in pairs]
    n_repeated = len({row for row, _ in mutual})
    if 2 * n_repeated <= n_samples or n_repeated < 2 * _LEAST_PATIENTS:
        return NO_PAIRS
    first_rows = np.flatnonzero(nearest.rows[nearest.rows[:, 0], 0] == np.arange(n_samples))
    return np.array([*mutual, *zip(nearest.rows[first_rows, 0], first_rows, strict=True)])


def _overlap(study: Samples, new: Samples, id_collisions: float) -> Array:
    """The twins of two cohorts that share many patients, or that share some under their ids."""
    if min(study.n_patients, new.n_patients) < 3:
        return NO_PAIRS
    study, new = study.sharp, study.sharpened(new)
    if study.n_patients < new.n_patients:
        return _overlap_in(new, study, id_collisions)[:, ::-1]
    return _overlap_in(study, new, id_collisions)


def _overlap_in(larger: Samples, smaller: Samples, id_collisions: float) -> Array:
    nearest, rows = _nearest(smaller, larger, 2), np.arange(len(smaller.profiles))
    partners, leads = nearest.rows[:, 0], nearest.leads()
    is_named = _share_an_id(larger.ids[partners], smaller.ids)
    has_namesake = np.isin(smaller.ids, larger.ids[larger.ids >= 0]).any(axis=1)
    by_luck = _MOST_CLASSES / larger.n_patients + id_collisions
    # Where ids merely follow the classes, a namesake is as often the second nearest as the nearest.
    n_first = is_named.sum()
    n_second = _share_an_id(larger.ids[nearest.rows[:, 1]], smaller.ids).sum()
    is_ahead = n_first > 1.5 * n_second and bdtrc(n_first - 1, n_first + n_second, 0.5) < 0.005
    is_overlap = trusts_ids = is_ahead and _is_no_accident(n_first, has_namesake.sum(), by_luck)
    is_sure = is_named if trusts_ids else is_named & (leads > max(_LEADS))
    # One such pair can be an accident, and so can more where different ids may share a number.
    is_sure = is_sure & (is_sure.sum() > 1 and (trusts_ids or not id_collisions))
    one_each = np.isin(rows, np.unique(smaller.patients, return_index=True)[1])
    for lead, share in _LEADS.items():
        n_leading = len(set(larger.patients[partners[one_each & (leads > lead)]]))
        if _is_no_accident(n_leading, smaller.n_patients, share):
            is_sure, is_overlap = is_sure | (leads > lead), True
    if not is_overlap:
        return np.column_stack([partners[is_sure], rows[is_sure]])
    # Now the burden turns: a pair is a twin unless it lies far below the typical one.
    typical = np.median(nearest.correlations[is_sure, 0])
    least = min(typical - 4 * np.median(nearest.spread()), typical / 2)
    alike = larger.profiles @ smaller.profiles.T
    are_named = _share_an_id(larger.ids[:, None], smaller.ids) & trusts_ids
    pairs = np.column_stack(linear_sum_assignment(alike + are_named, maximize=True))
    namesakes = NO_PAIRS if id_collisions else np.argwhere(are_named)
    # Samples that stand out for one partner are its replicates, which an assignment would miss.
    leading = np.column_stack([partners, rows])[leads > max(_LEADS)]
    return np.concatenate([pairs[alike[*pairs.T] > least], leading, namesakes])


def _share_an_id(first: Array, second: Array) -> Array:
    equal = (first[..., :, None] == second[..., None, :]) & (second[..., None, :] >= 0)
    return np.asarray(equal.any(axis=(-1, -2)))


def _is_no_accident(count: int, trials: int, chance: float) -> bool:
    return bool(count > 0 and chance < 1 and bdtrc(count - 1, trials, chance) < 1e-4)
