"""`crossstudy recalibrate`: a new signature for one site, from a few of its labelled samples."""

from argparse import Namespace
from pathlib import Path

from ..harness.errors import UserError, a_few, unknown
from ..harness.files import write_atomically
from ..harness.signatures.recalibrating import ready_to_move, recalibrate
from ..harness.signatures.record import SignatureRecord
from ..reports.signature.page import recalibration_text, signature_page
from .run import command_line
from .signature_arguments import refuse_existing, signature_path
from .validate import called_cohorts


def main(arguments: Namespace) -> int:
    path = signature_path(arguments.out, "--out")
    page_path = path.with_suffix(".html")
    if not arguments.overwrite:
        refuse_existing([path, page_path], "Choose another --out, or add --overwrite.")
    signature = SignatureRecord.read(Path(arguments.signature).expanduser())
    cohorts = called_cohorts(ready_to_move(signature), arguments)
    if arguments.study is None and len(cohorts.studies) > 1:
        raise UserError(
            f"A cut-off moves to one site, and the folder has {a_few(cohorts.studies)}. Choose one "
            "with --study."
        )
    if (name := arguments.study or next(iter(cohorts.studies))) not in cohorts.studies:
        raise unknown("study", name, cohorts.studies)
    study, sha256 = cohorts.studies[name], cohorts.collection.preparation[name]["sha256"]
    moved = recalibrate(signature, study, sha256, command_line(arguments))
    write_atomically(page_path, signature_page(moved, path.name, [study]))
    write_atomically(path, moved.as_json())
    print(f"{recalibration_text(moved)}\n\nSignature: {path}\nPage:      {page_path}")
    return 0
