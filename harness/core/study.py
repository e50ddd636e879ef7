"""One cohort: its values, its outcomes and its clinical columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...methods.base import Array
from ...methods.folds import each_samples_patient
from ...methods.missing import fill_training_gaps
from ...methods.ranking import doubled_ranks
from ..digests import digest
from ..errors import UserError, a_few
from .labels import as_labels


def numbered(prefix: str, count: int) -> list[str]:
    width = len(str(count))  # padded, so that the order of the names is the order of the numbers
    return [f"{prefix}{number:0{width}}" for number in range(1, count + 1)]


def _names(given: Iterable[Any] | None, prefix: str, count: int) -> tuple[str, ...]:
    return tuple(numbered(prefix, count) if given is None else map(str, given))


def as_variable(column: pd.Series) -> pd.Series:
    """A clinical column as floats, or else as the texts of its categories."""
    if column.isna().all() or column.dtype.kind in "iuf":
        return column.astype(float)
    return column.astype(object).map(str, na_action="ignore")


def columns_of(X: Array, columns: Array) -> Array:
    """X itself if they are all of them, so it is only to be read."""
    return X if np.array_equal(columns, np.arange(X.shape[1])) else X.take(columns, axis=1)


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Study:
    """One cohort: its measurements, and what became of each sample.

    Parameters
    ----------
    name : str
    X : array or DataFrame of shape (samples, genes)
        NaN marks a missing value. Later changes to it do not reach the study.
    y : array of shape (samples,)
        1 for a case and 0 for a control; 0, 1, 2, ... for several classes; or `survival_labels`.
    samples, genes : lists of names, optional
        A DataFrame brings its own. Otherwise they are numbered.
    patients : list of shape (samples,), optional
        Whom each sample is from. One patient's samples stay together in every fold and bootstrap.
    clinical : DataFrame, optional
        A row for each sample, with what else is known of it. Only `covariates` reach a model.

    Examples
    --------
    >>> study = Study("A", [[7.1, 3.2], [6.4, 5.0]], y=[0, 1], genes=["ESR1", "TP53"])
    >>> study, study.samples
    (<Study 'A': 2 samples, 2 genes>, ('S1', 'S2'))
    """

    name: str
    X: Array
    y: Array
    samples: tuple[str, ...]
    genes: tuple[str, ...]
    patients: Array | None  # numbered from 0; None if no patient has two samples
    patient_ids: tuple[str, ...] | None  # if the patients were given by name
    clinical: pd.DataFrame | None

    def __init__(
        self,
        name: str,
        X: ArrayLike,
        y: ArrayLike,
        samples: Iterable[Any] | None = None,
        genes: Iterable[Any] | None = None,
        patients: Iterable[Any] | None = None,
        clinical: pd.DataFrame | None = None,
    ) -> None:
        if isinstance(X, pd.DataFrame):
            samples = X.index if samples is None else samples
            genes = X.columns if genes is None else genes
        is_frozen = isinstance(X, np.ndarray) and X.flags.owndata and not X.flags.writeable
        try:
            values = np.array(X, np.float64, order="C", copy=None if is_frozen else True)
            labels = as_labels(y)
        except UserError as error:
            raise UserError(f"Study {name!r}: {error}") from None
        if values.ndim != 2 or values.size == 0 or labels.shape != (len(values),):
            raise UserError(
                f"Study {name!r} needs X of shape (samples, genes) and a label for each sample; "
                f"X is {values.shape} and y is {labels.shape}."
            )
        if np.isinf(values).any():
            raise UserError(f"Study {name!r} has infinite values.")
        values.flags.writeable = labels.flags.writeable = False
        ids = {
            "samples": _names(samples, "S", len(values)),
            "genes": _names(genes, "G", values.shape[1]),
        }
        for (kind, names), count in zip(ids.items(), values.shape, strict=True):
            if len(names) != count:
                raise UserError(f"Study {name!r} has {count} {kind} and {len(names)} names.")
            if len(set(names)) != count:
                raise UserError(f"Study {name!r} repeats {kind}: {a_few(repeated(names))}.")
        if clinical is not None and len(clinical) != len(values):
            raise UserError(f"Study {name!r} needs a clinical row for each of its samples.")
        given = None if patients is None else tuple(patients)
        is_named = given is not None and all(isinstance(patient, str) for patient in given)
        self.__dict__.update(
            ids,
            name=str(name),
            X=values,
            y=labels,
            patients=_patient_numbers(name, given, len(values)),
            patient_ids=given if is_named else None,
            clinical=clinical,
        )

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        return f"<Study {self.name!r}: {len(self):,} samples, {len(self.genes):,} genes>"

    @cached_property
    def digest(self) -> str:
        names = "\0".join(self.samples), "\0".join(self.genes)
        patients = [] if self.patients is None else [self.patients]
        return digest(self.name, self.X, self.y, *names, *patients)

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.X.min()))

    def doubled_ranks(self, columns: Array, keep: bool = True) -> Array:
        """Twice the ranks of these genes among themselves, with gaps filled as for training.

        The last answer is kept, since fit after fit asks about the same genes.
        """
        if (origin := self.__dict__.get("_with_other_labels")) is not None:
            return np.asarray(origin.doubled_ranks(columns, keep))
        kept_columns, ranks = self.__dict__.get("_ranked", ((), None))
        if not np.array_equal(kept_columns, columns):
            ranks = doubled_ranks(fill_training_gaps(columns_of(self.X, columns)))
            if keep:
                self.__dict__["_ranked"] = columns.copy(), ranks
        return np.asarray(ranks)

    @property
    def patient_numbers(self) -> Array:
        """`patients`, with each sample a patient of its own where that is None."""
        return each_samples_patient(self.patients, len(self))

    def first_samples(self, strata: Array) -> Array:
        """The rows of each patient's first sample in each stratum."""
        if self.patients is None:
            return np.arange(len(self))
        pairs = np.column_stack([self.patients, strata])
        return np.sort(np.unique(pairs, axis=0, return_index=True)[1])

    def subset(self, rows: Array) -> "Study":
        samples = np.array(self.samples, object)[rows]
        patients = None if self._patients is None else self._patients[rows]
        clinical = None if self.clinical is None else self.clinical.iloc[rows]
        return Study(self.name, self.X[rows], self.y[rows], samples, self.genes, patients, clinical)

    def resampled(self, rows: Array) -> "Study":
        """The copies of a sample are one patient, so that no fold tests on what it trained on."""
        return _Resampled(self, rows)

    def with_genes(self, genes: Sequence[str]) -> "Study":
        if tuple(genes) == self.genes:
            return self
        return self.with_values(self.X.take(pd.Index(self.genes).get_indexer(genes), axis=1), genes)

    def with_values(self, X: Array, genes: Sequence[str]) -> "Study":
        return Study(self.name, X, self.y, self.samples, genes, self._patients, self.clinical)

    def with_clinical(self, clinical: pd.DataFrame) -> "Study":
        return Study(self.name, self.X, self.y, self.samples, self.genes, self._patients, clinical)

    def clinical_table(self, columns: Sequence[str]) -> pd.DataFrame:
        """Some clinical columns, of numbers or of text. One that the study lacks is all gaps."""
        known = pd.DataFrame(index=self.samples) if self.clinical is None else self.clinical
        return pd.DataFrame(
            {name: as_variable(each) for name, each in known.reindex(columns=columns).items()},
            known.index,
        )

    def clinical_values(self, columns: Sequence[str]) -> dict[str, list[float | str | None]]:
        """`clinical_table` as plain data."""
        table = self.clinical_table(columns)
        return dict(table.astype(object).where(table.notna(), None).to_dict("list"))

    def with_labels(self, y: Array) -> "Study":
        """It shares this study's values, and the ranks that are kept of them."""
        study = Study(self.name, self.X, y, self.samples, self.genes, self._patients, self.clinical)
        study.__dict__["_with_other_labels"] = self
        return study

    def with_patients(self, patients: Iterable[Any]) -> "Study":
        return Study(self.name, self.X, self.y, self.samples, self.genes, patients, self.clinical)

    @property
    def _patients(self) -> Array | None:
        return self.patients if self.patient_ids is None else np.array(self.patient_ids, object)


