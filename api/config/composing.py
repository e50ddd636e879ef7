"""Composing the config of each job with Hydra, into plain data."""

import itertools
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import yaml
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from ...harness.digests import digest, file_digest
from ...harness.errors import UserError, unknown
from .loading import config_loader, refuse_idle_settings
from .options import PACKAGED, user_configs
from .order import Order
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
    order: Order
    composer: "_Composer" = field(repr=False)

    def with_override(self, word: str) -> "Composed":
        """The same job, with one more word on its command line."""
        with self.composer.explained():
            return self.composer.job((*self.words, word), self.order)


def compose_jobs(primary: str, order: Order) -> list[Composed]:
    """One config for each job. The order may ask for a sweep, and so may an experiment."""
    folder = user_configs(order.config_dir)
    files = sorted(folder.rglob("*.yaml")) if folder else []
    composer = _composer(
        primary,
        folder,
        digest([(str(path), file_digest(path)) for path in files if path.is_file()]),
    )
    with composer.explained():
        return [composer.job(words, order) for words in composer.sweep(order.words, order.sweeps)]


@lru_cache(maxsize=8)
def _composer(primary: str, user_folder: Path | None, user_files: str) -> "_Composer":
    """A notebook composes again and again. `user_files` is a digest, so that an edit is seen."""
    return _Composer(primary, user_folder)


class _Composer:
    def __init__(self, primary: str, user_folder: Path | None) -> None:
        self._primary, self._loader = primary, config_loader(user_folder)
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

    def job(self, words: Words, order: Order) -> Composed:
        for key in (
            key_of(word) for word in words if key_of(word).partition(".")[0] in order.given
        ):
            group = key.partition(".")[0]
            raise UserError(
                f"{key} is set, by a keyword or an experiment, but `{group}` was given whole."
            )
        values = [self._parsed(word) for word in words if self._is_plain_value(word)]
        structure = tuple(word for word in words if not self._is_plain_value(word))
        keys = frozenset(value.key_or_group for value in values)
        template = self._template(structure, keys, frozenset(order.given))
        config = template.filled(values) | order.given
        return Composed(config, template.choices, template.hydra, words, order, self)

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

    def _make_template(
        self, structure: Words, keys: frozenset[str], given: frozenset[str]
    ) -> Template:
        return Template(self._loaded(structure), keys, self._keys, given)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn what Hydra raises into one message, and restore the caller's Hydra config."""
        callers = HydraConfig.instance().cfg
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
        finally:
            HydraConfig.instance().cfg = callers

    def _unknown_key(self, key: str) -> UserError:
        if key.startswith("hydra"):
            return UserError(
                f"{key} is not a setting of Hydra, or of the launcher that was chosen."
            )
        return unknown("key", key, self._keys - {key})
