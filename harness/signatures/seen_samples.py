"""Recognising a sample that shaped a signature, from a record with no id, label or value of it.

The record is part of the file format, so nothing here may change what it computes.
"""

import hashlib
import re
from collections.abc import Iterable, Sequence
from typing import Annotated, Self

import numpy as np
import pandas as pd
from msgspec import Meta, Struct

from ...methods.base import Array
from ...methods.missing import fill_test_gaps, fill_training_gaps
from ...methods.ranking import doubled_ranks
from ..core.study import Study

MOST_MARKERS = 256
_BITS = 256
_FARTHEST = 20  # bits that may differ in one sample: a correlation of about 0.97
_LEAST_DIFFERENCES = 14  # ranks that set a sample apart; a stranger could share fewer by chance
_LEAST_MEASURED = 0.8
_KEY_GENES, _LEAST_UNIQUE, _LEAST_COHORT = 8, 4, 8
_BLOCK = 1000  # samples whose distances are held at once


class StudySketches(Struct, frozen=True):
    centre: list[Annotated[int, Meta(ge=0, le=2 * MOST_MARKERS)]]  # mean ranks, doubled
    # For each sample: its bits, and under how many must differ for a sample to be the same.
    samples: dict[Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")], Annotated[int, Meta(le=_BITS)]]


class Sketches(Struct, frozen=True):
    """Each sample as 256 signs of random sums of its ranks, less its study's (Charikar 2002).

    Ranks survive any increasing scale, and rounding or a few gaps flip only a few of the signs.
    """

    genes: Annotated[list[str], Meta(min_length=1, max_length=MOST_MARKERS)]
    studies: list[StudySketches]

    def __post_init__(self) -> None:
        if any(len(study.centre) != len(self.genes) for study in self.studies):
            raise ValueError("a sketch needs a centre for each gene")

    def recognises(self, X: Array) -> Array:
        is_known, rows = np.zeros(len(X), bool), np.flatnonzero(_is_measured(X))
        for study in (study for study in self.studies if study.samples and len(rows)):
            packed = np.frombuffer(bytes.fromhex("".join(study.samples)), np.uint8)
            stored, centre = np.unpackbits(packed).reshape(-1, _BITS), np.array(study.centre)
            bits = _bits(_filled_ranks(X[rows], centre) - centre, self.genes)
            for block in _blocks(len(rows)):
                is_near = _distances(bits[block], stored) < list(study.samples.values())
                is_known[rows[block]] |= is_near.any(axis=1)
        return is_known


class Fingerprints(Struct, frozen=True):
    """Sketches for files with many genes, and digests for those with only a short signature's."""

    sketches: list[Sketches]  # the one over most genes comes first
    key_genes: Annotated[list[str], Meta(min_length=1)]
    digests: list[str]

    @classmethod
    def from_studies(
        cls, studies: Sequence[Study], gene_sets: Iterable[Sequence[str]], own: Sequence[str]
    ) -> Self:
        """`own` are the signature's genes, which every file that it is applied to has."""
        sketches = [
            Sketches(list(genes), [_sketch(study.with_genes(genes)) for study in studies])
            for genes in gene_sets
            if len(genes) >= _LEAST_DIFFERENCES
        ]
        keys = list(own[:_KEY_GENES])
        tables = [study.with_genes(keys) for study in studies]
        digests = [_cohort_digest(study.X) for study in tables if _is_telling(study.X)]
        for study in tables:
            # Coarse values, such as zeros, are shared by strangers.
            n_unique = pd.DataFrame(study.X).apply(lambda c: ~c.duplicated(False) & c.notna())
            digests += map(_values_digest, study.X[n_unique.sum(axis=1) >= _LEAST_UNIQUE])
            digests += filter(None, map(_accession_digest, study.samples))
        return cls(sketches, keys, sorted(set(digests)))

    @property
    def genes(self) -> list[str]:
        return [*self.key_genes, *(gene for each in self.sketches for gene in each.genes)]

    def _sketches_for(self, study: Study) -> Sketches | None:
        for each in (each for each in self.sketches if any(s.samples for s in each.studies)):
            if _is_measured(study.with_genes(each.genes).X).mean() > 0.5:
                return each
        return None

    def sees_through_scales(self, study: Study) -> bool:
        """Whether the study has genes enough for a single, rescaled sample to be recognised."""
        return self._sketches_for(study) is not None

    def recognises(self, study: Study) -> Array:
        """Which samples are among those recorded. The study has all of `genes`, if only as NaN."""
        digests, keys = set(self.digests), study.with_genes(self.key_genes).X
        is_known = np.array(
            [
                not digests.isdisjoint([_values_digest(values), _accession_digest(name)])
                for values, name in zip(keys, study.samples, strict=True)
            ]
        )
        if sketches := self._sketches_for(study):
            is_known |= sketches.recognises(study.with_genes(sketches.genes).X)
        return np.asarray(is_known | (_cohort_digest(keys) in digests))


def marker_genes(studies: Sequence[Study], columns: Array) -> list[str]:
    """Genes from all over the more variable half of these columns."""
    variances = (fill_training_gaps(study.X[:200, columns]).var(axis=0) for study in studies)
    variability = np.sum([pd.Series(each).rank() for each in variances], axis=0)
    order = columns[np.argsort(-variability, kind="stable")][: max(len(columns) // 2, MOST_MARKERS)]
    chosen = order[np.linspace(0, len(order) - 1, min(len(order), MOST_MARKERS)).astype(int)]
    return [studies[0].genes[column] for column in np.unique(chosen)]


def _sketch(study: Study) -> StudySketches:
    centre = np.rint(_doubled_ranks(fill_training_gaps(study.X)).mean(axis=0)).astype(int)
    rows = np.flatnonzero(_is_measured(study.X))
    if len(rows) == 0:
        return StudySketches(centre.tolist(), {})
    ranks, samples = _filled_ranks(study.X[rows], centre), {}
    bits = _bits(ranks - centre, study.genes)
    patients = rows if study.patients is None else study.patients[rows]
    for block in _blocks(len(rows)):
        distances = _distances(bits[block], bits)
        distances[patients[block, None] == patients] = _BITS
        for row, stranger, distance in zip(
            block, distances.argmin(axis=1), distances.min(axis=1), strict=True
        ):
            # A sample's twin lies far nearer to it than the nearest stranger does.
            differences = int(np.count_nonzero(ranks[row] != ranks[stranger]))
            if min(differences, len(set(ranks[row]))) >= _LEAST_DIFFERENCES:
                samples[np.packbits(bits[row]).tobytes().hex()] = min(int(distance) // 4, _FARTHEST)
    return StudySketches(centre.tolist(), dict(sorted(samples.items())))


def _is_measured(X: Array) -> Array:
    return np.asarray((~np.isnan(X)).mean(axis=1) >= _LEAST_MEASURED)


def _doubled_ranks(X: Array) -> Array:
    """Whole numbers even where genes tie, so that no processor rounds a sum otherwise."""
    return doubled_ranks(X).astype(float)


def _filled_ranks(X: Array, centre: Array) -> Array:
    return _doubled_ranks(fill_test_gaps(X, (centre / (2 * len(centre) - 2)).clip(0, 1)))


def _bits(departures: Array, genes: Sequence[str]) -> Array:
    hashes = b"".join(hashlib.sha256(gene.encode()).digest() for gene in genes)
    signs = 2.0 * np.unpackbits(np.frombuffer(hashes, np.uint8)).reshape(-1, _BITS) - 1
    return np.asarray(departures @ signs > 0)


def _distances(first: Array, second: Array) -> Array:
    left, right = (2 * bits.astype(np.float32) - 1 for bits in (first, second))
    return np.asarray((_BITS - left @ right.T) / 2)


def _blocks(n_samples: int) -> list[Array]:
    return np.array_split(np.arange(n_samples), n_samples // _BLOCK + 1)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _values_digest(values: Array) -> str:
    return _digest(" ".join(f"{value:.6g}" for value in values))


def _accession_digest(sample: str) -> str:
    """GEO's ids name one sample everywhere, which ids such as S1 do not."""
    accession = re.match(r"GSM\d{3,}", sample.upper())
    return _digest(accession[0]) if accession else ""


def _is_telling(X: Array) -> bool:
    return bool((pd.DataFrame(X).nunique() >= _LEAST_COHORT).sum() >= 2)


def _cohort_digest(X: Array) -> str:
    """Of each gene's order among the samples, whatever their names, order and common scale."""
    places = pd.DataFrame(X).rank(method="min").fillna(0).astype(int)
    return _digest(str(sorted(places.to_numpy().tolist())))
