"""`benchmark()`: the comparison without configs, folders or MLflow."""

import tempfile
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
import pandas as pd
from joblib import effective_n_jobs

from ..methods.routing import compares_studies, nested_parts
from .cohorts.quality.twin_removal import without_twins
from .core.method import Method
from .core.metric import bootstraps_for
from .core.outcome import Outcome, SeveralClasses, TwoClasses
from .core.protocol import LeaveOneStudyOut, Protocol
from .core.strategy import Strategy
from .core.study import Collection, DataSource, Study
from .errors import UserError, a_few
from .results.comparison import split_evaluators
from .results.scoring import Results
from .running.data import Data
from .running.job import Job, run_jobs
from .running.store import Store
from .running.workers import Workers


def benchmark(
    studies: Mapping[str, tuple[Any, Any]] | Sequence[Study] | Collection | DataSource,
    methods: Mapping[str, Any],
    *,
    case: Any = None,
    protocol: Protocol | None = None,
    metrics: Mapping[str, Any] | None = None,
    replicates: int = 1,
    seed: int = 0,
    common_random_numbers: bool = False,
    n_jobs: int = 1,
) -> pd.DataFrame:
    """Compare methods on studies that they were not trained on.

    Parameters
    ----------
    studies : dict of name to (X, y), list of Study, Collection, or simulator
        X is (samples, genes). DataFrames are matched by gene name, and a Series y by sample id.
    methods : dict of name to estimator or Method
        A classifier whose `fit` takes `study` runs under strategy meta, in a wrapper too. Any
        other runs under mega.
    case : label
        Which of two labels in a dict of (X, y) is the case. Not needed with labels 0 and 1, with
        three or more classes, or with `survival_labels`.
    protocol : LeaveOneStudyOut (the default), FixedRoles, or your own
    metrics : dict of name to Metric or function
        By default those of the outcome.
    common_random_numbers : bool
        Whether a simulator draws the same random numbers, whatever its parameters.
    n_jobs : int
        Worker processes; -1 for all cores. No number depends on it.

    Returns
    -------
    The rows of results.csv. Failed fits raise a warning, and are listed in `.attrs["gaps"]`.

    Examples
    --------
    >>> from crossstudy.methods import MetaKTSP
    >>> from crossstudy.simulators import Crossover
    >>> benchmark(Crossover(), {"meta_ktsp": MetaKTSP()})["test"].tolist()
    ['study1', 'study2', 'study3', 'study4']
    """
    if replicates < 1 or not methods:
        raise UserError("benchmark() needs at least one method and one replicate.")
    parameters = asdict(studies) if _is_simulator(studies) else {}
    source = _as_source(studies, case)
    data = Data(source, seed, parameters=parameters, common_random_numbers=common_random_numbers)
    built = {name: _as_method(method) for name, method in methods.items()}
    chosen = split_evaluators(metrics or {}, data.outcome)[0]
    if any(metric.needs == "probabilities" for metric in chosen.values()):
        built = {n: replace(m, calibrate=m.calibrate is not False) for n, m in built.items()}
    identities = {name: name for name in methods}
    protocol, bootstraps = protocol or LeaveOneStudyOut(), bootstraps_for((metrics or {}).values())
    job = Job(data, protocol, built, identities, range(replicates), bootstraps=bootstraps)
    record = job.record()
    if unsuited := set(metrics or ()) - set(chosen):
        raise UserError(f"{a_few(sorted(unsuited))} is no metric for {data.outcome.title}.")
    workers = Workers(effective_n_jobs(n_jobs)) if n_jobs != 1 else None
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        run_jobs([job], store, workers)
        results = Results.load([(store, record)], chosen)
    for gap in results.gaps.drop_duplicates(["method", "reason"]).itertuples():
        warnings.warn(f"{gap.method}, {gap.study} ({gap.kind}): {gap.reason}", stacklevel=2)
    results.table.attrs["gaps"] = results.gaps.to_dict("records")
    return results.table


def _is_simulator(studies: Any) -> TypeGuard[Any]:
    return callable(studies) and is_dataclass(studies)


def _as_method(method: Any) -> Method:
    if isinstance(method, Method):
        return method
    is_meta = any(map(compares_studies, nested_parts(method)))
    return Method(method, Strategy.META if is_meta else Strategy.MEGA)


def _as_source(studies: Any, case: Any) -> DataSource:
    if callable(studies):
        source: DataSource = studies
        return source
    if isinstance(studies, Mapping):
        studies = _as_collection(studies, case)
    collection = without_twins(studies if isinstance(studies, Collection) else Collection(studies))
    for facts in collection.preparation.values():
        for statement in facts.get("twins", []):
            warnings.warn(statement, stacklevel=3)
    return lambda rng: collection


def _as_collection(pairs: Mapping[str, tuple[Any, Any]], case: Any) -> Collection:
    if len({np.shape(X)[1:] for X, _ in pairs.values() if not isinstance(X, pd.DataFrame)}) > 1:
        raise UserError("Arrays need the same genes in the same order; DataFrames are matched.")
    labels = {name: _labels_of(name, X, y) for name, (X, y) in pairs.items()}
    outcome = None
    if not any(y.dtype.names for y in labels.values()):  # else they are events and times
        classes, outcome = _classes({label for y in labels.values() for label in y.tolist()}, case)
        labels = {name: list(map(classes.index, y.tolist())) for name, y in labels.items()}
    return Collection(
        [Study(name, X, labels[name]) for name, (X, _) in pairs.items()], None, outcome
    )


def _classes(labels: set[Any], case: Any) -> tuple[list[Any], Outcome]:
    """The labels in the order of their numbers, and the outcome that they make."""
    if case is None and labels <= {0, 1}:
        case = 1
    if case is None and len(labels) > 2 and not any(map(pd.isna, labels)):
        classes = sorted(labels)
        return classes, SeveralClasses(tuple(map(str, classes)))
    if len(labels) != 2 or case not in labels:
        raise UserError(
            "Give two labels and name one as `case`, or give three or more and no `case`. The "
            f"labels found are {a_few(sorted(map(str, labels)))}."
        )
    (control,) = labels - {case}
    return [control, case], TwoClasses(str(case), str(control))


def _labels_of(name: str, X: Any, y: Any) -> Any:
    is_named = isinstance(X, pd.DataFrame) and isinstance(y, pd.Series)
    if is_named and not y.index.equals(X.index):
        if X.index.isin(y.index).all():
            y = y.loc[X.index]
        elif not isinstance(y.index, pd.RangeIndex):
            raise UserError(
                f"Study {name!r} has no label for {a_few(X.index.difference(y.index))}."
            )
    return np.asarray(y)
