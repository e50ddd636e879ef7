"""From the bytes of a file that R saved to `rdata`'s tree, within limits.

The tree holds only bytes and numbers. Nothing is evaluated, and no class is looked up by its name.
"""

import bz2
import gzip
import io
import lzma
import re
import struct
from typing import Any

from rdata.parser import DEFAULT_ALTREP_MAP, RObject, RObjectType, parse_data
from rdata.parser._parser import parse_r_object_info
from rdata.parser._xdr import ParserXDR

from .. import limits
from ..errors import UserError

_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
# X is R's usual encoding; A is that of `ascii = TRUE`, and B that of `xdr = FALSE`.
_HEADER = re.compile(rb"(?P<workspace>RD[XAB][23]\r?\n)?(?P<encoding>[XAB])\r?\n")
_MAX_UNUSUAL_BYTES = 2**26
_TEXT_HEADER = struct.Struct(">ii")  # flags and length
_PACKAGE, _BASE_NAMESPACE, _UNBOUND_VALUE = 248, 250, 252
_NOTHING = RObject(parse_r_object_info(RObjectType.NILVALUE.value), None, None)


def parse(content: bytes) -> tuple[RObject, bool]:
    """The tree's root, and whether that lists a workspace's objects, as in an .rda file."""
    content = _unpack(content)
    header = _HEADER.match(content)
    if header is None:
        raise UserError("it is not what R's save() or saveRDS() writes with gzip, bzip2 or xz.")
    budget = _Budget()
    if header["encoding"] == b"X":
        parsed = _Parser(memoryview(content)[header.end() :], budget).parse_all()
    else:
        limits.check_bytes(len(content), _MAX_UNUSUAL_BYTES, "a file saved with `ascii = TRUE`")
        parsed = parse_data(content, altrep_constructor_dict=budget.expansions())
    return parsed.object, bool(header["workspace"])


def _unpack(content: bytes) -> bytes:
    unpackers = [unpacker for mark, unpacker in _UNPACKERS.items() if content.startswith(mark)]
    unpacked = io.BytesIO()
    with unpackers[0](io.BytesIO(content)) if unpackers else io.BytesIO(content) as file:
        while chunk := file.read(2**22):
            unpacked.write(chunk)
            limits.check_bytes(unpacked.tell(), limits.MAX_R_BYTES, "its unpacked content")
            limits.check_memory(4 * unpacked.tell())
    return unpacked.getvalue()


class _Budget:
    """Counts what takes a few bytes in a file and far more in memory: texts, and `1:2e9`."""

    def __init__(self) -> None:
        self._spent = 0

    def spend(self, n_items: int) -> None:
        self._spent += max(n_items, 0)
        if self._spent > limits.MAX_R_ITEMS:
            raise UserError(
                f"it exceeds the limit of {limits.MAX_R_ITEMS:,} texts and other items. Save just "
                "the matrix and its sample table."
            )

    def expansions(self) -> dict[bytes, Any]:
        """`rdata`'s functions that write out R's shorthands, each charged beforehand."""

        def charged(name: bytes) -> Any:
            def expand(state: RObject) -> Any:
                first = state.value[0]
                self.spend(len(first.value) if name == b"deferred_string" else int(first))
                return DEFAULT_ALTREP_MAP[name](state)

            return expand

        growing = (b"compact_intseq", b"compact_realseq", b"deferred_string")
        return {**DEFAULT_ALTREP_MAP, **{name: charged(name) for name in growing}}


class _Parser(ParserXDR):
    """`rdata`'s parser with a budget, and a short cut for texts, which take most of its time."""

    def __init__(self, content: memoryview, budget: _Budget) -> None:
        super().__init__(content, expand_altrep=True, altrep_constructor_dict=budget.expansions())
        self._budget = budget
        self._texts: dict[bytes, RObject] = {}

    def parse_R_object(  # noqa: N802
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: int | None = None
    ) -> RObject:
        """Pass over the kinds of value that `rdata` does not know, and that hold no data."""
        if not info_int:
            flags = self.parse_int()
            if flags % 256 in (_BASE_NAMESPACE, _UNBOUND_VALUE):
                return _NOTHING
            if flags % 256 == _PACKAGE:  # It is saved by name, and can be referred to again.
                self.parse_int()
                self._parse_vector_value(reference_list, bytecode_rep_list)
                (reference_list if reference_list is not None else []).append(_NOTHING)
                return _NOTHING
            if flags % 256 == RObjectType.RAW.value:
                self.file.seek(max(self.parse_int(), 0), io.SEEK_CUR)
                if parse_r_object_info(flags).attributes:
                    self.parse_R_object(reference_list, bytecode_rep_list)
                return _NOTHING
            self.file.seek(-4, io.SEEK_CUR)
        return super().parse_R_object(reference_list, bytecode_rep_list, info_int)

    def _parse_vector_value(self, reference_list: Any, bytecode_rep_list: Any = None) -> Any:
        length = self.parse_int()
        self._budget.spend(length)
        return [self._element(reference_list, bytecode_rep_list) for _ in range(length)]

    def _element(self, *references: Any) -> RObject:
        header = self.file.read(_TEXT_HEADER.size)
        if len(header) == _TEXT_HEADER.size and header[3] == RObjectType.CHAR.value:
            flags, length = _TEXT_HEADER.unpack(header)
            content = self.file.read(max(length, 0))
            if (key := header + content) not in self._texts:
                self._texts[key] = RObject(parse_r_object_info(flags), content, None)
            return self._texts[key]
        self.file.seek(-len(header), io.SEEK_CUR)
        return self.parse_R_object(*references)
