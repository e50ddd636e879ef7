"""The error for problems that a user can fix, and the wording of its messages."""

import difflib
import re
from collections.abc import Iterable, Sequence

_SHELL_OPTION = re.compile(
    r"\bdata\.\w+=|overwrite=true|--(?:allow-missing|overwrite|scale|platform|gene-table|samples-in"
    r"|study|column|sample-column|gene-column|annotation|clinical|measured|blanks|covariates"
    r"|stored-code)\b"
)


class UserError(ValueError):
    """Bad input or settings. The command line prints the message and no traceback.

    Python gets the same message, with a note on how it spells the command's options.
    """

    def __init__(self, message: object = "") -> None:
        super().__init__(message)
        options = dict.fromkeys(_SHELL_OPTION.findall(str(message)))
        if spelt := [f"{option} is {_as_keyword(option)}" for option in options]:
            self.add_note(f"In Python, {listed(spelt)}.")
        if "in studies.yaml" in str(message):
            self.add_note("In Python, a key of studies.yaml may also be given as a keyword.")

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows. Our own frames would tell the user nothing."""
        return [f"UserError: {self}", *getattr(self, "__notes__", ())]


def _as_keyword(option: str) -> str:
    name = option.removeprefix("data.").removeprefix("--").partition("=")[0].replace("-", "_")
    return f"{name}=True" if name in ("overwrite", "allow_missing", "stored_code") else f"{name}="


def _shortened(text: str) -> str:
    """Long names, such as lineages, differ at their ends."""
    return text if len(text) <= 60 else f"{text[:25]}…{text[-34:]}"


def a_few(items: Iterable[object], most: int = 5) -> str:
    texts = [repr(_shortened(str(item))) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def unknown(kind: str, name: str, known: Iterable[str]) -> UserError:
    choices = sorted(known)
    containing = [each for each in choices if len(name) > 2 and name.lower() in each.lower()]
    close = difflib.get_close_matches(name, choices, n=3) or containing
    hint = f"Did you mean {a_few(close)}?" if close else f"Choose from {a_few(choices, 20)}."
    hint = hint if choices else "There is none."
    return UserError(f"Unknown {kind} {name!r}. {hint}")


def counted(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def listed(names: Sequence[str], most: int = 6) -> str:
    """Like "a, b and c"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
