"""Which of a result folder's configs may be built. The folder may come from anyone."""

import os
import pkgutil
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from sklearn.base import BaseEstimator

from ...harness.running.code_digests import targets, text_values
from ...harness.running.plugins import find_in_working_directory
from ...harness.signatures import published
from ...methods import RScript
from ..progress import note
from .instantiating import build
from .options import PACKAGED

_PUBLIC_CLASS = re.compile(r"(sklearn|crossstudy\.methods)(\.[a-z][a-z_]*)*\.[A-Z]\w*")
_PUBLISHED = {f"{published.__name__}.Published{kind}" for kind in ("Weights", "Signature")}


class Trust:
    """A config may name the code that the package's configs name, or the user's own do."""

    def __init__(self, folders: Sequence[Path], config_dir: str | Path | None) -> None:
        own_configs = Path(config_dir or "conf").expanduser()
        is_own = not any(_could_supply_code(folder, own_configs) for folder in folders)
        self._own = _configs_in(own_configs) if is_own else []

    def strangers(self, config: Any, *groups: str) -> list[str]:
        """The code that it names and may not run. `groups` are those of the package's configs."""
        built_in = [_configs_in(PACKAGED / group) for group in groups]
        wanted = set(map(str, targets(config))) - {*targets(built_in), *_PUBLISHED}
        plugins = {name for name in wanted if "method" not in groups or not _is_estimator(name)}
        if strangers := plugins - set(map(str, targets(self._own))):
            return sorted(strangers)
        if plugins:
            find_in_working_directory(first=False)
        # A path may be that of a script, or of a cache of pickles.
        paths = {text for text in text_values(config) if _is_path(text)}
        return sorted(paths - set(text_values(self._own))) if wanted and "method" in groups else []


def trusted_evaluators(configs: Mapping[str, Any], trust: Trust | None) -> dict[str, Any]:
    """With no `trust` to ask, all that a config can build are built."""
    evaluators = {}
    for name, config in configs.items():
        if not any(targets(config)):
            remedy = f"In Python, give it again as metrics={{{name!r}: ...}}."
            note(f"Left out evaluator {name}, which no config can build. {remedy}")
        elif trust and trust.strangers(config, "evaluator"):
            note(
                f"Left out evaluator {name}: no config of yours names its code. Report from the "
                "directory that has its conf/, outside the result folder, or repeat the run."
            )
        else:
            evaluators[name] = build(config, f"Evaluator {name}")
    return evaluators


def _is_estimator(name: str) -> bool:
    """Whether it is one of ours or of scikit-learn's. `RScript` runs whatever file it is given."""
    with suppress(ImportError, AttributeError):
        found = pkgutil.resolve_name(name) if _PUBLIC_CLASS.fullmatch(name) else None
        return isinstance(found, type) and issubclass(found, BaseEstimator) and found is not RScript
    return False


def _is_path(text: str) -> bool:
    """Also by way of a folder that is still to be made, as in `new/../cache`."""
    with suppress(ValueError):  # a null byte
        return bool(text) and os.path.lexists(os.path.realpath(os.path.expanduser(text)))  # noqa: PTH111
    return False


def _could_supply_code(folder: Path, own_configs: Path) -> bool:
    """Whether an import from the working directory, or the configs, could come from the folder."""
    is_package = any(folder.glob("__init__.*"))
    places = Path.cwd(), own_configs.resolve()
    return is_package or any(place.is_relative_to(folder.resolve()) for place in places)


def _configs_in(folder: Path) -> list[Any]:
    configs = []
    for path in folder.rglob("*.yaml"):
        with suppress(OSError, yaml.YAMLError):
            configs.append(yaml.load(path.read_bytes(), yaml.CSafeLoader))
    return configs
