"""The page that comes with a signature."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..harness.analysis.comparisons import GUESSING, differences
from ..harness.analysis.evidence import compare_in_studies
from ..harness.analysis.intervals import two_class_intervals
from ..harness.analysis.metrics import auc, youden
from ..harness.core.predictions import Predictions
from ..harness.core.records import Audit
from ..harness.core.study import Collection, Study
from ..harness.files import as_yaml
from ..harness.signatures.signature import Signature
from ..methods.rules import LinearRule, PairRule
from . import charts
from .page import Block, Folded, Picture, Section, Table, Text, number, render, with_interval
from .sections.cohorts import audit_blocks
from .sections.models import pair_table, with_rounded_scores

_PAIRS_DRAWN = 3
_GENES_LISTED = 30


def performance_table(tested: dict[str, Predictions], is_cross_study: bool) -> pd.DataFrame:
    rows = []
    for study, predictions in tested.items():
        found = two_class_intervals(predictions)
        shown = {name.capitalize(): with_interval(*found[name], digits=2) for name in found}
        size, area = len(predictions.labels), number(auc(predictions), 2)
        rows.append({"Tested on": study, "Samples": str(size), **shown, "AUC": area})
    evidence = compare_in_studies({name: {"": [p]} for name, p in tested.items()}, youden)
    if is_cross_study and len(evidence.values) > 1:
        mean = np.clip(next(differences(evidence, [""], GUESSING, youden))[1:4], -1, 1)
        rows.append({"Tested on": "Mean", "Youden": with_interval(*mean, digits=2)})
    return pd.DataFrame(rows).fillna("")


def performance_caption(training: Sequence[Study]) -> str:
    if len(training) > 1:
        return "Each study was called by the same method trained without it (95% intervals)."
    return (
        f"{training[0].name}, the one training study, was cross-validated (95% intervals). That "
        "says nothing of other studies, where results are usually worse."
    )


def signature_page(
    signature: Signature,
    collection: Collection,
    audit: Audit,
    performance: Table,
    stability: pd.DataFrame | None,
) -> str:
    rule, provenance = signature.rule, signature.provenance
    control, case = signature.outcome.call_names
    if isinstance(rule, PairRule):
        what = f"{len(rule.pairs)} gene pairs vote"
        blocks = _pair_blocks(rule, collection, stability)
    else:
        what, blocks = (
            f"A linear score of the ranks of {len(rule.gene_names):,} genes decides",
            [_weights(rule)],
        )
    answer = (
        f"{what} between {case!r} and {control!r}. It was fitted by "
        f"{provenance['method']} on {', '.join(study['study'] for study in provenance['studies'])}."
    )
    sections = [
        Section("", [Text(answer, "answer")]),
        Section("Performance", [performance] if len(performance.shown) else []),
        Section("The signature", blocks),
        Section("Cohorts", audit_blocks("Training data", audit)),
        Section("What was run", [Folded("Provenance", as_yaml(provenance), is_open=True)]),
    ]
    return render(f"Signature: {case} against {control}", sections)


def _weights(rule: LinearRule) -> Table:
    top = np.argsort(-np.abs(rule.weights), kind="stable")[:_GENES_LISTED]
    weights = [number(weight, 5) for weight in rule.weights[top]]
    shown = pd.DataFrame({"Gene": np.array(rule.gene_names)[top], "Weight": weights})
    return Table("weights", "The largest weights. A positive one speaks for the case.", shown)


def _pair_blocks(
    rule: PairRule, collection: Collection, stability: pd.DataFrame | None
) -> list[Block]:
    names = np.array(rule.gene_names, object).reshape(-1, 2)
    table = pair_table(names, rule.study_scores)
    caption = (
        "A pair's score is how much more often its first gene lies below its second in cases than "
        "in controls."
    )
    blocks: list[Block] = []
    if stability is not None:
        own = stability[stability["study"] == ""]["stability"]
        table.insert(3, "Stability", own.to_numpy(), allow_duplicates=True)
        caption += " Stability is the share of bootstraps that chose the pair again."
        robustness = stability.groupby("study")["stability"].agg(["size", "mean"]).reset_index()
        robustness["study"] = [
            f"kTSP on {s}" if s else "This signature" for s in robustness["study"]
        ]
        robustness.columns = pd.Index(["Model", "Pairs", "Robustness"])
        about = "The share of a model's pairs that a bootstrap finds again, on average."
        blocks.append(Table("robustness", about, with_rounded_scores(robustness)))
    about = "The best pairs in each study, controls first. A good pair swaps order at the line."
    draw = partial(_pair_profiles, names[:_PAIRS_DRAWN], collection)
    return [
        Table("pairs", caption, with_rounded_scores(table)),
        Picture("pairs", about, draw),
        *blocks,
    ]


def _pair_profiles(pairs: Any, collection: Collection) -> Figure:
    """The paper's Figure 1."""
    studies = collection.studies[:8]
    figure = Figure(figsize=(min(charts.WIDTH, 2 + 3.5 * len(studies)), 0.5 + 1.8 * len(pairs)))
    grid = figure.subplots(len(pairs), len(studies), squeeze=False)
    for row, pair in zip(grid, pairs, strict=True):
        for panel, study in zip(row, studies, strict=True):
            values = study.with_genes(pair).X[np.argsort(study.y, kind="stable")]
            size = 3 if len(study) < 100 else 1.5
            panel.plot(values[:, 0], "o", color=charts.ORANGE, markersize=size)
            panel.plot(values[:, 1], "^", color=charts.BLUE, markersize=size)
            n_controls = len(study) - study.y.sum()
            panel.axvline(n_controls - 0.5, color="#555555", linewidth=0.8)
            panel.set_xticks(
                [(n_controls - 1) / 2, len(study) - study.y.sum() / 2], ["control", "case"]
            )
            panel.tick_params(bottom=False)
        row[0].set_ylabel("Value")
        row[-1].legend(
            row[-1].lines[:2], map(charts.short, pair), loc="center left", bbox_to_anchor=(1, 0.5)
        )
    for panel, study in zip(grid[0], studies, strict=True):
        panel.set_title(charts.short(study.name, 20))
    return figure
