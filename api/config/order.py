"""What a verb was asked to do: the words of a command line, and any objects from Python."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from .named_method import NamedMethod

Config: TypeAlias = dict[str, Any]


class Given(dict[str, Any]):
    """An object in a config. The dict describes it, for digests and for the record."""

    def __init__(self, item: Any, description: Mapping[str, Any]) -> None:
        super().__init__(description)
        self.item = item


@dataclass(frozen=True)
class Order:
    words: Sequence[str]  # Hydra's overrides
    command: str = ""  # as it was typed, for the record
    config_dir: str | Path | None = None
    sweeps: bool = False  # whether a key may have several values
    from_shell: bool = False  # Then it always has a folder, and the process is ours to fork.
    given: Config = field(default_factory=dict)  # groups, such as `data`, that Python replaces
    # Python's own lists, by label. A name in them stands for what the words choose by it.
    methods: "Mapping[str, NamedMethod | Config] | None" = None
    evaluators: Mapping[str, str | Config] | None = None


def plain(config: Any) -> Any:
    """The config as YAML can hold it: each object is its description."""
    if isinstance(config, Mapping):
        return {key: plain(value) for key, value in config.items()}
    if isinstance(config, list | tuple):
        return [plain(value) for value in config]
    if hasattr(config, "tolist"):  # NumPy's numbers and arrays
        return plain(config.tolist())
    return config if type(config) in (str, int, float, bool, type(None)) else shown(config)


def shown(item: Any) -> str:
    """Its text, on one line and without an address, which would differ from run to run."""
    return " ".join(re.sub(r" at 0x[0-9a-f]+", "", str(item)).split())
