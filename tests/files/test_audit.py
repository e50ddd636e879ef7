import numpy as np
import pytest

from cohort_files import GENES, cohort, read, save, save_cohorts
from crossstudy.harness.inputs.audit import audit


def flags(folder):
    return " ".join(audit(read(folder)).flags)


def test_sound_cohorts_with_the_same_sample_ids_raise_no_flag(tmp_path):
    assert flags(save_cohorts(tmp_path)) == ""


def test_centred_genes(tmp_path):
    table, labels = cohort(5)
    save(save_cohorts(tmp_path), "D", table.sub(table.mean(axis=1), axis=0), labels)
    assert flags(tmp_path).startswith("D looks like log ratios")


@pytest.mark.parametrize(("source", "seed"), [("A", 0), ("D", 5)])
def test_a_sample_that_appears_twice_even_on_another_scale(tmp_path, source, seed):
    table, labels = cohort(5)
    table["S12"] = cohort(seed)[0]["S01"] * 1.1 + 1
    save(save_cohorts(tmp_path), "D", table, labels)
    assert f"twice (1): S01 of {source} and S12 of D." in flags(tmp_path)


def test_a_class_of_one(tmp_path):
    table, labels = cohort(5)
    save(save_cohorts(tmp_path), "D", table, labels.drop(labels.index[labels == "tumor"][1:]))
    assert "D is tested on but not trained on: it has 1 case and 6 controls" in flags(tmp_path)


def test_a_study_that_cuts_the_common_genes(tmp_path):
    save(save_cohorts(tmp_path), "D", *cohort(5, genes=GENES[:15]))
    assert "D cuts the common genes from 40 to 15" in flags(tmp_path)


def test_a_study_with_swapped_labels(tmp_path):
    table, labels = cohort(5, size=40)
    labels[:] = np.where(labels == "tumor", "normal", "tumor")
    save(save_cohorts(tmp_path, size=40), "D", table, labels)
    assert flags(tmp_path).startswith("D predicts no other study")


def test_a_class_that_is_partly_misspelled(tmp_path):
    table, labels = cohort(5)
    labels[labels.index[labels == "tumor"][:3]] = "tumour"
    save(save_cohorts(tmp_path), "D", table, labels)
    assert "D uses 9 of the 12 samples" in flags(tmp_path)
