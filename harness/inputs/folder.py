"""A folder of studies as a data source."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..core.outcome import TwoClasses
from ..core.study import Collection, Study, common_genes
from ..digests import file_digest
from ..errors import UserError, a_few, counted
from . import text
from .classes import settle_classes
from .labels import Descriptions, choose_labels, describe_samples, label_choices, label_counts
from .manifest import StudyFiles, find_studies
from .preparation import Prepared, prepare, respell
from .reading import read_gene_list, read_tables

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Cohort:
    """A prepared study whose labels are still text."""

    files: StudyFiles
    data: Prepared
    described: Descriptions
    samples_in_file: int

    def labels(self) -> list[str]:
        labels = choose_labels(self.described, self.files)
        return [labels[text.fold(sample)] for sample in self.data.samples]

    def facts(self) -> dict[str, Any]:
        files = self.files
        used = [path for path in (*files.file, files.labels, files.platform) if path is not None]
        hashes = {path.name: file_digest(path) for path in used}
        sizes = {"genes": len(self.data.genes), "samples_in_file": self.samples_in_file}
        return {"sha256": hashes, **sizes, "notes": self.data.notes}


def _each(items: Sequence[Item], work: Callable[[Item], Result]) -> list[Result]:
    """Report the problems of all the studies at once."""
    results, problems = [], []
    for item in items:
        try:
            results.append(work(item))
        except UserError as error:
            problems.append(str(error))
    if problems:
        raise UserError("\n".join(problems))
    return results


def _label_values(value: Any) -> tuple[str, ...] | None:
    if value is None:
        return None
    is_list = isinstance(value, Sequence) and not isinstance(value, str)
    return tuple(map(str, value if is_list else [value]))


class StudyFolder:
    """Real cohorts: `NAME.csv` and `NAME.labels.csv`, or whatever `studies.yaml` describes.

    `case` and `control` are labels, or lists of them. With just two labels, `case` is enough.
    `genes` is a file that lists the candidate genes, one to a line.
    """

    def __init__(
        self, path: str | Path, case: Any = None, control: Any = None, genes: str | None = None
    ) -> None:
        self.path = Path(str(path)).expanduser()
        self.case, self.control = _label_values(case), _label_values(control)
        self.genes = None if genes is None else Path(str(genes)).expanduser()

    def __call__(self, rng: np.random.Generator | None = None) -> Collection:
        return self._collection

    @cached_property
    def studies(self) -> list[StudyFiles]:
        """A study's own `case` and `control` come first, then the arguments, then the folder's."""
        given = {"case": self.case, "control": self.control}
        return find_studies(self.path, {key: v for key, v in given.items() if v is not None})

    def without_classes(self) -> Collection:
        """Every sample as a control, with the labels found in its study's notes: for inspection."""
        cohorts = self._read()
        for cohort in cohorts:
            cohort.data.notes.extend(label_choices(cohort.described))
        return self._collect([(cohort, [0] * len(cohort.data.samples)) for cohort in cohorts])

    @cached_property
    def _collection(self) -> Collection:
        cohorts = self._read()
        labels = _each(cohorts, Cohort.labels)
        classes = settle_classes([cohort.files for cohort in cohorts], labels)
        coded = []
        for cohort, found, own in zip(cohorts, labels, classes, strict=True):
            coded.append((cohort, own.codes(found)))
            if others := [label for label, c in zip(found, coded[-1][1], strict=True) if c is None]:
                cohort.data.notes.append(f"Left out the samples labelled {label_counts(others)}.")
            if len(own.case) > 1 or len(own.control) > 1:
                used = [label for label in found if label not in others]
                cohort.data.notes.append(f"Used the samples labelled {label_counts(used)}.")
        case = next(label for own in classes for label in own.case)
        control = next(label for own in classes for label in own.control)
        collection = self._collect(coded, outcome=TwoClasses(case, control))
        _refuse_copies_of_the_label(collection)
        return collection

    def _read(self) -> list[Cohort]:
        return _with_one_spelling(_each(self.studies, _read_cohort))

    def _collect(
        self, coded: Sequence[tuple[Cohort, Sequence[int | None]]], **class_names: Any
    ) -> Collection:
        cohorts = [cohort for cohort, _ in coded]
        genes, overlaps = self._candidates(cohorts), _overlaps(cohorts)
        studies = [_as_study(cohort, codes, genes) for cohort, codes in coded]
        preparation = {c.files.name: c.facts() | overlaps.get(c.files.name, {}) for c in cohorts}
        return Collection(studies, preparation=preparation, **class_names)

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


def _read_cohort(files: StudyFiles) -> Cohort:
    table, described = describe_samples(read_tables(files.file, files.sheet, files.decimal), files)
    known_ids = next(iter(described.values()))
    # A column that the labels do not list may be no sample at all, and must not sway the scale.
    listed = np.array([text.fold(sample) in known_ids for sample in table.rows])
    if not listed.all():
        others = [sample for sample, known in zip(table.rows, listed, strict=True) if not known]
        table.notes.append(f"Left out {counted(len(others), 'id')} with no label: {a_few(others)}.")
        rows = [sample for sample, known in zip(table.rows, listed, strict=True) if known]
        table = replace(table, values=table.values[listed], rows=rows)
    # Coded as numbers beside the genes, the labels would pass for a perfect gene.
    label_names = {"label", "class", text.fold(files.label_field or "label")}
    fields = set(map(text.fold, described))  # ESR1 may be both a field and a gene
    genes = [
        "" if key in label_names or (key in fields and len(np.unique(values)) <= 3) else gene
        for gene, key, values in zip(
            table.columns, map(str.casefold, table.columns), table.values.T, strict=True
        )
    ]
    return Cohort(files, prepare(replace(table, columns=genes), files), described, len(listed))


def _refuse_copies_of_the_label(collection: Collection) -> None:
    """No measurement has one value in all cases and another in all controls."""
    studies = [study for study in collection.studies if study.smaller_class >= 2]
    suspects = np.arange(len(collection.genes) if sum(map(len, studies)) >= 20 else 0)
    for study in studies:
        firsts = study.X[[study.y.argmin(), study.y.argmax()]]
        suspects = suspects[firsts[0, suspects] != firsts[1, suspects]]
        for sample, label in zip(study.X, study.y, strict=True):
            suspects = suspects[sample[suspects] == firsts[label, suspects]]
    if len(suspects):
        names = a_few(collection.genes[gene] for gene in suspects)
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


def _as_study(cohort: Cohort, codes: Sequence[int | None], genes: list[str]) -> Study:
    data = cohort.data
    values = data.values.take(pd.Index(data.genes).get_indexer(genes), axis=1)
    blank = np.isnan(values).all(axis=1)
    if blank.any():
        names = a_few(np.array(data.samples)[blank])
        data.notes.append(f"Left out samples with no values: {names}.")
    rows = [row for row, code in enumerate(codes) if code is not None and not blank[row]]
    if not rows:
        raise UserError(f"Study {cohort.files.name!r} has no case and no control with values.")
    # Sorted by id, so that no result depends on the order of a file's columns.
    rows.sort(key=lambda row: text.fold(data.samples[row]))
    samples = [data.samples[row] for row in rows]
    return Study(cohort.files.name, values[rows], np.array(codes)[rows], samples, genes)
