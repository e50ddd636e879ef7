"""Whether a run that was fitted again gave the same numbers, and what changed since the first."""

import io
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..core.records import Answers, Failed, Finished, JobRecord, PlanRecord, Request
from ..running.own_code import OURS, place_of_file
from ..running.store import Damaged, Store

# Another processor or BLAS rounds sums otherwise. No call may change, whatever the difference.
TOLERANCE = 1e-7
_ROW = ["scenario", "replicate", "method", "train", "test"]
_COUNTS = ["fits", "different", "unchecked", "failed", "calls_changed"]
_CHOICES = ("genes", "pairs", "tuned", "chosen_again")


class Stored(NamedTuple):
    store: Store
    request: Request

    @property
    def jobs(self) -> list[JobRecord]:
        return [*self.request.jobs, *self.request.null_jobs]


class Change(NamedTuple):
    kind: str
    what: str


def compare_fits(old: Stored, new: Stored) -> pd.DataFrame:
    """A row for each source and method.

    A fit is `unchecked` if the first run never came to it, and `failed` if it failed both times.
    """
    rows = [
        (job.source, *row)
        for job, before, after in _plans(old, new)
        for row in _fit_rows(old.store, before, new.store, after)
    ]
    table = pd.DataFrame(rows, columns=["source", "method", *_COUNTS, "largest_difference"])
    totals = dict.fromkeys(_COUNTS, "sum") | {"largest_difference": "max"}
    return table.groupby(["source", "method"], sort=False, as_index=False).agg(totals)


def n_compared(fits: pd.DataFrame) -> int:
    return int((fits["fits"] - fits["unchecked"] - fits["failed"]).sum())


def _plans(old: Stored, new: Stored) -> Iterator[tuple[JobRecord, Any, PlanRecord]]:
    for before, after in zip(old.jobs, new.jobs, strict=True):
        for replicate in after.replicates:
            plan = new.store.plan(after.key, replicate)
            if isinstance(plan, PlanRecord):
                yield before, old.store.plan(before.key, replicate), plan


def _fit_rows(
    old_store: Store, before: PlanRecord | Damaged | None, store: Store, after: PlanRecord
) -> Iterator[tuple[str, int, int, int, int, int, float]]:
    now = _records(store, after)
    if not isinstance(before, PlanRecord):
        yield from ((key[0], 1, before is not None, before is None, 0, 0, np.nan) for key in now)
        return
    then = _records(old_store, before)
    for key in {**then, **now}:
        first, second = then.get(key), now.get(key)
        if isinstance(first, Finished) and isinstance(second, Finished):
            pairs = [(first.tests[test], second.tests[test]) for test in key[2]]
            if first.internal and second.internal:
                pairs.append((first.internal.answers, second.internal.answers))
            if all(_truth(before, test) == _truth(after, test) for test in key[2]):
                n_calls, largest = sum(map(_changed_calls, pairs)), max(map(_difference, pairs))
                differs = n_calls > 0 or largest > TOLERANCE or not _choose_alike(first, second)
                yield key[0], 1, differs, 0, 0, n_calls, largest
                continue
        is_unchecked = key in then and first is None
        fail_alike = isinstance(first, Failed) and isinstance(second, Failed)
        yield key[0], 1, not (is_unchecked or fail_alike), is_unchecked, fail_alike, 0, np.nan


def _records(store: Store, plan: PlanRecord) -> dict[tuple[Any, ...], Any]:
    return {
        (fit.method, tuple(fit.train), tuple(fit.tests), fit.within_study): store.fit(
            fit.key, plan.sizes(fit)
        )
        for fit in plan.fits
    }


def _truth(plan: PlanRecord, test: str) -> tuple[Any, ...]:
    return plan.tests[test].samples, plan.tests[test].labels, plan.tests[test].times


