"""The order in which genes usually lie in a sample. Ct values run against it."""

from collections.abc import Sequence
from typing import Annotated, Self, TypeAlias

import numpy as np
import pandas as pd
from msgspec import Meta, Struct

from ...methods.base import Array
from ...methods.missing import fill_training_gaps
from ..core.outcome import Outcome
from ..core.study import Study

Correlation: TypeAlias = Annotated[float, Meta(ge=-1, le=1)]

CLEAR_AGREEMENT = 0.4  # from here on, a sample is plainly the right way up
_LEAST_GENES = 4


class UsualOrder(Struct, frozen=True):
    """Some genes' mean ranks in training, and how far training samples strayed from them."""

    genes: list[str]
    levels: list[Annotated[float, Meta(ge=0, le=1)]]
    least_in_a_sample: Correlation = 0.0
    least_in_a_cohort: Correlation = 0.0  # the median in one class of one study

    def __post_init__(self) -> None:
        if len(self.levels) != len(self.genes):
            raise ValueError("a usual order needs a level for each gene")

    @classmethod
    def from_studies(
        cls, genes: Sequence[str], studies: Sequence[Study], outcome: Outcome
    ) -> list[Self]:
        """None at all, unless the studies agree on an order."""
        if len(genes) < _LEAST_GENES:
            return []
        tables = [fill_training_gaps(study.with_genes(genes).X) for study in studies]
        strata = [outcome.strata(study.y) for study in studies]
        # Classes count the same, so that the order is not that of the commoner one.
        levels = np.array(
            [_ranks(X).groupby(s).mean().mean() for X, s in zip(tables, strata, strict=True)]
        )
        # Each study is held against the others' order, as a new one will be.
        others = (levels.sum(axis=0) - levels) if len(studies) > 1 else levels
        by_study = [
            pd.Series(_agreement(X, usual)) for X, usual in zip(tables, others, strict=True)
        ]
        if not pd.Series([each.median() for each in by_study]).median() >= CLEAR_AGREEMENT:
            return []
        medians = pd.concat(
            each.groupby(s).median() for each, s in zip(by_study, strata, strict=True)
        )
        least = (round(float(each.min()), 3) for each in (pd.concat(by_study), medians))
        return [cls(list(genes), levels.mean(axis=0).round(3).tolist(), *least)]

    @classmethod
    def from_median_ranks(cls, genes: Sequence[str], levels: Array) -> list[Self]:
        """Genes with no usual order would all have median ranks near one half."""
        has_order = len(genes) >= _LEAST_GENES and levels.std() > 0.2
        return [cls(list(genes), levels.tolist())] if has_order else []

    def agreement(self, X: Array) -> Array:
        """Each sample's rank correlation with this order. NaN with under half of its genes."""
        is_enough = (~np.isnan(X)).sum(axis=1) >= max(len(self.genes) / 2, _LEAST_GENES)
        return np.where(is_enough, _agreement(X, np.array(self.levels)), np.nan)

    def is_reversed(self, agreement: Array) -> Array:
        """Which samples lie well below zero, and below all that training saw."""
        # Few genes can disagree by chance, and so can single samples more than a cohort's median.
        margin = 0.2 + 1 / len(self.genes)
        known = agreement[~np.isnan(agreement)]
        if len(known) >= 5 and np.median(known) < min(self.least_in_a_cohort, 0) - margin:
            return np.ones(len(agreement), bool)
        return np.asarray(agreement < min(self.least_in_a_sample, 0) - margin)


def _ranks(X: Array) -> pd.DataFrame:
    return pd.DataFrame(X).rank(axis=1, pct=True)


def _agreement(X: Array, levels: Array) -> Array:
    ranks = np.ma.masked_invalid(_ranks(X).to_numpy())
    first, second = (each - each.mean(axis=1)[:, None] for each in (ranks, 0 * ranks + levels))
    sizes = np.ma.sqrt((first**2).sum(axis=1) * (second**2).sum(axis=1))
    correlations = (first * second).sum(axis=1) / np.ma.masked_less(sizes, 1e-12)
    return np.asarray(correlations.filled(np.nan)).clip(-1, 1)
