"""Bringing the files of an older result folder up to the current format, as they are read."""

from collections.abc import Callable
from typing import Any

from ..digests import digest
from ..files import as_yaml

Json = dict[str, Any]


def request_1_to_2(request: Json) -> Json:
    jobs = [_job_1_to_2(job, list(request["evaluators"])) for job in request["jobs"]]
    return request | {"key": digest(request), "jobs": jobs, "reported": True}


def _job_1_to_2(job: Json, evaluators: list[str]) -> Json:
    config, audit = job["config"], job.get("audit")
    names = {side: audit[side] for side in ("case", "control")} if audit else {}
    outcome = {"outcome": "two_classes", **names}
    if audit:
        counts = ("cases", "controls")
        studies = [s | {"counts": {key: s[key] for key in counts}} for s in audit["studies"]]
        audit = audit | {"outcome": outcome, "studies": studies}
    methods = {
        name: method
        | {"settings": {"gene_filter": config["gene_filter"], **config["method"][name]}}
        for name, method in job["methods"].items()
    }
    first, end = job["replicates"]
    return job | {
        "origin": str(job["parameters"].get("path", job["source"])),
        "first_replicate": first,
        "n_replicates": end - first,
        "outcome": outcome,
        "methods": methods,
        "evaluators": evaluators,
        "config": as_yaml(config),
        "audit": audit,
    }


def fit_1_to_2(fit: Json) -> Json:
    if "error" in fit:
        return fit | {"status": "failed"}
    internal = fit.get("internal")
    return fit | {
        "status": "finished",
        "internal": internal and {"truth": internal, "answers": internal},
    }


# For each kind of file, the step from each format to the next. Plans have not changed.
STEPS: dict[str, dict[int, Callable[[Json], Json]]] = {
    "requests": {1: request_1_to_2},
    "plans": {},
    "fits": {1: fit_1_to_2},
}
