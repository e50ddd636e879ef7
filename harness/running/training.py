"""Fitting a method on training studies, and applying it to new samples.

Nothing here is ever given a test study's labels.
"""

import warnings
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...methods import hooks
from ...methods.base import Array
from ...methods.missing import fill_test_gaps, fill_training_gaps, median_rank_levels, usable_genes
from ...methods.pairs.voting import pair_votes
from ...methods.routing import fit_routed, fit_transform_routed
from ...methods.selection import informative_genes
from ..core.calibration import Calibration, fit_calibration
from ..core.method import Method
from ..core.outcome import Outcome
from ..core.predictions import Outputs, Predictions
from ..core.study import Study
from ..errors import UserError, a_few
from .folds import Fold, fold_rows, held_out_folds

_MOST_CALIBRATION_FOLDS = 10  # so that the cost stays linear in the number of studies


class Samples(NamedTuple):
    """Several studies as one table."""

    X: Array
    y: Array
    study: Array
    patient: Array | None


def stack(studies: Sequence[Study], genes: Array) -> Samples:
    """A new table of some genes, with its gaps filled."""
    X = np.vstack([fill_training_gaps(study.X.take(genes, axis=1)) for study in studies])
    sizes = [len(study) for study in studies]
    patient = None
    if any(study.patients is not None for study in studies):
        numbers = [np.arange(len(s)) if s.patients is None else s.patients for s in studies]
        # A patient's number counts only within the study.
        patient = np.concatenate(numbers) + np.repeat(np.cumsum([0, *sizes[:-1]]), sizes)
    names = np.repeat([study.name for study in studies], sizes)
    return Samples(X, np.concatenate([study.y for study in studies]), names, patient)


def trainable_genes(studies: Sequence[Study], gene_filter: int) -> Array:
    """The columns that are measured well enough in all these studies, and that pass the filter."""
    genes = np.flatnonzero(np.all([usable_genes(study.X) for study in studies], axis=0))
    if len(genes) < 2:
        raise UserError(
            f"Under two genes have values for 80% of each of {a_few(s.name for s in studies)}."
        )
    if gene_filter and gene_filter < len(genes):
        filled = [fill_training_gaps(study.X[:, genes]) for study in studies]
        genes = genes[informative_genes(filled, gene_filter)]
    return genes


def gene_names(studies: Sequence[Study]) -> Array:
    return np.array(studies[0].genes, object)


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


@dataclass
class Model:
    """A fitted method."""

    method: Method
    outcome: Outcome
    studies: Sequence[Study]
    genes: Array  # the columns of the collection that it reads
    columns: Array | None = None  # those of them that reach the estimator, if not all
    details: dict[str, Any] = field(default_factory=dict)
    cutoff: float = 0.0  # between the calls, if the estimator gives only scores
    column_names: Array | None = None  # only for an estimator that asks for them
    calibration: Calibration | None = None

    @cached_property
    def levels(self) -> Array:
        return median_rank_levels(stack(self.studies, self.genes).X)

    @property
    def pooled_name(self) -> str:
        """What to call its studies where the estimator took them for one."""
        return self.studies[0].name if len(self.studies) == 1 else "merged"

    def predict(self, X: Array, align: bool = True) -> Outputs:
        """X has all the collection's genes. Samples of a training study need no `align`."""
        method, X = self.method, X.take(self.genes, axis=1)
        if not method.handles_gaps and np.isnan(X).any():
            X = fill_test_gaps(X, self.levels)
        if method.preprocess is not None:
            X = np.asarray(method.preprocess.transform(X))
        if self.columns is not None:
            X = X[:, self.columns]
        if align and method.align is not None:
            X = method.align.transform(X)
        outputs = self.outcome.outputs(method.estimator, self.named(X), self.cutoff)
        if not method.calibrate:
            return outputs
        margins, calibration = self.margins(outputs.scores), self.calibration
        probabilities = None if calibration is None else calibration.probabilities(margins)
        return outputs._replace(probabilities=probabilities)

    def margins(self, scores: Array) -> Array:
        """Its scores, with zero between two classes, and -inf for a class that it never met."""
        estimator = self.method.estimator
        if scores.ndim == 2:
            classes = np.arange(scores.shape[1])
            known = np.isin(classes, getattr(estimator, "classes_", classes))
            return np.where(known, scores, -np.inf)
        is_centred = self.outcome.needs_cutoff or hasattr(estimator, "decision_function")
        return scores if is_centred else scores - 0.5

    def votes(self, X: Array) -> Array | None:
        """How each of its gene pairs votes in each sample, if it is a model of such pairs."""
        pairs = np.array(self.details.get("pairs", ()), object)
        if not (len(pairs) and self.method.handles_gaps):
            return None
        columns = pd.Index(self.studies[0].genes).get_indexer(pairs.ravel()).reshape(-1, 2)
        return None if (columns < 0).any() else pair_votes(X, columns)

    def named(self, X: Array) -> Any:
        """The estimator's columns, in the form that it asks for."""
        return X if self.column_names is None else pd.DataFrame(X, columns=self.column_names)

    def note_estimator(self, names: Array) -> None:
        """Add what the fitted estimator says of itself to `details`."""
        self.details |= hooks.describe(self.method.estimator, names)
        if weights := hooks.largest_weights(self.method.estimator, names):
            self.details["largest_weights"] = weights
        if list(scores := self.details.get("study_scores", {})) == [0]:
            self.details["study_scores"] = {self.pooled_name: scores[0]}


