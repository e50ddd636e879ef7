"""Every gene's effect against its p-value."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..page.wording import short
from .grid import grid
from .styles import GREY, INK

_NAMED = 20  # of the leading genes, those whose names have room
_PALE, _DARK = "#9ecae1", "#08519c"


def volcano(genes: pd.DataFrame, fdr: float, label: str) -> Figure:
    """`genes` has the rows of genes.csv, the smallest p first."""
    figure, (panel,) = grid([""], 2.8, widths=(4.4, 4.4), x_label=label, y_label="−log₁₀ p")
    genes = genes.assign(height=-np.log10(genes["p"].clip(lower=1e-300)))
    is_found = genes["fdr"] < fdr
    for colour, rows in ((GREY, ~is_found), (_PALE, is_found), (_DARK, genes["survives"])):
        x, y = genes.loc[rows, ["effect", "height"]].to_numpy().T
        # As vectors, thousands of points would make a page of megabytes.
        panel.plot(x, y, "o", ms=2.5, mew=0, color=colour, rasterized=len(genes) > 1000)
    panel.axvline(0, color=INK, linewidth=0.8)
    panel.margins(x=0.2, y=0.06)
    last_named = {True: np.inf, False: np.inf}  # the height, on either side
    for gene in genes[is_found].head(_NAMED).itertuples():
        if last_named[is_up := gene.effect > 0] - gene.height > genes["height"].max() / 25:
            place, side = (4 if is_up else -4, 0), "left" if is_up else "right"
            options = {"textcoords": "offset points", "ha": side, "va": "center", "size": 7}
            panel.annotate(short(gene.gene, 24), (gene.effect, gene.height), place, **options)
            last_named[is_up] = gene.height
    return figure
