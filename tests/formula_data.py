"""Data that R can make too, so that its answers can be kept without its input."""

import numpy as np


def follow_up(n_samples=60, n_genes=4):
    """Genes, events and heavily tied times. In R:

    i <- 1:n; x <- outer(i, 1:p, function(i, j) sin(i * j * 1.7 + j^2) + 0.3 * cos(i^2 * j))
    y <- Surv(ceiling(6 * exp(-0.8 * x[, 1] + sin(i^2 * 0.9))), (i * 7) %% 10 < 7)
    """
    i, j = np.arange(1, n_samples + 1), np.arange(1, n_genes + 1)
    X = np.sin(np.outer(i, j) * 1.7 + j**2) + 0.3 * np.cos(np.outer(i**2, j))
    return X, i * 7 % 10 < 7, np.ceil(6 * np.exp(-0.8 * X[:, 0] + np.sin(i**2 * 0.9)))
