"""Noise never looks perfect through a patient on both sides, or a feature that tells all."""

import json

import numpy as np
import pandas as pd
import pytest

import crossstudy as cs
from crossstudy.harness import UserError

N_GENES, LABELS = 600, np.resize(["tumor", "normal"], 40)
LEVELS = np.random.default_rng(0).normal(8, 2, N_GENES)


def noise(seed, sd=1.0, size=40):
    return np.random.default_rng(seed).normal(0, sd, (size, N_GENES))


def null_study(seed, size=40):
    values = LEVELS + noise([seed, 1], 0.3, 1) + noise(seed, size=size)
    return pd.DataFrame(values).add_prefix("G").add_prefix("S", axis=0)


STUDIES = {name: (null_study(seed), LABELS) for seed, name in enumerate("ABC", 1)}
A = STUDIES["A"][0]


@pytest.fixture(scope="module")
def signature():
    return cs.fit(STUDIES, "recommended", case="tumor")


def flags(studies, **settings):
    return " ".join(map(str, cs.read(studies, **{"case": "tumor"} | settings).audit.flags))


COPIES = {
    "new offsets": lambda X: (X + noise(7, 0.5, 1)).round(1).iloc[1:],
    "recentred, with noise": lambda X: X - X.mean() + noise(7, 0.3),
    "a quarter blank": lambda X: (X + noise(7, 0.5, 1)).mask(noise(8) > 0.67),
    "a second assay": lambda X: X + noise(7, 0.5, 1) + noise(8, 1.5),
    "half of the genes": lambda X: (X + noise(7, 0.5)).iloc[:, ::2],
}


@pytest.mark.parametrize("is_renamed", [False, True])
@pytest.mark.parametrize("copy", COPIES)
def test_a_renormalised_training_study_is_not_unseen(signature, copy, is_renamed):
    X = COPIES[copy](A)
    X = X.add_prefix("new ", axis=0) if is_renamed else X
    cohort = {"site": (X, LABELS[-len(X) :])}
    for verb in (signature.validate, signature.recalibrate):
        with pytest.raises(UserError, match="left out, because the signature was trained"):
            verb(cohort, allow_missing=True, scale="log")
    assert "Left out all of site, as already in A" in flags(STUDIES | cohort)


def test_of_a_cohort_that_grew_only_the_new_patients_count(signature):
    X = pd.concat([A[:25] + noise(7, 0.3, 25), null_study(9)[25:]]) + noise(8, 0.5, 1)
    checked = signature.validate({"site": (X, LABELS)})
    assert checked.predictions()["sample"].tolist() == list(X.index[25:])


def test_strangers_under_the_same_ids_all_count_but_only_once(signature):
    cohorts = {f"site {seed}": (null_study(seed), LABELS) for seed in range(10, 20)}
    table = signature.validate(cohorts | {"the same again": cohorts["site 10"]}).table
    assert table["n_test"].tolist() == [40] * 10


@pytest.mark.parametrize("n_shared", [3, 40])
def test_the_same_ids_with_alike_profiles_are_the_same_patients(n_shared):
    def described(X, first):
        patients = [f"TCGA-AB-{first + n}" if n >= n_shared else f"TCGA-AB-{n}" for n in range(40)]
        X = X.add_prefix(f"{first} ", axis=0)
        return X, pd.DataFrame({"label": LABELS, "patient": patients}, X.index)

    again = pd.concat([A[:n_shared] + noise(7, 1.5, n_shared), null_study(9)[n_shared:]])
    studies = {
        "A": described(A, 100),
        "B": described(again, 200),
        "C": described(null_study(3), 300),
    }
    sizes = {study.name: len(study) for study in cs.read(studies, case="tumor")}
    assert sizes == {"A": 40, "C": 40} | ({"B": 40 - n_shared} if n_shared < 40 else {})


@pytest.mark.parametrize("copies", [2, 3, 6])
def test_patients_who_were_each_measured_again_are_found_unless_they_are_named(copies):
    patients = np.repeat(np.arange(30), copies)
    X = (A.iloc[patients] + noise(7, 0.5, len(patients))).set_axis(range(len(patients)))
    labels = pd.DataFrame({"label": LABELS[patients]})
    (study,) = cs.read({"A": (X, labels)}, case="tumor")
    assert (
        pd.Series(patients[list(map(int, study.samples))])
        .groupby(study.patients)
        .nunique()
        .tolist()
        == [1] * 30
    )
    mice = {"A": (X, labels.assign(subject=[f"mouse {n}" for n in X.index]))}
    assert cs.read(mice, case="tumor")["A"].patients is None
    assert "look like repeats, and stay apart" in flags(mice)


@pytest.mark.parametrize("size", [2, 3, 4])
def test_the_alike_subjects_of_a_class_are_no_twins(size):
    is_case = np.repeat([0, 1], size)
    X = LEVELS + noise(1, 2, 2)[is_case] + noise(2, 0.1, 2 * size)
    assert cs.read({"mice": (X, is_case)})["mice"].patients is None


