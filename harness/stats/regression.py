"""One coefficient of a logistic or a Cox regression, adjusted for other columns, as R gives it."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, special

from ...methods.base import Array

_MOST_STEPS = 100
_RUNAWAY = 100.0  # a standard error, in the column's own units, that only separation gives


class Coefficient(NamedTuple):
    value: float = np.nan
    error: float = np.nan
    influence: Array = np.empty(0)  # of each sample


# From the coefficients to the log likelihood, each sample's part of its gradient, and information.
_Likelihood: TypeAlias = Callable[[Array], tuple[float, Array, Array]]


def logistic_coefficient(
    y: Array, x: Array, others: Array, offset: Array | float = 0.0, by_firth: bool = False
) -> Coefficient:
    """`others` includes any intercept. NaN if the classes separate, but for Firth's estimate."""

    def likelihood_of(X: Array) -> _Likelihood:
        def likelihood(coefficients: Array) -> tuple[float, Array, Array]:
            log_odds = X @ coefficients + offset
            variances = special.expit(log_odds) * special.expit(-log_odds)
            information, residuals = (X.T * variances) @ X, y - special.expit(log_odds)
            value = special.log_expit(np.where(y, log_odds, -log_odds)).sum()
            if by_firth:
                leverages = variances * (X @ np.linalg.pinv(information) * X).sum(axis=1)
                residuals += leverages * (0.5 - special.expit(log_odds))
                value += np.linalg.slogdet(information)[1] / 2
            return value, residuals[:, None] * X, information

        return likelihood

    return _last_coefficient(likelihood_of, x, others)


def cox_coefficient(event: Array, time: Array, x: Array, others: Array) -> Coefficient:
    """With Efron's rule for ties. NaN if no finite estimate exists."""

    def likelihood_of(X: Array) -> _Likelihood:
        def likelihood(coefficients: Array) -> tuple[float, Array, Array]:
            terms = cox_terms(event, time, X, coefficients)
            # The influences add up to the gradient only where no events are tied.
            lacking = terms.residuals.sum(axis=0) - terms.influence.sum(axis=0)
            gradients = terms.influence + lacking / len(X)
            return terms.log_likelihood, gradients, terms.variances.sum(axis=0)

        return likelihood

    if not event.any():
        return Coefficient()
    return _last_coefficient(likelihood_of, x - x.mean(), others - others.mean(axis=0))


def _last_coefficient(
    likelihood_of: Callable[[Array], _Likelihood], x: Array, others: Array
) -> Coefficient:
    """By Newton's method, with steps halved until they gain. Another column may run to infinity."""
    sizes = np.linalg.norm(others, axis=0)
    # A basis has no column that repeats the others, and none of them is on an awkward scale.
    basis = (
        linalg.orth(others[:, sizes > 0] / sizes[sizes > 0], 1e-9) if sizes.any() else others[:, :0]
    )
    own = x - basis @ (basis.T @ x)
    if np.linalg.norm(own) <= 1e-7 * np.linalg.norm(x):
        return Coefficient()
    unit = np.sqrt(np.mean(own**2))
    X = np.column_stack([basis * np.sqrt(len(x)), own / unit])
    likelihood, coefficients = likelihood_of(X), np.zeros(X.shape[1])
    value, gradients, information = likelihood(coefficients)
    for _ in range(_MOST_STEPS):
        step = np.linalg.lstsq(information, gradients.sum(axis=0))[0]
        if step @ gradients.sum(axis=0) < 1e-15:
            break
        step /= max(1, np.abs(step).max() / 5)
        while not (tried := likelihood(coefficients + step))[0] >= value - 1e-12 * abs(value):
            step /= 2
        coefficients, (value, gradients, information) = coefficients + step, tried
    # The floor turns a direction with no information into a vast variance.
    covariance = np.linalg.inv(information + 1e-10 * np.eye(len(information)))[-1]
    if not 0 < covariance[-1] < _RUNAWAY**2:
        return Coefficient()
    error = np.sqrt(covariance[-1])
    return Coefficient(coefficients[-1] / unit, error / unit, gradients @ covariance / unit)


class CoxTerms(NamedTuple):
    """A Cox model at each event, in the order of time. The last axes are those of the columns."""

    times: Array
    residuals: Array  # Schoenfeld's: the sample's values, less the mean of those at risk
    variances: Array  # of the values at risk
    influence: Array  # the score residual of each sample, with or without an event
    log_likelihood: float


def cox_terms(event: Array, time: Array, X: Array, coefficients: ArrayLike) -> CoxTerms:
    log_hazards = X @ np.asarray(coefficients)
    log_hazards = np.maximum(log_hazards - log_hazards.max(), -600)
    hazards, (times, places) = np.exp(log_hazards), np.unique(time, return_inverse=True)
    events = np.flatnonzero(event)[np.argsort(time[event], kind="stable")]
    at = places[events]
    # Efron's rule: at the k-th of d tied events, a share k / d of each has left already.
    gone = (np.arange(len(at)) - np.searchsorted(at, at)) / np.bincount(at)[at]

    def by_time(values: Array, where: Array) -> Array:
        return np.column_stack([np.bincount(where, column, len(times)) for column in values.T])

    def at_risk(values: Array) -> Array:
        weighted = hazards[:, None] * values
        staying = by_time(weighted, places)[::-1].cumsum(axis=0)[::-1]
        return np.asarray(staying[at] - gone[:, None] * by_time(weighted[events], at)[at])

    totals = at_risk(np.ones((len(X), 1)))
    means = at_risk(X) / totals
    squares = at_risk((X[:, :, None] * X[:, None]).reshape(len(X), -1)) / totals
    variances = squares.reshape(*means.shape, -1) - means[:, :, None] * means[:, None]
    run, expected = (by_time(m / totals, at).cumsum(axis=0)[places] for m in (1, means))
    influence = hazards[:, None] * (expected - X * run)
    influence[events] += X[events] - means
    value = float(log_hazards[events].sum() - np.log(totals).sum())
    return CoxTerms(time[events], X[events] - means, variances, influence, value)
