"""Which of GEO's files a series needs, and where NCBI keeps them."""

import gzip
import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..cohorts.genes.platforms import SYMBOL_COLUMNS
from ..errors import UserError, listed
from ..files import write_atomically
from ..formats import geo, text
from ..formats.table import Fields
from .download import AbsentError, Downloader

ACCESSION = re.compile(r"GSE[1-9]\d{0,8}", re.ASCII)
_MATRIX_NAME = r"(-GPL\d+)?_series_matrix\.txt\.gz"
_COUNTS_NAME = r"_raw_counts_[A-Za-z0-9.]+_NCBI\.tsv\.gz"
_FILES = "https://ftp.ncbi.nlm.nih.gov"
_PAGES = "https://www.ncbi.nlm.nih.gov/geo"
_GENE_TABLES = {"9606": "Homo_sapiens", "10090": "Mus_musculus", "10116": "Rattus_norvegicus"}
_GENOMES = {"9606": "GRCh38.p13", "10090": "GRCm39"}  # that NCBI counts reads on
_GENE_ID_COLUMNS = (
    "entrez_gene_id",
    "gene_id",
    "gene id",
    "geneid",
    "ensembl_id",
    "ensembl_gene_id",
)
_ENSEMBL_GENE = re.compile(r"ENS[A-Z]*G\d")


def page_of(accession: str) -> str:
    return f"{_PAGES}/query/acc.cgi?acc={accession}"


def _folder_of(kind: str, accession: str) -> str:
    """GEO groups accessions by the thousand: GSE55235 is under GSE55nnn."""
    thousand = re.sub(r"\d{1,3}$", "nnn", accession)
    return f"{_FILES}/geo/{kind}/{thousand}/{accession}"


