"""From a table of samples to log values of named genes. No label takes part."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..core.collection import Look
from ..core.decisions import Decision, amended, by_key
from ..core.study import repeated
from ..errors import UserError, a_few, counted
from ..formats import text
from ..formats.settings import StudyFiles
from ..formats.table import RawTable
from ..formats.wells import is_undetected, with_undetected_last, without_failed_wells
from .genes.naming import Naming
from .scale import LARGEST_LOG, guess_scale, look_of, some_values

_SCALE_NOTES = {
    "counts": "Counts, changed to log2(CPM + 1).",
    "linear": "Unlogged values, changed to signed log2(1 + |x|).",
    "log": "Values kept as they are.",
    "ct": "Ct values, negated so that they rise with expression.",
}

_RowKind = Literal["probes", "ensembl", "mapped", "genes"]


@dataclass(frozen=True)
class Prepared:
    values: Array  # (samples, genes)
    samples: list[str]
    genes: list[str]
    unmeasured: set[str]  # listed, but with no value
    look: Look
    decisions: list[Decision]
    notes: list[str]
    digests: dict[Path, str]


def prepare(table: RawTable, files: StudyFiles, naming: Naming) -> Prepared:
    """Prepare a table with samples in rows.

    The order of a sample's genes depends on that sample alone. The others take part only in the
    choice of the scale, which keeps the order.
    """
    _check_cells(table)
    with text.naming(files.file[0]):
        if twice := repeated(map(text.fold, table.rows)):
            raise UserError(f"several samples are called {a_few(twice)}. Give each its own id.")
        # A doubt about the scale changes no call of a signature, so only `run` and `fit` refuse it.
        table = replace(
            table, decisions=amended(table.decisions, naming.decision, _scale(table, files))
        )
        if _scale_of(table) == "ct" and is_undetected(table.values).any():
            table = replace(table, values=with_undetected_last(table.values))
            table = table.noting("Undetermined wells were given their sample's lowest rank.")
        table = _with_blanks_settled(table, files.blanks)
        known_scale, scale = files.scale or table.scale, _scale_of(table)
        notes = [*table.notes, *naming.notes]
        groups = _Groups(naming.genes, np.asarray(~np.isnan(table.values).all(axis=0)), notes)
        if not groups.genes:
            raise UserError("no named gene has a value.")
        values = table.values if groups.used.all() else table.values[:, groups.used]
        values = without_failed_wells(values) if scale == "ct" else values
        if groups.has_repeats:
            values = _merged(values, groups, known_scale, _kind_of_rows(table, naming), notes)
        look = "stated" if known_scale else look_of(values, scale)
        logs = _as_logs(values, scale, table.values)
    unmeasured = set(naming.genes) - set(groups.genes) - {""}
    digests = table.digests | naming.digests
    return Prepared(
        logs, table.rows, groups.genes, unmeasured, look, table.decisions, notes, digests
    )


def _scale(table: RawTable, files: StudyFiles) -> Decision:
    if scale := files.scale or table.scale:
        if scale == "ct" and np.mean(some_values(table.values) > LARGEST_LOG) > 0.5:
            raise UserError("most of its values pass 100, so its `scale` cannot be ct.")
        return Decision("scale", scale, "stated" if files.scale else "layout", _SCALE_NOTES[scale])
    scale = guess_scale(table.values)
    evidence = _SCALE_NOTES[scale]
    if scale == "log" and (is_large := table.values > LARGEST_LOG).any():
        sample, gene = np.argwhere(is_large)[0]
        evidence += (
            f" They look like logs but for {counted(int(is_large.sum()), 'large value')}, as of "
            f"{table.columns[gene]!r} in {table.rows[sample]!r}."
        )
        is_unlogged = is_large.mean(axis=1) > 0.2
        if is_unlogged.any() and np.ptp(table.values[is_large]) > 0:  # One value is a code.
            samples = a_few(np.array(table.rows)[is_unlogged])
            doubt = f"Are {samples} unlogged, among logs? If so, put all on one scale."
            return Decision("scale", scale, "shape", f"{files.name}: {evidence}", doubt)
    return Decision("scale", scale, "shape", evidence, is_assumed=scale == "log")


def _scale_of(table: RawTable) -> str:
    return str(by_key(table.decisions)["scale"].value)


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


def _with_blanks_settled(table: RawTable, blanks: str | None) -> RawTable:
    if blanks is not None:
        evidence = f"Cells with no value were taken for {'zeros' if blanks == 'zero' else 'gaps'}."
        values = np.nan_to_num(table.values) if blanks == "zero" else table.values
        return replace(table, values=values).deciding(
            Decision("blanks", blanks, "stated", evidence)
        )
    if _scale_of(table) != "counts" or (table.values == 0).any():
        return table
    is_blank = np.isnan(table.values)
    # A gene or a sample with no value at all is simply not measured.
    is_blank = is_blank[~is_blank.all(axis=1)][:, ~is_blank.all(axis=0)]
    if is_blank.mean() <= 0.1:
        return table
    evidence = f"Its counts have no 0, and {is_blank.mean():.0%} of its cells have no value."
    doubt = "Are those zeros? If the values are intensities, their `scale` is linear."
    return table.deciding(Decision("blanks", "zero", "shape", evidence, doubt, ["missing"]))


class _Groups:
    """The columns of each gene."""

    def __init__(self, genes: list[str], has_values: Array, notes: list[str]) -> None:
        names = np.array(genes, object)
        is_named = names != ""
        if n_unnamed := int((~is_named).sum()):
            notes.append(f"Dropped {counted(n_unnamed, 'row')} matching no gene, or several.")
        if n_empty := int((is_named & ~has_values).sum()):
            notes.append(f"Dropped {n_empty:,} of its genes or probes, which have no values.")
        self.used = is_named & has_values
        self.numbers, distinct = pd.factorize(names[self.used])
        self.genes: list[str] = distinct.tolist()
        self.is_repeated = np.bincount(self.numbers) > 1
        self.has_repeats = bool(self.is_repeated.any())

    def means(self, values: Array) -> Array:
        return np.asarray(pd.DataFrame(values.T).groupby(self.numbers).mean()).T

    def sums(self, values: Array) -> Array:
        return np.asarray(pd.DataFrame(values.T).groupby(self.numbers).sum(min_count=1)).T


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


def _merged(
    values: Array, groups: _Groups, known_scale: str | None, kind: _RowKind, notes: list[str]
) -> Array:
    """One value for each gene, on the file's own scale. Each sample is judged by itself."""
    scales = [known_scale or guess_scale(sample[None]) for sample in values]
    ways = [(s, _is_sequencing(sample, s, kind)) for sample, s in zip(values, scales, strict=True)]
    merged = values[:, np.unique(groups.numbers, return_index=True)[1]]
    for scale, is_summed in set(ways):
        rows = np.flatnonzero([way == (scale, is_summed) for way in ways])
        joined = _joined(values[rows], groups, scale, is_summed)
        merged[np.ix_(rows, groups.is_repeated)] = joined[:, groups.is_repeated]
    how = "Summed" if 2 * sum(is_summed for _, is_summed in ways) > len(ways) else "Averaged"
    notes.append(f"{how} the rows of {counted(int(groups.is_repeated.sum()), 'repeated gene')}.")
    return merged


