"""Each method's mean with its 95% interval, for figures. A mean's error depends on its data.

In a simulation it is the Monte Carlo error. In real studies it is that of sampling their patients.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from ...methods.base import Array
from ..stats.differences import DEPENDENCE, TheseStudies
from ..stats.multiplicity import LEVEL
from .comparison import Comparison


def with_limits(rows: pd.DataFrame, comparison: Comparison) -> pd.DataFrame:
    """From the columns value, se and df, add low and high, within the metric's range."""
    value, se, df = (rows[column].astype(float) for column in ("value", "se", "df"))
    reach = stats.t.ppf((1 + LEVEL) / 2, df) * se
    low, high = (bound.clip(*comparison.measure.range) for bound in (value - reach, value + reach))
    return rows.assign(value=value, se=se, low=low, high=high).drop(columns="df")


def estimates(comparison: Comparison) -> pd.DataFrame:
    """A row for each scenario, method and test study, with `test` empty for the mean over them.

    `guessing` is what that would score, or NaN if the metric does not say. `one_call` counts
    the test studies in which the cut-off gave every patient the same call.
    """
    summary = comparison.summary
    rows = summary[(summary["metric"] == comparison.metric) & (summary["over"] != "weighted")]
    rows = rows.assign(test=rows["test"].where(rows["over"] == "study", ""))
    keys = list(rows[["scenario", "method", "test"]].itertuples(index=False, name=None))
    sampling, guessing = _sampling_errors(comparison), _guessing(comparison)
    is_real = [not comparison.results.scenarios[scenario].simulated for scenario, _, _ in keys]
    one_call = Counter(comparison.one_call.itertuples(index=False, name=None))
    one_call += Counter((scenario, method, "") for scenario, method, _ in one_call)
    table = rows[["scenario", "method", "test", "value"]].assign(
        se=np.where(is_real, [sampling.get(key, np.nan) for key in keys], rows["se"]),
        df=np.where(is_real, np.inf, rows["replicates"] - 1),
        guessing=np.array([guessing.get((s, test), np.nan) for s, _, test in keys], float),
        one_call=np.array([one_call[key] for key in keys], int),
    )
    return with_limits(table, comparison).reset_index(drop=True)


def _sampling_errors(comparison: Comparison) -> dict[tuple[str, str, str], float]:
    errors: dict[tuple[str, str, str], float] = {}
    for scenario, evidence in comparison.evidence.items():
        if not isinstance(evidence, TheseStudies):
            continue
        for position, (method, values) in enumerate(evidence.values.items()):
            variances = pd.Series(evidence.covariances[:, position, position], values.index)
            variances = variances[values.notna()]
            errors |= {(scenario, method, test): v**0.5 for test, v in variances.items()}
            inflation = DEPENDENCE if len(variances) > 1 else 1
            total = inflation * variances.sum(skipna=False)
            errors[scenario, method, ""] = total**0.5 / max(len(variances), 1)
    return errors


def _guessing(comparison: Comparison) -> dict[tuple[str, str], float]:
    chance, results = comparison.measure.chance, comparison.results
    tests = results.table.dropna(subset=comparison.metric)
    tests = tests.drop_duplicates(["scenario", "replicate", "test"])
    if chance is None or tests.empty:
        return {}
    tests = tests.assign(chance=[chance(results.predictions[row]) for row in tests.index])
    by_test = tests.groupby(["scenario", "test"])["chance"].mean()
    means = by_test.groupby("scenario").mean()
    return dict(by_test.to_dict()) | {(scenario, ""): mean for scenario, mean in means.items()}


def mean_over(units: Mapping[Any, Array], members: Sequence[Any]) -> tuple[float, float, float]:
    """(value, se, df) of the mean of some columns, whose rows are independent units.

    The columns are averaged within a unit first, so they may share random numbers.
    """
    missing = np.full(len(next(iter(units.values()), ())), np.nan)
    means = np.mean([units.get(member, missing) for member in members], axis=0)
    means = means[~np.isnan(means)]
    if len(means) < 2:
        return (means[0] if len(means) else np.nan), np.nan, np.nan
    return means.mean(), means.std(ddof=1) / np.sqrt(len(means)), len(means) - 1
