"""From a collection, splits and methods to the fits that they need, each once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from ...methods.base import Array
from ...methods.ranking import blocks_of_rows
from ..core.collection import Collection
from ..core.method import Method
from ..core.outcome import Outcome
from ..core.protocol import Split
from ..core.records import ALL_STUDIES, PlannedFit, PlanRecord, Skip, Truth
from ..core.strategy import Names
from ..core.study import Study
from ..digests import digest
from ..errors import UserError, a_few
from .folds import can_cross_validate
from .inputs import Inputs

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
    genes_of: str = ""  # a test-only study that lacks some of the common genes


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
    random_signatures: int = 0
    whole: Mapping[str, Study] = field(default_factory=dict)  # to draw those from, if not its own

    @property
    def sizes(self) -> dict[str, int]:
        return {study.name: len(study) for study in self.tests}


@dataclass(frozen=True)
class Plan:
    fits: list[Fit]
    skipped: list[Skip]

    def record(self, collection: Collection) -> PlanRecord:
        strata, columns = collection.outcome.strata, collection.clinical_columns
        tests = {study.name: study for fit in self.fits for study in fit.tests}
        return PlanRecord(
            data=collection.digest,
            checksums=[
                _checksum(s.X, np.flatnonzero(strata(s.y) == 1)) for s in collection.studies
            ],
            true_genes=None if collection.true_genes is None else list(collection.true_genes),
            tests={name: Truth.from_study(study, columns) for name, study in tests.items()},
            fits=[
                PlannedFit(f.key, f.name, [s.name for s in f.train], list(f.sizes), f.folds > 0)
                for f in self.fits
            ],
            skipped=self.skipped,
        )


def _checksum(X: Array, rows: Array) -> float:
    blocks = blocks_of_rows(len(rows), X.shape[1])
    return float(sum(np.nansum(np.abs(X[rows[block]])) for block in blocks))


def plan_fits(
    collection: Collection,
    splits: Sequence[Split],
    methods: Mapping[str, Method],
    identities: Mapping[str, str],
    seed: int,
    bootstraps: int = 0,
    random_signatures: int = 0,
) -> Plan:
    """`identities` gives each method a digest of its settings and code."""
    outcome, plan = collection.outcome, Plan([], [])
    _check_splits(splits, collection.names)
    for name, method in methods.items():
        inputs = Inputs(method, collection)
        tests, reasons = _tests_by_design(inputs, splits)
        plan.skipped.extend(Skip(name, study, reason) for study, reason in reasons)
        for design, tested in sorted(tests.items(), key=lambda item: item[0].folds > 0):
            train, select_on, test = (
                tuple(inputs.study(each, design.genes_of) for each in names)
                for names in (design.train, design.select_on, tested)
            )
            n_refits = bootstraps if method.role == "trained" and not design.folds else 0
            n_random = 0 if method.covariates or design.folds else random_signatures
            whole = inputs.whole([*design.train, *tested]) if n_random else {}
            groups = train, select_on, test, whole.values()
            contents = [list(map(inputs.digest, group)) for group in groups]
            extras = design.held_out_share, design.folds, n_refits, n_random
            # A published signature finds its classes by their names.
            classes = outcome.call_names if method.role == "published" else len(outcome.call_names)
            key = digest(identities[name], seed, contents, extras, classes)
            plan.fits.append(
                Fit(key, name, method, outcome, seed, train, select_on, test, *extras, whole)
            )
    return plan


def _check_splits(splits: Sequence[Split], studies: Sequence[str]) -> None:
    if not splits or not all(isinstance(split, Split) for split in splits):
        raise UserError("A protocol's splits() must return one or more `Split` objects.")
    if absent := {name for split in splits for name in (split.test, *split.train)} - set(studies):
        raise UserError(f"The protocol names {a_few(sorted(absent))}, but there is no such study.")


def _tests_by_design(
    inputs: Inputs, splits: Sequence[Split]
) -> tuple[dict[_Design, list[str]], list[tuple[str, str]]]:
    """Each fit's test studies, and which studies or settings were skipped, and why."""
    method, outcome = inputs.method, inputs.collection.outcome
    studies = {study.name: study for study in inputs.collection.every_study}
    tests: dict[_Design, dict[str, None]] = defaultdict(dict)  # each is an ordered set
    reasons: dict[str, str] = {}
    obstacles: dict[str, str] = {}
    unused: dict[tuple[str, str], None] = {}
    sizes = {name: outcome.training_size(study.y) for name, study in studies.items()}

    test_only = {study.name for study in inputs.collection.test_only}

    def large_enough(role: str, minimum: int, names: Names) -> Names:
        names = tuple(name for name in names if name not in test_only)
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
        if share != split.internal_validation and method.role == "trained":
            unused[ALL_STUDIES, _NO_INTERNAL_VALIDATION] = None
        if folds != split.cv_folds and method.role == "trained":
            unused[ALL_STUDIES, _NO_FOLDS] = None
        for train, select_on in strategy.training_sets(split, trainable, selectable):
            if obstacle := inputs.obstacle(train, split.test):
                obstacles[split.test] = f"not tested, because {obstacle}"
                continue
            design = _Design(train, select_on, share, genes_of=inputs.genes_of(split.test))
            tests[design][split.test] = None
            if folds and can_cross_validate(studies[train[0]], outcome):
                tests[_Design(train, folds=folds)][train[0]] = None
            elif folds:
                unused[train[0], "not cross-validated: it is too small for folds"] = None
    is_tested = {name for design, names in tests.items() if not design.folds for name in names}
    untested = [(name, why) for name, why in obstacles.items() if name not in is_tested]
    by_design = {design: list(tested) for design, tested in tests.items()}
    return by_design, [*reasons.items(), *untested, *unused]
