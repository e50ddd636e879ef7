"""Composing configs with Hydra, into plain data."""

import re
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_module
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from ...harness.errors import UserError, a_few, unknown
from ..list import GROUPS, PACKAGED, options
from . import overrides
from .instantiating import allow_plugins
from .overrides import Override

# Set on a composed config, so that a sweep over them composes once.
_PLAIN_KEY = re.compile(r"data\.\w+|protocol\.\w+|seed|replicates|first_replicate")


def _lookup(key: Any, keys: Sequence[Any], values: Sequence[Any]) -> Any:
    if key not in keys:
        raise ValueError(f"it has a default only for {list(keys)}, not for {key}; set it yourself")
    return values[list(keys).index(key)]


OmegaConf.register_new_resolver("lookup", _lookup, replace=True)


@dataclass(frozen=True)
class Composed:
    config: dict[str, Any]  # resolved, without Hydra's own part
    choices: dict[str, Any]  # the option chosen in each group
    launcher: dict[str, Any]


def compose_jobs(primary: str, arguments: Namespace, sweeps: bool = False) -> list[Composed]:
    """One config for each job. `sweeps` is `-m`; an experiment may also ask for a sweep."""
    allow_plugins()
    search_path = _search_path(arguments.config_dir)
    choices = [overrides.parse(word) for word in arguments.overrides]
    jobs = []
    with _explained(arguments.config_dir):
        for given in overrides.combinations(choices):
            hydra = _compose(primary, search_path + _hydra_words(given)).hydra
            swept = next((c[0].key for c in choices if len(c) > 1), None)
            if swept and not (sweeps or hydra.mode == RunMode.MULTIRUN):
                how = "add -m to sweep, or " if primary == "config" else ""
                raise UserError(
                    f"{swept} has several values: {how}write a list as '{swept}=[a,b]'."
                )
            for own in overrides.combinations(
                overrides.sweep_choices(hydra.sweeper.params or {}, given)
            ):
                jobs.append(_resolve(primary, search_path, (*own, *given)))
            if len(jobs) > overrides.MAX_JOBS:
                raise UserError(f"A sweep may have up to {overrides.MAX_JOBS:,} jobs.")
    return jobs


def only_method(config: dict[str, Any]) -> tuple[str, Any]:
    methods: dict[str, Any] = config.get("method") or {}
    if len(methods) != 1:
        raise UserError(f"Choose one method; got {a_few(methods) or 'none'}.")
    return next(iter(methods.items()))


def _search_path(config_dir: str | None) -> tuple[str, ...]:
    if config_dir is None:
        return ()
    folder = Path(config_dir).expanduser().resolve()
    if not folder.is_dir():
        raise UserError(f"--config-dir {config_dir} is not a folder.")
    for group in GROUPS if folder != PACKAGED.resolve() else ():
        # Hydra would silently use the packaged one.
        if taken := sorted(options(folder, group).keys() & options(PACKAGED, group).keys()):
            raise UserError(f"{config_dir}/{group}: {a_few(taken)} is built in. Rename yours.")
    quoted = str(folder).replace("'", r"\'")
    return (f"hydra.searchpath=['file://{quoted}']",)


def _is_plain(override: Override) -> bool:
    return override.is_text or bool(_PLAIN_KEY.fullmatch(override.key))


def _hydra_words(given: Sequence[Override]) -> tuple[str, ...]:
    # A method's settings may be set though its file leaves them at their defaults. A mistyped one
    # is refused when the method is built.
    words = (str(override) for override in given if not _is_plain(override))
    return tuple(f"++{word}" if word.startswith("method.") else word for word in words)


@cache
def _compose(primary: str, words: tuple[str, ...]) -> DictConfig:
    with (
        initialize_config_module("crossstudy.conf", version_base="1.3"),
        warnings.catch_warnings(action="ignore"),
    ):
        return compose(primary, list(words), return_hydra_config=True)


def _resolve(primary: str, search_path: tuple[str, ...], given: Sequence[Override]) -> Composed:
    composed = _compose(primary, search_path + _hydra_words(given))
    # Jobs with the same words set the same keys, so the cached config can serve them in turn.
    for override in filter(_is_plain, given):
        group, _, key = override.key.rpartition(".")
        node = composed[group] if group else composed
        if key not in node.keys():  # noqa: SIM118 (`in` is false for a key that awaits its value)
            known = [f"{group}.{name}".lstrip(".") for name in map(str, node) if name[:1] != "_"]
            if group == "data" and key in ("path", "case", "control"):
                raise UserError(f"{override.key} is for a folder of studies: add data=files.")
            raise unknown("key", override.key, known)
        node[key] = literal(override.value) if override.is_text else override.parsed()
    config = {str(key): _plain(composed[key]) for key in composed if key != "hydra"}
    launcher: Any = OmegaConf.to_container(composed.hydra.launcher)
    return Composed(config, dict(composed.hydra.runtime.choices), launcher)


def literal(value: Any) -> Any:
    """Escape what OmegaConf would take for an interpolation."""
    if isinstance(value, list):
        return [literal(item) for item in value]
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value


def _plain(node: Any) -> Any:
    if not OmegaConf.is_config(node):
        return node
    return OmegaConf.to_container(node, resolve=True, throw_on_missing=True)


@contextmanager
def _explained(config_dir: str | None) -> Iterator[None]:
    """Turn what Hydra raises into one message."""
    try:
        yield
    except MissingConfigException as error:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        if config_dir is None and Path("conf", group, f"{name}.yaml").exists():
            raise UserError(f"To use conf/{group}/{name}.yaml, add --config-dir conf.") from None
        raise unknown(group or "config", name, error.options or []) from None
    except MissingMandatoryValue as error:
        raise UserError(f"Give {error.full_key}, as {error.full_key}=VALUE.") from None
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        if found := re.match("Could not override '(.*?)'", str(error)):
            primaries = (yaml.safe_load(path.read_bytes()) for path in PACKAGED.glob("*.yaml"))
            keys = {key for primary in primaries for key in primary} - {"defaults", "hydra"}
            raise unknown("key", found[1], (keys | set(GROUPS)) - {found[1]}) from None
        where = f"{key}: " if (key := getattr(error, "full_key", None)) else ""
        message = str(error).partition("\n    full_key")[0]
        raise UserError(where + " ".join(message.split())) from None
