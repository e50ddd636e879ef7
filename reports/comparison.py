"""A result folder's report.html, results.csv, tables and figures."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..harness.analysis.findings import Findings
from ..harness.analysis.overall import Overall
from ..harness.core.records import Request
from ..harness.files import as_csv, write_atomically
from .page import Picture, Section, Table, render, write_exports
from .sections import (
    analyses,
    cohorts,
    development,
    differences,
    headline,
    models,
    outcomes,
    provenance,
    ranking,
    selection,
)
from .sections.common import detailed_scenarios


def write_report(overalls: Sequence[Overall], requests: Sequence[Request], folder: Path) -> Path:
    """`overalls` has one entry for each kind of outcome."""
    # The numbers first: they must not wait on any figure.
    results = [overall.findings.results.table for overall in overalls]
    results = [table for table in results if len(table)] or results
    write_atomically(folder / "results.csv", as_csv(pd.concat(results, ignore_index=True)))
    sections, exports = [], {}
    for position, overall in enumerate(overalls):
        outcome = overall.findings.outcome
        prefix = f"{outcome.kind}-" if position else ""  # of the files of a second or third outcome
        for section in _sections(overall):
            title = (
                f"{section.title}: {outcome.title}"
                if section.title and overalls[1:]
                else section.title
            )
            blocks = [
                replace(block, name=prefix + block.name)
                if isinstance(block, Table | Picture)
                else block
                for block in section.blocks
            ]
            sections.append(Section(title, blocks))
        for name, table in _plain_tables(overall).items():
            if len(table):
                exports[f"tables/{prefix}{name}.csv"] = as_csv(table)
    sections.sort(key=lambda section: bool(section.title))  # every outcome's answer comes first
    sections.append(provenance.provenance_section([o.findings for o in overalls], requests))
    page = render(f"Cross-study validation: {requests[0].name}", sections, exports)
    write_exports(folder, exports)
    write_atomically(folder / "report.html", page)
    return folder / "report.html"


def _sections(overall: Overall) -> list[Section]:
    findings = overall.findings
    opening = [_cohorts_section(findings), ranking.ranking_section(overall)]
    return [
        headline.answer_section(overall),
        *(reversed(opening) if overall.is_suite else opening),
        development.development_section(overall),
        ranking.studies_section(findings),
        outcomes.outcome_section(findings),
        differences.paired_section(overall),
        differences.matrix_section(findings),
        selection.selection_section(findings),
        analyses.analyses_section(findings),
        models.pairs_section(findings),
        provenance.gaps_section(findings),
    ]


def _plain_tables(overall: Overall) -> dict[str, pd.DataFrame]:
    """Tables that are saved but too long to show."""
    findings, summary = overall.findings, overall.findings.summary
    flags = {label: method.record.uses_test_cohort for label, method in findings.methods.items()}
    return {
        "ranking": findings.ranking,
        "summary": summary.assign(uses_test_cohort=summary["method"].map(flags)),
        "differences": differences.all_differences(overall),
        "one-call": findings.one_call,
        "models": models.models_table(findings),
        "all-pairs": models.all_pairs(findings),
    }


def _cohorts_section(findings: Findings) -> Section:
    # Scenarios that differ only in seed or protocol share their audit.
    audits = {}
    for scenario in findings.results.scenarios.values():
        if scenario.job.audit is not None:
            audits.setdefault(str(scenario.job.audit), (scenario.job.source, scenario.job.audit))
    is_detailed, blocks = any(detailed_scenarios(findings)), []
    for position, (name, audit) in enumerate(audits.values(), 1):
        each = cohorts.audit_blocks(name, audit, f"-{position}" if len(audits) > 1 else "")
        blocks += [b for b in each if is_detailed or len(audits) == 1 or not isinstance(b, Picture)]
    return Section("Cohorts", blocks)
