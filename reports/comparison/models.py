"""What the models chose: gene pairs, genes and tuned values."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...harness.results.comparison import Comparison
from ...harness.results.models import recurring_genes
from ...harness.stats.choice_metrics import left_out_pair_scores
from ...methods.base import Array
from ..page.blocks import Block, Section, Table, Text, number
from .common import drawn_scenarios, marked, ranked_methods, rows_of

_FIT = ["scenario", "replicate", "method", "train"]
_MOST_GENES = 15
_MOST_RIVALS = 4


def fits(comparison: Comparison) -> pd.DataFrame:
    """A row for each fit, with what it recorded in `details`."""
    results = comparison.results
    table = results.table.assign(details=[p.details for p in results.predictions])
    # An `ma` fit serves one test study, since that decides where its genes come from.
    is_ma = table["method"].map(
        lambda method: comparison.methods[method].record.strategy.selects_elsewhere
    )
    return table[~table.duplicated(_FIT) | is_ma.astype(bool)]


def models_table(comparison: Comparison) -> pd.DataFrame:
    table = fits(comparison)
    genes = [" ".join(map(str, details.get("genes", []))) for details in table["details"]]
    return table[[*_FIT, "test", "uses_test_cohort", "tuned", "fallback"]].assign(genes=genes)


def pair_table(pairs: Any, study_scores: Mapping[str, Any]) -> pd.DataFrame:
    """The paper's Table 1, as numbers."""
    names = pd.DataFrame(pairs, columns=["Lower in cases", "Higher in cases"])
    scores = pd.DataFrame(study_scores)
    return pd.concat([names, scores.mean(axis=1).rename("Mean score"), scores], axis=1)


def with_rounded_scores(table: pd.DataFrame) -> pd.DataFrame:
    return table.map(lambda cell: number(cell, 2) if isinstance(cell, float) else cell)


def _left_out_scores(comparison: Comparison) -> dict[int, Array]:
    """For each row of results with pairs, their mean score in the studies that test its fit."""
    results, scores = comparison.results, dict[int, Array]()
    rows_by_fit = defaultdict(list)
    for row, fit in enumerate(results.table[_FIT].itertuples(index=False)):
        if "study_scores" in (details := results.predictions[row].details):
            rows_by_fit[fit, str(details["pairs"])].append(row)
    for rows in rows_by_fit.values():
        each = [left_out_pair_scores(results.predictions[row]) for row in rows]
        defined = [study for study in each if not np.isnan(study).any()] or each
        scores |= dict.fromkeys(rows, np.asarray(np.mean(defined, axis=0)))
    return scores


def all_pairs(comparison: Comparison) -> pd.DataFrame:
    left_out = _left_out_scores(comparison)
    rows = [
        (*fit, at + 1, *pair, study, scores[at], left_out[row][at])
        for row, *fit, details in fits(comparison)[[*_FIT, "details"]].itertuples()
        for study, scores in details.get("study_scores", {}).items()
        for at, pair in enumerate(details["pairs"])
    ]
    columns = [*_FIT, "rank", "first", "second", "study", "score", "left_out_score"]
    return pd.DataFrame(rows, columns=columns)


def genes_section(comparison: Comparison) -> Section:
    table, blocks = fits(comparison), list[Block]()
    for scenario, suffix in drawn_scenarios(comparison):
        rows = rows_of(table, scenario)
        rows = rows[rows["replicate"] == rows["replicate"].min()]
        by_method = dict(list(rows.groupby("method")))
        ranked = {m: by_method[m] for m in ranked_methods(comparison, scenario) if m in by_method}
        subject = scenario.name + ", first replicate" * (len(scenario.replicates) > 1)
        blocks += _recurrence(comparison, ranked, subject, f"genes{suffix}")
        blocks += _pairs(comparison, ranked, subject, f"pairs{suffix}", scenario.simulated)
    return Section("Genes", blocks)


