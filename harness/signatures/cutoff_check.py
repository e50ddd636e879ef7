"""The studies in which a signature's scores are in good order, and yet its cut-off fails."""

import numpy as np
from scipy import special

from ..core.outcome import Survival, TwoClasses
from .performance import Performance
from .record import Cutoff

MARGIN = 0.05  # by which a rate or an AUC must fall short before that matters
_GOOD_ORDER = 0.75  # an AUC from which a poor Youden index is the cut-off's fault
_ONE_SIDED = 0.9  # the share of patients in one risk group
_RATES = ("sensitivity", "specificity")


def failing_studies(performance: Performance, cutoff: Cutoff | None) -> list[str]:
    """`cutoff` says what rate it was set for, if any."""
    return [test for test in performance.studies if _fails(performance, cutoff, test)]


def _fails(performance: Performance, cutoff: Cutoff | None, test: str) -> bool:
    outcome, calls = performance.outcome, performance.studies[test].calls
    order = performance.in_study(outcome.order_metric, test)
    if not order.low > 0.5:
        return False
    if isinstance(outcome, Survival):
        return bool(np.bincount(calls).max() > _ONE_SIDED * len(calls))
    # The classes' distance in SDs, if the scores were normal with this AUC.
    distance = np.sqrt(2) * special.ndtri(order.value)
    if cutoff is not None:
        (other,) = set(_RATES) - {cutoff.rate}
        attainable = special.ndtr(distance - special.ndtri(cutoff.wanted))
        floors = {str(cutoff.rate): cutoff.wanted - MARGIN, other: attainable / 2}
    else:
        attainable = 2 * special.ndtr(distance / 2) - 1
        youden = performance.in_study("youden", test).value
        if order.value >= _GOOD_ORDER and youden < attainable / 2:
            return True
        floors = dict.fromkeys(_RATES if isinstance(outcome, TwoClasses) else (), 0.5)
    return any(performance.in_study(rate, test).high < floor for rate, floor in floors.items())
