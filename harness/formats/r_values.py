"""The values in a file that R saved, as plain data."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from rdata.parser import CharFlags, RObject, RObjectType

from ...methods.base import Array
from ..errors import UserError
from .r_parsing import parse
from .text import decode, in_digits

_MAX_REMEMBERED_BYTES = 2**24
_parse_remembering = lru_cache(maxsize=1)(parse)


class RValue:
    """One value, converted only as far as it is asked for. What is absent is an empty value."""

    def __init__(self, node: RObject | None = None) -> None:
        node = node and (node.referenced_object or node)
        self._type = node.info.type if node else RObjectType.NILVALUE
        self._content: Any = node.value if node else None
        self.attributes = _tagged(node.attributes) if node else {}

    def attribute(self, *path: str) -> "RValue":
        """An attribute, or an S4 object's slot; with several names, a slot of that slot."""
        value = self
        for name in path:
            value = value.attributes.get(name, RValue())
        return value

    @property
    def is_vector(self) -> bool:
        kinds = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR)
        return self._type in kinds and "dim" not in self.attributes

    @property
    def is_numeric(self) -> bool:
        return self._type in (RObjectType.INT, RObjectType.REAL) and "levels" not in self.attributes

    def __len__(self) -> int:
        return len(self._content) if isinstance(self._content, list | np.ndarray) else 0

    def numbers(self) -> Array:
        if not isinstance(self._content, np.ndarray):
            return np.empty(0)
        if self.attribute("class").texts() == ["integer64"]:  # bit64 keeps them in a float's bits
            whole = np.asarray(self._content, np.float64).view(np.int64)
            return np.where(whole == np.iinfo(np.int64).min, np.nan, whole)
        numbers = np.asarray(np.ma.filled(self._content.astype(np.float64), np.nan))
        numbers[np.isnan(numbers)] = np.nan  # R's NA is a signalling NaN, at which NumPy warns
        return numbers

    def texts(self) -> list[str]:
        """A vector as R prints it, with "" for NA."""
        if self._type is RObjectType.STR:
            return [_text(node) for node in self._content]
        levels = self.attribute("levels")._content

        def printed(number: float) -> str:
            if levels is not None:
                return _text(levels[int(number) - 1])
            return str(bool(number)).upper() if self._type is RObjectType.LGL else f"{number:.15g}"

        return ["" if math.isnan(number) else printed(number) for number in self.numbers().tolist()]

    def column(self) -> Any:
        """A vector as a data frame's column."""
        return self.numbers() if self.is_numeric else pd.array(self.texts(), dtype=object)

    def elements(self) -> list["RValue"]:
        return [RValue(node) for node in self._content] if self._type is RObjectType.VEC else []

    def named_elements(self) -> list[tuple[str, "RValue"]]:
        """What a list or an environment holds. Elements with no name are numbered from 1."""
        if self._type is RObjectType.ENV:
            chains = [self._content.frame, *(self._content.hash_table.value or [])]
            named = {name: value for chain in chains for name, value in _tagged(chain).items()}
            return sorted(named.items())
        elements = self.elements()
        names = self.attribute("names").texts() or [""] * len(elements)
        pairs = enumerate(zip(names, elements, strict=False), start=1)
        return [(name or str(number), element) for number, (name, element) in pairs]


def _text(node: RObject) -> str:
    """R marks only some texts with their encoding. The rest have that of the machine."""
    content = node.value or b""
    is_latin = node.info.gp & CharFlags.LATIN1
    words = (
        content.decode("windows-1252", "replace")
        if is_latin or content.isascii()
        else decode(content)
    )
    return in_digits(words.strip())


def _tagged(node: RObject | None) -> dict[str, RValue]:
    """A pairlist, in which R keeps attributes and a workspace's objects."""
    values = {}
    while node is not None and node.info.type is RObjectType.LIST:
        if node.tag is not None:
            symbol = node.tag.referenced_object or node.tag
            values[_text(symbol.value)] = RValue(node.value[0])
        node = node.value[1]
    return values


@contextmanager
def opened(content: bytes, reused: bool = False) -> Iterator[dict[str, RValue]]:
    """A file's objects by name. An .rds file's only object has the name "".

    `reused` says that the file may serve several studies, so that it is worth parsing just once.
    """
    try:
        # The parser meets a damaged file with almost any exception, and odd ones with warnings.
        with warnings.catch_warnings(action="ignore"):
            is_small = len(content) < _MAX_REMEMBERED_BYTES
            root, is_workspace = (_parse_remembering if is_small and reused else parse)(content)
            yield _tagged(root) if is_workspace else {"": RValue(root)}
    except (UserError, MemoryError):
        raise
    except RecursionError:
        raise UserError(
            "it holds hundreds of objects, or nests them as deep. Save just those that are needed."
        ) from None
    except Exception:
        raise UserError(
            "it is cut short or damaged, or holds a kind of object that only R can read. Fetch "
            "it again, or save just the matrix and its sample table."
        ) from None
