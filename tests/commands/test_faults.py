"""Whatever happens to a run, the same command then gives what an undisturbed one gives."""

import errno
import os
import shutil
import signal
import socket
import subprocess
import sys

import pandas as pd
import psutil
import pytest

from cohort_files import cohort, save, save_cohorts
from crossstudy.reports.tracking.store import QUIET
from terminal_user import QUICK, WITHOUT_STORE, User, mlflow_runs, wait_until

RUN = "run -cd conf method=[frail,meta_tsp] replicates=3 evaluator=youden n_jobs=1 out=o"
PLUGIN = """
    import itertools, os, signal, sys, time
    from pathlib import Path
    from sklearn.naive_bayes import GaussianNB

    class Frail(GaussianNB):
        def predict(self, X):
            is_due = len(list(Path("o/predictions/fits").glob("*/*.json"))) > 5
            if is_due and Path("fault").exists():
                return eval(Path("fault").read_text())
            return super().predict(X)

    faults = itertools.cycle([lambda: 1 / 0, sys.exit, lambda: ["yes"]])

    def hang():
        Path("hanging").touch()
        time.sleep(600)

    def die_once():
        Path("fault").unlink(missing_ok=True)
        os.kill(os.getpid(), signal.SIGKILL)
"""


def with_plugin(user):
    user.write("frail.py", PLUGIN)
    user.write("conf/method/frail.yaml", "frail: {estimator: {_target_: frail.Frail}}")
    return user


@pytest.fixture(scope="module")
def calm(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("calm"), QUICK)
    with_plugin(user)(RUN)
    return user


@pytest.fixture
def undisturbed(calm):
    return calm.results("o")


@pytest.fixture
def recovers(user, undisturbed):
    """Call it after the fault: finished fits stay as they are, and the result is whole."""
    with_plugin(user)

    def check():
        (user.folder / "fault").unlink(missing_ok=True)
        done = {path: time for path, time in user.fits("o").items() if is_done(path)}
        user(RUN)
        assert done and done.items() <= user.fits("o").items()
        pd.testing.assert_frame_equal(user.results("o"), undisturbed)

    return check


def is_done(path):
    return '"tests"' in (text := path.read_text()) and text.endswith('"random": {}}')


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("stop", "status"),
    [(lambda pid: os.killpg(pid, signal.SIGINT), 130), (lambda pid: os.kill(pid, 9), -9)],
    ids=["Ctrl-C", "SIGKILL"],
)
def test_a_stopped_run_leaves_no_worker_can_be_reported_and_resumes(user, recovers, stop, status):
    user.write("fault", "hang()")
    running = user.start(f"{RUN} n_jobs=2")
    wait_until((user.folder / "hanging").exists)
    workers = psutil.Process(running.process.pid).children()
    stop(running.process.pid)
    running.finish(status)
    wait_until(lambda: all(map(has_ended, workers)))
    assert "Missing" in user("report o", status=1).err
    assert "This report is incomplete" in (user.folder / "o/report.html").read_text()
    recovers()


def test_a_killed_worker_is_replaced(user, undisturbed):
    with_plugin(user).write("fault", "die_once()")
    user(RUN)
    assert not (user.folder / "fault").exists()
    pd.testing.assert_frame_equal(user.results("o"), undisturbed)


def test_a_plugin_that_raises_exits_or_returns_nonsense_is_recorded_and_tried_again(user, recovers):
    user.write("fault", "next(faults)()")
    error = user(RUN, status=1).err
    assert all(reason in error for reason in ("ZeroDivision", "SystemExit", "must return 0 or 1"))
    assert "Traceback of frail" in (user.folder / "o/report.html").read_text()
    assert (user.results("o")["method"] == "meta_tsp").sum() == 12
    ranking = pd.read_csv(user.folder / "o/tables/ranking.csv", index_col="method")
    assert ranking["complete"].to_dict() == {"meta_tsp": True, "frail": False}
    recovers()