@pytest.mark.parametrize("is_survival", [False, True])
def test_the_answer_names_a_feature_that_predicts_alone(is_survival):
    studies = {}
    for seed, (name, (X, _)) in enumerate(STUDIES.items()):
        rng = np.random.default_rng(seed)
        times = rng.exponential(10, 40)
        y = pd.DataFrame({"time": times, "event": 1}, X.index) if is_survival else LABELS == "tumor"
        X = X.copy()
        X.insert(
            300, "RISK", (3 * np.log(times) if is_survival else 2 + 12 * y) + rng.normal(size=40)
        )
        studies[name] = X, y
    assert "One feature alone, 'RISK', predicts" in str(cs.run(studies, "recommended"))


def test_a_signatures_genes_are_not_tested_on_the_studies_that_chose_them(tmp_path):
    panel = cs.fit(STUDIES, "panel", case="tumor", bootstraps=0, model=tmp_path / "panel.json")
    with pytest.raises(UserError, match="chosen on samples of 'A', 'B', 'C'"):
        cs.read(STUDIES, case="tumor", genes=tmp_path / "panel.json")
    others = {name: (null_study(ord(name)), LABELS) for name in "DE"}
    assert set(cs.read(others, case="tumor", genes=tmp_path / "panel.json").genes) == {*panel.genes}
    listed = cs.run(cs.read(STUDIES, case="tumor", genes=panel.genes), "recommended")
    assert "only if that list came from other data" in " ".join(str(listed).split())


def test_class_and_study_that_coincide_are_named(signature):
    cohorts = {label: (null_study(len(label) + 20), [label] * 40) for label in ("tumor", "normal")}
    assert "class and study coincide" in " ".join(str(signature.validate(cohorts)).split())
    uneven = {
        "D": (null_study(8), ["tumor"] * 36 + ["normal"] * 4),
        "E": (null_study(9), ["tumor"] * 4 + ["normal"] * 36),
    }
    assert "'tumor' is 10% of E and 90% of D" in flags(uneven)
    assert "go together" not in flags(STUDIES)


def test_run_equals_fit_then_predict_and_no_call_depends_on_another_sample():
    def as_tpm(X):
        X = (2 ** (X / 2)).clip(upper=99).mask(X < 5, 0)
        return X.set_axis([f"G{n // 2}" for n in range(N_GENES)], axis=1)

    studies = {name: (as_tpm(X), y) for name, (X, y) in STUDIES.items()}
    signature = cs.fit({name: studies[name] for name in "AB"}, "recommended", case="tumor")
    plain = signature.predict(studies["C"][0]).set_index("sample")["score"]
    for n_changed in (1, 30):
        X = studies["C"][0].copy()
        X.iloc[:n_changed, :n_changed] = 150
        run = cs.run(studies | {"C": (X, LABELS)}, "recommended", case="tumor").predictions()
        scores = run[run["test"] == "C"].set_index("sample")["score"][X.index]
        np.testing.assert_allclose(scores, signature.predict(X)["score"], atol=1e-9)
        np.testing.assert_allclose(scores[n_changed:], plain[n_changed:], atol=1e-9)


def test_replicates_do_not_hide_a_copy():
    rows = np.repeat(np.arange(40), 5)
    again = (A.iloc[rows] + noise(7, 0.5, 200)).set_axis([f"V{n}" for n in range(200)])
    assert "Left out all of A, as already in V" in flags(STUDIES | {"V": (again, LABELS[rows])})
    locked = cs.fit({"V": (again, LABELS[rows])}, "recommended", case="tumor")
    with pytest.raises(UserError, match="left out, because the signature was trained"):
        locked.validate({"site": (A + noise(8, 0.5, 1), LABELS)})


def test_ids_that_follow_shared_subtypes_make_no_twins_and_a_key_overrules_the_search():
    subtypes = noise(5, size=20).repeat(5, axis=0)
    studies = {name: (null_study(ord(name), 100) + subtypes, np.arange(100) % 2) for name in "DE"}
    assert [len(study) for study in cs.read(studies)] == [100, 100]
    copied = STUDIES | {"copy": (A + noise(7, 0.3), LABELS)}
    assert len(cs.read(copied, case="tumor")) == 3
    assert len(cs.read(copied, case="tumor", twins="equal")) == 4


def test_a_signature_ties_no_sketch_to_one_id(signature, tmp_path):
    record = json.loads(signature.save(tmp_path / "s.json").read_text())
    (study, *_) = record["fingerprints"]["sketches"][0]["studies"]
    assert len({tag for _, _, tag, _ in study["samples"]}) <= len(study["samples"]) / 5
    assert "S17" not in json.dumps(record)
