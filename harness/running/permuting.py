"""The same studies with their labels shuffled, so that no gene has to do with the outcome."""

import numpy as np

from ...methods.base import Array
from ..core.collection import Collection
from ..core.study import Study
from ..digests import generator_from


def with_permuted_labels(collection: Collection, seed: int, permutation: int) -> Collection:
    """Labels stay within their study. An event keeps its time."""
    return collection.with_each(
        lambda s: s.with_labels(_permuted(s, generator_from(seed, "null", permutation, s.name)))
    )


def _permuted(study: Study, rng: np.random.Generator) -> Array:
    """Patients of one label exchange theirs. One with several, as with a tumour and normal tissue,
    exchanges them among their own samples."""
    patients, y = study.patient_numbers, study.y
    labels = y[np.unique(patients, return_index=True)[1]]
    has_several = np.bincount(patients, y != labels[patients]) > 0
    labels[~has_several] = rng.permutation(labels[~has_several])
    permuted = labels[patients]
    for patient in np.flatnonzero(has_several):
        permuted[patients == patient] = rng.permutation(y[patients == patient])
    return np.asarray(permuted)
