"""What pages are made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import pandas as pd

from ..charts.styles import Styles

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Tone = Literal["", "answer", "alert", "note"]


@dataclass
class Text:
    text: str
    tone: Tone = ""


@dataclass
class Bullets:
    items: Sequence[str]
    tone: Tone = ""


@dataclass
class Listing:
    """Text of fixed width, such as a command, folded under its title."""

    title: str
    text: str
    is_open: bool = False


@dataclass
class Table:
    """`shown` is text for the page and for LaTeX. `data` has the same numbers in full, for the CSV.

    The first `n_keys` columns name the rows, and are repeated if the table must be split.
    """

    name: str
    caption: str
    shown: pd.DataFrame
    data: pd.DataFrame | None = None
    n_keys: int = 1


@dataclass
class Picture:
    """`data` has the numbers that are drawn, and `subject` heads the PDF."""

    name: str
    caption: str
    draw: "Callable[[], Figure]"
    data: pd.DataFrame | None = None
    subject: str = ""
    may_fail: bool = False  # for a plugin's figure: an error in it does not stop the page


@dataclass
class Terms:
    """Words, each with its meaning."""

    meanings: Mapping[str, str]


Block = Text | Bullets | Listing | Table | Picture | Terms


@dataclass
class Section:
    title: str
    blocks: Sequence[Block]
    is_folded: bool = False
    group: str = ""  # such as its kind of outcome, if the page has several


@dataclass
class Page:
    """It is read from the top: the answer, any alarm and their figure, and then the sections."""

    title: str
    top: Sequence[Block]
    sections: Sequence[Section]
    styles: Styles = field(default_factory=dict)  # a cell or term that names one gets its colour

    @property
    def pictures(self) -> dict[str, Picture]:
        blocks = [*self.top, *(block for section in self.sections for block in section.blocks)]
        return {block.name: block for block in blocks if isinstance(block, Picture)}
