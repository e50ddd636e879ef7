"""The page of a locked signature's results in labelled cohorts."""

from typing import Any

from ...harness.files import as_yaml
from ...harness.signatures.performance import Performance
from ...harness.signatures.record import SignatureRecord
from ...harness.signatures.validating import Validation
from ..page.blocks import Bullets, Folded, Section, Text, render
from .page import description, recalibration_text, subject, verdict_blocks
from .performance import performance_blocks


def validation_page(
    signature: SignatureRecord,
    validation: Validation,
    performance: Performance,
    run: dict[str, Any],
) -> str:
    """`run` says what was run: the command, and the digests of its files."""
    top = verdict_blocks(performance.verdict(), description(signature))
    if validation.notes:
        top.append(Bullets(validation.notes, "alert"))
    if signature.verdict is not None:
        top.append(Text(f"For comparison, when it was fitted: {signature.verdict.summary}", "note"))
    if signature.recalibrations:
        top.append(Text(recalibration_text(signature), "note"))
    preparation = validation.collection.preparation
    cohorts = [f"{name}: {' '.join(facts['notes'])}" for name, facts in preparation.items()]
    sections = [
        Section("", top),
        Section("Performance", list(performance_blocks(performance))),
        Section("How the files were read", [Bullets(cohorts)]),
        Section("What was run", [Folded("Provenance", as_yaml(run), is_open=True)]),
    ]
    return render(f"Validation: {subject(signature.outcome)}", sections)
