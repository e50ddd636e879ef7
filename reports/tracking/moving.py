"""Following a local store that has been moved or copied, together with its artifacts.

MLflow keeps absolute paths to artifacts, and has no call that changes them. So each experiment is
made again here, and the old one is set aside under another name.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

_COPIED_FROM, _COPIED_TO = "crossstudy.copied_from", "crossstudy.copied_to"


def runs_of(client: Any, experiment: str, condition: str = "") -> Iterator[Any]:
    """One search stops at 1,000."""
    token = None
    while True:
        yield from (page := client.search_runs([experiment], condition, page_token=token))
        if not (token := page.token):
            return


def follow_move(client: Any, artifacts: Path) -> None:
    for old in client.search_experiments():
        place = old.artifact_location
        is_ours = place.startswith("file:") and place.endswith(f"/{artifacts.name}")
        if is_ours and place != artifacts.as_uri() and _COPIED_TO not in old.tags:
            _make_again(client, old, artifacts)


def _make_again(client: Any, old: Any, artifacts: Path) -> None:
    """If this is cut short, the next call goes on from there."""
    name = old.name.removesuffix(suffix := f" (before move {old.experiment_id})")
    client.rename_experiment(old.experiment_id, name + suffix)
    known = client.get_experiment_by_name(name)
    new = known.experiment_id if known else client.create_experiment(name, artifacts.as_uri())
    for key, value in old.tags.items():
        client.set_experiment_tag(new, key, value)
    copies = {run.data.tags.get(_COPIED_FROM): run for run in runs_of(client, new)}
    for run in runs_of(client, old.experiment_id):
        info, tags = run.info, run.data.tags | {_COPIED_FROM: run.info.run_id}
        copy = copies.get(info.run_id) or client.create_run(new, info.start_time, tags)
        _fill(client, copy.info.run_id, run)
        if (artifacts / info.run_id).is_dir():
            (artifacts / info.run_id).rename(artifacts / copy.info.run_id)
    client.set_experiment_tag(old.experiment_id, _COPIED_TO, new)
    # `mlflow gc` erases a deleted experiment's artifacts, which in a copy are the original's.
    if not Path(unquote(urlparse(old.artifact_location).path)).exists():
        client.delete_experiment(old.experiment_id)


def _fill(client: Any, run_id: str, original: Any) -> None:
    from mlflow.entities import Param

    info, data = original.info, original.data
    metrics = [each for key in data.metrics for each in client.get_metric_history(info.run_id, key)]
    client.log_batch(run_id, metrics, [Param(*each) for each in data.params.items()])
    if info.status != "RUNNING":
        client.set_terminated(run_id, info.status, info.end_time)
