"""A grid of panels that fits a printed page, and comes apart into a column on a phone.

Its margins are worked out from the text that goes in them. That is several times faster than
matplotlib's layout, and it tells the page where the figure may be cut. Lengths are in inches.
"""

import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from math import ceil
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from .styles import GREY, Style, Styles

WIDTH = 6.7  # 170 mm, a journal's full width
PHONE_WIDTH = 4.0  # a phone shows this much with its text at 10 px
FONT = "DejaVu Sans"  # it comes with matplotlib
FONT_SIZE = 8
LINE = 0.145
INSET = 0.11  # on each side of a panel, for its outermost tick labels
_KEY_HEIGHT, _KEY_SAMPLE = 0.19, 0.34


class Box(NamedTuple):
    """A part of a sheet, measured from its top left corner."""

    left: float
    top: float
    width: float
    height: float


class Sheet(Figure):
    """A figure with `tiles`: each is some boxes that a phone shows side by side."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__(figsize=(width, height))
        self.set_layout_engine("none")
        self.tiles: list[list[Box]] = []

    def place(self, x: float, y: float) -> tuple[float, float]:
        """From inches right and down to matplotlib's fractions of the figure."""
        return x / self.get_figwidth(), 1 - y / self.get_figheight()

    def write(self, x: float, y: float, text: str, **options: Any) -> None:
        self.text(*self.place(x, y), text, **options)

    def add_panel(self, box: Box, **options: Any) -> Any:
        left, bottom = self.place(box.left, box.top + box.height)
        width, height = box.width / self.get_figwidth(), box.height / self.get_figheight()
        panel = self.add_axes((left, bottom, width, height), **options)
        # With these set, matplotlib does not measure every tick to place labels that are empty.
        panel.xaxis.set_label_coords(0.5, 0)
        panel.yaxis.set_label_coords(0, 0.5)
        panel.set_title("", y=1)
        return panel


def printable(text: Any) -> str:
    """With a space for each control character."""
    return "".join(" " if unicodedata.category(c) == "Cc" else c for c in str(text))


def short(label: Any, most: int = 34) -> str:
    text = printable(label)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


@cache
def _ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    font = FontProperties(family=[FONT], size=100)
    # matplotlib measures ink. Between two bars, the space around a character counts too.
    framed, frame = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return (framed - frame) / 100


def widest(texts: Iterable[str]) -> float:
    """The width of the longest line in some texts."""
    lines = (line for text in texts for line in text.split("\n"))
    return max((sum(map(_ems, line)) for line in lines), default=0) * FONT_SIZE / 72


def wrapped(text: str, width: float) -> str:
    for length in range(len(text), 1, -1):
        if widest([filled := textwrap.fill(text, length)]) <= width:
            return filled
    return text


def _height(texts: Iterable[str]) -> float:
    return LINE * max((len(text.splitlines()) for text in texts), default=0)


def grid(
    titles: Sequence[Any],
    height: float | None = None,
    *,
    columns: int = 4,
    widths: tuple[float, float] = (1.3, 2.2),
    left: float = 0.34,
    top: float = 0.0,
    bottom: float = 0.2,
    x_label: str = "",
    y_label: str = "",
    keys: Styles | None = None,
    note: str = "",
    share_x: bool = True,
) -> tuple[Sheet, list[Any]]:
    """Titled panels that share their y axis, which is labelled once for each row.

    Parameters
    ----------
    height : of a panel. By default it is square.
    columns : the most panels in a row.
    widths : the least and the most width of a panel.
    left, top, bottom : the room for tick labels on that side.
    keys : the legend, which goes above the panels.
    note : what a reader must know to read the figure. It goes below.
    """
    left += _height([y_label]) + 0.05
    least, most = (width + 2 * INSET for width in widths)
    columns = max(1, min(columns, int((WIDTH - left) / least)))
    n_rows = ceil(len(titles) / columns)
    columns = ceil(len(titles) / n_rows)
    cell = min(most, (WIDTH - left) / columns, max(least, PHONE_WIDTH - left))
    width, height = left + columns * cell, height or cell - 2 * INSET
    names = [wrapped(short(title, 120), cell - 0.08) for title in titles]
    x_label, note = wrapped(x_label, cell - 0.08), wrapped(note, min(width, PHONE_WIDTH) - 0.1)
    above, below = _height(names) + 0.1 + top, bottom + _height([x_label]) + 0.08
    row_height = above + height + below
    legend = _flow(keys or {}, width)
    start = max((box.top + box.height for box in legend.values()), default=0)
    end = start + n_rows * row_height
    sheet = Sheet(width, end + _height([note]) + 0.07)
    for label, box in legend.items():
        _draw_key(sheet, box, label, (keys or {})[label])
    panels: list[Any] = []
    abreast = max(1, int((PHONE_WIDTH - left) / cell))  # panels on a phone
    for position, name in enumerate(names):
        row, column = divmod(position, columns)
        x, y = left + column * cell, start + row * row_height
        first = panels[0] if panels else None
        frame = Box(x + INSET, y + above, cell - 2 * INSET, height)
        panel = sheet.add_panel(frame, sharex=first if share_x else None, sharey=first)
        panel.spines["left"].set_visible(False)
        panel.tick_params(axis="y", length=0, pad=72 * INSET + 1, labelleft=column == 0)
        panels.append(panel)
        sheet.write(x + cell / 2, frame.top - top - 0.05, name, ha="center", va="bottom")
        sheet.write(x + cell / 2, frame.top + height + bottom, x_label, ha="center", va="top")
        if column == 0:
            middle = frame.top + height / 2
            sheet.write(0.03, middle, y_label, rotation=90, ha="left", va="center")
        if column % abreast == 0:
            n_cells = min(abreast, columns - column, len(names) - position)
            sheet.tiles.append([Box(0, y, left, row_height), Box(x, y, n_cells * cell, row_height)])
    if note:
        sheet.write(0.05, end + 0.03, note, va="top", color=GREY)
        sheet.tiles.append([Box(0, end, widest([note]) + 0.1, _height([note]) + 0.06)])
    return sheet, panels


def _flow(labels: Iterable[str], width: float) -> dict[str, Box]:
    """Where each entry of a legend goes, from left to right and then down."""
    boxes, x, y = {}, 0.0, 0.0
    for label in labels:
        needed = _KEY_SAMPLE + widest([short(label)]) + 0.12
        if x and x + needed > width:
            x, y = 0.0, y + _KEY_HEIGHT
        boxes[label] = Box(x, y, needed, _KEY_HEIGHT)
        x += needed
    return boxes


def _draw_key(sheet: Sheet, box: Box, label: str, style: Style) -> None:
    middle = box.top + box.height / 2
    x, y = zip(*(sheet.place(box.left + step, middle) for step in (0.03, 0.16, 0.29)), strict=True)
    sheet.add_artist(Line2D(x, y, markevery=[1], **line_options(style)))
    sheet.write(box.left + _KEY_SAMPLE, middle, short(label), va="center")
    sheet.tiles.append([box])


def line_options(style: Style) -> dict[str, Any]:
    return {"color": style.colour, "marker": style.marker, "linestyle": style.dashes}
