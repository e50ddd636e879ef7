"""Signatures of small cohorts, made in this process."""

from functools import cache

import numpy as np
import pandas as pd

from cohort_files import cohort
from crossstudy.harness import Collection, Method, Study, TwoClasses
from crossstudy.harness.cohorts.scale import look_of
from crossstudy.harness.core.decisions import Decision
from crossstudy.harness.signatures.batch import Batch
from crossstudy.harness.signatures.fitting import fit_signature
from crossstudy.harness.signatures.scoring import score_batch
from crossstudy.methods import CrossStudyLDA, GenePanel, MetaKTSP, NormalScores

METHODS = {
    "pairs": Method(MetaKTSP(k=3), "meta"),
    "panel": Method(GenePanel(n_genes=10), "meta"),
    "linear": Method(CrossStudyLDA(), "meta", NormalScores()),
}


def study(seed, size=20, effect=1.5, name=None):
    table, labels = cohort(seed, size, effect=effect)
    return Study(name or "ABCDEFGHIJ"[seed], table.T, labels == "tumor")


def collection(studies):
    return Collection(studies, outcome=TwoClasses("tumor", "normal"))


@cache
def fitted(kind, **options):
    return fit_signature(kind, METHODS[kind], collection([*map(study, range(3))]), 0, **options)


def scored(signature, table, allow_missing=False, scale=None):
    """`table` has genes in rows."""
    values = table.T.reindex(columns=signature.genes_to_read)
    absent = [gene for gene in values if gene not in table.index]
    look = "stated" if scale else look_of(table.T.to_numpy(float), "log")
    decisions = [Decision("scale", scale, "stated", "")] if scale else []
    batch = Batch("new", values, absent, len(table), look, decisions)
    return score_batch(signature, batch, allow_missing)


def as_study(signature, table, labels=None, name="new"):
    y = np.zeros(table.shape[1]) if labels is None else pd.Series(labels) == "tumor"
    return Study(name, table.T.reindex(columns=signature.genes_to_read), y)
