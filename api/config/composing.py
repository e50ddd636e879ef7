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
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from ...harness.core.method import CLINICAL
from ...harness.digests import digest, file_digest
from ...harness.errors import UserError, unknown
from .loading import changed_settings, config_loader
from .options import PACKAGED, user_configs
from .order import Order
from .overrides import in_hydra_grammar, is_path, key_of
from .template import Template

MAX_JOBS = 10_000
Words = tuple[str, ...]
_EXTRAS = {"hydra/sweeper/optuna": "optuna", "hydra/launcher/submitit_slurm": "slurm"}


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
    files: dict[str, Path]  # those of the user's configs that it draws on
    composer: "Composer" = field(repr=False)

    def with_override(self, word: str) -> "Composed":
        """The same job, with one more word on its command line."""
        with self.composer.explained():
            return self.composer.job((*self.words, word), self.order)

    def with_task_words(self, words: Sequence[str]) -> "Composed":
        """Another job of the same sweep."""
        of_hydra = [word for word in self.words if is_hydras(word)]
        with self.composer.explained():
            return self.composer.job((*of_hydra, *words), self.order)


def is_hydras(word: str) -> bool:
    return key_of(word).startswith(("hydra.", "hydra/"))


def is_basic(plugin: DictConfig) -> bool:
    """Whether a sweeper or a launcher is the one that Hydra comes with."""
    return str(plugin["_target_"]).endswith((".BasicSweeper", ".BasicLauncher"))


def compose_jobs(primary: str, order: Order) -> list[Composed]:
    """One config for each job. The order may ask for a sweep, and so may an experiment.

    A sweeper that chooses its jobs as it goes gets just one, as a sample of them.
    """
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
def _composer(primary: str, user_folder: Path | None, user_files: str) -> "Composer":
    """A notebook composes again and again. `user_files` is a digest, so that an edit is seen."""
    return Composer(primary, user_folder)


