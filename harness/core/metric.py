"""A metric: a function of one test study's predictions, and what is known about it."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from ...methods.base import Array
from ..errors import UserError, unknown
from .outcome import OUTCOME_KINDS, Outcome, check_kinds
from .predictions import Predictions

Need = Literal["calls", "scores", "probabilities", "genes", "votes"]


class Credits(NamedTuple):
    """Each sample's part in a metric. The metric moves as Σ weight × (a stratum's mean credit)."""

    values: Array
    strata: Array  # numbered from 0
    weights: Array  # one for each stratum
    widest_gap: float  # between two methods' credits for a sample; 0 if there is no bound
    ddof: int = 1  # a stratum's variance divides by its patients less this
    kind: Literal["shares", "losses", "other"] = "other"  # credits of 0 or 1, or amounts from 0 up
    size: float | None = None  # the patients that limit its precision, if not all of them


@dataclass(frozen=True)
class Metric:
    """A measure of one test study's `Predictions`. It is NaN where it is undefined, never 0.

    A plain function serves as a metric too. Decorate it with `metric` to say more about it.

    Parameters
    ----------
    function : callable from Predictions to float
    title, about : str
        Its name in tables, and one line that explains it.
    lower_is_better : bool
    range : (float, float)
        The values that it can take. Intervals are cut to it.
    scale : {"plain", "logit"}
        That of its intervals, and of its pooling over studies. The logit is for a range of 0 to 1.
    needs : {"calls", "scores", "probabilities", "genes", "votes"}
        It is undefined for a method that does not give this.
    outcomes : list of {"two_classes", "several_classes", "survival"}
    chance : callable from Predictions to float, optional
        What guessing would score in this study.
    credits : callable from Predictions to Credits, optional
        Gives its sampling error by formula. Without it, a bootstrap does.
    columns : callable from Predictions to dict, optional
        Further columns of results.csv, which are not averaged.
    bootstraps : int
        Refit each model on this many bootstrap samples, and put into `details["chosen_again"]` the
        share of them that choose each of its pairs or genes.

    Examples
    --------
    >>> @metric(lower_is_better=True, range=(0, 1))
    ... def error_rate(predictions):
    ...     return (predictions.calls != predictions.labels).mean()
    >>> error_rate(Predictions(*np.array([[0, 1], [0, 0], [0, 0]])))
    0.5
    """

    function: Callable[[Predictions], float]
    title: str = ""
    about: str = ""
    lower_is_better: bool = False
    range: tuple[float, float] = (-np.inf, np.inf)
    needs: Need = "calls"
    outcomes: Sequence[str] = OUTCOME_KINDS
    chance: Callable[[Predictions], float] | None = None
    credits: Callable[[Predictions], Credits] | None = None
    columns: Callable[[Predictions], dict[str, float]] | None = None
    bootstraps: int = 0
    scale: Literal["plain", "logit"] = "plain"

    def __post_init__(self) -> None:
        if self.needs not in get_args(Need):
            raise unknown("need of a metric:", self.needs, get_args(Need))
        if self.scale != "plain" and (self.scale, *self.range) != ("logit", 0, 1):
            raise UserError('A metric\'s scale is "plain", or "logit" with range=(0, 1).')
        check_kinds(self.outcomes)

    def __call__(self, predictions: Predictions) -> float:
        lacks = {
            "calls": not predictions.has_cutoff,
            "probabilities": predictions.probabilities is None,
            "genes": predictions.true_genes is None,
            "votes": predictions.votes is None,
        }
        return np.nan if lacks.get(self.needs) else float(self.function(predictions))

    @property
    def sign(self) -> int:
        """Times this, higher is better."""
        return -1 if self.lower_is_better else 1

    def is_better(self, interval: Sequence[float], than: float) -> bool:
        """Whether a value and its limits all lie on the good side of a number."""
        return all(self.sign * (each - than) > 0 for each in interval)

    def suits(self, outcome: Outcome) -> bool:
        return outcome.kind in self.outcomes


def metric(**facts: Any) -> Callable[[Callable[[Predictions], float]], Metric]:
    """Make a function a `Metric`. The keywords are that class's."""
    return partial(Metric, **facts)


def bootstraps_for(evaluators: Iterable[Any]) -> int:
    """How many bootstrap refits of each model these evaluators need."""
    return max((each.bootstraps for each in evaluators if isinstance(each, Metric)), default=0)


def _takes_one_argument(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        return False
    except ValueError:  # It does not say, as some compiled functions do not.
        pass
    return True


def as_metric(name: str, given: Any) -> Metric:
    """A Metric with a title, from a Metric or a function. Either may be inside a `partial`."""
    if isinstance(given, partial) and isinstance(given.func, Metric):
        function = partial(given.func.function, *given.args, **given.keywords)
        given = replace(given.func, function=function)
    if not (callable(given) and _takes_one_argument(given)):
        raise UserError(
            f"Evaluator {name} must be a function of one Predictions (in a config, with "
            "`_partial_: true`), or an object with analyse(results)."
        )
    known = given if isinstance(given, Metric) else Metric(given)
    return replace(known, title=known.title or name.replace("_", " "))
