"""A fitted method, and how it is applied to new samples."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...methods import hooks
from ...methods.base import Array
from ...methods.missing import fill_test_gaps, median_rank_levels
from ...methods.pairs.voting import pair_votes
from ...methods.ranking import at_ranks
from ..core.calibration import Calibration
from ..core.method import Method
from ..core.outcome import Outcome
from ..core.predictions import Outputs
from ..core.study import Study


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
        keep = hooks.reads_ranks_only(self.method.preprocess)  # else no fit would read them again
        ranks = [study.doubled_ranks(self.genes, keep) for study in self.studies]
        return median_rank_levels(np.vstack(ranks))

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
        return self._from_preprocessed(X, align)

    def predict_study(self, study: Study, align: bool = True) -> Outputs:
        """As `predict`, without ranking the samples again if another fit has ranked them."""
        preprocess = self.method.preprocess
        if not hooks.reads_ranks_only(preprocess) or np.isnan(study.X).any():
            return self.predict(study.X, align)
        X = at_ranks(preprocess.reference_, study.doubled_ranks(self.genes))
        return self._from_preprocessed(X, align)

    def _from_preprocessed(self, X: Array, align: bool) -> Outputs:
        method = self.method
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
