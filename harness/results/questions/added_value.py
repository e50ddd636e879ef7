"""Do the genes add to the clinical covariates?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...core.method import CLINICAL
from ...stats.adjusted import (
    ADJUSTED_COLUMNS,
    Adjustment,
    adjusted_table,
    adjustment,
    log_adjusted_ratio,
)
from ...stats.evidence import Row, Studies
from ...stats.intervals import LEVEL
from ..evidence import paired_differences
from .trial import Trial

RATIO_COLUMNS = ["method", *ADJUSTED_COLUMNS, "p_common"]
GAIN_COLUMNS = [
    "method", "metric", "over", "test", "clinical", "combined", "gain", "low", "high", "p_adjusted",
    "n",
]  # fmt: skip


@dataclass
class AddedValue:
    trial: Trial

    @cached_property
    def adjustments(self) -> dict[str, Adjustment]:
        """By test study."""
        samples = self.trial.samples().items()
        return {test: adjustment(p.covariates) for test, p in samples if p.covariates is not None}

    @cached_property
    def _ratios(self) -> Studies:
        return self.trial.evidence(self.trial.in_role("trained", "published"), log_adjusted_ratio)

    @cached_property
    def _rows(self) -> dict[str, list[Row]]:
        return {m: self._ratios.rows(m) for m in self.trial.models if m in self._ratios.methods}

    @cached_property
    def ratio_rows(self) -> pd.DataFrame:
        """Each score's log ratio in each study and over them, as a forest plot lists them."""
        rows = [(method, *row) for method, own in self._rows.items() for row in own]
        return pd.DataFrame(rows, columns=["method", *Row._fields])

    @cached_property
    def adjusted(self) -> pd.DataFrame:
        """A method's last row has the p of its verdict."""
        tables = {m: adjusted_table(own, self.adjustments) for m, own in self._rows.items()}
        rows = [(method, *row) for method, table in tables.items() for row in table.to_numpy()]
        table = pd.DataFrame(rows, columns=RATIO_COLUMNS[:-1])
        return table.assign(p_common=table["method"].drop_duplicates(keep="last").map(self.p))

    def decisive_tests(self, method: str) -> list[str]:
        """Where a study lacks a covariate, genes that merely follow it would seem to add."""
        return [test for test in self._ratios.tests(method) if self.adjustments[test].has_all]

    def p(self, method: str) -> float:
        """That its adjusted ratio is above 1 in the `decisive_tests`. Bonferroni's factor allows
        for picking among the trained methods, or among the published signatures."""
        if not (tests := self.decisive_tests(method)):
            return np.nan
        n_rivals = len(self.trial.in_role(self.trial.scenario.methods[method].record.role))
        return min(n_rivals * self._ratios.only(*tests).p_of_common_effect(method), 1.0)

    def is_shown(self, method: str) -> bool:
        return self.p(method) < 1 - LEVEL

    def combined(self, method: str) -> str | None:
        """The label of its `NAME+clinical`."""
        variants = self.trial.scenario.methods
        wanted = f"{variants[method].name}+{CLINICAL}", variants[method].factors
        matches = (
            m for m in self.trial.models if (variants[m].name, variants[m].factors) == wanted
        )
        return next(matches, None)

    @cached_property
    def gains(self) -> pd.DataFrame:
        """`NAME+clinical` minus `clinical`, paired by patient, under the name of NAME."""
        trial, rows = self.trial, []
        names = {self.combined(method): method for method in trial.in_role("trained")}
        for alone in trial.in_role("clinical")[:1]:
            evidence = trial.evidence([alone, *filter(None, names)])
            for row in paired_differences({"": evidence}, alone).itertuples():
                means = [np.nan, np.nan]
                if row.over in ("study", "samples"):
                    both = (evidence.only(row.test) if row.test else evidence).mean(
                        alone, row.method
                    )
                    means = [each.value for each in both.estimates.values()]
                place = names[row.method], trial.metric, row.over, row.test
                rows.append(
                    (*place, *means, row.difference, row.low, row.high, row.p_adjusted, row.n)
                )
        return pd.DataFrame(rows, columns=GAIN_COLUMNS)
