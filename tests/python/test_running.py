"""`run` from Python: its methods, its result, and what it leaves behind."""

import importlib
import json
import sys
import tempfile

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

import crossstudy as cs
import crossstudy.harness.metrics
import planted
from crossstudy.harness import Method, Suite, Survival, benchmark
from crossstudy.harness.running.object_digests import object_digest
from crossstudy.methods import CrossStudyCox, NormalScores, learners
from crossstudy.reports.page import html
from crossstudy.simulators import Crossover


@pytest.fixture(scope="module")
def cohorts():
    return cs.read(planted.two_classes(effect=0.5), case="ill")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "none://")
    monkeypatch.setattr("crossstudy.api.publishing.Publisher._log", lambda *_: None)


@pytest.fixture
def no_figures(monkeypatch):
    drawing = importlib.import_module("crossstudy.reports.charts.drawing").Drawing("", b"", 1.0, [])
    monkeypatch.setattr(html, "make_drawing", lambda *_: drawing)


def numbers(table):
    return table.drop(columns="fit_seconds")


def test_without_out_nothing_is_left_and_the_result_is_whole(cohorts, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = cs.run(cohorts, ["recommended", "meta_tsp"], metrics=["auc", "youden"], n_jobs=1)
    assert list(tmp_path.iterdir()) == []
    predictions = result.predictions()
    for row in result.table.itertuples():
        own = predictions.query("method == @row.method and test == @row.test")
        assert list(own["sample"]) == list(cohorts[row.test].samples)
        assert roc_auc_score(own["label"] == "ill", own["score"]) == pytest.approx(row.auc)
    means = result.table.groupby("method")["auc"].mean().sort_values(ascending=False)
    (panel,) = result.plot("ranking").axes
    assert [label.get_text() for label in panel.get_yticklabels()] == list(means.index)
    assert list(panel.lines[1].get_xdata()) == pytest.approx(list(means))
    assert f"{means.index[0]} has the highest mean AUC" in repr(result)
    with pytest.raises(cs.UserError, match="Did you mean 'ranking'"):
        result.plot("rankings")


def test_a_method_by_name_is_its_whole_recipe():
    studies, bare = planted.survival(), CrossStudyCox(penalty=1)
    whole = cs.method("recommended", penalty=1)
    assert isinstance(whole.build(Survival()).preprocess, NormalScores)
    methods = {"named": whole, "built": Method(bare, "meta", NormalScores()), "bare": bare}
    scores = benchmark(studies, methods).pivot(
        index="test", columns="method", values="log_hazard_ratio"
    )
    assert scores["named"].equals(scores["built"])
    assert not scores["named"].equals(scores["bare"])


def test_a_setting_goes_to_the_step_that_has_it_and_may_be_an_object():
    built = cs.method("ma_dlda", fdr=0.2, learner=learners.KNN([3]), min_class_size=4).build()
    assert (built.selector.fdr, built.estimator.learner, built.min_class_size) == (
        0.2,
        learners.KNN([3]),
        4,
    )
    assert cs.method("mega_svm", selector=SelectKBest(k=3)).build().selector.k == 3
    assert cs.method("ma_dlda", selector__min_genes=9).build().selector.min_genes == 9


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cs.method("panell"), "Did you mean 'panel'"),
        (lambda: cs.method("panel", n_gene=3), "Did you mean 'n_genes'"),
        (lambda: cs.method("panel", n_genes=1), "n_genes is a whole number from 2"),
        (lambda: cs.run(Crossover(), metrics=["acu"]), "Unknown evaluator 'acu'"),
        (lambda: cs.run(Crossover(), replicate=2), "Did you mean 'replicates'"),
        (lambda: cs.run(Crossover(), []), "at least one method"),
        (lambda: cs.run(Crossover(), [GaussianNB(), GaussianNB()]), "Name each in a dict"),
        (lambda: cs.run(Crossover(), ["meta_cox"]), "cannot serve two classes"),
        (lambda: cs.run(Crossover(), [GaussianNB]), "Give GaussianNB[(][)]"),
        (lambda: cs.run(Crossover(), metrics=[roc_auc_score]), "function of one Predictions"),
        (lambda: cs.run(Crossover(), experiment="metaktsp_simulation"), "data.effect is set"),
        (lambda: cs.fit(Crossover()), "for real studies"),
        (lambda: cs.load_result("nowhere"), "not a result folder"),
    ],
)
def test_a_mistake_gets_one_message(call, message):
    with pytest.raises(cs.UserError, match=message):
        call()


def test_benchmark_takes_a_suite_and_metrics_by_name(tmp_path):
    for seed, name in enumerate(["one", "two"]):
        planted.save(tmp_path / "suite" / name, planted.two_classes(seed=seed), "case: ill")
    table = benchmark(Suite(tmp_path / "suite"), ["majority"], metrics=["auc"])
    assert table.groupby("scenario")["auc"].mean().to_dict() == {"one": 0.5, "two": 0.5}
    assert benchmark is cs.benchmark and crossstudy.harness.metrics.auc.title == "AUC"


