"""`crossstudy fetch`, against a server on loopback."""

import gzip
import hashlib
import re
from pathlib import Path

import numpy as np
import pytest
import yaml

from crossstudy.api import catalogue
from crossstudy.cli.main import main
from crossstudy.harness import StudyFolder
from mirror import GEO_PAGES, NCBI_FILES, serving

GENES = ["TP53", "ESR1", "MYC", "EGFR"]
ENTREZ = ["7157", "2099", "4609", "1956"]
PROBES = ["1_at", "2_at", "3_at", "4_at"]
MATRIX = f"{NCBI_FILES}/geo/series/GSE1nnn/GSE1001/matrix/GSE1001_series_matrix.txt.gz"
ANNOTATION = f"{NCBI_FILES}/geo/platforms/GPLnnn/GPL96/annot/GPL96.annot.gz"
GENE_TABLE = f"{NCBI_FILES}/gene/DATA/GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz"
CAPTCHA = b"<html><title>Checking your browser</title></html>"
SUBMITTED = f"{GEO_PAGES}/query/acc.cgi?targ=self&acc=GPL96&form=text&view=full"


def lines(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()


def samples(first):
    return [f"GSM{first + n}" for n in range(6)]


def values(ids, first):
    numbers = np.random.default_rng(first).integers(200, 9000, (len(ids), 6))
    return [[name, *row] for name, row in zip(ids, numbers, strict=True)]


def series_matrix(
    ids=PROBES, platform="GPL96", first=1, title="A title", control="healthy", parts=()
):
    content = lines(
        ["!Series_title", f'"{title}"'],
        *(["!Series_relation", f'"SuperSeries of: {part}"'] for part in parts),
        ["!Sample_geo_accession", *samples(first)],
        ["!Sample_characteristics_ch1", *['"state: ill"', f'"state: {control}"'] * 3],
        ["!Sample_taxid_ch1", *['"9606"'] * 6],
        ["!Sample_platform_id", *[f'"{platform}"'] * 6],
        ["!series_matrix_table_begin"],
        ["ID_REF", *samples(first)],
        *values(ids, first),
        ["!series_matrix_table_end"],
    )
    return gzip.compress(content)


def platform_table(column="Gene symbol", genes=GENES):
    rows = [["ID", column], *zip(PROBES, genes, strict=True)]
    return lines(["^PLATFORM = GPL96"], ["!platform_table_begin"], *rows, ["!platform_table_end"])


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)
    with serving() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        gene_table = lines(
            ["#tax_id", "GeneID", "Symbol", "LocusTag", "Synonyms", "dbXrefs"],
            *([9606, *ids, "-", "-", "-"] for ids in zip(ENTREZ, GENES, strict=True)),
        )
        server.answers |= {
            MATRIX: series_matrix(),
            ANNOTATION: gzip.compress(platform_table()),
            GENE_TABLE: gzip.compress(gene_table),
        }
        yield server


@pytest.fixture
def fetch(server, capsys):
    def command(words, status=0):
        with pytest.raises(SystemExit) as stop:
            main(["fetch", *words.split()])
        printed = "".join(capsys.readouterr())
        assert stop.value.code == status, printed
        return printed

    return command


def names(folder="geo"):
    return sorted(path.name for path in Path(folder).glob("[!.]*"))


def read(folder="geo"):
    collection = StudyFolder(folder, "ill", "healthy")()
    assert sorted(collection.genes) == sorted(GENES)
    return {study.name: len(study) for study in collection.studies}


def test_a_series_comes_with_its_platform_and_a_manifest_that_shows_the_labels(fetch, server):
    fetch("gse1001 --out F")
    assert names("F") == ["GPL96.annot.gz", "GSE1001_series_matrix.txt.gz", "studies.yaml"]
    assert "'healthy' (3), 'ill' (3)" in Path("F/studies.yaml").read_text()
    assert read("F") == {"GSE1001": 6}
    assert len({path.stat().st_mode for path in Path("F").iterdir()}) == 1
    fetch("GSE1001 --out F")
    assert server.asked == [MATRIX, ANNOTATION]


def test_each_platform_of_a_series_is_a_study(fetch, server):
    folder = f"{NCBI_FILES}/geo/series/GSEnnn/GSE7/matrix/"
    files = [f"GSE7-{platform}_series_matrix.txt.gz" for platform in ("GPL96", "GPL10558")]
    links = [*files, "../GSE7-GPL1/../../x_series_matrix.txt.gz", "GSE77_series_matrix.txt.gz"]
    server.answers |= {
        folder: "".join(f'<a href="{link}">{link}</a>' for link in links).encode(),
        folder + files[0]: series_matrix(),
        folder + files[1]: series_matrix(platform="GPL10558", first=11),
        SUBMITTED.replace("GPL96", "GPL10558"): platform_table("ILMN_Gene"),
    }
    fetch("GSE7")
    assert read() == {"GSE7-GPL10558": 6, "GSE7-GPL96": 6}


