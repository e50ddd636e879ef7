"""Tables with a row for each sample and gene, as instruments for qPCR and proteins export them."""

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from ...methods.base import Array
from .. import limits
from ..core.decisions import Basis, Decision, Setting, refuse_doubts
from ..errors import UserError, counted, unknown
from . import text
from .layouts import MEASURES, is_id_name
from .settings import StudyFiles
from .table import Fields, RawTable, as_text, find_name

_MOST_COLUMNS = 100
_MOST_REPLICATES = 12
_FEW_MEASURES = 3
_SAMPLE = re.compile(r"(sample|patient|subject|donor) ?(id|name|identifier)?")
_REPLICATE = re.compile(r"\b(well|rep(licate)?|pos(ition)?)\b")
# Wells that measure no sample, or that the operator struck out.
_UNUSED = {"task": "ntc|standard", "content": "ntc|std", "omit": "true"}


@dataclass(frozen=True, eq=False)
class _Key:
    """A column that groups the rows."""

    name: str
    codes: Array
    values: list[str]

    @classmethod
    def of(cls, name: str, cells: list[str] | Array) -> "_Key":
        codes, values = pd.factorize(np.asarray(cells, object), use_na_sentinel=False)
        return cls(name, codes, list(map(as_text, values)))

    def crossed(self, other: "_Key") -> "_Key":
        codes, pairs = pd.factorize(self.codes * len(other.values) + other.codes)
        return _Key(self.name, codes, [self.values[n] for n in pairs // len(other.values)])

    def settles(self, other: "_Key") -> bool:
        """Whether the other column has just one value in each of this one's groups."""
        return bool((other.codes[self.first_rows][self.codes] == other.codes).all())

    @property
    def first_rows(self) -> Array:
        return np.unique(self.codes, return_index=True)[1]

    @property
    def is_sparse(self) -> bool:
        return "" in self.values and bool(np.mean(self.codes == self.values.index("")) > 0.3)

    @property
    def names_replicates(self) -> bool:
        return bool(_REPLICATE.search(text.name_key(self.name)))

    @property
    def names_samples(self) -> bool:
        return bool(_SAMPLE.fullmatch(text.name_key(self.name)))


def widened(table: RawTable, files: StudyFiles, known: Set[str]) -> RawTable:
    """A long table with a row for each sample, and replicates averaged. Any other as it is."""
    is_stated = files.samples_in == "long"
    if not is_stated and (files.samples_in or not _may_be_long(table, known)):
        return table
    used = _without_unused_wells(table)
    keys, numbers = _keys(used, files), list(map(_Key.of, used.columns, used.values.T))
    if (pair := _sample_and_gene(keys, numbers, files, known)) is None:
        if is_stated:
            raise UserError("no two of its columns pair samples with genes.")
        return table
    samples, genes = pair
    varying = [n.name for n in numbers if not (samples.settles(n) or genes.settles(n))]
    named = next(filter(None, (find_name(measure, used.columns) for measure in MEASURES)), None)
    is_plain = named or 0 < len(varying) <= _FEW_MEASURES or all(is_id_name(k.name) for k in pair)
    if not (is_stated or is_plain or files.sample_column):
        return table
    measure = _measure(used, files, named, varying or used.columns)
    values = next(number for number in numbers if number.name == measure.value)
    others = [key for key in (*keys, *numbers) if key not in (*pair, values)]
    if not samples.crossed(genes).settles(values):
        genes = _with_distinct_cells(samples, genes, others, files)
    evidence = f"A long table, with a row for each {samples.name!r} and {genes.name!r}."
    layout = Decision("samples_in", "long", "stated" if is_stated else "shape", evidence)
    wide = _pivoted(used, samples, genes, others, values.name).deciding(layout, measure)
    knows_samples = _is_sample_key(samples, files) > _is_sample_key(genes, files)
    return replace(wide, samples_in="rows" if knows_samples else None)


def _sample_and_gene(
    keys: list[_Key], numbers: list[_Key], files: StudyFiles, known: Set[str]
) -> tuple[_Key, _Key] | None:
    """The likelier one to name the samples comes first. The labels may yet turn them."""
    grids = [*_grids(keys)] or [*_grids_with_numbers(keys, numbers)]
    pair = max(grids, key=lambda pair: _merit(pair, files, known), default=None)
    if pair is None:
        return None
    first, second = sorted(pair, key=lambda key: _is_sample_key(key, files), reverse=True)
    depth = len(first.codes) / len(first.crossed(second).values)
    if depth <= _MOST_REPLICATES or _is_sample_key(first, files)[0]:
        return first, second
    if _n_known(pair, known) < 2 or _has_a_row_each(keys, known):
        return None
    # A row for each peptide or fragment, say. Many of its columns pair with the genes.
    genes = max(pair, key=lambda key: _n_known([key], known))
    rivals: list[Setting] = [
        key.name for each in grids if genes in each for key in each if key is not genes
    ]
    evidence = f"It has many rows for each {genes.name!r}, as a long table of peptides has."
    doubt = "Which column names the samples? Give `gene_column` and `column` too."
    refuse_doubts([Decision("sample_column", rivals[0], "shape", evidence, doubt, rivals[1:])])
    return None


def _has_a_row_each(keys: list[_Key], known: Set[str]) -> bool:
    """Whether the rows are the known samples or genes themselves, as in a wide table."""
    return any(2 * len(key.values) > len(key.codes) and _n_known([key], known) > 1 for key in keys)


def _n_known(keys: Iterable[_Key], known: Set[str]) -> int:
    return max(len(known & set(map(text.fold, key.values))) for key in keys)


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
    return table.keep_rows(is_used).noting(
        f"Left out {counted((~is_used).sum(), 'control or omitted well')}."
    )


def _keys(table: RawTable, files: StudyFiles) -> list[_Key]:
    fields = dict(table.row_fields)
    for name in (*files.sample_column, files.gene_column or ""):
        if found := find_name(name, table.columns):
            fields[found] = list(map(as_text, table.values[:, table.columns.index(found)].tolist()))
    parts = list(filter(None, (find_name(name, fields) for name in files.sample_column)))
    if len(parts) > 1:
        joined = list(map("_".join, zip(*(fields[name] for name in parts), strict=True)))
        fields = {"_".join(parts): joined} | fields
    return [_Key.of(name, cells) for name, cells in fields.items()]


def _grids(keys: list[_Key]) -> Iterator[tuple[_Key, _Key]]:
    """The pairs of columns in which most values of one meet most values of the other."""
    n_rows = len(keys[0].codes) if keys else 0
    if any(key.names_samples and len(key.values) == n_rows for key in keys):
        return
    keys = [key for key in keys if not (key.names_replicates or key.is_sparse)]
    for first, second in combinations(keys, 2):
        fewer, more = sorted((first, second), key=lambda key: len(key.values))
        n_cells = len(fewer.values) * len(more.values)
        # A constant column meets any other, so it counts only if it is said to name the sample.
        is_varied = len(fewer.values) > 1 or (fewer.names_samples and len(more.values) > 1)
        if is_varied and n_cells < 2 * n_rows:
            # Of two samples, half the cells are filled even if no gene has both.
            least = max(n_cells / 2, min(0.8 * n_cells, 1.6 * len(more.values)))
            if len(first.crossed(second).values) > least:
                yield first, second


def _grids_with_numbers(keys: list[_Key], numbers: list[_Key]) -> Iterator[tuple[_Key, _Key]]:
    """Samples may be numbered. But counts are whole numbers too, so the grid must be even."""
    for number in numbers if len(numbers) > 1 else ():
        if all(map(str.isdecimal, number.values)) and len(number.values) > 1:
            for first, second in _grids([*keys, number]):
                sizes = np.bincount(first.crossed(second).codes)
                is_full = len(sizes) > 0.9 * len(first.values) * len(second.values)
                if second is number and is_full and np.mean(sizes == sizes[0]) > 0.8:
                    yield first, second


def _is_sample_key(key: _Key, files: StudyFiles) -> tuple[bool, bool, bool]:
    is_stated = text.name_key(key.name) == text.name_key(" ".join(files.sample_column))
    names_genes = text.name_key(key.name) == text.name_key(files.gene_column or "")
    return is_stated, not names_genes, key.names_samples


def _merit(pair: tuple[_Key, _Key], files: StudyFiles, known: Set[str]) -> tuple[int, ...]:
    roles = [_is_sample_key(key, files) for key in pair]
    return (
        sum(is_sample or not is_no_gene for is_sample, is_no_gene, _ in roles),
        _n_known(pair, known),
        sum(is_id_name(key.name) for key in pair),
        len(pair[0].values) * len(pair[1].values),
    )


def _measure(table: RawTable, files: StudyFiles, named: str | None, varying: list[str]) -> Decision:
    """The column of values: the stated one, else one with a usual name, else the only one."""
    if files.column and not (named := find_name(files.column, table.columns)):
        raise unknown("column", files.column, table.columns)
    name = named or varying[0]
    if name in table.unread:
        raise UserError(table.unread[name])
    rivals: list[Setting] = [other for other in varying if other != name]
    basis: Basis = "stated" if files.column else "layout" if named else "shape"
    doubt = "Other columns could hold them too." if rivals and not named else ""
    return Decision("column", name, basis, f"The values are those of {name!r}.", doubt, rivals)


def _with_distinct_cells(samples: _Key, genes: _Key, others: list[_Key], files: StudyFiles) -> _Key:
    """Rows of one sample and gene are replicates, unless a third column sets them apart.

    A gene's transcripts or probes each become a column, as in a wide table.
    """
    cells = samples.crossed(genes)
    for key in others:
        n_split = len(cells.crossed(key).values)
        if (
            n_split == len(cells.values)
            or key.names_replicates
            or 2 * len(key.values) > len(key.codes)
        ):
            continue
        if key.settles(genes) and len(key.values) * len(samples.values) < 2 * len(key.codes):
            return genes.crossed(key)
        # Each visit or tissue of a patient has all the genes. A flag marks only some wells.
        genes_each = len(cells.values) / len(samples.values)
        is_design = n_split > 0.9 * genes_each * len(samples.crossed(key).values)
        is_design = is_design and (len(key.values) <= _MOST_REPLICATES or key.settles(samples))
        if is_design and not files.sample_column:
            evidence = f"A {samples.name!r} has several rows for each {genes.name!r}."
            doubt = f"They differ in {key.name!r}, so they may be samples and not replicates."
            both = [samples.name, key.name]
            refuse_doubts(
                [Decision("sample_column", both, "shape", evidence, doubt, [samples.name])]
            )
    return genes


def _pivoted(
    table: RawTable, samples: _Key, genes: _Key, others: list[_Key], measure: str
) -> RawTable:
    shape = len(samples.values), len(genes.values)
    limits.check_shape(*shape)
    values = table.values[:, table.columns.index(measure)]
    cells = (samples.codes * shape[1] + genes.codes)[~np.isnan(values)]
    counts = np.bincount(cells, minlength=shape[0] * shape[1])
    sums = np.bincount(cells, values[~np.isnan(values)], len(counts))

    def fields(key: _Key) -> Fields:
        settled = (each for each in others if key.settles(each))
        about = {k.name: [k.values[code] for code in k.codes[key.first_rows]] for k in settled}
        return {key.name: key.values} | about

    wide = replace(
        table,
        values=(sums / np.where(counts > 0, counts, np.nan)).reshape(shape),
        rows=samples.values,
        columns=genes.values,
        row_fields=fields(samples),
        column_fields=fields(genes),
        scale=MEASURES.get(text.name_key(measure)),
        unread={},
    )
    wide = wide.keep_rows(list(map(bool, wide.rows))).keep_columns(list(map(bool, wide.columns)))
    return wide.noting("Averaged the replicates.") if counts.max() > 1 else wide
