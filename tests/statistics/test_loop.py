"""Planning, fitting and predicting."""

from dataclasses import replace
from functools import wraps

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.naive_bayes import GaussianNB

import crossstudy as cs
from cohort_files import cohort
from crossstudy.harness import (
    Collection,
    FixedRoles,
    LeaveOneStudyOut,
    Method,
    Split,
    Study,
    UserError,
    benchmark,
)
from crossstudy.harness.running import model as fitted_model
from crossstudy.harness.running.data import Data
from crossstudy.harness.running.job import Job, run_jobs
from crossstudy.harness.running.store import Store
from crossstudy.methods import (
    KTSP,
    ByPairsOfClasses,
    LimmaSelector,
    MetaAnalysisSelector,
    MetaKTSP,
    RangeAligner,
    RScript,
    TunedClassifier,
    hooks,
    learners,
)
from crossstudy.simulators import DeJong, Heterogeneous

SIMULATOR = Heterogeneous(n_studies=4, n_genes=80, n_samples=30, effect=1)
COLLECTION = SIMULATOR(np.random.default_rng(0))
METHODS = {
    "meta": Method(MetaKTSP(k="cv", random_state=None), "meta", gene_filter=60),
    "merged pairs": Method(KTSP(), "mega"),
    "mega": Method(ExtraTreesClassifier(5), "mega"),
    "single": Method(TunedClassifier(learners.DLDA(), LimmaSelector()), "single"),
    "ma": Method(GaussianNB(), "ma", None, MetaAnalysisSelector(), RangeAligner()),
}


def without_times(results):
    return results.drop(columns="fit_seconds").reset_index(drop=True)


def test_results_equal_a_loop_written_by_hand():
    frames = {name: cohort(seed, size=20, effect=1) for seed, name in enumerate("ABC")}
    studies = {name: (table.T, labels[::-1]) for name, (table, labels) in frames.items()}
    methods = {"pairs": MetaKTSP(), "bayes": Method(GaussianNB(), preprocess=None)}
    results = benchmark(studies, methods, case="tumor").set_index(["method", "test"])
    for test, (table, labels) in frames.items():
        others = [name for name in frames if name != test]
        X, y = (pd.concat([frames[name][at].T for name in others]) for at in (0, 1))
        pairs, bayes = MetaKTSP().fit(X, y, study=np.repeat(others, 20)), GaussianNB().fit(X, y)
        for name, model in (("pairs", pairs), ("bayes", bayes)):
            expected = balanced_accuracy_score(labels, model.predict(table.T), adjusted=True)
            assert results.loc[(name, test), "youden"] == pytest.approx(expected)


def test_identical_work_is_done_once(monkeypatch):
    calls = {GaussianNB: 0, MetaAnalysisSelector: 0}

    def count(kind, fit):
        @wraps(fit)
        def counting(*arguments, **keywords):
            calls[kind] += 1
            return fit(*arguments, **keywords)

        monkeypatch.setattr(kind, "fit", counting)

    for kind in calls:
        count(kind, kind.fit)
    six = replace(SIMULATOR, n_studies=6, n_specific=0)
    assert len(benchmark(six, {"single": Method(GaussianNB(), "single")})) == 30
    assert calls[GaussianNB] == 6
    other = replace(METHODS["ma"], estimator=GaussianNB(var_smoothing=1e-8))
    assert len(benchmark(six, {"a": METHODS["ma"], "b": other, "a again": METHODS["ma"]})) == 90
    assert calls == {GaussianNB: 6 + 60, MetaAnalysisSelector: 15}


def fits_tested_on(study, folder):
    collection = Collection([study, *COLLECTION.studies[1:]])
    names = {name: name for name in METHODS}
    job = Job(Data(lambda rng: collection), LeaveOneStudyOut(), METHODS, names, range(1))
    store = Store(folder)
    run_jobs([job], store, None)
    fits = [store.fit(fit.key, {}) for fit in store.plan(job.key, 0).fits]
    return [(fit.details, fit.tests[study.name]) for fit in fits if study.name in fit.tests]


