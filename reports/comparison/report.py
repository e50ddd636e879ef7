"""A result folder's report.html, results.csv, tables and figures."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...harness.core.records import Request
from ...harness.files import as_csv, write_atomically
from ...harness.results.overall import Overall
from ..page.blocks import Picture, Section, Table, render, write_exports
from . import (
    analyses,
    cohorts,
    development,
    differences,
    guide,
    headline,
    matrix,
    models,
    outcomes,
    provenance,
    ranking,
    selection,
    studies,
    sweep,
)
from .common import Material, method_styles


def write_report(overalls: Sequence[Overall], requests: Sequence[Request], folder: Path) -> Path:
    """`overalls` has one entry for each kind of outcome."""
    # The numbers first: they must not wait on any figure.
    results = [overall.comparison.results.table for overall in overalls]
    results = [table for table in results if len(table)] or results
    write_atomically(folder / "results.csv", as_csv(pd.concat(results, ignore_index=True)))
    sections, exports = [], {}
    styles = method_styles([overall.comparison for overall in overalls])
    for position, overall in enumerate(overalls):
        outcome = overall.comparison.outcome
        prefix = f"{outcome.kind}-" if position else ""  # of the files of a second or third outcome
        for section in _sections(Material(overall, styles)):
            blocks = [
                replace(block, name=prefix + block.name)
                if isinstance(block, Table | Picture)
                else block
                for block in section.blocks
            ]
            sections.append(Section(section.title, blocks, outcome.title if overalls[1:] else ""))
        for name, table in _plain_tables(overall).items():
            if len(table):
                exports[f"tables/{prefix}{name}.csv"] = as_csv(table)
    sections.sort(key=lambda section: bool(section.title))  # every outcome's answer comes first
    sections.append(provenance.provenance_section([o.comparison for o in overalls], requests))
    page = render(f"Cross-study validation: {requests[0].name}", sections, exports, styles)
    write_exports(folder, exports)
    write_atomically(folder / "report.html", page)
    return folder / "report.html"


def _sections(material: Material) -> list[Section]:
    comparison = material.comparison
    return [
        headline.answer_section(material.overall),
        guide.beside_the_answer(material),
        ranking.ranking_section(material),
        development.development_section(material.overall),
        sweep.sweep_section(material),
        guide.terms_section(material),
        studies.studies_section(material),
        outcomes.outcome_section(material),
        differences.paired_section(material),
        matrix.matrix_section(material),
        models.genes_section(comparison),
        selection.selection_section(material),
        analyses.analyses_section(comparison),
        cohorts.cohorts_section(material),
        provenance.gaps_section(comparison),
    ]


def _plain_tables(overall: Overall) -> dict[str, pd.DataFrame]:
    """Tables that are saved but too long to show."""
    comparison, summary = overall.comparison, overall.comparison.summary
    flags = {label: method.record.uses_test_cohort for label, method in comparison.methods.items()}
    return {
        "ranking": comparison.ranking,
        "summary": summary.assign(uses_test_cohort=summary["method"].map(flags)),
        "differences": differences.all_differences(overall),
        "one-call": comparison.one_call,
        "models": models.models_table(comparison),
        "all-pairs": models.all_pairs(comparison),
    }
