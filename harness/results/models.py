"""The genes that a method chooses again when it is trained on other studies."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd


def leading_genes(details: Mapping[str, Any]) -> list[str]:
    """The genes that a model chose, best first. If it chose none, those of its largest weights."""
    genes = details.get("genes") or details.get("largest_weights", ())
    return list(dict.fromkeys(map(str, genes)))


def _directions(details: Mapping[str, Any]) -> dict[str, float]:
    """Positive for a gene that speaks for the case, or for risk."""
    pairs = details.get("pairs", ())
    signs = {gene: sign for pair in pairs for gene, sign in zip(pair, (-1.0, 1.0), strict=True)}
    return signs | dict(details.get("largest_weights", {}))


def recurring_genes(models: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """From the `details` of one method's models, a row for each gene, the commonest first.

    `models` counts those that have it, `place` is its mean place in them, and `up` and `down`
    count those in which a high value is known to speak for, or against, the case.
    """
    rows = []
    for details in models:
        directions = _directions(details)
        for place, gene in enumerate(leading_genes(details), 1):
            rows.append((gene, place, directions.get(gene, 0) > 0, directions.get(gene, 0) < 0))
    genes = (
        pd.DataFrame(rows, columns=["gene", "place", "up", "down"])
        .groupby("gene")
        .agg(
            models=("place", "size"),
            place=("place", "mean"),
            up=("up", "sum"),
            down=("down", "sum"),
        )
    )
    return genes.sort_values(["models", "place"], ascending=[False, True], kind="stable")
