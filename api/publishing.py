"""How every run with a folder ends: its report is written, shown, and logged to MLflow."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ..harness.core.records import Request
from ..harness.errors import a_few, counted
from ..harness.files import locked
from ..harness.results.run import RunResults
from ..harness.running.store import Store
from ..reports.comparison.provenance import gap_lines
from ..reports.tracking.logbook import Logbook
from ..reports.tracking.runs import mlflow_runs
from ..reports.tracking.store import first_line
from . import result_folders
from .progress import note, progress_bar
from .result import Result
from .result_folders import short_key


def scored(
    requests: Sequence[tuple[Store, Request]],
    evaluators: Mapping[str, Any],
    baseline: str | None,
    metric: str | None = None,
) -> RunResults:
    with progress_bar("Scoring the predictions"):
        return RunResults.load(requests, evaluators, baseline, metric)


def unpublished(results: RunResults, folder: Path | None = None) -> Result:
    """The result alone, with no report written and nothing logged."""
    _note_gaps(results)
    return Result(results, folder)


def _note_gaps(results: RunResults) -> None:
    for line in gap_lines(results):
        note(line)


def report_command(store: Store, request: Request) -> str:
    return shlex.join(["crossstudy", "report", str(store.folder), "--request", short_key(request)])


@dataclass(frozen=True)
class Publisher:
    results: RunResults
    logbook: Logbook
    verbose: bool  # whether to print the result, before MLflow is waited for

    def in_store(self, store: Store, may_take_over: bool = True, overwrite: bool = False) -> Result:
        """Report at the top of a result folder if the request may stand there, or else aside."""
        (request,) = self.results.requests
        again = report_command(store, request)
        # The report and the note of which request it shows change together.
        with locked(store.folder / result_folders.LOCK):
            earlier = result_folders.latest_request(store)
            is_shown = earlier is None or earlier.key == request.key
            takes_over = (
                may_take_over
                and not self.results.lacking
                and result_folders.takes_over(store, request, overwrite)
            )
            if not (is_shown or takes_over):
                return self.in_folder(result_folders.side_folder(store, request), again)
            if earlier != (reported := replace(request, reported=True)):
                store.write_request(reported)
                store.write_latest(reported)
            if earlier is not None and not is_shown:
                command = report_command(store, earlier)
                note(f"Note: this replaces the report of an earlier run. For that one: {command}")
            return self.in_folder(store.folder, again)

    def in_folder(self, folder: Path, again: str) -> Result:
        """`again` is the command that makes the same report."""
        from ..reports.comparison.report import write_report

        if (lacking := self.results.lacking) and (folder / "results.csv").exists():
            note(f"Note: kept the report in {folder}, for {a_few(lacking)} is lacking here.")
            folder = result_folders.partial_folder(folder)
        result = Result(self.results, folder)
        self._say(f"\n{result}\n")
        _note_gaps(self.results)
        with progress_bar("Writing the report"):
            report = write_report(self.results, folder)
        self._say(f"Report:  {report}\nResults: {folder / 'results.csv'}\nAgain:   {again}")
        self._log(report, again)
        return result

    def _say(self, text: str) -> None:
        if self.verbose:
            print(text, flush=True)

    def _log(self, report: Path, again: str) -> None:
        runs = [run for each in self.results.comparisons for run in mlflow_runs(each)]
        try:
            with progress_bar("MLflow", len(runs)) as advance:
                # A shared server may hold the whole report, which a partial one must not replace.
                self.logbook.log(runs, None if self.results.lacking else report, advance)
        except Exception as error:  # A server, a database or a disk; the results are safe.
            note(
                f"MLflow logging failed ({first_line(error)}).\nThe results are saved. To log "
                f"them, run `{again}` later."
            )
        else:
            name = self.results.name
            self._say(f"MLflow:  crossstudy ui (experiment {name!r}, {counted(len(runs), 'run')})")
