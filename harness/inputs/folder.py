"""A folder of studies as a data source."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..core.outcome import Outcome, Survival, TwoClasses
from ..core.study import Collection, Study, common_genes, repeated
from ..errors import UserError, a_few, counted
from . import text
from .classes import Coded, Labelled, code_classes
from .fields import Described, label_choices
from .labels import describe_samples
from .manifest import Manifest, read_manifest
from .preparation import Prepared, prepare, respell
from .reading import read_gene_list, read_tables
from .settings import StudyFiles
from .survival import code_survival

Item = TypeVar("Item", StudyFiles, Described)
Result = TypeVar("Result")


@dataclass(frozen=True)
class Cohort:
    """A prepared study, before it is cut to the samples with an outcome and the common genes."""

    described: Described
    data: Prepared
    coded: Coded

    @property
    def files(self) -> StudyFiles:
        return self.described.files

    def as_study(self, genes: list[str]) -> tuple[Study, dict[str, Any]]:
        """The study, and what was done to it."""
        data, name = self.data, self.files.name
        patients, patient_notes = self.described.patients()
        notes = [*data.notes, *self.coded.notes, *patient_notes]
        values = data.values.take(pd.Index(data.genes).get_indexer(genes), axis=1)
        if (blank := np.isnan(values).all(axis=1)).any():
            notes.append(
                f"Left out samples with no values: {a_few(np.array(data.samples)[blank])}."
            )
        # Sorted by id, so that no result depends on the order of a file's columns.
        rows = np.flatnonzero(self.coded.known & ~blank).tolist()
        rows.sort(key=lambda row: text.fold(data.samples[row]))
        if not rows:
            raise UserError(f"Study {name!r} has no sample with both an outcome and values.")
        samples = [data.samples[row] for row in rows]
        patients = patients and [patients[row] for row in rows]
        facts = {
            "sha256": _by_file_name(data.digests),
            "genes": len(data.genes),
            "samples_in_file": self.described.samples_in_file,
            "notes": notes,
        }
        return Study(name, values[rows], self.coded.y[rows], samples, genes, patients), facts


def _by_file_name(digests: dict[Path, str]) -> dict[str, str]:
    """Files of one name, such as Salmon's, are told apart by their folders."""
    alike = repeated(path.name for path in digests)
    return {
        f"{path.parent.name}/{path.name}" if path.name in alike else path.name: digest
        for path, digest in digests.items()
    }


class StudyFolder:
    """Real cohorts: `NAME.csv` and `NAME.labels.csv`, or whatever `studies.yaml` describes.

    Calling it reads the folder, once, and returns a `Collection`.

    Parameters
    ----------
    path : str or Path
    case, control : a label or a list of labels, optional
        With just two labels, `case` is enough. `control="rest"` means all the other labels.
    genes : str or Path, optional
        A file that lists the candidate genes, one to a line.
    classes : list of three or more labels, or a dict from each class to its labels, optional
    time, event : str, optional
        The columns of a survival outcome. Of a list of times, each sample's first one counts.
    event_value : a value or a list of values, optional
        What `event` holds when the event happened, if its coding is not a usual one.
    """

    def __init__(
        self,
        path: str | Path,
        case: Any = None,
        control: Any = None,
        genes: str | Path | None = None,
        classes: Any = None,
        time: Any = None,
        event: str | None = None,
        event_value: Any = None,
    ) -> None:
        self.path = Path(str(path)).expanduser()
        self.genes = None if genes is None else Path(str(genes)).expanduser()
        self._arguments = {"case": case, "control": control, "classes": classes}
        self._arguments |= {"time": time, "event": event, "event_value": event_value}

    def __call__(self, rng: np.random.Generator | None = None) -> Collection:
        return self._collection

    @cached_property
    def _manifest(self) -> Manifest:
        return read_manifest(self.path, self._arguments)

    @property
    def studies(self) -> list[StudyFiles]:
        return self._manifest.studies

    @property
    def has_outcome(self) -> bool:
        """Whether the arguments and `studies.yaml` say what to predict in every study."""
        return self._is_survival or all(f.case is not None or f.classes for f in self.studies)

    @property
    def _is_survival(self) -> bool:
        return any(files.time or files.event for files in self.studies)

    def without_classes(self) -> Collection:
        """Every sample as a control, with the labels found in its study's notes: for inspection."""
        studies, coded = self._describe(), []
        for study in studies:
            zeros = np.zeros(len(study.table.rows), int)
            coded.append(Coded(zeros, zeros == 0, label_choices(study.table.row_fields)))
        return self._collect(studies, coded, TwoClasses())

    @cached_property
    def _collection(self) -> Collection:
        studies = self._describe()
        outcome: Outcome = Survival()
        if self._is_survival:
            coded = self._each(studies, code_survival)
        else:
            labelled = self._each(studies, lambda study: Labelled(study.files, study.labels()))
            with self._discreet(self.studies):
                outcome, coded = code_classes(labelled, self._manifest.shared)
        return self._collect(studies, coded, outcome)

    def _discreet(self, studies: Sequence[StudyFiles]) -> AbstractContextManager[None]:
        words = [word for f in studies for word in (f.name, *f.class_labels, *f.field_names)]
        return text.discreet(self.path, [path for f in studies for path in f.paths], words)

    def _each(self, studies: Sequence[Item], work: Callable[[Item], Result]) -> list[Result]:
        """Report the problems of all the studies at once."""
        results, problems = [], []
        for study in studies:
            try:
                with self._discreet([study if isinstance(study, StudyFiles) else study.files]):
                    results.append(work(study))
            except UserError as error:
                problems.append(str(error))
        if problems:
            raise UserError("\n".join(problems))
        return results

    def _describe(self) -> list[Described]:
        tables = self._each(self.studies, lambda files: describe_samples(read_tables(files), files))
        _check_exclusions(self._each(tables, Described.excluded))
        parts = self._each(tables, lambda table: table.without_excluded().by_study())
        studies = [study for studies in parts for study in studies if study.table.rows]
        if not studies:
            raise UserError("`exclude` leaves no sample.")
        return studies

    def _collect(
        self, studies: list[Described], coded: list[Coded], outcome: Outcome
    ) -> Collection:
        prepared = self._each(studies, lambda study: prepare(study.table, study.files))
        cohorts = _with_one_spelling(list(map(Cohort, studies, prepared, coded)))
        with self._discreet(self.studies):
            genes, overlaps = self._candidates(cohorts), _overlaps(cohorts)
            built = [cohort.as_study(genes) for cohort in cohorts]
            preparation = {s.name: facts | overlaps.get(s.name, {}) for s, facts in built}
            collection = Collection([study for study, _ in built], None, outcome, preparation)
            _refuse_copies_of_the_outcome(collection)
        return collection

    def _candidates(self, cohorts: list[Cohort]) -> list[str]:
        genes = common_genes({cohort.files.name: cohort.data.genes for cohort in cohorts})
        # A handful of ids can agree by accident, as numbers or as dates.
        if len(genes) < max(2, min(len(cohort.data.genes) for cohort in cohorts) / 200):
            ids = "".join(f"\n  {c.files.name}: {a_few(c.data.genes, 4)}" for c in cohorts)
            raise UserError(
                f"The studies have {counted(len(genes), 'gene')} in common. Their ids must be of "
                f"one kind; in studies.yaml, `gene_column` names another column of ids, and "
                f"`platform` a table that maps them.{ids}"
            )
        if self.genes is None:
            return genes
        listed = read_gene_list(self.genes)
        candidates = sorted(set(genes) & set(respell(sorted(set(listed)), genes)))
        if len(candidates) < 2:
            raise UserError(
                f"{self.genes}: under two of its genes ({a_few(listed, 3)}) are among those common "
                f"to the studies ({a_few(genes, 3)})."
            )
        return candidates


