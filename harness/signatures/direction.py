"""Whether more is higher in new samples, as it was in training."""

from typing import NamedTuple

import numpy as np

from ...methods.base import Array
from ..cohorts.quality.bearings import BEYOND_CHANCE, LEAST_SAMPLES
from ..cohorts.quality.direction import MOST_ASSAYS
from ..errors import UserError
from .batch import Batch
from .gene_order import CLEAR_AGREEMENT
from .record import SignatureRecord

_UNLIKE_TRAINING = 0.2  # agreement with the usual order
_LEAST_GENES = 10  # for values to look like ordinary logs


class Checked(NamedTuple):
    is_reversed: Array  # single samples of a file that runs the right way
    is_unusual: Array
    notes: list[str]


_SAY_CT = "--scale ct, or `scale: ct` in studies.yaml"


def check_direction(signature: SignatureRecord, batch: Batch) -> Checked:
    """Refuse values that run backwards, and those whose direction nothing shows."""
    by_sample, is_reversed, is_unusual = _orders(signature, batch)
    bearings, look = signature.bearings, batch.look
    overall = bearings.agreement(batch.values) if bearings else 0.0
    is_ct = any((each.key, each.value) == ("scale", "ct") for each in batch.decisions)
    if is_reversed.mean() > 0.5 or (overall < -BEYOND_CHANCE and look != "stated"):
        remedy = f"If these are Ct or ΔCt values, give {_SAY_CT}."
        if is_ct:
            remedy = (
                "They were read as Ct values. If they rise with expression, give the scale `log`."
            )
        raise UserError(
            f"In {batch.name} the genes rank opposite to their order in training, so every call "
            f"would be reversed. {remedy}{_if_assumed(signature)}{batch.other_measures}"
        )
    has_the_order = np.mean(by_sample >= CLEAR_AGREEMENT) > 0.5
    if look == "signed":  # One centred sample has an order by chance, unless its genes are many.
        n_genes = batch.values.notna().any().sum()
        has_the_order = has_the_order and np.median(by_sample) * np.sqrt(n_genes) > BEYOND_CHANCE
    n_shared = int(batch.values[bearings.genes].notna().any().sum()) if bearings else 0
    is_comparable = look != "signed" or len(by_sample) >= LEAST_SAMPLES
    agrees = has_the_order or (bearings and is_comparable and overall > bearings.enough(n_shared))
    if is_ct and signature.assumed_direction and not agrees:
        raise UserError(
            f"The direction of {batch.name} cannot be compared.{_if_assumed(signature)}"
        )
    if (
        agrees
        or look in ("stated", "abundances")
        or (look == "cycles" and signature.trained_like_ct)
    ):
        return Checked(is_reversed, is_unusual, [])
    if look == "logs" and _are_ordinary(signature, batch):
        note = f"The values are assumed to rise with expression. If they fall, give {_SAY_CT}."
        return Checked(is_reversed, is_unusual, [note])
    like = "look like qPCR's Ct" if look == "cycles" else "could be qPCR's ΔCt or ΔΔCt"
    raise UserError(
        f"The values of {batch.name} {like}, which fall as expression rises, and the genes do not "
        f"show whether they do. Give {_SAY_CT}; or the scale `log`, if they "
        f"rise.{batch.other_measures}"
    )


def _orders(signature: SignatureRecord, batch: Batch) -> tuple[Array, Array, Array]:
    """Each sample's agreement with the usual order, and whether it is reversed, or unusual."""
    # What is left of the order in centred values comes of their skews, and may run either way.
    for order in [] if batch.is_centred else signature.usual_orders:
        agreement = order.agreement(batch.values[order.genes].to_numpy())
        if not np.isnan(agreement).all():
            is_unusual = agreement < min(_UNLIKE_TRAINING, order.least_in_a_cohort or np.inf)
            return agreement, order.is_reversed(agreement), is_unusual
    none = np.zeros(len(batch.values), bool)
    return np.full(len(none), np.nan), none, none


def _are_ordinary(signature: SignatureRecord, batch: Batch) -> bool:
    """Whether positive logs may pass with no comparison. ΔCt values can look just like them."""
    bearings, X = signature.bearings, batch.values.dropna(axis=1, how="all")
    if not (signature.usual_orders or (bearings and (bearings.medians or bearings.is_centred))):
        return batch.n_genes >= _LEAST_GENES  # There is nothing to compare, as in version 1.
    has_levels = len(X) < 3 or X.mean().var() > X.var().mean() / 2
    return batch.n_genes > MOST_ASSAYS and bool(has_levels)


def _if_assumed(signature: SignatureRecord) -> str:
    return signature.assumed_direction * (
        " The training values may themselves have been ΔCt: state their `scale`, and fit again."
    )
