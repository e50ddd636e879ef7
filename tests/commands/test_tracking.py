"""MLflow's store, and the UI."""

import json
import multiprocessing
import os
import shutil
import signal
import socket
import sqlite3
import threading
import time
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname, urlopen

import pytest
from bs4 import BeautifulSoup
from msgspec import structs
from sklearn.naive_bayes import GaussianNB

import crossstudy as cs
from crossstudy.api import background_logging
from crossstudy.cli import ui
from crossstudy.harness import LeaveOneStudyOut, Method, UserError
from crossstudy.harness.core.records import Request
from crossstudy.harness.results.comparison import comparisons_by_outcome
from crossstudy.harness.running.data import Data
from crossstudy.harness.running.job import Job, run_jobs
from crossstudy.harness.running.store import Store
from crossstudy.reports.tracking import view
from crossstudy.reports.tracking.logbook import Logbook, last_used_page
from crossstudy.reports.tracking.runs import COLOUR, DATA, Run, method_runs
from crossstudy.reports.tracking.store import connected, database
from crossstudy.simulators import Crossover
from terminal_user import User, mlflow_runs, wait_until

RUN = Run("a", "mine", {"replicates": "5"}, {"youden": 0.5}, "seed: 0", "FINISHED")


@pytest.fixture(scope="module")
def empty_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{folder}/mlflow.db")
        with connected():
            return database(f"sqlite:///{folder}/mlflow.db")


@pytest.fixture
def project(tmp_path, empty_store, monkeypatch):
    folder = tmp_path / "My Project"
    folder.mkdir()
    shutil.copy(empty_store, folder)
    (folder / "report.html").write_text("<p>")
    monkeypatch.chdir(folder)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    return folder


def log(*runs, experiment="one"):
    Logbook(experiment).log(runs, Path("report.html"))


def test_runs_that_differ_have_names_that_differ(project):
    more = replace(RUN, identity="b", parameters={"replicates": "20"})
    for run in (RUN, more, replace(RUN, identity="c"), replace(more, metrics={"youden": 0.6})):
        log(run)
    runs = mlflow_runs(project)
    assert set(runs) == {"mine", "mine · replicates=20", "mine (2)"}
    assert runs["mine · replicates=20"].data.metrics == {"youden": 0.6}


def test_the_earlier_of_two_runs_with_the_same_settings_says_why_it_is_superseded(project):
    def version(identity, data):
        return replace(RUN, identity=identity, tags={DATA: data})

    for started, run in (
        ("1", version("a", "x")),
        ("3", version("b", "x")),
        ("2", version("c", "y")),
    ):
        Logbook("one", started).log([run])
    code, data = (f"mine (superseded: the {why} changed)" for why in ("code or a library", "data"))

    def identities():
        return {n: run.data.tags["crossstudy.identity"] for n, run in mlflow_runs(project).items()}

    assert identities() == {"mine": "b", code: "a", data: "c"}
    Logbook("one", "1").log([version("a", "x")])  # An old folder is reported on.
    assert identities() == {"mine": "b", code: "a", data: "c"}
    Logbook("one", "4").log([version("a", "x")])  # The edit is undone.
    assert identities()["mine"] == "a"
    assert not mlflow_runs(project)["mine"].data.tags["superseded"]


def test_methods_keep_colours_of_their_own_over_several_sweeps(project):
    for sweep in range(3):
        methods = [f"m{number}" for number in range(6 * sweep, 6 * sweep + 8)]
        runs = [
            Run(f"{m}{sweep}", f"{m} {sweep}", {"method": m}, {}, {}, "FINISHED") for m in methods
        ]
        log(*(replace(run, tags={COLOUR: "#000000"}) for run in runs))
    pairs = {(r.data.params["method"], r.data.tags[COLOUR]) for r in mlflow_runs(project).values()}
    assert len(pairs) == len({colour for _, colour in pairs}) == 20


def test_the_report_in_mlflow_has_no_link_that_its_frame_would_block(project):
    cs.run(None, "meta_tsp", replicates=2, n_jobs=1, out="o")
    (copy,) = project.glob("mlflow-artifacts/*/artifacts/report.html")
    original, shown = (
        BeautifulSoup(p.read_text(), "html.parser") for p in (Path("o/report.html"), copy)
    )
    assert original.select("a[href]")
    assert not shown.select("a[href]")
    assert len(shown.select("table, svg")) == len(original.select("table, svg"))


def test_two_commands_that_take_turns_double_no_run(project):
    first, second, other = Logbook("one"), Logbook("one"), replace(RUN, identity="b", name="b")
    first.log([RUN])
    second.log([other])
    first.log([RUN, other])
    second.log([RUN, other])
    assert set(mlflow_runs(project)) == {"mine", "b"}


def test_artifacts_follow_a_store_that_is_moved(project, monkeypatch):
    log(RUN)
    moved = project.rename(project.with_name("moved"))
    monkeypatch.chdir(moved)
    log(replace(RUN, identity="b", name="b"))
    assert not project.exists()
    for run in mlflow_runs(moved).values():
        folder = Path(url2pathname(urlparse(run.info.artifact_uri).path))
        assert {path.name for path in folder.iterdir()} == {"config.yaml", "report.html"}


def test_a_copy_of_a_store_deletes_nothing_of_the_originals(project, monkeypatch):
    log(RUN)
    monkeypatch.chdir(shutil.copytree(project, project.with_name("copy")))
    log(RUN)
    with connected() as client:
        places = {each.name: each.artifact_location for each in client.search_experiments()}
    assert places["one"] == Path.cwd().joinpath("mlflow-artifacts").as_uri()
    assert places["one (before move 1)"] == (project / "mlflow-artifacts").as_uri()
    assert len(places) == 3  # with MLflow's own


