"""A self-contained HTML page, with its figures and tables as files for a paper."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import msgspec

from ...harness.files import as_csv, write_atomically
from ..charts.drawing import as_png, make_drawing
from .blocks import Block, Page, Picture, Table
from .latex import figure_as_latex, table_as_latex
from .table_layout import numeric_columns, side_by_side

Exports = dict[str, str | bytes]  # by path, from the page's folder

MAX_ROWS = 60
_PAGE_EMS = 60  # the widest table that A4 can hold
_MOST_EMBEDDED = 300_000  # bytes. A larger file is linked to, if it is saved beside the page.
_FORMATS = {
    "pdf": ("PDF", "application/pdf"),
    "csv": ("CSV", "text/csv;charset=utf-8"),
    "tex": ("LaTeX", "application/x-tex"),
}


class _Download(NamedTuple):
    format: str
    file_name: str
    address: str


def render(page: Page, exports: Exports | None = None) -> str:
    """The page holds its own files, so that it can be copied alone. `exports` gets them too."""
    views = _Views(exports)
    return _template("page.html.jinja").render(
        page=page,
        sections=[section for section in page.sections if section.blocks],
        table_view=views.table,
        picture_view=views.picture,
        numeric_columns=numeric_columns,
        colours={label: style.colour for label, style in page.styles.items()},
    )


def fragment(blocks: Sequence[Block]) -> str:
    """Some blocks for a notebook's cell, which has styles of its own."""

    def image(picture: Picture) -> str:
        return _address("image/png", as_png(picture.draw))

    return _template("fragment.html.jinja").render(blocks=blocks, image=image)


class _Views:
    """What the template needs of each table and figure."""

    def __init__(self, exports: Exports | None) -> None:
        self._exports, self._taken = exports, set[tuple[str, str]]()

    def table(self, table: Table) -> dict[str, Any]:
        name = self._free_name("tables", table.name)
        contents = {
            "csv": as_csv(table.shown if table.data is None else table.data),
            "tex": table_as_latex(table.shown, table.n_keys, table.caption),
        }
        rows = table.shown if self._exports is None else table.shown.head(MAX_ROWS)
        # A figure may have the same name, and downloads all land in one folder.
        downloads = self._downloads(f"tables/{name}", f"table-{name}", contents)
        return {"parts": side_by_side(rows, table.n_keys, _PAGE_EMS), "downloads": downloads}

    def picture(self, picture: Picture) -> dict[str, Any]:
        name = self._free_name("figures", picture.name)
        key = f"figure{len(self._taken)}"
        try:
            drawing = make_drawing(picture.draw, key, picture.subject, picture.caption)
        except (Exception, SystemExit) as error:
            if not picture.may_fail:
                raise
            return {"failure": f"{type(error).__name__}: {error}"}
        contents: Exports = {"pdf": drawing.pdf}
        if picture.data is not None:
            contents["csv"] = as_csv(picture.data)
        contents["tex"] = figure_as_latex(name, picture.caption, drawing.width)
        downloads = self._downloads(f"figures/{name}", name, contents)
        return {"key": key, "drawing": drawing, "downloads": downloads}

    def _free_name(self, folder: str, wanted: str) -> str:
        """Users name analyses and factors, and two such names may make one file name."""
        names = (wanted if number == 1 else f"{wanted}_{number}" for number in count(1))
        name = next(name for name in names if (folder, name.lower()) not in self._taken)
        self._taken.add((folder, name.lower()))
        return name

    def _downloads(
        self, stem: str, name: str, contents: Mapping[str, str | bytes]
    ) -> list[_Download]:
        links = []
        for ending, content in contents.items():
            address, (label, media_type) = f"{stem}.{ending}", _FORMATS[ending]
            raw = content.encode() if isinstance(content, str) else content
            if self._exports is not None:
                self._exports[address] = content
            if self._exports is None or len(raw) <= _MOST_EMBEDDED:
                address = _address(media_type, raw)
            links.append(_Download(label, f"{name}.{ending}", address))
        return links


def without_downloads(page: str) -> str:
    """Users' text is escaped, so it cannot pass for this tag."""
    return re.sub(r'<span class="downloads">.*?</span>', "", page)


def _address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


@cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    return environment.get_template(name)


def write_exports(folder: Path, exports: Exports) -> None:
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
