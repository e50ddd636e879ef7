"""Where the ids that a table and its label file share are, in each of the two."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...errors import UserError, a_few
from ...formats import text
from ...formats.names import PATIENT, SAMPLE
from ...formats.settings import StudyFiles
from ...formats.table import RawTable, are_row_numbers, joined_cells
from .ids import counterparts, id_key
from .orientation import sides

_MOST_UNLABELLED = 20  # ids in the table for each one in the label file, for it to list samples
JOINT = " + "
_NAME_OF_IDS = re.compile(f"{PATIENT.pattern}|{SAMPLE.pattern}|id")
Rows = list[list[str]]


class Match(NamedTuple):
    agreement: float  # ids in common, as a share of all the ids
    n_common: int
    side: str
    ids: list[str]  # the table's
    column: int  # the label file's


def as_columns(rows: Rows) -> Rows:
    return list(map(list, itertools.zip_longest(*rows, fillvalue="")))


def locate_ids(
    rows: Rows, table: RawTable, files: StudyFiles, stated: Sequence[str]
) -> tuple[Rows, Match]:
    """The label file's rows, turned or with a joined column if need be, and how they match.

    `stated` names the table's columns of ids.
    """
    candidates = list(_candidate_ids(table, files, stated))
    ways = [(rows, _matches(candidates, rows))]
    if not _suffice(ways[0][1], rows):
        turned, joined = as_columns(rows), _with_joined_columns(rows, candidates)
        ways.append((turned, _matches(candidates, turned)))
        ways.append((rows, _matches(candidates, rows, loosely=True)))
        ways.append((joined, _matches(candidates, joined)))
    rows, matches = max(ways, key=lambda way: max((m.n_common for m in way[1]), default=0))
    if not matches:
        raise UserError(
            f"none of its ids ({a_few((row[0] for row in rows), 4)}) is a column "
            f"({a_few(table.columns, 3)}) or a row ({a_few(table.rows, 3)}) of "
            f"{files.file[0].name}."
        )
    best = max(matches, key=_merit)
    if any(_merit(other) == _merit(best) and other.side != best.side for other in matches):
        raise UserError("its ids name both rows and columns. Set samples_in in studies.yaml.")
    return rows, best


def _suffice(matches: list[Match], rows: Rows) -> bool:
    return any(2 * m.n_common > max(min(len(m.ids), len(rows)), 2) for m in matches)


def _merit(match: Match) -> tuple[float, int]:
    return match.agreement, -match.column


class _Ids(NamedTuple):
    """Names that the table has for one of its sides."""

    side: str
    field: str | None  # None for the table's own
    ids: list[str]
    keys: set[str]


def _candidate_ids(table: RawTable, files: StudyFiles, names: Sequence[str]) -> Iterator[_Ids]:
    for side in sides(table, files):
        turned = table.with_samples_in_rows(side)
        stated = joined_cells(names, turned.row_fields)
        fields = [(name, ids) for name, ids in turned.row_fields.items() if ids != turned.rows]
        for name, ids in [(None, stated)] if stated else [*fields, (None, turned.rows)]:
            yield _Ids(side, name, ids, set(map(id_key, set(ids))) - {""})


def _matches(candidates: list[_Ids], rows: Rows, loosely: bool = False) -> list[Match]:
    """Each way to pair a column of the label file with names in the table.

    `loosely`, the ids in one of the two may have a folder, a prefix or an ending.
    """
    matches = []
    for number, column in enumerate(as_columns(rows)):
        cells = set(map(id_key, column))
        if loosely and (2 * len(cells) < len(column) or are_row_numbers(column[1:])):
            continue
        for side, name, ids, keys in candidates:
            n_common = len(keys & cells)
            if loosely:
                is_small = name is None and len(ids) <= _MOST_UNLABELLED * len(column)
                n_common = sum(map(bool, counterparts(ids, column))) if is_small else 0
            elif n_common and all(map(str.isdecimal, keys & cells)):
                # A few numbers meet by chance, as row numbers and ages do.
                n_common *= 2 * n_common > min(len(keys), len(cells) - 1)
            if n_common and (name is None or _are_ids_in_both(name, keys, column, cells)):
                weight = 1 if name is None else 0.5  # the table's own ids come first
                agreement = weight * n_common / (len(keys) + len(cells) - n_common)
                matches.append(Match(agreement, n_common, side, ids, number))
    return matches


def _with_joined_columns(rows: Rows, candidates: list[_Ids]) -> Rows:
    """The rows with one more column, if two together make the ids, as chip and position do."""
    own = [each.keys for each in candidates if each.field is None]
    words = {word for keys in own for key in itertools.islice(keys, 10_000) for word in key.split()}
    columns = as_columns(rows)
    parts = [
        c for c in columns if 2 * sum({*id_key(x).split()[:1]} & words != set() for x in c) > len(c)
    ]

    def n_common(pair: tuple[list[str], ...]) -> int:
        joined = set(map(id_key, map(JOINT.join, zip(*pair, strict=True))))
        return max(len(joined & keys) for keys in own)

    best = max(itertools.permutations(parts[:20], 2), key=n_common, default=None)
    if best is None or n_common(best) < 2:
        return []
    joined = [JOINT.join(cells) if all(cells) else "" for cells in zip(*best, strict=True)]
    return as_columns([*columns, joined])


def _are_ids_in_both(name: str, keys: set[str], column: list[str], cells: set[str]) -> bool:
    """Whether shared values are sample ids, and not a field such as `sex` or small numbers."""
    if len(cells) <= 0.8 * len(column) or 2 * len(keys & cells) <= len(keys):
        return False
    if all(key.replace(" ", "").isdigit() for key in keys):
        name = text.name_key(name)
        return bool(_NAME_OF_IDS.fullmatch(name)) and name in map(text.name_key, column[:10])
    return True
