"""What tools write beside the values. A tool is a row of `LAYOUTS`."""

import itertools
import re
from collections.abc import Set
from dataclasses import dataclass, field, replace
from functools import cache

from ..core.decisions import Basis, Decision, Setting
from ..errors import UserError, a_few, unknown
from . import text
from .names import is_annotation_name
from .settings import StudyFiles
from .table import RawTable, Side, among

ONE_SAMPLE = "value"  # the name of a lone column that has none
NAME_IN_FILE = "name in the file"

# Rows that count what no gene got, and the summaries that spreadsheets add.
_TOTAL = re.compile(
    r"(__)?(no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)"
    r"|n_(unmapped|multimapping|nofeature|ambiguous)|totals?|sum|grand total"
    r"|mean|average|median|lod|(unmapped|unintegrated|ungrouped)(\|.*)?",
    re.IGNORECASE,
)
# HUMAnN repeats each feature's row for each taxon that has a share in it.
_STRATUM = re.compile(r"([^|]+)\|(g__|unclassified)[^|]*")


@dataclass(frozen=True)
class Layout:
    """Names are in lower case with spaces between words, and `*` stands for a sample's name."""

    tool: str
    marks: tuple[str, ...]  # columns that it always has; without any, all must be measures
    measures: dict[str, str | None]  # the first that is there is read; each has its scale
    ids: str | None = None  # where the genes are, if not in the first column
    controls: dict[str, str] = field(default_factory=dict)  # column -> what rows of no gene have


_STAR = {"unstranded": "counts", "stranded first": "counts", "stranded second": "counts"}
_GDC = {"tpm unstranded": "linear", "fpkm unstranded": "linear", "fpkm uq unstranded": "linear"}
_USUAL = {
    "tpm": "linear", "fpkm": "linear", "rpkm": "linear", "cpm": None, "normalized count": "linear",
    "counts": "counts", "count": "counts", "read count": "counts", "raw count": "counts",
}  # fmt: skip
_HUMANN: dict[str, str | None] = {
    f"* abundance {unit}".strip(): None for unit in ("", "rpks", "cpm", "relab")
}
_FRAGPIPE: dict[str, str | None] = dict.fromkeys(
    (
        *("* maxlfq intensity", "* razor intensity", "* intensity", "intensity"),
        *("* unique intensity", "* total intensity"),
    ),
    "linear",
)
_MAXQUANT: dict[str, str | None] = dict.fromkeys(
    ("reporter intensity corrected *", "lfq intensity *", "intensity *", "ibaq *"), "linear"
)
_CYCLES = dict.fromkeys(("ct", "cq", "cт", "c t", "crt", "ct mean", "cq mean", "mean ct"), "ct")
# The column of values in a table of one sample, or in a long table.
MEASURES: dict[str, str | None] = {
    **_CYCLES,
    "npx": "log",
    **_USUAL,
    **dict.fromkeys(("value", "expression", "signal", "intensity", "abundance", "area")),
}
LAYOUTS = (
    Layout("Salmon", ("num reads", "tpm"), {"tpm": "linear", "num reads": "counts"}),
    Layout("kallisto", ("est counts", "tpm"), {"tpm": "linear", "est counts": "counts"}),
    Layout("RSEM", ("expected count", "tpm"), _USUAL | {"expected count": "counts"}),
    Layout("RSEM", ("raw count", "scaled estimate"), {"raw count": "counts"}),
    Layout("StringTie", ("coverage", "tpm"), _USUAL),
    Layout("Cufflinks", ("fpkm conf lo",), {"fpkm": "linear"}),
    Layout("GDC", ("tpm unstranded",), {**_GDC, **_STAR}),
    Layout("GDC", ("read count", "reads per million mirna mapped"), {"read count": "counts"}),
    Layout("STAR", ("unstranded", "stranded first"), {**_STAR}),
    Layout("featureCounts", ("geneid", "chr", "strand", "length"), {"* bam": None, "* sam": None}),
    Layout("MetaPhlAn", ("relative abundance",), {"relative abundance": "log"}),
    Layout("HUMAnN", ("pathway", "* abundance"), _HUMANN),
    Layout("HUMAnN", ("gene family",), _HUMANN),
    Layout("Bracken", ("new est reads",), {"new est reads": "counts"}),
    Layout(
        "MaxQuant",
        ("protein ids",),
        _MAXQUANT,
        controls={"reverse": r"\+", "potential contaminant": r"\+", "contaminant": r"\+"},
    ),
    Layout(
        "FragPipe",
        ("protein id", "protein probability"),
        _FRAGPIPE,
        ids="gene",
        controls={"protein": "contam_|rev_"},
    ),
    Layout(
        "Proteome Discoverer",
        ("accession", "calc pi"),
        {"abundances normalized *": "linear", "abundance *": "linear"},
        controls={"contaminant": "true"},
    ),
    Layout("Spectronaut", ("* pg quantity",), {"* pg quantity": None}),
    Layout(
        "NanoString",
        ("code class",),
        {"count": "counts"},
        ids="name",
        controls={"code class": "positive|negative|spike ?in|ligation|binding|purification"},
    ),
    Layout("Illumina", ("* avg signal",), {"* avg signal": None}),
    Layout("Illumina", ("avg signal *",), {"avg signal *": None}),
    Layout("Illumina", ("* avg beta",), {"* avg beta": "log"}),
    Layout("GEO", ("id ref", "value"), {"value": None}),
    Layout("", (), MEASURES),
    Layout("", (), {f"* {measure}": None for measure in _USUAL}),
    Layout("", (), {f"{measure} *": None for measure in _USUAL}),
)
_NO_TOOL = Layout("", (), {})


