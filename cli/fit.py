"""`crossstudy fit`: a signature from all the studies, and a page on how far to trust it."""

from argparse import Namespace

from ..api.config.composing import compose_jobs
from ..api.fitting import fit_composed
from ..api.signature import signature_files
from .words import order_of


def main(arguments: Namespace) -> int:
    (composed,) = compose_jobs("fit", order_of(arguments))
    print(signature := fit_composed(composed, saves=True), end="\n\n")
    path, page, scores = signature_files(composed.config["model"], "model")
    print(f"Signature: {path}\nPage:      {page}\nHeld out:  {scores}")
    clinical = " --covariates FILE" * bool(signature.covariates)
    print(f"Next:      crossstudy predict {path} FILE{clinical}")
    return 0
