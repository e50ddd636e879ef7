"""The configs of a stored request, made ready to be built again."""

import filecmp
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from ...harness.core.method import CLINICAL
from ...harness.core.records import JobRecord, Request
from ...harness.errors import UserError, a_few
from ...harness.running.code_digests import targets
from ...harness.running.own_code import place_of_file
from ...simulators import Plasmode
from .options import PACKAGED, user_configs
from .order import Config, Given
from .rivals import with_covariates
from .trust import Trust

_GROUPS = {"data": ["data"], "protocol": ["protocol"], "method": ["method", "part"]}


def stored_config(job: JobRecord, given: Mapping[str, Config]) -> Config:
    """An earlier release's gets the keys that it lacks. `given` are methods from Python."""
    defaults = yaml.safe_load((PACKAGED / "config.yaml").read_bytes())
    del defaults["defaults"]
    try:
        found = yaml.safe_load(job.config)
        config = {key: found.get(key, usual) for key, usual in defaults.items()}
        if any(targets(config)):  # Only the groups name code, and `check_code` looks at those.
            raise ValueError
        config |= {
            "source": job.source,
            "chosen_on": found.get("chosen_on", []),
            "data": {key: value for key, value in found["data"].items() if key != "_name_"},
            "protocol": found["protocol"],
            "method": {name: found["method"][name] for name in job.methods},
        }
    except (yaml.YAMLError, TypeError, ValueError, KeyError, AttributeError):
        raise UserError("The folder's request is damaged: its config cannot be read.") from None
    for name, settings in given.items():
        again = {name: settings, f"{name}+{CLINICAL}": with_covariates(settings, job.covariates)}
        config["method"] |= {key: each for key, each in again.items() if key in job.methods}
    return config


def find_data(config: Config, job: JobRecord, request: Request, folder: Path | None) -> None:
    """The data are in `folder`, or at their path from here, or where they were."""
    if path := config["data"].get("path"):
        if folder is not None:
            is_alone = len({each.origin for each in request.jobs}) == 1
            path = folder if is_alone else folder / Path(path).name
        elif not Path(path).expanduser().is_dir():
            path = job.origin.removeprefix(Plasmode.name_prefix)
            if not Path(path).is_dir():
                raise UserError(f"The data are not in {path}. Say where they are: data.path=DIR.")
        config["data"]["path"] = str(path)
    elif folder is not None and job.simulated:
        raise UserError(f"{job.source} is simulated, and reads no data.path.")


def edited_configs(copy: Path, config_dir: str | Path | None) -> list[str]:
    """Those of the user's that are no longer as the run found them."""
    own, kept = user_configs(config_dir), copy / "conf"
    pairs = ((own / p.relative_to(kept), p) for p in sorted(kept.rglob("*.yaml")) if own)
    return [
        str(then.relative_to(kept))
        for now, then in pairs
        if now.is_file() and then.is_file() and not filecmp.cmp(now, then, shallow=False)
    ]


def check_code(config: Config, trust: Trust | None) -> None:
    """Refuse what only Python could give, and what is not trusted."""
    parts = [("data", "data", config["data"]), ("protocol", "protocol", config["protocol"])]
    parts += [("method", f"method {name}", each) for name, each in config["method"].items()]
    for group, what, part in parts:
        if _lacks_an_object(part):
            remedy = {"data": "data=", "method": "methods="}.get(group)
            raise UserError(
                f"The {what} came from Python as an object, which a folder cannot keep."
                + f" Give it again: crossstudy.rerun(folder, {remedy}...)." * bool(remedy)
            )
        if trust and (strangers := trust.strangers(part, *_GROUPS[group])):
            raise UserError(
                f"The {what} needs {a_few(strangers)}, which no config of yours names. Work from "
                "the directory that has its conf/, outside the result folder. Or, if you trust the "
                "folder, add --stored-code to run its copy."
            )


def _lacks_an_object(config: Any) -> bool:
    if not isinstance(config, dict) or isinstance(config, Given):
        return False
    is_description = config.keys() == {"object", "code"}
    is_bare = "_code_" in config and not any(targets(config))
    return is_description or is_bare or any(map(_lacks_an_object, config.values()))


def with_copies(config: Any, copy: Path) -> Any:
    """A method's settings, with each file that they name replaced by its copy."""
    if isinstance(config, Given):
        return config
    if isinstance(config, dict):
        return {key: with_copies(value, copy) for key, value in config.items()}
    if isinstance(config, list):
        return [with_copies(value, copy) for value in config]
    is_copied = isinstance(config, str) and (copy / place_of_file(config)).parent.is_dir()
    return str(copy / place_of_file(config)) if is_copied else config


@contextmanager
def importing_from(copy: Path) -> Iterator[None]:
    """A notebook may have imported other versions of these modules, and gets them back."""
    names = {
        path.stem for path in copy.glob("*") if path.suffix == ".py" or any(path.rglob("*.py"))
    }

    def forget() -> dict[str, Any]:
        loaded = [name for name in sys.modules if name.partition(".")[0] in names]
        return {name: sys.modules.pop(name) for name in loaded}

    earlier = forget()
    sys.path.insert(0, str(copy))
    try:
        yield
    finally:
        sys.path.remove(str(copy))
        forget()
        sys.modules.update(earlier)
