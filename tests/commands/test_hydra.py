"""Hydra's sweepers, callbacks and output folders do what its manual says."""

import os
import signal

import pandas as pd
import pytest
import yaml
from hydra import compose, initialize_config_dir

import crossstudy as cs
import planted
from cohort_files import save_cohorts
from terminal_user import wait_until

SMALL = "method=meta_tsp evaluator=youden replicates=1 n_jobs=1"
KEY = "method.meta_ktsp.estimator.k"
TUNE = "run -m hydra/sweeper=optuna data=files data.path=cohorts data.case=tumor n_jobs=1"
CALLBACK = """
    import os
    from hydra.experimental.callback import Callback

    def tell(*words):
        with open(os.environ["DIARY"], "a") as diary:
            print(*words, file=diary)

    class Diary(Callback):
        def on_run_start(self, config, **_):
            tell("run")

        def on_multirun_start(self, config, **_):
            tell("sweep")

        def on_job_start(self, config, **_):
            tell("job", config.data.effect)

        def on_job_end(self, config, job_return, **_):
            tell("gave", job_return.return_value)

        def on_run_end(self, config, **_):
            tell("end")

        on_multirun_end = on_run_end
"""
PLUGIN = """
    import logging, os
    from pathlib import Path
    from sklearn.naive_bayes import GaussianNB

    class Marking(GaussianNB):
        def fit(self, X, y):
            Path("mark").write_text(os.environ["MARK"])
            logging.getLogger(__name__).info("marked")
            return super().fit(X, y)
"""


def best_of(folder):
    (path,) = folder.rglob("optimization_results.yaml")
    return yaml.safe_load(path.read_text())


def test_optuna_finds_the_best_of_the_tuned_method_and_resumes_after_a_kill(user):
    save_cohorts(user.folder / "cohorts", effect=0.8)
    line = f"{TUNE} method=[meta_ktsp,recommended] {KEY}=range(1,15,2) hydra.sweeper.n_trials=12"
    running = user.start(f"{line} out=o")
    wait_until(lambda: len(user.fits("o")) > 9)
    os.killpg(running.process.pid, signal.SIGKILL)
    running.finish(status=-9)
    kept = user.fits("o")
    assert "the sweep has not ended" in user("report o", status=1).err
    said = user(f"{line} out=o").out
    assert kept.items() < user.fits("o").items()
    results = user.results("o")
    assert len(user.fits("o")) == len(results)  # It chose the same trials again.
    means = results.groupby("method.k")["youden"].mean()
    best = best_of(user.folder / "o")
    assert best["best_value"] == pytest.approx(means.max())
    assert means[best["best_params"][KEY]] == means.max() > means.min()
    assert f"The best of {len(means)} settings of meta_ktsp looks better than it is" in said
    assert len(list(user.folder.glob("o/predictions/requests/*"))) == 1
    assert "The numbers agree" in user("rerun o").out


def test_a_trial_that_cannot_run_is_a_failure_for_the_sweeper(user):
    save_cohorts(user.folder / "cohorts")
    line = f"{TUNE} method=meta_ktsp {KEY}=1,0,999 hydra.sweeper.n_trials=8 hydra.sweeper.n_jobs=4"
    assert "The sweeper stopped" in user(f"{line} out=o", status=1).err
    user(f"{line} out=o hydra.sweeper.max_failure_rate=1", status=1)
    assert best_of(user.folder / "o")["best_params"] == {KEY: 1}


def test_on_a_suite_only_the_collections_that_the_tuned_method_serves_count(user):
    planted.save(user.folder / "suite/a", planted.survival(), "time: time\nevent: event")
    planted.save(user.folder / "suite/b", planted.two_classes(), "case: ill")
    user(
        "run -m hydra/sweeper=optuna hydra.sweeper.n_trials=2 data=suite data.path=suite "
        f"method=[meta_cox,meta_ktsp] {KEY}=range(1,9,2) n_jobs=1 out=o"
    )
    means = user.results("o").groupby("method.k")["youden"].mean()
    assert best_of(user.folder / "o")["best_value"] == pytest.approx(means.max())


def test_python_tunes_too_and_a_loss_is_made_small(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "none://")
    keys = {"hydra/sweeper": "optuna", "hydra.sweeper.n_trials": 4, "hydra.sweep.dir": "there"}
    keys["method.mega_lda.estimator.tol"] = "tag(log,interval(1e-4,0.9))"
    with initialize_config_dir(str(tmp_path), version_base="1.3"):  # the caller's own application
        result = cs.run(None, "mega_lda", metrics=["brier"], replicates=1, n_jobs=1, **keys)
        assert compose(overrides=["+mine=1"]).mine == 1
    means = result.table.groupby("method")["brier"].mean()
    assert len(means) == 4
    assert best_of(tmp_path / "there")["best_value"] == pytest.approx(means.min())
    assert (tmp_path / "there/report.html").exists()


@pytest.mark.parametrize(
    "words",
    [
        "data.effect=1",
        "-m data.effect=1,2",
        "-m data.effect=1,2 hydra/launcher=joblib hydra.launcher.n_jobs=1",
    ],
)
def test_callbacks_see_each_job_and_its_metric(user, words):
    user.write("diary.py", CALLBACK)
    user.environment = user.environment | {"DIARY": str(user.folder / "told")}
    user(f"run {words} {SMALL} out=o +hydra.callbacks.diary._target_=diary.Diary")
    first, *jobs, last = (user.folder / "told").read_text().splitlines()
    assert (first, last) == ("sweep" if "-m" in words else "run", "end")
    means = user.results("o").groupby("effect")["youden"].mean()
    assert jobs[::2] == [f"job {effect}" for effect in means.index]
    assert [float(line.split()[1]) for line in jobs[1::2]] == pytest.approx(list(means))


def test_hydras_folder_is_the_result_folder_and_each_job_has_its_own(user):
    subdir = "'hydra.sweep.subdir=${data.effect}'"
    user(f"run -m data.effect=1,2 {SMALL} 'hydra.sweep.dir=sweeps/${{now:%Y}}' {subdir}")
    (folder,) = user.folder.glob("sweeps/2*")
    assert len(pd.read_csv(folder / "results.csv")) == 8
    assert yaml.safe_load((folder / "2/.hydra/config.yaml").read_text())["data"]["effect"] == 2
    assert "data.effect=1,2" in (folder / "multirun.yaml").read_text()
    assert not (user.folder / "outputs").exists()


def test_a_job_works_in_its_folder_and_its_environment(user):
    user.write("marking.py", PLUGIN)
    user.write("conf/method/marking.yaml", "marking: {estimator: {_target_: marking.Marking}}")
    user(
        "run method=marking replicates=1 hydra.run.dir=here hydra.job.chdir=true "
        "+hydra.job.env_set.MARK=x"
    )
    assert (user.folder / "here/mark").read_text() == "x"
    assert (
        len(user.results("here"))
        == (user.folder / "here/crossstudy.log").read_text().count("marked")
        == 4
    )
    assert (user.folder / "here/.hydra/overrides.yaml").exists()