def _joined(values: Array, groups: _Groups, scale: str, is_summed: bool) -> Array:
    """The sum of a gene's unlogged values, or the mean of its logs."""
    if scale in ("log", "ct"):
        if not is_summed:
            return groups.means(values)
        offsets = 1 - (values < 0).any(axis=1, keepdims=True)  # as in log2(TPM + 1)
        return np.asarray(np.log2(groups.sums(np.exp2(values) - offsets) + offsets))
    if is_summed:
        return groups.sums(values)
    factors = _per_million(values) if scale == "counts" else 1
    means = groups.means(_signed_log(values * factors))
    return np.asarray(np.copysign(np.exp2(np.abs(means)) - 1, means) / factors)


def _as_logs(values: Array, scale: str, all_rows: Array) -> Array:
    """`all_rows` has the genes that were dropped too, which count in a sample's total.

    Counts are overwritten unless they are read-only, since fresh memory costs more than the logs.
    """
    if scale == "counts":
        if np.fmin.reduce(all_rows, axis=None) < 0:
            raise UserError("it has negative values, so its scale cannot be counts.")
        logs = np.multiply(
            values, _per_million(all_rows), out=values if values.flags.writeable else None
        )
        logs += 1
        return np.asarray(np.log2(logs, out=logs))
    return values if scale == "log" else -values if scale == "ct" else _signed_log(values)


def _per_million(counts: Array) -> Array:
    totals = counts.sum(axis=1, keepdims=True, where=~np.isnan(counts))
    return np.asarray(1e6 / np.where(totals > 0, totals, 1))


def _signed_log(values: Array) -> Array:
    return np.asarray(np.copysign(np.log2(1 + np.abs(values)), values))
