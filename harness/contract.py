"""What every method promises, tried on small simulated studies."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import cloudpickle
import numpy as np
from sklearn.base import clone

from ..methods.base import Array
from .core.study import Study
from .method import Method
from .metrics import Predictions, youden
from .training import Model, select_elsewhere, train

_N_GENES = 60
_NOISE_DRAWS = 6


class Verdict(NamedTuple):
    promise: str
    problem: str | None


class _BrokenPromiseError(Exception):
    pass


def _study(name: str, rng: np.random.Generator, effect: float, size: int = 40) -> Study:
    """The first ten genes rise or fall in cases. The labels come in no order."""
    y = rng.permutation(size) % 2
    X = rng.normal(8, 1, (size, _N_GENES))
    X[:, :10] += np.outer(y - 0.5, np.resize([effect, -effect], 10))
    return Study(name, X, y)


def _fit(method: Method, studies: list[Study]) -> Model:
    method = method.seeded(0)
    selection = select_elsewhere(method, studies[1:]) if method.strategy == "ma" else None
    return train(method, studies[:1] if method.trains_on_one_study else studies, selection)


def _same(first: tuple[Array, Array], second: tuple[Array, Array]) -> bool:
    return np.array_equal(first[0], second[0]) and np.allclose(first[1], second[1], 1e-7, 1e-9)


class _Trial:
    def __init__(self, method: Method) -> None:
        self.method, rng = method, np.random.default_rng(0)
        self.studies = [_study(name, rng, effect=3) for name in "ABC"]
        self.test = _study("T", rng, effect=3)
        # Samples near the boundary show differences that clear ones would hide.
        self.probe = np.vstack([self.test.X, _study("P", rng, effect=0).X])

    @cached_property
    def model(self) -> Model:
        return _fit(self.method, self.studies)

    def determinism(self) -> None:
        first, again = self.model.predict(self.probe), _fit(self.method, self.studies)
        if not _same(first, again.predict(self.probe)):
            raise _BrokenPromiseError(
                "two fits differ. Draw all randomness from a `random_state` parameter."
            )
        if not _same(first, self.model.predict(self.probe)):
            raise _BrokenPromiseError("predicting twice gives two answers.")

    def cloning(self) -> None:
        expected = self.model.predict(self.probe)
        sent = cloudpickle.loads(cloudpickle.dumps(self.method))  # as a worker receives it
        other = [_relabelled(study, 1 - study.y) for study in self.studies]
        used = replace(sent, estimator=clone(_fit(sent, other).method.estimator, safe=False))
        if not _same(expected, _fit(used, self.studies).predict(self.probe)):
            raise _BrokenPromiseError(
                "a copy, fitted anew, differs. Keep no state between fits or in the class."
            )

    def labels(self) -> None:
        for flip in (0, 1):
            studies = [_relabelled(study, study.y ^ flip) for study in self.studies]
            calls, scores = _fit(self.method, studies).predict(self.test.X)
            if np.ptp(calls) == 0:  # a featureless baseline
                continue
            if youden(Predictions(self.test.y ^ flip, calls, scores)) <= 0:
                raise _BrokenPromiseError(
                    "on clear data its calls do not follow the training labels."
                )
            if scores[calls == 1].mean() < scores[calls == 0].mean():
                raise _BrokenPromiseError("its scores must be higher for cases (label 1).")

    def chance(self) -> None:
        rng, size, found = np.random.default_rng(1), 200, []
        for _ in range(_NOISE_DRAWS):
            model = _fit(self.method, [_study(name, rng, effect=0) for name in "ABC"])
            test = _study("T", rng, effect=0, size=size)
            # With the classes in blocks, as files often have them, guessing by position shows.
            test = test.subset(np.argsort(test.y, kind="stable"))
            found.append(youden(Predictions(test.y, *model.predict(test.X))))
        if abs(np.mean(found)) > 4 / np.sqrt(size * _NOISE_DRAWS):
            raise _BrokenPromiseError(f"its mean Youden on pure noise is {np.mean(found):.2f}.")

    def cohort_flag(self) -> None:
        calls, scores = self.model.predict(self.probe)
        groups = [np.flatnonzero(self.test.y == 1), np.arange(len(self.probe))[:-7:-1]]
        if not self.method.uses_test_cohort:
            groups += [np.array([row]) for row in range(0, len(self.probe), 16)]
        alone = all(_same(self.model.predict(self.probe[g]), (calls[g], scores[g])) for g in groups)
        if not alone and not self.method.uses_test_cohort:
            raise _BrokenPromiseError(
                "a sample's result depends on the others. Set `uses_test_cohort: true`."
            )
        if alone and self.method.uses_test_cohort:
            raise _BrokenPromiseError("it is marked as using the test cohort, but does not.")


def _relabelled(study: Study, y: Array) -> Study:
    return Study(study.name, study.X, y)


def check_contract(method: Method) -> Iterator[Verdict]:
    trial = _Trial(method)
    promises: dict[str, Callable[[], None]] = {
        "determinism": trial.determinism,
        "cloning": trial.cloning,
        "label handling": trial.labels,
        "chance on noise": trial.chance,
        "truthful test-cohort flag": trial.cohort_flag,
    }
    for promise, check in promises.items():
        try:
            check()
        except _BrokenPromiseError as broken:
            yield Verdict(promise, str(broken))
        except (Exception, SystemExit) as error:
            yield Verdict(promise, f"{type(error).__name__}: {error}")
        else:
            yield Verdict(promise, None)
