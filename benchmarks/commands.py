"""Running a whole command, and making the files that it reads."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv

from crossstudy.simulators import Heterogeneous


class Cost(NamedTuple):
    wall: float  # seconds
    cpu: float  # seconds, of all its processes
    peak: int  # bytes, of all its processes at one moment; 0 unless it was watched


def command(folder, *words, tracking="mlflow.db", watch_memory=False):
    """Run `crossstudy WORDS` in a folder. Watching its memory slows it a little."""
    script = Path(sys.executable).with_name("crossstudy")
    environment = os.environ | {"MLFLOW_TRACKING_URI": f"sqlite:///{folder}/{tracking}"}
    start, cpu_before, peak = time.perf_counter(), _children_cpu(), 0
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen(
            [script, *words], cwd=folder, env=environment, stdout=log, stderr=log
        )
        while watch_memory and process.poll() is None:
            peak = max(peak, _memory(process))
            time.sleep(0.02)
        if process.wait():
            log.seek(0)
            raise subprocess.SubprocessError(f"{' '.join(words)}\n{log.read()}")
    return Cost(time.perf_counter() - start, _children_cpu() - cpu_before, peak)


def _children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _memory(parent):
    """A page that processes share counts once, as it does against a cgroup's limit (Linux)."""
    with suppress(psutil.Error):
        return sum(p.memory_full_info().pss for p in [parent, *parent.children(recursive=True)])
    return 0


def cohort_files(folder, n_studies, n_samples, n_genes, **settings):
    """Simulate studies of `n_samples` each into CSV files. Returns the words that name them."""
    simulator = Heterogeneous(n_studies, n_genes, n_samples, size_spread=0, **settings)
    path = Path(folder, f"{n_studies}x{n_samples}x{n_genes}")
    path.mkdir()
    for study in simulator(np.random.default_rng(0)).studies:
        columns = {"gene": study.genes, **dict(zip(study.samples, study.X.round(4), strict=True))}
        pyarrow.csv.write_csv(pa.table(columns), path / f"{study.name}.csv")
        labels = pd.Series(np.where(study.y, "case", "control"), study.samples, name="label")
        labels.to_csv(path / f"{study.name}.labels.csv", index_label="sample")
    return [f"data.path={path}", "data.case=case"]


def compile_kernels(folder):
    """The first run after installing compiles them, which is no part of any figure."""
    methods = "method=[recommended,panel,meta_tsp,limma_rf,limma_tbb,limma_lasso,limma_nnet]"
    command(folder, "run", methods, "replicates=1")
