"""Fitting a method again on bootstrap samples, to see how much its choices owe to chance."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

from ..core.outcome import Outcome
from ..core.study import Study
from ..digests import generator_from
from ..stats.sampling import resampled_rows
from .model import Model
from .planning import Fit
from .training import select_elsewhere, train, train_all


def bootstrap_sample(
    studies: Sequence[Study], outcome: Outcome, seed: int, number: int
) -> list[Study]:
    """Each study's patients, drawn with replacement within its classes."""
    drawn = []
    for study in studies:
        rng = generator_from(seed, number, study.name)
        rows = resampled_rows(outcome.strata(study.y), study.patients, rng)
        # The copies of a sample are one patient, so that no inner fold tests on what it trained on.
        patients = rows if study.patients is None else study.patients[rows]
        drawn.append(Study(study.name, study.X[rows], study.y[rows], None, study.genes, patients))
    return drawn


def shares_chosen_again(fit: Fit, model: Model) -> list[float]:
    """For each of a model's pairs, or else its genes, the share of bootstraps that choose it too.

    A model that makes no such choice is not fitted again.
    """
    chosen, counts = _choices(model), Counter[Hashable]()
    if not chosen:
        return []
    for number in range(fit.bootstraps):
        method = replace(fit.method, calibrate=False).seeded(fit.seed)
        studies = bootstrap_sample(model.studies, fit.outcome, fit.seed, number)
        if others := bootstrap_sample(fit.select_on, fit.outcome, fit.seed, number):
            again = train(method, studies, fit.outcome, select_elsewhere(method, others))
        else:
            (again,) = train_all([(method, studies)], fit.outcome, threads=1)
        counts.update(set(_choices(again)))
    return [counts[choice] / fit.bootstraps for choice in chosen]


def _choices(model: Model) -> list[Hashable]:
    details = model.details
    return [tuple(pair) for pair in details.get("pairs", ())] or list(details.get("genes", ()))
