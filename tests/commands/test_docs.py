"""The manual, followed word for word. `sh` blocks are run; `bash` blocks are too slow for that."""

import gzip
import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from clinical_cohorts import GENES, clinical_studies, save_studies
from cohort_files import cohort, describe, save, save_cohorts
from crossstudy.harness.running.code_digests import targets
from mirror import GEO_PAGES, NCBI_FILES, serving
from terminal_user import QUICK, User, mlflow_runs

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r'(?ms)^```(\w+)(?: title="(.*?)")?\n(.*?)^```', page.read_text())


def commands(text):
    lines = text.replace("\\\n", "").splitlines()
    return [re.sub(r"^crossstudy | +#.*", "", line) for line in lines if line[:11] == "crossstudy "]


def follow(page, user, shortened=lambda command: command):
    for language, title, text in blocks(ROOT / "docs" / page):
        if title:
            user.write(title, text)
        elif language == "python":
            user.shell(f"{sys.executable} - <<'END'\n{text}END")
        elif language == "sh":
            for command in commands(text):
                words, _, destination = command.partition(" > ")
                user.write(destination or "printed.txt", user(shortened(words)).out)


def test_use_your_cohorts(user):
    save_cohorts(user.folder / "cohorts", size=20)
    table, labels = cohort(9)
    table.to_csv(user.folder / "patients.csv")
    follow("cohorts.md", user)
    cells = pd.read_csv(user.folder / "outputs/cohorts/figures/matrix.csv")
    assert cells["youden"].min() > 0.5
    assert set(cells.loc[cells["train"] == cells["test"], "test"]) == set(cells["test"])
    assert (pd.read_csv(user.folder / "printed.txt")["prediction"] == list(labels)).mean() > 0.9


def test_the_permutation_test(user):
    save_cohorts(user.folder / "cohorts")
    follow("statistics.md", user)
    assert pd.read_csv(user.folder / "permuted/tables/nulls.csv")["p"].tolist() == [0.05, 0.05]


def test_signatures(user):
    save_cohorts(user.folder / "cohorts", size=20)
    cohort(9)[0].to_csv(user.folder / "patients.csv")
    save(user.folder / "new_cohorts", "new", *cohort(8))
    save(user.folder / "reference", "lab", *cohort(7))
    follow("signatures.md", user)
    assert pd.read_csv(user.folder / "checked/validation.csv")["auc"][0] > 0.9
    assert "moved to the site of lab" in (user.folder / "site.html").read_text()


def test_answer_the_reviewer(tmp_path):
    save_studies(tmp_path / "cohorts", clinical_studies(own=1.5))
    save_studies(tmp_path / "new_cohorts", clinical_studies("E", seed=1))
    follow("reviewer.md", user := User(tmp_path, {"EMPTY_PDFS": "1"}))
    page = (tmp_path / "answers/report.html").read_text()
    for question in ("Clinical covariates:", "Published signatures:", "Random genes:"):
        assert 0 < page.index(question) < page.index("<figure")
    pooled = pd.read_csv(tmp_path / "answers/tables/adjusted.csv").query("test == 'pooled'")
    logged = mlflow_runs(tmp_path)["panel · cohorts"].data.metrics["log_adjusted_ratio_low"]
    assert logged == pytest.approx(pooled.set_index("method").loc["panel", "low"])
    assert set(user.results("answers").query("method == 'smith2015'")["test"]) == set("BCD")
    user("report answers --out again")
    for table in ("adjusted", "added-value", "published", "random", "subgroups"):
        first, again = (tmp_path / out / f"tables/{table}.csv" for out in ("answers", "again"))
        assert first.read_text() == again.read_text()
    assert pd.read_csv(tmp_path / "checked/validation.csv")["auc"][0] > 0.7
    swept = "run -m data=files data.path=cohorts data.case=tumor data.covariates=[age],[age,sex]"
    printed = User(tmp_path, QUICK)(f"{swept} method=recommended").out
    assert printed.count("recommended adds") == printed.count("a gain of") == 2
    assert set(pd.read_csv(tmp_path / "genes/genes.csv")["gene"][:10]) == set(GENES[:10])


