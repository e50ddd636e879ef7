"""Times and events, from clinical columns as people keep them."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ....methods.base import Array
from ...core.decisions import Basis, Decision, refuse_doubts
from ...core.labels import DAYS_IN, survival_labels
from ...errors import UserError, a_few, counted
from ...formats import numbers, text
from ...formats.table import Fields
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
# What a column's name suggests that its 1, or its "yes", means. It only raises or stills a doubt.
_NAMES_CENSORING = re.compile(
    r"c[e]?ns|\bcsr|zens|alive|living|survived|survivor|free\b(?! surv)|lost|\bno[nt]?\b"
)
_NAMES_EVENT = re.compile(
    r"event|stat|dea[dt]|died|decea|mort|relap|recur|progr|metast|outcome|\b(os|[a-z]+[fs][si])\b"
)
_WITH_LEGEND = re.compile(r"(.+) (1 yes 0 no|0 no 1 yes|yes 1 no 0|no 0 yes 1)")
_NAMES_UNIT = re.compile(r"\b(?:day|week|wk|month|mo|year|yr)s?\b")
_WITH_UNIT = re.compile(r"(.*?\d) ?(d|days?|w|weeks?|m|mos?|months?|y|yrs?|years?)", re.IGNORECASE)


def code_survival(study: Described) -> Coded:
    """Times keep their study's unit: samples are only ever compared within a study."""
    files, samples = study.files, np.array(study.table.rows)
    columns = {name: study.field(name, "time") for name in files.time}
    # R prints a censored time as 12.3+.
    has_plus = any(cell.endswith("+") for cells in columns.values() for cell in cells)
    is_surv = has_plus and files.event in (None, *files.time)
    if not files.time or (files.event is None and not is_surv):
        raise UserError(f"Study {files.name!r} needs both data.time=COLUMN and data.event=COLUMN.")
    time_cells = [
        next(filter(_is_given, cells), "") for cells in zip(*columns.values(), strict=True)
    ]
    event_cells = time_cells if is_surv else study.field(files.event or "", "event")
    try:
        by_column = pd.DataFrame(_times(columns, files.decimal, "+" * is_surv))
        times = by_column.bfill(axis=1).iloc[:, 0].to_numpy()
        if is_surv:
            events = np.array([not cell.endswith("+") for cell in time_cells], np.float64)
            evidence = "A time that ends in + is censored, and any other is an event."
            decision = Decision("event_value", "", "layout", evidence)
        else:
            events, decision = _events(event_cells, files.event or "", files.event_value, times)
        _check_both_kinds_have_times(events, times)
    except UserError as error:
        raise UserError(f"Study {files.name!r}: {error}") from None
    complete, notes = ~np.isnan(times) & ~np.isnan(events), []
    left_out = {"no time or no event": ~complete, "a negative time": complete & (times < 0)}
    for reason, rows in left_out.items():
        if rows.any():
            count = counted(int(rows.sum()), "sample")
            notes.append(f"Left out {count} with {reason}: {a_few(samples[rows])}.")
    known = complete & (times >= 0)
    cautions = [
        f"In {files.name}, {text}" for text in _contradictions(by_column, events, times, samples)
    ]
    y = survival_labels(events == 1, np.where(known, times, 0))
    endpoint = ", ".join(dict.fromkeys(filter(None, (files.event, *files.time))))
    unit = files.time_unit or _unit(files.time, time_cells)
    return Coded(y, known, notes, [decision], cautions, endpoint, unit)


def _unit(names: Sequence[str], cells: list[str]) -> str:
    """The one that the times are written with, or that their columns are named by. Else ""."""
    written = (_WITH_UNIT.fullmatch(cell.removesuffix("+")) for cell in cells)
    words = [match[2] for match in written if match]
    words = words or _NAMES_UNIT.findall(text.name_key(" ".join(names)))
    units = {unit for unit in DAYS_IN for word in words if unit[0] == word[0].lower()}
    return units.pop() if len(units) == 1 else ""


def _is_given(cell: str) -> bool:
    return not is_blank(cell) and cell not in numbers.MISSING


def _times(columns: Fields, decimal: str | None, mark: str) -> dict[str, Array]:
    cells = [
        c.removesuffix(mark) if _is_given(c) else "" for each in columns.values() for c in each
    ]
    with_units = [_WITH_UNIT.fullmatch(cell) for cell in cells]
    if len(units := {match[2][0].lower() for match in with_units if match}) > 1:
        raise UserError(f"its times are in different units ({a_few(sorted(units))}). Use one.")
    bare = [match[1] if match else cell for match, cell in zip(with_units, cells, strict=True)]
    times = numbers.parse_texts(bare, decimal, "time").reshape(len(columns), -1)
    return dict(zip(columns, times, strict=True))


