"""How much a metric would vary with other patients from the same test study."""

from collections.abc import Sequence

import numpy as np

from ...methods.base import Array
from ...methods.folds import each_samples_patient
from ..core.metric import Metric
from ..core.predictions import Predictions

_BOOTSTRAPS = 300


def sampling_covariance(metric: Metric, methods: Sequence[Sequence[Predictions]]) -> Array:
    """The covariance of a metric in one test study, for taking differences.

    It has a row and a column for each method, and a last one for guessing. Each method has the
    predictions of one or more models, and its value is their mean. A patient counts once, however
    many samples they gave.
    """
    if metric.bootstraps:  # It varies with the training samples, of which these say nothing.
        return np.full((len(methods) + 1,) * 2, np.nan)
    if metric.credits is None:
        return np.pad(_by_bootstrap(metric, methods), (0, 1))
    each = [[metric.credits(predictions) for predictions in models] for models in methods]
    values = np.transpose([np.mean([c.values for c in credits], axis=0) for credits in each])
    _, strata, weights, widest_gap = each[0][0]
    patients = each_samples_patient(methods[0][0].patients, len(strata))
    by_patient = np.zeros((patients.max() + 1, len(methods)))
    padding = np.zeros((len(methods) + 1, len(methods) + 1))
    for stratum in np.unique(strata):
        rows = strata == stratum
        n, mean = len(set(patients[rows])), values[rows].mean(axis=0)
        scale = weights[stratum] * np.sqrt(n / (n + 1))
        np.add.at(by_patient, patients[rows], scale * (values[rows] - mean) / rows.sum())
        # As Bonett and Price (2012) do for paired proportions, each stratum gets one more patient
        # in favour of either method. Else a small study in which they agree would have no error.
        # Guessing has no error of its own, and counts as the methods' mean here.
        offsets = np.append(mean - mean.mean(), 0)
        added = np.diag([widest_gap**2] * len(methods) + [0])
        padding += (scale / n) ** 2 * (added + 2 * n / (n + 2) * np.outer(offsets, offsets))
    return np.asarray(np.pad(by_patient.T @ by_patient, (0, 1)) + padding)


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
