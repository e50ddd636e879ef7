"""What the reader decided about a study, on what evidence, and how a user overrules it."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from ..errors import UserError

# From the strongest to the weakest: what the user said; what the labels, the other studies or a
# signature show; a format or a tool's layout; the shape of the data; and a column's name.
Basis: TypeAlias = Literal["stated", "known", "layout", "shape", "name"]
Setting: TypeAlias = str | list[str]

# What is decided, by the key of studies.yaml that overrules it, in the order in which it is shown.
MATTERS = (
    "samples_in",
    "sample_column",
    "gene_column",
    "annotation",
    "clinical",
    "column",
    "scale",
    "blanks",
    "label_field",
    "event_value",
    "patient_field",
    "study_field",
)


class Decision(Struct, frozen=True, omit_defaults=True):
    key: str
    value: Setting  # as the key would state it
    basis: Basis
    evidence: str  # a sentence
    doubt: str = ""  # why it may be wrong, if that could change a call or a figure
    rivals: list[Setting] = []  # the other values that the key could take here
    is_assumed: bool = False  # for want of evidence, so that it must not be written as a statement

    @property
    def has_value(self) -> bool:
        """A column with no name cannot be stated."""
        return self.value not in ("", [""])

    @property
    def line(self) -> str:
        return f"{self.key}: {_written(self.value)}"

    @property
    def remedy(self) -> str:
        choices = [f"`{self.key}: {_written(each)}`" for each in (self.value, *self.rivals[:5])]
        if self.key in ("annotation", "clinical"):
            choices.append(f"`measured: {_written(self.value)}`")
        option = "--" + self.key.replace("_", "-")
        also = f" (for `predict`, {option})" if self.key in PREDICT_KEYS else ""
        also = f", or give data.{self.key}=" if self.key == "event_value" else also
        return f"Say {' or '.join(choices)} in studies.yaml{also}."

    def __str__(self) -> str:
        return f"{self.evidence} {self.doubt} {self.remedy}" if self.doubt else self.evidence


# The keys that `predict` has as options.
PREDICT_KEYS = (
    "platform", "gene_column", "gene_table", "sample_column", "annotation", "clinical", "measured",
    "column", "scale", "blanks", "samples_in", "sheet", "decimal",
)  # fmt: skip


def _written(value: Setting) -> str:
    """Names from a file are quoted, as in all messages, unless they are our own words."""
    if isinstance(value, list) and len(value) == 1:
        return _written(value[0])
    if isinstance(value, list):
        return f"[{', '.join(map(repr, value[:20]))}{', ...' * (len(value) > 20)}]"
    return value if value in _OWN_WORDS else repr(value)


_OWN_WORDS = {
    "counts",
    "linear",
    "log",
    "ct",
    "columns",
    "rows",
    "long",
    "zero",
    "missing",
    "0",
    "1",
}


def refuse_doubts(decisions: Iterable[Decision]) -> None:
    if doubtful := [str(decision) for decision in decisions if decision.doubt]:
        raise UserError("\n".join(doubtful))


def by_key(decisions: Iterable[Decision]) -> dict[str, Decision]:
    return {decision.key: decision for decision in decisions}


def amended(decisions: Sequence[Decision], *later: Decision) -> list[Decision]:
    """One decision for each matter: better evidence may have turned up since the first."""
    latest = by_key([*decisions, *later])
    return [latest[key] for key in MATTERS if key in latest]
