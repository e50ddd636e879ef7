"""Whether more is higher in each study of a collection. In qPCR's Ct and ΔCt, more is lower."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from msgspec import structs

from ....methods.missing import fill_training_gaps
from ...core.collection import Collection, Look
from ...core.decisions import Decision, amended, by_key
from ...stats.effects import effects, gene_effects, outcome_columns
from ..scale import is_centred
from .bearings import BEYOND_CHANCE, Patterns

MOST_ASSAYS = 1000  # genes that a qPCR panel may have
# The majority decides which study is reversed. Of two, it is the one whose own values say less.
_TRUST: dict[Look, float] = {
    "stated": 1.5,
    "abundances": 1.2,
    "logs": 1,
    "signed": 0.9,
    "cycles": 0.5,
}
_GENES = 1000  # that are compared
_SHOWN = 2  # agreement that is worth reporting
_SCORE_GENES, _BACKWARDS = 50, -2.6


def with_directions(collection: Collection) -> Collection:
    """Add to each study's decision on the scale what shows its direction, or a doubt about it."""
    facts, preparation = collection.preparation, dict(collection.preparation)
    agreements = _agreements(collection)
    for name, agreement in agreements.items():
        scale = by_key(facts[name].decisions)["scale"]
        if facts[name].look == "stated" or scale.doubt:
            continue
        if doubt := _doubt(collection, name, agreements):
            scale = (
                Decision("scale", scale.value, "known", doubt, _NOT_CYCLES)
                if facts[name].look == "abundances"
                else Decision("scale", "ct", "known", doubt, _QUESTION, [scale.value])
            )
        else:
            evidence = f"{scale.evidence} {_support(facts[name].look, agreement)}"
            is_shown = agreement > _SHOWN or facts[name].look == "abundances"
            scale = structs.replace(scale, evidence=evidence.strip(), is_assumed=not is_shown)
        preparation[name] = replace(facts[name], decisions=amended(facts[name].decisions, scale))
    return Collection(collection.studies, collection.true_genes, collection.outcome, preparation)


_QUESTION = "Are they Ct, ΔCt or ΔΔCt values, which fall as expression rises?"
_NOT_CYCLES = (
    "Its values look like abundances, so check that an id means the same in every study, and that "
    "no other study has Ct values. Is all in order?"
)


def _agreements(collection: Collection) -> dict[str, float]:
    """Each study's with the others, once any that are reversed have been turned over."""
    if len(collection.studies) == 1:
        return dict.fromkeys(collection.names, 0.0)
    columns = slice(None, None, max(1, len(collection.genes) // _GENES))
    patterns = {study.name: Patterns.of(study.X[:, columns]) for study in collection.studies}
    trust = {name: _TRUST[collection.preparation[name].look] for name in patterns}
    weights = dict(trust)
    while True:
        agreements = {}
        for name, own in patterns.items():
            others = [0 if other == name else weight for other, weight in weights.items()]
            agreements[name] = own.agreement(Patterns.pooled([*patterns.values()], others))
        suspects = [n for n in patterns if weights[n] > 0 and _is_against(n, agreements)]
        if not suspects:
            return agreements
        # Of two studies that look alike, the one with lower values was more likely negated.
        name = min(
            suspects,
            key=lambda n: (round(agreements[n] / trust[n], 6), np.nanmean(collection[n].X[:3])),
        )
        weights[name] *= -1


def _is_against(name: str, agreements: Mapping[str, float]) -> bool:
    """Less is enough where the other studies agree with each other, and so show a real pattern."""
    others = [agreement for other, agreement in agreements.items() if other != name]
    is_real = len(others) > 1 and np.median(others) > BEYOND_CHANCE
    return agreements[name] < -(_SHOWN if is_real else BEYOND_CHANCE)


def _doubt(collection: Collection, name: str, agreements: Mapping[str, float]) -> str:
    facts, agreement = collection.preparation[name], agreements[name]
    looks = {each.look for other, each in collection.preparation.items() if other != name}
    is_like_ct = facts.look == "cycles"
    if _is_against(name, agreements):
        also = ", and its values lie where Ct values do" * is_like_ct
        if len(collection.studies) == 2:
            also += ". It is that study or the other which is reversed"
        return f"The genes of {name} rank in the opposite order to the other studies'{also}."
    if agreement > _SHOWN and looks != {"cycles"}:
        return ""
    if is_like_ct and facts.genes_in_file <= MOST_ASSAYS:
        return f"The values of {name} lie where Ct values do, and nothing shows their direction."
    is_apart = facts.look == "signed" and looks - {"signed"} and is_centred(collection[name].X)
    if is_apart and _outcome_agreement(collection, name) < _BACKWARDS:
        return (
            f"The values of {name} are centred, so they cannot show their direction, and the other "
            "studies predict its outcome backwards. Its labels may be swapped, or its values "
            "reversed."
        )
    return ""


def _outcome_agreement(collection: Collection, name: str) -> float:
    """Of a study's outcome with a score from the other studies, in standard errors."""
    n_classes, study = len(collection.outcome.call_names), collection[name]
    evidence = sum(
        gene_effects(s.X, outcome_columns(s.y, n_classes)) * np.sqrt(len(s))
        for s in collection.studies
        if s is not study
    )
    least = np.sort(np.abs(evidence))[:, -min(_SCORE_GENES, len(study.genes)), None]
    scores = fill_training_gaps(study.X) @ np.where(np.abs(evidence) >= least, evidence, 0).T
    correlations = np.diag(effects(scores, outcome_columns(study.y, n_classes)))
    return float(np.nan_to_num(correlations).mean() * np.sqrt(len(study)))


def _support(look: Look, agreement: float) -> str:
    if agreement > _SHOWN:
        return "Values rise with expression, as in the other studies."
    return "" if look == "abundances" else "Values are assumed to rise with expression."
