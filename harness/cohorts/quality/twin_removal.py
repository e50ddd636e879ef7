"""Samples that appear twice. None may train a model that is tested on its twin."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ....methods.base import Array
from ...core.collection import Collection
from ...core.study import Study
from ...errors import counted
from ..scale import is_centred
from . import profiles
from .twin_detection import NO_PAIRS, Samples, Views, twins_between, twins_within

_EXAMPLES = 3
_OVERRULE = "With `twins: equal` in studies.yaml, only equal samples count."
_LEAST_DISTINCT = 10  # values in a sample, for an equal sample to be no accident


def without_twins(collection: Collection, last: str = "") -> Collection:
    """Keep each patient in one study only, and make twins within a study one patient.

    The study that keeps a patient is one that is not centred, then the larger, then the first by
    name, but never the one called `last`. What was done is recorded in `preparation`.
    """
    if any(facts.twins is not None for facts in collection.preparation.values()):
        return collection
    studies = sorted(collection.studies, key=lambda s: (s.name == last, is_centred(s.X), -len(s)))
    twins, kept_studies, preparation = _Twins(studies, collection), [], {}
    for index, study in enumerate(studies):
        statements, rows = list(twins.statements(index)), twins.source == index
        kept, facts = twins.keeper[rows] == index, collection.preparation[study.name]
        preparation[study.name] = replace(
            facts,
            twins=statements,
            notes=[*facts.notes, *statements],
            n_elsewhere=int((~kept).sum()),
        )
        if not statements:
            kept_studies.append(study)
        elif kept.any():
            kept_studies.append(_regrouped(study, twins.patients[rows]).subset(kept))
    in_order = dict(sorted(preparation.items()))
    return Collection(kept_studies, collection.true_genes, collection.outcome, in_order)


def _regrouped(study: Study, groups: Array) -> Study:
    """Each group is one patient, under the first of its ids if the patients have ids."""
    if study.patient_ids is None:
        return study.with_patients(groups)
    names: dict[int, str] = {}
    return study.with_patients(map(names.setdefault, groups.tolist(), study.patient_ids))


class _Marked:
    """One study on the marker genes. `start` is the number of its first sample."""

    def __init__(self, study: Study, columns: Array, start: int, is_searched: bool) -> None:
        self.X, self.start = study.X[:, columns], start
        self.n_values, self.ids = profiles.n_distinct_values(self.X), profiles.id_numbers(study)
        self.usual, self.patients = profiles.usual_ranks(self.X), study.patient_numbers
        self.places = None
        if len(study) >= profiles.LEAST_COHORT:
            self.places = self._samples(profiles.places(self.X))
        self._ranks = profiles.ranks(self.X, self.usual)
        self.within = twins_within(self.beside(self)) if is_searched else NO_PAIRS
        # Repeats would hide each other when they are compared with another study.
        own = _links(self.patients.tolist())
        self.patients = _components(np.concatenate([own, self.within]), len(study))
        self.places = self.places and replace(self.places, patients=self.patients)
        self.views = self.beside(self)

    def _samples(self, rows: Array) -> Samples:
        return Samples(profiles.unit_rows(rows), self.n_values, self.ids, self.patients)

    def beside(self, other: "_Marked") -> Views:
        return Views(self._samples(self._ranks - other.usual), self.places)


class _Twins:
    """All the studies' samples, numbered in one sequence. A patient stays in the earliest study."""

    def __init__(self, studies: Sequence[Study], collection: Collection) -> None:
        self.studies, outcome = studies, collection.outcome
        self.names = [f"{sample} of {study.name}" for study in studies for sample in study.samples]
        self.strata = np.concatenate([outcome.strata(study.y) for study in studies])
        self.source = np.repeat(np.arange(len(studies)), [len(study) for study in studies])
        self.pairs, self.alike = _find(
            studies, {n: f.seeks_alike for n, f in collection.preparation.items()}
        )
        links = np.concatenate([self.pairs, _same_patient(studies)])
        self.patients = _components(links, len(self.names))
        first_rows = np.unique(self.patients, return_index=True)[1]
        self.keeper = self.source[first_rows[self.patients]]

    def statements(self, index: int) -> Iterator[str]:
        name, keepers = self.studies[index].name, self.keeper[self.source == index]
        sides = (self.source[self.pairs] == index).sum(axis=1)
        is_kept = self.keeper[self.pairs[:, 0]] == index
        if len(elsewhere := keepers[keepers != index]):
            amount = "all" if len(elsewhere) == len(keepers) else counted(len(elsewhere), "sample")
            others = " and ".join(self.studies[other].name for other in np.unique(elsewhere))
            examples = self._examples(self.pairs[(sides == 1) & ~is_kept])
            yield f"Left out {amount} of {name}, as already in {others} {examples} {_OVERRULE}"
        if len(within := self.pairs[(sides == 2) & is_kept]):
            yield (
                f"In {name}, samples that seem to be repeats count as one patient "
                f"{self._examples(within)} {_OVERRULE}"
            )
        if len(alike := self.alike[self.source[self.alike[:, 0]] == index]):
            yield (
                f"In {name}, some samples look like repeats, and stay apart because their patients "
                f"have different ids {self._examples(alike)}"
            )

    def _examples(self, pairs: Array) -> str:
        shown = "; ".join(f"{self.names[a]} and {self.names[b]}" for a, b in pairs[:_EXAMPLES])
        differing = int((self.strata[pairs[:, 0]] != self.strata[pairs[:, 1]]).sum())
        caution = f" The outcomes differ in {counted(differing, 'pair')}." if differing else ""
        return f"({shown}{'; ...' * (len(pairs) > _EXAMPLES)}).{caution}"


