"""Limits on size, checked before anything large is allocated."""

import ctypes
import math
import resource
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
import pyarrow

from .errors import UserError

MAX_NAMES = 5_000_000  # rows, or columns
MAX_VALUES = 2_000_000_000
MAX_LINE_BYTES = 2**27
MAX_TEXT_BYTES = 2**34
MAX_WORKBOOK_BYTES = 2**31  # unpacked
MAX_R_BYTES = 2**31  # unpacked
MAX_R_ITEMS = 10_000_000  # texts and elements of lists
MAX_WORKBOOK_CELLS = 50_000_000  # in the rectangle that a sheet's rows span
MAX_SMALL_FILE_BYTES = 2**28  # label files and gene lists
MAX_SIGNATURE_BYTES = 2**31  # a linear rule takes about 130 for each gene
MAX_MANIFEST_BYTES = 2**20

# By controller, in versions 2 and 1. Above `memory.high` a job is not killed, but it crawls.
_CGROUP_LIMITS = {"": ("memory.max", "memory.high"), "memory": ("memory.limit_in_bytes",)}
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
        raise UserError(f"{what} exceeds the limit of {limit // 2**20:,} MiB. {_ADVICE}")


def check_memory(needed: int, what: str = "reading it", advice: str = _ADVICE) -> None:
    """Refuse a step that needs more bytes than are left, counting what is held already."""
    if (lacking := needed - memory_left()) > 0:
        allowance = _limit()
        raise UserError(
            f"{what} needs at least {(allowance + lacking) / 2**30:,.2f} GiB of memory, and this "
            f"job may use {allowance / 2**30:,.2f}. {advice} On a cluster, ask for more memory."
        )


def give_back_memory() -> None:
    """Allocators keep what reading a file took, where no large array can use it."""
    pyarrow.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # Only glibc has it, or needs it.
        trim(0)


def memory_left() -> int:
    used = psutil.Process().memory_info()
    return int(min(memory_allowance() - used.rss, _address_space() - used.vms))


def out_of_memory() -> str:
    """For an allocation that fails although the estimate allowed it."""
    limit = f"{_limit() / 2**30:,.2f} GiB"
    return f"reading it needs more than the {limit} of memory that this job may use. {_ADVICE}"


def _limit() -> float:
    return min(memory_allowance(), _address_space())


def _address_space() -> float:
    """What `ulimit -v` allows."""
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return math.inf if limit == resource.RLIM_INFINITY else limit


@cache
def memory_allowance(root: Path = Path("/")) -> int:
    """The machine's memory, or the lowest limit that a container or Slurm sets through cgroups."""
    limits, membership = [psutil.virtual_memory().total], root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, group = line.split(":", 2)
        for name in _CGROUP_LIMITS.get(controllers, ()):
            # A limit on any group above this one holds too.
            for each in (Path(group), *Path(group).parents):
                path = root / f"sys/fs/cgroup/{controllers}{each}" / name
                with suppress(OSError, ValueError):  # no such file, or "max"
                    limits.append(int(path.read_text()))
    return int(min(limits))
