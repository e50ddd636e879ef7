"""The words of a command line as Hydra's overrides, and the jobs of a sweep."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from ...harness.errors import UserError

MAX_JOBS = 10_000
# Paths and labels are taken as typed: Hydra's grammar has no room for `données.csv` or `t(8;21)`.
_PATHS = ("data.path", "data.genes")
_LABELS = (
    "data.case",
    "data.control",
    "data.classes",
    "data.time",
    "data.event",
    "data.event_value",
)
_TEXTS = (*_PATHS, *_LABELS, "out", "name", "model", "baseline", "protocol.train", "protocol.test")


@dataclass(frozen=True)
class Override:
    key: str  # with any +, ++ or ~ before it
    value: Any  # in Hydra's grammar, unless `is_text`
    is_text: bool = False

    def __str__(self) -> str:
        return self.key if self.value is None else f"{self.key}={self.value}"

    def parsed(self) -> Any:
        return OverridesParser.create().parse_override(str(self)).value()


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _exists(path: str) -> bool:
    return bool(path) and Path(path).expanduser().exists()


def _text_values(key: str, text: str) -> list[Any]:
    if text == "null":
        return [None]
    if key in _LABELS and text[:1] == "[" and text[-1:] == "]":
        items = re.findall(r"""\s*('[^']*'|"[^"]*"|[^,]+)""", text[1:-1])
        return [[_unquoted(item.strip()) for item in items]]
    parts = [_unquoted(part) for part in text.split(",")]
    is_sweep = key in _PATHS and not _exists(text) and all(map(_exists, parts))
    return parts if is_sweep else [_unquoted(text)]


def parse(word: str) -> list[Override]:
    """The values of one `key=value`: several if it is a sweep."""
    key, equals, text = word.partition("=")
    if key.lstrip("+") in _TEXTS and equals:
        if not text:
            raise UserError(f"{key} has no value.")
        return [Override(key.lstrip("+"), v, True) for v in _text_values(key.lstrip("+"), text)]
    try:
        override = OverridesParser.create().parse_override(word)
        if not override.is_sweep_override():
            return [Override(key, text if equals else None)]
        values = itertools.islice(override.sweep_string_iterator(), MAX_JOBS + 1)
        return [Override(key, value) for value in values]
    except HydraException:
        example = f"data.path={word}" if _exists(word) else "'method=[a,b]', with no spaces"
        raise UserError(f"Cannot read {word!r}. Write KEY=VALUE, as in {example}.") from None


def combinations(choices: Sequence[Sequence[Override]]) -> list[tuple[Override, ...]]:
    if not 0 < math.prod(map(len, choices)) <= MAX_JOBS:
        raise UserError(f"A sweep must have from 1 to {MAX_JOBS:,} jobs. Replicates need no jobs.")
    return list(itertools.product(*choices))


def sweep_choices(params: Mapping[str, Any], given: Sequence[Override]) -> list[list[Override]]:
    """An experiment's own sweep, less the keys that the command line sets."""
    taken = {override.key.lstrip("+~") for override in given}
    return [
        parse(f"{key}={value}") for key, value in params.items() if key.lstrip("+") not in taken
    ]
