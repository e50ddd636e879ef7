"""The same study, as other programs and people save it."""

import gzip
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cohort_files import assert_holds, cohort, read, read_new, save
from crossstudy.harness import StudyFolder, UserError
from crossstudy.harness.formats.reading import read_table

TABLE, LABELS = cohort(0)


def each_line(change):
    return lambda text: "".join(f"{change(line)}\n" for line in text.splitlines())


def padding(text):
    return "," * text.splitlines()[0].count(",")


REWRITES = {
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', text),
    "spaces": lambda text: text.replace(",", "  "),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "all quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "trailing separators": each_line(lambda line: line + ",,"),
    "empty first column": each_line(lambda line: "," + line),
    "no name for the ids": lambda text: text[text.index(",") :],
    "R's short header": lambda text: text[text.index(",") + 1 :].replace(",", " "),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "empty rows": lambda text: text.replace("\n", f"\n{padding(text)}\n", 3),
    "title": lambda text: "Expression in Zürich\n" + text,
    "padded title": lambda text: f"Table 1{padding(text)}\n{padding(text)}\n{text}",
    "comment": lambda text: "# exported 2020-01-01\n" + text,
    "separator hint": lambda text: "sep=;\n" + text.replace(",", ";"),
    "header in capitals": lambda text: text.replace("sample,label", "SAMPLE,LABEL"),
    "no last newline": str.rstrip,
}


@pytest.mark.parametrize("name", ["A.csv", "A.labels.csv"])
@pytest.mark.parametrize("rewrite", REWRITES)
def test_text_rewritten(tmp_path, name, rewrite):
    save(tmp_path, "A", TABLE, LABELS)
    path = tmp_path / name
    path.write_bytes(REWRITES[rewrite](path.read_text()).encode())
    assert_holds(read(tmp_path)["A"], TABLE, LABELS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    table = TABLE.rename({"G00": "Gène"})
    table.to_csv(tmp_path / "A.csv", encoding=encoding)
    LABELS.replace("tumor", "bösartig").to_csv(tmp_path / "A.labels.csv", encoding=encoding)
    (tmp_path / "studies.yaml").write_bytes("case: Bösartig\r\n".encode(encoding))
    assert_holds(read(tmp_path, case=None)["A"], table, LABELS)


@pytest.mark.parametrize(
    "manifest",
    [
        "studies:\n  A:\n    case: [yes, '007']\n    label_field: state\n",
        "Studies:\r\n\ta:\r\n\t\tCase: [YES, 007]\r\n\t\tLabel Field: STATE\r\n",
        "# my studies\n\n---\ncase:\n  - yes\n  - 007\nlabel-field: state\n",
    ],
)
def test_manifest_rewritten(tmp_path, manifest):
    state = LABELS.mask(LABELS == "tumor", np.resize(["yes", "007"], 12))
    save(tmp_path, "A", TABLE, state.rename("state").to_frame().assign(label="other"))
    (tmp_path / "studies.yaml").write_bytes(manifest.encode())
    assert_holds(read(tmp_path, case=None).studies[0], TABLE, LABELS)


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ("scal: log", "Did you mean 'scale'"),
        ("scale: logged", "Unknown scale"),
        ("case:tumor", "a space after each colon"),
        ("case: a\ncase: b", "given twice"),
        ("A:\n  case: tumor", "under `studies:`"),
        ("studies:\n  B:\n    file: b.csv", "no file 'b.csv'"),
        ("case: [a", "not valid YAML"),
    ],
)
def test_a_wrong_manifest_names_its_fault(tmp_path, manifest, cause):
    save(tmp_path, "A", TABLE, LABELS)
    (tmp_path / "studies.yaml").write_text(manifest)
    with pytest.raises(UserError, match=f"studies.yaml.*{cause}"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("g;a;b\nx;1.234;12\ny;5;2.345\n", "decimals or thousands"),
        ("g,a,b\nx,1.5,2.5\ny,1.5,high\nz,1,2\n", "'high' in row 'y', column 'b'"),
        ("g,a,b\nG1,5,7\nG2,6,1,2\nG3,1,2\n", "separator out of place"),
        ("A1BG,57,12\nA2M,5,400\nx,1,2\n", "Add a header"),
        ("g,a,b\nx,1.5,2.5\nw,1,2\ny,1.5\n", "cut short"),
        ("g,a,b\nx,1.5,-Inf\ny,1,2\n", "infinite"),
        ("x,1.5,2.5\ny,1.5,3.5\n", "Add a header"),
        ("S1,S2\n1.5,2.5\n3.5,4.5\n", "Put the ids there"),
        ("gene,sample,u,v\nx,a,1,2\ny,a,2,5\nx,b,3,1\ny,b,4,7\n", "`column: 'u'` or `column: 'v'`"),
        ("g,logFC,P.Value\nx,1.5,0.2\ny,1,0.1\n", "describe genes, not samples"),
        ("g,a,b\n", "no rows"),
        ("\n\n", "empty"),
    ],
)
def test_an_unclear_table_names_its_fault(tmp_path, text, cause):
    (tmp_path / "A.csv").write_text(text)
    with pytest.raises(UserError, match=f"A.csv.*{cause}"):
        read_new(tmp_path / "A.csv", ["x", "y"])


def test_a_manifest_may_describe_its_collection(tmp_path):
    save(tmp_path, "A", TABLE, LABELS)
    assert StudyFolder(tmp_path).family is None
    (tmp_path / "studies.yaml").write_text("family: breast\nabout: Words\ndownloads: {a: b}")
    assert StudyFolder(tmp_path).family == "breast"


def test_grouped_thousands_and_words_for_missing(tmp_path):
    (tmp_path / "A.csv").write_text("g;a;b\nx;1.234,5;#N/A\ny;NA;−2 000,25\n")
    values = read_table(tmp_path / "A.csv").values
    np.testing.assert_array_equal(values, [[1234.5, np.nan], [np.nan, -2000.25]])


def test_a_truncated_archive_is_named(tmp_path):
    (tmp_path / "A.csv.gz").write_bytes(gzip.compress(TABLE.to_csv().encode())[:-200])
    with pytest.raises(UserError, match=r"A\.csv\.gz: it is cut short"):
        read_table(tmp_path / "A.csv.gz")


@settings(max_examples=300)
@given(st.text(',;\t "\n#!.1a-', max_size=60))
def test_any_text_is_read_or_refused_without_a_crash(tmp_path, text):
    (tmp_path / "A.csv").write_text(text)
    try:
        table = read_table(tmp_path / "A.csv")
    except UserError as error:
        assert "A.csv" in str(error)
    else:
        assert table.values.shape == (len(table.rows), len(table.columns))
