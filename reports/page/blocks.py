"""A self-contained HTML page, and its figures and tables as files for a paper."""

import base64
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import msgspec
import pandas as pd
from matplotlib.figure import Figure

from ...harness.files import as_csv, write_atomically
from ..charts.drawing import Drawing, make_drawing
from ..charts.styles import Styles
from .latex import figure_as_latex, numeric_columns, side_by_side, table_as_latex

MAX_ROWS = 60
_PAGE_EMS = 60  # the widest table that A4 can hold
_MOST_EMBEDDED = 300_000  # bytes. A larger file is linked to, if it is saved beside the page.
_FORMATS = {
    "pdf": ("PDF", "application/pdf"),
    "csv": ("CSV", "text/csv;charset=utf-8"),
    "tex": ("LaTeX", "application/x-tex"),
}


@dataclass
class Text:
    text: str
    style: str = ""  # "answer", "alert" or "note"


@dataclass
class Bullets:
    items: Sequence[str]
    style: str = ""


@dataclass
class Folded:
    title: str
    text: str
    is_open: bool = False


@dataclass
class Table:
    """`shown` is text for the page and for LaTeX; `data` is the full-precision CSV.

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
    draw: Callable[[], Figure]
    data: pd.DataFrame | None = None
    subject: str = ""
    may_fail: bool = False  # for a plugin's figure: an error in it does not stop the page


@dataclass
class Terms:
    """Words, each with its meaning."""

    meanings: Mapping[str, str]


Block = Text | Bullets | Folded | Table | Picture | Terms


@dataclass
class Section:
    title: str
    blocks: Sequence[Block]
    group: str = ""  # such as its kind of outcome, if the page has several


def file_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", text)


def number(value: float, digits: int = 3) -> str:
    return "–" if pd.isna(value) else f"{value:z.{digits}f}".replace("-", "−")


def with_error(value: float, se: float | None, digits: int = 3) -> str:
    return number(value, digits) + ("" if se is None or pd.isna(se) else f" ± {number(se, digits)}")


def with_interval(value: float, low: float, high: float, digits: int = 3) -> str:
    interval = "" if pd.isna(low) else f" ({number(low, digits)} to {number(high, digits)})"
    return number(value, digits) + interval


def pvalue(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p)


class _Download(NamedTuple):
    format: str
    file_name: str
    address: str


def render(
    title: str,
    sections: Sequence[Section],
    exports: dict[str, Any] | None = None,
    styles: Styles | None = None,
) -> str:
    """The page. With `exports`, its PDF, CSV and LaTeX files are added to it by relative path.

    The page holds those files too, so that it can be copied alone. A cell or a term that names
    one of `styles` gets that colour beside it.
    """
    numbers = count(1)

    def downloads(stem: str, contents: Mapping[str, str | bytes]) -> list[_Download]:
        links = []
        for ending, content in contents.items():
            path, (label, media_type) = f"{stem}.{ending}", _FORMATS[ending]
            address, raw = path, content.encode() if isinstance(content, str) else content
            if exports is not None:
                exports[path] = content
            if exports is None or len(raw) <= _MOST_EMBEDDED:
                address = f"data:{media_type};base64,{base64.b64encode(raw).decode()}"
            links.append(_Download(label, Path(path).name, address))
        return links

    def table_view(table: Table) -> dict[str, Any]:
        contents = {
            "csv": as_csv(table.shown if table.data is None else table.data),
            "tex": table_as_latex(table.shown, table.n_keys, table.caption),
        }
        rows = table.shown if exports is None else table.shown.head(MAX_ROWS)
        parts = side_by_side(rows, table.n_keys, _PAGE_EMS)
        return {"parts": parts, "downloads": downloads(f"tables/{table.name}", contents)}

    def picture_view(picture: Picture) -> dict[str, Any]:
        key = f"figure{next(numbers)}"
        if isinstance(drawing := _attempt(picture, key), str):
            return {"failure": drawing}
        contents: dict[str, str | bytes] = {"pdf": drawing.pdf}
        if picture.data is not None:
            contents["csv"] = as_csv(picture.data)
        contents["tex"] = figure_as_latex(picture.name, picture.caption)
        links = downloads(f"figures/{picture.name}", contents)
        return {"key": key, "drawing": drawing, "downloads": links}

    return _template().render(
        title=title,
        sections=[section for section in sections if section.blocks],
        table_view=table_view,
        picture_view=picture_view,
        numeric_columns=numeric_columns,
        colours={label: style.colour for label, style in (styles or {}).items()},
    )


def _attempt(picture: Picture, key: str) -> Drawing | str:
    """The drawing, or why there is none."""
    try:
        return make_drawing(picture.draw, key, picture.subject, picture.caption)
    except (Exception, SystemExit) as error:
        if not picture.may_fail:
            raise
        return f"{type(error).__name__}: {error}"


@cache
def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    return environment.get_template("page.html.jinja")


def write_exports(folder: Path, exports: dict[str, Any]) -> None:
    """Write the files, and remove those of an earlier report that this one does not have."""
    listing = folder / "tables" / ".generated.json"
    try:
        earlier = msgspec.json.decode(listing.read_bytes(), type=list[str])
    except (OSError, ValueError):
        earlier = []
    write_atomically(listing, json.dumps(sorted({*earlier, *exports})))
    for name, content in exports.items():
        write_atomically(folder / name, content)
    for name in set(earlier) - set(exports):
        if re.fullmatch(r"(figures|tables)/[\w-]+\.(pdf|csv|tex)", name):
            (folder / name).unlink(missing_ok=True)
    write_atomically(listing, json.dumps(sorted(exports)))
