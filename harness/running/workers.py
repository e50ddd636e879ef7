"""Worker processes that may crash without taking the run, or each other, with them."""

import resource
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from multiprocessing.connection import wait
from typing import Any

from ..core.records import Failed
from .tasks import Task
from .worker import Worker

_MAX_DEATHS = 2
_FILES_PER_WORKER, _SPARE_FILES = 3, 48
_TICK = 0.5  # seconds


class Workers:
    """Up to `count` processes, each with one task at a time: a death is its own task's.

    With `fork`, on Linux, a worker is a copy of this process. It starts at once, runs the very
    code that was digested, and shares its memory. Only a caller that knows all its own threads, as
    the command line does, may ask for it. The workers last until `close`.
    """

    def __init__(self, count: int, fork: bool = False) -> None:
        self.count = _within_file_limit(count)
        self._forks = fork and sys.platform == "linux"
        self._idle: list[Worker] = []
        self._busy: dict[Worker, Task] = {}

    @property
    def are_about_to_fork(self) -> bool:
        return self._forks and not self._idle

    def close(self) -> None:
        for worker in (*self._idle, *self._busy):
            worker.kill()
        self._idle, self._busy = [], {}

    def run(
        self, tasks: Iterator[Task], on_done: Callable[[Task], None], shared: Sequence[Any] = ()
    ) -> None:
        """Do the tasks. A forked worker reads `shared` objects where they are."""
        inherited = {id(item): item for item in shared if self._forks}
        queue: deque[Task] = deque()
        while True:
            # The next task is made while the workers are busy.
            if not queue and (task := next(tasks, None)) is not None:
                queue.append(task)
            if queue and len(self._busy) < self.count:
                worker = self._idle.pop() if self._idle else Worker(self._forks, inherited)
                self._busy[worker] = queue.popleft()
                if worker.is_ready:
                    worker.send(self._busy[worker])
            elif self._busy:
                wait([worker.pipe for worker in self._busy], _TICK)
                for worker in list(self._busy):
                    queue += self._attend(worker, on_done)
            else:
                return

    def _attend(self, worker: Worker, on_done: Callable[[Task], None]) -> list[Task]:
        """Act on what a worker has to say, if anything. Return what must be tried again."""
        time_limit = self._busy[worker].time_limit
        match worker.news():
            case "ready":
                worker.send(self._busy[worker])
            case "done":
                self._idle.append(worker)
                on_done(self._busy.pop(worker))
            case "dead":
                return _after_death(self._busy.pop(worker), worker.kill(), on_done)
            case None if time_limit and worker.seconds_on_fit > time_limit:
                worker.kill()
                return _after_time_limit(self._busy.pop(worker), on_done)
            case BaseException() as error:
                raise error
        return []


def _after_death(task: Task, status: int, on_done: Callable[[Task], None]) -> list[Task]:
    again = _unfinished(replace(task, deaths=task.deaths + 1), on_done)
    if task.deaths + 1 < _MAX_DEATHS:
        return again
    reason = "The worker died twice: it crashed, exited or ran out of memory."
    _fail(again, Failed(reason, f"Its exit status was {status}."), on_done)
    return []


def _after_time_limit(task: Task, on_done: Callable[[Task], None]) -> list[Task]:
    again = _unfinished(task, on_done)
    if len(task.fits) > 1:  # They share work, so each must show alone whether it is the slow one.
        return again
    _fail(again, Failed(f"It passed the time limit of {task.time_limit:g} s."), on_done)
    return []


def _unfinished(task: Task, on_done: Callable[[Task], None]) -> list[Task]:
    """A task for each fit that is not in the store."""
    unfinished = []
    for fit in task.fits:
        alone = replace(task, fits=[fit])
        if task.store.is_done(fit.key, fit.sizes):
            on_done(alone)
        else:
            unfinished.append(alone)
    return unfinished


def _fail(tasks: Sequence[Task], record: Failed, on_done: Callable[[Task], None]) -> None:
    for task in tasks:
        task.store.write_fit(task.fits[0].key, record)
        on_done(task)


def _within_file_limit(count: int) -> int:
    """Raise the limit on open files as far as the workers need; failing that, have fewer."""
    needed = _SPARE_FILES + _FILES_PER_WORKER * count
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if not 0 <= allowed < needed:
        return count
    allowed = needed if most == resource.RLIM_INFINITY else min(needed, most)
    resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, most))
    return max(1, (allowed - _SPARE_FILES) // _FILES_PER_WORKER)
