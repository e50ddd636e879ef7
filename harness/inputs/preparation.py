"""From a table of samples to log values of named genes. No label takes part."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..core.study import repeated
from ..errors import UserError, a_few, counted
from . import text
from .formats import geo
from .settings import StudyFiles
from .table import Table

_MONTH = "(jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sept?|o[ck]t|nov|de[cz])"
_DATE = re.compile(
    rf"\d\d?[-. ]+{_MONTH}([-. ]\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d( 00:00:00)?"
    r"|\d\d?[/.]\d\d?[/.]\d{4}",
    re.IGNORECASE,
)
_SCALE_NOTES = {
    "counts": "Counts, changed to log2(CPM + 1).",
    "linear": "Unlogged values, changed to signed log2(1 + |x|).",
    "log": "Values kept as they are.",
}


@dataclass(frozen=True)
class Prepared:
    values: Array  # (samples, genes)
    samples: list[str]
    genes: list[str]
    unmeasured: set[str]  # listed, but with no value
    notes: list[str]
    digests: dict[Path, str]


def guess_scale(values: Array) -> str:
    large = np.count_nonzero(values > 100)
    if large and np.nanmin(values) >= 0 and not any((row % 1 > 0).any() for row in values):
        return "counts"
    return "linear" if large and np.nanpercentile(values, 99) > 100 else "log"


def to_log_scale(values: Array, scale: str) -> Array:
    """(samples, genes) values on a log scale. The order within each sample stays."""
    if scale == "counts":
        if (values < 0).any():
            raise UserError("it has negative values, so its scale cannot be counts.")
        totals = np.nansum(values, axis=1, keepdims=True)
        return np.asarray(np.log2(1 + values * (1e6 / np.where(totals > 0, totals, 1))))
    if scale == "linear":
        return np.asarray(np.copysign(np.log2(1 + np.abs(values)), values))
    return values


def prepare(table: Table, files: StudyFiles, each_sample_alone: bool = False) -> Prepared:
    """Prepare a table with samples in rows. `each_sample_alone` guesses the scale by sample."""
    with text.naming(files.file[0]):
        if twice := repeated(map(text.fold, table.rows)):
            raise UserError(f"several samples are called {a_few(twice)}. Give each its own id.")
        scale = files.scale or guess_scale(table.values)
        if each_sample_alone and not files.scale:
            values = np.vstack([to_log_scale(x, guess_scale(x)) for x in table.values[:, None]])
        else:
            values = to_log_scale(table.values, scale)
        notes = [*table.notes, _SCALE_NOTES[scale]]
        platform = files.platform
        if platform is None and table.platform is not None:
            platform = geo.find_platform_file(files.file[0].parent, table.platform)
    digests = dict(table.digests)
    if platform is not None:
        gene_of, digests[platform] = geo.read_platform(platform, files.gene_column)
        genes = _map_probes(table.columns, platform, gene_of, notes)
    elif files.gene_column is not None:
        fields = {text.fold(name): cells for name, cells in table.column_fields.items()}
        genes = fields.get(text.fold(files.gene_column), table.columns)
        if genes is table.columns:
            notes.append(f"Took ids from the first column: no other is {files.gene_column!r}.")
    else:
        genes = table.columns
        if table.platform is not None:
            notes.append(f"No table for {table.platform} was given, so the ids are probes.")
    genes = _without_ambiguous_dates(genes, notes)
    values, measured = _one_column_per_gene(values, genes, notes)
    if not measured:
        raise UserError(f"{files.file[0]}: no named gene has a value.")
    return Prepared(values, table.rows, measured, set(genes) - set(measured), notes, digests)


def _map_probes(
    probes: list[str], platform: Path, gene_of: Mapping[str, str], notes: list[str]
) -> list[str]:
    genes = [gene_of.get(probe, "") for probe in probes]
    if not any(genes):
        raise UserError(
            f"{platform}: it lists none of the probes ({a_few(probes, 3)}); "
            f"its own are like {a_few(gene_of, 3)}."
        )
    notes.append(f"Probes mapped to genes through {platform.name}.")
    return genes


def _without_ambiguous_dates(genes: list[str], notes: list[str]) -> list[str]:
    dates = [gene for gene in genes if _DATE.fullmatch(gene)]
    if not dates:
        return genes
    notes.append(f"A spreadsheet seems to have made dates of genes: {a_few(sorted(set(dates)))}.")
    # MARCH1 and MARC1 both become 1-Mar, and cannot be told apart again.
    ambiguous = set(repeated(dates))
    if ambiguous:
        notes.append(f"Left out {a_few(sorted(ambiguous))}: each stands for several genes.")
    return ["" if gene in ambiguous else gene for gene in genes]


def _one_column_per_gene(
    values: Array, genes: list[str], notes: list[str]
) -> tuple[Array, list[str]]:
    names = pd.Index(genes)
    named, measured = np.asarray(names != ""), ~np.isnan(values).all(axis=0)
    if not named.all():
        notes.append(f"Dropped {counted(int((~named).sum()), 'row')} of no gene, or of several.")
    if unmeasured := int((named & ~measured).sum()):
        notes.append(f"Dropped {counted(unmeasured, 'row')} with no values.")
    if not (keep := named & measured).all():
        values, names = values[:, keep], names[keep]
    if names.is_unique:
        return values, list(names)
    notes.append(f"Averaged the rows of {counted(len(repeated(names)), 'repeated gene')}.")
    means = pd.DataFrame(values.T, names).groupby(level=0, sort=False).mean()
    return means.to_numpy().T, list(means.index)


def respell(genes: list[str], spellings: list[str]) -> list[str]:
    """Give genes the spelling that they have in `spellings`, where only letter case differs.

    Names that letter case alone tells apart, as in flies, are left as they are.
    """
    ambiguous = {*repeated(map(str.casefold, genes)), *repeated(map(str.casefold, spellings))}
    known = {name.casefold(): name for name in spellings if name.casefold() not in ambiguous}
    return [known.get(gene.casefold(), gene) for gene in genes]
