"""Moving a signature's cut-off and probabilities to a new site."""

from collections.abc import Mapping

import numpy as np
from msgspec import structs

from ..core.calibration import Calibration
from ..core.outcome import Survival
from ..core.predictions import Predictions
from ..core.study import Study
from ..errors import UserError
from .measures import measures_for
from .performance import Performance
from .record import Recalibration, SignatureRecord, Verdict
from .seen_samples import Fingerprints
from .spread import AnySpread
from .verdict import reference_needed, stated

# With two classes, the single rates and the Brier score were those of the old cut-off and slope.
_STILL_DUE = ("auc", "youden")
_FEW_PATIENTS = 15  # whose median is a third of their SD from the site's


def ready_to_move(signature: SignatureRecord) -> SignatureRecord:
    """The signature with the cut-off that `fit` gave. One that cannot be moved is refused."""
    _spread(signature)
    if not signature.recalibrations:
        return signature
    unmoved = signature.with_scores_lowered(np.negative(signature.recalibrations[-1].shift))
    return structs.replace(unmoved, recalibrations=[])


def _spread(signature: SignatureRecord) -> AnySpread:
    if signature.spread is None:
        raise UserError(
            "This signature does not record how its training studies differed: it is of an earlier "
            "version, or had too few samples to hold any out. Make it again with `crossstudy fit`."
        )
    return signature.spread


def recalibrate(
    signature: SignatureRecord,
    study: Study,
    sha256: Mapping[str, str] | None = None,
    command: str = "",
) -> SignatureRecord:
    """A new signature for the site of a few samples, all of which can be called.

    It starts from the cut-off that `fit` gave, whatever site the signature was moved to since. A
    cut-off for a wanted rate keeps its distance from even odds.
    """
    unmoved = ready_to_move(signature)
    margin = signature.cutoff.moved_by if signature.cutoff else 0.0
    scores = unmoved.scores_in(study) + margin
    reference = Predictions(study.y, unmoved.outcome.calls(scores), scores, patients=study.patients)
    if swapped := _spread(signature).swapped_classes(reference):
        control, case = (signature.outcome.call_names[code] for code in swapped)
        raise UserError(
            f"In {study.name} the {case!r} samples score lower than the {control!r} ones, unlike "
            "in training. Are their labels swapped? If not, the signature does not work at this "
            "site, and moving its cut-off cannot correct that."
        )
    site = _spread(signature).site_shift(reference)
    is_survival = isinstance(signature.outcome, Survival)
    calibration, promises = signature.calibration, signature.promises
    if site.slope is not None:
        calibration = Calibration(site.slope, site.slope * margin)
        promises = {name: each for name, each in promises.items() if name in _STILL_DUE}
    record = Recalibration(
        study.name,
        {"patients": reference.n_patients()} if is_survival else signature.outcome.counts(study.y),
        site.observed,
        site.shrunk,
        _fingerprints(signature, study),
        dict(sha256 or {}),
        command,
    )
    return structs.replace(
        unmoved.with_scores_lowered(site.shrunk),
        verdict=signature.verdict and _verdict(signature, signature.verdict, reference),
        promises=promises,
        calibration=calibration,
        recalibrations=[*signature.recalibrations, record],
    )


def _verdict(signature: SignatureRecord, fitted: Verdict, reference: Predictions) -> Verdict:
    """Without the rates of the old cut-off."""
    summary = "The new cut-off has not been tested on other samples of its site."
    if (order := signature.outcome.order_metric) in signature.promises:
        title = measures_for(signature.outcome, None, False)[order].title
        summary += (
            " The order of the scores is unchanged, and on held-out training samples had "
            f"{title} {stated(*signature.promises[order])}."
        )
    if isinstance(signature.outcome, Survival) and reference.n_patients() < _FEW_PATIENTS:
        caution = (
            f"The cut-off rests on too few patients. Give {reference_needed(signature.outcome)}."
        )
        return Verdict(summary, fitted.cautions, caution)
    return Verdict(summary, fitted.cautions)


def reference_performance(moved: SignatureRecord, study: Study) -> Performance | None:
    """A recalibrated signature's calls of the samples that moved it, if their labels did."""
    if isinstance(moved.outcome, Survival):
        return None
    scores = moved.scores_in(study)
    p = Predictions(study.y, moved.outcome.calls(scores), scores, patients=study.patients)
    return Performance(moved.outcome, {study.name: p}, is_locked=True)


def _fingerprints(signature: SignatureRecord, study: Study) -> Fingerprints:
    sketches = signature.fingerprints.sketches if signature.fingerprints else []
    measured = [s.genes for s in sketches if not np.isnan(study.with_genes(s.genes).X).all()]
    return Fingerprints.from_studies([study], measured, signature.rule.gene_names)
