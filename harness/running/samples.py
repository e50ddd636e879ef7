"""Training studies as one table, over the genes that can be trained on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...methods.base import Array
from ...methods.missing import fill_training_gaps, usable_genes
from ...methods.ranking import at_ranks
from ...methods.transforms.selection import informative_genes
from ..core.study import Study
from ..errors import UserError, a_few


class Samples(NamedTuple):
    """Several studies as one table."""

    X: Array
    y: Array
    study: Array
    patient: Array | None


def stack(studies: Sequence[Study], genes: Array, reference: Array | None = None) -> Samples:
    """A new table of some genes, with its gaps filled.

    With a `reference`, each value is replaced by the reference's value at its rank in its sample.
    """
    ends = np.cumsum([len(study) for study in studies])
    X = np.empty((ends[-1], len(genes)))
    for study, rows in zip(studies, np.split(X, ends[:-1]), strict=True):
        if reference is not None:
            at_ranks(reference, study.doubled_ranks(genes), rows)
        elif study.has_gaps:
            rows[:] = fill_training_gaps(study.X.take(genes, axis=1))
        else:
            study.X.take(genes, axis=1, out=rows, mode="clip")  # Any other mode copies `rows`.
    return _with_labels(X, studies)


def stack_ranks(studies: Sequence[Study], genes: Array) -> Samples:
    """The same table as doubled ranks, which the studies may know already."""
    return _with_labels(np.vstack([study.doubled_ranks(genes) for study in studies]), studies)


def _with_labels(X: Array, studies: Sequence[Study]) -> Samples:
    sizes, patient = [len(study) for study in studies], None
    if any(study.patients is not None for study in studies):
        numbers = [s.patient_numbers for s in studies]
        # A patient's number counts only within the study.
        patient = np.concatenate(numbers) + np.repeat(np.cumsum([0, *sizes[:-1]]), sizes)
    names = np.repeat([study.name for study in studies], sizes)
    return Samples(X, np.concatenate([study.y for study in studies]), names, patient)


def trainable_genes(studies: Sequence[Study], gene_filter: int) -> Array:
    """The columns that are measured well enough in all these studies, and that pass the filter."""
    usable = [usable_genes(study.X) for study in studies if study.has_gaps]
    genes = np.flatnonzero(np.all([np.ones(len(studies[0].genes), bool), *usable], axis=0))
    if len(genes) < 2:
        raise UserError(
            f"Fewer than two genes have values for 80% of each of {a_few(s.name for s in studies)}."
        )
    if gene_filter and gene_filter < len(genes):
        filled = [fill_training_gaps(study.X[:, genes]) for study in studies]
        genes = genes[informative_genes(filled, gene_filter)]
    return genes


def gene_names(studies: Sequence[Study]) -> Array:
    return np.array(studies[0].genes, object)