def test_a_platform_without_symbols_brings_the_gene_table(fetch, server):
    server.answers |= {ANNOTATION: 404, SUBMITTED: platform_table("ENTREZ_GENE_ID", ENTREZ)}
    fetch("GSE1001")
    assert read() == {"GSE1001": 6}


def test_rna_seq_takes_ncbis_counts_for_all_its_sequencers(fetch, server):
    folder = f"{NCBI_FILES}/geo/series/GSE123nnn/GSE123456/matrix/"
    files = [f"GSE123456-{platform}_series_matrix.txt.gz" for platform in ("GPL1", "GPL2")]
    name = "GSE123456_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    link = f"download/?type=rnaseq_counts&acc=GSE123456&format=file&file={name}"
    counts = [[*a, *b[1:]] for a, b in zip(values(ENTREZ, 21), values(ENTREZ, 31), strict=True)]
    server.answers |= {
        folder: " ".join(files).encode(),
        folder + files[0]: series_matrix([], "GPL1", first=21),
        folder + files[1]: series_matrix([], "GPL2", first=31),
        f"{GEO_PAGES}/download/?acc=GSE123456": CAPTCHA,
        f"{GEO_PAGES}/{link}": gzip.compress(
            lines(["GeneID", *samples(21), *samples(31)], *counts)
        ),
    }
    fetch("GSE123456 GSE1001")
    assert read() == {"GSE1001": 6, "GSE123456": 12}


def test_series_that_cannot_be_had_are_named_and_the_rest_is_usable(fetch, server):
    server.answers[MATRIX.replace("1001", "1002")] = series_matrix([], first=11)
    printed = fetch("GSE1003 GSE1002 GSE1001", status=2)
    assert "no series matrix for GSE1003" in printed
    assert "GSE1002 has labels but no values" in printed
    assert read() == {"GSE1001": 6}


def test_an_edited_manifest_is_kept_and_an_unedited_one_grows(fetch, server):
    for number in (1002, 1003):
        server.answers[MATRIX.replace("1001", str(number))] = series_matrix(first=number)
    fetch("GSE1001")
    fetch("GSE1002")
    manifest = Path("geo/studies.yaml")
    assert list(yaml.safe_load(manifest.read_text())["studies"]) == ["GSE1001", "GSE1002"]
    manifest.write_text(edited := manifest.read_text().replace("\ncase:", "\ncase: ill"))
    assert "studies.fetched.yaml" not in fetch("GSE1002")
    assert "studies.fetched.yaml" in fetch("GSE1003")
    assert manifest.read_text() == edited
    assert "GSE1003:" in Path("geo/studies.fetched.yaml").read_text()


def test_submitters_text_stays_a_comment(fetch, server):
    server.answers[MATRIX] = series_matrix(title="a\u2028scale: log\x85x: \x1b[2J", control="b: #")
    fetch("GSE1001")
    assert yaml.safe_load(Path("geo/studies.yaml").read_text()) == {
        "case": None,
        "control": None,
        "studies": {"GSE1001": {"file": "GSE1001_series_matrix.txt.gz"}},
    }


def test_a_page_that_is_no_data_is_never_taken_for_an_answer(fetch, server):
    name = "GSE1001_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    counts = f"{GEO_PAGES}/download/?type=rnaseq_counts&acc=GSE1001&format=file&file={name}"
    listing = f"{NCBI_FILES}/geo/series/GSEnnn/GSE7/matrix/"
    server.answers |= {MATRIX: series_matrix([]), counts: CAPTCHA, listing: CAPTCHA}
    printed = fetch("GSE1001 GSE7", status=2)
    assert "not a whole gzip" in printed and "no list of files" in printed
    assert "no count table" not in printed and "no series matrix" not in printed


def test_the_parts_of_a_superseries_become_the_studies(fetch, server):
    server.answers |= {
        MATRIX.replace("1001", "1002"): series_matrix(first=11),
        MATRIX.replace("1001", "1003"): series_matrix(parts=["GSE1001", "GSE1002", "GSE1003"]),
    }
    assert "SuperSeries of GSE1001, GSE1002" in fetch("GSE1003")
    assert read() == {"GSE1001": 6, "GSE1002": 6}


