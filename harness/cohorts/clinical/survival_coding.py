"""Times and events, from clinical columns as people keep them."""

import re

import numpy as np

from ....methods.base import Array
from ...core.labels import survival_labels
from ...errors import UserError, a_few, counted
from ...formats import numbers, text
from .class_coding import Coded
from .columns import Described, is_blank, label_counts

_HAPPENED = re.compile(
    r"dead|deceased|died|death|expired|dod|(dead|died) (of|from|with) disease|event|relapsed?"
    r"|recurred|recurrence|progressed|progression|recurred progressed|metastasis"
)
_CENSORED = re.compile(
    r"alive|living|censored|ned|awd|alive with(out)? disease|lost to follow ?up|disease ?free"
    r"|(no|not|non) ?(event|relapsed?|recurrence|progression|metastasis)|norecurrence"
    r"|(event|relapse|recurrence|progression) ?free"
)
_ANSWERS = {"1": True, "true": True, "t": True, "yes": True, "y": True}
_ANSWERS |= {"0": False, "false": False, "f": False, "no": False, "n": False}
# Under such a name, "yes" may say that the event did not happen.
_REVERSED_NAME = re.compile(r"cens|alive|living|survived")
_WITH_UNIT = re.compile(r"(.*?\d) ?(d|days?|w|weeks?|m|mos?|months?|y|yrs?|years?)", re.IGNORECASE)


def code_survival(study: Described) -> Coded:
    """Times keep their study's unit: samples are only ever compared within a study."""
    files = study.files
    if not files.time or files.event is None:
        raise UserError(f"Study {files.name!r} needs both data.time=COLUMN and data.event=COLUMN.")
    columns = zip(*(study.field(name, "time") for name in files.time), strict=True)
    time_cells = [next(filter(_is_given, cells), "") for cells in columns]
    event_cells = study.field(files.event, "event")
    try:
        times = _times(time_cells, files.decimal)
        events = _events(event_cells, files.event, files.event_value)
        _check_both_kinds_have_times(events, times)
    except UserError as error:
        raise UserError(f"Study {files.name!r}: {error}") from None
    happened, censored = (
        label_counts(np.array(event_cells)[events == code].tolist()) or "none" for code in (1, 0)
    )
    notes = [f"Events: {happened}. Censored: {censored}."]
    complete = ~np.isnan(times) & ~np.isnan(events)
    left_out = {"no time or no event": ~complete, "a negative time": complete & (times < 0)}
    for reason, rows in left_out.items():
        if samples := np.array(study.table.rows)[rows].tolist():
            count = counted(len(samples), "sample")
            notes.append(f"Left out {count} with {reason}: {a_few(samples)}.")
    known = complete & (times >= 0)
    return Coded(survival_labels(events == 1, np.where(known, times, 0)), known, notes)


def _is_given(cell: str) -> bool:
    return not is_blank(cell) and cell not in numbers.MISSING


def _times(cells: list[str], decimal: str | None) -> Array:
    with_units = [_WITH_UNIT.fullmatch(cell) for cell in cells]
    if len(units := {match[2][0].lower() for match in with_units if match}) > 1:
        raise UserError(f"its times are in different units ({a_few(sorted(units))}). Use one.")
    bare = [match[1] if match else cell for match, cell in zip(with_units, cells, strict=True)]
    return numbers.parse_texts(bare, decimal, "time")


def _event_key(cell: str) -> str:
    return re.sub(r"(?<=\d)[.,]0+$", "", text.fold(cell))


def _events(cells: list[str], name: str, event_values: tuple[str, ...]) -> Array:
    """1 where the event happened, 0 where the sample is censored, and NaN where it is unknown."""
    keys = {_event_key(cell) for cell in cells if _is_given(cell)}
    named = set(map(_event_key, event_values))
    if named & keys:
        meanings: dict[str, bool | None] = {key: key in named for key in keys}
    else:
        meanings = {key: _usual_meaning(key, name) for key in keys}
    # An `event_value` that this study lacks may be meant for the other studies. That is accepted if
    # this one's own coding is clear, with both events and censored samples.
    if None in meanings.values() or (named and not named & keys and len({*meanings.values()}) < 2):
        raise UserError(
            f"{name!r} holds {label_counts(cells)}, which does not say when the event happened. "
            "Name the value that means it did, with data.event_value=VALUE or `event_value` in "
            "studies.yaml. Every other value then means censored."
        )
    return np.array([meanings.get(_event_key(cell), np.nan) for cell in cells], np.float64)


def _usual_meaning(key: str, name: str) -> bool | None:
    code, _, words = key.rpartition(":")  # as in cBioPortal's 1:DECEASED
    words = text.name_key(words)
    if _HAPPENED.fullmatch(words) or _CENSORED.fullmatch(words):
        return bool(_HAPPENED.fullmatch(words))
    return None if _REVERSED_NAME.search(name.lower()) else _ANSWERS.get(code.strip() or key)


def _check_both_kinds_have_times(events: Array, times: Array) -> None:
    """Leaving out all who are alive, as `days_to_death` would, gives a wrong answer."""
    for code, kind in ((0, "censored sample"), (1, "sample with an event")):
        if (events == code).sum() > 1 and np.isnan(times[events == code]).mean() > 0.9:
            raise UserError(
                f"hardly any {kind} has a time. If theirs are in another column, list both, as in "
                "'data.time=[days_to_death,days_to_last_follow_up]'."
            )
