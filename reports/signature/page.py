"""The page that comes with a signature. A colleague should need nothing else to use it."""

import shlex
from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from ...harness.core.outcome import Outcome, SeveralClasses, Survival, TwoClasses
from ...harness.core.study import Study
from ...harness.errors import a_few, counted, listed
from ...harness.files import as_yaml
from ...harness.results.models import pair_table
from ...harness.signatures.fitting import Training
from ...harness.signatures.performance import Performance
from ...harness.signatures.record import SignatureRecord, Verdict
from ...harness.signatures.spread import Shift
from ...harness.signatures.stability import Stability
from ...harness.signatures.worked_example import example_patient
from ...methods.rules import PairRule, parts_of
from ..audit import audit_flags
from ..charts.pairs import pair_profiles
from ..comparison.cohorts import audit_blocks
from ..page.blocks import Block, Bullets, Listing, Page, Picture, Section, Table, Text
from ..page.wording import first_of, number, with_rounded_scores
from .performance import (
    main_figure,
    performance_sections,
    performance_table,
    reference_table,
)
from .rule import MOST_LISTED, rule_blocks, worked_blocks
from .sizes import size_blocks, size_table

_PAIRS_DRAWN, _STUDIES_DRAWN = 3, 8


def description(signature: SignatureRecord) -> str:
    rule, outcome = signature.rule, signature.outcome
    task = "puts a patient at 'high risk' or 'low risk' of the event"
    if column := signature.labels.get("event"):
        task += f" in the training studies' column {a_few(column)}"
    if isinstance(outcome, TwoClasses):
        task = f"tells {outcome.case!r} (the case) from {outcome.control!r} (the control)"
    elif isinstance(outcome, SeveralClasses):
        task = f"calls a sample one of {a_few(outcome.classes, 20)}"
    means = f"the order of {counted(len(rule.gene_names), 'gene')}"
    if isinstance(rule, PairRule):
        means = f"a vote of {counted(len(rule.pairs), 'gene pair')}"
    if signature.covariates:
        means += f", and by {listed(signature.covariates, 99)}"
    studies = listed([each.study for each in signature.training_studies])
    origin = f" It was fitted by {signature.method} on {studies}." if studies else ""
    return f"This signature {task}, by {means}.{origin}"


def signature_summary(
    signature: SignatureRecord, training: Training | None, reference: Performance | None = None
) -> list[Block]:
    """For a terminal or a notebook."""
    tables: list[Block] = [reference_table(reference)] if reference else []
    if training and training.performance.studies:
        tables.append(performance_table(training.performance))
    if training and training.by_size:
        tables.append(size_table(training.by_size))
    return [*tables, *_opening(signature)]


def signature_page(
    signature: SignatureRecord,
    file_name: str,
    studies: Sequence[Study],
    training: Training | None = None,
    reference: Performance | None = None,
) -> Page:
    """One from a file has neither its `training` nor the `reference` that recalibrated it."""
    top, sections = _opening(signature), []
    if reference is not None:
        top += main_figure(reference)
        sections.append(Section("Performance", [reference_table(reference)]))
    stability = training.stability if training else None
    if training is not None:
        told = signature.verdict.cautions if signature.verdict else []
        flags = [flag for flag in audit_flags(training.audit) if flag not in told]
        top += [*([Bullets(flags, "alert")] if flags else []), *main_figure(training.performance)]
        sections += performance_sections(training.performance, training.preparation)
        if training.by_size:
            sizes = size_blocks(training.by_size, len(signature.rule.gene_names))
            sections.append(Section("Panel size", list(sizes)))
    rule = rule_blocks(signature, stability.genes if stability else {})
    worked = worked_blocks(signature, example_patient(signature))
    cohorts = audit_blocks("Training data", training.audit) if training else []
    provenance = Listing("Provenance", as_yaml(signature.provenance), is_open=True)
    sections += [
        Section("What to measure", list(_measuring(signature, file_name))),
        Section("The rule", list(rule), is_folded=True),
        Section("A worked patient", list(worked), is_folded=True),
        Section(
            "Gene pairs",
            list(_pairs(signature, studies, stability)) if training else [],
            is_folded=True,
        ),
        Section("Cohorts", cohorts, is_folded=True),
        Section("What was run", [provenance], is_folded=True),
    ]
    return Page(f"Signature: {signature.outcome.subject}", top, sections)


def _opening(signature: SignatureRecord) -> list[Block]:
    """What is wrong comes first."""
    verdict = signature.verdict or Verdict("")
    moved = [recalibration_text(signature)] if signature.recalibrations else []
    answer = Text(" ".join([description(signature), *moved, verdict.summary]).strip(), "answer")
    return [Bullets(verdict.all_cautions, "alert"), answer] if verdict.all_cautions else [answer]


def recalibration_text(signature: SignatureRecord) -> str:
    outcome, (*earlier, last) = signature.outcome, signature.recalibrations
    is_survival = isinstance(outcome, Survival)
    counts = [counted(n, _noun(outcome, name)) for name, n in last.counts.items() if n]
    moved = "The cut-off was" if is_survival else "The cut-off and the probabilities were"
    sentences = [f"{moved} moved to the site of {last.study}, by {listed(counts, 20)}."]
    if not isinstance(observed := last.observed_shift, list):
        side = "above" if observed > 0 else "below"
        sentences.append(f"Their scores lay {number(abs(observed))} {side} those of training.")
    sentences.append(f"Allowing for chance, {_move(outcome, last.shift)}.")
    if earlier:
        sentences.append(f"The move to {earlier[-1].study} is undone.")
    if is_survival:
        sentences.append(
            "That is towards their median, so the risk groups are now relative to that site."
        )
    return " ".join([*sentences, "Use it for that site only, and test it there on other samples."])


