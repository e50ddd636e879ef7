"""Notes and progress, on standard error. Users' text is never read as markup."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from datetime import timedelta

from rich import progress
from rich.console import Console

_SLOW_SECONDS, _FIRST_LINE_SECONDS, _MAX_LINE_SECONDS = 2.0, 10.0, 300.0
# A worker that was forked while another thread wrote would find the stream locked for ever.
_WRITING = threading.Lock()
os.register_at_fork(
    before=_WRITING.acquire, after_in_parent=_WRITING.release, after_in_child=_WRITING.release
)


_IS_SILENT = ContextVar("is_silent", default=False)


def note(message: str) -> None:
    """Tell the user something, beside the result."""
    erase_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    with _WRITING:
        if not _IS_SILENT.get():
            print(erase_bar + message, file=sys.stderr)


@contextmanager
def without_notes() -> Iterator[None]:
    token = _IS_SILENT.set(True)
    try:
        yield
    finally:
        _IS_SILENT.reset(token)


@contextmanager
def progress_bar(
    what: str, total: float | None = None, transient: bool = True
) -> Iterator[Callable[[float], None]]:
    """Show how far a step is: as a bar in a terminal, as one line in a notebook, and as a line now
    and then in a log.

    Without a `total` it shows the time taken. A `transient` bar appears only if the step is slow,
    and leaves no trace in a terminal.
    """
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, force_jupyter=False)
    columns = [progress.TextColumn("{task.description}", markup=False), progress.BarColumn()]
    if total is None:
        columns.append(progress.TimeElapsedColumn())
    else:
        remaining = progress.TimeRemainingColumn(elapsed_when_finished=True)
        columns += [progress.TaskProgressColumn(), remaining]
    bar = progress.Progress(
        *columns,
        console=console,
        auto_refresh=False,
        transient=transient,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task(what, total=total)
    ended = threading.Event()
    show = _rewrite if "ipykernel" in sys.modules else _draw if console.is_terminal else _log
    # In a copy of this context, so that a notebook knows which cell the thread writes to.
    painter = threading.Thread(target=copy_context().run, args=(show, bar, ended), daemon=True)
    painter.start()
    try:
        yield lambda amount: bar.advance(task, amount)
        bar.update(task, completed=total)
    finally:
        ended.set()
        painter.join()
        if bar.live.is_started:
            bar.stop()
        elif not transient:
            note(_line(bar.tasks[0]))


def _draw(bar: progress.Progress, ended: threading.Event) -> None:
    pause = _SLOW_SECONDS if bar.live.transient else 0
    while not ended.wait(pause):
        with _WRITING:
            bar.start()
            bar.refresh()
        pause = 0.2


def _rewrite(bar: progress.Progress, ended: threading.Event) -> None:
    """A notebook cannot move its cursor, but it can return to the start of a line."""
    line, pause = "", _SLOW_SECONDS
    while not ended.wait(pause):
        line, pause = _line(bar.tasks[0]).ljust(len(line)), 1.0
        print(f"\r{line}", end="", file=sys.stderr, flush=True)
    if line:
        print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)


def _log(bar: progress.Progress, ended: threading.Event) -> None:
    pause = _FIRST_LINE_SECONDS
    while not ended.wait(pause):
        note(_line(bar.tasks[0]))
        pause = min(2 * pause, _MAX_LINE_SECONDS)


def _line(task: progress.Task) -> str:
    share = "still working" if task.total is None else f"{task.percentage:.0f}%"
    return f"{task.description}: {share} after {timedelta(seconds=round(task.elapsed or 0))}"
