"""What is predicted: one of two classes, one of several, or the time to an event.

An outcome holds every rule that depends on that choice, so the rest of the harness needs none.
"""

import re
from collections.abc import Sequence
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd
from msgspec import Struct
from numpy.typing import ArrayLike

from ...methods.base import Array
from ...methods.hooks import is_all_ours, most_classes, predicts_risk
from ..errors import a_few, counted, listed, unknown
from .labels import SURVIVAL_DTYPE
from .predictions import Outputs


class _Outcome(Struct, frozen=True, tag_field="outcome"):
    title: ClassVar[str]
    setting_keys: ClassVar[tuple[str, ...]]  # of studies.yaml and of data=files, which choose it
    order_metric: ClassVar[str] = "auc"  # the metric that needs no cut-off
    default_metrics: ClassVar[tuple[str, ...]]  # the first ranks the methods
    needs_cutoff: ClassVar[bool] = False  # whether estimators give only scores, and make no calls
    has_probabilities: ClassVar[bool] = False

    @property
    def kind(self) -> str:
        """Its name in configs and stored files."""
        return str(self.__struct_config__.tag)

    @property
    def call_names(self) -> tuple[str, ...]:
        """What a call of 0, 1, ... means."""
        raise NotImplementedError

    def calls(self, scores: Array) -> Array:
        """The calls that a signature's scores stand for."""
        return np.asarray(scores > 0 if scores.ndim == 1 else scores.argmax(axis=1), int)

    def answers(self, outputs: Outputs) -> dict[str, Array]:
        """Columns of calls, scores and probabilities. With several classes, `score` and
        `probability` are the called class's, and every class's follow."""
        calls, names = outputs.calls, self.call_names
        columns = {"call": self._named(calls)}
        given = {"score": outputs.scores, "probability": outputs.probabilities}
        numbers = {kind: values for kind, values in given.items() if values is not None}
        for kind, values in numbers.items():
            columns[kind] = values if values.ndim == 1 else values[np.arange(len(calls)), calls]
        for kind, values in numbers.items() if outputs.scores.ndim == 2 else ():
            columns |= {f"{kind}_{name}": each for name, each in zip(names, values.T, strict=True)}
        return columns

    def _named(self, codes: Array) -> Any:
        """Classes such as 0 and 1 are numbers, as they were given and as a CSV would be read."""
        names = self.call_names
        if set(names) == {"False", "True"}:
            return pd.array([name == "True" for name in names])[codes]
        if all(re.fullmatch(r"0|-?[1-9][0-9]{0,9}", name) for name in names):
            return pd.array(list(map(int, names)))[codes]
        return np.array(names, object)[codes]

    def cutoff(self, estimator: Any, X: Array) -> float:
        """The score that divides the calls: the median of the training samples'."""
        return float(np.median(_risks(estimator, X)))


class _Classes(_Outcome, frozen=True):
    has_probabilities: ClassVar[bool] = True

    @property
    def stratum_names(self) -> tuple[str, ...]:
        return self.call_names

    def truth(self, y: Array) -> dict[str, Array]:
        """The columns that say what became of each sample."""
        return {"label": self._named(y)}

    def accepts(self, y: Array) -> bool:
        return y.dtype != SURVIVAL_DTYPE and bool(y.max() < len(self.call_names))

    def strata(self, y: Array) -> Array:
        """The groups that a fold or a bootstrap keeps in proportion."""
        return y

    def counts(self, y: Array) -> dict[str, int]:
        sizes = np.bincount(y, minlength=len(self.call_names)).tolist()
        return dict(zip(self.call_names, sizes, strict=True))

    def training_size(self, y: Array) -> int:
        """What limits training on a study: the size of its second largest class."""
        return int(np.sort(np.bincount(y, minlength=2))[-2])

    def _calls(self, estimator: Any, X: Array) -> Array:
        calls, allowed = np.asarray(_predict(estimator, X)), range(len(self.call_names))
        if calls.shape != (len(X),) or not np.isin(calls, allowed).all():
            raise ValueError(
                f"predict() must return {' or '.join(map(str, allowed))} for each of {len(X)} "
                f"samples; it returned shape {calls.shape}, like {a_few(calls.ravel()[:3])}."
            )
        return calls.astype(int)

    def outputs(self, estimator: Any, X: Array, cutoff: float) -> Outputs:
        """Ask a fitted estimator about new samples, and check what it says."""
        calls, probabilities = self._calls(estimator, X), None
        if hasattr(estimator, "predict_proba"):
            probabilities = self._probabilities(estimator, _finite(estimator.predict_proba(X), X))
        if hasattr(estimator, "decision_function"):
            scores = self._scores(estimator, _finite(estimator.decision_function(X), X))
        else:
            scores = self._certainty(calls) if probabilities is None else probabilities
        return Outputs(calls, scores, probabilities)

    def _scores(self, estimator: Any, decisions: Array) -> Array:
        raise NotImplementedError

    def _probabilities(self, estimator: Any, by_class: Array) -> Array:
        raise NotImplementedError

    def _certainty(self, calls: Array) -> Array:
        """Scores for an estimator that gives only calls."""
        raise NotImplementedError


