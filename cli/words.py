"""From a command's parsed arguments to what the API takes."""

import re
import shlex
from argparse import Namespace
from pathlib import Path
from typing import Any

from ..api.config.order import Order
from ..harness.errors import UserError
from ..harness.running.plugins import allow_plugins


def command_line(arguments: Namespace) -> str:
    return shlex.join(["crossstudy", *arguments.words])


def order_of(arguments: Namespace, sweeps: bool = False) -> Order:
    allow_plugins()
    return Order(arguments.overrides, command_line(arguments), arguments.config_dir, sweeps, True)


def folder_and_keys(arguments: Namespace) -> tuple[Path, dict[str, Any]]:
    """The folder of `validate` or `recalibrate`, bare or as `data.path=`, and the other keys."""
    words = [arguments.folder, *arguments.overrides]
    if not re.match(r"data\.\w+=", arguments.folder):
        words[0] = f"data.path={arguments.folder}"
    paths = [word for word in words if word.startswith("data.path=")]
    if len(paths) != 1:
        raise UserError("Name one folder of studies, right after the signature.")
    folder = Path(paths[0].removeprefix("data.path=")).expanduser()
    if not (others := [word for word in words if word not in paths]):
        return folder, {}
    from ..api.config.composing import compose_jobs  # Hydra is slow to import

    (composed,) = compose_jobs("inspect", Order(["data.path=.", *others]))
    keys = composed.config["data"].items()
    return folder, {key: value for key, value in keys if key not in ("_target_", "path")}
