"""The config files that can be chosen by name: the package's, and the user's own."""

from collections.abc import Iterable
from pathlib import Path

PACKAGED = Path(__file__).parents[2] / "conf"


def user_configs(config_dir: str | Path | None) -> Path | None:
    """The folder that --config-dir names, or else `conf` in the working directory."""
    folder = Path(config_dir or "conf").expanduser().resolve()
    if config_dir and not folder.is_dir():
        from ...harness.errors import UserError  # late, for `list` needs no numeric library

        raise UserError(f"--config-dir {config_dir} is not a folder.")
    return folder if folder.is_dir() else None


def outcomes_hint(methods: Iterable[str]) -> str:
    """A sentence to add about methods that do not serve an outcome, if any is the user's own."""
    is_own = not set(methods) <= options(PACKAGED, "method").keys()
    return " A method of your own says what it serves by `outcomes`." * is_own


def options(folder: Path, group: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((folder / group).glob("*.yaml"))}


def _description(path: Path) -> str:
    lines = path.read_text("utf-8-sig", "replace").splitlines()
    comments = (line[1:].strip() for line in lines if line[:1] == "#" and "@package" not in line)
    return next(comments, "")


def descriptions(group: str, config_dir: str | Path | None) -> dict[str, str]:
    """A line on each of a group's options, packaged or the user's."""
    paths = options(PACKAGED, group) | options(user_configs(config_dir) or PACKAGED, group)
    return {name: _description(path) for name, path in paths.items()}
