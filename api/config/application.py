"""A run as a Hydra application: its sweeper, launcher, callbacks and output folders."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, configure_log, run_job
from hydra.types import HydraContext, RunMode, TaskFunction
from omegaconf import DictConfig, OmegaConf

from ...harness.errors import UserError, counted
from ...harness.files import write_atomically
from ...harness.running.store import Store
from ..pool import Pool
from ..progress import note
from . import launching, sweepers
from .callbacks import Callbacks
from .composing import Composed, is_basic, is_hydras
from .job_values import ranking_metric, value_of
from .jobs import Part
from .launcher import Batch
from .launching import note_error
from .loading import changed_settings, is_under
from .overrides import key_of, literal, quoted

# These act while a job runs, so jobs that have any must take turns.
_AROUND_A_JOB = ("callbacks", "job", "job_logging", "verbose")


class Work(NamedTuple):
    """One of Hydra's jobs, checked and ready."""

    composed: Composed
    parts: list[Part]

    @property
    def words(self) -> list[str]:
        return [word for word in self.composed.words if not is_hydras(word)]


class Application:
    """Hydra composes and saves a config for each job that it runs, which can take longer than the
    job. So it runs them only if one of its settings asks for that, and else they go to the pool.
    """

    def __init__(self, composed: Sequence[Composed]) -> None:
        self._first = first = composed[0]
        hydra, order = first.hydra, first.order
        self.is_grid, self._launches = is_basic(hydra.sweeper), not is_basic(hydra.launcher)
        if self._launches and not order.from_shell:
            raise UserError(
                "A launcher starts jobs from their configs alone. Use `crossstudy run`."
            )
        self._batch_size = launching.batch_size(hydra)
        is_asked = (order.sweeps and order.from_shell) or hydra.mode == RunMode.MULTIRUN
        is_one = len(composed) == 1 and self.is_grid and not self._launches
        self._mode = "run" if is_one and not is_asked else "sweep"
        changed = changed_settings(hydra, first.composer.defaults)
        self._changed = [key for key in changed if not is_under(key, "sweeper", "hydra_logging")]
        self._take_turns = any(is_under(key, *_AROUND_A_JOB) for key in changed)
        self._n_launched = 0
        with first.composer.explained():
            self._callbacks = Callbacks(self._config) if hydra.callbacks else None
            is_named = f"{self._mode}.dir" in changed
            self.folder = Path(self._config.hydra[self._mode].dir) if is_named else None

    def run(
        self, jobs: Sequence[Work], accept: Callable[[Composed], Work], store: Store, key: str
    ) -> bool:
        """Do the jobs, or else those that a sweeper chooses and `accept` checks and records.

        `key` is the request's. Returns whether the sweep came to its end.
        """
        self._store, self._accept = Store(store.folder.absolute()), accept
        parts = [part for job in jobs for part in job.parts]
        self._pool = Pool(parts, self._store, self._first.order.from_shell)
        with closing(self._pool), _logging_restored():
            if self.is_grid and not self._changed:
                self._launch(jobs)
                return True
            config = self._in_folder(self._store.folder / "launcher" / key, parts[0])
            callbacks, folder = self._context.callbacks, Path(config.hydra[self._mode].dir)
            configure_log(config.hydra.hydra_logging, config.hydra.verbose)
            if self._mode == "run":
                callbacks.on_run_start(config=config, config_name="config")
                self._launch(jobs)
                return True
            callbacks.on_multirun_start(config=config, config_name="config")
            write_atomically(folder / "multirun.yaml", OmegaConf.to_yaml(config))
            if self._launches:
                what = counted(len(parts), "job") if self.is_grid else "trials"
                note(
                    f"Launching {what}, with logs in {folder}. At any time, `crossstudy report "
                    f"{store.folder} --request {key}` reports on what has finished."
                )
            if self.is_grid:
                self._launch(jobs)
            has_ended = self.is_grid or self._sweep(ranking_metric(parts[0])[1].lower_is_better)
            callbacks.on_multirun_end(config=config, config_name="config")
            return has_ended

    @cached_property
    def _config(self) -> DictConfig:
        """The first job's, with the words of the whole sweep."""
        config = self._first.composer.load(self._first.words)
        config.hydra.mode = RunMode.RUN if self._mode == "run" else RunMode.MULTIRUN
        config.hydra.overrides.task = self._words
        return config

    @cached_property
    def _words(self) -> list[str]:
        return self._first.composer.sweep_words(self._first)

    @cached_property
    def _context(self) -> HydraContext:
        callbacks: Any = self._callbacks or Callbacks(self._config)
        return HydraContext(self._first.composer.loader, callbacks)

    def _in_folder(self, folder: Path, first: Part) -> DictConfig:
        config = self._config
        config.name = literal(first.config["name"])  # as in hydra.launcher.name=${name}
        if self.folder is None:
            config.hydra[self._mode].dir = literal(str(folder))
            # A launcher composes each job again, from these words.
            config.hydra.overrides.hydra.append(f"hydra.{self._mode}.dir={quoted(str(folder))}")
        return config

    def _swept(self, job: Work) -> set[str]:
        fixed = (word for word in self._words if not self._first.composer.is_sweep(word))
        return set(map(key_of, job.words)) - set(map(key_of, fixed))

    def _sweep(self, is_lower_better: bool) -> bool:
        try:
            sweepers.sweep(self._config, self._context, self._words, self._try, is_lower_better)
        except Exception as error:  # Each sweeper has its own. What it has tried is reported.
            note_error("The sweeper stopped", error)
            return False
        return True

    def _try(self, batch: Batch) -> list[float | Exception]:
        trials: list[Work | UserError] = []
        for words in batch:
            try:
                trials.append(self._accept(self._first.with_task_words(words)))
            except UserError as error:
                trials.append(error)
        self._launch([trial for trial in trials if isinstance(trial, Work)])
        return [self._outcome(trial) if isinstance(trial, Work) else trial for trial in trials]

    def _outcome(self, trial: Work) -> float | Exception:
        swept = self._swept(trial)
        value = value_of(trial.parts, self._store, swept)
        settings = " ".join(word.lstrip("+") for word in trial.words if key_of(word) in swept)
        if value is None:
            return UserError(f"The trial {settings} has no complete result.")
        note(f"Trial {settings}: {ranking_metric(trial.parts[0])[0]} {value:.3f}")
        return value

    def _launch(self, jobs: Sequence[Work]) -> None:
        """Fit some jobs, and have Hydra run each if its settings ask for that."""
        parts, first = [part for job in jobs for part in job.parts], self._n_launched
        if not (self._launches or self._take_turns):
            self._pool.fit(
                [part.job for part in parts], self.is_grid and self._first.order.from_shell
            )
        if not (self._changed and jobs):
            return
        config = self._config
        task: TaskFunction = partial(self._do, dict(enumerate(jobs, first)))
        if self._mode == "run":
            config.hydra.job.num = first
            job = run_job(task, config, "hydra.run.dir", None, self._context)
            self._context.callbacks.on_run_end(config=config, config_name="config", job_return=job)
            _note_failure(job)
            return
        if self._launches:
            swept = set().union(*map(self._swept, jobs))
            jobs = [job for job in jobs for _ in job.parts]
            task = launching.NodeTask.for_parts(parts, first, self._store, config.hydra, swept)
        launcher = Plugins.instance().instantiate_launcher(self._context, task, config)
        size = self._batch_size or len(jobs)
        for start in range(0, len(jobs), size):
            with launching.outlasting_lost_jobs(config.hydra):
                for job in launcher.launch([j.words for j in jobs[start:][:size]], first + start):
                    _note_failure(job)
        self._n_launched += len(jobs)

    def _do(self, jobs: Mapping[int, Work], _: DictConfig) -> float | None:
        """Hydra's task function in this process."""
        job = jobs[HydraConfig.get().job.num]
        if self._take_turns:  # New workers take on the job's folder and environment.
            with closing(Pool(job.parts, self._store, self._first.order.from_shell)) as pool:
                pool.fit([part.job for part in job.parts])
        return value_of(job.parts, self._store, self._swept(job))


def _note_failure(job: JobReturn) -> None:
    try:
        job.return_value  # noqa: B018 (it raises what the job raised)
    except Exception as error:
        note_error("A job stopped", error)


@contextmanager
def _logging_restored() -> Iterator[None]:
    """Hydra leaves the root logger writing to the terminal, and to its last job's file."""
    root = logging.getLogger()
    handlers, level = list(root.handlers), root.level
    try:
        yield
    finally:
        root.handlers = handlers
        root.setLevel(level)
