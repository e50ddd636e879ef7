"""Recognising a sample that shaped a signature, from a record with no id, label or value of it.

The record is part of the file format, so nothing here may change how it is made. Whether a sample
matches it is for the detector of twins to say.
"""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Annotated, Self

import numpy as np
import pandas as pd
from msgspec import Meta, Struct

from ...methods.base import Array
from ..cohorts.quality import profiles
from ..cohorts.quality.twin_detection import Samples, Views, twins_between
from ..core.study import Study

_PLACE_BYTES = 128
_SAMPLES_PER_TAG = 5  # on average, so that a list of the ids seldom singles out a sketch
_LEAST_GENES = 4
_GENES_FOR_ONE_SAMPLE = 14  # With fewer, a stranger could share a sample's ranks by chance.
_LEAST_MEASURED = 0.25
_KEY_GENES, _LEAST_UNIQUE, _LEAST_COHORT = 8, 4, 8


class Sketch(Struct, frozen=True, array_like=True):
    """A sample's two profiles, each as the signs of random sums of it (Charikar 2002)."""

    order: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
    places: Annotated[str, Meta(pattern=r"^([0-9a-f]{256})?\Z")] = ""
    tag: int = -1  # of its patient's id, or else of its own
    patient: int = -1  # equal in the sketches of one patient