class TwoClasses(_Classes, frozen=True, tag="two_classes"):
    """Cases against controls. `y` is 1 for a case and 0 for a control."""

    case: str = "case"
    control: str = "control"

    title: ClassVar[str] = "two classes"
    setting_keys: ClassVar[tuple[str, ...]] = ("case", "control")
    default_metrics: ClassVar[tuple[str, ...]] = (
        "youden", "accuracy", "sensitivity", "specificity", "auc",
    )  # fmt: skip

    @property
    def call_names(self) -> tuple[str, ...]:
        return self.control, self.case

    @property
    def subject(self) -> str:
        return f"{self.case} against {self.control}"

    @property
    def settings(self) -> dict[str, Any]:
        """The keys of studies.yaml that read it from the columns of `truth`."""
        return {"case": self.case, "control": self.control}

    def __str__(self) -> str:
        return f"Case {self.case!r}, control {self.control!r}"

    def counts(self, y: Array) -> dict[str, int]:
        return {"cases": int(y.sum()), "controls": int(len(y) - y.sum())}

    def shortfall(self, y: Array, minimum: int) -> str:
        """Why a study whose `training_size` is under `minimum` cannot be trained on."""
        cases, controls = self.counts(y).values()
        return (
            f"it has {counted(cases, 'case')} and {counted(controls, 'control')}, and training "
            f"needs {minimum} of each"
        )

    def suits(self, part: Any) -> bool:
        """Whether an estimator or a transformer can be fitted to this outcome."""
        return not predicts_risk(part)

    def _scores(self, estimator: Any, decisions: Array) -> Array:
        if decisions.ndim != 1:
            raise ValueError("decision_function() must give one score for each sample.")
        return decisions

    def _probabilities(self, estimator: Any, by_class: Array) -> Array:
        return by_class[:, 1]

    def _certainty(self, calls: Array) -> Array:
        return calls.astype(np.float64)


class SeveralClasses(_Classes, frozen=True, tag="several_classes"):
    """Three or more classes, such as subtypes. `y` is a sample's position in `classes`.

    A study may lack some of the classes.
    """

    classes: tuple[str, ...]

    title: ClassVar[str] = "several classes"
    setting_keys: ClassVar[tuple[str, ...]] = ("classes",)
    default_metrics: ClassVar[tuple[str, ...]] = ("balanced_accuracy", "accuracy", "youden", "auc")

    @property
    def call_names(self) -> tuple[str, ...]:
        return self.classes

    @property
    def subject(self) -> str:
        return listed(self.classes)

    @property
    def settings(self) -> dict[str, Any]:
        return {"classes": list(self.classes)}

    def __str__(self) -> str:
        return f"Classes {a_few(self.classes, 20)}"

    def shortfall(self, y: Array, minimum: int) -> str:
        return f"training needs two classes of {minimum} samples or more"

    def suits(self, part: Any) -> bool:
        return not predicts_risk(part) and most_classes(part) > 2

    def _scores(self, estimator: Any, decisions: Array) -> Array:
        if decisions.ndim == 1:  # it was trained on two of the classes
            decisions = np.column_stack([-decisions, decisions])
        return self._probabilities(estimator, decisions)

    def _probabilities(self, estimator: Any, by_class: Array) -> Array:
        """A column for every class. One that training lacked gets zeros, which rank no sample."""
        known = np.asarray(getattr(estimator, "classes_", range(len(self.classes))), int)
        if by_class.shape[1:] != known.shape:
            raise ValueError(
                "With several classes, decision_function() and predict_proba() must give a column "
                "for each of `classes_`."
            )
        complete = np.zeros((len(by_class), len(self.classes)))
        complete[:, known] = by_class
        return complete

    def _certainty(self, calls: Array) -> Array:
        return np.asarray(np.eye(len(self.classes))[calls])


