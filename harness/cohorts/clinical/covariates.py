"""Which columns of numbers describe the samples, and are no genes.

Genes are many and alike, in their names and in their values, and they stand together. Clinical and
technical columns are unlike them, and mostly stand before or after them.
"""

import itertools
import re
from collections import Counter
from collections.abc import Set
from dataclasses import replace

import numpy as np

from ....methods.base import Array
from ...core.decisions import Basis, Decision
from ...errors import UserError, a_few
from ...formats import text
from ...formats.settings import StudyFiles
from ...formats.table import RawTable, among
from ..scale import LARGEST_LOG, look_logged, some_values
from .columns import LABEL, PATIENT, STUDY
from .orientation import were_columns

# No gene has one of these names, or one that starts with such a word. DIO3-OS is a gene.
_USUAL_NAME = re.compile(
    r"(age|sex|gender|race|ethnicity|bmi|weight|height|smoking|smoker|stage|grade|gleason|size"
    r"|purity|batch|plate|rin|pmi|time|timepoint|days|weeks|months|years|survival|event|censored"
    r"|treatment|response|status|label|class|group|patient|subject|donor|sample|tumou?r"
    rf"|os|pfs|dfs|rfs|dmfs)( [a-z]+){{0,4}}|{PATIENT.pattern}|{STUDY.pattern}|{LABEL.pattern}"
)
_SYMBOL = re.compile(r"[A-Z\d]([A-Z\d.@-]|orf)*")
_NUMBERED = re.compile(r"([^\W\d]*[a-z]_?)[. -]?\d[\d._-]*")
_PLAIN_FORMS = ("lower case", "words")  # Metabolites have such names, and so has anything else.
_SAMPLES = 200  # whose values are looked at
_LONGEST_GAP = 2  # columns like genes, among those that are not


def without_covariates(
    table: RawTable, files: StudyFiles, genes: Set[str] = frozenset()
) -> RawTable:
    """Turn those columns into fields. The table has its samples in rows, whatever the file had.

    `genes` are a signature's. They stay, and then no other column could change a call.
    """
    is_gene = np.array([name in genes for name in table.columns], bool)
    is_aside = np.array(among((*files.field_names, *(files.clinical or ())), table.columns), bool)
    basis: Basis = "stated"
    unsure: list[str] = []
    if files.clinical is None and table.values.size:
        is_odd, is_unsure = _odd_columns(table, is_aside, were_columns(table))
        basis = "shape" if (is_odd & ~is_aside).any() else basis
        is_aside |= is_odd | is_unsure
        unsure = [] if genes else list(itertools.compress(table.columns, is_unsure))
    names = list(itertools.compress(table.columns, is_aside & ~is_gene))
    if not names:
        return table
    evidence = f"Took {a_few(names, 12)} for facts about the samples, not for genes."
    doubt = f"But {a_few(unsure)} could be genes." if unsure else ""
    rivals = [name for name in names if name not in unsure]
    described = table.with_columns_as_fields(is_aside & ~is_gene)
    if not described.columns:
        raise UserError(
            f"{files.file[0]}: {evidence} That leaves no gene, and covariates cannot be modelled "
            "as such. To use those columns as the features, say `clinical: []` in studies.yaml."
        )
    described = replace(described, row_fields=described.row_fields | table.row_fields)
    with text.naming(files.file[0]):
        return described.deciding(Decision("clinical", names, basis, evidence, doubt, [rivals]))


