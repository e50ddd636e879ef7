import gzip

import anndata
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

from cohort_files import GENES, assert_holds, cohort, describe, notes, read, read_new, series_matrix
from crossstudy.harness import UserError, limits
from crossstudy.harness.formats.reading import read_table

TABLE, LABELS = cohort(0)
COUNTS = (2**TABLE).round().astype(int)
LOG_CPM = np.log2(1 + 1e6 * COUNTS / COUNTS.sum())


def described(column):
    table = TABLE.rename_axis("NAME").copy()
    table.insert(0, column, np.arange(len(table)))
    return table.to_csv(sep="\t")


WRITERS = {
    "A.csv.gz": TABLE.to_csv,
    "A.TSV": lambda path: TABLE.to_csv(path, sep="\t"),
    "A.csv": lambda path: TABLE.reset_index().to_csv(path),
    "A.tab": lambda path: TABLE.assign(gene=TABLE.index).to_csv(path, sep="\t", index=False),
    "A.xlsx": lambda path: TABLE.to_excel(path, startrow=2, startcol=1),
    "A.parquet": TABLE.to_parquet,
    "a.parquet": TABLE.T.reset_index().to_parquet,
    "A.Parquet": TABLE.assign(Length=900).to_parquet,
    "A.tsv": lambda path: TABLE.reset_index().iloc[:, [1, 0, *range(2, 13)]].to_csv(path, sep="|"),
    "A.gct": lambda path: path.write_text("#1.2\n40\t12\n" + described("Description")),
    "A.txt": lambda path: path.write_text(described("DESCRIPTION")),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_study(tmp_path, name):
    WRITERS[name](tmp_path / name)
    LABELS.to_csv(tmp_path / "A.labels.csv")
    assert_holds(read(tmp_path).studies[0], TABLE, LABELS)


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
def test_anndata_brings_its_labels(tmp_path, storage):
    samples = pd.DataFrame({"state": LABELS, "sex": ["f", "m"] * 6})
    data = anndata.AnnData(storage(TABLE.T.to_numpy()), samples, pd.DataFrame(index=GENES))
    data.write_h5ad(tmp_path / "A.h5ad")
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)


def test_a_parquet_files_unnamed_index_may_hold_entrez_ids(tmp_path):
    for ids in (pd.RangeIndex(7000, 7040), pd.Index(np.arange(40) * 7 + 100)):
        COUNTS.set_axis(ids).to_parquet(tmp_path / "A.parquet")
        LABELS.to_csv(tmp_path / "A.labels.csv")
        assert_holds(read(tmp_path)["A"], LOG_CPM.set_axis(ids.astype(str)), LABELS)


def test_gene_column_may_be_in_anndatas_var_or_a_gcts_description(tmp_path):
    genes = pd.DataFrame({"Description": GENES}, [f"p{number}" for number in range(40)])
    anndata.AnnData(TABLE.T.to_numpy(), LABELS.to_frame(), genes).write_h5ad(tmp_path / "A.h5ad")
    text = genes.join(TABLE, on="Description").rename_axis("Name").to_csv(sep="\t")
    (tmp_path / "B.gct").write_text("#1.2\n40\t12\n" + text)
    LABELS.to_csv(tmp_path / "B.labels.csv")
    describe(tmp_path, "gene_column: description")
    for study in read(tmp_path).studies:
        assert_holds(study, TABLE, LABELS)


@pytest.mark.parametrize("position", [0, 20, 40])
def test_a_row_of_text_describes_the_samples(tmp_path, position):
    rows = pd.concat([TABLE[:position], LABELS.rename("state").to_frame().T, TABLE[position:]])
    rows.to_csv(tmp_path / "A.csv")
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)


def test_a_row_of_classes_above_the_header_describes_the_samples(tmp_path):
    (tmp_path / "A.csv").write_text(",".join(["group", *LABELS]) + "\n" + TABLE.to_csv())
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)


def test_samples_in_rows_may_have_their_ids_in_any_column_or_none(tmp_path):
    wide = TABLE.T.reset_index()
    wide.insert(0, "label", LABELS.to_numpy())
    wide.to_csv(tmp_path / "A.csv")
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)
    wide.drop(columns="sample")[:9].to_csv(tmp_path / "A.csv", index=False)
    np.testing.assert_array_equal(read(tmp_path)["A"].X, TABLE.T[:9])


