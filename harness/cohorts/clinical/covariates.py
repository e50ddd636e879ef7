"""Which columns of numbers describe the samples, and are no genes.

Genes are many and alike, in their names and in their values, and they stand together. Clinical and
technical columns are unlike them, and mostly stand before or after them.
"""

import itertools
import re
from collections import Counter
from collections.abc import Set
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....methods.base import Array
from ...core.decisions import Basis, Decision, refuse_doubts
from ...errors import UserError, a_few
from ...formats import text
from ...formats.names import LABEL, PATIENT, STUDY
from ...formats.settings import StudyFiles
from ...formats.table import RawTable, among
from ..scale import LARGEST_LOG, look_logged, some_values
from .orientation import were_columns

# No gene has one of these names, or one that starts with such a word. DIO3-OS is a gene.
_USUAL_NAME = re.compile(
    r"(age|sex|gender|race|ethnicity|bmi|weight|height|smoking|smoker|stage|grade|gleason|size"
    r"|purity|batch|plate|rin|pmi|time|timepoint|days|weeks|months|years|survival|event|censored"
    r"|treatment|response|status|label|class|group|patient|subject|donor|sample|tumou?r"
    rf"|os|pfs|dfs|rfs|dmfs)( [a-z]+){{0,4}}|{PATIENT.pattern}|{STUDY.pattern}|{LABEL.pattern}"
)
_SYMBOL = re.compile(r"[A-Z\d]([A-Z\d.@-]|orf)*")
_ACCESSION = re.compile(r"(ENS[A-Z]*|cg|ILMN_|ASV_?|OTU_?)\d+(\.\d+)?")
_NUMBERED = re.compile(r"([^\W\d]*[a-z]_?)[. -]?\d[\d._-]*")
_DIGIT, _PHRASE = re.compile(r"\d"), re.compile(r"[ _%]|[a-z]{2}[A-Z][a-z]")
_ID_FORMS = ("lineage", "accession", "numbered")
_PLAIN_FORMS = ("lower case", "words")  # Metabolites have such names, and so has anything else.
_SAMPLES = 200  # whose values are looked at
_LONGEST_GAP = 2  # columns like genes, among those that are not


class Oddities(NamedTuple):
    """Of each column of a table with samples in rows."""

    is_stated: Array  # to describe the samples
    is_sure: Array
    is_doubtful: Array

    def genes(self, table: RawTable) -> set[str]:
        return set(itertools.compress(table.columns, ~(self.is_sure | self.is_doubtful)))


def oddities(table: RawTable, files: StudyFiles) -> Oddities:
    is_stated = among((*files.field_names, *(files.clinical or ())), table.columns)
    if files.clinical == () or not table.values.size:
        return Oddities(is_stated, is_stated, np.zeros_like(is_stated))
    is_sure, is_doubtful = _odd_columns(table, is_stated)
    is_free = ~among(files.measured, table.columns)
    return Oddities(is_stated, is_sure & is_free, is_doubtful & is_free)


def without_covariates(
    table: RawTable,
    files: StudyFiles,
    wanted: Set[str] = frozenset(),
    odd: Oddities | None = None,
    elsewhere: Set[str] = frozenset(),
) -> RawTable:
    """Turn those columns into fields. The table has its samples in rows, whatever the file had.

    `wanted` are a signature's genes or the candidates. They stay, and no other column could change
    a call. A doubtful column is a gene if it is one `elsewhere`, in another study.
    """
    odd = odd or oddities(table, files)
    is_aside = odd.is_sure | odd.is_doubtful & bool(wanted)
    is_aside &= odd.is_stated | [name not in wanted for name in table.columns]
    unsure = [
        name for name in itertools.compress(table.columns, odd.is_doubtful) if name not in elsewhere
    ]
    if unsure and not wanted:
        evidence = (
            f"{files.file[0]}: {a_few(unsure, 12)} stand beside the genes, and are unlike them."
        )
        refuse_doubts(
            [Decision("clinical", unsure, "shape", evidence, "Do they describe the samples?")]
        )
    if not (names := list(itertools.compress(table.columns, is_aside))):
        return table
    evidence = f"Took {a_few(names, 12)} as clinical variables, not as genes."
    described = table.with_columns_as_fields(is_aside)
    if not described.columns:
        raise UserError(
            f"{files.file[0]}: {evidence} That leaves no gene, and covariates cannot be modelled "
            "as such. To use those columns as the features, say `clinical: []` in studies.yaml."
        )
    described = replace(described, row_fields=described.row_fields | table.row_fields)
    basis: Basis = "shape" if (is_aside & ~odd.is_stated).any() else "stated"
    return described.deciding(Decision("clinical", names, basis, evidence))


