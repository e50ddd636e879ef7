"""Colours, and the one look that each method keeps throughout a report."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

# The first six are Okabe and Ito's, and the rest Paul Tol's. Both sets survive colour blindness.
BLUE, RED, GREEN = "#0072b2", "#d55e00", "#009e73"
ORANGE, PINK, SKY = "#e69f00", "#cc79a7", "#56b4e9"
COLOURS = (
    BLUE, RED, GREEN, ORANGE, PINK, SKY,
    "#332288", "#999933", "#882255", "#777777", "#117733", "#aa4499",
)  # fmt: skip
INK, GREY = "#222222", "#666666"
MARKERS = "os^DvPX"  # coprime in number with the colours, so that pairings repeat late
_DASHES = ("-", "--", ":", "-.")


CHART_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.formatter.useoffset": False,
    "xtick.color": GREY,
    "xtick.labelcolor": "black",
    "xtick.major.size": 2.5,
    "xtick.major.pad": 2.5,
    "grid.color": "#e4e4e4",
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "legend.frameon": False,
    "text.parse_math": False,  # a study may be called $1
    "svg.fonttype": "none",
}


class Style(NamedTuple):
    colour: str = BLUE
    marker: str = "o"
    dashes: str = "-"


Styles = Mapping[str, Style]


def styles_for(names: Mapping[str, str]) -> dict[str, Style]:
    """A style for each label, given its method's name. A method's variants differ in dashes."""
    positions = {name: position for position, name in enumerate(dict.fromkeys(names.values()))}
    styles, variants = {}, Counter[str]()
    for label, name in names.items():
        round_, colour = divmod(positions[name], len(COLOURS))
        dashes = _DASHES[(round_ + variants[name]) % len(_DASHES)]
        styles[label] = Style(COLOURS[colour], MARKERS[positions[name] % len(MARKERS)], dashes)
        variants[name] += 1
    return styles
