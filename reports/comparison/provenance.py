"""What did not run, and how to run the rest again."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from ...harness.core.records import Request
from ...harness.digests import digest
from ...harness.results.comparison import Comparison
from ..page.blocks import Block, Folded, Section, Table, Text
from .common import marked
from .models import fits

_MAX_TRACEBACKS = 5


def grouped_gaps(comparison: Comparison) -> pd.DataFrame:
    """Gaps and fallbacks, counted by kind, method and reason. The gravest come first."""
    fitted = fits(comparison)
    fallbacks = fitted[fitted["fallback"] != ""].rename(
        columns={"fallback": "reason", "train": "study"}
    )
    columns = ["kind", "method", "reason", "scenario", "study"]
    gaps = pd.concat([comparison.results.gaps[columns], fallbacks.assign(kind="fallback")[columns]])

    def some(names: pd.Series) -> str:
        distinct = list(dict.fromkeys(names))
        return "; ".join(distinct[:3]) + (
            f"; and {len(distinct) - 3} more" if len(distinct) > 3 else ""
        )

    gaps["method"] = gaps["method"].map(partial(marked, comparison))
    # Skips and fallbacks are by design, and alike for a whole family of methods.
    gaps["group"] = gaps["method"].where(gaps["kind"].isin(["failed", "warning"]), "")
    counted = gaps.groupby(["kind", "reason", "group"], sort=False).agg(
        count=("kind", "size"),
        methods=("method", some),
        studies=("study", some),
        scenarios=("scenario", some),
    )
    order = ["failed", "damaged", "missing", "skipped", "fallback", "warning"]
    counted = counted.reset_index().drop(columns="group")
    return counted.sort_values("kind", key=lambda kinds: kinds.map(order.index), kind="stable")


def gaps_section(comparison: Comparison) -> Section:
    grouped, gaps = grouped_gaps(comparison), comparison.results.gaps
    if grouped.empty:
        return Section("Gaps", [Text("Nothing failed, is missing, was skipped or fell back.")])
    caption = (
        "Failed, damaged and missing fits are tried again by the same command. A skipped study is "
        "too small for the method. A fallback took the strongest genes where too few were "
        "significant."
    )
    blocks: list[Block] = [Table("gaps", caption, grouped.rename(columns=str.capitalize), gaps)]
    failures = gaps[gaps["traceback"] != ""].drop_duplicates(["method", "reason"])
    for gap in failures.head(_MAX_TRACEBACKS).itertuples():
        blocks.append(Folded(f"Traceback of {gap.method} on {gap.study}", gap.traceback))
    return Section("Gaps", blocks)


def provenance_section(comparison: Sequence[Comparison], requests: Sequence[Request]) -> Section:
    blocks: list[Block] = []
    for request in requests:
        versions = ", ".join(f"{name} {version}" for name, version in request.versions.items())
        first = " (of the first job)" if len(request.jobs) > 1 else ""
        blocks += [
            Folded("Command", request.command, is_open=True),
            Folded(f"Resolved config{first}", request.jobs[0].config),
            Text(versions, "note"),
        ]
    data: list[tuple[object, ...]] = []
    for scenario in (s for each in comparison for s in each.results.scenarios.values()):
        seed, n = scenario.job.seed, len(scenario.replicates)
        if scenario.job.audit is None:
            values = digest(sorted(scenario.data_digests.items()))
            data.append((scenario.name, seed, n, "simulated values", values))
        else:
            studies = scenario.job.audit.studies
            files = [file for study in studies for file in study.sha256.items()]
            data += [(scenario.name, seed, n, *file) for file in dict.fromkeys(files)]
    hashes = pd.DataFrame(data, columns=["Scenario", "Seed", "Replicates", "Data", "SHA-256"])
    caption = "Hashes of the files that were read, or (shortened) of the simulated values."
    return Section("What was run", [*blocks, Table("data-hashes", caption, hashes)])
