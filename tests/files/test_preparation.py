"""What is done to a study between its file and a model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from cohort_files import (
    GENES,
    assert_holds,
    cohort,
    describe,
    notes,
    read,
    read_new,
    save,
    save_cohorts,
)
from crossstudy.harness import Method, Study, StudyFolder, TwoClasses, UserError, benchmark
from crossstudy.harness.running.training import train
from crossstudy.methods import KTSP, MetaAnalysisSelector, MetaKTSP


def test_labels_join_by_id_whatever_their_order_case_and_spaces(tmp_path):
    table, labels = cohort(0)
    untidy = (" " + labels.str.upper() + " ").rename(lambda sample: f" {sample.lower()}")
    untidy.iloc[0] = f"{labels.iloc[0]}."
    save(tmp_path, "A", table, untidy.sample(frac=1, random_state=0))
    assert_holds(read(tmp_path)["A"], table, labels)


def test_unlabelled_samples_and_a_third_class_are_left_out_and_counted(tmp_path):
    table, labels = cohort(0)
    save(tmp_path, "A", table, pd.concat([labels[:9], pd.Series("polyp", ["S10", "S11"])]))
    collection = read(tmp_path)
    assert_holds(collection["A"], table.iloc[:, :9], labels)
    assert "'polyp' (2)" in notes(collection, "A")
    assert "1 id with no label: 'S12'" in notes(collection, "A")


@pytest.mark.parametrize("case", [None, "tumour"])
def test_a_missing_or_unmatched_case_lists_the_labels(tmp_path, case):
    with pytest.raises(UserError, match=r"A: 'normal' \(6\), 'tumor' \(6\)"):
        read(save_cohorts(tmp_path), case)


def test_the_control_may_go_unsaid_only_beside_one_other_label(tmp_path):
    assert read(save_cohorts(tmp_path), control=None).outcome.control == "normal"
    table, labels = cohort(0)
    save(tmp_path, "A", table, labels.mask(labels.index == "S01", "polyp"))
    with pytest.raises(UserError, match="which label is the control"):
        read(tmp_path, control=None)


def test_a_class_spelled_otherwise_in_one_study_is_not_silently_lost(tmp_path):
    table, labels = cohort(5)
    save(save_cohorts(tmp_path), "D", table, labels.replace("tumor", "cancer"))
    with pytest.raises(UserError, match="'D' has no case"):
        read(tmp_path)
    assert_holds(read(tmp_path, ["tumor", "cancer"])["D"], table, labels)


def test_contradicting_labels_and_repeated_samples_are_refused(tmp_path):
    table, labels = cohort(0)
    save(tmp_path, "A", table, pd.concat([labels, pd.Series("polyp", ["S01"])]))
    with pytest.raises(UserError, match="'S01' has labels"):
        read(tmp_path)
    save(tmp_path, "A", table.rename(columns={"S02": "S01"}), labels)
    with pytest.raises(UserError, match="several samples are called"):
        read(tmp_path)


def test_orientation_is_told_from_the_labelled_ids(tmp_path):
    table, labels = cohort(0)
    save(tmp_path, "A", table.T, labels)
    assert_holds(read(tmp_path)["A"], table, labels)


def test_a_column_of_coded_labels_is_never_a_gene(tmp_path):
    table, labels = cohort(0)
    save(tmp_path, "A", table.T.assign(label=(labels == "tumor") * 1), labels)
    assert_holds(read(tmp_path)["A"], table, labels)


def test_the_order_of_genes_and_samples_changes_nothing(tmp_path):
    for seed, name in enumerate("ABC"):
        table, labels = cohort(seed)
        mixed = table.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
        save(tmp_path / "mixed", name, mixed, labels[::-1])
    assert read(tmp_path / "mixed").digest == read(save_cohorts(tmp_path / "plain")).digest


@pytest.mark.parametrize("odd", [["NA", "nan", "007", "null"], ["7", "07", "7.0", "1e3"]])
def test_gene_ids_stay_text(tmp_path, odd):
    table, labels = cohort(0, genes=[*odd, *GENES])
    save(tmp_path, "A", table, labels)
    assert_holds(read(tmp_path)["A"], table, labels)


def test_genes_match_across_letter_case(tmp_path):
    table, labels = cohort(5)
    save(save_cohorts(tmp_path), "D", table.rename(str.lower), labels)
    assert_holds(read(tmp_path)["D"], table, labels)


def test_genes_that_became_one_date_are_reported_and_not_merged(tmp_path):
    table, labels = cohort(0, genes=[*GENES, "1-Mar", "1-Mar"])
    save(tmp_path, "A", table, labels)
    assert_holds(read(tmp_path)["A"], table.loc[GENES], labels)
    assert "Left out '1-Mar'" in notes(read(tmp_path), "A")


def test_ids_of_different_kinds_are_refused_with_examples(tmp_path):
    save(save_cohorts(tmp_path, "A"), "B", *cohort(1, genes=[str(n) for n in range(7000, 7040)]))
    with pytest.raises(UserError, match=r"(?s)A: 'G00'.*B: '7000'"):
        read(tmp_path)


def test_repeated_ids_are_averaged_on_the_log_scale(tmp_path):
    table, labels = cohort(0, genes=[*GENES, "G00"])
    save(tmp_path, "A", 2**table - 1, labels)
    assert_holds(read(tmp_path)["A"], table.groupby(level=0).mean(), labels)


@pytest.mark.parametrize(
    ("stored", "prepared"),
    [
        (lambda x: (2**x).round(), lambda x: np.log2(1 + 1e6 * x / x.sum())),
        (lambda x: 2**x - 50, lambda x: np.sign(x) * np.log2(1 + x.abs())),
        (lambda x: (2**x).round() + (x > 9) / 3, lambda x: np.log2(1 + 1e6 * x / x.sum())),
        (lambda x: (2**x).round(1), lambda x: np.log2(1 + x)),
        (lambda x: x.mask(x == x.max().max(), 5e4), lambda x: x),
        (lambda x: x - 8, lambda x: x),
        (lambda x: 100 * x / x.max(), lambda x: x),
        (lambda x: x.round(), lambda x: x),
    ],
    ids=[
        "counts",
        "unlogged",
        "estimated counts",
        "one decimal",
        "one large value",
        "log with negatives",
        "percentages",
        "small whole numbers",
    ],
)
def test_each_study_is_put_on_a_log_scale_once(tmp_path, stored, prepared):
    table, labels = cohort(1)
    save(save_cohorts(tmp_path, "A"), "B", stored(table), labels)
    collection = read(tmp_path)
    assert_holds(collection["A"], *cohort(0))
    assert_holds(collection["B"], prepared(stored(table)), labels)


@pytest.mark.parametrize(
    ("stored", "prepared", "ids"),
    [
        (lambda x: x.round(), lambda x: np.log2(1 + 1e6 * x / x.sum()), "{}"),
        (lambda x: x.mask(x == x.min(), 0), lambda x: np.log2(1 + x), "{}"),
        (lambda x: x, lambda x: np.log2(1 + x), "ENS{}"),
    ],
    ids=["counts", "TPM with zeros", "Ensembl ids"],
)
def test_rows_of_sequencing_data_are_summed_before_the_log(tmp_path, stored, prepared, ids):
    table, labels = cohort(0, genes=[*GENES, "G00"])
    table = stored(2**table).rename(ids.format)
    save(tmp_path, "A", table, labels)
    assert_holds(read(tmp_path)["A"], prepared(table.groupby(level=0).sum()), labels)


def test_a_zero_twin_does_not_halve_a_logged_gene(tmp_path):
    table, labels = cohort(0, genes=[f"ENSG{n:02}" for n in range(40)])
    save(tmp_path, "A", pd.concat([table, table[:1] * 0]), labels)
    assert_holds(read(tmp_path)["A"], table, labels)


def test_ct_values_are_negated(tmp_path):
    table, labels = cohort(0)
    save(tmp_path, "A", 35 - table, labels)
    describe(tmp_path, "scale: Ct")
    assert_holds(read(tmp_path)["A"], table - 35, labels)
    np.testing.assert_allclose(read_new(tmp_path / "A.csv", scale="ct").X, table.T - 35)


def test_blanks_among_counts_with_no_zero_need_a_decision(tmp_path):
    table, labels = cohort(0)
    counts = (2**table).round().mask(table < 4, 0)
    save(tmp_path, "A", counts.mask(counts == 0), labels)
    with pytest.raises(UserError, match="`blanks: zero` or `blanks: missing`"):
        read(tmp_path)
    describe(tmp_path, "blanks: zero")
    assert_holds(read(tmp_path)["A"], np.log2(1 + 1e6 * counts / counts.sum()), labels)
    describe(tmp_path, "blanks: missing")
    assert np.isnan(read(tmp_path)["A"].X).sum() == (counts == 0).sum().sum()


def test_covariates_are_no_genes_and_genes_named_like_them_stay(tmp_path):
    table, labels = cohort(0, genes=[*GENES, "AGER", "BMI1", "DIO3-OS", "IDS", "PVALB", "age-1"])
    covariates = {"Age": 50, "age_at_diagnosis": 40.5, "Tumor size": 2.5, "Batch": 1, "OS.time": 7}
    save(tmp_path, "A", table.T.assign(**covariates), labels)
    assert_holds(read(tmp_path)["A"], table, labels)
    assert read_new(tmp_path / "A.csv").whole.genes == list(table.index)


def test_the_scale_can_be_overruled(tmp_path):
    table, labels = cohort(0)
    save(tmp_path, "A", table * 100, labels)
    (tmp_path / "studies.yaml").write_text("scale: log")
    assert_holds(read(tmp_path)["A"], table * 100, labels)


def test_a_gene_without_values_is_not_measured(tmp_path):
    table, labels = cohort(5)
    table.loc["G07"] = np.nan
    save(save_cohorts(tmp_path), "D", table, labels)
    assert set(GENES) - set(read(tmp_path).genes) == {"G07"}


def test_candidate_genes_can_be_listed(tmp_path):
    (tmp_path / "genes.txt").write_text("gene\ng03\nG01\n\nOTHER\n")
    folder = StudyFolder(save_cohorts(tmp_path / "data"), "tumor", genes=tmp_path / "genes.txt")
    assert folder().genes == ("G01", "G03")


def test_training_drops_a_gene_with_many_gaps_and_fills_others_with_the_median():
    X, y = np.random.default_rng(0).normal(size=(10, 4)), np.arange(10) % 2
    X[:3, 0] = X[:2, 1] = np.nan
    model = train(Method(GaussianNB(), preprocess=None), [Study("A", X, y)], TwoClasses())
    X[:2, 1] = np.nanmedian(X[:, 1])
    np.testing.assert_allclose(model.method.estimator.theta_, GaussianNB().fit(X[:, 1:], y).theta_)


def test_a_test_gap_takes_the_samples_own_value_at_the_genes_usual_rank():
    X = np.random.default_rng(0).normal([0, 10, 20, 30, 40], 1, (10, 5))
    model = train(
        Method(GaussianNB(), preprocess=None), [Study("A", X, np.arange(10) % 2)], TwoClasses()
    )
    scores = model.predict(np.array([[1, 9, 21, 35, np.nan], [1, 9, 21, 35, 35]])).scores
    assert scores[0] == scores[1]


def test_a_pair_with_a_gap_abstains():
    table, labels = cohort(0)
    model = train(Method(KTSP(k=3)), [Study("A", table.T, labels == "tumor")], TwoClasses())
    case = table.T[labels == "tumor"].to_numpy()[:1].copy()
    first, second = model.method.estimator.pairs_.T
    case[0, first], case[0, second] = 0, 1
    case[0, first[0]] = np.nan
    assert model.predict(case)[1] == pytest.approx(2 / 3)


def test_constant_and_zero_genes_give_finite_scores(tmp_path):
    table, labels = cohort(5)
    table.loc["G10"], table.loc["G11"] = 0, 7
    save(save_cohorts(tmp_path), "D", table, labels)
    selected = Method(GaussianNB(), "ma", selector=MetaAnalysisSelector())
    results = benchmark(read(tmp_path), {"pairs": MetaKTSP(), "selected": selected})
    assert len(results) == 4 + 12
    assert results["auc"].min() > 0.8


def test_a_tiny_or_one_class_study_is_only_tested(tmp_path):
    table, labels = cohort(5)
    cases = labels.index[labels == "tumor"]
    save(save_cohorts(tmp_path), "lone", table[cases[:1]], labels[cases[:1]])
    with pytest.warns(UserWarning, match="lone.*not trained on"):
        results = benchmark(read(tmp_path), {"pairs": MetaKTSP()}).set_index("test")
    assert not results["train"].str.contains("lone").any()
    assert results.loc["lone", ["youden", "auc", "specificity"]].isna().all()
    assert results.loc["lone", "sensitivity"] == 1


def test_an_outcome_among_the_genes_is_set_aside_or_else_refused(tmp_path):
    table, labels = cohort(0, size=20)
    wide = table.T.assign(dx=(labels == "tumor") * 1)
    save(tmp_path, "A", wide, labels.rename("DX"))
    assert_holds(read(tmp_path)["A"], table, labels)
    save(tmp_path, "A", wide, labels)
    assert_holds(read(tmp_path)["A"], table, labels)
    save(tmp_path, "A", wide.rename(columns={"dx": "DX"}).T, labels)
    with pytest.raises(UserError, match="'DX' is the label itself"):
        read(tmp_path)


@pytest.mark.parametrize("short_header", [False, True])
def test_row_numbers_are_not_taken_for_numeric_sample_ids(tmp_path, short_header):
    table, labels = cohort(0)
    save(tmp_path, "A", table.set_axis(range(1, 13), axis=1), labels)
    rows = pd.DataFrame(
        {"SampleID": range(12, 0, -1), "label": labels.to_numpy()[::-1]}, range(1, 13)
    )
    rows.to_csv(tmp_path / "A.labels.csv", index_label=False if short_header else None)
    study = read(tmp_path)["A"]
    assert study.y.tolist() == [labels.iloc[int(n) - 1] == "tumor" for n in study.samples]
    rows.rename(columns={"SampleID": "array"}).to_csv(tmp_path / "A.labels.csv")
    with pytest.raises(UserError, match="columns 1 and 2 could each be"):
        read(tmp_path)


def test_annotation_columns_are_no_samples_and_may_hold_the_genes(tmp_path):
    table, labels = cohort(0)
    annotated = table.reset_index().assign(Length=900, logFC=0.5).set_axis(range(7000, 7040))
    save(tmp_path, "A", annotated.rename_axis("EntrezID"), labels)
    (tmp_path / "studies.yaml").write_text("gene_column: Gene")
    assert_holds(read(tmp_path)["A"], table, labels)
    assert "no label" not in notes(read(tmp_path), "A")
