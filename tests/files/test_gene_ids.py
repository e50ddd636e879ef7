"""Genes meet, whatever each file calls them."""

import numpy as np
import pandas as pd
import pytest

from cohort_files import GENES, assert_holds, cohort, describe, notes, read, read_new, save
from crossstudy.harness import StudyFolder, UserError
from crossstudy.harness.cohorts.genes.gene_table import GeneTable

TABLE, LABELS = cohort(0)
ENTREZ = [str(7000 + 3 * number) for number in range(40)]
ENSEMBL = [f"ENSG{number:011}" for number in range(40)]
FORMER = [f"OLD{number}" for number in range(40)]
PROBES = [f"{number}_at" for number in range(40)]
KINDS = {
    "symbols": GENES,
    "entrez": ENTREZ,
    "ensembl": [f"{gene}.{number % 3 + 1}" for number, gene in enumerate(ENSEMBL)],
    "former": FORMER,
}
GENE_TABLES = {
    "Homo_sapiens.gene_info.gz": {
        "#tax_id": 9606,
        "GeneID": ENTREZ,
        "Symbol": GENES,
        "Synonyms": [f"{name}|SHARED" for name in FORMER],
        "dbXrefs": [f"MIM:1|Ensembl:{gene}" for gene in ENSEMBL],
    },
    "hgnc_complete_set.txt": {
        "symbol": GENES,
        "alias_symbol": [*FORMER[1:], "SHARED"],  # a former symbol comes before an alias
        "prev_symbol": FORMER,
        "entrez_id": ENTREZ,
        "ensembl_gene_id": ENSEMBL,
    },
}


def save_gene_table(folder, name="Homo_sapiens.gene_info.gz", **changes):
    pd.DataFrame(GENE_TABLES[name] | changes).to_csv(folder / name, sep="\t", index=False)
    return folder / name


@pytest.mark.parametrize("name", GENE_TABLES)
def test_with_a_gene_table_all_kinds_of_id_meet(tmp_path, name):
    studies = {kind: cohort(seed, genes=list(TABLE.index)) for seed, kind in enumerate(KINDS)}
    for kind, (table, labels) in studies.items():
        save(tmp_path, kind, table.set_axis(KINDS[kind]), labels)
    with pytest.raises(UserError, match="put a gene table in the folder"):
        read(tmp_path)
    save_gene_table(tmp_path, name)
    collection = read(tmp_path)
    assert name in collection.preparation["entrez"].sha256
    for kind, (table, labels) in studies.items():
        assert_holds(collection[kind], table, labels)
        for signature in KINDS.values():
            new = read_new(tmp_path / f"{kind}.csv", signature[5:1:-1])
            np.testing.assert_array_equal(new.X, table.T.iloc[:, 5:1:-1])


def test_no_alias_is_guessed(tmp_path):
    synonyms = ["G01|SHARED", "SHARED", "A|B", "C", *FORMER[4:]]
    table = GeneTable.read(save_gene_table(tmp_path, Synonyms=synonyms))
    ids = ["G01", "SHARED", "A", "B", "C", "G03", "old9", "7000", "NEW"]
    genes, said = table.translate(ids)
    assert genes == ["G01", "SHARED", "A", "B", "C", "G03", "G09", "7000", "NEW"]
    assert "4 ids that could be several genes" in said[1]
    assert "2 ids that Homo_sapiens.gene_info.gz does not know" in said[2]


def test_numbers_of_rows_or_probes_are_not_entrez_ids(tmp_path):
    numbers = [str(number) for number in range(1, 41)]
    table = GeneTable.read(save_gene_table(tmp_path, GeneID=numbers))
    assert table.translate(numbers)[0] == numbers
    assert table.translate(numbers[5::2], are_probes=True)[0] == numbers[5::2]
    assert table.translate(numbers[5::2])[0] == GENES[5::2]


@pytest.mark.parametrize(
    ("ids", "versions"),
    [(ENSEMBL, [".4", ".12", ""]), ([f"cg{n:08}" for n in range(40)], ["_TC21", "_BO11"])],
)
def test_versions_never_matter(tmp_path, ids, versions):
    versioned = [name + version for name, version in zip(ids, np.resize(versions, 40), strict=True)]
    save(tmp_path, "A", TABLE.set_axis(versioned), LABELS)
    save(tmp_path, "B", TABLE.set_axis(ids), LABELS)
    assert_holds(read(tmp_path)["A"], TABLE.set_axis(ids), LABELS)
    np.testing.assert_array_equal(read_new(tmp_path / "B.csv", versioned).X, TABLE.T)


@pytest.mark.parametrize(
    "other",
    [
        TABLE.assign(biotype="coding", name=GENES).set_axis(ENSEMBL),
        TABLE.set_axis([f"{a}|{b}" for a, b in zip(ENTREZ, GENES, strict=True)]),
    ],
)
def test_the_ids_are_where_the_other_studies_or_the_signature_have_them(tmp_path, other):
    save(tmp_path, "A", other, LABELS)
    save(tmp_path, "B", TABLE, LABELS)
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)
    np.testing.assert_array_equal(read_new(tmp_path / "A.csv", GENES[:2]).X, TABLE.T[GENES[:2]])


