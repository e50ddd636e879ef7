"""NCBI's gene_info or HGNC's table, through which every kind of id becomes a current symbol."""

import gzip
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import UserError, a_few, counted
from ...formats import text
from ...formats.reading import read_rows
from ...formats.table import are_row_numbers

HOW_TO_GET_ONE = (
    "To join Ensembl ids, Entrez ids and former symbols, put a gene table in the folder: "
    "Homo_sapiens.gene_info.gz from ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Mammalia, or "
    "hgnc_complete_set.txt from genenames.org."
)
_FILE_NAME = re.compile(r"gene_?info|^hgnc|^non_alt_loci_set|^protein-coding_gene", re.IGNORECASE)
# What NCBI, HGNC's archive and HGNC's custom downloads call each column.
_COLUMNS = {
    "symbol": ("symbol", "approved symbol"),
    "official": ("symbol from nomenclature authority",),
    "entrez": ("geneid", "gene id", "entrez id", "ncbi gene id", "ncbi gene id supplied by ncbi"),
    "links": (
        "dbxrefs",
        "db xrefs",
        "ensembl gene id",
        "ensemblgeneid",
        "ensembl id supplied by ensembl",
    ),
    "former": ("prev symbol", "previous symbols"),
    "aliases": ("synonyms", "alias symbol", "alias symbols"),
    "species": ("tax id",),
    "status": ("status",),
}
_ENSEMBL_GENE = re.compile(r"ENS[A-Z]*G\d+")
_LIST_ITEM = re.compile(r"[^|,\s-][^|,]*")  # a lone hyphen is NCBI's empty list
_AMBIGUOUS = ""

Lookup = dict[str, str]  # an id in lower case -> its symbol, or _AMBIGUOUS


def is_gene_table(path: Path) -> bool:
    """By its name and its header, since studies and annotations may have such names too."""
    if not (_FILE_NAME.search(path.name) and path.is_file()):
        return False
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with text.naming(path), opener(path, "rb") as file:
        start = text.decode(bytes(file.read(4096))).casefold()
    return "symbol" in start and any(word in start for word in ("synonyms", "prev", "alias"))


def _lookup(pairs: Iterable[tuple[str, str]]) -> Lookup:
    lookup: Lookup = {}
    for name, symbol in pairs:
        if lookup.setdefault(name.casefold(), symbol) != symbol:
            lookup[name.casefold()] = _AMBIGUOUS
    return lookup


@dataclass(frozen=True)
class GeneTable:
    name: str
    digest: str
    symbols: frozenset[str]
    current: Lookup  # symbols and Ensembl ids
    entrez: Lookup
    aliases: Lookup

    @classmethod
    def read(cls, path: Path) -> "GeneTable":
        with text.naming(path):
            rows, digest = read_rows(path, "genes")
            genes = _genes(rows)
        # NCBI keeps an older symbol for a few genes, and gives the official one beside it.
        symbols = [
            a.strip("-") or b for a, b in zip(genes["official"], genes["symbol"], strict=True)
        ]

        def lookup(key: str, split: Callable[[str], list[str]] = _LIST_ITEM.findall) -> Lookup:
            cells = zip(genes[key], symbols, strict=True)
            return _lookup((name, symbol) for cell, symbol in cells for name in split(cell))

        return cls(
            path.name,
            digest,
            frozenset(symbols),
            lookup("links", _ENSEMBL_GENE.findall) | _lookup(zip(symbols, symbols, strict=True)),
            lookup("entrez"),
            lookup("aliases") | lookup("former") | lookup("symbol"),
        )

    def translate(
        self, ids: Sequence[str], are_probes: bool = False
    ) -> tuple[list[str], list[str]]:
        """Current symbols, and notes. An id that is unknown or ambiguous stays as it is."""
        distinct = set(ids) - {""}
        numbers = [name for name in distinct if name.isdecimal()]
        # Probes and rows are numbered too, and a spreadsheet makes a number of SEPT2.
        are_entrez = 2 * sum(name in self.entrez for name in numbers) > len(distinct)
        are_entrez = are_entrez and not are_probes and not are_row_numbers(numbers)
        symbols = {name: self._symbol(name, are_entrez) for name in distinct}
        by_alias = {
            name: self.aliases.get(name.casefold())
            for name, symbol in symbols.items()
            if symbol is None and not name.isdecimal()
        }
        # An alias is translated only if no other row stands for the same gene. If one does, the
        # alias probably names a different gene here.
        claims = Counter([*symbols.values(), *by_alias.values()])
        symbols |= {
            name: symbol if claims[symbol] == 1 else _AMBIGUOUS
            for name, symbol in by_alias.items()
            if symbol is not None
        }
        return [symbols.get(name) or name for name in ids], self._notes(symbols)

    def _symbol(self, name: str, are_entrez: bool) -> str | None:
        if name in self.symbols:
            return name
        if name.isdecimal():
            return self.entrez.get(name) if are_entrez else None
        return self.current.get(name.casefold())

    def _notes(self, symbols: dict[str, str | None]) -> list[str]:
        groups = defaultdict(list)
        for name, symbol in sorted(symbols.items()):
            if symbol is None:
                groups["Kept {} that {} does not know: {}."].append(name)
            elif symbol == _AMBIGUOUS:
                groups["Kept {} that could be several genes in {}: {}."].append(name)
            elif symbol != name:
                groups["Changed {} to the symbols of {}: {}."].append(name)
        return [
            note.format(counted(len(names), "id"), self.name, a_few(names, 3))
            for note, names in sorted(groups.items())
        ]


def _genes(rows: list[list[str]]) -> dict[str, list[str]]:
    """The table's columns, under the keys of `_COLUMNS`."""
    headers = (list(map(text.name_key, row)) for row in rows[:20])
    for start, names in enumerate(headers, 1):
        present = {key for key, usual in _COLUMNS.items() if set(usual) & set(names)}
        if "symbol" in present and present & {"entrez", "links", "former"}:
            return _of_one_species(_named_columns(names, rows[start:]))
    raise UserError("it is neither NCBI's gene_info nor HGNC's table.")


def _named_columns(names: list[str], rows: list[list[str]]) -> dict[str, list[str]]:
    columns = {}
    for key, usual in _COLUMNS.items():
        cells = [""] * len(rows)
        for position in (names.index(name) for name in usual if name in names):
            others = (row[position] if position < len(row) else "" for row in rows)
            cells = [cell or other for cell, other in zip(cells, others, strict=True)]
        columns[key] = cells
    return columns


def _of_one_species(genes: dict[str, list[str]]) -> dict[str, list[str]]:
    """NCBI's human table has a few genes of Neanderthals, and HGNC's may have withdrawn ones."""
    commonest = Counter(genes["species"]).most_common(1)
    if not commonest or commonest[0][1] < 0.9 * len(genes["species"]):
        raise UserError("it must hold the genes of one species, as Homo_sapiens.gene_info.gz does.")
    keep = [
        bool(symbol) and species == commonest[0][0] and "withdrawn" not in status.lower()
        for symbol, species, status in zip(
            genes["symbol"], genes["species"], genes["status"], strict=True
        )
    ]
    return {key: list(itertools.compress(cells, keep)) for key, cells in genes.items()}
