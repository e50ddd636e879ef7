"""The simulation of Kim, Lin and Tseng (2016), section 3.1."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import invwishart

from ..harness.core.collection import Collection
from ..harness.core.study import Study
from ..harness.errors import UserError
from ..methods.base import Array
from .common import check_parameters, check_size, shuffled_labels, sorted_gene_names, study_name


@dataclass(frozen=True)
class Crossover:
    """Weak genes that hold in every study, beside strong ones that hold in one study only.

    A cluster of `n_consensus` genes falls from +`effect` in controls to -`effect` in cases, and
    another rises. Each study owns two such clusters of `n_specific` genes at ±`specific_effect`.
    Each cluster, class and study draws its own correlation matrix from an inverse Wishart.

    Parameters
    ----------
    n_studies : int
    class_size : float
        The mean size of a class. Each study draws one Poisson number for both of its classes.
    n_noise : int
        Genes that differ in no study.
    wishart_df : int
        The fewer degrees of freedom, the more the correlation matrices vary.

    References
    ----------
    The simulation of Kim, Lin and Tseng (2016).

    Examples
    --------
    >>> collection = Crossover()(np.random.default_rng(0))
    >>> len(collection.studies), len(collection.genes)
    (4, 200)
    """

    effect: float = 0.8
    n_studies: int = 4
    class_size: float = 40
    n_consensus: int = 20
    n_specific: int = 10
    specific_effect: float = 4
    n_noise: int = 80
    wishart_df: int = 60

    def __post_init__(self) -> None:
        check_parameters(self, n_studies=(1, 1000), n_consensus=(1, 10_000))
        if self.wishart_df < max(self.n_consensus, self.n_specific):
            raise UserError("wishart_df must be at least the size of the largest cluster.")
        check_size(2 * self.class_size * self.n_studies, self._n_genes)

    @property
    def _n_genes(self) -> int:
        return 2 * self.n_consensus + 2 * self.n_specific * self.n_studies + self.n_noise

    def __call__(self, rng: np.random.Generator) -> Collection:
        studies = [self._study(index, rng) for index in range(self.n_studies)]
        n_true = 2 * self.n_consensus if self.effect else 0
        return Collection(studies, true_genes=sorted_gene_names(studies[0], range(n_true)))

    def _study(self, index: int, rng: np.random.Generator) -> Study:
        size = max(2, int(rng.poisson(self.class_size)))
        y = shuffled_labels(size, size, rng)
        X = rng.standard_normal((2 * size, self._n_genes))
        own = 2 * self.n_consensus + 2 * self.n_specific * index
        for start, width, control_mean in (
            (0, self.n_consensus, self.effect),
            (self.n_consensus, self.n_consensus, -self.effect),
            (own, self.n_specific, self.specific_effect),
            (own + self.n_specific, self.n_specific, -self.specific_effect),
        ):
            for label, mean in enumerate((control_mean, -control_mean) if width else ()):
                cluster = (y == label, slice(start, start + width))
                X[cluster] = mean + X[cluster] @ self._correlation_root(width, rng).T
        return Study(study_name(index, self.n_studies), X, y)

    def _correlation_root(self, width: int, rng: np.random.Generator) -> Array:
        scale = 0.5 * np.eye(width) + 0.5
        covariance = np.atleast_2d(invwishart.rvs(self.wishart_df, scale, random_state=rng))
        return np.asarray(np.linalg.cholesky(covariance) / np.sqrt(np.diag(covariance))[:, None])