def test_names_that_r_changed_meet_their_originals(tmp_path):
    save(tmp_path, "A", TABLE.rename({"G00": "HLA.A"}), LABELS)
    save(tmp_path, "B", TABLE.rename({"G00": "HLA-A"}), LABELS)
    assert "HLA-A" in read(tmp_path).genes


def test_each_study_says_which_genes_it_loses(tmp_path):
    for name, table in {"A": TABLE, "B": TABLE, "C": TABLE.rename({"G03": "SEPT6"})}.items():
        save(tmp_path, name, table, LABELS)
    said = notes(read(tmp_path), "C")
    assert (
        "Loses 1 gene that another study lacks: 'SEPT6'. Only this study lacks 1 gene: 'G03'"
        in said
    )


def test_rows_of_no_gene_or_several_are_dropped_from_any_column(tmp_path):
    table, labels = cohort(0, genes=[*GENES, "NA", "NA", "---", "X /// Y"])
    save(tmp_path, "A", table, labels)
    assert_holds(read(tmp_path)["A"], table.loc[GENES], labels)
    save(tmp_path, "A", table.reset_index().rename("p{}".format), labels)
    describe(tmp_path, "gene_column: gene")
    assert_holds(read(tmp_path)["A"], table.loc[GENES], labels)


MAP = pd.DataFrame({"probe": PROBES, "symbol": GENES})
PLATFORMS = {
    "no header": MAP.to_csv(index=False, header=False),
    "symbols first": MAP.iloc[:, ::-1].to_csv(index=False),
    "R's row numbers": MAP.rename(lambda row: row + 1).to_csv(),
    "R's short header": MAP.rename(lambda row: row + 1).to_csv(sep=" ", index_label=False),
    "any two names": MAP.set_axis(["tx", "locus"], axis=1).to_csv(index=False),
    "a probe on two lines": MAP.to_csv(index=False) + "x,G00\nx,G01\n0_at,G00\n",
    "gene_assignment": "ID\tgene_assignment\nx\ta // G00 // b /// c // G01 // d\n"
    + "".join(f"{p}\tNM_1 // {g} // a /// ENST1 // {g} // b\n" for p, g in MAP.to_numpy()),
    "a family of samples": "^PLATFORM = GPL1\n!platform_table_begin\n"
    + MAP.to_csv(sep="\t", index=False)
    + "!platform_table_end\n^SAMPLE = GSM1\n!sample_table_begin\n0_at\t5.5\nx\t1.5\n",
}


@pytest.mark.parametrize("layout", PLATFORMS)
def test_a_platform_table_as_people_have_it(tmp_path, layout):
    table = pd.concat([TABLE.set_axis(PROBES), TABLE[-1:].set_axis(["x"])])
    save(tmp_path, "A", table, LABELS)
    (tmp_path / "map.txt").write_text(PLATFORMS[layout])
    describe(tmp_path, "platform: map.txt")
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)
    table.T.to_csv(tmp_path / "A.csv")
    np.testing.assert_array_equal(read_new(tmp_path / "A.csv", platform="map.txt").X, TABLE.T)


def test_row_numbers_in_a_map_are_not_taken_for_numbered_probes(tmp_path):
    save(tmp_path, "A", TABLE.set_axis(range(40, 0, -1)), LABELS)
    MAP.assign(probe=range(40, 0, -1)).rename(lambda row: row + 1).to_csv(tmp_path / "map.csv")
    describe(tmp_path, "platform: map.csv")
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)


def test_a_folder_read_against_a_signature_has_its_genes_and_predicts_values(tmp_path):
    save(tmp_path / "data", "A", TABLE.set_axis(ENTREZ).drop(ENTREZ[3]), LABELS)
    save(tmp_path / "data", "B", 2 ** TABLE.set_axis(FORMER), LABELS)
    gene_table = save_gene_table(tmp_path)
    collection = StudyFolder(tmp_path / "data", "tumor").against(GENES[:5], [tmp_path])
    assert collection.preparation["A"].absent_genes == ["G03"]
    for study in collection.studies:
        new = read_new(tmp_path / f"data/{study.name}.csv", GENES[:5], gene_table=str(gene_table))
        np.testing.assert_array_equal(study.X, new.X)
        assert np.isnan(study.X).any(axis=0).tolist() == [g in new.absent for g in GENES[:5]]


def test_ncbis_own_table(shared):
    table = GeneTable.read(shared / "data/formats/Homo_sapiens.gene_info.gz")
    ids = ["SEPT6", "H3F3A", "TMEM173", "ENSG00000141510", "MT-ND1", "c1orf112"]
    assert table.translate(ids)[0] == ["SEPTIN6", "H3-3A", "STING1", "TP53", "MT-ND1", "C1orf112"]
    assert table.translate(["2099", "4535"])[0] == ["ESR1", "MT-ND1"]
