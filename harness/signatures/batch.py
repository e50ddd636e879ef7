"""New samples, as a signature is applied to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..cohorts.scale import is_centred
from ..core.collection import Look
from ..core.decisions import Decision, by_key
from ..errors import a_few


@dataclass(frozen=True)
class Batch:
    """The prepared samples of one file or study."""

    name: str
    values: pd.DataFrame  # samples by the signature's `genes_to_read`
    absent: Sequence[str]  # genes that its files do not even list
    n_genes: int  # in its files
    look: Look
    decisions: Sequence[Decision] = ()
    clinical: pd.DataFrame | None = None

    @cached_property
    def is_centred(self) -> bool:
        return is_centred(self.values.dropna(axis=1, how="all").to_numpy())

    @property
    def other_measures(self) -> str:
        """A sentence on what else its file holds, such as AnnData's layers."""
        measure = by_key(self.decisions).get("column")
        rivals = measure.rivals if measure else []
        return f" The file also holds {a_few(rivals)}: see --column." if rivals else ""
