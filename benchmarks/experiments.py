"""The papers' experiments and the smallest run, as a user waits for them."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from commands import command, compile_kernels
from measuring import seconds, show

LIBRARIES = (
    "import hydra, matplotlib.figure, mlflow.store.tracking.sqlalchemy_store, numba, sklearn.svm"
)


def _experiment(folder, name):
    cost = command(folder, "run", f"experiment={name}", tracking=f"{name}.db")
    out = Path(folder, "outputs", name)
    started = min(path.stat().st_mtime for path in out.glob("predictions/plans/*"))
    fits = list(out.glob("predictions/fits/*/*.json"))
    fitting = max(path.stat().st_mtime for path in fits) - started
    in_fits = sum(json.loads(path.read_bytes())["seconds"] for path in fits)
    return {
        "experiment": name,
        "s": cost.wall,
        "cores busy": cost.cpu / cost.wall,
        "% of the time with no fit running": 100 * (1 - fitting / cost.wall),
        "% of the CPU outside training": 100 * (1 - in_fits / cost.cpu),
    }


def experiments():
    with tempfile.TemporaryDirectory() as folder:
        compile_kernels(folder)
        rows = [_experiment(folder, f"{name}_simulation") for name in ("metaktsp", "novianti")]
    show("Whole experiments, each into a new MLflow store", rows)


def start_up():
    def wall(work):
        return seconds(work, clock=time.perf_counter)

    with tempfile.TemporaryDirectory() as folder:
        names = iter(range(99))

        def smallest_run(tracking):
            words = ("method=majority", "replicates=1", f"name=run{next(names)}")
            command(folder, "run", *words, tracking=tracking)

        times = {
            "importing the libraries": wall(
                lambda: subprocess.run([sys.executable, "-c", LIBRARIES], check=True)
            ),
            "run method=majority replicates=1": wall(lambda: smallest_run("kept.db")),
            "the same, making MLflow's store": wall(lambda: smallest_run(f"{next(names)}.db")),
            "--help": wall(lambda: command(folder, "--help")),
        }
    floor = times["importing the libraries"]
    show(
        "Start-up", [{"work": w, "s": s, "times the imports": s / floor} for w, s in times.items()]
    )
