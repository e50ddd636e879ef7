"""MetaKTSP straight from its definition, sharing no code with the package."""

from fractions import Fraction
from functools import cmp_to_key
from itertools import combinations
from math import sqrt

import numpy as np
from scipy.stats import norm, rankdata


def score(X, y, i, j):
    def lower(rows):
        return Fraction(int((rows[:, i] < rows[:, j]).sum() + (rows[:, i] <= rows[:, j]).sum()),
                        2 * len(rows))  # fmt: skip

    return lower(X[y == 1]) - lower(X[y == 0])


def evidence(rule, scores, studies):
    z = [
        s / sqrt(0.25 / sum(y == 0) + 0.25 / sum(y == 1))
        for s, (_, y) in zip(scores, studies, strict=True)
    ]
    if rule == "mean" or len(studies) == 1:
        return float(sum(scores) / len(scores))
    if rule == "weighted_mean":
        return np.average(np.array(scores, float), weights=[len(y) for _, y in studies])
    if rule == "stouffer":
        return sum(z) / sqrt(len(z))
    return -2 * norm.logsf(z).sum()


def best_pairs(studies, rule, n_pairs):
    ranked = [(rankdata(X, axis=1), y) for X, y in studies]
    shift = np.mean([R[y == 1].mean(axis=0) - R[y == 0].mean(axis=0) for R, y in ranked], axis=0)
    candidates = []
    for i, j in combinations(range(len(shift)), 2):
        scores = [score(X, y, i, j) for X, y in studies]
        forward, backward = (evidence(rule, [s * way for s in scores], studies) for way in (1, -1))
        pair = (j, i) if backward > forward + 1e-9 else (i, j)
        candidates.append((max(forward, backward), abs(shift[i] - shift[j]), pair))

    def order(a, b):
        for at in (0, 1):
            if abs(a[at] - b[at]) > 1e-9:
                return -1 if a[at] > b[at] else 1
        return -1 if a[2] < b[2] else 1

    chosen = []
    for *_, pair in sorted(candidates, key=cmp_to_key(order)):
        if len(chosen) < n_pairs and not set(pair) & {gene for p in chosen for gene in p}:
            chosen.append(pair)
    return chosen


def k_by_variance(studies, pairs):
    def t(k):
        total = variance = 0
        for X, y in studies:
            total += sum(score(X, y, i, j) for i, j in pairs[:k])
            count = sum((X[:, i] < X[:, j]) + 0.5 * (X[:, i] == X[:, j]) for i, j in pairs[:k])
            variance += count[y == 0].var(ddof=1) + count[y == 1].var(ddof=1)
        return total / sqrt(variance + 1e-9)

    return smallest_best({k: t(k) for k in range(1, len(pairs) + 1, 2)})


def k_by_leaving_one_out(X, y, n_pairs):
    right = dict.fromkeys(range(1, n_pairs + 1, 2), 0)
    for row in range(len(y)):
        rest = [(np.delete(X, row, axis=0), np.delete(y, row))]
        pairs = best_pairs(rest, "mean", n_pairs)
        for k in right:
            right[k] += predict(rest, pairs[:k], X[[row]]) == [y[row]]
    return smallest_best(right)


def smallest_best(merits):
    best = max(merits.values())
    return min(k for k, merit in merits.items() if merit >= best - 1e-10 * max(1, abs(best)))


def predict(studies, pairs, samples):
    scores = [[score(X, y, i, j) for X, y in studies] for i, j in pairs]
    calls = []
    for x in samples:
        votes = [int(x[i] < x[j]) - int(x[i] > x[j]) for i, j in pairs]
        ballots = [(vote, s) for vote, row in zip(votes, scores, strict=True) for s in row]
        majority = sum(vote * ((s > 0) - (s < 0)) for vote, s in ballots)
        calls.append(int((majority or sum(vote * s for vote, s in ballots)) > 0))
    return calls


def best_pairs_of_many(studies, rule, n_pairs):
    """`best_pairs` in whole arrays, for hundreds of genes."""

    def lower(rows):
        return sum(1 + np.sign(x[None, :] - x[:, None]) for x in rows) / (2 * len(rows))

    scores = np.array([lower(X[y == 1]) - lower(X[y == 0]) for X, y in studies])
    sd = np.array([sqrt(0.25 / sum(y == 0) + 0.25 / sum(y == 1)) for _, y in studies])
    z = scores / sd[:, None, None]
    merits = {
        "mean": lambda: scores.mean(axis=0),
        "weighted_mean": lambda: np.average(scores, 0, [len(y) for _, y in studies]),
        "stouffer": lambda: z.sum(axis=0) / sqrt(len(z)),
        "fisher": lambda: -2 * norm.logsf(z).sum(axis=0),
    }[rule]()
    ranked = [(rankdata(X, axis=1), y) for X, y in studies]
    shift = np.mean([R[y == 1].mean(axis=0) - R[y == 0].mean(axis=0) for R, y in ranked], axis=0)
    gaps = np.abs(shift[:, None] - shift)
    chosen, used = [], set()
    for place in np.lexsort([-gaps.round(7).ravel(), -merits.round(9).ravel()]).tolist():
        i, j = divmod(place, len(shift))
        if i != j and not used & {i, j}:
            chosen.append((i, j))
            used |= {i, j}
            if len(chosen) == n_pairs:
                break
    return chosen
