"""How the objects of the API show themselves: as text, in a notebook, as a figure and as a page."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

from ..harness.errors import UserError, unknown
from ..harness.files import write_together
from ..reports.page.blocks import Block, Page
from ..reports.page.plain_text import plain_text
from .progress import progress_bar

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# matplotlib takes a second to import, so only the methods that draw load it.


class Shown(ABC):
    @abstractmethod
    def _summary(self) -> list[Block]:
        """What its command prints."""

    @abstractmethod
    def _page(self) -> Page: ...

    def __repr__(self) -> str:
        return plain_text(self._summary())

    def _repr_html_(self) -> str:
        from ..reports.page.html import fragment

        return fragment(self._summary())

    @property
    def figures(self) -> dict[str, str]:
        """The names that `plot` takes, each with its figure's caption."""
        return {name: picture.caption for name, picture in self._page().pictures.items()}

    def plot(self, name: str | None = None) -> "Figure":
        """A figure of its page, by default the first, as a matplotlib Figure."""
        from ..reports.charts.drawing import styled

        if not (pictures := self._page().pictures):
            lost = " Its figures are on the page that was saved beside it."
            raise UserError(f"There is nothing to draw.{lost * (not self._has_whole_page)}")
        if name is not None and name not in pictures:
            raise unknown("figure", name, pictures)
        return styled(pictures[name or next(iter(pictures))].draw)

    def report(self, path: str | Path) -> Path:
        """Write its page as one HTML file, which holds its figures and tables for download."""
        if (path := Path(path).expanduser()).suffix.lower() not in (".html", ".htm"):
            raise UserError(f"A page's name must end in .html; got {path}.")
        remedy = "This page lacks some of what that one may hold, so choose another name."
        write_together({path: self._html()}, self._has_whole_page, remedy)
        return path

    @property
    def _has_whole_page(self) -> bool:
        """False if it was loaded without some of what its first page was made from."""
        return True

    def _html(self) -> str:
        from ..reports.page.html import render

        with progress_bar("Writing the page"):
            return render(self._page())
