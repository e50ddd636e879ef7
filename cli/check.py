"""`crossstudy check`: does a method keep the contract?"""

import warnings
from argparse import Namespace

from ..harness.contract import OUTCOMES, can_serve, check_contract
from ..harness.errors import UserError
from .config.composing import compose_jobs, only_method
from .config.jobs import build_method, settings_for


def main(arguments: Namespace) -> int:
    option = arguments.method.removeprefix("method=")
    arguments.overrides = [f"method={option}", *arguments.overrides]
    (composed,) = compose_jobs("config", arguments)
    name, settings = only_method(composed.config)
    methods = {each: build_method(name, settings_for(each, name, settings))[0] for each in OUTCOMES}
    served = {
        outcome: method
        for outcome, method in methods.items()
        if can_serve(method, outcome, on_trial=True)
    }
    if not served:
        raise UserError(f"The parts of {name} have no outcome in common.")
    n_broken = 0
    with warnings.catch_warnings(action="ignore"):
        for outcome, method in served.items():
            print(f"For {outcome.title}:")
            for promise, problem in check_contract(method, outcome):
                print(f"FAIL  {promise}: {problem}" if problem else f"ok    {promise}", flush=True)
                n_broken += problem is not None
    print(f"{name} {'breaks' if n_broken else 'keeps'} the contract.")
    return int(n_broken > 0)
