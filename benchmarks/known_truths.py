"""Simulated studies in which every model's true performance is known."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special
from threadpoolctl import threadpool_limits

from crossstudy.harness import Method, Predictions, TwoClasses, metrics, survival_labels
from crossstudy.harness.running.training import train_all
from crossstudy.harness.signatures.measures import measures_for
from crossstudy.methods import CrossStudyLDA, GenePanel, MetaKTSP, NormalScores
from crossstudy.simulators import Heterogeneous

METHODS = {
    "meta_ktsp": Method(MetaKTSP(), "meta"),
    "recommended": Method(CrossStudyLDA(), "meta", NormalScores()),
    "panel": Method(GenePanel(), "meta"),
    "meta_tsp": Method(MetaKTSP(k=1), "meta"),
}
METRICS = {"youden": metrics.youden, "auc": metrics.auc}
SIGNALS = {"none": {"effect": 0}, "shared": {"n_true": 20}, "own": {"n_true": 0}}
GENES, SIZE, POPULATION = 100, 50, 2000
LOCKED_METRICS = METRICS | {
    "sensitivity": metrics.sensitivity,
    "brier": metrics.brier,
    "calibration_slope": measures_for(TwoClasses())["calibration_slope"],
    "c_index": metrics.c_index,
}
SLOPE = 1.5  # of a locked model's log-odds
# How far its scores set the classes apart: the mean over studies, and its SD.
SEPARATIONS = {"none": (0, 0), "shared": (2, 0.4), "own": (0, 0.5)}


class Experiment(NamedTuple):
    predictions: dict  # by test study, then by method
    truths: dict  # by metric: (test studies, methods), in the rest of each study's population
    further: dict  # by metric: each method's, trained on all the studies, in one more population


def experiment(n_studies, signal, seed):
    settings = {"n_true": 20, "n_specific": min(5, 80 // (n_studies + 1))} | SIGNALS[signal]
    # With no signal every model guesses, so the populations need only supply the studies.
    size = 250 if signal == "none" else POPULATION
    simulator = Heterogeneous(n_studies + 1, GENES, size, size_spread=0, **settings)
    rng = np.random.default_rng([n_studies, list(SIGNALS).index(signal), seed])
    further, *populations = simulator(rng).studies
    studies, rests = zip(*(_drawn(population, rng) for population in populations), strict=True)
    predictions, truths = {study.name: {} for study in studies}, []
    for name, method in METHODS.items():
        wanted = [
            (method.seeded(0), [study for study in studies if study is not test])
            for test in (*studies, further)
        ]
        with threadpool_limits(1):
            models = train_all(wanted, TwoClasses(), 1)
            for test, model in zip(studies, models, strict=False):
                predictions[test.name][name] = [Predictions(test.y, *model.predict(test.X))]
            for rest, model in zip((*rests, further), models, strict=True):
                p = Predictions(rest.y, *model.predict_study(rest))
                for key, metric in METRICS.items():
                    truth = metric.chance(p) if signal == "none" else metric(p)
                    truths.append((key, rest.name, name, truth))
    table = pd.DataFrame(truths).pivot_table(3, [0, 1], 2)[list(METHODS)]
    return Experiment(
        predictions,
        {key: table.loc[key].drop(further.name) for key in METRICS},
        {key: table.loc[key, further.name] for key in METRICS},
    )


def _drawn(population, rng):
    """A study of the size that `heterogeneous` would draw, and the rest of its population."""
    size = _size(rng)
    n_cases = np.clip(round(size * population.y.mean()), 5, size - 5)
    is_drawn = np.zeros(len(population), bool)
    for label, count in enumerate((size - n_cases, n_cases)):
        is_drawn[np.flatnonzero(population.y == label)[:-1][:count]] = True
    return population.subset(is_drawn), population.subset(~is_drawn)


def _size(rng):
    return max(10, round(SIZE * rng.lognormal(0, Heterogeneous.size_spread)))


def locked_experiment(n_studies, signal, seed):
    """A model that no test study trained. Its scores are normal, and shift from study to study."""
    rng = np.random.default_rng([n_studies, list(SIGNALS).index(signal), seed, 1])
    predictions, truths = ({name: {} for name in LOCKED_METRICS} for _ in range(2))
    for study in range(n_studies + 1):
        gap, shift, size = rng.normal(*SEPARATIONS[signal]), rng.normal(0, 0.4), _size(rng)
        labels = np.arange(size) < np.clip(size * special.expit(rng.normal(0, 0.5)), 5, size - 5)
        scores = rng.normal(shift + gap * (labels - 0.5))
        rates = special.ndtr([gap / 2 + shift, gap / 2 - shift])
        risks, followed = _followed(gap, size, rng)
        for name, truth in {
            "youden": rates.sum() - 1,
            "auc": special.ndtr(gap / np.sqrt(2)),
            "sensitivity": rates[0],
            "brier": _true_brier(gap, shift),
            "calibration_slope": gap / SLOPE,
            "c_index": _true_concordance(gap, rng),
        }.items():
            y, given = (followed, risks) if name == "c_index" else (labels * 1, scores)
            predictions[name][study] = {
                "": [Predictions(y, (given > 0) * 1, given, special.expit(SLOPE * given))]
            }
            truths[name][study] = truth
    for each in predictions.values():
        del each[n_studies]
    further = {name: each.pop(n_studies) for name, each in truths.items()}
    return Experiment(predictions, truths, further)


def _followed(gap, size, rng):
    """Risk scores, and times of which about 40% are censored."""
    risks = rng.normal(size=size)
    times, ends = rng.normal(-gap / 2 * risks), rng.normal(0.5, 1.5, size)
    return risks, survival_labels(times <= ends, np.exp(np.minimum(times, ends)))


def _true_concordance(gap, rng):
    """Harrell's C depends on the censoring, so it is counted in many random pairs."""
    (risks, first), (others, second) = (_followed(gap, 50_000, rng) for _ in range(2))
    is_pair = first["event"] & (first["time"] < second["time"])
    return np.mean((risks > others)[is_pair]) if gap else 0.5


def _true_brier(gap, shift):
    noise = special.ndtri((np.arange(1000) + 0.5) / 1000)
    errors = special.expit(-SLOPE * (noise + np.array([[gap / 2 + shift], [gap / 2 - shift]])))
    return np.mean(errors**2)
