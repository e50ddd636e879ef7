"""A self-contained HTML page, and its figures and tables as files for a paper."""

import io
import json
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import msgspec
import pandas as pd
from matplotlib.figure import Figure

from ..harness.files import as_csv, write_atomically

MAX_ROWS = 60
_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "text.parse_math": False,  # a study may be called $1
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "*": "{*}", "\n": " "}
    | {"±": r"$\pm$", "†": r"$\dagger$", "‡": r"$\ddagger$", "−": "$-$", "–": "--"}
)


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
    """`shown` is text for the page and for LaTeX; `data` is the full-precision CSV."""

    name: str
    caption: str
    shown: pd.DataFrame
    data: pd.DataFrame | None = None


@dataclass
class Picture:
    name: str
    caption: str
    draw: Callable[[], Figure]


Block = Text | Bullets | Folded | Table | Picture


@dataclass
class Section:
    title: str
    blocks: Sequence[Block]


def number(value: float, digits: int = 3) -> str:
    return "–" if pd.isna(value) else f"{value:z.{digits}f}".replace("-", "−")


def with_error(value: float, se: float | None, digits: int = 3) -> str:
    return number(value, digits) + ("" if se is None or pd.isna(se) else f" ± {number(se, digits)}")


def with_interval(value: float, low: float, high: float, digits: int = 3) -> str:
    interval = "" if pd.isna(low) else f" ({number(low, digits)} to {number(high, digits)})"
    return number(value, digits) + interval


def pvalue(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p)


def as_latex(shown: pd.DataFrame) -> str:
    def line(cells: Any) -> str:
        return " & ".join(str(cell).translate(_LATEX) for cell in cells) + r" \\"

    columns = "".join("r" if numeric else "l" for numeric in _numeric_columns(shown))
    head = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(shown.columns), r"\midrule"]
    return "\n".join([*head, *map(line, shown.to_numpy()), r"\bottomrule", r"\end{tabular}", ""])


def _numeric_columns(shown: pd.DataFrame) -> list[bool]:
    pattern = re.compile(r"[−–<\d][−–\d.,%±() tof]*( \[.*\])?|")
    columns = shown.head(MAX_ROWS).to_numpy().T
    return [all(pattern.fullmatch(str(cell)) for cell in column) for column in columns]


def render(title: str, sections: Sequence[Section], exports: dict[str, Any] | None = None) -> str:
    """The page. With `exports`, its PDF, CSV and LaTeX files are added to it by relative path."""

    def svg(picture: Picture) -> str:
        # Missing glyphs matter only in the PDF: a browser draws the page's text with its own fonts.
        with (
            matplotlib.rc_context({**_STYLE, "svg.hashsalt": picture.name}),
            warnings.catch_warnings(action="ignore"),
        ):
            figure, image, document = picture.draw(), io.StringIO(), io.BytesIO()
            figure.savefig(image, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type")))
            if exports is not None:
                figure.set_layout_engine("none")  # it is laid out already
                figure.savefig(document, format="pdf", metadata={"CreationDate": None})
                exports[f"figures/{picture.name}.pdf"] = document.getvalue()
        return image.getvalue()[image.getvalue().index("<svg") :]

    for block in (block for section in sections for block in section.blocks):
        if isinstance(block, Table) and exports is not None:
            data = block.shown if block.data is None else block.data
            exports[f"tables/{block.name}.csv"] = as_csv(data)
            exports[f"tables/{block.name}.tex"] = as_latex(block.shown)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    return environment.get_template("page.html.jinja").render(
        title=title,
        sections=[section for section in sections if section.blocks],
        svg=svg,
        numeric_columns=_numeric_columns,
        max_rows=MAX_ROWS if exports is not None else None,
    )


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
