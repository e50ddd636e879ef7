"""The one fit-and-predict loop. A task is a batch of fits that share work."""

import json
import time
import traceback
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
from numba.core import event

from ..core.study import Study
from ..digests import generator_from
from ..training import (
    Model,
    Selection,
    cross_validate,
    select_elsewhere,
    shares_pair_scan,
    train,
    train_pair_models,
)
from .planning import Fit
from .store import Record, Store, as_json


@dataclass(frozen=True)
class Task:
    fits: Sequence[Fit]
    store: Store
    threads: int = 1
    deaths: int = 0  # of workers that were running it


def _joins_pair_scan(fit: Fit) -> bool:
    return shares_pair_scan(fit.method) and not fit.folds and not fit.held_out_share


def batches(fits: Iterable[Fit]) -> list[list[Fit]]:
    """Group the pair methods, and the fits that select genes on the same studies."""
    groups: dict[Any, list[Fit]] = defaultdict(list)
    for fit in fits:
        if _joins_pair_scan(fit):  # The folds of k="cv" must not count in the others' time.
            groups["pairs", fit.method.estimator.k == "cv"].append(fit)
        else:
            groups[fit.select_on or fit.key].append(fit)
    return list(groups.values())


class _Stopwatch(event.Listener):  # type: ignore[misc]
    """CPU time, less what numba spends compiling or loading kernels."""

    def __init__(self) -> None:
        self.seconds, self._depth = 0.0, 0

    def on_start(self, _: Any) -> None:
        self.seconds += 0 if self._depth else time.process_time()
        self._depth += 1

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        self.seconds -= 0 if self._depth else time.process_time()

    @contextmanager
    def running(self) -> Iterator[None]:
        self.seconds -= time.process_time()
        with event.install_listener("numba:compiler_lock", self):
            yield
        self.seconds += time.process_time()


def run_task(task: Task) -> None:
    """Fit, predict and store. A fit that fails is stored as a failure, and the rest go on."""
    shared = _SharedWork(task)
    for fit in task.fits:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                record = _cross_validate(fit) if fit.folds else _fit_and_predict(fit, shared)
                # Whatever a plugin put in its details must fail here, not in the store.
                record = json.loads(as_json(record))
            except (Exception, SystemExit) as error:
                record = failure(f"{type(error).__name__}: {error}", traceback.format_exc())
        record["warnings"] = sorted({f"{w.category.__name__}: {w.message}" for w in caught})
        task.store.write_fit(fit.key, record)


def failure(error: str, trace: str = "") -> Record:
    return {"error": error, "traceback": trace}


class _SharedWork:
    def __init__(self, task: Task) -> None:
        self._selections: dict[Any, Selection] = {}
        self.pair_models: dict[str, Model] = {}
        self.pair_seconds = 0.0
        fits = [fit for fit in task.fits if _joins_pair_scan(fit)]
        if not fits:
            return
        stopwatch = _Stopwatch()
        try:
            with stopwatch.running():
                wanted = [(fit.method.seeded(fit.seed), fit.train) for fit in fits]
                models = train_pair_models(wanted, task.threads)
        except (ValueError, MemoryError):  # Fitted one by one, only those at fault will fail.
            return
        self.pair_models = {fit.key: model for fit, model in zip(fits, models, strict=True)}
        self.pair_seconds = stopwatch.seconds / len(fits)

    def selection(self, fit: Fit) -> Selection | None:
        if not fit.select_on:
            return None
        method = fit.method.seeded(fit.seed)
        key = (joblib.hash(method.selector), method.gene_filter, fit.select_on)
        if key not in self._selections:
            self._selections[key] = select_elsewhere(method, fit.select_on)
        return self._selections[key]


def _hold_out(study: Study, share: float, seed: int) -> tuple[Study, Study | None]:
    """Set a stratified share aside, the same for every method. Two of each class stay."""
    rng, aside = generator_from(seed, study.name), np.zeros(len(study), bool)
    for label in (0, 1):
        rows = rng.permutation(np.flatnonzero(study.y == label))
        aside[rows[: min(round(share * len(rows)), len(rows) - 2)]] = True
    return study.subset(~aside), study.subset(aside) if aside.any() else None


def _fit_and_predict(fit: Fit, shared: _SharedWork) -> Record:
    studies, internal = fit.train, None
    if fit.held_out_share:
        learning, internal = _hold_out(studies[0], fit.held_out_share, fit.seed)
        studies = (learning,)
    model, seconds = shared.pair_models.get(fit.key), shared.pair_seconds
    if model is None:
        selection, stopwatch = shared.selection(fit), _Stopwatch()
        with stopwatch.running():
            model = train(fit.method.seeded(fit.seed), studies, selection)
        seconds = stopwatch.seconds
    record = {
        "seconds": seconds,
        "details": model.details,
        "tests": {test.name: _predictions(*model.predict(test.X)) for test in fit.tests},
    }
    if internal is not None:
        predictions = _predictions(*model.predict(internal.X, align=False))
        record["internal"] = {"samples": internal.samples, "labels": internal.y, **predictions}
    return record


def _cross_validate(fit: Fit) -> Record:
    (study,), stopwatch = fit.train, _Stopwatch()
    with stopwatch.running():
        tests = {study.name: _predictions(*cross_validate(fit.method, study, fit.folds, fit.seed))}
    return {"seconds": stopwatch.seconds, "details": {}, "tests": tests}


def _predictions(calls: Any, scores: Any) -> Record:
    return {"calls": calls, "scores": scores}
