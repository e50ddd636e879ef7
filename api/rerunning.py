"""`rerun`: fit a folder's run again from its record, and say whether the numbers agree."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..harness.errors import UserError, unknown
from ..harness.files import as_csv
from ..harness.results.agreement import (
    Change,
    Stored,
    changes,
    compare_fits,
    n_compared,
    table_differences,
)
from ..harness.running.plugins import keeps_sources
from ..harness.running.store import Store
from ..reports.rerun import verdict
from ..reports.tracking.logbook import Logbook
from . import result_folders
from .arguments import data_config, items_by_label
from .config import stored
from .config.jobs import Builder, whole_number
from .config.objects import evaluator_config, method_config
from .config.order import Config, Order
from .config.trust import Trust, trusted_evaluators
from .pool import Pool
from .progress import progress_bar
from .publishing import Publisher, scored, unpublished
from .reporting import chosen_request
from .request_record import Record, make_request
from .result import Result

_WHERE_FROM = (
    "\nPlugins and their files are looked for from the working directory. Add --stored-code to use "
    "the folder's copies, if you trust it."
)


@dataclass(frozen=True, repr=False)
class Rerun:
    """A run that was fitted again. It shows what `crossstudy rerun` prints.

    Attributes
    ----------
    fits : DataFrame
        For each source and method, how many fits are `different`, and by how much.
    columns : list of str
        What differs in the folder's results.csv.
    changes : list of (kind, what)
        What has changed. The kinds are data, code, setting, library and config.
    result : Result
        The result of the new fits.
    """

    fits: pd.DataFrame
    columns: Sequence[str]
    changes: Sequence[Change]
    result: Result

    @property
    def agrees(self) -> bool:
        """Whether some fits could be compared, and nothing differs by more than rounding."""
        return bool(n_compared(self.fits) and not (self.fits["different"].any() or self.columns))

    def __repr__(self) -> str:
        return verdict(self.agrees, self.fits, self.columns, self.changes)


def rerun(
    folder: str | Path,
    *,
    out: str | Path | None = None,
    request: str | None = None,
    data: Any = None,
    methods: Any = None,
    metrics: Any = None,
    stored_code: bool = False,
    config_dir: str | Path | None = None,
    n_jobs: int = -1,
) -> Rerun:
    """Fit everything again from a folder's record, and compare. It is `crossstudy rerun`.

    The folder is not changed. Every call must be the same, and every score, probability and number
    of results.csv must agree to 1e-7.

    Parameters
    ----------
    out : str or Path
        A new folder for the new results. Without it, they leave no file behind.
    request : str
        The key of one of the folder's runs. By default it is the one that its report shows.
    data : folder, or anything else that `run` takes
        If the data have moved, or were in memory.
    methods, metrics : list, or dict by label
        Those that the run was given as Python objects.
    stored_code : bool
        Run the folder's copy of the plugins, and whatever else its configs name. Otherwise only
        built-in code runs, and that which your own configs name.
    """
    store, from_shell = Store(Path(folder).expanduser()), keeps_sources()
    old = Stored(store, chosen_request(store, request))
    out = None if out is None else Path(out).expanduser()
    if out is not None and Store(out).exists:
        raise UserError(
            f"{out} holds fits already, and all must be made anew. Choose a new folder."
        )
    with ExitStack() as stack:
        copy = store.code_folder(old.request).resolve() if stored_code else None
        if copy:
            stack.enter_context(stored.importing_from(copy))
        trust = None if copy else Trust([store.folder], config_dir)
        with progress_bar("Reading and checking the data"):
            configs, builder = _configs(old, data, methods, metrics, trust, copy), Builder()
            cores = {"n_jobs": whole_number({"n_jobs": n_jobs}, "n_jobs", -1, 4096)}
            try:
                parts = builder.parts([config | cores for config in configs])
            except UserError as error:
                has_copy = not stored_code and store.code_folder(old.request).is_dir()
                raise UserError(f"{error}{_WHERE_FROM * has_copy}") from None
            order = Order([], old.request.command, config_dir)
            asked = make_request(order, parts, old.request.left_out, builder)
        passing = Store(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        new_store = result_folders.store_for_run(asked, out, out, False) if out else passing
        record = Record(new_store, asked)
        record.add(asked, parts, {})
        with closing(Pool(parts, new_store, from_shell)) as pool:
            pool.fit([part.job for part in parts], leaves_line=from_shell)
        new = Stored(new_store, record.closed(has_ended=True))
        results = scored([new], record.evaluators, new.request.baseline)
        if out:
            logbook = Logbook(results.name, new.request.started)
            result = Publisher(results, logbook, from_shell).in_store(new_store)
        else:
            result = unpublished(results)
        fits = compare_fits(old, new)
        columns = _columns(old, result, is_whole=not fits["unchecked"].any())
        edited = stored.edited_configs(store.code_folder(old.request), config_dir)
        found = [*changes(old, new), *(Change("config", name) for name in edited)]
        return Rerun(fits, columns, found, result)


def _configs(
    old: Stored, data: Any, methods: Any, metrics: Any, trust: Trust | None, copy: Path | None
) -> list[Config]:
    request = old.request
    given = {name: method_config(each) for name, each in items_by_label(methods, "method").items()}
    known = {name for job in request.jobs for name in job.methods}
    for name in given.keys() - known:
        raise unknown("method of that run:", name, known)
    measures = {
        name: evaluator_config(each) for name, each in items_by_label(metrics, "metric").items()
    }
    measures = {name: each for name, each in measures.items() if not isinstance(each, str)}
    others = {name: each for name, each in request.evaluators.items() if name not in measures}
    at_hand = {name: others[name] for name in trusted_evaluators(others, trust)} | measures
    folder = Path(data).expanduser() if isinstance(data, str | Path) else None
    in_memory = None if folder or data is None else data_config(data, {})
    configs = []
    for job in request.jobs:
        config = stored.stored_config(job, given)
        config["evaluator"] = {name: at_hand[name] for name in job.evaluators if name in at_hand}
        if in_memory is None:
            stored.find_data(config, job, request, folder)
        else:
            config["data"] = in_memory
        stored.check_code(config, trust)
        if copy:
            config["method"] = stored.with_copies(config["method"], copy)
        configs.append(config)
    return configs


def _columns(old: Stored, result: Result, is_whole: bool) -> list[str]:
    """A folder's results.csv is that of the request that its report shows."""
    shown, path = result_folders.latest_request(old.store), old.store.folder / "results.csv"
    if shown is None or shown.key != old.request.key or not path.is_file():
        return []
    try:
        return table_differences(path.read_bytes(), as_csv(result.table).encode(), is_whole)
    except (ValueError, KeyError):
        return ["all, because it cannot be read"]
