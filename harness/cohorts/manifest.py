"""Which studies a folder holds: its file names, and `studies.yaml` for what they cannot say."""

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from .. import limits
from ..core.outcome import OUTCOME_KEYS
from ..errors import UserError, a_few
from ..formats import cbioportal, geo, text
from ..formats.reading import FORMATS
from ..formats.settings import (
    MAPPING_KEYS,
    ROLE_KEYS,
    Spellings,
    StudyFiles,
    find_files,
    only_file,
    parse_settings,
    setting_key,
    texts,
)
from .genes.gene_table import is_gene_table

_NOT_DATA = re.compile(r"[.~]|(readme|licen[cs]e|notes)\b|.*\.held-out\.csv$", re.IGNORECASE)
_DESCRIPTIVE_KEYS = ("about", "licence", "citation", "downloads")

Settings = dict[str, Any]


@dataclass(frozen=True)
class Manifest:
    shared: Settings  # what was said of all the studies
    studies: list[StudyFiles]
    family: str | None  # collections of one family share cohorts


@dataclass
class _Written:
    """What `studies.yaml` says."""

    shared: Settings = field(default_factory=dict)
    by_study: dict[str, Settings] = field(default_factory=dict)
    ignored: set[Path] = field(default_factory=set)
    family: str | None = None


class _Loader(yaml.BaseLoader):
    """Keeps every value as text (`no`, `007`), and refuses a key that is given twice."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len({text.fold(str(key)) for key in mapping}) < len(node.value):
            raise UserError(f"a key is given twice from line {node.start_mark.line + 1} on.")
        return mapping


def read_manifest(folder: Path, arguments: Mapping[str, Any]) -> Manifest:
    """A study's own settings come first, then the arguments, then those for all the studies."""
    if not folder.is_dir():
        raise UserError(f"data.path must be a folder of studies, and {folder} is not a folder.")
    with text.naming(folder):
        paths = sorted(p for p in folder.iterdir() if p.is_file() and not _NOT_DATA.match(p.name))
    given = parse_settings(arguments, folder)
    manifests = manifests_in(folder)
    with text.discreet(folder, manifests), text.naming(manifests[0] if manifests else folder):
        written = _read_yaml(manifests[0]) if manifests else _Written()
        _keep_one_outcome(written, given)
        if "classes" in given:
            given["classes"] = _respelled(given["classes"], written.shared.get("classes", {}))
        shared = written.shared | given
        paths = [path for path in paths if path not in written.ignored]
        studies = _match_files(folder, paths, shared, written)
    if not studies:
        raise UserError(f"{folder} holds no study. Each is NAME.csv with NAME.labels.csv.")
    return Manifest(shared, studies, written.family)


def manifests_in(folder: Path) -> list[Path]:
    return sorted(p for p in folder.iterdir() if p.name.lower() in ("studies.yaml", "studies.yml"))


def as_written(path: Path) -> dict[str, Any]:
    """The content of a studies.yaml, with every value as text."""
    content = text.decode(text.load(path, limits.MAX_MANIFEST_BYTES)[0])
    try:
        top = _mapping(yaml.load(content.expandtabs(4), _Loader), "the file")
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"it is not valid YAML: {' '.join(str(error).split())!r}") from None
    return {setting_key(key): value for key, value in top.items()}


def _read_yaml(path: Path) -> _Written:
    top = {key: value for key, value in as_written(path).items() if key not in _DESCRIPTIVE_KEYS}
    family = " ".join(texts(top.pop("family", ""), "family")) or None
    ignored = texts(top.pop("ignore", None) or [], "ignore")
    by_study = {
        name.strip(): parse_settings(_mapping(settings, f"study {name!r}"), path.parent)
        for name, settings in _mapping(top.pop("studies", {}), "`studies`").items()
    }
    mappings = [key for key, value in top.items() if isinstance(value, dict)]
    if misplaced := [key for key in mappings if key not in MAPPING_KEYS]:
        raise UserError(
            f"{a_few(misplaced)} must be listed, indented, under `studies:`, like this:"
            "\n\nstudies:\n  STUDY:\n    KEY: VALUE"
        )
    if "file" in top:
        raise UserError("`file` belongs to one study, under `studies:`.")
    for key in (key for settings in by_study.values() for key in settings if key in ROLE_KEYS):
        raise UserError(f"`{key}` is about all the studies, so it belongs above `studies:`.")
    ignored_paths = {match for name in ignored for match in find_files(path.parent, name)}
    return _Written(parse_settings(top, path.parent), by_study, ignored_paths, family)


def _mapping(value: Any, what: str) -> dict[str, Any]:
    if value and not isinstance(value, dict):
        raise UserError(f"{what} must hold `key: value` lines, with a space after each colon.")
    return dict(value or {})


