"""Running jobs on the nodes of one of Hydra's launchers, such as joblib or Slurm."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil
import yaml
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from ...harness.digests import digest
from ...harness.errors import UserError
from ...harness.files import as_yaml, write_atomically
from ...harness.running.plugins import allow_plugins
from ...harness.running.store import Store
from ..pool import Pool
from ..progress import note
from .job_values import Objective
from .jobs import Builder, Part

_SLURM_ARRAY = 1000  # Slurm refuses larger arrays, unless its administrator allows them.


@dataclass(frozen=True)
class NodeTask:
    """Hydra's task function on a node. It writes nothing but the store.

    It reads the config that the parent completed, so an edit to conf/ cannot change a queued job.
    """

    working_directory: Path
    folder: Path
    store: Store
    swept: set[str]

    @classmethod
    def for_parts(
        cls, parts: Sequence[Part], first: int, store: Store, hydra: DictConfig, swept: set[str]
    ) -> "NodeTask":
        """The parts are the jobs that are numbered from `first`."""
        n_jobs = parts[0].config["n_jobs"]
        cores = {"n_jobs": n_jobs if n_jobs > 0 else hydra.launcher.get("cpus_per_task") or 1}
        orders = [as_yaml([part.config | cores, part.job.key, part.job.inputs]) for part in parts]
        folder = store.folder / "launcher" / digest(orders, first)[:8]
        for number, order in enumerate(orders, first):
            write_atomically(folder / f"{number}.yaml", order)
        return cls(Path.cwd(), folder, store, swept)

    def __call__(self, _: DictConfig) -> float | None:
        order = (self.folder / f"{HydraConfig.get().job.num}.yaml").read_bytes()
        config, key, inputs = yaml.safe_load(order)
        with contextlib.chdir(self.working_directory):
            allow_plugins()
            part = Builder().part(config)
            # Another processor may round prepared values differently, so the key is the parent's.
            part = part._replace(job=replace(part.job, assigned_key=key))
            if part.job.inputs != inputs:
                raise UserError("The data, the code or a library changed after the sweep began.")
            part.job.check()  # against this node's memory
        with contextlib.closing(Pool([part], self.store, from_shell=True)) as pool:
            pool.fit([part.job])
        return None if part.job.permuted else Objective.of([part], self.swept).value(self.store)


def batch_size(hydra: DictConfig) -> int | None:
    size: int | None = hydra.sweeper.get("max_batch_size")
    if size is not None and size < 1:
        raise UserError(f"hydra.sweeper.max_batch_size is at least 1, not {size}.")
    return size or (_SLURM_ARRAY if _is_slurm(hydra) else None)


@contextlib.contextmanager
def outlasting_lost_jobs(hydra: DictConfig) -> Iterator[None]:
    """submitit gives up at the first job that is lost, while the others run on."""
    earlier = _submitted(hydra)
    try:
        yield
    except Exception as error:  # Each launcher has its own exceptions for a lost job.
        note_error("The launcher lost a job, or could not start one", error)
        if job_ids := _submitted(hydra) - earlier:
            note("Waiting for the other jobs.")
            _wait_for(job_ids, hydra)


def note_error(what: str, error: BaseException) -> None:
    kind = "" if isinstance(error, UserError) else f"{type(error).__name__}: "
    note(f"{what}: {kind}" + str(error).strip().partition("\n")[0])


def _submitted(hydra: DictConfig) -> set[str]:
    """The ids of submitit's jobs: it puts each in place of the `%j` that ends its folder."""
    folder = Path(hydra.launcher.get("submitit_folder") or "")
    ids = {path.name for path in folder.parent.glob("[0-9]*")} if folder.name == "%j" else set()
    return ids - {each.rpartition("_")[0] for each in ids}  # An array, 7, is its jobs 7_0, 7_1.


def _wait_for(job_ids: set[str], hydra: DictConfig) -> None:
    if _is_slurm(hydra):
        from submitit import SlurmJob

        for job in [SlurmJob[Any](hydra.launcher.submitit_folder, name) for name in job_ids]:
            job.wait()
    else:  # The id of a local job is that of its process.
        psutil.wait_procs([p for p in psutil.Process().children() if str(p.pid) in job_ids])


def _is_slurm(hydra: DictConfig) -> bool:
    return str(hydra.launcher["_target_"]).endswith(".SlurmLauncher")
