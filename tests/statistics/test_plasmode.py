import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from cohort_files import GENES, cohort, read, save
from crossstudy.harness import LeaveOneStudyOut, UserError, benchmark
from crossstudy.harness.running.data import Data
from crossstudy.harness.stats.survival import hazard_ratio, kaplan_meier
from crossstudy.methods import MetaKTSP
from crossstudy.simulators import Heterogeneous, Plasmode

SIZES = {"A": 40, "B": 50, "C": 60}
ALIKE = dict.fromkeys(["same_batch", "same_covariance", "same_model", "same_prevalence"], True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The cohorts differ in level, in prevalence, and in how their last two genes correlate."""
    folder = tmp_path_factory.mktemp("real") / "cohorts"
    for number, (name, size) in enumerate(SIZES.items()):
        table, labels = cohort(number, size)
        table.iloc[-1] = 8 + (number - 1) * (table.iloc[-2] - 4) + table.iloc[-1] / 10
        labels.iloc[: 15 * number] = "normal"
        rng = np.random.default_rng(number)
        sheet = labels.to_frame().assign(
            months=rng.exponential(30 * np.exp(8 - table.iloc[0])).round(2) + 0.01,
            died=(rng.random(size) < 0.9 - 0.2 * number).astype(int),
            grade=rng.choice(["low", "mid", "high"], size, p=[0.5, 0.3, 0.2]),
        )
        save(folder, name, table + number, labels)
        save(folder.parent / "followed", name, table + number, sheet[["months", "died"]])
        save(folder.parent / "graded", name, table + number, sheet["grade"].rename("label"))
    return folder


def draw(simulator, seed=0):
    return simulator(np.random.default_rng(seed))


def true_scores(simulator, study, real):
    return (study.X - real.X.mean(axis=0)) / real.X.std(axis=0) @ simulator.weights[study.name]


def test_samples_are_real_and_their_classes_follow_the_known_model(folder):
    simulator = Plasmode(folder, "tumor", n_samples=4000, n_true=5, effect=1.5)
    collection = draw(simulator)
    for study, real in zip(collection.studies, read(folder).studies, strict=True):
        assert set(map(bytes, study.X)) == set(map(bytes, real.X))
        assert study.y.mean() == pytest.approx(real.y.mean(), abs=0.025)
        scores = true_scores(simulator, study, real)[:, 1:]
        assert scores.std() == pytest.approx(1.5, rel=0.05)
        assert LogisticRegression().fit(scores, study.y).coef_[0, 0] == pytest.approx(1, abs=0.1)
    assert set(collection.true_genes) & set(GENES[:6])
    assert 5 < len(collection.true_genes) <= 15
    assert draw(Plasmode(folder, "tumor", effect=0)).true_genes == []


def test_survival_keeps_its_curves_and_has_the_hazard_ratio_asked_for(folder):
    keys = {"path": folder.parent / "followed", "time": "months", "event": "died"}
    simulator = Plasmode(**keys, n_samples=3000, effect=1.0)
    for study, real in zip(
        draw(simulator).studies, simulator._real.collection.studies, strict=True
    ):
        assert study.y["event"].mean() == pytest.approx(real.y["event"].mean(), abs=0.04)
        curves = [kaplan_meier(each.y["event"], each.y["time"]) for each in (study, real)]
        median = np.median(real.y["time"])
        ours, theirs = (curve.survival[curve.times <= median][-1] for curve in curves)
        assert ours == pytest.approx(theirs, abs=0.03)
        risk = true_scores(simulator, study, real)[:, 0]
        fit = hazard_ratio(study.y["event"], study.y["time"], risk)
        assert fit.log_ratio == pytest.approx(1, abs=0.1)


def test_several_classes_keep_their_shares(folder):
    simulator = Plasmode(folder.parent / "graded", classes=["low", "mid", "high"], n_samples=4000)
    for study, real in zip(
        draw(simulator).studies, simulator._real.collection.studies, strict=True
    ):
        assert np.bincount(study.y) / 4000 == pytest.approx(
            np.bincount(real.y) / len(real), abs=0.03
        )


@pytest.mark.parametrize("kept", ALIKE)
def test_each_switch_removes_its_own_difference(folder, kept):
    def differences(simulator):
        studies = draw(simulator).studies
        return {
            "same_batch": np.ptp([study.X.mean() for study in studies]) > 0.5,
            "same_covariance": np.ptp([np.corrcoef(s.X[:, -2:].T)[0, 1] for s in studies]) > 1.2,
            "same_model": np.ptp(list(simulator.weights.values()), axis=0).any(),
            "same_prevalence": np.ptp([study.y.mean() for study in studies]) > 0.1,
        }

    simulator = Plasmode(folder, "tumor", n_samples=2000, **ALIKE | {kept: False})
    assert differences(simulator) == {switch: switch == kept for switch in ALIKE}


def test_no_copy_of_a_patient_is_in_another_study_or_passes_for_another_patient(folder):
    for seed in range(5):
        studies = draw(Plasmode(folder, "tumor", n_samples=200, **ALIKE), seed).studies
        owners = {
            (bytes(sample), study.name, patient)
            for study in studies
            for sample, patient in zip(study.X, study.patients, strict=True)
        }
        assert len(owners) == len({sample for sample, _, _ in owners}) <= sum(SIZES.values())


def test_bad_settings_are_refused(folder):
    for settings in ({"n_samples": 3}, {"same_model": "yes"}, {"effect": -1}):
        with pytest.raises(UserError, match=next(iter(settings))):
            Plasmode(folder, "tumor", **settings)


@pytest.mark.slow
def test_its_results_are_kept_apart_from_the_real_ones(folder, user):
    common = f"data.path={folder} data.case=tumor method=meta_tsp n_jobs=1"
    user(f"run -m data=plasmode {common} replicates=2 data.same_model=false,true")
    results = user.results("outputs/plasmode-cohorts")
    assert results.groupby("same_model")["replicate"].nunique().tolist() == [2, 2]
    refusal = user(f"run data=files {common} out=outputs/plasmode-cohorts", status=2)
    assert "other data" in refusal.err


def test_scenarios_share_their_random_numbers_only_when_asked():
    def values(effect, is_common):
        data = Data(Heterogeneous(effect=effect), 0, "", {"effect": effect}, "", is_common)
        return data.draw(1).studies[0].X, data.digest

    (weak, common_digest), (strong, _) = values(0.5, True), values(1, True)
    assert (weak == strong).all(axis=0).sum() == 500 - 30 - 10  # all but the differential genes
    (weak, own_digest), (strong, _) = values(0.5, False), values(1, False)
    assert not np.isin(weak, strong).any()
    assert common_digest != own_digest


def test_a_learning_curve_rises_and_ends_at_the_usual_result():
    def results(n_train):
        simulator = Heterogeneous(n_genes=100, n_samples=40, effect=0.8)
        protocol = LeaveOneStudyOut(n_train=n_train)
        table = benchmark(simulator, {"pairs": MetaKTSP()}, protocol=protocol, replicates=2)
        return table.drop(columns="fit_seconds")

    curve = {n_train: results(n_train) for n_train in (1, 2, 4)}
    for n_train, table in curve.items():
        trained = table.assign(train=table["train"].str.split("+")).explode("train")
        assert len(trained) == n_train * len(table)
        # For each test study, each of the others is trained on equally often.
        counts = trained.groupby(["replicate", "test", "train"]).size()
        assert (len(counts), counts.nunique()) == (2 * 5 * 4, 1)
    assert pd.Series([table["youden"].mean() for table in curve.values()]).is_monotonic_increasing
    pd.testing.assert_frame_equal(curve[4], results(None))
