"""The setting for each test study is chosen on the others."""

import numpy as np
import pandas as pd
import pytest

import crossstudy as cs
from crossstudy.harness.core.metric import as_metric
from crossstudy.harness.metrics import BUILT_IN
from crossstudy.harness.stats.choosing import choose_on_the_others
from crossstudy.harness.stats.evidence import Units
from crossstudy.simulators import Heterogeneous


def test_it_is_unbiased_where_the_best_is_flattered():
    rng, metric = np.random.default_rng(0), as_metric("youden", BUILT_IN["youden"])
    tables = [pd.DataFrame(rng.normal(0, 0.1, (5, 30))).rename(columns=str) for _ in range(300)]
    fair = [choose_on_the_others(Units(metric, t), list(t)).rows[0].estimate for t in tables]
    assert np.mean([table.mean().max() for table in tables]) > 0.08
    assert abs(np.mean(fair)) < 0.012


@pytest.mark.parametrize("metric", ["auc", "brier"])
def test_it_equals_a_choice_by_hand_from_the_table(metric):
    cohorts = Heterogeneous(n_studies=4, n_genes=200, effect=0.4)(np.random.default_rng(1))
    keys = {"method.meta_ktsp.estimator.k": "1,3,9"}
    result = cs.run(cohorts, ["meta_ktsp", "majority"], metrics=[metric], n_jobs=1, **keys)
    values = result.table.pivot(index="test", columns="method", values=metric)
    values = values.drop(columns="majority")
    others = {test: values.drop(test).mean() for test in values.index}
    chosen = {t: m.idxmax() if metric == "auc" else m.idxmin() for t, m in others.items()}
    rows = result.tuning().set_index("over")
    assert rows.loc["study"].set_index("test")["chosen"].to_dict() == chosen
    fair = rows.loc["samples"]
    assert fair["estimate"] == pytest.approx(np.mean([values.at[p] for p in chosen.items()]))
    assert fair["low"] < fair["estimate"] < fair["high"]
    assert f"chosen on the others, is {fair['estimate']:.3f}" in " ".join(str(result).split())


def test_a_plain_comparison_has_none():
    result = cs.run(None, ["meta_tsp", "majority"], replicates=1, n_jobs=1)
    assert result.tuning().empty
    assert "looks better than it is" not in str(result)