class Composer:
    def __init__(self, primary: str, user_folder: Path | None) -> None:
        self._primary, self._user_folder = primary, user_folder
        self.loader = config_loader(user_folder)
        self._parser = OverridesParser.create(self.loader)
        self.defaults = self.loader.load_configuration(None, [], RunMode.RUN).hydra
        keys = yaml.safe_load((PACKAGED / f"{primary}.yaml").read_bytes())
        groups = (group for entry in keys["defaults"] if isinstance(entry, dict) for group in entry)
        self._keys = {*keys, *filter(str.isidentifier, groups)} - {"defaults"}
        # Cached, since every job of a sweep would repeat these calls.
        self._options = cache(self.loader.get_group_options)
        self._parsed = cache(self._parse)
        self._loaded = cache(self.load)
        self._files = cache(self._own_files)
        self._template = cache(self._make_template)

    def sweep(self, words: Sequence[str], is_allowed: bool) -> list[Words]:
        """The overrides of each job.

        Groups such as `data` are chosen first, since they decide which keys are taken as typed.
        """
        groups = [word for word in words if self._is_group(key_of(word))]
        typed, jobs = set(map(key_of, words)), list[Words]()
        for chosen in self._combinations(groups, MAX_JOBS):
            config = self._loaded(chosen)
            values = self._values(words, config)
            if not is_allowed and config.hydra.mode != RunMode.MULTIRUN:
                self._refuse_sweeps([w for w in (*groups, *values) if key_of(w) in typed])
            if not is_basic(config.hydra.sweeper):
                return [(*chosen, *(_typical(self._parsed(word)) for word in values))]
            jobs += self._combinations([*chosen, *values], MAX_JOBS - len(jobs))
        return jobs

    def sweep_words(self, first: Composed) -> list[str]:
        """What a sweeper is given: all but Hydra's own words, with their sweeps still in them."""
        config = self._loaded(tuple(w for w in first.words if self._is_group(key_of(w))))
        groups = [w for w in first.order.words if self._is_group(key_of(w)) and not is_hydras(w)]
        return [*groups, *self._values(first.order.words, config)]

    def _own_files(self, structure: Words) -> dict[str, Path]:
        """The user's config files that these words draw on, by their paths within conf/."""
        if (folder := self._user_folder) is None:
            return {}
        found = self.loader.compute_defaults_list(self._primary, list(structure), RunMode.RUN)
        names = (f"{each.config_path}.yaml" for each in found.defaults if "/" in each.config_path)
        return {name: folder / name for name in names if (folder / name).is_file()}

    def is_sweep(self, word: str) -> bool:
        return bool(self._parsed(word).is_sweep_override())

    def _values(self, words: Sequence[str], config: DictConfig) -> list[str]:
        """The words that choose no group, after those of an experiment's that they leave."""
        given, params = set(map(key_of, words)), config.hydra.sweeper.get("params") or {}
        values = [f"{key}={text}" for key, text in params.items() if key_of(key) not in given]
        values += [word for word in words if not self._is_group(key_of(word))]
        return [in_hydra_grammar(word, config) for word in values]

    def job(self, words: Words, order: Order) -> Composed:
        words = tuple(str(self._parsed(word).input_line) for word in words)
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
        files = self._files(structure)
        return Composed(config, template.choices, template.hydra, words, order, files, self)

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
        """The basic sweeper's grid. That sweeper would also compose each job, just to check it."""
        levels = {o.get_key_element(): _levels(o, most + 1) for o in map(self._parsed, words)}
        if not 0 < math.prod(map(len, levels.values())) <= most:
            raise UserError(
                f"A sweep must have from 1 to {MAX_JOBS:,} jobs. Replicates need no jobs."
            )
        return list(itertools.product(*levels.values()))

    def _refuse_sweeps(self, words: Sequence[str]) -> None:
        for key in (key_of(word) for word in words if self.is_sweep(word)):
            how = "add -m to sweep, or " if self._primary == "config" else ""
            raise UserError(f"{key} has several values: {how}write a list as '{key}=[a,b]'.")

    def load(self, words: Words) -> DictConfig:
        with warnings.catch_warnings(action="ignore"):
            config = self.loader.load_configuration(self._primary, list(words), RunMode.RUN)
        if self._primary != "config" and (keys := changed_settings(config.hydra, self.defaults)):
            raise UserError(f"Only `crossstudy run` takes hydra.{keys[0]}.")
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
            if extra := _EXTRAS.get(f"{group}/{name}"):
                raise UserError(f"{group}={name} needs `pip install '.[{extra}]'`.") from None
            if group == "method" and name.endswith(CLINICAL):
                raise UserError(
                    f"{name} comes from 'data.covariates=[...]'. Give those, and a method of genes."
                ) from None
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
                f"{key} is not a setting of Hydra, or of the sweeper or launcher that was chosen."
            )
        return unknown("key", key, self._keys - {key})


def _levels(override: Override, most: int) -> list[str]:
    """A word for each of the first values that a key takes."""
    key = override.get_key_element()
    if not override.is_sweep_override():
        return [str(override.input_line)]
    if is_hydras(key):
        raise UserError(f"{key} is the same for all jobs, so it cannot be swept.")
    if not override.is_discrete_sweep():
        raise UserError(f"{key_of(key)}: an interval needs a sweeper such as hydra/sweeper=optuna.")
    return [f"{key}={text}" for text in itertools.islice(override.sweep_string_iterator(), most)]


def _typical(override: Override) -> str:
    """One value of a sweep. An interval's ends need not be valid, as 0 is not for a penalty."""
    if isinstance(interval := override.value(), IntervalSweep):
        ends: Any = interval.start, interval.end
        middle = type(ends[0])(sum(ends) / 2)
        return f"{override.get_key_element()}={middle}"
    return next(iter(_levels(override, 1)), str(override.input_line))
