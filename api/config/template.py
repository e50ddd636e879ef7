"""A composed config that serves every job which differs from it only in plain values."""

import copy
from collections.abc import Collection, Sequence
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Override
from omegaconf import DictConfig, OmegaConf

from ...harness.errors import UserError, unknown
from ...harness.formats.settings import ROLE_KEYS

_OF_A_METHOD = (
    "A method's own setting is method.NAME.estimator.KEY=VALUE, or in Python "
    "method(NAME, KEY=VALUE)."
)
_OF_A_FOLDER = ("path", "case", "control", *ROLE_KEYS)


class Template:
    """Hydra takes up to a second to compose a config, and a sweep may have 10,000 jobs.

    Each job sets the same `keys`, so nothing of one is left over for the next. `known` are the
    top-level keys that the command reads, and `given` those that will be replaced.
    """

    def __init__(
        self, config: DictConfig, keys: Collection[str], known: set[str], given: Collection[str]
    ) -> None:
        self._config = copy.deepcopy(config)
        self.hydra: DictConfig = self._config.hydra
        self.choices: dict[str, Any] = dict(self.hydra.runtime.choices)
        HydraConfig.instance().set_config(self._config)
        self._hydra_config = HydraConfig.instance().cfg
        self._known, self._given = known, given
        unresolved: Any = OmegaConf.to_container(self._config)
        self._text = repr(unresolved)
        changing = {key.partition(".")[0] for key in keys} | set(given)
        self._constant = {
            key: _resolved(self._config[key])
            for key, part in unresolved.items()
            if key != "hydra" and key not in changing and "${" not in repr(part)
        }

    def filled(self, values: Sequence[Override]) -> dict[str, Any]:
        """The resolved config with these values, without Hydra's own part."""
        HydraConfig.instance().cfg = self._hydra_config  # where ${hydra:...} looks
        for override in values:
            self._set(override)
        keys = [str(key) for key in self._config if key != "hydra" and key not in self._given]
        for key in set(keys) - self._known:
            # A key of the user's own is there for other keys to refer to, or else it is a typo.
            if f"${{{key}" not in self._text + repr([value.input_line for value in values]):
                raise unknown("key", key, self._known)
        return {
            key: self._constant[key] if key in self._constant else _resolved(self._config[key])
            for key in keys
        }

    def _set(self, override: Override) -> None:
        key, adds = override.key_or_group, override.is_add() or override.is_force_add()
        group, _, name = key.rpartition(".")
        parent = OmegaConf.select(self._config, group) if group else self._config
        siblings = list(map(str, parent)) if isinstance(parent, DictConfig) else []
        if not (adds or name in siblings or OmegaConf.is_list(parent)):
            if group == "data" and "path" not in siblings and name in _OF_A_FOLDER:
                raise UserError(
                    f"{key} is for a folder of studies: add data=files data.path=FOLDER."
                )
            if not group and name in (self._config.get("data") or ()):
                raise UserError(f"Unknown key {key!r}. Did you mean 'data.{key}'?")
            shown = (sibling for sibling in siblings if sibling[:1] != "_")
            known = [f"{group}.{sibling}" for sibling in shown]
            error = unknown("key", key, known if group and known else self._known)
            raise error if group else UserError(f"{error} {_OF_A_METHOD}")
        OmegaConf.update(self._config, key, override.value(), force_add=adds)


def _resolved(node: Any) -> Any:
    if not OmegaConf.is_config(node):
        return node
    return OmegaConf.to_container(node, resolve=True, throw_on_missing=True)
