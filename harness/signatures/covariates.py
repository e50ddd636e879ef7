"""New samples' covariates, in the names, types and spellings of a signature's clinical rule."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..cohorts.clinical.variables import level_keys, own_column
from ..core.clinical_rule import ClinicalRule
from ..errors import UserError, a_few
from .batch import Batch


class Covariates(NamedTuple):
    table: pd.DataFrame
    reasons: Array  # for each sample, why it cannot be called, or ""
    notes: list[str]


def covariates_of(rule: ClinicalRule, batch: Batch, allow_missing: bool) -> Covariates:
    samples = list(batch.values.index)
    given = {name: own_column(name, batch.clinical, samples) for name in rule.columns}
    if (absent := [name for name in given if given[name].isna().all()]) and not allow_missing:
        raise UserError(
            f"{batch.name} has no value of {a_few(absent)}, which the signature uses. Give each as "
            "a clinical column, or for `predict` in a table with --covariates. --allow-missing "
            "takes the training mean."
        )
    columns, reasons, notes = {}, np.full(len(samples), "", object), []
    for name, cells in given.items():
        if levels := rule.levels(name):
            column, expected = _as_levels(cells, levels), f"one of {a_few(levels, 20)}"
        else:
            (term,) = (term for term in rule.terms if term.column == name)
            column = pd.to_numeric(cells, errors="coerce")
            column = column.where(column.between(*term.limits))
            expected = "a number like those of training, from {:.3g} to {:.3g}".format(*term.limits)
        is_odd = (cells.notna() & column.isna()).to_numpy()
        found = a_few(cells[is_odd].unique(), 3)
        reasons[is_odd] = f"{name!r} must be {expected}, and is {found}"
        if cells.isna().any():
            lacking = a_few(cells.index[cells.isna()])
            notes.append(f"There is no {name!r} for {lacking}, so it took the training mean.")
        columns[name] = column
    return Covariates(pd.DataFrame(columns, samples), reasons, notes)


def _as_levels(cells: pd.Series, levels: list[str]) -> pd.Series:
    """Each cell is judged by itself, so that a sample fares alone as it does in a cohort."""

    def level(cell: object) -> str | None:
        keys = level_keys([*levels, str(cell)])
        return next((each for each in levels if keys[each] == keys[str(cell)]), None)

    return cells.map({cell: level(cell) for cell in cells.dropna().unique()}).astype(object)
