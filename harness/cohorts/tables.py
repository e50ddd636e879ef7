"""Studies that are in memory as a data source. They are prepared just as files are."""

import itertools
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ..core.collection import Collection
from ..core.labels import as_labels
from ..core.outcome import Survival, TwoClasses
from ..core.study import Study, repeated
from ..errors import UserError, a_few
from ..formats.in_memory import as_fields, is_annotated, table_from_object
from ..formats.names import PATIENT, SAMPLE
from ..formats.settings import StudyFiles, parse_settings
from ..formats.table import RawTable, as_text
from ..formats.text import fold, name_key
from .clinical.columns import Described, is_blank, label_key
from .clinical.covariates import without_covariates
from .clinical.ids import counterparts
from .manifest import Manifest, outcome_keys
from .source import Genes, StudySource

_SHAPING_KEYS = ("column", "sample_column", "gene_column", "samples_in", "annotation", "measured")
_MOST_CLASSES = 50  # with more labels than this, they are not taken for classes unasked


class StudyTables(StudySource):
    """Each study is (X, y), or a DataFrame or an AnnData that holds its own labels."""

    def __init__(self, studies: Mapping[str, Any], genes: Genes = None, **arguments: Any) -> None:
        super().__init__(arguments, genes)
        self._given = {str(name): study for name, study in studies.items()}
        self._read: dict[str, dict[str, RawTable]] = {}
        if not self._tables:
            raise UserError("There is no study.")
        if len({np.shape(s[0])[1:] for s in studies.values() if _is_bare(s)}) > 1:
            raise UserError("Arrays need the same genes in the same order; DataFrames are matched.")

    @property
    def _tables(self) -> dict[str, RawTable]:
        """Copies of the studies, made once for each choice of the keys that shape a table."""
        settings = {key: self.arguments[key] for key in _SHAPING_KEYS if key in self.arguments}
        if (key := repr(settings)) not in self._read:
            files = StudyFiles("", (), **parse_settings(settings, Path()))
            self._read[key] = {
                n: table_with_labels(n, study, files) for n, study in self._given.items()
            }
            for table in self._read[key].values():
                table.values.flags.writeable = False  # They may be prepared again.
        return self._read[key]

    @classmethod
    def from_collection(cls, collection: Collection) -> Self:
        outcome, studies = collection.outcome, {}
        for study in map(collection.whole, collection.names):
            patients = (
                {}
                if study.patients is None
                else {"patient": study.patient_ids or [f"P{n}" for n in study.patients]}
            )
            clinical = {} if study.clinical is None else study.clinical.to_dict("list")
            fields = clinical | outcome.truth(study.y) | patients
            studies[study.name] = study, pd.DataFrame(fields, study.samples)
        return cls(studies, **outcome.settings, **collection.roles)

    def states(self, key: str) -> bool:
        """That 1 is the case is only a convention."""
        return key in self.arguments if key in TwoClasses.setting_keys else super().states(key)

    def _read_manifest(self) -> Manifest:
        shared = parse_settings(self.arguments, Path())
        if not outcome_keys(shared.keys()):
            evident = self._evident_outcome(StudyFiles("", (Path("the table"),), **shared))
            shared = parse_settings(evident, Path()) | shared
        return Manifest(shared, [StudyFiles(n, (Path(n),), **shared) for n in self._tables], None)

    def _read_study(self, files: StudyFiles) -> Described:
        table = self._tables[files.name]
        if not table.row_fields and not files.field_names:
            raise UserError(f"Study {files.name!r} has no labels. Give it as (X, y).")
        return Described(files, table, [], len(table.rows))

    def _evident_outcome(self, files: StudyFiles) -> dict[str, Any]:
        """Events and times, 0 and 1, or a study of three classes need no word on what to predict.

        Two studies of two labels each may just spell a class in two ways.
        """
        fields = [without_covariates(table, files).row_fields for table in self._tables.values()]
        others = {"patient", "sample", files.study_field}
        if all(each.keys() - others == {"event", "time"} for each in fields):
            return Survival().settings
        by_study: dict[tuple[int, str], list[str]] = defaultdict(list)
        for position, each in enumerate(fields):
            studies = each.get(files.study_field or "", itertools.repeat(""))
            cells = each.get(files.label_field or "label", ())
            for label, study in zip(cells, studies, strict=False):
                by_study[position, study] += [] if is_blank(label) else [label]
        labels = set().union(*by_study.values())
        for control, case in (("0", "1"), ("False", "True")):
            if labels and labels <= {control, case}:
                return {"case": case, "control": control}
        has_classes = any(
            2 < len(set(map(label_key, each))) <= len(each) / 2 for each in by_study.values()
        )
        is_numbered = all(map(str.isdecimal, labels))
        classes = sorted(labels, key=lambda label: label.zfill(20) if is_numbered else label)
        return {"classes": classes} if has_classes and len(classes) <= _MOST_CLASSES else {}


