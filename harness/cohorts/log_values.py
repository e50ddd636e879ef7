"""From a table of samples to log values of named genes. No label takes part."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..core.study import repeated
from ..errors import UserError, a_few, counted
from ..formats import text
from ..formats.settings import StudyFiles
from ..formats.table import RawTable
from .genes.naming import Naming

_LARGEST_LOG = 100.5  # percentages reach 100, and a little more once rounded
_SCALE_NOTES = {
    "counts": "Counts, changed to log2(CPM + 1).",
    "linear": "Unlogged values, changed to signed log2(1 + |x|).",
    "log": "Values kept as they are.",
    "ct": "Ct values, negated so that more is higher.",
}

_RowKind = Literal["probes", "ensembl", "mapped", "genes"]


@dataclass(frozen=True)
class Prepared:
    values: Array  # (samples, genes)
    samples: list[str]
    genes: list[str]
    unmeasured: set[str]  # listed, but with no value
    notes: list[str]
    digests: dict[Path, str]


def guess_scale(values: Array) -> str:
    if not np.fmax.reduce(values, axis=None) > _LARGEST_LOG:
        return "log"
    if np.fmin.reduce(values, axis=None) < 0:
        return "linear"
    # Salmon's and RSEM's estimated counts are fractional only where reads fit several genes, so a
    # tenth or more are whole. Rounded values of any kind are sometimes whole too, but they end in
    # .5 just as often. So an excess of whole numbers over halves marks counts.
    some = values[:: max(1, len(values) // 50)]
    some = some[some > np.fmin.reduce(some, axis=None)]  # the lowest may be a floor
    # Large values are often rounded to whole numbers.
    some = some[some < 100] if (some < 100).sum() > 100 else some
    n_whole, n_halves = (np.count_nonzero(some % 1 == fraction) for fraction in (0, 0.5))
    are_counts = 2 * n_whole >= some.size or n_whole > 3 * n_halves + some.size / 20 + 5
    return "counts" if are_counts else "linear"


def prepare(
    table: RawTable, files: StudyFiles, naming: Naming, each_sample_alone: bool = False
) -> Prepared:
    """Prepare a table with samples in rows. `each_sample_alone` guesses the scale by sample."""
    _check_cells(table)
    with text.naming(files.file[0]):
        if twice := repeated(map(text.fold, table.rows)):
            raise UserError(f"several samples are called {a_few(twice)}. Give each its own id.")
        known_scale = files.scale or table.scale
        scale = known_scale or guess_scale(table.values)
        values, notes = _with_blanks_settled(table.values, scale, files.blanks)
        notes = [*table.notes, *notes, _SCALE_NOTES[scale], *naming.notes]
        groups = _Groups(naming.genes, np.asarray(~np.isnan(values).all(axis=0)), notes)
        if not groups.genes:
            raise UserError("no named gene has a value.")
        kind, parts = _kind_of_rows(table, naming), []
        for part in values[:, None] if each_sample_alone else [values]:
            own_scale = known_scale or (guess_scale(part) if each_sample_alone else scale)
            is_summed = groups.has_repeats and _is_sequencing(part, own_scale, kind)
            parts.append(_log_values(part, own_scale, groups, is_summed))
    if groups.has_repeats:
        how = "Summed" if is_summed else "Averaged"
        notes.append(f"{how} the rows of {counted(groups.n_repeated, 'repeated gene')}.")
    unmeasured = set(naming.genes) - set(groups.genes) - {""}
    prepared = parts[0] if len(parts) == 1 else np.vstack(parts)
    digests = table.digests | naming.digests
    return Prepared(prepared, table.rows, groups.genes, unmeasured, notes, digests)


def _check_cells(table: RawTable) -> None:
    """Refuse unreadable cells, but only in the samples and genes that are really used."""
    if table.unread and (used := table.unread.keys() & {*table.rows, *table.columns}):
        raise UserError(next(problem for name, problem in table.unread.items() if name in used))
    if table.values.size == 0:
        raise UserError(f"{next(iter(table.digests))}: it holds no values of genes.")
    if np.isinf(table.values).any():
        sample, gene = np.argwhere(np.isinf(table.values))[0]
        raise UserError(
            f"{next(iter(table.digests))}: {table.columns[gene]!r} is infinite in "
            f"{table.rows[sample]!r}. If that is the log of zero, give the unlogged values."
        )


def _with_blanks_settled(values: Array, scale: str, blanks: str | None) -> tuple[Array, list[str]]:
    if blanks == "zero":
        return np.nan_to_num(values), ["Cells with no value were taken for zeros."]
    if blanks is None and scale == "counts" and not (values == 0).any():
        is_blank = np.isnan(values)
        # A gene or a sample with no value at all is simply not measured.
        is_blank = is_blank[~is_blank.all(axis=1)][:, ~is_blank.all(axis=0)]
        if is_blank.mean() > 0.1:
            raise UserError(
                f"its counts have no 0, and {is_blank.mean():.0%} of its cells have no value. Are "
                "those zeros? Say `blanks: zero` or `blanks: missing` in studies.yaml, or give "
                "`predict` --blanks."
            )
    return values, []


class _Groups:
    """The columns of each gene."""

    def __init__(self, genes: list[str], has_values: Array, notes: list[str]) -> None:
        names = np.array(genes, object)
        is_named = names != ""
        if n_unnamed := int((~is_named).sum()):
            notes.append(f"Dropped {counted(n_unnamed, 'row')} of no gene, or of several.")
        if n_empty := int((is_named & ~has_values).sum()):
            notes.append(f"Dropped {n_empty:,} of its genes or probes, which have no values.")
        self.used = is_named & has_values
        self.numbers, distinct = pd.factorize(names[self.used])
        self.genes: list[str] = distinct.tolist()
        self.n_repeated = int((np.bincount(self.numbers) > 1).sum())
        self.has_repeats = self.n_repeated > 0

    def _used(self, values: Array) -> Array:
        return values if self.used.all() else values[:, self.used]

    def means(self, values: Array) -> Array:
        if not self.has_repeats:
            return self._used(values)
        return np.asarray(pd.DataFrame(self._used(values).T).groupby(self.numbers).mean()).T

    def sums(self, values: Array) -> Array:
        frame = pd.DataFrame(self._used(values).T)
        return np.asarray(frame.groupby(self.numbers).sum(min_count=1)).T


def _kind_of_rows(table: RawTable, naming: Naming) -> _RowKind:
    if table.platform is not None:
        return "probes"
    if 2 * sum(name.startswith("ENS") for name in table.columns) > len(table.columns):
        return "ensembl"
    return "mapped" if naming.is_mapped else "genes"


def _is_sequencing(values: Array, scale: str, kind: _RowKind) -> bool:
    """Whether a gene's rows share out its reads, where an array's probes each measure it whole."""
    if scale == "ct" or kind == "probes":
        return False
    if kind == "ensembl":
        return True
    if scale == "log" or (values < 0).any():
        return False
    return bool((values == 0).any()) or (scale == "counts" and kind == "genes")


def _log_values(values: Array, scale: str, groups: _Groups, is_summed: bool) -> Array:
    """(samples, genes) values on a log scale. The order within each sample stays."""
    if scale == "ct":
        return groups.means(-values)
    if scale == "log":
        if not is_summed:
            return groups.means(values)
        offset = 0 if (values < 0).any() else 1  # as in log2(TPM + 1)
        sums = np.log2(groups.sums(np.exp2(values) - offset) + offset)
        return np.where(np.bincount(groups.numbers) > 1, sums, groups.means(values))
    if scale == "counts":
        if (values < 0).any():
            raise UserError("it has negative values, so its scale cannot be counts.")
        totals = np.nansum(values, axis=1, keepdims=True)
        per_million = 1e6 / np.where(totals > 0, totals, 1)
        logs = np.log2(1 + (groups.sums(values) if is_summed else values) * per_million)
    else:
        values = groups.sums(values) if is_summed else values
        logs = np.copysign(np.log2(1 + np.abs(values)), values)
    return np.asarray(logs) if is_summed else groups.means(logs)
