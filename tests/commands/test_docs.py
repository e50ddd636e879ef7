"""The manual, followed word for word. `sh` blocks are run; `bash` blocks are too slow for that.

`make docs` checks its links.
"""

import gzip
import pkgutil
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import yaml

import crossstudy as cs
from clinical_cohorts import GENES, clinical_studies, save_studies
from cohort_files import cohort, describe, save, save_cohorts
from crossstudy.harness.running.code_digests import targets
from mirror import GEO_PAGES, NCBI_FILES, serving
from terminal_user import QUICK, WITH_FIGURES, User, mlflow_runs

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page):
    return re.findall(r'(?ms)^```(\w+)(?: title="(.*?)")?\n(.*?)^```', page.read_text())


def commands(text):
    lines = text.replace("\\\n", "").splitlines()
    return [re.sub(r"^crossstudy | +#.*", "", line) for line in lines if line[:11] == "crossstudy "]


def follow(page, user, edited=lambda text: text):
    """Write each block that has a title to that file, and run the rest. It returns their output."""
    printed = []
    for language, title, text in blocks(ROOT / "docs" / page):
        if title:
            user.write(title, text)
        elif language == "python":
            user.write("example.py", edited(text))
            printed.append(user.python("example.py").out)
        elif language == "sh":
            for command in commands(edited(text)):
                words, _, destination = command.partition(" > ")
                printed.append(user(words).out)
                if destination:
                    user.write(destination, printed[-1])
    return printed


def already_fetched(text):
    """These tests have no network, so simulated studies stand in the catalogue's folder."""
    return re.sub(r'cs.fetch\("(\w+)"\)', r'"catalogue/\1"', re.sub("crossstudy fetch.*", "", text))


def test_the_readme(user):
    save_cohorts(user.folder / "catalogue/prostate", size=20)
    describe(user.folder / "catalogue/prostate", "case: tumor\n")
    from_shell, _, from_python = follow("../README.md", user, already_fetched)
    assert "has the highest mean Youden" in from_python
    assert from_python.strip() in from_shell
    first, second = (cs.load_signature(user.folder / f) for f in ("signature.json", "panel.json"))
    assert (len(first.genes), first.record.rule) == (20, second.record.rule)


def test_the_tutorial(user):
    folder = user.folder / "catalogue/crc_16s"
    save_studies(folder, clinical_studies(["ahn", "baxter", "hale", "zeller"], size=60, own=1.5))
    describe(folder, "case: tumor\n")
    printed = follow("tutorial.md", user, already_fetched)
    assert "Clinical covariates:" in printed[1]
    table = pd.read_csv(user.folder / "validation/validation.csv")
    assert list(table["test"]) == ["baxter", "zeller"]
    assert table["auc"].min() > 0.7
    pd.testing.assert_frame_equal(pd.read_csv(user.folder / "from_python.csv", index_col=0), table)
    assert len(pd.read_csv(user.folder / "calls.csv").dropna()) == 60


def test_prepare_and_compare_your_cohorts(user):
    save_cohorts(user.folder / "cohorts", size=20)
    unnamed, named = follow("guides/cohorts.md", user)
    assert "Choose the outcome from the columns above" in unnamed
    assert named.startswith("Case 'tumor', control 'normal'")
    follow("guides/compare.md", user)
    cells = pd.read_csv(user.folder / "outputs/cohorts/figures/matrix.csv")
    assert cells["youden"].min() > 0.5
    assert set(cells.loc[cells["train"] == cells["test"], "test"]) == set(cells["test"])


def test_the_permutation_test(user):
    save_cohorts(user.folder / "cohorts")
    follow("explanations/statistics.md", user)
    assert pd.read_csv(user.folder / "permuted/tables/nulls.csv")["p"].tolist() == [0.05, 0.05]


def test_signatures(user):
    save_cohorts(user.folder / "cohorts", size=20)
    table, labels = cohort(9)
    table.to_csv(user.folder / "patients.csv")
    save(user.folder / "new_cohorts", "new", *cohort(8))
    save(user.folder / "reference", "lab", *cohort(7))
    follow("guides/signatures.md", user)
    assert pd.read_csv(user.folder / "checked/validation.csv")["auc"][0] > 0.9
    assert (pd.read_csv(user.folder / "calls.csv")["prediction"] == list(labels)).mean() > 0.9
    assert "moved to the site of lab" in (user.folder / "site.html").read_text()


