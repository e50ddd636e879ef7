"""Whether a signature held in a validation, and what to do where it did not."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...harness.core.outcome import Survival
from ...harness.errors import counted, listed
from ...harness.signatures.performance import Performance
from ...harness.signatures.promises import Aspect, Check
from ...harness.signatures.record import SignatureRecord
from ...harness.signatures.verdict import failures, reference_needed
from ..page.blocks import Text
from ..page.wording import number, with_interval
from .measures import digits, term


def held(signature: SignatureRecord, performance: Performance, aspects: Sequence[Aspect]) -> Text:
    states = {aspect.state for aspect in aspects}
    opening = "These samples do not show whether the signature held."
    if states == {"held"}:
        opening = "The signature held in these samples."
    elif states == {"held", "not shown"}:
        opening = "Nothing failed, but these samples show only in part that the signature held."
    elif "did not hold" in states:
        opening = (
            "The signature held only in part."
            if "held" in states
            else "The signature did not hold."
        )
    sentences = [opening, *(_aspect(performance, aspect) for aspect in aspects)]
    if len(aspects) < 3:
        sentences.append("It gives no probabilities.")
    if not signature.promises:
        sentences.append(
            "Its file records no figures from training, so it is compared with guessing."
        )
    sentences += _remedies(signature, aspects)
    return Text(" ".join(sentences), "answer" if states == {"held"} else "alert")


def _aspect(performance: Performance, aspect: Aspect) -> str:
    """With its first measure, and any other that is amiss."""
    if aspect.state == "not shown" and not aspect.checks:
        return f"Its {aspect.name} cannot be judged in these samples."
    verb = "are" if aspect.name == "probabilities" else "is"
    state = f"{verb} not shown to hold" if aspect.state == "not shown" else aspect.state
    if aspect.state == "not shown" and not performance.rows(performance.outcome.order_metric):
        state += " without a study of both outcomes"
    if state == "held" and any(check.is_too_cautious for check in aspect.checks):
        state += ", though they are too cautious"
    amiss = [check for check in aspect.checks[1:] if check.falls_short or check.is_too_cautious]
    checks = sorted([*aspect.checks[:1], *amiss], key=lambda check: not check.falls_short)
    if any(check.falls_short for check in amiss) and not aspect.checks[0].falls_short:
        checks.remove(aspect.checks[0])  # It would be taken for one of the failures.
    figures = "; ".join(_figure(performance, check) for check in checks)
    failing, where = list(aspect.failing_studies), ""
    if failing and aspect.name == "ranking":
        where = f" It is reversed in {listed(failing)}."
    elif failing:
        where = f" {failures(performance, failing)}"
    elif aspect.name == "cut-off" and isinstance(performance.outcome, Survival):
        calls = np.concatenate([each.calls for each in performance.studies.values()])
        where = f" It calls {calls.sum():,} of {counted(len(calls), 'sample')} high risk."
    return f"Its {aspect.name} {state}{': ' * bool(figures)}{figures}.{where}"


def _figure(performance: Performance, check: Check) -> str:
    name, found, promised = check.measure, check.found, check.promised
    if name == "log_group_hazard_ratio":
        title, found = "hazard ratio", performance.interval("group_hazard_ratio")
        promised = promised._replace(value=np.exp(promised.value))
    else:
        title = term(performance, name)[0]
        title = title if name in ("auc", "c_index", "youden", "brier") else title.lower()
    against = f", against {number(promised.value, digits(name))} held out in training"
    if check.is_against_ideal:
        against = f", where {promised.value:g} is right"
    return f"{title} {with_interval(*found, digits(name))}" + (
        "" if np.isnan(promised.value) else against
    )


def _remedies(signature: SignatureRecord, aspects: Sequence[Aspect]) -> Iterator[str]:
    ranking, *others = aspects
    failed = [aspect.name for aspect in others if aspect.state == "did not hold"]
    if ranking.state == "did not hold" and not ranking.beats_guessing:
        yield (
            "Do not use it on such samples: moving the cut-off cannot correct the ranking. Check "
            "the labels, the scale and the tissue."
        )
        return
    if ranking.failing_studies:
        yield f"Check the labels and the scale in {listed(ranking.failing_studies)} first."
        return
    if ranking.state == "did not hold":
        yield (
            "The ranking still beats guessing, so quote the lower figure for such samples, or fit "
            "again with them and validate elsewhere."
        )
    if failed and not ranking.beats_guessing:
        yield "Recalibrating is of no use until its ranking is shown to beat guessing."
    elif failed and signature.spread is not None:
        yield (
            f"To move the {listed(failed)} to a site, use `crossstudy recalibrate` with "
            f"{reference_needed(signature.outcome)}, and then validate on others."
        )
    elif failed:
        yield (
            f"Do not rely on its {listed(failed)} at such a site: use the score, or fit again with "
            "these studies and validate elsewhere."
        )
    if any(aspect.state == "not shown" for aspect in aspects):
        yield "To settle what is not shown, validate on more patients of each outcome."
