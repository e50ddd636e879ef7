"""How well the best of several methods does, if what judges it has no say in the choice."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from .evidence import Evidence, Row, StudyResults, Units

_CHOSEN = "chosen"


class FairChoice(NamedTuple):
    chosen: dict[Hashable, str]  # for each test study or replicate
    rows: list[Row]


def choose_on_the_others(evidence: Evidence, methods: Sequence[str]) -> FairChoice | None:
    """None with under two units. A tie goes to the earlier method, so do not sort them by merit."""
    if isinstance(evidence, Units):
        values = evidence.values[list(methods)].dropna()
    else:
        studies = {test: evidence.studies[test] for test in evidence.tests(*methods)}
        by_test = {t: {m: s.estimates[m].value for m in methods} for t, s in studies.items()}
        values = pd.DataFrame.from_dict(by_test, "index")
    if len(values) < 2:
        return None
    # Rounded, so that a tie is not decided by the order of a sum.
    merits = (evidence.metric.sign * (values.sum() - values)).round(12)
    chosen = dict(merits.idxmax(axis=1).items())
    if isinstance(evidence, Units):
        scores = pd.DataFrame({_CHOSEN: [values.at[unit, m] for unit, m in chosen.items()]})
        units = replace(evidence, values=scores)
        limits, error = units.interval(_CHOSEN), units.error(_CHOSEN)
        return FairChoice(chosen, [Row("replicates", "", *limits, len(scores), error)])
    picked = {test: _only(study, chosen[test]) for test, study in studies.items()}
    return FairChoice(chosen, replace(evidence, studies=picked).rows(_CHOSEN))


def _only(study: StudyResults, method: str) -> StudyResults:
    estimates = {_CHOSEN: study.estimates[method]}
    return replace(study, estimates=estimates, covariance=study.among([method]))
