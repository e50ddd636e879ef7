"""The user's code behind a run. A result folder keeps a copy, and the digests to compare with."""

import hashlib
import importlib.metadata
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, Self

from ..digests import digest, file_digest
from .code_digests import NamedFile, reached_modules, versions
from .plugins import PACKAGE, is_installed, is_ours, source

OURS = "crossstudy"
_NUMERIC_FOLDERS = ("harness", "methods", "simulators")
_MOST_COPIED_BYTES = 2**24  # of a file that a method names, which may be a table of any size


@dataclass(frozen=True)
class OwnCode:
    copies: Mapping[str, bytes]  # by their paths in the copy
    digests: dict[str, str]  # of those that can change a number, and of crossstudy's own code
    versions: dict[str, str]  # with those of the libraries that the plugins import

    @classmethod
    def of(cls, configs: Any, files: Iterable[NamedFile], yaml_files: Mapping[str, Path]) -> Self:
        modules = {name: p for name, p in reached_modules(configs).items() if not is_ours(name)}
        libraries = {name.partition(".")[0] for name, p in modules.items() if is_installed(p)}
        copies = {
            _place_of_module(name, path): source(path)
            for name, path in modules.items()
            if path.suffix == ".py" and not is_installed(path)
        }
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in copies.items()}
        for file in set(files):
            digests[place := place_of_file(file.text)] = file.sha256
            if file.path.stat().st_size <= _MOST_COPIED_BYTES:
                copies[place] = file.path.read_bytes()
        copies |= {f"conf/{name}": path.read_bytes() for name, path in yaml_files.items()}
        used = versions() | _versions_of(libraries - {"sklearn", "numpy", "scipy"})
        return cls(copies, digests | {OURS: _our_digest()}, used)


def place_of_file(text: str) -> str:
    """From its path as a config gives it. Files of one name in two folders stay apart."""
    if of_a_copy := re.search(r"/predictions/code/\w+/(files/\w+/[^/]+)$", text):
        return of_a_copy[1]
    return f"files/{digest(text)[:8]}/{PurePosixPath(text).name}"


def _place_of_module(name: str, path: Path) -> str:
    return name.replace(".", "/") + ("/__init__.py" if path.stem == "__init__" else ".py")


def _versions_of(packages: set[str]) -> dict[str, str]:
    owners = importlib.metadata.packages_distributions() if packages else {}
    names = sorted(name for package in packages for name in owners.get(package, ()))
    return {name: importlib.metadata.version(name) for name in names}


@cache
def _our_digest() -> str:
    """Between two releases, the version does not tell."""
    paths = (path for name in _NUMERIC_FOLDERS for path in (PACKAGE / name).rglob("*.*"))
    return digest([file_digest(path) for path in sorted(paths) if path.suffix in (".py", ".R")])
