"""`crossstudy run`: check everything, do what the store lacks, and report."""

from argparse import Namespace

from ..api.config.composing import compose_jobs
from ..api.config.data_defaults import preview
from ..api.config.overrides import key_of
from ..api.running import carry_out
from ..harness.files import as_yaml
from .words import order_of


def main(arguments: Namespace) -> int:
    keys = set(map(key_of, arguments.overrides))
    if "data.path" in keys and not keys & {"data", "experiment"}:
        arguments.overrides = ["data=files", *arguments.overrides]
    order = order_of(arguments, arguments.multirun)
    if arguments.cfg:
        print(as_yaml(preview(compose_jobs("config", order)[0])), end="")
        return 0
    return int(not carry_out(order).is_complete)
