"""Each method's own performance with its 95% intervals, for tables, figures and MLflow alike.

In a simulation the error is that of Monte Carlo. In real studies it is that of sampling patients.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from ..core.metric import Metric
from ..stats.evidence import Evidence, Row, Studies
from ..stats.intervals import around, t_quantile
from .evidence import evidence_in_studies
from .scoring import Results

COLUMNS = ["scenario", "method", "metric", *Row._fields]


def performance(
    results: Results,
    studies: pd.DataFrame,
    summary: pd.DataFrame,
    ranked_by: Mapping[str, Evidence],
) -> pd.DataFrame:
    """A `Row` for each scenario, method, metric and test study, and others over the studies.

    `studies` comes from `by_test_study`, and `ranked_by` is the evidence of the first metric. A
    later metric with no formula for its error is spared the bootstrap, and has no interval.
    """
    real = [name for name, scenario in results.scenarios.items() if not scenario.simulated]
    summary = summary[summary["over"] != "weighted"]
    parts = []
    for position, (name, metric) in enumerate(results.metrics.items()):
        means = summary[summary["metric"] == name]
        is_real = means["scenario"].isin(real)
        parts.append(_over_replicates(means[~is_real], metric))
        if position and metric.credits is None:
            parts.append(_without_intervals(means[is_real]))
            continue
        for scenario, rows in means[is_real & (means["over"] == "mean")].groupby(
            "scenario", sort=False
        ):
            evidence = None if position else ranked_by[scenario]
            if not isinstance(evidence, Studies):
                evidence = evidence_in_studies(
                    results, studies[studies["scenario"] == scenario], name
                )
            found = _over_studies(evidence, set(rows["method"]))
            parts.append(pd.DataFrame([(scenario, m, name, *r) for m, r in found], columns=COLUMNS))
    filled = [part for part in parts if len(part)] or parts
    return pd.concat(filled, ignore_index=True).reindex(columns=COLUMNS)


def _over_studies(evidence: Studies, whole: set[str]) -> Iterator[tuple[str, Row]]:
    """Only the `whole` methods, which have every test study, get figures over the studies."""
    for method in evidence.methods:
        yield from ((method, r) for r in evidence.rows(method) if r.test or method in whole)


def _over_replicates(means: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    value, se, n = (means[column].astype(float) for column in ("value", "se", "replicates"))
    _, low, high = around(value, se, t_quantile(n - 1))
    return _without_intervals(means).assign(
        over=np.where(means["over"] == "mean", "replicates", "study"),
        low=pd.Series(low).clip(*metric.range),
        high=pd.Series(high).clip(*metric.range),
        n=means["replicates"],
        se=se,
    )


def _without_intervals(means: pd.DataFrame) -> pd.DataFrame:
    return means[["scenario", "method", "metric"]].assign(
        over=means["over"].replace("mean", "samples"),
        test=means["test"].fillna(""),
        estimate=means["value"].astype(float),
        n=means["tests"] // means["replicates"].clip(1),
    )
