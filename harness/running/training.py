"""Fitting a method on training studies, and on folds of them.

Nothing here is ever given a test study's labels.
"""

import warnings
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from ...methods import hooks
from ...methods.base import Array
from ...methods.routing import fit_routed, fit_transform_routed
from ..core.calibration import Calibration, fit_calibration
from ..core.method import Method
from ..core.outcome import Outcome
from ..core.predictions import Outputs, Predictions
from ..core.study import Study
from .clinical_fitting import fit_clinical_rule
from .folds import Fold, held_out_folds
from .model import Model
from .rival_models import NO_GENES, ClinicalModel, PublishedModel
from .samples import Samples, gene_names, stack, stack_ranks, trainable_genes

_MOST_CALIBRATION_FOLDS = 10  # so that the cost stays linear in the number of studies
_MOST_PREVALIDATION_FOLDS = 5


@dataclass(frozen=True)
class Selection:
    columns: Array  # best first
    details: dict[str, Any]


def _select(selector: Any, samples: Samples, names: Array) -> Selection:
    fit_routed(selector, *samples)
    return Selection(hooks.selected_columns(selector), hooks.describe(selector, names))


def select_elsewhere(method: Method, studies: Sequence[Study]) -> Selection:
    """Fit a method's selector on studies that its estimator does not train on."""
    genes = trainable_genes(studies, method.gene_filter)
    selection = _select(method.selector, stack(studies, genes), gene_names(studies)[genes])
    details = selection.details | {"selected_on": [study.name for study in studies]}
    return Selection(genes[selection.columns], details)


def train(
    method: Method, studies: Sequence[Study], outcome: Outcome, selection: Selection | None = None
) -> Model:
    """Fit a fresh copy of a method (see `Method.seeded`). `selection` was made elsewhere."""
    if method.role == "published":
        return PublishedModel(method, outcome, studies, NO_GENES)
    if method.covariates:
        return _with_covariates(method, studies, outcome, selection)
    genes = trainable_genes(studies, method.gene_filter if selection is None else 0)
    model = Model(method, outcome, studies, genes)
    model.calibration = calibration_from(method, studies, outcome, selection=selection)
    samples, names = _preprocessed(method.preprocess, studies, genes)
    if selection is not None:
        usable = selection.columns[np.isin(selection.columns, genes)]
        selection = Selection(np.searchsorted(genes, usable), selection.details)
    elif method.selector is not None:
        selection = _select(method.selector, samples, names)
    if selection is not None:
        model.columns = selection.columns
        samples, names = samples._replace(X=samples.X[:, model.columns]), names[model.columns]
        model.details = {**selection.details, "selected": names.tolist(), "genes": names.tolist()}
    if method.align is not None:
        fit_routed(method.align, *samples)
    if hooks.needs_gene_names(method.estimator):
        hooks.keep_gene_names(method.estimator)
        model.column_names = names
        samples = samples._replace(X=model.named(samples.X))
    with hooks.giving_away(method.estimator):
        fit_routed(method.estimator, *samples, merged=method.strategy.merges)
    if outcome.needs_cutoff:
        model.cutoff = outcome.cutoff(method.estimator, samples.X)
    model.note_estimator(names)
    return model


def _with_covariates(
    method: Method, studies: Sequence[Study], outcome: Outcome, selection: Selection | None
) -> ClinicalModel:
    """The regression sees held-out scores, as Tibshirani and Efron (2002) advise. A model's scores
    of its own training samples would drown the covariates."""
    calibration = calibration_from(method, studies, outcome, selection=selection)
    of_genes, scores = None, None
    if method.estimator is not None:
        alone = replace(method, covariates=(), calibrate=False)
        if not (folds := held_out_folds(studies, outcome, 0, _MOST_PREVALIDATION_FOLDS)):
            raise ValueError(f"{studies[0].name} is too small to give held-out scores.")
        (held_out,) = held_out_predictions([alone], folds, studies, outcome, 0, 1, selection)
        scores = {name: predictions.scores for name, predictions in held_out.items()}
        (of_genes,) = train_all([(alone, studies)], outcome, 1, selection)
    rule = fit_clinical_rule(studies, method.covariates, outcome, scores)
    return ClinicalModel(
        method, outcome, studies, NO_GENES, None, {"clinical": rule},
        calibration=calibration, rule=rule, of_genes=of_genes,
    )  # fmt: skip


def _preprocessed(step: Any, studies: Sequence[Study], genes: Array) -> tuple[Samples, Array]:
    """Fit the step, if any. Return what it makes of the studies, and its columns' names."""
    names = gene_names(studies)[genes]
    if hooks.reads_ranks_only(step):
        return stack(studies, genes, step.fit(np.zeros((1, len(genes)))).reference_), names
    samples = stack(studies, genes)
    if step is None:
        return samples, names
    with hooks.giving_away(step):
        samples = samples._replace(X=fit_transform_routed(step, *samples))
    names = hooks.transformed_names(step, names)
    if samples.X.shape[1] != len(names):
        names = hooks.numbered_features(samples.X.shape[1])
    return samples, names


def shares_ranks(method: Method) -> bool:
    """Whether it reads the ranks that a study keeps, of all the genes that can be trained on."""
    if method.gene_filter or not method.learns_from_genes:
        return False
    is_ranked = batch_key(method) is not None and hooks.fits_many_on_ranks(method.estimator)
    return is_ranked or hooks.reads_ranks_only(method.preprocess)


