"""The four commands, end to end. tests/signatures has the statistics and the guards."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from cohort_files import GENES, cohort, save, save_cohorts
from crossstudy.methods import MetaKTSP
from terminal_user import WITH_FIGURES, User

FIT = "fit data.path=cohorts data.case=tumor"
NEW, LABELS = cohort(9, size=30, effect=1.5)


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("signatures"), WITH_FIGURES)
    save_cohorts(user.folder / "cohorts", size=20, effect=1.5)
    save(user.folder / "site", "new", NEW, LABELS)
    pairs = f"{FIT} method.meta_ktsp.estimator.k=3 model=pairs.json bootstraps=5 n_jobs=1"
    assert "Name it in method=" in user(pairs, status=2).err
    user(f"{pairs} method=meta_ktsp")
    panel = "method=panel method.panel.estimator.n_genes=8"
    user(f"{FIT} {panel} model=panel.json bootstraps=5 sensitivity=0.9")
    return user


def predict(user, name, table, flags="", status=0):
    table.to_csv(user.folder / "new.csv")
    done = user(f"predict {name}.json new.csv {flags}", status)
    return pd.read_csv(io.StringIO(done.out), index_col="sample"), done.err


def read(user, name):
    return (user.folder / name).read_text()


def test_a_pair_signature_is_the_estimator_and_needs_only_its_own_genes(owner):
    training = [cohort(seed, size=20, effect=1.5) for seed in range(3)]
    X, y = (pd.concat([study[side].T for study in training]) for side in (0, 1))
    model = MetaKTSP(k=3).fit(X, y, study=np.repeat(list("ABC"), 20))
    pairs = [[p["first"], p["second"]] for p in json.loads(read(owner, "pairs.json"))["pairs"]]
    assert pairs == np.array(GENES)[model.pairs_].tolist()
    calls, _ = predict(owner, "pairs", NEW.loc[np.ravel(pairs)])
    assert list(calls) == ["prediction", "score", "probability"]
    assert calls["prediction"].tolist() == model.predict(NEW.T).tolist()
    np.testing.assert_allclose(calls["score"], model.decision_function(NEW.T))
    assert ((calls["probability"] > 0.5) == (calls["score"] > 0)).all()
    assert all(text in read(owner, "pairs.html") for text in ("Stability", "on B alone", "<svg"))


def test_a_panel_comes_with_its_sizes_its_stability_and_its_held_out_scores(owner):
    assert all(text in read(owner, "panel.html") for text in ("Panel size", "Stability"))
    held_out = pd.read_csv(owner.folder / "panel.held-out.csv")
    assert list(held_out) == ["study", "sample", "label", "prediction", "score", "probability"]
    assert (held_out.query("label == 'tumor'")["prediction"] == "tumor").sum() == 27  # 90% of 30


def test_a_failed_sample_gets_no_call_and_the_exit_status_says_so(owner):
    calls, notes = predict(owner, "pairs", NEW.assign(S02=0), "--prevalence 0.1", status=1)
    assert calls.index[calls.isna().any(axis=1)].tolist() == ["S02"]
    assert "'S02' cannot be called: no pair voted" in notes
    assert "a prevalence of 0.1" in notes


def test_validate_scores_what_predict_calls_and_keeps_another_validation(owner):
    calls, _ = predict(owner, "panel", NEW)
    owner("validate panel.json data.path=site out=checked")
    (row,) = pd.read_csv(owner.folder / "checked/validation.csv").itertuples()
    assert (row.test, row.n_test) == ("new", 30)
    assert row.auc == pytest.approx(roc_auc_score(LABELS == "tumor", calls["score"]))
    assert row.accuracy == pytest.approx((calls["prediction"] == LABELS).mean())
    page = read(owner, "checked/validation.html")
    assert all(text in page for text in ("ROC", "Precision–recall", "Calibration", "confusion"))
    assert "--overwrite" in owner("validate pairs.json site --out checked", status=2).err
    assert "No sample is left" in owner("validate panel.json cohorts", status=2).err
    assert "Name one folder" in owner("validate panel.json site data.path=x", status=2).err


def test_recalibrate_writes_a_new_signature_that_knows_its_reference_samples(owner):
    renamed = LABELS.replace({"tumor": "cancer"})
    save(owner.folder / "reference", "lab", NEW.iloc[:, :10], renamed[:10])
    before = read(owner, "pairs.json")
    owner("recalibrate pairs.json reference data.case=cancer --out lab.json")
    assert read(owner, "pairs.json") == before
    (move,) = json.loads(read(owner, "lab.json"))["recalibrations"]
    assert (move["study"], sum(move["counts"].values())) == ("lab", 10)
    assert json.loads(read(owner, "lab.json"))["intercept"] == -move["shift"]
    assert "left out 10 of 30 samples" in owner("validate lab.json site").err


def test_one_study_is_enough_and_nothing_is_overwritten_unasked(user):
    save_cohorts(user.folder / "cohorts", "A")
    user.write("cohorts/old.held-out.csv", "study,sample\n")
    user.write("signature.json", "mine")
    assert "overwrite=true" in user(FIT, status=2).err
    assert read(user, "signature.json") == "mine"
    assert "says nothing of other studies" in user(f"{FIT} overwrite=true bootstraps=0").out


@pytest.mark.parametrize(
    ("keys", "truth", "metric"),
    [
        ("'data.classes=[a,b,c]'", ["label"], "balanced_accuracy"),
        ("data.time=months data.event=dead", ["months", "dead"], "c_index"),
    ],
)
def test_other_outcomes_are_fitted_called_and_validated(user, keys, truth, metric):
    for seed, (folder, name) in enumerate([("cohorts", "A"), ("cohorts", "B"), ("site", "C")]):
        table, labels = cohort(seed, size=30, effect=0)
        classes = np.arange(30) % 3
        table.iloc[:6] += 3 * np.outer([1, -1, 1, -1, 1, -1], classes - 1)
        columns = {
            "label": np.array([*"abc"])[classes],
            "months": 40 - 10 * classes + table.iloc[9],
        }
        outcome = pd.DataFrame(columns | {"dead": (np.arange(30) % 5 > 0) * 1}, labels.index)
        save(user.folder / folder, name, table, outcome[truth])
    user(f"fit data.path=cohorts {keys}")
    calls, _ = predict(user, "signature", table)
    assert calls["prediction"].groupby(classes).agg(lambda c: c.mode()[0]).nunique() > 1
    user("validate signature.json site --out checked")
    assert pd.read_csv(user.folder / "checked/validation.csv")[metric][0] > 0.7


def test_inspect_shows_the_labels_until_the_case_is_named(owner):
    assert "'normal' (10), 'tumor' (10)" in owner("inspect data.path=cohorts").out
    assert "40 common genes" in owner("inspect data.path=cohorts data.case=tumor").out


def test_run_calibrates_every_method_only_when_a_metric_needs_it(user):
    run = "run 'method=[recommended,meta_ktsp]' replicates=1 n_jobs=1"
    assert "calibrate" not in user(f"{run} --cfg job").out
    user(f"{run} 'evaluator=[youden,brier,log_loss]' out=scored")
    results = user.results("scored")
    assert results[["brier", "log_loss"]].notna().all(axis=None)
    assert (results.groupby("method")["brier"].mean() < 0.25).all()
