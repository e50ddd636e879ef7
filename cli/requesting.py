"""The stored description of what a `crossstudy run` asks for."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from ..harness.cohorts.quality.audit import audit
from ..harness.core.records import MAX_TOTAL_REPLICATES, Audit, JobRecord, Request
from ..harness.digests import digest
from ..harness.errors import UserError, a_few, unknown
from ..harness.files import as_yaml
from ..harness.results.comparison import split_evaluators
from ..harness.results.families import find_families
from ..harness.running.code_digests import versions
from ..harness.running.job import Job
from ..harness.running.store import plain_data
from . import terminal
from .config.instantiating import build_once
from .list import descriptions
from .settling import Config, data_folder


def make_request(
    jobs: Sequence[Job], configs: Sequence[Config], command: str, config_dir: str | None = None
) -> Request:
    """Check all that can be checked before any work."""
    if sum(len(job.replicates) for job in jobs) > MAX_TOTAL_REPLICATES:
        raise UserError(f"A run may have {MAX_TOTAL_REPLICATES:,} replicates in all.")
    first = configs[0]
    methods = {name for job in jobs for name in job.methods}
    if first["baseline"] is not None and first["baseline"] not in methods:
        raise unknown("baseline", first["baseline"], methods)
    evaluators = _checked_evaluators(jobs, configs)
    records = _job_records(jobs, configs, descriptions("method", config_dir))
    return Request(
        key=digest(command, evaluators, first["baseline"], plain_data(records)),
        jobs=records,
        name=first["name"],
        command=command,
        versions=versions(),
        evaluators=evaluators,
        baseline=first["baseline"],
        started=datetime.now(UTC).isoformat(timespec="microseconds"),
    )


def _checked_evaluators(jobs: Sequence[Job], configs: Sequence[Config]) -> dict[str, Any]:
    evaluators: dict[str, Any] = {}
    used: set[str] = set()
    for job, config in zip(jobs, configs, strict=True):
        for name, settings in config["evaluator"].items():
            if evaluators.setdefault(name, settings) != settings:
                raise UserError(f"Evaluator {name} is for the whole run, so it cannot be swept.")
        built = build_once(config["evaluator"], "evaluator")
        used = used.union(*split_evaluators(built, job.data.outcome))
    if unused := evaluators.keys() - used:
        raise UserError(f"{a_few(sorted(unused))} is no metric for {jobs[0].data.outcome.title}.")
    return evaluators


def _origin(job: Job, config: Config) -> str:
    """Where the data come from. A simulation from a folder's cohorts is not those cohorts."""
    folder = data_folder(config["data"])
    return f"{getattr(job.data.source, 'name_prefix', '')}{folder or config['source']}"


def _job_records(
    jobs: Sequence[Job], configs: Sequence[Config], about: Mapping[str, str]
) -> list[JobRecord]:
    real = {job.data.name: job.data for job in jobs if job.data.fixed is not None}
    families = find_families(
        {name: data.fixed for name, data in real.items() if data.fixed},
        {name: getattr(data.source, "family", None) for name, data in real.items()},
    )
    named = set(configs[0].get("chosen_on", ()))
    # Choosing a classifier on some cohorts does not flatter a survival model of them.
    used = {
        (real[name].outcome.kind, family)
        for name, family in families.items()
        if {name, family} & named
    }
    audits: dict[str, Audit] = {}
    distinct = {job.identities[name]: each for job in jobs for name, each in job.methods.items()}
    parameters = {identity: dict(_parameters(vars(each))) for identity, each in distinct.items()}
    records = []
    for job, config in zip(jobs, configs, strict=True):
        record, collection = job.record(), job.data.fixed
        if collection is not None and collection.digest not in audits:
            audits[collection.digest] = audit(collection)
            where = f"{job.data.name}: " if len(real) > 1 else ""
            for flag in audits[collection.digest].flags:
                terminal.warn(f"Note: {where}{flag}")
        common = {"gene_filter": config["gene_filter"]}
        methods = {
            name: replace(
                method,
                settings=common | config["method"][name],
                parameters=parameters[method.identity],
                about=about.get(name, ""),
            )
            for name, method in record.methods.items()
        }
        records.append(
            replace(
                record,
                origin=_origin(job, config),
                methods=methods,
                evaluators=list(config["evaluator"]),
                config=as_yaml(config),
                audit=None if collection is None else audits[collection.digest],
                family=families.get(job.data.name, ""),
                chosen_on=(record.outcome.kind, families.get(job.data.name)) in used,
            )
        )
    return records


def _parameters(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Those of each step, at any depth, under the keys that would set them."""
    for key, value in settings.items():
        if hasattr(value, "get_params") and not isinstance(value, type):
            yield f"{prefix}{key}", type(value).__name__
            yield from _parameters(value.get_params(deep=False), f"{prefix}{key}.")
        elif " at 0x" not in (text := str(value)):  # An address is no setting.
            yield f"{prefix}{key}", text
