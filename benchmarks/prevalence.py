"""How recommended_cohort behaves as a test cohort's share of cases goes from 0 to 1.

python benchmarks/prevalence.py [FOLDER ...]

Each folder is a collection of two classes. With none, 20 collections are simulated.
"""

import sys

import numpy as np
import pandas as pd

from crossstudy.harness import Method, StudyFolder, TwoClasses
from crossstudy.harness.running.training import train
from crossstudy.methods import CohortLDA, CrossStudyLDA, NormalScores
from crossstudy.simulators import Heterogeneous

METHODS = {
    "recommended": Method(CrossStudyLDA(), "meta", NormalScores()),
    "recommended_cohort": Method(CohortLDA(), "meta", NormalScores()),
}
PREVALENCES = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)
COHORT_SIZE, N_COHORTS = 40, 10


def drawn_cohort(y, prevalence, rng):
    """Rows of a study, drawn with replacement so that a small one can give any prevalence."""
    n_cases = round(prevalence * COHORT_SIZE)
    controls = rng.choice(np.flatnonzero(y == 0), COHORT_SIZE - n_cases)
    return np.r_[controls, rng.choice(np.flatnonzero(y == 1), n_cases)]


def measures(collection):
    """Means over the left-out studies, and over the cohorts drawn from each."""
    rng, records = np.random.default_rng(0), []
    for test in collection.studies:
        others = [study for study in collection.studies if study is not test]
        cohorts = [(p, drawn_cohort(test.y, p, rng)) for p in PREVALENCES for _ in range(N_COHORTS)]
        for name, method in METHODS.items():
            model = train(method.seeded(0), others, TwoClasses())
            for prevalence, rows in cohorts:
                y = test.y[rows]
                is_right = pd.Series(model.predict(test.X[rows]).calls == y)
                means = is_right[y == 1].mean(), is_right[y == 0].mean(), is_right.mean()
                records.append((name, prevalence, *means))
    columns = ["method", "prevalence", "sensitivity", "specificity", "accuracy"]
    return pd.DataFrame(records, columns=columns).groupby(columns[:2]).mean()


def main():
    if folders := sys.argv[1:]:
        collections = (StudyFolder(folder)() for folder in folders)
    else:
        collections = (Heterogeneous()(np.random.default_rng(seed)) for seed in range(20))
    table = pd.concat(map(measures, collections)).groupby(["method", "prevalence"]).mean()
    print(table.unstack("method").T.to_string(na_rep="", float_format="{:.2f}".format))


if __name__ == "__main__":
    main()