def _odd_columns(table: RawTable, is_stated: Array) -> tuple[Array, Array]:
    """The columns that are surely no genes, and those that show only one weak sign of it."""
    keys = list(map(text.name_key, table.columns))
    is_sure = is_stated | [bool(_USUAL_NAME.fullmatch(key)) for key in keys]
    forms = _forms(table.columns)
    usual = _usual_form(list(itertools.compress(forms, ~is_sure)))
    genes_forms = {usual, "symbol"} if usual == "numbered" else {usual}
    has_odd_name = np.array([usual is not None and form not in genes_forms for form in forms])
    alike = ~(is_sure | has_odd_name)
    if alike.sum() < 2:
        return is_sure, np.zeros_like(is_sure)
    is_coded, is_fractional, is_too_large, is_far = _odd_values(table.values, alike)
    fields = set(map(text.name_key, table.row_fields))
    is_field = np.array([key in fields for key in keys])  # ESR1 may be both a field and a gene.
    is_sure |= (has_odd_name | is_field) & (is_coded | is_fractional | is_too_large)
    if were_columns(table):  # Facts about samples are rare among rows of genes.
        return is_sure, np.zeros_like(is_sure)
    # Genes' own names vary most where they have digits, as p53, hsa-mir-21 and UCG-002 do.
    is_worded = has_odd_name & [not _DIGIT.search(key) for key in keys]
    is_phrase = is_worded & [bool(_PHRASE.search(name)) for name in table.columns]
    has_ids = usual in _ID_FORMS
    is_plainly_odd = is_sure | has_odd_name & is_far | is_worded & has_ids
    if usual in ("symbol", *_ID_FORMS):
        is_plainly_odd |= is_phrase | is_too_large
    is_word = is_worded & [name[1:].islower() for name in table.columns]
    is_odd = is_plainly_odd | is_coded | is_too_large | is_word & (usual == "symbol")
    at_edge = _at_either_end(is_odd, has_odd_name)
    # One odd sign is enough for a column that stands among those that are plainly odd.
    is_enclosed = _at_either_end(is_plainly_odd, is_odd | has_odd_name)
    is_sure |= is_enclosed & (is_odd | has_odd_name)
    return is_sure, at_edge & ~is_sure


def _at_either_end(is_odd: Array, is_suspect: Array) -> Array:
    at_end = _at_start(is_odd[::-1], is_suspect[::-1])[::-1]
    return np.asarray(_at_start(is_odd, is_suspect) | at_end)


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

    def form(name: str, stem: str | None) -> str:
        is_accession = _ACCESSION.fullmatch(name)
        if stem in common and not is_accession:
            return "numbered"
        if "__" in name:
            return "lineage"
        if is_accession:
            return "accession"
        return "symbol" if _SYMBOL.fullmatch(name) else "lower case" if name.islower() else "words"

    return list(map(form, names, stems))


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


def _odd_values(values: Array, are_genes: Array) -> tuple[Array, Array, Array, Array]:
    """Which columns are whole numbers among fractions, fractions among counts, too large for the
    genes' logs, or far from the genes in size."""
    some = values[:: max(1, len(values) // _SAMPLES)]
    is_given = ~np.isnan(some) & (some != 0)
    n_given, n_whole = is_given.sum(axis=0), (is_given & (np.rint(some) == some)).sum(axis=0)
    share_whole = (n_whole[are_genes].sum() + 1) / (n_given[are_genes].sum() + 2)
    is_varied = np.fmax.reduce(some, axis=0) > np.fmin.reduce(some, axis=0)
    is_coded = (n_whole == n_given) & is_varied & (share_whole**n_given < 1e-4)
    are_counts = np.mean((n_whole == n_given)[are_genes]) > 0.95 and n_given[are_genes].sum() > 20

    is_too_large = np.fmax.reduce(values, axis=0) > LARGEST_LOG
    are_logs = are_genes & ~is_too_large
    are_few = is_too_large.any() and 3 * are_logs.sum() >= 2 * are_genes.sum()
    is_too_large &= are_few and look_logged(some_values(some[:, are_logs]))

    means = np.nansum(some, axis=0) / (~np.isnan(some)).sum(axis=0).clip(1)
    usual = means[are_genes & ~is_too_large]
    low, high = usual.min(), usual.max()
    margin = (high - low) / 3
    # Unlogged values reach down towards zero, so there it is the ratio that counts.
    is_far = (means < max(low - margin, low / 10 if low > 0 else -np.inf)) | (means > high + margin)
    return is_coded, are_counts & (2 * n_whole < n_given), is_too_large, is_far
