"""Sample ids in two spellings. They are matched only where that is one to one."""

import re
from collections.abc import Iterator, Sequence

from ...core.study import repeated
from ...formats import text

_WORD = re.compile(r"[^\W_]+")
_R_PREFIX = re.compile(r"x(?=[\W\d_])")
_AS_FLOAT = re.compile(r"(?<=\d)[.,]0+(?= |\Z)")
_MOST_HEADER_ROWS = 4
_MOST_WORDS = 5  # of a name that a tool has added to


def id_key(sample: str) -> str:
    """Equal for `1-A` and R's `X1.A`, and for the `007`, `7` and `7.0` of a spreadsheet."""
    key = text.in_digits(text.fold(sample))
    if key.isalnum() and key[0] not in "0x":  # the usual case, several times faster
        return key
    key = _AS_FLOAT.sub("", key[1:] if _R_PREFIX.match(key) else key)
    words = _WORD.findall(key)
    return " ".join((word.lstrip("0") or "0") if word.isdecimal() else word for word in words)


def shortened(ids: Sequence[str]) -> Iterator[list[str]]:
    """The ids' keys without what a tool may have added to them all: a folder, a prefix, an end."""
    names = [id_key(re.split(r"[/\\]", sample)[-1]).split() for sample in ids]
    shortest = min(map(len, names), default=0)
    n_shared = next((n for n in range(shortest) if len({name[n] for name in names}) > 1), 0)
    for start in range(min(n_shared, 4 * _MOST_WORDS) + 1):
        for stop in range(n_shared + 1, n_shared + _MOST_WORDS + 1):
            keys = [" ".join(name[start:stop]) for name in names]
            if len(set(keys)) == len(set(ids)):
                yield keys
    for n_last in range(1, min(shortest, _MOST_WORDS) + 1):  # an end that all have, as .CEL.gz
        keys = [" ".join(name[:-n_last]) for name in names]
        if len({name[-n_last] for name in names}) > 1 or len(set(keys)) < len(set(ids)):
            break
        yield keys


def shortened_to(ids: Sequence[str], keys: set[str]) -> list[str] | None:
    """The shortened form that most of them have among `keys`, if most of either list then meet."""
    best = max(shortened(ids), key=lambda form: len(keys.intersection(form)), default=[])
    return best if 2 * len(keys.intersection(best)) > max(min(len(keys), len(ids)), 2) else None


def counterparts(ids: Sequence[str], listed: Sequence[str]) -> list[str]:
    """For each id, the folded form of the listed one that names the same sample, or ""."""
    own, others = list(map(text.fold, ids)), list(dict.fromkeys(map(text.fold, listed)))
    own_keys, other_keys = list(map(id_key, own)), list(map(id_key, others))
    if 2 * len({*own_keys} & {*other_keys}) <= min(len(set(own)), len(others)):
        if short := shortened_to(own, set(other_keys)):
            own_keys = short
        else:  # A title and a header lack what all the listed ids share.
            for start in range(min(_MOST_HEADER_ROWS, len(others))):
                if short := shortened_to(others[start:], set(own_keys)):
                    other_keys[start:] = short
                    break
    exact = {*own} & {*others}
    spare = [(k, name) for k, name in zip(other_keys, others, strict=True) if name not in exact]
    unmatched = {name: k for k, name in zip(own_keys, own, strict=True) if name not in exact}
    unclear = {"", *repeated(unmatched.values()), *repeated(key for key, _ in spare)}
    by_key = {key: name for key, name in spare if key not in unclear}
    return [name if name in exact else by_key.get(unmatched[name], "") for name in own]