def headerless_columns(first_row: list[str], n_numbers: int) -> list[str] | None:
    """Names for the columns of STAR's and HTSeq's counts, which come without any."""
    if first_row[0] == "N_unmapped" and n_numbers == 3:
        return ["", *(measure.replace(" ", "_") for measure in _STAR)]
    last = max(1, *(position for position, cell in enumerate(first_row) if cell))
    return [*[""] * last, ONE_SAMPLE] if n_numbers == 1 else None


@cache
def _pattern(name: str) -> re.Pattern[str]:
    """`* avg signal` matches `P1.AVG_Signal`, and its group is the sample."""
    words = r"[\W_]*".join(map(re.escape, name.strip("* ").split()))
    before = r"(.+?)[\W_]+" if name.startswith("*") else r"\W*"
    after = r"[\W_]+(.+)" if name.endswith("*") else r"\W*"
    return re.compile(before + words + after, re.IGNORECASE)


def _matching(name: str, columns: list[str]) -> list[str]:
    return list(filter(_pattern(name).fullmatch, columns))


def _fits(layout: Layout, table: RawTable) -> bool:
    if layout.marks:
        names = [*table.row_fields, *table.columns[:200]]
        return all(_matching(mark, names) for mark in layout.marks)
    patterns = list(map(_pattern, layout.measures))
    return all(any(pattern.fullmatch(name) for pattern in patterns) for name in table.columns)


def apply_layout(table: RawTable, sample: str, files: StudyFiles, known: Set[str]) -> RawTable:
    """Keep one measure of each sample, and the rows of genes.

    `sample` names the sample of a file that has only one. `files.column` chooses among the
    measures; otherwise the one that the labels list (`known`) comes before the tool's usual one.
    """
    if table.decision("column"):  # a layer, or a long table's column of values
        return _genes_only(table, _NO_TOOL)
    is_listed = among(files.annotation or (), table.columns)
    is_usual = [is_annotation_name(c) and text.fold(c) not in known for c in table.columns]
    is_annotation = (
        is_listed | (files.annotation != ()) & ~among(files.measured, table.columns) & is_usual
    )
    measured = table.with_columns_as_fields(is_annotation)
    if not measured.columns:
        raise UserError(f"its only numbers, {a_few(table.columns)}, describe genes, not samples.")
    layout = next((x for x in LAYOUTS if _fits(x, table if x.marks else measured)), _NO_TOOL)
    chosen = _one_measure(measured, layout, sample, files.column, known)
    if chosen is measured and is_annotation.any():
        names = list(itertools.compress(table.columns, is_annotation))
        basis: Basis = "stated" if (is_listed == is_annotation).all() else "name"
        chosen = chosen.deciding(no_samples(names, basis))
    return _genes_only(chosen, layout)


