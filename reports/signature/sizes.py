"""A panel's held-out performance against its number of genes."""

from collections.abc import Iterator, Mapping
from functools import partial

import pandas as pd

from ...harness.signatures.performance import Performance, flattened
from ..charts.signatures import size_curves
from ..page.blocks import Block, Picture, Table
from ..page.wording import with_interval

_METRICS = {"youden": "Youden", "auc": "AUC", "c_index": "C index"}


def _titles(by_size: Mapping[int, Performance]) -> dict[str, str]:
    measures = next(iter(by_size.values())).measures
    return {name: title for name, title in _METRICS.items() if name in measures}


def _by_size(by_size: Mapping[int, Performance]) -> pd.DataFrame:
    return pd.DataFrame(
        {"n_genes": size} | flattened({name: each.interval(name) for name in _titles(by_size)})
        for size, each in by_size.items()
    )


def size_blocks(by_size: Mapping[int, Performance], chosen: int) -> Iterator[Block]:
    table = _by_size(by_size)
    caption = (
        "Held-out performance against the number of genes, which each fold chose anew. The best "
        "size here looks better than it will in a new study. Whiskers are 95% intervals, the "
        "red mark is this signature, and the dashed line is chance."
    )
    chances = {name: by_size[chosen].chance(name) for name in _titles(by_size)}
    draw = partial(size_curves, table, _titles(by_size), chances, chosen)
    yield Picture("panel-size", caption, draw, table)
    yield size_table(by_size)


def size_table(by_size: Mapping[int, Performance]) -> Table:
    titles = _titles(by_size)
    rows = [
        [str(size), *(with_interval(*each.interval(m), digits=2) for m in titles)]
        for size, each in by_size.items()
    ]
    shown = pd.DataFrame(rows, columns=["Genes", *titles.values()])
    return Table(
        "panel-size",
        "Held-out means by panel size (95% intervals).",
        shown,
        _by_size(by_size),
    )
