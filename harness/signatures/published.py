"""Signatures that were made elsewhere, as rivals of the methods that are trained here."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...methods.base import Array
from ...methods.missing import fill_training_gaps
from ..cohorts.clinical.columns import label_key
from ..cohorts.genes.naming import Annotations
from ..cohorts.new_samples import gene_positions
from ..core.choices import Coverage
from ..core.collection import Preparation
from ..core.outcome import Outcome, SeveralClasses
from ..core.predictions import Outputs
from ..core.study import Study
from ..errors import UserError, a_few, counted, unknown
from ..formats import text
from ..formats.settings import texts
from ..formats.weights import checked_weights, read_weights
from ..stats.effects import z_scores
from .batch import Batch
from .record import SignatureRecord
from .scoring import score_batch
from .validating import class_codes

_VALUES = {"z": "z-scores", "log": "log values"}
_SERIES = re.compile(r"gse\d+")
_TRAINED_ON = "the signature was trained on the study"


class _Published:
    """`trained_on` names the studies that made it, which cannot test it."""

    def __init__(self, trained_on: str | Sequence[str]) -> None:
        self._trained_on = set(map(_study_key, texts(trained_on, "trained_on")))
        self._annotations = Annotations()

    def _over(self, genes: list[str], whole: Study, facts: Preparation) -> Study:
        """The study over these genes, by their own names or their current ones. NaN if absent."""
        current = self._annotations.current_names(genes, facts.gene_table)
        columns = gene_positions(genes, current, whole.genes)
        return whole.with_values(np.where(columns >= 0, whole.X[:, columns], np.nan), genes)

    def knows_training(self, studies: Sequence[Study]) -> bool:
        return any(map(self._is_named, studies))

    def _is_named(self, study: Study) -> bool:
        return _study_key(study.name) in self._trained_on


def _study_key(name: str) -> str:
    """A GEO series is one study, whatever platform its name goes on to give."""
    series = _SERIES.match(key := text.name_key(name))
    return series[0] if series else key


class PublishedWeights(_Published):
    """A weighted sum of genes. A higher one points to the case, or to an earlier event.

    `weights` is a table's file, or the table. `values` is "z" or "log". Weights that add up to
    zero are a ratio of genes, and so are by default applied to log values. Others are applied to
    each gene's z-scores in the study.
    """

    def __init__(
        self,
        weights: str | pd.DataFrame,
        trained_on: str | Sequence[str] = (),
        values: str | None = None,
    ) -> None:
        stated: dict[str, list[str]] = {}
        if isinstance(weights, str):
            weights, stated = read_weights(Path(weights).expanduser())
        super().__init__([*texts(trained_on, "trained_on"), *stated.get("trained_on", ())])
        self._weights = checked_weights(weights)
        values = values or " ".join(stated.get("values", ()))
        is_ratio = (self._weights.sum().abs() < 1e-9 * self._weights.abs().sum()).all()
        self._values = text.fold(str(values)) or ("log" if is_ratio else "z")
        if self._values not in _VALUES:
            raise unknown("values", self._values, _VALUES)
        self.uses_test_cohort = self._values == "z"

    def view(self, whole: Study, facts: Preparation, outcome: Outcome) -> tuple[Study, str]:
        self._by_class(outcome)
        study = self._over(list(self._weights.index), whole, facts)
        if self._is_named(study):
            return study, _TRAINED_ON
        lack = f"the study has none of its genes, such as {a_few(study.genes[:3])}"
        return study, "" if _is_measured(study).any() else lack

    def applied(
        self, train: Sequence[Study], test: Study, outcome: Outcome
    ) -> tuple[Outputs, Coverage]:
        weights, is_used = self._by_class(outcome), _is_measured(test)
        cutoffs = []
        for study in train:
            # A sum of log values has its level only over the same genes.
            genes = _is_measured(study) if self._values == "z" else is_used
            if genes.any() and _is_measured(study)[genes].all():
                cutoffs.append(_cutoffs(self._scores(study, weights, genes), study.y))
        cutoff = pd.DataFrame(cutoffs, columns=range(weights.shape[1]), dtype=float).mean()
        scores = self._scores(test, weights, is_used) - cutoff.fillna(0).to_numpy()
        scores = scores[:, 0] if weights.shape[1] == 1 else scores
        coverage = Coverage(
            int(is_used.sum()),
            len(is_used),
            float(np.abs(weights[is_used]).sum() / np.abs(weights).sum()),
            _VALUES[self._values],
            bool(cutoff.notna().all()),
        )
        return Outputs(outcome.calls(scores), scores), coverage

    def _scores(self, study: Study, weights: Array, genes: Array) -> Array:
        """A sum of z-scores is divided by its SD, so that one cut-off serves any of its genes."""
        X, is_z = study.X[:, genes], self._values == "z"
        values = z_scores(X) if is_z else fill_training_gaps(X)
        # A matrix product may round equal rows differently, and so would break their tie.
        sums = np.column_stack([(values * each).sum(axis=1) for each in weights[genes].T])
        return z_scores(sums) if is_z else sums

    def _by_class(self, outcome: Outcome) -> Array:
        """(genes, 1), or with several classes a column for each, in their order."""
        columns = {label_key(str(name)): each for name, each in self._weights.items()}
        if isinstance(outcome, SeveralClasses):
            if any(label_key(name) not in columns for name in outcome.classes):
                raise UserError(
                    "With several classes, a published signature needs a column of weights under "
                    f"the name of each: {a_few(outcome.classes, 20)}."
                )
            return np.column_stack([columns[label_key(name)] for name in outcome.classes])
        if self._weights.shape[1] > 1:
            raise UserError(
                f"For {outcome.title}, a published signature has one column of weights. Of "
                f"{a_few(self._weights.columns)}, call that one `weight`."
            )
        return np.asarray(self._weights)


def _is_measured(study: Study) -> Array:
    return np.asarray(~np.isnan(study.X).all(axis=0))


def _cutoffs(scores: Array, y: Array) -> Array:
    """The median risk, or for each class the middle between its mean score and the others'."""
    if y.dtype.names:
        return np.asarray(np.median(scores, axis=0))
    labels, middles = [1] if scores.shape[1] == 1 else range(scores.shape[1]), []
    for label, own in zip(labels, scores.T, strict=True):
        means = pd.Series(own).groupby(y == label).mean()
        middles.append(means.mean() if len(means) == 2 else np.nan)
    return np.array(middles)


