"""A made-up patient, taken through a signature's rule step by step."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...methods.ranking import onto_reference
from ...methods.rules import LinearRule, PairRule
from ..cohorts.scale import is_centred
from ..core.study import Study
from .record import SignatureRecord


class Example(NamedTuple):
    """A patient to work through, who is no real sample."""

    study: str
    group: str  # the samples of that study whose means it has
    values: Mapping[str, float]

    def row(self, genes: list[str]) -> Any:
        return np.array([[self.values[gene] for gene in genes]])


def example_patient(signature: SignatureRecord, studies: Sequence[Study]) -> Example:
    """A mean of many samples, so that the page shows no one's values."""
    outcome, genes = signature.outcome, signature.rule.gene_names
    study = max(studies, key=lambda each: (not is_centred(each.X), len(each)))
    strata = outcome.strata(study.y)
    stratum = max(np.unique(strata), key=lambda each: (min(np.sum(strata == each), 3), each))
    means = pd.DataFrame(study.with_genes(genes).X[strata == stratum], columns=genes).mean()
    means = means.fillna(means.median())
    values = {gene: float(f"{mean:.4g}") for gene, mean in means.items()}
    return Example(study.name, outcome.stratum_names[stratum], values)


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
