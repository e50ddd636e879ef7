"""A published signature as a table: a column of genes, and their weights."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...methods.base import Array
from ..errors import UserError, a_few
from . import text
from .numbers import MISSING, parse_texts
from .reading import read_rows
from .settings import setting_key

# Usual names of columns, the likeliest first.
_GENE = ("((gene|hgnc) ?)?symbols?", "genes?( ?name)?|features?", "(gene ?)?id|name")
_SIGN = ("signs?|directions?",)
_WEIGHT = ("weights?", "(coef|coefficient|beta)s?", *_SIGN)
_NUMBER = re.compile(r"[+−-]?[\d.,]*\d[\d.,]*([eE][+-]?\d+)?")
_STATEMENT = re.compile(r"#[\s,]*(trained[ _-]on|values)\s*[:=](.*)", re.IGNORECASE)
_TRAINED_ON = ("trained on",)
_NO_GENES = ("intercept", "total")
_SIGNS = {"up": "1", "+": "1", "down": "-1", "-": "-1"}


def read_weights(path: Path) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The weights by gene, and what lines such as `# trained_on: A, B` say of them.

    There is one column, or one under the name of each of several classes.
    """
    with text.naming(path):
        rows = [[cell.strip() for cell in row] for row in read_rows(path)[0]]
        stated: dict[str, list[str]] = defaultdict(list)
        for found in filter(None, (_STATEMENT.fullmatch(",".join(row)) for row in rows)):
            stated[setting_key(found[1])] += _items(found[2])
        rows = [row for row in rows if any(row) and not row[0].startswith("#")]
        start = _first_row_of_weights(rows)
        header, body = rows[start - 1] if start else [], pd.DataFrame(rows[start:]).fillna("")
        # R's write.table has no name above the row names.
        header = [""] * (len(header) == body.shape[1] - 1) + header
        if (at := _named(_TRAINED_ON, header)) is not None and at in body:
            stated["trained_on"] += _items(",".join(body[at]))
        return _as_weights(body.loc[:, (body != "").any()], dict(enumerate(header))), stated


def _items(cell: str) -> list[str]:
    return list(filter(None, re.split(r"\s*[,;]\s*", cell.strip())))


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


def _named(usual: Sequence[str], names: list[str]) -> int | None:
    keys = list(map(text.name_key, names))
    return next((at for u in usual for at, key in enumerate(keys) if re.fullmatch(u, key)), None)


def _numbers(cells: pd.DataFrame) -> Array:
    """`up`, `down`, `+` and `-` are signs only where there is no number."""
    texts = [text.fold(cell).replace("−", "-") for cell in cells.to_numpy().ravel()]
    if set(texts) <= _SIGNS.keys():
        texts = [_SIGNS[each] for each in texts]
    for odd in (each for each in texts if not (_NUMBER.fullmatch(each) or each in MISSING)):
        raise UserError(f"the weight {odd!r} is not a number.")
    return parse_texts(texts, None, "weight").reshape(cells.shape)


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
        raise UserError(f"call the column of weights `weight`{found}. Of ratios, give the logs.")
    if of_genes in columns:
        raise UserError("it has no column of genes.")
    body = body[~body.iloc[:, of_genes].map(text.name_key).isin(_NO_GENES)]
    values = _numbers(body.iloc[:, columns])
    if (signed := _named(_SIGN, names)) is not None and signed not in columns:
        directions = body.iloc[:, signed].map(text.fold)
        if (values[directions.isin(["down", "-", "-1"])] > 0).any():
            raise UserError(
                f"some weights are positive where {names[signed]!r} says down. Sign them."
            )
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
