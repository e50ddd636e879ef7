"""A suite's ranking again, apart for the collections that methods were chosen on and the rest."""

from ...harness.results.overall import Overall
from ..page.blocks import Block, Section, Table, Text
from .common import capitalised, listed
from .headline import scope
from .ranking import shown_overall


def development_section(overall: Overall) -> Section:
    if overall.parts is None:
        return Section("", [])
    note = "A method looks better on the data that it was chosen on. Trust the first table."
    blocks: list[Block] = [Text(note, "note")]
    for name, part, role in (
        ("untouched", overall.parts.untouched, "no method was chosen on"),
        ("chosen-on", overall.parts.chosen_on, "methods were chosen on, or share their cohorts"),
    ):
        sources = dict.fromkeys(s.job.source for s in part.comparison.results.scenarios.values())
        caption = f"{capitalised(scope(part))}, which {role}: {listed(list(sources), most=40)}."
        blocks.append(Table(f"overall-{name}", caption, shown_overall(part), part.ranking))
    return Section("Chosen on, and untouched", blocks)
