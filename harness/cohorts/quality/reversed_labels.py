"""Does each study's class difference run the way that the other studies' does?"""

from collections.abc import Iterator, Mapping

import numpy as np

from ....methods.base import Array
from ....methods.contests import meeting_places
from ....methods.transforms.limma import moderated_t
from ...core.collection import Collection
from ...core.outcome import Survival
from ...core.predictions import Predictions
from ...core.records import Flag
from ...metrics import auc

_SCORE_GENES = 50
_LEAST_AUC = 0.6
# A study is reversed if its AUC is this low, and this many standard errors below one half.
_REVERSED_AUC, _REVERSED_Z = 0.3, 2.33


def disagreements(collection: Collection, ranks: Mapping[str, Array]) -> Iterator[Flag]:
    """Flags for the studies that the others predict backwards, or not at all."""
    if isinstance(collection.outcome, Survival):
        return  # a real prognostic score is too weak to judge a study by
    sizes = {study.name: np.bincount(study.y) for study in collection.studies}
    if sum((counts > 1).sum() > 1 for counts in sizes.values()) < 2:
        return
    classes = collection.outcome.call_names
    for (control, case), names in meeting_places(sizes, 2).items():
        studies = {}
        for name in names:
            y = collection[name].y
            rows = np.isin(y, (control, case))
            studies[name] = ranks[name][rows], y[rows] == case
        if len(studies) > 1:
            yield from _flags(studies, f"{classes[case]!r} from {classes[control]!r}")


def _flags(studies: Mapping[str, tuple[Array, Array]], task: str) -> Iterator[Flag]:
    t = {name: moderated_t(*study).t for name, study in studies.items()}

    def left_out_aucs() -> dict[str, float]:
        total = sum(t.values())
        return {name: _auc(*study, total - t[name]) for name, study in studies.items()}

    # A reversed study spoils the score that judges the others. So flip the worst one's direction
    # before judging the rest.
    aucs, turned = left_out_aucs(), []
    while suspects := [
        name for name in aucs if name not in turned and _is_reversed(aucs[name], studies[name][1])
    ]:
        turned.append(min(suspects, key=lambda name: aucs[name]))
        t[turned[-1]] *= -1
        aucs = left_out_aucs()
    score = f"A {min(_SCORE_GENES, len(next(iter(t.values()))))}-gene score from the other studies"
    for name in turned:
        whose = "its labels" if 2 * len(turned) < len(studies) else "its labels, or the others',"
        text = (
            f"{name}'s direction is reversed. {score} tells {task} backwards there (AUC "
            f"{aucs[name]:.2f}). Check whether {whose} are swapped, or its values are ΔΔCt "
            "(`scale: ct`)."
        )
        yield Flag("reversed", text, name)
    if failing := [name for name in aucs if name not in turned and aucs[name] < _LEAST_AUC]:
        shown = ", ".join(f"{name} (AUC {aucs[name]:.2f})" for name in failing)
        advice = " Check the labels and the tissue there." * (2 * len(failing) <= len(studies))
        yield Flag("unpredicted", f"{score} does not tell {task} in {shown}.{advice}")


def _auc(ranks: Array, is_case: Array, evidence: Array) -> float:
    genes = np.argsort(-np.abs(evidence), kind="stable")[:_SCORE_GENES]
    y = is_case.astype(int)
    return float(auc(Predictions(y, y, ranks[:, genes] @ np.sign(evidence[genes]))))


def _is_reversed(area: float, is_case: Array) -> bool:
    null_se = np.sqrt((len(is_case) + 1) / (12 * is_case.sum() * (~is_case).sum()))
    return bool(area < min(_REVERSED_AUC, 0.5 - _REVERSED_Z * null_se))
