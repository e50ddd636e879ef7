"""`crossstudy fetch`: download GEO series, or collections of the catalogue."""

import shlex
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..harness.errors import UserError, unknown
from ..harness.fetching.download import AbsentError, Downloader, UnreachableError
from ..harness.fetching.geo_draft import draft_manifest
from ..harness.fetching.geo_files import ACCESSION, fetch_series, series_in
from ..harness.fetching.manifest_file import write_manifest
from . import terminal
from .catalogue import Entry, catalogue

_WHOLE_CATALOGUE = "all"


def main(arguments: Namespace) -> int:
    words = " ".join(arguments.names).replace(",", " ").split()
    accessions = [word.upper() for word in words if ACCESSION.fullmatch(word.upper())]
    entries = _entries([word for word in words if word.upper() not in accessions])
    if bool(accessions) == bool(entries):
        raise UserError("Name either GEO series, which make one collection, or the catalogue's.")
    folder = Path(arguments.out or ("geo" if accessions else "catalogue")).expanduser()
    download = Downloader(partial(terminal.progress_bar, transient=True))
    if accessions:
        problems = _fetch_from_geo(list(dict.fromkeys(accessions)), folder, download)
    else:
        problems = _try_each([partial(_fetch_entry, entry, folder, download) for entry in entries])
        if not problems:
            _suggest("inspect", folder / entries[0].name)
    if problems:
        raise UserError("\n".join(problems))
    return 0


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
        terminal.warn(notice)


def _fetch_from_geo(accessions: list[str], folder: Path, download: Downloader) -> list[str]:
    def fetch_one(accession: str) -> None:
        for notice in fetch_series(accession, folder, download):
            terminal.warn(notice)
        print(f"{accession} is in {folder}.")

    problems = _try_each([partial(fetch_one, accession) for accession in accessions])
    if series_in(folder):
        notice = write_manifest(folder, draft_manifest(folder))
        print(
            notice or f"{folder / 'studies.yaml'} lists the labels. Complete `case` and `control`."
        )
        if not problems:
            _suggest("inspect", folder)
    return problems


def _suggest(command: str, folder: Path) -> None:
    print(f"Next: crossstudy {command} {shlex.quote(f'data.path={folder}')}")
