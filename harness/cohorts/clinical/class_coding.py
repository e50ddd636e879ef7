"""Which labels stand for which class, in each study."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ....methods.base import Array
from ...core.decisions import Decision
from ...core.outcome import SeveralClasses, TwoClasses
from ...errors import UserError, a_few
from ...formats.settings import Spellings, StudyFiles
from ..manifest import Settings
from .columns import is_blank, label_counts, label_key, listing

REST = "rest"  # as the control: every label but the case, unless it is a label itself


class Coded(NamedTuple):
    """A study's outcome, as `Study` takes it."""

    y: Array
    known: Array  # whether each sample has an outcome; the others' `y` means nothing
    notes: list[str]
    decisions: Sequence[Decision] = ()
    cautions: Sequence[str] = ()
    endpoint: str = ""
    time_unit: str = ""


class Labelled(NamedTuple):
    files: StudyFiles
    labels: list[str]

    @property
    def keys(self) -> set[str]:
        return _keys(set(self.labels))

    def others(self, explained: Iterable[str]) -> list[str]:
        """The labels that say something, and are not among these."""
        keys = _keys(explained)
        labels = sorted(set(self.labels))
        return [label for label in labels if label_key(label) not in keys and not is_blank(label)]


def _keys(labels: Iterable[str] | None) -> set[str]:
    return set(map(label_key, labels or ()))


def code_classes(
    studies: Sequence[Labelled], shared: Settings, may_lack_a_class: bool = False
) -> tuple[TwoClasses | SeveralClasses, list[Coded]]:
    """If the classes cannot be settled, the message lists the labels of every study."""
    has_several = any(study.files.classes is not None for study in studies)
    try:
        spellings = (_several_classes if has_several else _two_classes)(studies, may_lack_a_class)
        _check_spellings(studies, spellings, has_several)
    except UserError as error:
        lines = [f"{study.files.name}: {label_counts(study.labels)}" for study in studies]
        raise UserError(f"{error} The labels found are:{listing(lines)}") from None
    coded = [
        _code(study.labels, classes) for study, classes in zip(studies, spellings, strict=True)
    ]
    if has_several:
        return SeveralClasses(tuple(spellings[0])), coded
    return _named_truly(studies, spellings, shared), coded


def _two_classes(studies: Sequence[Labelled], may_lack_a_class: bool) -> list[Spellings]:
    if any(study.files.case is None for study in studies):
        raise UserError(
            "Say which label is the case, with data.case=LABEL; or give 'data.classes=[a,b,c]', "
            "or data.time=COLUMN and data.event=COLUMN."
        )
    unsaid = [study for study in studies if study.files.control is None]
    inferred = {label_key(label): label for s in unsaid for label in s.others(s.files.case or ())}
    is_rest_a_label = any(REST in study.keys for study in studies)
    spellings = []
    for study in studies:
        case, control = study.files.case or (), study.files.control
        if control is None:
            control = tuple(inferred.values())
        elif _keys(control) == {REST} and not is_rest_a_label:
            control = tuple(study.others(case))
        spellings.append({"control": control, "case": case})
    # Where the controls are whatever is left, a misspelled case would pass for one of them.
    is_open = unsaid or any(_keys(study.files.control) == {REST} for study in studies)
    if may_lack_a_class and not is_open:
        return spellings
    _check_each_class_occurs(studies, spellings, ["case"])
    if unsaid and len(inferred) != 1:
        raise UserError(
            f"Say which label is the control, with data.control=LABEL, or data.control={REST} for "
            "all the others."
        )
    _check_each_class_occurs(studies, spellings, ["control"])
    return spellings


