"""The report on a run: its page, its short form for a terminal, and its folder's files."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...harness.files import as_csv, write_atomically
from ...harness.results.models import all_pairs, models_table
from ...harness.results.overall import Overall
from ...harness.results.run import RunResults
from ..page.blocks import Block, Bullets, Page, Picture, Section, Table, Text
from ..page.html import Exports, render, write_exports
from ..page.wording import capitalised
from . import (
    alerts,
    analyses,
    cohorts,
    differences,
    headline,
    matrix,
    models,
    outcomes,
    pooled,
    provenance,
    questions,
    ranking,
    rivals,
    selection,
    studies,
    subgroups,
    sweep,
    terms,
    tuning,
)
from .common import COHORT_NOTE, Material, method_styles


def report_page(results: RunResults) -> Page:
    styles, notes = method_styles(results.comparisons), set[str]()
    # Several answers in full would push the alerts off the first screen.
    is_brief = len(_answers(results)) > 1
    first, *others = _answers(results, is_brief)
    top, sections = [first, *_to_the_reviewer(results), *_alerts(results), *others], []
    if any(each.ranking["uses_test_cohort"].any() for each in results.overalls):
        top += _placed([Text(COHORT_NOTE, "note")], "", notes)
    for prefix, overall in _with_prefixes(results):
        material, measure = Material(overall, styles), overall.comparison.measure
        group = overall.comparison.kind.title if len(results.overalls) > 1 else ""
        if measure.about:
            top.append(Text(f"{capitalised(measure.title)} is {measure.about}.", "note"))
        top += _placed(_main_figure(material), prefix, notes)
        for section in _sections(material, headline.answers(overall) if is_brief else []):
            blocks = list(_placed(section.blocks, prefix, notes))
            sections.append(replace(section, blocks=blocks, group=group))
    gaps = provenance.gaps_section(results)
    sections.insert(len(sections) if gaps.is_folded else 0, gaps)
    sections += [alerts.flags_section(results), provenance.provenance_section(results)]
    return Page(f"Cross-study validation: {results.name}", top, sections, styles)


def summary(results: RunResults) -> list[Block]:
    """The rankings and the answers. The main figure is for a notebook."""
    styles, blocks = method_styles(results.comparisons), list[Block]()
    for overall in results.overalls:
        blocks += ranking.suite_part_tables(overall)[:1]
        blocks += ranking.ranking_tables(overall, all_errors=False)
        within = subgroups.subgroups_section(Material(overall, styles)).blocks
        blocks += [block for block in within if isinstance(block, Table)]
    notes = (
        note
        for overall in results.overalls
        for note in (*ranking.on_weighted(overall), *ranking.footnotes(overall))
    )
    blocks += [*(Text(note, "note") for note in dict.fromkeys(notes)), *_answers(results)]
    blocks += _to_the_reviewer(results)
    return [*blocks, *_alerts(results), *_main_figure(Material(results.overalls[0], styles))]


def write_report(results: RunResults, folder: Path) -> Path:
    # The numbers first: they must not wait on any figure.
    write_atomically(folder / "results.csv", as_csv(results.table()))
    exports: Exports = {
        f"tables/{prefix}{name}.csv": as_csv(table)
        for prefix, overall in _with_prefixes(results)
        for name, table in _plain_tables(overall).items()
        if len(table)
    }
    page = render(report_page(results), exports)
    write_exports(folder, exports)
    write_atomically(folder / "report.html", page)
    return folder / "report.html"


def _answers(results: RunResults, brief: bool = False) -> list[Block]:
    texts = (text for overall in results.overalls for text in headline.answers(overall, brief))
    return [Text(text, "answer") for text in texts]


def _to_the_reviewer(results: RunResults) -> list[Block]:
    return [Text(t, "answer") for each in results.comparisons for t in questions.sentences(each)]


def _alerts(results: RunResults) -> list[Block]:
    return [Bullets(found, "alert")] if (found := alerts.alerts(results)) else []


def _main_figure(material: Material) -> Iterator[Picture]:
    """A suite opens with the collections that no method was chosen on."""
    overall = material.overall
    if not overall.is_suite:
        return ranking.ranking_picture(material)
    shown = overall if overall.parts is None else overall.parts.untouched
    return sweep.heat_map(replace(material, overall=shown))


def _with_prefixes(results: RunResults) -> Iterator[tuple[str, Overall]]:
    """The files of a second or third kind of outcome start with its name."""
    for position, overall in enumerate(results.overalls):
        yield f"{overall.comparison.jobs[0][1].outcome.kind}-" * bool(position), overall


def _placed(blocks: Iterable[Block], prefix: str, notes: set[str]) -> Iterator[Block]:
    """With the prefix on their files' names, and without the notes that the page has already."""
    for block in blocks:
        if isinstance(block, Table | Picture):
            yield replace(block, name=prefix + block.name)
        elif not isinstance(block, Text):
            yield block
        elif block.text not in notes:
            notes.add(block.text)
            yield block


def _sections(material: Material, answers: Sequence[str]) -> list[Section]:
    overall, comparison = material.overall, material.comparison
    return [
        tuning.tuning_section(material),
        sweep.factors_section(material),
        ranking.suite_parts_section(overall),
        ranking.ranking_section(overall, answers),
        ranking.collections_section(overall),
        sweep.scenarios_section(material),
        *rivals.rival_sections(material),
        subgroups.subgroups_section(material),
        pooled.nulls_section(material),
        pooled.pooled_section(material),
        studies.studies_section(material),
        pooled.best_section(material),
        differences.paired_section(material),
        differences.forest_section(material),
        outcomes.outcome_section(material),
        matrix.matrix_section(material),
        models.genes_section(comparison),
        *selection.selection_sections(material),
        sweep.time_section(material),
        analyses.analyses_section(comparison),
        cohorts.cohorts_section(material),
        terms.terms_section(material),
    ]


def _plain_tables(overall: Overall) -> dict[str, pd.DataFrame]:
    """Tables that are saved but too long to show."""
    comparison = overall.comparison
    return {
        "ranking": comparison.ranking,
        "summary": overall.summary,
        "pooled": overall.pooled,
        "tuning": overall.tuning,
        "best": overall.against_the_best,
        "differences": overall.differences,
        **comparison.question_tables,
        "one-call": comparison.one_call,
        "models": models_table(comparison),
        "all-pairs": all_pairs(comparison),
    }
