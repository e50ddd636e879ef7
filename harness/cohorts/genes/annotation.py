"""Which columns of numbers describe the genes, and are no samples.

Samples are alike in the kind and size of their values, and mostly in their names.
"""

import itertools
import re
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from ....methods.base import Array
from ...core.decisions import Decision
from ...errors import a_few
from ...formats import text
from ...formats.layouts import NAME_IN_FILE, no_samples
from ...formats.settings import StudyFiles
from ...formats.table import RawTable
from ..clinical.orientation import were_columns

_MEASURE_WORD = re.compile(
    r"raw|norm(ali[sz]ed)?|scaled|corrected|total|unique|razor|spectral|counts?|reads|intensity"
    r"|abundances?|area|height|signal|(max)?lfq|ibaq|[tc]pm|[fr]pkm|log2?"
)
_GENES = 1000  # whose values are looked at
_LARGEST_RATIO = 20  # between the typical values of two samples
_MANY_GENES = 100  # from which on any two samples' values correlate, unless they are centred


def without_annotation(
    table: RawTable, files: StudyFiles, is_listed: Array | None = None
) -> RawTable:
    """Turn those columns of the file, which are rows of the table, into fields of the genes.

    Labels settle it for the samples that they list, and then the others are left out in any case.
    """
    if is_listed is None and were_columns(table):
        _refuse_several_measures(table, files)
    is_settled = files.annotation is not None or not were_columns(table)
    is_settled = is_settled or NAME_IN_FILE in table.row_fields  # by a tool's layout
    if is_settled or len(table.rows) < 2 or (is_listed is not None and is_listed.all()):
        return table
    families = pd.factorize(np.array([re.sub(r"\d+", "#", name) for name in table.rows]))[0]
    kinds = _kinds(table.values[:, :: max(1, len(table.columns) // _GENES)], families)
    is_numbered = np.bincount(families)[families] > 1
    if is_listed is not None:
        is_sample, doubt = np.isin(kinds, kinds[is_listed]), ""
    else:
        sizes = np.bincount(kinds, 1 + is_numbered * len(kinds))
        is_sample = kinds == len(sizes) - 1 - sizes[::-1].argmax()  # Samples mostly come last.
        is_clear = 2 * is_sample.sum() > len(kinds) or is_numbered[is_sample].any()
        doubt = "" if is_clear and not is_numbered[~is_sample].any() else _DOUBT
    if is_sample.all():
        return table
    earlier = table.decision("annotation")
    names = [*(earlier.value if earlier else ()), *itertools.compress(table.rows, ~is_sample)]
    described = table.transposed().with_columns_as_fields(~is_sample).transposed()
    with text.naming(files.file[0]):
        return replace(described, samples_in="rows").deciding(no_samples(names, "shape", doubt))


def _refuse_several_measures(table: RawTable, files: StudyFiles) -> None:
    """Columns whose names differ only in words such as `raw` and `normalized` are one sample's."""
    names = table.row_fields.get(NAME_IN_FILE, table.rows)
    words = [text.name_key(name).split() for name in names]
    samples = [" ".join(w for w in each if not _MEASURE_WORD.fullmatch(w)) for each in words]
    if files.annotation is None and 0 < len(set(samples) - {""}) <= len(set(names)) / 1.5:
        measures = dict.fromkeys(" ".join(filter(_MEASURE_WORD.fullmatch, each)) for each in words)
        first, *others = filter(None, measures) if len(measures) > 1 else [""]
        evidence = f"Its columns, such as {a_few(names, 3)}, hold several measures of each sample."
        with text.naming(files.file[0]):
            table.deciding(
                Decision("column", first, "name", evidence, "Which?" * bool(first), [*others])
            )


def without_footers(table: RawTable) -> RawTable:
    """Where each sample's row has some text, last rows that have none are summaries."""
    others = [cells for cells in table.row_fields.values() if cells != table.rows]
    is_bare = np.array([not any(cells) for cells in zip(*others, strict=True)], bool)
    n_last = int(is_bare[::-1].argmin()) if len(others) > 1 else 0
    if were_columns(table) or not 0 < n_last == is_bare.sum() <= len(is_bare) / 4:
        return table
    note = (
        f"Left out {a_few(table.rows[-n_last:])}, at the foot: no column describes them as samples."
    )
    return table.keep_rows(~is_bare).noting(note)


_DOUBT = (
    "Its columns hold several kinds of number, and these may be the samples. If each sample has "
    "several measures, name one as `column`."
)


def _kinds(values: Array, families: Array) -> Array:
    """A number for each row, equal for alike ones. A family shares its name but for digits."""
    values = np.where(np.isinf(values), np.nan, values)
    profiles = pd.DataFrame(values).groupby(families).median()
    sizes = np.log(profiles.abs().where(profiles != 0).median(axis=1).to_numpy())
    given = pd.DataFrame(values % 1 == 0).where(~np.isnan(values) & (values != 0)).astype(float)
    wholeness = given.mean(axis=1).groupby(families).mean().to_numpy()
    # A sample with no value at all has NaN here, and so is like any other.
    differ = np.abs(sizes[:, None] - sizes) > np.log(_LARGEST_RATIO)
    differ |= (np.abs(wholeness[:, None] - wholeness) > 0.9) & (values.shape[1] > 3)
    is_lone = np.bincount(families) == 1
    if values.shape[1] >= 20 and np.mean(values < 0) < 0.25 and _share_an_order(values):
        ranks = profiles.rank(axis=1, pct=True).fillna(0.5).to_numpy()
        with np.errstate(invalid="ignore", divide="ignore"):
            is_unrelated = np.atleast_2d(np.corrcoef(ranks)) < 0.45
        # Over a short signature's genes, two classes of samples may well be unrelated.
        is_judged = values.shape[1] >= _MANY_GENES or not is_lone.all()
        differ |= is_unrelated & is_judged & (is_lone[:, None] | is_lone)
    is_empty = np.isnan(sizes)
    kinds = connected_components(~differ & ~is_empty[:, None] & ~is_empty, directed=False)[1]
    kinds[is_empty] = np.bincount(kinds[families], ~is_empty[families]).argmax()
    return np.asarray(kinds[families])


def _share_an_order(values: Array) -> bool:
    """Whether the last rows, which are samples if any are, rank the genes alike."""
    correlations = pd.DataFrame(values[-20:].T).corr("spearman").to_numpy()
    return bool(np.mean((correlations > 0.7).sum(axis=1) > 1) >= 0.5)
