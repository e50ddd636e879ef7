"""The permutation test: how often the same fits do as well once the labels are shuffled."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.records import JobRecord
from ..running.store import Store
from .scoring import Results
from .summary import by_replicate, by_test_study

BEST = "best of all"  # in place of a method's name
COLUMNS = ["scenario", "method", "metric", "observed", "p", "permutations", "as_good", "null_mean"]


class NullResults(NamedTuple):
    means: Mapping[str, pd.DataFrame]  # by scenario: (permutations, methods)
    gaps: list[pd.DataFrame]  # of the work that is unfinished


def score_permutations(observed: Results, jobs: Sequence[tuple[Store, JobRecord]]) -> NullResults:
    """By the first metric. Each job is read by itself, so that few predictions are held at once."""
    name, metric = next(iter(observed.metrics.items()))
    scenarios = {scenario.job.scenario: scenario for scenario in observed.scenarios.values()}
    values: dict[str, dict[tuple[int, int, str], float]] = defaultdict(dict)
    gaps = []
    for store, job in jobs:
        if job.permuted is None or (scenario := scenarios.get(job.permuted.scenario)) is None:
            continue
        known = {(v.name, v.record.identity): label for label, v in scenario.methods.items()}
        labels = {method: known[method, each.identity] for method, each in job.methods.items()}
        results = Results.load([(store, job)], {name: metric})
        means = by_replicate(by_test_study(results), name)
        for number, method, mean in means[["replicate", "method", "mean"]].to_numpy():
            values[scenario.name][*job.permuted.place(number), labels[method]] = mean
        unfinished = results.unfinished
        gaps.append(
            unfinished.assign(
                scenario=scenario.name,
                method=unfinished["method"].map(labels),
                reason=[f"With permuted labels: {reason}" for reason in unfinished["reason"]],
            )
        )
    tables = {}
    for scenario_name, each in values.items():
        grouped = pd.Series(each).groupby(level=[0, 2])
        is_whole = grouped.size() == len(observed.scenarios[scenario_name].replicates)
        tables[scenario_name] = grouped.mean().where(is_whole).unstack()
    return NullResults(tables, gaps)


def permutation_tests(
    ranking: pd.DataFrame, permuted: NullResults, name: str, sign: int
) -> pd.DataFrame:
    """A row for each method with a complete result, and one for the best of them.

    The best is held against the best in each permutation, which allows for its being picked.
    """
    rows = []
    for scenario, means in permuted.means.items():
        is_tested = ranking["complete"] & ranking["method"].isin(means.columns)
        observed = ranking[is_tested & (ranking["scenario"] == scenario)].set_index("method")[name]
        for method, value, nulls in _contests(observed, means, sign):
            n, as_good = len(nulls), int((sign * (nulls - value) >= -1e-12).sum())
            p = (as_good + 1) / (n + 1) if n else np.nan
            rows.append((scenario, method, name, value, p, n, as_good, nulls.mean()))
    return pd.DataFrame(rows, columns=COLUMNS)


def _contests(
    observed: pd.Series, means: pd.DataFrame, sign: int
) -> Iterator[tuple[str, float, pd.Series]]:
    """`observed` has the best method first."""
    yield from ((str(method), value, means[method].dropna()) for method, value in observed.items())
    if len(observed):
        best = sign * (sign * means[observed.index]).max(axis=1, skipna=False)
        yield BEST, observed.iloc[0], best.dropna()