def _head(path: Path, table_start: str) -> tuple[list[str], list[list[str]]]:
    """The lines above a file's table, and the table's header and first row."""
    with text.naming(path), (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        lines = filter(None, (line.decode(errors="replace").strip() for line in file))
        above = list(itertools.takewhile(lambda line: line != table_start, lines))
        rows = [line for line in itertools.islice(lines, 2) if not line.startswith("!")]
    return above, [[cell.strip('"') for cell in row.split("\t")] for row in rows]


@dataclass(frozen=True)
class SeriesMatrix:
    """What a series matrix says of itself. A series has one for each of its platforms."""

    path: Path

    @cached_property
    def _head(self) -> tuple[list[str], list[list[str]]]:
        return _head(self.path, "!series_matrix_table_begin")

    def values(self, keyword: str) -> list[str]:
        """Those of the lines that start with a keyword such as `!Series_title`."""
        lines = (line.split("\t") for line in self._head[0] if line.startswith(f"!{keyword}\t"))
        return [cell.strip('"') for cells in lines for cell in cells[1:]]

    def first(self, keyword: str) -> str:
        return next(iter(self.values(keyword)), "")

    @property
    def subseries(self) -> list[str]:
        return geo.subseries(self._head[0])

    @property
    def name(self) -> str:
        return self.path.name.partition("_")[0]

    @property
    def fields(self) -> Fields:
        return geo.sample_fields(self._head[0])

    @property
    def first_id(self) -> str | None:
        """None where the table has no values, as is usual for RNA-seq."""
        return next((row[0] for row in self._head[1][1:]), None)

    @property
    def platform(self) -> str | None:
        platform = self.first("Sample_platform_id")
        return platform if re.fullmatch(r"GPL[0-9]+", platform) else None


@dataclass(frozen=True)
class SeriesFiles:
    """What a folder holds of one series."""

    folder: Path
    accession: str

    def _named(self, ending: str) -> list[Path]:
        paths = sorted(self.folder.glob(f"{self.accession}[-_]*"))
        return [path for path in paths if re.fullmatch(self.accession + ending, path.name)]

    @cached_property
    def matrices(self) -> list[SeriesMatrix]:
        return [SeriesMatrix(path) for path in self._named(_MATRIX_NAME)]

    @property
    def subseries(self) -> list[str]:
        return sorted({part for matrix in self.matrices for part in matrix.subseries})

    @property
    def without_values(self) -> list[SeriesMatrix]:
        return [matrix for matrix in self.matrices if matrix.first_id is None]

    @property
    def count_tables(self) -> list[Path]:
        return self._named(_COUNTS_NAME)


def series_in(folder: Path) -> list[SeriesFiles]:
    names = (path.name for path in folder.glob("GSE*_series_matrix.txt.gz"))
    accessions = {match[0] for name in names if (match := ACCESSION.match(name))}
    return [SeriesFiles(folder, accession) for accession in sorted(accessions)]


def gene_id_column(matrix: SeriesMatrix) -> str | None:
    """The platform's column of Entrez or Ensembl ids, if it has none of symbols."""
    table = matrix.platform and geo.find_platform_file(matrix.path.parent, matrix.platform)
    rows = _head(table, "!platform_table_begin")[1] if table else []
    columns = {text.fold(name): name for name in rows[0]} if rows else {}
    if set(map(text.name_key, columns)) & set(SYMBOL_COLUMNS):
        return None
    return next((columns[name] for name in _GENE_ID_COLUMNS if name in columns), None)


def fetch_series(
    accession: str, folder: Path, download: Downloader, above: tuple[str, ...] = ()
) -> Iterator[str]:
    """Download all that is needed to read a series, and yield what its user should know.

    `above` are the SuperSeries that led to it.
    """
    _fetch_matrices(accession, folder, download)
    series = SeriesFiles(folder, accession)
    if parts := series.subseries:
        yield f"{accession} is a SuperSeries of {listed(parts, 50)}, which become the studies."
        for part in (part for part in parts if part not in (accession, *above)):
            yield from fetch_series(part, folder, download, (accession, *above))
        return
    if series.without_values and not series.count_tables:
        _fetch_counts(series, download)
    for matrix in series.matrices:
        if matrix.first_id is None:
            needs_gene_table = bool(series.count_tables)
        else:
            has_platform = _fetch_platform(matrix.platform, folder, download)
            if not has_platform:
                yield f"GEO has no table of genes for {matrix.name}, so its ids stay as they are."
            has_gene_ids = bool(_ENSEMBL_GENE.match(matrix.first_id)) or matrix.first_id.isdigit()
            needs_gene_table = bool(gene_id_column(matrix)) if has_platform else has_gene_ids
        if needs_gene_table:
            yield from _fetch_gene_table(matrix, download)
    if series.without_values and not series.count_tables:
        names = ", ".join(matrix.name for matrix in series.without_values)
        raise UserError(
            f"{names} has labels but no values, and NCBI has no count table of its own. Look "
            f"for the authors' table at {page_of(accession)}; studies.yaml says how to add it."
        )


def _fetch_matrices(accession: str, folder: Path, download: Downloader) -> None:
    address = f"{_folder_of('series', accession)}/matrix/"
    name = f"{accession}_series_matrix.txt.gz"
    with suppress(AbsentError):
        download.file(address + name, folder / name)
        return
    names = _names_listed(address, accession + _MATRIX_NAME, download)
    if not names:
        raise UserError(f"GEO has no series matrix for {accession}. See {page_of(accession)}")
    for name in names:
        download.file(address + name, folder / name)


def _names_listed(address: str, pattern: str, download: Downloader) -> list[str]:
    """Only names are taken from a page, so that it cannot lead to another host or folder."""
    try:
        page = download.page(address)
    except AbsentError:
        return []
    names = sorted({match[0] for match in re.finditer(pattern, page, re.ASCII)})
    if not names and "Index of" not in page:
        raise UserError(
            f"What came from {address} is a page, and no list of files. Fetch again later."
        )
    return names


def _fetch_counts(series: SeriesFiles, download: Downloader) -> None:
    """The page that lists them is behind a CAPTCHA at times, so each is asked for by its name."""
    species = {
        taxon for matrix in series.without_values for taxon in matrix.values("Sample_taxid_ch1")
    }
    for genome in (name for taxon, name in _GENOMES.items() if taxon in species):
        name = f"{series.accession}_raw_counts_{genome}_NCBI.tsv.gz"
        query = f"type=rnaseq_counts&acc={series.accession}&format=file&file={name}"
        with suppress(AbsentError):
            download.file(f"{_PAGES}/download/?{query}", series.folder / name)


def _fetch_platform(platform: str | None, folder: Path, download: Downloader) -> bool:
    """NCBI's annotation, whose symbols are newer, or else the submitter's table."""
    if platform is None:
        return False
    if geo.find_platform_file(folder, platform):
        return True
    with suppress(AbsentError):
        name = f"{platform}.annot.gz"
        download.file(f"{_folder_of('platforms', platform)}/annot/{name}", folder / name)
        return True
    address = f"{_PAGES}/query/acc.cgi?targ=self&acc={platform}&form=text&view=full"
    record = download.page(address)
    # This address gives no length, and answers with a web page when it fails.
    has_table = "!platform_table_begin" in record
    if not record.startswith("^PLATFORM") or has_table != ("!platform_table_end" in record):
        raise UserError(f"What came from {address} is not a whole platform table. Fetch again.")
    if has_table:
        write_atomically(folder / f"{platform}.txt", record)
    return has_table


def _fetch_gene_table(matrix: SeriesMatrix, download: Downloader) -> Iterator[str]:
    species = _GENE_TABLES.get(matrix.first("Sample_taxid_ch1"))
    tables = f"{_FILES}/gene/DATA/GENE_INFO"
    if species is None:
        yield f"{matrix.name} has no gene symbols. Add its species' table from {tables}/"
        return
    name = f"{species}.gene_info.gz"
    download.file(f"{tables}/Mammalia/{name}", matrix.path.with_name(name))
