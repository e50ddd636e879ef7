"""Methods whose settings were swept. The best setting is flattered, so each gets a fair figure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..stats.choosing import FairChoice, choose_on_the_others
from ..stats.evidence import Evidence, Row
from .scenarios import Variant

_COLUMNS = ["scenario", "method", "metric", "settings", "chosen", *Row._fields]


class Tuning(NamedTuple):
    scenario: str
    method: str  # its name, without the settings
    best: str  # the label of its best setting
    n_settings: int
    fair: FairChoice | None

    @property
    def mean(self) -> Row | None:
        """The fair figure over the studies or replicates at hand."""
        rows = self.fair.rows if self.fair else ()
        return next((row for row in rows if row.over in ("samples", "replicates")), None)


def tunings(
    scenario: str, ranking: pd.DataFrame, methods: Mapping[str, Variant], evidence: Evidence | None
) -> Iterator[Tuning]:
    """One for each method that has several complete rows in a ranking."""
    ranked, by_name = list(ranking.loc[ranking["complete"], "method"]), defaultdict(list)
    for label in filter(ranked.__contains__, methods):
        by_name[methods[label].name].append(label)
    for name, labels in by_name.items():
        if len(labels) > 1:
            fair = None if evidence is None else choose_on_the_others(evidence, labels)
            yield Tuning(scenario, name, min(labels, key=ranked.index), len(labels), fair)


def tuning_table(found: Iterable[Tuning], metric: str) -> pd.DataFrame:
    """A study's row names the setting that the other studies chose for it."""
    rows = [
        (t.scenario, t.method, metric, t.n_settings, t.fair.chosen.get(row.test, np.nan), *row)
        for t in found
        if t.fair
        for row in t.fair.rows
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)
