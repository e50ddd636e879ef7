"""Getting one file, whole or not at all."""

import gzip
import logging
import os
import tempfile
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import pooch
import requests

from ..errors import UserError

MIRROR_VARIABLE = "CROSSSTUDY_MIRROR"
_RETRIES = 3
_TIMEOUT_SECONDS = 120  # of silence; NCBI is slow to start on a large platform table

# Given a file's name and its size if known, gives a function that is told of each further piece.
Progress = Callable[[str, float | None], AbstractContextManager[Callable[[float], None]]]


class AbsentError(Exception):
    """The server has no such file. This is no ValueError, which pooch would try again."""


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

    def file(self, url: str, path: Path, sha256: str | None = None) -> Path:
        """Download to `path`, unless that exists. No file is ever replaced."""
        if path.exists():
            if sha256 is not None and pooch.file_hash(str(path)) != sha256:
                raise UserError(f"{path} is not the file at {url}. Move it away, and fetch again.")
            return path
        address = mirrored(url)
        path.parent.mkdir(parents=True, exist_ok=True)
        pooch.get_logger().setLevel(logging.ERROR)
        source = pooch.Pooch(path.parent, "", {path.name: sha256}, {path.name: address}, _RETRIES)
        try:
            source.fetch(path.name, downloader=lambda _, to, __: self._receive(address, to, path))
        except (requests.RequestException, ValueError) as error:
            kind = UnreachableError if isinstance(error, requests.ConnectionError) else UserError
            raise kind(
                f"Cannot download {address}: {_cause(error)}. What was finished is kept, and the "
                "same command resumes."
            ) from None
        return path

    def page(self, url: str) -> str:
        with tempfile.TemporaryDirectory() as folder:
            return self.file(url, Path(folder, "list of files")).read_text("utf-8", "replace")

    def _receive(self, address: str, partial_name: str, path: Path) -> None:
        partial = Path(partial_name)
        with requests.get(address, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            if response.status_code in (404, 410):
                raise AbsentError(address)
            response.raise_for_status()
            size = response.headers.get("content-length", "")
            partial.unlink()  # pooch's temporary file could be read by its owner alone
            with (
                self.progress(path.name, int(size) if size.isdigit() else None) as advance,
                partial.open("wb") as file,
            ):
                for piece in response.iter_content(2**16):
                    advance(file.write(piece))
        if path.suffix == ".gz":
            _check_gzip(partial)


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
