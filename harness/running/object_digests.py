"""A digest of an object that was made in Python, with its code as that stands in memory.

A class in a notebook has no file, and a module may have been edited since it was imported. The
usual pickle names such code, and so would answer a redefined method from the old one's fits.
"""

import dis
import hashlib
import re
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

from ..digests import digest
from .code_digests import modules_digest, named_files
from .plugins import is_installed, is_ours

# What Python adds to a class or a module as it is used, or that says only where it was written.
_INCIDENTAL = {
    "__dict__", "__weakref__", "__slotnames__", "_abc_impl", "__doc__", "__firstlineno__",
    "__builtins__", "__loader__", "__spec__", "__cached__", "__warningregistry__",
}  # fmt: skip


def object_digest(item: Any) -> str:
    """Equal objects may get different digests, which costs only a fit."""
    sha256 = hashlib.sha256()
    pickler = _Describer(SimpleNamespace(write=sha256.update))
    try:
        pickler.dump(item)
    except Exception:  # It holds something that cannot be compared, such as an open connection.
        return digest(uuid.uuid4().hex)
    return digest(sha256.hexdigest(), modules_digest(sorted(pickler.modules - {"__main__"})))


class _Describer(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes the user's code by its content, and installed code by its name. Nothing loads this."""

    def __init__(self, file: Any) -> None:
        super().__init__(file, protocol=4)
        self.modules: set[str] = set()

    def persistent_id(self, item: Any) -> str | None:
        """A file that it names, such as an R script, counts by its content."""
        files = named_files([str(item)]) if isinstance(item, str | Path) else []
        return files[0].sha256 if files else None

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, CodeType):
            names = item.co_names, item.co_varnames
            return str, (), (item.co_code, item.co_consts, names, item.co_exceptiontable)
        if hasattr(type(item), "cache_info"):  # functools' caches pickle as their names.
            return str, (), item.__wrapped__
        if not isinstance(item, type | FunctionType | ModuleType):
            return NotImplemented
        module = _home(item)
        self.modules.add(module)
        if not _is_users(module) and "<" not in getattr(item, "__qualname__", ""):
            name = f"{module} {getattr(item, '__qualname__', '')}"
            return NotImplemented if item is str else (str, (name,))
        members = {key: value for key, value in vars(item).items() if key not in _INCIDENTAL}
        if isinstance(item, FunctionType):
            return str, (), (members, *self._function(item))
        return str, (), (members, getattr(item, "__bases__", ()))

    def _function(self, function: FunctionType) -> tuple[Any, ...]:
        """Its code, and all that the code can reach without being given it."""
        imports = list(_operands(function.__code__, "IMPORT_NAME"))
        self.modules.update(filter(None, imports))
        return (
            function.__code__,
            function.__defaults__,
            function.__kwdefaults__,
            [cell.cell_contents for cell in function.__closure__ or ()],
            list(map(function.__globals__.get, _global_names(function.__code__))),
            [sys.modules[name] for name in imports if name in sys.modules and _is_users(name)],
        )


def _home(item: type | FunctionType | ModuleType) -> str:
    """The module that it was written in. `functools.wraps` gives a function another's name."""
    if isinstance(item, FunctionType):
        written_in = str(item.__globals__.get("__name__"))
        if written_in in sys.modules and _is_users(written_in):
            return written_in
    return item.__name__ if isinstance(item, ModuleType) else str(item.__module__)


def _global_names(code: CodeType) -> Iterator[str]:
    yield from _operands(code, "LOAD_GLOBAL")
    yield from _operands(code, "LOAD_NAME")  # in the body of a class
    for text in (each for each in _operands(code, "LOAD_CONST") if isinstance(each, str)):
        yield from re.findall(r"@(\w+)", text)  # in a query of pandas


def _operands(code: CodeType, operation: str) -> Iterator[Any]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == operation)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _operands(inner, operation)


def _is_users(module: str) -> bool:
    if is_ours(module) or module.partition(".")[0] in sys.stdlib_module_names:
        return False
    file = getattr(sys.modules.get(module), "__file__", None)
    return module == "__main__" or file is None or not is_installed(Path(file))
