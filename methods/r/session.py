"""An R process that holds one user's script, and calls its functions on request.

Requests and replies travel as binary data through two pipes of their own. So nothing that the
script prints can be taken for a reply, and no name or path is ever read as R code.
"""

import os
import shutil
import subprocess
import threading
import time
import warnings
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

_SERVER = Path(__file__).with_suffix(".R")
_STDERR = 2
# The kinds of value in a message. session.R has the same list.
_NULL, _NUMBERS, _INTEGERS, _LOGICALS, _TEXTS, _BYTES, _LIST = range(7)

_sessions: dict[tuple[int, str], "_Session"] = {}
_lock = threading.Lock()
_seconds_in_r = 0.0


class RError(RuntimeError):
    """R raised an error, or ended."""


def cpu_time() -> float:
    """The CPU seconds of this process, and of the calls that it has made to R."""
    return time.process_time() + _seconds_in_r


def find_r() -> str:
    if (program := shutil.which("Rscript")) is None:
        raise ValueError(
            "A method in R needs R, and there is no `Rscript` on the PATH. Install R (on Debian or "
            "Ubuntu, the package r-base-core), or leave that method out."
        )
    return program


def call_r(script: str, code: str, action: str, **arguments: Any) -> Any:
    """Do one of session.R's actions, in the R process that holds this script's code.

    Each script has a process of its own, so that one's packages cannot mask another's functions.
    """
    global _seconds_in_r
    key = os.getpid(), script  # a forked worker must not talk to its parent's R
    with _lock:
        if key in _sessions and not _sessions[key].holds(code):
            _sessions.pop(key).close()
        if key not in _sessions:
            _sessions[key] = _Session(script, code)
        reply = _sessions[key].ask(action, arguments)
        _seconds_in_r += float(reply["seconds"][0])
    for message in reply["warnings"]:
        warnings.warn(f"{script}: {message}", stacklevel=2)
    return reply["value"]


class _Session:
    """R ends by itself when this process does, since its requests then come to an end."""

    def __init__(self, script: str, code: str) -> None:
        self._script, self._code, program = script, code, find_r()
        (r_reads, we_write), (we_read, r_writes) = os.pipe(), os.pipe()
        self._requests, self._replies = os.fdopen(we_write, "wb"), os.fdopen(we_read, "rb")
        try:
            self._process = subprocess.Popen(
                [program, str(_SERVER), f"/dev/fd/{r_reads}", f"/dev/fd/{r_writes}"],
                stdin=subprocess.DEVNULL,
                stdout=_STDERR,
                pass_fds=(r_reads, r_writes),
            )
        finally:
            os.close(r_reads)
            os.close(r_writes)
        try:
            self.ask("load", {"code": code, "script": script})
        except RError:
            self.close()
            raise

    def holds(self, code: str) -> bool:
        return code == self._code and self._process.poll() is None

    def ask(self, action: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        request = _encoded({"action": action, "arguments": arguments})
        try:
            reply = self._exchange(request)
        except (EOFError, BrokenPipeError):
            raise RError(
                f"{self._script}: R quit or crashed in {action}(), with status "
                f"{self.close(patience=5)}."
            ) from None
        except BaseException:  # After Ctrl-C, the late reply would answer the next request.
            self.close()
            raise
        if reply["error"] is not None:
            raise RError(f"{self._script}: {reply['error'][0]}")
        return reply

    def _exchange(self, request: bytes) -> dict[str, Any]:
        self._requests.write(request)
        self._requests.flush()
        # A program that R has started may keep the pipe open after R has ended.
        while not wait([self._replies.fileno()], timeout=0.5):
            if self._process.poll() is not None:
                raise EOFError
        return dict(_decoded(self._replies))

    def close(self, patience: float = 0) -> int:
        """End R, if it has not ended within `patience` seconds. Return its exit status."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        self._process.kill()
        self._replies.close()
        with suppress(BrokenPipeError):
            self._requests.close()
        return self._process.wait()


def _header(kind: int, length: int) -> bytes:
    return np.array([kind, length], np.int32).tobytes()


def _encoded(value: Any) -> bytes:
    """A dict becomes a named list in R, and a number, a text or a list of them a vector."""
    if value is None:
        return _header(_NULL, 0)
    if isinstance(value, bytes):
        return _header(_BYTES, len(value)) + value
    if isinstance(value, Mapping):
        parts = (_encoded(str(name)) + _encoded(item) for name, item in value.items())
        return _header(_LIST, len(value)) + b"".join(parts)
    vector = np.ravel(value, order="F")  # R fills a matrix column by column
    if vector.dtype.kind == "U":
        return _header(_TEXTS, len(vector)) + b"".join(_encoded(text.encode()) for text in vector)
    if vector.dtype.kind not in "fiub":
        raise ValueError(f"R takes numbers, texts, true or false, and lists of them: {value!r}.")
    if vector.dtype.kind == "f" or np.abs(vector).max(initial=0) >= 2**31:
        return _header(_NUMBERS, len(vector)) + vector.astype(np.float64).tobytes()
    kind = _LOGICALS if vector.dtype.kind == "b" else _INTEGERS
    return _header(kind, len(vector)) + vector.astype(np.int32).tobytes()


def _decoded(stream: BinaryIO) -> Any:
    def read(size: int) -> bytes:
        if len(content := stream.read(size)) < size:
            raise EOFError
        return content

    kind, length = np.frombuffer(read(8), np.int32).tolist()
    if kind == _NUMBERS:
        return np.frombuffer(read(8 * length), np.float64).copy()
    if kind == _TEXTS:
        return [_decoded(stream).decode(errors="replace") for _ in range(length)]
    if kind == _LIST:
        return {_decoded(stream)[0]: _decoded(stream) for _ in range(length)}
    return read(length) if kind == _BYTES else None