def test_the_ui_opens_the_experiment_that_was_last_used(project):
    for name in ("one", "two", "one"):
        log(RUN, experiment=name)
    assert last_used_page().startswith("#/experiments/1/runs?")


def test_a_store_that_cannot_be_opened_gets_the_cause_and_the_remedy(project, monkeypatch):
    with closing(sqlite3.connect("mlflow.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '451aebb31d03'")
    with pytest.raises(UserError, match=r"Another version.*mlflow db upgrade"):
        ui.main(Namespace(port=0))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "file:./mlruns")
    with pytest.raises(UserError, match="Unset it"):
        ui.main(Namespace(port=0))
    assert not Path("mlruns").exists()


def test_the_ui_serves_a_sweep_by_its_factors_best_first(project, monkeypatch):
    user = User(project)
    user("run -m data.effect=1,2 method=meta_tsp,meta_ktsp replicates=1 n_jobs=1")
    run = mlflow_runs(project)["meta_ktsp · crossover effect=2"]
    assert run.data.params["settings.estimator.k_max"].isdigit()  # a default, which no file sets
    assert run.data.metrics["tuned/k"] >= 1
    user.write("uvicorn.py", "raise SystemExit('imported from the working directory')")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
        assert "is not free" in user(f"ui --port {port}", status=2).err
    serving = user.start(f"ui --port {port}")
    try:
        wait_until(lambda: not serving.process.is_alive() or is_listening(port))
        with urlopen(
            f"http://127.0.0.1:{port}/api/2.0/mlflow/experiments/get?experiment_id=1"
        ) as got:
            tags = {tag["key"]: tag["value"] for tag in json.load(got)["experiment"]["tags"]}
        check_as_a_shared_server(port, monkeypatch)
    finally:
        os.killpg(serving.process.pid, signal.SIGKILL)
    assert mlflow_runs(project)["mine"].info.status == "FINISHED"
    address = f"http://127.0.0.1:{port}/{view.page('1', has_view=True)}"
    assert address in serving.finish(status=-9).out
    saved = json.loads(json.loads(tags[view.TAG])["state"])
    assert (saved["orderByKey"], saved["orderByAsc"]) == ("metrics.`youden`", False)
    assert saved["selectedColumns"][:3] == [
        "metrics.`youden`",
        "params.`method`",
        "params.`data.effect`",
    ]
    assert [chart["xaxis"]["key"] for chart in saved["compareRunCharts"]] == ["data.effect"]


class Proxy(BaseHTTPRequestHandler):
    """Before a real server. It refuses some requests once."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
        status, content = self.server.faults.pop(self.path.rpartition("/")[2], None), b"{}"
        if status is None:
            with closing(HTTPConnection("127.0.0.1", self.server.target)) as connection:
                connection.request(
                    self.command, self.path, body, {"Content-Type": "application/json"}
                )
                answer = connection.getresponse()
                status, content = answer.status, answer.read()
        self.send_response(status)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)

    def do_POST(self):
        self.do_GET()


def check_as_a_shared_server(port, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.target, proxy.faults = port, {}
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{proxy.server_port}")
        Path("report.html").write_text("<p>")
        log(experiment="mine")
        proxy.faults = {"log-batch": 429, "create": 429}
        log(RUN, experiment="mine")
        assert not proxy.faults
        with monkeypatch.context() as colleague:
            colleague.setenv("MLFLOW_TRACKING_USERNAME", "other")
            log(experiment="theirs")
            assert last_used_page().startswith("#/experiments/3/")
        assert last_used_page().startswith("#/experiments/2/")
        proxy.shutdown()


def test_runs_that_are_logged_during_the_fitting_are_those_of_the_report(tmp_path, monkeypatch):
    methods = {"bayes": Method(GaussianNB(), preprocess=None)}
    sources = {effect: Crossover(effect=effect) for effect in (1, 2, 3)}
    jobs = [
        Job(
            Data(source, 0, "x", {"effect": effect}),
            LeaveOneStudyOut(),
            methods,
            {"bayes": "b"},
            range(1),
        )
        for effect, source in sources.items()
    ]
    store = Store(tmp_path)
    request = Request("key", [structs.replace(job.record(), config="{}") for job in jobs])
    monkeypatch.setattr(background_logging, "_RUNS_AT_A_TIME", 2)
    early = background_logging._finished_runs(store, request, {})
    run_jobs(jobs[:1], store, None)
    assert next(early) == []
    run_jobs(jobs[1:], store, None)
    (comparison,) = comparisons_by_outcome([(store, request)], {})
    runs = list(method_runs(comparison))
    assert list(early) == [runs[:2], runs[2:]]


def test_the_logger_is_silent_if_it_is_ended_while_it_exits(monkeypatch, capfd):
    def slow_to_exit(*_):
        threading.Thread(target=time.sleep, args=(30,), daemon=False).start()

    monkeypatch.setattr(background_logging.Logbook, "log", slow_to_exit)
    before = set(multiprocessing.active_children())
    background_logging._Background(Logbook("name"), iter([])).log([])
    (logger,) = set(multiprocessing.active_children()) - before
    logger.terminate()
    logger.join()
    assert logger.exitcode == -signal.SIGTERM
    assert capfd.readouterr().err == ""


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def test_a_methods_name_may_hold_a_space(tmp_path):
    user = User(tmp_path)
    settings = "{estimator: {_target_: sklearn.dummy.DummyClassifier}}"
    user.write("conf/method/two.yaml", f"my other: {settings}\nmy third: {settings}")
    user("run method=two replicates=1 n_jobs=1 data=de_jong protocol=fixed_roles")
    logged = {run.data.params["method"] for run in mlflow_runs(tmp_path).values()}
    assert logged == {"my other", "my third"}
