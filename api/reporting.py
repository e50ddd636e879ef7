"""`load_result` and `report`: from result folders to results, with no fitting."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ..harness.core.records import Request
from ..harness.errors import UserError, unknown
from ..harness.files import locked
from ..harness.results.run import RunResults
from ..harness.running.store import Store
from ..reports.tracking.logbook import Logbook
from . import result_folders
from .arguments import items_by_label
from .config.trust import Trust, trusted_evaluators
from .progress import note
from .publishing import Publisher, report_command, scored, unpublished
from .result import Result

Folders = str | Path | Sequence[str | Path]


def load_result(
    folders: Folders,
    *,
    request: str | None = None,
    baseline: str | None = None,
    metric: str | None = None,
    metrics: Any = None,
    config_dir: str | Path | None = None,
) -> Result:
    """Open the folder of a run, from this release or an earlier one. Nothing is written.

    Its predictions are scored again. No code from the folder runs: a metric that is not built in
    is left out, with a note, unless your own configs name it or `metrics` gives it.

    Parameters
    ----------
    folders : a folder, or a list of folders to merge
    request : str
        The key of one of the folder's runs. By default it is the one that its report shows.
    baseline, metric : str
        The method that differences are taken from, and the metric that ranks the methods.
    metrics : list, or dict by label
        Those that the run was given in Python.
    """
    stores = _stores(folders)
    results = _open(stores, request, baseline, metric, metrics, config_dir)
    return unpublished(results, stores[0].folder if len(stores) == 1 else None)


def report(
    folders: Folders,
    *,
    out: str | Path | None = None,
    overwrite: bool = False,
    request: str | None = None,
    baseline: str | None = None,
    metric: str | None = None,
    metrics: Any = None,
    config_dir: str | Path | None = None,
    verbose: bool = False,
) -> Result:
    """Write a folder's tables and report again, and log them to MLflow. It is `crossstudy report`.

    It takes the arguments of `load_result`. A report that cannot be rebuilt whole is not replaced:
    the new one goes under its `reports/`.

    Parameters
    ----------
    out : str or Path
        Where to write. By default the folder itself, or outputs/merged for several.
    overwrite : bool
        Whether a merged report of other folders may be replaced.
    verbose : bool
        Print what the command prints.
    """
    stores = _stores(folders)
    results = _open(stores, request, baseline, metric, metrics, config_dir)
    publisher = Publisher(results, Logbook(results.name, results.requests[0].started), verbose)
    out = Path(out).expanduser() if out else None
    if len(stores) == 1 and (out is None or out.resolve() == stores[0].folder.resolve()):
        result_folders.check_folder(folder := stores[0].folder)
        if not os.access(folder, os.W_OK):
            raise UserError(f"{folder} is read-only. Write the report elsewhere: --out DIR.")
        return publisher.in_store(stores[0], may_take_over=not request)
    folder = result_folders.folder_for_copy(stores, out, overwrite)
    options = {
        "out": folder,
        "request": request,
        "baseline": baseline,
        "metric": metric,
        "config-dir": config_dir,
    }
    again = [
        *(str(store.folder) for store in stores),
        *(f"--{k}={v}" for k, v in options.items() if v),
    ]
    with locked(folder / result_folders.LOCK):
        return publisher.in_folder(folder, shlex.join(["crossstudy", "report", *again]))


def requests_in(folder: str | Path) -> pd.DataFrame:
    """The runs that a folder holds. A star marks the one that its report shows."""
    (store,) = _stores(folder)
    current = result_folders.current_request(store)
    rows = [
        (
            result_folders.short_key(request) + (" *" if request.key == current.key else ""),
            request.started[:16].replace("T", " "),
            "yes" if store.has_tried_all(request) else "no",
            request.command,
        )
        for request in store.requests()
    ]
    return pd.DataFrame(rows, columns=["Request", "Started (UTC)", "Ended", "Command"])


def _stores(folders: Folders) -> list[Store]:
    if not (paths := [folders] if isinstance(folders, str | Path) else list(folders)):
        raise UserError("Name a result folder.")
    return [Store(Path(path).expanduser()) for path in paths]


def _open(
    stores: list[Store],
    key: str | None,
    baseline: str | None,
    metric: str | None,
    metrics: Any,
    config_dir: str | Path | None,
) -> RunResults:
    if key and len(stores) > 1:
        raise UserError("--request is for one folder.")
    requests = [(store, chosen_request(store, key)) for store in stores]
    configs = {name: each for _, request in requests for name, each in request.evaluators.items()}
    given = items_by_label(metrics or None, "metric")
    for name in given.keys() - configs.keys():
        raise unknown("metric of that run:", name, configs)
    given = {name: each for name, each in given.items() if not isinstance(each, str)}
    stored = {name: config for name, config in configs.items() if name not in given}
    trusted = trusted_evaluators(stored, Trust([store.folder for store in stores], config_dir))
    evaluators = {**trusted, **given}
    return scored(requests, evaluators, baseline or requests[0][1].baseline, metric)


def chosen_request(store: Store, key: str | None) -> Request:
    """The one of that key, or else the one that the folder's report shows."""
    if key:
        return store.request(key)
    request = result_folders.current_request(store)
    for later in store.requests():
        if not later.reported and later.started > request.started:
            note(
                f"Note: a later run has not finished ({later.command}). For what it has so far: "
                f"{report_command(store, later)}"
            )
    return request
