"""The arithmetic of a linear discriminant that expects the next study to be shifted.

A study is given as two arrays of row numbers in X: its controls, and its cases.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.linalg import LinearOperator, cg

from ..base import Array, padded, require_class_size, split_studies
from .kernels import mean_and_squares, scatter_times

StudyRows: TypeAlias = Sequence[Sequence[Array]]

N_FOLDS = 3


def rows_by_study_and_class(is_case: Array, study: ArrayLike | None) -> StudyRows:
    studies = split_studies(study, len(is_case))
    require_class_size(studies, is_case, 2)
    return [(rows[~is_case[rows]], rows[is_case[rows]]) for rows in studies.values()]


@dataclass(frozen=True)
class Moments:
    """What the studies say of each gene. Both classes count the same, whatever their sizes."""

    centre: Array  # midway between the classes, in the average study
    difference: Array  # cases minus controls, within studies
    replicated: Array  # the size of that difference, as far as the studies agree on it
    variances: Array  # of a sample from a new study
    # That sample's covariance is shifts.T @ shifts, plus each class's scatter in each study about
    # its row of `means`, times its weight.
    shifts: Array
    means: Array
    weights: Array

    @classmethod
    def measure(cls, X: Array, studies: StudyRows, lookup: Array | None = None) -> Self:
        """With a `lookup`, X holds positions in it, such as ranks."""
        sizes = np.array([[len(rows) for rows in classes] for classes in studies])
        # The root of each study's precision is a compromise. Equal weights are best if the studies
        # differ much, and precision weights if they do not differ at all.
        shares = (1 / sizes).sum(axis=1) ** -0.5
        shares /= shares.sum()
        means = np.empty((len(studies), 2, X.shape[1]))
        weights, variances = shares[:, None] / (2 * np.maximum(sizes - 1, 1)), np.zeros(X.shape[1])
        for study, label in np.ndindex(sizes.shape):
            means[study, label], squares = mean_and_squares(X, studies[study][label], lookup)
            variances += weights[study, label] * squares
        centres, differences = means.mean(axis=1), means[:, 1] - means[:, 0]
        centre, difference = centres.mean(axis=0), shares @ differences
        # A class's mean is the centre ± half the difference, and both vary between studies.
        shifts = np.vstack([centres - centre, (differences - difference) / 2])
        shifts /= np.sqrt(max(len(studies) - 1, 1))
        variances += np.einsum("ij,ij->j", shifts, shifts)
        replicated = _replicated_size(differences, shares)
        by_class = means.reshape(weights.size, -1)
        return cls(centre, difference, replicated, variances, shifts, by_class, weights.ravel())

    @property
    def strength(self) -> Array:
        """How far apart each gene alone should put the classes of a new study."""
        return np.asarray(self.replicated / np.sqrt(padded(self.variances)))

    def covariance(self, X: Array, studies: StudyRows, genes: Array) -> Array:
        """That of a few genes, whose columns alone X has."""
        groups = zip(
            (rows for each in studies for rows in each), self.means, self.weights, strict=True
        )
        residuals = [(X[rows] - mean[genes]) * np.sqrt(weight) for rows, mean, weight in groups]
        root = np.vstack([self.shifts[:, genes], *residuals])
        return np.asarray(root.T @ root)

    @property
    def platform_shifts(self) -> Array:
        """How a platform that no training study used may move the genes, in three directions.

        The rows are shifts in proportion to each gene's mean level, to its SD, and to their
        product. Each has the size of one standard deviation between platforms.
        """
        level, spread = self.centre - self.centre.mean(), np.sqrt(self.variances)
        return np.array([level / 2, spread, level * spread])


def _replicated_size(differences: Array, shares: Array) -> Array:
    mean = shares @ differences
    if len(shares) == 1:
        return np.asarray(np.abs(mean))
    # The mean product over pairs of studies: an effect in one study alone, however large, gives 0.
    product = (mean**2 - shares**2 @ differences**2) / (1 - shares @ shares)
    # Small studies disagree by chance, so no gene is ruled out altogether.
    return np.asarray(np.sqrt(np.maximum(product, 0)) + np.abs(mean) / 10)


@dataclass(frozen=True)
class Discriminant:
    """Weights under which the training classes' mean scores are −1/2 and 1/2."""

    weights: Array
    intercept: float
    contributions: Array  # each gene's part of the distance between the classes

    @classmethod
    def solve(cls, X: Array, studies: StudyRows, penalty: float) -> Self:
        moments = Moments.measure(X := np.ascontiguousarray(X), studies)
        # After this scaling, a plain ridge shrinks a gene less if its difference is large and
        # replicates.
        scale = moments.replicated / padded(moments.variances)
        groups = [rows for classes in studies for rows in classes]
        rows, starts = np.concatenate(groups), np.cumsum([0, *map(len, groups)])
        ridge = max(penalty / len(rows) * float(moments.variances @ scale**2), 1e-12)
        shifts = np.vstack([moments.shifts, moments.platform_shifts])

        def scaled_covariance_times(vector: Array) -> Array:
            weights = scale * vector
            product = scatter_times(X, rows, starts, moments.means, moments.weights, weights)
            product += (shifts @ weights) @ shifts
            return np.asarray(scale * product + ridge * vector)

        # Conjugate gradients need no genes × genes matrix. They take few steps here, since most of
        # the eigenvalues that stand out from the ridge are the shifts', which are known.
        system = LinearOperator((len(scale),) * 2, scaled_covariance_times, dtype=np.float64)
        known = _inverse_with_ridge(shifts * scale, ridge)
        weights = scale * cg(system, scale * moments.difference, rtol=1e-10, M=known)[0]
        weights /= moments.difference @ weights or 1
        return cls(weights, -float(moments.centre @ weights), weights * moments.difference)

    def scores(self, X: Array) -> Array:
        return np.asarray(X @ self.weights + self.intercept)


def _inverse_with_ridge(root: Array, ridge: float) -> LinearOperator:
    """Of root.T @ root / ridge + I, by Woodbury's identity."""
    inner = np.linalg.inv(root @ root.T + ridge * np.eye(len(root)))
    shape = (root.shape[1],) * 2
    return LinearOperator(shape, lambda v: v - (inner @ (root @ v)) @ root, dtype=np.float64)


def held_out_scores(
    X: Array, studies: StudyRows, penalty: float, scores: Array, patient: Array | None = None
) -> Array:
    """Each sample's score from a discriminant that was fitted without its fold.

    The patients of each class of each study are dealt into the folds in the order of their fitted
    `scores`, so the folds are alike, and depend on no seed and on no order of the samples.
    """
    patients = np.arange(len(X)) if patient is None else np.unique(patient, return_inverse=True)[1]
    fold_of = np.full(len(X), -1)
    for controls, cases in studies:
        for rows, margins in ((controls, -scores[controls]), (cases, scores[cases])):
            in_order = dict.fromkeys(patients[rows[np.argsort(margins)]].tolist())
            waiting = [number for number in in_order if fold_of[number] < 0]
            fold_of[waiting] = np.arange(len(waiting)) % N_FOLDS
    folds, held_out = fold_of[patients], scores.copy()
    for fold in np.unique(folds):
        others = [[rows[folds[rows] != fold] for rows in classes] for classes in studies]
        # A study whose class is one patient cannot train the fold that holds that patient.
        if others := [classes for classes in others if all(map(len, classes))]:
            fitted = Discriminant.solve(X, others, penalty)
            held_out[folds == fold] = fitted.scores(X)[folds == fold]
    return held_out
