"""The discriminant's passes over the data. Each reads a sample once, and copies nothing."""

import numpy as np

from ..base import Array
from ..compiling import vectorised


@vectorised
def mean_and_squares(X: Array, rows: Array, lookup: Array | None) -> tuple[Array, Array]:
    """Each gene's mean in these rows, and its sum of squares about that.

    With a `lookup`, X holds positions in it.
    """
    first, sums, squares = np.zeros((3, X.shape[1]))
    for position, row in enumerate(rows):
        sample = X[row]
        for gene in range(len(sample)):
            value = sample[gene] if lookup is None else lookup[sample[gene]]
            if position == 0:  # Sums about one of the values lose few digits.
                first[gene] = value
            sums[gene] += value - first[gene]
            squares[gene] += (value - first[gene]) ** 2
    for gene in range(len(sums)):
        squares[gene] -= sums[gene] ** 2 / len(rows)
        sums[gene] = first[gene] + sums[gene] / len(rows)
    return sums, squares


@vectorised
def scatter_times(
    X: Array, rows: Array, starts: Array, means: Array, shares: Array, weights: Array
) -> Array:
    """The sum over groups of rows of share × R.T @ R @ weights, R being the group less its mean."""
    product = np.zeros(X.shape[1])
    for group, share in enumerate(shares):
        mean, own = means[group], rows[starts[group] : starts[group + 1]]
        # Two samples at a time share their loads.
        for at in range(0, len(own), 2):
            is_odd = at + 1 == len(own)
            first, second = X[own[at]], X[own[at if is_odd else at + 1]]
            first_score = second_score = 0.0
            for gene in range(len(mean)):
                first_score += (first[gene] - mean[gene]) * weights[gene]
                second_score += (second[gene] - mean[gene]) * weights[gene]
            first_score, second_score = share * first_score, 0 if is_odd else share * second_score
            for gene in range(len(mean)):
                product[gene] += first_score * (first[gene] - mean[gene]) + second_score * (
                    second[gene] - mean[gene]
                )
    return product
