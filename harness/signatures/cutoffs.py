"""Setting a signature's cut-off for a wanted sensitivity or specificity."""

from collections.abc import Sequence

import numpy as np

from ..core.calibration import patient_shares
from ..core.predictions import Predictions
from ..errors import UserError
from .signature import Rate

_DIGITS = 6  # beyond these, votes differ only by their tie-break, which no other model shares


def cutoff_for(rate: Rate, wanted: float, held_out: Sequence[Predictions]) -> float:
    """The cut-off that is right for this share of one class's patients, and best for the other.

    It lies midway between two held-out scores.
    """
    label, sign = (1, 1) if rate == "sensitivity" else (0, -1)
    scores = sign * np.concatenate([p.scores for p in held_out]).round(_DIGITS)
    shares = np.concatenate([patient_shares(p) * (p.labels == label) for p in held_out])
    order = np.argsort(-scores, kind="stable")
    last = scores[order][np.argmax(shares[order].cumsum() >= wanted * shares.sum() - 1e-9)]
    if not (scores < last).any():
        raise UserError(
            f"On held-out samples, a {rate} of {wanted:g} is reached only by giving every sample "
            "one call. Ask for less, or choose a method with finer scores, such as panel."
        )
    return float(sign * (last + scores[scores < last].max()) / 2)


def rates_with_cutoffs_from_elsewhere(
    rate: Rate, wanted: float, held_out: Sequence[Predictions]
) -> list[float]:
    """The rate in each study, if only the other studies set the cut-off."""
    label, rates = int(rate == "sensitivity"), []
    for p in held_out if len(held_out) > 1 else []:
        try:
            cutoff = cutoff_for(rate, wanted, [other for other in held_out if other is not p])
        except UserError:
            continue
        rates.append(float(np.mean((p.scores[p.labels == label] > cutoff) == label)))
    return rates