def test_a_series_matrix_may_repeat_a_key_omit_it_or_break_a_line(tmp_path):
    for first, second in (("tissue: colon", "tissue: {}"), ("colon", "{}")):
        text = series_matrix(TABLE, [[first, second.format(label)] for label in LABELS])
        broken = "!Sample_description" + '\t"one\ntwo"' * 12 + "\n!Sample_platform_id"
        (tmp_path / "GSE1.txt").write_text(text.replace("!Sample_platform_id", broken))
        assert_holds(read(tmp_path)["GSE1"], TABLE, LABELS)
        assert "No table for GPL1" in notes(read(tmp_path), "GSE1")


def test_a_series_matrix_may_name_its_samples_in_their_description(tmp_path):
    text = series_matrix(TABLE[:0].add_prefix("GSM"), [[f"state: {label}"] for label in LABELS])
    names = "\t".join(["!Sample_description", *TABLE]) + "\n!Sample_platform_id"
    (tmp_path / "A.labels.txt").write_text(text.replace("!Sample_platform_id", names))
    TABLE.to_csv(tmp_path / "A.csv")
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)


def test_geos_record_of_one_sample_is_read_and_a_family_refused(tmp_path):
    values = TABLE.assign(VALUE=TABLE["S01"], ABS_CALL="P")[["S02", "VALUE", "ABS_CALL"]]
    record = "^SAMPLE = GSM7\n!sample_table_begin\n{}!sample_table_end\n"
    (tmp_path / "one.txt").write_text(record.format(values.to_csv(sep="\t")))
    new = read_new(tmp_path / "one.txt")
    assert (new.samples, new.X[0].tolist()) == (["GSM7"], TABLE["S01"].tolist())
    (tmp_path / "two.txt").write_text((tmp_path / "one.txt").read_text() * 2)
    with pytest.raises(UserError, match="2 sample tables"):
        read_new(tmp_path / "two.txt")


def test_a_workbook_with_two_tables_needs_its_sheet_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "A.xlsx") as workbook:
        (TABLE + 1).to_excel(workbook, sheet_name="old")
        TABLE.to_excel(workbook, sheet_name="new")
    LABELS.to_excel(tmp_path / "A.labels.xlsx")
    with pytest.raises(UserError, match="Name the sheet"):
        read(tmp_path)
    (tmp_path / "studies.yaml").write_text("sheet: New")
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)


def test_cls_labels_go_by_position(tmp_path):
    TABLE.iloc[:, ::-1].to_csv(tmp_path / "A.csv")
    codes, names = pd.factorize(LABELS[::-1])
    head = f"12 2 1\n# {' '.join(names)}\n"
    (tmp_path / "A.cls").write_text(head + " ".join(map(str, codes)))
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)
    (tmp_path / "A.cls").write_text(head + " ".join(map(str, 1 - codes)))
    with pytest.raises(UserError, match="ambiguous"):
        read(tmp_path)


def test_featurecounts_annotations_are_not_samples(tmp_path):
    about = pd.DataFrame({"Chr": 1, "Start": 5, "End": 900, "Strand": "+", "Length": 895}, GENES)
    text = about.join(COUNTS).rename_axis("Geneid").to_csv(sep="\t")
    (tmp_path / "A.txt").write_text('# Program:featureCounts v2.0.1; Command:"a" "b"\n' + text)
    assert read_table(tmp_path / "A.txt").columns == list(TABLE)


