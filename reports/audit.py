"""The audit of some cohorts in words: what `inspect` prints, and what pages repeat of it."""

from collections.abc import Iterator, Sequence
from typing import get_args

import pandas as pd

from ..harness.core.records import FLAG_ADVICE, Audit, Flag, FlagKind
from ..harness.errors import listed
from .page.blocks import Block, Bullets, Table, Text


def inspection(audit: Audit, has_outcome: bool = True) -> list[Block]:
    """Without an outcome, every sample was taken for a control, and the notes list the labels."""
    heading = audit_heading(audit) if has_outcome else f"{audit.common_genes:,} common genes."
    table = audit_table(audit)
    columns = range(table.shape[1] - 1) if has_outcome else [0, 1, 4, 5]
    blocks: list[Block] = [Table("cohorts", heading, table.iloc[:, list(columns)])]
    for study in (study for study in audit.studies if study.notes):
        blocks += [Text(study.study), Bullets(study.notes)]
    if flags := audit_flags(audit):
        blocks += [Text("Flags"), Bullets(flags, "alert")]
    else:
        blocks.append(Text("The audit raised no flag."))
    if not has_outcome:
        blocks.append(
            Text("\nChoose from the labels above: add data.case=LABEL data.control=LABEL.")
        )
    return blocks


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
            " ".join(s.notes),
        ]
        for s in audit.studies
    ]
    counted = [name if name in audit.outcome.call_names else name.capitalize() for name in names]
    return pd.DataFrame(
        rows, columns=["Study", "Samples", *counted, "Genes", "Missing", "Preparation"]
    )
