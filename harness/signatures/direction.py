"""Whether more is higher in new samples, as it was in training. It is never simply assumed."""

import numpy as np

from ...methods.base import Array
from ..cohorts.quality.bearings import BEYOND_CHANCE
from ..cohorts.quality.direction import MOST_ASSAYS
from ..errors import UserError
from .batch import Batch
from .gene_order import CLEAR_AGREEMENT
from .record import SignatureRecord

_UNLIKE_TRAINING = 0.2  # agreement with the usual order
_LEAST_GENES = 10  # for values to look like ordinary logs


def check_direction(signature: SignatureRecord, batch: Batch) -> tuple[Array, Array]:
    """Refuse values that run backwards. Returns which samples do, and which are only unusual."""
    agreement = np.full(len(batch.values), np.nan)
    is_reversed = is_unusual = np.zeros(len(agreement), bool)
    for order in signature.usual_orders:
        agreement = order.agreement(batch.values[order.genes].to_numpy())
        if not np.isnan(agreement).all():
            is_reversed = order.is_reversed(agreement)
            is_unusual = agreement < min(_UNLIKE_TRAINING, order.least_in_a_cohort or np.inf)
            break
    overall = signature.bearings.agreement(batch.values) if signature.bearings else 0.0
    say_ct = "--scale ct, or `scale: ct` in studies.yaml"
    if is_reversed.mean() > 0.5 or (overall < -BEYOND_CHANCE and batch.look != "stated"):
        remedy = f"If these are Ct or ΔCt values, give {say_ct}."
        if any((each.key, each.value) == ("scale", "ct") for each in batch.decisions):
            remedy = "They were read as Ct values. If more is higher here, give the scale `log`."
        raise UserError(
            f"In {batch.name} the genes run against their usual order, so every call would be "
            f"reversed. {remedy}{batch.other_measures}"
        )
    if not _is_shown(signature, batch, agreement, overall):
        like = "look like qPCR's Ct" if batch.look == "cycles" else "could be qPCR's ΔCt or ΔΔCt"
        raise UserError(
            f"The values of {batch.name} {like}, where more is lower, and the genes cannot settle "
            f"it. Give {say_ct}; or the scale `log`, if more is higher.{batch.other_measures}"
        )
    return is_reversed, is_unusual


def _is_shown(signature: SignatureRecord, batch: Batch, by_sample: Array, overall: float) -> bool:
    """Whether something shows that more is higher. The last two are agreements with training."""
    bearings = signature.bearings
    if batch.look in ("stated", "abundances") or (bearings and overall > bearings.enough):
        return True
    if batch.look == "signed":
        # Centred values have an order by chance, so it takes many genes to trust it.
        n_genes = batch.values.notna().any().sum()
        return bool(np.median(by_sample) * np.sqrt(n_genes) > BEYOND_CHANCE)
    if np.mean(by_sample >= CLEAR_AGREEMENT) > 0.5:
        return True
    if batch.look == "cycles":
        return signature.trained_like_ct
    # What is left lies where ordinary logs do. So may ΔCt, unless the genes are too many for qPCR.
    # It is enough only where there is nothing more to compare, as in a signature of version 1.
    knows_more = signature.usual_orders or (bearings and (bearings.levels or bearings.is_centred))
    return batch.n_genes > MOST_ASSAYS or (not knows_more and batch.n_genes >= _LEAST_GENES)
