"""The design of de Jong et al., as Novianti et al. (2017) use it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..harness.core.collection import Collection
from ..harness.core.study import Study
from .common import check_parameters, check_size, shuffled_labels, sorted_gene_names


@dataclass(frozen=True)
class DeJong:
    """Studies that differ only by chance, since all are balanced samples of one population.

    Half of the differential genes rise by `delta` in cases and half fall. They correlate at
    +`rho` within a half and -`rho` across halves; the other genes are independent.

    Parameters
    ----------
    n_samples : int
        The size of each study.
    n_studies : int
        The studies to select genes on (SET1). Two more are made: SET2 to train on, SET3 to test.
    n_genes, differential_share
        The number of genes, and the share of them that differ between the classes.
    variance_rate : float
        The rate of the exponential distribution that the genes' variances are drawn from.

    References
    ----------
    The simulation of Novianti, Jong, Roes and Eijkemans (2017).

    Examples
    --------
    >>> DeJong(n_studies=1)(np.random.default_rng(0)).names[1:]
    ['SET2', 'SET3']
    """

    n_samples: int = 50
    delta: float = 0.5
    rho: float = 0.5
    n_studies: int = 5
    n_genes: int = 1000
    differential_share: float = 0.1
    variance_rate: float = 0.5

    # More studies extend SET1, and leave the first ones, SET2 and SET3 as they were.
    nested_parameters: ClassVar[tuple[str, ...]] = ("n_studies",)

    def __post_init__(self) -> None:
        check_parameters(
            self,
            n_samples=(4, np.inf),
            rho=(0, 1),
            n_studies=(0, 999),
            n_genes=(2, np.inf),
            differential_share=(0, 1),
            variance_rate=(1e-6, np.inf),
        )
        check_size(self.n_samples * (self.n_studies + 2), self.n_genes)

    def __call__(self, rng: np.random.Generator) -> Collection:
        means = rng.uniform(6, 10, self.n_genes)
        sds = np.sqrt(rng.exponential(1 / self.variance_rate, self.n_genes))
        differential = rng.permutation(self.n_genes)[
            : round(self.differential_share * self.n_genes)
        ]
        signs = np.resize([1, -1], len(differential))
        studies: list[Study] = []
        for name in ["SET2", "SET3", *(f"SET1_{m + 1:03}" for m in range(self.n_studies))]:
            y = shuffled_labels(self.n_samples - self.n_samples // 2, self.n_samples // 2, rng)
            X = rng.standard_normal((self.n_samples, self.n_genes))
            factor = np.outer(rng.standard_normal(self.n_samples), signs)
            X[:, differential] *= np.sqrt(1 - self.rho)
            X[:, differential] += np.sqrt(self.rho) * factor
            X *= sds
            X += means
            X[:, differential] += self.delta * np.outer(y, signs)
            studies.append(Study(name, X, y, genes=studies[0].genes if studies else None))
        return Collection(
            studies, sorted_gene_names(studies[0], differential if self.delta else [])
        )
