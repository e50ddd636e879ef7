"""Performance within each level of a clinical column."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

import pandas as pd

from ...core.metric import Metric
from ...core.predictions import Predictions, subgroup_levels
from ...metrics import BUILT_IN
from ...stats.evidence import Row
from .trial import Trial

SUBGROUP_COLUMNS = ["method", "subgroup", "metric", *Row._fields, "samples"]


def within_subgroups(trial: Trial, metrics: Mapping[str, Metric]) -> pd.DataFrame:
    """The same models, judged on part of each test study. `samples` counts those behind a row.

    It has the metrics with a formula for their error, since the others would each need bootstraps.
    """
    metrics = {name: each for name, each in metrics.items() if each.credits is not None}
    sizes = Counter(
        (level, test)
        for test, predictions in trial.samples().items()
        for level in (() if predictions.subgroups is None else predictions.subgroups)
    )
    rows = []
    for level in subgroup_levels(trial.samples().values()):
        for name, metric in (metrics or {trial.metric: BUILT_IN[trial.metric]}).items():
            evidence = trial.evidence(
                list(trial.models), metric, partial(Predictions.within, level=level)
            )
            for method in trial.models:
                tests = evidence.tests(method)
                for row in evidence.rows(method):
                    n_samples = sum(
                        sizes[level, test] for test in ([row.test] if row.test else tests)
                    )
                    rows.append((method, level, name, *row, n_samples))
    return pd.DataFrame(rows, columns=SUBGROUP_COLUMNS)
