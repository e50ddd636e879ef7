"""The keys of `studies.yaml`, which are also keywords of `read` and, for one file, of `predict`.

file
    The values: a path, a pattern such as `quants/*/quant.sf`, or a list to join. By default it is
    the file with the study's name.
labels
    A label file, or a series matrix whose values are elsewhere. In a list, each file adds samples
    or columns, and a later one may have a row for each patient of an earlier one.
label_field
    The column of classes. By default it is `label`, the only column, or the one that holds them.
case, control
    A label or a list of labels, or `[]` if the study has none. `control: rest` means all the other
    labels. If only the controls have several labels, their class is named "not CASE".
classes
    A list, or each class with its other spellings, as in `{LumA: [Luminal A, LA], Basal: []}`. A
    study's own entry adds spellings, and `[]` says that it lacks the class.
time, event
    The columns of a survival outcome. With `time: [days_to_death, days_to_last_follow_up]`, a
    sample's first value counts. Times such as `12.3+`, as R prints them, need no `event`.
event_value
    The values for which the event happened. Words such as Dead and Alive need none. A 1 or a "yes"
    is the event under a name such as `status`, is asked about under one such as `CNSR`, and under
    any other name is the event only if those samples' times are the shorter.
time_unit
    `days`, `weeks`, `months` or `years`, for a validation's horizon. By default it is the unit in
    the times' own text or in their column's name.
patient_field
    The column of patients, or `[]` for none. By default it is one called patient, subject, donor,
    individual or the like; or else repeating codes that start the samples' ids; or TCGA's barcodes.
study_field
    The column that splits one table into studies, or `[]` for none. By default it is `study`.
exclude
    Samples to leave out: a list of ids, or values of a column, as in `{tissue: [cell line]}`.
rename, recode
    For covariates and subgroups, your name for a column and the file's, as in `{sex: Gender}`, and
    each new value with the file's, as in `{age: {90: [">89"], NA: [999]}}`. An entry that matches
    nothing is refused, unless some study is left out by `without`.
covariates, subgroups, test_only, without
    As the `data.` keys of the same names. They stand above `studies:`.
platform, gene_column
    A table that maps probes or transcripts to genes, and its column of genes, which by default
    holds the symbols. Without `platform`, `gene_column` names a column of the study's own file.
gene_table
    NCBI's `gene_info` or HGNC's complete set, if it is elsewhere or has another name.
sample_column
    The column of the samples' ids, in the table or its labels. Several columns are joined.
annotation, clinical
    Further columns of numbers that describe genes, or samples, beside those that are recognised.
    With `[]`, no column is taken for either.
measured
    Columns that are samples or genes, whatever they look like.
column, layer
    The measure to read where a sample has several, such as `NumReads`, or AnnData's layer.
scale
    `counts`, `linear` or `log`, which rise with expression; or `ct`, which falls.
blanks
    `zero` or `missing`. It is needed if counts have no 0 and over a tenth of the cells are blank.
twins
    With `equal`, only equal values and GEO accessions show that two samples are of one patient.
    It does not apply to a signature's training samples.
samples_in
    `columns`, `rows` or `long`.
sheet, object
    A workbook's sheet, or an object of an R file, such as `dds$counts`.
decimal
    The decimal mark, `"."` or `","`.
"""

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
