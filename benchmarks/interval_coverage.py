"""How often the intervals cover the truth, and how often the headline makes each of its claims.

python benchmarks/interval_coverage.py [FIRST_SEED [COLLECTIONS]]

The methods were settled on seeds from 10,000. The documented figures are from the default seeds.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special

from crossstudy.harness.stats.comparisons import Standing, differences, pooled_differences
from crossstudy.harness.stats.evidence import Units, studies_of
from known_truths import LOCKED_METRICS, METHODS, METRICS, SIGNALS, experiment, locked_experiment
from measuring import show

STUDIES = (2, 4, 8, 16)
BASELINE, *OTHERS = METHODS


def covers(limits, truth):
    return limits[-2] - 1e-9 <= truth <= limits[-1] + 1e-9


def mean_on_scale(metric, truths):
    """What a pooled figure estimates."""
    if metric.scale == "plain":
        return np.mean(truths, axis=0)
    return special.expit(np.mean(special.logit(np.clip(truths, 1e-4, 1 - 1e-4)), axis=0))


def own_coverage(evidence, method, truths, of_all, of_further):
    pooled = evidence.pooled(method)
    tests = evidence.tests(method)  # A calibration slope is undefined where the classes separate.
    found = {}
    if tests:
        in_each = [covers(evidence.only(test).interval(method), truths[test]) for test in tests]
        found["one study"] = np.mean(in_each)
        found["these studies"] = covers(
            evidence.interval(method), np.mean([truths[t] for t in tests])
        )
    if pooled:
        found["all such studies"] = covers(pooled.mean, of_all)
        found["one further study"] = covers(pooled.further, of_further)
    return found


def difference_coverage(evidence, truths, of_all, of_further):
    """Whether the intervals of all three differences cover."""

    def all_cover(rows, true):
        return all(covers((r.low, r.high), true[r.method] - true[BASELINE]) for r in rows)

    means, further, _ = zip(*pooled_differences(evidence, OTHERS, BASELINE), strict=True)
    in_each = (
        all_cover(differences(evidence.only(test), OTHERS, BASELINE, len(truths)), true)
        for test, true in truths.iterrows()
    )
    return {
        "one study": all(in_each),
        "these studies": all_cover(differences(evidence, OTHERS, BASELINE), truths.mean()),
        "all such studies": all_cover(means, of_all),
        "one further study": all_cover(further, of_further),
    }


def headline(evidence, truths):
    """Its claims, and whether Hsu's intervals cover. They do if they are not given."""
    ranked = sorted(METHODS, key=lambda method: -evidence.interval(method).value)
    standing = Standing(evidence, ranked)
    hsu = standing.against_the_best
    claims = {
        "beats guessing": standing.beats_guessing(standing.best),
        "rules out a method": hsu is not None and not hsu["may_be_best"].all(),
        "carries over": standing.carries_over,
    }
    return claims, hsu is None or all(
        covers((row.low, row.high), truths[row.Index] - truths.drop(row.Index).max())
        for row in hsu.itertuples()
    )


def variance_ratios(name, metric, experiments):
    """The squared error of each method's mean, over what independent studies would give."""
    squares = pd.DataFrame(0.0, ["error", "variance"], list(METHODS))
    for predictions, truths, _ in experiments:
        mean = studies_of(metric, predictions, train_each_other=False).mean(*METHODS)
        for method, estimate in mean.estimates.items():
            error = estimate.value - truths[name][method].mean()
            squares[method] += [error**2, estimate.variance]
    ratios = squares.loc["error"] / squares.loc["variance"]
    return [(name, "ratios", method, ratio / 100) for method, ratio in ratios.items()]


def judge(experiments):
    """Rows of (metric, what, question, share), for one kind of collection."""
    rows = []
    for name, metric in METRICS.items():
        every = pd.concat(truths[name] for _, truths, _ in experiments)
        of_all, means = dict(zip(every, mean_on_scale(metric, every.values), strict=True)), []
        for predictions, truths, further in experiments:
            evidence, true, new = studies_of(metric, predictions), truths[name], further[name]
            found = {m: own_coverage(evidence, m, true[m], of_all[m], new[m]) for m in METHODS}
            found["differences"] = difference_coverage(evidence, true, every.mean(), new)
            found["claims"], hsu = headline(evidence, true.mean())
            found["Hsu"] = {"these studies": hsu}
            rows += [(name, what, *item) for what, each in found.items() for item in each.items()]
            means.append({method: evidence.interval(method).value for method in METHODS})
        rows += variance_ratios(name, metric, experiments)
        table, rng = pd.DataFrame(means), np.random.default_rng(0)
        for _ in range(2000):
            ten = Units(metric, table.sample(10, replace=True, random_state=rng))
            leads = table.mean() - table[BASELINE].mean()
            all_cover = all(
                covers((row.low, row.high), leads[row.method])
                for row in differences(ten, OTHERS, BASELINE)
            )
            rows.append((name, "differences", "ten replicates", all_cover))
    return rows


def judge_locked(n_studies, signal, seeds):
    rows, experiments = [], [locked_experiment(n_studies, signal, seed) for seed in seeds]
    for name, metric in LOCKED_METRICS.items():
        of_all = mean_on_scale(metric, [t for e in experiments for t in e.truths[name].values()])
        for predictions, truths, further in experiments:
            evidence = studies_of(metric, predictions[name], train_each_other=False)
            found = own_coverage(evidence, "", truths[name], of_all, further[name])
            rows += [(name, "locked", *item) for item in found.items()]
    return rows


def shares(n_studies, signal, seeds):
    rows = judge([experiment(n_studies, signal, seed) for seed in seeds])
    table = pd.DataFrame(
        rows + judge_locked(n_studies, signal, seeds),
        columns=["metric", "what", "question", "share"],
    )
    means = table.astype({"share": float}).groupby(["metric", "what", "question"], sort=False)
    return (100 * means.mean()).reset_index().assign(studies=n_studies, signal=signal)


def show_shares(table):
    titles = {"claims": "Claims (%)", "ratios": "Variance over that of independent studies"}
    for title, rows in table.groupby(table["what"].map(titles).fillna("Coverage (%)")):
        keys = ["question", "what", "metric"]
        wide = rows.pivot_table("share", keys, ["signal", "studies"], sort=False).round(1)
        wide.columns = [f"{signal} {n_studies}" for signal, n_studies in wide.columns]
        show(f"{title}, by signal and number of studies", wide.sort_index().reset_index())


if __name__ == "__main__":
    first = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 500
    cells = [(n, signal, range(first, first + count)) for signal, n in product(SIGNALS, STUDIES)]
    show_shares(pd.concat(Parallel(-1)(delayed(shares)(*cell) for cell in cells)))
