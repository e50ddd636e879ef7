"""`crossstudy check`: does a method keep the contract?"""

import warnings
from argparse import Namespace

from ..harness.contract import check_contract
from .config.composing import compose_jobs, only_method
from .config.jobs import build_method


def main(arguments: Namespace) -> int:
    option = arguments.method.removeprefix("method=")
    arguments.overrides = [f"method={option}", *arguments.overrides]
    (composed,) = compose_jobs("config", arguments)
    name, settings = only_method(composed.config)
    method, _ = build_method(name, settings)
    n_broken = 0
    with warnings.catch_warnings(action="ignore"):
        for promise, problem in check_contract(method):
            print(f"FAIL  {promise}: {problem}" if problem else f"ok    {promise}", flush=True)
            n_broken += problem is not None
    print(f"{name} {'breaks' if n_broken else 'keeps'} the contract.")
    return int(n_broken > 0)