def _odd_columns(table: RawTable, is_named: Array, genes_are_rows: bool) -> tuple[Array, Array]:
    """The columns that are no genes, and those that only their place among them makes doubtful."""
    keys = list(map(text.name_key, table.columns))
    is_sure = is_named | [bool(_USUAL_NAME.fullmatch(key)) for key in keys]
    forms = _forms(table.columns)
    usual = _usual_form(list(itertools.compress(forms, ~is_sure)))
    has_odd_name = np.array([usual is not None and form != usual for form in forms])
    alike = ~(is_sure | has_odd_name)
    if alike.sum() < 2:
        return is_sure, np.zeros_like(is_sure)
    is_other_kind, is_too_large, is_outside = _odd_values(table.values, alike)
    # ESR1 may be both a field and a gene.
    is_field = np.isin(keys, list(map(text.name_key, table.row_fields)))
    is_sure |= (has_odd_name | is_field) & (is_other_kind | is_too_large)
    if genes_are_rows:
        return is_sure, np.zeros_like(is_sure)
    is_sure |= is_too_large
    # Symbols with digits come in many forms, such as hsa-mir-21 and what Excel makes of MARCH1.
    has_digit = np.array([usual == "symbol" and bool(re.search(r"\d", k)) for k in keys])
    is_plainly_odd = has_odd_name & (is_outside | (usual not in _PLAIN_FORMS) & ~has_digit)
    is_odd_at_edge = is_sure | is_other_kind | is_plainly_odd
    at_edge = _at_start(is_odd_at_edge, has_odd_name)
    at_edge |= _at_start(is_odd_at_edge[::-1], has_odd_name[::-1])[::-1]
    is_odd = is_sure | at_edge & (is_odd_at_edge | has_odd_name)
    return is_odd, at_edge & ~is_odd


def _at_start(is_odd: Array, is_suspect: Array) -> Array:
    """The block of odd columns at the start, with any that they enclose."""
    end = n_plain = 0
    for position in range(len(is_odd)):
        n_plain = 0 if is_odd[position] else n_plain + (not is_suspect[position])
        if n_plain > _LONGEST_GAP:
            break
        end = position + 1 if is_odd[position] else end
    return np.arange(len(is_odd)) < end


def _forms(names: list[str]) -> list[str]:
    """The kind of each name. Names such as Otu12 or cg0123 are a kind only if they are common."""
    stems = [match and match[1] for match in map(_NUMBERED.fullmatch, names)]
    common = {stem for stem, count in Counter(stems).items() if stem and 3 * count > len(names)}

    def form(name: str) -> str:
        if "__" in name:
            return "lineage"
        return "symbol" if _SYMBOL.fullmatch(name) else "lower case" if name.islower() else "words"

    return ["numbered" if stem in common else form(n) for n, stem in zip(names, stems, strict=True)]


def _usual_form(forms: list[str]) -> str | None:
    """The form of the genes' names, if they have one. It has the longest run, and few breaks."""
    runs: Counter[str] = Counter()
    for form, run in itertools.groupby(forms):
        # Clinical columns may outnumber a panel's genes, but their names are no ids.
        length = len(list(run))
        runs[form] = max(runs[form], length * (1 if form in _PLAIN_FORMS or length < 5 else 4))
    if not runs:
        return None
    usual = runs.most_common(1)[0][0]
    span = forms[forms.index(usual) : len(forms) - forms[::-1].index(usual)]
    return usual if span.count(usual) >= max(0.8 * len(span), 4) else None


def _odd_values(values: Array, are_genes: Array) -> tuple[Array, Array, Array]:
    """Which columns hold another kind of number than the genes, too large ones, or other sizes."""
    some = values[:: max(1, len(values) // _SAMPLES)]
    is_given = ~np.isnan(some) & (some != 0)
    n_given, n_whole = is_given.sum(axis=0), (is_given & (np.rint(some) == some)).sum(axis=0)
    share_whole = (n_whole[are_genes].sum() + 1) / (n_given[are_genes].sum() + 2)
    is_varied = np.fmax.reduce(some, axis=0) > np.fmin.reduce(some, axis=0)
    is_whole = (n_whole == n_given) & is_varied & (share_whole**n_given < 1e-4)
    are_counts = np.mean((n_whole == n_given)[are_genes]) > 0.95 and n_given[are_genes].sum() > 20
    is_other_kind = is_whole | (are_counts & (2 * n_whole < n_given))

    is_too_large = np.fmax.reduce(values, axis=0) > LARGEST_LOG
    are_few = 0 < 4 * is_too_large[are_genes].sum() + is_too_large.any() <= are_genes.sum()
    is_too_large &= are_few and look_logged(some_values(some[:, are_genes & ~is_too_large]))

    means = np.nansum(some, axis=0) / (~np.isnan(some)).sum(axis=0).clip(1)
    is_outside = (means < means[are_genes].min()) | (means > means[are_genes].max())
    return is_other_kind, is_too_large, is_outside
