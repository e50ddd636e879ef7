"""The signature file: versioned JSON, which holds numbers and names and never code."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from ...methods.rules import Rule
from ..core.outcome import Outcome
from ..errors import UserError
from ..inputs import limits, text

FORMAT = "crossstudy signature"
VERSION = 2


@dataclass(frozen=True)
class Signature:
    outcome: Outcome
    rule: Rule
    provenance: dict[str, Any]

    def as_json(self) -> str:
        """The fields of the outcome and of the rule stand side by side at the top."""
        record = {
            "format": FORMAT,
            "version": VERSION,
            **msgspec.to_builtins(self.outcome),
            "rule": " ".join(str(self.rule.__doc__).split()),
            **msgspec.to_builtins(self.rule),
            "provenance": self.provenance,
        }
        return json.dumps(record, indent=1, ensure_ascii=False, allow_nan=False) + "\n"

    @classmethod
    def read(cls, path: Path) -> "Signature":
        with text.naming(path):
            content = text.load(path, limits.MAX_SMALL_FILE_BYTES, is_text=False)[0]
            try:
                return cls._parse(msgspec.json.decode(text.decode(content), type=dict))
            except UserError:
                raise
            except (ValueError, LookupError, TypeError, RecursionError) as error:
                reason = f"it lacks {error}" if isinstance(error, KeyError) else error
                raise UserError(
                    f"it is not a signature from `crossstudy fit` ({reason})."
                ) from None

    @classmethod
    def _parse(cls, record: dict[str, Any]) -> "Signature":
        if record["format"] != FORMAT:
            raise ValueError(f"its format is not {FORMAT!r}")
        if record["version"] > VERSION:
            raise UserError("it was written by a newer crossstudy. Upgrade to read it.")
        if record["version"] == 1:
            record = _version_1_to_2(record)
        outcome, rule = msgspec.convert(record, Outcome), msgspec.convert(record, Rule)
        return cls(outcome, rule, record["provenance"])


def _version_1_to_2(record: dict[str, Any]) -> dict[str, Any]:
    return record | {"outcome": "two_classes"}
