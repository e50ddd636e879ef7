"""Files that R wrote (see r_objects/make.R), read without R."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossstudy.harness import StudyFolder, UserError, limits
from crossstudy.harness.formats.r_objects import read_r_rows, read_r_table

FILES = Path(__file__).with_name("r_objects")
GENES, SAMPLES = ["G1", "G2", "G3", "G4", "G5"], ["S1", "S2", "S3", "S4", "S5", "S6"]
VALUES = np.add.outer(np.arange(1, 6), np.arange(1, 7) / 8)
VALUES[1, 2] = np.nan
COUNTS = np.add.outer(100 * np.arange(1, 6), np.arange(1, 7))
ABOUT_SAMPLES = {
    "status": ["tumor", "normal", "tumor", "normal", "", "tumor"],
    "months": ["1.5", "100000", "", "4", "5", "6"],
    "dead": ["TRUE", "FALSE", "", "TRUE", "TRUE", "FALSE"],
    "site": ["Zürich", "Genève", "", "a", "a", "a"],
}
ABOUT_GENES = {"symbol": ["TP53", "NA", "", "ESR1", "MYC"], "entrez": ["1", "2", "3", "4", "5"]}
CONTAINERS = ["eset.rda", "eset_version2.rds", "experiment.rds", "ranged.rds", "exons.rds"]
TABLES = ["matrix.rds", "ascii.rds", "sparse.rds", "frame.rds", "frame_with_ids.rds", "subset.rds"]


def content(name):
    return (FILES / name).read_bytes()


@pytest.mark.parametrize(
    "name", [*CONTAINERS, *TABLES, "workspace.RData", "dense.rds", "ids_in_a_field.rds"]
)
def test_every_kind_of_object_gives_the_same_table(name):
    table = read_r_table(content(name))
    assert (table.rows, table.columns) == (GENES, SAMPLES)
    np.testing.assert_array_equal(table.values, VALUES)


@pytest.mark.parametrize("name", CONTAINERS)
def test_containers_bring_their_sample_and_gene_tables(name):
    table = read_r_table(content(name))
    assert (table.column_fields, table.row_fields) == (ABOUT_SAMPLES, ABOUT_GENES)
    assert table.samples_in == "columns"


def test_objects_beside_a_matrix_describe_it_and_none_is_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = read_r_table(content("workspace.RData"))
    assert table.column_fields == ABOUT_SAMPLES | {"group": list("ababab")}
    assert table.row_fields == ABOUT_GENES
    assert any("'group' has no names" in note for note in table.notes)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "names", "choice", "expected"),
    [
        ("two_assays.rds", "'counts', 'logs'", "counts", COUNTS),
        ("two_assays.rds", "'counts', 'logs'", "Logs", VALUES),
        ("list.rda", r"'cohorts\$first', 'cohorts\$second\$values'", "cohorts$first", VALUES),
        ("list.rda", r"'cohorts\$first', 'cohorts\$second\$values'", "second", COUNTS),
    ],
)
def test_several_tables_need_a_choice(name, names, choice, expected):
    with pytest.raises(UserError, match=f"{names} all hold .*object: "):
        read_r_table(content(name))
    with pytest.raises(UserError, match="Unknown object 'other'"):
        read_r_table(content(name), "other")
    np.testing.assert_array_equal(read_r_table(content(name), choice).values, expected)


def test_a_file_may_serve_as_labels_or_as_gene_annotation():
    for name in ("samples.rds", "eset.rda"):
        header, first, *_ = read_r_rows(content(name), "samples")
        assert (header[1:], first) == ([*ABOUT_SAMPLES], ["S1", "tumor", "1.5", "TRUE", "Zürich"])
    assert read_r_rows(content("eset.rda"), "genes")[4] == ["G4", "ESR1", "4"]
    with pytest.raises(UserError, match="holds 'shuffled', 'about_genes'"):
        read_r_rows(content("workspace.RData"), "samples")


def test_geoquerys_expression_set_names_its_platform():
    assert read_r_table(content("geoquery.rds")).platform == "GPL96"


def test_a_matrix_without_names_is_refused():
    with pytest.raises(UserError, match="no rownames"):
        read_r_table(content("unnamed.rds"))


def test_limits_hold_inside_compressed_files(monkeypatch):
    with pytest.raises(UserError, match="limit of 10,000,000"):
        read_r_table(content("long_sequence.rds"))
    start = b"X\n" + struct.pack(">3i", 2, 0x40000, 0x20300)
    with pytest.raises(UserError, match="limit of 10,000,000"):
        read_r_table(gzip.compress(start + struct.pack(">2i", 16, 2**30)))  # that many texts
    with pytest.raises(UserError, match="not what R"):
        read_r_table(gzip.compress(b"RDX2\n" + gzip.compress(start)))
    monkeypatch.setattr(limits, "MAX_R_BYTES", 2**20)
    with pytest.raises(UserError, match="limit of 1 MiB"):
        read_r_table(gzip.compress(start + bytes(2**21)))


@given(st.sampled_from([*CONTAINERS, *TABLES]), st.floats(0, 0.99))
def test_a_file_cut_short_is_never_read(name, share):
    whole = content(name)
    with pytest.raises(UserError, match=r"cut short|not what R"):
        read_r_table(whole[: int(share * len(whole))])


def test_an_experiment_that_another_version_of_r_saved(shared):
    table = read_r_table((shared / "data/formats/TB_indian.rda").read_bytes(), "counts")
    assert sorted(table.column_fields["label"]) == ["0"] * 25 + ["1"] * 19


def test_r_files_are_studies_labels_and_platforms(tmp_path):
    copies = {
        "a.rda": "eset.rda",
        "b.RDS": "matrix.rds",
        "b.labels.rds": "samples.rds",
        "c.RData": "workspace.RData",
        "two.rds": "two_assays.rds",
    }
    for name, source in copies.items():
        (tmp_path / name).write_bytes(content(source))
    (tmp_path / "d.rds.gz").write_bytes(gzip.compress(content("ranged.rds")))
    (tmp_path / "genes.rda").write_bytes(content("eset.rda"))
    (tmp_path / "studies.yaml").write_text(
        "gene_column: symbol\nstudies: {b: {platform: genes.rda}, "
        "two: {object: logs, platform: genes.rda}}"
    )
    collection = StudyFolder(tmp_path, "tumor", "normal")()
    assert [study.name for study in collection.studies] == ["a", "b", "c", "d", "two"]
    assert list(collection.genes) == ["ESR1", "MYC", "TP53"]
    for study in collection.studies:
        assert list(study.y) == [1, 0, 1, 0, 1]
        np.testing.assert_array_equal(study.X, VALUES[[3, 4, 0]][:, [0, 1, 2, 3, 5]].T)


def test_a_real_expression_set_equals_its_csv(shared, tmp_path):
    (tmp_path / "r.rda").write_bytes((shared / "data/formats/GSE89_eset.rda").read_bytes())
    (saved,) = StudyFolder(tmp_path, "invasive", "superficial")().studies
    for path in (shared / "data/bladder_invasive").glob("GSE89.*"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    (text,) = StudyFolder(tmp_path, "invasive", "superficial")().studies  # the other is its copy
    assert text.name == "GSE89"
    saved = saved.with_genes(text.genes)
    assert len(text.genes) > 5000 and list(text.y) == list(saved.y)
    np.testing.assert_allclose(saved.X, text.X, atol=0.006)


def test_round_ids_64_bit_integers_native_text_and_a_packages_environment():
    table = read_r_table(content("odd.rda"))
    assert (table.rows, table.values.tolist()) == (["100000", "7157"], [[1.5, 3], [2.5, 4]])
    assert table.row_fields["site"] == ["Zürich"] * 2
