"""Folds for cross-validation that keep classes in proportion and patients together."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from .base import Array


def each_samples_patient(patient: ArrayLike | None, n_samples: int) -> Array:
    """With no patients given, every sample is from another."""
    return np.arange(n_samples) if patient is None else np.asarray(patient)


def patients_in_each(strata: Array, patient: Array | None) -> Array:
    """How many patients have a sample in each stratum that occurs."""
    if patient is not None:
        patient_numbers = np.unique(patient, return_inverse=True)[1]
        strata = np.unique(np.column_stack([strata, patient_numbers]), axis=0)[:, 0]
    return np.unique(strata, return_counts=True)[1]


def fold_limit(strata: Array, patient: Array | None) -> int:
    """The patients in the smaller class, or with over two classes, in the second largest."""
    return int(np.sort(patients_in_each(strata, patient))[-2:].min())


def stratified_folds(
    strata: Array, n_folds: int, seed: int, patient: Array | None = None
) -> list[tuple[Array, Array]]:
    """(training rows, held-out rows) of each fold. There are fewer if a class has few patients."""
    n_folds = min(n_folds, fold_limit(strata, patient))
    if n_folds < 2:
        raise ValueError("Folds need 2 patients in each class; one class has 1 sample or patient.")
    kind = StratifiedKFold if patient is None else StratifiedGroupKFold
    splitter = kind(n_folds, shuffle=True, random_state=seed)
    return [fold for fold in splitter.split(strata, strata, patient) if len(fold[1])]


class WithinStudyFolds(BaseEstimator):
    """Folds that each take a share of every class of every study, and keep patients together.

    Plain folds can leave a study with one class, on which no meta-analysis can be done. A class too
    small to spare a fold's share and keep two patients is never held out.
    """

    __metadata_request__split: ClassVar[dict[str, bool]] = {"study": True, "patient": True}

    def __init__(self, n_splits: int = 5, random_state: int = 0) -> None:
        self.n_splits = n_splits
        self.random_state = random_state

    def get_n_splits(self, *data: Any, **metadata: Any) -> int:
        return self.n_splits

    def split(
        self, X: Array, y: Array, study: Array | None = None, patient: Array | None = None
    ) -> Iterator[tuple[Array, Array]]:
        cells, patients = _cells(y, study), each_samples_patient(patient, len(y))
        sizes = patients_in_each(cells, patients)
        is_too_small = sizes - np.ceil(sizes / self.n_splits) < 2
        rows = np.flatnonzero(~np.isin(patients, patients[is_too_small[cells]]))
        return self._deal(rows, cells, patients)

    def partition(
        self, y: Array, study: Array | None, patient: Array | None
    ) -> list[tuple[Array, Array]]:
        """Folds that hold out every sample, as `cross_val_predict` requires."""
        rows = np.arange(len(y))
        return list(self._deal(rows, _cells(y, study), each_samples_patient(patient, len(y))))

    def _deal(self, rows: Array, cells: Array, patients: Array) -> Iterator[tuple[Array, Array]]:
        if len(set(patients[rows])) < self.n_splits:
            raise ValueError(f"The studies are too small for {self.n_splits} folds.")
        # Patients are dealt round the folds, one class of one study after another.
        rows = np.random.default_rng(self.random_state).permutation(rows)
        dealt = dict.fromkeys(patients[rows[np.argsort(cells[rows], kind="stable")]].tolist())
        fold_of = {name: position % self.n_splits for position, name in enumerate(dealt)}
        folds = np.array([fold_of.get(name, -1) for name in patients.tolist()])
        for fold in range(self.n_splits):
            yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def _cells(y: ArrayLike, study: Array | None) -> Array:
    """A number for each class of each study. For survival, the events stand for the classes."""
    labels = np.asarray(y)
    classes = labels[labels.dtype.names[0]] if labels.dtype.names else labels
    columns = [classes, np.zeros(len(labels)) if study is None else study]
    codes = np.transpose([np.unique(column, return_inverse=True)[1] for column in columns])
    return np.unique(codes, axis=0, return_inverse=True)[1].ravel()
