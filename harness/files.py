"""Writing files so that a reader, or a crash, never meets half of one."""

import errno
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from filelock import FileLock

from .errors import UserError

_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?!([\d.]+([eE][+-]?\d+)?)?$)|[\t\r]")


def write_atomically(path: Path, content: str | bytes) -> None:
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content.encode() if isinstance(content, str) else content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from None


def write_together(contents: Mapping[Path, str], overwrite: bool, remedy: str) -> None:
    """Write a file and its companions. They replace only an equal first file's, unless told to."""
    first, content = next(iter(contents.items()))
    if not (overwrite or (first.is_file() and first.read_bytes() == content.encode())):
        refuse_existing(contents, remedy)
    for path, content in reversed([*contents.items()]):  # The first one says that all are there.
        write_atomically(path, content)


def refuse_existing(paths: Iterable[Path], remedy: str) -> None:
    for path in (path for path in paths if path.exists()):
        raise UserError(f"{path} exists. {remedy}")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Let one process in at a time, if the file system has locks. Some NFS mounts have none."""
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(path))
        except NotImplementedError:  # filelock's word for ENOSYS
            pass
        except OSError as error:
            if error.errno not in (errno.ENOLCK, errno.EOPNOTSUPP):
                raise _unwritable(path.parent, error) from None
        yield


def _unwritable(path: Path, error: OSError) -> UserError:
    reason = os.strerror(error.errno) if error.errno else error
    return UserError(f"Cannot write {path}: {reason}. What was finished is kept.")


def as_csv(table: pd.DataFrame) -> str:
    """CSV in which no text can run as a spreadsheet formula: such cells get a leading quote."""

    def inert(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    safe = table.apply(lambda c: c if pd.api.types.is_numeric_dtype(c) else c.map(inert))
    return str(safe.rename(columns=inert).to_csv(index=False, lineterminator="\n"))


def as_yaml(config: object) -> str:
    return yaml.dump(config, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)
