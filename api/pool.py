"""The one pool of workers that all of a run's jobs share."""

from collections.abc import Sequence

from joblib import effective_n_jobs

from ..harness.errors import counted
from ..harness.running.job import Job, run_jobs, workers_in_memory
from ..harness.running.store import Store
from ..harness.running.workers import Workers
from .config.jobs import Part
from .progress import note, progress_bar

# Python's workers cannot be forked, and take this long to start. Small work is over by then.
_WORKER_START_SECONDS, _SMALL_BYTES = 3.0, 2**26


class Pool:
    """It is sized for some jobs, and then fits those or others like them."""

    def __init__(self, parts: Sequence[Part], store: Store, from_shell: bool) -> None:
        jobs, n_jobs = [part.job for part in parts], parts[0].config["n_jobs"] or 1
        self._store, n_workers = store, effective_n_jobs(n_jobs)
        if (room := workers_in_memory(jobs)) < n_workers:
            note(f"Note: there is memory for only {counted(room, 'worker')}.")
        # Only a process of its own can be stopped at a time limit.
        has_limit = any(job.time_limit for job in jobs)
        is_apart = from_shell or n_workers > 1 or has_limit
        self._workers = Workers(min(n_workers, room), fork=from_shell) if is_apart else None
        is_small = max(job.data.n_bytes for job in jobs) < _SMALL_BYTES
        may_be_quick = is_small and n_jobs < 0 and not (from_shell or has_limit)
        self._seconds_here = _WORKER_START_SECONDS * may_be_quick

    def close(self) -> None:
        if self._workers is not None:
            self._workers.close()

    def fit(self, jobs: Sequence[Job], leaves_line: bool = False) -> None:
        """Do the fits that the store lacks. The cores stay busy from one job to the next."""
        total = sum(len(job.replicates) for job in jobs)
        n_permuted = sum(len(job.replicates) for job in jobs if job.permuted)
        methods = {name for job in jobs for name in job.methods}
        what = f"{counted(len(methods), 'method')}, {counted(total - n_permuted, 'replicate')}"
        what += f" and {n_permuted:,} with permuted labels" * bool(n_permuted)
        with progress_bar(what, total, transient=not leaves_line) as advance:
            run_jobs(jobs, self._store, self._workers, advance, self._seconds_here)
