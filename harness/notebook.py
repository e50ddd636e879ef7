"""`benchmark()`: the comparison without configs, folders or MLflow."""

import tempfile
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.utils.validation import has_fit_parameter

from .core.study import Collection, DataSource, Study
from .errors import UserError, a_few
from .method import Method
from .metrics import STANDARD, Metric
from .protocols import LeaveOneStudyOut
from .results import Results
from .running.job import Job, run_jobs
from .running.store import Store
from .running.workers import Workers


def benchmark(
    studies: Mapping[str, tuple[Any, Any]] | Sequence[Study] | Collection | DataSource,
    methods: Mapping[str, Any],
    *,
    case: Any = None,
    protocol: LeaveOneStudyOut | None = None,
    metrics: Mapping[str, Metric] = STANDARD,
    replicates: int = 1,
    seed: int = 0,
    n_jobs: int = 1,
) -> pd.DataFrame:
    """Compare methods on studies that they were not trained on.

    Parameters
    ----------
    studies : dict of name to (X, y), list of Study, Collection, or simulator
        X is (samples, genes). DataFrames are matched by gene name, and a Series y by sample id.
    methods : dict of name to estimator or Method
        An estimator whose `fit` takes `study` runs under strategy meta, any other under mega.
    case : label
        Which label of a dict of (X, y) is the case. Not needed with labels 0 and 1.
    protocol : LeaveOneStudyOut (the default) or FixedRoles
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
    job = Job(
        source=_as_source(studies, case),
        protocol=protocol or LeaveOneStudyOut(),
        methods={name: _as_method(method) for name, method in methods.items()},
        identities={name: name for name in methods},
        replicates=range(replicates),
        seed=seed,
        parameters=asdict(studies) if _is_simulator(studies) else {},
    )
    workers = Workers(effective_n_jobs(n_jobs)) if n_jobs != 1 else None
    with tempfile.TemporaryDirectory() as folder:
        store, request = Store(Path(folder)), {"jobs": [job.record()]}
        run_jobs([job], store, workers)
        if workers:
            workers.close()
        results = Results.load([(store, request)], metrics)
    for gap in results.gaps.drop_duplicates(["method", "reason"]).itertuples():
        warnings.warn(f"{gap.method}, {gap.study} ({gap.kind}): {gap.reason}", stacklevel=2)
    results.table.attrs["gaps"] = results.gaps.to_dict("records")
    return results.table


def _is_simulator(studies: Any) -> TypeGuard[Any]:
    return callable(studies) and is_dataclass(studies)


def _as_method(method: Any) -> Method:
    if isinstance(method, Method):
        return method
    return Method(method, "meta" if has_fit_parameter(method, "study") else "mega")


def _as_source(studies: Any, case: Any) -> DataSource:
    if callable(studies):
        source: DataSource = studies
        return source
    if isinstance(studies, Mapping):
        studies = _as_studies(studies, case)
    collection = studies if isinstance(studies, Collection) else Collection(studies)
    return lambda rng: collection


def _as_studies(pairs: Mapping[str, tuple[Any, Any]], case: Any) -> list[Study]:
    labels = {name: _labels_of(name, X, y) for name, (X, y) in pairs.items()}
    found = {label for y in labels.values() for label in y.tolist()}
    if case is None and found <= {0, 1}:
        case = 1
    if len(found) != 2 or case not in found:
        shown = a_few(sorted(map(str, found)))
        raise UserError(f"Give two labels, and name one as `case`. The labels found are {shown}.")
    if len({np.shape(X)[1:] for X, _ in pairs.values() if not isinstance(X, pd.DataFrame)}) > 1:
        raise UserError("Arrays need the same genes in the same order; DataFrames are matched.")
    return [Study(name, X, labels[name] == case) for name, (X, _) in pairs.items()]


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
