"""`crossstudy predict`: CSV on standard output, and notes on standard error."""

import sys
from argparse import Namespace

from ..api.signature import load_signature
from ..harness.files import as_csv

# These flags are keys of studies.yaml.
_READING_FLAGS = (
    "platform", "gene_column", "gene_table", "column", "scale", "blanks", "samples_in", "sheet",
    "decimal",
)  # fmt: skip


def main(arguments: Namespace) -> int:
    table = load_signature(arguments.signature).predict(
        arguments.file,
        prevalence=arguments.prevalence,
        allow_missing=arguments.allow_missing,
        **{key: getattr(arguments, key) for key in _READING_FLAGS},
    )
    sys.stdout.write(as_csv(table))
    return int(table["prediction"].isna().any())  # so that a script notices a sample with no call