def _noun(outcome: Outcome, name: str) -> str:
    """One of those that a recalibration counts under this name."""
    return f"{name!r} sample" if isinstance(outcome, SeveralClasses) else name.removesuffix("s")


def _move(outcome: Outcome, shift: Shift) -> str:
    if not isinstance(shift, list):
        return f"the cut-off moved by {number(shift)}"
    by_class = zip(outcome.call_names, shift, strict=True)
    offsets = [f"{number(-each)} for {name!r}" for name, each in by_class]
    return f"the classes' scores are offset by {listed(offsets, 20)}"


def _measuring(signature: SignatureRecord, file_name: str) -> Iterator[Block]:
    rule, genes = signature.rule, signature.rule.gene_names
    first = parts_of(rule)[0]
    which = f"Measure these {len(genes)} genes: {', '.join(genes)}. No others are needed."
    if len(genes) > MOST_LISTED:
        which = (
            f"Measure all {len(genes):,} genes of the rule, since each shifts the others' ranks."
        )
    compared = "a pair's two genes" if isinstance(first, PairRule) else "the genes"
    yield Bullets(
        [
            which,
            *[f"Record also {listed(signature.covariates, 99)}."] * bool(signature.covariates),
            f"Only the order of {compared} within one sample matters. Counts, intensities and "
            "their logs all serve, if all genes of a sample are on one scale and rise with "
            "expression. Do not centre or scale each gene across samples, unless the training "
            "studies were.",
            "The Ct values of qPCR fall as expression rises: give --scale ct, or by hand change "
            "their sign. A new kind of assay can shift genes against each other, so validate it "
            "first.",
            "Use the tissue that the training studies used. A sample of another kind still gets "
            "one of the calls.",
        ]
    )
    name = shlex.quote(file_name)
    clinical = " --covariates clinical.csv" * bool(signature.covariates)
    commands = {
        f"predict {name} patients.csv{clinical}": "Call samples in columns, with genes in rows:",
        f"validate {name} FOLDER": "Test it on labelled cohorts:",
    }
    if signature.spread is not None:
        reference = "patients.csv" if isinstance(signature.outcome, Survival) else "FOLDER"
        commands[f"recalibrate {name} {reference} --out site.json"] = (
            "Move the cut-off to your site:"
        )
    lines = (f"# {about}\ncrossstudy {command}" for command, about in commands.items())
    yield Listing("Commands", "\n".join(lines), is_open=True)


def _pairs_on_trial(
    signature: SignatureRecord, studies: Sequence[Study], stability: Stability
) -> Iterator[Picture]:
    drawn = [*studies[:-1][: _STUDIES_DRAWN - 1], *studies[-1:]]
    for trained_on, pair, scores in stability.trials:
        unseen = [study.name for study in studies if study.name not in trained_on]
        is_single = len(trained_on) == 1
        source = f"{trained_on[0]} alone" if is_single else f"all the studies but {unseen[0]}"
        about = f"The best pair that this method finds in {source}, as it lies in each study."
        each = listed([f"{number(scores[s.name], 2)} in {s.name}" for s in drawn], _STUDIES_DRAWN)
        about += f" Its score is {each}. A pair that holds swaps order at the line."
        about += f" It shows {len(drawn)} of the {len(studies)} studies." * (
            len(drawn) < len(studies)
        )
        draw = partial(pair_profiles, pair, drawn, signature.outcome.call_names, unseen)
        yield Picture("pair-of-one-study" if is_single else "pair-left-out", about, draw)


def _pairs(
    signature: SignatureRecord, studies: Sequence[Study], stability: Stability | None
) -> Iterator[Block]:
    if not isinstance(rule := signature.rule, PairRule):
        return
    names = [(pair.first, pair.second) for pair in rule.pairs]
    table = pair_table(names, rule.study_scores)
    caption = (
        "A pair's score is how much more often its first gene lies below its second in cases than "
        "in controls."
    )
    if stability is not None:
        table.insert(3, "Stability", stability.pairs, allow_duplicates=True)
        caption += " Stability is the share of bootstraps that chose the pair again."
    yield Table("pairs", caption, with_rounded_scores(table), table, n_keys=2)
    for position, pair in enumerate(names[:_PAIRS_DRAWN], 1):
        about = f"Pair {position} in each training sample. A good pair swaps order at the line."
        about += first_of(_STUDIES_DRAWN, len(studies), "studies")
        draw = partial(pair_profiles, pair, studies[:_STUDIES_DRAWN], signature.outcome.call_names)
        yield Picture(f"pair-{position}", about, draw)
    if stability is not None:
        yield from _pairs_on_trial(signature, studies, stability)
        robustness = stability.robustness()
        robustness["study"] = [
            f"The same method on {s} alone" if s else "This signature" for s in robustness["study"]
        ]
        robustness.columns = pd.Index(["Model", "Pairs", "Robustness"])
        about = "The share of a model's pairs that a bootstrap finds again, on average."
        yield Table("robustness", about, with_rounded_scores(robustness), robustness)
