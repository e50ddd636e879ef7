"""Handing a sweep's jobs to one of Hydra's launchers, such as joblib or Slurm."""

import os
import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_store import ConfigStore

from ...harness.errors import UserError, counted
from ...harness.running.job import run_jobs
from ...harness.running.store import Store
from ...harness.running.workers import Workers
from .. import terminal
from .composing import Composed, literal
from .instantiating import allow_plugins
from .jobs import build_job


def is_basic(composed: Composed) -> bool:
    return str(composed.launcher["_target_"]).endswith(".BasicLauncher")


@cache
def _workers(count: int) -> Workers:
    """A launcher's process may run many jobs; its workers serve them all."""
    return Workers(count)


@dataclass(frozen=True)
class _Launched:
    """Runs job number `config.job` of a stored request. It writes nothing but the store."""

    directory: Path
    store: Store
    request: str
    n_workers: int

    def run(self, config: Any) -> None:
        os.chdir(self.directory)
        allow_plugins()
        record = self.store.request(self.request)["jobs"][config.job]
        # Another processor may round prepared values differently, so the key is the parent's.
        job = replace(build_job(record["config"]), assigned_key=record["key"])
        if job.inputs != record["inputs"]:
            raise UserError("The data, the code or a library changed after the sweep began.")
        run_jobs([job], self.store, _workers(self.n_workers))


def launch(composed: Composed, store: Store, request: str, n_jobs: int, n_workers: int) -> None:
    """Wait for the jobs. Whatever goes wrong, the report that follows lists what is missing."""
    if n_workers < 1:
        n_workers = composed.launcher.get("cpus_per_task") or 1
    # The jobs are settled, so Hydra sweeps over their numbers in an otherwise empty config.
    settings = {
        "sweep": {"dir": literal(str(store.folder.resolve() / "launcher"))},
        "output_subdir": None,
    }
    configs = ConfigStore.instance()
    configs.store("settled", {"job": 0, "hydra": settings})
    configs.store("settled", composed.launcher, group="hydra/launcher")
    logging = ["hydra/job_logging=disabled", "hydra/hydra_logging=disabled"]
    sys.argv[1:] = ["-m", f"job=range({n_jobs})", "hydra/launcher=settled", *logging]
    os.environ["HYDRA_FULL_ERROR"] = "1"  # raise, rather than print and exit
    terminal.warn(
        f"Launching {counted(n_jobs, 'job')}. At any time, `crossstudy report {store.folder}` "
        "reports on what has finished."
    )
    launched = _Launched(Path.cwd(), store, request, n_workers)
    try:
        hydra.main(None, "settled", version_base="1.3")(launched.run)()
    except Exception as error:  # Each launcher has its own exceptions for a lost job.
        first_line = str(error).strip().partition("\n")[0]
        terminal.warn(f"The launcher stopped: {type(error).__name__}: {first_line}")
