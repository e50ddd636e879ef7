"""What the reader decides is listed, can be written down, and yields to the key that it names."""

import shutil

import anndata
import numpy as np
import pandas as pd
import pytest

import crossstudy as cs
from cohort_files import GENES, assert_holds, cohort, describe, notes, read, read_new, save
from crossstudy.harness import StudyFolder, UserError

TABLE, LABELS = cohort(0)
AGES = np.arange(12) * 3 + 40


def decisions(cohorts, name="A"):
    (study,) = [study for study in cohorts.audit.studies if study.study == name]
    return {each.key: (each.value, each.basis) for each in study.decisions}


def test_each_decision_has_its_value_and_basis_and_inspect_lists_it(tmp_path):
    about = LABELS.to_frame("state").assign(donor=np.repeat(["D1", "D2", "D3"], 4), site="x")
    save(tmp_path, "A", (2**TABLE).round().T.assign(Age=AGES), about)
    cohorts = cs.read(tmp_path, case="tumor")
    assert decisions(cohorts) == {
        "samples_in": ("rows", "known"),
        "sample_column": (["sample"], "known"),
        "gene_column": ("", "shape"),
        "clinical": (["Age"], "shape"),
        "scale": ("counts", "shape"),
        "label_field": ("state", "known"),
        "patient_field": ("donor", "name"),
    }
    assert "[scale: counts; inferred]" in str(cohorts)
    assert cohorts["A"].clinical["Age"].tolist() == AGES.tolist()
    assert cohorts["A"].clinical["site"].tolist() == ["x"] * 12


def long_table(values=TABLE):
    return values.reset_index().melt("gene", var_name="sample")


def test_written_decisions_are_stated_and_give_the_same_studies(tmp_path):
    save(tmp_path, "A", TABLE.T.assign(Age=AGES), LABELS)
    other, other_labels = cohort(1)
    save(tmp_path, "007: no", long_table(other).set_index("gene"), other_labels)
    both = pd.concat(cohort(n)[0].T.assign(label=cohort(n)[1], study=f"part {n}") for n in (2, 3))
    both.to_csv(tmp_path / "both.csv")
    describe(tmp_path, "about: Mine\nstudies:\n  A:\n    exclude: [S01]")
    before = cs.read(tmp_path, case="tumor")
    with pytest.raises(UserError, match="--overwrite"):
        before.save_decisions()
    assert "about: Mine" in before.save_decisions(overwrite=True).read_text()
    after = cs.read(tmp_path)
    assert after().digest == before().digest
    for name in after.names:
        unstated = {
            key for key, (value, basis) in decisions(after, name).items() if basis != "stated"
        }
        assert unstated <= {"patient_field", "gene_column"}  # None, and the header.


def test_a_doubt_is_written_as_a_question_and_stays_one(tmp_path):
    for seed, name in enumerate("ABQ"):
        table, labels = cohort(seed)
        save(tmp_path, name, 35 - table if name == "Q" else table, labels)
    assert (
        "# The genes of Q rank in the opposite"
        in cs.read(tmp_path, case="tumor").save_decisions().read_text()
    )
    with pytest.raises(UserError, match="`scale: ct`"):
        read(tmp_path)


def test_a_column_among_clinical_ones_that_looks_like_a_gene_is_asked_about(tmp_path):
    about = pd.DataFrame({"Age": AGES, "CEA": TABLE.iloc[0] + 0.1, "Sex": AGES % 2})
    save(tmp_path, "A", about.join(TABLE.T), LABELS)
    with pytest.raises(UserError, match="`clinical: 'CEA'` or `measured: 'CEA'`"):
        read(tmp_path)
    describe(tmp_path, "clinical: CEA")
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)
    describe(tmp_path, "measured: CEA")
    assert len(read(tmp_path).genes) == 41
    describe(tmp_path, "clinical: []")
    assert len(read(tmp_path).genes) == 43


def test_many_clinical_columns_beside_a_short_panel_and_none_beside_no_gene(tmp_path):
    about = pd.DataFrame(
        {f"lab {letter}": AGES * n for n, letter in enumerate("abcdefghijkl", 1)}, LABELS.index
    )
    save(tmp_path, "A", about.join(TABLE[:8].T), LABELS)
    assert_holds(read(tmp_path)["A"], TABLE[:8], LABELS)
    save(tmp_path, "A", pd.DataFrame({"Age": AGES, "BMI": AGES / 2}, LABELS.index), LABELS)
    with pytest.raises(UserError, match=r"'Age', 'BMI' as clinical.*cannot be modelled"):
        read(tmp_path)


