"""The page that comes with a signature. A colleague should need nothing else to use it."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from ...harness.cohorts.quality.audit import is_centred
from ...harness.core.outcome import Outcome, SeveralClasses, TwoClasses
from ...harness.core.records import Audit
from ...harness.core.study import Study
from ...harness.errors import a_few, counted
from ...harness.files import as_yaml
from ...harness.signatures.performance import Performance
from ...harness.signatures.record import SignatureRecord, Verdict
from ...methods.rules import ClassRules, PairRule
from ..charts.signatures import pair_profiles
from ..comparison.cohorts import audit_blocks
from ..comparison.common import listed
from ..comparison.models import pair_table, with_rounded_scores
from ..page.blocks import Block, Bullets, Folded, Picture, Section, Table, Text, number, render
from .performance import performance_blocks, size_blocks
from .rule import MOST_LISTED, Example, rule_blocks, worked_blocks

_PAIRS_DRAWN, _STUDIES_DRAWN = 3, 8


@dataclass(frozen=True)
class Training:
    """What `fit` knows beyond the signature itself."""

    audit: Audit
    performance: Performance
    by_size: Mapping[int, Performance] = field(default_factory=dict)
    pair_stability: pd.DataFrame | None = None
    gene_stability: Mapping[str, float] = field(default_factory=dict)


def subject(outcome: Outcome) -> str:
    if isinstance(outcome, TwoClasses):
        return f"{outcome.case} against {outcome.control}"
    return listed(outcome.classes) if isinstance(outcome, SeveralClasses) else "risk of an event"


def description(signature: SignatureRecord) -> str:
    rule, outcome = signature.rule, signature.outcome
    task = "puts a patient at 'high risk' or 'low risk' of the event"
    if column := signature.labels.get("event"):
        task += f" that training had in the column {a_few(column)}"
    if isinstance(outcome, TwoClasses):
        task = f"tells {outcome.case!r} (the case) from {outcome.control!r} (the control)"
    elif isinstance(outcome, SeveralClasses):
        task = f"calls a sample one of {a_few(outcome.classes, 20)}"
    means = f"the order of {counted(len(rule.gene_names), 'gene')}"
    if isinstance(rule, PairRule):
        means = f"a vote of {counted(len(rule.pairs), 'gene pair')}"
    studies = listed([each.study for each in signature.training_studies])
    origin = f" It was fitted by {signature.method} on {studies}." if studies else ""
    return f"This signature {task}, by {means}.{origin}"


def verdict_blocks(verdict: Verdict, about: str) -> list[Block]:
    """What is wrong comes first."""
    alerts = [Text(caution, "alert") for caution in verdict.all_cautions]
    return [*alerts, Text(f"{about} {verdict.summary}", "answer")]


def signature_page(
    signature: SignatureRecord,
    file_name: str,
    studies: Sequence[Study],
    training: Training | None = None,
) -> str:
    """`studies` trained the signature or, without `training`, recalibrated it."""
    verdict = signature.verdict or Verdict("")
    stability = training.gene_stability if training else {}
    sections = [
        Section(
            "", [*verdict_blocks(verdict, description(signature)), *_recalibrations(signature)]
        ),
        Section("What to measure", list(_measuring(signature, file_name))),
        Section("The rule", list(rule_blocks(signature, stability))),
        Section("A worked patient", list(worked_blocks(signature, _example(signature, studies)))),
    ]
    if training is not None:
        sections += [
            Section("Performance", list(performance_blocks(training.performance))),
            Section("Panel size", list(_sizes(signature, training))),
            Section("Gene pairs", list(_pairs(signature, studies, training.pair_stability))),
            Section("Cohorts", audit_blocks("Training data", training.audit)),
        ]
    provenance = Folded("Provenance", as_yaml(signature.provenance), is_open=True)
    sections.append(Section("What was run", [provenance]))
    return render(f"Signature: {subject(signature.outcome)}", sections)


def recalibration_text(signature: SignatureRecord) -> str:
    last, earlier = signature.recalibrations[-1], signature.recalibrations[:-1]
    counts = " and ".join(counted(n, name.removesuffix("s")) for name, n in last.counts.items())
    undone = f" The move to {earlier[-1].study} is undone." if earlier else ""
    return (
        f"The cut-off and the probabilities were moved to the site of {last.study}, by {counts}. "
        f"Their scores lay {number(last.observed_shift)} from where training had them; given how "
        f"much the training studies differed, the cut-off moved by {number(last.shift)}.{undone} "
        "Use it for that site only, and test it there on other samples."
    )


def _recalibrations(signature: SignatureRecord) -> list[Block]:
    return [Text(recalibration_text(signature), "answer")] if signature.recalibrations else []


def _measuring(signature: SignatureRecord, file_name: str) -> Iterator[Block]:
    rule, genes = signature.rule, signature.rule.gene_names
    first = rule.parts[0].rule if isinstance(rule, ClassRules) else rule
    which = f"Measure these {len(genes)} genes: {', '.join(genes)}. No others are needed."
    if len(genes) > MOST_LISTED:
        which = (
            f"Measure all {len(genes):,} genes of the rule, since each shifts the others' ranks."
        )
    compared = "a pair's two genes" if isinstance(first, PairRule) else "the genes"
    yield Bullets(
        [
            which,
            f"Only the order of {compared} within one sample matters. Counts, intensities and "
            "their logs all serve, if all genes of a sample are on one scale and more is higher. "
            "Do not centre or scale each gene across samples, unless the training studies were.",
            "In qPCR's Ct values more is lower: give --scale ct, or by hand change their sign. A "
            "new kind of assay can shift genes against each other, so validate it first.",
            "Use the tissue that the training studies used. A sample of another kind still gets "
            "one of the calls.",
        ]
    )
    name = shlex.quote(file_name)
    commands = {
        f"predict {name} patients.csv": "Call samples in columns, with genes in rows:",
        f"validate {name} FOLDER": "Test it on labelled cohorts:",
    }
    if signature.spread is not None:
        commands[f"recalibrate {name} FOLDER --out site.json"] = "Move the cut-off to your site:"
    lines = (f"# {about}\ncrossstudy {command}" for command, about in commands.items())
    yield Folded("Commands", "\n".join(lines), is_open=True)


def _example(signature: SignatureRecord, studies: Sequence[Study]) -> Example:
    """A mean of many samples, so that the page shows no one's values."""
    outcome, genes = signature.outcome, signature.rule.gene_names
    study = max(studies, key=lambda each: (not is_centred(each.X), len(each)))
    strata = outcome.strata(study.y)
    stratum = max(np.unique(strata), key=lambda each: (min(np.sum(strata == each), 3), each))
    group = (
        repr(outcome.call_names[stratum])
        if outcome.has_probabilities
        else ("censored", "event")[stratum]
    )
    means = pd.DataFrame(study.with_genes(genes).X[strata == stratum], columns=genes).mean()
    means = means.fillna(means.median())
    about = f"each value is the mean, as prepared, of the {group} samples of {study.name}"
    return Example(about, {gene: float(f"{mean:.4g}") for gene, mean in means.items()})


