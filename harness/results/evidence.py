"""From a run's results to the evidence on which its methods are compared."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from statistics import fmean

import numpy as np
import pandas as pd

from ..core.predictions import Predictions
from ..stats.comparisons import Difference, differences, pooled_differences
from ..stats.evidence import Evidence, Studies, StudyResults, Units
from .scoring import Results
from .summary import by_replicate

_KEYS = ["scenario", "replicate", "method", "test"]
COLUMNS = ["scenario", "method", "over", "test", *Difference._fields[1:], "weight"]


def gather_evidence(results: Results, studies: pd.DataFrame, name: str) -> dict[str, Evidence]:
    """For each scenario with results: its replicates if it is simulated, else its test studies.

    `studies` comes from `by_test_study`, and `name` is the metric's.
    """
    evidence: dict[str, Evidence] = {}
    means = dict(list(by_replicate(studies, name).groupby("scenario")))
    chances = guessing(results, name)
    for scenario, rows in studies.groupby("scenario", sort=False):
        if scenario in means and results.scenarios[scenario].simulated:
            whole = means[scenario][means[scenario]["is_whole"]]
            values = whole.pivot(index="replicate", columns="method", values="mean")
            chance = chances.get((scenario, ""), np.nan)
            evidence[scenario] = Units(results.metrics[name], values, chance)
        elif scenario in means:
            evidence[scenario] = evidence_in_studies(results, rows, name)
    return evidence


def evidence_in_studies(results: Results, studies: pd.DataFrame, name: str) -> Studies:
    """From some rows of `by_test_study` that are all of one real collection."""
    predictions: dict[str, dict[str, list[Predictions]]] = defaultdict(lambda: defaultdict(list))
    values: dict[tuple[str, str], list[float]] = defaultdict(list)
    for *key, value in studies[[*_KEYS, name]].to_numpy():
        if not np.isnan(value):
            method, test = key[2:]
            predictions[test][method] += results.predictions_by_test[tuple(key)]
            values[test, method].append(value)
    metric = results.metrics[name]
    return Studies(
        metric,
        {
            test: StudyResults.of(metric, methods, [fmean(values[test, m]) for m in methods])
            for test, methods in sorted(predictions.items())
        },
        locked=results.in_role("published"),
    )


def guessing(results: Results, name: str) -> dict[tuple[str, str], float]:
    """What it would score in each scenario and test study, with "" for the mean over those."""
    chance = results.metrics[name].chance
    tests = results.table.dropna(subset=name).drop_duplicates(["scenario", "replicate", "test"])
    if chance is None or tests.empty:
        return {}
    tests = tests.assign(chance=[chance(results.predictions[row]) for row in tests.index])
    by_test = tests.groupby(["scenario", "test"])["chance"].mean()
    means = by_test.groupby("scenario").mean()
    return dict(by_test.to_dict()) | {(scenario, ""): mean for scenario, mean in means.items()}


def paired_differences(evidence: Mapping[str, Evidence], baseline: str) -> pd.DataFrame:
    """Each method minus the baseline. `over` says what a row's interval is about.

    "replicates": the simulator. "study": one test study, with its `weight` in the pooling.
    "samples": the mean over the studies at hand. "studies": the mean over all such studies.
    "further": the true difference in one more study.
    """
    rows = [
        (scenario, row.method, over, test, *row[1:], weight)
        for scenario, each in evidence.items()
        if baseline in each.methods
        for over, test, row, weight in _differences(each, baseline)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _differences(evidence: Evidence, baseline: str) -> Iterator[tuple[str, str, Difference, float]]:
    methods = sorted(method for method in evidence.methods if method != baseline)
    if isinstance(evidence, Units):
        yield from (("replicates", "", r, np.nan) for r in differences(evidence, methods, baseline))
        return
    pooled = list(pooled_differences(evidence, methods, baseline))
    weights = {mean.method: each for mean, _, each in pooled}
    for test in evidence.studies:
        for row in differences(evidence.only(test), methods, baseline, len(evidence.studies)):
            yield "study", test, row, weights.get(row.method, {}).get(test, np.nan)
    yield from (("samples", "", row, np.nan) for row in differences(evidence, methods, baseline))
    yield from (("studies", "", mean, np.nan) for mean, _, _ in pooled)
    yield from (("further", "", further, np.nan) for _, further, _ in pooled)
