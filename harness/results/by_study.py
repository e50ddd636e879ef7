"""Tables of some models' predictions in each test study."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from ..core.predictions import Predictions
from ..metrics import c_index, hazard_ratio_columns
from ..stats.curves import confusion_matrix
from ..stats.intervals import metric_interval
from .scoring import TestedModel


def by_test(models: Sequence[TestedModel]) -> dict[str, list[Predictions]]:
    """The predictions in each test study, in the order of the studies' names."""
    studies = defaultdict(list)
    for model in models:
        for test, predictions in model.tests.items():
            studies[test].append(predictions)
    return dict(sorted(studies.items()))


def confusion_counts(
    methods: Mapping[str, Sequence[TestedModel]], classes: Sequence[str]
) -> pd.DataFrame:
    """A row for each method, test study, true class and call. Several models give their mean."""
    rows = [
        (method, test, true, called, count)
        for method, models in methods.items()
        for test, predictions in by_test(models).items()
        for (true, called), count in confusion_matrix(predictions, classes).stack().items()
    ]
    return pd.DataFrame(rows, columns=["method", "test", "true", "called", "samples"])


def right_calls(counts: pd.DataFrame) -> pd.DataFrame:
    """From `confusion_counts`: each method's right calls in each class, over all test studies."""
    counts = counts.assign(right=counts["samples"].where(counts["true"] == counts["called"], 0))
    return counts.groupby(["method", "true"], sort=False, as_index=False)[
        ["right", "samples"]
    ].sum()


def survival_table(studies: Mapping[str, Predictions]) -> pd.DataFrame:
    """Each study's C index and hazard ratio, with their 95% intervals."""
    names = ("c_index", "c_index_low", "c_index_high")
    return pd.DataFrame(
        {"test": test, "samples": len(p.labels), "events": int(p.labels["event"].sum())}
        | dict(zip(names, metric_interval(c_index, p), strict=True))
        | hazard_ratio_columns(p)
        for test, p in studies.items()
    )
