"""A network with one logistic hidden layer, fitted by L-BFGS.

Tuning fits over a thousand tiny networks, for which a Python optimiser's overhead is many times
the arithmetic. Parameters lie in one vector: a row for each hidden unit (its genes' weights, then
its bias), then the output weights, then the output bias.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..base import Array, class_weights
from ..compiling import vectorised
from .base import Grid, Learner

_MEMORY = 10


@dataclass
class Networks:
    parameters: list[Array]

    def scores(self, X: Array) -> Array:
        columns = []
        for parameters in self.parameters:
            size = len(parameters) // (X.shape[1] + 2)
            units = parameters[: -size - 1].reshape(size, -1)
            hidden = expit(X @ units[:, :-1].T + units[:, -1])
            columns.append(hidden @ parameters[-size - 1 : -1] + parameters[-1])
        return np.transpose(columns)


@dataclass
class NeuralNet(Learner):
    """A neural network with one hidden layer of a few logistic units.

    It minimises the summed log-loss + decay · ‖w‖², biases aside, for `max_iter` steps at most. The
    number of units is tuned over `sizes`, and the decay over `decays`.
    """

    sizes: Sequence[int] = (1, 2, 3, 4, 5)
    decays: Sequence[float] = (0, 2**-4, 2**-3, 2**-2, 2**-1)
    max_iter: int = 100
    standardises = True
    needs_few_genes = True

    def grid(self, n_samples: int, n_genes: int) -> Grid:
        return [
            {"size": size, "decay": decay}
            for decay in sorted(self.decays, reverse=True)
            for size in sorted(self.sizes)
        ]

    def fit(self, X: Array, is_case: Array, grid: Grid, seed: int) -> Networks:
        genes = np.ascontiguousarray(np.vstack([X.T, np.ones(len(X))]))
        data = (genes, is_case * 1.0, class_weights(is_case))
        networks = []
        for point in grid:
            size, rng = point["size"], np.random.default_rng(seed)
            units = rng.uniform(-1, 1, size * len(genes)) * np.sqrt(2 / (X.shape[1] + size))
            start = np.append(units, rng.uniform(-1, 1, size + 1) * np.sqrt(2 / (size + 1)))
            networks.append(_minimise(data, float(point["decay"]), start, self.max_iter))
        return Networks(networks)


@vectorised
def _add(target: Array, factor: float, source: Array) -> None:
    for index in range(len(target)):
        target[index] += factor * source[index]


@vectorised
def _loss(data: tuple[Array, Array, Array], decay: float, parameters: Array, gradient: Array,
          hidden: Array) -> float:  # fmt: skip
    """Return the objective, and write its gradient. `hidden` is (units, samples) scratch space."""
    genes, y, weights = data
    size, width = len(hidden), len(genes)
    outputs = size * width
    np.dot(parameters[:outputs].reshape(size, width), genes, hidden)
    gradient[outputs:] = 0
    loss = 0.0
    for i in range(len(y)):
        score = parameters[-1]
        for unit in range(size):
            hidden[unit, i] = 1 / (1 + np.exp(min(-hidden[unit, i], 300.0)))
            score += parameters[outputs + unit] * hidden[unit, i]
        tail = np.exp(-min(abs(score), 300.0))
        loss += weights[i] * (np.log(1 + tail) + max(score, 0.0) - y[i] * score)
        error = weights[i] * ((1.0 if score > 0 else tail) / (1 + tail) - y[i])
        gradient[-1] += error
        for unit in range(size):
            active = hidden[unit, i]
            gradient[outputs + unit] += error * active
            hidden[unit, i] = error * parameters[outputs + unit] * active * (1 - active)
    np.dot(hidden, genes.T, gradient[:outputs].reshape(size, width))
    for unit in range(size + 1):
        start = unit * width
        for index in range(start, start + (width - 1 if unit < size else size)):
            loss += decay * parameters[index] ** 2
            gradient[index] += 2 * decay * parameters[index]
    return loss


@vectorised
def _direction(gradient: Array, steps: Array, changes: Array, products: Array, count: int) -> Array:
    """L-BFGS's two-loop recursion over the last of `count` steps."""
    direction, factors = -gradient, np.empty(_MEMORY)
    oldest = max(0, count - _MEMORY)
    for age in range(count - 1, oldest - 1, -1):
        k = age % _MEMORY
        factors[k] = np.dot(steps[k], direction) / products[k]
        _add(direction, -factors[k], changes[k])
    k = (count - 1) % _MEMORY
    direction *= (
        products[k] / np.dot(changes[k], changes[k])
        if count
        else np.dot(gradient, gradient) ** -0.5
    )
    for age in range(oldest, count):
        k = age % _MEMORY
        _add(direction, factors[k] - np.dot(changes[k], direction) / products[k], steps[k])
    return direction


@vectorised
def _minimise(data: tuple[Array, Array, Array], decay: float, point: Array, max_iter: int) -> Array:
    hidden = np.empty((len(point) // (len(data[0]) + 1), len(data[1])))
    steps, changes = np.empty((_MEMORY, len(point))), np.empty((_MEMORY, len(point)))
    products, count = np.empty(_MEMORY), 0
    trial, gradient, trial_gradient = point.copy(), point.copy(), point.copy()
    loss = _loss(data, decay, point, gradient, hidden)
    for _ in range(max_iter):
        direction = _direction(gradient, steps, changes, products, count)
        slope, length = np.dot(direction, gradient), 1.0
        if not slope < 0:
            break
        # Bisect for a step that meets the weak Wolfe conditions.
        short, long = 0.0, np.inf
        for _ in range(30):
            for index in range(len(point)):
                trial[index] = point[index] + length * direction[index]
            trial_loss = _loss(data, decay, trial, trial_gradient, hidden)
            if not trial_loss <= loss + 1e-4 * length * slope:
                long = length
            elif np.dot(direction, trial_gradient) < 0.9 * slope:
                short = length
            else:
                break
            length = 2 * length if long == np.inf else (short + long) / 2
        else:
            break
        k, count = count % _MEMORY, count + 1
        for index in range(len(point)):
            steps[k, index] = trial[index] - point[index]
            changes[k, index] = trial_gradient[index] - gradient[index]
        products[k] = np.dot(steps[k], changes[k])
        point, trial, gradient, trial_gradient = trial, point, trial_gradient, gradient
        gain, loss = loss - trial_loss, trial_loss
        if loss < 1e-4 or gain < 1e-8 * loss:  # the stopping rules of R's nnet
            break
    return point
