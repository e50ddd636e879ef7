"""A method that is had by its name, with some settings changed."""

import copy
import inspect
import pkgutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ...harness.contract import OUTCOMES
from ...harness.core.method import Method
from ...harness.core.outcome import Outcome, TwoClasses
from ...harness.errors import UserError, unknown
from .choosing import only_method
from .composing import compose_jobs
from .jobs import Builder
from .objects import as_config
from .order import Config, Order, shown


@dataclass(frozen=True, repr=False)
class NamedMethod:
    """What `crossstudy.method` returns. It becomes a `Method` once the outcome is known."""

    name: str
    settings: Mapping[str, Any]
    config_dir: str | Path | None = None

    def __repr__(self) -> str:
        words = [repr(self.name), *(f"{key}={shown(repr(v))}" for key, v in self.settings.items())]
        return f"method({', '.join(words)})"

    def build(self, outcome: Outcome | None = None) -> Method:
        """Its unfitted parts for an outcome, by default two classes."""
        order = Order([f"method={self.name}"], "", self.config_dir, methods={self.name: self})
        name, settings = only_method(compose_jobs("config", order)[0], outcome or TwoClasses())
        return Builder().method(name, settings).method

    def changed(self, config: Config) -> Config:
        """The method's config for one outcome, with the settings."""
        config = copy.deepcopy(config)
        for key, value in self.settings.items():
            *path, last = key.replace("__", ".").split(".")
            self._owner(config, path, last)[last] = as_config(value)
        return config

    def _owner(self, config: Config, path: list[str], key: str) -> Config:
        """The part that a path names, or else the first that has a setting of this name."""
        if path:
            for step in path:
                if not isinstance(config.get(step), dict):
                    parts = [name for name, part in config.items() if isinstance(part, dict)]
                    raise unknown(f"part of {self.name}:", step, parts)
                config = config[step]
            return config
        owners = [({field.name for field in fields(Method)}, config)]
        owners += [
            each for part in (config.get("estimator"), *config.values()) for each in _steps(part)
        ]
        for names, owner in owners:
            if key in names:
                return owner
        raise unknown(f"setting of {self.name}:", key, {n for names, _ in owners for n in names})


def method(name: str, *, config_dir: str | Path | None = None, **settings: Any) -> NamedMethod:
    """A method by the name that `crossstudy list` shows, with some of its settings changed.

    Unlike a bare estimator, it is the whole recipe: `method("recommended")` has its normalisation,
    and the right estimator for two classes, several classes or survival.

    Parameters
    ----------
    name : str
        A built-in method, or one of yours in `conf/method/`.
    config_dir : str or Path, optional
        A folder of your configs, if it is not `conf`.
    **settings
        Keys of a `Method`, or parameters of its steps. A parameter goes to the first step that has
        it, from the estimator inwards. A path names another step: `selector__fdr=0.1`.

    Examples
    --------
    >>> method("panel", n_genes=10).build().estimator
    GenePanel(n_genes=10)
    """
    named = NamedMethod(str(name), settings, config_dir)
    # A mistake shows here, unless the settings fit the method's form for another outcome.
    problems = []
    for outcome in OUTCOMES:
        try:
            named.build(outcome)
        except UserError as problem:
            problems.append(problem)
        else:
            return named
    raise problems[0]


def _steps(config: Any) -> Iterator[tuple[set[str], Config]]:
    """Each step in a config, the outermost first, with the names of its parameters."""
    if isinstance(config, dict) and "_target_" in config:
        with suppress(ImportError, AttributeError, ValueError):  # Building it will say why.
            yield (
                set(inspect.signature(pkgutil.resolve_name(config["_target_"])).parameters),
                config,
            )
        for value in config.values():
            yield from _steps(value)
