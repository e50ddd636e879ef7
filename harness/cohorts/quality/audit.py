"""Are these cohorts fit to combine?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from msgspec.structs import replace
from scipy.stats import rankdata

from ....methods.base import Array
from ....methods.missing import fill_training_gaps, usable_genes
from ...core.collection import Collection
from ...core.outcome import SeveralClasses, Survival
from ...core.records import Audit, Flag, StudyFacts
from ...core.study import Study
from ...errors import counted
from ..clinical.variables import remarks_on
from ..scale import is_centred
from .giveaways import lone_predictors
from .reversed_labels import disagreements
from .study_map import similarity

_VARIABLE_GENES = 2000
_WIDE_SHARES = 0.6  # a difference between two studies in the share of a class


def audit(collection: Collection, has_classes: bool = True) -> Audit:
    """Each study's facts, and flags in plain words."""
    ranks = _ranks_of_variable_genes(collection)
    flags = [flag for study in collection.studies for flag in _study_flags(study, collection)]
    flags += [Flag("twins", note) for note in collection.twin_notes]
    if has_classes:
        flags += [
            *_tiny_classes(collection),
            *_uneven_classes(collection),
            *_lone_classes(collection),
            *lone_predictors(collection),
        ]
        # A study whose values may be reversed would be blamed for its labels.
        if not any(flag.kind == "doubt" for flag in flags):
            flags += disagreements(collection, ranks)
    if any(facts.has_listed_genes for facts in collection.preparation.values()):
        flags.append(Flag("listed genes", "The candidate genes come from a list."))
    studies = [_facts(study, collection) for study in collection.studies]
    alike = similarity(collection, list(ranks.values())) if len(studies) > 1 else None
    for study in collection.test_only:
        own = audit(collection.around(study.name), has_classes)
        flags += [flag for flag in own.flags if flag.study == study.name]
        role = (
            f"It is only tested, by models trained on the {len(study.genes):,} of the common genes "
            "that it has."
        )
        facts = _facts(study, collection)
        studies.append(replace(facts, notes=[*facts.notes, role]))
    flags += [Flag("variables", remark) for remark in remarks_on(collection)]
    return Audit(collection.outcome, len(collection.genes), studies, flags, alike)


def _facts(study: Study, collection: Collection) -> StudyFacts:
    preparation = collection.preparation[study.name]
    notes = list(preparation.notes)
    if missing := int(np.isnan(study.X).sum()):
        notes.append("In training, a missing value takes its gene's median.")
        if n_dropped := int((~usable_genes(study.X)).sum()):
            notes.append(f"Training drops {counted(n_dropped, 'gene')} missing in over 20% of it.")
    return StudyFacts(
        study=study.name,
        sha256=dict(preparation.sha256) or {"prepared values": study.digest},
        samples=len(study),
        counts=collection.outcome.counts(study.y),
        genes=preparation.genes_in_file or len(study.genes),
        missing=missing,
        notes=notes,
        quantiles=np.nanpercentile(study.X[:3], [1, 25, 50, 75, 99], axis=1).T.tolist(),
        decisions=list(preparation.decisions),
    )


def _tiny_classes(collection: Collection) -> Iterator[Flag]:
    outcome = collection.outcome
    for study in (study for study in collection.studies if outcome.training_size(study.y) < 2):
        text = f"{study.name} is tested on but not trained on: {outcome.shortfall(study.y, 2)}."
        yield Flag("too small", text, study.name)


def _uneven_classes(collection: Collection) -> Iterator[Flag]:
    outcome = collection.outcome
    if isinstance(outcome, Survival):
        return
    counts = {
        s.name: np.bincount(s.y, minlength=len(outcome.call_names)) for s in collection.studies
    }
    shares = pd.DataFrame(counts, outcome.call_names).T
    shares = shares.div(shares.sum(axis=1), axis=0).iloc[:, ::-1].round(9)
    name = (shares.max() - shares.min()).round(9).idxmax()
    if np.ptp(share := shares[name].to_numpy()) > _WIDE_SHARES:
        low, high = shares.index[share.argmin()], shares.index[share.argmax()]
        yield Flag(
            "class shares",
            f"Class and study go together: {name!r} is {share.min():.0%} of {low} and "
            f"{share.max():.0%} of {high}.",
        )


def _lone_classes(collection: Collection) -> Iterator[Flag]:
    if not isinstance(collection.outcome, SeveralClasses) or len(collection.studies) < 2:
        return
    for code, name in enumerate(collection.outcome.classes):
        if len(having := [study.name for study in collection.studies if code in study.y]) == 1:
            text = f"Only {having[0]} has {name!r}, so no model that is tested there can call it."
            yield Flag("class shares", text)


def _study_flags(study: Study, collection: Collection) -> Iterator[Flag]:
    name, preparation = study.name, collection.preparation[study.name]
    yield from (Flag("doubt", str(each), name) for each in preparation.decisions if each.doubt)
    yield from (Flag("clinical", caution, name) for caution in preparation.cautions)
    if is_centred(study.X):
        yield Flag("centred", f"{name} looks like log ratios, or centred by gene.", name)
    if len(study) + preparation.n_elsewhere < 0.8 * (in_file := preparation.samples_in_file):
        text = f"{name} uses {len(study):,} of the {in_file:,} samples in its file."
        yield Flag("unused samples", text, name)
    without, common = preparation.common_genes_without, preparation.common_genes
    if without > 2 * common:
        text = (
            f"{name} cuts the common genes from {without:,} to {common:,}. With "
            f"'data.test_only=[{name}]' `run` still tests it, and the others keep theirs."
        )
        yield Flag("few genes", text, name)


def _ranks_of_variable_genes(collection: Collection) -> dict[str, Array]:
    filled = (fill_training_gaps(study.X) for study in collection.studies)
    variability = sum(rankdata(X.var(axis=0)) for X in filled)
    genes = np.argsort(-variability, kind="stable")[:_VARIABLE_GENES]
    return {s.name: rankdata(fill_training_gaps(s.X[:, genes]), axis=1) for s in collection.studies}
