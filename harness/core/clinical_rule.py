"""A regression on clinical covariates, and perhaps on a method's score, as plain data."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from msgspec import Struct

from ...methods.base import Array


class Term(Struct, frozen=True):
    """A covariate that is a number, or one `level` of a covariate of categories."""

    column: str
    level: str | None
    centre: float = 0.0  # its mean in training, which a gap takes
    limits: tuple[float, float] = (0.0, 1.0)  # a little beyond its range in training
    weights: list[float] = []  # one, or one for each of several classes


class ClinicalRule(Struct, frozen=True):
    """The score is the intercept, plus each term's weight times its value less its centre.

    The genes' score is a further term, or with several classes a term for each class.
    """

    terms: list[Term]
    of_genes: list[Term]
    intercepts: list[float]

    def __post_init__(self) -> None:
        if any(len(term.weights) != len(self.intercepts) for term in (*self.terms, *self.of_genes)):
            raise ValueError("its clinical weights do not match its intercepts")

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(term.column for term in self.terms))

    def levels(self, column: str) -> list[str]:
        """Empty if the covariate is a number."""
        return [t.level for t in self.terms if t.column == column and t.level is not None]

    def scores(self, clinical: pd.DataFrame, gene_scores: Array | None = None) -> Array:
        """Log odds among equally common classes, or the log hazard ratio to the median patient."""
        terms = [*self.terms, *self.of_genes]
        values = term_values(self.terms, clinical, gene_scores if self.of_genes else None)
        deviations = np.nan_to_num(values - [term.centre for term in terms])
        weights = np.reshape([term.weights for term in terms], (len(terms), len(self.intercepts)))
        # A matrix product may round equal rows differently, and so would break their tie.
        scores = (deviations[:, :, None] * weights).sum(axis=1) + self.intercepts
        return np.asarray(scores[:, 0] if len(self.intercepts) == 1 else scores)


def terms_of(clinical: pd.DataFrame) -> list[Term]:
    """Those that the columns of a `clinical_table` give, without weights."""
    return [
        Term(str(name), level)
        for name, column in clinical.items()
        for level in ([None] if column.dtype == float else sorted(column.dropna().unique()))
    ]


def term_values(
    terms: Sequence[Term], clinical: pd.DataFrame, gene_scores: Array | None = None
) -> Array:
    """(samples, terms), and then the scores. NaN marks a gap, or a category that no term has."""
    columns = [np.empty((len(clinical), 0))]
    for term in terms:
        column = clinical[term.column]
        if term.level is not None:
            is_known = column.isin([each.level for each in terms if each.column == term.column])
            column = (column == term.level).where(is_known)
        columns.append(column.to_numpy(float))
    if gene_scores is not None:
        columns.append(np.where(np.isfinite(gene_scores), gene_scores, np.nan))
    return np.column_stack(columns)
