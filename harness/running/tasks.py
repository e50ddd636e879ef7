"""The one fit-and-predict loop. A task is a batch of fits that share work."""

import traceback
import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import joblib
from msgspec.structs import replace
from numba.core import event

from ...methods.r.session import cpu_time
from ..core.records import (
    Answers,
    Failed,
    Finished,
    FitRecord,
    InternalValidation,
    RandomSets,
    Truth,
    plain_data,
)
from .bootstrapping import shares_chosen_again
from .code_digests import NamedFile
from .folds import folds_within, set_aside
from .model import Model
from .planning import Fit
from .random_signatures import random_sets
from .store import Store
from .training import (
    Selection,
    batch_key,
    held_out_outputs,
    select_elsewhere,
    train,
    train_together,
)


@dataclass(frozen=True)
class Task:
    fits: Sequence[Fit]
    store: Store
    threads: int = 1
    named_files: Mapping[str, Sequence[NamedFile]] = field(default_factory=dict)  # by method
    time_limit: float | None = None  # of each fit, in seconds
    deaths: int = 0  # of workers that were running it


def _batch_key(fit: Fit) -> Hashable | None:
    """Fits share work only on whole studies, and on the same genes. Those for a test-only study
    may have fewer."""
    key = None if fit.folds or fit.held_out_share else batch_key(fit.method)
    return None if key is None else (key, fit.train[0].genes)


def batches(fits: Iterable[Fit]) -> list[list[Fit]]:
    """Group the fits that can be made together, and those that select on the same studies."""
    groups: dict[Hashable, list[Fit]] = defaultdict(list)
    for fit in fits:
        groups[_batch_key(fit) or fit.select_on or fit.key].append(fit)
    return list(groups.values())


class _Stopwatch(event.Listener):  # type: ignore[misc]
    """CPU time, less what numba spends compiling or loading kernels."""

    def __init__(self) -> None:
        self.seconds, self._depth = 0.0, 0

    def on_start(self, _: Any) -> None:
        self.seconds += 0 if self._depth else cpu_time()
        self._depth += 1

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        self.seconds -= 0 if self._depth else cpu_time()

    @contextmanager
    def running(self) -> Iterator[None]:
        self.seconds -= cpu_time()
        with event.install_listener("numba:compiler_lock", self):
            yield
        self.seconds += cpu_time()


def run_task(task: Task, on_stored: Callable[[], None] = lambda: None) -> None:
    """Fit, predict and store. A fit that fails is stored as a failure, and the rest go on."""
    shared = _SharedWork(task)
    for fit in task.fits:
        record: FitRecord
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                record = _cross_validate(fit) if fit.folds else _fit_and_predict(fit, shared)
                messages = {f"{w.category.__name__}: {w.message}" for w in caught}
                record = replace(record, warnings=sorted(messages))
            except (Exception, SystemExit) as error:
                record = Failed(f"{type(error).__name__}: {error}", traceback.format_exc())
        for file in (file for file in task.named_files.get(fit.name, ()) if file.has_changed()):
            record = Failed(f"{file.path} changed during the run. Run the command again.")
        task.store.write_fit(fit.key, record)
        on_stored()


class _SharedWork:
    def __init__(self, task: Task) -> None:
        self._selections: dict[Any, Selection] = {}
        self.models: dict[str, Model] = {}
        self.seconds_each = 0.0
        fits = [fit for fit in task.fits if _batch_key(fit)]
        if not fits:
            return
        stopwatch = _Stopwatch()
        try:
            with stopwatch.running():
                wanted = [(fit.method.seeded(fit.seed), fit.train) for fit in fits]
                models = train_together(wanted, fits[0].outcome, task.threads)
        except (Exception, SystemExit):  # Fitted one by one, only those at fault will fail.
            return
        self.models = {fit.key: model for fit, model in zip(fits, models, strict=True)}
        self.seconds_each = stopwatch.seconds / len(fits)

    def selection(self, fit: Fit) -> Selection | None:
        if not fit.select_on:
            return None
        method = fit.method.seeded(fit.seed)
        key = (joblib.hash(method.selector), method.gene_filter, fit.select_on)
        if key not in self._selections:
            self._selections[key] = select_elsewhere(method, fit.select_on)
        return self._selections[key]


def _fit_and_predict(fit: Fit, shared: _SharedWork) -> Finished:
    studies, aside = fit.train, None
    if fit.held_out_share:
        learning, aside = set_aside(studies[0], fit.outcome, fit.held_out_share, fit.seed)
        studies = (learning,)
    model, seconds = shared.models.get(fit.key), shared.seconds_each
    if model is None:
        selection, stopwatch = shared.selection(fit), _Stopwatch()
        with stopwatch.running():
            model = train(fit.method.seeded(fit.seed), studies, fit.outcome, selection)
        seconds = stopwatch.seconds
    tests = {
        test.name: Answers.from_outputs(model.predict_study(test), model.votes(test.X))
        for test in fit.tests
    }
    internal = None
    if aside is not None:
        answers = Answers.from_outputs(model.predict_study(aside, align=False))
        internal = InternalValidation(Truth.from_study(aside), answers)
    if fit.bootstraps:
        (shares,) = shares_chosen_again([model], fit.seed, fit.bootstraps, 1, fit.select_on)
        model.details["chosen_again"] = shares
    random = dict(_random_signatures(fit, model)) if fit.random_signatures else {}
    # Whatever a plugin put in its details must fail here, not in the store.
    return Finished(seconds, plain_data(model.details), tests, [], internal, random)


def _random_signatures(fit: Fit, model: Model) -> Iterator[tuple[str, RandomSets]]:
    """Only their metric is kept, since the scores of thousands would fill the store."""
    train = [fit.whole.get(study.name, study) for study in (*fit.train, *fit.select_on)]
    for test in fit.tests:
        whole, size = fit.whole.get(test.name, test), model.n_genes(test.name)
        if sets := random_sets(train, whole, fit.outcome, size, fit.random_signatures, fit.seed):
            yield test.name, sets


def _cross_validate(fit: Fit) -> Finished:
    (study,), stopwatch = fit.train, _Stopwatch()
    with stopwatch.running():
        folds = folds_within(study, fit.outcome, fit.folds, fit.seed)
        (outputs,) = held_out_outputs([fit.method], folds, fit.outcome, fit.seed, threads=1)
    return Finished(
        stopwatch.seconds, {}, {study.name: Answers.from_outputs(outputs[study.name])}, []
    )
