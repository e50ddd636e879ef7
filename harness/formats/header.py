"""Finding a table's header among titles, notes and rows that describe the samples."""

import re
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass, field

from ..errors import UserError
from . import numbers, text
from .layouts import headerless_columns
from .names import is_id_name

Row = list[str]


@dataclass(frozen=True)
class Header:
    names: Row
    width: int  # of the body; R's header is one cell short
    body_start: int
    descriptions: list[Row] = field(default_factory=list)  # rows of text above or below the names


def find_header(head: Sequence[Row], known: Set[str]) -> Header:
    """`head` is the first rows. `known` has the folded names of samples or genes, if any are."""
    filled = [(line, row) for line, row in enumerate(head) if any(row[1:]) or _is_one_name(row)]
    wide = [row for _, row in filled if len(row) > 1]
    if not wide:
        raise UserError("it holds no table: no line has two cells.")
    # Of equally common widths the later wins, since titles and R's short header come first.
    width = Counter(len(row) for row in reversed(wide)).most_common(1)[0][0]
    most = max(sum(map(bool, row)) for row in wide if len(row) == width)
    candidates = [
        (line, row)
        for line, row in filled
        if len(row) >= width - 1 and 2 * sum(map(bool, row)) >= most
    ]
    if len(candidates) < 2:
        candidates = [(line, row) for line, row in filled if len(row) >= width - 1]
    if len(candidates) < 2:
        raise UserError("it has a header but no rows of values.")
    n_above = 1
    while n_above + 1 < len(candidates) and numbers.NUMBER not in _kinds(candidates[n_above][1]):
        n_above += 1
    above, body = candidates[:n_above], [row for _, row in candidates[n_above:]]
    if n_above == 1 and (names := _names_if_headerless(above[0][1], body[0], known)):
        return Header(names, width, above[0][0])
    header_line, names = max(
        reversed(above), key=lambda candidate: _merit(candidate[1], body[0], known)
    )
    # Rows below the header stay in the body, where they may prove to be genes with no values.
    descriptions = [row for line, row in above if line < header_line and len(row) == width]
    return Header(names, width, header_line + 1, descriptions)


def _is_one_name(row: Row) -> bool:
    """Whether it is a lone name, which is the header that R writes for a table of one sample."""
    return len(row) == 1 and row[0][:1].isalnum()


def _kinds(row: Row) -> list[int]:
    return list(numbers.kinds(row[1:200]).tolist())


def _merit(row: Row, below: Row, known: Set[str]) -> tuple[int, ...]:
    """A header's names differ from each other, where a row of classes or units repeats itself."""
    n_distinct = len(set(row[1:]) - set(numbers.MISSING))
    is_varied = n_distinct > 0.9 * sum(map(bool, row[1:]))
    # A row of a long table names a known gene too, but not above a column of numbers.
    over_numbers = (c for c, k in zip(row[1:], _kinds(below), strict=False) if k == numbers.NUMBER)
    names_known = not known.isdisjoint(map(text.fold, over_numbers))
    has_id_name = not row[0] or is_id_name(row[0])
    is_comment = row[0].startswith("#")
    return is_varied and names_known, is_varied, has_id_name, not is_comment, n_distinct


def _shape(name: str) -> str:
    return re.sub(r"\d+", "", name)


def is_named_like(name: str, others: Sequence[str]) -> bool:
    """Whether it differs from one of the others only in its numbers, as S1 does from S2."""
    return _shape(name) in map(_shape, others)


def _names_if_headerless(first: Row, second: Row, known: Set[str]) -> Row | None:
    """A first row of numbers is values, unless they are the ids of samples or Entrez ids."""
    if len(first) != len(second) or not first[0] or is_id_name(first[0]):
        return None
    columns = zip(first[1:], _kinds(first), _kinds(second), strict=False)
    above_numbers = [(cell, kind) for cell, kind, below in columns if below == numbers.NUMBER]
    cells, kinds = [cell for cell, _ in above_numbers], {kind for _, kind in above_numbers}
    is_gene = first[0][-1].isdigit() and is_named_like(first[0], second[:1])
    # The first value of a lone sample may be missing, or bad.
    if (numbers.TEXT in kinds or numbers.NUMBER not in kinds) and not (is_gene and len(first) == 2):
        return None
    if names := headerless_columns(first, len(cells)):
        return names
    if set(map(text.fold, cells)) <= known:
        return None
    are_ids = all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)
    is_gene = is_gene or text.fold(first[0]) in known
    if are_ids and not is_gene and (set(cells) & known or cells == sorted(cells, key=int)):
        return None
    raise UserError(
        "its first row holds values. Add a header that names the samples. If that row is the "
        "header, call its first column `id`."
    )