class Survival(_Outcome, frozen=True, tag="survival"):
    """The time to an event, which may be censored. `y` comes from `survival_labels`.

    An estimator's `predict` gives a risk score. A sample is called high risk if its score is above
    the median score of the training samples.
    """

    title: ClassVar[str] = "survival"
    setting_keys: ClassVar[tuple[str, ...]] = ("time", "event", "event_value")
    order_metric: ClassVar[str] = "c_index"
    subject: ClassVar[str] = "risk of an event"
    stratum_names: ClassVar[tuple[str, ...]] = ("censored", "event")
    default_metrics: ClassVar[tuple[str, ...]] = ("c_index", "log_hazard_ratio")
    needs_cutoff: ClassVar[bool] = True

    @property
    def call_names(self) -> tuple[str, ...]:
        return "low risk", "high risk"

    @property
    def settings(self) -> dict[str, Any]:
        return {"time": "time", "event": "event"}

    def __str__(self) -> str:
        return "Time to an event"

    def truth(self, y: Array) -> dict[str, Array]:
        return {"event": y["event"], "time": y["time"]}

    def accepts(self, y: Array) -> bool:
        return bool(y.dtype == SURVIVAL_DTYPE)

    def strata(self, y: Array) -> Array:
        return y["event"].astype(np.int64)

    def counts(self, y: Array) -> dict[str, int]:
        return {"events": int(y["event"].sum()), "censored": int((~y["event"]).sum())}

    def training_size(self, y: Array) -> int:
        return int(y["event"].sum())

    def shortfall(self, y: Array, minimum: int) -> str:
        return f"it has {counted(self.training_size(y), 'event')}, and training needs {minimum}"

    def suits(self, part: Any) -> bool:
        return predicts_risk(part) or most_classes(part) == np.inf

    def outputs(self, estimator: Any, X: Array, cutoff: float) -> Outputs:
        risks = _risks(estimator, X) - cutoff
        return Outputs(self.calls(risks), risks)


Outcome: TypeAlias = TwoClasses | SeveralClasses | Survival
OUTCOME_KINDS = ("two_classes", "several_classes", "survival")
OUTCOME_KEYS = tuple(kind.setting_keys for kind in (TwoClasses, SeveralClasses, Survival))


def check_kinds(kinds: Sequence[str]) -> None:
    for kind in set(kinds) - set(OUTCOME_KINDS):
        raise unknown("outcome", kind, OUTCOME_KINDS)


def outcome_of(labels: Sequence[Array]) -> Outcome:
    """The outcome that some studies' labels imply, with numbers for names."""
    if any(y.dtype == SURVIVAL_DTYPE for y in labels):
        return Survival()
    n_classes = 1 + max(int(y.max()) for y in labels)
    return SeveralClasses(tuple(map(str, range(n_classes)))) if n_classes > 2 else TwoClasses()


def _predict(estimator: Any, X: Array) -> Any:
    """A plugin may overwrite X, which it is asked about again."""
    return estimator.predict(X if is_all_ours(estimator) else X.copy())


def _risks(estimator: Any, X: Array) -> Array:
    risks = _finite(_predict(estimator, X), X)
    if risks.ndim != 1:
        raise ValueError("predict() must give one risk score for each sample.")
    return risks


def _finite(answers: ArrayLike, X: Array) -> Array:
    values = np.asarray(answers, np.float64)
    if values.shape[:1] != (len(X),) or not np.isfinite(values).all():
        raise ValueError(f"A model must give finite scores for each of {len(X)} samples.")
    return values
