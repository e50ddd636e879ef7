"""Cox's partial likelihood, stratified by study, and its maximum under a ridge penalty."""

import numpy as np
from scipy.optimize import minimize

from ..base import Array
from .base import FollowUp


class _RiskSets:
    """Who is at risk at each event of one study."""

    def __init__(self, follow_up: FollowUp, rows: Array) -> None:
        event, time = follow_up.event[rows], follow_up.time[rows]
        order = np.lexsort((~event, time))
        self.rows, self.event = rows[order], event[order]
        _, self.times = np.unique(time[order], return_inverse=True)  # numbered from 0
        self.event_times = self.times[self.event]
        # Efron's rule: for the k-th of d tied events, counted from 0, a share k / d of each of the
        # d patients has already left the risk set.
        earlier = np.arange(event.sum()) - np.searchsorted(self.event_times, self.event_times)
        self.gone = earlier / np.bincount(self.event_times)[self.event_times]

    def log_likelihood(self, scores: Array) -> tuple[float, Array]:
        """Its value, and its gradient in the scores, which is the martingale residuals."""
        scores = scores - scores.max()
        hazards = np.exp(np.maximum(scores, -600))
        at_risk = np.bincount(self.times, hazards)[::-1].cumsum()[::-1]
        tied = np.bincount(self.times, hazards * self.event)
        totals = at_risk[self.event_times] - self.gone * tied[self.event_times]
        baseline = np.bincount(self.event_times, 1 / totals, len(tied)).cumsum()
        spared = np.bincount(self.event_times, self.gone / totals, len(tied))
        expected = hazards * (baseline[self.times] - self.event * spared[self.times])
        return float(scores[self.event].sum() - np.log(totals).sum()), self.event - expected


class PartialLikelihood:
    """The log partial likelihood of risk scores. Each study has its own baseline hazard."""

    def __init__(self, follow_up: FollowUp) -> None:
        self._studies = [
            _RiskSets(follow_up, rows) for rows in follow_up.studies if follow_up.event[rows].any()
        ]

    def __call__(self, scores: Array) -> tuple[float, Array]:
        """Its value and its gradient."""
        total, gradient = 0.0, np.zeros(len(scores))
        for study in self._studies:
            value, gradient[study.rows] = study.log_likelihood(scores[study.rows])
            total += value
        return total, gradient

    def maximise(
        self, X: Array, penalty: float, start: Array | None = None, tolerance: float = 1e-14
    ) -> Array:
        """The weights that maximise it, less penalty / 2 · ‖w‖². X is centred within studies."""
        # In these units the loss bends about equally along every column, so few steps are needed.
        units = (np.einsum("ij,ij->j", X, X) / 2 + penalty) ** -0.5

        def loss(scaled: Array) -> tuple[float, Array]:
            weights = scaled * units
            value, gradient = self(X @ weights)
            slope = penalty * weights - gradient @ X
            return penalty / 2 * weights @ weights - value, slope * units

        first = np.zeros(X.shape[1]) if start is None else start / units
        options = {"ftol": tolerance, "gtol": 1e-7}
        return np.asarray(
            minimize(loss, first, jac=True, method="L-BFGS-B", options=options).x * units
        )
