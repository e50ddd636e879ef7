import shutil

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy import stats

from cohort_files import GENES, cohort, save, save_cohorts
from terminal_user import TWO_CORES, WITH_FIGURES, WITHOUT_STORE, User, mlflow_runs

SWEEP = "run -m data.effect=0.5,1 method=[meta_ktsp,meta_tsp,single_knn] replicates=4 n_jobs=1"


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("a ? %20 folder"), TWO_CORES)
    user.printed = user(f"{SWEEP} out=sweep").out
    return user


def replicate_means(results, scenario):
    rows = results[results["scenario"] == scenario]
    return rows.pivot_table("youden", "replicate", "method")


def test_a_sweep_gives_one_table_whose_means_are_reported(sweep):
    results = sweep.results("sweep")
    assert len(results) == 2 * 4 * (4 + 4 + 12)
    assert results.groupby("scenario")["effect"].first().to_dict() == {
        "crossover effect=0.5": 0.5,
        "crossover effect=1": 1,
    }
    means = replicate_means(results, "crossover effect=1")
    ranking = pd.read_csv(sweep.folder / "sweep/tables/ranking-2.csv", index_col="method")
    assert list(ranking.index) == ["meta_ktsp", *means.mean().sort_values().index[1::-1]]
    np.testing.assert_allclose(ranking["youden"], means.mean()[ranking.index])
    np.testing.assert_allclose(ranking["youden_se"], means.sem()[ranking.index])
    assert f"{means['meta_ktsp'].mean():.3f} ± {means['meta_ktsp'].sem():.3f}" in sweep.printed
    own = results.query("effect == 1 and method == 'meta_tsp'").groupby("replicate")
    weighted = [np.average(rows["youden"], weights=rows["n_test"]) for _, rows in own]
    assert ranking.loc["meta_tsp", "youden_weighted"] == pytest.approx(np.mean(weighted))


def test_differences_are_paired_by_replicate_and_adjusted(sweep):
    means = replicate_means(sweep.results("sweep"), "crossover effect=1")
    expected = stats.ttest_rel(means["meta_tsp"], means["meta_ktsp"])
    table = pd.read_csv(sweep.folder / "sweep/tables/differences.csv", index_col=[0, 1])
    found = table.loc[("crossover effect=1", "meta_tsp"), ["low", "high", "p_adjusted"]]
    alone, bonferroni = (expected.confidence_interval(level) for level in (0.95, 0.975))
    assert bonferroni.low < found["low"] < alone.low < alone.high < found["high"] < bonferroni.high
    assert expected.pvalue < found["p_adjusted"] < 2 * expected.pvalue


def test_the_report_stands_alone_and_has_files_for_a_paper(sweep):
    page = BeautifulSoup((sweep.folder / "sweep/report.html").read_text(), "html.parser")
    assert not page.select("script, link, img, [src]")
    assert (
        len(page.select("figure.picture"))
        == len(list(sweep.folder.glob("sweep/figures/*.pdf")))
        > 2
    )
    assert "data.effect=0.5,1" in page.text
    assert r"meta\_ktsp" in (sweep.folder / "sweep/tables/ranking-1.tex").read_text()


def test_running_or_reporting_again_does_no_fit_and_doubles_no_run(sweep):
    fits, results = sweep.fits("sweep"), sweep.results("sweep")
    sweep(f"{SWEEP} out=sweep")
    sweep("report sweep")
    assert sweep.fits("sweep") == fits
    pd.testing.assert_frame_equal(sweep.results("sweep"), results)
    runs = mlflow_runs(sweep.folder)
    assert len(runs) == 6
    run = runs["meta_ktsp · crossover effect=1"]
    means = replicate_means(results, "crossover effect=1")["meta_ktsp"]
    assert run.data.metrics["youden"] == pytest.approx(means.mean())
    assert run.data.metrics["youden_se"] == pytest.approx(means.sem())
    assert (run.data.params["data.effect"], run.info.status) == ("1", "FINISHED")


def test_a_smaller_request_reports_only_itself_and_deletes_nothing(sweep, user):
    shutil.copytree(sweep.folder / "sweep", user.folder / "copy")
    fits = user.fits("copy")
    user("run data.effect=1.0 method=meta_tsp replicates=2 out=copy")
    assert user.fits("copy") == fits
    assert len(user.results("copy")) == 8
    assert not (user.folder / "copy/tables/ranking-2.csv").exists()


def test_folders_of_split_replicates_merge_into_the_whole(sweep, user):
    halves = [user.start(f"{SWEEP} replicates=2 first_replicate={n} out=h{n}") for n in (0, 2)]
    for half in halves:
        half.finish()
    user("report h0 h2 h0 --out all")
    pd.testing.assert_frame_equal(user.results("all"), sweep.results("sweep"))


