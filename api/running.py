"""`run`: check everything, do the fits that the store lacks, and report."""

import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ..harness.core.protocol import Protocol
from ..harness.core.records import Request
from ..harness.errors import UserError
from ..harness.running.store import Store
from ..reports.tracking.logbook import Logbook
from .arguments import order_for
from .background_logging import logbook_for_run
from .config.application import Application, Work
from .config.composing import Composed, compose_jobs
from .config.data_defaults import complete, refuse_folder_of_studies
from .config.jobs import Builder, switch, whole_number
from .config.order import Order
from .progress import progress_bar, without_notes
from .publishing import Publisher, scored, unpublished
from .request_record import Record, make_request
from .result import Result
from .result_folders import default_folder, short_key, store_for_run

_FOR_THE_WHOLE_RUN = ("name", "out", "overwrite", "baseline", "n_jobs", "random_signatures")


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
        `{"file": ..., "name": ..., "trained_on": [...], "values": "log"}` says more about one.
        `values` is "z" to weight each gene's z-scores in the test study, which needs that cohort,
        or "log" to weight the log values. The default is "log" if the weights sum to zero. The
        cut-off comes from the training studies: midway between the classes' means, or at the
        median risk. On log values it needs a training study that has all the genes used.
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
    application = Application(composed)

    def checked(more: Sequence[Composed]) -> tuple[list[Work], Request]:
        for key in _FOR_THE_WHOLE_RUN:
            if any(each.config.get(key) != composed[0].config.get(key) for each in more):
                raise UserError(f"{key} is for the whole run, so it cannot differ between jobs.")
        configs, left_out = complete(more, builder)
        jobs = [Work(*job) for job in zip(more, map(builder.parts, configs), strict=True)]
        parts = [part for job in jobs for part in job.parts]
        return [job for job in jobs if job.parts], make_request(order, parts, left_out, builder)

    with progress_bar("Reading and checking the data"):
        jobs, request = checked(composed)
    first = jobs[0].parts[0].config
    whole_number(first, "n_jobs", -1, 4096)
    out = application.folder if first["out"] is None else Path(str(first["out"])).expanduser()
    refuse_folder_of_studies(out, first)
    overwrite, is_kept = switch(first, "overwrite"), order.from_shell or out is not None
    with tempfile.TemporaryDirectory() as passing:
        default = default_folder(request.name)
        store = store_for_run(request, out, default, overwrite) if is_kept else Store(Path(passing))
        record = Record(store, request)

        def accept(trial: Composed) -> Work:
            (job,), more = checked([trial])
            record.add(more, job.parts, trial.files, is_open=True)
            return job

        if application.is_grid:
            files = {name: path for each in composed for name, path in each.files.items()}
            record.add(request, [part for job in jobs for part in job.parts], files)
        logbook = (
            logbook_for_run(store, request, record.evaluators)
            if order.from_shell
            else Logbook(request.name, request.started)
        )
        has_ended = application.run(jobs, accept, store, short_key(request))
        results = scored([(store, record.closed(has_ended))], record.evaluators, request.baseline)
    if not is_kept:
        return unpublished(results)
    return Publisher(results, logbook, order.from_shell).in_store(store, overwrite=overwrite)
