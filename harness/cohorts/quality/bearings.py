"""What shows whether more is higher in a table, given other tables of the same genes.

Two patterns over the genes recur from study to study, and both turn over with the values' sign.
One is the genes' *levels*. The other is their *skews*: a gene that is high in a few patients is so
in the next study too, even after it has been centred.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from ....methods.base import Array
from ....methods.missing import fill_training_gaps

# Agreement is in standard errors. From here on it is no accident, even if a pattern is only noise.
BEYOND_CHANCE = 3.3
_LEAST_GENES, _LEAST_SAMPLES, _MOST_SAMPLES = 4, 6, 200


class Patterns(NamedTuple):
    """A number for each gene, or NaN where there is none."""

    levels: Array  # as ranks, around zero
    skews: Array

    @classmethod
    def of(cls, X: Array) -> Self:
        X = X[:: max(1, len(X) // _MOST_SAMPLES)]
        is_measured, filled = ~np.isnan(X).all(axis=0), fill_training_gaps(X)
        medians = np.where(is_measured, np.median(filled, axis=0), np.nan)
        levels = pd.Series(medians).rank(pct=True).to_numpy() - 0.5
        skews = np.full(X.shape[1], np.nan)
        if len(X) >= _LEAST_SAMPLES and is_measured.any():
            skews[is_measured] = _skews((filled - medians)[:, is_measured])
        return cls(levels, skews)

    @classmethod
    def pooled(cls, patterns: Sequence["Patterns"], weights: Sequence[float]) -> Self:
        """A negative weight turns a study over."""
        stacked = np.array(patterns) * np.array(weights)[:, None, None]
        totals = (~np.isnan(stacked) * np.abs(weights)[:, None, None]).sum(axis=0)
        return cls(*np.nansum(stacked, axis=0) / np.where(totals > 0, totals, np.nan))

    def agreements(self, other: "Patterns") -> list[float]:
        """Of the levels and of the skews. NaN where there is too little to compare."""
        return [_agreement(own, theirs) for own, theirs in zip(self, other, strict=True)]

    def agreement(self, other: "Patterns") -> float:
        """Of both together. Levels that leave no doubt decide alone, since skews are noisier."""
        levels, _ = both = self.agreements(other)
        known = [each for each in both if not np.isnan(each)]
        if abs(levels) > BEYOND_CHANCE:
            return levels
        return float(sum(known) / np.sqrt(len(known))) if known else 0.0


def _skews(departures: Array) -> Array:
    """Hosking's L-skewness, which a few outliers do not decide, after centring each sample."""
    ascending = np.sort(departures - np.median(departures, axis=1)[:, None], axis=0)
    ascending -= ascending.mean(axis=0)
    places = (np.arange(len(ascending)) + 0.5) / len(ascending)
    spreads = (2 * places - 1) @ ascending
    skews = (6 * places**2 - 6 * places + 1) @ ascending
    return np.asarray(skews / np.where(spreads > 1e-9, spreads, np.nan))


def _agreement(first: Array, second: Array) -> float:
    """Spearman's correlation on Fisher's scale, over its standard error."""
    both = pd.DataFrame({"first": first, "second": second}).dropna()
    if len(both) < _LEAST_GENES:
        return np.nan
    # Ranks of a few genes can agree perfectly by chance.
    correlation = both.corr("spearman").iloc[0, 1] * (1 - 2 / len(both) ** 2)
    return float(np.arctanh(correlation) * np.sqrt((len(both) - 3) / 1.06))


def is_centred(X: Array) -> bool:
    """Abundances differ far more between genes than between samples, and are not around zero."""
    if len(X) < 3:
        return False
    X = fill_training_gaps(X[:200])
    around_zero = 0.25 < (X < 0).mean() < 0.75
    return bool(around_zero and X.mean(axis=0).var() < 2 * X.var(axis=0).mean())
