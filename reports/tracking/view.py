"""The view that `crossstudy ui` opens: which columns, in which order, and which charts.

It is saved as MLflow's own Views menu saves one, in a tag of the experiment, and is listed there.
"""

import json
from collections.abc import Sequence
from typing import Any

from .runs import Run

_KEY = "crossstudy"
TAG = f"mlflow.sharedViewState.{_KEY}"
# MLflow keeps these two in the browser, where no call can reach.
HINT = (
    f"MLflow drops the columns on a reload: choose {_KEY} under Views. If another experiment opens "
    "as GenAI, choose Model training there, once."
)
_MAX_FACTORS = 6  # A tag holds 5,000 characters.


def page(experiment: str, has_view: bool) -> str:
    """Experiments open in MLflow's GenAI view, unless the address asks for the table of runs."""
    table = f"#/experiments/{experiment}/runs?workflowType=machine_learning"
    return f"{table}&viewStateShareKey={_KEY}" if has_view else table


def saved_view(runs: Sequence[Run], now: int) -> str:
    """Method, factors and the ranking metric, best first, and that metric against each factor."""
    rankings = list(dict.fromkeys(run.ranking for run in runs if run.ranking))
    metric, is_lower_better = rankings[0] if rankings else ("fit_seconds", True)
    factors = list(dict.fromkeys(key for run in runs for key in run.factors))[:_MAX_FACTORS]
    # The metric comes first, so that it is in sight on a small screen however many the factors.
    keys = [("metrics", metric), *(("params", key) for key in ("method", *factors))]
    keys += [("metrics", name + part) for name, _ in rankings for part in ("", "_se")]
    widths = {f"{kind}.`{key}`": max(100, 7 * len(key) + 20) for kind, key in keys}
    view = {
        "orderByKey": f"metrics.`{metric}`",
        "orderByAsc": is_lower_better,
        "selectedColumns": list(widths),
        "columnOrder": list(widths),
        "columnWidths": widths,
        "runsHiddenMode": "SHOW_ALL",
        "compareRunSections": [{"uuid": _KEY, "name": "By factor", "display": True, "columns": 1}],
        "compareRunCharts": [_chart(metric, factor) for factor in factors or ["method"]],
    }
    named = {"name": _KEY, "createdAt": now, "state": json.dumps(view, separators=(",", ":"))}
    return json.dumps(named)


def _chart(metric: str, factor: str) -> dict[str, Any]:
    return {
        "uuid": factor,
        "type": "SCATTER",
        "metricSectionId": _KEY,
        "xaxis": {"key": factor, "type": "PARAM"},
        "yaxis": {"key": metric, "type": "METRIC"},
    }
