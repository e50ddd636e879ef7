"""Digests of the code and files behind a result: an edit is never answered from the store."""

import ast
import importlib.metadata
import os
import pkgutil
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from ... import IMPORTED_AT, methods
from ..digests import digest, file_digest
from .plugins import find_module, is_installed, is_ours, source

_NUMERIC_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba")
_R_SOURCE = re.compile(r"""\bsource\s*\(\s*(?:file\s*=\s*)?["']([^"'\n]+)""")
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class NamedFile:
    text: str  # as the config gives it
    path: Path
    stamp: tuple[int, ...]  # taken before the digest
    sha256: str

    def has_changed(self) -> bool:
        """Whether it was saved since it was digested, even if the edit was undone."""
        return _stamp(self.path) != self.stamp


def versions() -> dict[str, str]:
    names = ("crossstudy", *_NUMERIC_LIBRARIES, "pandas", "statsmodels", "hydra-core", "mlflow")
    python = ".".join(map(str, sys.version_info[:3]))
    return {"python": python} | {name: importlib.metadata.version(name) for name in names}


@cache
def fitting_code() -> str:
    """Covers all of `methods`, whatever the fitting loop imports of ours, and the libraries."""
    folder = Path(methods.__file__).parent
    files = (path.relative_to(folder).with_suffix("").parts for path in folder.rglob("*.py"))
    reached = _modules(
        [f"{__package__}.tasks", *(".".join([methods.__name__, *parts]) for parts in files)],
        # An __init__.py lists its package's names, and would lead to all the rest.
        is_followed=lambda name, path: is_ours(name) and path.stem != "__init__",
    )
    if __name__ not in reached:  # The loop imports this module, so the loop itself was not found.
        raise ImportError("The fitting loop has moved, and its code would drop out of the keys.")
    code = {name: _module_digest(name, path) for name, path in reached.items() if is_ours(name)}
    scripts = [file_digest(path) for path in sorted(folder.rglob("*.R"))]
    libraries = [importlib.metadata.version(name) for name in _NUMERIC_LIBRARIES]
    return digest(code, scripts, libraries)


def code_digest(config: Any, files: Iterable[NamedFile]) -> str:
    """Covers each `_target_`'s code, and the files that the config names."""
    modules = list(map(modules_digest, _homes(config).items()))
    return digest(modules, *(file.sha256 for file in files))


def reached_modules(config: Any) -> dict[str, Path]:
    """Those of each `_target_`, and all that the user's own import at any depth."""
    return _modules({*(homes := _homes(config)), *homes.values()}, _is_users)


def _homes(config: Any) -> dict[str, str]:
    return {
        t: getattr(pkgutil.resolve_name(t), "__module__", t) for t in dict.fromkeys(targets(config))
    }


def _is_users(name: str, path: Path) -> bool:
    return not (is_ours(name) or is_installed(path))


def modules_digest(names: Iterable[str]) -> str:
    """Covers these modules' files, and those of the user's that they import at any depth."""
    reached = _modules(names, _is_users)
    return digest({name: _module_digest(name, path) for name, path in reached.items()})


def targets(config: Any) -> Iterator[str]:
    return (value for key, value in _items(config) if key == "_target_")


def text_values(config: Any) -> Iterator[str]:
    return (value for _, value in _items(config) if isinstance(value, str))


def named_files(config: Any) -> list[NamedFile]:
    """The files, such as a script or a gene list, whose paths are among the config's values.

    So are those that an R script sources by a path in quotes.
    """
    # Unlike pathlib, os.path never raises for a text that cannot be a path.
    waiting, files = list(text_values(config)), dict[str, NamedFile]()
    while waiting:
        name = os.path.expanduser(text := waiting.pop(0))  # noqa: PTH111
        if text not in files and os.path.isfile(name):  # noqa: PTH113
            path = Path(name).absolute()
            files[text] = NamedFile(text, path, _stamp(path), file_digest(path))
            if path.suffix.lower() == ".r":
                waiting += _R_SOURCE.findall(path.read_text("utf-8", "replace"))
    return list(files.values())


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat() if path.exists() else None
    return (status.st_mtime_ns, status.st_ctime_ns, status.st_size) if status else ()


def _items(config: Any) -> Iterator[tuple[Any, Any]]:
    """Every key and value, at any depth."""
    if isinstance(config, dict | list):
        for key, value in config.items() if isinstance(config, dict) else enumerate(config):
            yield key, value
            yield from _items(value)


def _modules(names: Iterable[str], is_followed: Callable[[str, Path], bool]) -> dict[str, Path]:
    """The modules along these dotted names, and along the imports of those that are followed."""
    pending, paths = list(names), dict[str, Path]()
    while pending:
        for name, path in _source_files(pending.pop()):
            if name not in paths and path.suffix == ".py" and is_followed(name, path):
                pending += _imports(name, path)
            paths[name] = path
    return paths


def _module_digest(name: str, path: Path) -> str:
    if path.suffix != ".py" or (is_installed(path) and not is_ours(name)):
        return file_digest(path) + _package_digest(name.partition(".")[0])
    code = _bare_code(source(path))
    # One of our files that was saved after the import may not hold what runs. The time of saving
    # makes a key that no later run will ask for.
    if is_ours(name) and IMPORTED_AT < (saved_at := path.stat().st_mtime) <= time.time():
        return digest(code, saved_at)
    return digest(code)


@cache
def _bare_code(content: bytes) -> str:
    return digest(ast.dump(_syntax_tree(content)))


@cache
def _syntax_tree(content: bytes) -> ast.Module:
    """The code alone: without comments, layout and docstrings."""
    try:
        tree = ast.parse(content)
    except SyntaxError:  # Python reports it if the module is ever imported.
        return ast.parse("")
    for node in _statements(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
    return tree


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, but quicker for leaving out expressions."""
    yield node
    for block in ("body", "orelse", "handlers", "finalbody", "cases"):
        for child in getattr(node, block, ()):
            yield from _statements(child)


def _source_files(dotted: str) -> Iterator[tuple[str, Path]]:
    """The files of the modules along a dotted name, found without importing them."""
    parts = dotted.split(".")
    if parts[0] in sys.stdlib_module_names:
        return
    search: list[str] | None = None
    for depth in range(1, len(parts) + 1):
        name = ".".join(parts[:depth])
        loaded = getattr(sys.modules.get(name), "__spec__", None)
        spec = loaded or find_module(name, search)
        if spec is None:
            return
        if spec.origin and spec.has_location and Path(spec.origin).is_file():
            yield name, Path(spec.origin)
        if not (search := list(spec.submodule_search_locations or [])):
            return


def _imports(name: str, path: Path) -> Iterator[str]:
    package = name if path.stem == "__init__" else name.rpartition(".")[0]
    for node in _statements(_syntax_tree(source(path))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@cache
def _package_digest(package: str) -> str:
    """All of an installed package: it may have been installed anew under the same version."""
    if package in ("crossstudy", "sklearn", "scipy", "numpy", "numba"):  # see `fitting_code`
        return ""
    spec = find_spec(package)
    folders = (spec and spec.submodule_search_locations) or []
    return digest(
        [file_digest(p) for folder in folders for p in sorted(Path(folder).rglob("*.py"))]
    )
