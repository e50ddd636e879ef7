"""What a search asks, and the quick bounds that rule out nearly all pairs for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..base import Array
from . import combining
from .kernels import TAIL_STEPS

_EPSILON = float(np.finfo(np.float32).eps)

# What is scored as one study: the cells pooled as its controls, and those pooled as its cases.
Group: TypeAlias = tuple[tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True, eq=False)
class Query:
    """One search. Each group is scored, and `rule` combines the groups."""

    groups: tuple[Group, ...]
    genes: Array  # a mask of the genes that may be used
    rule: str
    n_pairs: int

    def pool(self, by_cell: Array) -> Array:
        """Sum (..., cells) into (..., groups, 2)."""
        sums = [by_cell[..., side].sum(axis=-1) for group in self.groups for side in group]
        return np.stack(sums, axis=-1).reshape(*by_cell.shape[:-1], len(self.groups), 2)


def contrasts_of(queries: Sequence[Query]) -> list[tuple[int, int]]:
    """The (control, case) cells of each group that is a single study."""
    groups = {group for query in queries for group in query.groups}
    return sorted(
        (controls[0], cases[0]) for controls, cases in groups if len(controls + cases) == 2
    )


def screens(queries: Sequence[Query], sizes: Array) -> tuple[Array, Array, Array]:
    """Write each query as weights on a tile's rows: the cells' counts, then the Fisher terms.

    Returns the weights, the query of each row of them, and each query's bound on rounding error.
    """
    n_cells, contrasts = len(sizes), contrasts_of(queries)
    width = n_cells + 2 * len(contrasts) * any(query.rule == "fisher" for query in queries)
    screens, owners, margins = [], [], []
    for index, query in enumerate(queries):
        if query.rule == "fisher":
            weights = np.zeros((2, width))
            for (controls,), (cases,) in query.groups:
                terms = n_cells + 2 * contrasts.index((controls, cases))
                weights[[0, 1], [terms, terms + 1]] = 1
            largest = sizes.sum() + 20.0 * len(query.groups)  # a term is under z² + 20, z² ≤ n
        else:
            weights = np.zeros((1, width))
            pooled = query.pool(sizes)
            by_group = combining.study_weights(query.rule, pooled)
            for group, weight, size in zip(query.groups, by_group, pooled, strict=True):
                weights[0, group[0]] = -weight / (2 * size[0])
                weights[0, group[1]] = weight / (2 * size[1])
            largest = 2 * by_group.sum()
        screens.append(weights)
        owners += [index] * len(weights)
        margins.append(largest * (n_cells + 2) * _EPSILON)
    return np.concatenate(screens).astype(np.float32), np.array(owners), np.array(margins)


def z_weights(contrast_sizes: Array) -> Array:
    """The weights that turn the counts of a contrast's two cells into its z."""
    weights = np.array([-1, 1]) / (2 * contrast_sizes * combining.null_sd(contrast_sizes)[:, None])
    return np.asarray(weights, np.float32)


def fisher_table(queries: Sequence[Query], contrast_sizes: Array) -> Array:
    """Upper bounds on both one-sided Fisher terms at each step of z, if any query needs them."""
    if all(query.rule != "fisher" for query in queries):
        return np.empty((0, 2), np.float32)
    half = int(TAIL_STEPS / combining.null_sd(contrast_sizes).min()) + 2
    entries = np.arange(-half, half)
    # The kernel rounds z down to an entry; half a step more covers its rounding error.
    bounds = np.column_stack([entries + 1.5, 0.5 - entries]) / TAIL_STEPS
    return combining.fisher_term(bounds).astype(np.float32)


def gate(query: Query, sizes: Array, floor: float) -> float:
    """The least sum of squared z over all contrasts with which a pair can reach `floor`.

    That sum is the same for every query, so one test rules a pair out for all of them.
    """
    n_groups, pooled = len(query.groups), query.pool(sizes)
    if not contrasts_of([query]):  # the separate studies' z do not bound a merged score
        return 0
    if query.rule == "fisher":  # a term is at most (|z| + 0.8)² + 0.75
        length = np.sqrt(max(floor - 0.75 * n_groups, 0)) - 0.8 * np.sqrt(n_groups)
    else:  # Cauchy–Schwarz
        weights = combining.study_weights(query.rule, pooled) * combining.null_sd(pooled)
        length = floor / np.linalg.norm(weights)
    rounding = (len(sizes) + 8) * _EPSILON * np.sqrt(sizes.sum())  # z² is at most a study's size
    return float(max(length - rounding, 0) ** 2)
