"""What goes into MLflow: a run for each scenario and method, and one for each analysis."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
import yaml

from ..harness.analysis.findings import Findings
from ..harness.analysis.scenarios import flatten
from ..harness.digests import digest
from ..harness.files import as_yaml
from ..methods.hooks import plain_settings
from .sections.common import marked


@dataclass(frozen=True)
class Run:
    identity: str  # of what it computes
    name: str
    parameters: dict[str, str]
    metrics: dict[str, float]
    config: str
    status: str
    tags: dict[str, str] = field(default_factory=dict)
    leads: bool = True  # the best of its scenario: it carries the report even in a huge sweep
    content: str = ""  # of everything in the report that it belongs to


def _key(text: str) -> str:
    """MLflow refuses most punctuation in keys. A digest keeps the changed ones distinct."""
    safe = re.sub(r"[^A-Za-z0-9_. -]|\.(?=\.)|^\.", "_", text)[:100]
    return safe if safe == text else f"{safe}_{digest(text)[:4]}"


def _parameters(settings: Mapping[str, Any]) -> dict[str, str]:
    return {_key(key): str(value)[:5000] for key, value in flatten(settings).items()}


def _finite(metrics: Mapping[str, Any]) -> dict[str, float]:
    return {key: float(value) for key, value in metrics.items() if np.isfinite(value)}


def _metrics(findings: Findings) -> dict[tuple[str, str], dict[str, float]]:
    metrics: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    n_tests = findings.by_test_study.groupby("scenario")["test"].nunique()
    for row in findings.summary.itertuples():
        key = _key(row.metric)
        if row.over != "mean" and (row.metric != findings.metric or n_tests[row.scenario] < 2):
            continue
        key += {"mean": "", "weighted": "_weighted", "study": f"/{_key(str(row.test))}"}[row.over]
        metrics[row.scenario, row.method] |= {key: row.value, f"{key}_se": row.se}
    key = _key(f"{findings.metric}_minus_{findings.baseline}")
    for row in findings.paired[
        findings.paired["over"].isin(["replicates", "samples"])
    ].itertuples():
        found = {"": row.difference, "_low": row.low, "_high": row.high, "_p": row.p_adjusted}
        metrics[row.scenario, row.method] |= {key + part: value for part, value in found.items()}
    seconds = findings.results.table.groupby(["scenario", "method"])["fit_seconds"].mean()
    for unit, value in seconds.items():
        metrics[unit]["fit_seconds"] = value
    return metrics


def _method_runs(findings: Findings) -> Iterator[Run]:
    metrics, ranking = _metrics(findings), findings.ranking
    gaps = findings.results.unfinished.groupby(["scenario", "method"])["kind"].agg(set).to_dict()
    configs = {
        name: yaml.load(s.job.config, yaml.CSafeLoader)
        for name, s in findings.results.scenarios.items()
    }
    for row, leads in zip(ranking.itertuples(), ~ranking.duplicated("scenario"), strict=True):
        scenario, unit = findings.results.scenarios[row.scenario], (row.scenario, row.method)
        job, method = scenario.job, scenario.methods[row.method]
        name, replicates = method.name, sorted(scenario.replicates)
        common = {
            "seed": job.seed,
            "replicates": len(replicates),
            "first_replicate": replicates[0],
        }
        parameters = {
            "method": name,
            "strategy": method.record.strategy,
            "uses_test_cohort": method.record.uses_test_cohort,
            "source": job.source,
            **common,
            "data": job.parameters,
            "protocol": job.protocol,
            "settings": method.record.settings,
        }
        kinds = gaps.get(unit, set())
        yield Run(
            identity=digest(job.scenario, name, method.record.identity, replicates),
            name=f"{marked(findings, row.method)} · {row.scenario}"[:240],
            parameters=_parameters(parameters),
            metrics=_finite(metrics[unit]),
            config=as_yaml(
                configs[row.scenario] | common | {"method": {name: method.record.settings}}
            ),
            status="FAILED" if "failed" in kinds else "RUNNING" if kinds else "FINISHED",
            tags={"scenario": row.scenario, "method": row.method},
            leads=leads,
        )


def mlflow_runs(findings: Findings) -> list[Run]:
    runs = list(_method_runs(findings))
    sweep = sorted(run.identity for run in runs)
    for name, (analysis, finding) in findings.analyses.items():
        settings = plain_settings(getattr(analysis, "__dict__", {}))
        estimates = {
            f"{_key(name)}/{_key(str(row[0]))}/{_key(str(column))}": value
            for row in finding.table.itertuples(index=False)
            for column, value in zip(finding.table.columns[1:], row[1:], strict=True)
            if isinstance(value, Real)
        }
        runs.append(
            Run(
                identity=digest(name, settings, sweep),
                name=f"{name} · {getattr(analysis, 'title', finding.kind)}",
                parameters=_parameters(settings),
                metrics=_finite(estimates),
                config=as_yaml({name: settings}),
                status="RUNNING" if len(findings.results.unfinished) else "FINISHED",
                tags={"mlflow.note.content": " ".join(finding.notes)},
            )
        )
    content = digest([(run.identity, run.name, run.metrics, run.status) for run in runs])
    return [replace(run, content=content) for run in runs]
