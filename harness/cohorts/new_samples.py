"""Files of new samples, read against the genes of a signature."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..errors import UserError, a_few
from ..formats import text
from ..formats.reading import read_tables
from ..formats.settings import StudyFiles, only_file
from ..formats.table import RawTable
from .clinical.columns import clinical_table
from .clinical.covariates import without_covariates
from .clinical.orientation import oriented, sides, with_sample_ids
from .clinical.sample_sheet import LabelFile
from .genes.annotation import without_annotation, without_footers
from .genes.gene_table import is_gene_table
from .genes.naming import Annotations, Naming, respell, spelling_key
from .log_values import Prepared, prepare


@dataclass(frozen=True)
class NewSamples:
    """Prepared values of the genes that were asked for, in their order."""

    X: Array  # (samples, genes), NaN where there is no value
    absent: list[str]  # the genes that the files do not even list
    whole: Prepared  # every gene of the files, with the samples' ids and the notes
    clinical: pd.DataFrame | None = None  # if `covariates` were asked for

    @property
    def samples(self) -> list[str]:
        return self.whole.samples

    @property
    def notes(self) -> list[str]:
        """How they were read, but for the orientation and the ids, which the calls show."""
        plain = ("samples_in", "sample_column", "gene_column")
        decisions = [
            d
            for d in self.whole.decisions
            if d.key not in plain
            or d.value == "long"
            or (d.key, d.basis) == ("gene_column", "known")
        ]
        return [*(each.evidence for each in decisions), *self.whole.notes]


def read_new_samples(
    files: StudyFiles,
    genes: Sequence[str],
    folders: Sequence[Path] = (),
    table: RawTable | None = None,
) -> NewSamples:
    """Read samples that need no labels. A sample's genes have one order alone and in a cohort.

    The genes tell which way round the table is, and which of its columns has the ids. Unless
    `files` names a gene table, one is looked for beside the files and then in `folders`. A
    `table` that is in memory takes the place of the files.
    """
    files = with_gene_table(files, folders if table else [files.file[0].parent, *folders])
    table, annotations = table or read_tables(files, set(map(text.fold, genes))), Annotations()
    readings, problems = [], []
    for side in sides(table, files):
        turned = oriented(table, side, files, "the other side has the signature's genes")
        try:
            readings.append((turned, naming_for(genes, turned, files, annotations)[1]))
        except UserError as error:  # the platform lists none of this side's ids
            problems.append(error)
    if not readings:
        raise problems[0]
    table, n_genes = max(readings, key=lambda reading: reading[1])
    if n_genes and [reading[1] for reading in readings].count(n_genes) > 1:
        raise UserError(f"{files.file[0]}: genes name both rows and columns. Give --samples-in.")
    if not n_genes:
        raise UserError(
            f"{files.file[0]} has none of the signature's genes, such as {a_few(genes[:3])}; its "
            f"ids are like {a_few(table.columns, 3)}. If those are probes, give --platform; if "
            "they are ids of another kind, --gene-table with NCBI's gene_info or HGNC's table."
        )
    table = without_covariates(without_footers(without_annotation(table, files)), files, set(genes))
    naming = naming_for(genes, table, files, annotations)[0]
    prepared = prepare(table := with_sample_ids(table, files), files, naming)
    new = select_genes(prepared, genes, annotations.current_names(genes, files.gene_table))
    if not files.covariates:
        return new
    for path in files.labels:
        with text.naming(path):
            fields = LabelFile.read(path).join(table, replace(files, samples_in="rows"))[1]
        table = replace(table, row_fields=table.row_fields | fields)
    return replace(new, clinical=clinical_table(table, files).reindex(new.samples))


def with_gene_table(files: StudyFiles, folders: Sequence[Path]) -> StudyFiles:
    for folder in folders if files.gene_table is None else ():
        paths = sorted(filter(is_gene_table, folder.glob("[!.]*")))
        if tables := [path for path in paths if path not in files.paths]:
            return replace(files, gene_table=only_file(tables, "the gene table"))
    return files


def naming_for(
    genes: Sequence[str], table: RawTable, files: StudyFiles, annotations: Annotations
) -> tuple[Naming, int]:
    """The naming of a table's genes that finds most of these, and how many it finds."""
    current = annotations.current_names(genes, files.gene_table)
    wanted = [{spelling_key(a), spelling_key(b)} for a, b in zip(genes, current, strict=True)]
    counts: list[tuple[Naming, int]] = []
    usual = annotations.usual_naming(table, files, set(genes))
    for naming in itertools.chain([usual], annotations.other_namings(table, files, set(genes))):
        keys = naming.keys
        counts.append((naming, sum(not keys.isdisjoint(names) for names in wanted)))
        if counts[-1][1] == len(genes):
            break
    return max(counts, key=lambda count: count[1])


def gene_positions(genes: Sequence[str], current: Sequence[str], listed: Sequence[str]) -> Array:
    """Each gene under its own name if that is listed, else under its current one, else at -1."""
    as_given, as_current = (
        pd.Index(listed).get_indexer(respell(names, listed)) for names in (genes, current)
    )
    return np.asarray(np.where(as_given >= 0, as_given, as_current))


def select_genes(prepared: Prepared, genes: Sequence[str], current: Sequence[str]) -> NewSamples:
    columns = gene_positions(genes, current, [*prepared.genes, *sorted(prepared.unmeasured)])
    # A listed gene with no value is a gap, so that one sample alone fares as in a cohort.
    has_values = (columns >= 0) & (columns < len(prepared.genes))
    X = np.full((len(prepared.samples), len(genes)), np.nan)
    X[:, has_values] = prepared.values[:, columns[has_values]]
    absent = [gene for gene, column in zip(genes, columns, strict=True) if column < 0]
    return NewSamples(X, absent, prepared)
