"""How often the 95% intervals for paired differences cover the truth.

python benchmarks/interval_coverage.py
"""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from crossstudy.harness import Method, Predictions
from crossstudy.harness.analysis import intervals
from crossstudy.harness.analysis.metrics import STANDARD
from crossstudy.harness.running.training import train
from crossstudy.methods import CrossStudyLDA, MetaKTSP, NormalScores, SignatureScore
from crossstudy.simulators import Heterogeneous

METHODS = [
    Method(MetaKTSP(), "meta"),  # the baseline
    Method(CrossStudyLDA(), "meta", NormalScores()),
    Method(SignatureScore(), "meta", NormalScores()),
    Method(MetaKTSP(k=1), "meta"),
]
COMPARISONS = len(METHODS) - 1
COLLECTIONS = 600


def predictions(training, test):
    models = (train(method.seeded(0), training) for method in METHODS)
    return [Predictions(test.y, *model.predict(test.X)) for model in models]


def differences(found, metric="youden"):
    """Each method's difference from the baseline in one study, and its standard error."""
    baseline, *others = found
    score, credits = STANDARD[metric], intervals.sample_credits
    return [
        (
            score(p) - score(baseline),
            intervals.paired_se(metric, credits(metric, p) - credits(metric, baseline), p.labels),
        )
        for p in others
    ]


def leave_one_study_out(simulator, seed):
    studies = simulator(np.random.default_rng(seed)).studies
    return [differences(predictions([s for s in studies if s is not t], t)) for t in studies]


def coverage(estimates, truths):
    """The share of single intervals that cover, and of adjusted families that all do."""

    def covers(comparisons):
        bounds = np.array([[e.interval(comparisons) for e in family] for family in estimates])
        return (bounds[..., 0] <= truths) & (truths <= bounds[..., 1])

    return {"each": covers(1).mean(), "all together": covers(COMPARISONS).all(axis=1).mean()}


def pooled_and_replicated(label, n_studies, **settings):
    simulator = Heterogeneous(n_studies=n_studies, n_genes=150, n_samples=50, **settings)
    runs = Parallel(-1)(delayed(leave_one_study_out)(simulator, s) for s in range(COLLECTIONS))
    runs = np.transpose(runs, (0, 2, 3, 1))  # collection, method, (difference, se), study
    means = runs[:, :, 0].mean(axis=2)
    truth, setting = means.mean(axis=0), f"{n_studies} studies, {label}"
    pooled = [[intervals.mean_over_studies(*method) for method in run] for run in runs]
    yield {"interval": "pooled over studies", "setting": setting, **coverage(pooled, truth)}
    plain = [[intervals.mean_over_replicates(method[0]) for method in run] for run in runs]
    yield {"interval": "(a plain t over studies)", "setting": setting, **coverage(plain, truth)}
    draws = np.random.default_rng(0).choice(means, (2000, 10))
    replicated = [[intervals.mean_over_replicates(method) for method in d.T] for d in draws]
    yield {"interval": "over 10 replicates", "setting": setting, **coverage(replicated, truth)}


def within_study(per_class, metric):
    """The truth is the trained models' difference on a very large sample of the test study."""
    estimates, truths = [], []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        test, *others = Heterogeneous(4, 150, 4000, size_spread=0)(rng).studies
        found = predictions([study.subset(np.arange(50)) for study in others], test)
        truth = [value for value, _ in differences(found, metric)]
        for _ in range(50):
            rows = np.ravel([rng.choice(np.flatnonzero(test.y == c), per_class) for c in (0, 1)])
            drawn = [Predictions(p.labels[rows], p.calls[rows], p.scores[rows]) for p in found]
            estimates.append([intervals.Estimate(*each) for each in differences(drawn, metric)])
            truths.append(truth)
    setting = f"{metric}, {per_class} in each class"
    return {"interval": "one test study", "setting": setting, **coverage(estimates, truths)}


def main():
    alike = {"effect_spread": 0, "n_specific": 0, "batch_shift": 0, "batch_scale": 0}
    rows = [
        row
        for n_studies in (3, 5, 8)
        for label, settings in (("alike", alike), ("heterogeneous", {}), ("null", {"effect": 0}))
        for row in pooled_and_replicated(label, n_studies, **settings)
    ]
    rows += [within_study(n, metric) for metric in ("youden", "auc") for n in (5, 15, 100)]
    table = pd.DataFrame(rows).sort_values("interval", kind="stable")
    print(table.round(3).to_string(index=False))


if __name__ == "__main__":
    main()
