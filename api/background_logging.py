"""Logging to MLflow while the workers fit. It takes seconds to start, and 40 ms for each run."""

import multiprocessing
import signal
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace as replace_fields
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ..harness.core.records import JobRecord, Request
from ..harness.errors import UserError
from ..harness.limits import give_back_memory
from ..harness.results.comparison import comparisons_by_outcome
from ..harness.running.store import Store
from ..reports.tracking.logbook import Logbook
from ..reports.tracking.runs import Run, method_runs
from ..reports.tracking.store import first_line
from .imports import frozen_imports

_RUNS_AT_A_TIME = 100
_PAUSE = 1.0  # seconds


def logbook_for_run(store: Store, request: Request, evaluators: Mapping[str, Any]) -> Logbook:
    logbook = Logbook(request.name, request.started)
    if sys.platform != "linux":  # where a fork is not safe
        return logbook
    return _Background(logbook, _finished_runs(store, request, evaluators))


class _Background(Logbook):
    """A process of its own logs the `early` runs as they come, and at last what `log` gives it."""

    def __init__(self, logbook: Logbook, early: Iterator[list[Run]]) -> None:
        self._pipe, other_end = multiprocessing.Pipe()
        arguments = (logbook, early, other_end, self._pipe)
        multiprocessing.get_context("fork").Process(
            None, _serve, args=arguments, daemon=True
        ).start()
        other_end.close()

    def log(
        self,
        runs: Sequence[Run],
        report: Path | None = None,
        advance: Callable[[float], None] = lambda n_runs: None,
    ) -> None:
        try:
            self._pipe.send((runs, report))
            while isinstance(news := self._pipe.recv(), int):
                advance(news)
        except (EOFError, ConnectionError):
            news = "its process ended"
        if news is not None:
            raise UserError(news)


def _serve(
    logbook: Logbook, early: Iterator[list[Run]], pipe: Connection, parents_end: Connection
) -> None:
    parents_end.close()
    give_back_memory()  # It would keep its copy of what the parent had freed.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends it, and it then tidies up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with suppress(Exception):  # Whatever lasts comes up again below, and is reported then.
        with frozen_imports():
            logbook.log([])
        while not pipe.poll() and (runs := next(early, None)) is not None:
            if runs:
                logbook.log(runs)
            else:
                pipe.poll(_PAUSE)
    with suppress(EOFError, ConnectionError):  # The parent is gone.
        runs, report = pipe.recv()
        problem = None
        try:
            logbook.log(runs, report, pipe.send)
        except Exception as error:  # a server's, a database's or a disk's
            problem = first_line(error)
        # Nothing is left to tidy, and sys.exit during Python's own exit would print a traceback.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        pipe.send(problem)


def _finished_runs(
    store: Store, request: Request, evaluators: Mapping[str, Any]
) -> Iterator[list[Run]]:
    """The runs of a few scenarios at a time, once their fits have ended. Until then, none."""
    request = replace(request, null_jobs=[])  # Their p-values come with the report.
    whole = comparisons_by_outcome([(store, request)], evaluators, request.baseline)
    for jobs in _portions(request.jobs):
        while not store.has_tried_all(replace(request, jobs=jobs)):
            yield []
        scenarios = {job.scenario for job in jobs}
        parts = (replace_fields(comparison, only=scenarios) for comparison in whole)
        runs = (run for part in parts if part.results.scenarios for run in method_runs(part))
        yield [run for run in runs if run.status == "FINISHED"]


def _portions(jobs: Sequence[JobRecord]) -> Iterator[list[JobRecord]]:
    """Whole scenarios, in the order of their fitting. A small run is left to its report."""
    by_scenario = defaultdict(list)
    for job in jobs:
        by_scenario[job.scenario].append(job)
    portion: list[JobRecord] = []
    for scenario in by_scenario.values():
        runs = {(job.scenario, each.identity) for job in portion for each in job.methods.values()}
        if len(runs) >= _RUNS_AT_A_TIME:
            yield portion
            portion = []
        portion += scenario
    if len(portion) < len(jobs):
        yield portion
