"""From a collection, a protocol and methods to the fits that they need, each once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..core.study import Collection, Study
from ..digests import digest
from ..errors import UserError, a_few
from ..method import Method
from ..protocols import LeaveOneStudyOut, Split
from ..training import MIN_CLASS_FOR_FOLDS
from .store import Record

_TestsByTrainingSet = dict[tuple[tuple[str, ...], tuple[str, ...]], list[str]]


@dataclass(frozen=True)
class Fit:
    key: str
    name: str
    method: Method
    seed: int
    train: tuple[Study, ...]
    select_on: tuple[Study, ...]
    tests: tuple[Study, ...]
    held_out_share: float = 0.0
    folds: int = 0  # above zero: cross-validation within its one study, which is also its test


@dataclass(frozen=True)
class Plan:
    fits: list[Fit]
    skipped: list[Record]

    def record(self, collection: Collection) -> Record:
        """All that scoring needs beside the fits' predictions."""
        tests = {study.name: study for fit in self.fits for study in fit.tests}
        return {
            "data": collection.digest,
            # Unlike the digest, these survive another processor's rounding.
            "checksums": [np.nansum(np.abs(study.X[study.y == 1])) for study in collection.studies],
            "true_genes": collection.true_genes and list(collection.true_genes),
            "tests": {name: {"samples": s.samples, "labels": s.y} for name, s in tests.items()},
            "fits": [
                {
                    "key": fit.key,
                    "method": fit.name,
                    "train": [study.name for study in fit.train],
                    "tests": [study.name for study in fit.tests],
                    "within_study": fit.folds > 0,
                }
                for fit in self.fits
            ],
            "skipped": self.skipped,
        }


def _too_small(study: Study, minimum: int) -> str:
    return (
        f"it has {study.n_cases} case and {len(study) - study.n_cases} control samples, "
        f"and training needs {minimum} of each"
    )


def plan_fits(
    collection: Collection,
    protocol: LeaveOneStudyOut,
    methods: Mapping[str, Method],
    identities: Mapping[str, str],
    seed: int,
) -> Plan:
    """`identities` gives each method a digest of its settings and code."""
    studies = {study.name: study for study in collection.studies}
    splits, plan = protocol.splits(collection.names), Plan([], [])
    for name, method in methods.items():
        tests, reasons = _tests_by_training_set(method, splits, studies)
        plan.skipped.extend({"method": name, "study": s, "reason": r} for s, r in reasons.items())
        if not tests:
            why = "".join(f"\n  {study}: {reason}" for study, reason in reasons.items())
            need = "three" if method.strategy == "ma" else "two"
            raise UserError(
                f"Method {name} needs {need} usable studies among {a_few(studies)}.{why}"
            )
        share = protocol.internal_validation if method.trains_on_one_study else 0.0
        wanted = [(*used, tested, share, 0) for used, tested in tests.items()]
        if protocol.cv_folds and method.strategy == "single":
            wanted += [
                (train, (), list(train), 0.0, protocol.cv_folds)
                for train, _ in tests
                if studies[train[0]].smaller_class >= MIN_CLASS_FOR_FOLDS
            ]
        for train, select_on, tested, held_out_share, folds in wanted:
            used = [tuple(studies[n] for n in names) for names in (train, select_on, tested)]
            contents = [[study.digest for study in group] for group in used]
            key = digest(identities[name], seed, contents, held_out_share, folds)
            plan.fits.append(
                Fit(key, name, method, seed, used[0], used[1], used[2], held_out_share, folds)
            )
    return plan


def _tests_by_training_set(
    method: Method, splits: list[Split], studies: Mapping[str, Study]
) -> tuple[_TestsByTrainingSet, dict[str, str]]:
    """Map (studies trained on, studies selected on) to test studies; say why any is left out."""
    tests: _TestsByTrainingSet = defaultdict(list)
    reasons = {}

    def large_enough(names: tuple[str, ...]) -> Iterator[str]:
        for name in names:
            if studies[name].smaller_class >= method.min_class_size:
                yield name
            else:
                reasons[name] = (
                    f"not trained on: {_too_small(studies[name], method.min_class_size)}"
                )

    for split in splits:
        if method.uses_test_cohort and len(studies[split.test]) < 2:
            reasons[split.test] = "not used: one sample is not a cohort"
        elif not method.trains_on_one_study:
            if train := tuple(large_enough(split.available)):
                tests[train, ()].append(split.test)
        else:
            for name in large_enough(split.trained_alone):
                others = [n for n in split.available if n != name and studies[n].smaller_class >= 2]
                if method.strategy == "single":
                    tests[(name,), ()].append(split.test)
                    continue
                for small in sorted(set(split.available) - {name, *others}):
                    reasons.setdefault(small, f"not selected on: {_too_small(studies[small], 2)}")
                if others:
                    tests[(name,), tuple(others)].append(split.test)
    return tests, reasons
