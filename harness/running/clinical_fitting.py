"""The logistic, multinomial or Cox regression behind `clinical` and `NAME+clinical`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from msgspec.structs import replace
from scipy import special
from sklearn.linear_model import LogisticRegression

from ...methods.base import Array
from ...methods.survival.base import FollowUp
from ...methods.survival.likelihood import PartialLikelihood
from ..core.calibration import balanced_weights
from ..core.clinical_rule import ClinicalRule, Term, term_values, terms_of
from ..core.outcome import Outcome
from ..core.predictions import Predictions
from ..core.study import Study

# A ridge that keeps a rare category's weight finite, and hardly moves any other: a normal prior
# with an SD of 2 for each category, and for one SD of each number.
_PENALTY = 1 / 4
_FREE = 10.0  # the unit of the studies' intercepts, in which that penalty leaves them alone
_STEPS = 2  # that a whole number, such as a stage, may lie beyond the range of training
_UNMET = -1e3  # the intercept of a class that no training study has


def fit_clinical_rule(
    studies: Sequence[Study],
    covariates: Sequence[str],
    outcome: Outcome,
    held_out_scores: Mapping[str, Array] | None = None,
) -> ClinicalRule:
    """Each study has its own intercept or baseline hazard, so a weight rests on the differences
    within studies. A gap takes its study's mean, and a study that lacks a covariate says nothing
    of its weight."""
    clinical = pd.concat([study.clinical_table(covariates) for study in studies], ignore_index=True)
    source = np.repeat(np.arange(len(studies)), [len(study) for study in studies])
    scores = np.concatenate([held_out_scores[s.name] for s in studies]) if held_out_scores else None
    candidates = terms_of(clinical)
    varies = pd.DataFrame(term_values(candidates, clinical)).groupby(source).nunique().max() > 1
    terms = [term for term, is_kept in zip(candidates, varies, strict=True) if is_kept]
    values = pd.DataFrame(term_values(terms, clinical, scores))
    of_genes = [Term("score", None)] * (values.shape[1] - len(terms))
    centred = values - values.groupby(source).transform("mean")
    is_number = np.array([term.level is None for term in (*terms, *of_genes)], bool)
    units = np.where(is_number & (centred.std() > 1e-10), centred.std(), 1)
    X = centred.fillna(0).to_numpy() / units
    weights = _weights(X, source, studies, outcome)
    # A score that ran backwards in the held-out studies did so by chance, and is not turned round.
    if len(of_genes) == 1 and weights[-1, 0] < 0:
        weights = np.vstack([_weights(X[:, :-1], source, studies, outcome), [0]])
    least, most = values.min().fillna(0), values.max().fillna(0)
    margins = np.maximum((most - least) / 4, _STEPS * (values % 1).max().eq(0))
    limits = zip(least - margins, most + margins, strict=True)
    numbers = values.mean().fillna(0), limits, weights / units[:, None]
    fitted = [
        Term(term.column, term.level, float(centre), ends, own.tolist())
        for term, centre, ends, own in zip((*terms, *of_genes), *numbers, strict=True)
    ]
    rule = ClinicalRule(fitted[: len(terms)], fitted[len(terms) :], [0.0] * weights.shape[1])
    return replace(rule, intercepts=_intercepts(rule.scores(clinical, scores), studies, outcome))


def _sample_weights(studies: Sequence[Study]) -> Array:
    """Those of a calibration, in which the classes count the same."""
    weights = balanced_weights([Predictions(s.y, s.y, s.y, patients=s.patients) for s in studies])
    return np.asarray(weights / weights.mean())


def _weights(X: Array, source: Array, studies: Sequence[Study], outcome: Outcome) -> Array:
    """(terms, 1), or (terms, classes) for several classes."""
    y, n_classes = np.concatenate([study.y for study in studies]), len(outcome.call_names)
    if not X.shape[1]:
        return np.zeros((0, 1 if n_classes == 2 else n_classes))
    if not outcome.has_probabilities:
        likelihood = PartialLikelihood(FollowUp.from_labels(y, source, len(y)))
        return likelihood.maximise(X, _PENALTY)[:, None]
    regression = LogisticRegression(
        C=1 / _PENALTY, fit_intercept=False, tol=1e-8, solver="newton-cholesky"
    )
    design = np.hstack([X, _FREE * np.eye(len(studies))[source]])
    regression.fit(design, y, sample_weight=_sample_weights(studies))
    by_class = np.zeros((X.shape[1], n_classes))
    # Between two classes, the second one's weights are those against the first.
    by_class[:, regression.classes_[-len(regression.coef_) :]] = regression.coef_.T[: X.shape[1]]
    return by_class[:, 1:] if n_classes == 2 else by_class


def _intercepts(scores: Array, studies: Sequence[Study], outcome: Outcome) -> list[float]:
    """One for any new study: at the median risk, or such that the classes are equally common."""
    if not outcome.has_probabilities:
        return [-float(np.median(scores))]
    by_class = np.column_stack([np.zeros(len(scores)), scores]) if scores.ndim == 1 else scores
    is_met = np.isin(range(by_class.shape[1]), np.concatenate([study.y for study in studies]))
    intercepts, weights = np.where(is_met, 0, _UNMET), _sample_weights(studies)
    for _ in range(1000):  # Iterative scaling.
        shares = np.average(special.softmax(by_class + intercepts, axis=1), 0, weights)
        intercepts[is_met] -= (steps := np.log(shares[is_met] * is_met.sum()))
        if np.abs(steps).max() < 1e-9:
            break
    return list((np.diff(intercepts) if scores.ndim == 1 else intercepts).tolist())