def _contradictions(
    columns: pd.DataFrame, events: Array, times: Array, samples: Array
) -> Iterator[str]:
    """Of several columns of times, one that mostly the events have is the time of the event."""
    for name, cells in columns.items():
        has_time = cells.notna().to_numpy()
        is_censored, has_event = events == 0, events == 1
        if (later := has_event & (cells.to_numpy() > times)).any():
            yield (
                f"{counted(int(later.sum()), 'sample')} with an event had a later time in {name!r} "
                f"than the one that counts ({a_few(samples[later])}). The first column with a "
                "value counts, so list the time of the event first."
            )
        is_of_events = 2 * (has_time & is_censored).sum() < is_censored.sum()
        is_of_events = is_of_events and 2 * (has_time & has_event).sum() > has_event.sum()
        if is_of_events and (odd := has_time & is_censored).any():
            yield (
                f"{a_few(samples[odd], 12)} had a time in {name!r}, as the events do, and yet "
                "count as censored. The status and the time contradict each other."
            )


def _event_key(cell: str) -> str:
    return re.sub(r"(?<=\d)[.,]0+$", "", text.fold(cell))


def _events(
    cells: list[str], name: str, event_values: tuple[str, ...], times: Array
) -> tuple[Array, Decision]:
    """1 where the event happened, 0 where the sample is censored, and NaN where it is unknown."""
    keys = {_event_key(cell) for cell in cells if _is_given(cell)}
    named = set(map(_event_key, event_values))
    is_stated = bool(named & keys)
    meanings = {key: key in named if is_stated else _usual_meaning(key) for key in keys}
    # An `event_value` that this study lacks may be meant for the other studies. That is accepted if
    # this one's own coding is clear, with both events and censored samples.
    if None in meanings.values() or (named and not is_stated and len({*meanings.values()}) < 2):
        raise UserError(
            f"{name!r} holds {label_counts(cells)}, which does not say which value is the event. "
            "Name it with data.event_value=VALUE or `event_value` in "
            "studies.yaml. Every other value then means censored."
        )
    events = np.array([meanings.get(_event_key(cell), np.nan) for cell in cells], np.float64)
    happened, censored = (np.array(cells)[events == code].tolist() for code in (1, 0))
    evidence = (
        f"Events: {label_counts(happened) or 'none'}. Censored: {label_counts(censored) or 'none'}."
    )
    is_guess = not is_stated and keys <= _ANSWERS.keys()
    doubt = _doubt(name, events, times) if is_guess else ""
    values, others = (sorted(set(map(_event_key, each))) for each in (happened, censored))
    basis: Basis = "stated" if is_stated else "name" if is_guess else "shape"
    if doubt:
        evidence = f"{name!r} holds {label_counts(cells)}."
        refuse_doubts([Decision("event_value", others, basis, evidence, doubt, [values])])
    return events, Decision("event_value", values or "", basis, evidence)


def _usual_meaning(key: str) -> bool | None:
    code, _, words = key.rpartition(":")  # as in cBioPortal's 1:DECEASED
    words = text.name_key(words)
    if _HAPPENED.fullmatch(words) or _CENSORED.fullmatch(words):
        return bool(_HAPPENED.fullmatch(words))
    return _ANSWERS.get(code.strip() or key)


def _doubt(name: str, events: Array, times: Array) -> str:
    """A 1 or a "yes" may answer either question: did the event happen, or is the time censored?"""
    key = text.name_key(name)
    if (legend := _WITH_LEGEND.fullmatch(key)) and _HAPPENED.fullmatch(legend[1]):
        return ""  # as in "Death (1=yes, 0=no)"
    if _NAMES_CENSORING.search(key):
        return "Its name suggests that it marks the censored samples. Which value marks the event?"
    happened, censored = (times[(events == code) & ~np.isnan(times)] for code in (1, 0))
    if _NAMES_EVENT.search(key) or not (len(happened) and len(censored)):
        return ""
    if np.median(happened) < np.median(censored):  # Follow-up mostly outlasts the events.
        return ""
    return "Neither its name nor the times show which value marks the event."


def _check_both_kinds_have_times(events: Array, times: Array) -> None:
    """Leaving out all who are alive, as `days_to_death` would, gives a wrong answer."""
    for code, kind in ((0, "censored sample"), (1, "sample with an event")):
        if (events == code).sum() > 1 and np.isnan(times[events == code]).mean() > 0.9:
            raise UserError(
                f"hardly any {kind} has a time. If theirs are in another column, list both, as in "
                "'data.time=[days_to_death,days_to_last_follow_up]'."
            )
