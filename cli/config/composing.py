"""Composing the config of each job with Hydra, into plain data."""

import itertools
import math
import re
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import yaml
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from ...harness.errors import UserError, a_few, unknown
from ...harness.running.plugins import allow_plugins
from ..list import PACKAGED, user_configs
from .loading import config_loader, refuse_idle_settings
from .overrides import in_hydra_grammar, is_path, key_of
from .template import Template

MAX_JOBS = 10_000
Words = tuple[str, ...]


def _lookup(key: Any, keys: Sequence[Any], values: Sequence[Any]) -> Any:
    if key not in keys:
        raise ValueError(f"it has a default only for {list(keys)}, not for {key}; set it yourself")
    return values[list(keys).index(key)]


OmegaConf.register_new_resolver("lookup", _lookup, replace=True)


@dataclass(frozen=True)
class Composed:
    config: dict[str, Any]  # resolved, without Hydra's own part
    choices: dict[str, Any]  # the option chosen in each group
    hydra: DictConfig  # Hydra's own part
    words: Words
    composer: "_Composer" = field(repr=False)

    def with_override(self, word: str) -> "Composed":
        """The same job, with one more word on its command line."""
        with self.composer.explained():
            return self.composer.job((*self.words, word))


def compose_jobs(primary: str, arguments: Namespace, sweeps: bool = False) -> list[Composed]:
    """One config for each job. `sweeps` is `-m`; an experiment may also ask for a sweep."""
    allow_plugins()
    composer = _Composer(primary, arguments.config_dir)
    with composer.explained():
        return [composer.job(words) for words in composer.sweep(arguments.overrides, sweeps)]


def only_method(config: dict[str, Any]) -> tuple[str, Any]:
    methods: dict[str, Any] = config.get("method") or {}
    if len(methods) != 1:
        raise UserError(f"Choose one method; got {a_few(methods) or 'none'}.")
    return next(iter(methods.items()))


class _Composer:
    def __init__(self, primary: str, config_dir: str | None) -> None:
        self._primary, self._loader = primary, config_loader(user_configs(config_dir))
        self._parser = OverridesParser.create(self._loader)
        self._defaults = self._loader.load_configuration(None, [], RunMode.RUN)
        keys = yaml.safe_load((PACKAGED / f"{primary}.yaml").read_bytes())
        groups = (group for entry in keys["defaults"] if isinstance(entry, dict) for group in entry)
        self._keys = {*keys, *groups} - {"defaults"}
        # Cached, since every job of a sweep would repeat these calls.
        self._options = cache(self._loader.get_group_options)
        self._parsed = cache(self._parse)
        self._loaded = cache(self._load)
        self._template = cache(self._make_template)

    def sweep(self, words: Sequence[str], is_allowed: bool) -> list[Words]:
        """The overrides of each job.

        Groups such as `data` are chosen first, since they decide which keys are taken as typed.
        """
        groups = [word for word in words if self._is_group(key_of(word))]
        given = {key_of(word) for word in words}
        jobs: list[Words] = []
        for chosen in self._combinations(groups, MAX_JOBS):
            config = self._loaded(chosen)
            values = [in_hydra_grammar(word, config) for word in words if word not in groups]
            if not is_allowed and config.hydra.mode != RunMode.MULTIRUN:
                self._refuse_sweeps([*groups, *values])
            experiment = [
                in_hydra_grammar(f"{key}={text}", config)
                for key, text in (config.hydra.sweeper.params or {}).items()
                if key_of(key) not in given
            ]
            jobs += self._combinations([*chosen, *experiment, *values], MAX_JOBS - len(jobs))
        return jobs

    def job(self, words: Words) -> Composed:
        values = [self._parsed(word) for word in words if self._is_plain_value(word)]
        structure = tuple(word for word in words if not self._is_plain_value(word))
        template = self._template(structure, frozenset(value.key_or_group for value in values))
        return Composed(template.filled(values), template.choices, template.hydra, words, self)

    def _is_group(self, key: str) -> bool:
        return key.startswith("hydra") or bool(self._options(key.partition("@")[0]))

    def _is_plain_value(self, word: str) -> bool:
        override = self._parsed(word)
        is_structure = override.is_delete() or isinstance(override.value(), dict)
        return not (is_structure or self._is_group(key_of(word)))

    def _parse(self, word: str) -> Override:
        try:
            # A method's settings may be set though its file leaves them at their defaults. A
            # mistyped one is refused when the method is built.
            return self._parser.parse_overrides([re.sub(r"^method\.", "++method.", word)])[0]
        except HydraException:
            example = f"data.path={word}" if is_path(word) else "'method=[a,b]', with no spaces"
            hint = " Labels need data=files." if word.startswith("data.") else ""
            raise UserError(
                f"Cannot read {word!r}. Write KEY=VALUE, as in {example}.{hint}"
            ) from None

    def _combinations(self, words: Sequence[str], most: int) -> list[Words]:
        overrides = [self._parsed(word) for word in words]
        sweeps = {o.get_key_element(): o for o in overrides if o.is_discrete_sweep()}
        for key in (key for key in sweeps if key_of(key).startswith("hydra")):
            raise UserError(f"{key} is the same for all jobs, so it cannot be swept.")
        sizes = (len(list(itertools.islice(o.sweep_iterator(), most + 1))) for o in sweeps.values())
        if not 0 < math.prod(sizes) <= most:
            raise UserError(
                f"A sweep must have from 1 to {MAX_JOBS:,} jobs. Replicates need no jobs."
            )
        (batch,) = BasicSweeper.split_arguments(overrides, None)
        return [tuple(job) for job in batch]

    def _refuse_sweeps(self, words: Sequence[str]) -> None:
        for key in (key_of(word) for word in words if self._parsed(word).is_sweep_override()):
            how = "add -m to sweep, or " if self._primary == "config" else ""
            raise UserError(f"{key} has several values: {how}write a list as '{key}=[a,b]'.")

    def _load(self, words: Words) -> DictConfig:
        with warnings.catch_warnings(action="ignore"):
            config = self._loader.load_configuration(self._primary, list(words), RunMode.RUN)
        refuse_idle_settings(config, self._defaults, launches=self._primary == "config")
        return config

    def _make_template(self, structure: Words, keys: frozenset[str]) -> Template:
        return Template(self._loaded(structure), keys, self._keys)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn what Hydra raises into one message."""
        try:
            yield
        except MissingConfigException as error:
            group, _, name = str(error.missing_cfg_file).rpartition("/")
            raise unknown(group or "config", name, self._options(group)) from None
        except MissingMandatoryValue as error:
            raise UserError(f"Give {error.full_key}, as {error.full_key}=VALUE.") from None
        except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
            if refused := re.match("Could not override '(.*?)'", str(error)):
                raise self._unknown_key(refused[1]) from None
            where = f"{key}: " if (key := getattr(error, "full_key", None)) else ""
            message = (str(error) or str(error.__cause__)).partition("\n    full_key")[0]
            raise UserError(where + " ".join(message.split())) from None

    def _unknown_key(self, key: str) -> UserError:
        if key.startswith("hydra"):
            return UserError(
                f"{key} is not a setting of Hydra, or of the launcher that was chosen."
            )
        return unknown("key", key, self._keys - {key})
