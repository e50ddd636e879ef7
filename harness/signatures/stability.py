"""How often bootstrap samples give the same pairs (Kim, Lin and Tseng 2016, section 3.2)."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.study import Study
from ..digests import generator_from
from ..method import Method
from ..training import Model, train_all


def _resampled(study: Study, rng: np.random.Generator) -> Study:
    """Drawn within each class, so that both stay."""
    classes = [np.flatnonzero(study.y == label) for label in (0, 1)]
    rows = np.concatenate([rng.choice(members, len(members)) for members in classes])
    return Study(study.name, study.X[rows], study.y[rows], genes=study.genes)


def _fit_all(method: Method, studies: Sequence[Study], seed: int) -> list[Model]:
    """The method on all the studies, then kTSP on each alone if there are several."""
    wanted = [(method.seeded(seed), studies)]
    if len(studies) > 1:
        wanted += [(replace(method, strategy="single").seeded(seed), [s]) for s in studies]
    return train_all(wanted)


def pair_stability(
    method: Method, studies: Sequence[Study], seed: int, n_bootstraps: int,
    advance: Callable[[float], None],
) -> pd.DataFrame:  # fmt: skip
    """For each full-data pair, the share of bootstraps that chose it again.

    `study` is empty for the model of all studies, and otherwise names a single-study model.
    """
    full = [model.details["pairs"] for model in _fit_all(method, studies, seed)]
    found = [np.zeros(len(pairs)) for pairs in full]
    for bootstrap in range(n_bootstraps):
        drawn = [_resampled(s, generator_from(seed, bootstrap, s.name)) for s in studies]
        for pairs, counts, model in zip(full, found, _fit_all(method, drawn, seed), strict=True):
            counts += [pair in model.details["pairs"] for pair in pairs]
        advance(1)
    names = ["", *(study.name for study in studies)]
    rows = [
        (name, *pair, count / n_bootstraps)
        for name, pairs, counts in zip(names, full, found, strict=False)
        for pair, count in zip(pairs, counts, strict=True)
    ]
    return pd.DataFrame(rows, columns=["study", "first", "second", "stability"])
