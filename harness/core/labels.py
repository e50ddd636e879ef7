"""The `y` of a study: class numbers, or events and times."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...methods.base import Array
from ..errors import UserError, a_few

DAYS_IN = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
SURVIVAL_DTYPE = np.dtype([("event", bool), ("time", np.float64)])


class _WithIds(np.ndarray[Any, Any]):
    """Labels that were made from Series, so that they can be joined to samples as those would."""

    ids: pd.Index | None = None  # A slice or a copy has none.


def survival_labels(event: ArrayLike, time: ArrayLike) -> Array:
    """The `y` of a survival study, as scikit-survival's estimators expect it.

    Examples
    --------
    >>> survival_labels(event=[1, 0], time=[14.5, 60])["event"].tolist()
    [True, False]
    """
    events, times = np.asarray(event), np.asarray(time, np.float64)
    ids = [each.index for each in (event, time) if isinstance(each, pd.Series)]
    if events.shape != times.shape or not all(each.equals(ids[0]) for each in ids):
        raise UserError("Each time needs an event, and both must list the samples in one order.")
    if len(others := events[~np.isin(events, (0, 1))]):
        raise UserError(
            "Each time needs an event that is the number 1 (it happened) or 0 (censored), not "
            f"{a_few(dict.fromkeys(map(str, others)), 3)}. The event comes first."
        )
    if not (np.isfinite(times) & (times >= 0)).all():
        raise UserError("Survival times must be numbers from 0.")
    labels = np.empty(events.shape, SURVIVAL_DTYPE)
    labels["event"], labels["time"] = events, times
    if ids:
        labels = labels.view(_WithIds)
        labels.ids = ids[0]
    return labels


def as_labels(y: ArrayLike) -> Array:
    """A new array of class numbers, or of events and times."""
    labels = np.asarray(y)
    if fields := labels.dtype.names:
        if len(fields) != 2:
            raise UserError("A survival label has two fields: the event, then the time.")
        return survival_labels(labels[fields[0]], labels[fields[1]])
    if not np.isin(labels, np.arange(1000)).all():
        raise UserError(
            "Labels must be 1 (case) and 0 (control), or 0, 1, 2, ... for several classes, not "
            f"{a_few(sorted(set(map(str, labels.ravel()))))}."
        )
    return labels.astype(np.int64)
