"""The public collections that crossstudy knows: each is a studies.yaml that lists its downloads."""

from dataclasses import dataclass
from pathlib import Path

import yaml

FOLDER = Path(__file__).parents[1] / "conf" / "catalogue"


@dataclass(frozen=True)
class Download:
    name: str
    url: str
    sha256: str
    size: int


@dataclass(frozen=True)
class Entry:
    name: str
    about: str
    outcome: str
    licence: str
    downloads: list[Download]
    manifest: str  # the text of its studies.yaml

    @property
    def megabytes(self) -> float:
        return sum(download.size for download in self.downloads) / 1e6


def catalogue() -> dict[str, Entry]:
    return {path.stem: _entry(path) for path in sorted(FOLDER.glob("*.yaml"))}


def _entry(path: Path) -> Entry:
    manifest = path.read_text("utf-8")
    keys = yaml.load(manifest, yaml.CSafeLoader)
    outcome = (
        "survival" if "time" in keys else "several classes" if "classes" in keys else "two classes"
    )
    downloads = [Download(name, **source) for name, source in keys["downloads"].items()]
    return Entry(path.stem, keys["about"], outcome, keys["licence"], downloads, manifest)
