"""Whether a signature did in new studies what its training promised."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..core.outcome import SeveralClasses, Survival, TwoClasses
from ..stats.intervals import Interval, difference
from .cutoff_check import MARGIN, failing_studies
from .performance import Performance
from .record import SignatureRecord

State = Literal["held", "did not hold", "not shown"]

# The measures of each aspect. The first must also beat guessing.
_ASPECTS: dict[type, dict[str, tuple[str, ...]]] = {
    TwoClasses: {
        "ranking": ("auc",),
        "cut-off": ("youden", "sensitivity", "specificity"),
        "probabilities": ("brier", "calibration_shift", "calibration_slope"),
    },
    SeveralClasses: {
        "ranking": ("auc",),
        "cut-off": ("balanced_accuracy",),
        "probabilities": ("brier",),
    },
    Survival: {"ranking": ("c_index",), "cut-off": ("log_group_hazard_ratio",)},
}
_IDEALS = {"calibration_shift": Interval(0, 0, 0), "calibration_slope": Interval(1, 1, 1)}
# A smaller loss does not matter, however significant it is. The other measures have `MARGIN`.
_MARGINS = {
    "youden": 2 * MARGIN,
    "brier": 0.02,  # at equal classes, and less in proportion where guessing scores less
    "calibration_shift": 0.5,
    "calibration_slope": 0.3,
    "log_group_hazard_ratio": 0.2,
}


class Check(NamedTuple):
    measure: str
    found: Interval  # the mean over the studies at hand
    promised: Interval  # NaN if training recorded none
    falls_short: bool
    is_doubtful: bool  # twice the margin short, significantly or not

    @property
    def is_too_cautious(self) -> bool:
        """A slope over 1 is no failure, since the probabilities allow for a shift by design."""
        return self.measure == "calibration_slope" and self.found.low > 1

    @property
    def is_against_ideal(self) -> bool:
        return self.measure in _IDEALS


class Aspect(NamedTuple):
    """The ranking, the cut-off or the probabilities."""

    name: str
    checks: Sequence[Check]
    beats_guessing: bool
    failing_studies: Sequence[str] = ()

    @property
    def state(self) -> State:
        if self.failing_studies or any(check.falls_short for check in self.checks):
            return "did not hold"
        return "held" if self.beats_guessing and not self.checks[0].is_doubtful else "not shown"


def promises_of(held_out: Performance) -> dict[str, tuple[float, float, float]]:
    """What a signature records of its held-out performance: each mean with its limits."""
    names = (name for names in _ASPECTS[type(held_out.outcome)].values() for name in names)
    means = {n: held_out.interval(n) for n in names if n in held_out.measures and n not in _IDEALS}
    return {
        name: (float(value), float(low), float(high))
        for name, (value, low, high) in means.items()
        if np.isfinite(value + low + high)
    }


def aspects(signature: SignatureRecord, performance: Performance) -> list[Aspect]:
    """Those that the signature has. One without a calibration has no probabilities."""
    promised = {name: Interval(*each) for name, each in signature.promises.items()} | _IDEALS
    if performance.prevalence != signature.prevalence:
        promised.pop("brier", None)  # It depends on the prevalence.
    failing = {
        "ranking": performance.reversed_studies,
        "cut-off": failing_studies(performance, signature.cutoff),
    }
    return [
        Aspect(
            name,
            list(_checks(performance, measures, promised)),
            performance.beats_guessing(measures[0]),
            failing.get(name, ()),
        )
        for name, measures in _ASPECTS[type(signature.outcome)].items()
        if measures[0] in performance.measures
    ]


def _checks(
    performance: Performance, measures: Sequence[str], promised: Mapping[str, Interval]
) -> Iterator[Check]:
    for name in (name for name in measures if performance.rows(name)):
        found, metric = performance.interval(name), performance.measures[name]
        gain = difference(found, promise := promised.get(name, Interval()))
        # A shift is a fault either way round.
        sign = -np.sign(gain.value) if name == "calibration_shift" else metric.sign
        margin = _MARGINS.get(name, MARGIN)
        margin *= min(performance.chance(name) / 0.25, 1) if name == "brier" else 1
        is_loss = all(sign * each < 0 for each in gain) and abs(gain.value) > margin
        is_worse_than_guessing = all(sign * (each - performance.chance(name)) < 0 for each in found)
        yield Check(
            name, found, promise, is_loss or is_worse_than_guessing, -sign * gain.value > 2 * margin
        )
