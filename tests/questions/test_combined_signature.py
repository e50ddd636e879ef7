"""A signature that joins the genes' score to covariates, and a validation that adjusts for them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import crossstudy as cs
from clinical_cohorts import KINDS, clinical_studies, save_studies
from crossstudy.harness.signatures.worked_example import clinical_terms, example_patient

BOTH = ["age", "sex"]


@pytest.fixture(scope="module")
def studies():
    return clinical_studies()


@pytest.fixture(scope="module")
def signature(studies):
    return cs.fit(studies[1:], "recommended", covariates=BOTH)


def frame(study):
    return pd.DataFrame(study.X, study.samples, study.genes)


@pytest.mark.parametrize("kind", KINDS)
def test_it_gives_the_scores_and_ratios_that_a_run_gives(tmp_path, kind):
    new, *training = studies = clinical_studies(kind=kind)
    result = cs.run(studies, ["recommended"], covariates=BOTH, n_jobs=1)
    cs.fit(training, "recommended", covariates=BOTH, model=tmp_path / "s.json")
    signature = cs.load_signature(tmp_path / "s.json")
    expected = result.predictions().query("method == 'recommended+clinical' and test == 'A'")
    assert_allclose(signature.predict(new)["score"], expected["score"].astype(float), atol=1e-6)
    assert "Record also age and sex" in (tmp_path / "s.html").read_text()
    ratio = cs.fit(training, "recommended").validate([new], covariates=BOTH).adjusted
    columns = ["estimate", "low", "high"]
    assert_allclose(ratio[columns], result.adjusted().query("test == 'A'")[columns], 1e-5)
    assert_allclose(signature.validate([new], covariates=BOTH).adjusted[columns], ratio[columns])
    record, patient = signature.record, example_patient(signature.record)
    terms = clinical_terms(record, patient)
    by_hand = (terms["Value"] - terms["Centre"]) @ terms.filter(like="Weight")
    assert_allclose(by_hand, record.scores(patient.row(signature.genes), patient.clinical).ravel())


def test_the_covariates_may_come_in_any_form(tmp_path, signature, studies):
    new = studies[0]
    expected = signature.predict(new)["score"]
    respelt = new.clinical.assign(sex=new.clinical["sex"].str[0].str.upper()).iloc[::-1]
    save_studies(tmp_path, [new], lambda _, labels: respelt.rename(columns=str.title))
    for table in (
        signature.predict(frame(new), covariates=respelt),
        signature.predict(frame(new).join(new.clinical)),
        signature.predict(tmp_path / "A.csv", covariates=tmp_path / "A.labels.csv"),
        signature.predict(frame(new).iloc[:1].join(new.clinical)),
    ):
        assert_allclose(table["score"], expected[: len(table)])


def test_a_covariate_that_is_absent_or_odd_gives_no_call(signature, studies, capsys):
    values, clinical = frame(studies[0])[:4], studies[0].clinical[:4].copy()
    with pytest.raises(cs.UserError, match="no value of 'age', 'sex'"):
        signature.predict(values)
    assert signature.predict(values, allow_missing=True)["prediction"].notna().all()
    clinical["age"], clinical["sex"] = [0.6, np.nan, 60, 60], ["male", "male", "other", "male"]
    called = signature.predict(values, covariates=clinical)["prediction"].notna()
    assert called.tolist() == [False, True, False, True]
    notes = capsys.readouterr().err
    assert "no 'age' for 'A001'" in notes
    assert "'A002' cannot be called: 'sex' must be one of 'female', 'male', and is 'other'" in notes


@pytest.mark.parametrize("kind", [bool, int])
def test_a_rare_flag_that_training_had_is_called(studies, kind):
    flagged = [s.with_clinical(s.clinical.assign(rare=np.eye(80, dtype=kind)[0])) for s in studies]
    signature = cs.fit(flagged, "recommended", covariates=["age", "rare"])
    assert signature.predict(flagged[0])["prediction"].notna().all()


def test_its_cutoff_moves_as_any_other(signature, studies):
    keen = cs.fit(studies[1:], "recommended", covariates=BOTH, sensitivity=0.95)
    usual, lowered = (each.predict(studies[0]) for each in (signature, keen))
    assert_allclose(lowered["score"], usual["score"] - keen.record.cutoff.moved_by)
    assert_allclose(lowered["probability"], usual["probability"])
    moved = signature.recalibrate([studies[0]])
    shift = moved.record.recalibrations[0].shift
    assert_allclose(moved.predict(studies[0])["score"], usual["score"] - shift)


def test_a_validation_saves_its_ratios_and_subgroups_and_no_stale_ones(tmp_path, signature):
    new = clinical_studies("EF", seed=5)
    checked = signature.validate(new, covariates=BOTH, subgroups="sex")
    for row in checked.adjusted.query("test != 'pooled'").itertuples():
        assert f"to {np.exp(row.high):.2f}) in {row.test}, with p" in repr(checked)
    three = signature.validate(clinical_studies("EFG", seed=5), covariates=BOTH)
    mean = np.exp(three.adjusted["estimate"].iloc[-1])
    assert f"score has the random-effects mean {mean:.2f} (" in repr(three)
    men = [study.subset((study.clinical["sex"] == "male").to_numpy()) for study in new]
    rows = checked.subgroups.query("subgroup == 'male' and metric == 'auc' and over == 'study'")
    assert_allclose(rows["estimate"], signature.validate(men).table["auc"])
    checked.save(tmp_path)
    assert pd.read_csv(tmp_path / "adjusted.csv")["test"].tolist() == ["E", "F", "pooled"]
    signature.validate(new).save(tmp_path, overwrite=True)
    assert not {"adjusted.csv", "subgroups.csv"} & {path.name for path in tmp_path.iterdir()}


def test_a_new_sample_may_abbreviate_a_category_even_if_training_had_a_third():
    *studies, new = clinical_studies()
    sex = studies[0].clinical["sex"].mask(np.arange(80) < 10, "other")
    studies[0] = studies[0].with_clinical(studies[0].clinical.assign(sex=sex))
    signature = cs.fit(studies, "recommended", covariates=BOTH)
    letters = new.with_clinical(new.clinical.assign(sex=new.clinical["sex"].str[0].str.upper()))
    assert signature.predict(letters).dropna().equals(signature.predict(new))