def test_replicates_are_averaged_but_visits_and_a_second_measure_are_asked_about(tmp_path):
    wells = pd.concat(
        [long_table(TABLE + 0.25).assign(flag="N"), long_table(TABLE - 0.25).assign(flag="N")]
    )
    wells.iloc[::7, -1] = "Y"
    save(tmp_path, "A", wells.set_index("gene"), LABELS)
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)
    wells.assign(flag=np.repeat(["before", "after"], 480)).to_csv(tmp_path / "A.csv")
    with pytest.raises(UserError, match=r"`sample_column: \['sample', 'flag'\]`"):
        read_new(tmp_path / "A.csv")
    assert len(read_new(tmp_path / "A.csv", sample_column=["sample", "flag"]).samples) == 24


def test_a_long_dataframe_and_an_instruments_ct_column_need_no_setting(tmp_path):
    assert_holds(cs.read({"A": (long_table(), LABELS)}, case="tumor")["A"], TABLE, LABELS)
    wells = long_table(35 - TABLE[:6]).rename(columns={"value": "Cq"}).assign(Task="UNKNOWN")
    blank = wells[:1].assign(sample="water", Task="NTC")
    pd.concat([wells, blank]).to_csv(tmp_path / "plate.csv")
    np.testing.assert_allclose(read_new(tmp_path / "plate.csv", GENES[:6]).X, TABLE[:6].T - 35)


def test_several_measures_of_an_unknown_tool_are_asked_about(tmp_path):
    (2**TABLE).add_suffix(" raw").join((2**TABLE * 1.1).add_suffix(" scaled")).to_csv(
        tmp_path / "A.csv"
    )
    with pytest.raises(UserError, match="`column: 'raw'` or `column: 'scaled'`"):
        read_new(tmp_path / "A.csv")
    assert read_new(tmp_path / "A.csv", column="raw").samples == list(TABLE)


def test_summaries_below_the_samples_are_none(tmp_path):
    table = TABLE.T.assign(plate="one", check="pass")
    table.loc["share missing"] = [0.0] * 40 + ["", ""]
    table.to_csv(tmp_path / "A.csv")
    assert read_new(tmp_path / "A.csv").samples == list(TABLE)


def test_row_numbers_never_join_studies(tmp_path):
    for seed, name in enumerate("AB"):
        table, labels = cohort(seed)
        save(tmp_path, name, table.set_axis(range(1, 41)), labels)
    with pytest.raises(UserError, match=r"joined by position.*`gene_column"):
        read(tmp_path)


def test_lineages_meet_however_they_are_joined_and_strata_are_no_features(tmp_path):
    for seed, (name, form) in enumerate(
        {"A": "k__B|g__{}", "B": "d__B; g__{}", "C": "k__B.g__{}"}.items()
    ):
        table, labels = cohort(seed)
        save(tmp_path, name, table.rename(form.format), labels)
    assert len(read(tmp_path).genes) == 40
    strata = TABLE.rename("{}|g__Blautia.s__obeum".format)
    save(
        tmp_path / "pathways",
        "A",
        pd.concat([TABLE[:1].set_axis(["UNMAPPED"]), TABLE, strata]),
        LABELS,
    )
    assert_holds(read(tmp_path / "pathways")["A"], TABLE, LABELS)


def test_a_layer_of_anndata_can_be_chosen_in_a_file_and_in_memory(tmp_path):
    data = anndata.AnnData(TABLE.T - TABLE.T.mean(), LABELS.to_frame(), layers={"logs": TABLE.T})
    data.write_h5ad(tmp_path / "A.h5ad")
    assert "also holds 'logs'" in notes(read(tmp_path), "A")
    describe(tmp_path, "layer: Logs")
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)
    assert_holds(cs.read({"A": data}, case="tumor", column="logs")["A"], TABLE, LABELS)


