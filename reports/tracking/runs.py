"""What goes into MLflow: a run for each scenario and method, and one for each analysis."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import yaml

from ...harness.digests import digest
from ...harness.results.comparison import Comparison
from ...harness.results.models import typical_tuning
from ...harness.results.scenarios import Scenario, Variant, flatten
from ...harness.stats.adjusted import POOLED
from ...methods.hooks import plain_settings
from ..charts.styles import styles_for
from ..comparison.common import marked

COLOUR, DATA = "mlflow.runColor", "crossstudy.data"  # tags


@dataclass(frozen=True)
class Run:
    identity: str  # a digest of what it computes
    name: str
    parameters: dict[str, str]
    metrics: dict[str, float]
    config: Mapping[str, Any]
    status: str
    tags: dict[str, str] = field(default_factory=dict)
    leads: bool = True  # the best of its scenario: it carries the report even in a huge sweep
    ranking: tuple[str, bool] | None = None  # the first metric's key, and whether lower is better
    factors: Sequence[str] = ()  # the parameters that set it apart from the others of its report

    @property
    def content(self) -> str:
        return digest(self.name, self.parameters, self.metrics, self.status, self.tags)


def _key(text: str) -> str:
    """MLflow refuses most punctuation in keys. A digest keeps the changed ones distinct."""
    safe = re.sub(r"[^A-Za-z0-9_. -]|\.(?=\.)|^\.", "_", text)[:100]
    return safe if safe == text else f"{safe}_{digest(text)[:4]}"


def _parameters(settings: Mapping[str, Any]) -> dict[str, str]:
    return {_key(key): str(value)[:5000] for key, value in flatten(settings).items()}


def _finite(metrics: Mapping[str, Any]) -> dict[str, float]:
    return {key: float(value) for key, value in metrics.items() if np.isfinite(value)}


def _metrics(comparison: Comparison) -> dict[tuple[str, str], dict[str, float]]:
    metrics: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    n_tests = comparison.by_test_study.groupby("scenario")["test"].nunique()
    for row in comparison.summary.itertuples():
        key = _key(row.metric)
        if row.over != "mean" and (row.metric != comparison.metric or n_tests[row.scenario] < 2):
            continue
        key += {"mean": "", "weighted": "_weighted", "study": f"/{_key(str(row.test))}"}[row.over]
        metrics[row.scenario, row.method] |= {key: row.value, f"{key}_se": row.se}
    ranked_by = comparison.performance[comparison.performance["metric"] == comparison.metric]
    for row in ranked_by[ranked_by["over"] != "study"].itertuples():
        key = _key(row.metric) + {"studies": "_pooled", "further": "_further"}.get(row.over, "")
        parts = {"_low": row.low, "_high": row.high}
        if row.over == "studies":
            parts |= {"": row.estimate, "_tau2": row.tau2, "_i2": row.i2}
        metrics[row.scenario, row.method] |= {key + part: value for part, value in parts.items()}
    for row in comparison.nulls.itertuples():
        metrics[row.scenario, row.method][f"{_key(row.metric)}_permutation_p"] = row.p
    for tuning in comparison.tunings:
        if (fair := tuning.mean) is not None:
            key = f"{_key(comparison.metric)}_fair"
            parts = {"": fair.estimate, "_low": fair.low, "_high": fair.high}
            metrics[tuning.scenario, tuning.best] |= {key + k: value for k, value in parts.items()}
    key = _key(f"{comparison.metric}_minus_{comparison.baseline}")
    for row in comparison.paired[
        comparison.paired["over"].isin(["replicates", "samples"])
    ].itertuples():
        parts = {"": row.difference, "_low": row.low, "_high": row.high, "_p": row.p_adjusted}
        metrics[row.scenario, row.method] |= {key + part: value for part, value in parts.items()}
    tables = comparison.question_tables
    for name, key, column, rows in (
        ("adjusted", "log_adjusted_ratio", "estimate", tables["adjusted"]["test"] == POOLED),
        ("added-value", "gain_over_clinical", "gain", tables["added-value"]["over"] == "samples"),
    ):
        # A simulation's replicates each have an interval, and their mean has none.
        for row in (
            tables[name][rows].drop_duplicates(["scenario", "method"], keep=False).itertuples()
        ):
            parts = {"": getattr(row, column), "_low": row.low, "_high": row.high}
            metrics[row.scenario, row.method] |= {key + part: each for part, each in parts.items()}
    for unit, shares in tables["random"].groupby(["scenario", "method"])["share_as_good"]:
        metrics[unit]["random_share_as_good"] = shares.mean()
    means = comparison.results.table.groupby(["scenario", "method"])[
        ["fit_seconds", "n_genes"]
    ].mean()
    for unit, values in means.to_dict("index").items():
        metrics[unit] |= values
    return metrics


def _factors(scenario: Scenario, method: Variant, parameters: Mapping[str, str]) -> list[str]:
    """The keys, among a run's parameters, of what the sweep varies."""
    keys = [form for key in scenario.factors for form in (f"data.{key}", key, f"{key}.name")]
    keys += [f"settings.{step}{key}" for key in method.factors for step in ("estimator.", "")]
    return [key for key in map(_key, keys) if key in parameters]


