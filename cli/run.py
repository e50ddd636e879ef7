"""`crossstudy run`: check everything, do what the store lacks, and report."""

import shlex
from argparse import Namespace
from pathlib import Path

from joblib import effective_n_jobs

from ..harness.errors import UserError, counted
from ..harness.files import as_yaml
from ..harness.results.comparison import comparisons_by_outcome
from ..harness.running.job import Job, run_jobs, workers_in_memory
from ..harness.running.store import Store
from ..harness.running.workers import Workers
from . import terminal
from .config.composing import compose_jobs
from .config.instantiating import build
from .config.jobs import build_job, whole_number
from .config.launching import is_basic, launch
from .destinations import short_key, store_for_run
from .logbook import logbook_for_run
from .main import frozen_imports
from .requesting import make_request
from .settling import default_folder, preview, settle

_FOR_THE_WHOLE_RUN = ("name", "out", "overwrite", "baseline", "n_jobs")


def command_line(arguments: Namespace) -> str:
    return shlex.join(["crossstudy", *arguments.words])


def main(arguments: Namespace) -> int:
    composed = compose_jobs("config", arguments, arguments.multirun)
    if arguments.cfg:
        print(as_yaml(preview(composed[0], arguments.overrides)), end="")
        return 0
    for key in _FOR_THE_WHOLE_RUN:
        if any(each.config.get(key) != composed[0].config.get(key) for each in composed):
            raise UserError(f"{key} is for the whole run, so it cannot differ between jobs.")
    with terminal.progress_bar("Reading and checking the data", transient=True):
        configs = settle(composed, arguments.overrides)
        first, jobs = configs[0], [build_job(config) for config in configs]
        n_jobs = whole_number(first, "n_jobs", -1, 4096) or 1
        if not isinstance(overwrite := first["overwrite"], bool):
            raise UserError("overwrite is true or false.")
        request = make_request(jobs, configs, command_line(arguments), arguments.config_dir)
    out = None if first["out"] is None else Path(str(first["out"])).expanduser()
    store = store_for_run(request, out, default_folder(request.name), overwrite)
    store.write_request(request)
    # Read back, so that a run reports exactly what `crossstudy report` would.
    evaluators, request = build(request.evaluators, "evaluator"), store.request(request.key)
    logbook = logbook_for_run(store, request, evaluators)
    if is_basic(composed[0]):
        _run_here(jobs, store, effective_n_jobs(n_jobs))
    else:
        launch(composed[0], jobs, configs, store, n_jobs, short_key(request))
    with frozen_imports():
        from . import report
    with terminal.progress_bar("Scoring the predictions", transient=True):
        comparison = comparisons_by_outcome([(store, request)], evaluators, request.baseline)
    return report.publish_in_store(comparison, store, request, logbook, overwrite=overwrite)


def _run_here(jobs: list[Job], store: Store, n_workers: int) -> None:
    """All jobs share one set of workers, so the cores stay busy from one job to the next."""
    if (room := workers_in_memory(jobs)) < n_workers:
        terminal.warn(f"Note: there is memory for only {counted(room, 'worker')}.")
    total = sum(len(job.replicates) for job in jobs)
    methods = {name for job in jobs for name in job.methods}
    what = f"{counted(len(methods), 'method')}, {counted(total, 'replicate')}"
    with terminal.progress_bar(what, total) as advance:
        run_jobs(jobs, store, Workers(min(n_workers, room), fork=True), advance)
