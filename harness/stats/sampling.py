"""How much a metric would vary with other patients from the same test study."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...methods.base import Array
from ...methods.folds import each_samples_patient
from ..core.metric import Credits, Metric
from ..core.predictions import Predictions
from .intervals import Estimate, Interval, Part, over_samples

_BOOTSTRAPS = 300
_ROUNDING = 1e-20  # a variance under this is none


class Sampled(NamedTuple):
    """Some methods' results on the same patients."""

    estimates: Sequence[Estimate]
    covariance: Array
    # What a patient of each class in favour of one method would add to a difference's variance.
    # Without them, as Bonett and Price show, a small study in which two agree would have no error.
    one_more_patient: float


def sampled(
    metric: Metric, methods: Sequence[Sequence[Predictions]], values: Sequence[float]
) -> Sampled:
    """Each method has the predictions of one or more models, and its value is their mean.

    A patient counts once, however many samples they gave.
    """
    size, one_more_patient = float(methods[0][0].n_patients()), 0.0
    if metric.bootstraps:  # It varies with the training samples, of which these say nothing.
        covariance = np.full((len(methods),) * 2, np.nan)
    elif metric.credits is None:
        covariance = _by_bootstrap(metric, methods)
    else:
        each = [list(map(metric.credits, models)) for models in methods]
        means = np.transpose([np.mean([c.values for c in models], axis=0) for models in each])
        credits = each[0][0]._replace(values=means)
        covariance, by_method, one_more_patient = _by_formula(credits, methods[0][0].patients)
        if credits.kind != "other":
            estimates = [
                Estimate(*pair, credits.kind) for pair in zip(values, by_method, strict=True)
            ]
            return Sampled(estimates, covariance, one_more_patient)
        size = credits.size or size
    variances = np.where((np.diag(covariance) < _ROUNDING) | (size < 2), 0, np.diag(covariance))
    estimates = [
        Estimate(value, [Part(1, value, variance, size)])
        for value, variance in zip(values, variances, strict=True)
    ]
    return Sampled(estimates, covariance, one_more_patient)


def interval_of(metric: Metric, *models: Predictions) -> Interval:
    """Of one model in one study, or of the mean of several."""
    if np.isnan(value := float(np.mean(list(map(metric, models))))):
        return Interval()
    (estimate,) = sampled(metric, [models], [value]).estimates
    return over_samples(estimate, metric.scale).within(*metric.range)


def _by_formula(credits: Credits, patients: Array | None) -> tuple[Array, list[list[Part]], float]:
    """`credits` has a column of values for each method. Each gets a part for each stratum."""
    patients = each_samples_patient(patients, len(credits.strata))
    n_methods = credits.values.shape[1]
    influences, one_more_patient = np.zeros((patients.max() + 1, n_methods)), 0.0
    unseen = 0.0  # One patient shows no spread, so they get the most that their credit can have.
    by_method: list[list[Part]] = [[] for _ in range(n_methods)]
    for stratum in np.unique(credits.strata[credits.weights[credits.strata] != 0]):
        rows, weight = credits.strata == stratum, float(credits.weights[stratum])
        values, counts = credits.values[rows], np.bincount(patients[rows])
        n, means = int(np.count_nonzero(counts)), values.mean(axis=0)
        own = np.zeros_like(influences)
        np.add.at(own, patients[rows], (values - means) / len(values))
        own *= np.sqrt(n / max(n - credits.ddof, 1))
        influences += weight * own
        # With one stratum, fewer than all its patients may limit the precision, as events do.
        limiting = (credits.size or n) if len(credits.weights) == 1 else n
        one_more_patient += (weight * credits.widest_gap / (limiting + 1)) ** 2
        unseen += (limiting < 2) * (weight * credits.widest_gap / 2) ** 2
        size = float(len(values) ** 2 / (counts @ counts))  # Kish's effective size
        for parts, mean, variance in zip(by_method, means, (own**2).sum(axis=0), strict=True):
            parts.append(Part(weight, mean, variance * (variance > _ROUNDING), size, stratum))
    return influences.T @ influences + unseen * np.eye(n_methods), by_method, one_more_patient


def resampled_rows(strata: Array, patients: Array | None, rng: np.random.Generator) -> Array:
    """A bootstrap sample of whole patients, drawn within strata so that each stratum stays."""
    if patients is None:
        groups = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
        return np.concatenate([rng.choice(members, len(members)) for members in groups])
    samples = [np.flatnonzero(patients == patient) for patient in np.unique(patients)]
    # A patient with samples in several strata is drawn among patients with the same mixture.
    mixtures = [str(np.unique(strata[rows])) for rows in samples]
    drawn = resampled_rows(np.array(mixtures), None, rng)
    return np.concatenate([samples[patient] for patient in drawn])


def _by_bootstrap(metric: Metric, methods: Sequence[Sequence[Predictions]]) -> Array:
    first, rng, draws = methods[0][0], np.random.default_rng(0), []
    for _ in range(_BOOTSTRAPS):
        rows = resampled_rows(first.strata, first.patients, rng)
        draws.append([np.mean([metric(p.subset(rows)) for p in models]) for models in methods])
    values = np.ma.masked_invalid(draws)
    deviations = (values - values.mean(axis=0)).filled(0) / np.sqrt(
        values.count(axis=0).clip(2) - 1
    )
    # A metric that is undefined in most samples has no error that can be trusted.
    deviations[:, values.count(axis=0) < _BOOTSTRAPS / 2] = np.nan
    return np.asarray(deviations.T @ deviations)