def test_an_edited_folder_is_read_again(tmp_path):
    folder = planted.save(tmp_path / "c", planted.two_classes(), "case: ill")
    assert benchmark(folder, ["meta_tsp"])["youden"].min() > 0
    labels = folder / "A.labels.csv"
    labels.write_text(
        labels.read_text().replace("ill", "x").replace("well", "ill").replace("x", "well")
    )
    assert benchmark(folder, ["meta_tsp"])["youden"].min() < 0


CELL = """
from sklearn.naive_bayes import GaussianNB
FLIP = {flip}
def labels(y):
    return y ^ FLIP
class Mine(GaussianNB):
    def fit(self, X, y):
        return super().fit(X, labels(y))
"""


def from_a_cell(code):
    exec(code, names := {"__name__": "__main__"})
    return names["Mine"]()


def fits_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("predictions/fits/*/*")}


def test_a_folder_resumes_for_the_same_cell_and_never_for_a_changed_one(
    cohorts, tmp_path, no_figures
):
    def youden(flip):
        method = from_a_cell(CELL.format(flip=flip))
        return cs.run(cohorts, {"mine": method}, out="o", n_jobs=1).table["youden"].mean()

    first, fits = youden(0), fits_in(tmp_path / "o")
    assert youden(0) == first > 0
    assert fits_in(tmp_path / "o") == fits
    assert youden(1) == pytest.approx(-first)


def test_a_module_counts_as_it_is_in_memory_and_can_be_reloaded(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "reloaded.py").write_text(CELL.format(flip=0))
    module = importlib.import_module("reloaded")
    benchmark(Crossover(), [module.Mine()])
    (tmp_path / "reloaded.py").write_text(CELL.format(flip=1))
    edited = object_digest(module.Mine())
    assert importlib.reload(module).FLIP == 1
    assert object_digest(module.Mine()) != edited


@pytest.mark.parametrize(
    "cell",
    [
        "import functools\n@functools.cache\ndef helper(): return {}\ndef Mine(): return helper",
        "from functools import *\n@wraps(singledispatch)\ndef f(): return {}\nMine = lambda: f",
        "K = {}\ndef f():\n class Inner: k = K\n return Inner\nMine = lambda: f",
        "K = {}\nMine = lambda: lambda table: table.query('a > @K')",
    ],
)
def test_an_edit_is_seen_behind_a_wrapper_and_wherever_a_global_is_read(cell):
    first, same, edited = (object_digest(from_a_cell(cell.format(n))) for n in (1, 1, 2))
    assert first == same != edited


def test_workers_run_a_module_as_it_is_in_memory(cohorts, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "unreloaded.py").write_text(CELL.format(flip=0))
    module = importlib.import_module("unreloaded")
    (tmp_path / "unreloaded.py").write_text(CELL.format(flip=1))
    assert benchmark(cohorts, [module.Mine()], n_jobs=2)["youden"].min() > 0


def test_other_tables_do_not_replace_a_report_unasked(cohorts, no_figures):
    cs.run(cohorts, ["majority"], out="o", n_jobs=1)
    with pytest.raises(cs.UserError, match="report of other data"):
        cs.run(planted.two_classes(seed=1), ["majority"], case="ill", out="o")


def test_a_report_that_cannot_be_rebuilt_whole_is_kept(cohorts, tmp_path, no_figures):
    metrics = {"youden": "youden", "called": lambda p: p.calls.mean()}
    result = cs.run(cohorts, ["meta_tsp"], metrics=metrics, out="o", n_jobs=1)
    files = {path: path.read_bytes() for path in (tmp_path / "o").rglob("*.*") if path.is_file()}
    partial = cs.report("o")
    assert {path: path.read_bytes() for path in files} == files
    assert "called" not in pd.read_csv(partial.folder / "results.csv")
    with pytest.raises(cs.UserError, match="lacks some of what that one may hold"):
        cs.load_result("o", metrics=["youden"]).report("o/report.html")
    whole = cs.load_result("o", metrics={"called": metrics["called"]})
    pd.testing.assert_frame_equal(whole.table, result.table)


@pytest.mark.parametrize(("kind", "numbers_at"), [("fits/*", "scores"), ("plans", "labels")])
def test_a_stored_number_that_was_changed_is_found_and_redone(
    cohorts, tmp_path, no_figures, kind, numbers_at
):
    result = cs.run(cohorts, ["meta_tsp"], out="o", n_jobs=1)
    path = next((tmp_path / "o/predictions").glob(f"{kind}/*.json"))
    record = json.loads(path.read_text())
    values = next(iter(record["tests"].values()))[numbers_at]
    values[0] = 1 - values[0]
    path.write_text(json.dumps(record))
    assert set(cs.load_result("o").gaps["kind"]) == {"damaged"}
    again = cs.run(cohorts, ["meta_tsp"], out="o", n_jobs=1)
    pd.testing.assert_frame_equal(numbers(again.table), numbers(result.table))


@pytest.mark.slow
def test_workers_take_a_class_from_a_cell_and_change_no_number(cohorts):
    methods = {"mine": from_a_cell(CELL.format(flip=0)), "short": cs.method("panel", n_genes=4)}
    here, apart = (cs.run(cohorts, methods, n_jobs=n_jobs).predictions() for n_jobs in (1, 2))
    assert np.ptp(here["score"]) > 0
    pd.testing.assert_frame_equal(here, apart)
