"""Single-study models, by the study that trained them and the one that tested them."""

import pandas as pd

from .comparison import Comparison
from .scenarios import Scenario

_KEYS = ["method", "train", "test"]


def train_test_means(comparison: Comparison, scenario: Scenario) -> pd.DataFrame:
    """A row for each such method, training study and test study, the best method first.

    Where the two studies are one, it was cross-validated.
    """
    results, columns = comparison.results, [*_KEYS, comparison.metric]
    parts = [scenario.rows_of(table)[columns] for table in (results.table, results.within_study)]
    rows = pd.concat([part for part in parts if len(part)] or parts)
    means = rows.groupby(_KEYS)[comparison.metric].mean()
    methods = [
        method
        for method in comparison.ranked_methods(scenario)
        if scenario.methods[method].record.strategy.needs_one_study_only and method in means
    ]
    return means.loc[methods].reset_index().assign(scenario=scenario.name)


def optimism(comparison: Comparison, cells: pd.DataFrame) -> pd.DataFrame:
    """From `train_test_means`: how much better each method looks within a study than across two."""
    is_diagonal = cells["train"] == cells["test"]
    within, across = (
        cells[side].groupby("method")[comparison.metric].mean()
        for side in (is_diagonal, ~is_diagonal)
    )
    gain = comparison.measure.sign * (within - across)
    table = pd.DataFrame({"within": within, "across": across, "optimism": gain})
    return table.reindex(pd.Index(cells["method"].unique(), name="method"))


def internal_validation(comparison: Comparison) -> pd.DataFrame:
    """Each method's mean accuracy on the part of its study that was kept aside, and on others."""
    columns = ["internal_accuracy", "accuracy"]
    table = comparison.results.table.reindex(columns=["method", *columns]).dropna()
    return table.groupby("method", sort=False)[columns].mean()
