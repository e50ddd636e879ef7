"""What the models chose: gene pairs, genes and tuned values."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...harness.analysis.findings import Findings
from ..page import Block, Section, Table, number
from .common import detailed_scenarios, ranked_methods, rows_of

_FIT = ["scenario", "replicate", "method", "train"]


def fits(findings: Findings) -> pd.DataFrame:
    """A row for each fit, with what it recorded in `details`."""
    results = findings.results
    table = results.table.assign(details=[p.details for p in results.predictions])
    # An `ma` fit serves one test study, since that decides where its genes come from.
    is_ma = table["method"].map(
        lambda method: findings.methods[method].record.strategy.selects_elsewhere
    )
    return table[~table.duplicated(_FIT) | is_ma.astype(bool)]


def models_table(findings: Findings) -> pd.DataFrame:
    table = fits(findings)
    genes = [" ".join(map(str, details.get("genes", []))) for details in table["details"]]
    return table[[*_FIT, "test", "uses_test_cohort", "tuned", "fallback"]].assign(genes=genes)


def pair_table(pairs: Any, study_scores: Mapping[str, Any]) -> pd.DataFrame:
    """The paper's Table 1, as numbers."""
    names = pd.DataFrame(pairs, columns=["Lower in cases", "Higher in cases"])
    scores = pd.DataFrame(study_scores)
    return pd.concat([names, scores.mean(axis=1).rename("Mean score"), scores], axis=1)


def with_rounded_scores(table: pd.DataFrame) -> pd.DataFrame:
    return table.map(lambda cell: number(cell, 2) if isinstance(cell, float) else cell)


def all_pairs(findings: Findings) -> pd.DataFrame:
    rows = [
        (fit.scenario, fit.replicate, fit.method, fit.train, at + 1, *pair, study, scores[at])
        for fit in fits(findings)[[*_FIT, "details"]].itertuples()
        for study, scores in fit.details.get("study_scores", {}).items()
        for at, pair in enumerate(fit.details["pairs"])
    ]
    return pd.DataFrame(rows, columns=[*_FIT, "rank", "first", "second", "study", "score"])


def pairs_section(findings: Findings) -> Section:
    table = fits(findings)
    table = table[np.array(["study_scores" in details for details in table["details"]], bool)]
    blocks: list[Block] = []
    for scenario, suffix in detailed_scenarios(findings):
        rows = rows_of(table, scenario)
        methods = [m for m in ranked_methods(findings, scenario) if m in set(rows["method"])]
        if not methods:
            continue
        method = "meta_ktsp" if "meta_ktsp" in methods else methods[0]
        rows = rows[rows["method"] == method]
        rows = rows[rows["replicate"] == rows["replicate"].min()]
        parts = [
            pair_table(d["pairs"], d["study_scores"]).rename(index=lambda at: at + 1)
            for d in rows["details"]
        ]
        is_by_training_study = scenario.methods[method].record.strategy.needs_one_study_only
        role, keys = (
            ("Trained on", rows["train"]) if is_by_training_study else ("Left out", rows["test"])
        )
        pairs = pd.concat(parts, keys=list(keys), names=[role, "Rank"])
        top = 3 if scenario.simulated else max(3, 40 // len(parts))
        pairs = pairs[[*pairs.columns[:3], *sorted(pairs.columns[3:])]]
        pairs = pairs.reset_index(allow_duplicates=True)
        which = ", first replicate" if len(scenario.replicates) > 1 else ""
        caption = (
            f"{scenario.name}{which}: the first {top} pairs of each {method} model, with their "
            "score in each training study. tables/all-pairs.csv has every pair of every method."
        )
        shown = with_rounded_scores(pairs[pairs.iloc[:, 1] <= top])
        blocks.append(Table(f"pairs{suffix}", caption, shown, pairs))
    return Section("Gene pairs", blocks)
