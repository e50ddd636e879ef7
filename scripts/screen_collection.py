"""Whether a collection has enough signal to join the catalogue. docs/guides/fetch.md has the rule.

Usage: python scripts/screen_collection.py FOLDER ...

The test favours no method of the leaderboard. It stays within one study, reads the values as they
are, and uses a forest of regression trees.
"""

import sys

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

import crossstudy as cs
from crossstudy.harness.stats.survival import concordance
from crossstudy.methods.missing import fill_training_gaps

LEAST_FEATURES = 100
LEAST_IN_A_CLASS, LEAST_AUC = 5, 0.75
LEAST_EVENTS, LEAST_C = 10, 0.6


def cross_validated(X, target, strata):
    forest = RandomForestRegressor(200, max_features="sqrt", random_state=0)
    folds = StratifiedKFold(5, shuffle=True, random_state=0).split(X, strata)
    return cross_val_predict(forest, fill_training_gaps(X), target, cv=folds)


def within_auc(study):
    """The mean over its classes, each against the rest. None if the study is too small."""
    classes = np.flatnonzero(np.bincount(study.y) >= LEAST_IN_A_CLASS)
    if len(classes) < 2:
        return None
    rows = np.isin(study.y, classes)
    is_class = study.y[rows, None] == classes
    return roc_auc_score(is_class, cross_validated(study.X[rows], 1.0 * is_class, study.y[rows]))


def within_c(study):
    """The trees learn each patient's martingale residual. None if the study is too small."""
    event, time = study.y["event"], study.y["time"]
    if event.sum() < LEAST_EVENTS:
        return None
    hazards = event / (time >= time[:, None]).sum(axis=1)
    residuals = event - (time <= time[:, None]) @ hazards
    return concordance(event, time, cross_validated(study.X, residuals, event)).c_index


def verdict(folder):
    cohorts = cs.read(folder)
    is_survival = cohorts.outcome.kind == "survival"
    measure, least = (within_c, LEAST_C) if is_survival else (within_auc, LEAST_AUC)
    values = [value for value in map(measure, cohorts) if value is not None]
    mean = np.mean(values) if values else np.nan
    passes = len(values) >= 2 and len(cohorts.genes) >= LEAST_FEATURES and mean >= least
    return (
        f"{folder}: {'passes' if passes else 'fails'}, with {mean:.3f} in {len(values)} studies "
        f"and {len(cohorts.genes)} features"
    )


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(verdict(name))
