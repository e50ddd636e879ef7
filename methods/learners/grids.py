"""A learner or a classifier, fitted for every point of a grid, to two classes or to several."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from .. import hooks
from ..base import Array, margins_of
from ..contests import Contest, worst_margins
from .base import Grid, GridModel, Learner


@dataclass
class FittedGrid:
    """The models of a grid, behind the scaling that they were trained with."""

    model: GridModel
    codes: Array  # the classes that they were trained on
    centre: Array | float = 0.0
    scale: Array | float = 1.0

    def scores(self, X: Array) -> Array:
        return self.model.scores((X - self.centre) / self.scale)

    def calls(self, scores: Array) -> Array:
        """(samples, grid points) class numbers. A missing score gives -1, which is never right."""
        if scores.ndim == 2:
            scores = np.stack([-scores, scores], axis=-1)
        return np.where(np.isnan(scores).any(axis=-1), -1, self.codes[scores.argmax(axis=-1)])


@dataclass
class Classifiers:
    """A scikit-learn classifier, fitted once for each point of a grid."""

    models: list[Any]

    def scores(self, X: Array) -> Array:
        return np.stack([margins_of(model, X) for model in self.models], axis=1)

    def gene_weights(self) -> Array | None:
        return hooks.gene_weights(self.models[0])


@dataclass
class _Contests:
    """A two-class learner's models for each pair of classes."""

    models: dict[Contest, Any]
    rows: dict[Contest, Array]  # each one's training samples

    def scores(self, X: Array) -> Array:
        return worst_margins({contest: model.scores(X) for contest, model in self.models.items()})

    def gene_weights(self) -> Array | None:
        return hooks.contest_weights(self.models)


def fit_learner(
    learner: Learner, X: Array, codes: Array, grid: Grid, seed: int, standardise: bool
) -> FittedGrid:
    centre: Array | float = 0.0
    scale: Array | float = 1.0
    if standardise and learner.standardises:
        centre, scale = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
        X = (X - centre) / scale
    present = np.unique(codes)
    if len(present) == 2 or learner.is_multinomial:
        model = learner.fit(X, codes == present[1] if len(present) == 2 else codes, grid, seed)
    else:
        rows = {pair: np.isin(codes, pair) for pair in combinations(present.tolist(), 2)}
        models = {
            pair: learner.fit(X[among], codes[among] == pair[1], grid, seed)
            for pair, among in rows.items()
        }
        model = _Contests(models, rows)
    return FittedGrid(model, present, centre, scale)


def out_of_bag_scores(forests: Any, X: Array) -> Array:
    """Fitted forests' scores of their training samples, from the trees that did not see them."""
    if not isinstance(forests, _Contests):
        return np.asarray(forests.out_of_bag)
    margins = {contest: model.scores(X) for contest, model in forests.models.items()}
    for contest, model in forests.models.items():
        margins[contest][forests.rows[contest]] = model.out_of_bag
    return worst_margins(margins)
