"""From a command's parsed arguments to what the API takes."""

import shlex
from argparse import Namespace
from typing import Any

from ..api.config.order import Order
from ..harness.errors import UserError
from ..harness.running.plugins import allow_plugins


def command_line(arguments: Namespace) -> str:
    return shlex.join(["crossstudy", *arguments.words])


def order_of(arguments: Namespace, sweeps: bool = False) -> Order:
    allow_plugins()
    return Order(arguments.overrides, command_line(arguments), arguments.config_dir, sweeps, True)


def reading_keys(arguments: Namespace) -> dict[str, Any]:
    """The `data.` keys that follow the folder of `validate` and `recalibrate`."""
    if any(word.startswith("data.path=") for word in (arguments.folder, *arguments.overrides)):
        raise UserError("Name the folder right after the signature, without `data.path=`.")
    if not arguments.overrides:
        return {}
    from ..api.config.composing import compose_jobs  # Hydra is slow to import

    (composed,) = compose_jobs("inspect", Order(["data.path=.", *arguments.overrides]))
    return {k: v for k, v in composed.config["data"].items() if k not in ("_target_", "path")}
