"""The error for problems that a user can fix, and the wording of its messages."""

import difflib
from collections.abc import Iterable, Sequence


class UserError(ValueError):
    """Bad input or settings. The command line prints the message and no traceback."""


def a_few(items: Iterable[object], most: int = 5) -> str:
    texts = [repr(str(item)[:60]) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def unknown(kind: str, name: str, known: Iterable[str]) -> UserError:
    choices = sorted(known)
    close = difflib.get_close_matches(name, choices, n=3)
    hint = f"Did you mean {a_few(close)}?" if close else f"Choose from {a_few(choices, 20)}."
    return UserError(f"Unknown {kind} {name!r}. {hint}")


def counted(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def listed(names: Sequence[str], most: int = 6) -> str:
    """Like "a, b and c"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
