"""Random forests of Gini trees, for small samples.

Tuning grows thousands of trees of a dozen nodes, where scikit-learn's cost for each tree
outweighs the work. Here each gene is sorted once, and a node's samples are put in order by
setting and reading bits.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ..base import Array, class_weights
from ..compiling import compiled, inlined
from .base import Grid, Learner

# A node's children are adjacent. A leaf has no gene, and its value is its share of cases.
_NODE = np.dtype([("gene", np.int32), ("left", np.int32), ("value", np.float64)])


@dataclass
class Forests:
    forests: list[tuple[Array, Array]]  # the nodes, and each tree's root
    out_of_bag: Array  # (training samples, grid points) scores; NaN if never out of bag
    cuts: Array  # the share of votes above which each forest calls a case

    def scores(self, X: Array) -> Array:
        X = np.array(X, order="C")
        votes = np.transpose([_predict(*forest, X) for forest in self.forests])
        return np.asarray(votes - self.cuts)


@dataclass
class RandomForest(Learner):
    """Let many trees vote, each grown on a bootstrap sample with random genes at each split.

    The genes tried at a split are tuned over `split_factors` × √genes, and the smallest leaf over
    `leaf_sizes`.
    """

    n_trees: int = 500
    split_factors: Sequence[float] = (0.1, 0.25, 0.5, 1, 2)  # times √genes
    leaf_sizes: Sequence[int] = (1, 2, 3)

    def grid(self, n_samples: int, n_genes: int) -> Grid:
        tried = {min(n_genes, math.ceil(f * math.sqrt(n_genes))) for f in self.split_factors}
        leaves = [size for size in self.leaf_sizes if 4 * size <= n_samples] or [1]
        return [
            {"genes_per_split": n, "leaf_size": size}
            for n in sorted(tried)
            for size in sorted(leaves, reverse=True)
        ]

    def fit(self, X: Array, is_case: Array, grid: Grid, seed: int) -> Forests:
        X = np.array(X, order="C")
        order = np.ascontiguousarray(np.argsort(X.T, axis=1, kind="stable"), np.uint32)
        places = np.argsort(order, axis=1).astype(np.uint32)
        genes = (np.ascontiguousarray(np.take_along_axis(X.T, order, axis=1)), order, places)
        classes = class_weights(is_case)[:, None] * np.column_stack([~is_case, is_case])
        forests, out_of_bag = [], []
        for point in grid:
            rng = np.random.default_rng(seed)
            bags = rng.multinomial(len(X), np.full(len(X), 1 / len(X)), self.n_trees)
            nodes = np.empty(2 * len(X) * self.n_trees, _NODE)
            roots = _grow(genes, classes, bags, point["genes_per_split"], point["leaf_size"],
                          rng, nodes)  # fmt: skip
            forests.append((nodes[: roots[-1]].copy(), roots[:-1]))
            out_of_bag.append(_predict_out_of_bag(*forests[-1], X, bags))
        # Class weights do nothing in a pure leaf, so at one half the larger class would win.
        votes = np.transpose(out_of_bag)
        means = [np.ma.masked_invalid(votes[side]).mean(axis=0) for side in (is_case, ~is_case)]
        cuts = np.ma.filled(sum(means) / 2, 0.5)
        return Forests(forests, votes - cuts, cuts)


@inlined
def _best_split(genes: tuple[Array, Array, Array], members: Array, weights: Array, controls: float,
                cases: float, n_tried: int, leaf_size: int, rng: np.random.Generator,
                candidates: Array, bits: Array) -> tuple[int, int, float]:  # fmt: skip
    """The best cut on `n_tried` random genes: the gene, the first place above it, and its value."""
    ordered, order, places = genes
    best_gene, best_place, best_cut, best_purity = np.int64(-1), np.int64(0), 0.0, 0.0
    varying = 0
    for drawn in range(len(candidates)):
        # As in scikit-learn, constant genes count as tried, but one that varies must be found.
        if drawn >= n_tried and varying:
            break
        pick = drawn + int(rng.random() * (len(candidates) - drawn))
        candidates[drawn], candidates[pick] = candidates[pick], candidates[drawn]
        gene = candidates[drawn]
        for sample in members:
            place = np.uint64(places[gene, sample])
            bits[place >> np.uint64(6)] |= np.uint64(1) << (place & np.uint64(63))
        left0, left1, n_left, previous = 0.0, 0.0, 0, np.inf
        for word in range(len(bits)):
            remaining, bits[word] = bits[word], 0
            while remaining:
                place = np.uint64(64 * word) + trailing_zeros(remaining)
                remaining &= remaining - np.uint64(1)
                value = ordered[gene, place]
                if value > previous:
                    varying = 1
                    right0, right1 = controls - left0, cases - left1
                    left, right = left0 + left1, right0 + right1
                    purity = (left0**2 + left1**2) * right + (right0**2 + right1**2) * left
                    allowed = leaf_size <= n_left <= len(members) - leaf_size
                    if allowed and purity > best_purity * left * right:
                        best_gene, best_place = np.int64(gene), np.int64(place)
                        best_cut, best_purity = (previous + value) / 2, purity / (left * right)
                left0 += weights[order[gene, place], 0]
                left1 += weights[order[gene, place], 1]
                n_left, previous = n_left + 1, value
    return int(best_gene), int(best_place), best_cut


@compiled
def _grow(genes: tuple[Array, Array, Array], classes: Array, bags: Array, n_tried: int,
          leaf_size: int, rng: np.random.Generator, nodes: Array) -> Array:  # fmt: skip
    """Grow a tree for each bag into `nodes`. Returns where each starts, and where the last ends."""
    n_genes, n_samples = genes[0].shape
    candidates = np.arange(n_genes).astype(np.uint32)
    bits = np.zeros(n_samples // 64 + 1, np.uint64)
    spans = np.empty((2 * n_samples, 2), np.int64)  # each node's stretch of `samples`
    roots = np.zeros(len(bags) + 1, np.int64)
    for tree in range(len(bags)):
        samples = np.nonzero(bags[tree])[0].astype(np.uint32)
        weights = classes * bags[tree].reshape(-1, 1)
        spans[0, 0], spans[0, 1] = 0, len(samples)
        index, n_nodes = 0, 1
        while index < n_nodes:
            start, stop = spans[index, 0], spans[index, 1]
            members, node = samples[start:stop], nodes[roots[tree] + index]
            index += 1
            controls = cases = 0.0
            for sample in members:
                controls, cases = controls + weights[sample, 0], cases + weights[sample, 1]
            node["gene"], node["left"], node["value"] = -1, 0, cases / (controls + cases)
            if controls == 0 or cases == 0 or len(members) < 2 * leaf_size:
                continue
            gene, place, cut = _best_split(
                genes, members, weights, controls, cases, n_tried, leaf_size, rng, candidates, bits
            )
            if gene < 0:
                continue
            n_left = 0
            for at in range(len(members)):
                if genes[2][gene, members[at]] < place:
                    members[at], members[n_left] = members[n_left], members[at]
                    n_left += 1
            node["gene"], node["left"], node["value"] = gene, roots[tree] + n_nodes, cut
            spans[n_nodes, 0], spans[n_nodes, 1] = start, start + n_left
            spans[n_nodes + 1, 0], spans[n_nodes + 1, 1] = start + n_left, stop
            n_nodes += 2
        roots[tree + 1] = roots[tree] + n_nodes
    return roots


@inlined
def _leaf_value(nodes: Array, at: int, X: Array, sample: int) -> float:
    while nodes[at]["gene"] >= 0:
        at = nodes[at]["left"] + (X[sample, nodes[at]["gene"]] > nodes[at]["value"])
    return float(nodes[at]["value"])


@compiled
def _predict(nodes: Array, roots: Array, X: Array) -> Array:
    total = np.zeros(len(X))
    for root in roots:
        for sample in range(len(X)):
            total[sample] += _leaf_value(nodes, root, X, sample)
    return total / len(roots)


@compiled
def _predict_out_of_bag(nodes: Array, roots: Array, X: Array, bags: Array) -> Array:
    total, count = np.zeros(len(X)), np.zeros(len(X))
    for tree, root in enumerate(roots):
        for sample in range(len(X)):
            if bags[tree, sample] == 0:
                total[sample] += _leaf_value(nodes, root, X, sample)
                count[sample] += 1
    return total / count
