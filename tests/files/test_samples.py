"""Which samples make a study, whom they are from, and which files they were read from."""

import hashlib

import numpy as np
import pandas as pd
import pytest

from cohort_files import (
    assert_holds,
    cohort,
    describe,
    notes,
    read,
    save,
    save_cohorts,
    series_matrix,
)
from crossstudy.harness import UserError
from crossstudy.harness.cohorts import source

TABLE, LABELS = cohort(0)
PATIENTS = [f"P{number // 3}" for number in range(12)]
GROUPED = [number // 3 for number in range(12)]


@pytest.mark.parametrize("name", ["Patient ID", "subject", "DONOR_ID", "individualID"])
def test_a_column_with_a_usual_name_holds_the_patients(tmp_path, name):
    save(tmp_path, "A", TABLE, LABELS.to_frame().assign(**{name: PATIENTS})[::-1])
    assert read(tmp_path)["A"].patients.tolist() == GROUPED
    assert "12 samples are from 4 patients" in notes(read(tmp_path), "A")


def test_patients_come_from_a_series_matrix_or_the_table_itself(tmp_path):
    about = [[f"state: {s}", f"patient id: {p}"] for s, p in zip(LABELS, PATIENTS, strict=True)]
    (tmp_path / "GSE1_series_matrix.txt").write_text(series_matrix(TABLE, about))
    TABLE.T.assign(label=LABELS, donor=GROUPED).to_csv(tmp_path / "B.csv")
    for study in read(tmp_path).studies:
        assert study.patients.tolist() == GROUPED
        assert_holds(study, TABLE, LABELS)


def test_patient_field_decides_and_samples_of_no_patient_stand_alone(tmp_path):
    about = LABELS.to_frame().assign(patient=PATIENTS, donor=["NA", "NA", *PATIENTS[2:]])
    save(tmp_path, "A", TABLE, about)
    with pytest.raises(UserError, match="`patient_field: 'donor'`"):
        read(tmp_path)
    describe(tmp_path, "patient_field: Donor")
    assert read(tmp_path)["A"].patients.tolist() == [0, 1, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5]
    describe(tmp_path, "patient_field: []")
    assert read(tmp_path)["A"].patients is None


def test_a_class_under_the_name_of_a_patient_groups_no_one(tmp_path):
    save(tmp_path, "A", TABLE, LABELS.rename("subject"))
    assert read(tmp_path)["A"].patients is None


def test_two_donors_are_patients_too(tmp_path):
    save(tmp_path, "A", TABLE, LABELS.to_frame().assign(donor=["D1", "D2"] * 6))
    assert read(tmp_path)["A"].patients.tolist() == [0, 1] * 6


def test_a_bad_cell_is_refused_under_any_of_its_samples_names(tmp_path):
    bad = TABLE.astype(object).set_axis([f"array {n}" for n in range(12)], axis=1)
    bad.iloc[5, 2] = "high"
    names = pd.DataFrame([TABLE.columns], ["library"], bad.columns)
    save(tmp_path, "A", pd.concat([bad, names]), LABELS)
    with pytest.raises(UserError, match="'high' in row 'G05'"):
        read(tmp_path)


def test_a_column_of_labels_may_mix_numbers_and_text(tmp_path):
    TABLE.T.assign(grade=["1", "2", "3a"] * 4).to_csv(tmp_path / "A.csv")
    describe(tmp_path, "label_field: grade")
    assert read(tmp_path, "3a", "rest")["A"].y.tolist() == [0, 0, 1] * 4


def test_labels_by_patient_reach_the_samples_through_a_second_file(tmp_path):
    TABLE.to_csv(tmp_path / "A.csv")
    pd.Series(PATIENTS, TABLE.columns, name="patient").to_csv(tmp_path / "samples.csv")
    (tmp_path / "people.csv").write_text("patient,state\nP3,tumor\nP2,normal\nP1,tumor\nP0,normal")
    describe(tmp_path, "labels: [samples.csv, people.csv]")
    study = read(tmp_path)["A"]
    assert study.y.tolist() == [number % 2 for number in GROUPED]
    assert study.patients.tolist() == GROUPED


@pytest.mark.parametrize(("name", "manifest"), [("Study", ""), ("site", "study_field: site")])
def test_one_table_with_a_study_column_is_several_studies(tmp_path, name, manifest):
    other, other_labels = cohort(1)
    first = TABLE.T.assign(label=LABELS, **{name: "North"})
    second = (2**other.T - 1).assign(label=other_labels, **{name: "South"})
    pd.concat([first, second]).to_csv(tmp_path / "all.csv")
    describe(tmp_path, manifest)
    assert_holds(read(tmp_path)["North"], TABLE, LABELS)
    assert_holds(read(tmp_path)["South"], other, other_labels)
    describe(tmp_path, f"{manifest}\nexclude: {{{name}: north}}")
    assert len(read(tmp_path).studies) == 1


def test_exclude_leaves_samples_out_and_a_misspelled_one_is_refused(tmp_path):
    describe(save_cohorts(tmp_path, "AB"), "exclude: s01\nstudies:\n  A:\n    exclude: [S02]")
    collection = read(tmp_path)
    assert_holds(collection["A"], TABLE.iloc[:, 2:], LABELS)
    assert len(collection["B"]) == 11
    assert "Excluded 2 samples" in notes(collection, "A")
    describe(tmp_path, "exclude: [S01, S99]")
    with pytest.raises(UserError, match="names 'S99'"):
        read(tmp_path)


def test_ids_that_r_changed_are_matched_one_to_one(tmp_path):
    written = {"S01": "1-A", "S02": "T 2"}
    changed = TABLE.rename(columns={"S01": "X1.A", "S02": "T.2"})
    save(tmp_path, "A", changed, LABELS.rename(written))
    collection = read(tmp_path)
    labels = LABELS.set_axis(changed.columns)
    assert_holds(collection["A"], changed, labels)
    assert "spell otherwise: 'X1.A', 'T.2'" in notes(collection, "A")
    save(tmp_path, "A", changed, LABELS.rename(written | {"S03": "T-2"}))
    assert "T.2" not in read(tmp_path)["A"].samples


def test_labels_may_run_along_a_row(tmp_path):
    save(tmp_path, "A", TABLE, LABELS.to_frame().T)
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)