def train(
    method: Method, studies: Sequence[Study], outcome: Outcome, selection: Selection | None = None
) -> Model:
    """Fit a fresh copy of a method (see `Method.seeded`). `selection` was made elsewhere."""
    genes = trainable_genes(studies, method.gene_filter if selection is None else 0)
    samples, names = stack(studies, genes), gene_names(studies)[genes]
    model = Model(method, outcome, studies, genes)
    model.calibration = _calibration(method, studies, outcome, selection=selection)
    if method.preprocess is not None:
        samples = samples._replace(X=fit_transform_routed(method.preprocess, *samples))
        names = hooks.transformed_names(method.preprocess, names)
        if samples.X.shape[1] != len(names):
            names = np.array([f"feature {at + 1}" for at in range(samples.X.shape[1])], object)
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
    fit_routed(method.estimator, *samples, merged=method.strategy.merges)
    if outcome.needs_cutoff:
        model.cutoff = outcome.cutoff(method.estimator, samples.X)
    model.note_estimator(names)
    return model


def batch_key(method: Method) -> Hashable | None:
    """Methods with the same key can be fitted together by `train_together`."""
    has_steps = any(step is not None for step in (method.preprocess, method.selector, method.align))
    return None if has_steps else hooks.batch_key(method.estimator, method.strategy.merges)


def train_together(
    wanted: Sequence[tuple[Method, Sequence[Study]]], outcome: Outcome, threads: int | None
) -> list[Model]:
    """The same models as `train` gives one by one, from one call of their `fit_many`."""
    studies = {study.name: study for _, used in wanted for study in used}
    keys = [(tuple(study.name for study in used), method.gene_filter) for method, used in wanted]
    genes = {key: trainable_genes([studies[name] for name in key[0]], key[1]) for key in set(keys)}
    union = np.unique(np.concatenate(list(genes.values())))
    fits = [
        hooks.SharedFit(
            method.estimator, key[0], np.isin(union, genes[key]), method.strategy.merges
        )
        for (method, _), key in zip(wanted, keys, strict=True)
    ]
    models = [
        Model(
            method, outcome, used, union, calibration=_calibration(method, used, outcome, threads)
        )
        for method, used in wanted
    ]
    samples = stack(list(studies.values()), union)
    fits[0].estimator.fit_many(fits, *samples, threads)
    for model, fit in zip(models, fits, strict=True):
        if outcome.needs_cutoff:
            model.cutoff = outcome.cutoff(
                fit.estimator, samples.X[np.isin(samples.study, fit.studies)]
            )
        model.note_estimator(gene_names(model.studies)[union])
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


def cross_validate(
    method: Method, study: Study, outcome: Outcome, n_folds: int, seed: int
) -> Outputs:
    """Out-of-fold answers, in the order of the study's samples."""
    folds = fold_rows(study, outcome, n_folds, seed)
    parts = [
        train(method.seeded(seed), [study.subset(rows)], outcome).predict(study.X[held_out], False)
        for rows, held_out in folds
    ]
    return _in_order(parts, [held_out for _, held_out in folds])


def _in_order(parts: Sequence[Outputs], rows: Sequence[Array]) -> Outputs:
    order = np.argsort(np.concatenate(rows))
    calls, scores, probabilities = (
        None if any(part is None for part in column) else np.concatenate(column)[order]
        for column in zip(*parts, strict=True)
    )
    return Outputs(np.asarray(calls), np.asarray(scores), probabilities)


def held_out_predictions(
    methods: Sequence[Method],
    folds: Sequence[Fold],
    studies: Sequence[Study],
    outcome: Outcome,
    seed: int,
    threads: int | None = None,
    selection: Selection | None = None,
) -> list[dict[str, Predictions]]:
    """For each method, its calls and `Model.margins` in each study that the folds hold out."""
    methods = [replace(method, calibrate=False) for method in methods]
    rows = [fold.rows for fold in folds if fold.rows is not None]
    parts: list[dict[str, list[Outputs]]] = [defaultdict(list) for _ in methods]
    # Parts of one study have one name, so only whole studies can share their work across folds.
    for batch in [[fold] for fold in folds] if rows else [folds]:
        wanted = [(method.seeded(seed), fold.train) for fold in batch for method in methods]
        models = train_all(wanted, outcome, threads, selection)
        for model, (fold, answers) in zip(models, product(batch, parts), strict=True):
            for test in fold.tests:
                calls, scores, _ = model.predict(test.X, align=not rows)
                answers[test.name].append(Outputs(calls, model.margins(scores)))
    return [
        {
            study.name: Predictions(
                study.y,
                *(_in_order(answers[study.name], rows) if rows else answers[study.name][0]),
                patients=study.patients,
            )
            for study in studies
            if study.name in answers
        }
        for answers in parts
    ]


def _calibration(
    method: Method,
    studies: Sequence[Study],
    outcome: Outcome,
    threads: int | None = None,
    selection: Selection | None = None,
) -> Calibration | None:
    """From the training studies alone. The method is not fitted yet, and its seeds are set."""
    if not (method.calibrate and outcome.has_probabilities):
        return None
    try:
        if not (folds := held_out_folds(studies, outcome, 0, _MOST_CALIBRATION_FOLDS)):
            raise ValueError(f"{studies[0].name} is too small for folds.")
        (held_out,) = held_out_predictions([method], folds, studies, outcome, 0, threads, selection)
    except ValueError as error:  # A method may need all of its studies. Its calls still count.
        warnings.warn(f"No probabilities, for lack of held-out scores: {error}", stacklevel=2)
        return None
    return fit_calibration(list(held_out.values()))
