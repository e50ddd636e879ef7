"""Tables and progress in the terminal. Users' text is never read as markup."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import pandas as pd
from rich import box, progress
from rich.console import Console
from rich.table import Table

_SLOW_SECONDS, _FIRST_LINE_SECONDS, _MAX_LINE_SECONDS = 2.0, 10.0, 300.0
# A worker that was forked while another thread wrote would find the stream locked for ever.
_WRITING = threading.Lock()
os.register_at_fork(
    before=_WRITING.acquire, after_in_parent=_WRITING.release, after_in_child=_WRITING.release
)


def _console(stderr: bool = False) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 160
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def warn(message: str) -> None:
    erase_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    with _WRITING:
        print(erase_bar + message, file=sys.stderr)


def show_table(shown: pd.DataFrame) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for at, name in enumerate(shown.columns):
        table.add_column(str(name), justify="right" if at else "left", overflow="fold")
    for row in shown.to_numpy():
        table.add_row(*map(str, row))
    _console().print(table)
    print()


@contextmanager
def progress_bar(
    what: str, total: float | None = None, transient: bool = False
) -> Iterator[Callable[[float], None]]:
    """Show how far a step is: as a bar in a terminal, and as a line now and then in a log.

    Without a `total` it shows the time taken. A `transient` bar appears only if the step is slow,
    and leaves no trace in a terminal.
    """
    console = _console(stderr=True)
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
    show = _draw if console.is_terminal else _log
    painter = threading.Thread(target=show, args=(bar, ended), daemon=True)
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
            warn(_line(bar.tasks[0]))


def _draw(bar: progress.Progress, ended: threading.Event) -> None:
    pause = _SLOW_SECONDS if bar.live.transient else 0
    while not ended.wait(pause):
        with _WRITING:
            bar.start()
            bar.refresh()
        pause = 0.2


def _log(bar: progress.Progress, ended: threading.Event) -> None:
    pause = _FIRST_LINE_SECONDS
    while not ended.wait(pause):
        warn(_line(bar.tasks[0]))
        pause = min(2 * pause, _MAX_LINE_SECONDS)


def _line(task: progress.Task) -> str:
    share = "still working" if task.total is None else f"{task.percentage:.0f}%"
    return f"{task.description}: {share} after {timedelta(seconds=round(task.elapsed or 0))}"
