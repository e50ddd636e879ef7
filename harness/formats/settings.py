"""What `studies.yaml` can say of a study, checked and in one form however it was written."""

import glob
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ..errors import UserError, a_few, unknown
from . import text

CHOICES = {
    "scale": ("counts", "linear", "log", "ct"),
    "samples_in": ("columns", "rows", "long"),
    "decimal": (".", ","),
    "blanks": ("missing", "zero"),
    "twins": ("alike", "equal"),
    "time_unit": ("days", "weeks", "months", "years"),
}
_LISTS = (
    "case",
    "control",
    "time",
    "event_value",
    "sample_column",
    "annotation",
    "clinical",
    "measured",
    "covariates",
    "test_only",
    "without",
)
# These say what the studies and their columns are for, and so belong to no one study.
ROLE_KEYS = ("covariates", "subgroups", "test_only", "without")
MAPPING_KEYS = ("classes", "exclude", "rename", "recode")
_OTHER_NAMES = {"object": "sheet", "layer": "column"}

Spellings = dict[str, tuple[str, ...]]  # class -> the labels that stand for it


@dataclass(frozen=True)
class StudyFiles:
    """Where a study is and how to read it. The fields after `name` are `studies.yaml`'s keys."""

    name: str
    file: tuple[Path, ...] = ()
    labels: tuple[Path, ...] = ()
    label_field: str | None = None
    case: tuple[str, ...] | None = None
    control: tuple[str, ...] | None = None
    classes: Spellings | None = None
    time: tuple[str, ...] = ()
    event: str | None = None
    event_value: tuple[str, ...] = ()
    time_unit: str | None = None
    patient_field: str | None = None  # "" for none, where None looks for a usual name
    study_field: str | None = None  # likewise
    # Field -> the values whose samples are left out. Sample ids are under the field "".
    exclude: dict[str, tuple[str, ...]] = field(default_factory=dict)
    platform: Path | None = None
    gene_column: str | None = None
    gene_table: Path | None = None
    sample_column: tuple[str, ...] = ()  # Several are joined.
    # Columns of numbers that describe genes, or samples, beside those that are found; () for none.
    annotation: tuple[str, ...] | None = None
    clinical: tuple[str, ...] | None = None
    measured: tuple[str, ...] = ()  # those that are samples or genes, whatever they look like
    column: str | None = None
    scale: str | None = None
    blanks: str | None = None
    twins: str | None = None
    samples_in: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    rename: dict[str, str] = field(default_factory=dict)  # a column's common name -> its own here
    recode: dict[str, Spellings] = field(default_factory=dict)  # by a column's common name
    covariates: tuple[str, ...] = ()
    subgroups: str | None = None
    test_only: tuple[str, ...] = ()
    without: tuple[str, ...] = ()

    @property
    def paths(self) -> list[Path]:
        named = (*self.file, *self.labels, self.platform, self.gene_table)
        return [path for path in named if path is not None]

    @property
    def class_labels(self) -> set[str]:
        """Every label that is said to stand for a class."""
        lists = (self.case or (), self.control or (), *(self.classes or {}).values())
        return {label for labels in lists for label in labels}

    @property
    def field_names(self) -> list[str]:
        """The fields that the settings name."""
        named = (self.label_field, *self.time, self.event, self.patient_field, self.study_field)
        variables = (*self.covariates, self.subgroups, *self.rename.values())
        return [name for name in (*named, *self.exclude, *variables) if name]


_KEYS = [key.name for key in fields(StudyFiles)][1:]


def setting_key(key: str) -> str:
    key = re.sub("[ -]", "_", text.fold(key))
    return _OTHER_NAMES.get(key, key)


def parse_settings(given: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Arguments for `StudyFiles`, from what a user wrote. Paths start from `folder`."""
    keyed = {setting_key(key): value for key, value in given.items() if value not in ("", None)}
    return {key: _parse(key, value, folder) for key, value in keyed.items()}


def _parse(key: str, value: Any, folder: Path) -> Any:
    if key not in _KEYS:
        raise unknown("key", key, _KEYS)
    if key == "classes":
        return _spellings(value)
    if key == "rename":
        own_names = _entries(value, key, "{age: age_at_diagnosis}")
        return {name: " ".join(texts(own, key)) for name, own in own_names.items()}
    if key == "recode":
        example = "{sex: {male: [M, 1], female: [F, 2]}}"
        return {
            name: {new: texts(old, key) for new, old in _entries(levels, key, example).items()}
            for name, levels in _entries(value, key, example).items()
        }
    if key == "exclude":
        by_field = value if isinstance(value, Mapping) else {"": value}
        return {str(name): texts(values, key) for name, values in by_field.items()}
    values = texts(value, key)
    if key in _LISTS:
        return values
    if key in ("file", "labels") and values:
        return tuple(path for name in values for path in find_files(folder, name))
    if key in ("patient_field", "study_field") and not values:
        return ""
    if len(values) != 1:
        raise UserError(f"`{key}` takes one value.")
    if key in ("platform", "gene_table"):
        return only_file(find_files(folder, values[0]), f"`{key}`")
    if key in CHOICES and text.fold(values[0]) not in CHOICES[key]:
        raise unknown(key, values[0], CHOICES[key])
    return text.fold(values[0]) if key in CHOICES else values[0]


def _entries(value: Any, key: str, example: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise UserError(f"Write `{key}` like `{key}: {example}`.")
    return {str(name).strip(): each for name, each in value.items()}


def _is_list(value: Any) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str)


def texts(value: Any, key: str) -> tuple[str, ...]:
    values = value if _is_list(value) else [value]
    if any(_is_list(item) or isinstance(item, Mapping) for item in values):
        raise UserError(f"`{key}` takes a text, or a list of texts.")
    return tuple(str(item).strip() for item in values)


def _spellings(value: Any) -> Spellings:
    """From `[a, b]`, `{a: [A, alpha], b: B}` or `[[a, alpha], b]`. Only `a: []` has no label."""
    classes: Spellings = {}
    for item in value if _is_list(value) else [value]:
        if isinstance(item, Mapping):
            for name, given in item.items():
                labels = texts(given, "classes")
                classes[str(name).strip()] = labels and (str(name).strip(), *filter(None, labels))
        elif labels := texts(item, "classes"):
            classes[labels[0]] = labels
    return classes


def find_files(folder: Path, name: str) -> list[Path]:
    """The files that a name or a pattern stands for. As in a shell, `*` skips hidden files."""
    pattern = Path(name.replace("\\", "/")).expanduser()
    path = folder / pattern
    if path.exists():
        return [path]
    matches = glob.glob(str(pattern), root_dir=folder)  # noqa: PTH207 (Path.glob takes hidden files)
    paths = sorted(folder / match for match in matches if (folder / match).is_file())
    if not paths and path.parent.is_dir():
        paths = [
            other for other in path.parent.iterdir() if other.name.lower() == path.name.lower()
        ]
    if not paths:
        raise UserError(f"there is no file {name!r}.")
    return paths


def only_file(paths: Sequence[Path], what: str) -> Path:
    if len(paths) > 1:
        raise UserError(f"{a_few(path.name for path in paths)} could each be {what}. Keep one.")
    return paths[0]
