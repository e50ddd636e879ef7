"""`run`: check everything, do the fits that the store lacks, and report."""

import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import effective_n_jobs

from ..harness.core.protocol import Protocol
from ..harness.core.records import Request
from ..harness.errors import UserError, counted
from ..harness.running.job import Job, run_jobs, workers_in_memory
from ..harness.running.store import Store
from ..harness.running.workers import Workers
from ..reports.tracking.logbook import Logbook
from .arguments import order_for
from .background_logging import logbook_for_run
from .config.composing import compose_jobs
from .config.data_defaults import complete
from .config.jobs import Builder, null_configs, switch, whole_number
from .config.launching import is_basic, launch
from .config.order import Order
from .progress import note, progress_bar, without_notes
from .publishing import Publisher, note_gaps, scored
from .request_record import make_request
from .result import Result
from .result_folders import default_folder, short_key, store_for_run

_FOR_THE_WHOLE_RUN = ("name", "out", "overwrite", "baseline", "n_jobs", "random_signatures")
# Python's workers cannot be forked, and take this long to start. Small work is over by then.
_WORKER_START_SECONDS, _SMALL_BYTES = 3.0, 2**26


def run(
    data: Any = None,
    methods: Any = None,
    *,
    metrics: Any = None,
    protocol: Protocol | str | None = None,
    replicates: int | None = None,
    seed: int | None = None,
    nulls: int | None = None,
    published: Any = None,
    random_signatures: int | None = None,
    baseline: str | None = None,
    out: str | Path | None = None,
    n_jobs: int | None = None,
    **keys: Any,
) -> Result:
    """Compare methods on studies that they were not trained on. It is `crossstudy run`.

    Parameters
    ----------
    data : Cohorts, anything that `read` takes, a simulator or a Suite
        By default the demo's simulator. A name such as "de_jong" chooses a config.
    methods : list, or dict by label
        Each is a name, a `method(name, ...)`, a `Method`, or a scikit-learn classifier. One
        whose `fit` takes `study` runs under strategy meta, and any other under mega. By default
        they are those for the outcome.
    metrics : list, or dict by label
        Each is a name, a `Metric`, a function of `Predictions`, or an analysis. The first ranks the
        methods. By default they are those for the outcome.
    protocol : LeaveOneStudyOut (the default), FixedRoles, your own, or a name
    replicates : int
        By default 10 of a simulator, and 1 of real studies.
    nulls : int
        Permute the labels within each study this many times, and fit everything again.
    published : list, or dict by label
        Signatures to set the methods against. Each is a file, a `Signature`, or weights by gene.
        `{"file": ..., "trained_on": [...], "values": "log"}` says more about one.
    random_signatures : int
        Set each method against this many random sets of as many genes.
    baseline : str
        The method that differences are taken from.
    out : str or Path
        With this it is the command: a folder that resumes, with its report, and runs in MLflow.
        Without, it leaves no file behind.
    n_jobs : int
        Worker processes; by default all cores. No number depends on it.
    **keys
        The command's other keys, such as `experiment`, `gene_filter`, `time_limit`, `overwrite` and
        `config_dir`, and those of `read`, such as `covariates`.

    Examples
    --------
    >>> from crossstudy.simulators import Crossover
    >>> result = run(Crossover(), ["meta_ktsp"], metrics=["auc"], replicates=1, n_jobs=1)
    >>> result.table["test"].tolist()
    ['study1', 'study2', 'study3', 'study4']
    """
    keys |= {"protocol": protocol, "replicates": replicates, "seed": seed, "baseline": baseline}
    keys |= {"nulls": nulls, "out": out, "n_jobs": n_jobs}
    keys |= {"published": published, "random_signatures": random_signatures}
    return carry_out(order_for("run", data, methods, metrics, keys))


