"""Setting a signature's cut-off for a wanted sensitivity or specificity."""

from collections.abc import Sequence

import numpy as np

from ..core.calibration import patient_shares
from ..core.predictions import Predictions
from ..errors import UserError
from .record import Rate

_DIGITS = 6  # beyond these, votes differ only by their tie-break, which no other model shares


def cutoff_for(rate: Rate, wanted: float, held_out: Sequence[Predictions]) -> float:
    """The cut-off that is right for this share of one class's patients, and best for the other.

    The share is reached among all patients, and in the mean over studies. The cut-off lies about
    midway between two held-out scores.
    """
    label, sign = (1, 1) if rate == "sensitivity" else (0, -1)
    scores = sign * np.concatenate([p.scores for p in held_out]).round(_DIGITS)
    patients = np.concatenate([patient_shares(p) * (p.labels == label) for p in held_out])
    studies = np.concatenate([(p.labels == label) / np.sum(p.labels == label) for p in held_out])
    order = np.argsort(-scores, kind="stable")
    reached = np.min([shares[order].cumsum() / shares.sum() for shares in (patients, studies)], 0)
    last = scores[order][np.argmax(reached >= wanted - 1e-9)]
    if not (scores < last).any():
        raise UserError(
            f"On held-out samples, a {rate} of {wanted:g} is reached only by giving every sample "
            "the same call. Ask for less, or choose a method with finer scores, such as panel."
        )
    # Exactly midway lies a vote with one abstention, which rounding would then decide.
    return float(sign * (last - 0.51 * (last - scores[scores < last].max())))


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
