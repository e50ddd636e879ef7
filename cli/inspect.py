"""`crossstudy inspect`: are these cohorts fit to combine?"""

import textwrap
from argparse import Namespace
from typing import Any

from ..harness.cohorts.folder import StudyFolder
from ..harness.cohorts.quality.audit import audit
from ..harness.errors import UserError
from ..reports.comparison.cohorts import audit_heading, audit_table
from . import terminal
from .config.composing import compose_jobs
from .config.instantiating import build


def folder_of(config: dict[str, Any]) -> StudyFolder:
    source = build(config["data"], "data")
    if not isinstance(source, StudyFolder):
        raise UserError("This command is for a folder of studies: data.path=FOLDER.")
    return source


def _print_list(title: str, items: list[str]) -> None:
    print(title)
    for item in items:
        print(textwrap.fill(item, 100, initial_indent="  - ", subsequent_indent="    "))


def main(arguments: Namespace) -> int:
    (composed,) = compose_jobs("inspect", arguments)
    folder = folder_of(composed.config)
    has_classes = folder.has_outcome
    with terminal.progress_bar("Reading and checking the data", transient=True):
        found = audit(folder() if has_classes else folder.without_classes(), has_classes)
    print(audit_heading(found) if has_classes else f"{found.common_genes:,} common genes.", "\n")
    hidden = ["Preparation"] if has_classes else ["Preparation", "Cases", "Controls"]
    terminal.show_table(audit_table(found).drop(columns=hidden))
    for study in found.studies:
        _print_list(study.study, study.notes)
    _print_list("\nFlags" if found.flags else "\nThe audit raised no flag.", found.flags)
    if not has_classes:
        print("\nChoose from the labels above: add data.case=LABEL data.control=LABEL.")
    return 0