def benchmark(
    studies: Any,
    methods: Any,
    *,
    case: Any = None,
    protocol: Protocol | None = None,
    metrics: Any = None,
    replicates: int = 1,
    seed: int = 0,
    common_random_numbers: bool = False,
    n_jobs: int = 1,
    **keys: Any,
) -> pd.DataFrame:
    """`run` in one line: it takes the same arguments, prints nothing, and returns only the table.

    Failed fits raise a warning, and are listed in the table's `.attrs["gaps"]`.

    Examples
    --------
    >>> from crossstudy.simulators import Crossover
    >>> benchmark(Crossover(), ["recommended"])["test"].tolist()
    ['study1', 'study2', 'study3', 'study4']
    """
    with without_notes():
        result = run(
            studies, methods, case=case, protocol=protocol, metrics=metrics or None,
            replicates=replicates, seed=seed, common_random_numbers=common_random_numbers,
            n_jobs=n_jobs, **keys,
        )  # fmt: skip
    gaps = result.gaps[result.gaps["kind"] != "fallback"]
    for flag in (flag for flag in result.flags if flag.kind == "twins"):
        warnings.warn(flag.text, stacklevel=2)
    for gap in gaps.drop_duplicates(["method", "reason"]).itertuples():
        warnings.warn(f"{gap.method}, {gap.study} ({gap.kind}): {gap.reason}", stacklevel=2)
    result.table.attrs["gaps"] = gaps.to_dict("records")
    return result.table


def carry_out(order: Order) -> Result:
    """The one runner, of Python and of the shell."""
    composed, builder = compose_jobs("config", order), Builder()
    for key in _FOR_THE_WHOLE_RUN:
        if any(each.config.get(key) != composed[0].config.get(key) for each in composed):
            raise UserError(f"{key} is for the whole run, so it cannot differ between jobs.")
    with progress_bar("Reading and checking the data"):
        configs, left_out = complete(composed, builder)
        first, jobs = configs[0], [builder.job(config) for config in configs]
        n_jobs, overwrite = whole_number(first, "n_jobs", -1, 4096) or 1, switch(first, "overwrite")
        nulls = [each for config in configs for each in null_configs(config)]
        null_jobs = [builder.job(config) for config in nulls]
        request = make_request(order, jobs, null_jobs, configs, left_out, builder)
    jobs += null_jobs
    evaluators = {
        name: evaluator
        for config in configs
        for name, evaluator in builder.build(config["evaluator"], "evaluator").items()
    }
    if not (order.from_shell or is_basic(composed[0])):
        raise UserError("A launcher starts jobs from their configs alone. Use `crossstudy run`.")

    def stored(store: Store) -> Request:
        # Read back, so that a run reports exactly what `report` would.
        store.write_request(request)
        return store.request(request.key)

    if first["out"] is None and not order.from_shell:
        with tempfile.TemporaryDirectory() as folder:
            request = stored(store := Store(Path(folder)))
            _fit_here(jobs, store, n_jobs, order.from_shell)
            results = scored([(store, request)], evaluators, request.baseline)
        note_gaps(results)
        return Result(results)
    out = None if first["out"] is None else Path(str(first["out"])).expanduser()
    request = stored(store := store_for_run(request, out, default_folder(request.name), overwrite))
    logbook = (
        logbook_for_run(store, request, evaluators) if order.from_shell else Logbook(request.name)
    )
    if is_basic(composed[0]):
        _fit_here(jobs, store, n_jobs, order.from_shell)
    else:
        launch(composed[0], jobs, configs + nulls, store, n_jobs, short_key(request))
    results = scored([(store, request)], evaluators, request.baseline)
    return Publisher(results, logbook, order.from_shell).in_store(store, overwrite=overwrite)


def _fit_here(jobs: Sequence[Job], store: Store, n_jobs: int, from_shell: bool) -> None:
    """All jobs share one set of workers, so the cores stay busy from one job to the next."""
    n_workers = effective_n_jobs(n_jobs)
    if (room := workers_in_memory(jobs)) < n_workers:
        note(f"Note: there is memory for only {counted(room, 'worker')}.")
    # Only a process of its own can be stopped at a time limit.
    has_limit = any(job.time_limit for job in jobs)
    is_apart = from_shell or n_workers > 1 or has_limit
    workers = Workers(min(n_workers, room), fork=from_shell) if is_apart else None
    is_small = max(job.data.n_bytes for job in jobs) < _SMALL_BYTES
    may_be_quick = is_small and n_jobs < 0 and not (from_shell or has_limit)
    total = sum(len(job.replicates) for job in jobs)
    n_permuted = sum(len(job.replicates) for job in jobs if job.permuted)
    methods = {name for job in jobs for name in job.methods}
    what = f"{counted(len(methods), 'method')}, {counted(total - n_permuted, 'replicate')}"
    what += f" and {n_permuted:,} with permuted labels" * bool(n_permuted)
    with progress_bar(what, total, transient=not from_shell) as advance:
        run_jobs(jobs, store, workers, advance, _WORKER_START_SECONDS * may_be_quick)