def _find(studies: Sequence[Study], is_searched: Mapping[str, bool]) -> tuple[Array, Array]:
    """The pairs of twins, and the pairs that only look so: their patients have different ids."""
    columns = profiles.marker_columns([study.X for study in studies])
    starts = np.cumsum([0, *map(len, studies)])[:-1]
    marked = [
        _Marked(study, columns, start, is_searched[study.name])
        for study, start in zip(studies, starts, strict=True)
    ]
    accessions = [profiles.accession(sample) for study in studies for sample in study.samples]
    pairs, alike = [_equal_samples(marked), _links(accessions)], [NO_PAIRS]
    for study, own in zip(studies, marked, strict=True):
        if study.patient_ids is None:
            pairs.append(own.start + own.within)
        else:
            first, second = np.array(study.patient_ids)[own.within].T
            alike.append(own.start + own.within[first != second])
    searched = [own for study, own in zip(studies, marked, strict=True) if is_searched[study.name]]
    for known, new in combinations(searched, 2):
        starts = np.array([known.start, new.start])
        pairs.append(starts + twins_between(known.views, new.beside(known)))
    found = np.unique(np.sort(np.concatenate(pairs)), axis=0)
    joined = set(map(tuple, found))
    apart = [pair for pair in np.concatenate(alike) if tuple(pair) not in joined]
    return found, np.array(apart, int).reshape(-1, 2)


def _equal_samples(studies: Sequence[_Marked]) -> Array:
    return _links(
        [
            sample.tobytes() if n_values >= _LEAST_DISTINCT else None
            for study in studies
            for sample, n_values in zip(study.X, study.n_values, strict=True)
        ]
    )


def _links(keys: Sequence[Any]) -> Array:
    """(pairs, 2) positions that tie each key to its first occurrence. None is no key."""
    positions = defaultdict(list)
    for position, key in enumerate(keys):
        if key is not None:
            positions[key].append(position)
    pairs = [(first, other) for first, *others in positions.values() for other in others]
    return np.array(pairs, int).reshape(-1, 2)


def _same_patient(studies: Sequence[Study]) -> Array:
    return _links(
        [
            None if study.patients is None else (study.name, study.patients[row])
            for study in studies
            for row in range(len(study))
        ]
    )


def _components(pairs: Array, n_samples: int) -> Array:
    graph = coo_array((np.ones(len(pairs)), pairs.T), shape=(n_samples, n_samples))
    return np.asarray(connected_components(graph, directed=False)[1])
