"""Files as bytes, lines and rows of text."""

import csv
import gzip
import hashlib
import io
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bs4 import UnicodeDammit

from ..errors import UserError, a_few
from . import limits

SEPARATORS = "\t;,| "  # the earlier wins a tie
_CHUNK = 2**22
_QUOTATION = re.compile(r"""(?<!\w)('(\\.|[^'\\\n])*'|"(\\.|[^"\\\n])*")""")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name on whatever goes wrong while it is read."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        problem = f"it is cut short or damaged ({a_few([error])}). Fetch it again."
        raise UserError(f"{path}: {problem}") from None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror or error}.") from None
    except csv.Error as error:
        raise UserError(f"{path}: it is not a table of text ({error}).") from None


@contextmanager
def discreet(folder: Path, paths: Iterable[Path], own_words: Iterable[str] = ()) -> Iterator[None]:
    """Take the quotations out of errors, if one of the files lies outside the folder.

    A folder from someone else may point at private files, and errors get pasted into e-mails.
    Messages quote a file only through `repr`. `own_words` come from the folder, and stay.
    """
    try:
        yield
    except UserError as error:
        outside = [path for path in paths if not path.resolve().is_relative_to(folder.resolve())]
        shown = {*map(repr, own_words), '","', '"."'}
        message = _QUOTATION.sub(lambda quote: quote[0] if quote[0] in shown else "…", str(error))
        if not outside or message == str(error):
            raise
        raise UserError(
            f"{message}\n{outside[0]} lies outside the folder, so nothing is quoted. "
            "Copy it into the folder to see more."
        ) from None


def format_of(path: Path) -> str:
    """The file's ending in lower case, without any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem_of(path: Path) -> str:
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def load(path: Path, limit: int, is_text: bool = True) -> tuple[bytes, str]:
    """A file's unpacked content, and the SHA-256 of the very bytes that gave it."""
    is_packed = path.suffix.lower() == ".gz"
    limits.check_bytes(path.stat().st_size, limit)
    with path.open("rb") as file:
        stored = _read_within_limits(file, limit, is_text and not is_packed)
    digest = hashlib.sha256(stored).hexdigest()
    if is_packed:
        return _read_within_limits(
            gzip.GzipFile(fileobj=io.BytesIO(stored)), limit, is_text
        ), digest
    return stored, digest


def _read_within_limits(file: io.BufferedIOBase, limit: int, is_text: bool) -> bytes:
    """Stop as soon as a file passes a limit, so that a small archive cannot fill the memory."""
    chunks: list[bytes] = []
    size = n_lines = line_length = width = 0
    while chunk := file.read(_CHUNK):
        size += len(chunk)
        limits.check_bytes(size, limit)
        limits.check_memory(4 * size)
        if is_text:
            breaks = chunk.count(b"\n") or chunk.count(b"\r")
            n_lines += breaks
            line_length = 0 if breaks else line_length + len(chunk)
            if not chunks:
                width = max(chunk.count(mark) for mark in (b"\t", b",", b";")) // (breaks + 1)
            limits.check_bytes(line_length, limits.MAX_LINE_BYTES, "one line")
            limits.check_shape(n_lines, width)
        chunks.append(chunk)
    return b"".join(chunks)


def decode(content: bytes) -> str:
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def lines_of(content: bytes) -> list[str]:
    """The lines that are not blank."""
    text = decode(content)
    if "\0" in text:
        raise UserError("it is not plain text. Save it as CSV, or give it its proper ending.")
    if "\r" in text:
        text = text.replace("\r", "\n")
    lines = [line for line in text.split("\n") if line and not line.isspace()]
    if not lines:
        raise UserError("it is empty.")
    return lines


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip() for line in lines)
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        yield [cell.strip() for cell in row]


def join(rows: Iterable[Sequence[str]]) -> list[str]:
    """Tab-separated lines, one for each row."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter="\t", lineterminator="\n")
    writer.writerows([" ".join(cell.splitlines()) for cell in row] for row in rows)
    return buffer.getvalue().split("\n")[:-1]


def first_lines(lines: Sequence[str]) -> Sequence[str]:
    """Enough lines to tell a table's layout: 200, or fewer if they are very long."""
    return lines[: min(200, max(12, 2**20 // max(map(len, lines[:200]))))]


def find_separator(lines: Sequence[str]) -> str:
    """The separator that cuts the most lines into the same number of cells."""
    sample = first_lines(lines)

    def agreement(separator: str) -> float:
        try:
            widths = Counter(len(row) for line in sample for row in split([line], separator))
        except csv.Error:  # a whole long line in one cell
            return 0
        del widths[1]
        # R's header is one cell short. Spaces also part words, so they must win clearly.
        best = max((n + min(widths[w - 1], 1) / 2 for w, n in widths.items()), default=0)
        return best / 2 if separator == " " else best

    return max(SEPARATORS, key=agreement)


def fold(text: str) -> str:
    """The form in which labels, sample ids and field names are compared."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def name_key(name: str) -> str:
    """The form in which usual names of columns are known: `Patient.ID` is `patient id`."""
    return " ".join(re.findall(r"[^\W_]+", fold(name)))
