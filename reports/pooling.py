"""The words for a figure over studies, which comparisons and signatures share."""

import pandas as pd

from .page.wording import number, with_interval

# What a row's interval is about, by its `over`.
QUESTIONS = {
    "replicates": "The simulator",
    "samples": "Mean of these studies",
    "studies": "Random-effects mean",
    "further": "Prediction interval",
    "collections": "All such collections",
}
EXPLANATION = (
    "The mean of these studies is the plain mean, and its only error is that of sampling their "
    "patients. The random-effects mean is over all studies like them, by REML with Hartung and "
    "Knapp's interval. The prediction interval is for the true value in one further study."
)
ALLOWANCE = (
    "All three are widened, because the left-out studies train each other's models: the variance "
    "of a mean over k studies is multiplied by log₂ k, and by at least 2."
)
FOREST_KEY = (
    "A square's area, and the percentage, is the study's weight in the random-effects mean, which "
    "is the diamond."
)


def named_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """Indexed as a forest plot lists them: by the study's name, or else by the question."""
    names = rows["test"].where(rows["over"] == "study", rows["over"].map(QUESTIONS))
    return rows.set_axis(list(names))


def cell(over: str, value: float, low: float, high: float, digits: int = 3) -> str:
    """A prediction interval has no estimate of its own."""
    if over == "further" and not pd.isna(low):
        return f"{number(low, digits)} to {number(high, digits)}"
    return with_interval(value, low, high, digits)


def heterogeneity(tau2: float, i2: float) -> dict[str, str]:
    return {"τ²": number(tau2), "I²": "–" if pd.isna(i2) else f"{i2:.0%}"}


def forest_title(name: str, rows: pd.DataFrame) -> str:
    """With the heterogeneity of its random-effects row, if it has one."""
    for row in rows[rows["over"] == "studies"].itertuples():
        facts = ", ".join(f"{k} = {v}" for k, v in heterogeneity(row.tau2, row.i2).items())
        return f"{name} ({facts})" if name else facts
    return name
