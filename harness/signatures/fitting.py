"""Training on all studies, and turning the model into a signature."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from ..cohorts.quality.direction import MOST_ASSAYS
from ..cohorts.quality.profiles import N_MARKERS, marker_columns
from ..core.calibration import fit_calibration
from ..core.method import Method
from ..core.outcome import TwoClasses
from ..core.predictions import Predictions
from ..core.records import Audit
from ..core.study import Collection
from ..errors import UserError
from ..running.folds import held_out_folds
from ..running.job import check_memory_to_fit
from ..running.model import Model
from ..running.training import held_out_predictions, train_all
from .cutoffs import cutoff_for, rates_with_cutoffs_from_elsewhere
from .gene_order import UsualOrder
from .performance import Performance
from .plain_rules import as_rule, training_studies, try_storing
from .record import Cutoff, Rate, SignatureRecord, Verdict
from .seen_samples import Fingerprints
from .spread import Spread
from .stability import Stability
from .training_bearings import Bearings


@dataclass(frozen=True)
class Fitted:
    signature: SignatureRecord
    model: Model
    performance: Performance  # of models that lacked the samples that they called


@dataclass(frozen=True)
class Training:
    """What `fit` knows beyond the signature itself."""

    audit: Audit
    performance: Performance
    held_out: pd.DataFrame  # each sample's call by a model that lacked it
    by_size: Mapping[int, Performance]  # of a panel
    stability: Stability | None


def fit_signature(
    name: str,
    method: Method,
    collection: Collection,
    seed: int,
    wanted: tuple[Rate, float] | None = None,
    prevalence: float | None = None,
    threads: int | None = None,
) -> Fitted:
    """Train on every study that can be trained on. `wanted` sets the cut-off."""
    outcome, method = collection.outcome, replace(method, calibrate=False)
    if (wanted or prevalence) and not isinstance(outcome, TwoClasses):
        raise UserError(
            f"sensitivity, specificity and prevalence are for two classes, not for {outcome.title}."
        )
    studies = training_studies(name, method, collection)
    check_memory_to_fit(sum(study.X.nbytes for study in studies), "these studies")
    try_storing(name, method.seeded(seed), studies, outcome)
    (model,) = train_all([(method.seeded(seed), studies)], outcome, threads)
    signature = _with_checks(
        SignatureRecord(outcome, as_rule(name, model), {"method": name}), model
    )
    facts = [collection.preparation[study.name] for study in studies]
    could_be_ct = all(f.look == "signed" and f.genes_in_file <= MOST_ASSAYS for f in facts)
    signature = structs.replace(signature, assumed_direction=could_be_ct)
    tested = {}
    if folds := held_out_folds(studies, outcome, seed):
        (tested,) = held_out_predictions([method], folds, studies, outcome, seed, threads)
    held_out = list(tested.values())
    for study in (study for study in collection.studies if study not in studies):
        calls, scores, _ = model.predict(study.X)
        tested[study.name] = Predictions(study.y, calls, scores, patients=study.patients)
    if held_out and outcome.has_probabilities:
        spread = Spread.from_held_out(held_out) if isinstance(outcome, TwoClasses) else None
        signature = structs.replace(signature, calibration=fit_calibration(held_out), spread=spread)
    if wanted:
        signature = _with_cutoff(signature, *wanted, held_out)
    lone = studies[0].name if len(studies) == 1 else None
    performance = Performance(
        outcome, _as_signature_would(signature, tested), False, lone, prevalence
    )
    verdict = _verdict(performance, wanted, held_out)
    return Fitted(
        structs.replace(signature, verdict=verdict, prevalence=prevalence), model, performance
    )


def _with_checks(signature: SignatureRecord, model: Model) -> SignatureRecord:
    """Add what will tell a reversed file, and a sample that was trained on."""
    studies, own = model.studies, signature.rule.gene_names
    markers = model.genes[marker_columns([study.X[:200, model.genes] for study in studies])]
    gene_sets = [[studies[0].genes[column] for column in markers]]
    if len(own) <= N_MARKERS and set(own) != set(gene_sets[0]):
        gene_sets.append(own)
    orders = [UsualOrder.from_studies(genes, studies, model.outcome) for genes in gene_sets]
    return structs.replace(
        signature,
        usual_orders=[order for each in orders for order in each],
        bearings=Bearings.from_studies(sorted(set().union(*gene_sets)), studies),
        fingerprints=Fingerprints.from_studies(studies, gene_sets, own),
    )


def _with_cutoff(
    signature: SignatureRecord, rate: Rate, wanted: float, held_out: Sequence[Predictions]
) -> SignatureRecord:
    if not held_out:
        raise UserError(f"There are too few patients to hold any out, and so to set the {rate}.")
    cutoff = Cutoff(rate, wanted, cutoff_for(rate, wanted, held_out))
    return structs.replace(signature.with_scores_lowered(cutoff.moved_by), cutoff=cutoff)


def _as_signature_would(
    signature: SignatureRecord, tested: Mapping[str, Predictions]
) -> dict[str, Predictions]:
    """Held-out predictions under the signature's cut-off and calibration."""
    moved: dict[str, Predictions] = {}
    for name, p in sorted(tested.items()):
        changes: dict[str, Any] = {"scores": p.scores}
        if signature.cutoff is not None:
            scores = p.scores - signature.cutoff.moved_by
            changes = {"scores": scores, "calls": signature.outcome.calls(scores)}
        moved[name] = replace(
            p, probabilities=signature.probabilities(changes["scores"]), **changes
        )
    return moved


def _verdict(
    performance: Performance, wanted: tuple[Rate, float] | None, held_out: Sequence[Predictions]
) -> Verdict:
    verdict = performance.verdict()
    if wanted is None:
        return verdict
    rate, share = wanted
    more = f" The cut-off was set on those same samples, for a {rate} of {share:g}."
    if rates := rates_with_cutoffs_from_elsewhere(rate, share, held_out):
        more += (
            f" Set on the other studies alone, it gave {np.mean(rates):.2f} on average and "
            f"{min(rates):.2f} at worst."
        )
    return structs.replace(verdict, summary=verdict.summary + more)
