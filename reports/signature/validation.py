"""The page of a locked signature's results in labelled cohorts."""

from collections.abc import Mapping
from typing import Any

from ...harness.files import as_yaml
from ...harness.signatures.performance import Performance
from ...harness.signatures.record import SignatureRecord
from ...harness.signatures.validating import CalledCohorts
from ..page.blocks import Block, Bullets, Listing, Page, Section, Text
from .page import description, recalibration_text, verdict_blocks
from .performance import main_figure, performance_sections, performance_table


def validation_summary(performance: Performance) -> list[Block]:
    """For a terminal or a notebook."""
    return [performance_table(performance), *verdict_blocks(performance.verdict(), "")]


def validation_page(
    signature: SignatureRecord,
    called: CalledCohorts,
    performance: Performance,
    provenance: Mapping[str, Any],
) -> Page:
    top = verdict_blocks(performance.verdict(), description(signature))
    if called.notes:
        top.append(Bullets(called.notes, "alert"))
    if signature.verdict is not None:
        top.append(Text(f"For comparison, when it was fitted: {signature.verdict.summary}", "note"))
    if signature.recalibrations:
        top.append(Text(recalibration_text(signature), "note"))
    cohorts = [f"{name}: {' '.join(facts.sentences)}" for name, facts in called.preparation.items()]
    sections = [
        *performance_sections(performance),
        Section("How the files were read", [Bullets(cohorts)], is_folded=True),
        Section("What was run", [Listing("Provenance", as_yaml(provenance), True)], is_folded=True),
    ]
    return Page(
        f"Validation: {signature.outcome.subject}", [*top, *main_figure(performance)], sections
    )
