"""From a resolved config to objects, with one clear message for whatever is wrong with it."""

import inspect
import pkgutil
from collections.abc import Iterator
from functools import partial
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate

from ...harness.errors import UserError, unknown
from .order import Given
from .overrides import literal

_HYDRA_KEYS = {"_target_", "_args_", "_partial_", "_recursive_", "_convert_"}


def build(config: Any, what: str) -> Any:
    """Instantiate a config with Hydra. Its texts stay as they are, even those that hold `${`.

    Constructors get plain lists and dicts, unless the config sets `_convert_`.
    """
    try:
        for node in (node for node in _nodes(config) if not isinstance(node, Given)):
            _check(node)
        return _instantiate(config)
    except (Exception, SystemExit) as error:  # a plugin's module or constructor may do anything
        raise UserError(f"{what}: {_reason(error)}") from None


def _instantiate(config: Any) -> Any:
    if isinstance(config, Given):
        return config.item
    if not any(isinstance(node, Given) for node in _nodes(config)):
        # Escaped twice, since Hydra resolves `${...}` when it copies a config and when it reads it.
        wrapped = {"built": literal(literal(config)), "_convert_": "all"}
        return _with_plain_partials(instantiate(wrapped)["built"])
    # Hydra would take an object that is a dataclass apart, so it never sees one.
    parts = {key: _instantiate(value) for key, value in config.items() if key not in _HYDRA_KEYS}
    return pkgutil.resolve_name(config["_target_"])(**parts) if "_target_" in config else parts


def _nodes(config: Any) -> Iterator[dict[str, Any]]:
    if isinstance(config, dict):
        yield config
    if isinstance(config, dict | list):
        for value in config.values() if isinstance(config, dict) else config:
            yield from _nodes(value)


def _check(node: dict[str, Any]) -> None:
    """Refuse what Hydra would report late, or without the name that was meant."""
    if node.get("_convert_") == "none" and "${" in repr(node):
        raise UserError("with `_convert_: none`, a text must not hold '${'.")
    try:
        parameters = inspect.signature(pkgutil.resolve_name(node["_target_"])).parameters
    except (KeyError, ImportError, AttributeError, ValueError, TypeError):
        return  # There is no target, or Hydra says what is wrong with it.
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters.values()):
        for key in node.keys() - parameters.keys() - _HYDRA_KEYS:
            raise unknown("key", str(key), parameters)


def _with_plain_partials(built: Any) -> Any:
    """Hydra's kind of partial checks itself at each call, which takes longer than most metrics."""
    if isinstance(built, partial):
        return partial(built.func, *built.args, **built.keywords)
    if isinstance(built, dict):
        return {key: _with_plain_partials(value) for key, value in built.items()}
    return built


def _reason(error: BaseException) -> str:
    while isinstance(error, InstantiationException) and error.__cause__:
        error = error.__cause__
    if isinstance(error, UserError | InstantiationException):
        return str(error).partition("\nfull_key")[0]
    return f"{type(error).__name__}: {' '.join(str(error).split())}"