def outcome_keys(keys: Set[str]) -> list[tuple[str, ...]]:
    """Those of the kind of outcome that these keys ask for, if any. Two kinds are refused."""
    chosen = [outcome for outcome in OUTCOME_KEYS if keys & {*outcome}]
    if len(chosen) > 1:
        first, second = (min(keys & {*outcome}) for outcome in chosen[:2])
        raise UserError(
            f"`{first}` and `{second}` ask for different outcomes. Give just one kind: "
            "data.case, data.classes, or data.time and data.event."
        )
    return chosen


def _keep_one_outcome(written: _Written, given: Settings) -> None:
    """Arguments choose among the outcomes that a folder describes."""
    everywhere = [written.shared, *written.by_study.values()]
    keys = {*given} if any(given.keys() & keys for keys in OUTCOME_KEYS) else set()
    keys = keys or {key for settings in everywhere for key in settings}
    chosen = outcome_keys(keys)
    for settings in everywhere:
        for key in (key for outcome in OUTCOME_KEYS if outcome not in chosen for key in outcome):
            settings.pop(key, None)
    # How one column codes the events says nothing of another.
    if "event" in given and given["event"] != written.shared.get("event", given["event"]):
        for settings in everywhere:
            if settings is written.shared or "event" not in settings:
                settings.pop("event_value", None)


def _respelled(classes: Spellings, others: Spellings) -> Spellings:
    """The classes, with the further spellings that `others` has for them. `a: []` leaves none."""
    further = {text.fold(name): labels for name, labels in others.items()}
    return {
        name: ()
        if further.get(text.fold(name)) == ()
        else labels + further.get(text.fold(name), ())
        for name, labels in classes.items()
    }


def _merged(shared: Settings, own: Settings) -> Settings:
    settings = shared | own
    if "classes" in shared and "classes" in own:
        settings["classes"] = _respelled(shared["classes"], own["classes"])
    if "exclude" in shared and "exclude" in own:
        settings["exclude"] = {
            name: shared["exclude"].get(name, ()) + own["exclude"].get(name, ())
            for name in shared["exclude"] | own["exclude"]
        }
    for key in ("rename", "recode"):
        settings[key] = shared.get(key, {}) | own.get(key, {})
    return settings


def _study_name(path: Path) -> str:
    return re.sub(r"(\.labels|_series_matrix)$", "", text.stem_of(path), flags=re.IGNORECASE)


def _with_portal_studies(folder: Path, written: _Written) -> dict[str, Settings]:
    """A download from cBioPortal is a study, whether it is the folder itself or lies in it."""
    by_study = dict(written.by_study)
    used = {path.parent for settings in by_study.values() for path in settings.get("file", ())}
    for place in (folder, *sorted(path for path in folder.iterdir() if path.is_dir())):
        if place not in used | written.ignored and cbioportal.clinical_files(place):
            name = place.resolve().name
            by_study[name] = by_study.get(name, {}) | {"file": (cbioportal.values_file(place),)}
    return by_study


def _match_files(
    folder: Path, paths: list[Path], shared: Settings, written: _Written
) -> list[StudyFiles]:
    by_study = _with_portal_studies(folder, written)
    if cbioportal.clinical_files(folder):
        paths = [path for path in paths if not path.name.startswith(("data_", "meta_"))]
    claimed = {
        path
        for settings in (shared, *by_study.values())
        for path in StudyFiles("", **settings).paths
    }
    paths = [path for path in paths if path not in claimed]
    if "gene_table" not in shared and (gene_tables := list(filter(is_gene_table, paths))):
        shared = shared | {"gene_table": only_file(gene_tables, "the gene table")}
    paths = [path for path in paths if not is_gene_table(path) and not geo.is_platform_file(path)]
    tables: dict[str, list[Path]] = {}
    labels: dict[str, list[Path]] = {}
    for path in paths:
        ending, name = text.format_of(path), _study_name(path)
        if ending not in (*FORMATS, ".cls"):
            continue
        is_labels = ending == ".cls" or text.stem_of(path).lower().endswith(".labels")
        (labels if is_labels else tables).setdefault(text.fold(name), []).append(path)
    names = {key: _study_name(matches[0]) for key, matches in tables.items()}
    names |= {text.fold(name): name for name in by_study}
    studies, used = [], set()
    for key, name in sorted(names.items()):
        settings = _merged(shared, by_study.get(name, {}))
        if "file" not in settings:
            if key not in tables:
                raise UserError(f"study {name!r} has no file of its name. Give its `file:`.")
            settings["file"] = (only_file(tables[key], f"study {name!r}"),)
        for stem in (key, text.fold(_study_name(settings["file"][0]))):
            if stem in labels:
                settings.setdefault("labels", (only_file(labels[stem], f"the labels of {name!r}"),))
                used.add(stem)
        if settings["file"][0].name.startswith("data_"):
            settings.setdefault("labels", cbioportal.clinical_files(settings["file"][0].parent))
        studies.append(StudyFiles(name, **settings))
    if orphans := [path.name for stem in labels if stem not in used for path in labels[stem]]:
        raise UserError(
            f"no study file has the name of labels {a_few(orphans)}. If it is there, name it as "
            f"`file` in studies.yaml, or save it in one of the formats {', '.join(FORMATS)}."
        )
    return studies
