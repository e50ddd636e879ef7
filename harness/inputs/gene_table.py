"""NCBI's gene_info or HGNC's table, through which every kind of id becomes a current symbol."""

import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import UserError, a_few, counted
from . import text
from .reading import read_rows
from .table import are_row_numbers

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


def _items(cell: str) -> list[str]:
    return [item.strip() for item in re.split(r"\||, ", cell) if item.strip("- ")]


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
        symbols = [gene["official"].strip("-") or gene["symbol"] for gene in genes]
        pairs = list(zip(genes, symbols, strict=True))
        links = ((link, s) for gene, s in pairs for link in _ENSEMBL_GENE.findall(gene["links"]))
        former = (
            (name, symbol)
            for gene, symbol in pairs
            for name in (*_items(gene["former"]), gene["symbol"])
        )
        aliases = ((name, symbol) for gene, symbol in pairs for name in _items(gene["aliases"]))
        return cls(
            path.name,
            digest,
            frozenset(symbols),
            _lookup(links) | _lookup(zip(symbols, symbols, strict=True)),
            _lookup((gene["entrez"], symbol) for gene, symbol in pairs if gene["entrez"]),
            _lookup(aliases) | _lookup(former),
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
        # Beside its gene's own row, or another of its aliases, an alias must mean something else.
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


def _genes(rows: list[list[str]]) -> list[dict[str, str]]:
    """The table's genes, with the keys of `_COLUMNS`."""
    for header in rows[:20]:
        names = list(map(text.name_key, header))
        positions = {
            key: [names.index(name) for name in usual if name in names]
            for key, usual in _COLUMNS.items()
        }
        if positions["symbol"] and any(positions[key] for key in ("entrez", "links", "former")):
            break
    else:
        raise UserError("it is neither NCBI's gene_info nor HGNC's table.")
    genes = [
        {
            key: next((row[n] for n in columns if n < len(row) and row[n]), "")
            for key, columns in positions.items()
        }
        for row in rows[rows.index(header) + 1 :]
    ]
    genes = [gene for gene in genes if gene["symbol"] and "withdrawn" not in gene["status"].lower()]
    species = Counter(gene["species"] for gene in genes).most_common(1)
    if not species or species[0][1] < 0.9 * len(genes):
        raise UserError("it must hold the genes of one species, as Homo_sapiens.gene_info.gz does.")
    return [gene for gene in genes if gene["species"] == species[0][0]]