class PublishedSignature(_Published):
    """A signature of `crossstudy fit`, with its own cut-off. It knows its training samples."""

    uses_test_cohort = False

    def __init__(self, signature: str | SignatureRecord, trained_on: str | Sequence[str] = ()):
        super().__init__(trained_on)
        if isinstance(signature, str):
            signature = SignatureRecord.read(Path(signature).expanduser())
        if signature.clinical is not None:
            raise UserError("a signature with covariates cannot be a rival. Use `validate`.")
        self._record = signature

    def view(self, whole: Study, facts: Preparation, outcome: Outcome) -> tuple[Study, str]:
        record = self._record
        self._columns(outcome)
        study = self._over(record.genes_to_read, whole, facts)
        own = study.with_genes(record.rule.gene_names)
        if self._is_named(study):
            return own, _TRAINED_ON
        if n_seen := int(record.has_seen(study, facts.sha256).sum()):
            return own, f"the signature was trained on {n_seen:,} of its {len(study):,} samples"
        values = pd.DataFrame(study.X, study.samples, study.genes)
        batch = Batch(study.name, values, (), facts.genes_in_file, facts.look, facts.decisions)
        try:
            scored = score_batch(record, batch, allow_missing=True)
        except UserError as error:
            return own, str(error)
        if n_uncalled := int((~scored.is_called).sum()):
            why = next(iter(scored.uncalled))
            return own, f"{counted(n_uncalled, 'sample')} cannot be called, as {why}"
        return own, ""

    def applied(
        self, train: Sequence[Study], test: Study, outcome: Outcome
    ) -> tuple[Outputs, Coverage]:
        rule, is_used = self._record.rule, _is_measured(test)
        scores = rule.scores(test.X)
        if scores.ndim == 2:
            scores = scores[:, self._columns(outcome)]
            # A class that cannot be called still needs a finite score, below all the others.
            scores = np.maximum(scores, scores[np.isfinite(scores)].min() - 1)
        calibration = self._record.calibration  # for equally common classes, as the others' are
        probabilities = None if calibration is None else calibration.probabilities(scores)
        sizes = np.abs(getattr(rule, "weights", np.ones(len(is_used))))
        share = float(sizes[is_used].sum() / sizes.sum())
        coverage = Coverage(int(is_used.sum()), len(is_used), share, "ranks")
        return Outputs(outcome.calls(scores), scores, probabilities), coverage

    def knows_training(self, studies: Sequence[Study]) -> bool:
        return True

    def _columns(self, outcome: Outcome) -> Array | None:
        """The signature's number for each of several classes."""
        if (own := self._record.outcome).kind != outcome.kind:
            raise UserError(f"A published signature is for {own.title}, not for {outcome.title}.")
        return class_codes(outcome, own, [])
