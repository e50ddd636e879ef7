"""`crossstudy predict`: CSV on standard output, and notes on standard error."""

import sys
from argparse import Namespace
from pathlib import Path

from ..harness.files import as_csv
from ..harness.formats.settings import StudyFiles, parse_settings
from ..harness.signatures.applying import predict
from ..harness.signatures.record import SignatureRecord
from . import terminal
from .signature_arguments import prevalence_for

_READING_FLAGS = (
    "file", "platform", "gene_column", "gene_table", "column", "scale", "blanks", "samples_in",
    "sheet", "decimal",
)  # fmt: skip


def _files(arguments: Namespace) -> StudyFiles:
    """The flags are the keys of `studies.yaml`."""
    given = {key: getattr(arguments, key) for key in _READING_FLAGS}
    return StudyFiles("new samples", **parse_settings(given, Path()))


def main(arguments: Namespace) -> int:
    path = Path(arguments.signature).expanduser()
    with terminal.progress_bar("Reading and calling the samples", transient=True):
        signature = SignatureRecord.read(path)
        prevalence, files = prevalence_for(signature, arguments), _files(arguments)
        table, notes = predict(signature, files, arguments.allow_missing, [path.parent], prevalence)
    sys.stdout.write(as_csv(table))
    for note in notes:
        print(note, file=sys.stderr)
    return int(table["prediction"].isna().any())  # so that a script notices a sample with no call