class _Resampled(Study):
    """Its values are copied only if a method asks for more than their ranks."""

    def __init__(self, origin: Study, rows: Array) -> None:
        patients = origin.patient_numbers[rows]
        self.__dict__.update(
            _drawn=(origin, rows),
            name=origin.name,
            y=origin.y[rows],
            samples=_names(None, "S", len(rows)),
            genes=origin.genes,
            patients=_patient_numbers(origin.name, patients, len(rows)),
            patient_ids=None,
            clinical=None,
        )

    @cached_property
    def X(self) -> Array:  # noqa: N802
        origin, rows = self.__dict__["_drawn"]
        (values := origin.X[rows]).flags.writeable = False
        return np.asarray(values)

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.__dict__["_drawn"][0].has_gaps) and bool(np.isnan(self.X.min()))

    def doubled_ranks(self, columns: Array, keep: bool = True) -> Array:
        origin, rows = self.__dict__["_drawn"]
        if self.has_gaps:  # They are filled from the samples that were drawn.
            return super().doubled_ranks(columns, keep)
        return np.asarray(origin.doubled_ranks(columns)[rows])


def _patient_numbers(study: str, patients: Iterable[Any] | None, n_samples: int) -> Array | None:
    if patients is None:
        return None
    numbers, distinct = pd.factorize(np.array(list(patients), object))
    if len(numbers) != n_samples or (numbers < 0).any():
        raise UserError(f"Study {study!r} needs a patient for each of its {n_samples} samples.")
    return None if len(distinct) == n_samples else np.asarray(numbers, np.int64)
