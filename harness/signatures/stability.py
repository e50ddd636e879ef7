"""How much a short signature owes to chance, and what another size would give."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...methods import hooks
from ..core.method import Method
from ..core.strategy import Strategy
from ..core.study import Study
from ..running.bootstrapping import bootstrap_sample
from ..running.folds import held_out_folds
from ..running.model import Model
from ..running.training import held_out_predictions, train_all
from .performance import Performance

_SIZES = (2, 5, 10, 20, 40, 80, 160)


def _bootstraps(
    model: Model, seed: int, n_bootstraps: int, advance: Callable[[float], None]
) -> Iterator[list[Study]]:
    for bootstrap in range(n_bootstraps):
        yield bootstrap_sample(model.studies, model.outcome, seed, bootstrap)
        advance(1)


def pair_stability(
    model: Model,
    seed: int,
    n_bootstraps: int,
    advance: Callable[[float], None],
    threads: int | None,
) -> pd.DataFrame:
    """For each pair, the share of bootstraps that chose it again (Kim, Lin and Tseng 2016).

    `study` is empty for the model of all studies, and otherwise names a single-study model.
    """

    def pairs_of_each_model(studies: Sequence[Study]) -> list[list[Sequence[str]]]:
        wanted = [(model.method.seeded(seed), studies)]
        if len(studies) > 1:
            single = replace(model.method, strategy=Strategy.SINGLE)
            wanted += [(single.seeded(seed), [study]) for study in studies]
        return [each.details["pairs"] for each in train_all(wanted, model.outcome, threads)]

    full = pairs_of_each_model(model.studies)
    returns = [np.zeros(len(pairs)) for pairs in full]
    for drawn in _bootstraps(model, seed, n_bootstraps, advance):
        for pairs, counts, chosen in zip(full, returns, pairs_of_each_model(drawn), strict=True):
            counts += [pair in chosen for pair in pairs]
    names = ["", *(study.name for study in model.studies)]
    rows = [
        (name, *pair, count / n_bootstraps)
        for name, pairs, counts in zip(names, full, returns, strict=False)
        for pair, count in zip(pairs, counts, strict=True)
    ]
    return pd.DataFrame(rows, columns=["study", "first", "second", "stability"])


def gene_stability(
    model: Model,
    seed: int,
    n_bootstraps: int,
    advance: Callable[[float], None],
    threads: int | None,
) -> dict[str, float]:
    """For each of a model's genes, the share of bootstraps that chose it again."""
    returns: Counter[str] = Counter()
    for drawn in _bootstraps(model, seed, n_bootstraps, advance):
        (again,) = train_all([(model.method.seeded(seed), drawn)], model.outcome, threads)
        returns.update(set(again.details["genes"]))
    return {gene: returns[gene] / n_bootstraps for gene in model.details["genes"]}


def is_panel(model: Model) -> bool:
    """Whether it needs only the genes that it chose, and `n_genes` says how many."""
    estimator = model.method.estimator
    is_sized = hasattr(estimator, "n_genes") and "genes" in model.details
    return is_sized and hooks.compares_within_samples(estimator)


def performance_by_size(model: Model, seed: int, threads: int | None) -> dict[int, Performance]:
    """Held-out performance of panels of several sizes, whose genes each fold chooses anew."""
    studies, outcome, n_genes = model.studies, model.outcome, len(model.genes)
    sizes = sorted({min(size, n_genes) for size in (*_SIZES, model.method.estimator.n_genes)})
    methods: list[Method] = [model.method.seeded(seed) for _ in sizes]
    for method, size in zip(methods, sizes, strict=True):
        method.estimator.n_genes = size
    if not (folds := held_out_folds(studies, outcome, seed)):
        return {}
    tested = held_out_predictions(methods, folds, studies, outcome, seed, threads)
    lone = studies[0].name if len(studies) == 1 else None
    return {
        size: Performance(outcome, each, cross_validated=lone)
        for size, each in zip(sizes, tested, strict=True)
    }
