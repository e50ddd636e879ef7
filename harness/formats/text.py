"""Files as bytes, lines and rows of text."""

import csv
import gzip
import hashlib
import io
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bs4 import UnicodeDammit

from .. import limits
from ..errors import UserError, a_few

SEPARATORS = "\t;,| "  # the earlier wins a tie
_CHUNK = 2**22
_WORD = re.compile(r"[^\W_]+")
_R_ROUND_NUMBER = re.compile(r"[1-9](\.\d)?e\+(0[5-9]|1[0-4])")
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
    except MemoryError:
        raise UserError(f"{path}: {limits.out_of_memory()}") from None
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
        unpacking = gzip.GzipFile(fileobj=io.BytesIO(stored))
        return _read_within_limits(unpacking, limit, is_text), digest
    return stored, digest


def _read_within_limits(file: io.BufferedIOBase, limit: int, is_text: bool) -> bytes:
    """Stop as soon as a file passes a limit, so that a small archive cannot fill the memory."""
    content = io.BytesIO()  # It grows in place, where joining pieces would need the memory twice.
    size = n_lines = line_length = width = 0
    while chunk := file.read(_CHUNK):
        size += len(chunk)
        limits.check_bytes(size, limit)
        limits.check_memory(4 * size)
        if is_text:
            breaks = chunk.count(b"\n") or chunk.count(b"\r")
            n_lines += breaks
            line_length = 0 if breaks else line_length + len(chunk)
            if not content.tell():
                width = max(chunk.count(mark) for mark in (b"\t", b",", b";")) // (breaks + 1)
            limits.check_bytes(line_length, limits.MAX_LINE_BYTES, "one line")
            limits.check_shape(n_lines, width)
        content.write(chunk)
    return content.getvalue()


def decode(content: bytes) -> str:
    if not content:  # Some versions would give "b''".
        return ""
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


def first_lines(lines: Sequence[str]) -> Sequence[str]:
    """Enough lines to tell a table's layout: 200, or fewer if they are very long."""
    return lines[: min(200, max(12, 2**20 // max(map(len, lines[:200]))))]


def find_separator(lines: Sequence[str]) -> str:
    lines = first_lines(lines)
    unquoted = [re.sub('"[^"]*"', "x", line[:2000]).strip(" ") for line in lines]
    counts = {mark: sum(mark in line for line in unquoted) for mark in SEPARATORS}
    # The separator is in nearly every line. Spaces count half, since any text has them.
    counts[" "] //= 2
    usual = [mark for mark in SEPARATORS if counts[mark] > 0.7 * max(counts.values())]
    usual = [mark for mark in usual if mark != " "] or usual
    if len(usual) < 2 or usual[0] == "\t":
        return usual[0] if usual else ","
    import clevercsv  # slow to import, and few files need it

    shown = [line for line in unquoted if any(mark in line for mark in usual)]
    dialect = clevercsv.Detector().detect("\n".join(shown[:30]), delimiters=usual)
    return dialect.delimiter if dialect and dialect.delimiter in usual else usual[0]


def fold(text: str) -> str:
    """The form in which labels, sample ids and field names are compared."""
    if text.isascii() and text.isalnum():  # the usual case, several times faster
        return text.lower()
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def in_digits(name: str) -> str:
    """R writes the id 100000 as 1e+05."""
    return f"{float(name):.0f}" if "e+" in name and _R_ROUND_NUMBER.fullmatch(name) else name


def name_key(name: str) -> str:
    """The form in which usual names of columns are known: `Patient.ID` is `patient id`."""
    return name.lower() if name.isalnum() else " ".join(_WORD.findall(fold(name)))
