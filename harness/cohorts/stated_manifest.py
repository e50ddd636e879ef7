"""A studies.yaml that states what the reader decided, where it can be kept or changed."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from ..core.collection import Preparation
from ..core.decisions import Decision
from ..core.outcome import OUTCOME_KEYS
from ..formats import text
from ..formats.settings import setting_key
from .manifest import as_written, manifests_in


def stated_manifest(
    folder: Path, arguments: Mapping[str, Any], preparation: Mapping[str, Preparation]
) -> tuple[Path, str]:
    """Its path and its content. All that the folder's own file says is kept."""
    existing = manifests_in(folder)
    top = as_written(existing[0]) if existing else {}
    written = top.pop("studies", None) or {}
    said = {setting_key(key) for own in written.values() for key in own or ()} | top.keys()
    # The file's own outcome stays. If another was asked for, nothing that goes with it is written.
    outcome = {key for keys in OUTCOME_KEYS for key in keys}
    has_other_outcome = bool(said & outcome and arguments.keys() & outcome)
    skipped = {*outcome, "label_field"} if has_other_outcome else set()
    given = {key: value for key, value in arguments.items() if key not in skipped | top.keys()}
    lines = [*_lines(top | given, ""), "studies:"]
    entries = {text.fold(facts.entry): facts.entry for facts in preparation.values()}
    for name in (entries | {text.fold(name): name for name in written}).values():
        own = {setting_key(key): value for key, value in (written.get(name) or {}).items()}
        parts = [f.decisions for f in preparation.values() if text.fold(f.entry) == text.fold(name)]
        lines += [f"  {_lines({name: 0}, '')[0].removesuffix(' 0')}", *_lines(own, "    ")]
        for decision in _common(parts):
            is_said = decision.basis == "stated" or decision.key in {*own, *top, *skipped}
            lines += [] if is_said else _stated(decision)
    return next(iter(existing), folder / "studies.yaml"), "".join(f"{line}\n" for line in lines)


def _common(parts: Sequence[Sequence[Decision]]) -> Iterator[Decision]:
    """The studies of one table share its keys, so only what holds for them all can be stated."""
    for decision in parts[0] if parts else ():
        if all(any(each.line == decision.line for each in part) for part in parts):
            yield decision


def _stated(decision: Decision) -> list[str]:
    """A statement would switch off the checks of what is only assumed, or in doubt."""
    if decision.doubt or decision.is_assumed or not decision.has_value:
        return comment([str(decision)])
    return [*comment([decision.evidence]), *_lines({decision.key: decision.value}, "    ")]


def _lines(settings: Mapping[str, Any], indent: str) -> list[str]:
    dumped = (
        yaml.safe_dump(
            {key: value},
            default_flow_style=None if isinstance(value, list | dict) else False,
            allow_unicode=True,
            sort_keys=False,
        )
        for key, value in settings.items()
    )
    return [indent + line for each in dumped for line in each.rstrip("\n").split("\n")]


def comment(paragraphs: list[str]) -> list[str]:
    """Text from a file stays a comment, whatever characters it holds."""
    printable = ("".join(c if c.isprintable() else " " for c in text) for text in paragraphs)
    wrapper = textwrap.TextWrapper(100, "    # ", "    #   ", break_on_hyphens=False)
    return [line for text in printable for line in wrapper.wrap(text)]
