"""Where Hydra finds configs, and which of its own settings a config has changed."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hydra import initialize_config_module
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import DictConfig, OmegaConf

from ...harness.errors import UserError
from .options import PACKAGED
from .overrides import key_of

# Those that Hydra sets itself, and those that only bear on how a config is composed.
_OF_COMPOSING = (
    *("overrides", "runtime", "job.override_dirname", "job.config_name"),
    *("mode", "searchpath", "job.name"),
)


class _UserFolder(SearchPathPlugin):
    path: Path | None = None  # set only while our own search path is made

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if self.path is not None:
            search_path.append("user", f"file://{self.path}")


def config_loader(user_folder: Path | None) -> ConfigLoader:
    """The caller may be a Hydra application too, and keeps its own state."""
    if user_folder is not None:
        _refuse_hidden_files(user_folder)
    Plugins.instance().register(_UserFolder)
    shared = GlobalHydra.instance()
    callers, shared.hydra, _UserFolder.path = shared.hydra, None, user_folder
    try:
        initialize_config_module("crossstudy.conf", "crossstudy", version_base="1.3")
        return shared.config_loader()
    finally:
        shared.hydra, _UserFolder.path = callers, None


def _refuse_hidden_files(user_folder: Path) -> None:
    """Of two files with one name, Hydra would use the packaged one without a word."""
    for packaged in PACKAGED.glob("*/**/*.yaml"):
        twin = user_folder / packaged.relative_to(PACKAGED)
        if twin.is_file() and twin.read_bytes() != packaged.read_bytes():
            raise UserError(f"{twin.parent}: {twin.stem!r} is built in. Rename yours.")


def changed_settings(hydra: DictConfig, defaults: DictConfig) -> list[str]:
    """The keys under `hydra` that a config or the command line sets, such as `sweep.dir`."""
    usual = dict(_leaves(OmegaConf.to_container(defaults)))
    keys = [key_of(word)[len("hydra.") :] for word in hydra.overrides.hydra]
    keys += [k for k, value in _leaves(OmegaConf.to_container(hydra)) if usual.get(k) != value]
    return [key for key in keys if not is_under(key, *_OF_COMPOSING)]


def is_under(key: str, *parents: str) -> bool:
    return f"{key}.".replace("/", ".").startswith(tuple(f"{parent}." for parent in parents))


def _leaves(settings: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
