"""Training on all studies, and turning the model into plain data."""

from collections.abc import Sequence

import numpy as np

from ...methods import MetaKTSP
from ...methods.normalisation import ThroughRanks
from ..core.study import Collection, Study
from ..errors import UserError, a_few
from ..method import Method
from ..training import Model, train
from .signature import LinearRule, PairRule


def check_storable(name: str, method: Method) -> None:
    """Refuse at once, by trying a toy study, what could not become a signature."""
    if method.uses_test_cohort:
        raise UserError(
            f"Method {name} needs a whole test cohort, so it cannot call one new patient. "
            "Use recommended, meta_ktsp, mega_svm or mega_lda."
        )
    if method.strategy == "ma":
        raise UserError(f"Method {name} gives a model for each study, not one for all.")
    if isinstance(method.estimator, MetaKTSP) and method.abstains_on_gaps:
        return
    y = np.arange(40) % 2
    toy = Study("toy", np.random.default_rng(0).normal(size=(40, 30)) + np.outer(y, y[:30]), y)
    as_rule(name, train(method.seeded(0), [toy]))


def training_studies(name: str, method: Method, collection: Collection) -> list[Study]:
    studies = [s for s in collection.studies if s.smaller_class >= method.min_class_size]
    if not studies:
        raise UserError(
            f"None of {a_few(collection.names)} has {method.min_class_size} samples in each class."
        )
    if method.strategy == "single" and len(studies) > 1:
        raise UserError(f"Method {name} trains on one study, and there are {len(studies)}.")
    return studies


def as_rule(name: str, model: Model) -> PairRule | LinearRule:
    """The model as plain data, checked to give the model's own calls and scores."""
    method, genes = model.method, np.array(model.studies[0].genes, object)
    rule: PairRule | LinearRule | None = None
    if isinstance(method.estimator, MetaKTSP) and method.abstains_on_gaps:
        scores = model.details["study_scores"]
        rule = PairRule(model.details["genes"], list(scores), np.array(list(scores.values())))
    elif isinstance(method.preprocess, ThroughRanks) and hasattr(method.estimator, "coef_"):
        weights = np.zeros(len(model.genes))
        weights[slice(None) if model.columns is None else model.columns] = method.estimator.coef_
        intercept = float(np.ravel(getattr(method.estimator, "intercept_", 0))[0])
        reference = method.preprocess.reference_
        rule = LinearRule(genes[model.genes].tolist(), weights, intercept, reference, model.levels)
    if rule is None or not _reproduces(rule, model, model.studies):
        raise UserError(
            f"Method {name} cannot be stored as plain data: it is neither a vote of gene pairs nor "
            "a linear score of ranks. Use recommended, meta_ktsp, mega_svm or mega_lda."
        )
    return rule


def _reproduces(rule: PairRule | LinearRule, model: Model, studies: Sequence[Study]) -> bool:
    for study in studies:
        calls, scores = model.predict(study.X)
        stored = rule.scores(study.with_genes(rule.genes).X)
        tolerance = 1e-7 * max(1, np.abs(scores).max())
        is_clear = np.abs(scores) > tolerance
        if np.abs(stored - scores).max() > tolerance or ((stored > 0) != calls)[is_clear].any():
            return False
    return True
