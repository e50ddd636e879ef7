"""What a signature records of its training samples to tell a reversed file, even a centred one."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from msgspec import Struct

from ...methods.base import Array
from ..cohorts.quality.bearings import BEYOND_CHANCE, Patterns
from ..cohorts.scale import is_centred
from ..core.study import Study

_LIKELY, _FEW_GENES = 2, 200  # agreement that is enough where the patterns are known to be real


class Bearings(Struct, frozen=True):
    """The genes' levels and skews in training, if they recurred in both halves of the samples."""

    genes: list[str]
    medians: list[float | None] = []
    means: list[float | None] = []
    skews: list[float | None] = []
    is_centred: bool = False  # whether all the training studies were

    def __post_init__(self) -> None:
        if set(map(len, (self.medians, self.means, self.skews))) - {0, len(self.genes)}:
            raise ValueError("its bearings need a number for each gene")

    @classmethod
    def from_studies(cls, genes: Sequence[str], studies: Sequence[Study]) -> Self:
        tables = [study.with_genes(genes).X for study in studies]

        def pooled(rows: slice) -> Patterns:
            parts = [X[rows] for X in tables]
            return Patterns.pooled(list(map(Patterns.of, parts)), [len(X) ** 0.5 for X in parts])

        levels, skews = pooled(slice(0, None, 2)).agreements(pooled(slice(1, None, 2)))
        kept = [
            [None if np.isnan(value) else value for value in pattern.round(3).tolist()]
            if agreement > BEYOND_CHANCE
            else []
            for pattern, agreement in zip(pooled(slice(None)), (levels, levels, skews), strict=True)
        ]
        return cls(list(genes), kept[0], kept[1], kept[2], all(map(is_centred, tables)))

    def agreement(self, values: pd.DataFrame) -> float:
        none = [None] * len(self.genes)
        trained = Patterns(
            *(np.array(each or none, float) for each in (self.medians, self.means, self.skews))
        )
        X: Array = values[self.genes].to_numpy()
        return trained.agreement(Patterns.of(X))

    def enough(self, n_genes: int) -> float:
        """The agreement that shows the direction. Centred genes have levels that are only noise."""
        # Genes vary together, so a faint correlation over many proves less than it seems to.
        return _LIKELY if self.skews and n_genes <= _FEW_GENES else BEYOND_CHANCE
