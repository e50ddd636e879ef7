"""The page on the meta-analysis of each gene."""

from functools import partial

import numpy as np
import pandas as pd

from ..harness.core.outcome import Survival
from ..harness.core.records import Audit
from ..harness.errors import counted
from ..harness.results.gene_effects import FDR, MetaAnalysis
from .audit import audit_flags
from .charts.styles import INK
from .page.blocks import Block, Bullets, Listing, Page, Picture, Section, Table, Text
from .page.wording import capitalised, number, with_interval
from .pooling import FOREST_KEY, forest_title, named_rows

_IN_A_TERMINAL, _ON_A_PAGE, _IN_FORESTS = 10, 30, 6


def genes_summary(analysis: MetaAnalysis) -> list[Block]:
    return [_table(analysis, _IN_A_TERMINAL), *_answer(analysis)]


def genes_page(analysis: MetaAnalysis, audit: Audit, command: str) -> Page:
    # These import matplotlib, which a summary can do without.
    from .charts.volcano import volcano
    from .comparison.cohorts import audit_listing

    table, flags = analysis.table, audit_flags(audit)
    caption = (
        f"Each gene's pooled {_effect(analysis)} against its p-value. Coloured genes have an FDR "
        f"under {FDR:g}, and the darker ones keep it whichever study is left out."
    )
    draw = partial(volcano, table, FDR, capitalised(_effect(analysis)))
    top = [
        *_answer(analysis),
        *[Bullets(flags, "alert")] * bool(flags),
        Picture("volcano", caption, draw),
    ]
    sections = [
        Section("The leading genes", [_table(analysis, _ON_A_PAGE), _forests(analysis)]),
        Section("Method", [Text(_method(analysis)), Listing("Command", command, is_open=True)]),
        Section("Cohorts", audit_listing("Cohorts", audit), is_folded=True),
    ]
    return Page(f"Genes: {analysis.outcome.subject}", top, sections)


def _effect(analysis: MetaAnalysis) -> str:
    return "log hazard ratio for one SD" if isinstance(analysis.outcome, Survival) else "Hedges' g"


def _answer(analysis: MetaAnalysis) -> list[Block]:
    table, outcome = analysis.table, analysis.outcome
    found = table[table["fdr"] < FDR]
    text = (
        f"Of {counted(len(table), 'gene')} with an estimate in at least two of "
        f"{len(analysis.effects)} studies, {len(found):,} {'has' if len(found) == 1 else 'have'} "
        f"an FDR under {FDR:g}."
    )
    if len(found):
        n_up, n_down = (found["effect"] > 0).sum(), (found["effect"] < 0).sum()
        up, down = (f"higher in {name}" for name in reversed(outcome.call_names))
        if isinstance(outcome, Survival):
            up, down = "higher with an earlier event", "higher with a later one"
        text += (
            f" That is {n_up:,} {up}, and {n_down:,} {down}. The number that keep it whichever "
            f"study is left out is {found['survives'].sum():,}."
        )
    return [Text(text, "answer"), *(Text(note) for note in analysis.notes)]


def _small(p: float) -> str:
    return number(p) if p >= 0.001 else f"{p:.1e}".replace("-", "−") if p else "< 1e−300"


def _table(analysis: MetaAnalysis, most: int) -> Table:
    rows = analysis.table.head(most)
    shown = {
        "Gene": rows["gene"],
        "Studies": rows["n_studies"].map(str),
        "Effect": [with_interval(r.effect, r.low, r.high, 2) for r in rows.itertuples()],
        "p": rows["p"].map(_small),
        "FDR": rows["fdr"].map(_small),
        "I²": rows["i2"].map("{:.0%}".format),
        "Survives": [
            "–" if r.fdr >= FDR else "yes" if r.survives else f"not without {r.worst_without}"
            for r in rows.itertuples()
        ],
    }
    caption = (
        f"The {counted(len(rows), 'gene')} with the smallest p: the pooled {_effect(analysis)} "
        "(95% CI), and whether a significant gene survives leaving out each study."
    )
    return Table("leading-genes", caption, pd.DataFrame(shown), rows)


def _forests(analysis: MetaAnalysis) -> Picture:
    from .charts.forest import forest

    rows = {gene: analysis.rows(gene) for gene in analysis.table["gene"].head(_IN_FORESTS)}
    panels = {
        forest_title(gene, each): named_rows(each).assign(colour=INK) for gene, each in rows.items()
    }
    caption = f"The leading genes in each study, with 95% intervals. {FOREST_KEY}"
    data = pd.concat(rows, names=["gene", "row"]).reset_index().drop(columns="row")
    draw = partial(forest, panels, capitalised(_effect(analysis)), 0.0, (-np.inf, np.inf))
    return Picture("forest", caption, draw, data)


def _method(analysis: MetaAnalysis) -> str:
    effect = (
        "its Cox coefficient for one SD, with Efron's rule for ties"
        if isinstance(analysis.outcome, Survival)
        else f"Hedges' g of {analysis.outcome.subject}, on limma's moderated SD"
    )
    return (
        f"In each study, a gene's effect is {effect}. A gene has none where it is constant or over "
        "20% of its values are missing, and other missing values take its median. The effects are "
        "pooled with Paule and Mandel's random effects and a normal test, and the FDR is Benjamini "
        "and Hochberg's. With few studies τ² is uncertain, and that test can then be liberal. A "
        "gene survives if the whole analysis, repeated without each study in turn, gives it an FDR "
        f"under {FDR:g} and the same direction. Genes chosen here have seen every study, so a "
        "model of them needs other studies for its test."
    )