def test_from_python(user):
    save_cohorts(user.folder / "cohorts", size=20)
    save(user.folder / "new_cohorts", "new", *cohort(8))
    follow("python.md", user)
    assert "has the highest mean Youden" in (user.folder / "report.html").read_text()
    assert user.results("outputs/mine")["share_called"].between(0.3, 0.7).all()


def test_tutorial(user, shared):
    files = shared / "data/formats"
    with serving() as server:
        for series in ("GSE55235", "GSE55457"):
            name = f"{series}_series_matrix.txt.gz"
            address = f"{NCBI_FILES}/geo/series/GSE55nnn/{series}/matrix/{name}"
            server.answers[address] = (files / name).read_bytes()
        address = f"{GEO_PAGES}/query/acc.cgi?targ=self&acc=GPL96&form=text&view=full"
        server.answers[address] = gzip.decompress((files / "GPL96.txt.gz").read_bytes())
        follow("tutorial.md", User(user.folder, user.environment | server.environment))
    calls = pd.read_csv(user.folder / "calls.csv")["prediction"]
    assert (len(calls), calls.nunique()) == (33, 2)


def test_add_a_method(tmp_path):
    follow("plugins.md", User(tmp_path))
    assert mlflow_runs(tmp_path)["mine · crossover"].data.metrics["youden_minus_meta_ktsp_high"] < 0


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_from_an_empty_folder_to_a_paper(user):
    for number, name in enumerate(["lung", "liver", "skin"]):  # in place of the download
        folder = user.folder / "catalogue" / name
        for seed, study in enumerate("ABC", 3 * number):
            save(folder, study, *cohort(seed, size=20, effect=2))
        describe(folder, "case: tumor\n")
    follow("paper.md", user, lambda command: command.replace("replicates=20", "replicates=2"))
    promised = re.findall(
        r"`((?:simulation|catalogue)/\S+)` \|", (ROOT / "docs/paper.md").read_text()
    )
    figure, simulated, real, *numbers = (user.folder / "outputs" / path for path in promised)
    assert figure.is_file()  # These tests leave PDFs empty, so its numbers are read instead.
    assert pd.read_csv(figure.with_suffix(".csv"))["effect"].nunique() == 3
    assert all(name in real.read_text() for name in ("lung", "liver", "skin"))
    assert simulated.read_text().count(r"$\pm$") >= 9
    assert [pd.read_csv(path)["method"].nunique() for path in numbers] == [2, 3]
    means = user.results("outputs/simulation").pivot_table("youden", "effect", "method")
    assert (means.shape, (means.diff().iloc[1:] > 0).all(axis=None)) == ((3, 3), True)
    assert user.results("outputs/catalogue").groupby("method")["youden"].mean().min() > 0.4


def test_a_method_in_r(user):
    probe = ["Rscript", "-e", "library(switchBox)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs R and switchBox")
    follow("r.md", user)
    means = user.results("outputs/crossover").groupby("method")["youden"].mean()
    assert means["switchbox"] == pytest.approx(means["mega_ktsp"], abs=0.05)


def test_sweeps(user):
    follow("sweeps.md", user)
    assert "The numbers agree" in (user.folder / "printed.txt").read_text()
    assert user.results("sweep")["scenario"].nunique() == 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_slow_runs_at_least_compose(page, user):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
        headings = re.findall(rb"(?m)^#+ (.*)", (page.parent / target).read_bytes())
        anchors = [re.sub(rb"[^\w -]", b"", h).lower().replace(b" ", b"-") for h in headings]
        assert not anchor or anchor.encode() in anchors
    for text in (text for language, _, text in blocks(page) if language == "bash"):
        for command in (command for command in commands(text) if command.startswith("run")):
            named = list(targets(yaml.safe_load(user(f"{command} --cfg job").out)))
            assert named
            assert all(callable(pkgutil.resolve_name(target)) for target in named)