def test_a_test_study_cannot_reach_a_model(tmp_path):
    test, rng = COLLECTION.studies[0], np.random.default_rng(1)
    original = fits_tested_on(test, tmp_path / "original")
    assert len(original) == 9
    shuffled = Study(test.name, test.X, rng.permutation(test.y))
    assert fits_tested_on(shuffled, tmp_path / "shuffled") == original
    changed = fits_tested_on(Study(test.name, rng.permuted(test.X), test.y), tmp_path / "changed")
    assert [model for model, _ in changed] == [model for model, _ in original]
    assert changed != original


@pytest.mark.slow
def test_no_number_depends_on_the_workers_or_the_other_methods():
    together = benchmark(SIMULATOR, METHODS, replicates=2, n_jobs=2)
    for name, method in METHODS.items():
        alone = benchmark(SIMULATOR, {name: method}, replicates=2)
        own = together[together["method"] == name]
        pd.testing.assert_frame_equal(without_times(alone), without_times(own), check_dtype=False)
    assert together.groupby("method")["uses_test_cohort"].all().to_dict() == {
        name: name == "ma" for name in METHODS
    }


def test_seeds_and_replicates_draw_other_data():
    runs = [benchmark(SIMULATOR, {"m": MetaKTSP()}, replicates=2, seed=seed) for seed in (0, 1)]
    assert len({tuple(rows) for run in runs for _, rows in run.groupby("replicate")["auc"]}) == 4


def test_fixed_roles_share_the_baseline_across_sizes_of_set1():
    methods = {name: METHODS[name] for name in ("single", "ma")}
    protocol = FixedRoles(internal_validation=1 / 3)
    few, many = (benchmark(DeJong(n_studies=m), methods, protocol=protocol) for m in (2, 8))
    assert few[["train", "test"]].to_numpy().tolist() == [["SET2", "SET3"]] * 2
    assert few["auc"][0] == many["auc"][0]
    assert few["n_genes"][1] < many["n_genes"][1]
    assert (few["internal_accuracy"] * 16 % 1 == 0).all()  # a third of each class of 25


def test_a_failing_method_is_reported_and_the_rest_goes_on():
    with pytest.warns(UserWarning, match="too many.*failed.*500 pairs need"):
        results = benchmark(COLLECTION, {"too many": KTSP(k=500), "fine": KTSP()})
    assert results["method"].tolist() == ["fine"] * 4
    assert len(results.attrs["gaps"]) == 4


def test_too_few_studies_are_refused_before_any_work():
    with pytest.raises(UserError, match="at least two"):
        benchmark(COLLECTION.studies[:1], METHODS)
    with pytest.raises(UserError, match="ma needs three"):
        benchmark(COLLECTION.studies[:2], METHODS)


class FirstTrainsTheRest:
    def splits(self, names, rng):
        return [Split(test, names[:1]) for test in names[1:]]


def test_a_protocol_of_ones_own_needs_only_splits():
    results = benchmark(COLLECTION, {"pairs": MetaKTSP()}, protocol=FirstTrainsTheRest())
    single = benchmark(COLLECTION, {"pairs": Method(KTSP(), "single")}).query("train == 'study1'")
    columns = ["train", "test", "youden"]
    assert results[columns].to_numpy().tolist() == single[columns].to_numpy().tolist()
    with pytest.raises(UserError, match="must train on other studies"):
        Split("A", ["A", "B"])


@pytest.mark.parametrize(("n_train", "n_sets"), [(1, 3), (2, 3), (3, 1)])
def test_a_learning_curve_uses_each_other_study_equally(n_train, n_sets):
    protocol = LeaveOneStudyOut(n_train=n_train)
    for test, rows in benchmark(COLLECTION, {"m": MetaKTSP()}, protocol=protocol).groupby("test"):
        uses = rows["train"].str.split("+").explode().value_counts().to_dict()
        assert len(rows) == n_sets
        assert uses == {name: n_train * n_sets // 3 for name in COLLECTION.names if name != test}


def test_only_our_own_estimators_are_asked_about_a_study_in_parts(monkeypatch):
    studies = cs.simulators.Crossover()(np.random.default_rng(0))
    whole = benchmark(studies, ["mega_svm_radial"], metrics=["auc"])
    monkeypatch.setattr(fitted_model, "_VALUES_AT_A_TIME", 1000)
    assert benchmark(studies, ["mega_svm_radial"], metrics=["auc"])["auc"].equals(whole["auc"])
    assert not hooks.is_all_ours(ByPairsOfClasses(RScript("mine.R")))
