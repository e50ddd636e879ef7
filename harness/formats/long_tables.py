"""Tables with a row for each sample and gene, as instruments for qPCR and proteins export them."""

from collections.abc import Set
from dataclasses import replace

import numpy as np
import pandas as pd

from .. import limits
from ..core.decisions import Basis, Decision, Setting, refuse_doubts
from ..errors import UserError, counted, unknown
from . import text
from .layouts import MEASURES
from .long_keys import MOST_REPLICATES, Key, are_ids, keys_of, role, samples_and_genes
from .settings import StudyFiles
from .table import Fields, RawTable, find_name
from .wells import UNDETECTED, is_undetected, without_failed_wells

_MOST_COLUMNS = 100
_FEW_MEASURES = 3
# Beside one of these, other columns that vary are its errors and checks, and no rival measures.
_MAIN_MEASURES = [
    name for name, scale in MEASURES.items() if scale in ("ct", "log") or name == "value"
]
# Wells that measure no sample, or that the operator struck out.
_UNUSED = {"task": "ntc|standard", "content": "ntc|std", "omit": "true"}


def widened(table: RawTable, files: StudyFiles, known: Set[str]) -> RawTable:
    """A long table with a row for each sample, and replicates averaged. Any other as it is."""
    is_stated = files.samples_in == "long"
    if not is_stated and (files.samples_in or not _may_be_long(table, known)):
        return table
    used = _without_unused_wells(table)
    keys, numbers = keys_of(used, files), list(map(Key.of, used.columns, used.values.T))
    if (pair := samples_and_genes(used, keys, numbers, files, known)) is None:
        if is_stated:
            raise UserError("name its `sample_column` and its `gene_column`: no two pair plainly.")
        return table
    samples, genes = pair
    varying = [
        number.name
        for number in numbers
        if not (samples.settles(number) or genes.settles(number) or number.names_replicates)
    ]
    main = next(filter(None, (find_name(name, used.columns) for name in _MAIN_MEASURES)), None)
    has_ids = are_ids(pair, known)
    is_named = files.sample_column and files.gene_column
    if not (is_stated or is_named or has_ids or main or 0 < len(varying) <= _FEW_MEASURES):
        return table
    measure = _measure(used, files, main, varying or used.columns)
    values = next(number for number in numbers if number.name == measure.value)
    others = [key for key in (*keys, *numbers) if key not in (*pair, values)]
    if not samples.crossed(genes).settles(values):
        genes = _with_distinct_cells(samples, genes, others, files)
    evidence = f"A long table, with a row for each {samples.name!r} and {genes.name!r}."
    layout = Decision("samples_in", "long", "stated" if is_stated else "shape", evidence)
    wide = _pivoted(used, samples, genes, others, values.name).deciding(layout, measure)
    return replace(wide, samples_in="rows" if role(samples, files) > role(genes, files) else None)


def _may_be_long(table: RawTable, known: Set[str]) -> bool:
    """A wide table's columns of numbers are samples or genes, which may well be known."""
    if table.samples_in or len(table.row_fields) < 2 or len(table.columns) > _MOST_COLUMNS:
        return False
    return 2 * len(known & set(map(text.fold, table.columns))) <= len(table.columns)


def _without_unused_wells(table: RawTable) -> RawTable:
    is_used = np.ones(len(table.rows), bool)
    for name, pattern in _UNUSED.items():
        if found := find_name(name, table.row_fields):
            is_used &= ~pd.Series(table.row_fields[found]).str.match(pattern, case=False).to_numpy()
    if is_used.all():
        return table
    wells = counted((~is_used).sum(), "control or omitted well")
    return table.keep_rows(is_used).noting(f"Left out {wells}.")


def _measure(table: RawTable, files: StudyFiles, main: str | None, varying: list[str]) -> Decision:
    """The column of values: the stated one, else an instrument's main one, else the only one."""
    if files.column and not (main := find_name(files.column, table.columns)):
        raise unknown("column", files.column, table.columns)
    name = main or varying[0]
    rivals: list[Setting] = [other for other in varying if other != name]
    if rivals and not main:
        evidence = "It looks like a long table, in which several columns could hold the values."
        doubt = "Which does? If it is not a long table, give its `samples_in`."
        refuse_doubts([Decision("column", name, "shape", evidence, doubt, rivals)])
    if name in table.unread:
        raise UserError(table.unread[name])
    basis: Basis = "stated" if files.column else "layout" if main else "shape"
    return Decision("column", name, basis, f"The values are those of {name!r}.", "", rivals)


def _with_distinct_cells(samples: Key, genes: Key, others: list[Key], files: StudyFiles) -> Key:
    """Rows of one sample and gene are replicates, unless a third column sets them apart.

    A gene's transcripts or probes each become a column, as in a wide table.
    """
    cells, n_rows = samples.crossed(genes), len(samples.codes)
    for key in others:
        # The replicates of a sample are technical, but those of a condition are samples.
        is_technical = key.names_wells or (key.names_replicates and samples.names_samples)
        n_split = len(cells.crossed(key))
        if is_technical or n_split == len(cells) or 2 * len(key) > n_rows:
            continue
        if key.settles(genes) and len(key) * len(samples) < 2 * n_rows:
            return genes.crossed(key)
        # Each visit or tissue of a patient has all the genes. A flag marks only some wells.
        has_all_genes = n_split / len(samples.crossed(key)) > 0.9 * len(cells) / len(samples)
        is_design = has_all_genes and (len(key) <= MOST_REPLICATES or key.settles(samples))
        if is_design and not files.sample_column:
            evidence = f"A {samples.name!r} has several rows for each {genes.name!r}."
            doubt = f"They differ in {key.name!r}, so they may be samples and not replicates."
            both = [samples.name, key.name]
            refuse_doubts([Decision("sample_column", both, "shape", evidence, doubt, [both[0]])])
    return genes


def _pivoted(
    table: RawTable, samples: Key, genes: Key, others: list[Key], measure: str
) -> RawTable:
    shape, scale = (len(samples), len(genes)), MEASURES.get(text.name_key(measure))
    limits.check_shape(*shape)
    values = table.values[:, table.columns.index(measure)]
    values = without_failed_wells(values) if scale == "ct" else values
    places = samples.codes * shape[1] + genes.codes
    cells = places[~np.isnan(values)]
    counts = np.bincount(cells, minlength=shape[0] * shape[1])
    sums = np.bincount(cells, values[~np.isnan(values)], len(counts))
    means = sums / np.where(counts > 0, counts, np.nan)
    means[places[is_undetected(values) & (counts[places] == 0)]] = UNDETECTED
    wide = replace(
        table,
        values=means.reshape(shape),
        rows=samples.values,
        columns=genes.values,
        row_fields=_facts(samples, others),
        column_fields=_facts(genes, others),
        scale=scale,
        unread={},
    )
    wide = wide.keep_rows(list(map(bool, wide.rows))).keep_columns(list(map(bool, wide.columns)))
    return wide.noting("Averaged the replicates.") if counts.max() > 1 else wide


def _facts(key: Key, others: list[Key]) -> Fields:
    """The columns that say one thing of each of the key's values. A blank cell says nothing."""
    facts = {key.name: key.values}
    for other in others:
        codes, is_given = other.codes[key.first_rows], ~other.is_blank
        codes[key.codes[is_given]] = other.codes[is_given]
        if (codes[key.codes] == other.codes)[is_given].all():
            facts[other.name] = [other.values[code] for code in codes]
    return facts
