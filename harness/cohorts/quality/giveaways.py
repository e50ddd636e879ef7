"""Features that give the outcome away, such as a copy of the label or a score made from it."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from ....methods.base import Array
from ....methods.missing import fill_training_gaps
from ...core.collection import Collection
from ...core.outcome import Survival
from ...core.predictions import Predictions
from ...core.records import Flag
from ...core.study import Study
from ...errors import UserError, a_few
from ...metrics import auc, c_index
from ...stats.effects import gene_effects, outcome_columns

_LEAST_SAMPLES = 20
_MOST_FEATURES = 5  # that give it away together
_LEAST_AUC, _LEAST_C = 0.95, 0.8
_TELLING_GAPS = 0.7  # between two classes, in the share of samples for which a covariate is known
_LEAD = 2  # times the next feature's standardised effect, which unlike an AUC has no ceiling


def refuse_copies_of_the_outcome(collection: Collection) -> None:
    """No measurement has just one value in each class, or equals the survival time."""
    strata = {study.name: collection.outcome.strata(study.y) for study in collection.studies}
    studies = [s for s in collection.studies if (np.bincount(strata[s.name]) >= 2).sum() >= 2]
    if sum(map(len, studies)) < _LEAST_SAMPLES:
        return
    as_class = as_time = np.arange(len(collection.genes))
    for study in studies:
        _, firsts, classes = np.unique(strata[study.name], return_index=True, return_inverse=True)
        as_class = as_class[np.ptp(study.X[firsts][:, as_class], axis=0) > 0]
        for sample, first in zip(study.X, firsts[classes], strict=True):
            as_class = as_class[sample[as_class] == study.X[first, as_class]]
        if isinstance(collection.outcome, Survival):
            times = study.y["time"]
            in_order = study.X[np.argsort(times)][:, as_time]
            steps = np.sign(np.diff(in_order, axis=0))
            as_time = as_time[(steps == np.sign(np.diff(np.sort(times)))[:, None]).all(axis=0)]
    suspects = {*as_class, *(as_time if isinstance(collection.outcome, Survival) else ())}
    if suspects:
        names = a_few(collection.genes[gene] for gene in sorted(suspects))
        raise UserError(
            f"{names} is the label itself, among the genes. List it as `clinical` in studies.yaml."
        )


def refuse_telling_gaps(
    name: str, columns: Mapping[str, pd.Series], collection: Collection
) -> None:
    """A covariate that was recorded because of the outcome, as a stage is, predicts nothing."""
    outcome = collection.outcome
    for study in collection.every_study:
        column, strata = columns[study.name], outcome.strata(study.y)
        shares = column.notna().groupby(strata).mean()[column.groupby(strata).size() >= 5]
        if shares.max() - shares.min() >= _TELLING_GAPS:
            most, least = (outcome.stratum_names[at] for at in (shares.idxmax(), shares.idxmin()))
            raise UserError(
                f"The covariate {name!r} gives the outcome away: in {study.name} it is known for "
                f"{shares.max():.0%} of {most!r} and {shares.min():.0%} of {least!r}. Leave it out."
            )


def refuse_telling_values(
    name: str, columns: Mapping[str, pd.Series], collection: Collection
) -> None:
    outcome, n_told = collection.outcome, 0
    for study in collection.every_study:
        column, strata = columns[study.name], outcome.strata(study.y)
        if column.nunique() > 1 and np.ptp(strata[is_known := column.notna().to_numpy()]):
            if not _tells(column[is_known], strata[is_known], study.y[is_known]):
                return
            n_told += is_known.sum()
    if n_told >= _LEAST_SAMPLES:
        raise UserError(
            f"The covariate {name!r} gives the outcome away: in every study that has it, it tells "
            "each sample's outcome without fail. Leave it out."
        )


def _tells(values: pd.Series, strata: Array, y: Array) -> bool:
    """Whether the values divide the classes, or follow the times."""
    by_stratum = values.groupby(strata)
    if values.dtype != float:
        return bool(by_stratum.nunique().sum() == values.nunique())
    ranges = by_stratum.agg(["min", "max"]).sort_values("min").to_numpy()
    are_apart = (ranges[1:, 0] > ranges[:-1, 1]).all()
    return bool(are_apart or (y.dtype.names and abs(spearmanr(values, y["time"])[0]) > 0.99))


def lone_predictors(collection: Collection) -> Iterator[Flag]:
    """A flag if a few features each predict nearly perfectly, and no other comes near them."""
    outcome = collection.outcome
    studies = [study for study in collection.studies if outcome.training_size(study.y) >= 2]
    if sum(map(len, studies)) < _LEAST_SAMPLES or len(collection.genes) < 4:
        return
    outcomes = [outcome_columns(study.y, len(outcome.call_names)) for study in studies]
    evidence: Any = sum(
        gene_effects(study.X, own) * len(study)
        for study, own in zip(studies, outcomes, strict=True)
    )
    strongest, sides = np.abs(evidence).max(axis=0), np.abs(evidence).argmax(axis=0)
    genes = np.argsort(-strongest, kind="stable")[: _MOST_FEATURES + 1]
    correlations = (strongest[genes] / sum(map(len, studies))).clip(max=1 - 1e-9)
    sizes = correlations / np.sqrt(1 - correlations**2)
    if not (leads := sizes[:-1] > _LEAD * sizes[1:]).any():
        return
    genes = genes[: np.flatnonzero(leads)[-1] + 1]
    values = [
        np.nanmean(
            [
                _alone(study, own[:, sides[gene]], gene, np.sign(evidence[sides[gene], gene]))
                for study, own in zip(studies, outcomes, strict=True)
            ]
        )
        for gene in genes
    ]
    metric, least = (c_index, _LEAST_C) if isinstance(outcome, Survival) else (auc, _LEAST_AUC)
    if found := {collection.genes[g]: v for g, v in zip(genes, values, strict=True) if v >= least}:
        names = a_few(found)
        subject = f"One feature alone, {names}," if len(found) == 1 else f"Each of {names} alone"
        figure = f"mean {metric.title} {min(found.values()):.2f}"
        yield Flag(
            "one feature", f"{subject} predicts the outcome ({figure}), far ahead of all others."
        )


def _alone(study: Study, target: Array, gene: int, sign: float) -> float:
    scores = sign * fill_training_gaps(study.X[:, [gene]])[:, 0]
    metric, y = (c_index, study.y) if study.y.dtype.names else (auc, target.astype(int))
    return float(metric(Predictions(y, np.zeros(len(y), int), scores)))
