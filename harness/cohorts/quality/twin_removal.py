"""Samples that appear twice. None may train a model that is tested on its twin."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ....methods.base import Array
from ...core.outcome import Outcome
from ...core.study import Collection, Study
from ...errors import counted
from .audit import is_centred
from .twin_detection import alike_samples

_EXAMPLES = 3


def without_twins(collection: Collection) -> Collection:
    """Keep each patient in one study only, and make twins within a study one patient.

    The study that keeps a patient is one that is not centred, then the larger, then the first by
    name. What was done is recorded in `preparation`, as notes and under `twins`.
    """
    if any(facts.twins is not None for facts in collection.preparation.values()):
        return collection
    studies = sorted(collection.studies, key=lambda study: (is_centred(study.X), -len(study)))
    twins, kept_studies, preparation = _Twins(studies, collection.outcome), [], {}
    for index, study in enumerate(studies):
        statements = list(twins.statements(index))
        facts = collection.preparation[study.name]
        preparation[study.name] = replace(
            facts, twins=statements, notes=[*facts.notes, *statements]
        )
        rows = twins.source == index
        if not statements:
            kept_studies.append(study)
        elif len(kept := np.flatnonzero(twins.keeper[rows] == index)):
            parts = study.name, study.X, study.y, study.samples, study.genes
            kept_studies.append(Study(*parts, twins.patients[rows]).subset(kept))
    in_order = dict(sorted(preparation.items()))
    return Collection(kept_studies, collection.true_genes, collection.outcome, in_order)


class _Twins:
    """All the studies' samples, numbered in one sequence. A patient stays in the earliest study."""

    def __init__(self, studies: Sequence[Study], outcome: Outcome) -> None:
        self.studies = studies
        self.names = [f"{sample} of {study.name}" for study in studies for sample in study.samples]
        self.strata = np.concatenate([outcome.strata(study.y) for study in studies])
        self.source = np.repeat(np.arange(len(studies)), [len(study) for study in studies])
        pairs = [alike_samples([study.X for study in studies]), _same_accession(studies)]
        self.pairs = np.unique(np.concatenate(pairs), axis=0)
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
            yield f"Left out {amount} of {name}, as already in {others} {examples}"
        if len(within := self.pairs[(sides == 2) & is_kept]):
            examples = self._examples(within)
            yield f"In {name}, samples that seem to be repeats count as one patient {examples}"

    def _examples(self, pairs: Array) -> str:
        shown = "; ".join(f"{self.names[a]} and {self.names[b]}" for a, b in pairs[:_EXAMPLES])
        differing = int((self.strata[pairs[:, 0]] != self.strata[pairs[:, 1]]).sum())
        caution = f" The outcomes differ in {counted(differing, 'pair')}." if differing else ""
        return f"({shown}{'; ...' * (len(pairs) > _EXAMPLES)}).{caution}"


def _links(keys: Sequence[Any]) -> Array:
    """(pairs, 2) positions that tie each key to its first occurrence. None is no key."""
    positions = defaultdict(list)
    for position, key in enumerate(keys):
        if key is not None:
            positions[key].append(position)
    pairs = [(first, other) for first, *others in positions.values() for other in others]
    return np.array(pairs, int).reshape(-1, 2)


def _same_accession(studies: Sequence[Study]) -> Array:
    # GEO names its raw files GSM123456_anything.CEL.gz.
    ids = (re.match(r"GSM\d{3,}", name.upper()) for study in studies for name in study.samples)
    return _links([accession and accession[0] for accession in ids])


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
