"""`crossstudy predict`: CSV on standard output, and notes on standard error."""

import sys
from argparse import Namespace
from pathlib import Path

from ..harness.files import as_csv
from ..harness.inputs.settings import StudyFiles
from ..harness.signatures.applying import predict
from ..harness.signatures.signature import Signature


def main(arguments: Namespace) -> int:
    signature = Signature.read(Path(arguments.signature).expanduser())
    files = StudyFiles(
        "new samples",
        (Path(arguments.file).expanduser(),),
        platform=Path(arguments.platform).expanduser() if arguments.platform else None,
        gene_column=arguments.gene_column,
        scale=arguments.scale,
        samples_in=arguments.samples_in,
        sheet=arguments.sheet,
        decimal=arguments.decimal,
    )
    table, notes = predict(signature, files, arguments.allow_missing)
    sys.stdout.write(as_csv(table))
    for note in notes:
        print(note, file=sys.stderr)
    return 0
