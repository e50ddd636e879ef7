"""A run as a Hydra application: its sweeper, launcher, callbacks and output folders."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, cast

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
from .job_values import Objective
from .jobs import Part
from .launcher import Batch
from .launching import note_error
from .loading import changed_settings, is_under
from .overrides import key_of, literal, quoted


class Work(NamedTuple):
    """One of Hydra's jobs, checked and ready."""

    composed: Composed
    parts: list[Part]

    @property
    def words(self) -> list[str]:
        return [word for word in self.composed.words if not is_hydras(word)]


class Application:
    """Hydra composes and saves a config for each job that it runs, which can take longer than the
    job. So it runs them only if one of its settings asks for that. Otherwise they share the pool.
    """

    def __init__(self, composed: Sequence[Composed]) -> None:
        self._first = first = composed[0]
        hydra, self._from_shell = first.hydra, first.order.from_shell
        self.is_grid, self._uses_nodes = is_basic(hydra.sweeper), not is_basic(hydra.launcher)
        if self._uses_nodes and not self._from_shell:
            raise UserError(
                "A launcher starts jobs from their configs alone. Use `crossstudy run`."
            )
        sweepers.check_storage(hydra.sweeper)
        self._batch_size, self._n_launched = launching.batch_size(hydra), 0
        is_asked = (first.order.sweeps and self._from_shell) or hydra.mode == RunMode.MULTIRUN
        is_one = len(composed) == 1 and self.is_grid and not self._uses_nodes
        self._mode = "run" if is_one and not is_asked else "sweep"
        changed = changed_settings(hydra, first.composer.defaults)
        self._is_pooled = all(is_under(key, "sweeper", "hydra_logging") for key in changed)
        self.folder: Path | None = None  # if the user named one of Hydra's
        if not (self._is_pooled and self.is_grid):
            with first.composer.explained():
                self._config = self._whole_config()
                self._callbacks = Callbacks(self._config)
                self._context = HydraContext(first.composer.loader, cast(Any, self._callbacks))
                if f"{self._mode}.dir" in changed:
                    self.folder = Path(self._config.hydra[self._mode].dir)

    def run(
        self, jobs: Sequence[Work], accept: Callable[[Composed], Work], store: Store, key: str
    ) -> bool:
        """Do the jobs, or else those that a sweeper chooses and `accept` checks and records.

        `key` is the request's. Returns whether the sweep came to its end.
        """
        self._store, parts = Store(store.folder.absolute()), _parts_of(jobs)
        self._pool = Pool(parts, self._store, self._from_shell)
        with closing(self._pool), _logging_restored():
            if self._is_pooled and self.is_grid:
                self._launch(jobs)
                return True
            config = self._config
            config.name = literal(parts[0].config["name"])  # as in hydra.launcher.name=${name}
            folder = self.folder or self._use_folder(self._store.folder / "launcher" / key)
            configure_log(config.hydra.hydra_logging, config.hydra.verbose)
            if self._mode == "run":
                self._run_once(jobs[0])
                return True
            self._callbacks.on_multirun_start(config=config, config_name="config")
            write_atomically(folder / "multirun.yaml", OmegaConf.to_yaml(config))
            if self._uses_nodes:
                what = counted(len(parts), "job") if self.is_grid else "trials"
                note(
                    f"Launching {what}, with logs in {folder}. At any time, `crossstudy report "
                    f"{store.folder} --request {key}` reports on what has finished."
                )
            if self.is_grid:
                self._launch(jobs)
            has_ended = self.is_grid or self._sweep(jobs[0], accept)
            self._callbacks.on_multirun_end(config=config, config_name="config")
            return has_ended

    def _whole_config(self) -> DictConfig:
        """The first job's, with the words of the whole sweep."""
        config = self._first.composer.load(self._first.words)
        config.hydra.mode = RunMode.RUN if self._mode == "run" else RunMode.MULTIRUN
        config.hydra.overrides.task = self._words
        return config

    @cached_property
    def _words(self) -> list[str]:
        return self._first.composer.sweep_words(self._first)

    def _swept(self, job: Work) -> set[str]:
        fixed = (word for word in self._words if not self._first.composer.is_sweep(word))
        return set(map(key_of, job.words)) - set(map(key_of, fixed))

    def _use_folder(self, folder: Path) -> Path:
        self._config.hydra[self._mode].dir = literal(str(folder))
        # A launcher composes each job again, from these words.
        self._config.hydra.overrides.hydra.append(f"hydra.{self._mode}.dir={quoted(str(folder))}")
        return folder

    def _run_once(self, job: Work) -> None:
        config, task = self._config, partial(self._do, {0: job})
        config.hydra.job.num = 0
        self._callbacks.on_run_start(config=config, config_name="config")
        returned = run_job(task, config, "hydra.run.dir", None, self._context)
        self._callbacks.on_run_end(config=config, config_name="config", job_return=returned)
        _note_failure(returned)

    def _sweep(self, sample: Work, accept: Callable[[Composed], Work]) -> bool:
        is_lower_better = Objective.of(sample.parts, self._swept(sample)).metric.lower_is_better
        trials = partial(self._try, accept)
        try:
            sweepers.sweep(self._config, self._context, self._words, trials, is_lower_better)
        except Exception as error:  # Each sweeper has its own. What it has tried is reported.
            note_error("The sweeper stopped", error)
            if isinstance(error, UserError) and "max_failure_rate" in self._config.hydra.sweeper:
                note("To go on past failed trials, add hydra.sweeper.max_failure_rate=1.")
            return False
        return True

    def _try(self, accept: Callable[[Composed], Work], batch: Batch) -> list[float | Exception]:
        trials: list[Work | UserError] = []
        for words in batch:
            try:
                trials.append(accept(self._first.with_task_words(words)))
            except UserError as error:
                trials.append(error)
        if accepted := [trial for trial in trials if isinstance(trial, Work)]:
            self._launch(accepted)
        return [self._outcome(trial) if isinstance(trial, Work) else trial for trial in trials]

    def _outcome(self, trial: Work) -> float | Exception:
        objective = Objective.of(trial.parts, swept := self._swept(trial))
        name = " ".join(["Trial", *(w.lstrip("+") for w in trial.words if key_of(w) in swept)])
        try:
            value = objective.value(self._store)
        except UserError as error:
            return UserError(f"{name}: {error}")
        note(f"{name}: {objective.name} {value:.3f}")
        return value

    def _launch(self, jobs: Sequence[Work]) -> None:
        parts, first = _parts_of(jobs), self._n_launched
        if self._is_pooled:
            self._pool.fit([part.job for part in parts], self.is_grid and self._from_shell)
            return
        hydra, words = self._config.hydra, [job.words for job in jobs]
        task: TaskFunction = partial(self._do, dict(enumerate(jobs, first)))
        if self._uses_nodes:
            swept = set().union(*map(self._swept, jobs))
            task = launching.NodeTask.for_parts(parts, first, self._store, hydra, swept)
            words = [job.words for job in jobs for _ in job.parts]
        launcher = Plugins.instance().instantiate_launcher(self._context, task, self._config)
        size = self._batch_size or len(words)
        for start in range(0, len(words), size):
            with launching.outlasting_lost_jobs(hydra):
                for returned in launcher.launch(words[start : start + size], first + start):
                    _note_failure(returned)
        self._n_launched += len(words)

    def _do(self, jobs: Mapping[int, Work], _: DictConfig) -> float:
        """Hydra's task function here. New workers take on its folder, environment and logging."""
        job = jobs[HydraConfig.get().job.num]
        with closing(Pool(job.parts, self._store, self._from_shell)) as pool:
            pool.fit([part.job for part in job.parts])
        return Objective.of(job.parts, self._swept(job)).value(self._store)


def _parts_of(jobs: Sequence[Work]) -> list[Part]:
    return [part for job in jobs for part in job.parts]


def _note_failure(job: JobReturn) -> None:
    try:
        job.return_value  # noqa: B018 (it raises what the job raised)
    except Exception as error:
        note_error("A job failed", error)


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
