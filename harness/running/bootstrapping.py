"""Fitting a method again on bootstrap samples, to see how much its choices owe to chance."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from ..core.outcome import Outcome
from ..core.study import Study
from ..digests import generator_from
from ..stats.sampling import resampled_rows
from .model import Model
from .training import select_elsewhere, train_all


def bootstrap_sample(
    studies: Sequence[Study], outcome: Outcome, seed: int, number: int
) -> list[Study]:
    """Each study's patients, drawn with replacement within its classes."""
    drawn = []
    for study in studies:
        rng = generator_from(seed, number, study.name)
        drawn.append(study.resampled(resampled_rows(outcome.strata(study.y), study.patients, rng)))
    return drawn


def shares_chosen_again(
    models: Sequence[Model],
    seed: int,
    n_bootstraps: int,
    threads: int | None,
    select_on: Sequence[Study] = (),
    advance: Callable[[float], None] = lambda bootstraps: None,
) -> list[list[float]]:
    """For each model's pairs, or else its genes, the share of bootstraps that choose each again.

    Models that make no such choice are not fitted again.
    """
    chosen, outcome = [model.choices.chosen for model in models], models[0].outcome
    studies = list({study.name: study for model in models for study in model.studies}.values())
    counts = [Counter[Hashable]() for _ in models]
    for number in range(n_bootstraps if any(chosen) else 0):
        drawn = {study.name: study for study in bootstrap_sample(studies, outcome, seed, number)}
        wanted = [
            (replace(m.method, calibrate=False).seeded(seed), [drawn[s.name] for s in m.studies])
            for m in models
        ]
        others = bootstrap_sample(select_on, outcome, seed, number)
        selection = select_elsewhere(wanted[0][0], others) if others else None
        for count, again in zip(
            counts, train_all(wanted, outcome, threads, selection), strict=True
        ):
            count.update(set(again.choices.chosen))
        advance(1)
    return [
        [count[choice] / n_bootstraps for choice in choices]
        for count, choices in zip(counts, chosen, strict=True)
    ]
