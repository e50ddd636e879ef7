"""`crossstudy report`, which is also how every run ends."""

import os
import shlex
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from msgspec.structs import replace

from ..harness.core.records import Request
from ..harness.errors import UserError, counted
from ..harness.files import locked
from ..harness.results.comparison import Comparison, comparisons_by_outcome
from ..harness.results.overall import Overall
from ..harness.running.store import Store
from ..reports.comparison import headline, provenance, ranking
from ..reports.comparison.common import detailed_scenarios, rows_of
from ..reports.comparison.report import write_report
from ..reports.tracking.logbook import Logbook
from ..reports.tracking.runs import mlflow_runs
from ..reports.tracking.store import first_line
from . import destinations, terminal
from .destinations import short_key
from .trust import trusted_evaluators

_MAX_GAP_LINES = 8


def main(arguments: Namespace) -> int:
    stores, out = _folders(arguments)
    if arguments.list:
        for store in stores:
            _list_requests(store)
        return 0
    if arguments.request and len(stores) > 1:
        raise UserError("--request is for one folder.")
    requests = [(store, _request_to_report(store, arguments.request)) for store in stores]
    configs = {k: v for _, request in requests for k, v in request.evaluators.items()}
    evaluators = trusted_evaluators(configs, [s.folder for s in stores], arguments.config_dir)
    store, request = requests[0]
    baseline = arguments.baseline or request.baseline
    with terminal.progress_bar("Scoring the predictions", transient=True):
        comparison = comparisons_by_outcome(requests, evaluators, baseline, arguments.metric)
    logbook = Logbook(request.name)
    if len(stores) == 1 and (out is None or out.resolve() == store.folder.resolve()):
        destinations.check_folder(store.folder)
        if not os.access(store.folder, os.W_OK):
            raise UserError(f"{store.folder} is read-only. Write the report elsewhere: --out DIR.")
        return publish_in_store(
            comparison, store, request, logbook, may_take_over=not arguments.request
        )
    folder = destinations.folder_for_copy(stores, out, arguments.overwrite)
    with locked(folder / destinations.LOCK):
        return _publish(
            comparison, [request for _, request in requests], folder, arguments.words, logbook
        )


def _folders(arguments: Namespace) -> tuple[list[Store], Path | None]:
    stores, out = [], arguments.out
    for word in arguments.folders:
        if word.startswith("out=") and not Path(word).exists():  # as `run` spells it
            out = word.removeprefix("out=")
        else:
            stores.append(Store(Path(word).expanduser()))
    if not stores:
        raise UserError("Name a result folder.")
    return stores, Path(out).expanduser() if out else None


def _request_to_report(store: Store, key: str | None) -> Request:
    if key:
        return store.request(key)
    request = destinations.current_request(store)
    for later in store.requests():
        if not later.reported and later.started > request.started:
            terminal.warn(
                f"Note: a later run has not finished ({later.command}). For what it has so far: "
                f"{shlex.join(_report_command(store, later, 'crossstudy'))}"
            )
    return request


def _report_command(store: Store, request: Request, *program: str) -> list[str]:
    return [*program, "report", str(store.folder), "--request", short_key(request)]


def _list_requests(store: Store) -> None:
    current = destinations.current_request(store)
    rows = [
        (
            short_key(request) + (" *" if request.key == current.key else ""),
            request.started[:16].replace("T", " "),
            "yes" if store.has_tried_all(request) else "no",
            request.command,
        )
        for request in store.requests()
    ]
    terminal.show_table(
        pd.DataFrame(rows, columns=["Request", "Started (UTC)", "Ended", "Command"])
    )
    print(f"* is the one that {store.folder} shows. For another, add --request KEY.")


def publish_in_store(
    comparison: Sequence[Comparison],
    store: Store,
    request: Request,
    logbook: Logbook,
    may_take_over: bool = True,
    overwrite: bool = False,
) -> int:
    """Report at the top of a result folder if the request may stand there, and else beside it."""
    again = _report_command(store, request)
    # The report and the note of which request it shows change together.
    with locked(store.folder / destinations.LOCK):
        earlier = destinations.latest_request(store)
        is_shown = earlier is None or earlier.key == request.key
        if not (is_shown or (may_take_over and destinations.takes_over(store, request, overwrite))):
            return _publish(
                comparison, [request], destinations.side_folder(store, request), again, logbook
            )
        for each in comparison:
            each.results  # noqa: B018 (what is refused, is refused before anything is written)
        if earlier != (reported := replace(request, reported=True)):
            store.write_request(reported)
            store.write_latest(reported)
        if earlier is not None and not is_shown:
            command = shlex.join(_report_command(store, earlier, "crossstudy"))
            terminal.warn(
                f"Note: this replaces the report of an earlier run. For that one: {command}"
            )
        return _publish(comparison, [request], store.folder, again, logbook)


def _publish(
    comparison: Sequence[Comparison],
    requests: Sequence[Request],
    folder: Path,
    again: Sequence[str],
    logbook: Logbook,
) -> int:
    """Write the report, print the ranking and log to MLflow. Returns 1 if work is unfinished.

    `again` is the command that makes the same report.
    """
    name, command = requests[0].name, shlex.join(["crossstudy", *again])
    overalls = [Overall(each) for each in comparison]
    with terminal.progress_bar("Writing the report", transient=True):
        report = write_report(overalls, requests, folder)
    for overall in overalls:
        _print_results(overall)
    print(f"Report:  {report}\nResults: {folder / 'results.csv'}\nAgain:   {command}", flush=True)
    runs = [run for each in comparison for run in mlflow_runs(each)]
    try:
        with terminal.progress_bar("MLflow", len(runs), transient=True) as advance:
            logbook.log(runs, report, advance)
    except Exception as error:  # A server, a database or a disk; the results are safe.
        terminal.warn(
            f"MLflow logging failed ({first_line(error)}).\nThe results are saved. To log them, "
            f"run `{command}` later."
        )
    else:
        print(f"MLflow:  crossstudy ui (experiment {name!r}, {counted(len(runs), 'run')})")
    return int(any(len(each.results.unfinished) for each in comparison))


def _print_results(overall: Overall) -> None:
    comparison = overall.comparison
    tables = {
        scenario.name: ranking.shown_ranking(
            comparison, rows_of(comparison.ranking, scenario), False
        )
        for scenario, _ in detailed_scenarios(comparison)
    }
    if overall.is_suite or not tables:
        tables = {headline.scope(overall).capitalize(): ranking.shown_overall(overall)}
    for title, table in tables.items():
        print(f"\n{title}")
        terminal.show_table(table)
    print(*ranking.footnotes(comparison), *headline.answers(overall), "", sep="\n", flush=True)
    gaps = provenance.grouped_gaps(comparison)
    for _, gap in gaps[gaps["kind"] != "warning"].head(_MAX_GAP_LINES).iterrows():
        reason = gap["reason"].partition("\n")[0][:300]
        where = "" if gap["kind"] == "fallback" else f" on {gap['studies'][:100]}"
        terminal.warn(
            f"{gap['kind'].capitalize()} ({gap['count']:,}): {gap['methods']}{where}: {reason}"
        )
    if len(comparison.results.unfinished):
        terminal.warn("The report has the details. The same `crossstudy run` tries these again.")