def _choose_alike(first: Finished, second: Finished) -> bool:
    """In their genes, pairs and tuned values, and in the random signatures set against them."""
    shared = first.details.keys() & second.details.keys() & {*_CHOICES}
    then, now = (
        [[each.details[key] for key in shared], [sets.values for sets in each.random.values()]]
        for each in (first, second)
    )
    return _are_close(then, now)


def _are_close(first: Any, second: Any) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return _are_close(sorted(first.items()), sorted(second.items()))
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(_are_close, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return bool(np.isclose(first, second, TOLERANCE, TOLERANCE, equal_nan=True))
    return bool(first == second)


def _changed_calls(pair: tuple[Answers, Answers]) -> int:
    return int(np.not_equal(pair[0].calls, pair[1].calls).sum())


def _difference(pair: tuple[Answers, Answers]) -> float:
    """The largest in a score or a probability, as a share of the value where that is above 1."""
    first, second = (np.append(each.scores, each.probabilities or []) for each in pair)
    if first.shape != second.shape:
        return np.inf
    return float(np.max(np.abs(first - second) / np.maximum(1, np.abs(first))))


def table_differences(old_csv: bytes, new_csv: bytes, is_whole: bool) -> list[str]:
    """What differs in results.csv. Unless the first run `is_whole`, the second has more rows."""
    old, new = (
        pd.read_csv(io.BytesIO(text), dtype=dict.fromkeys(_ROW, str)) for text in (old_csv, new_csv)
    )
    both = old.merge(new, on=_ROW, suffixes=("", " again"))
    found = ["its rows"] * (len(both) != len(old) or (is_whole and len(both) != len(new)))
    numeric = {*old.select_dtypes("number"), *new.select_dtypes("number")} - {"fit_seconds"}
    for name in filter(numeric.__contains__, old):
        if name not in new:
            found.append(f"{name}, which could not be made again")
            continue
        then, now = (pd.to_numeric(both[each], "coerce") for each in (name, f"{name} again"))
        found += [name] * (not np.allclose(then, now, TOLERANCE, TOLERANCE, equal_nan=True))
    return found


def changes(old: Stored, new: Stored) -> list[Change]:
    found = [Change("data", what) for what in _changed_data(old, new)]
    then, now = old.request, new.request
    for name in _different(then.code, now.code) if then.code else ():
        what = (
            "crossstudy's own"
            if name == OURS
            else name.split("/", 2 * name.startswith("files/"))[-1]
        )
        found.append(Change("code", what))
    found += [Change("setting", what) for what in _changed_settings(then, now)]
    for name in (name for name in _different(then.versions, now.versions) if name in then.versions):
        what = f"{name} {then.versions[name]}, now {now.versions.get(name, 'not used')}"
        found.append(Change("code" if name == OURS else "library", what))
    return list(dict.fromkeys(found))


def _changed_settings(old: Request, new: Request) -> Iterator[str]:
    """A default may have changed, or Python may have given another object."""
    for before, after in zip(old.jobs, new.jobs, strict=True):
        for name in sorted(before.methods.keys() & after.methods.keys()):
            then, now = before.methods[name].parameters, after.methods[name].parameters
            for key in (key for key in _different(then, now) if key in then and key in now):
                if place_of_file(then[key]) != place_of_file(now[key]):  # not just a file's copy
                    yield f"{name}.{key} {then[key]}, now {now[key]}"


def _changed_data(old: Stored, new: Stored) -> Iterator[str]:
    files = [
        {
            f"{job.source}/{name}": sha256
            for job in each.request.jobs
            for study in (job.audit.studies if job.audit else ())
            for name, sha256 in study.sha256.items()
        }
        for each in (old, new)
    ]
    yield from (changed := _different(*files))
    for job, before, after in _plans(old, new) if not changed else ():
        if isinstance(before, PlanRecord) and not before.has_values_of(after):
            yield f"the values of {job.source}, as they were {'drawn' if job.simulated else 'read'}"


def _different(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    return [name for name in {**old, **new} if old.get(name) != new.get(name)]
