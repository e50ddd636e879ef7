"""Naming the gene of each column, so that studies and signatures meet."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from ...core.decisions import Basis, Decision, Setting, refuse_doubts
from ...core.study import repeated
from ...errors import UserError, a_few
from ...formats import geo, text
from ...formats.names import is_id_name
from ...formats.reading import read_rows
from ...formats.settings import StudyFiles
from ...formats.table import Fields, RawTable, are_row_numbers, find_name
from .gene_table import GeneTable
from .platforms import Rows, gene_of_each_probe, only_gene, without_version

_MONTH = "(jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sept?|o[ck]t|nov|de[cz])"
_DATE = re.compile(
    rf"\d\d?[-. ]+{_MONTH}([-. ]\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d( 00:00:00)?"
    r"|\d\d?[/.]\d\d?[/.]\d{4}",
    re.IGNORECASE,
)
_BETWEEN_RANKS = re.compile(r"[|;. ]+")


@dataclass(frozen=True)
class Naming:
    """A gene for each column of a table with samples in rows, or "" where there is none."""

    genes: list[str]
    decision: Decision
    notes: list[str]
    digests: dict[Path, str]  # of the platform and the gene table
    is_mapped: bool = False  # through a platform's table

    @property
    def keys(self) -> set[str]:
        return set(map(spelling_key, self.genes)) - {""}


@dataclass
class Annotations:
    """The platform tables and gene tables of one reading. Several studies may share each."""

    _platforms: dict[Path, tuple[Rows, str]] = field(default_factory=dict)
    _gene_tables: dict[Path, GeneTable] = field(default_factory=dict)

    def platform(self, path: Path) -> tuple[Rows, str]:
        if path not in self._platforms:
            with text.naming(path):
                self._platforms = {path: read_rows(path, "genes")}  # large: keep only the last
        return self._platforms[path]

    def gene_table(self, path: Path) -> GeneTable:
        if path not in self._gene_tables:
            self._gene_tables[path] = GeneTable.read(path)
        return self._gene_tables[path]

    def usual_naming(
        self, table: RawTable, files: StudyFiles, keep: Set[str] = frozenset()
    ) -> Naming:
        """By the platform, `gene_column` or the table's own ids. Ids in `keep` stay as they are."""
        if (platform := _platform_of(table, files)) is not None:
            return self._through_platform(table, files, platform, keep)
        name = _named_column(table, files)
        if name is not None and (cells := _columns_of_ids(table)[name]) != table.columns:
            genes = [cell if cell in keep else only_gene(cell) for cell in cells]
            return self._finished(genes, _taken_from(name, "stated"), table, files, [], keep)
        notes = []
        if files.gene_column and name is None:
            notes.append(f"No column is called {files.gene_column!r}, so the usual ids are used.")
        if table.platform is not None:
            notes.append(f"No table for {table.platform} was given, so the ids are probes.")
        # A lone NA may be a gene's name, but several are rows of no gene.
        marks = {"---", *repeated(name for name in table.columns if name in ("NA", "-", "nan"))}
        genes = [
            only_gene(name) if (name in marks or "///" in name) and name not in keep else name
            for name in table.columns
        ]
        own = next((n for n, cells in table.column_fields.items() if cells == table.columns), "")
        decision = _taken_from(own, "shape" if name is None else "stated")
        return self._finished(
            genes, decision, table, files, notes, keep, table.platform is not None
        )

    def other_namings(
        self, table: RawTable, files: StudyFiles, keep: Set[str] = frozenset()
    ) -> Iterator[Naming]:
        """A naming from each other column of ids, unless a platform or `gene_column` decides."""
        if _platform_of(table, files) is None and _named_column(table, files) is None:
            for name, cells in _columns_of_ids(table).items():
                if cells != table.columns and not are_row_numbers(cells):
                    genes, decision = list(map(only_gene, cells)), _taken_from(name, "known")
                    yield self._finished(genes, decision, table, files, [], keep)

    def _through_platform(
        self, table: RawTable, files: StudyFiles, platform: Path, keep: Set[str]
    ) -> Naming:
        rows, digest = self.platform(platform)
        problems = []
        for ids in (table.columns, *table.column_fields.values()):
            probes = list(map(without_version, ids))
            try:
                with text.naming(platform):
                    gene_of = gene_of_each_probe(rows, set(probes) - {""}, files.gene_column)
            except UserError as error:
                problems.append(error)
                continue
            genes = [gene_of.get(probe, "") for probe in probes]
            evidence = f"Probes mapped to genes through {platform.name}."
            decision = Decision("gene_column", files.gene_column or "", "known", evidence)
            naming = self._finished(genes, decision, table, files, [], keep)
            return replace(naming, digests=naming.digests | {platform: digest}, is_mapped=True)
        raise problems[0]

    def _finished(
        self,
        ids: list[str],
        decision: Decision,
        table: RawTable,
        files: StudyFiles,
        notes: list[str],
        keep: Set[str],
        are_probes: bool = False,
    ) -> Naming:
        genes = list(map(without_version, ids))
        if genes != ids:
            example = next(old for old, new in zip(ids, genes, strict=True) if old != new)
            notes = [*notes, f"Took the versions off ids such as {example!r}."]
        # GENCODE lists some genes of chromosome X again for Y, where they never have reads.
        genes = [
            "" if name.endswith("_PAR_Y") else gene
            for name, gene in zip(table.columns, genes, strict=True)
        ]
        genes, date_notes = _without_ambiguous_dates(genes)
        notes, digests = [*notes, *date_notes], {}
        if files.gene_table is not None:
            gene_table = self.gene_table(files.gene_table)
            genes, translation_notes = gene_table.translate(genes, are_probes)
            notes, digests = [*notes, *translation_notes], {files.gene_table: gene_table.digest}
        if keep:
            genes = [old if old in keep else new for old, new in zip(ids, genes, strict=True)]
        return Naming(genes, decision, notes, digests)

    def current_names(self, genes: Sequence[str], gene_table: Path | None) -> list[str]:
        """What the genes of a list or a signature are called in the tables that are read."""
        names = list(map(without_version, genes))
        return self.gene_table(gene_table).translate(names)[0] if gene_table else names