def _check_exclusions(exclusions: list[dict[tuple[str, str], list[int]]]) -> None:
    """A misspelled id would leave its sample in."""
    used = {entry for rows_of in exclusions for entry, rows in rows_of.items() if rows}
    if unused := sorted({entry for rows_of in exclusions for entry in rows_of} - used):
        names = a_few(f"{field}: {value}" if field else value for field, value in unused)
        raise UserError(f"`exclude` in studies.yaml names {names}, which no labelled sample has.")


def _refuse_copies_of_the_outcome(collection: Collection) -> None:
    """No measurement has just one value in each class, or equals the survival time."""
    strata = {study.name: collection.outcome.strata(study.y) for study in collection.studies}
    studies = [s for s in collection.studies if (np.bincount(strata[s.name]) >= 2).sum() >= 2]
    if sum(map(len, studies)) < 20:
        return
    as_class = as_time = np.arange(len(collection.genes))
    for study in studies:
        _, firsts, classes = np.unique(strata[study.name], return_index=True, return_inverse=True)
        as_class = as_class[np.ptp(study.X[firsts][:, as_class], axis=0) > 0]
        for sample, first in zip(study.X, firsts[classes], strict=True):
            as_class = as_class[sample[as_class] == study.X[first, as_class]]
        if isinstance(collection.outcome, Survival):
            times = study.y["time"]
            in_order = study.X[np.argsort(times)][:, as_time]
            steps = np.sign(np.diff(in_order, axis=0))
            as_time = as_time[(steps == np.sign(np.diff(np.sort(times)))[:, None]).all(axis=0)]
    suspects = {*as_class, *(as_time if isinstance(collection.outcome, Survival) else ())}
    if suspects:
        names = a_few(collection.genes[gene] for gene in sorted(suspects))
        raise UserError(f"{names} is the label itself, among the genes. Remove it from the files.")


def _with_one_spelling(cohorts: list[Cohort]) -> list[Cohort]:
    """Where studies write a gene in different letter case, the commonest spelling stands."""
    counts = Counter(gene for cohort in cohorts for gene in cohort.data.genes)
    by_merit = sorted(counts, key=lambda gene: (-counts[gene], gene), reverse=True)
    spellings = list({gene.casefold(): gene for gene in by_merit}.values())
    if len(spellings) == len(counts):
        return cohorts
    distinct = {
        gene
        for cohort in cohorts
        for gene, count in Counter(map(str.casefold, cohort.data.genes)).items()
        if count > 1
    }
    spellings = [gene for gene in spellings if gene.casefold() not in distinct]
    return [
        replace(c, data=replace(c.data, genes=respell(c.data.genes, spellings))) for c in cohorts
    ]


def _overlaps(cohorts: list[Cohort]) -> dict[str, dict[str, int]]:
    """How many genes the studies share, with each one and without it."""
    if len(cohorts) == 1:
        return {}
    counts = Counter(gene for cohort in cohorts for gene in cohort.data.genes)
    everywhere = sum(count == len(cohorts) for count in counts.values())
    all_but_one = {gene for gene, count in counts.items() if count == len(cohorts) - 1}
    return {
        cohort.files.name: {
            "common_genes": everywhere,
            "common_genes_without": everywhere + len(all_but_one - set(cohort.data.genes)),
        }
        for cohort in cohorts
    }
