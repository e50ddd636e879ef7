"""A signature's performance in plain words, which its file keeps and `predict` repeats."""

from collections.abc import Iterator

import numpy as np

from ..core.outcome import Outcome, Survival, TwoClasses
from ..errors import a_few, counted
from .cutoff_check import failing_studies
from .performance import Performance
from .record import Cutoff, Verdict

# Their random-effects interval has one degree of freedom, and spans nearly all that is possible.
TWO_STUDIES = "Two studies are too few to show what to expect in others."


def verdict_on(performance: Performance, cutoff: Cutoff | None = None) -> Verdict:
    """`cutoff` says what rate it was set for, if any."""
    if not performance.studies:
        return Verdict("", ["It is untested: there were too few patients to hold any out."])
    summary = [_result(performance), *_new_studies(performance), *_what_limits_it(performance)]
    cautions = [*_not_shown(performance), *_backwards(performance)]
    return Verdict(" ".join(summary), cautions, _cutoff_caution(performance, cutoff))


def assumption(prevalence: float | None) -> str:
    """What the probabilities assume."""
    return (
        f"a prevalence of {prevalence:g}" if prevalence else "that the classes are equally common"
    )


def stated(value: float, low: float, high: float) -> str:
    return f"{value:.2f} ({low:.2f} to {high:.2f})"


def _order(performance: Performance, over: str = "samples") -> str:
    """The AUC or the C index, with its interval."""
    return stated(*performance.interval(performance.outcome.order_metric, over))


def _title(performance: Performance) -> str:
    return performance.measures[performance.outcome.order_metric].title


def _unscored(performance: Performance) -> list[str]:
    """The studies in which the scores' order cannot be judged."""
    scored = {row.test for row in performance.rows(performance.outcome.order_metric)}
    return [name for name in performance.studies if name not in scored]


def _where(performance: Performance, n_studies: int) -> str:
    lone = performance.cross_validated
    if [*performance.studies] == [lone]:
        return "In cross-validation within its one study, which says nothing of other studies"
    if lone in performance.studies:
        return f"In {n_studies} studies, of which the one trained on was cross-validated"
    if performance.is_locked:
        return f"In {counted(n_studies, 'study')} that it had not seen"
    return f"In {counted(n_studies, 'study')}, each left out of training"


def _result(performance: Performance) -> str:
    outcome, n_studies = performance.outcome, len(performance.studies)
    # A class's share of right calls needs no other class, but an order does.
    if isinstance(outcome, Survival) and (n_unscored := len(_unscored(performance))) < n_studies:
        n_studies -= n_unscored
    order, where = performance.interval(outcome.order_metric).value, _where(performance, n_studies)
    if isinstance(outcome, TwoClasses):
        rates = {"sensitivity": outcome.case, "specificity": outcome.control}
        means = {name: performance.interval(rate).value for rate, name in rates.items()}
        shares = [f"{mean:.0%} of {name!r}" for name, mean in means.items() if mean >= 0]
        result = f"it rightly called {' and '.join(shares)} samples"
    elif np.isnan(order):
        return f"{where}, it could not be judged: the samples' outcomes do not differ."
    elif isinstance(outcome, Survival):
        result = (
            f"the patient with the higher score had the earlier event in {order:.0%} of pairs of "
            "patients"
        )
    else:
        recall = performance.interval("balanced_accuracy").value
        result = f"it rightly called {recall:.0%} of each class"
    is_mean = n_studies > 1
    is_average = is_mean or not isinstance(outcome, TwoClasses | Survival)
    ending = f" Its {'mean ' * is_mean}{_title(performance)} was {_order(performance)}."
    return f"{where}, {result}{', on average' * is_average}." + ("" if np.isnan(order) else ending)


def _new_studies(performance: Performance) -> Iterator[str]:
    name = performance.outcome.order_metric
    if np.isnan((further := performance.interval(name, "further")).value):
        return
    if sum(bool(row.test) for row in performance.rows(name)) == 2:
        yield TWO_STUDIES
        return
    verdict = ", which does not show that its ranking carries over to new studies"
    if performance.beats_guessing(name) and performance.beats_guessing(name, "studies"):
        verdict = ", so on average its ranking carries over to new studies"
    yield (
        f"The random-effects mean is {_order(performance, 'studies')}{verdict}. The "
        f"prediction interval for one further study is {further.low:.2f} to {further.high:.2f}."
    )


def _what_limits_it(performance: Performance) -> Iterator[str]:
    unscored, studies = _unscored(performance), performance.studies
    if isinstance(performance.outcome, Survival):
        for name in unscored:
            has_event = studies[name].labels["event"].any()
            reason = "no patient outlasts one with an event" if has_event else "it has no event"
            yield f"{name} has no C index: {reason}."
    elif len(unscored) == len(studies):
        if len({int(p.labels[0]) for p in studies.values()}) > 1:
            yield (
                "But class and study coincide: each study has one class, so telling the studies "
                "apart would give the same result."
            )
    elif unscored:
        yield f"There is no AUC in {a_few(unscored)}, where only one class occurs."


def _not_shown(performance: Performance) -> Iterator[str]:
    order = performance.outcome.order_metric
    judges = {order, "youden"} & performance.measures.keys()
    if performance.rows(order) and not any(map(performance.beats_guessing, judges)):
        yield (
            "This signature is not shown to be better than chance: "
            f"its {_title(performance)} is {_order(performance)}, and guessing gets 0.50. "
            "Do not rely on its calls."
        )


def _backwards(performance: Performance) -> Iterator[str]:
    if names := performance.reversed_studies:
        yield f"The scores run backwards in {a_few(names)}. Check the labels and the scale."


def reference_needed(outcome: Outcome) -> str:
    """What `recalibrate` should be given of a site."""
    if isinstance(outcome, Survival):
        return "about 30 consecutive patients, who need no follow-up"
    return "about five labelled samples of each class"


def _cutoff_caution(performance: Performance, cutoff: Cutoff | None) -> str:
    if not (failing := failing_studies(performance, cutoff)):
        return ""
    remedy = (
        "At a new site, move it with `crossstudy recalibrate` and "
        f"{reference_needed(performance.outcome)}."
    )
    aim = f" for a {cutoff.rate} of {cutoff.wanted:g}" if cutoff else ""
    return (
        f"The order of the scores beats guessing, but the cut-off{aim} fails in "
        f"{len(failing)} of {counted(len(performance.studies), 'study')}. "
        f"{failures(performance, failing)} {remedy}"
    )


def failures(performance: Performance, tests: list[str]) -> str:
    """What the cut-off did in each of the studies where it fails."""
    outcome, sentences = performance.outcome, []
    for test in tests:
        calls, order = performance.studies[test].calls, outcome.order_metric
        commonest = np.bincount(calls).argmax()
        what = (
            f"{np.mean(calls == commonest):.0%} of it is called {outcome.call_names[commonest]!r}"
        )
        if isinstance(outcome, TwoClasses):
            rates = ("sensitivity", "specificity")
            what = " and ".join(f"{r} {performance.in_study(r, test).value:.0%}" for r in rates)
        value = performance.in_study(order, test).value
        sentences.append(f"{test} has {_title(performance)} {value:.2f}, yet {what}")
    return f"{'; '.join(sentences)}."