def _taken_from(name: str, basis: Basis) -> Decision:
    source = repr(name) if name else "the header"
    reason = ", whose ids match best" if basis == "known" else ""
    return Decision("gene_column", name, basis, f"Took the genes from {source}{reason}.")


def _columns_of_ids(table: RawTable) -> Fields:
    """Some tools join two kinds of id, as in `TP53|7157` or `ENSG00000141510|TP53`."""
    ids = table.columns
    if 2 * sum("|" in name for name in ids) <= len(ids):
        return table.column_fields
    parts = itertools.zip_longest(*(name.split("|")[:6] for name in ids), fillvalue="")
    return table.column_fields | {f"part {n} of the ids": list(p) for n, p in enumerate(parts, 1)}


def _platform_of(table: RawTable, files: StudyFiles) -> Path | None:
    if files.platform is not None or table.platform is None:
        return files.platform
    with text.naming(files.file[0]):
        return geo.find_platform_file(files.file[0].parent, table.platform)


def _named_column(table: RawTable, files: StudyFiles) -> str | None:
    return find_name(files.gene_column, _columns_of_ids(table)) if files.gene_column else None


def _without_ambiguous_dates(genes: list[str]) -> tuple[list[str], list[str]]:
    dates = list(filter(_DATE.fullmatch, genes))
    if not dates:
        return genes, []
    notes = [f"A spreadsheet seems to have made dates of genes: {a_few(sorted(set(dates)))}."]
    # MARCH1 and MARC1 both become 1-Mar, and cannot be told apart again.
    if ambiguous := set(repeated(dates)):
        notes.append(f"Left out {a_few(sorted(ambiguous))}: each stands for several genes.")
    return ["" if gene in ambiguous else gene for gene in genes], notes


def agreeing(usual: list[Naming], others: Sequence[Iterator[Naming]]) -> list[Naming]:
    """One naming for each study: the usual one, unless others give twice the common genes."""
    if len(usual) == 1:
        return usual
    keys = [naming.keys for naming in usual]
    n_common = len(set.intersection(*keys))
    if 2 * n_common >= min(map(len, keys)):
        return usual
    options = [
        [(naming, naming.keys) for naming in (first, *more)]
        for first, more in zip(usual, others, strict=True)
    ]
    best, most = usual, 2 * n_common
    for _, pivot in options[0]:
        chosen = [max(own, key=lambda option: len(option[1] & pivot)) for own in options]
        n_common = len(set.intersection(*(own_keys for _, own_keys in chosen)))
        # A column such as the chromosome is alike in all studies, and names no genes.
        if n_common > most and all(
            4 * len(k) > len(list(filter(None, n.genes))) for n, k in chosen
        ):
            best, most = [naming for naming, _ in chosen], n_common
    return best


def spelling_key(gene: str) -> str:
    """Equal for `HLA-A`, `Hla-a` and the `HLA.A` that R makes of it. Lineages likewise."""
    key = text.in_digits(gene).casefold().replace("-", ".")
    if "__" in key or ";" in key or "|" in key:
        return _BETWEEN_RANKS.sub(".", key).strip(".").replace("d__", "k__", 1)
    return key


def respell(genes: Sequence[str], spellings: Sequence[str]) -> list[str]:
    """Give genes the spelling that they have in `spellings`, where it is all that differs.

    Names that their spelling alone tells apart, as in flies, are left as they are.
    """
    ambiguous = {
        key for names in (genes, spellings) for key in repeated(map(spelling_key, set(names)))
    }
    known = {key: name for name in spellings if (key := spelling_key(name)) not in ambiguous}
    return [known.get(spelling_key(gene), gene) for gene in genes]


def with_one_spelling(studies: Sequence[list[str]]) -> list[list[str]]:
    """Where studies spell a gene differently, the commonest spelling stands."""
    counts = Counter(gene for genes in studies for gene in genes)
    if len(studies) == 1 or len(set(map(spelling_key, counts))) == len(counts):
        return list(studies)
    by_merit = sorted(counts, key=lambda gene: (-counts[gene], gene), reverse=True)
    distinct = {key for genes in studies for key in repeated(map(spelling_key, genes))}
    spellings = {spelling_key(gene): gene for gene in by_merit}
    shared = [gene for key, gene in spellings.items() if key not in distinct]
    return [respell(genes, shared) for genes in studies]


def refuse_row_numbers(naming: Naming, table: RawTable, files: StudyFiles) -> None:
    """Row numbers would join studies by position. Numbered probes of a platform are ids."""
    decision = naming.decision
    is_unnamed = decision.basis == "shape" and not is_id_name(str(decision.value))
    if is_unnamed and decision.value and table.platform is None and are_row_numbers(naming.genes):
        rivals: list[Setting] = [name for name in table.column_fields if name != decision.value]
        doubt = "They only number the rows, so the studies would be joined by position."
        with text.naming(files.file[0]):
            refuse_doubts([structs.replace(decision, doubt=doubt, rivals=rivals)])
