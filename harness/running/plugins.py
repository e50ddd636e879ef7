"""Importing the user's own code. Each file is read once, so what is digested is what runs."""

import sys
import sysconfig
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

import psutil

PACKAGE = Path(__file__).resolve().parents[2]
_LIBRARIES = (sysconfig.get_path("purelib"), sysconfig.get_path("stdlib"))
_CLOCK_ERROR = 1.0  # seconds, in a process's time of starting
sources: dict[Path, bytes] = {}  # as they were when this run first read them


def allow_plugins() -> None:
    """For a command, which owns its process."""
    find_in_working_directory(first=True)
    keep_sources({})


def find_in_working_directory(first: bool) -> None:
    """Look for modules in the working directory: before the installed ones, or after them."""
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0 if first else len(sys.path), str(Path.cwd()))


def keep_sources(known: Mapping[Path, bytes]) -> None:
    """From now on, import the user's modules as they were first read, here or by a parent."""
    sources.update(known)
    if not keeps_sources():
        sys.meta_path.insert(0, _FINDER)


def keeps_sources() -> bool:
    """A command does. A notebook must be free to reload a module, so its code may be older."""
    return _FINDER in sys.meta_path


def saved_since_start() -> list[ModuleType]:
    """The user's imported modules whose files may no longer hold the code that is in memory."""
    started, modules = psutil.Process().create_time() - _CLOCK_ERROR, []
    for name, module in [] if keeps_sources() else list(sys.modules.items()):
        if type(module) is not ModuleType or module.__name__ != name:
            continue
        path = Path(vars(module).get("__file__") or "")
        is_users = not (is_ours(name) or is_installed(path))
        if is_users and path.suffix == ".py" and path.is_file() and path.stat().st_mtime > started:
            modules.append(module)
    return modules


def source(path: Path) -> bytes:
    content = sources[path] if path in sources else path.read_bytes()
    return sources.setdefault(path, content) if keeps_sources() else content


def is_ours(module: str) -> bool:
    return module.partition(".")[0] == "crossstudy"


def is_installed(path: Path) -> bool:
    return "site-packages" in path.parts or str(path).startswith(_LIBRARIES)


def find_module(name: str, search: Sequence[str] | None) -> ModuleSpec | None:
    """Where an import would find a module. Nothing is imported."""
    # In a clone, `methods.py` is the user's, and the folder `methods` is `crossstudy.methods`.
    is_our_folder = search is None and (PACKAGE / name / "__init__.py").is_file()
    if is_our_folder and str(Path.cwd()) in sys.path and Path(f"{name}.py").is_file():
        return spec_from_file_location(name, Path.cwd() / f"{name}.py")
    finders = (finder for finder in sys.meta_path if finder is not _FINDER)
    return next(filter(None, (finder.find_spec(name, search) for finder in finders)), None)


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        # Not from a .pyc file either: it misses an edit of the same size in the same second.
        return compile(source(Path(self.path)), self.path, "exec", dont_inherit=True)


class _Finder:
    def find_spec(
        self, name: str, search: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = find_module(name, search)
        if spec is None or type(spec.loader) is not SourceFileLoader:
            return spec
        if not (is_ours(name) or is_installed(Path(spec.loader.path))):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


_FINDER = _Finder()
