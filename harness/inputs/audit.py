"""Are these cohorts fit to combine?"""

import re
from collections.abc import Iterator

import numpy as np
from scipy.stats import rankdata

from ...methods.base import Array
from ...methods.limma import moderated_t
from ...methods.missing import fill_training_gaps, usable_genes
from ..analysis.metrics import auc
from ..core.outcome import TwoClasses
from ..core.predictions import Predictions
from ..core.records import Audit, StudyFacts
from ..core.study import Collection, Study, repeated
from ..errors import a_few, counted
from .similarity import similarity

_PROFILE_GENES = 2000
_TWIN_CORRELATION = 0.98
_LEAST_AUC = 0.6
_SCORE_GENES = 50


def audit(collection: Collection, has_classes: bool = True) -> Audit:
    """Each study's facts, and flags in plain words."""
    ranks = _ranks_of_variable_genes(collection)
    flags = [flag for study in collection.studies for flag in _study_flags(study, collection)]
    flags += _repeated_samples(collection, ranks)
    if has_classes:
        flags += [*_tiny_classes(collection), *_outliers(collection, ranks)]
    studies = [_facts(study, collection) for study in collection.studies]
    alike = similarity(collection, ranks) if len(studies) > 1 else None
    return Audit(collection.outcome, len(collection.genes), studies, flags, alike)


def _facts(study: Study, collection: Collection) -> StudyFacts:
    preparation = collection.preparation.get(study.name, {})
    notes = list(preparation.get("notes", []))
    if missing := int(np.isnan(study.X).sum()):
        notes.append(
            f"In training, {counted(int((~usable_genes(study.X)).sum()), 'gene')} missing in over "
            "20% of samples are dropped, and other gaps take the gene's median."
        )
    return StudyFacts(
        study=study.name,
        sha256=preparation.get("sha256", {"prepared values": study.digest}),
        samples=len(study),
        counts=collection.outcome.counts(study.y),
        genes=preparation.get("genes", len(study.genes)),
        missing=missing,
        notes=notes,
        quantiles=np.nanpercentile(study.X[:3], [1, 25, 50, 75, 99], axis=1).T.tolist(),
    )


def _tiny_classes(collection: Collection) -> Iterator[str]:
    outcome = collection.outcome
    for study in (study for study in collection.studies if outcome.training_size(study.y) < 2):
        yield f"{study.name} is tested on but not trained on: {outcome.shortfall(study.y, 2)}."


def _study_flags(study: Study, collection: Collection) -> Iterator[str]:
    if is_centred(study.X):
        yield (
            f"{study.name} looks like log ratios, or centred by gene. The order of two genes in a "
            "sample then means something else than in a study of abundances."
        )
    preparation = collection.preparation.get(study.name, {})
    if len(study) < 0.8 * (in_file := preparation.get("samples_in_file", 0)):
        yield (
            f"{study.name} uses {len(study):,} of the {in_file:,} samples in its file. The others "
            "have another label, no label under their id, or no values; `inspect` lists them."
        )
    without, common = preparation.get("common_genes_without", 0), preparation.get("common_genes", 0)
    if without > 2 * common:
        yield f"{study.name} cuts the common genes from {without:,} to {common:,}."


def is_centred(X: Array) -> bool:
    """Abundances differ far more between genes than between samples, and are not around zero."""
    if len(X) < 3:
        return False
    X = fill_training_gaps(X[:200])
    around_zero = 0.25 < (X < 0).mean() < 0.75
    return bool(around_zero and X.mean(axis=0).var() < 2 * X.var(axis=0).mean())


def _ranks_of_variable_genes(collection: Collection) -> list[Array]:
    filled = (fill_training_gaps(study.X) for study in collection.studies)
    variability = sum(rankdata(X.var(axis=0)) for X in filled)
    genes = np.argsort(-variability, kind="stable")[:_PROFILE_GENES]
    return [rankdata(fill_training_gaps(s.X[:, genes]), axis=1) for s in collection.studies]


def _twins(profiles: Array, least: float) -> set[tuple[int, int]]:
    """For each row that correlates this well with an earlier one, the two positions."""
    centred = profiles - profiles.mean(axis=1, keepdims=True)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
    unit, found = unit.astype(np.float32), set()
    for start in range(0, len(unit), 1000):
        alike = np.tril(unit[start : start + 1000] @ unit[: start + 1000].T > least, start - 1)
        rows = np.flatnonzero(alike.any(axis=1)).tolist()
        found |= {(int(alike[row].argmax()), start + row) for row in rows}
    return found


def _repeated_samples(collection: Collection, ranks: list[Array]) -> Iterator[str]:
    names = [f"{sample} of {s.name}" for s in collection.studies for sample in s.samples]
    twins: set[tuple[int, int]] = set()
    if ranks[0].shape[1] >= 30:  # with fewer genes, samples look alike by chance
        twins = _twins(np.vstack(ranks), 0.99999)
        # Processed anew, a sample still departs from its study's mean in the same way.
        departures = [(r - r.mean(axis=0)) * (len(r) >= 6) for r in ranks]
        twins |= _twins(np.vstack(departures), _TWIN_CORRELATION)
    if twins:
        pairs = "; ".join(f"{names[a]} and {names[b]}" for a, b in sorted(twins)[:10])
        yield (
            f"Samples that seem to appear twice ({len(twins):,}): {pairs}. A sample in both "
            "training and test studies makes every method look better than it is."
        )
    accessions = (s for study in collection.studies for s in study.samples)
    if shared := repeated(s for s in accessions if re.fullmatch(r"GSM\d+", s)):
        yield f"GEO samples {a_few(shared)} appear in more than one study."


def _outliers(collection: Collection, ranks: list[Array]) -> Iterator[str]:
    if not isinstance(outcome := collection.outcome, TwoClasses):
        return
    studies = zip(collection.studies, ranks, strict=True)
    usable = [(s, r) for s, r in studies if outcome.training_size(s.y) > 1]
    linked = set()
    for source, source_ranks in usable:
        t = moderated_t(source_ranks, source.y == 1).t
        genes = np.argsort(-np.abs(t), kind="stable")[:_SCORE_GENES]
        for target, target_ranks in usable:
            scores = target_ranks[:, genes] @ np.sign(t[genes])
            if target is not source and auc(Predictions(target.y, target.y, scores)) >= _LEAST_AUC:
                linked |= {source.name, target.name}
    for study, _ in usable if len(usable) > 1 else []:
        if study.name not in linked:
            yield (
                f"{study.name} predicts no other study and is predicted by none (AUC under "
                f"{_LEAST_AUC} for a {_SCORE_GENES}-gene score). Check its labels and its tissue."
            )
