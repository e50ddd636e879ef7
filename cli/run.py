"""`crossstudy run`: check everything, do what the store lacks, and report."""

import re
import shlex
from argparse import Namespace
from pathlib import Path
from typing import Any

from joblib import effective_n_jobs

from ..harness.analysis.findings import Findings, split_evaluators
from ..harness.errors import UserError, counted, unknown
from ..harness.files import as_yaml
from ..harness.inputs.audit import audit
from ..harness.running.fingerprint import versions
from ..harness.running.job import Job, run_jobs
from ..harness.running.store import Record, Store
from ..harness.running.workers import Workers
from . import terminal
from .config.composing import Composed, compose_jobs
from .config.instantiating import build
from .config.jobs import build_job, whole_number
from .config.launching import is_basic, launch

_SIMULATED_REPLICATES = 10


def command_line(arguments: Namespace) -> str:
    return shlex.join(["crossstudy", *arguments.words])


def _completed(composed: Composed) -> dict[str, Any]:
    """The config, with the defaults that depend on other choices."""
    config, source = dict(composed.config), composed.choices.get("data")
    if not isinstance(config.get("data"), dict) or "_target_" not in config["data"]:
        raise UserError("The data source needs a `_target_`, at the top of its file.")
    is_folder = config["data"]["_target_"].endswith(".StudyFolder")
    folder = Path(str(config["data"]["path"])).expanduser().resolve() if is_folder else None
    config["source"] = folder.name if folder else source
    if config["replicates"] is None:
        config["replicates"] = 1 if is_folder else _SIMULATED_REPLICATES
    experiment = composed.choices.get("experiment")
    config["name"] = str(config["name"] or experiment or config["source"])
    config["out"] = str(config["out"] or Path("outputs", re.sub(r"[/\\]|^\.", "_", config["name"])))
    if Path(config["out"]).expanduser().resolve() == folder:
        raise UserError("out must not be the folder of studies: results.csv would pass for one.")
    return config


def _job_records(jobs: list[Job], configs: list[dict[str, Any]]) -> list[Record]:
    audits: dict[str, Record] = {}
    records = []
    for job, config in zip(jobs, configs, strict=True):
        records.append(job.record() | {"config": config})
        if (collection := job.fixed_data) is not None:
            if collection.digest not in audits:
                audits[collection.digest] = audit(collection)
                for flag in audits[collection.digest]["flags"]:
                    terminal.warn(f"Note: {flag}")
            records[-1]["audit"] = audits[collection.digest]
    return records


def _check_analysis(configs: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the evaluators' configs, having checked them and the baseline."""
    evaluators = {k: v for config in configs for k, v in (config.get("evaluator") or {}).items()}
    split_evaluators(build(evaluators, "evaluator"))
    methods = {name for config in configs for name in config["method"]}
    baseline = configs[0]["baseline"]
    if baseline is not None and baseline not in methods:
        raise unknown("baseline", baseline, methods)
    return evaluators


def main(arguments: Namespace) -> int:
    composed = compose_jobs("config", arguments, arguments.multirun)
    configs = [_completed(each) for each in composed]
    first = configs[0]
    if arguments.cfg:
        print(as_yaml(first), end="")
        return 0
    from . import report

    store = Store(Path(first["out"]).expanduser())
    report.check_destination(store.folder)
    jobs = [build_job(config) for config in configs]
    evaluators = _check_analysis(configs)
    n_jobs = whole_number(first, "n_jobs", -1, 4096) or 1
    request = {
        "name": first["name"],
        "command": command_line(arguments),
        "versions": versions(),
        "evaluators": evaluators,
        "baseline": first["baseline"],
        "jobs": _job_records(jobs, configs),
    }
    key = store.write_request(request)
    if is_basic(composed[0]):
        _run_here(jobs, store, effective_n_jobs(n_jobs))
    else:
        launch(composed[0], jobs, configs, store, n_jobs)
    # Read back, so that a run reports exactly what `crossstudy report` would.
    requests = [(store, store.request(key))]
    findings = Findings(requests, build(evaluators, "evaluator"), first["baseline"])
    return report.publish(findings, store.folder)


def _run_here(jobs: list[Job], store: Store, n_workers: int) -> None:
    """All jobs share one set of workers, so the cores stay busy from one job to the next."""
    total, workers = sum(len(job.replicates) for job in jobs), Workers(n_workers, fork=True)
    methods = {name for job in jobs for name in job.methods}
    what = f"{counted(len(methods), 'method')}, {counted(total, 'replicate')}"
    with terminal.progress_bar(what, total) as advance:
        run_jobs(jobs, store, workers, advance)
    workers.close()
