"""No signature of what cannot be stored, no call that would be wrong, no count of a seen sample."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

from cohort_files import cohort, describe, save, save_cohorts
from crossstudy.harness import Collection, Method, SeveralClasses, Study, UserError
from crossstudy.harness.cohorts.folder import StudyFolder
from crossstudy.harness.formats.settings import StudyFiles
from crossstudy.harness.signatures import plain_rules
from crossstudy.harness.signatures.applying import predict
from crossstudy.harness.signatures.fitting import fit_signature
from crossstudy.harness.signatures.record import SignatureRecord
from crossstudy.harness.signatures.validating import call_cohorts
from crossstudy.methods import ByPairsOfClasses, CrossStudyLDA, MetaKTSP, NormalScores, RangeAligner
from fitted_signatures import METHODS, as_study, collection, fitted, scored, study

VERSION_1 = Path(__file__).parents[1] / "stored/format1"
NEW, LABELS = cohort(9, size=20, effect=1.5)
TRAINED_ON, TRAINED_LABELS = cohort(0, size=20, effect=1.5)


@pytest.mark.parametrize(
    ("method", "reason"),
    [
        (Method(SVC(kernel="linear"), align=RangeAligner()), "test cohort"),
        (Method(RandomForestClassifier(5)), "plain data"),
        (Method(MetaKTSP(), "single"), "one study"),
    ],
)
def test_what_cannot_be_a_signature_is_refused_with_the_reason(method, reason):
    with pytest.raises(UserError, match=reason):
        fit_signature("mine", method, collection([study(0), study(1)]), 0)


def test_large_studies_are_not_fitted_to_learn_that(monkeypatch):
    class Counted(SVC):
        def fit(self, X, y):
            sizes.append(len(X))
            return super().fit(X, y)

    sizes = []
    monkeypatch.setattr(plain_rules, "_LARGE", 1000)
    with pytest.raises(UserError, match="plain data"):
        fit_signature("mine", Method(Counted()), collection([study(0, size=100)]), 0)
    assert sizes == [20]


def test_a_class_that_cannot_be_learned_is_named():
    y = np.minimum(np.arange(20), 1 + np.arange(20) % 2)  # one sample of class 0
    studies = Collection([Study("A", study(0).X, y)], outcome=SeveralClasses(("rare", "b", "c")))
    with pytest.raises(UserError, match="could not learn 'rare'"):
        fit_signature(
            "mine", Method(ByPairsOfClasses(CrossStudyLDA()), "meta", NormalScores()), studies, 0
        )


def test_a_linear_signature_is_its_estimator():
    result = fit_signature("svm", Method(SVC(kernel="linear")), collection([study(0), study(1)]), 0)
    expected = result.model.predict(study(9).X).scores
    np.testing.assert_allclose(scored(result.signature, NEW).scores, expected, atol=1e-6)


@pytest.mark.parametrize("kind", METHODS)
def test_a_signature_is_read_as_it_was_written(kind, tmp_path):
    signature = fitted(kind, wanted=("sensitivity", 0.8), prevalence=0.2).signature
    (tmp_path / "s.json").write_text(signature.as_json())
    assert SignatureRecord.read(tmp_path / "s.json") == signature
    assert "S01" not in signature.as_json()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "Upgrade"),
        ({"pairs": [{"first": "a"}]}, "second"),
        ({"calibration": {"slope": -1}}, "slope"),
        ({"outcome": "several_classes", "classes": ["a", "b", "c"]}, "does not fit"),
        ({"provenance": {"studies": 3}}, "studies"),
    ],
)
def test_a_damaged_or_newer_signature_is_refused(change, message, tmp_path):
    record = json.loads(fitted("pairs").signature.as_json())
    (tmp_path / "s.json").write_text(json.dumps(record | change))
    with pytest.raises(UserError, match=message):
        SignatureRecord.read(tmp_path / "s.json")


def predict_file(signature, table, folder, **settings):
    table.to_csv(folder / "new.csv")
    calls, notes = predict(signature, StudyFiles("new", (folder / "new.csv",), **settings))
    return calls.set_index("sample"), " ".join(notes)


@pytest.mark.parametrize("kind", METHODS)
def test_a_sample_alone_on_another_scale_gets_its_answer_in_the_cohort(kind, tmp_path):
    signature, gappy = fitted(kind).signature, NEW.copy()
    gappy.loc[signature.rule.gene_names[0], "S03"] = np.nan
    together, notes = predict_file(signature, gappy, tmp_path)
    alone, _ = predict_file(signature, (2 ** gappy[["S03"]][::-1]).T, tmp_path)
    pd.testing.assert_frame_equal(alone, together.loc[["S03"]], check_exact=True)
    assert "Up to 1 of" in notes


@pytest.mark.parametrize("kind", METHODS)
def test_ct_values_are_refused_until_they_are_declared(kind, tmp_path):
    signature = fitted(kind).signature
    own = NEW.loc[signature.rule.gene_names]
    for reversed_values in (35 - own, -own, (35 - own)[["S01"]]):
        with pytest.raises(UserError, match="--scale ct"):
            predict_file(signature, reversed_values, tmp_path)
    declared, _ = predict_file(signature, 35 - own, tmp_path, scale="ct")
    pd.testing.assert_frame_equal(declared, predict_file(signature, own, tmp_path)[0])
    with pytest.raises(UserError, match="give the scale `log`"):
        scored(signature, -own, scale="ct")


def test_ct_values_of_one_pair_are_known_by_their_range():
    method = Method(MetaKTSP(k=1), "meta")
    signature = fit_signature("tsp", method, collection([study(0), study(1)]), 0).signature
    ct = 35 - NEW.loc[signature.rule.gene_names]
    with pytest.raises(UserError, match="look like qPCR"):
        scored(signature, ct)
    assert scored(signature, ct, scale="log").is_called.all()


def test_absent_genes_are_named_and_too_few_are_refused_even_on_request():
    signature = fitted("linear").signature
    with pytest.raises(UserError, match="'G39'"):
        scored(signature, NEW[:39])
    assert scored(signature, NEW[:39], allow_missing=True).is_called.all()
    # The first lacks most genes, and the second only the six that carry most of the weight.
    for table in (NEW[:9], NEW[6:]):
        result = scored(signature, table, allow_missing=True)
        assert not result.is_called.any()
        assert "the cut-off means nothing" in result.refusals[0]


def test_abstaining_pairs_matter_only_once_the_cut_off_has_moved():
    plain, moved = (
        fitted("pairs").signature,
        fitted("pairs", wanted=("specificity", 0.99)).signature,
    )
    one_pair = NEW.loc[plain.rule.gene_names[:2]]
    assert scored(plain, one_pair, allow_missing=True, scale="log").is_called.all()
    assert not scored(moved, one_pair, allow_missing=True).is_called.any()


@pytest.mark.parametrize("kind", METHODS)
def test_only_the_failed_samples_go_uncalled(kind):
    result = scored(fitted(kind).signature, NEW.assign(S02=0, S05=np.nan, S07=20 - NEW.S07))
    assert np.flatnonzero(~result.is_called).tolist() == [1, 4, 6]
    assert len(result.refusals) == 3


def test_a_file_with_no_callable_sample_is_an_error(tmp_path):
    signature = SignatureRecord.read(VERSION_1 / "meta_ktsp.json")
    with pytest.raises(UserError, match="no pair voted"):
        predict_file(signature, NEW[["S01"]].mul(NEW.index > "G05", axis=0), tmp_path)
    calls, notes = predict_file(signature, NEW, tmp_path)
    assert list(calls) == ["prediction", "score"]
    assert "version 1" in notes


@pytest.mark.parametrize("kind", METHODS)
def test_training_samples_are_known_under_other_names_and_scales(kind):
    signature = fitted(kind).signature
    recognises, own = signature.fingerprints.recognises, signature.rule.gene_names
    part = TRAINED_ON.iloc[:, 3:9].rename(columns="other {}".format)
    changed = [
        np.exp2(part).round(),
        part.round(1) * np.arange(1, 7),
        part.drop("G20"),
        part.loc[own],
    ]
    for table in [*changed, (TRAINED_ON.loc[own] ** 2).iloc[:, ::-1]]:
        assert recognises(as_study(signature, table)).mean() >= (0.8 if table is changed[1] else 1)
    strangers, _ = cohort(9, size=2000, effect=1.5)  # with the same ids, and the same votes
    for table in (strangers, strangers.loc[own], strangers.loc[own].round()):
        assert not recognises(as_study(signature, table)).any()


def test_validation_leaves_out_a_seen_sample_with_all_of_its_patient(tmp_path):
    table = NEW.assign(S01=2 ** TRAINED_ON["S07"])
    patients = ["P1", "P1", *(f"P{number}" for number in range(3, 21))]
    save(tmp_path, "site", table, LABELS.to_frame().assign(patient_id=patients))
    validation = validate(fitted("pairs").signature, tmp_path)
    assert validation.studies["site"].samples == tuple(NEW.columns[2:])
    assert validation.left_out == {"site": {"n_trained_on": 2, "n_uncalled": 0}}


def test_version_1_is_validated_and_knows_its_own_files(tmp_path):
    record = json.loads((VERSION_1 / "meta_ktsp.json").read_text())
    first = validate(
        SignatureRecord.read(VERSION_1 / "meta_ktsp.json"), save_cohorts(tmp_path / "f", "AB")
    )
    assert first.predictions["A"].probabilities is None
    record["provenance"]["studies"][0]["sha256"] = first.preparation["B"].sha256
    (tmp_path / "s.json").write_text(json.dumps(record))
    assert list(validate(SignatureRecord.read(tmp_path / "s.json"), tmp_path / "f").studies) == [
        "A"
    ]


def test_a_cohort_may_lack_a_class_but_not_swap_or_misspell_one(tmp_path):
    signature = fitted("pairs").signature
    save(tmp_path, "site", NEW, LABELS[LABELS == "normal"])
    assert validate(signature, tmp_path).predictions["site"].labels.tolist() == [0] * 10
    save(tmp_path, "site", NEW, LABELS.replace({"tumor": "tumour"}))
    for settings in ({}, {"control": "rest"}):
        with pytest.raises(UserError, match="tumour"):
            validate(signature, tmp_path, settings)
    describe(tmp_path, "case: tumour")
    assert (
        "'tumour' was taken for the signature's 'tumor'" in validate(signature, tmp_path).notes[0]
    )
    describe(tmp_path, "case: normal")
    with pytest.raises(UserError, match="other way round"):
        validate(signature, tmp_path)


def test_a_stored_signature_still_knows_its_training_samples():
    signature = SignatureRecord.read(VERSION_1.with_name("format2") / "meta_ktsp.json")
    table, _ = cohort(0, genes=NEW.index[:24], effect=1.5)
    for copy in (np.exp2(table.iloc[:, :6]), table.loc[signature.rule.gene_names] ** 2):
        assert signature.fingerprints.recognises(as_study(signature, copy)).all()


def validate(signature, folder, settings=None):
    return call_cohorts(signature, StudyFolder(folder, **settings or {}))
