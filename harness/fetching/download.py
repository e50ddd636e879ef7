"""Getting one file, whole or not at all."""

import gzip
import logging
import os
import shutil
import tempfile
import time
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pooch
import requests
import urllib3

from ..errors import UserError
from ..files import write_atomically

MIRROR_VARIABLE = "CROSSSTUDY_MIRROR"
_RETRIES = 3
_LONGEST_WAIT_SECONDS = 300
_TIMEOUT_SECONDS = 120  # of silence; NCBI is slow to start on a large platform table

# Given a file's name and its size if known, gives a function that is told of each further piece.
Progress = Callable[[str, float | None], AbstractContextManager[Callable[[float], None]]]


class AbsentError(Exception):
    """The server has no such file. This is no ValueError, which pooch would try again."""


class _BusyError(Exception):
    """The server asks for a longer wait than a user would expect."""


class UnreachableError(UserError):
    """No connection can be made, so further files would fail too."""


def mirrored(url: str) -> str:
    """With a mirror, `https://HOST/PATH` is asked for at `MIRROR/HOST/PATH`."""
    mirror = os.environ.get(MIRROR_VARIABLE, "").strip()
    if not mirror:
        return url
    if not mirror.startswith(("http://", "https://")):
        raise UnreachableError(f"{MIRROR_VARIABLE} must start with http:// or https://.")
    return f"{mirror.rstrip('/')}/{url.removeprefix('https://')}"


@dataclass(frozen=True)
class Downloader:
    progress: Progress
    _by_checksum: dict[str, Path] = field(default_factory=dict)  # Collections share some files.

    def file(self, url: str, path: Path, sha256: str | None = None) -> Path:
        """Download to `path`, unless that exists. No file is ever replaced."""
        if path.exists():
            if sha256 is not None and pooch.file_hash(str(path)) != sha256:
                raise UserError(f"{path} is not the file at {url}. Move it away, and fetch again.")
        elif sha256 in self._by_checksum:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, self._by_checksum[sha256].read_bytes())
        else:
            self._download(mirrored(url), path, sha256)
        if sha256 is not None:
            self._by_checksum[sha256] = path
        return path

    def _download(self, address: str, path: Path, sha256: str | None) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        pooch.get_logger().setLevel(logging.ERROR)
        source = pooch.Pooch(path.parent, "", {path.name: sha256}, {path.name: address}, _RETRIES)

        def receive(_url: str, partial: str, _source: pooch.Pooch) -> None:
            self._receive(address, Path(partial), path, sha256)

        try:
            source.fetch(path.name, downloader=receive)
        except (requests.RequestException, ValueError) as error:
            kind = UnreachableError if isinstance(error, requests.ConnectionError) else UserError
            raise kind(
                f"Cannot download {address}: {_cause(error)}. What was finished is kept, and the "
                "same command resumes."
            ) from None
        except _BusyError as wait:
            raise UnreachableError(
                f"{address} is busy, and asks for a wait of {wait} seconds. What was finished is "
                "kept, and the same command resumes."
            ) from None

    def page(self, url: str) -> str:
        with tempfile.TemporaryDirectory() as folder:
            return self.file(url, Path(folder, "list of files")).read_text("utf-8", "replace")

    def _receive(self, address: str, partial: Path, path: Path, sha256: str | None) -> None:
        accepted = {"Accept-Encoding": "gzip"}
        with requests.get(
            address, headers=accepted, stream=True, timeout=_TIMEOUT_SECONDS
        ) as response:
            _check_status(response, address)
            size = response.headers.get("content-length", "")
            partial.unlink()  # pooch's temporary file could be read by its owner alone
            with (
                self.progress(path.name, int(size) if size.isdigit() else None) as advance,
                partial.open("wb") as file,
            ):
                try:
                    for piece in response.raw.stream(2**16, decode_content=False):
                        advance(file.write(piece))
                except urllib3.exceptions.HTTPError as error:
                    raise requests.exceptions.ChunkedEncodingError(error) from None
        if "gzip" in response.headers.get("content-encoding", "").lower():
            _undo_encoding(partial, path.suffix == ".gz", sha256)
        if path.suffix == ".gz":
            _check_gzip(partial)


def _check_status(response: requests.Response, address: str) -> None:
    """Before an error that will be tried again, wait as long as the server asks."""
    if response.status_code in (404, 410):
        raise AbsentError(address)
    if response.status_code in (429, 503):
        with suppress(urllib3.exceptions.InvalidHeader):
            wait = urllib3.Retry().get_retry_after(response.raw) or 0
            if wait > _LONGEST_WAIT_SECONDS:
                raise _BusyError(f"{wait:,.0f}")
            time.sleep(wait)
    response.raise_for_status()


def _undo_encoding(partial: Path, is_archive: bool, sha256: str | None) -> None:
    """Some servers pack a file for the journey. Others say so of an archive as it is."""
    _check_gzip(partial)
    if pooch.file_hash(str(partial)) == sha256:
        return
    with gzip.open(partial) as content, tempfile.TemporaryFile(dir=partial.parent) as unpacked:
        if is_archive and not content.peek(2).startswith(b"\x1f\x8b"):
            return
        shutil.copyfileobj(content, unpacked)
        unpacked.seek(0)
        with partial.open("wb") as file:
            shutil.copyfileobj(unpacked, file)


def _check_gzip(path: Path) -> None:
    """GEO publishes no checksums, but gzip has its own, which an error page fails too."""
    try:
        with gzip.open(path) as file:
            is_whole = bool(file.read(1))
            while file.read(2**22):
                pass
    except (EOFError, zlib.error, gzip.BadGzipFile):
        is_whole = False
    if not is_whole:
        raise UserError("what came is not a whole gzip file")


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answers with status {error.response.status_code}"
    if isinstance(error, requests.exceptions.SSLError):
        return "the server's certificate is not trusted (REQUESTS_CA_BUNDLE names your own)"
    if isinstance(error, requests.RequestException):
        return f"the connection failed or broke ({type(error).__name__})"
    return str(error) if isinstance(error, UserError) else "its checksum is not the expected one"
