"""Which two columns of a table pair each sample with each gene, if any do."""

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..core.decisions import Decision, Setting, refuse_doubts
from . import text
from .names import PATIENT, SAMPLE, is_id_name
from .settings import StudyFiles
from .table import RawTable, as_text, find_name, joined_cells

MOST_REPLICATES = 12
_WELL = re.compile(r"\b(well|pos(ition)?|tech(nical)?)\b")
_REPLICATE = re.compile(r"rep(licate)?( (no|nr|number|id))?")


@dataclass(frozen=True, eq=False)
class Key:
    """A column that groups the rows."""

    name: str
    codes: Array
    values: list[str]

    @classmethod
    def of(cls, name: str, cells: list[str] | Array) -> "Key":
        codes, values = pd.factorize(np.asarray(cells, object), use_na_sentinel=False)
        return cls(name, codes, list(map(as_text, values)))

    def __len__(self) -> int:
        return len(self.values)

    def crossed(self, other: "Key") -> "Key":
        codes, pairs = pd.factorize(self.codes * len(other) + other.codes)
        return Key(self.name, codes, [self.values[n] for n in pairs // len(other)])

    def settles(self, other: "Key") -> bool:
        """Whether the other column has just one value in each of this one's groups."""
        return bool((other.codes[self.first_rows][self.codes] == other.codes).all())

    @cached_property
    def first_rows(self) -> Array:
        return np.unique(self.codes, return_index=True)[1]

    @property
    def is_blank(self) -> Array:
        return np.asarray(self.codes == (self.values.index("") if "" in self.values else -1))

    @property
    def names_wells(self) -> bool:
        return bool(_WELL.search(text.name_key(self.name)))

    @property
    def names_replicates(self) -> bool:
        return self.names_wells or bool(_REPLICATE.fullmatch(text.name_key(self.name)))

    @property
    def names_samples(self) -> bool:
        return any(usual.fullmatch(text.name_key(self.name)) for usual in (SAMPLE, PATIENT))

    def n_known(self, known: Set[str]) -> int:
        """Small numbers, such as chromosomes, are among any labels by chance."""
        return len(
            known
            & {text.fold(cell) for cell in self.values if len(cell) > 2 or not cell.isdecimal()}
        )


Pair = tuple[Key, Key]


def keys_of(table: RawTable, files: StudyFiles) -> list[Key]:
    """The columns of text, and any other that the settings name as ids."""
    fields = dict(table.row_fields)
    for name in (*files.sample_column, files.gene_column or ""):
        if found := find_name(name, table.columns):
            fields[found] = list(map(as_text, table.values[:, table.columns.index(found)].tolist()))
    if len(files.sample_column) > 1 and (joined := joined_cells(files.sample_column, fields)):
        fields = {" ".join(files.sample_column): joined} | fields
    return [Key.of(name, cells) for name, cells in fields.items()]


def role(key: Key, files: StudyFiles) -> int:
    """Above zero for a key that names the samples, and below for one that names the genes."""
    name = text.name_key(key.name)
    if files.sample_column and name == text.name_key(" ".join(files.sample_column)):
        return 2
    return -2 if name == text.name_key(files.gene_column or "?") else int(key.names_samples)


def samples_and_genes(
    table: RawTable, keys: list[Key], numbers: list[Key], files: StudyFiles, known: Set[str]
) -> Pair | None:
    """The likelier one to name the samples comes first. The labels may yet turn them."""
    stated = sorted(
        (key for key in keys if abs(role(key, files)) == 2), key=lambda k: -role(k, files)
    )
    if len(stated) == 2 and files.samples_in == "long":
        return stated[0], stated[1]
    grids = [*_grids(keys)] or [*_grids_with_numbers(keys, numbers)]
    pair = max(grids, key=lambda each: _merit(each, files, known), default=None)
    if pair is None or (files.samples_in != "long" and _has_a_row_each(table, keys, pair, known)):
        return None
    first, second = sorted(pair, key=lambda key: (-role(key, files), is_id_name(key.name)))
    if len(first.codes) <= MOST_REPLICATES * len(first.crossed(second)) or first in stated:
        return first, second
    # A row for each peptide or fragment, say. Then many columns pair with the genes.
    if (genes := max(pair, key=lambda key: key.n_known(known))).n_known(known) > 1:
        names: list[Setting] = [
            k.name for each in grids if genes in each for k in each if k is not genes
        ]
        evidence = f"It has many rows for each {genes.name!r}, as a long table of peptides has."
        doubt = "Which column names the samples? Give `gene_column` and `column` too."
        refuse_doubts([Decision("sample_column", names[0], "shape", evidence, doubt, names[1:])])
    return None


def are_ids(pair: Pair, known: Set[str]) -> bool:
    """Whether both columns are named as ids are, or one of them holds several known ids."""
    return all(is_id_name(key.name) for key in pair) or max(k.n_known(known) for k in pair) > 2


def _has_a_row_each(table: RawTable, keys: list[Key], pair: Pair, known: Set[str]) -> bool:
    """Whether the rows are the samples or genes themselves, which two facts happen to cross."""
    own = [] if table.rows in table.row_fields.values() else [Key.of("", table.rows)]
    is_plain = are_ids(pair, known)
    for key in (key for key in (*own, *keys) if key not in pair and not key.names_wells):
        is_unique = len(key) > 0.9 * len(key.codes) and not all(map(str.isdecimal, key.values))
        if is_unique and (
            key.n_known(known) > 1 or key.names_samples or is_id_name(key.name) or not is_plain
        ):
            return True
    return False


def _grids(keys: Iterable[Key]) -> Iterator[Pair]:
    """The pairs of columns in which most values of one meet most values of the other."""
    usable = [key for key in keys if not key.names_replicates and key.is_blank.mean() < 0.3]
    for first, second in combinations(usable, 2):
        fewer, more = sorted((len(first), len(second)))
        # A constant column meets any other, so it counts only if it is said to name the sample.
        is_varied = fewer > 1 or (min(first, second, key=len).names_samples and more > 1)
        # Of two samples, half the cells are filled even if no gene has both.
        least = max(fewer * more / 2, min(0.8 * fewer, 1.6) * more)
        if is_varied and least < len(first.codes) and len(first.crossed(second)) > least:
            yield first, second


def _grids_with_numbers(keys: list[Key], numbers: list[Key]) -> Iterator[Pair]:
    """Samples may be numbered. But counts are whole numbers too, so the grid must be even."""
    for number in numbers if len(numbers) > 1 else ():
        if all(map(str.isdecimal, number.values)) and len(number) > 1:
            for first, second in _grids([*keys, number]):
                sizes = np.bincount(first.crossed(second).codes)
                is_full = len(sizes) > 0.9 * len(first) * len(second)
                if second is number and is_full and np.mean(sizes == sizes[0]) > 0.8:
                    yield first, second


def _merit(pair: Pair, files: StudyFiles, known: Set[str]) -> tuple[int, ...]:
    return (
        sum(abs(role(key, files)) == 2 for key in pair),
        max(key.n_known(known) for key in pair),
        sum(is_id_name(key.name) for key in pair),
        len(pair[0]) * len(pair[1]),
    )
