"""How often the headline finds what is not there, and how often the intervals cover the truth.

python benchmarks/interval_coverage.py
"""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from crossstudy.harness import Method, Predictions, TwoClasses, metrics
from crossstudy.harness.results.evidence import compare_in_studies
from crossstudy.harness.running.training import train_all
from crossstudy.harness.stats.differences import OtherStudies, Standing, Units, differences
from crossstudy.methods import CrossStudyLDA, GenePanel, MetaKTSP, NormalScores
from crossstudy.simulators import Heterogeneous
from measuring import show

METHODS = {
    "meta_ktsp": Method(MetaKTSP(), "meta"),
    "recommended": Method(CrossStudyLDA(), "meta", NormalScores()),
    "panel": Method(GenePanel(), "meta"),
    "meta_tsp": Method(MetaKTSP(k=1), "meta"),
}
BASELINE, *OTHERS = METHODS
SIZE = 50  # of a study
NULLS, COLLECTIONS, POPULATIONS, DRAWS = 600, 200, 8, 25


def simulated(n_studies, seed, n_samples=SIZE, **settings):
    simulator = Heterogeneous(n_studies, 100, n_samples, n_true=20, n_specific=5, **settings)
    return simulator(np.random.default_rng(seed)).studies


def evidence(studies, tests):
    """Each test study is called by models of all the other `studies`."""
    by_study = {test.name: {} for test in tests}
    for name, method in METHODS.items():
        wanted = [(method.seeded(0), [s for s in studies if s is not test]) for test in tests]
        for test, model in zip(tests, train_all(wanted, TwoClasses()), strict=True):
            by_study[test.name][name] = [Predictions(test.y, *model.predict(test.X))]
    return compare_in_studies(by_study, metrics.youden)


def intervals(question):
    """(methods, [difference, low, high]) from the baseline."""
    return np.array([row[1:4] for row in differences(question, OTHERS, BASELINE, metrics.youden)])


def all_cover(found, truths):
    found = np.asarray(found)
    return ((found[..., 1] <= truths) & (truths <= found[..., 2])).all(axis=-1).mean()


def headline(these):
    ranked = these.values[list(METHODS)].mean().sort_values(ascending=False).index
    standing = Standing(these, list(ranked), metrics.youden)
    claims = standing.beats_guessing, len(standing.level_with_best) < len(OTHERS)
    return {"beats guessing": claims[0], "ahead of a method": claims[1], "either": any(claims)}


def each(work, arguments):
    return Parallel(-1)(delayed(work)(*row) for row in arguments)


def null_headline(n_studies, seed):
    studies = simulated(n_studies, seed, effect=0)
    return headline(evidence(studies, studies))


def other_studies(n_studies, seed):
    further, *studies = simulated(n_studies + 1, seed)
    these = evidence(studies, studies)
    new = intervals(evidence(studies, [further]))[:, 0]
    found = [intervals(OtherStudies(these, one_further)) for one_further in (False, True)]
    return headline(these), these.values[list(METHODS)].mean(), new, *found


def same_studies(n_studies, seed):
    """New patients from the same populations, again and again. The truth is their mean."""
    populations, rng = simulated(n_studies, seed, 3000, size_spread=0), np.random.default_rng(seed)
    found = []
    for _ in range(DRAWS):
        studies = [s.subset(rng.choice(len(s), SIZE, replace=False)) for s in populations]
        found.append(intervals(evidence(studies, studies)))
    return all_cover(found, np.mean(found, axis=0)[:, 0])


def many_studies():
    claims = pd.DataFrame(each(null_headline, [(16, seed) for seed in range(NULLS * 2 // 5)]))
    show("Shares of claims made with 16 studies and no signal", [claims.mean()])


def main():
    rows = []
    for n in (2, 4, 8):
        null = pd.DataFrame(each(null_headline, [(n, seed) for seed in range(NULLS)])).mean()
        runs = each(other_studies, [(n, seed) for seed in range(COLLECTIONS)])
        claims, means, new, of_all, of_further = zip(*runs, strict=True)
        means, rng = pd.DataFrame(means), np.random.default_rng(0)
        truth = (means[OTHERS].mean() - means[BASELINE].mean()).to_numpy()
        tens = (means.sample(10, replace=True, random_state=rng) for _ in range(500))
        row = {"studies": n, **null.add_prefix("no signal: "), "recommended's lead": truth[0]}
        row |= dict(pd.DataFrame(claims).mean().drop("either").add_prefix("signal: "))
        row["these studies"] = np.mean(each(same_studies, [(n, s) for s in range(POPULATIONS)]))
        row["10 replicates"] = all_cover([intervals(Units(t.reset_index())) for t in tens], truth)
        if n >= 5:
            row["all such studies"] = all_cover(of_all, truth)
            row["one further study"] = all_cover(of_further, np.array(new))
        rows.append(row)
        table = pd.DataFrame(rows).set_index("studies").T.reset_index(names="studies")
        show("Shares of claims made, and of three intervals that all cover", table)
    many_studies()


if __name__ == "__main__":
    main()
