"""From a resolved config to objects, with one clear message for whatever is wrong with it."""

import inspect
import sys
from functools import partial
from pathlib import Path
from typing import Any

from hydra.utils import get_object

from ...harness.errors import UserError, unknown


def allow_plugins() -> None:
    """A console script, unlike `python -m`, does not look for modules in the working directory."""
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))


def build(config: Any, what: str) -> Any:
    """Instantiate a config as Hydra does."""
    try:
        return _instantiate(config)
    except UserError as error:
        raise UserError(f"{what}: {error}") from None
    except (Exception, SystemExit) as error:  # a plugin's module or constructor may do anything
        cause = error.__cause__ or error
        raise UserError(f"{what}: {type(cause).__name__}: {cause}") from None


def _instantiate(config: Any) -> Any:
    # hydra.utils.instantiate would parse the resolved text again, and take "${" in a label for an
    # interpolation. It also hides which key was mistyped.
    if isinstance(config, list):
        return [_instantiate(item) for item in config]
    if not isinstance(config, dict):
        return config
    arguments = {k: _instantiate(v) for k, v in config.items() if not str(k).startswith("_")}
    if "_target_" not in config:
        return arguments
    try:
        target = get_object(config["_target_"])
    except ImportError as error:
        reason = error.__cause__ or error
        raise UserError(f"cannot import {config['_target_']} ({reason!r}).") from None
    parameters = inspect.signature(target).parameters
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters.values()):
        for key in arguments.keys() - parameters.keys():
            raise unknown("key", key, parameters)
    positional = _instantiate(config.get("_args_", []))
    if config.get("_partial_"):
        return partial(target, *positional, **arguments)
    return target(*positional, **arguments)