def test_the_hash_is_of_the_bytes_that_were_read(tmp_path, monkeypatch):
    paths = sorted(save_cohorts(tmp_path, "A").iterdir())
    expected = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}
    prepare = source.prepare

    def replace_the_files(*arguments):
        save(tmp_path, "A", *cohort(1))
        return prepare(*arguments)

    monkeypatch.setattr(source, "prepare", replace_the_files)
    assert read(tmp_path).preparation["A"].sha256 == expected


@pytest.mark.parametrize("key", ["file", "labels", "platform"])
@pytest.mark.parametrize(
    "private",
    [
        "user,word\nme,secret\nyou,it's secret\n",
        "secret,a,b\nx,1.5,secret\ny,1.5,2\nsecret,2\n",
        "secret,S01,S02\nsecret1,1.5,2\nsecret2,3,4\n",
        "sample,secret,other secret\nS01,secret,secret\nS02,x,x\n",
    ],
)
def test_no_error_quotes_a_file_outside_the_folder(tmp_path, key, private):
    inside = save_cohorts(tmp_path / "data", "AB")
    (tmp_path / "private.csv").write_text(private)
    describe(inside, f"ignore: A.csv\nstudies:\n  A:\n    {key}: ../private.csv")
    if key != "file":
        describe(inside, f"studies:\n  A:\n    {key}: ../private.csv")
    with pytest.raises(UserError, match=r"private\.csv") as error:
        read(inside)
    assert "secret" not in str(error.value)


def test_a_path_that_leaves_the_folder_works(tmp_path):
    save(tmp_path, "A", TABLE, LABELS)
    (tmp_path / "data").mkdir()
    describe(tmp_path / "data", "studies:\n  A:\n    file: ../A.csv\n    labels: ../A.labels.csv")
    np.testing.assert_array_equal(read(tmp_path / "data")["A"].X, TABLE.T)