def test_htseq_files_join_and_their_totals_are_not_genes(tmp_path):
    (tmp_path / "counts").mkdir()
    for sample, counts in COUNTS.items():
        totals = "__no_feature\t99999\n__ambiguous\t7\n"
        text = counts.to_csv(sep="\t", header=False) + totals
        (tmp_path / "counts" / f"{sample}.txt").write_text(text)
    (tmp_path / "counts/._S01.txt").write_bytes(b"\0\5\26\7")
    LABELS.to_csv(tmp_path / "A.labels.csv")
    (tmp_path / "studies.yaml").write_text("studies:\n  A:\n    file: counts/*.txt")
    assert_holds(read(tmp_path)["A"], LOG_CPM, LABELS)


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("GPL1.txt", "#ID = probe\nID\tGene Symbol\n"),
        ("GPL1.annot", "^Annotation\n!platform_table_begin\nID\tGene symbol\n"),
    ],
)
def test_a_series_matrix_is_read_by_key_and_its_probes_mapped(tmp_path, name, head):
    genes = [*GENES, "G00", "G01 /// G02", ""]
    table, labels = cohort(0, genes=genes)
    characteristics = [["sex: f", f"state: {label}"] for label in labels]
    del characteristics[3][0]
    probes = table.set_axis([f"{n}_at" for n in range(len(genes))])
    (tmp_path / "GSE1_series_matrix.txt").write_text(series_matrix(probes, characteristics))
    rows = "".join(f"{n}_at\t{gene}\n" for n, gene in enumerate(genes))
    (tmp_path / name).write_text(head + rows + "!platform_table_end\n")
    assert_holds(read(tmp_path)["GSE1"], table[:-2].groupby(level=0).mean(), labels)


def test_a_series_matrix_without_values_says_where_they_are_and_serves_as_labels(tmp_path):
    text = series_matrix(TABLE[:0], [[f"state: {label}"] for label in LABELS])
    (tmp_path / "GSE1_series_matrix.txt").write_text(text)
    with pytest.raises(UserError, match=r"holds no values.*supplementary"):
        read(tmp_path)
    COUNTS.to_csv(tmp_path / "raw.csv")
    manifest = "studies:\n  GSE1:\n    file: raw.csv\n    labels: GSE1_series_matrix.txt"
    (tmp_path / "studies.yaml").write_text(manifest)
    assert_holds(read(tmp_path)["GSE1"], LOG_CPM, LABELS)


@pytest.mark.parametrize("name", ["A.xlsx", "A.parquet", "A.h5ad", "A.csv.gz"])
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_text("gene,S1\nG1,1\n")
    with pytest.raises(UserError, match=name):
        read_table(tmp_path / name)


def test_sizes_past_the_limits_are_refused_before_they_are_allocated(tmp_path):
    (tmp_path / "A.gct").write_text("#1.2\n4000000\t4000000\n" + described("Description"))
    (tmp_path / "B.csv.gz").write_bytes(gzip.compress(b"a,1\n" * 2**20) * 10_000)
    with h5py.File(tmp_path / "C.h5ad", "w") as file:
        file.create_dataset("X", (10**6, 10**6), chunks=True, dtype="f4")
    for path in tmp_path.iterdir():
        with pytest.raises(UserError, match=r"limits are.*Keep only"):
            read_table(path)


def test_a_workbook_is_measured_unpacked(tmp_path, monkeypatch):
    TABLE.to_excel(tmp_path / "A.xlsx")
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 2 * (tmp_path / "A.xlsx").stat().st_size)
    with pytest.raises(UserError, match="unpacked workbook exceeds the limit"):
        read_table(tmp_path / "A.xlsx")


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("GSE55235_series_matrix.txt.gz", (22283, 30)),
        ("Leukemia_hgu95av2.trim.gct", (9020, 48)),
        ("featurecounts_gene_counts.txt", (3093, 6)),
        ("pbmc68k_reduced.h5ad", (700, 765)),
    ],
)
def test_untouched_public_files(shared, name, shape):
    assert read_table(shared / "data/formats" / name).values.shape == shape


def test_a_workbook_that_spans_too_many_cells_is_refused_before_they_are_read(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_CELLS", 10**6)
    workbook = openpyxl.Workbook()
    for row in range(1, 100):
        workbook.active.cell(row, 16_384, 1)
    workbook.save(tmp_path / "A.xlsx")
    with pytest.raises(UserError, match="16,384 columns, and the limit"):
        read_table(tmp_path / "A.xlsx")


def test_a_limit_on_the_address_space_is_named_with_the_file(tmp_path, monkeypatch):
    TABLE.to_csv(tmp_path / "A.csv")
    monkeypatch.setattr("resource.getrlimit", lambda _: (2**27, 2**27))
    with pytest.raises(UserError, match=r"A\.csv: .* may use 0\.12"):
        read_table(tmp_path / "A.csv")
