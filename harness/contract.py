"""What every method promises, tried on small simulated studies."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import cloudpickle
import numpy as np
from sklearn.base import clone

from ..methods.base import Array
from ..methods.hooks import is_built_in
from .core.labels import survival_labels
from .core.method import Method
from .core.outcome import Outcome, SeveralClasses, Survival, TwoClasses
from .core.predictions import Outputs, Predictions
from .core.study import Study
from .metrics import auc, c_index, youden
from .running.model import Model
from .running.training import select_elsewhere, train

_N_GENES = 60
_NOISE_DRAWS = 6
OUTCOMES = (TwoClasses(), SeveralClasses(("first", "second", "third")), Survival())


class PromiseCheck(NamedTuple):
    promise: str
    problem: str | None


class _BrokenPromiseError(Exception):
    pass


def _study(
    name: str, outcome: Outcome, rng: np.random.Generator, effect: float, size: int = 42
) -> Study:
    """Each class but the first has ten genes that rise or fall in it. Labels come in no order."""
    groups = rng.permutation(size) % len(outcome.call_names)
    X = rng.normal(8, 1, (size, _N_GENES))
    for group in range(1, len(outcome.call_names)):
        shifts = np.outer((groups == group) - 0.5, np.resize([effect, -effect], 10))
        X[:, 10 * group - 10 : 10 * group] += shifts
    if isinstance(outcome, Survival):  # The second group's events come sooner.
        times = rng.uniform(1, 2, size) + 2 * (1 - groups)
        return Study(name, X, survival_labels(rng.random(size) < 0.8, times))
    return Study(name, X, groups)


def _with_other_labels(study: Study, outcome: Outcome) -> Study:
    """Each class becomes the next, or early times become late ones."""
    if isinstance(outcome, Survival):
        return Study(study.name, study.X, survival_labels(study.y["event"], 5 - study.y["time"]))
    return Study(study.name, study.X, (study.y + 1) % len(outcome.call_names))


def _same(first: Outputs, second: Outputs, rows: Array | slice = slice(None)) -> bool:
    has_same_calls = np.array_equal(first.calls[rows], second.calls)
    return has_same_calls and np.allclose(first.scores[rows], second.scores, 1e-7, 1e-9)


class _Trial:
    def __init__(self, method: Method, outcome: Outcome) -> None:
        self.method, self.outcome, rng = method, outcome, np.random.default_rng(0)
        self.studies = [_study(name, outcome, rng, effect=3) for name in "ABC"]
        self.test = _study("T", outcome, rng, effect=3)
        # Samples near the boundary show differences that clear ones would hide.
        self.probe = np.vstack([self.test.X, _study("P", outcome, rng, effect=0).X])

    @cached_property
    def model(self) -> Model:
        return self._fit(self.method, self.studies)

    def works(self) -> bool:
        try:
            with warnings.catch_warnings(action="ignore"):
                self.model.predict(self.probe)
        except (Exception, SystemExit):
            return False
        return True

    def determinism(self) -> None:
        first, again = self.model.predict(self.probe), self._fit(self.method, self.studies)
        if not _same(first, again.predict(self.probe)):
            raise _BrokenPromiseError(
                "two fits differ. Draw all randomness from a `random_state` parameter."
            )
        if not _same(first, self.model.predict(self.probe)):
            raise _BrokenPromiseError("predicting twice gives two answers.")

    def cloning(self) -> None:
        expected = self.model.predict(self.probe)
        sent = cloudpickle.loads(cloudpickle.dumps(self.method))  # as a worker receives it
        other = [_with_other_labels(study, self.outcome) for study in self.studies]
        used = replace(sent, estimator=clone(self._fit(sent, other).method.estimator, safe=False))
        if not _same(expected, self._fit(used, self.studies).predict(self.probe)):
            raise _BrokenPromiseError(
                "a copy, fitted anew, differs. Keep no state between fits or in the class."
            )

    def labels(self) -> None:
        given = [*self.studies, self.test]
        for *studies, test in (given, [_with_other_labels(s, self.outcome) for s in given]):
            outputs = self._fit(self.method, studies).predict(test.X)
            if np.ptp(outputs.calls) == 0:  # a featureless baseline
                continue
            if self._skill(test, outputs) <= 0:
                raise _BrokenPromiseError(
                    "on clear data its answers do not follow the training labels. A risk score "
                    "must be higher for an earlier event."
                )
            if auc(Predictions(outputs.calls, *outputs)) < 0.5:
                raise _BrokenPromiseError("its scores must be higher for the class that it calls.")

    def chance(self) -> None:
        rng, size, skills = np.random.default_rng(1), 200, []
        for _ in range(_NOISE_DRAWS):
            model = self._fit(self.method, [_study(n, self.outcome, rng, effect=0) for n in "ABC"])
            test = _study("T", self.outcome, rng, effect=0, size=size)
            # With the labels in order, as files often have them, guessing by position shows.
            test = test.subset(np.argsort(test.y, kind="stable"))
            skills.append(self._skill(test, model.predict(test.X)))
        if abs(np.mean(skills)) > 4 / np.sqrt(size * _NOISE_DRAWS):
            raise _BrokenPromiseError(f"on pure noise it is {np.mean(skills):.2f} from guessing.")

    def cohort_flag(self) -> None:
        together = self.model.predict(self.probe)
        one_class = np.flatnonzero(self.outcome.strata(self.test.y) == 1)
        groups = [one_class, np.arange(len(self.probe))[:-7:-1]]
        if not self.method.uses_test_cohort:
            groups += [np.array([row]) for row in range(0, len(self.probe), 16)]
        alone = all(_same(together, self.model.predict(self.probe[rows]), rows) for rows in groups)
        if not alone and not self.method.uses_test_cohort:
            raise _BrokenPromiseError(
                "a sample's result depends on the others. Set `uses_test_cohort: true`."
            )
        if alone and self.method.uses_test_cohort:
            raise _BrokenPromiseError("it is marked as using the test cohort, but does not.")

    def _fit(self, method: Method, studies: list[Study]) -> Model:
        method, strategy = method.seeded(0), method.strategy
        selection = select_elsewhere(method, studies[1:]) if strategy.selects_elsewhere else None
        used = studies[:1] if strategy.trains_on_one_study else studies
        return train(method, used, self.outcome, selection)

    def _skill(self, test: Study, outputs: Outputs) -> float:
        """From -1 to 1, and 0 for guessing."""
        predictions = Predictions(test.y, *outputs)
        return youden(predictions) if youden.suits(self.outcome) else 2 * c_index(predictions) - 1


def can_serve(method: Method, outcome: Outcome, on_trial: bool = False) -> bool:
    """`Method.serves`, and for a plugin that does not say what it serves, a trial.

    scikit-learn's tags take any classifier to serve several classes, and a plain class has none. A
    plugin that fails for every outcome may just need more data than a trial has, so it is let be.
    Two classes are taken on trust, unless `on_trial`.
    """
    is_ours = not method.learns_from_genes or is_built_in(method.estimator)
    is_known = method.outcomes is not None or is_ours
    candidates = {each.kind: each for each in OUTCOMES if method.serves(each)}
    is_usual = outcome.kind == OUTCOMES[0].kind and not on_trial
    if is_known or is_usual or outcome.kind not in candidates:
        return outcome.kind in candidates
    if _Trial(method, candidates.pop(outcome.kind)).works():
        return True
    return not any(_Trial(method, other).works() for other in candidates.values())


def check_contract(method: Method, outcome: Outcome) -> Iterator[PromiseCheck]:
    trial = _Trial(method, outcome)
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
            yield PromiseCheck(promise, str(broken))
        except (Exception, SystemExit) as error:
            yield PromiseCheck(promise, f"{type(error).__name__}: {error}")
        else:
            yield PromiseCheck(promise, None)
