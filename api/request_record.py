"""The stored description of what a `crossstudy run` asks for."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ..harness.cohorts.quality.audit import audit
from ..harness.core.records import (
    MAX_REPLICATES,
    MAX_TOTAL_REPLICATES,
    Audit,
    JobRecord,
    LeftOut,
    Request,
    plain_data,
)
from ..harness.digests import digest
from ..harness.errors import UserError, a_few, unknown
from ..harness.files import as_yaml
from ..harness.results.comparison import split_evaluators
from ..harness.results.families import find_families
from ..harness.results.scenarios import described
from ..harness.running.job import Job
from ..harness.running.own_code import OwnCode
from ..harness.running.store import Store
from ..reports.audit import flag_sentences
from .cohorts import Cohorts
from .config.data_defaults import data_folder
from .config.jobs import Builder, Part
from .config.options import descriptions
from .config.order import Config, Order, plain
from .progress import note

_GROUPS = ("data", "protocol", "method", "evaluator")


class Record:
    """A request in its store. It grows as a sweeper chooses its trials."""

    def __init__(self, store: Store, request: Request) -> None:
        self._store = store
        self._request = replace(request, jobs=[], null_jobs=[], left_out=[], evaluators={})
        self.evaluators: dict[str, Any] = {}

    def add(
        self,
        more: Request,
        parts: Sequence[Part],
        yaml_files: Mapping[str, Path],
        is_open: bool = False,
    ) -> None:
        """A job that it has already, as when a sweeper repeats a trial, is not added again."""
        files = (file for part in parts for each in part.job.named_files.values() for file in each)
        built = [part.config[group] for part in parts for group in _GROUPS]
        old, code = self._request, OwnCode.of(built, files, yaml_files)
        self._store.write_code(old, code.copies)
        self._request = replace(
            old,
            jobs=_once(old.jobs + more.jobs),
            null_jobs=_once(old.null_jobs + more.null_jobs),
            left_out=list(dict.fromkeys(old.left_out + more.left_out)),
            evaluators=old.evaluators | more.evaluators,
            versions=old.versions | code.versions,
            code=old.code | code.digests,
            is_open=is_open,
        )
        self.evaluators |= {name: each for part in parts for name, each in part.evaluators.items()}
        self._store.write_request(self._request)

    def closed(self, has_ended: bool) -> Request:
        """As it is read back, so that a run reports exactly what `report` would."""
        if not self._request.jobs:
            raise UserError("No trial could be run.")
        if has_ended and self._request.is_open:
            self._store.write_request(replace(self._request, is_open=False))
        return self._store.request(self._request.key)


def _once(jobs: Sequence[JobRecord]) -> list[JobRecord]:
    return list({(job.key, job.replicates, *job.evaluators): job for job in jobs}.values())


def make_request(
    order: Order, parts: Sequence[Part], left_out: Sequence[LeftOut], builder: Builder
) -> Request:
    """Check all that can be checked before any work."""
    null_jobs = [part.job for part in parts if part.job.permuted]
    configs = [part.config for part in parts if not part.job.permuted]
    jobs = [part.job for part in parts if not part.job.permuted]
    if sum(len(job.replicates) for job in (*jobs, *null_jobs)) > MAX_TOTAL_REPLICATES:
        raise UserError(f"A run may have {MAX_TOTAL_REPLICATES:,} replicates in all.")
    if any(job.replicates.stop > MAX_REPLICATES for job in null_jobs):
        raise UserError(f"`nulls` times `replicates` may be at most {MAX_REPLICATES:,}.")
    first = configs[0]
    methods = {name for job in jobs for name in job.methods}
    if first["baseline"] is not None and first["baseline"] not in methods:
        raise unknown("baseline", first["baseline"], methods)
    evaluators = plain(_checked_evaluators(jobs, configs, builder))
    records = _job_records(jobs, configs, _descriptions(order), builder.audits)
    return Request(
        key=digest(order.command, evaluators, first["baseline"], plain_data(records)),
        jobs=records,
        name=first["name"],
        command=order.command,
        evaluators=evaluators,
        baseline=first["baseline"],
        started=datetime.now(UTC).isoformat(timespec="microseconds"),
        left_out=list(left_out),
        null_jobs=[job.record() for job in null_jobs],
    )


def _descriptions(order: Order) -> dict[str, str]:
    """Each method's line. An object from Python has none, whatever it is called."""
    known, lines = descriptions("method", order.config_dir), {}
    for label, each in (order.methods or {}).items():
        if isinstance(each, dict):
            lines[label] = ""
        else:
            changes = described(plain(each.settings))
            lines[label] = known.get(each.name, "") + f" Here with {changes}." * bool(changes)
    return known | lines


