"""Tables of some models' predictions in each test study."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..core.predictions import Predictions
from ..metrics import c_index, log_hazard_ratio
from ..stats.curves import confusion_matrix
from ..stats.sampling import interval_of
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


def right_calls_by_class(counts: pd.DataFrame) -> pd.DataFrame:
    """From `confusion_counts`: each method's right calls in each class, over all test studies."""
    counts = counts.assign(right=counts["samples"].where(counts["true"] == counts["called"], 0))
    return counts.groupby(["method", "true"], sort=False, as_index=False)[
        ["right", "samples"]
    ].sum()


def survival_table(models: Sequence[TestedModel]) -> pd.DataFrame:
    """Each study's C index and hazard ratio, with their 95% intervals, over a method's models."""
    studies = by_test(models)
    table = pd.DataFrame(
        [(test, len(p.labels), int(p.labels["event"].sum())) for test, (p, *_) in studies.items()],
        columns=["test", "samples", "events"],
    )
    for name, metric, convert in (
        ("c_index", c_index, np.array),
        ("hazard_ratio", log_hazard_ratio, np.exp),
    ):
        limits = [convert(interval_of(metric, *each)) for each in studies.values()]
        table[[name, f"{name}_low", f"{name}_high"]] = limits
    return table
