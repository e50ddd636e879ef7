"""Logging runs to MLflow. A run is known by what it computes, so it is never logged twice."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from ...harness.digests import digest
from ...harness.files import as_yaml, write_atomically
from ..page.html import without_downloads
from . import view
from .moving import runs_of
from .naming import colour_for, names_beside
from .runs import COLOUR, DATA, Run
from .store import artifact_location, connected, database, tracking_uri

_MAX_REPORT_BYTES = 50 * 2**20  # in all, for the copies of one report that its runs hold
_IDENTITY, _CONTENT, _STARTED = "crossstudy.identity", "crossstudy.content", "crossstudy.started"
_SUPERSEDED = "superseded"


@dataclass
class _Logged:
    """What MLflow holds of a run."""

    run_id: str
    artifact_uri: str
    name: str
    parameters: dict[str, str]
    status: str
    tags: dict[str, str]

    @classmethod
    def from_entity(cls, entity: Any) -> "_Logged":
        info, data = entity.info, entity.data
        return cls(
            info.run_id, info.artifact_uri, info.run_name, data.params, info.status, data.tags
        )


class Logbook:
    """The runs of one experiment. `log` may be called again and again, as results come in.

    `started` is when their request was made, which decides which of two runs supersedes the other.
    """

    def __init__(self, experiment_name: str, started: str = "") -> None:
        self._name, self._started = experiment_name, started
        self._logged: dict[str, _Logged] = {}  # by identity
        self._named: dict[str, _Logged] = {}
        self._colours: dict[str, str] = {}  # by method
        self._looked_at = 0

    def log(
        self,
        runs: Sequence[Run],
        report: Path | None = None,
        advance: Callable[[float], None] = lambda n_runs: None,
    ) -> None:
        """Make each run, or bring it up to date. The call with the report is the last."""
        # MLflow shows a page in a frame that allows no download.
        page = without_downloads(report.read_text("utf-8")) if report else ""
        everywhere = len(runs) * len(page) <= _MAX_REPORT_BYTES
        with connected() as client:
            experiment = _experiment(client, self._name)
            self._look_for_new_runs(client, experiment)
            for run in runs:
                earlier = self._logged.get(run.identity)
                # An unfinished copy of a folder must not undo what a complete one logged.
                if not (earlier and earlier.status == "FINISHED" and run.status != "FINISHED"):
                    logged = self._update(client, experiment, run)
                    if page and (everywhere or run.leads):
                        _attach(client, logged, "report.html", page)
                advance(1)
            if report:
                client.set_experiment_tag(experiment, view.TAG, view.saved_view(runs, _now()))
                client.set_experiment_tag(experiment, _used_by_me(), str(_now()))
            if database(tracking_uri()):  # It is locked, so the new runs are all our own.
                self._looked_at = _now()

    def _look_for_new_runs(self, client: Any, experiment: str) -> None:
        """Another command may have logged some since the last look."""
        since, self._looked_at = self._looked_at, _now()
        for found in map(
            _Logged.from_entity, runs_of(client, experiment, f"start_time >= {since}")
        ):
            identity = found.tags.get(_IDENTITY, found.run_id)
            self._logged[identity] = self._named[found.name] = found
            if COLOUR in found.tags and "method" in found.parameters:
                self._colours.setdefault(found.parameters["method"], found.tags[COLOUR])

    def _update(self, client: Any, experiment: str, run: Run) -> _Logged:
        from mlflow.entities import Metric, Param, RunTag

        logged = self._logged.get(run.identity)
        # A run is finished last of all, so one whose logging was cut short is logged again.
        is_whole = logged and (logged.status, logged.tags.get(_CONTENT)) == (
            "FINISHED",
            run.content,
        )
        if logged and is_whole and not logged.tags.get(_SUPERSEDED):
            return logged
        tags = run.tags | {_IDENTITY: run.identity, _CONTENT: run.content, _STARTED: self._started}
        if COLOUR in tags:
            tags[COLOUR] = colour_for(run.parameters["method"], tags[COLOUR], self._colours)
        name, reason = self._settle_name(client, run, logged)
        if reason or (logged and _SUPERSEDED in logged.tags):
            tags[_SUPERSEDED] = reason
        if logged:
            client.update_run(logged.run_id, "RUNNING", name)
        else:
            logged = _Logged.from_entity(client.create_run(experiment, tags=tags, run_name=name))
        client.log_batch(
            logged.run_id,
            [Metric(key, value, _now(), 0) for key, value in run.metrics.items()],
            [Param(k, v) for k, v in run.parameters.items() if k not in logged.parameters],
            [RunTag(k, v) for k, v in tags.items() if logged.tags.get(k) != v],
        )
        _attach(client, logged, "config.yaml", as_yaml(run.config))
        if run.status != "RUNNING":
            client.set_terminated(logged.run_id, run.status)
        logged.status, logged.tags = run.status, logged.tags | tags
        logged.parameters = run.parameters | logged.parameters
        self._logged[run.identity] = self._renamed(logged, name)
        return logged

    def _settle_name(self, client: Any, run: Run, logged: _Logged | None) -> tuple[str, str]:
        """Its name, and why it is superseded if it is. Of two runs with the same settings, the
        earlier is, whichever was logged first."""
        name = run.name
        for name in names_beside(run.name, run.parameters, self._parameters_of(run.name)):
            rival = self._named.get(name, logged)
            if rival is None or rival is logged:
                return name, ""
            if DATA in run.tags and rival.parameters == run.parameters:
                break
        assert rival is not None
        has_same_data = rival.tags.get(DATA, run.tags[DATA]) == run.tags[DATA]
        reason = "the code or a library changed" if has_same_data else "the data changed"
        is_earlier = self._started < rival.tags.get(_STARTED, "")
        names = names_beside(f"{name[:190]} ({_SUPERSEDED}: {reason})", {}, {})
        loser = logged if is_earlier else rival
        marked = next(each for each in names if self._named.get(each, loser) is loser)
        if is_earlier:
            return marked, reason
        client.update_run(rival.run_id, name=marked)
        client.set_tag(rival.run_id, _SUPERSEDED, reason)
        self._renamed(rival, marked).tags[_SUPERSEDED] = reason
        return name, ""

    def _parameters_of(self, name: str) -> dict[str, str]:
        return self._named[name].parameters if name in self._named else {}

    def _renamed(self, logged: _Logged, name: str) -> _Logged:
        if self._named.get(logged.name) is logged:
            del self._named[logged.name]
        logged.name, self._named[name] = name, logged
        return logged


def _attach(client: Any, logged: _Logged, name: str, text: str) -> None:
    if (place := urlparse(logged.artifact_uri)).scheme == "file":
        # The client would first read the whole run back.
        write_atomically(Path(unquote(place.path), name), text)
    else:
        client.log_text(logged.run_id, text, name)


def _experiment(client: Any, name: str) -> str:
    from mlflow.exceptions import MlflowException

    # A deleted experiment keeps its name blocked.
    while (known := client.get_experiment_by_name(name)) and known.lifecycle_stage != "active":
        name += "+"
    if known:
        return str(known.experiment_id)
    try:
        return str(client.create_experiment(name, artifact_location()))
    except MlflowException:  # Another process may just have made it.
        if known := client.get_experiment_by_name(name):
            return str(known.experiment_id)
        raise


def last_used_page() -> str:
    """The address, within MLflow's UI, of the experiment that this user last reported to.

    Failing that, it is a local store's newest. A server's others are colleagues'.
    """
    with connected() as client:
        experiments = [e for e in client.search_experiments() if e.name != "Default"]
    if database(tracking_uri()) is None:
        experiments = [each for each in experiments if _used_by_me() in each.tags]
    if not experiments:
        return ""
    last = max(experiments, key=lambda e: (int(e.tags.get(_used_by_me(), 0)), e.creation_time))
    return view.page(last.experiment_id, has_view=view.TAG in last.tags)


def _used_by_me() -> str:
    """The key of a tag. Containers often give everyone one login, so the server's counts too."""
    names = (os.environ.get(key) for key in ("MLFLOW_TRACKING_USERNAME", "LOGNAME", "USER", "HOME"))
    return f"crossstudy.used.{digest(os.getuid(), *names)[:8]}"


def _now() -> int:
    return int(time.time() * 1000)
