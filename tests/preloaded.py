"""Slow set-up that every command repeats. It is done once, in the process they are forked from."""

import io

import mlflow.store.tracking.sqlalchemy_store  # noqa: F401
import numpy as np
import statsmodels.stats.proportion  # noqa: F401
from hydra.core.plugins import Plugins
from matplotlib import rc_context
from matplotlib.figure import Figure

from crossstudy import simulators  # noqa: F401
from crossstudy.cli import fit, predict, report, run, validate  # noqa: F401
from crossstudy.harness.running.code_digests import fitting_code
from crossstudy.methods import MetaKTSP

Plugins.instance()
fitting_code()
MetaKTSP(n_jobs=1).fit(np.eye(4), [0, 1, 0, 1])
with rc_context({"pdf.fonttype": 42}):
    figure = Figure()
    figure.suptitle("fonts")
    for kind in ("svg", "pdf"):
        figure.savefig(io.BytesIO(), format=kind)
