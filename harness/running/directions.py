"""The genes that weigh most in a model, and the class that each one points to."""

from collections.abc import Sequence

import numpy as np

from ...methods.base import Array
from ..core.choices import Direction

MOST_WEIGHTS = 30


def largest_weights(weights: Array, names: Array) -> dict[str, float]:
    """The heaviest first. With a row for each class, a gene has its largest in size."""
    largest = weights[np.abs(weights).argmax(axis=0), np.arange(len(names))]
    heaviest = np.argsort(-np.abs(largest), kind="stable")[:MOST_WEIGHTS]
    return {str(names[gene]): float(f"{largest[gene]:.4g}") for gene in heaviest if largest[gene]}


def of_weights(
    genes: Sequence[str], weights: Array, names: Array, classes: Array
) -> dict[str, Direction]:
    """`names` are those of the weights' columns."""
    columns = {str(name): column for column, name in enumerate(names)}
    return {
        gene: direction
        for gene in genes
        if gene in columns
        and (direction := Direction.from_weights(weights[:, columns[gene]], classes))
    }


def of_pairs(pairs: Sequence[Sequence[str]]) -> dict[str, Direction]:
    """A pair's first gene is the lower in cases."""
    return {gene: Direction(side) for pair in pairs for side, gene in enumerate(pair)}
