"""Running commands as a user does, each in a process of its own."""

import multiprocessing
import os
import runpy
import shlex
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from crossstudy.reports.charts.drawing import Drawing
from crossstudy.reports.page import html

# With a store of no known kind, logging fails at once and the command ends as usual.
QUICK = {"MLFLOW_TRACKING_URI": "none://"}
# Drawing is most of a small command's time, so figures are otherwise left empty.
WITH_FIGURES = {"WITH_FIGURES": "1"}
# Making a store takes a second, so a command otherwise finds an empty one.
WITHOUT_STORE = {"WITHOUT_STORE": "1"}
TWO_CORES = {"LOKY_MAX_CPU_COUNT": "2"}
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["preloaded"])
# Python 3.11's fork server does not take over sys.path.
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).parent)])
)


def empty_drawing(*_):
    return Drawing("", b"", 1.0, [])


def _crossstudy(line):
    from crossstudy.cli.main import main

    main(shlex.split(line))


def _python(script):
    runpy.run_path(script, run_name="__main__")


def _command(program, line, folder, environment, streams):
    from preloaded import EMPTY_STORE

    os.setsid()
    os.chdir(folder)
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    os.environ.update(environment)
    # As in a terminal. A suite that runs in the background inherits an order to ignore Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if "WITH_FIGURES" not in environment:
        html.make_drawing = empty_drawing
    has_own_store = environment.keys() & {"MLFLOW_TRACKING_URI", *WITHOUT_STORE}
    if not (has_own_store or Path("mlflow.db").exists()):
        Path("mlflow.db").write_bytes(EMPTY_STORE)
    for stream, name in ((sys.stdout, "out"), (sys.stderr, "err")):
        os.dup2(os.open(Path(streams, name), os.O_WRONLY | os.O_CREAT), stream.fileno())
    program(line)


class Command:
    def __init__(self, line, folder, environment, program=_crossstudy):
        self._streams = tempfile.TemporaryDirectory()
        arguments = (program, line, folder, environment, self._streams.name)
        self.process = _PROCESSES.Process(target=_command, args=arguments)
        self.process.start()

    def finish(self, status=0):
        self.process.join(240)
        self.process.kill()
        self.out, self.err = (Path(self._streams.name, n).read_text() for n in ("out", "err"))
        self._streams.cleanup()
        assert self.process.exitcode == status, self.out + self.err
        assert "Traceback" not in self.err, self.err
        return self


@dataclass
class User:
    folder: Path
    environment: dict = field(default_factory=dict)

    def start(self, line):
        return Command(line, self.folder, self.environment)

    def __call__(self, line, status=0):
        return self.start(line).finish(status)

    def python(self, script):
        return Command(script, self.folder, self.environment, _python).finish()

    def shell(self, script):
        """Slower, but through the installed script and with nothing imported beforehand."""
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = os.environ | self.environment | {"PATH": path}
        return subprocess.check_output(
            ["bash", "-euc", script], cwd=self.folder, env=environment, text=True, timeout=240
        )

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))

    def results(self, out):
        """results.csv, without the one column that may differ between runs."""
        return pd.read_csv(self.folder / out / "results.csv").drop(columns="fit_seconds")

    def fits(self, out):
        files = (self.folder / out).glob("predictions/fits/*/*.json")
        return {path: path.stat().st_mtime_ns for path in files}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def mlflow_runs(folder):
    """The runs of the store in a folder, by name. No name may come twice."""
    from mlflow import MlflowClient

    client = MlflowClient(f"sqlite:///{quote(str(folder / 'mlflow.db'))}")
    runs = client.search_runs([found.experiment_id for found in client.search_experiments()])
    by_name = {run.info.run_name: run for run in runs}
    assert len(by_name) == len(runs)
    return by_name
