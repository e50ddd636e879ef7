"""Clinical columns as variables: one name, one type and one spelling in all the studies."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from ...core.collection import Collection
from ...core.study import Study, as_variable
from ...errors import UserError, a_few, listed, unknown
from ...formats import text
from ...formats.table import find_name

MOST_LEVELS = 20
_OTHER_UNIT = 30  # times the median of another study, as with ages in days and in years
_GAP_CODES = (-9999, -999, -99, -9, 99, 999, 9999)
_SYNONYMS = (
    {"male": ("m", "man"), "female": ("f", "woman")},
    {"yes": ("y", "true"), "no": ("n", "false")},
    {"positive": ("pos", "p", "+"), "negative": ("neg", "n", "-")},
)
_WITHIN_WORDS = re.compile(r"(?<=[^\W_])[ _-](?=[^\W\d_])")

Columns = Mapping[str, pd.Series]  # one variable, by study


def variable(name: str, studies: Sequence[Study], is_recoded: bool = False) -> Columns:
    """Floats in every study, or texts in every study. A study that lacks it has only gaps.

    `is_recoded` says that the user has gone through its values.
    """
    columns = own_columns(name, studies)
    known = {study: column.dropna() for study, column in columns.items() if column.notna().any()}
    if not known:
        names = {str(n) for s in studies if s.clinical is not None for n in s.clinical.columns}
        if "," in name and find_name(name, names) is None:
            raise UserError(
                f"Write 'data.covariates=[{name}]' for several. Subgroups take one column."
            )
        if find_name(name, names) is None:
            raise unknown("clinical column", name, names)
        raise UserError(f"The column {name!r} is empty in every study.")
    if not (worded := {study: each for study, each in known.items() if each.dtype != float}):
        _refuse_other_units(name, known)
        if not is_recoded:
            _refuse_codes_for_gaps(name, pd.concat(known.values()))
        return columns
    _refuse_mixtures(name, known, worded)
    spellings = _one_spelling([cell for column in worded.values() for cell in column])
    if (n_levels := len(set(spellings.values()))) > MOST_LEVELS:
        raise UserError(
            f"The column {name!r} has {n_levels:,} categories, such as {a_few(spellings, 3)}, and "
            f"the limit is {MOST_LEVELS}. Merge some. {how_to_recode(name)}"
        )
    columns = {study: column.map(spellings).astype(object) for study, column in columns.items()}
    if not is_recoded:
        _refuse_other_words(name, columns)
    return columns


def own_columns(name: str, studies: Sequence[Study]) -> Columns:
    return {study.name: own_column(name, study.clinical, study.samples) for study in studies}


def own_column(name: str, clinical: pd.DataFrame | None, samples: Sequence[str]) -> pd.Series:
    """Whatever its letter case and punctuation there."""
    labels = {} if clinical is None else {str(label): label for label in clinical.columns}
    if clinical is None or (found := find_name(name, labels)) is None:
        return pd.Series(index=list(samples), dtype=float)
    return as_variable(clinical[labels[found]]).set_axis(list(samples))


def how_to_recode(name: str) -> str:
    return f"In studies.yaml, write `recode: {{{name}: {{NEW: [OLD, ...]}}}}`."


def level_keys(cells: Sequence[str]) -> dict[str, str]:
    """Equal for `Sub-optimal` and `suboptimal`, and for `M` and `male`. `ER+` is not `ER-`."""
    keys = {cell: _WITHIN_WORDS.sub("", text.fold(cell)) for cell in cells}
    found = set(keys.values())
    for words in _SYNONYMS:
        meanings = {other: word for word, others in words.items() for other in (word, *others)}
        # Beside other values, a letter could mean anything, unless its opposite is there too.
        has_both = all(found & {word, *others} for word, others in words.items())
        if found <= meanings.keys() or has_both:
            return {cell: meanings.get(key, key) for cell, key in keys.items()}
    return keys


def _one_spelling(cells: Sequence[str]) -> dict[str, str]:
    """The commonest spelling of each category stands."""
    counts = Counter(cells)
    keys = level_keys(by_merit := sorted(counts, key=lambda cell: (counts[cell], cell)))
    commonest = {keys[cell]: cell for cell in by_merit}
    return {cell: commonest[key] for cell, key in keys.items()}


def _refuse_mixtures(name: str, known: Columns, worded: Columns) -> None:
    for study, column in worded.items():
        is_word = ~np.isfinite(pd.to_numeric(column, errors="coerce"))
        if 0 < is_word.mean() < 0.5:
            raise UserError(
                f"In {study}, the column {name!r} has numbers, and also "
                f"{a_few(column[is_word].unique())}. {how_to_recode(name)} NEW is a number, or NA "
                "for a missing value."
            )
    if numbered := [study for study in known if study not in worded]:
        first, other = numbered[0], next(iter(worded))
        numbers = [f"{value:g}" for value in known[first].unique()]
        raise UserError(
            f"The column {name!r} has numbers in {first} ({a_few(numbers, 4)}) and words in "
            f"{other} ({a_few(worded[other].unique(), 4)}). {how_to_recode(name)}"
        )


def _refuse_other_words(name: str, columns: Columns) -> None:
    levels = {study: set(each.dropna()) for study, each in columns.items() if each.nunique() > 1}
    for first, other in combinations(levels, 2):
        if levels[first].isdisjoint(levels[other]):
            raise UserError(
                f"The column {name!r} has {a_few(sorted(levels[first]))} in {first}, and only "
                f"other categories in {other}: {a_few(sorted(levels[other]))}. Say which are the "
                f"same. {how_to_recode(name)} If none are, write `recode: {{{name}: {{}}}}`."
            )


def _refuse_other_units(name: str, known: Columns) -> None:
    for lower, higher in _studies_apart(known):
        low, high = known[lower].median(), known[higher].median()
        if 0 < _OTHER_UNIT * low < high:
            raise UserError(
                f"The column {name!r} has a median of {low:g} in {lower} and of {high:g} in "
                f"{higher}, and no overlap. Put it in one unit."
            )


def _refuse_codes_for_gaps(name: str, values: pd.Series) -> None:
    rest = values[~values.isin(_GAP_CODES)]
    reach = rest.max() - rest.min()
    for code in values[~values.between(rest.min() - reach, rest.max() + reach)].unique()[:1]:
        raise UserError(
            f"The column {name!r} has {code:g}, far from its other values. If that marks a missing "
            f"value, write `recode: {{{name}: {{NA: [{code:g}]}}}}` in studies.yaml; if not, "
            f"`recode: {{{name}: {{}}}}`."
        )


def _studies_apart(known: Columns) -> Iterator[tuple[str, str]]:
    """Pairs of studies in which a measurement varies, and is always lower in the first."""
    varied = {study: each for study, each in known.items() if each.nunique() > 4}
    return ((a, b) for a in varied for b in varied if varied[a].max() < varied[b].min())


def remarks_on(collection: Collection) -> Iterator[str]:
    """What a reader of the results must know of its covariates and subgroups."""
    variables = {
        name: {study.name: study.clinical_table([name])[name] for study in collection.every_study}
        for name in collection.clinical_columns
    }
    for state, n_values in (("unknown", 0), ("constant", 1)):
        alike = defaultdict(list)
        for name, columns in variables.items():
            if studies := [study for study, each in columns.items() if each.nunique() == n_values]:
                alike[listed(studies, 12)].append(repr(name))
        for where, names in alike.items():
            yield f"{listed(names, 12)} {'is' if len(names) == 1 else 'are'} {state} in {where}."
    for name, columns in variables.items():
        yield from _differences(name, {s: c.dropna() for s, c in columns.items() if c.count()})


def _differences(name: str, known: Columns) -> Iterator[str]:
    if any(each.dtype == float for each in known.values()):
        for lower, higher in list(_studies_apart(known))[:1]:
            yield f"{name!r} is always lower in {lower} than in {higher}. Is it in one unit?"
        return
    n_studies = Counter(level for each in known.values() for level in set(each))
    for study, each in known.items() if len(known) > 1 else ():
        if own := sorted(level for level in set(each) if n_studies[level] == 1):
            yield f"Only {study} has {a_few(own)} in {name!r}."
