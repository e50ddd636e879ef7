"""One unit for all the studies' times, and the time at which a survival model is judged."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import mode

import numpy as np

from ..core.collection import Preparation
from ..core.labels import DAYS_IN, survival_labels
from ..core.outcome import Survival
from ..errors import UserError
from .performance import Performance

_UNLIKE = 8  # Studies whose times differ by this factor are probably in different units.


def in_time(
    performance: Performance, preparation: Mapping[str, Preparation], horizon: float | None = None
) -> Performance:
    """With a horizon, and with its times in the studies' commonest unit if all the units are known.

    By default the horizon is the median of the studies' median times, to two digits. There is none
    if the units seem to differ.
    """
    if not isinstance(performance.outcome, Survival) or not performance.studies:
        return performance
    studies = dict(performance.studies)
    units = [preparation[name].time_unit for name in studies]
    unit = mode(units) if all(units) else ""
    for (name, p), own in zip(studies.items(), units, strict=True) if unit else ():
        times = p.labels["time"] * (DAYS_IN[own] / DAYS_IN[unit])
        studies[name] = replace(p, labels=survival_labels(p.labels["event"], times))
    medians = [np.median(p.labels["time"]) for p in studies.values()]
    is_mixed = not unit and (max(medians) > _UNLIKE * min(medians) or len({*units} - {""}) > 1)
    if is_mixed and horizon:
        raise UserError(
            "The studies' times seem to be in different units, so one horizon cannot serve them. "
            "State each study's `time_unit` in studies.yaml."
        )
    longest = max(p.labels["time"].max() for p in studies.values())
    if horizon and horizon >= longest:
        raise UserError(
            f"No patient is followed beyond a horizon of {horizon:g}: the longest time is "
            f"{f'{longest:.4g} {unit}'.strip()}."
        )
    usual = None if is_mixed else float(f"{np.median(medians):.2g}") or None
    return replace(performance, studies=studies, horizon=horizon or usual, time_unit=unit)
