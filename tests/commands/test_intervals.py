"""One quantity has one interval, wherever it is shown."""

import html

import pandas as pd
import pytest

import crossstudy as cs
from cohort_files import save_cohorts
from crossstudy.reports.page.wording import with_interval
from terminal_user import User, mlflow_runs

RUN = "run data=files data.path=cohorts data.case=tumor 'method=[recommended,meta_tsp]'"
LIMITS = ["estimate", "low", "high"]


@pytest.mark.parametrize("metric", ["youden", "auc"])
def test_the_terminal_the_page_the_figures_and_mlflow_agree(tmp_path, metric):
    save_cohorts(tmp_path / "cohorts", "ABCD", size=24, effect=1)
    terminal = User(tmp_path)(f"{RUN} evaluator={metric} nulls=3 out=o").out
    page = html.unescape((tmp_path / "o/report.html").read_text())
    pooled, bars, forest, nulls = (
        pd.read_csv(tmp_path / f"o/{name}.csv").query("method == 'recommended'")
        for name in ("tables/pooled", "figures/ranking", "figures/pooled", "tables/nulls")
    )
    logged = mlflow_runs(tmp_path)["recommended · cohorts"].data.metrics
    for over, key in (("samples", metric), ("studies", f"{metric}_pooled")):
        (limits,), (drawn,) = (
            t.query(f"over == '{over}'")[LIMITS].values for t in (pooled, forest)
        )
        assert list(limits) == list(drawn)
        assert [logged[key + end] for end in ("", "_low", "_high")] == pytest.approx(limits)
        assert with_interval(*limits) in terminal
        assert page.count(with_interval(*limits)) >= 2  # in the answer, and in a table
    assert bars[[metric, "low", "high"]].values[0] == pytest.approx(pooled[LIMITS].values[0])
    assert logged[f"{metric}_further_low"] == pytest.approx(pooled["low"].iloc[2])
    assert logged[f"{metric}_permutation_p"] == nulls["p"].item() == 0.25


def test_fit_and_run_give_the_same_intervals_to_the_same_held_out_scores(tmp_path):
    cohorts = cs.read(save_cohorts(tmp_path, size=24, effect=1), case="tumor")
    names = ["youden", "auc", "sensitivity", "accuracy", "brier"]
    by_run = cs.run(cohorts, ["panel"], metrics=names, n_jobs=1).pooled()
    by_fit = cs.fit(cohorts, "panel", bootstraps=0).pooled
    by_run, by_fit = (
        t.set_index(["metric", "over"]).loc[names, [*LIMITS, "tau2"]] for t in (by_run, by_fit)
    )
    pd.testing.assert_frame_equal(by_run, by_fit, rtol=1e-6)


def test_more_permutations_fit_only_the_new_ones_and_a_launcher_gives_the_same(user):
    save_cohorts(user.folder / "cohorts", effect=0.5)
    user(f"{RUN} nulls=2 out=o")
    before = user.fits("o")
    user(f"{RUN} nulls=22 out=o")
    after = user.fits("o")
    assert (len(before), len(after)) == (3 * 6, 23 * 6)
    assert before.items() < after.items()
    launched = user(f"{RUN} nulls=22 out=launched -m hydra/launcher=joblib hydra.launcher.n_jobs=1")
    assert "Launching 3 jobs" in launched.err
    here, there = (cs.load_result(user.folder / name).nulls() for name in ("o", "launched"))
    pd.testing.assert_frame_equal(here, there)
    assert set(here["permutations"]) == {22}
