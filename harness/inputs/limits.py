"""Limits on size, checked before anything large is allocated."""

import psutil

from ..errors import UserError

MAX_NAMES = 5_000_000  # rows, or columns
MAX_VALUES = 2_000_000_000
MAX_LINE_BYTES = 2**27
MAX_TEXT_BYTES = 2**34
MAX_WORKBOOK_BYTES = 2**31  # unpacked
MAX_R_BYTES = 2**31  # unpacked
MAX_R_ITEMS = 10_000_000  # texts and elements of lists
MAX_WORKBOOK_CELLS = 50_000_000  # in the rectangle that a sheet's rows span
MAX_SMALL_FILE_BYTES = 2**28  # label files, gene lists and signatures
MAX_MANIFEST_BYTES = 2**20

_ADVICE = "Keep only the genes and samples that you need, or split the file."


def check_shape(rows: int, columns: int) -> None:
    if max(rows, columns) > MAX_NAMES or rows * columns > MAX_VALUES:
        raise UserError(
            f"it has at least {rows:,} rows and {columns:,} columns. The limits are {MAX_NAMES:,} "
            f"of either and {MAX_VALUES:,} values. {_ADVICE}"
        )
    check_memory(3 * 8 * rows * columns)


def check_sheet(rows: int, columns: int) -> None:
    if rows * columns > MAX_WORKBOOK_CELLS:
        raise UserError(
            f"its sheet spans at least {rows:,} rows and {columns:,} columns, and the limit is "
            f"{MAX_WORKBOOK_CELLS:,} cells. Save the table alone, as CSV."
        )


def check_bytes(size: int, limit: int, what: str = "its content") -> None:
    if size > limit:
        raise UserError(f"{what} passes the limit of {limit // 2**20:,} MiB. {_ADVICE}")


def check_memory(needed: int) -> None:
    total = psutil.virtual_memory().total
    if needed > total:
        raise UserError(f"reading it needs over this machine's {total / 2**30:.0f} GiB. {_ADVICE}")
