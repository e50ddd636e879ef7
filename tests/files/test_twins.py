import numpy as np
import pytest

from cohort_files import cohort, notes, read, save, save_cohorts
from crossstudy.harness import Collection, Study, StudyFolder, benchmark
from crossstudy.harness.cohorts.quality.audit import audit
from crossstudy.harness.cohorts.quality.twin_removal import without_twins
from crossstudy.methods import CrossStudyLDA
from crossstudy.simulators import Crossover, Heterogeneous

FIRST, SECOND, THIRD = (
    Study(study.name, study.X + 10, study.y)
    for study in Heterogeneous(3, 200, 40, effect=2, size_spread=0)(
        np.random.default_rng(0)
    ).studies
)


def z_scores(X):
    return ((X - X.mean(axis=0)) / X.std(axis=0)).round(2)


def flags(collection):
    return " ".join(map(str, audit(collection).flags))


@pytest.mark.parametrize(
    "rows",
    [np.arange(40), np.arange(39, 33, -1), np.flatnonzero(FIRST.y)],
    ids=["all", "6", "cases"],
)
@pytest.mark.parametrize("process", [np.copy, np.exp2, z_scores, lambda X: X.round(1)])
def test_a_study_that_is_a_copy_is_left_out(process, rows):
    copy = Study("the copy", process(FIRST.X[rows]), FIRST.y[rows], rows + 100)
    collection = without_twins(Collection([FIRST, SECOND, copy]))
    assert collection.digest == Collection([FIRST, SECOND]).digest
    assert "Left out all of the copy, as already in study1 (" in flags(collection)


def test_the_copy_that_is_not_centred_is_kept_even_from_a_smaller_study():
    X, y = np.vstack([FIRST.X, SECOND.X[:5] + 0.1]), np.append(FIRST.y, SECOND.y[:5])
    collection = without_twins(Collection([Study("A", z_scores(X), y), FIRST, THIRD]))
    assert [len(study) for study in collection.studies] == [5, 40, 40]
    assert "Left out 40 samples of A, as already in study1" in notes(collection, "A")


def test_one_shared_sample_takes_its_patients_other_samples_with_it():
    X, patients = SECOND.X[:30].copy(), np.arange(30) // 3
    X[4] = FIRST.X[7] * 1.1 + 1
    y = np.where(np.arange(30) == 4, 1 - FIRST.y[7], SECOND.y[:30])
    collection = without_twins(Collection([FIRST, Study("B", X, y, patients=patients)]))
    assert collection["study1"].digest == FIRST.digest
    assert collection["B"].samples[2:4] == ("S03", "S07")
    assert "(S08 of study1 and S05 of B). The outcomes differ in 1 pair." in flags(collection)


def test_the_same_accession_is_the_same_sample():
    ids = [f"GSM{1000 + number}" for number in range(79)]
    files = [f"{accession}_tumour.CEL.gz" for accession in ids[39:]]
    studies = [Study("A", FIRST.X, FIRST.y, ids[:40]), Study("B", SECOND.X, SECOND.y, files)]
    assert without_twins(Collection(studies))["B"].samples == tuple(files[1:])


@pytest.mark.parametrize(("copies", "noise"), [(3, 0.05), (6, 0)])
def test_twins_within_a_study_become_one_patient(copies, noise):
    rows = np.append(np.arange(40), [0] * (copies - 1))
    X = FIRST.X[rows] + np.random.default_rng(0).normal(0, noise, (len(rows), 200))
    collection = without_twins(Collection([Study("A", X, FIRST.y[rows]), SECOND]))
    assert collection["A"].patients.tolist() == rows.tolist()
    assert "count as one patient (S01 of A and S41 of A" in flags(collection)


@pytest.mark.parametrize("n_genes", [2, 3, 5, 8, 12, 20, 50])
@pytest.mark.parametrize("kind", ["noise", "levels", "counts", "one factor"])
def test_strangers_with_few_genes_are_no_twins(n_genes, kind):
    rng = np.random.default_rng(n_genes)
    tables = [rng.normal(size=(size, n_genes)) for size in (1, 2, 5, 6, 30, 400, 400)]
    levels = rng.normal(0, 3, n_genes)
    shape = {
        "noise": lambda X: X,
        "levels": lambda X: (X + levels).round(1),
        "counts": lambda X: rng.poisson(np.exp(X + levels / 2 - 1)).astype(float),
        "one factor": lambda X: X + rng.normal(size=(len(X), 1)) * levels / 2,
    }[kind]
    studies = [Study(str(n), shape(X), np.zeros(len(X), int)) for n, X in enumerate(tables)]
    assert without_twins(Collection(studies)).twin_notes == []


def test_strong_classes_are_no_twins():
    collection = Crossover(effect=3, class_size=6)(np.random.default_rng(0))
    assert without_twins(collection).digest == collection.digest


def test_a_folder_with_a_copy_reads_as_without_it(tmp_path):
    clean = read(save_cohorts(tmp_path))
    table, labels = cohort(1)
    new_ids = [f"new {sample}" for sample in labels.index]
    save(tmp_path, "AB", z_scores(table.T).T.set_axis(new_ids, axis=1), labels.set_axis(new_ids))
    assert read(tmp_path).digest == clean.digest
    assert "Left out all of AB, as already in B" in flags(read(tmp_path))


def test_benchmark_never_trains_on_a_twin():
    studies = {study.name: (study.X, study.y) for study in (FIRST, SECOND, THIRD)}
    clean = benchmark(studies, {"lda": CrossStudyLDA()})
    with pytest.warns(UserWarning, match="Left out all of copy"):
        table = benchmark(
            studies | {"copy": (z_scores(FIRST.X), FIRST.y)}, {"lda": CrossStudyLDA()}
        )
    assert table[["test", "auc"]].equals(clean[["test", "auc"]])


@pytest.mark.parametrize("folder", ["crc_16s", "stemcell_ips_esc", "survival/ovarian_hgsc_os"])
def test_real_cohorts_lose_no_sample(shared, folder):
    preparation = StudyFolder(shared / "data" / folder)().preparation
    assert [facts.twins for facts in preparation.values()] == [[]] * len(preparation)
