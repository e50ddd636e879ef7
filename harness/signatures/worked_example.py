"""A made-up patient, taken through a signature's rule step by step."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...methods.ranking import onto_reference
from ...methods.rules import ClassRules, LinearRule, PairRule
from .record import SignatureRecord


class Example(NamedTuple):
    """A patient to work through, who is no real sample."""

    values: Mapping[str, float]

    def row(self, genes: list[str]) -> Any:
        return np.array([[self.values[gene] for gene in genes]])


def example_patient(signature: SignatureRecord) -> Example:
    """Random log values, in roughly the genes' usual order. No sample takes part."""
    rule, genes = signature.rule, signature.rule.gene_names
    levels = {
        g: at for o in signature.usual_orders for g, at in zip(o.genes, o.levels, strict=True)
    }
    for part in [each.rule for each in rule.parts] if isinstance(rule, ClassRules) else [rule]:
        if isinstance(part, LinearRule):
            levels |= dict(zip(part.gene_names, part.levels, strict=True))
    usual = 4 + 8 * np.array([levels.get(gene, 0.5) for gene in genes])
    values = np.random.default_rng(0).normal(usual, 0.5).round(3)
    return Example(dict(zip(genes, values.tolist(), strict=True)))


def worked_steps(rule: PairRule | LinearRule, example: Example) -> pd.DataFrame:
    """A row for each pair or gene, whose `Product` is its part in the score."""
    return _votes(rule, example) if isinstance(rule, PairRule) else _ranks(rule, example)


def pair_weights(rule: PairRule) -> pd.DataFrame:
    scores = np.array(list(rule.study_scores.values()))
    pairs = pd.DataFrame([(p.first, p.second) for p in rule.pairs], columns=["First", "Second"])
    return pairs.assign(Weight=np.sign(scores).mean(axis=0), **{"Mean score": scores.mean(axis=0)})


def _votes(rule: PairRule, example: Example) -> pd.DataFrame:
    pairs = pair_weights(rule)
    first, second = example.row(rule.gene_names).reshape(-1, 2).T
    votes = np.sign(second - first)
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