@pytest.mark.parametrize(
    ("samples", "column", "expected"),
    [
        ("S{:02}", {"USUBJID": "ABC-{:03}"}, "By 'USUBJID', 12 samples are from 6"),
        ("P{1}_t{0}", {"code": "P{}"}, "By 'code', 12 samples are from 6"),
        ("TCGA-AB-280{1}-0{2}A", {}, "By TCGA's barcodes, 12 samples are from 6"),
        ("S{:02}", {"origin": "X{}"}, "'origin' has 6 codes for 12 samples"),
    ],
)
def test_patients_under_other_names(tmp_path, samples, column, expected):
    ids = [samples.format(n, n // 2, n % 2) for n in range(12)]
    about = {name: [form.format(n // 2) for n in range(12)] for name, form in column.items()}
    save(
        tmp_path, "A", TABLE.set_axis(ids, axis=1), LABELS.set_axis(ids).to_frame().assign(**about)
    )
    assert expected in " ".join(str(cs.read(tmp_path, case="tumor")).split())


CASES = {
    "gdc-clinical-repeated-rows/c": (8, 24),
    "humann-unmapped/plain": (8, 8),
    "lineage-spellings/c": (16, 12),
    "mothur-numotus/c": (8, 24),
    "numeric-id-spellings/partly": (12, 12),
    "psa-column/c": (8, 24),
    "qiime-barplot-metadata/c": (8, 12),
    "row-numbers-as-genes/c": (16, 10),
    "row-numbers-as-genes/filtered": (16, 24),
    "sentrix-sample-sheet/c": (8, 16),
    "somascan-adat/c": (8, 12),
    "taxa-taken-for-covariates/c": (8, 12),
}


@pytest.mark.parametrize("case", CASES)
def test_the_shared_cases_read_alike_once_their_decisions_are_written(shared, tmp_path, case):
    folder = shutil.copytree(shared / "cases" / case, tmp_path / "c", copy_function=shutil.copyfile)
    folder.chmod(0o700)
    survival = {"time": ["days_to_death", "days_to_last_follow_up"], "event": "vital_status"}
    cohorts = cs.read(folder, **survival if "gdc" in case else {"case": "tumor"})
    assert (sum(map(len, cohorts)), len(cohorts.genes)) == CASES[case]
    cohorts.save_decisions()
    assert StudyFolder(folder)().digest == cohorts().digest


def test_somascans_file_gives_the_samples_without_its_controls(tmp_path):
    def row(cells):
        return "\t".join(map(str, cells)) + "\n"

    values = (2**TABLE - 1).T
    above = {"SeqId": [f"{n}-1" for n in range(40)], "EntrezGeneSymbol": GENES}
    (tmp_path / "A.adat").write_text(
        "^HEADER\n!Version\t1.2\n^TABLE_BEGIN\n"
        + "".join(row(["", "", "", name, *cells]) for name, cells in above.items())
        + row(["SampleId", "SampleType", "NormScale_20", *[""] * 41])
        + "".join(row([sample, "Sample", 0.9, "", *own]) for sample, own in values.iterrows())
        + row(["170", "Buffer", 0.9, "", *[5] * 40])
    )
    LABELS.to_csv(tmp_path / "A.labels.csv")
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)


def test_a_wide_table_is_not_long_because_two_facts_cross(tmp_path):
    panel = TABLE[:3].T.assign(label=LABELS, sex=["f", "m"] * 6)
    panel.rename_axis("barcode").to_csv(tmp_path / "A.csv")
    assert_holds(read(tmp_path)["A"], TABLE[:3], LABELS)


def test_chromosomes_among_the_labels_numbers_make_no_table_long(tmp_path):
    about = pd.DataFrame({"chr": np.resize(["1", "2", "X"], 40), "strand": ["+", "-"] * 20}, GENES)
    save(
        tmp_path,
        "A",
        about.join(TABLE.add_suffix(".AVG_Beta")),
        LABELS.to_frame().assign(n=range(12)),
    )
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)


def test_ids_never_meet_through_a_bare_number(tmp_path):
    table = TABLE.set_axis([f"Lib_{n}" for n in range(1, 13)], axis=1)
    about = pd.DataFrame({"patient": range(12, 0, -1), "label": LABELS.to_numpy()})
    save(tmp_path, "A", table, about.set_index("patient"))
    with pytest.raises(UserError, match="none of its ids"):
        read(tmp_path)


def test_a_gene_with_an_odd_name_stays_if_another_study_has_it(tmp_path):
    genes = ["Leptin", *GENES]
    table, labels = cohort(0, genes=genes)
    save(tmp_path, "A", table.T, labels)
    with pytest.raises(UserError, match="`measured: 'Leptin'`"):
        read(tmp_path)
    save(tmp_path, "B", *cohort(1, genes=genes))
    assert_holds(read(tmp_path)["A"], table, labels)


def test_what_is_only_assumed_or_goes_with_another_column_is_not_fixed(tmp_path):
    about = pd.DataFrame({"t": AGES, "dead": 1 - AGES % 2, "CNSR": AGES % 2}, LABELS.index)
    save(tmp_path, "A", TABLE, about)
    written = cs.read(tmp_path, time="t", event="dead").save_decisions().read_text()
    assert "scale:" not in written and "patient_field:" not in written
    study = cs.read(tmp_path, time="t", event="CNSR", event_value=0)["A"]
    assert study.y["event"].tolist() == (AGES % 2 == 0).tolist()