def test_answer_the_reviewer(tmp_path):
    save_studies(tmp_path / "cohorts", clinical_studies(own=1.5))
    save_studies(tmp_path / "new_cohorts", clinical_studies("E", seed=1))
    follow("guides/reviewer.md", user := User(tmp_path, WITH_FIGURES))
    page = (tmp_path / "answers/report.html").read_text()
    assert {path.read_bytes()[:4] for path in tmp_path.glob("answers/figures/*.pdf")} == {b"%PDF"}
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
    swept = "run -m data.path=cohorts data.case=tumor data.covariates=[age],[age,sex]"
    printed = User(tmp_path, QUICK)(f"{swept} method=recommended").out
    assert printed.count("recommended adds") == printed.count("a gain of") == 2
    assert set(pd.read_csv(tmp_path / "genes/genes.csv")["gene"][:10]) == set(GENES[:10])


def test_from_python(user):
    save_cohorts(user.folder / "cohorts", size=20)
    save(user.folder / "new_cohorts", "new", *cohort(8))
    follow("guides/python.md", user)
    assert "has the highest mean Youden" in (user.folder / "report.html").read_text()
    assert user.results("outputs/mine")["share_called"].between(0.3, 0.7).all()


def test_fetch_from_geo(user, shared):
    files = shared / "data/formats"
    with serving() as server:
        for series in ("GSE55235", "GSE55457"):
            name = f"{series}_series_matrix.txt.gz"
            address = f"{NCBI_FILES}/geo/series/GSE55nnn/{series}/matrix/{name}"
            server.answers[address] = (files / name).read_bytes()
        address = f"{GEO_PAGES}/query/acc.cgi?targ=self&acc=GPL96&form=text&view=full"
        server.answers[address] = gzip.decompress((files / "GPL96.txt.gz").read_bytes())
        user = User(user.folder, user.environment | server.environment)
        inspected = follow("guides/fetch.md", user)[-1]
    assert re.search(r"GSE55235 +20 +10 +10 .*\nGSE55457 +23 +13 +10 ", inspected)
    user("fit data.path=arthritis")
    calls = user("predict signature.json arthritis/GSE55457_series_matrix.txt.gz").out
    assert (calls.count("\n"), calls.count(",rheumatoid arthritis,") >= 13) == (34, True)


def test_add_a_method(tmp_path):
    user = User(tmp_path)
    follow("guides/plugins.md", user, lambda text: text.replace("replicates=20", "replicates=2"))
    promised = re.findall(r"`(outputs/\S+)`", (ROOT / "docs/guides/plugins.md").read_text())
    figure, table = (tmp_path / path for path in promised)
    assert figure.is_file()  # It is left empty here, so its numbers are read instead.
    assert pd.read_csv(figure.with_suffix(".csv"))["effect"].nunique() == 3
    assert table.read_text().count(r"$\pm$") >= 12
    means = user.results("outputs/simulation").pivot_table("youden", "effect", "method")
    assert (means.shape, (means.diff().iloc[1:] > 0).all(axis=None)) == ((3, 2), True)
    runs = [run for name, run in mlflow_runs(tmp_path).items() if name.startswith("consensus")]
    assert sum("youden_minus_meta_ktsp_high" in run.data.metrics for run in runs) == 6
    assert set(user.results("outputs/shifted")["train"]) == {"A", "A+B"}


def test_a_method_in_r(user):
    probe = ["Rscript", "-e", "library(switchBox)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs R and switchBox")
    follow("guides/r.md", user)
    means = user.results("outputs/crossover").groupby("method")["youden"].mean()
    assert means["switchbox"] == pytest.approx(means["mega_ktsp"], abs=0.05)


def test_sweeps(user):
    assert "The numbers agree" in follow("guides/sweeps.md", user)[-1]
    assert user.results("sweep")["scenario"].nunique() == 2


@pytest.mark.parametrize(
    "command",
    [
        command
        for page in PAGES
        for language, _, text in blocks(page)
        for command in commands(text)
        if language == "bash" and command.startswith("run")
    ],
)
def test_slow_runs_at_least_compose(command, user):
    named = list(targets(yaml.safe_load(user(f"{command} --cfg job").out)))
    assert named
    assert all(callable(pkgutil.resolve_name(target)) for target in named)
