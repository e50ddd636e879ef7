"""Whom each sample of a study is from."""

import re
from collections import Counter
from typing import NamedTuple

from ...core.decisions import Basis, Decision, Setting, refuse_doubts
from ...errors import a_few, counted
from ...formats import text
from .columns import CONFLICT, PATIENT, Described, is_blank, label_key
from .ids import id_key

# A word for a person, in a longer name such as `bcr_patient_barcode`.
_PERSON = re.compile(r"patient|subj|donor|individual|participant|\bcase\b|animal|mouse")
_TCGA_SAMPLE = re.compile(r"(TCGA\W\w\w\W\w{4})\W\d\d", re.IGNORECASE)
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d])[\w.-]+")  # letters and digits, as in P12
_NO_PERSON = re.compile(r"well|pos|plate|batch|slide|chip|array|lane|run|date|stage|tnm|grade|code")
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
        decision = Decision("patient_field", [], basis, "No column names the patients.")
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
    """The column with a usual name; else one of codes that is named after a person, or that the
    samples' ids start with."""
    fields, classes = study.table.row_fields, set(map(label_key, study.files.class_labels))
    keys = {name: text.name_key(name) for name in fields}
    usual = [n for n in fields if PATIENT.fullmatch(keys[n]) and _are_ids(fields[n], classes)]
    likely = [
        name
        for name in _repeating_codes(study)
        if _PERSON.search(keys[name]) or _start_the_ids(fields[name], study.table.rows)
    ]
    names = usual or likely
    if len({_grouping(fields[name]) for name in names}) > 1:
        evidence = f"Study {study.files.name!r}: {a_few(names)} could each name the patient."
        rivals: list[Setting] = [*names[1:]]
        doubt = "They group the samples differently."
        refuse_doubts([Decision("patient_field", names[0], "name", evidence, doubt, rivals)])
    return next(iter(names), ""), "name" if usual else "shape"


def _repeating_codes(study: Described) -> list[str]:
    """The columns that put the samples in many small groups, under codes or a person's numbers."""
    names = []
    for name, cells in study.table.row_fields.items():
        counts = Counter(cell for cell in cells if not is_blank(cell) and CONFLICT not in cell)
        is_small = max(_LEAST_PATIENTS, len(cells) / 6) <= len(counts) < counts.total()
        is_id_name = re.search(rf"({_PERSON.pattern}) ?(id|no|nr|number)?$", text.name_key(name))
        if is_small and all(_CODE.fullmatch(c) or (is_id_name and c.isdecimal()) for c in counts):
            names.append(name)
    return names


def _start_the_ids(cells: list[str], samples: list[str]) -> bool:
    pairs = zip(cells, samples, strict=True)
    return all(id_key(sample).startswith(id_key(cell)) for cell, sample in pairs)


def _cautions(study: Described) -> list[str]:
    fields = study.table.row_fields
    return [
        f"In {study.files.name}, {name!r} has {len(set(fields[name])):,} codes for "
        f"{len(fields[name]):,} samples. If they name the patients, give it as `patient_field`; "
        "`patient_field: []` says that they do not."
        for name in _repeating_codes(study)
        if not _NO_PERSON.search(text.name_key(name).replace("barcode", ""))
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
