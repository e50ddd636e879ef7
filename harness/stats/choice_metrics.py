"""Metrics of what a model chose: whether its pairs hold in a new study, and in a bootstrap."""

import numpy as np

from ...methods.base import Array
from ...methods.pairs.voting import study_scores
from ..core.metric import Metric, metric
from ..core.predictions import Predictions
from ..errors import UserError

_MOST_BOOTSTRAPS = 10_000


def left_out_pair_scores(p: Predictions) -> Array:
    """The score of each of a model's pairs in the test study. NaN if that study lacks a class."""
    if p.votes is None or np.ptp(p.labels) == 0:
        return np.full(len(p.choices.pairs), np.nan)
    return np.asarray(study_scores([(p.votes[p.labels == 0], p.votes[p.labels == 1])])[0])


@metric(
    about="how much more often a chosen pair is in the case's order in cases than in controls, in "
    "the left-out study: the mean over the model's pairs",
    range=(-1, 1),
    needs="votes",
    outcomes=("two_classes",),
    chance=lambda p: 0.0,
)
def pair_score(p: Predictions) -> float:
    return float(left_out_pair_scores(p).mean())


@metric(
    about="how far the chosen pairs' mean score falls from training to the left-out study",
    lower_is_better=True,
    range=(-2, 2),
    needs="votes",
    outcomes=("two_classes",),
)
def pair_score_drop(p: Predictions) -> float:
    in_training = list(p.choices.study_scores.values())
    return float(np.mean(in_training)) - pair_score(p) if in_training else np.nan


def robustness(bootstraps: int = 50) -> Metric:
    """Make the metric that asks how much of a model survives a resampling of its training data.

    It is the share of the model's pairs, or else its genes, that a bootstrap sample chooses again.
    Each model that makes such a choice is fitted `bootstraps` more times.
    """
    if type(bootstraps) is not int or not 1 <= bootstraps <= _MOST_BOOTSTRAPS:
        raise UserError(f"bootstraps is a whole number from 1 to {_MOST_BOOTSTRAPS:,}.")
    return Metric(
        lambda p: float(np.mean(p.choices.chosen_again or np.nan)),
        about="the share of a model's pairs, or else its genes, that a bootstrap sample of its "
        "training studies chooses again",
        range=(0, 1),
        bootstraps=bootstraps,
    )
