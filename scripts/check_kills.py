"""A 200-job sweep that is killed 100 times must end equal to an undisturbed one.

python scripts/check_kills.py [KILLS]
"""

import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

SWEEP = [
    *(Path(sys.executable).with_name("crossstudy"), "run", "-m", "data.effect=0.6,0.8,1,1.2"),
    *("first_replicate=range(50)", "replicates=1", "method=[meta_ktsp,mega_cart,single_svm]"),
]
KILLS = int(sys.argv[1]) if len(sys.argv) > 1 else 100


def start(folder, out):
    quiet = subprocess.DEVNULL
    return psutil.Popen([*SWEEP, f"out={out}"], cwd=folder, stdout=quiet, stderr=quiet)


def n_fits(out):
    return len(list(out.glob("predictions/fits/*/*.json")))


def disturb(folder, total):
    """Kill the parent or a child at random points of the fitting, and twice as it ends."""
    rng, run = random.Random(0), start(folder, "killed")
    for due in [*sorted(rng.sample(range(total - 100), KILLS - 2)), total, total]:
        while n_fits(folder / "killed") < due:
            if run.poll() is not None:
                sys.exit(f"The sweep ended early, with status {run.returncode}.")
            time.sleep(0.02)
        time.sleep(rng.uniform(0, 4 if due == total else 0.05))
        children = run.children()  # the workers, and the process that logs to MLflow
        victim = rng.choice(children) if children and due < total and rng.random() < 0.5 else run
        with suppress(psutil.NoSuchProcess):
            victim.kill()
        print("Killed", "the parent" if victim is run else "a child", f"at {due} of {total} fits.")
        if victim is run:
            run.wait()
            run = start(folder, "killed")
    run.wait()


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        assert start(folder, "calm").wait() == 0
        disturb(folder, n_fits(folder / "calm"))
        assert start(folder, "killed").wait() == 0
        calm, killed = (
            pd.read_csv(folder / out / "results.csv").drop(columns="fit_seconds")
            for out in ("calm", "killed")
        )
    pd.testing.assert_frame_equal(killed, calm, check_exact=True)
    print(f"All {len(calm):,} rows are equal.")


if __name__ == "__main__":
    main()
