"""A made-up patient, taken through a signature's rule step by step."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...methods.ranking import onto_reference
from ...methods.rules import LinearRule, PairRule, parts_of
from ..core.clinical_rule import term_values
from .record import SignatureRecord


class Example(NamedTuple):
    """A patient to work through, who is no real sample."""

    values: Mapping[str, float]
    clinical: pd.DataFrame  # one row

    def row(self, genes: list[str]) -> Any:
        return np.array([[self.values[gene] for gene in genes]])


def example_patient(signature: SignatureRecord) -> Example:
    """Random log values, in roughly the genes' usual order. No sample takes part."""
    rule, genes = signature.rule, signature.rule.gene_names
    levels = {
        g: at for o in signature.usual_orders for g, at in zip(o.genes, o.levels, strict=True)
    }
    for part in parts_of(rule):
        if isinstance(part, LinearRule):
            levels |= dict(zip(part.gene_names, part.levels, strict=True))
    usual = 4 + 8 * np.array([levels.get(gene, 0.5) for gene in genes])
    values = np.random.default_rng(0).normal(usual, 0.5).round(3)
    terms = signature.clinical.terms if signature.clinical else []
    clinical = {
        t.column: t.level or float(f"{(3 * t.centre + t.limits[1]) / 4:.2g}") for t in terms
    }
    return Example(dict(zip(genes, values.tolist(), strict=True)), pd.DataFrame(clinical, [0]))


def clinical_terms(signature: SignatureRecord, example: Example | None = None) -> pd.DataFrame:
    """The rows of its regression, and any example's value in each. The intercept comes last."""
    if (rule := signature.clinical) is None:
        return pd.DataFrame()
    classes = signature.outcome.call_names if len(rule.intercepts) > 1 else [""]
    names = [t.column if t.level is None else f"{t.column} is {t.level}" for t in rule.terms]
    names += [f"Genes' score for {name}" if name else "Genes' score" for name in classes]
    terms, table = [*rule.terms, *rule.of_genes], pd.DataFrame({"Term": [*names, "Intercept"]})
    if example is not None:
        scores = signature.rule.scores(example.row(signature.rule.gene_names))
        table["Value"] = [*term_values(rule.terms, example.clinical, scores)[0], 1]
    table["Centre"] = [*(term.centre for term in terms), 0]
    weights = np.array([*(term.weights for term in terms), rule.intercepts]).T
    headings = (f"Weight for {name}" if name else "Weight" for name in classes)
    return table.assign(**dict(zip(headings, weights, strict=True)))


def worked_steps(rule: PairRule | LinearRule, example: Example) -> pd.DataFrame:
    """A row for each pair or gene, whose `Product` is its part in the score."""
    return _votes(rule, example) if isinstance(rule, PairRule) else _ranks(rule, example)


def pair_weight_table(rule: PairRule) -> pd.DataFrame:
    scores = np.array(list(rule.study_scores.values()))
    pairs = pd.DataFrame([(p.first, p.second) for p in rule.pairs], columns=["First", "Second"])
    return pairs.assign(Weight=rule.weights, **{"Mean score": scores.mean(axis=0)})


def _votes(rule: PairRule, example: Example) -> pd.DataFrame:
    pairs = pair_weight_table(rule)
    row = example.row(rule.gene_names)
    (first, second), votes = row[0, rule.columns].T, rule.votes(row)[0].astype(float)
    columns = {"First": pairs["First"], "First value": first}
    columns |= {"Second": pairs["Second"], "Second value": second, "Vote": votes}
    return pd.DataFrame(columns | {"Weight": pairs["Weight"], "Product": votes * pairs["Weight"]})


def _ranks(rule: LinearRule, example: Example) -> pd.DataFrame:
    row = example.row(rule.gene_names)
    ranks, values = (
        onto_reference(row, np.array(reference))[0]
        for reference in (range(1, row.size + 1), rule.reference)
    )
    columns = {"Gene": rule.gene_names, "Value": row[0], "Rank": ranks, "Rank value": values}
    table = pd.DataFrame(columns | {"Weight": rule.weights, "Product": values * rule.weights})
    return table.sort_values("Rank", kind="stable")
