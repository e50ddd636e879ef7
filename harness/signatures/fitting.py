"""Training on all studies, and turning the model into plain data."""

import numpy as np

from ...methods import hooks
from ...methods.rules import Features, Rule
from ..core.method import Method
from ..core.study import Collection, Study
from ..errors import UserError, a_few
from ..running.training import Model, gene_names


def training_studies(name: str, method: Method, collection: Collection) -> list[Study]:
    """The studies to train on. What could not become a signature is refused."""
    outcome = collection.outcome
    if not method.serves(outcome):
        raise UserError(f"Method {name} cannot serve {outcome.title}. Use recommended.")
    if method.uses_test_cohort:
        raise UserError(
            f"Method {name} needs a whole test cohort, so it cannot call one new patient. "
            "Use recommended, meta_ktsp, mega_svm or mega_lda."
        )
    if method.strategy.selects_elsewhere:
        raise UserError(f"Method {name} gives a model for each study, not one for all.")
    least = method.min_class_size
    studies = [study for study in collection.studies if outcome.training_size(study.y) >= least]
    if not studies:
        why = outcome.shortfall(collection.studies[0].y, least)
        raise UserError(
            f"None of {a_few(collection.names)} can be trained on. Of the first, {why}."
        )
    if method.strategy.trains_on_one_study and len(studies) > 1:
        raise UserError(f"Method {name} trains on one study, and there are {len(studies)}.")
    return studies


def as_rule(name: str, model: Model) -> Rule:
    """The model as plain data, checked to give the model's own calls and scores."""
    features = Features(
        genes=gene_names(model.studies)[model.genes],
        levels=model.levels,
        columns=np.arange(len(model.genes)) if model.columns is None else model.columns,
        reference=getattr(model.method.preprocess, "reference_", None),
        pooled_name=model.pooled_name,
        cutoff=model.cutoff,
    )
    rule = hooks.rule_of(model.method.estimator, features)
    if rule is None or not _reproduces(rule, model):
        raise UserError(
            f"Method {name} cannot be stored as plain data: it is neither a vote of gene pairs nor "
            "a linear score of ranks. Use recommended, meta_ktsp, mega_svm or mega_lda."
        )
    return rule


def _reproduces(rule: Rule, model: Model) -> bool:
    for study in model.studies:
        calls, scores, _ = model.predict(study.X)
        stored = rule.scores(study.with_genes(rule.gene_names).X)
        if stored.shape != scores.shape:
            return False
        tolerance = 1e-7 * max(1, np.abs(scores).max())
        margins = np.abs(scores) if scores.ndim == 1 else np.ptp(np.sort(scores)[:, -2:], axis=1)
        differs = model.outcome.calls(stored) != calls
        if np.abs(stored - scores).max() > tolerance or differs[margins > tolerance].any():
            return False
    return True
