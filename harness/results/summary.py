"""Means over training studies, test studies and replicates."""

from collections.abc import Sequence

import pandas as pd

from .scoring import Results

_UNIT = ["scenario", "replicate", "method"]


def by_test_study(results: Results) -> pd.DataFrame:
    """A row for each replicate, method and test study: the mean over its training sets.

    A mean over what happens to be left would not be comparable with the other methods'. So a
    method with an unfinished fit has no rows in that replicate, and a metric that is undefined for
    one training set is undefined for the test study.
    """
    table = results.table
    unfinished = pd.MultiIndex.from_frame(results.unfinished[_UNIT])
    complete = table[~pd.MultiIndex.from_frame(table[_UNIT]).isin(unfinished)]
    columns = ["n_test", *results.metrics]
    grouped = complete.astype(dict.fromkeys(columns, float)).groupby([*_UNIT, "test"], sort=False)
    is_whole = grouped[columns].count().eq(grouped.size(), axis=0)
    means = grouped[columns].mean().where(is_whole).reset_index()
    return means.assign(is_rival=~means["method"].isin(results.in_role("trained")))


def by_replicate(studies: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The plain and the size-weighted mean over test studies, for methods that cover them all.

    Those are all in which the metric is defined for any method. Only a rival, which some studies
    cannot test by design, has a mean over fewer. `tests` is their number.
    """
    defined = studies.dropna(subset=metric)
    sums = (
        defined.assign(product=defined[metric] * defined["n_test"], tests=1)
        .assign(every=defined.groupby(_UNIT[:2])["test"].transform("nunique"))
        .groupby([*_UNIT, "every", "is_rival"], sort=False)[[metric, "product", "n_test", "tests"]]
        .sum()
        .reset_index()
        .query("tests == every or is_rival")
    )
    means = {"mean": sums[metric] / sums["tests"], "weighted": sums["product"] / sums["n_test"]}
    return sums[[*_UNIT, "tests"]].assign(**means, is_whole=sums["tests"] == sums["every"])


def _over_replicates(values: pd.DataFrame, keys: list[str], column: str) -> pd.DataFrame:
    """The mean as `value`, its Monte Carlo standard error as `se`, and what they rest on."""
    return (
        values.groupby(keys, sort=False)
        .agg(
            value=(column, "mean"),
            se=(column, "sem"),
            replicates=(column, "count"),
            tests=("tests", "sum"),
        )
        .reset_index()
    )


def summarise(studies: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    """Long format: `over` is "mean", "weighted", or "study" with that study's name in `test`.

    `replicates` and `tests` count the replicates, and the test studies in them, behind a value.
    """
    keys, parts = ["scenario", "method"], []
    for metric in metrics:
        overall = by_replicate(studies, metric)
        for over in ("mean", "weighted"):
            parts.append(_over_replicates(overall, keys, over).assign(metric=metric, over=over))
        each = _over_replicates(
            studies.assign(tests=studies[metric].notna()), [*keys, "test"], metric
        )
        parts.append(each.assign(metric=metric, over="study"))
    columns = [*keys, "metric", "over", "test", "value", "se", "replicates", "tests"]
    filled = [part for part in parts if len(part)] or parts
    return pd.concat(filled, ignore_index=True).reindex(columns=columns)