def method_runs(comparison: Comparison) -> Iterator[Run]:
    metrics, ranking, tuned = _metrics(comparison), comparison.ranking, typical_tuning(comparison)
    styles = styles_for({name: name for _, job in comparison.jobs for name in job.methods})
    sources = {job.source for _, job in comparison.jobs}
    gaps = comparison.results.unfinished.groupby(["scenario", "method"])["kind"].agg(set).to_dict()
    configs = {
        name: yaml.load(s.job.config, yaml.CSafeLoader)
        for name, s in comparison.results.scenarios.items()
    }
    for row, leads in zip(ranking.itertuples(), ~ranking.duplicated("scenario"), strict=True):
        scenario, unit = comparison.results.scenarios[row.scenario], (row.scenario, row.method)
        job, method = scenario.job, scenario.methods[row.method]
        name, replicates = method.name, sorted(scenario.replicates)
        common = {
            "seed": job.seed,
            "replicates": len(replicates),
            "first_replicate": replicates[0],
        }
        settings = {
            "method": name,
            "strategy": method.record.strategy,
            "uses_test_cohort": method.record.uses_test_cohort,
            "source": job.source,
            **common,
            "data": job.parameters,
            "protocol": job.protocol,
            "settings": method.record.parameters | flatten(method.record.settings),
        }
        kinds, parameters = gaps.get(unit, set()), _parameters(settings)
        chosen = {f"tuned/{_key(key)}": value for key, value in tuned.get(unit, {}).items()}
        numbers = {key: value for key, value in chosen.items() if isinstance(value, float)}
        texts = {key: value[:250] for key, value in chosen.items() if isinstance(value, str)}
        yield Run(
            identity=digest(job.scenario, name, method.record.identity, replicates),
            name=f"{marked(comparison, row.method)} · {row.scenario}"[:240],
            parameters=parameters,
            metrics=_finite(metrics[unit] | numbers),
            config=configs[row.scenario] | common | {"method": {name: method.record.settings}},
            status="FAILED" if "failed" in kinds else "RUNNING" if kinds else "FINISHED",
            tags={
                "scenario": row.scenario,
                "method": row.method,
                COLOUR: styles[name].colour,
                DATA: job.scenario,
                **texts,
            },
            leads=leads,
            ranking=(_key(comparison.metric), comparison.measure.lower_is_better),
            factors=["source"] * (len(sources) > 1) + _factors(scenario, method, parameters),
        )


def mlflow_runs(comparison: Comparison) -> list[Run]:
    runs = list(method_runs(comparison))
    sweep = sorted(run.identity for run in runs)
    for name, (analysis, finding) in comparison.analyses.items():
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
                config={name: settings},
                status="RUNNING" if len(comparison.results.unfinished) else "FINISHED",
                tags={"mlflow.note.content": " ".join(finding.notes)},
            )
        )
    return runs
