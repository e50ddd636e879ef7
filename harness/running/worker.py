"""One worker process: how it is started, spoken to and ended, and what it does meanwhile."""

import io
import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Literal

import cloudpickle
import numba
import psutil
from joblib.externals.loky.backend import get_context
from threadpoolctl import threadpool_limits

from ..errors import UserError
from . import plugins
from .code_digests import fitting_code
from .tasks import Task, run_task

News = Literal["ready", "stored", "done", "dead"] | BaseException | None
_NICENESS = 5
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class Worker:
    """`shared` maps `id(item)` to the items that a forked worker has already."""

    def __init__(self, fork: bool, shared: Mapping[int, Any]) -> None:
        self.is_ready, self._shared = False, shared
        self._fitting_since, self._edited = math.inf, plugins.saved_since_start()
        self.pipe, other_end = multiprocessing.Pipe()
        # Unlike multiprocessing's fresh processes, loky's do not run the user's script again.
        context = multiprocessing.get_context("fork") if fork else get_context("loky")
        arguments = (other_end, os.getpid(), shared, plugins.sources, fitting_code())
        self._process: Any = context.Process(target=_serve, args=arguments)
        # The worker inherits the mask, so Ctrl-C reaches the parent alone.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            self._process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        other_end.close()

    def send(self, task: Task) -> None:
        buffer = io.BytesIO()
        with ExitStack() as by_value:  # A fresh process would import other code than we hold.
            for module in self._edited:
                cloudpickle.register_pickle_by_value(module)
                by_value.callback(cloudpickle.unregister_pickle_by_value, module)
            _Pickler(buffer, self._shared).dump(task)
        with suppress(ConnectionError):  # It was killed while idle, as `news` will say.
            self.pipe.send_bytes(buffer.getbuffer())
        self._fitting_since = time.monotonic()

    @property
    def seconds_on_fit(self) -> float:
        return time.monotonic() - self._fitting_since

    def news(self) -> News:
        """What has happened since the last call. It does not wait."""
        is_alive = self._process.is_alive()
        if not self.pipe.poll():
            return None if is_alive else "dead"
        try:
            message: News = self.pipe.recv()
        except (EOFError, OSError):
            return "dead"
        self.is_ready, self._fitting_since = True, time.monotonic()
        return message

    def kill(self) -> int:
        """End it and whatever it started, such as R. Return its exit status."""
        if self._process.is_alive():
            _kill_children(self._process.pid)
            os.kill(self._process.pid, signal.SIGKILL)
        self._process.join()
        self.pipe.close()
        return int(self._process.exitcode)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, shared: Mapping[int, Any]) -> None:
        super().__init__(file)
        self._shared = shared

    def persistent_id(self, item: Any) -> int | None:
        return id(item) if id(item) in self._shared else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, shared: Mapping[int, Any]) -> None:
        super().__init__(file)
        self._shared = shared

    def persistent_load(self, identity: int) -> Any:
        return self._shared[identity]


def _serve(
    pipe: Connection, parent: int, shared: Mapping[int, Any], sources: dict[Path, bytes], code: str
) -> None:
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):  # The parent's, such as submitit's for a requeue.
            signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, args=(parent,), daemon=True).start()
    _use_one_thread()
    # The parent hands out the work, and another process logs it. Neither can be done by many, so
    # if they fell behind, the other cores would stand idle at the end.
    os.nice(_NICENESS)
    if sources:
        plugins.keep_sources(sources)
    if fitting_code() != code:
        pipe.send(UserError("crossstudy's own code changed after it was imported. Start again."))
        return
    with suppress(EOFError, ConnectionError):  # The parent is gone.
        pipe.send("ready")
        while True:
            pipe.send(_attempt(pipe, shared))


def _attempt(pipe: Connection, shared: Mapping[int, Any]) -> News:
    pickled = io.BytesIO(pipe.recv_bytes())
    try:
        with pickled:
            task = _Unpickler(pickled, shared).load()
        run_task(task, lambda: pipe.send("stored"))
    except Exception as error:  # not a fit's, which is stored, but the store's
        return error
    finally:
        sys.stdout.flush()
    return "done"


def _use_one_thread() -> None:
    """The cores are shared out among the workers, and sums do not depend on their number."""
    threadpool_limits(1)
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))  # for libraries that load later
    numba.config.NUMBA_NUM_THREADS = 1


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    _kill_children(os.getpid())
    os._exit(1)


def _kill_children(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(parent).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