def test_a_plugin_that_always_crashes_its_process_fails_alone(user):
    with_plugin(user).write("frail.py", PLUGIN + "\n    Frail.fit = lambda *data: os._exit(1)")
    failed = user(f"{RUN} replicates=1 data=de_jong protocol=fixed_roles", status=1)
    assert "worker died twice" in failed.err
    assert user.results("o")["method"].tolist() == ["meta_tsp"]


def test_a_full_disk_stops_the_run_clearly_and_leaves_no_half_file(user, recovers):
    user.write("fault", "__import__('disk').fill() or GaussianNB.predict(self, X)")
    user.write(
        "disk.py",
        f"""
        from pathlib import Path

        def write_half(path, content):
            path.write_text("{{")
            raise OSError({errno.ENOSPC}, "full")

        def fill():
            Path.write_bytes = write_half
        """,
    )
    assert "No space left on device" in user(RUN, status=2).err
    assert all(path.read_text().endswith("}") for path in user.fits("o"))
    recovers()


def test_truncated_files_are_listed_and_redone(user, calm, recovers):
    shutil.copytree(calm.folder / "o", user.folder / "o")
    plan = min(user.folder.glob("o/predictions/plans/*"))
    for path in (*list(user.fits("o"))[:3], plan):
        path.write_bytes(path.read_bytes()[:50])
    assert "Damaged" in user("report o", status=1).err
    recovers()


def test_runs_at_once_on_one_folder_and_a_fresh_mlflow_store(tmp_path, undisturbed):
    user = with_plugin(User(tmp_path, WITHOUT_STORE))
    for running in [user.start(RUN) for _ in range(2)]:
        assert "MLflow:" in running.finish().out
    pd.testing.assert_frame_equal(user.results("o"), undisturbed)
    assert len(mlflow_runs(tmp_path)) == 2


def test_edited_data_is_never_answered_from_the_store(user):
    run = "run data=files data.path=d data.case=tumor method=single_tsp n_jobs=1 out=o"
    save_cohorts(user.folder / "d", effect=8)
    user(run)
    assert user.results("o")["youden"].min() == 1
    save(user.folder / "d", "C", *cohort(2, effect=-8))
    user(run)
    assert user.results("o")["youden"].tolist().count(-1) == 4


def test_a_server_that_is_down_loses_nothing_and_is_caught_up_later(tmp_path, calm):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    uri = f"http://127.0.0.1:{port}"
    no_waits = {
        "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "0",
        "MLFLOW_HTTP_REQUEST_BACKOFF_JITTER": "0",
    }
    user = with_plugin(User(tmp_path, {"MLFLOW_TRACKING_URI": uri} | no_waits))
    shutil.copytree(calm.folder / "o/predictions", tmp_path / "o/predictions")
    assert "MLflow logging failed" in user(RUN).err
    pd.testing.assert_frame_equal(user.results("o"), calm.results("o"))
    server = subprocess.Popen(
        [sys.executable, "-m", "mlflow", "server", f"--port={port}", "--workers=1"],
        cwd=tmp_path,
        env=os.environ | QUIET | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
        start_new_session=True,
    )
    try:
        wait_until(lambda: is_listening(port))
        for _ in range(2):
            assert "MLflow:" in user("report o").out
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
    assert len(mlflow_runs(tmp_path)) == 2
    assert len(list(tmp_path.glob("mlartifacts/**/report.html"))) == 2


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_compiled_kernel_that_is_cut_short_is_compiled_again(user, ending):
    user.write(
        "kernel.py",
        """
        from crossstudy.methods.compiling import compiled
        twice = compiled(lambda x: 2 * x)
        print(twice(21), sum(twice.stats.cache_hits.values()))
        """,
    )
    assert user.python("kernel.py").out == "42 0\n"
    (cached,) = user.folder.glob(f"__pycache__/*.{ending}")
    cached.write_bytes(cached.read_bytes()[:30])
    assert [user.python("kernel.py").out for _ in range(2)] == ["42 0\n", "42 1\n"]
