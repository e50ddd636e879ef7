"""Prepared studies, and how they become one collection."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..core.collection import Collection, Preparation, common_genes
from ..core.outcome import Outcome
from ..core.study import Study, repeated
from ..errors import UserError, a_few, counted
from ..formats import text
from .clinical.class_coding import Coded
from .genes.gene_table import HOW_TO_GET_ONE
from .genes.naming import with_one_spelling
from .log_values import Prepared


@dataclass(frozen=True)
class Cohort:
    """A prepared study, before it is cut to the samples with an outcome and the common genes."""

    name: str
    data: Prepared
    coded: Coded
    patients: list[str] | None
    clinical: pd.DataFrame
    notes: list[str]
    facts: Preparation

    def with_genes(self, genes: list[str]) -> "Cohort":
        return replace(self, data=replace(self.data, genes=genes))

    def as_study(self, genes: Sequence[str]) -> tuple[Study, Preparation]:
        """The study, and what was done to it."""
        data, notes = self.data, [*self.data.notes, *self.notes]
        columns = pd.Index(data.genes).get_indexer(genes)
        is_blank = np.isnan(data.values[:, columns[0]])
        is_blank[is_blank] = np.isnan(data.values[is_blank][:, columns]).all(axis=1)
        if blank := np.array(data.samples)[is_blank].tolist():
            notes.append(f"Left out samples with no values: {a_few(blank)}.")
        # Sorted by id, so that no result depends on the order of a file's columns.
        rows = np.flatnonzero(self.coded.known & ~is_blank).tolist()
        rows.sort(key=lambda row: text.fold(data.samples[row]))
        if not rows:
            raise UserError(f"Study {self.name!r} has no sample with both an outcome and values.")
        values: Array = np.empty((len(rows), len(genes)))
        for sample, row in zip(values, rows, strict=True):
            data.values[row].take(columns, out=sample, mode="wrap")
        values.flags.writeable = False  # so that the study need not copy them
        samples = [data.samples[row] for row in rows]
        patients = self.patients and [self.patients[row] for row in rows]
        study = Study(
            self.name,
            values,
            self.coded.y[rows],
            samples,
            genes,
            patients,
            self.clinical.iloc[rows],
        )
        others, lost = None, np.setdiff1d(np.arange(len(data.genes)), columns)
        if len(lost):
            names = [data.genes[column] for column in lost]
            others = pd.DataFrame(
                data.values[np.ix_(np.array(rows), lost)], samples, names, copy=False
            )
        sha256 = _by_file_name(data.digests)
        return study, replace(self.facts, sha256=sha256, notes=notes, other_genes=others)


def _by_file_name(digests: dict[Path, str]) -> dict[str, str]:
    """Files of one name, such as Salmon's, are told apart by their folders."""
    alike = repeated(path.name for path in digests)
    return {
        f"{path.parent.name}/{path.name}" if path.name in alike else path.name: digest
        for path, digest in digests.items()
    }


def spelled_alike(cohorts: list[Cohort]) -> list[Cohort]:
    spelled = with_one_spelling([cohort.data.genes for cohort in cohorts])
    return list(map(Cohort.with_genes, cohorts, spelled))


def over_common_genes(cohorts: list[Cohort]) -> tuple[list[Cohort], list[str]]:
    """The cohorts, with notes on the genes that each one loses, and the genes of them all."""
    spelled = [cohort.data.genes for cohort in cohorts]
    genes = common_genes({str(number): own for number, own in enumerate(spelled)})
    # A handful of ids can agree by accident, as numbers or as dates.
    if len(genes) < max(2, min(map(len, spelled)) / 200):
        ids = "".join(f"\n  {c.name}: {a_few(c.data.genes, 4)}" for c in cohorts)
        raise UserError(
            f"The studies have {counted(len(genes), 'gene')} in common. {HOW_TO_GET_ONE} For "
            f"probes, name a table that maps them as `platform` in studies.yaml.{ids}"
        )
    if len(cohorts) == 1:
        return cohorts, genes
    counts = Counter(gene for own in spelled for gene in own)
    all_but_one = {gene for gene, count in counts.items() if count == len(cohorts) - 1}
    noted = []
    for cohort in cohorts:
        lacked, notes = sorted(all_but_one.difference(cohort.data.genes)), []
        if lost := [gene for gene in cohort.data.genes if counts[gene] < len(cohorts)]:
            count = counted(len(lost), "gene")
            notes.append(f"Loses {count} that another study lacks: {a_few(lost, 4)}.")
        if lacked and len(cohorts) > 2:
            notes.append(
                f"Only this study lacks {counted(len(lacked), 'gene')}: {a_few(lacked, 4)}."
            )
        facts = replace(
            cohort.facts, common_genes=len(genes), common_genes_without=len(genes) + len(lacked)
        )
        noted.append(replace(cohort, notes=cohort.notes + notes, facts=facts))
    return noted, genes


def collect(cohorts: list[Cohort], genes: list[str], outcome: Outcome) -> Collection:
    """This empties `cohorts`, so that the values are not held twice."""
    built = [cohorts.pop(0).as_study(genes) for _ in range(len(cohorts))]
    preparation = {study.name: facts for study, facts in built}
    return Collection([study for study, _ in built], None, outcome, preparation)
