"""Handing a sweep's jobs to one of Hydra's launchers, such as joblib or Slurm."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil
import yaml
from hydra._internal.callbacks import Callbacks
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import JobStatus
from hydra.errors import HydraException
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ...harness.digests import digest
from ...harness.errors import UserError, counted
from ...harness.files import as_yaml, write_atomically
from ...harness.running.job import Job, run_jobs, workers_in_memory
from ...harness.running.plugins import allow_plugins
from ...harness.running.store import Store
from ...harness.running.workers import Workers
from ..progress import note
from .composing import Composed
from .jobs import Builder
from .loading import config_loader
from .overrides import literal

_SLURM_ARRAY = 1000  # Slurm refuses larger arrays, unless its administrator allows them.


def is_basic(composed: Composed) -> bool:
    return _kind(composed.hydra) == "BasicLauncher"


def launch(
    composed: Composed,
    jobs: Sequence[Job],
    configs: Sequence[dict[str, Any]],
    store: Store,
    n_workers: int,
    request: str,
) -> None:
    """Wait for the jobs. Whatever goes wrong, the report that follows lists what is missing."""
    orders = [
        as_yaml({"config": config, "key": job.key, "inputs": job.inputs})
        for job, config in zip(jobs, configs, strict=True)
    ]
    folder = store.folder.resolve() / "launcher" / digest(orders)[:8]
    for number, order in enumerate(orders):
        write_atomically(folder / str(number) / "job.yaml", order)
    if n_workers < 1:
        n_workers = composed.hydra.launcher.get("cpus_per_task") or 1
    task = _Launched(Path.cwd(), folder, store, n_workers)
    launcher, settings = _launcher(composed.hydra, configs[0], task)
    note(
        f"Launching {counted(len(jobs), 'job')}, with logs in {folder}. At any time, "
        f"`crossstudy report {store.folder} --request {request}` reports on what has finished."
    )
    words = [[f"job={number}"] for number in range(len(jobs))]
    usual_size = _SLURM_ARRAY if _kind(settings) == "SlurmLauncher" else None
    size = composed.hydra.sweeper.max_batch_size or usual_size
    for batch in BasicSweeper.split_overrides_to_chunks(words, size):
        with _outlasting_lost_jobs(settings):
            for result in launcher.launch(batch, initial_job_idx=words.index(batch[0])):
                if result.status != JobStatus.COMPLETED:
                    _warn("A job stopped", result._return_value)


@dataclass(frozen=True)
class _Launched:
    """Runs job number `config.job`. It writes nothing but the store."""

    working_directory: Path
    folder: Path
    store: Store
    n_workers: int

    def __call__(self, config: DictConfig) -> None:
        os.chdir(self.working_directory)
        allow_plugins()
        order = yaml.safe_load((self.folder / str(config.job) / "job.yaml").read_bytes())
        # Another processor may round prepared values differently, so the key is the parent's.
        job = replace(Builder().job(order["config"]), assigned_key=order["key"])
        if job.inputs != order["inputs"]:
            raise UserError("The data, the code or a library changed after the sweep began.")
        job.check()  # against this node's memory
        workers = Workers(min(self.n_workers, workers_in_memory([job])), fork=True)
        run_jobs([job], self.store, workers)


def _launcher(
    hydra: DictConfig, first_config: dict[str, Any], task: _Launched
) -> tuple[Launcher, DictConfig]:
    """A launcher and its config. The jobs are already composed, so it gets only their numbers."""
    # The launcher's settings may refer to these, as in hydra.launcher.name=${name}.
    keys = {key: value for key, value in first_config.items() if key not in ("method", "evaluator")}
    settings = {
        "sweep": {"dir": literal(str(task.folder))},
        "job": {"name": hydra.job.name},
        "output_subdir": None,
    }
    configs = ConfigStore.instance()
    configs.store("settled", {**literal(keys), "job": 0, "hydra": settings})
    configs.store("settled", OmegaConf.to_container(hydra.launcher), group="hydra/launcher")
    loader = config_loader()
    words = ["hydra/launcher=settled", "hydra/job_logging=none", "hydra/hydra_logging=none"]
    config = loader.load_configuration("settled", words, RunMode.MULTIRUN)
    HydraConfig.instance().set_config(config)
    try:
        context = HydraContext(loader, Callbacks())
        return Plugins.instance().instantiate_launcher(context, task, config), config.hydra
    except (HydraException, OmegaConfBaseException) as error:
        raise UserError(f"hydra.launcher: {str(error).splitlines()[0]}") from None


@contextmanager
def _outlasting_lost_jobs(hydra: DictConfig) -> Iterator[None]:
    """submitit gives up at the first job that is lost, while the others run on."""
    earlier = _submitted(hydra)
    try:
        yield
    except Exception as error:  # Each launcher has its own exceptions for a lost job.
        _warn("The launcher lost a job, or could not start one", error)
        if job_ids := _submitted(hydra) - earlier:
            note("Waiting for the other jobs.")
            _wait_for(job_ids, hydra)


def _submitted(hydra: DictConfig) -> set[str]:
    """The ids of submitit's jobs, from the names of their files."""
    if (folder := hydra.launcher.get("submitit_folder")) is None:
        return set()
    pattern = re.sub("%[jAa]", "*", glob.escape(folder)) + "/*_submitted.pkl"
    return {Path(name).name.removesuffix("_submitted.pkl") for name in glob.glob(pattern)}  # noqa: PTH207


def _wait_for(job_ids: set[str], hydra: DictConfig) -> None:
    if _kind(hydra) == "SlurmLauncher":
        from submitit import SlurmJob

        for job in [SlurmJob[Any](hydra.launcher.submitit_folder, name) for name in job_ids]:
            job.wait()
    else:  # The id of a local job is that of its process.
        psutil.wait_procs([p for p in psutil.Process().children() if str(p.pid) in job_ids])


def _kind(hydra: DictConfig) -> str:
    return str(hydra.launcher["_target_"]).rpartition(".")[2]


def _warn(what: str, error: BaseException) -> None:
    first_line = str(error).strip().partition("\n")[0]
    note(f"{what}: {type(error).__name__}: {first_line}")