def test_real_studies_whose_names_look_like_code_stay_text(tmp_path):
    user, folder = User(tmp_path, WITH_FIGURES | WITHOUT_STORE), tmp_path / "données, a(1)"
    genes = ["<b>", "=A1", "$x_1$", *GENES]
    for seed, name in enumerate(["GSE1 (ER+)", "=B", "<i>C"]):
        table, labels = cohort(seed, size=20, genes=genes, effect=6)
        save(folder, name, table, labels.replace({"tumor": "t(8;21)", "normal": "${x}"}))
    user(
        f"run data=files 'data.path={folder.name}' 'data.case=t(8;21)' 'data.control=${{x}}' "
        "method=[meta_ktsp,single_lda,ma_dlda,limma_dlda] method.meta_ktsp.estimator.k=3 "
        "protocol.cv_folds=3 n_jobs=1 out=real"
    )
    page = BeautifulSoup((tmp_path / "real/report.html").read_text(), "html.parser")
    assert not page.select("b, i")
    assert all(text in page.text for text in ("<b>", "<i>C", "'t(8;21)'", "ma_dlda †", "Optimism"))
    results = user.results("real")
    assert set(results["test"]) == {"GSE1 (ER+)", "'=B", "<i>C"}
    assert (results["train"] != results["test"]).all()
    assert ",=A1" not in (tmp_path / "real/tables/all-pairs.csv").read_text()
    differences = pd.read_csv(tmp_path / "real/tables/differences.csv")
    selections = pd.read_csv(tmp_path / "real/tables/genes-found.csv")["selections"]
    assert selections.tolist() == [3, 3]
    assert differences["over"].value_counts().to_dict() == {
        "study": 9,
        "samples": 3,
        "studies": 3,
        "further": 3,
    }
    metrics = mlflow_runs(tmp_path)[f"meta_ktsp · {folder.name}"].data.metrics
    assert sum(key.startswith("youden/") for key in metrics) == 3


def test_the_mixed_model_reaches_the_report_and_mlflow(tmp_path):
    user = User(tmp_path, WITH_FIGURES)
    small = "run experiment=novianti_simulation method=[ma_dlda,ma_knn,limma_dlda,limma_knn] out=o"
    user(f"{small} data.n_samples=50 data.n_genes=200 data.n_studies=3,6")
    estimates = pd.read_csv(tmp_path / "o/tables/mixed-model-lme.csv", index_col="determinant")
    assert estimates["df"].to_dict() == {"delta": 1, "rho": 1}
    logged = mlflow_runs(tmp_path)["lme · ma_* minus limma_*"].data.metrics
    assert logged["lme/delta/slope"] == pytest.approx(estimates.loc["delta", "slope"])
    assert user.results("o").query("method == 'ma_knn' and delta == 0.75")["true_genes"].min() > 10
    page = (tmp_path / "o/report.html").read_text()
    assert "delta and rho vary together" in page
    assert "With one replicate" in page
    user(f"{small} data.n_samples=50 data.n_genes=200 data.n_studies=3 data.delta=0.1,0.5")
    assert "needs at least 3 scenarios" in (tmp_path / "o/report.html").read_text()
    assert not (tmp_path / "o/tables/mixed-model-lme.csv").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run method=meta_ktps", "Did you mean 'meta_ktsp'"),
        ("run data.efect=1", "Did you mean 'data.effect'"),
        ("run replicate=5", "'replicates'"),
        ("run replicates=0", "whole number from 1"),
        ("run data.effect=1,2", "add -m"),
        ("run method.meta_ktsp.estimator.kmax=3", "Did you mean 'k_max'"),
        ("run method.meta_ktsp.estimator.k=many", "k must be"),
        ("run method.meta_ktps.estimator.k=3", "meta_ktps"),
        ("run baseline=mega_rf", "Unknown baseline"),
        ("run data=files", "Give data.path"),
        ("run data=files data.path=nowhere", "nowhere is not a folder"),
        ("run data=files data.path=cohorts", "'normal' (6), 'tumor' (6)"),
        ("run data=de_jong data.path=cohorts", "add data=files"),
        ("run -m seed=range(100000)", "10,000 jobs"),
        ("run out=cohorts/A.csv", "is a file"),
        ("run data=files data.path=cohorts out=cohorts", "must not be the folder of studies"),
        ("inspect cohorts", "as in data.path=cohorts"),
        ("report cohorts", "not a result folder"),
    ],
)
def test_a_mistake_gets_one_message_before_any_work(user, words, message):
    save_cohorts(user.folder / "cohorts")
    error = user(words, status=2).err
    assert error.startswith("Error: ")
    assert message in error
    assert [path.name for path in user.folder.iterdir()] == ["cohorts"]


def test_every_option_is_listed_with_a_description(user):
    lines = [line.split() for line in user("list").out.splitlines() if line.startswith("  ")]
    assert {"crossover", "recommended", "lme", "heterogeneity"} <= {words[0] for words in lines}
    assert min(map(len, lines)) > 3
