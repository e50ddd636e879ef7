"""The built-in metrics. With several classes, each is over the classes that the test study has."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..methods.base import Array
from .core.metric import Credits, Metric, metric
from .core.predictions import Predictions
from .stats import choice_metrics, survival
from .stats.sampling import interval_of

_TWO = ("two_classes",)
_CLASSES = ("two_classes", "several_classes")
_SURVIVAL = ("survival",)


def _mean(values: Array) -> float:
    return float(values.mean()) if len(values) else np.nan


def _recall(p: Predictions, label: int) -> float:
    return _mean(p.calls[p.labels == label] == label)


def _recalls(p: Predictions) -> list[float]:
    """Each class's share of right calls. One class alone says nothing of telling them apart."""
    present = np.unique(p.labels)
    return [_recall(p, label) for label in present] if len(present) > 1 else [np.nan] * 2


def _recall_credits(class_weights: Callable[[Array], Array]) -> Callable[[Predictions], Credits]:
    """The credits of a weighted sum of recalls. The weights come from the classes' sizes."""

    def credits(p: Predictions) -> Credits:
        weights = class_weights(np.bincount(p.labels, minlength=2))
        return right_calls(p, p.labels, weights)

    return credits


def right_calls(p: Predictions, strata: Array, weights: Array) -> Credits:
    """The credits of a weighted sum of each stratum's share of right calls."""
    is_right = np.asarray(p.calls == p.labels, float)
    return Credits(is_right, strata, weights, widest_gap=1, ddof=0, kind="shares")


@metric(
    about="the share of cases that are called cases",
    range=(0, 1),
    outcomes=_TWO,
    credits=_recall_credits(lambda sizes: np.array([0, 1])),
)
def sensitivity(p: Predictions) -> float:
    return _recall(p, 1)


@metric(
    about="the share of controls that are called controls",
    range=(0, 1),
    outcomes=_TWO,
    credits=_recall_credits(lambda sizes: np.array([1, 0])),
)
def specificity(p: Predictions) -> float:
    return _recall(p, 0)


@metric(
    title="Youden",
    about="sensitivity + specificity − 1, or balanced accuracy rescaled likewise: 0 is guessing, "
    "and 1 is every call right",
    range=(-1, 1),
    outcomes=_CLASSES,
    chance=lambda p: 0.0,
    credits=_recall_credits(lambda sizes: (sizes > 0) / max(int(np.count_nonzero(sizes)) - 1, 1)),
)
def youden(p: Predictions) -> float:
    recalls = _recalls(p)
    return (sum(recalls) - 1) / (len(recalls) - 1)


@metric(
    about="each class's share of right calls, averaged over the classes",
    range=(0, 1),
    outcomes=_CLASSES,
    chance=lambda p: 1 / len(np.unique(p.labels)),
    credits=_recall_credits(lambda sizes: (sizes > 0) / np.count_nonzero(sizes)),
)
def balanced_accuracy(p: Predictions) -> float:
    return float(np.mean(_recalls(p)))


@metric(
    about="the share of right calls, which always naming the commonest class can make high",
    range=(0, 1),
    outcomes=_CLASSES,
    chance=lambda p: np.bincount(p.labels).max() / len(p.labels),
    credits=lambda p: right_calls(p, np.zeros(len(p.labels), int), np.ones(1)),
)
def accuracy(p: Predictions) -> float:
    return _mean(p.calls == p.labels)


def placements(is_case: Array, scores: Array) -> Array:
    """For each sample, the share of the other class that it is rightly ordered against."""
    shares = np.empty(len(scores))
    for side, sign in ((is_case, 1), (~is_case, -1)):
        mine, others = sign * scores[side], np.sort(sign * scores[~side])
        beaten = np.searchsorted(others, mine, "left") + np.searchsorted(others, mine, "right")
        shares[side] = beaten / (2 * len(others)) if len(others) else np.nan
    return shares


def _each_against_the_rest(p: Predictions) -> Iterator[tuple[Array, Array]]:
    """For each class that has scores: which samples are its own, and every sample's placement."""
    columns = {1: p.scores} if p.scores.ndim == 1 else {c: p.scores[:, c] for c in set(p.labels)}
    for label, scores in columns.items():
        yield p.labels == label, placements(p.labels == label, scores)


def _auc_credits(p: Predictions) -> Credits:
    """DeLong's: each sample's placement, as a share of its own class or of the rest."""
    sizes, parts = np.bincount(p.labels), []
    for is_case, shares in _each_against_the_rest(p):
        parts.append(shares * np.where(is_case, 1, sizes[p.labels] / max((~is_case).sum(), 1)))
    widest_gap = 0.5 if len(parts) == 1 else 1 / len(parts)
    # The smallest class limits the precision, but less so as one of many.
    size = min(p.n_patients(p.labels == label) for label in set(p.labels)) / (2 * widest_gap) ** 2
    return Credits(np.mean(parts, axis=0), p.labels, np.ones(len(sizes)), widest_gap, size=size)


@metric(
    title="AUC",
    about="how often a case scores above a control, whatever the cut-off: 0.5 is guessing. With "
    "several classes, the mean of each against the rest",
    range=(0, 1),
    needs="scores",
    outcomes=_CLASSES,
    chance=lambda p: 0.5,
    credits=_auc_credits,
    scale="logit",
)
def auc(p: Predictions) -> float:
    return float(np.mean([_mean(shares[is_case]) for is_case, shares in _each_against_the_rest(p)]))


