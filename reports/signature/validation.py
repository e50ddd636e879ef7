"""The page of a locked signature's results in labelled cohorts."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...harness.files import as_yaml
from ...harness.signatures.performance import Performance
from ...harness.signatures.promises import Aspect
from ...harness.signatures.record import SignatureRecord
from ...harness.signatures.validating import CalledCohorts
from ...harness.signatures.verdict import verdict_on
from ..page.blocks import Block, Bullets, Listing, Page, Section, Text
from .clinical import adjusted_blocks, adjusted_sentence, subgroup_blocks
from .held import held
from .page import description, recalibration_text
from .performance import main_figure, over_time_table, performance_sections, performance_table


def validation_summary(
    signature: SignatureRecord,
    called: CalledCohorts,
    performance: Performance,
    aspects: Sequence[Aspect],
) -> list[Block]:
    """For a terminal or a notebook."""
    blocks = [*_verdict(signature, performance, aspects), performance_table(performance)]
    blocks += [over_time_table(performance)] if performance.horizon else []
    return [*blocks, *subgroup_blocks(performance, called.subgroups)]


def _verdict(
    signature: SignatureRecord, performance: Performance, aspects: Sequence[Aspect]
) -> list[Block]:
    verdict = verdict_on(performance, signature.cutoff)
    alerts = [Bullets(verdict.cautions, "alert")] if verdict.cautions else []
    answers = held(signature, performance, aspects), *adjusted_sentence(performance)
    return [*answers, *alerts, Text(verdict.summary)]


def validation_page(
    signature: SignatureRecord,
    called: CalledCohorts,
    performance: Performance,
    aspects: Sequence[Aspect],
    provenance: Mapping[str, Any],
) -> Page:
    top = [*_verdict(signature, performance, aspects), Text(description(signature), "note")]
    if called.notes:
        top.append(Bullets(called.notes, "alert"))
    if signature.recalibrations:
        top.append(Text(recalibration_text(signature), "note"))
    elif signature.verdict is not None:
        top.append(Text(f"For comparison, when it was fitted: {signature.verdict.summary}", "note"))
    cohorts = [f"{name}: {' '.join(facts.sentences)}" for name, facts in called.preparation.items()]
    sections = [
        *performance_sections(performance, called.preparation),
        Section("Clinical covariates", list(adjusted_blocks(performance))),
        Section("Subgroups", list(subgroup_blocks(performance, called.subgroups))),
        Section("How the files were read", [Bullets(cohorts)], is_folded=True),
        Section("What was run", [Listing("Provenance", as_yaml(provenance), True)], is_folded=True),
    ]
    return Page(
        f"Validation: {signature.outcome.subject}", [*top, *main_figure(performance)], sections
    )
