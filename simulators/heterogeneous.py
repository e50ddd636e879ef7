"""Studies that differ in the ways that real ones do, each way adjustable."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..harness.core.study import Collection, Study
from ..harness.errors import UserError
from ..methods.base import Array
from .common import check_parameters, check_size, gene_names, shuffled_labels, study_name


@dataclass(frozen=True)
class Heterogeneous:
    """Effects, shifts and spreads are in units of the noise SD. `effect=0` is the null.

    Noise is correlated within random modules of genes. Batch effects act on each gene, and the
    platform then bends each study's whole scale without changing any order.
    """

    n_studies: int = 5
    n_genes: int = 500
    n_samples: int = 80  # the median study
    n_true: int = 30
    effect: float = 0.5
    effect_spread: float = 0.5  # SD of a gene's effect between studies, in units of `effect`
    n_specific: int = 10  # genes that are differential in one study only
    specific_effect: float = 2.0  # in units of `effect`
    batch_shift: float = 0.5  # SD of a gene's shift in a study
    batch_scale: float = 0.2  # SD of the log of a gene's stretch in a study
    size_spread: float = 0.4  # SD of the log of a study's size
    prevalence_spread: float = 0.5  # SD of the log-odds of being a case
    distortion: float = 0.3  # SD of the log of the power that bends a study's scale
    baseline_spread: float = 1.5  # SD of the genes' mean levels
    correlation: float = 0.3
    module_size: int = 20

    def __post_init__(self) -> None:
        check_parameters(
            self,
            n_studies=(1, 1000),
            n_genes=(2, np.inf),
            n_samples=(10, np.inf),
            size_spread=(0, 2),
            distortion=(0, 1),
            batch_scale=(0, 2),
            correlation=(0, 1),
            module_size=(1, np.inf),
        )
        if self.n_true + self.n_specific * self.n_studies > self.n_genes:
            raise UserError("n_true and each study's n_specific genes must fit in n_genes.")
        check_size(self.n_samples * self.n_studies, self.n_genes)

    def __call__(self, rng: np.random.Generator) -> Collection:
        genes = rng.permutation(self.n_genes)
        true, others = genes[: self.n_true], genes[self.n_true :]
        signs = rng.choice([-1.0, 1.0], self.n_genes)
        baseline = rng.normal(0, self.baseline_spread, self.n_genes)
        modules = rng.permutation(self.n_genes) // self.module_size
        studies = []
        for index in range(self.n_studies):
            effects = np.zeros(self.n_genes)
            effects[true] = rng.normal(1, self.effect_spread, self.n_true)
            effects[others[index * self.n_specific :][: self.n_specific]] = self.specific_effect
            y = self._labels(rng)
            X = self._noise(len(y), modules, rng) + np.outer(y - 0.5, self.effect * signs * effects)
            X *= rng.lognormal(0, self.batch_scale, self.n_genes)
            X += baseline + rng.normal(0, self.batch_shift, self.n_genes)
            X = np.sign(X) * np.abs(X) ** rng.lognormal(0, self.distortion)
            studies.append(Study(study_name(index, self.n_studies), X, y))
        return Collection(studies, gene_names(studies[0], true if self.effect else []))

    def _labels(self, rng: np.random.Generator) -> Array:
        """At least five of each class, so that every method can use every study."""
        size = max(10, round(self.n_samples * rng.lognormal(0, self.size_spread)))
        n_cases = min(max(5, round(size * expit(rng.normal(0, self.prevalence_spread)))), size - 5)
        return shuffled_labels(size - n_cases, n_cases, rng)

    def _noise(self, n_samples: int, modules: Array, rng: np.random.Generator) -> Array:
        shared = rng.standard_normal((n_samples, modules.max() + 1))[:, modules]
        own = rng.standard_normal((n_samples, self.n_genes))
        return np.asarray(np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * own)