def _is_pair(study: Any) -> bool:
    return isinstance(study, tuple | list) and len(study) == 2


def _is_bare(study: Any) -> bool:
    """Whether its values come without the names of their genes."""
    return _is_pair(study) and not (
        hasattr(study[0], "columns") or is_annotated(study[0]) or isinstance(study[0], Study)
    )


def table_with_labels(name: str, study: Any, files: StudyFiles) -> RawTable:
    """A study's table, with its samples in rows and any `y` among its fields."""
    X, y = study if _is_pair(study) else (study, None)
    listed = (
        set(map(fold, map(as_text, y.index))) if isinstance(y, pd.Series | pd.DataFrame) else set()
    )
    table = table_from_object(X, name, files, listed)
    # Only a long table may have come out with its samples in columns.
    is_turned = (
        table.decision("samples_in")
        and not table.samples_in
        and (
            listed & set(map(fold, table.columns))
            or len(table.column_fields) > len(table.row_fields)
        )
    )
    table = table.with_samples_in_rows("columns" if is_turned else "rows")
    if isinstance(X, pd.DataFrame) and isinstance(X.index, pd.RangeIndex):
        named = [c for key, c in table.row_fields.items() if SAMPLE.fullmatch(name_key(key))]
        table = table.with_row_names(named[0]) if named else table
    if y is None:
        return table
    return replace(
        table, row_fields=table.row_fields | as_fields(_in_order(name, table, y, _is_bare(study)))
    )


def _in_order(name: str, table: RawTable, y: Any, by_position: bool) -> pd.DataFrame:
    """What `y` says of each of the table's samples. If both have ids, they are joined by them."""
    if isinstance(y, pd.Series | pd.DataFrame):
        frame = y.to_frame("label") if isinstance(y, pd.Series) else y
    elif (labels := np.asarray(y)).dtype.names:
        frame = pd.DataFrame(Survival().truth(as_labels(labels)), getattr(y, "ids", None))
    else:
        frame = pd.DataFrame({"label": labels.ravel()})
    has_ids = isinstance(y, pd.Series | pd.DataFrame) or getattr(y, "ids", None) is not None
    if has_ids and not by_position and (named := _with_ids(frame, table.rows)) is not None:
        return named if list(named.index) == table.rows else _by_id(name, table, named)
    if len(frame) != len(table.rows):
        hint = " Transpose X." * (len(frame) == len(table.columns))
        raise UserError(
            f"Study {name!r} needs X of shape (samples, genes) and a label for each sample; X is "
            f"{table.values.shape}, and y has {len(frame):,}.{hint}"
        )
    return frame


def _with_ids(frame: pd.DataFrame, samples: list[str]) -> pd.DataFrame | None:
    """The frame under its ids, from its index or else from a column. None if it has none."""
    ids, wanted = list(map(as_text, frame.index)), set(samples)
    if not wanted <= set(ids):
        for position, (column, cells) in enumerate(as_fields(frame).items()):
            if SAMPLE.fullmatch(name_key(column)) or 2 * len(wanted & set(cells)) > len(wanted):
                is_also_a_fact = PATIENT.fullmatch(name_key(column))
                rest = frame if is_also_a_fact else frame.drop(columns=frame.columns[position])
                return rest.set_axis(cells)
        if isinstance(frame.index, pd.RangeIndex):
            return None
    return frame.set_axis(ids)


def _by_id(name: str, table: RawTable, frame: pd.DataFrame) -> pd.DataFrame:
    if twice := repeated(frame.index):
        raise UserError(f"Study {name!r}: y lists {a_few(twice)} more than once.")
    positions = {fold(sample): row for row, sample in enumerate(frame.index)}
    keys = counterparts(table.rows, list(frame.index))
    if absent := [sample for sample, key in zip(table.rows, keys, strict=True) if not key]:
        hint = " Transpose X: its rows must be the samples." * bool(
            {*table.columns} & {*frame.index}
        )
        hint = hint or " Drop those samples from X, or give them a missing label."
        raise UserError(f"Study {name!r} has no label for {a_few(absent)}.{hint}")
    return frame.iloc[[positions[key] for key in keys]]
