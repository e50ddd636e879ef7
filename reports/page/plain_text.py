"""Blocks as text for a terminal. Users' text is never read as markup."""

import io
import shutil
import sys
import textwrap
from collections.abc import Sequence

import pandas as pd
import rich.table
from rich import box
from rich.console import Console

from .blocks import Block, Bullets, Table, Text

_BULLET = textwrap.TextWrapper(100, initial_indent="  - ", subsequent_indent="    ")


def plain_text(blocks: Sequence[Block]) -> str:
    """The sentences, lists and tables among them."""
    parts = []
    for block in blocks:
        match block:
            case Text(text):
                parts.append(text)
            case Bullets(items):
                parts.append("".join(f"{_BULLET.fill(item)}\n" for item in items))
            case Table(_, caption, shown):
                parts.append(f"{caption}\n{table_as_text(shown)}")
    return "\n".join(parts).rstrip()


def table_as_text(shown: pd.DataFrame) -> str:
    table = rich.table.Table(
        box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False
    )
    for at, name in enumerate(shown.columns):
        table.add_column(str(name), justify="right" if at else "left", overflow="fold")
    for row in shown.to_numpy():
        table.add_row(*map(str, row))
    text, width = io.StringIO(), shutil.get_terminal_size().columns if sys.stdout.isatty() else 160
    Console(
        file=text, width=width, markup=False, emoji=False, highlight=False, color_system=None,
        force_jupyter=False,
    ).print(table)  # fmt: skip
    return text.getvalue()
