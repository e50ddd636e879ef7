"""An analysis: a table, and perhaps a figure, from the results of a whole run."""

import typing
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

if typing.TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Finding:
    """What an analysis adds to the report.

    Parameters
    ----------
    table : DataFrame
        Its first column names the rows. It is saved as CSV and LaTeX, and logged to MLflow.
    caption : str
    notes : list of str
        Sentences to show under it, such as why a row is absent.
    draw : callable that returns a matplotlib Figure, optional
    kind : str
        Put before the evaluator's name in the names of its files.
    """

    table: pd.DataFrame
    caption: str = ""
    notes: Sequence[str] = ()
    draw: "Callable[[], Figure] | None" = None
    kind: str = "analysis"


@typing.runtime_checkable
class Analysis(typing.Protocol):
    """Any object with this method is an analysis.

    If it has an attribute `metrics`, the built-in metrics that it names are computed for it.
    """

    def analyse(self, results: pd.DataFrame) -> Finding:
        """`results` has the rows of results.csv, which `benchmark()` also returns."""


def factors_of(results: pd.DataFrame) -> list[str]:
    """The columns of a results table that describe its scenarios."""
    return list(results.columns[1 : results.columns.get_loc("replicate")])
