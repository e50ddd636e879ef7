"""What the workers may use: time, memory and open files."""

import errno
import resource
import time
from contextlib import closing
from dataclasses import replace

import numba
import numpy as np
import psutil
import pytest
from sklearn.naive_bayes import GaussianNB

from crossstudy.api import progress
from crossstudy.harness import Collection, LeaveOneStudyOut, Method, Study, UserError, limits
from crossstudy.harness.results.scoring import Results
from crossstudy.harness.running import workers
from crossstudy.harness.running.data import Data
from crossstudy.harness.running.job import Job, run_jobs, workers_in_memory
from crossstudy.harness.running.store import Store
from crossstudy.harness.running.worker import Worker
from crossstudy.methods.compiling import compiled
from terminal_user import wait_until

# The other threads, pytest-xdist's, take no lock that a worker needs.
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded")
RNG = np.random.default_rng(0)
STUDIES = Collection([Study(name, RNG.normal(size=(20, 50)), np.arange(20) % 2) for name in "AB"])


class Endless(GaussianNB):
    def fit(self, X, y):
        time.sleep(600)


def job_of(*estimators):
    methods = {type(e).__name__: Method(e, "single", preprocess=None) for e in estimators}
    identities = {name: name for name in methods}
    return Job(Data(lambda rng: STUDIES), LeaveOneStudyOut(), methods, identities, range(1))


def results_of(job, folder):
    with closing(workers.Workers(2, fork=True)) as pool:
        run_jobs([job], Store(folder), pool)
    return Results.load([(Store(folder), job.record())], {})


def test_a_fit_past_the_time_limit_is_a_named_failure_and_the_rest_go_on(tmp_path):
    results = results_of(replace(job_of(Endless(), GaussianNB()), time_limit=2), tmp_path)
    assert results.table["method"].tolist() == ["GaussianNB"] * 2
    assert results.gaps["reason"].tolist() == ["It passed the time limit of 2 s."] * 2


@pytest.mark.skipif(not psutil.LINUX, reason="Workers are forked only on Linux.")
def test_workers_read_the_data_where_it_is(tmp_path, monkeypatch):
    monkeypatch.setattr(Study, "__reduce_ex__", lambda *_: pytest.fail("A study was copied."))
    assert len(results_of(job_of(GaussianNB()), tmp_path).table) == 2


def test_workers_stay_within_the_limit_on_open_files(monkeypatch):
    before = psutil.Process().num_fds()
    started = [Worker(psutil.LINUX, {}) for _ in range(2)]
    assert psutil.Process().num_fds() - before <= 2 * workers._FILES_PER_WORKER + (not psutil.LINUX)
    for worker in started:
        worker.kill()
    raised = []
    monkeypatch.setattr(resource, "setrlimit", lambda _, limit: raised.append(limit[0]))
    monkeypatch.setattr(resource, "getrlimit", lambda _: (256, resource.RLIM_INFINITY))
    assert workers.Workers(192).count == 192
    assert raised[0] > 3 * 192
    monkeypatch.setattr(resource, "getrlimit", lambda _: (256, 256))
    assert 60 < workers.Workers(192).count < 256 // 3


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/slurm/job/task", {"slurm/job/memory.max": 2**20, "slurm/job/task/memory.max": "max"}),
        ("0::/job", {"job/memory.max": "max", "job/memory.high": 2**20}),
        ("5:cpu:/\n4:memory:/not/mounted", {"memory/memory.limit_in_bytes": 2**20}),
    ],
)
def test_the_allowance_is_the_lowest_of_the_cgroups_above(tmp_path, membership, files):
    texts = {f"sys/fs/cgroup/{name}": limit for name, limit in files.items()}
    for name, text in (texts | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert limits.memory_allowance(tmp_path) == 2**20
    assert limits.memory_allowance(tmp_path / "none") == psutil.virtual_memory().total


def test_little_memory_means_fewer_workers_and_too_little_a_refusal(monkeypatch):
    job, held = job_of(GaussianNB()), psutil.Process().memory_info().rss
    monkeypatch.setattr(limits, "memory_allowance", lambda: held + 2.5 * 2**27)
    job.check()
    assert workers_in_memory([job]) == 2
    monkeypatch.setattr(limits, "memory_allowance", lambda: held // 2)
    with pytest.raises(UserError, match="ask for more memory"):
        job.check()


def test_a_kernel_runs_though_the_disk_is_too_full_to_keep_it(monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(numba.core.caching.IndexDataCacheFile, "save", refuse)
    with pytest.warns(UserWarning, match="No space left.*NUMBA_CACHE_DIR"):
        assert compiled(lambda x: x + 1)(1) == 2


def test_a_redirected_log_gets_a_line_from_a_slow_step_only(monkeypatch, capsys):
    with progress.progress_bar("Quick", transient=True):
        pass
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "_FIRST_LINE_SECONDS", 0.01)
    with progress.progress_bar("Slow", 4, transient=True) as advance:
        advance(1)
        wait_until(lambda: "Slow: 25% after" in capsys.readouterr().err)
