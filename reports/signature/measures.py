"""Measures of a signature, as a table by study and in words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...harness.signatures.measures import RATIOS
from ...harness.signatures.performance import Performance, flattened
from ..page.blocks import Table, Terms
from ..page.wording import capitalised
from ..pooling import QUESTIONS, cell

_SUMMARIES = ("samples", "studies", "further")


def term(performance: Performance, name: str) -> tuple[str, str]:
    """A measure's title, and what it means."""
    if name in RATIOS:
        return RATIOS[name]
    metric = performance.measures[name]
    return capitalised(metric.title or name.replace("_", " ")), metric.about


def digits(name: str) -> int:
    return 3 if name == "brier" else 2


def measures_table(
    name: str, caption: str, performance: Performance, wanted: Sequence[str]
) -> Table:
    """A row for each study and, with several, for each of the figures over them."""
    names, studies = [each for each in wanted if each in performance.names], performance.studies
    places = [(test, "study", test) for test in studies]
    places += [(QUESTIONS[over], over, "") for over in _SUMMARIES if len(studies) > 1]
    shown, data = [], []
    for label, over, test in places:
        found = {each: performance.interval(each, over, test) for each in names}
        if test or not all(np.isnan(each.value) for each in found.values()):
            cells = {
                term(performance, n)[0]: cell(over, *each, digits(n)) for n, each in found.items()
            }
            shown.append({"Tested on": label} | cells)
            data.append({"test": label} | flattened(found))
    return Table(name, caption, pd.DataFrame(shown), pd.DataFrame(data))


def terms(performance: Performance, names: Sequence[str]) -> Terms:
    return Terms(dict(term(performance, name) for name in names if name in performance.names))
