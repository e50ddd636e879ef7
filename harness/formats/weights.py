"""A published signature as a table: a column of genes, and their weights."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import UserError, a_few
from . import text
from .numbers import parse_texts
from .reading import read_rows
from .settings import setting_key

_GENE = re.compile(r"((gene|hgnc) ?)?(gene|symbol|name|id)s?|features?")
_WEIGHT = re.compile(r"(weight|coef|coefficient|beta|sign|direction)s?")
_NUMBER = re.compile(r"[+−-]?[\d.,]*\d[\d.,]*([eE][+-]?\d+)?")
_STATEMENT = re.compile(r"#[\s,]*(trained[ _-]on|values)\s*[:=](.*)", re.IGNORECASE)
_SIGNS = {"up": "1", "+": "1", "down": "-1", "-": "-1"}


def read_weights(path: Path) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The weights by gene, and what lines such as `# trained_on: A, B` say of them.

    There is one column, or one under the name of each of several classes.
    """
    with text.naming(path):
        rows = [[cell.strip() for cell in row] for row in read_rows(path)[0]]
        stated = {
            setting_key(found[1]): list(filter(None, re.split(r"\s*[,;]\s*", found[2].strip())))
            for row in rows
            if (found := _STATEMENT.fullmatch(",".join(row)))
        }
        rows = [row for row in rows if any(row) and not row[0].startswith("#")]
        start = _first_row_of_weights(rows)
        header, body = rows[start - 1] if start else [], pd.DataFrame(rows[start:]).fillna("")
        # R's write.table has no name above the row names.
        header = [""] * (len(header) == body.shape[1] - 1) + header
        return _as_weights(body.loc[:, (body != "").any()], dict(enumerate(header))), stated


def _first_row_of_weights(rows: list[list[str]]) -> int:
    """Below the header, or else the first with a weight beside something."""
    for at, row in enumerate(rows[:-1]):
        if sum(map(bool, row)) > 1 and _named(_WEIGHT, row) is not None:
            return at + 1
    for at, row in enumerate(rows):
        if any(map(_is_weight, row[1:])) and _named(_GENE, row) is None:
            return at
    raise UserError("it needs two columns, `gene` and `weight`.")


def _is_weight(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or text.fold(cell) in _SIGNS


def _named(usual: re.Pattern[str], names: list[str]) -> int | None:
    return next((at for at, name in enumerate(names) if usual.fullmatch(text.name_key(name))), None)


def _as_weights(body: pd.DataFrame, header: dict[int, str]) -> pd.DataFrame:
    names = [header.get(column, "") for column in body]
    numeric = [at for at, column in enumerate(body) if body[column].map(_is_weight).mean() > 0.5]
    worded = [at for at in range(len(names)) if at not in numeric]
    if (of_genes := _named(_GENE, names)) is None:
        of_genes = worded[0] if worded else 0
    stated = _named(_WEIGHT, names)
    columns = [stated] if stated is not None else [at for at in numeric if at != of_genes]
    if len(columns) > 1:  # A column with no name numbers the rows.
        columns = [at for at in columns if names[at]]
    # Hazard ratios or p-values would pass for weights.
    if len(columns) in (0, 2) or (stated is None and len(columns) == 1 and names[columns[0]]):
        found = f"; its columns are {a_few(names, 8)}" if any(names) else ""
        raise UserError(f"call the column of weights `weight`{found}.")
    cells = body.iloc[:, columns].map(lambda c: _SIGNS.get(text.fold(c), c.replace("−", "-")))
    values = parse_texts(list(cells.to_numpy().ravel()), None, "weight").reshape(cells.shape)
    return checked_weights(
        pd.DataFrame(values, list(body.iloc[:, of_genes]), [names[at] for at in columns])
    )


def checked_weights(weights: pd.DataFrame) -> pd.DataFrame:
    """Without the genes that weigh nothing."""
    genes = weights.index
    if len(blank := genes[~np.isfinite(weights).all(axis=1)]):
        raise UserError(f"there is no weight for {a_few(blank)}.")
    if "" in genes:
        raise UserError("a weight has no gene.")
    if genes.has_duplicates:
        twice = a_few(genes[genes.duplicated()].unique())
        raise UserError(f"it lists {twice} more than once. Give each gene one weight.")
    if not weights.any(axis=None):
        raise UserError("it has no weight but 0.")
    return weights[weights.any(axis=1)]