def batch_key(method: Method) -> Hashable | None:
    """Methods with the same key can be fitted together by `train_together`."""
    has_steps = any(step is not None for step in (method.preprocess, method.selector, method.align))
    is_alone = has_steps or method.role != "trained"
    return None if is_alone else hooks.batch_key(method.estimator, method.strategy.merges)


def train_together(
    wanted: Sequence[tuple[Method, Sequence[Study]]], outcome: Outcome, threads: int | None
) -> list[Model]:
    """The same models as `train` gives one by one, from one call of their `fit_many`."""
    studies = {study.name: study for _, used in wanted for study in used}
    first_genes = wanted[0][1][0].genes
    if any(used[0].genes != first_genes for _, used in wanted):
        raise ValueError("Fits on different genes cannot share a table.")
    keys = [(tuple(study.name for study in used), method.gene_filter) for method, used in wanted]
    genes = {key: trainable_genes([studies[name] for name in key[0]], key[1]) for key in set(keys)}
    union = np.flatnonzero(np.bincount(np.concatenate(list(genes.values()))))
    fits = [
        hooks.SharedFit(
            method.estimator, key[0], np.isin(union, genes[key]), method.strategy.merges
        )
        for (method, _), key in zip(wanted, keys, strict=True)
    ]
    models = [
        Model(
            method,
            outcome,
            used,
            union,
            calibration=calibration_from(method, used, outcome, threads),
        )
        for method, used in wanted
    ]
    as_table = stack_ranks if hooks.fits_many_on_ranks(first := fits[0].estimator) else stack
    hooks.shared_fitter(first)(fits, *as_table(list(studies.values()), union), threads)
    names = gene_names(models[0].studies)[union]
    for model in models:
        if outcome.needs_cutoff:
            model.cutoff = outcome.cutoff(model.method.estimator, stack(model.studies, union).X)
        model.note_estimator(names)
    return models


def train_all(
    wanted: Sequence[tuple[Method, Sequence[Study]]],
    outcome: Outcome,
    threads: int | None = None,
    selection: Selection | None = None,
) -> list[Model]:
    """Fit several methods, together if they can share their work."""
    keys = {batch_key(method) for method, _ in wanted}
    if len(keys) == 1 and keys != {None}:
        return train_together(wanted, outcome, threads)
    return [train(method, studies, outcome, selection) for method, studies in wanted]


def _in_order(parts: Sequence[Outputs], rows: Sequence[Array]) -> Outputs:
    order = np.argsort(np.concatenate(rows))
    calls, scores, probabilities = Outputs.joined(parts)
    return Outputs(
        calls[order], scores[order], None if probabilities is None else probabilities[order]
    )


def held_out_outputs(
    methods: Sequence[Method],
    folds: Sequence[Fold],
    outcome: Outcome,
    seed: int,
    threads: int | None = None,
    selection: Selection | None = None,
    as_margins: bool = False,
) -> list[dict[str, Outputs]]:
    """For each method, its answers in each study that the folds hold out, in the samples' order.

    `as_margins` gives `Model.margins` for scores, and no probabilities.
    """
    rows = [fold.rows for fold in folds if fold.rows is not None]
    parts: list[dict[str, list[Outputs]]] = [defaultdict(list) for _ in methods]
    # Parts of one study have one name, so only whole studies can share their work across folds.
    for batch in [[fold] for fold in folds] if rows else [folds]:
        wanted = [(method.seeded(seed), fold.train) for fold in batch for method in methods]
        models = train_all(wanted, outcome, threads, selection)
        for model, (fold, answers) in zip(models, product(batch, parts), strict=True):
            for test in fold.tests:
                outputs = model.predict_study(test, align=not rows)
                if as_margins:
                    outputs = Outputs(outputs.calls, model.margins(outputs.scores))
                answers[test.name].append(outputs)
    return [
        {name: _in_order(each, rows) if rows else each[0] for name, each in answers.items()}
        for answers in parts
    ]


def held_out_predictions(
    methods: Sequence[Method],
    folds: Sequence[Fold],
    studies: Sequence[Study],
    outcome: Outcome,
    seed: int,
    threads: int | None = None,
    selection: Selection | None = None,
) -> list[dict[str, Predictions]]:
    """For each method, its held-out calls and margins beside the truth."""
    methods = [replace(method, calibrate=False) for method in methods]
    found = held_out_outputs(methods, folds, outcome, seed, threads, selection, as_margins=True)
    return [
        {
            s.name: Predictions(s.y, *each[s.name], patients=s.patients)
            for s in studies
            if s.name in each
        }
        for each in found
    ]


def calibration_from(
    method: Method,
    studies: Sequence[Study],
    outcome: Outcome,
    threads: int | None = None,
    selection: Selection | None = None,
    most_folds: int = _MOST_CALIBRATION_FOLDS,
) -> Calibration | None:
    """From the training studies alone. The method is not fitted yet, and its seeds are set."""
    if not (method.calibrate and outcome.has_probabilities):
        return None
    try:
        if not (folds := held_out_folds(studies, outcome, 0, most_folds)):
            raise ValueError(f"{studies[0].name} is too small for folds.")
        (held_out,) = held_out_predictions([method], folds, studies, outcome, 0, threads, selection)
    except ValueError as error:  # A method may need all of its studies. Its calls still count.
        warnings.warn(f"No probabilities, for lack of held-out scores: {error}", stacklevel=2)
        return None
    return fit_calibration(list(held_out.values()))
