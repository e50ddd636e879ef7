"""A signature's whole rule in words and tables, with one patient worked through it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...harness.core.outcome import TwoClasses
from ...harness.files import as_csv
from ...harness.signatures.record import SignatureRecord
from ...harness.signatures.verdict import assumption
from ...harness.signatures.worked_example import (
    Example,
    clinical_terms,
    pair_weight_table,
    worked_steps,
)
from ...methods.rules import ClassRules, LinearRule, PairRule
from ..page.blocks import Block, Bullets, Listing, Table, Text
from ..page.wording import number

MOST_LISTED = 200  # genes in a table; more are folded away
_MOST_FOLDED = 100_000  # rows; a browser is slow to open a page with more
_LARGEST_SHOWN = 15
_DIGITS = 6  # significant digits, enough to reproduce a score


class _Part(NamedTuple):
    rule: PairRule | LinearRule
    heading: str  # empty unless there are several
    suffix: str


def exact(value: float) -> str:
    return f"{'−' if value < 0 else ''}{abs(value):.{_DIGITS}g}"


def _parts(signature: SignatureRecord) -> list[_Part]:
    rule, names = signature.rule, signature.outcome.call_names
    if not isinstance(rule, ClassRules):
        return [_Part(rule, "", "")]
    return [
        _Part(
            part.rule,
            f"{names[part.case]!r} against "
            + ("the rest. " if part.control is None else f"{names[part.control]!r}. "),
            f"-{position + 1}",
        )
        for position, part in enumerate(rule.parts)
    ]


def rule_blocks(signature: SignatureRecord, stability: Mapping[str, float]) -> Iterator[Block]:
    """`stability` has, for each gene, the share of bootstraps that chose it again."""
    parts = _parts(signature)
    score = "the score" if signature.clinical is None else "the genes' score"
    yield Bullets([*_steps(parts, score), *_decision(signature)])
    if signature.clinical is not None:
        caption = "The regression that joins the genes' score to the covariates."
        yield _listing("clinical", caption, clinical_terms(signature))
    for part in parts:
        if isinstance(part.rule, PairRule):
            yield _pair_weights(part.rule, part)
        else:
            yield from _gene_weights(part.rule, part, stability)
    references = {tuple(p.rule.reference): p for p in parts if isinstance(p.rule, LinearRule)}
    for reference, part in references.items():
        table = pd.DataFrame({"Rank": np.arange(len(reference)) + 1, "Rank value": reference})
        heading = part.heading if len(references) > 1 else ""
        yield _listing(f"ranks{part.suffix}", f"{heading}The value of each rank.", table)


def _steps(parts: list[_Part], score: str) -> list[str]:
    rule, score = parts[0].rule, score if len(parts) == 1 else "that table's margin"
    start = "" if len(parts) == 1 else "Work through each table of weights by itself. "
    intercept = f"the intercept, {exact(rule.intercept)}" if len(parts) == 1 else "its intercept"
    if isinstance(rule, LinearRule):
        return [
            f"{start}Rank the genes within the sample, from 1 for the lowest. Equal values share "
            "their mean rank.",
            "Look up each rank's value. A rank such as 3.5 lies midway between two of them.",
            f"Multiply each gene's rank value by its weight, add these up, and add {intercept}. "
            f"That is {score}.",
        ]
    moved = f", and add {intercept}" if rule.intercept else ""
    return [
        f"{start}Each pair votes +1 if its first gene is lower than its second, −1 if it is "
        "higher, and 0 if they are equal.",
        "Multiply each vote by its pair's weight, add these up, divide by the number of pairs"
        f"{moved}. That is {score}. If it is exactly zero, its sign is that of the votes "
        "multiplied by the mean scores and added up.",
    ]


def _decision(signature: SignatureRecord) -> Iterator[str]:
    calibration, names = signature.calibration, signature.outcome.call_names
    has_classes = isinstance(signature.rule, ClassRules)
    is_combined = signature.clinical is not None
    if has_classes:
        yield (
            "A margin counts for its table's first class and, with its sign changed, for the "
            f"second. A class's score{' from the genes' * is_combined} is the lowest that counts "
            "for it."
        )
    if isinstance(rule := signature.rule, ClassRules) and rule.offsets:
        offsets = (f"{exact(each)} for {n!r}" for n, each in zip(names, rule.offsets, strict=True))
        yield f"Add its offset to each class's score: {', '.join(offsets)}."
    if is_combined:
        yield (
            "In each row of the regression, take the patient's value less the centre, and multiply "
            "it by the weight. A category's value is 1 if the patient has it and 0 if not, and a "
            "missing value adds nothing. The sum of these and the intercept is the "
            f"score{' of the class that heads the weights' * has_classes}."
        )
    if has_classes:
        yield "Call the class with the highest score."
        if calibration is not None:
            yield (
                f"A class's probability is exp({exact(calibration.slope)} × its score), divided by "
                "the sum of that over all classes. It assumes that they are equally common."
            )
        return
    yield f"A score above zero is {names[1]!r}. Any other is {names[0]!r}."
    if calibration is not None:
        share = signature.prevalence
        terms = [calibration.intercept, np.log(share / (1 - share)) if share else 0]
        constant = (
            f" {'−' if sum(terms) < 0 else '+'} {exact(abs(sum(terms)))}" if any(terms) else ""
        )
        yield (
            f"The probability of {names[1]!r} is 1 / (1 + exp(−z)), where z = "
            f"{exact(calibration.slope)} × score{constant}. It assumes {assumption(share)}."
        )


def _listing(name: str, caption: str, table: pd.DataFrame) -> Block:
    if len(table) > _MOST_FOLDED:
        return Text(
            f"{caption} Its {len(table):,} rows are too many for this page. They follow from "
            "`genes` and `reference` in the signature's file."
        )
    if len(table) > MOST_LISTED:
        numbers = table.select_dtypes(float)
        scales = 10.0 ** (_DIGITS - 1 - np.floor(np.log10(numbers.abs().clip(1e-15))))
        text = as_csv(table.assign(**((numbers * scales).round() / scales)))
        return Listing(f"{caption} All {len(table):,} rows, as CSV", text)
    shown = table.map(lambda cell: exact(cell) if isinstance(cell, float) else str(cell))
    return Table(name, caption, shown, table)


def _pair_weights(rule: PairRule, part: _Part) -> Block:
    caption = f"{part.heading}The pairs, and their weights."
    return _listing(f"rule{part.suffix}", caption, pair_weight_table(rule))


def _gene_weights(rule: LinearRule, part: _Part, stability: Mapping[str, float]) -> Iterator[Block]:
    table = pd.DataFrame({"Gene": rule.gene_names, "Weight": rule.weights})
    table = table.iloc[np.argsort(-np.abs(rule.weights), kind="stable")]
    caption = f"{part.heading}Each gene's weight. The intercept is {exact(rule.intercept)}."
    if stability:
        table["Stability"] = [number(stability.get(gene, np.nan), 2) for gene in table["Gene"]]
        caption += " Stability is the share of bootstraps that chose the gene again."
    if len(table) > MOST_LISTED:
        about = f"{part.heading}The largest weights."
        yield _listing(f"largest{part.suffix}", about, table.head(_LARGEST_SHOWN))
    yield _listing(f"rule{part.suffix}", caption, table)


def worked_blocks(signature: SignatureRecord, example: Example) -> Iterator[Block]:
    yield Text("This patient is made up: the values are random numbers, on a scale of logs.")
    parts = _parts(signature)
    for rule, heading, suffix in parts:
        table = worked_steps(rule, example)
        yield _listing(f"worked{suffix}", f"{heading}The patient, step by step.", table)
        steps = f"The products add up to {exact(table['Product'].sum().round(12))}."
        if isinstance(rule, PairRule):
            steps += f" Divide by {len(table)}."
        if rule.intercept:
            steps += f" Add {exact(rule.intercept)}."
        (score,) = rule.scores(example.row(rule.gene_names))
        what = "margin" if heading else "genes' score" if signature.clinical else "score"
        yield Text(f"{heading}{steps} The {what} is {number(score, 4)}.")
    if signature.clinical is not None:
        table = clinical_terms(signature, example)
        yield _listing("worked-clinical", "The patient in the regression.", table)
    yield Text(_worked_answer(signature, example), "answer")


def _worked_answer(signature: SignatureRecord, example: Example) -> str:
    outcome = signature.outcome
    scores = signature.scores(example.row(signature.rule.gene_names), example.clinical)
    (call,), probabilities = outcome.calls(scores), signature.probabilities(scores)
    answer = f"The call is {outcome.call_names[call]!r}"
    if scores.ndim == 2:
        each = (
            f"{name!r} {number(s, 4)}"
            for name, s in zip(outcome.call_names, scores[0], strict=True)
        )
        answer = f"The scores are {', '.join(each)}. {answer}"
    elif signature.clinical is not None:
        answer = f"The score is {number(scores[0], 4)}. {answer}"
    if probabilities is None:
        return f"{answer}."
    if isinstance(outcome, TwoClasses):
        return f"{answer}, and the probability of {outcome.case!r} is {number(probabilities[0])}."
    return f"{answer}, with a probability of {number(probabilities[0, call])}."
