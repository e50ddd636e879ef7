"""Where Hydra finds configs, and which of its own settings a config may change."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.utils import JobRuntime, setup_globals
from omegaconf import DictConfig, OmegaConf

from ...harness.errors import UserError
from .options import PACKAGED

# Keys under `hydra` that may differ from their defaults: first those that Hydra sets itself, then
# those that a user may set for any command.
_HONOURED = (
    *("overrides", "runtime", "job.override_dirname", "job.config_name"),
    *("mode", "searchpath", "job.name"),
)
_HONOURED_BY_RUN = ("launcher", "sweeper.params", "sweeper.max_batch_size")
_TRUE_ANYWAY = {"job.chdir": False, "output_subdir": None}
_ADVICE = {
    "run": "Choose the result folder with out=DIR.",
    "sweep": "Choose the result folder with out=DIR.",
    "sweeper": "A sweep is a grid; tune a method inside its training folds, with TunedClassifier.",
    "launcher": "Only `crossstudy run` launches jobs.",
}


def config_loader(user_folder: Path | None = None) -> ConfigLoader:
    version.setbase("1.3")
    setup_globals()
    JobRuntime().set("name", "crossstudy")
    search_path = create_config_search_path("pkg://crossstudy.conf")
    if user_folder is not None:
        _refuse_hidden_files(user_folder)
        search_path.prepend("user", f"file://{user_folder}", SearchPathQuery(provider="schema"))
    return ConfigLoaderImpl(search_path)


def _refuse_hidden_files(user_folder: Path) -> None:
    """Of two files with one name, Hydra would use the packaged one without a word."""
    for packaged in PACKAGED.glob("*/**/*.yaml"):
        twin = user_folder / packaged.relative_to(PACKAGED)
        if twin.is_file() and twin.read_bytes() != packaged.read_bytes():
            raise UserError(f"{twin.parent}: {twin.stem!r} is built in. Rename yours.")


def refuse_idle_settings(config: DictConfig, defaults: DictConfig, launches: bool) -> None:
    """All jobs share one pool of workers and one folder, so much of `hydra.*` would do nothing."""
    honoured = _HONOURED + (_HONOURED_BY_RUN if launches else ())
    if (size := config.hydra.sweeper.get("max_batch_size")) is not None and size < 1:
        raise UserError(f"hydra.sweeper.max_batch_size is at least 1, not {size}.")
    usual = dict(_leaves(OmegaConf.to_container(defaults.hydra)))
    for key, value in _leaves(OmegaConf.to_container(config.hydra)):
        is_usual = (key, value) in usual.items() or (key, value) in _TRUE_ANYWAY.items()
        if not is_usual and not any(f"{key}.".startswith(f"{name}.") for name in honoured):
            group = key.partition(".")[0]
            option = config.hydra.runtime.choices.get(f"hydra/{group}")
            is_chosen = option != defaults.hydra.runtime.choices.get(f"hydra/{group}")
            setting = f"hydra/{group}={option}" if is_chosen else f"hydra.{key}"
            raise UserError(f"{setting} is not supported. {_ADVICE.get(group, 'Leave it out.')}")


def _leaves(settings: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