def _checked_evaluators(
    jobs: Sequence[Job], configs: Sequence[Config], builder: Builder
) -> dict[str, Any]:
    evaluators: dict[str, Any] = {}
    used: set[str] = set()
    for job, config in zip(jobs, configs, strict=True):
        for name, settings in config["evaluator"].items():
            if evaluators.setdefault(name, settings) != settings:
                raise UserError(f"Evaluator {name} is for the whole run, so it cannot be swept.")
        built = builder.build(config["evaluator"], "evaluator")
        used = used.union(*split_evaluators(built, job.data.outcome))
    if unused := evaluators.keys() - used:
        raise UserError(
            f"{a_few(sorted(unused))} is not a metric for {jobs[0].data.outcome.title}."
        )
    return evaluators


def _origin(job: Job, config: Config) -> str:
    """Where the data come from. A simulation from a folder's cohorts is not those cohorts."""
    folder = data_folder(config["data"])
    # Only their values tell cohorts in memory from other data.
    if folder is None and isinstance(job.data.source, Cohorts):
        return f"{config['source']} {job.data.digest}"
    return f"{getattr(job.data.source, 'name_prefix', '')}{folder or config['source']}"


def _job_records(
    jobs: Sequence[Job],
    configs: Sequence[Config],
    about: Mapping[str, str],
    audits: dict[str, Audit],
) -> list[JobRecord]:
    real = {job.data.name: job.data for job in jobs if job.data.fixed is not None}
    families = find_families(
        {name: data.fixed for name, data in real.items() if data.fixed},
        {name: getattr(data.source, "family", None) for name, data in real.items()},
    )
    named = set(configs[0].get("chosen_on", ()))
    # Choosing a classifier on some cohorts does not flatter a survival model of them. So a name
    # stands for a whole family only if it is no collection's.
    used = {
        (real[name].outcome.kind, family)
        for name, family in families.items()
        if name in named or family in named - real.keys()
    }
    distinct = {job.identities[name]: each for job in jobs for name, each in job.methods.items()}
    parameters = {key: dict(_parameters(_own(vars(each)))) for key, each in distinct.items()}
    records, flags = [], []
    for job, config in zip(jobs, configs, strict=True):
        job.check()
        record, collection, source = job.record(), job.data.fixed, job.data.source
        if collection is not None and collection.digest not in audits:
            audits[collection.digest] = (
                source.audit if isinstance(source, Cohorts) else audit(collection)
            )
            flags += [
                (job.data.name * (len(real) > 1), flag) for flag in audits[collection.digest].flags
            ]
        common = {"gene_filter": config["gene_filter"]}
        methods = {
            name: replace(
                method,
                settings=plain(_own(common | config["method"][name])),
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
                config=as_yaml(plain(config)),
                audit=None if collection is None else audits[collection.digest],
                family=families.get(job.data.name, ""),
                chosen_on=(record.outcome.kind, families.get(job.data.name)) in used,
            )
        )
    for sentence in flag_sentences(flags):
        note(f"Note: {sentence}")
    return records


def _own(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A method is the same one whatever covariates the data give it."""
    return {key: value for key, value in settings.items() if key != "covariates"}


def _parameters(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Those of each step, at any depth, under the keys that would set them."""
    for key, value in settings.items():
        if hasattr(value, "get_params") and not isinstance(value, type):
            yield f"{prefix}{key}", type(value).__name__
            yield from _parameters(value.get_params(deep=False), f"{prefix}{key}.")
        elif " at 0x" not in (text := str(value)):  # An address is no setting.
            yield f"{prefix}{key}", text
