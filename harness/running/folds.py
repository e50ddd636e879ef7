"""Ways to hold samples out of a model's own training studies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...methods.base import Array
from ...methods.folds import fold_limit, stratified_folds
from ..core.outcome import Outcome
from ..core.study import Study
from ..digests import generator_from

_LEAST_FOR_FOLDS = 3
FOLDS_IN_A_LONE_STUDY = 5


class Fold(NamedTuple):
    train: Sequence[Study]
    tests: Sequence[Study]
    rows: Array | None = None  # where the test lies in its study, if it is only a part


def can_cross_validate(study: Study, outcome: Outcome) -> bool:
    return _patients_for_folds(study, outcome) >= _LEAST_FOR_FOLDS


def _patients_for_folds(study: Study, outcome: Outcome) -> int:
    """The number of patients in the class that limits training, or with an event."""
    return outcome.training_size(study.y[study.first_samples(outcome.strata(study.y))])


def folds_within(study: Study, outcome: Outcome, n_folds: int, seed: int) -> list[Fold]:
    """Parts of one study. Every training fold keeps two patients of each class."""
    if _patients_for_folds(study, outcome) == _LEAST_FOR_FOLDS:
        n_folds = _LEAST_FOR_FOLDS
    strata = outcome.strata(study.y)
    if fold_limit(strata, study.patients) < _LEAST_FOR_FOLDS:
        strata = np.zeros_like(strata)  # hardly any time is censored
    return [
        Fold([study.subset(learning)], [study.subset(rows)], rows)
        for learning, rows in stratified_folds(strata, n_folds, seed, study.patients)
    ]


def held_out_folds(
    studies: Sequence[Study], outcome: Outcome, seed: int, most_folds: int | None = None
) -> list[Fold]:
    """Leave out each study, or each of `most_folds` groups. A lone study is cross-validated."""
    if len(studies) > 1:
        n_folds = min(len(studies), most_folds or len(studies))
        groups = [studies[start::n_folds] for start in range(n_folds)]
        return [Fold([s for s in studies if s not in group], group) for group in groups]
    (study,) = studies
    if not can_cross_validate(study, outcome):
        return []
    return folds_within(study, outcome, FOLDS_IN_A_LONE_STUDY, seed)


def set_aside(
    study: Study, outcome: Outcome, share: float, seed: int
) -> tuple[Study, Study | None]:
    """Set a stratified share of the patients aside, the same for every method.

    Two of each class stay.
    """
    rng, strata = generator_from(seed, study.name), outcome.strata(study.y)
    patients = study.patient_numbers
    first_samples = np.unique(patients, return_index=True)[1]
    aside = np.zeros(len(study), bool)
    for stratum in np.unique(strata):
        members = rng.permutation(np.flatnonzero(strata[first_samples] == stratum))
        count = max(min(round(share * len(members)), len(members) - 2), 0)
        aside |= np.isin(patients, members[:count])
    return study.subset(~aside), study.subset(aside) if aside.any() else None
