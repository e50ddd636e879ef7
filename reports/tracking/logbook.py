"""Logging runs to MLflow. A run is known by what it computes, so it is never logged twice."""

import itertools
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...harness.files import as_yaml
from . import view
from .runs import Run
from .store import artifact_location, connected, tracking_uri

_MAX_REPORT_BYTES = 50 * 2**20  # in all, for the copies of one report that its runs hold
_IDENTITY, _CONTENT, _USED = "crossstudy.identity", "crossstudy.content", "crossstudy.used"


@dataclass
class _Logged:
    """What MLflow holds of a run."""

    run_id: str
    artifact_uri: str
    name: str
    parameters: dict[str, str]
    status: str
    content: str | None

    @classmethod
    def from_entity(cls, entity: Any) -> "_Logged":
        info, data = entity.info, entity.data
        content = data.tags.get(_CONTENT)
        return cls(info.run_id, info.artifact_uri, info.run_name, data.params, info.status, content)


class Logbook:
    """The runs of one experiment. `log` may be called again and again, as results come in."""

    def __init__(self, experiment_name: str) -> None:
        self._name = experiment_name
        self._logged: dict[str, _Logged] = {}  # by identity
        self._looked_at = 0

    def log(
        self,
        runs: Sequence[Run],
        report: Path | None = None,
        advance: Callable[[float], None] = lambda n_runs: None,
    ) -> None:
        """Make each run, or bring it up to date. The call with the report is the last."""
        everywhere = report and len(runs) * report.stat().st_size <= _MAX_REPORT_BYTES
        with connected() as client:
            experiment = _experiment(client, self._name)
            self._look_for_new_runs(client, experiment)
            names = {logged.name: logged for logged in self._logged.values()}
            for run in runs:
                earlier = self._logged.get(run.identity)
                # An unfinished copy of a folder must not undo what a complete one logged.
                if not (earlier and earlier.status == "FINISHED" and run.status != "FINISHED"):
                    logged = self._update(client, experiment, run, names)
                    if report and (everywhere or run.leads):
                        _repository(logged).log_artifact(str(report))
                advance(1)
            if report:
                client.set_experiment_tag(experiment, view.TAG, view.saved_view(runs))
                client.set_experiment_tag(experiment, _USED, str(_now()))

    def _look_for_new_runs(self, client: Any, experiment: str) -> None:
        """Another command may have logged some since the last look."""
        since, self._looked_at, token = self._looked_at, _now(), None
        while True:
            page = client.search_runs([experiment], f"start_time >= {since}", page_token=token)
            for entity in page:
                identity = entity.data.tags.get(_IDENTITY, entity.info.run_id)
                self._logged[identity] = _Logged.from_entity(entity)
            if not (token := page.token):
                return

    def _update(self, client: Any, experiment: str, run: Run, names: dict[str, _Logged]) -> _Logged:
        from mlflow.entities import Metric, Param, RunTag

        logged = self._logged.get(run.identity)
        # A run is finished last of all, so one whose logging was cut short is logged again.
        if logged and (logged.status, logged.content) == ("FINISHED", run.content):
            return logged
        name = next(n for n in _names(run, names.get(run.name)) if names.get(n, logged) is logged)
        tags = {**run.tags, _IDENTITY: run.identity, _CONTENT: run.content}
        if logged:
            client.update_run(logged.run_id, "RUNNING", name)
        else:
            logged = _Logged.from_entity(client.create_run(experiment, tags=tags, run_name=name))
            tags = {}
        client.log_batch(
            logged.run_id,
            [Metric(key, value, _now(), 0) for key, value in run.metrics.items()],
            [Param(k, v) for k, v in run.parameters.items() if k not in logged.parameters],
            [RunTag(key, value) for key, value in tags.items()],
        )
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "config.yaml").write_text(as_yaml(run.config), "utf-8")
            _repository(logged).log_artifacts(folder)
        if run.status != "RUNNING":
            client.set_terminated(logged.run_id, run.status)
        logged.name, logged.status, logged.content = name, run.status, run.content
        logged.parameters = run.parameters | logged.parameters
        self._logged[run.identity] = names[name] = logged
        return logged


def _names(run: Run, namesake: _Logged | None) -> Iterator[str]:
    """Names for a run, best first. If its own is taken, the next says what sets it apart."""
    yield run.name
    theirs = namesake.parameters if namesake else {}
    different = [f"{k}={v[:30]}" for k, v in run.parameters.items() if theirs.get(k, v) != v]
    name = " · ".join([run.name, *different[:2]])[:240]
    yield name
    yield from (f"{name} ({number})" for number in itertools.count(2))


def _repository(logged: _Logged) -> Any:
    # client.log_artifact would first read the whole run back.
    from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

    return get_artifact_repository(logged.artifact_uri, tracking_uri())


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
    """The address, within MLflow's UI, of the experiment that was last reported to."""
    with connected() as client:
        experiments = [e for e in client.search_experiments() if e.name != "Default"]
    if not experiments:
        return ""
    last = max(experiments, key=lambda e: int(e.tags.get(_USED, e.creation_time)))
    return view.page(last.experiment_id, has_view=view.TAG in last.tags)


def _now() -> int:
    return int(time.time() * 1000)
