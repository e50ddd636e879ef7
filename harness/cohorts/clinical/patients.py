"""Whom each sample of a study is from."""

import re
from collections import Counter
from typing import NamedTuple

from ...core.decisions import Basis, Decision, Setting, refuse_doubts
from ...errors import a_few, counted
from ...formats import text
from ...formats.names import PATIENT
from .columns import CONFLICT, Described, is_blank, label_key
from .ids import id_key

# Such as `bcr_patient_barcode`, `USUBJID` and `case_submitter_id`, but not `patient_age`.
_PERSON = re.compile(
    r"(.* )?((patient|u?subj(ect)?|donor|individual|participant|animal|mouse|host|pt)"
    r" ?(id|no|nr|number|code|barcode|name|uuid)?|case( submitter)? ?id|mrn)"
)
_TCGA_SAMPLE = re.compile(r"(TCGA\W\w\w\W\w{4})\W\d\d", re.IGNORECASE)
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d])[\w.-]+")  # letters and digits, as in P12
_NO_PERSON = re.compile(
    r"well|pos|plate|batch|slide|chip|array|lane|run|date|stage|tnm|grade|site|group"
)
_LEAST_PATIENTS = 4


class Patients(NamedTuple):
    ids: list[str] | None  # a sample of no known patient has its own
    decision: Decision
    cautions: list[str]


def find_patients(study: Described) -> Patients:
    name, rows = study.files.patient_field, study.table.rows
    basis: Basis = "stated"
    if name is None:
        name, basis = _patient_field(study)
    if name:
        cells, source = study.field(name, "patient_field"), repr(name)
    elif basis != "stated" and any(barcodes := list(map(_TCGA_SAMPLE.match, rows))):
        cells, source, basis = [m[1] if m else "" for m in barcodes], "TCGA's barcodes", "layout"
    else:
        decision = Decision(
            "patient_field", [], basis, "No column names the patients.", is_assumed=True
        )
        return Patients(None, decision, [] if basis == "stated" else _cautions(study))
    ids = [
        f"sample {study.files.name} {sample}" if is_blank(cell) or cell == "-" else text.fold(cell)
        for sample, cell in zip(rows, cells, strict=True)
    ]
    evidence = f"By {source}, each sample is from a patient of its own."
    if (count := len(set(ids))) < len(ids):
        evidence = (
            f"By {source}, {len(ids):,} samples are from {counted(count, 'patient')}. "
            "One patient's samples stay together."
        )
    return Patients(ids, Decision("patient_field", name, basis, evidence), [])


def _patient_field(study: Described) -> tuple[str, Basis]:
    """The column with a usual name; else one named after a person; else one that starts the ids."""
    fields, classes = study.table.row_fields, set(map(label_key, study.files.class_labels))
    ids = [name for name, cells in fields.items() if _are_ids(cells, classes)]
    named = [name for name in ids if PATIENT.fullmatch(text.name_key(name))]
    named = named or [name for name in ids if _PERSON.fullmatch(text.name_key(name))]
    names = named or [
        n for n in _repeating_codes(study) if _start_the_ids(fields[n], study.table.rows)
    ]
    if len({_grouping(fields[name]) for name in names}) > 1:
        evidence = f"Study {study.files.name!r}: {a_few(names)} could each name the patient."
        rivals: list[Setting] = [*names[1:]]
        doubt = "They group the samples differently."
        refuse_doubts([Decision("patient_field", names[0], "name", evidence, doubt, rivals)])
    return next(iter(names), ""), "name" if named else "shape"


def _repeating_codes(study: Described) -> list[str]:
    """The columns that put the samples in many small groups, under codes such as P12."""
    names = []
    for name, cells in study.table.row_fields.items():
        counts = Counter(cell for cell in cells if not is_blank(cell) and CONFLICT not in cell)
        is_small = max(_LEAST_PATIENTS, len(cells) / 3.5) <= len(counts) < counts.total()
        is_design = _NO_PERSON.search(text.name_key(name))
        if is_small and not is_design and all(map(_CODE.fullmatch, counts)):
            names.append(name)
    return names


def _start_the_ids(cells: list[str], samples: list[str]) -> bool:
    pairs = zip(cells, samples, strict=True)
    return all(f"{id_key(sample)} ".startswith(f"{id_key(cell)} ") for cell, sample in pairs)


def _cautions(study: Described) -> list[str]:
    fields = study.table.row_fields
    return [
        f"In {study.files.name}, {name!r} has {len(set(fields[name])):,} codes for "
        f"{len(fields[name]):,} samples. If they name the patients, give it as `patient_field`; "
        "`patient_field: []` says that they do not."
        for name in _repeating_codes(study)
    ]


def _are_ids(cells: list[str], classes: set[str]) -> bool:
    """Fields such as `subject: healthy` or `patient: 1` name a class, and no person."""
    keys = {label_key(cell) for cell in cells if not is_blank(cell)}
    if any(not key.isdigit() for key in keys & classes) or keys <= {"0", "1"}:
        return False
    return len(keys) > 2 or all(re.search(r"\d", key) for key in keys)


def _grouping(cells: list[str]) -> tuple[int, ...]:
    """Equal for two fields that group the samples alike, whatever they call the groups."""
    firsts: dict[str, int] = {}
    return tuple(firsts.setdefault(text.fold(cell), row) for row, cell in enumerate(cells))
