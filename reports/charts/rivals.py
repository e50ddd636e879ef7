"""A method's result beside those of random sets of genes."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ...methods.base import Array
from .estimates import limits_with_margin, row_panels
from .styles import GREY, INK, Styles

_BINS = 60


def random_strips(
    strips: Mapping[str, tuple[float, Array]], shares: Sequence[str], styles: Styles, label: str
) -> Figure:
    """A row for each method, with a histogram of the random sets and a mark at its own value."""
    figure, (panel,) = row_panels([""], list(strips), label, (4.2, 4.2), spacing=1.7)
    left, right = limits_with_margin(
        np.concatenate([[own, *values] for own, values in strips.values()])
    )
    for row, ((method, (own, values)), text) in enumerate(zip(strips.items(), shares, strict=True)):
        counts, edges = np.histogram(values, _BINS, (left, right))
        tops = row + 0.3 - 0.75 * counts / counts.max()
        panel.stairs(tops, edges, baseline=row + 0.3, fill=True, color=GREY, alpha=0.5)
        panel.plot(own, row, "D", color=styles[method].colour, mec=INK, mew=0.6, ms=6)
        panel.text(1, row, text, ha="right", va="center", transform=panel.get_yaxis_transform())
    panel.set_xlim(left, right + 0.14 * (right - left))
    return figure
