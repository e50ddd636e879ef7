"""A folder of collections."""

from collections.abc import Sequence
from pathlib import Path

from ..core.study import repeated
from ..errors import UserError, a_few, unknown
from .manifest import manifests_in


class Suite:
    """Many collections, to be compared in one run.

    Each subfolder of `path` that has a `studies.yaml` is one, and a subfolder that has none may
    hold more. `collections` names those to use. `chosen_on` names the collections or families
    that methods were chosen on, which the report then ranks apart from the rest.
    """

    def __init__(
        self,
        path: str | Path,
        collections: str | Sequence[str] | None = None,
        chosen_on: str | Sequence[str] | None = None,
    ) -> None:
        self.path = Path(str(path)).expanduser()
        self.collections = [collections] if isinstance(collections, str) else collections
        self.chosen_on = [chosen_on] if isinstance(chosen_on, str) else list(chosen_on or ())

    def folders(self) -> list[Path]:
        if not self.path.is_dir():
            raise UserError(
                f"data.path must be a folder of collections, and {self.path} is not a folder. "
                "`crossstudy fetch all` downloads the catalogue."
            )
        folders = _collections_in(self.path, depth=2)
        if not folders:
            raise UserError(
                f"No subfolder of {self.path} has a studies.yaml. One collection is data=files."
            )
        names = [folder.name for folder in folders]
        for name in set(self.collections or ()) - set(names):
            raise unknown("collection", name, names)
        chosen = [folder for folder in folders if folder.name in (self.collections or names)]
        if twice := repeated(folder.name for folder in chosen):
            raise UserError(f"Several collections in {self.path} are called {a_few(twice)}.")
        return chosen


def _collections_in(parent: Path, depth: int) -> list[Path]:
    folders = []
    for folder in sorted(parent.iterdir()):
        if not folder.is_dir() or folder.name.startswith("."):
            continue
        if manifests_in(folder):
            folders.append(folder)
        elif depth > 1:
            folders += _collections_in(folder, depth - 1)
    return folders