def test_a_busy_server_is_given_the_time_that_it_asks_for(fetch, server, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    server.answers[MATRIX] = {"status": 429, "Retry-After": 9000}
    assert "a wait of 9,000 seconds" in fetch("GSE1001", status=2)
    server.answers[MATRIX] = [{"status": 429, "Retry-After": 47}, series_matrix()]
    fetch("GSE1001")
    assert max(waits) == 47


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["as it is", "packed again"])
def test_content_that_is_said_to_be_encoded_arrives_as_the_file(fetch, server, pack):
    matrix = series_matrix()
    server.answers |= {
        MATRIX: {"Content-Encoding": "gzip", "content": pack(matrix)},
        ANNOTATION: 404,
        SUBMITTED: {"Content-Encoding": "gzip", "content": gzip.compress(platform_table())},
    }
    fetch("GSE1001")
    assert Path("geo/GSE1001_series_matrix.txt.gz").read_bytes() == matrix
    assert read() == {"GSE1001": 6}


WHOLE = series_matrix()
FAILURES = {
    "status 503": 503,
    "broke": (WHOLE[:50], len(WHOLE)),
    "whole gzip file": WHOLE[:50],
    "not a whole gzip": b"<html>Please try later</html>",
}


@pytest.mark.parametrize("cause", FAILURES)
def test_a_failed_download_is_tried_again_and_leaves_nothing(fetch, server, cause):
    server.answers[MATRIX] = FAILURES[cause]
    assert cause in fetch("GSE1001", status=2)
    assert not list(Path("geo").iterdir())
    server.answers[MATRIX] = [FAILURES[cause], FAILURES[cause], WHOLE]
    fetch("GSE1001")
    assert read() == {"GSE1001": 6}


@pytest.mark.parametrize("answer", [b"<html>Error</html>", platform_table()[:-25]])
def test_half_a_platform_table_is_not_kept(fetch, server, answer):
    server.answers |= {ANNOTATION: 404, SUBMITTED: answer}
    assert "not a whole platform table" in fetch("GSE1001", status=2)
    assert not list(Path("geo").glob("GPL*"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("GSM12", "not the accession of a GEO series"),
        ("GSE1/../2", "not the accession of a GEO series"),
        ("alll", "Did you mean 'all'"),
        ("GSE1001 prostate", "either"),
    ],
)
def test_wrong_names_are_refused_before_any_download(fetch, server, words, message):
    assert message in fetch(words, status=2)
    assert not server.asked and not names(".")


@pytest.fixture
def entries(server, monkeypatch, tmp_path_factory):
    monkeypatch.setattr(catalogue, "FOLDER", tmp_path_factory.mktemp("collections"))
    for name in ("one", "two"):
        content = server.answers[f"/example.org/{name}"] = series_matrix(GENES, title=name)
        digest = hashlib.sha256(content).hexdigest()
        source = {"url": f"https://example.org/{name}", "sha256": digest, "size": len(content)}
        keys = {"about": "Made up.", "licence": "MIT", "downloads": {"a.txt.gz": source}}
        (catalogue.FOLDER / f"{name}.yaml").write_text(yaml.dump(keys))


def test_each_collection_gets_a_folder_of_its_own(fetch, entries):
    assert "MIT" in fetch("all")
    assert (names("catalogue"), read("catalogue/two")) == (["one", "two"], {"a": 6})
    fetch("one --out F")
    assert names("F") == ["one"]


def test_a_file_that_collections_share_is_downloaded_once(fetch, server, entries):
    (catalogue.FOLDER / "three.yaml").write_text((catalogue.FOLDER / "one.yaml").read_text())
    fetch("all")
    assert (len(server.asked), read("catalogue/three")) == (2, {"a": 6})


def test_other_bytes_than_the_catalogues_are_never_kept_or_replaced(fetch, server, entries):
    server.answers["/example.org/one"] = series_matrix(GENES, first=2)
    assert "checksum" in fetch("all", status=2)
    assert (names("catalogue/one"), names("catalogue/two")) == ([], ["a.txt.gz", "studies.yaml"])
    Path("catalogue/two/a.txt.gz").write_text("mine")
    assert "Move it away" in fetch("two", status=2)
    assert Path("catalogue/two/a.txt.gz").read_text() == "mine"


def test_only_fetch_can_download():
    root = Path(catalogue.__file__).parents[1]
    sources = [
        path
        for folder in ("api", "cli", "harness", "methods", "reports", "simulators")
        for path in (root / folder).rglob("*.py")
    ]
    importing = re.compile(
        r"(?m)^\s*(import|from) (pooch|requests|urllib\.request|http\.client|\S*fetching\.download)"
    )
    users = {
        path.relative_to(root).as_posix() for path in sources if importing.search(path.read_text())
    }
    assert users == {"api/fetching.py", "harness/fetching/download.py"}
