"""How much the best of many settings is flattered, and how much the fair estimate is."""

import numpy as np

import crossstudy as cs
from crossstudy.harness.core.metric import as_metric
from crossstudy.harness.metrics import BUILT_IN
from crossstudy.harness.stats.choosing import choose_on_the_others
from crossstudy.harness.stats.evidence import Units
from crossstudy.simulators import Heterogeneous
from measuring import show

REPLICATES = 300


def _flattery(n_studies, effect):
    """The truth is what the chosen setting scores in all the other replicates."""
    simulator = Heterogeneous(n_studies, 300, 40, effect=effect, n_specific=0)
    sweep = {"method.meta_ktsp.estimator.k": "range(1,30,2)"}
    table = cs.run(simulator, "meta_ktsp", metrics=["youden"], replicates=REPLICATES, **sweep).table
    values = table.pivot(index=["replicate", "test"], columns="method", values="youden")
    metric, errors = as_metric("youden", BUILT_IN["youden"]), {"best": [], "fair": []}
    for replicate, studies in values.groupby("replicate"):
        truth = values.drop(replicate)[studies.mean().idxmax()].mean()
        fair = choose_on_the_others(Units(metric, studies), list(studies)).rows[0].estimate
        errors["best"].append(studies.mean().max() - truth)
        errors["fair"].append(fair - truth)
    biases = {f"{name} minus truth": np.mean(each) for name, each in errors.items()}
    error = np.std(errors["fair"]) / np.sqrt(REPLICATES)
    return {"studies": n_studies, "effect": effect, **biases, "standard error": error}


def fair_tuning():
    rows = [_flattery(n, effect) for n in (4, 8) for effect in (0, 0.5)]
    show("Mean Youden after choosing among 15 values of K", rows)