def _recurrence(
    comparison: Comparison, ranked: Mapping[str, pd.DataFrame], subject: str, name: str
) -> Iterator[Block]:
    """`ranked` has each method's fits, the best method first."""
    counts = {method: recurring_genes(list(rows["details"])) for method, rows in ranked.items()}
    counts = {method: genes for method, genes in counts.items() if len(genes)}
    if not counts:
        return
    (method, *others), winner = counts, next(iter(ranked))
    if method != winner:
        yield Text(f"{subject}: the best method, {winner}, names no genes.", "note")
    genes, rows = counts[method].head(_MOST_GENES), ranked[method]
    shown = pd.DataFrame({"Gene": genes.index})
    if (truth := comparison.results.predictions[rows.index[0]].true_genes) is not None:
        shown["True gene"] = np.where(genes.index.isin(truth), "yes", "no")
    outcome = comparison.outcome
    if (genes["up"] + genes["down"]).any() and len(outcome.call_names) == 2:
        sides = [genes["down"] == 0, genes["up"] == 0]
        shown["High speaks for"] = np.select(sides, outcome.call_names[::-1], "either")
    for each in [method, *others[:_MOST_RIVALS]]:
        models = counts[each]["models"].reindex(genes.index, fill_value=0)
        shown[marked(comparison, each)] = [
            f"{n} of {len(ranked[each])}" if n else "–" for n in models
        ]
    is_weighed = not rows["details"].iloc[0].get("genes")
    which = "give each one of their largest weights" if is_weighed else "chose each"
    caption = (
        f"{subject}: the genes that recur most over the folds of {marked(comparison, method)}, with "
        f"how many of its models {which}{', and the same for other methods' * bool(others)}. Folds "
        "that share training studies agree more than independent ones would."
    )
    data = pd.concat(counts, names=["method"]).reset_index()
    data = data.assign(
        folds=[len(ranked[m]) for m in data["method"]], scenario=rows["scenario"].iloc[0]
    )
    yield Table(name, caption, shown, data)


def _pairs(
    comparison: Comparison,
    ranked: Mapping[str, pd.DataFrame],
    subject: str,
    name: str,
    is_brief: bool,
) -> Iterator[Block]:
    has_pairs = {m: all("study_scores" in d for d in rows["details"]) for m, rows in ranked.items()}
    if (method := next(filter(has_pairs.get, ranked), None)) is None:
        return
    is_by_training_study = comparison.methods[method].record.strategy.needs_one_study_only
    role, column = ("Trained on", "train") if is_by_training_study else ("Left out", "test")
    rows = ranked[method].sort_values(column, kind="stable")
    parts = [
        pair_table(d["pairs"], d["study_scores"]).rename(index=lambda at: at + 1)
        for d in rows["details"]
    ]
    pairs = pd.concat(parts, keys=list(rows[column]), names=[role, "Rank"])
    top = 3 if is_brief else max(3, 20 // len(parts))
    pairs = pairs[[*pairs.columns[:3], *sorted(pairs.columns[3:])]]
    left_out = _left_out_scores(comparison)
    unseen = np.concatenate([left_out[row] for row in rows.index])
    if not np.isnan(unseen).all():  # Folders of format 1 did not keep the votes.
        pairs.insert(3, "In the left-out study", unseen, allow_duplicates=True)
    pairs = pairs.reset_index(allow_duplicates=True)
    caption = (
        f"{subject}: the first pairs of each model of {method}, the best method that uses pairs, "
        "with their score in each training study. A score is how much more often the first gene "
        "lies below the second in cases than in controls. tables/all-pairs.csv has every pair."
    )
    shown = with_rounded_scores(pairs[pairs.iloc[:, 1] <= top])
    pairs.insert(pairs.shape[1], "method", method, allow_duplicates=True)
    pairs.insert(pairs.shape[1], "scenario", rows["scenario"].iloc[0], allow_duplicates=True)
    yield Table(name, caption, shown, pairs, n_keys=2)
