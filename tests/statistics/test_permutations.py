"""`nulls`: what is permuted, and what is concluded."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import crossstudy as cs
from crossstudy.harness import Collection, Study, UserError, metric, metrics, survival_labels
from crossstudy.harness.running.permuting import with_permuted_labels
from crossstudy.simulators import Heterogeneous

SIMULATOR = Heterogeneous(3, 30, 30, n_true=10, n_specific=0, effect=1.5)
COHORTS = SIMULATOR(np.random.default_rng(0))
METHODS = {"bayes": GaussianNB(), "lda": "recommended"}


def permuted(y, patients, permutation):
    collection = Collection([Study("A", np.ones((len(y), 2)), y, patients=patients)])
    return with_permuted_labels(collection, 0, permutation).studies[0].y


def test_labels_move_by_patient_and_within_a_patient_who_has_several():
    patients, y = np.arange(24) // 2, np.r_[np.arange(16) // 2 % 2, np.arange(8) % 2]
    draws = np.array([permuted(y, patients, each) for each in range(40)]).reshape(40, 12, 2)
    assert (draws[:, :8, 0] == draws[:, :8, 1]).all()
    assert (draws[:, 8:].sum(axis=2) == 1).all()
    assert (draws.sum(axis=(1, 2)) == y.sum()).all()
    assert np.abs(draws.mean(axis=0) - 0.5).max() < 0.3


def test_an_event_keeps_its_time():
    y = survival_labels(np.arange(20) < 8, np.arange(20) + 1.0)
    assert (moved := permuted(y, None, 0)).tolist() != y.tolist()
    assert sorted(moved.tolist()) == sorted(y.tolist())


@pytest.mark.parametrize("sign", [1, -1])
def test_p_values_are_those_of_running_each_permutation_by_hand(sign):
    weak = replace(SIMULATOR, effect=0.25)(np.random.default_rng(1))
    measure = metric(lower_is_better=sign < 0)(lambda p: sign * metrics.auc(p))

    def means(data):
        table = cs.benchmark(list(data.studies), METHODS, metrics={"m": metrics.auc})
        return table.groupby("method")["m"].mean()

    result = cs.run(list(weak.studies), METHODS, metrics={"m": measure}, nulls=7, n_jobs=1)
    nulls = pd.DataFrame([means(with_permuted_labels(weak, 0, each)) for each in range(7)])
    observed = means(weak)
    nulls["best of all"], observed["best of all"] = nulls.max(axis=1), observed.max()
    found = result.nulls().set_index("method")
    assert found["p"].to_dict() == pytest.approx((((nulls >= observed).sum() + 1) / 8).to_dict())
    assert found["null_mean"].to_dict() == pytest.approx((sign * nulls.mean()).to_dict())
    assert len(result.table) == 6


def test_a_simulators_replicates_are_each_permuted():
    result = cs.run(SIMULATOR, ["recommended"], replicates=2, first_replicate=3, nulls=4, n_jobs=1)
    assert result.nulls()[["p", "permutations"]].to_numpy().tolist() == [[0.2, 4]] * 2
    assert "did as well in 0 of 4 trials (p = 0.200). That tests for any association" in str(result)


def test_a_permutation_that_fails_is_a_gap_and_does_not_count():
    class Fussy(GaussianNB):
        def fit(self, X, y):
            if y[:3].tolist() == [0, 0, 0]:
                raise ValueError("no luck")
            return super().fit(X, y)

    studies = [s.subset(np.argsort(-s.y)) for s in COHORTS.studies]
    result = cs.run(studies, {"fussy": Fussy()}, nulls=12, n_jobs=1)
    assert set(result.gaps["reason"]) == {"With permuted labels: ValueError: no luck"}
    assert 0 < result.nulls()["permutations"][0] == 12 - result.gaps["replicate"].nunique()
    assert not result.is_complete


@pytest.mark.parametrize("nulls", [-1, 2.5, 10**5])
def test_a_wrong_number_of_permutations_is_refused(nulls):
    with pytest.raises(UserError, match="nulls is a whole number from 0 to 10,000"):
        cs.run(SIMULATOR, ["recommended"], nulls=nulls)
