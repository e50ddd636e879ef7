"""`crossstudy check`: does a method keep the contract?"""

import warnings
from argparse import Namespace

from ..api.config.choosing import only_method
from ..api.config.composing import compose_jobs
from ..api.config.jobs import Builder
from ..api.config.options import outcomes_hint
from ..harness.contract import OUTCOMES, can_serve, check_contract
from ..harness.errors import UserError, listed
from .words import order_of


def main(arguments: Namespace) -> int:
    option = arguments.method.removeprefix("method=")
    arguments.overrides = [f"method={option}", *arguments.overrides]
    (composed,) = compose_jobs("config", order_of(arguments))
    methods = {each: Builder().method(*only_method(composed, each)).method for each in OUTCOMES}
    name = only_method(composed, OUTCOMES[0])[0]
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
    if untried := [outcome.title for outcome in OUTCOMES if outcome not in served]:
        print(f"It does not serve {listed(untried)}.{outcomes_hint([name])}")
    print(f"{name} {'breaks' if n_broken else 'keeps'} the contract.")
    return int(n_broken > 0)
