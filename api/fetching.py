"""`fetch`: download GEO series, or collections of the catalogue."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..harness.errors import UserError, unknown
from ..harness.fetching.download import AbsentError, Downloader, UnreachableError
from ..harness.fetching.geo_draft import draft_manifest
from ..harness.fetching.geo_files import ACCESSION, fetch_series, series_in
from ..harness.fetching.manifest_file import write_manifest
from .catalogue import Entry, catalogue
from .progress import note, progress_bar

_WHOLE_CATALOGUE = "all"


def fetch(*names: str, out: str | Path | None = None) -> Path:
    """Download GEO series, or collections of the catalogue. It is `crossstudy fetch`.

    It returns the folder to `read`, or with several collections the folder that holds them.

    Parameters
    ----------
    *names : str
        Accessions such as "GSE55235", which make one collection; the catalogue's names; or "all".
    out : str or Path
        By default `geo` for series, and `catalogue` for collections.
    """
    words = " ".join(names).replace(",", " ").split()
    accessions = [word.upper() for word in words if ACCESSION.fullmatch(word.upper())]
    entries = _entries([word for word in words if word.upper() not in accessions])
    if bool(accessions) == bool(entries):
        raise UserError("Name either GEO series, which make one collection, or the catalogue's.")
    folder = Path(out or ("geo" if accessions else "catalogue")).expanduser()
    download = Downloader(progress_bar)
    if accessions:
        problems = _fetch_from_geo(list(dict.fromkeys(accessions)), folder, download)
    else:
        problems = _try_each([partial(_fetch_entry, e, folder, download) for e in entries])
    if problems:
        raise UserError("\n".join(problems))
    return folder / entries[0].name if len(entries) == 1 else folder


def _entries(names: list[str]) -> list[Entry]:
    known = catalogue()
    for name in names:
        if name.upper().startswith(("GSE", "GSM", "GDS", "GPL")):
            raise UserError(f"{name!r} is not the accession of a GEO series, such as GSE55235.")
        if name.lower() not in (*known, _WHOLE_CATALOGUE):
            raise unknown("collection", name, [*known, _WHOLE_CATALOGUE])
    wanted = {name.lower() for name in names}
    return [entry for name, entry in known.items() if wanted & {name, _WHOLE_CATALOGUE}]


def _try_each(steps: list[Callable[[], None]]) -> list[str]:
    """One missing file does not hold up the other downloads, but a dead network ends them."""
    problems = []
    for step in steps:
        try:
            step()
        except AbsentError as address:
            problems.append(f"The server has no {address}")
        except UserError as error:
            problems.append(str(error))
            if isinstance(error, UnreachableError):
                break
    return problems


def _fetch_entry(entry: Entry, parent: Path, download: Downloader) -> None:
    folder = parent / entry.name
    for file in entry.downloads:
        download.file(file.url, folder / file.name, file.sha256)
    # Written last, since a folder with a studies.yaml counts as a whole collection.
    notice = write_manifest(folder, entry.manifest)
    print(f"{folder}: {entry.about}. Licence: {entry.licence}.")
    if notice:
        note(notice)


def _fetch_from_geo(accessions: list[str], folder: Path, download: Downloader) -> list[str]:
    def fetch_one(accession: str) -> None:
        for notice in fetch_series(accession, folder, download):
            note(notice)
        print(f"{accession} is in {folder}.")

    problems = _try_each([partial(fetch_one, accession) for accession in accessions])
    if series_in(folder):
        notice = write_manifest(folder, draft_manifest(folder))
        print(
            notice or f"{folder / 'studies.yaml'} lists the labels. Complete `case` and `control`."
        )
    return problems
