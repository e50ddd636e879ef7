"""Random sets of genes as rivals of a signature (Venet et al., 2011; Waldron et al., 2014)."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from ...methods.base import Array
from ..core.outcome import Outcome
from ..core.records import RandomSets
from ..core.study import Study
from ..stats.effects import gene_effects, outcome_columns, z_scores
from ..stats.survival import c_indices

_BLOCK = 2**21  # sets times genes that are held at once
_evidence: WeakKeyDictionary[Study, Array] = WeakKeyDictionary()  # Every fold asks for it again.


def random_sets(
    train: Sequence[Study], test: Study, outcome: Outcome, size: int, n_sets: int, seed: int
) -> RandomSets | None:
    """Each is the sum of its genes' z-scores in the test study, signed by the training studies.

    They are drawn from the genes that vary in the test study and in some training study. None if
    there is no such gene, or if the test study cannot judge a score.
    """
    signs, Z = _signs(train, test.genes, len(outcome.call_names)), z_scores(test.X)
    is_candidate = signs.any(axis=0) & Z.any(axis=0)
    genes = np.array(test.genes, object)[is_candidate]
    if not (size := min(size, len(genes))):
        return None
    # (classes, samples, genes). Single precision halves the time, and only the order is used.
    signed = (signs[:, None, is_candidate] * Z[:, is_candidate]).astype(np.float32)
    blocks = [signed @ members.T for members in _memberships(genes, size, n_sets, seed)]
    values = _order_metric(test.y, np.concatenate(blocks, axis=2))
    values = np.broadcast_to(values, n_sets)
    return None if np.isnan(values).any() else RandomSets(size, len(genes), values.tolist())


def _signs(train: Sequence[Study], genes: Sequence[str], n_classes: int) -> Array:
    """A row for the case, for risk, or for each of several classes."""
    for study in (study for study in train if study not in _evidence):
        _evidence[study] = len(study) * gene_effects(study.X, outcome_columns(study.y, n_classes))
    total = np.zeros((1 if n_classes == 2 else n_classes, len(genes)))
    for study in train:
        columns = pd.Index(study.genes).get_indexer(genes)
        total += np.where(columns >= 0, _evidence[study][:, columns], 0)
    return np.sign(total)


def _memberships(genes: Array, size: int, n_sets: int, seed: int) -> Iterator[Array]:
    """Blocks of (sets, genes), with 1 for a member. If the size is all genes, there is one set.

    Each set puts every name in a random order of its own, and takes the first of those at hand. So
    it is one signature in all the folds, as a published one is, whichever genes a study has.
    """
    if size == len(genes):
        yield np.ones((1, size), np.float32)
        return
    names = pd.util.hash_array(genes)
    multipliers = np.random.default_rng(seed).integers(2**64, size=n_sets, dtype=np.uint64) | 1
    for block in np.array_split(multipliers, min(n_sets, 1 + n_sets * len(genes) // _BLOCK)):
        places = np.multiply.outer(block, names)  # modulo 2⁶⁴
        yield (places < np.partition(places, size, axis=1)[:, [size]]).astype(np.float32)


def _order_metric(y: Array, scores: Array) -> Array:
    """The AUC or the C index of each set, from scores of shape (classes, samples, sets)."""
    if y.dtype.names:
        return c_indices(y["event"], y["time"], scores[0])
    if not np.ptp(y):
        return np.array(np.nan)
    areas = []
    for label in [1] if len(scores) == 1 else np.unique(y):
        ranks = rankdata(scores[label if len(scores) > 1 else 0].astype(float), axis=0)
        n_cases = np.sum(y == label)
        areas.append((ranks[y == label].mean(axis=0) - (n_cases + 1) / 2) / (len(y) - n_cases))
    return np.asarray(np.mean(areas, axis=0))