def _several_classes(studies: Sequence[Labelled], may_lack_a_class: bool) -> list[Spellings]:
    names: dict[str, str] = {}
    for name in (name for study in studies for name in study.files.classes or ()):
        names.setdefault(label_key(name), name)
    if len(names) < 3:
        raise UserError(
            "`classes` takes three or more, as in 'data.classes=[a,b,c]'. For two, give data.case "
            "and data.control."
        )
    spellings = []
    for study in studies:
        given = {label_key(name): labels for name, labels in (study.files.classes or {}).items()}
        spellings.append({name: given.get(key, (name,)) for key, name in names.items()})
    _check_each_class_occurs(studies, spellings, () if may_lack_a_class else names.values())
    return spellings


def _check_each_class_occurs(
    studies: Sequence[Labelled], spellings: Sequence[Spellings], names: Iterable[str]
) -> None:
    for name in names:
        labels = [classes[name] for classes in spellings]
        if not any(_keys(own) & study.keys for own, study in zip(labels, studies, strict=True)):
            named = next(filter(None, labels), ())
            side = f"{name} label" if name in ("case", "control") else "label"
            hint = " Write several as [a,b]." if "," in "".join(named) else ""
            raise UserError(f"No sample has the {side} {a_few(named)}".rstrip() + f".{hint}")


def _check_spellings(
    studies: Sequence[Labelled], spellings: Sequence[Spellings], has_several: bool
) -> None:
    """Refuse a study that lacks a class and has an unknown label: it may be another spelling."""
    pairs = list(zip(studies, spellings, strict=True))
    for study, classes in pairs:
        owners: dict[str, str] = {}
        for name, labels in classes.items():
            for key in _keys(labels):
                if owners.setdefault(key, name) != name:
                    both = a_few([owners[key], name]) if has_several else "case and control"
                    raise UserError(f"{key!r} cannot be both {both}.")
        for name, labels in classes.items():
            if not labels or _keys(labels) & study.keys:
                continue
            # If some study has both the class and another label, that label means something else.
            beside = [key for s, c in pairs if _keys(c[name]) & s.keys for key in s.keys]
            if study.others([*owners, *beside] if has_several else owners):
                key = "classes" if has_several else name
                none = f"classes: {{{name}: []}}" if has_several else f"{name}: []"
                example = "" if has_several else f"[{labels[0]},SPELLING]"
                raise UserError(
                    f"Study {study.files.name!r} has no {name} ({a_few(labels)}). Give its own "
                    f"spelling, with data.{key}={example} or in studies.yaml, or `{none}` if it "
                    "truly has none."
                )


def _code(labels: list[str], classes: Spellings) -> Coded:
    codes = {key: code for code, named in enumerate(classes.values()) for key in _keys(named)}
    y = np.array([codes.get(label_key(label), -1) for label in labels])
    used, others = np.array(labels)[y >= 0].tolist(), np.array(labels)[y < 0].tolist()
    notes = [f"Left out the samples labelled {label_counts(others)}."] if others else []
    if len(_keys(used)) > len(set(y[y >= 0])):
        notes.append(f"Used the samples labelled {label_counts(used)}.")
    return Coded(y, y >= 0, notes)


def _named_truly(
    studies: Sequence[Labelled], spellings: Sequence[Spellings], shared: Settings
) -> TwoClasses:
    """Names that are true of every case and of every control, since calls are made in them."""

    def names(side: str) -> list[str]:
        by_study = [
            {label_key(label): label for label in classes[side] if label_key(label) in study.keys}
            for study, classes in zip(studies, spellings, strict=True)
        ]
        common = shared.get(side, ())
        is_only_a_name = not any(_keys(common) & study.keys for study in studies)
        is_respelled = max(map(len, by_study)) == 1
        if len(common) == 1 and _keys(common) != {REST} and (is_only_a_name or is_respelled):
            return list(common)
        return list({key: label for used in by_study for key, label in used.items()}.values())

    cases, controls = names("case"), names("control")
    if len(cases) == 1 and len(controls) > 1:
        return TwoClasses(cases[0], f"not {cases[0]}")
    return TwoClasses(" or ".join(cases), " or ".join(controls))
