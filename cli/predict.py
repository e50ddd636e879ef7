"""`crossstudy predict`: CSV on standard output, and notes on standard error."""

import sys
from argparse import Namespace

from ..api.signature import load_signature
from ..harness.core.decisions import PREDICT_KEYS
from ..harness.files import as_csv


def main(arguments: Namespace) -> int:
    table = load_signature(arguments.signature).predict(
        arguments.file,
        prevalence=arguments.prevalence,
        allow_missing=arguments.allow_missing,
        covariates=arguments.covariates,
        **{key: getattr(arguments, key) for key in PREDICT_KEYS},
    )
    sys.stdout.write(as_csv(table))
    return int(table["prediction"].isna().any())  # so that a script notices a sample with no call
