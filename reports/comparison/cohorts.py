"""The audit of real cohorts, and how the studies differ."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from ...harness.core.records import Audit, Similarity
from ..charts.cohorts import QUANTILES, sample_map, value_ranges
from ..charts.heat import Cells, heat_maps, two_digits
from ..page.blocks import Block, Bullets, Picture, Section, Table, Text
from .common import MAX_DETAILED_SCENARIOS, Material


def audit_heading(audit: Audit) -> str:
    return f"{audit.outcome}; {audit.common_genes:,} common genes."


def audit_table(audit: Audit) -> pd.DataFrame:
    # A class may be called anything, even "Genes", so the columns are listed and not keyed.
    names = [*audit.studies[0].counts] if audit.studies else []
    rows = [
        [
            s.study,
            *map("{:,}".format, (s.samples, *s.counts.values(), s.genes, s.missing)),
            " ".join(s.notes),
        ]
        for s in audit.studies
    ]
    counted = [name if name in audit.outcome.call_names else name.capitalize() for name in names]
    return pd.DataFrame(
        rows, columns=["Study", "Samples", *counted, "Genes", "Missing", "Preparation"]
    )


def audit_blocks(name: str, audit: Audit, suffix: str = "") -> list[Block]:
    shown = audit_table(audit)
    data = shown.copy()
    data.insert(0, "Collection", name, allow_duplicates=True)
    blocks: list[Block] = [
        Table(f"cohorts{suffix}", f"{name}. {audit_heading(audit)}", shown, data),
        Bullets(audit.flags, "alert") if audit.flags else Text("The audit raised no flag.", "note"),
    ]
    if audit.similarity is not None:
        studies = [study.study for study in audit.studies]
        blocks += _similarity_pictures(name, studies, audit.similarity, suffix)
    rows = [(name, study.study, *sample) for study in audit.studies for sample in study.quantiles]
    quantiles = pd.DataFrame(rows, columns=["collection", "study", *QUANTILES])
    caption = f"{name}: the range of values in the first three samples of each study."
    draw = partial(value_ranges, quantiles)
    return [*blocks, Picture(f"ranges{suffix}", caption, draw, quantiles, name)]


def _similarity_pictures(
    name: str, studies: Sequence[str], similarity: Similarity, suffix: str
) -> Iterator[Picture]:
    rows = [
        (name, study, *place)
        for study, places in zip(studies, similarity.places, strict=False)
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
            f"{name}: whether the same genes go with the outcome in two studies. A study near 0 "
            "with all others has little to share, and one far below 0 may have its labels reversed."
        )
        note = "Correlation, over genes, of their association with the outcome."
        cells = {"": Cells(agreement, agreement.map(two_digits))}
        pairs = agreement.reset_index(names="study", allow_duplicates=True)
        pairs.insert(0, "collection", name, allow_duplicates=True)
        draw = partial(heat_maps, cells, (-1, 1), note=note)
        yield Picture(f"agreement{suffix}", caption, draw, pairs, name)


def cohorts_section(material: Material) -> Section:
    audits, blocks = material.audits, list[Block]()
    for position, (name, audit) in enumerate(audits, 1):
        each = audit_blocks(name, audit, f"-{position}" if len(audits) > 1 else "")
        if len(audits) == 1:  # Its flags are at the top of the page.
            each = [block for block in each if not isinstance(block, Bullets)]
        elif len(audits) > MAX_DETAILED_SCENARIOS:
            each = [block for block in each if not isinstance(block, Picture | Text)]
        blocks += each
    return Section("Cohorts", blocks)
