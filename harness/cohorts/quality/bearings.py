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
LEAST_SAMPLES = 6  # for skews
_LEAST_GENES, _MOST_SAMPLES = 4, 200


class Patterns(NamedTuple):
    """A number for each gene, or NaN where there is none. The first two are ranks, around zero."""

    medians: Array
    means: Array
    skews: Array

    @classmethod
    def of(cls, X: Array) -> Self:
        X = X[:: max(1, len(X) // _MOST_SAMPLES)]
        is_measured, filled = ~np.isnan(X).all(axis=0), fill_training_gaps(X)
        medians, means = np.where(
            is_measured, [np.median(filled, axis=0), filled.mean(axis=0)], np.nan
        )
        skews = np.full(X.shape[1], np.nan)
        if len(X) >= LEAST_SAMPLES and is_measured.any():
            skews[is_measured] = _skews((filled - medians)[:, is_measured])
        ranks = pd.DataFrame([medians, means]).rank(axis=1, pct=True).to_numpy() - 0.5
        return cls(ranks[0], ranks[1], skews)

    @classmethod
    def pooled(cls, patterns: Sequence["Patterns"], weights: Sequence[float]) -> Self:
        """A negative weight turns a study over."""
        stacked = np.array(patterns) * np.array(weights)[:, None, None]
        totals = (~np.isnan(stacked) * np.abs(weights)[:, None, None]).sum(axis=0)
        return cls(*np.nansum(stacked, axis=0) / np.where(totals > 0, totals, np.nan))

    def agreements(self, other: "Patterns") -> tuple[float, float]:
        """Of the levels and of the skews. NaN where there is too little to compare.

        Once genes are centred by their means, their medians show only their skews, and the other
        way round. So the levels count only as far as both bear them out.
        """
        medians, means, skews = map(_agreement, self, other)
        return float(np.median([medians, means, 0])), skews

    def agreement(self, other: "Patterns") -> float:
        """Of both together. Clear levels decide alone, unless clear skews speak against them."""
        levels, skews = self.agreements(other)
        if abs(levels) > BEYOND_CHANCE:
            return 0.0 if -skews * np.sign(levels) > max(BEYOND_CHANCE, abs(levels) / 2) else levels
        known = [each for each in (levels, skews) if abs(each) > 1]  # The rest only dilute it.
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