def _mean_loss(loss: Callable[[Array, Array], Array], **facts: Any) -> Metric:
    """A loss of probabilities, in which each class is as common as they assume it to be.

    `loss` takes (samples, classes) probabilities and a mask of the true classes.
    """

    def credits(p: Predictions) -> Credits:
        given = np.asarray(p.probabilities)
        by_class = np.column_stack([1 - given, given]) if given.ndim == 1 else given
        losses = loss(by_class, np.eye(by_class.shape[1], dtype=bool)[p.labels])
        shares = p.assumed_shares * (np.bincount(p.labels, minlength=by_class.shape[1]) > 0)
        return Credits(losses, p.labels, shares / shares.sum(), widest_gap=0, kind="losses")

    def mean(p: Predictions) -> float:
        losses, labels, shares, *_ = credits(p)
        weights = shares[labels] / np.bincount(labels)[labels]
        return float(weights @ losses) if np.ptp(labels) else np.nan

    def guessing(p: Predictions) -> float:
        shares = p.assumed_shares
        return float(
            shares @ loss(np.tile(shares, (len(shares), 1)), np.eye(len(shares), dtype=bool))
        )

    return Metric(
        mean,
        lower_is_better=True,
        needs="probabilities",
        outcomes=_CLASSES,
        chance=guessing,
        credits=credits,
        **facts,
    )


brier = _mean_loss(
    lambda by_class, is_true: ((by_class - is_true) ** 2).sum(axis=1) / 2,
    title="Brier score",
    about="the squared error of the probabilities, with the classes as common as those assume: 0 "
    "is perfect, and with two equal classes 0.25 is guessing",
    range=(0, 1),
)
log_loss = _mean_loss(
    lambda by_class, is_true: -np.log(by_class[is_true].clip(np.finfo(float).eps)),
    about="minus the log of the true class's probability, with the classes weighted as for the "
    "Brier score: 0 is perfect, and with two equal classes 0.69 is guessing",
    range=(0, np.inf),
)


def concordance_credits(p: Predictions, found: survival.Concordance, events: Array) -> Credits:
    """`events` marks the samples whose events count."""
    everyone, size = np.zeros(len(events), int), p.n_patients(events)
    return Credits(len(events) * found.influence, everyone, np.ones(1), 0.5, ddof=0, size=size)


def coefficient_credits(error: float, influence: Array) -> Credits:
    """Those of a regression coefficient, scaled to give the model's own standard error."""
    influence = influence - influence.mean()
    values = len(influence) * error * influence / (np.linalg.norm(influence) or np.nan)
    return Credits(values, np.zeros(len(values), int), np.ones(1), widest_gap=0, ddof=0)


def follow_up(p: Predictions) -> tuple[Array, Array, Array]:
    """The arguments of the functions of survival."""
    return p.labels["event"], p.labels["time"], p.scores


@metric(
    title="C index",
    about="Harrell's C, or how often the patient with the higher score has the earlier event: 0.5 "
    "is guessing",
    range=(0, 1),
    needs="scores",
    outcomes=_SURVIVAL,
    chance=lambda p: 0.5,
    credits=lambda p: concordance_credits(
        p, survival.concordance(*follow_up(p)), p.labels["event"]
    ),
    scale="logit",
)
def c_index(p: Predictions) -> float:
    return survival.concordance(*follow_up(p)).c_index


def _hazard_ratio_credits(p: Predictions) -> Credits:
    log_ratio, error = survival.hazard_ratio(*follow_up(p))
    return coefficient_credits(error, survival.hazard_ratio_influence(*follow_up(p), log_ratio))


def _hazard_ratio_columns(p: Predictions) -> dict[str, float]:
    """The hazard ratio for one standard deviation of the score, with its 95% interval."""
    ratios = np.exp(interval_of(log_hazard_ratio, p)).tolist()
    return dict(zip(("hazard_ratio", "hazard_ratio_low", "hazard_ratio_high"), ratios, strict=True))


@metric(
    about="the log of the hazard ratio for one standard deviation of the score: 0 is guessing",
    needs="scores",
    outcomes=_SURVIVAL,
    chance=lambda p: 0.0,
    credits=_hazard_ratio_credits,
    columns=_hazard_ratio_columns,
)
def log_hazard_ratio(p: Predictions) -> float:
    return survival.hazard_ratio(*follow_up(p)).log_ratio


def _gene_count(entry: str, true: bool, about: str) -> Metric:
    """Counts the true or the false genes in one of the lists that a model records."""

    def count(p: Predictions) -> float:
        if (genes := getattr(p.choices, entry)) is None:
            return np.nan
        truth = set(p.true_genes or ())
        return sum((gene in truth) == true for gene in genes)

    return Metric(count, about=about, lower_is_better=not true, range=(0, np.inf), needs="genes")


true_genes = _gene_count("genes", True, "the model's genes that truly carry the outcome")
false_genes = _gene_count("genes", False, "the model's genes that do not carry the outcome")
true_significant = _gene_count("significant", True, "the true genes that pass a selector's test")
false_significant = _gene_count("significant", False, "the false genes that pass a selector's test")
pair_score, pair_score_drop = choice_metrics.pair_score, choice_metrics.pair_score_drop
robustness = choice_metrics.robustness

BUILT_IN = {name: value for name, value in globals().items() if isinstance(value, Metric)}
