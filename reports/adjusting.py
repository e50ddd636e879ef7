"""The words for an adjusted odds or hazard ratio, which comparisons and validations share."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..harness.core.outcome import Outcome
from ..harness.errors import listed
from ..harness.stats.adjusted import Adjustment
from .page.blocks import Table
from .page.wording import number


def ratio_name(outcome: Outcome) -> str:
    return "odds ratio" if outcome.has_probabilities else "hazard ratio"


def as_ratio(value: float, low: float, high: float) -> str:
    """From its log."""
    with np.errstate(over="ignore"):
        ratios = np.exp([value, low, high])
    texts = [number(r, 2) if r < 100 else f"{r:.0f}" if r < 1000 else "over 1,000" for r in ratios]
    return texts[0] if np.isnan(low) else "{} ({} to {})".format(*texts)


def adjustment_table(name: str, opening: str, adjustments: Mapping[str, Adjustment]) -> Table:
    rows = [
        (test, listed(columns, 99), f"{is_whole.sum():,} of {len(is_whole):,}")
        if columns
        else (test, "nothing", "–")
        for test, (columns, is_whole, _) in adjustments.items()
    ]
    caption = (
        f"{opening} each study's ratio is adjusted for. A covariate counts if it is known for 80% "
        "of the samples, and five or more of them differ from its commonest value. Samples that "
        "lack a value of one are left out. A study with none has no ratio."
    )
    return Table(name, caption, pd.DataFrame(rows, columns=["Study", "Adjusted for", "Samples"]))
