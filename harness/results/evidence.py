"""From a run's results to the evidence on which its methods are compared."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from ..core.metric import Metric
from ..core.predictions import Predictions
from ..stats.differences import GUESSING, Evidence, OtherStudies, TheseStudies, Units, differences
from ..stats.sampling import sampling_covariance
from .scoring import Results
from .summary import by_replicate

COLUMNS = ["scenario", "method", "over", "test", "difference", "low", "high", "p_adjusted", "n"]
_KEYS = ["scenario", "replicate", "method", "test"]


def gather_evidence(
    results: Results, studies: pd.DataFrame, name: str
) -> dict[str, Units | TheseStudies]:
    """For each scenario with results: its replicates if it is simulated, else its test studies.

    `studies` comes from `by_test_study`, and `name` is the metric's.
    """
    evidence: dict[str, Units | TheseStudies] = {}
    chance = results.metrics[name].chance
    means = dict(list(by_replicate(studies, name).groupby("scenario")))
    for scenario, rows in studies.groupby("scenario", sort=False):
        if scenario not in means:
            continue
        if not results.scenarios[scenario].simulated:
            evidence[scenario] = evidence_in_studies(results, rows, name)
            continue
        values = means[scenario].pivot(index="replicate", columns="method", values="mean")
        if chance is not None:
            tests = _evaluations(
                results, rows.dropna(subset=name).drop_duplicates(["replicate", "test"])
            )
            tests = tests.drop_duplicates(["replicate", "test"])
            values[GUESSING] = tests["predictions"].map(chance).groupby(tests["replicate"]).mean()
        evidence[scenario] = Units(values)
    return evidence


def evidence_in_studies(results: Results, studies: pd.DataFrame, name: str) -> TheseStudies:
    """From some rows of `by_test_study` that are all of one real collection."""
    studies = studies.dropna(subset=name)
    by_study: dict[str, dict[str, list[Predictions]]] = {}
    for (test, method), rows in _evaluations(results, studies).groupby(["test", "method"]):
        by_study.setdefault(test, {})[method] = list(rows["predictions"])
    values = studies.pivot_table(name, "test", "method")
    return compare_in_studies(by_study, results.metrics[name], values)


def _evaluations(results: Results, studies: pd.DataFrame) -> pd.DataFrame:
    """The evaluations behind some rows of `by_test_study`, each with its predictions."""
    rows = results.table[_KEYS].reset_index(names="row").merge(studies[_KEYS])
    return rows.assign(predictions=[results.predictions[row] for row in rows["row"]])


def compare_in_studies(
    by_study: Mapping[str, Mapping[str, Sequence[Predictions]]],
    metric: Metric,
    values: pd.DataFrame | None = None,
    train_each_other: bool = True,
) -> TheseStudies:
    """Evidence from each test study's predictions, by method and then by model.

    `values` is the (studies, methods) table of mean metrics, if that is known already.
    `train_each_other` is false for a locked model that none of the studies trained.
    """
    if values is None:
        means = {
            test: {method: np.mean(list(map(metric, models))) for method, models in each.items()}
            for test, each in by_study.items()
        }
        values = pd.DataFrame(means).T.dropna(how="all")
    values, size = values.copy(), values.shape[1] + 1
    covariances, chances = np.zeros((len(values), size, size)), []
    for covariance, (test, row) in zip(covariances, values.iterrows(), strict=True):
        defined = np.flatnonzero(row.notna())
        methods = [by_study[test][method] for method in values.columns[defined]]
        positions = [*defined, size - 1]
        covariance[np.ix_(positions, positions)] = sampling_covariance(metric, methods)
        chances.append(metric.chance(methods[0][0]) if metric.chance else np.nan)
    if metric.chance is not None:
        values[GUESSING] = chances
    return TheseStudies(values, covariances, train_each_other)


def paired_differences(
    evidence: Mapping[str, Units | TheseStudies], metric: Metric, baseline: str
) -> pd.DataFrame:
    """Each method minus the baseline. `over` says what a row's interval is about.

    "replicates": the simulator. "study": one test study. "samples": the mean over the studies at
    hand. "studies": the mean over all such studies. "further": the result in one more study.
    """
    rows = []
    for scenario, each in evidence.items():
        if baseline not in each.values:
            continue
        methods = [method for method in each.values if method not in (baseline, GUESSING)]
        for over, test, question, families in _questions(each):
            for method, *numbers in differences(question, methods, baseline, metric, families):
                rows.append((scenario, method, over, test, *numbers))
    return pd.DataFrame(rows, columns=COLUMNS)


def _questions(evidence: Units | TheseStudies) -> Iterator[tuple[str, str, Evidence, int]]:
    if isinstance(evidence, Units):
        yield "replicates", "", evidence, 1
        return
    tests = list(evidence.values.index)
    for test in tests:
        yield "study", test, evidence.only(test), len(tests)
    yield "samples", "", evidence, 1
    if len(tests) > 1:
        yield "studies", "", OtherStudies(evidence), 1
        yield "further", "", OtherStudies(evidence, one_further=True), 1
