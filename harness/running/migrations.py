"""Bringing the files of an older result folder up to the current format, as they are read."""

from collections.abc import Callable
from typing import Any

from ..core.choices import Direction
from ..core.outcome import Outcome
from ..core.records import FLAG_ADVICE, MethodRecord, plain_data
from ..digests import digest
from ..files import as_yaml
from .code_digests import targets
from .directions import of_pairs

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


# How format 2 worded each kind of flag. Its words before these name the study.
_FLAGS_OF_FORMAT_2 = {
    "'s direction is reversed.": "reversed",
    " looks like log ratios,": "centred",
    " samples in its file.": "unused samples",
    " cuts the common genes": "few genes",
    " is tested on but not trained on:": "too small",
    "-gene score from the other studies does not tell": "unpredicted",
}


def request_2_to_3(request: Json) -> Json:
    for audit in filter(None, (job.get("audit") for job in request["jobs"])):
        audit["flags"] = list(map(_flag_2_to_3, audit["flags"]))
    return request


def _flag_2_to_3(text: str) -> Json:
    words = next((words for words in _FLAGS_OF_FORMAT_2 if words in text), "")
    kind = _FLAGS_OF_FORMAT_2.get(words, "twins")
    for advice in FLAG_ADVICE.values():
        text = text.removesuffix(f" {advice}")
    study = text.partition(words)[0] if kind in ("reversed", "centred") else ""
    return {"kind": kind, "text": text, "study": study}


def with_model_directions(details: Json, method: MethodRecord, outcome: Outcome) -> Json:
    """A model's description. Before format 3 it had no directions, and its method must tell.

    Only our own estimators' weights are known to point the usual way. With several classes, the
    class that a weight was for was not recorded.
    """
    if "gene_directions" in details or not details.keys() & {"pairs", "largest_weights"}:
        return details
    classes = list(targets(method.settings))
    if "crossstudy.methods.MasOMenos" in classes:  # Its genes all count the same.
        return details | {"largest_weights": {}}
    is_ours = bool(classes) and all(name.startswith("crossstudy.methods.") for name in classes)
    if not is_ours or len(outcome.call_names) > 2:
        return details
    weights = details.get("largest_weights", {})
    signs = {gene: Direction(int(weight > 0)) for gene, weight in weights.items()}
    return details | {"gene_directions": plain_data(of_pairs(details.get("pairs", ())) | signs)}


# For each kind of file, the step from each format to the next, if its fields changed.
STEPS: dict[str, dict[int, Callable[[Json], Json]]] = {
    "requests": {1: request_1_to_2, 2: request_2_to_3},
    "plans": {},
    "fits": {1: fit_1_to_2},
}
