"""Files as quantifiers, instruments and portals write them."""

import numpy as np
import pandas as pd
import pytest

from cohort_files import GENES, assert_holds, cohort, describe, notes, read, read_new
from crossstudy.harness import StudyFolder, UserError

TABLE, LABELS = cohort(0)
TPM = 2**TABLE - 1
COUNTS = (2 ** cohort(1)[0]).round().astype(int)
LOG_CPM = np.log2(1 + 1e6 * COUNTS / COUNTS.sum())
SUMMARY = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]


def tabs(columns, **options):
    return pd.DataFrame(columns).to_csv(sep="\t", index=False, **options)


def salmon(tpm, counts):
    return tabs(
        {"Name": GENES, "Length": 9, "EffectiveLength": 7.5, "TPM": tpm, "NumReads": counts}
    )


def kallisto(tpm, counts):
    return tabs(
        {"target_id": GENES, "length": 9, "eff_length": 7, "est_counts": counts, "tpm": tpm}
    )


def rsem(tpm, counts):
    about = {"gene_id": GENES, "transcript_id(s)": "t1,t2", "length": 9, "effective_length": 7}
    return tabs(about | {"expected_count": counts, "TPM": tpm, "FPKM": tpm[::-1].to_numpy()})


def gdc(tpm, counts):
    about = {"gene_id": GENES, "gene_name": "A", "gene_type": "lncRNA", "unstranded": counts}
    strands = {"stranded_first": 1, "stranded_second": 2, "tpm_unstranded": tpm}
    header, body = tabs(about | strands | {"fpkm_unstranded": 0.5}).split("\n", 1)
    summary = "".join(f"{name}\t\t\t500\t600\t700\t\t\n" for name in SUMMARY)
    return f"# gene-model: GENCODE v36\n{header}\n{summary}{body}"


def star(tpm, counts):
    summary = "".join(f"{name}\t9000\t9000\t9000\n" for name in SUMMARY)
    return summary + tabs({"id": GENES, "both": counts, "first": 1, "second": 2}, header=False)


def htseq(tpm, counts):
    return tabs({"id": GENES, "name": "x", "n": counts}, header=False) + "__no_feature\t\t900\n"


def bare(tpm, counts):
    return counts.to_csv(sep="\t", header=False)


@pytest.mark.parametrize(
    ("write", "pattern", "expected", "counts_column"),
    [
        (salmon, "{}/quant.sf", TABLE, "NumReads"),
        (kallisto, "{}/abundance.tsv", TABLE, "est_counts"),
        (rsem, "{}.genes.results", TABLE, "expected_count"),
        (gdc, "{}.rna_seq.augmented_star_gene_counts.tsv", TABLE, "unstranded"),
        (star, "{}ReadsPerGene.out.tab", LOG_CPM, "unstranded"),
        (htseq, "{}.htseq.counts", LOG_CPM, None),
        (bare, "{}_counts.txt", LOG_CPM, None),
    ],
)
def test_files_of_one_sample_join_or_are_one_patient(
    tmp_path, write, pattern, expected, counts_column
):
    for sample in TABLE:
        path = tmp_path / "raw" / pattern.format(sample)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(write(TPM[sample], COUNTS[sample]))
    LABELS.to_csv(tmp_path / "A.labels.csv")
    describe(tmp_path, f"studies:\n  A:\n    file: raw/{pattern.format('*')}")
    collection = read(tmp_path)
    assert_holds(collection["A"], expected, LABELS)
    assert len(collection.preparation["A"].sha256) == 13
    new = read_new(path)
    assert new.samples == ["S12"]
    np.testing.assert_allclose(new.X[0], expected["S12"])
    np.testing.assert_allclose(read_new(path, column=counts_column).X[0], LOG_CPM["S12"])


def test_an_unknown_column_lists_the_measures_and_mixed_tools_do_not_join(tmp_path):
    (tmp_path / "S01.txt").write_text(salmon(TPM["S01"], COUNTS["S01"]))
    assert "Salmon's column 'TPM'" in read_new(tmp_path / "S01.txt").notes[0]
    with pytest.raises(UserError, match="Choose from 'NumReads', 'TPM'"):
        read_new(tmp_path / "S01.txt", column="FPKM2")
    (tmp_path / "S02.txt").write_text(star(TPM["S02"], COUNTS["S02"]))
    with pytest.raises(UserError, match="different measures"):
        read_new(tmp_path / "S*.txt")


def test_labels_may_go_by_the_names_of_the_files(tmp_path):
    (tmp_path / "raw").mkdir()
    for number, sample in enumerate(TABLE):
        (tmp_path / f"raw/{number:02}f.tsv").write_text(gdc(TPM[sample], COUNTS[sample]))
    sheet = {"File Name": [f"{number:02}f.tsv" for number in range(12)], "Sample Type": LABELS}
    (tmp_path / "A.labels.tsv").write_text(tabs(sheet))
    describe(tmp_path, "studies:\n  A:\n    file: raw/*")
    assert read(tmp_path)["A"].y.tolist() == (LABELS == "tumor").tolist()


def interleaved(first, second):
    columns = [
        column for pair in zip(first.items(), second.items(), strict=True) for column in pair
    ]
    return pd.concat([cells.rename(name) for name, cells in columns], axis=1)