def _sizes(signature: SignatureRecord, training: Training) -> Iterator[Block]:
    if training.by_size:
        yield from size_blocks(training.by_size, len(signature.rule.gene_names))


def _pairs(
    signature: SignatureRecord, studies: Sequence[Study], stability: pd.DataFrame | None
) -> Iterator[Block]:
    if not isinstance(rule := signature.rule, PairRule):
        return
    names = np.array(rule.gene_names, object).reshape(-1, 2)
    table = pair_table(names, rule.study_scores)
    caption = (
        "A pair's score is how much more often its first gene lies below its second in cases than "
        "in controls. Its weight is the mean of its scores' signs."
    )
    if stability is not None:
        shares = stability[stability["study"] == ""]["stability"]
        table.insert(3, "Stability", shares.to_numpy(), allow_duplicates=True)
        caption += " Stability is the share of bootstraps that chose the pair again."
    yield Table("pairs", caption, with_rounded_scores(table), table, n_keys=2)
    for position, pair in enumerate(names[:_PAIRS_DRAWN].tolist(), 1):
        about = f"Pair {position} in each training sample. A good pair swaps order at the line."
        draw = partial(pair_profiles, pair, studies[:_STUDIES_DRAWN])
        yield Picture(f"pair-{position}", about, draw)
    if stability is not None:
        robustness = stability.groupby("study")["stability"].agg(["size", "mean"]).reset_index()
        robustness["study"] = [
            f"kTSP on {s}" if s else "This signature" for s in robustness["study"]
        ]
        robustness.columns = pd.Index(["Model", "Pairs", "Robustness"])
        about = "The share of a model's pairs that a bootstrap finds again, on average."
        yield Table("robustness", about, with_rounded_scores(robustness))
