"""Simulated studies that are made of real patients."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar
from weakref import WeakValueDictionary

import numpy as np

from ..harness.cohorts.folder import StudyFolder, Texts
from ..harness.core.collection import Collection
from ..harness.core.study import Study
from ..harness.errors import UserError
from ..methods.base import Array
from ..methods.missing import fill_training_gaps
from .common import check_parameters, check_size, sorted_gene_names
from .true_model import draw_outcomes, fit_weights, residuals

_FOLDER_KEYS = ("path", "case", "control", "genes", "classes", "time", "event", "event_value")
_SWITCHES = ("same_batch", "same_covariance", "same_model", "same_prevalence")
_in_use: WeakValueDictionary[str, "_RealCohorts"] = WeakValueDictionary()


@dataclass(frozen=True)
class Plasmode:
    """Real patients, drawn again at random and given new outcomes by a known model.

    The genes keep the correlations and batch effects of real cohorts, and yet the truth is known.
    Each study has a true model of its own: a lasso of its real outcomes on its standardised genes.
    A replicate draws each study's samples with replacement, and then their outcomes, from a
    logistic or a proportional hazards model. A study keeps its shares of the classes, or its
    curves of survival and censoring.

    Each switch removes one way in which the studies differ. With all four, they are samples of one
    population. A real patient serves only one study, and their copies stay together in every fold.
    For that reason the studies themselves are not resampled, as they are in R's simulatorZ.

    `same_batch` and `same_covariance` shift and stretch each gene. In sparse data that turns equal
    zeros into unequal values, and can make the task harder. The true models are noisy estimates,
    so those of small studies differ more than their biology does.

    Parameters
    ----------
    path, case, control, genes, classes, time, event, event_value
        The real cohorts, as in `StudyFolder`. Missing values get their gene's median in the study.
    n_samples : int, optional
        The size of every study. By default each keeps its own.
    n_true : int
        The most genes in a true model; with several classes, for each class.
    effect : float
        The log odds ratio or log hazard ratio for one SD of the true score. 0 is the null.
    same_batch : bool
        Give each gene the same mean and SD in every study.
    same_covariance : bool
        Deal the patients out among the studies, so that genes correlate alike in all of them.
    same_model : bool
        Use one true model, fitted to all the studies.
    same_prevalence : bool
        Give every study the pooled shares of the classes, or the pooled curves.

    References
    ----------
    After the R package simulatorZ, by Zhang, Bernau and Waldron. It also draws the studies with
    replacement, which puts copies of a patient on both sides of a split.
    """

    path: str | Path
    case: Texts = None
    control: Texts = None
    genes: str | Path | None = None
    classes: Texts | Mapping[str, Texts] = None
    time: Texts = None
    event: str | None = None
    event_value: Texts = None
    n_samples: int | None = None
    n_true: int = 20
    effect: float = 2.0
    same_batch: bool = False
    same_covariance: bool = False
    same_model: bool = False
    same_prevalence: bool = False

    # These take no part in a replicate's seed, so moving the files changes no number.
    nested_parameters: ClassVar[tuple[str, ...]] = _FOLDER_KEYS
    name_prefix: ClassVar[str] = "plasmode-"  # sets its results apart from the real cohorts'

    def __post_init__(self) -> None:
        check_parameters(self, n_true=(1, np.inf), effect=(0, 10))
        size = self.n_samples
        if size is not None and (type(size) is not int or size < 10):
            raise UserError(f"n_samples is null or a whole number from 10, not {size!r}.")
        for switch in (name for name in _SWITCHES if not isinstance(getattr(self, name), bool)):
            raise UserError(f"{switch} is true or false, not {getattr(self, switch)!r}.")
        object.__setattr__(self, "path", str(self.path))
        object.__setattr__(self, "genes", self.genes and str(self.genes))

    def __call__(self, rng: np.random.Generator) -> Collection:
        real, weights = self._real, self.weights
        check_size((self.n_samples or 0) * len(weights), len(real.collection.genes))
        # With a stream for each purpose, a switch leaves the other random numbers as they were.
        dealing, *streams = map(np.random.default_rng, rng.integers(2**63, size=1 + len(weights)))
        studies = []
        for number, (donors, stream) in enumerate(zip(self._donors(dealing), streams, strict=True)):
            study = real.collection.studies[number]
            drawn = stream.integers(len(donors), size=self.n_samples or len(study))
            scores = real.scores(weights[study.name])[donors]
            observed = real.y if self.same_prevalence else study.y
            y = draw_outcomes(real.collection.outcome, observed, scores, drawn, stream)
            X, patients = self._values(donors[drawn], number), real.patients[donors[drawn]]
            studies.append(Study(study.name, X, y, None, study.genes, patients))
        is_true = np.any([each.any(axis=1) for each in weights.values()], axis=0)
        true_genes = sorted_gene_names(studies[0], np.flatnonzero(is_true))
        return Collection(studies, true_genes, real.collection.outcome)

    @cached_property
    def weights(self) -> dict[str, Array]:
        """Each study's true model, as (genes, classes) weights on genes that are standardised
        within their real study. Survival has one column. The genes are sorted by name."""
        real, everyone = self._real, slice(None)
        pooled = fit_weights(real.standardised(everyone), real.residuals, self.n_true)
        models = {}
        for name, rows in zip(real.collection.names, real.rows, strict=True):
            # A study of one class, or with no event, says nothing of a model.
            is_pooled = self.same_model or not real.residuals[rows].any()
            weights = pooled
            if not is_pooled:
                weights = fit_weights(real.standardised(rows), real.residuals[rows], self.n_true)
            population = everyone if is_pooled or self.same_covariance else rows
            spread = real.scores(weights)[population].std(axis=0)
            models[name] = self.effect * weights / np.where(spread > 0, spread, 1)
        return models

    @property
    def file_digests(self) -> list[Mapping[str, str]]:
        """Those of the real files, since other files make another scenario."""
        return [facts.sha256 for facts in self._real.collection.preparation.values()]

    @cached_property
    def _real(self) -> "_RealCohorts":
        """The scenarios of a sweep share one reading of the files, until any of them is saved."""
        arguments = {key: getattr(self, key) for key in _FOLDER_KEYS}
        folder = StudyFolder(**arguments)
        paths = {path for study in folder.studies for path in study.paths}
        paths |= {folder.genes} if isinstance(folder.genes, Path) else set()
        saved = sorted((p.resolve(), p.stat().st_mtime_ns) for p in paths if p.exists())
        if (cohorts := _in_use.get(key := repr((arguments, folder.studies, saved)))) is None:
            cohorts = _in_use[key] = _RealCohorts(folder())
        return cohorts

    def _donors(self, rng: np.random.Generator) -> Iterator[Array]:
        """The real samples that each study draws from. No patient is in two studies."""
        real = self._real
        seats = np.arange(real.patients.max() + 1)
        if self.same_covariance:
            seats = rng.permutation(seats)
        for rows in real.rows:
            yield np.flatnonzero(np.isin(real.patients, seats[real.patients[rows]]))

    def _values(self, rows: Array, study: int) -> Array:
        real = self._real
        if not (self.same_batch or self.same_covariance):
            return np.asarray(real.X[rows])  # untouched, so that equal values stay equal
        batch = slice(None) if self.same_batch else [study]
        mean, spread = real.means[batch].mean(axis=0), real.spreads[batch].mean(axis=0)
        return np.asarray(mean + spread * real.standardised(rows))


class _RealCohorts:
    """A collection as one table."""

    def __init__(self, collection: Collection) -> None:
        studies, self.collection = collection.studies, collection
        self.X = np.vstack([fill_training_gaps(study.X) for study in studies])
        self.y = np.concatenate([study.y for study in studies])
        self.residuals = np.vstack([residuals(collection.outcome, study.y) for study in studies])
        self.study = np.repeat(np.arange(len(studies)), [len(study) for study in studies])
        self.rows = [np.flatnonzero(self.study == number) for number in range(len(studies))]
        self.means = np.array([self.X[rows].mean(axis=0) for rows in self.rows])
        # Rounding would give a constant gene a tiny SD.
        self.spreads = np.array([(self.X[r] - self.X[r[0]]).std(axis=0) for r in self.rows])
        within = [study.patient_numbers for study in studies]
        numbers = self.study * len(self.X) + np.concatenate(within)
        self.patients = np.unique(numbers, return_inverse=True)[1]

    def standardised(self, rows: Array | slice, genes: Array | slice = slice(None)) -> Array:
        """In SDs from the gene's mean in the sample's own study."""
        study, spreads = self.study[rows], self.spreads[:, genes]
        deviations = self.X[:, genes][rows] - self.means[:, genes][study]
        return np.asarray(deviations / np.where(spreads > 0, spreads, np.inf)[study])

    def scores(self, weights: Array) -> Array:
        genes = np.flatnonzero(weights.any(axis=1))
        return np.asarray(self.standardised(slice(None), genes) @ weights[genes])
