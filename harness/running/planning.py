"""From a collection, splits and methods to the fits that they need, each once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.method import Method
from ..core.outcome import Outcome
from ..core.protocol import Split
from ..core.records import ALL_STUDIES, PlannedFit, PlanRecord, Skip, Truth
from ..core.strategy import Names
from ..core.study import Collection, Study
from ..digests import digest
from ..errors import UserError, a_few
from .folds import can_cross_validate

_LEAST_FOR_SELECTION = 2
_NO_FOLDS = (
    "protocol.cv_folds was not used: it is for methods that learn from one study only, as with "
    "method.NAME.strategy=single"
)
_NO_INTERNAL_VALIDATION = (
    "protocol.internal_validation was not used: it is for methods that train on one study"
)


class _Design(NamedTuple):
    """All that tells one of a method's fits from another, apart from its test studies."""

    train: Names
    select_on: Names = ()
    held_out_share: float = 0.0
    folds: int = 0


@dataclass(frozen=True)
class Fit:
    key: str
    name: str
    method: Method
    outcome: Outcome
    seed: int
    train: tuple[Study, ...]
    select_on: tuple[Study, ...]
    tests: tuple[Study, ...]
    held_out_share: float = 0.0
    folds: int = 0  # above zero: cross-validation within its one study, which is also its test
    bootstraps: int = 0  # refits, to see how often its choices come again

    @property
    def sizes(self) -> dict[str, int]:
        return {study.name: len(study) for study in self.tests}


@dataclass(frozen=True)
class Plan:
    fits: list[Fit]
    skipped: list[Skip]

    def record(self, collection: Collection) -> PlanRecord:
        strata = collection.outcome.strata
        tests = {study.name: study for fit in self.fits for study in fit.tests}
        return PlanRecord(
            data=collection.digest,
            checksums=[float(np.nansum(np.abs(s.X[strata(s.y) == 1]))) for s in collection.studies],
            true_genes=None if collection.true_genes is None else list(collection.true_genes),
            tests={name: Truth.from_study(study) for name, study in tests.items()},
            fits=[
                PlannedFit(f.key, f.name, [s.name for s in f.train], list(f.sizes), f.folds > 0)
                for f in self.fits
            ],
            skipped=self.skipped,
        )


def plan_fits(
    collection: Collection,
    splits: Sequence[Split],
    methods: Mapping[str, Method],
    identities: Mapping[str, str],
    seed: int,
    bootstraps: int = 0,
) -> Plan:
    """`identities` gives each method a digest of its settings and code."""
    outcome, plan = collection.outcome, Plan([], [])
    studies = {study.name: study for study in collection.studies}
    _check_splits(splits, studies)
    for name, method in methods.items():
        tests, reasons = _tests_by_design(method, splits, studies, outcome)
        plan.skipped.extend(Skip(name, study, reason) for study, reason in reasons)
        for design, tested in sorted(tests.items(), key=lambda item: item[0].folds > 0):
            train, select_on, test = (
                tuple(studies[n] for n in names)
                for names in (design.train, design.select_on, tested)
            )
            contents = [[study.digest for study in group] for group in (train, select_on, test)]
            extras = (*design[2:], 0 if design.folds else bootstraps)
            key = digest(identities[name], seed, contents, extras, len(outcome.call_names))
            plan.fits.append(Fit(key, name, method, outcome, seed, train, select_on, test, *extras))
    return plan


def _check_splits(splits: Sequence[Split], studies: Mapping[str, Study]) -> None:
    if not splits or not all(isinstance(split, Split) for split in splits):
        raise UserError("A protocol's splits() must return one or more `Split` objects.")
    if absent := {name for split in splits for name in (split.test, *split.train)} - set(studies):
        raise UserError(f"The protocol names {a_few(sorted(absent))}, but there is no such study.")


def _tests_by_design(
    method: Method, splits: Sequence[Split], studies: Mapping[str, Study], outcome: Outcome
) -> tuple[dict[_Design, list[str]], list[tuple[str, str]]]:
    """Each fit's test studies, and which studies or settings were skipped, and why."""
    tests: dict[_Design, dict[str, None]] = defaultdict(dict)  # each is an ordered set
    reasons: dict[str, str] = {}
    unused: dict[tuple[str, str], None] = {}
    sizes = {name: outcome.training_size(study.y) for name, study in studies.items()}

    def large_enough(role: str, minimum: int, names: Names) -> Names:
        for name in (name for name in names if sizes[name] < minimum):
            reasons.setdefault(
                name, f"not {role} on: {outcome.shortfall(studies[name].y, minimum)}"
            )
        return tuple(name for name in names if sizes[name] >= minimum)

    trainable = partial(large_enough, "trained", method.min_class_size)
    selectable = partial(large_enough, "selected", _LEAST_FOR_SELECTION)
    strategy = method.strategy
    for split in splits:
        if method.uses_test_cohort and len(studies[split.test]) < 2:
            reasons[split.test] = "not used: one sample is not a cohort"
            continue
        share = split.internal_validation if strategy.trains_on_one_study else 0.0
        folds = split.cv_folds if strategy.needs_one_study_only else 0
        if share != split.internal_validation:
            unused[ALL_STUDIES, _NO_INTERNAL_VALIDATION] = None
        if folds != split.cv_folds:
            unused[ALL_STUDIES, _NO_FOLDS] = None
        for train, select_on in strategy.training_sets(split, trainable, selectable):
            tests[_Design(train, select_on, share)][split.test] = None
            if folds and can_cross_validate(studies[train[0]], outcome):
                tests[_Design(train, folds=folds)][train[0]] = None
            elif folds:
                unused[train[0], "not cross-validated: it is too small for folds"] = None
    return {design: list(tested) for design, tested in tests.items()}, [*reasons.items(), *unused]
