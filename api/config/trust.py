"""Which of a result folder's evaluators may run. The folder may come from anyone."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from ...harness.running.code_digests import targets
from ...harness.running.plugins import find_in_working_directory
from ..progress import note
from .instantiating import build
from .options import PACKAGED


def trusted_evaluators(
    configs: Mapping[str, Any], folders: Sequence[Path], config_dir: str | Path | None
) -> dict[str, Any]:
    """Build those whose code the package's configs name, or the user's own configs do."""
    built_in = _named_in(PACKAGED / "evaluator")
    own_configs = Path(config_dir or "conf").expanduser()
    is_own = not any(_could_supply_code(folder, own_configs) for folder in folders)
    allowed = built_in | (_named_in(own_configs) if is_own else set())
    evaluators = {}
    for name, config in configs.items():
        wanted = set(map(str, targets(config)))
        if not wanted:
            remedy = f"In Python, give it again as metrics={{{name!r}: ...}}."
            note(f"Left out evaluator {name}, which no config can build. {remedy}")
            continue
        if not wanted <= allowed:
            note(
                f"Left out evaluator {name}: no config of yours names its code. Report from the "
                "directory that has its conf/, outside the result folder, or repeat the run."
            )
            continue
        if not wanted <= built_in:
            find_in_working_directory(first=False)
        evaluators[name] = build(config, f"Evaluator {name}")
    return evaluators


def _could_supply_code(folder: Path, own_configs: Path) -> bool:
    """Whether an import from the working directory, or the configs, could come from the folder."""
    is_package = any(folder.glob("__init__.*"))
    places = Path.cwd(), own_configs.resolve()
    return is_package or any(place.is_relative_to(folder.resolve()) for place in places)


def _named_in(folder: Path) -> set[str]:
    names: set[str] = set()
    for path in folder.rglob("*.yaml"):
        with suppress(OSError, yaml.YAMLError):
            names.update(map(str, targets(yaml.safe_load(path.read_bytes()))))
    return names
