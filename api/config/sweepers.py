"""A sweeper that chooses its jobs as it goes, such as Optuna's."""

import copy
from enum import Enum

from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from hydra.utils import get_class
from omegaconf import DictConfig, OmegaConf, open_dict, read_write

from ...harness.errors import UserError
from .launcher import Trials

_LAUNCHER = "hydra_plugins.crossstudy_launcher.BatchLauncher"


def check_storage(sweeper: DictConfig) -> None:
    if str(sweeper.get("storage")).startswith(("sqlite", "mysql", "postgres")):
        raise UserError(
            "hydra.sweeper.storage cannot be a database: the sweeper's Optuna 2 does not work with "
            "MLflow's SQLAlchemy 2. Leave it out. The same command resumes without it."
        )


def sweep(
    config: DictConfig,
    context: HydraContext,
    words: list[str],
    trials: Trials,
    is_lower_better: bool,
) -> None:
    config = copy.deepcopy(config)
    with read_write(config.hydra), open_dict(config.hydra):
        config.hydra.launcher = {"_target_": _LAUNCHER}
        sweeper = config.hydra.sweeper
        if sweeper.get("params"):
            sweeper.params = {}  # They are among the words.
        # Optuna's own defaults would look for the worst trial, and for other ones on resuming.
        if isinstance(sweeper.get("direction"), Enum):
            sweeper.direction = "minimize" if is_lower_better else "maximize"
        if OmegaConf.select(sweeper, "sampler.seed", default=0) is None:
            sweeper.sampler.seed = config.seed % 2**32
    plugins = Plugins.instance()
    plugins.register(get_class(_LAUNCHER))  # Hydra does not find it in an editable install.
    plugins.instantiate_sweeper(config=config, hydra_context=context, task_function=trials).sweep(
        words
    )