P_VALUES = (TABLE / 20).astype(object).mask(TABLE > 9, "<1E-16")
POSITIONS = pd.DataFrame({"chr": np.resize(["1", "2", "X"], 40), "start": 5, "end": 900}, GENES)
MERGED = {
    "STAR's summary": (pd.concat([COUNTS[:4].set_axis(SUMMARY) * 99, COUNTS]), LOG_CPM),
    "Illumina": (
        interleaved(TPM.add_suffix(".AVG_Signal"), TABLE.add_suffix(".BEAD_STDERR")),
        TABLE,
    ),
    "detection": (interleaved(TPM, P_VALUES.set_axis(["Detection Pval"] * 12, axis=1)), TABLE),
    "p-values": (interleaved(TABLE, P_VALUES.add_suffix("_pval")), TABLE),
    "two measures": (interleaved(COUNTS.add_suffix("_count"), TPM.add_suffix("_fpkm")), TABLE),
    "positions": (POSITIONS.join(TABLE), TABLE),
    "positions first": (POSITIONS.join(TABLE).reset_index(names="name").set_index("chr"), TABLE),
    "MetaPhlAn": (TABLE.assign(NCBI_tax_id=np.resize(["2", "2|11"], 40)), TABLE),
    "featureCounts": (
        POSITIONS.assign(Strand="+", Length=9)
        .join(COUNTS.rename(columns="bam/{}.bam".format))
        .rename_axis("Geneid"),
        LOG_CPM,
    ),
    "NanoString": (
        pd.concat([COUNTS, COUNTS[:2].set_axis(["POS_A", "NEG_A"])])
        .reset_index(names="Name")
        .set_axis(pd.Index(["Endogenous"] * 40 + ["Positive", "Negative"], name="Code.Class")),
        LOG_CPM,
    ),
    "MaxQuant": (
        pd.concat([COUNTS.add_prefix("Intensity "), TPM.add_prefix("LFQ intensity ")], axis=1)
        .reindex([*GENES, "REV__1"], fill_value=7)
        .assign(**{"Peptide counts (all)": "4;3", "Score": 1.5, "Reverse": [""] * 40 + ["+"]})
        .rename_axis("Protein IDs"),
        TABLE,
    ),
}


@pytest.mark.parametrize("layout", MERGED)
def test_what_tools_write_beside_the_values_is_no_sample_and_no_gene(tmp_path, layout):
    table, expected = MERGED[layout]
    table.to_csv(tmp_path / "A.txt", sep="\t")
    LABELS.to_csv(tmp_path / "A.labels.csv")
    assert_holds(read(tmp_path)["A"], expected, LABELS)
    new = read_new(tmp_path / "A.txt")
    assert (new.samples, new.whole.genes) == (list(TABLE), GENES)
    np.testing.assert_allclose(new.X, expected.T)


def test_the_labels_choose_the_measure_and_other_columns_may_hold_anything(tmp_path):
    table = MERGED["MaxQuant"][0].assign(Peptides=["4;3", *range(40)])
    table.to_csv(tmp_path / "A.txt", sep="\t")
    LABELS.add_prefix("Intensity ").to_csv(tmp_path / "A.labels.csv")
    assert_holds(read(tmp_path)["A"], np.log2(1 + COUNTS), LABELS)
    TABLE.assign(remark=["4;3", *range(39)]).to_csv(tmp_path / "A.txt", sep="\t")
    LABELS.to_csv(tmp_path / "A.labels.csv")
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)
    assert read_new(tmp_path / "A.txt").samples == list(TABLE)
    with pytest.raises(UserError, match="'4;3' in row 'G00', column 'remark'"):
        read_new(tmp_path / "A.txt", annotation=[])


def save_as_cbioportal(folder):
    def clinical(columns):
        above = ("Some words", "More words", "STRING", "1")
        return "".join("#" + "\t".join([line] * len(columns)) + "\n" for line in above) + tabs(
            columns
        )

    folder.mkdir()
    about = {"Hugo_Symbol": GENES, "Entrez_Gene_Id": range(7000, 7040)}
    (folder / "data_mrna_seq_v2_rsem.txt").write_text(tabs(about | dict(TPM)))
    (folder / "data_mrna_seq_v2_rsem_zscores_ref_all_samples.txt").write_text("not read")
    (folder / "meta_study.txt").write_text("type_of_cancer: brca")
    patients = [f"P{number // 2}" for number in range(12)]
    samples = {"PATIENT_ID": patients, "SAMPLE_ID": TABLE.columns, "TISSUE": LABELS.to_numpy()}
    (folder / "data_clinical_sample.txt").write_text(clinical(samples))
    status = ["1:DECEASED", "0:LIVING"] * 3
    people = {"PATIENT_ID": patients[::-2], "OS_MONTHS": range(5, -1, -1), "OS_STATUS": status}
    (folder / "data_clinical_patient.txt").write_text(clinical(people))


@pytest.mark.parametrize("place", [".", "brca"])
def test_a_cbioportal_folder_works_as_downloaded(tmp_path, place):
    save_as_cbioportal(tmp_path / "brca")
    collection = read(tmp_path / place)
    assert_holds(collection["brca"], TABLE, LABELS)
    assert "No values" not in notes(collection, "brca")
    study = StudyFolder(tmp_path / place, time="OS_MONTHS", event="OS_STATUS")()["brca"]
    assert study.y.tolist() == [(n // 2 % 2 == 1, n // 2) for n in range(12)]
    assert study.patients.tolist() == [n // 2 for n in range(12)]


def test_of_two_tables_from_cbioportal_one_must_be_named(tmp_path):
    save_as_cbioportal(tmp_path / "brca")
    (tmp_path / "brca/data_mrna_agilent_microarray.txt").write_text("not read")
    with pytest.raises(UserError, match="2 tables of expression"):
        read(tmp_path)
    describe(tmp_path, "studies:\n  A:\n    file: brca/data_mrna_seq_v2_rsem.txt")
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)
