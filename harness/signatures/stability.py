"""How often bootstrap samples give the same pairs (Kim, Lin and Tseng 2016, section 3.2)."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..analysis.sampling import resampled_rows
from ..core.method import Method
from ..core.outcome import Outcome
from ..core.strategy import Strategy
from ..core.study import Study
from ..digests import generator_from
from ..running.training import Model, train_all


def _resampled(study: Study, outcome: Outcome, rng: np.random.Generator) -> Study:
    rows = resampled_rows(outcome.strata(study.y), study.patients, rng)
    patients = None if study.patients is None else study.patients[rows]
    return Study(study.name, study.X[rows], study.y[rows], None, study.genes, patients)


def _fit_all(method: Method, studies: Sequence[Study], outcome: Outcome, seed: int) -> list[Model]:
    """The method on all the studies, then kTSP on each alone if there are several."""
    wanted = [(method.seeded(seed), studies)]
    if len(studies) > 1:
        wanted += [(replace(method, strategy=Strategy.SINGLE).seeded(seed), [s]) for s in studies]
    return train_all(wanted, outcome)


def pair_stability(
    method: Method, studies: Sequence[Study], outcome: Outcome, seed: int, n_bootstraps: int,
    advance: Callable[[float], None],
) -> pd.DataFrame:  # fmt: skip
    """For each full-data pair, the share of bootstraps that chose it again.

    `study` is empty for the model of all studies, and otherwise names a single-study model.
    """
    full = [model.details["pairs"] for model in _fit_all(method, studies, outcome, seed)]
    found = [np.zeros(len(pairs)) for pairs in full]
    for bootstrap in range(n_bootstraps):
        drawn = [_resampled(s, outcome, generator_from(seed, bootstrap, s.name)) for s in studies]
        for pairs, counts, model in zip(
            full, found, _fit_all(method, drawn, outcome, seed), strict=True
        ):
            counts += [pair in model.details["pairs"] for pair in pairs]
        advance(1)
    names = ["", *(study.name for study in studies)]
    rows = [
        (name, *pair, count / n_bootstraps)
        for name, pairs, counts in zip(names, full, found, strict=False)
        for pair, count in zip(pairs, counts, strict=True)
    ]
    return pd.DataFrame(rows, columns=["study", "first", "second", "stability"])
