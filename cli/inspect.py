"""`crossstudy inspect`: are these cohorts fit to combine?"""

from argparse import Namespace

from ..api.config.composing import compose_jobs
from ..api.config.sources import cohorts_of
from .words import order_of


def main(arguments: Namespace) -> int:
    (composed,) = compose_jobs("inspect", order_of(arguments))
    print(cohorts := cohorts_of(composed.config))
    if arguments.write:
        print(
            f"\nThese decisions are now in {cohorts.save_decisions(overwrite=arguments.overwrite)}."
        )
    return 0
