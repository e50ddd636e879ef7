"""Jobs that are requeued or lost, under submitit's local executor, with Slurm's signal."""

import re
from pathlib import Path

import pytest

from terminal_user import wait_until

RUN = "run -m method=waiting evaluator=youden replicates=1 hydra/launcher=submitit_local out=o"
PLUGIN = """
    import os, signal, time
    from pathlib import Path
    from sklearn.naive_bayes import GaussianNB
    from submitit import Job

    Job._results_timeout_s = 0  # It would wait 15 s for the result of a lost job.

    class Waiting(GaussianNB):
        def __init__(self, *, fate=None, priors=None, var_smoothing=1e-9):
            super().__init__(priors=priors, var_smoothing=var_smoothing)
            self.fate = fate

        def fit(self, X, y):
            with open("fitted", "a") as log:
                log.write(".")
            if self.fate == "requeued" and Path("fitted").read_text() == "...":
                for process in (os.getpid(), os.getppid()):
                    os.kill(process, signal.SIGUSR2)
                time.sleep(60)
            if self.fate == "lost":
                os.kill(os.getppid(), signal.SIGKILL)
                os._exit(1)
            while self.fate == "slow" and not Path("go").exists():
                time.sleep(0.05)
            return super().fit(X, y)
"""


@pytest.fixture
def author(user):
    user.write("waiting.py", PLUGIN)
    user.write(
        "conf/method/waiting.yaml",
        "waiting: {estimator: {_target_: waiting.Waiting, priors: [0.5, 0.5]}}",
    )
    return user


def test_a_job_at_its_time_limit_is_requeued_and_resumes(author):
    author(f"{RUN} method.waiting.estimator.fate=requeued hydra.launcher.name=${{name}}")
    (log,) = author.folder.glob("o/launcher/*/.submitit/*/*.out")
    assert len(re.findall("^submitit.*Requeued job", log.read_text(), re.M)) == 1
    assert len(author.results("o")) == 4
    assert (author.folder / "fitted").read_text() == "." * 5  # Only the third began twice.


def test_a_lost_job_stops_neither_its_batch_nor_the_next(author):
    fates = "method.waiting.estimator.fate=lost,slow,plain"
    running = author.start(f"{RUN} {fates} hydra.sweeper.max_batch_size=2")
    errors = Path(running._streams.name, "err")
    wait_until(lambda: errors.exists() and "Waiting for the other jobs" in errors.read_text())
    assert len(list(author.folder.glob("o/launcher/*/.submitit/*/*_submitted.pkl"))) == 2
    (author.folder / "go").touch()
    running.finish(status=1)
    assert author.results("o")["method"].value_counts().to_dict() == {
        "waiting fate=slow": 4,
        "waiting fate=plain": 4,
    }
