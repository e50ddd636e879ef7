"""The launcher that every sweeper is given.

Hydra takes a launcher only from its own namespace, so pyproject.toml installs this folder as
`hydra_plugins.crossstudy_launcher`. Every Hydra application then imports it: keep it this small.
"""

from collections.abc import Callable, Sequence
from typing import Any

from hydra.core.utils import JobReturn, JobStatus
from hydra.plugins.launcher import Launcher

Batch = Sequence[Sequence[str]]  # each job's overrides
Trials = Callable[[Batch], Sequence[float | Exception]]  # each job's value, or why it has none


class BatchLauncher(Launcher):
    """Hands each batch over whole, so that it is checked and recorded before it is fitted."""

    def setup(self, *, task_function: Trials, **_: Any) -> None:
        self._try = task_function

    def launch(self, job_overrides: Batch, initial_job_idx: int) -> Sequence[JobReturn]:
        returns = [JobReturn(overrides=words) for words in job_overrides]
        for returned, value in zip(returns, self._try(job_overrides), strict=True):
            has_failed = isinstance(value, Exception)
            returned.status = JobStatus.FAILED if has_failed else JobStatus.COMPLETED
            returned.return_value = value
        return returns
