"""Reading and preparing a large study, against pandas reading it."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from crossstudy.harness import StudyFolder
from measuring import seconds, show

_TRIES = 7  # Fresh memory comes at a very uneven price.


def reading():
    rng, rows = np.random.default_rng(0), []
    logs = pd.DataFrame(rng.normal(8, 2, (20_000, 2_000))).add_prefix("S").rename("G{}".format)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "A.csv")
        pd.Series(np.arange(2_000) % 2, logs.columns, name="label").to_csv(f"{folder}/A.labels.csv")
        for name, table in {"log values": logs.round(4), "counts": (2**logs).astype(int)}.items():
            table.to_csv(path)
            plain = seconds(lambda: pd.read_csv(path, index_col=0), _TRIES, time.perf_counter)
            ours = seconds(lambda: StudyFolder(folder, 1)(), _TRIES, time.perf_counter)
            rows.append({"file": name, "pandas, s": plain, "ours, s": ours, "ratio": ours / plain})
    show("A CSV of 20,000 genes × 2,000 samples", rows)
