"""Where a report goes. A finished one gives way only to another finished one of the same data."""

import itertools
import json
import re
from collections.abc import Sequence
from pathlib import Path

from ..harness.core.records import Request
from ..harness.errors import UserError
from ..harness.files import write_atomically
from ..harness.running.store import Store

LOCK = ".crossstudy.lock"
_SOURCES = ".crossstudy.sources.json"  # in a merged report: the folders that it was made from
_WRITTEN = ("results.csv", "report.html", "tables", "figures", "reports")


def check_folder(folder: Path) -> None:
    """Refuse a folder whose files are someone else's, or that would lead a write out of itself."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Choose a folder with out=DIR.")
    is_ours = Store(folder).exists or (folder / LOCK).exists()
    for name in (name for name in _WRITTEN if (folder / name).exists() and not is_ours):
        raise UserError(f"crossstudy did not write {folder / name}. Choose another folder.")
    patterns = (LOCK, "tables", "figures", "reports", "reports/*", "reports/*/*", "launcher",
                "predictions", "predictions/*", "predictions/fits/*",
                "predictions/code/**/*")  # fmt: skip
    # glob() passes over a link to nothing, through which a file could still be made.
    for path in {folder / LOCK, *(path for pattern in patterns for path in folder.glob(pattern))}:
        if not path.resolve().is_relative_to(folder.resolve()):
            raise UserError(
                f"{path} is a link that leads out of the folder, and nothing is written through "
                "one. Remove the link, or write the report elsewhere with --out DIR."
            )


def store_for_run(request: Request, out: Path | None, default: Path, overwrite: bool) -> Store:
    """The folder asked for, or else the first of NAME, NAME-2, ... that holds no other data."""
    if out is None:
        out = next(f for f in _numbered(default) if overwrite or not _has_other_data(f, request))
    check_folder(out)
    if not overwrite and _has_other_data(out, request):
        raise UserError(
            f"{out} holds the report of other data. Choose another out=, or add overwrite=true."
        )
    return Store(out)


def folder_for_copy(stores: Sequence[Store], out: Path | None, overwrite: bool) -> Path:
    """Where to report on some result folders, other than in one of them."""
    sources = {str(store.folder.resolve()) for store in stores}

    def is_free(folder: Path) -> bool:
        is_used = (folder / "results.csv").exists()
        return not Store(folder).exists and (
            overwrite or not is_used or _sources(folder) <= sources
        )

    out = out or next(filter(is_free, _numbered(Path("outputs/merged"))))
    check_folder(out)
    if not is_free(out):
        remedy = "" if Store(out).exists else ", or add --overwrite"
        raise UserError(f"{out} holds other results. Choose another --out{remedy}.")
    write_atomically(out / _SOURCES, json.dumps(sorted(sources)))
    return out


def current_request(store: Store) -> Request:
    """The request that the folder's report shows, unless a later one has finished unreported."""
    latest = store.latest()
    waiting = [
        request
        for request in store.requests()
        if latest is None or (not request.reported and request.started > latest.started)
    ]
    request = next((each for each in waiting if takes_over(store, each)), latest)
    if request is None and store.exists:
        raise UserError(f"{store.folder} has lost its request. Repeat its `crossstudy run`.")
    if request is None:
        raise UserError(f"{store.folder} is not a result folder of `crossstudy run`.")
    return request


def takes_over(store: Store, request: Request, overwrite: bool = False) -> bool:
    """Whether a request's report may stand at the top of its folder."""
    latest = latest_request(store)
    if latest is None or latest.key == request.key:
        return True
    if not (overwrite or _share_data(latest, request)):
        return False
    return store.has_tried_all(request) or not store.has_tried_all(latest)


def side_folder(store: Store, request: Request) -> Path:
    """For the report of any other request."""
    return store.folder / "reports" / short_key(request)


def partial_folder(folder: Path) -> Path:
    """For a report that lacks some of what the one in this folder has."""
    return (
        folder.with_name(f"{folder.name}-partial")
        if folder.parent.name == "reports"
        else folder / "reports" / "partial"
    )


def short_key(request: Request) -> str:
    return request.key[:8]


def _numbered(folder: Path) -> "itertools.chain[Path]":
    return itertools.chain([folder], (Path(f"{folder}-{number}") for number in itertools.count(2)))


def latest_request(store: Store) -> Request | None:
    try:
        return store.latest()
    except UserError:  # A damaged record must not stop the run that mends it.
        return None


def _has_other_data(folder: Path, request: Request) -> bool:
    if (latest := latest_request(Store(folder))) is None:
        return (folder / _SOURCES).exists()
    return not _share_data(latest, request)


def _share_data(first: Request, second: Request) -> bool:
    """They read the same place, or the same files: a project may have been moved."""

    def marks(request: Request) -> set[str]:
        audits = (job.audit for job in request.jobs if job.audit is not None)
        files = {str([study.sha256 for study in audit.studies]) for audit in audits}
        return files | {job.origin for job in request.jobs}

    return bool(marks(first) & marks(second))


def _sources(folder: Path) -> set[str]:
    try:
        return set(json.loads((folder / _SOURCES).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {"unknown"}


def default_folder(name: str) -> Path:
    return Path("outputs", re.sub(r"[/\\]|^\.", "_", name))
