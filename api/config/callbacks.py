"""The callbacks of `hydra.callbacks`. Hydra's own way to call them is private."""

import warnings
from functools import partialmethod
from typing import Any

from hydra.utils import instantiate
from omegaconf import DictConfig


class Callbacks:
    """As Hydra's manual has it, an end is told in reverse order, and an error is a warning."""

    def __init__(self, config: DictConfig) -> None:
        self._each = [instantiate(each) for each in config.hydra.callbacks.values()]

    def _tell(self, event: str, **facts: Any) -> None:
        for callback in self._each[:: -1 if event.endswith("_end") else 1]:
            try:
                getattr(callback, event)(**facts)
            except Exception as error:  # It is the user's code.
                name = f"{type(callback).__name__}.{event}"
                warnings.warn(f"{name} raised {type(error).__name__}: {error}", stacklevel=2)

    on_run_start = partialmethod(_tell, "on_run_start")
    on_run_end = partialmethod(_tell, "on_run_end")
    on_multirun_start = partialmethod(_tell, "on_multirun_start")
    on_multirun_end = partialmethod(_tell, "on_multirun_end")
    on_job_start = partialmethod(_tell, "on_job_start")
    on_job_end = partialmethod(_tell, "on_job_end")