class StudySketches(Struct, frozen=True):
    centre: list[Annotated[int, Meta(ge=0, le=2 * profiles.N_MARKERS)]]  # mean ranks, doubled
    samples: list[Sketch]
    n_tags: Annotated[int, Meta(ge=1)] = 1

    def __post_init__(self) -> None:
        if len({len(sample.places) for sample in self.samples}) > 1:
            raise ValueError("its sketches differ in length")

    @classmethod
    def from_study(cls, study: Study) -> Self:
        centre, places = profiles.usual_ranks(study.X), [""] * len(study)
        orders = _as_hex(_signs(profiles.ranks(study.X, centre) - centre, study.genes))
        if len(study) >= profiles.LEAST_COHORT:
            places = _as_hex(_signs(profiles.places(study.X), study.genes, _PLACE_BYTES))
        patients = study.patient_numbers.tolist()
        n_tags = max(len(set(patients)) // _SAMPLES_PER_TAG, 1)
        tags = _tags(study, n_tags)[:, 0 if study.patient_ids is None else 1].tolist()
        # The sketches' order, and the patients' numbers, must not follow those of the ids.
        rows, numbers = sorted(zip(orders, places, tags, patients, strict=True)), dict[int, int]()
        sketches = [Sketch(*row[:3], numbers.setdefault(row[3], len(numbers))) for row in rows]
        return cls(centre.tolist(), sketches, n_tags)

    def twins_in(self, study: Study) -> Array:
        """The rows of the study's samples that are among these."""
        X, centre, genes = study.X, np.array(self.centre), study.genes
        n_values, tags = profiles.n_distinct_values(X), _tags(study, self.n_tags)
        own_tags = np.array([[sample.tag] for sample in self.samples])
        patients = np.array([n if s.patient < 0 else s.patient for n, s in enumerate(self.samples)])

        def stored(codes: Iterable[str]) -> Samples:
            packed = np.frombuffer(bytes.fromhex("".join(codes)), np.uint8)
            signs = 2.0 * np.unpackbits(packed).reshape(len(own_tags), -1) - 1
            return Samples(
                profiles.unit_rows(signs), np.full(len(signs), len(genes)), own_tags, patients, True
            )

        def sketched(rows: Array, n_bytes: int | None = None) -> Samples:
            signs = 2.0 * _signs(rows, genes, n_bytes) - 1
            return Samples(profiles.unit_rows(signs), n_values, tags, study.patient_numbers, True)

        orders = stored(sample.order for sample in self.samples)
        # Without places of its own, as in version 2, a sample's order is the next best thing.
        has_places = bool(self.samples[0].places)
        known = Views(orders, stored(s.places for s in self.samples) if has_places else orders)
        new = Views(sketched(profiles.ranks(X, centre) - centre), None)
        if len(X) >= profiles.LEAST_COHORT:
            n_bytes = _PLACE_BYTES if has_places else None
            new = new._replace(places=sketched(profiles.places(X), n_bytes))
        return twins_between(known, new, (1 + (study.patient_ids is not None)) / self.n_tags)[:, 1]


class Sketches(Struct, frozen=True):
    """The training studies over one set of genes."""

    genes: Annotated[list[str], Meta(min_length=2, max_length=profiles.N_MARKERS)]
    studies: list[StudySketches]

    def __post_init__(self) -> None:
        if any(len(study.centre) != len(self.genes) for study in self.studies):
            raise ValueError("a sketch needs a centre for each gene")

    def n_measured(self, study: Study) -> int:
        """How many of these genes the study has, or 0 if that is too small a share to be of use."""
        count = int((~np.isnan(study.with_genes(self.genes).X).all(axis=0)).sum())
        return count if count >= max(_LEAST_MEASURED * len(self.genes), _LEAST_GENES) else 0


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
            Sketches(list(genes), [StudySketches.from_study(s.with_genes(genes)) for s in studies])
            for genes in gene_sets
            if len(genes) >= _LEAST_GENES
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

    def sees_through_scales(self, study: Study) -> bool:
        """Whether the study has genes enough for a single, rescaled sample to be recognised."""
        return any(each.n_measured(study) >= _GENES_FOR_ONE_SAMPLE for each in self.sketches)

    def recognises(self, study: Study) -> Array:
        """Which samples are among those recorded. The study has all of `genes`, if only as NaN."""
        digests, keys = set(self.digests), study.with_genes(self.key_genes).X
        is_known = np.array(
            [
                not digests.isdisjoint([_values_digest(values), _accession_digest(name)])
                for values, name in zip(keys, study.samples, strict=True)
            ]
        )
        # The most genes give the surest answer, and fewer could only add false matches.
        if sketches := max(self.sketches, key=lambda each: each.n_measured(study), default=None):
            marked = study.with_genes(sketches.genes)
            for trained_on in sketches.studies if sketches.n_measured(study) else ():
                is_known[trained_on.twins_in(marked) if trained_on.samples else []] = True
        return np.asarray(is_known | (_cohort_digest(keys) in digests))


def _signs(rows: Array, genes: Sequence[str], n_bytes: int | None = None) -> Array:
    """Whether each of many sums of a row is positive. A gene's name gives its sign in each sum."""
    names = [gene.encode() for gene in genes]
    hashes = (
        hashlib.shake_256(name).digest(n_bytes) if n_bytes else hashlib.sha256(name).digest()
        for name in names
    )
    weights = 2.0 * np.unpackbits(np.frombuffer(b"".join(hashes), np.uint8)) - 1
    return np.asarray(rows @ weights.reshape(len(names), -1) > 1e-9)


def _as_hex(signs: Array) -> list[str]:
    return [row.tobytes().hex() for row in np.packbits(signs, axis=1)]


def _tags(study: Study, n_tags: int) -> Array:
    numbers = profiles.id_numbers(study)
    return np.where(numbers < 0, -1, numbers % n_tags)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _values_digest(values: Array) -> str:
    return _digest(" ".join(f"{value:.6g}" for value in values))


def _accession_digest(sample: str) -> str:
    accession = profiles.accession(sample)
    return _digest(accession) if accession else ""


def _is_telling(X: Array) -> bool:
    return bool((pd.DataFrame(X).nunique() >= _LEAST_COHORT).sum() >= 2)


def _cohort_digest(X: Array) -> str:
    """Of each gene's order among the samples, whatever their names, order and common scale."""
    places = pd.DataFrame(X).rank(method="min").fillna(0).astype(int)
    return _digest(str(sorted(places.to_numpy().tolist())))