def no_samples(names: list[str], basis: Basis) -> Decision:
    evidence = f"Left out {a_few(names, 12)}, as not being measurements."
    return Decision("annotation", names, basis, evidence)


def _one_measure(
    table: RawTable, layout: Layout, sample: str, column: str | None, known: Set[str]
) -> RawTable:
    columns = {measure: _matching(measure, table.columns) for measure in layout.measures}
    columns = {measure: names for measure, names in columns.items() if names}
    if column is not None:
        measure = _named_measure(column, table.columns)
    elif not known.isdisjoint(map(text.fold, set(table.columns).difference(*columns.values()))):
        return table  # the labels name other columns
    else:
        listed = [m for m, names in columns.items() if not known.isdisjoint(map(text.fold, names))]
        measure = next(iter([m for m in listed if "*" in m] or columns), "")
    if not measure:
        return table
    pattern = _pattern(measure)
    # `* intensity` also matches the columns of `* maxlfq intensity`.
    finer = {
        name
        for m, names in columns.items()
        if m.endswith(measure[1:]) and m != measure
        for name in names
    }
    table = table.keep_columns(
        [bool(pattern.fullmatch(c)) and c not in finer for c in table.columns]
    )
    samples = [sample if "*" not in measure else pattern.sub(r"\1", n) for n in table.columns]
    samples = [name.rpartition("/")[2] for name in samples]
    if len(set(samples)) < len(samples):
        samples = table.columns
    tool = f"{layout.tool}'s" if layout.tool else "the"
    evidence = f"Read {tool} {'columns like' if '*' in measure else 'column'} {table.columns[0]!r}."
    rivals: list[Setting] = [other.strip("* ") for other in columns if other != measure]
    basis: Basis = "layout" if column is None else "stated"
    if table.columns != [ONE_SAMPLE]:
        table = table.deciding(Decision("column", measure.strip("* "), basis, evidence, "", rivals))
    return replace(
        table.with_column_names(samples),
        column_fields=table.column_fields | {NAME_IN_FILE: table.columns},
        samples_in="columns",
        scale=layout.measures.get(measure),
    )


def _named_measure(column: str, columns: list[str]) -> str:
    """A column's whole name, or the part that all the samples' columns start or end with."""
    key = text.name_key(column)
    for measure in (key, f"{key} *", f"* {key}"):
        if key and _matching(measure, columns):
            return measure
    raise unknown("column", column, columns)


def _genes_only(table: RawTable, layout: Layout) -> RawTable:
    fields = {text.name_key(name).replace(" ", ""): c for name, c in table.row_fields.items()}
    is_control = [False] * len(table.rows)
    for name, pattern in layout.controls.items():
        for row, cell in enumerate(fields.get(name.replace(" ", ""), ())):
            is_control[row] |= bool(re.match(pattern, cell, re.IGNORECASE))
    table = replace(table, rows=fields.get(layout.ids or "", table.rows))
    if any(is_control):
        table = table.keep_rows([not flag for flag in is_control])
        table = table.noting(f"Left out {layout.tool}'s {sum(is_control):,} control or decoy rows.")
    if totals := list(filter(_TOTAL.fullmatch, (*table.rows, *table.columns))):
        table = table.keep_rows([name not in totals for name in table.rows])
        table = table.keep_columns([name not in totals for name in table.columns])
        table = table.noting(f"Left out the totals {a_few(totals)}.")
    return _without_strata(_without_strata(table.transposed()).transposed(), table.samples_in)


def _without_strata(table: RawTable, samples_in: Side | None = None) -> RawTable:
    wholes = {name for name in table.rows if "__" not in name} if "|" in "".join(table.rows) else ()
    is_part = [bool(wholes and (m := _STRATUM.fullmatch(n)) and m[1] in wholes) for n in table.rows]
    if any(is_part):
        table = table.keep_rows([not flag for flag in is_part])
        table = table.noting(f"Left out {sum(is_part):,} stratified rows, each a part of another.")
    return replace(table, samples_in=samples_in)
