"""Many collections as one benchmark. Collections that share cohorts count once, as a family."""

import re
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from ..core.collection import Collection
from ..core.metric import Metric
from ..core.records import JobRecord

# Ids that are the same wherever a sample or a series is used, unlike S1 or "cohort A".
_ACCESSION = re.compile(r"GS[ME]\d+|[SED]R[RSX]\d{6,}|SAM[NED][A-Z]?\d+|TCGA.\w\w.\w{4}")


def find_families(
    collections: Mapping[str, Collection], declared: Mapping[str, str | None]
) -> dict[str, str]:
    """Each collection's family. A declared name, a file or an accession in common joins two."""
    marks: dict[str, list[str]] = {name: [] for name in collections}
    for name, collection in collections.items():
        for study in collection.every_study:
            files = collection.preparation[study.name].sha256
            marks[name] += _marks(files, [study.name, *study.samples])
    return _join(marks, declared)


def stored_families(jobs: Mapping[str, JobRecord]) -> dict[str, str]:
    """Each scenario's family. A run knew only its own collections, so merged ones join here."""
    marks: dict[str, list[str]] = {name: [] for name in jobs}
    for name, job in jobs.items():
        for facts in job.audit.studies if job.audit else ():
            marks[name] += _marks(facts.sha256, [facts.study])
    return _join(marks, {name: job.family or job.origin for name, job in jobs.items()})


def _marks(files: Mapping[str, str], ids: Sequence[str]) -> Iterator[str]:
    # The first file holds the values. Label files and platform tables may well be alike.
    yield from list(files.values())[:1]
    for text in ids:
        yield from (re.sub(r"\W", "-", match) for match in _ACCESSION.findall(text))


def _join(marks: Mapping[str, Sequence[str]], declared: Mapping[str, str | None]) -> dict[str, str]:
    joined = DisjointSet(marks)
    holders: dict[str, str] = {}
    for name in marks:
        family = [f"family {declared[name]}"] if declared[name] else []
        for mark in (*family, *marks[name]):
            joined.merge(name, holders.setdefault(mark, name))
    names: dict[str, str] = {}
    for members in joined.subsets():
        family_name = min((declared[m] is None, declared[m] or m) for m in members)[1]
        names |= dict.fromkeys(members, family_name)
    return names


def by_family(values: pd.DataFrame, families: Mapping[str, str]) -> pd.DataFrame:
    """(scenarios, methods) to (families, methods). A method that lacks a scenario gets no mean."""
    grouped = values.groupby(families)
    return grouped.mean().where(grouped.count().eq(grouped.size(), axis=0))


def standings(values: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """Each method's mean rank, and its wins. Methods that tie for a win share it."""
    oriented = (values.dropna(axis=1) * metric.sign).round(9)
    is_best = oriented.eq(oriented.max(axis=1), axis=0)
    return pd.DataFrame(
        {
            "mean_rank": oriented.rank(axis=1, ascending=False).mean(),
            "wins": is_best.div(is_best.sum(axis=1), axis=0).sum(),
        }
    )
