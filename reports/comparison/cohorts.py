"""The audit of real cohorts, and how the studies differ."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from ...harness.core.records import Audit, Similarity
from ..audit import audit_flags, audit_heading, audit_table, preparation
from ..charts.cohorts import QUANTILES, sample_map, value_ranges
from ..charts.heat import Cells, heat_maps, two_digits
from ..page.blocks import Block, Bullets, Page, Picture, Section, Table, Terms, Text
from .common import MAX_DETAILED_SCENARIOS, Material


def audit_listing(name: str, audit: Audit, suffix: str = "") -> list[Block]:
    shown = audit_table(audit)
    data = shown.copy()
    data.insert(0, "Collection", name, allow_duplicates=True)
    table = Table(f"cohorts{suffix}", f"{name}. {audit_heading(audit)}", shown.iloc[:, :-1], data)
    return [
        table,
        Terms({s.study: text for s in audit.studies if (text := preparation(s))}),
    ]


def audit_blocks(name: str, audit: Audit, suffix: str = "") -> list[Block]:
    blocks = audit_listing(name, audit, suffix)
    if audit.similarity is not None:
        studies = [study.study for study in audit.studies[: len(audit.similarity.places)]]
        blocks += _similarity_pictures(name, studies, audit.similarity, suffix)
    rows = [(name, study.study, *sample) for study in audit.studies for sample in study.quantiles]
    quantiles = pd.DataFrame(rows, columns=["collection", "study", *QUANTILES])
    caption = (
        f"{name}: the range of values in the first three samples of each study. Boxes are "
        "quartiles, and whiskers reach the 1st and the 99th percentile."
    )
    draw = partial(value_ranges, quantiles)
    return [*blocks, Picture(f"ranges{suffix}", caption, draw, quantiles, name)]


def _similarity_pictures(
    name: str, studies: Sequence[str], similarity: Similarity, suffix: str
) -> Iterator[Picture]:
    rows = [
        (name, study, *place)
        for study, places in zip(studies, similarity.places, strict=True)
        for place in places
    ]
    places = pd.DataFrame(rows, columns=["collection", "study", "x", "y"])
    caption = (
        f"{name}: samples of each study on two principal components of their gene ranks. Studies "
        "that lie apart differ by platform or by patients, and a cut-off may not carry over."
    )
    draw = partial(sample_map, places, similarity.shares)
    yield Picture(f"samples{suffix}", caption, draw, places, name)
    agreement = pd.DataFrame(similarity.agreement, studies, studies, float)
    for position in range(len(studies)):
        agreement.iloc[position, position] = None
    if agreement.notna().any(axis=None):
        caption = (
            f"{name}: the correlation, over genes, of their association with the outcome in two "
            "studies. A study near 0 with all others has little to share, and one far below 0 may "
            "have its labels reversed."
        )
        cells = {"Correlation": Cells(agreement, agreement.map(two_digits))}
        pairs = agreement.reset_index(names="study", allow_duplicates=True)
        pairs.insert(0, "collection", name, allow_duplicates=True)
        draw = partial(heat_maps, cells, (-1, 1))
        yield Picture(f"agreement{suffix}", caption, draw, pairs, name)


def cohorts_section(material: Material) -> Section:
    audits, blocks = material.overall.audits, list[Block]()
    for position, (name, audit) in enumerate(audits, 1):
        suffix = f"-{position}" if len(audits) > 1 else ""
        is_drawn = len(audits) <= MAX_DETAILED_SCENARIOS
        blocks += (audit_blocks if is_drawn else audit_listing)(name, audit, suffix)
    return Section("Cohorts", blocks, is_folded=True)


def cohorts_page(audit: Audit) -> Page:
    flags = audit_flags(audit)
    top = Bullets(flags, "alert") if flags else Text("The audit raised no flag.", "answer")
    return Page("Cohorts", [top], [Section("The studies", audit_blocks("Cohorts", audit))])
