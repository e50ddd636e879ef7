"""Which columns of numbers describe the genes, and are no samples.

Samples are alike in the kind and size of their values, and mostly in their names.
"""

import itertools
import re
from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec import structs
from scipy.sparse.csgraph import connected_components

from ....methods.base import Array
from ...core.decisions import Decision, refuse_doubts
from ...errors import a_few
from ...formats import text
from ...formats.header import is_named_like
from ...formats.layouts import NAME_IN_FILE, no_samples
from ...formats.settings import StudyFiles
from ...formats.table import RawTable, among
from ..clinical.orientation import were_columns

_MEASURE_WORD = re.compile(
    r"raw|norm(ali[sz]ed)?|scaled|corrected|total|unique|razor|spectral|counts?|reads|intensity"
    r"|abundances?|area|height|signal|(max)?lfq|ibaq|[tc]pm|[fr]pkm|log2?"
)
_GENES = 1000  # whose values are looked at
_LARGEST_RATIO = 20  # between the typical values of two samples
_ENOUGH_GENES = 20  # for two samples' values to correlate, unless they are centred


def without_annotation(
    table: RawTable, files: StudyFiles, is_listed: Array | None = None
) -> RawTable:
    """Turn those columns of the file, which are rows of the table, into fields of the genes.

    Labels settle it for the samples that they list, and then the others are left out in any case.
    """
    if not were_columns(table) or files.annotation == () or len(table.rows) < 2:
        return table
    if is_listed is None:
        _refuse_several_measures(table, files)
    if NAME_IN_FILE in table.row_fields or (is_listed is not None and is_listed.all()):
        return table  # A tool's layout has chosen them, or the labels have.
    families = pd.factorize(np.array([re.sub(r"\d+", "#", name) for name in table.rows]))[0]
    kinds, is_unrelated = _kinds(table.values[:, :: max(1, len(table.columns) // _GENES)], families)
    is_measured = among(files.measured, table.rows)
    if is_listed is None:
        is_odd = _unlike_the_samples(table, files, kinds, families, is_unrelated, is_measured)
    else:
        is_odd = (~np.isin(kinds, kinds[is_listed]) | is_unrelated) & ~is_listed
    if not is_odd.any():
        return table
    earlier = table.decision("annotation")
    names = [*(earlier.value if earlier else ()), *itertools.compress(table.rows, is_odd)]
    described = table.transposed().with_columns_as_fields(is_odd).transposed()
    # A column that has no label today may be a sample that gets one.
    decision = structs.replace(no_samples(names, "shape"), is_assumed=is_listed is not None)
    return replace(described, samples_in="rows").deciding(decision)


def _unlike_the_samples(
    table: RawTable,
    files: StudyFiles,
    kinds: Array,
    families: Array,
    is_unrelated: Array,
    is_measured: Array,
) -> Array:
    """The rows of another kind than the samples. Where that is unclear, a call could be lost."""
    is_numbered = np.bincount(families)[families] > 1
    sizes = np.bincount(kinds, 1 + (is_numbered | is_measured) * len(kinds))
    is_odd = kinds != len(sizes) - 1 - sizes[::-1].argmax()  # Samples mostly come last.
    is_clear = 2 * is_odd.sum() < len(kinds) or (is_numbered | is_measured)[~is_odd].any()
    is_doubtful = np.where(is_odd, is_numbered | (not is_clear), is_unrelated) & ~is_measured
    if names := list(itertools.compress(table.rows, is_doubtful)):
        evidence = f"{files.file[0]}: {a_few(names, 12)} are unlike its other columns."
        doubt = (
            "Do they describe the genes? If a sample has several measures, name one as `column`."
        )
        refuse_doubts([Decision("annotation", names, "shape", evidence, doubt)])
    return np.asarray(is_odd & ~is_measured)


def _refuse_several_measures(table: RawTable, files: StudyFiles) -> None:
    """Columns whose names differ only in words such as `raw` and `normalized` are one sample's."""
    names = table.row_fields.get(NAME_IN_FILE, table.rows)
    words = [text.name_key(name).split() for name in names]
    samples = {" ".join(w for w in each if not _MEASURE_WORD.fullmatch(w)) for each in words} - {""}
    measures = dict.fromkeys(" ".join(filter(_MEASURE_WORD.fullmatch, each)) for each in words)
    if 0 < len(samples) <= len(set(names)) / 1.5 and len(measures) > 1:
        first, *others = filter(None, measures)
        evidence = f"{files.file[0]}: each sample has several columns, such as {a_few(names, 3)}."
        refuse_doubts([Decision("column", first, "name", evidence, "Which counts?", [*others])])


def without_footers(table: RawTable) -> RawTable:
    """Where each sample's row has some text, last rows that have none are summaries."""
    others = [cells for cells in table.row_fields.values() if cells != table.rows]
    is_bare = np.array([not any(cells) for cells in zip(*others, strict=True)], bool)
    n_last = int(is_bare[::-1].argmin()) if len(others) > 1 else 0
    if were_columns(table) or not 0 < n_last == is_bare.sum() <= len(is_bare) / 4:
        return table
    if any(is_named_like(name, table.rows[:-n_last]) for name in table.rows[-n_last:]):
        return table
    footers = a_few(table.rows[-n_last:])
    return table.keep_rows(~is_bare).noting(f"Left out the summaries at its foot: {footers}.")


def _kinds(values: Array, families: Array) -> tuple[Array, Array]:
    """A number for each row, equal for alike ones, and whether it lacks the others' order of genes.

    A family shares its name but for digits.
    """
    values = np.where(np.isinf(values), np.nan, values)
    profiles = pd.DataFrame(values).groupby(families).median()
    sizes = np.log(profiles.abs().where(profiles != 0).median(axis=1).to_numpy())
    given = pd.DataFrame(values % 1 == 0).where(~np.isnan(values) & (values != 0)).astype(float)
    wholeness = given.mean(axis=1).groupby(families).mean().to_numpy()
    differ = np.abs(sizes[:, None] - sizes) > np.log(_LARGEST_RATIO)
    differ |= (np.abs(wholeness[:, None] - wholeness) > 0.9) & (values.shape[1] > 3)
    is_lone, is_empty = np.bincount(families) == 1, np.isnan(sizes)
    is_unrelated = np.zeros(len(sizes), bool)
    if values.shape[1] >= _ENOUGH_GENES and np.mean(values < 0) < 0.25 and _share_an_order(values):
        ranks = profiles.rank(axis=1, pct=True).fillna(0.5).to_numpy()
        with np.errstate(invalid="ignore", divide="ignore"):
            correlations = np.nan_to_num(np.atleast_2d(np.corrcoef(ranks)))
        # A shallow library is small, but it has the others' order.
        differ &= (correlations < 0.7) | ~(is_lone[:, None] | is_lone)
        n_related = (correlations > 0.45).sum(axis=1)
        is_unrelated = is_lone & ~is_empty & (n_related < 2) & (len(sizes) > 1)
    kinds = connected_components(~differ & ~is_empty[:, None] & ~is_empty, directed=False)[1]
    kinds[is_empty] = np.bincount(kinds[families], ~is_empty[families]).argmax()
    return kinds[families], is_unrelated[families]


def _share_an_order(values: Array) -> bool:
    """Whether the last rows, which are samples if any are, rank the genes alike."""
    correlations = pd.DataFrame(values[-20:].T).corr("spearman").to_numpy()
    return bool(np.mean((correlations > 0.7).sum(axis=1) > 1) >= 0.5)
