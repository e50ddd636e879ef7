"""kTSP and MetaKTSP as scikit-learn estimators."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from numbers import Integral
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from sklearn.utils.metadata_routing import UNUSED

from ..base import (
    Array,
    BinaryClassifier,
    TakesStudies,
    checked_input,
    require_class_size,
    split_classes,
    split_studies,
)
from ..compiling import thread_count
from ..hooks import SharedFit
from ..missing import fill_training_gaps, usable_genes
from ..rules import Features, Pair, PairRule
from . import voting
from .combining import RULES
from .scan import within_sample_ranks
from .screening import Query
from .search import RankedStudies


class MetaKTSP(TakesStudies, BinaryClassifier):
    """Top scoring pairs chosen by meta-analysis of several studies.

    The search covers all pairs of genes exactly, in memory that grows with genes × samples.

    Parameters
    ----------
    combine : {"mean", "weighted_mean", "fisher", "stouffer"}
        How a pair's scores are combined over studies.
    k : "vo", "cv" or int
        The number of pairs, or how to choose it: variance optimisation or cross-validation.
    k_max : int
        The largest K that "vo" and "cv" consider. They consider odd K only.
    cv : int or "loo"
        Folds within each study for `k="cv"`. "loo" is leave-one-out error, for one study.
    random_state : int, RandomState or None
        Seeds the folds.
    n_jobs : int or None
        Threads. None uses every core. The result does not depend on it.

    Attributes
    ----------
    pairs_ : ndarray of shape (K, 2)
        Column indices, best first. first < second speaks for `classes_[1]`.
    study_scores_ : ndarray of shape (studies, K)
        Each pair's score in each of `studies_`.
    studies_ : list
        The studies' names, sorted.
    k_ : int

    References
    ----------
    Kim, Lin and Tseng (2016). MetaKTSP: a meta-analytic top scoring pair method for robust
    cross-study validation of omics prediction analysis. Bioinformatics.

    Examples
    --------
    >>> X = [[1, 2], [4, 3], [10, 30], [25, 20]]
    >>> model = MetaKTSP().fit(X, ["tumor", "normal"] * 2, study=["A", "A", "B", "B"])
    >>> model.pairs_.tolist(), model.predict([[0.1, 0.7]]).tolist()
    ([[0, 1]], ['tumor'])
    """

    compares_within_samples = True

    def __init__(
        self,
        combine: str = "mean",
        k: int | Literal["vo", "cv"] = "vo",
        k_max: int = 29,
        cv: int | Literal["loo"] = 5,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.combine = combine
        self.k = k
        self.k_max = k_max
        self.cv = cv
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        study: ArrayLike | None = None,
        patient: ArrayLike | None = None,
    ) -> Self:
        """Fit on X of shape (samples, genes).

        `study` names each sample's study. `patient` keeps samples together in the folds of k="cv".
        """
        self.check_settings()
        X, is_case = self._training_data(
            X, y, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan",
            ensure_min_features=2,
        )  # fmt: skip
        studies = split_studies(study, len(X))
        require_class_size(studies, is_case, 2 if self.k == "cv" else 1)
        genes = np.ones(X.shape[1], bool)
        if np.isnan(X.sum()):
            X = X.copy()
            for rows in studies.values():
                genes &= usable_genes(X[rows])
                X[rows] = fill_training_gaps(X[rows])
        names = getattr(self, "feature_names_in_", np.arange(X.shape[1]))
        groups = {name: (index,) for index, name in enumerate(studies)}
        wanted = [_Wanted(self, groups, genes)]
        _fit_together(wanted, X, is_case, list(studies.values()), patient, names, self.n_jobs)
        return self

    def batch_key(self, merged: bool) -> Hashable | None:
        """Models with the same key can share a scan. A subclass that fits otherwise cannot."""
        # Folds over merged studies are not those of each study.
        if type(self).fit not in (MetaKTSP.fit, KTSP.fit) or (self.k == "cv" and merged):
            return None
        return self.k == "cv"  # its folds must not count in the other models' time

    @staticmethod
    def fit_many(
        fits: Sequence[SharedFit],
        X: Array,
        y: Array,
        study: Array,
        patient: Array | None,
        n_jobs: int | None,
    ) -> None:
        """Fit several models from one pass over the pairs, each as if it were fitted alone."""
        classes, is_case = split_classes(y)
        studies = split_studies(study, len(X))
        numbers = {name: number for number, name in enumerate(studies)}
        wanted = []
        for model, names, genes, merged in fits:
            groups: dict[Any, tuple[int, ...]] = {name: (numbers[name],) for name in sorted(names)}
            if merged:
                groups = {0: tuple(numbers[name] for name in names)}
            model.classes_ = classes
            wanted.append(_Wanted(model, groups, genes))
        columns = np.arange(X.shape[1])
        _fit_together(wanted, X, is_case, list(studies.values()), patient, columns, n_jobs)

    @property
    def uses_patient(self) -> bool:
        return self.k == "cv"

    def decision_function(self, X: ArrayLike) -> Array:
        """The weighted share of votes for `classes_[1]`, from -1 to 1. Gaps and ties abstain."""
        X = checked_input(self, X, ensure_all_finite="allow-nan")
        return voting.decision_scores(voting.pair_votes(X, self.pairs_), self.study_scores_)

    def describe(self, genes: Array) -> dict[str, Any]:
        return {
            "tuned": {"k": self.k_},
            "genes": genes[self.pairs_].ravel().tolist(),
            "pairs": genes[self.pairs_].tolist(),
            "study_scores": dict(zip(self.studies_, self.study_scores_.tolist(), strict=True)),
        }

    def to_rule(self, features: Features) -> PairRule:
        studies = [features.pooled_name] if self.studies_ == [0] else self.studies_
        rows = zip(features.names[self.pairs_], self.study_scores_.T.tolist(), strict=True)
        return PairRule(
            [Pair(*pair, dict(zip(studies, scores, strict=True))) for pair, scores in rows]
        )

    def check_settings(self) -> None:
        def is_count(value: Any, least: int = 1) -> bool:
            return isinstance(value, Integral) and int(value) >= least and value is not True

        if self.combine not in RULES:
            raise ValueError(f"combine must be one of {', '.join(RULES)}; got {self.combine!r}.")
        if self.k not in ("vo", "cv") and not is_count(self.k):
            raise ValueError(f"k must be 'vo', 'cv' or a positive whole number; got {self.k!r}.")
        if not is_count(self.k_max):
            raise ValueError(f"k_max must be a positive whole number; got {self.k_max!r}.")
        if self.cv != "loo" and not is_count(self.cv, 2):
            raise ValueError(f"cv must be 'loo' or a number of folds from 2; got {self.cv!r}.")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        # Blobs in two dimensions offer one pair, which need not separate them.
        tags.classifier_tags.poor_score = True
        return tags


class KTSP(MetaKTSP):
    """Top scoring pairs on one study (Tan et al. 2005). `k=1` is TSP.

    Parameters and attributes are those of `MetaKTSP`, without `combine`.
    """

    combine = "mean"
    __metadata_request__fit: ClassVar[dict[str, str]] = {"study": UNUSED}

    def __init__(
        self,
        k: int | Literal["vo", "cv"] = "vo",
        k_max: int = 29,
        cv: int | Literal["loo"] = 5,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.k_max = k_max
        self.cv = cv
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, patient: ArrayLike | None = None) -> Self:  # type: ignore[override]
        """Fit on X of shape (samples, genes)."""
        return super().fit(X, y, patient=patient)


class _Wanted(NamedTuple):
    """A model to fit on some of the studies and genes of a shared table."""

    model: MetaKTSP
    groups: Mapping[Any, tuple[int, ...]]  # what the model takes for a study -> those pooled in it
    genes: Array

    def query(self) -> Query:
        model, available = self.model, int(self.genes.sum()) // 2
        needed = 1 if isinstance(model.k, str) else model.k
        if available < needed:
            raise ValueError(f"{needed} pairs need {2 * needed} genes; {self.genes.sum()} usable.")
        if model.k == "cv" and model.cv == "loo" and len(self.groups) > 1:
            raise ValueError("cv='loo' is for one study; give a number of folds for several.")
        n_pairs = min(model.k_max, available) if isinstance(model.k, str) else model.k
        rule = model.combine if len(self.groups) > 1 else "mean"
        return Query(tuple(self.groups.values()), self.genes, rule, n_pairs)


def _fit_together(
    requests: Sequence[_Wanted],
    X: Array,
    is_case: Array,
    studies: Sequence[Array],
    patient: ArrayLike | None,
    gene_names: Array,
    n_jobs: int | None,
) -> None:
    """Fit every request's model from one pass over the pairs. X has no gaps.

    Each model comes out as if it had been fitted alone on its own studies and genes.
    """
    threads = thread_count(n_jobs) if X.shape[1] * X.size > 1e8 else 1
    data = RankedStudies(
        within_sample_ranks(X, threads),
        [rows[is_case[rows] == side] for rows in studies for side in (False, True)],
        np.argsort(np.argsort(gene_names, kind="stable")),
        threads,
        None if patient is None else np.unique(np.asarray(patient), return_inverse=True)[1],
    )
    queries = [request.query() for request in requests]
    merits = _cross_validate(data, [request.model for request in requests], queries)
    for index, pairs in enumerate(data.search(queries)):
        model = requests[index].model
        votes = data.votes(queries[index], pairs)
        if isinstance(model.k, str):
            criterion = merits[index] if model.k == "cv" else voting.variance_criterion(votes)
            pairs = pairs[: voting.best_odd_k(criterion)]
        model.n_features_in_, model.studies_ = X.shape[1], list(requests[index].groups)
        model.pairs_, model.k_ = pairs, len(pairs)
        model.study_scores_ = voting.study_scores(votes)[:, : len(pairs)]


def _cross_validate(
    data: RankedStudies, models: Sequence[MetaKTSP], queries: Sequence[Query]
) -> dict[int, Array]:
    same_folds = defaultdict(list)
    for index, model in enumerate(models):
        if model.k == "cv":
            seed = int(check_random_state(model.random_state).randint(2**31 - 1))
            same_folds[model.cv, seed].append(index)
    merits: dict[int, Array] = {}
    for (cv, seed), indices in same_folds.items():
        found = data.cross_validate([queries[index] for index in indices], cv, seed)
        merits.update(zip(indices, found, strict=True))
    return merits
