"""Several classes, from a two-class model for each pair of them: a *contest*.

A class's score is its worst margin against any other, so the class that wins all its contests is
called. Two classes that share no study have no contest, since their difference could not be told
from that of their studies. They are still told apart by their margins against the others.
"""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from .base import Array

# The numbers of two classes. The first stands for the controls, and the second for the cases.
Contest: TypeAlias = tuple[int, int]


def meeting_places(class_sizes: Mapping[Any, Array], least: int) -> dict[Contest, list[Any]]:
    """For each contest, the studies that have at least `least` samples of both its classes."""
    places: dict[Contest, list[Any]] = {}
    for study, sizes in class_sizes.items():
        for contest in combinations(np.flatnonzero(sizes >= least).tolist(), 2):
            places.setdefault(contest, []).append(study)
    if not places:
        raise ValueError(f"Training needs a study with {least} samples of each of two classes.")
    return dict(sorted(places.items()))


def contestants(contests: Mapping[Contest, Any]) -> list[int]:
    return sorted({side for contest in contests for side in contest})


def worst_margins(margins: Mapping[Contest, Array]) -> Array:
    """Each contestant's worst margin, along a new last axis. A lone contest keeps its margins."""
    if len(margins) == 1:
        return next(iter(margins.values()))
    return np.stack([np.min(each, axis=0) for each in _by_class(margins)], axis=-1)


def weights_by_class(weights: Mapping[Contest, Array]) -> Array:
    """A row for each contestant: its mean weights over its contests. A lone contest is one row."""
    if len(weights) == 1:
        return np.array(list(weights.values()))
    return np.array([np.mean(each, axis=0) for each in _by_class(weights)])


def _by_class(for_cases: Mapping[Contest, Array]) -> list[list[Array]]:
    by_class: dict[int, list[Array]] = {side: [] for side in contestants(for_cases)}
    for (control, case), values in for_cases.items():
        by_class[control].append(-values)
        by_class[case].append(values)
    return list(by_class.values())
