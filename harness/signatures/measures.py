"""What TRIPOD and REMARK ask of a locked model, beyond the metrics that compare methods."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from ...methods.base import Array
from .. import metrics
from ..core.metric import Credits, Metric
from ..core.outcome import Outcome, SeveralClasses, TwoClasses
from ..core.predictions import Predictions
from ..stats import survival
from ..stats.adjusted import log_adjusted_ratio
from ..stats.regression import Coefficient, logistic_coefficient

# Each is the exponential of the metric whose name has `log_` before it.
RATIOS = {
    "hazard_ratio": ("Hazard ratio", "for one standard deviation of the score: 1 is guessing"),
    "group_hazard_ratio": ("High against low risk", "the hazard ratio between the two risk groups"),
    "adjusted_ratio": (
        "Adjusted ratio",
        "the odds or hazard ratio for one standard deviation of the genes' score, adjusted within "
        "each study for the covariates that it has: 1 is no added value",
    ),
}


def measures_for(
    outcome: Outcome, horizon: float | None = None, has_covariates: bool = False
) -> dict[str, Metric]:
    """`horizon` is the time at which a survival model is judged, if there is one."""
    names = {
        TwoClasses: "youden sensitivity specificity auc ppv npv accuracy brier log_loss "
        "calibration_intercept calibration_shift calibration_slope",
        SeveralClasses: "balanced_accuracy youden auc accuracy brier log_loss",
    }.get(type(outcome), "c_index log_hazard_ratio log_group_hazard_ratio")
    chosen = {name: (metrics.BUILT_IN | _FURTHER)[name] for name in names.split()}
    if has_covariates:
        chosen["log_adjusted_ratio"] = log_adjusted_ratio
    return chosen if horizon is None else chosen | _at(horizon)


def _predictive_value(call: int, title: str, about: str) -> Metric:
    def share(p: Predictions) -> float:
        return float(np.mean(p.labels[p.calls == call] == call)) if call in p.calls else np.nan

    def credits(p: Predictions) -> Credits:
        return metrics.right_calls(p, p.calls, np.eye(2)[call])

    return Metric(share, title, about, range=(0, 1), credits=credits)


def _log_odds(p: Predictions) -> Array:
    tiny = np.finfo(float).eps
    return np.asarray(special.logit(np.clip(np.asarray(p.probabilities), tiny, 1 - tiny)))


def _intercept(p: Predictions) -> Coefficient:
    ones = np.ones(len(p.labels))
    return logistic_coefficient(p.labels, ones, np.empty((len(ones), 0)), _log_odds(p))


def _shift(p: Predictions) -> Coefficient:
    found = _intercept(p)
    expected = special.logit(p.labels.mean()) - special.logit(p.assumed_shares[1])
    return found._replace(value=found.value - expected)


def _slope(p: Predictions) -> Coefficient:
    return logistic_coefficient(p.labels, _log_odds(p), np.ones((len(p.labels), 1)))


def _calibration(fit: Callable[[Predictions], Coefficient], title: str, about: str) -> Metric:
    return Metric(
        lambda p: fit(p).value if np.ptp(p.labels) else np.nan,
        title,
        about,
        needs="probabilities",
        credits=lambda p: metrics.coefficient_credits(*fit(p)[1:]),
    )


def _group_ratio(p: Predictions) -> survival.HazardRatio:
    return survival.group_hazard_ratio(p.labels["event"], p.labels["time"], p.calls)


def _group_ratio_credits(p: Predictions) -> Credits:
    influence = survival.hazard_ratio_influence(p.labels["event"], p.labels["time"], p.calls, 0)
    return metrics.coefficient_credits(_group_ratio(p).se, influence)


def _at(horizon: float) -> dict[str, Metric]:
    def measure(find: Callable[..., survival.Concordance], title: str, about: str) -> Metric:
        def credits(p: Predictions) -> Credits:
            events = p.labels["event"] & (p.labels["time"] <= horizon)
            return metrics.concordance_credits(p, find(*metrics.follow_up(p), horizon), events)

        return replace(
            metrics.c_index,
            function=lambda p: find(*metrics.follow_up(p), horizon).c_index,
            title=title,
            about=about,
            credits=credits,
        )

    return {
        "uno_c": measure(
            survival.uno_concordance,
            "Uno's C",
            "the C index of events up to the horizon, weighted so that censoring does not bias it",
        ),
        "horizon_auc": measure(
            survival.auc_at,
            "AUC at the horizon",
            "how often a patient with the event by then scores above one who is free of it",
        ),
    }


_FURTHER = {
    "ppv": _predictive_value(1, "PPV", "the share of those called cases who are cases"),
    "npv": _predictive_value(0, "NPV", "the share of those called controls who are controls"),
    "calibration_intercept": _calibration(
        _intercept,
        "Calibration intercept",
        "what must be added to the log-odds as given: 0 is right, and above 0 they are too low",
    ),
    "calibration_shift": _calibration(
        _shift,
        "Calibration shift",
        "the intercept, less the part that is due to the study having another share of cases than "
        "the probabilities assume",
    ),
    "calibration_slope": _calibration(
        _slope,
        "Calibration slope",
        "1 is right; under 1 the probabilities are too extreme, and over 1 too cautious",
    ),
    "log_group_hazard_ratio": Metric(
        lambda p: _group_ratio(p).log_ratio, chance=lambda p: 0.0, credits=_group_ratio_credits
    ),
}
