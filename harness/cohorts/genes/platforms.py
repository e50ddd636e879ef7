"""Tables that say which gene each probe measures."""

import itertools
import re
from collections.abc import Sequence, Set

from ...errors import UserError, a_few
from ...formats import text
from ...formats.table import are_row_numbers

SYMBOL_COLUMNS = (
    "gene symbol", "genesymbol", "symbol", "gene symbols", "hgnc symbol", "hugo symbol",
    "ilmn gene", "gene assignment", "ucsc refgene name",
)  # fmt: skip
_GENE_COLUMNS = (
    *SYMBOL_COLUMNS, "external gene name", "gene name", "gene", "entrez gene id", "entrezid",
    "ensembl gene id", "gene id", "geneid",
)  # fmt: skip
_VERSION = re.compile(r"(ENS[A-Z]*[GTP]\d+)\.\d+(?![.\d])|^(cg\d+|ch\.\w+\.\d+[FR]?)_[TB][CO]\d\d$")
_NO_GENE = {"", "-", "--", "---", "?", "na", "n/a", "#n/a", "nan", "null"}

Rows = list[list[str]]


def without_version(name: str) -> str:
    """Ensembl's versions and the design suffixes of EPIC v2 name no other gene or CpG."""
    return _VERSION.sub(r"\1\2", name) if "ENS" in name or name[:1] == "c" else name


def only_gene(cell: str) -> str:
    """The gene that an annotation names, or nothing if it names none or several."""
    if "//" in cell or ";" in cell:
        # Affymetrix lists transcripts, each as `accession // symbol // description`.
        entries = cell.split("///") if "//" in cell else [cell] if "__" in cell else cell.split(";")
        names = {entry.split("//")[1 if "//" in entry else 0].strip() for entry in entries}
        genes = {name for name in names if name.lower() not in _NO_GENE}
        return genes.pop() if len(genes) == 1 else ""
    return "" if cell.lower() in _NO_GENE else cell


def gene_of_each_probe(rows: Rows, probes: Set[str], gene_column: str | None) -> dict[str, str]:
    """The probes are in whichever column has most of them. One with two genes has none."""
    header, body = _split_header(rows, probes, gene_column)
    columns = [list(cells) for cells in itertools.zip_longest(*body, fillvalue="")]
    if len(header) == len(columns) - 1 and all(columns[-1][:20]):  # R's write.table
        header = ["", *header]
    names = [*map(text.name_key, header), *[""] * len(columns)][: len(columns)]
    wanted = (text.name_key(gene_column),) if gene_column else _GENE_COLUMNS
    named = [names.index(name) for name in wanted if name in names]
    counts = [len(probes & set(map(without_version, cells))) for cells in columns]
    others = [n for n in range(len(columns)) if names[n] or not are_row_numbers(columns[n])]
    others = others if len(others) > 1 else list(range(len(columns)))
    probe_column = max(others, key=lambda n: (counts[n], n not in named[:1]), default=0)
    if not any(counts[n] for n in others):
        own = a_few(columns[probe_column], 3) if columns else "none"
        raise UserError(
            f"it lists none of the probes ({a_few(sorted(probes), 3)}); its own are {own}."
        )
    others.remove(probe_column)
    named = [n for n in named if n != probe_column]
    if not named and (len(others) != 1 or (gene_column and header)):
        raise UserError(
            f"it has no column {wanted[0]!r}. Set gene_column to one of {a_few(header, 25)}."
        )
    genes: dict[str, set[str]] = {}
    for probe, cell in zip(columns[probe_column], columns[(named or others)[0]], strict=True):
        if cell.lower() not in _NO_GENE:
            genes.setdefault(without_version(probe), set()).add(without_version(only_gene(cell)))
    return {probe: names.pop() for probe, names in genes.items() if len(names) == 1}


def _split_header(
    rows: Rows, probes: Set[str], gene_column: str | None
) -> tuple[Sequence[str], Rows]:
    """The header is above the first probe: the row that names the genes' column, if one does."""
    is_probe = (not probes.isdisjoint(map(without_version, row)) for row in rows)
    first = next(itertools.compress(itertools.count(), is_probe), len(rows))
    wanted = {text.name_key(gene_column)} if gene_column else set(_GENE_COLUMNS)
    above = [n for n in range(min(first, 1000)) if len(rows[n]) > 1]
    named = [n for n in above if not wanted.isdisjoint(map(text.name_key, rows[n]))]
    width = len(rows[min(first, len(rows) - 1)]) if rows else 0
    full = [n for n in above if sum(map(bool, rows[n])) >= width - 1 and rows[n][0][:1] != "#"]
    start = next(iter(named or full), None)
    return ([], rows[first:]) if start is None else (rows[start], rows[start + 1 :])
