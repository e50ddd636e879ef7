"""Solving the linear support vector machine for many more samples than libsvm can take.

libsvm adjusts two samples at a time. Once the samples outnumber the genes and the classes overlap,
it needs hundreds of millions of such steps. An interior point method solves the same problem in a
few dozen steps, each linear in the samples.
"""

import warnings

import numpy as np
from scipy.linalg import lu_factor, lu_solve
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import gen_batches

from ..base import Array

_MANY_SAMPLES = 1000
_TOLERANCE, _MOST_STEPS = 1e-8, 200
_TO_THE_BOUNDARY = 0.99  # the share of the way that a step may go


def is_too_tall_for_libsvm(X: Array) -> bool:
    return bool(len(X) > max(_MANY_SAMPLES, 1.5 * X.shape[1]))


def widest_margin(X: Array, is_case: Array, costs: Array) -> tuple[Array, float]:
    """The weights and the intercept that minimise ‖weights‖² / 2 + Σ cost × hinge loss.

    This is Mehrotra's predictor-corrector method, as Ferris and Munson (2002) apply it to SVMs.
    """
    signs = np.where(is_case, 1.0, -1.0)
    signed = np.ones((len(X), X.shape[1] + 1))  # its product with `plane` is each sample's margin
    np.subtract(X, X.mean(axis=0), out=signed[:, :-1])
    signed *= signs[:, None]
    plane, is_penalised = np.zeros(signed.shape[1]), np.arange(signed.shape[1]) < X.shape[1]
    # A sample's margin is 1 + excess - loss. The duals are the multipliers of those two slacks, and
    # add up to its cost. At the optimum, each slack or its dual is zero.
    slacks, duals = np.ones((2, len(X))), np.array([costs, costs]) / 2
    for _ in range(_MOST_STEPS):
        gradient = duals[0] @ signed - is_penalised * plane
        shortfall = 1 + slacks[0] - slacks[1] - signed @ plane
        gap = np.sum(slacks * duals)
        objective = plane[:-1] @ plane[:-1] / 2 + costs @ slacks[1]
        if gap < _TOLERANCE * objective and np.abs(shortfall).max() < _TOLERANCE:
            break
        system = _NewtonSystem(signed, is_penalised, slacks, duals, gradient, shortfall)
        _, to_slacks, to_duals = system.step(-slacks * duals)
        gap_after = np.sum((slacks + to_slacks) * (duals + to_duals))
        wanted = (gap_after / gap) ** 3 * gap / slacks.size
        to_plane, to_slacks, to_duals = system.step(wanted - slacks * duals - to_slacks * to_duals)
        plane, slacks, duals = plane + to_plane, slacks + to_slacks, duals + to_duals
    else:
        warnings.warn(
            "The SVM did not converge. Scale the genes.", ConvergenceWarning, stacklevel=2
        )
    return plane[:-1], best_intercept(X @ plane[:-1], is_case, costs)


def best_intercept(scores: Array, is_case: Array, costs: Array) -> float:
    """The one with the least hinge loss. If a whole interval has that, its middle.

    A solver may stop anywhere in that interval, even at an end, where every sample gets one call.
    """
    # The loss falls by the cases' costs at first, and its slope gains a sample's cost at its kink.
    kinks = np.where(is_case, 1, -1) - scores
    order = np.argsort(kinks)
    gained = np.cumsum(costs[order]) / costs[is_case].sum()
    ends = np.searchsorted(gained, [1 - 1e-9, 1 + 1e-9])
    return float(kinks[order].take(ends, mode="clip").mean())


class _NewtonSystem:
    """The conditions for the optimum, made linear at a point and reduced to a row for each gene."""

    def __init__(
        self,
        signed: Array,
        is_penalised: Array,
        slacks: Array,
        duals: Array,
        gradient: Array,
        shortfall: Array,
    ) -> None:
        self.signed, self.slacks, self.duals = signed, slacks, duals
        self.gradient, self.shortfall = gradient, shortfall
        self.scales = 1 / (slacks / duals).sum(axis=0)
        matrix = np.diag(is_penalised.astype(float))
        for rows in gen_batches(len(signed), _MANY_SAMPLES):
            part = signed[rows] * np.sqrt(self.scales[rows, None])
            matrix += part.T @ part
        # Rounding can lose the penalty beside large values. Equal genes would then be singular.
        matrix[np.diag_indices_from(matrix)] *= 1 + 1e-14
        self.factors = lu_factor(matrix)

    def step(self, change: Array) -> tuple[Array, Array, Array]:
        """Towards this change in slacks × duals, as far as they all stay above zero."""
        target = self.shortfall + change[0] / self.duals[0] - change[1] / self.duals[1]
        to_plane = lu_solve(self.factors, self.gradient + (self.scales * target) @ self.signed)
        to_duals = np.outer([1, -1], self.scales * (target - self.signed @ to_plane))
        to_slacks = (change - self.slacks * to_duals) / self.duals
        steepest = max(np.max(-to_slacks / self.slacks), np.max(-to_duals / self.duals))
        length = _TO_THE_BOUNDARY / max(steepest, _TO_THE_BOUNDARY)
        return length * to_plane, length * to_slacks, length * to_duals
