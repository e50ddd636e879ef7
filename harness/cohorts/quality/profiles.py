"""What a sample is recognised by. No label takes part.

A profile is a row of length one, so that the product of two is their correlation.
"""

import hashlib
import re
from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from ....methods.base import Array
from ....methods.missing import fill_test_gaps, fill_training_gaps
from ....methods.ranking import doubled_ranks
from ...core.study import Study
from ..clinical.ids import id_key

N_MARKERS = 512
LEAST_COHORT = 5  # samples, for a gene's order among them to mean something
_FEW_GENES = 10


def marker_columns(tables: Sequence[Array]) -> Array:
    """The genes on which samples are compared: the most variable, which noise disturbs least."""
    variability = sum(rankdata(fill_training_gaps(X[:200]).var(axis=0)) for X in tables)
    return np.sort(np.argsort(-variability, kind="stable")[:N_MARKERS])


def usual_ranks(X: Array) -> Array:
    """Each gene's mean rank within a sample, doubled. Whole, and so equal on any processor."""
    return np.asarray(np.rint(doubled_ranks(fill_training_gaps(X)).mean(axis=0)), int)


def ranks(X: Array, usual: Array) -> Array:
    """Each sample's order of the genes. Less the `usual` one, it is the profile called its order.

    That needs no other sample, and survives any change of the sample's scale.
    """
    doubled, has_values = np.tile(usual.astype(float), (len(X), 1)), ~np.isnan(X).all(axis=1)
    levels = (usual / (2 * len(usual) - 2)).clip(0, 1)
    if has_values.any():
        doubled[has_values] = doubled_ranks(fill_test_gaps(X[has_values], levels))
    return doubled


def places(X: Array) -> Array:
    """Each sample's place among its study's samples, gene by gene.

    It survives centring or scaling by gene, and largely a second assay.
    """
    filled = fill_training_gaps(X)
    place = doubled_ranks(filled.T).T - (len(X) - 1.0)
    place /= np.maximum(place.std(axis=0), 1e-9)
    # Noise scrambles the places in a gene that hardly varies.
    spread = filled.std(axis=0)
    if (is_varied := np.ptp(filled, axis=0) > 0).any():
        place *= np.minimum(spread / np.quantile(spread[is_varied], 0.75), 1)
    counts = ~np.isnan(X) & is_varied
    if X.shape[1] >= _FEW_GENES:  # Being high in every gene is no mark of a patient.
        place -= (place * counts).sum(axis=1)[:, None] / counts.sum(axis=1).clip(1)[:, None]
    return np.where(counts, place, 0)


def unit_rows(rows: Array) -> Array:
    lengths = np.maximum(np.linalg.norm(rows, axis=1), 1e-9)
    return np.asarray(rows / lengths[:, None], np.float32)


def n_distinct_values(X: Array) -> Array:
    """Of each sample. One with few, such as a sample of zeros, can equal a stranger by chance."""
    return np.asarray(1 + (np.diff(np.sort(X, axis=1)) > 0).sum(axis=1))


def id_numbers(study: Study) -> Array:
    """A number for each sample's id and for its patient's, or -1. Signatures store a part of it."""

    def number(name: str) -> int:
        return int.from_bytes(hashlib.sha256(id_key(name).encode()).digest()[:7])

    patients = [-1] * len(study) if study.patient_ids is None else map(number, study.patient_ids)
    return np.array(list(zip(map(number, study.samples), patients, strict=True)))


def accession(sample: str) -> str | None:
    """GEO's ids name one sample everywhere. Its raw files are called GSM123456_anything.CEL.gz."""
    found = re.match(r"GSM\d{3,}", sample.upper())
    return found[0] if found else None
