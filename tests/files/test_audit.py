import numpy as np
import pytest

from cohort_files import GENES, cohort, read, save, save_cohorts
from crossstudy.harness import Collection, Study
from crossstudy.harness.cohorts.quality.audit import audit
from crossstudy.simulators import Heterogeneous


def flags(folder):
    return " ".join(map(str, audit(read(folder)).flags))


def test_sound_cohorts_with_the_same_sample_ids_raise_no_flag(tmp_path):
    assert flags(save_cohorts(tmp_path)) == ""


def test_centred_genes(tmp_path):
    table, labels = cohort(5)
    save(save_cohorts(tmp_path), "D", table.sub(table.mean(axis=1), axis=0), labels)
    assert flags(tmp_path).startswith("D looks like log ratios")


def test_a_class_of_one(tmp_path):
    table, labels = cohort(5)
    save(save_cohorts(tmp_path), "D", table, labels.drop(labels.index[labels == "tumor"][1:]))
    assert "D is tested on but not trained on: it has 1 case and 6 controls" in flags(tmp_path)


def test_a_study_that_cuts_the_common_genes(tmp_path):
    save(save_cohorts(tmp_path), "D", *cohort(5, genes=GENES[:15]))
    assert "D cuts the common genes from 40 to 15" in flags(tmp_path)


@pytest.mark.parametrize("others", ["ABC", "AB"])
def test_a_study_with_swapped_labels_is_reversed(tmp_path, others):
    table, labels = cohort(5, size=40)
    labels[:] = np.where(labels == "tumor", "normal", "tumor")
    save(save_cohorts(tmp_path, others, size=40), "D", table, labels)
    (flag,) = map(str, audit(read(tmp_path)).flags)
    assert flag.startswith("D's direction is reversed.")


def test_two_of_several_classes_swapped():
    first, *others = Heterogeneous(n_classes=3, effect=2)(np.random.default_rng(0)).studies
    swapped = Study("odd", first.X, np.array([0, 2, 1])[first.y])
    (flag,) = [
        flag.text for flag in audit(Collection([swapped, *others])).flags if flag.kind == "reversed"
    ]
    assert flag.startswith("odd's direction") and "'2' from '1' backwards" in flag


def test_the_study_that_the_others_do_not_predict_is_named(tmp_path):
    save(save_cohorts(tmp_path, size=40), "D", *cohort(5, size=200, effect=0))
    (flag,) = map(str, audit(read(tmp_path)).flags)
    assert "does not tell 'tumor' from 'normal' in D (AUC" in flag


def test_nanni_is_the_prostate_study_that_fails(prostate):
    assert " in Nanni (AUC 0.53). Check" in " ".join(map(str, audit(prostate).flags))


def test_a_class_that_is_partly_misspelled(tmp_path):
    table, labels = cohort(5)
    labels[labels.index[labels == "tumor"][:3]] = "tumour"
    save(save_cohorts(tmp_path), "D", table, labels)
    assert "D uses 9 of the 12 samples" in flags(tmp_path)
