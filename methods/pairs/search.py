"""Pair searches on ranked studies, and their cross-validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Literal

import numpy as np

from ..base import Array
from ..folds import stratified_folds
from . import voting
from .scan import best_pairs
from .screening import Query


@dataclass(frozen=True)
class RankedStudies:
    ranks: Array
    cells: Mapping[tuple[Any, int], Array]  # (study, class) -> its rows; a study's are adjacent
    name_order: Array
    threads: int
    patient: Array | None = None

    def search(self, queries: Sequence[Query]) -> list[Array]:
        cells = list(self.cells.values())
        return best_pairs(self.ranks, cells, queries, self.name_order, self.threads)

    def votes(self, query: Query, pairs: Array) -> list[voting.StudyVotes]:
        votes = voting.pair_votes(self.ranks, pairs)
        return [(votes[controls], votes[cases]) for controls, cases in self._rows(query)]

    def cross_validate(
        self, queries: Sequence[Query], cv: int | Literal["loo"], seed: int
    ) -> list[Array]:
        """For each query, how well its first 1, 2, ... pairs call the samples left out.

        That is the mean Youden index over studies, or for "loo" the accuracy.
        """
        folds = self._folds(cv, seed)
        is_case = np.zeros((len(queries), len(folds), max(q.n_pairs for q in queries)), bool)
        for fold in np.unique(folds[np.concatenate(list(self.cells.values()))]):
            cells = {key: rows[folds[rows] != fold] for key, rows in self.cells.items()}
            training = replace(self, cells=cells)
            for calls, query, pairs in zip(is_case, queries, training.search(queries), strict=True):
                scores = voting.study_scores(training.votes(query, pairs))
                votes = voting.pair_votes(self.ranks, pairs)[folds == fold]
                for k in range(1, len(pairs) + 1):
                    decision = voting.decision_scores(votes[:, :k], scores[:, :k])
                    calls[folds == fold, k - 1] = decision > 0
        return [
            self._merit(calls[:, : query.n_pairs], query, cv)
            for calls, query in zip(is_case, queries, strict=True)
        ]

    def _rows(self, query: Query) -> list[list[Array]]:
        """Each group's controls and cases."""
        cells = list(self.cells.values())
        return [
            [np.concatenate([cells[cell] for cell in side]) for side in group]
            for group in query.groups
        ]

    def _folds(self, cv: int | Literal["loo"], seed: int) -> Array:
        """A study's folds depend on no other study, so that fits can share their scans."""
        folds = np.arange(len(self.ranks)) if self.patient is None else self.patient.copy()
        if cv == "loo":
            return folds
        for _, keys in groupby(self.cells, key=lambda key: key[0]):
            cells = [self.cells[key] for key in keys]
            rows = np.concatenate(cells)
            if self.patient is None or len(set(self.patient[rows])) == len(rows):
                for side, cell in enumerate(cells):
                    folds[cell] = np.random.default_rng([seed, side]).permutation(len(cell)) % cv
                continue
            sides = np.repeat(range(len(cells)), list(map(len, cells)))
            for fold, (_, held_out) in enumerate(
                stratified_folds(sides, cv, seed, self.patient[rows])
            ):
                folds[rows[held_out]] = fold
        return folds

    def _merit(self, is_case: Array, query: Query, cv: int | Literal["loo"]) -> Array:
        studies = self._rows(query)
        if cv == "loo":
            ((controls, cases),) = studies
            return np.asarray(np.vstack([~is_case[controls], is_case[cases]]).mean(axis=0))
        youden = [is_case[one].mean(axis=0) - is_case[zero].mean(axis=0) for zero, one in studies]
        return np.asarray(np.mean(youden, axis=0))
