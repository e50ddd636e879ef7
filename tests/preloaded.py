"""Slow set-up that every command repeats. It is done once, in the process they are forked from."""

import gc
import tempfile
from pathlib import Path

import numpy as np
import statsmodels.stats.proportion  # noqa: F401
from hydra.core.plugins import Plugins

import crossstudy as cs
from crossstudy.api.progress import without_notes
from crossstudy.cli import fit, predict, report, run, validate  # noqa: F401
from crossstudy.reports.page import html
from crossstudy.reports.tracking import store
from crossstudy.simulators import Heterogeneous

Plugins.instance()
with without_notes():
    studies = Heterogeneous(n_studies=3, n_genes=100)(np.random.default_rng(0))
    result = cs.run(studies, ["recommended", "meta_ktsp"], n_jobs=1)
    str(result), str(cs.fit(studies, "panel", bootstraps=0, n_jobs=1))
html._template("page.html.jinja")
with tempfile.TemporaryDirectory() as folder:
    store._client(f"sqlite:///{folder}/empty.db").search_experiments()
    EMPTY_STORE = Path(folder, "empty.db").read_bytes()
gc.freeze()
gc.set_threshold(50_000)
