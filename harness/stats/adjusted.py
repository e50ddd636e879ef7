"""A score's odds or hazard ratio in one study, adjusted for that study's clinical covariates."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..core.clinical_rule import term_values, terms_of
from ..core.metric import Credits, Metric
from ..core.predictions import Predictions
from ..metrics import coefficient_credits
from .evidence import Row
from .intervals import p_of_interval
from .regression import Coefficient, cox_coefficient, logistic_coefficient

POOLED = "pooled"  # in place of a study's name
ADJUSTED_COLUMNS = ["test", "estimate", "low", "high", "p", "se", "n", "adjusted_for", "tau2", "i2"]
_LEAST_KNOWN, _LEAST_UNUSUAL = 0.8, 5


class Adjustment(NamedTuple):
    """What a study can be adjusted for."""

    columns: list[str]
    rows: Array  # a mask of the samples that have them all
    has_all: bool  # whether it knows every covariate, though some may hardly vary


def adjustment(covariates: pd.DataFrame) -> Adjustment:
    """A covariate counts if it is known for 80% of the samples, and five or more of them differ
    from its commonest value. Gaps are not filled: genes could then stand in for the covariate."""
    known = covariates.loc[:, covariates.notna().mean() >= _LEAST_KNOWN]
    columns = [
        str(name)
        for name, column in known.items()
        if column.count() - column.value_counts().max() >= _LEAST_UNUSUAL
    ]
    rows = known[columns].notna().all(axis=1).to_numpy()
    return Adjustment(columns, rows, known.shape == covariates.shape)


def adjusted_table(rows: Iterable[Row], adjustments: Mapping[str, Adjustment]) -> pd.DataFrame:
    """Of one score. `n` counts a study's samples, and in the pooled row the studies."""
    found = []
    for row in rows:
        limits = row.estimate, row.low, row.high
        if row.over == "study":
            columns, is_whole, _ = adjustments[row.test]
            facts = row.se, int(is_whole.sum()), "; ".join(columns), np.nan, np.nan
            found.append((row.test, *limits, p_of_interval(*limits), *facts))
        elif row.over == "studies":
            facts = np.nan, row.n, "", row.tau2, row.i2
            found.append((POOLED, *limits, p_of_interval(*limits, row.n - 1), *facts))
    return pd.DataFrame(found, columns=ADJUSTED_COLUMNS)


def _coefficients(p: Predictions) -> list[Coefficient]:
    """One, or with several classes one for each class's score against the other classes."""
    if p.covariates is None or not (found := adjustment(p.covariates)).columns:
        return [Coefficient()]
    known, y = p.covariates.loc[found.rows, found.columns], p.labels[found.rows]
    others, fits = term_values(terms_of(known), known), []
    # The SD of a score that includes the covariates would magnify the genes' effect.
    given = p.scores if p.gene_scores is None else p.gene_scores
    scores = {1: given} if given.ndim == 1 else {c: given[:, c] for c in np.unique(y)}
    for label, own in scores.items():
        if not (np.isfinite(own).all() and np.ptp(own) and len(y) > others.shape[1] + 2):
            return [Coefficient()]
        x = (own / own.std(ddof=1))[found.rows]
        fit = (
            cox_coefficient(y["event"], y["time"], x, others)
            if y.dtype.names
            else _log_odds_ratio(y == label, x, others)
        )
        influence = np.zeros(len(own))
        influence[found.rows] = fit.influence if len(fit.influence) else np.nan
        fits.append(fit._replace(influence=influence))
    return fits or [Coefficient()]


def _log_odds_ratio(is_case: Array, x: Array, others: Array) -> Coefficient:
    """Where the classes separate it is Firth's (1993), or the best studies would drop out."""
    if is_case.all() or not is_case.any():
        return Coefficient()
    others = np.column_stack([np.ones(len(x)), others])
    fit = logistic_coefficient(is_case, x, others)
    return logistic_coefficient(is_case, x, others, by_firth=True) if np.isnan(fit.value) else fit


def _credits(p: Predictions) -> Credits:
    each = [coefficient_credits(fit.error, fit.influence) for fit in _coefficients(p)]
    return each[0]._replace(values=np.mean([credits.values for credits in each], axis=0))


log_adjusted_ratio = Metric(
    lambda p: float(np.mean([fit.value for fit in _coefficients(p)])),
    needs="scores",
    chance=lambda p: 0.0,
    credits=_credits,
)
