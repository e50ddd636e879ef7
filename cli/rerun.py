"""`crossstudy rerun`: fit a folder's run again, and say whether the numbers agree."""

from argparse import Namespace

from ..api.rerunning import rerun
from ..harness.errors import UserError
from ..harness.running.plugins import keep_sources

_KEYS = ("data.path", "n_jobs", "out")


def main(arguments: Namespace) -> int:
    keys = dict(word.partition("=")[::2] for word in arguments.overrides)
    for key in keys.keys() - set(_KEYS):
        raise UserError(f"{key} comes from the record. `rerun` takes only {', '.join(_KEYS)}.")
    n_jobs = keys.get("n_jobs", "-1")
    keep_sources({})
    again = rerun(
        arguments.folder,
        out=keys.get("out", arguments.out),
        request=arguments.request,
        data=keys.get("data.path"),
        stored_code=arguments.stored_code,
        config_dir=arguments.config_dir,
        n_jobs=int(n_jobs) if n_jobs.removeprefix("-").isdecimal() else n_jobs,
    )
    print(f"\n{again}")
    return int(not again.agrees)
