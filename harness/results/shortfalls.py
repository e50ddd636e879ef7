"""The real studies and collections in which a method does badly."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ..metrics import BUILT_IN
from .comparison import Comparison
from .overall import Overall

_SHARE = 0.5  # of its usual lead over guessing, under which a method falls short
_REVERSED, _ORDERED = 0.3, 0.75  # of AUC, or of the C index


@dataclass(frozen=True)
class Shortfall:
    test: str
    value: float
    low: float
    high: float
    elsewhere: float  # its mean in the studies where it does not fall short
    order: float  # its AUC or C index, which no cut-off changes
    cause: Literal["reversed", "cut-off", "order"]
    rival: tuple[str, float] | None  # the best other method there, if that does not fall short


def shortfalls(comparison: Comparison, estimates: pd.DataFrame, method: str) -> list[Shortfall]:
    """`estimates` has one scenario's rows. The worst study comes first.

    A method falls short where its lead over guessing is under half of its median lead in the
    other studies. It must beat guessing in one of those, or there is nothing to fall short of.
    """
    sign = comparison.measure.sign
    studies = estimates[estimates["test"] != ""].dropna(subset=["value", "guessing"])
    studies = studies.assign(lead=sign * (studies["value"] - studies["guessing"]))
    rows = studies[studies["method"] == method].set_index("test").sort_values("lead")
    beats_guessing = sign * (rows["low" if sign > 0 else "high"] - rows["guessing"]) > 0
    least = {
        test: _SHARE * max(rows["lead"].drop(test).median(), 0)
        for test in rows.index
        if beats_guessing.drop(test).any()
    }
    failing = [test for test in least if rows.loc[test, "lead"] < least[test]]
    elsewhere, results = rows["value"].drop(failing).mean(), []
    for test in failing:
        best = studies[studies["test"] == test].nlargest(1, "lead").iloc[0]
        is_rival = best["method"] != method and best["lead"] > max(least[test], 0)
        order = _order(comparison, rows.loc[test, "scenario"], method, test)
        is_cutoff = order >= _ORDERED and comparison.measure.needs == "calls"
        results.append(
            Shortfall(
                test,
                **rows.loc[test, ["value", "low", "high"]].to_dict(),
                elsewhere=elsewhere,
                order=order,
                cause="reversed" if order <= _REVERSED else "cut-off" if is_cutoff else "order",
                rival=(best["method"], best["value"]) if is_rival else None,
            )
        )
    return results


def below_guessing(overall: Overall) -> pd.DataFrame:
    """The rows of `Overall.means` for real data that are worse than guessing, best method first.

    `is_significant` says whether the whole interval is.
    """
    comparison, means = overall.comparison, overall.means
    sign = comparison.measure.sign
    real = {n for n, s in comparison.results.scenarios.items() if not s.simulated}
    rows = means[
        means["scenario"].isin(real) & (sign * (means["value"] - means["guessing"]) < -1e-9)
    ]
    rows = rows.assign(
        is_significant=sign * (rows["high" if sign > 0 else "low"] - rows["guessing"]) < 0
    )
    places = {method: place for place, method in enumerate(overall.ranking["method"])}
    return rows.sort_values("method", key=lambda methods: methods.map(places), kind="stable")


def _order(comparison: Comparison, scenario: str, method: str, test: str) -> float:
    table, metric = comparison.results.table, BUILT_IN[comparison.kind.order_metric]
    is_wanted = (table[["scenario", "method", "test"]] == [scenario, method, test]).all(axis=1)
    return float(
        np.mean([metric(comparison.results.predictions[r]) for r in table.index[is_wanted]])
    )
