"""The audit of some cohorts in words: what `inspect` prints, and what pages repeat of it."""

from collections.abc import Iterator, Sequence
from typing import get_args

import pandas as pd

from ..harness.core.decisions import Basis, Decision
from ..harness.core.records import FLAG_ADVICE, Audit, Flag, FlagKind, StudyFacts
from ..harness.errors import listed
from .page.blocks import Block, Bullets, Table, Text

_BASES: dict[Basis, str] = {
    "stated": "as stated",
    "known": "inferred",
    "layout": "inferred from the format",
    "shape": "inferred",
    "name": "inferred from a name",
}


def inspection(audit: Audit, has_outcome: bool = True) -> list[Block]:
    """Without an outcome, every sample was taken for a control, and the notes list the labels."""
    heading = audit_heading(audit) if has_outcome else f"{audit.common_genes:,} common genes."
    table = audit_table(audit)
    columns = range(table.shape[1] - 1) if has_outcome else [0, 1, 4, 5]
    blocks: list[Block] = [Table("cohorts", heading, table.iloc[:, list(columns)])]
    first, *others = audit.studies
    shared = [
        each for each in first.decisions if others and all(each in s.decisions for s in others)
    ]
    if shared:
        blocks += [Text("All studies"), Bullets(list(map(_decided, shared)))]
    for study in audit.studies:
        if lines := [*(_decided(d) for d in study.decisions if d not in shared), *study.notes]:
            blocks += [Text(study.study), Bullets(lines)]
    if flags := audit_flags(audit):
        blocks += [Text("Flags"), Bullets(flags, "alert")]
    else:
        blocks.append(Text("The audit raised no flag."))
    if not has_outcome:
        blocks.append(
            Text(
                "\nChoose the outcome from the columns above. Add data.case=LABEL and "
                "data.control=LABEL, or 'data.classes=[A,B,C]', or for survival data.time=COLUMN "
                "and data.event=COLUMN. In Python, these are keywords without `data.`."
            )
        )
    return blocks


def _decided(decision: Decision) -> str:
    """Its evidence, and the line of studies.yaml that would state it or overrule it."""
    line = decision.line if decision.has_value else decision.key
    basis = "in doubt" if decision.doubt else _BASES[decision.basis]
    return f"{decision.evidence} [{line}; {basis}]"


def preparation(study: StudyFacts) -> str:
    return " ".join([*(decision.evidence for decision in study.decisions), *study.notes])


def audit_flags(audit: Audit) -> list[str]:
    """`flag_sentences` of a lone collection."""
    return list(flag_sentences([("", flag) for flag in audit.flags]))


def flag_sentences(flags: Sequence[tuple[str, Flag]]) -> Iterator[str]:
    """A paragraph for each kind of flag, so that no warning stands twice.

    Each flag comes with its collection's name, which is empty if there is only one.
    """
    for kind in get_args(FlagKind):
        found = [(name, flag) for name, flag in dict.fromkeys(flags) if flag.kind == kind]
        sentences = [f"{name}: " * bool(name) + flag.text for name, flag in found]
        if kind == "centred" and len(found) > 1:
            studies = [flag.study + f" of {name}" * bool(name) for name, flag in found]
            sentences = [
                f"{listed(studies, len(studies))} look like log ratios, or centred by gene."
            ]
        if found:
            yield " ".join([*sentences, FLAG_ADVICE.get(kind, "")]).strip()


def audit_heading(audit: Audit) -> str:
    return f"{audit.outcome}; {audit.common_genes:,} common genes."


def audit_table(audit: Audit) -> pd.DataFrame:
    # A class may be called anything, even "Genes", so the columns are listed and not keyed.
    names = [*audit.studies[0].counts] if audit.studies else []
    rows = [
        [
            s.study,
            *map("{:,}".format, (s.samples, *s.counts.values(), s.genes, s.missing)),
            preparation(s),
        ]
        for s in audit.studies
    ]
    counted = [name if name in audit.outcome.call_names else name.capitalize() for name in names]
    return pd.DataFrame(
        rows, columns=["Study", "Samples", *counted, "Genes", "Missing", "Preparation"]
    )
