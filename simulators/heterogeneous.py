"""Studies that differ in the ways that real ones do, each way adjustable."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit, logit, softmax

from ..harness.core.collection import Collection
from ..harness.core.labels import survival_labels
from ..harness.core.study import Study
from ..harness.errors import UserError
from ..methods.base import Array
from .common import check_parameters, check_size, shuffled_labels, sorted_gene_names, study_name

_LEAST = 5  # samples of each class, or events, so that every method can use every study


@dataclass(frozen=True)
class Heterogeneous:
    """Studies that differ in the ways that real ones do, with a parameter for each way.

    Effects, shifts and spreads are in units of the noise SD. `effect=0` is the null.

    Noise is correlated within random modules of genes. Batch effects act on each gene, and the
    platform then bends each study's whole scale without changing any order.

    With several classes, each differential gene sets one class apart from the rest. With
    `outcome="survival"`, these genes follow a hidden, normal risk, which multiplies an exponential
    hazard. Two of its SDs move a gene by `effect`, as being a case does. Censoring is random.

    Parameters
    ----------
    n_studies, n_genes : int
    n_samples, size_spread
        The size of the median study, and the SD of the log of a study's size.
    n_true, effect, effect_spread
        The genes that differ in every study, their mean effect, and its SD between studies as a
        multiple of `effect`.
    n_specific, specific_effect
        The genes that differ in one study only, and their effect as a multiple of `effect`.
    batch_shift, batch_scale : float
        The SD of a gene's shift in a study, and of the log of its stretch.
    prevalence_spread : float
        The SD of a study's log-odds of being a case, or of having the event.
    distortion : float
        The SD of the log of the power that bends a study's scale.
    baseline_spread : float
        The SD of the genes' mean levels.
    correlation, module_size
        How strongly the noise correlates within a module, and how many genes a module has.
    outcome : {"classes", "survival"}
    n_classes : int
    censoring, hazard_ratio : float
        For survival: the share of samples with no event in the median study, and the hazard ratio
        for one SD of the hidden risk.

    Examples
    --------
    >>> len(Heterogeneous(n_true=12)(np.random.default_rng(0)).true_genes)
    12
    """

    n_studies: int = 5
    n_genes: int = 500
    n_samples: int = 80
    n_true: int = 30
    effect: float = 0.5
    effect_spread: float = 0.5
    n_specific: int = 10
    specific_effect: float = 2.0
    batch_shift: float = 0.5
    batch_scale: float = 0.2
    size_spread: float = 0.4
    prevalence_spread: float = 0.5
    distortion: float = 0.3
    baseline_spread: float = 1.5
    correlation: float = 0.3
    module_size: int = 20
    outcome: str = "classes"
    n_classes: int = 2
    censoring: float = 0.4
    hazard_ratio: float = 3.0

    # These take no part in a replicate's seed.
    nested_parameters: ClassVar[tuple[str, ...]] = (
        "outcome", "n_classes", "censoring", "hazard_ratio",
    )  # fmt: skip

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
            n_classes=(2, 100),
            censoring=(0, 0.99),
            hazard_ratio=(1, 1000),
        )
        if self.outcome not in ("classes", "survival"):
            raise UserError(f"outcome is classes or survival, not {self.outcome!r}.")
        if self.outcome == "survival" and self.n_classes != 2:
            raise UserError("Give n_classes or outcome=survival, not both.")
        if self.n_true + self.n_specific * self.n_studies > self.n_genes:
            raise UserError("n_true and each study's n_specific genes must fit in n_genes.")
        check_size(max(self.n_samples, _LEAST * self.n_classes) * self.n_studies, self.n_genes)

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
            y, drivers = self._outcomes(genes, rng)
            X = self._noise(len(y), modules, rng) + drivers * (self.effect * signs * effects)
            X *= rng.lognormal(0, self.batch_scale, self.n_genes)
            X += baseline + rng.normal(0, self.batch_shift, self.n_genes)
            X = np.sign(X) * np.abs(X) ** rng.lognormal(0, self.distortion)
            studies.append(Study(study_name(index, self.n_studies), X, y))
        return Collection(studies, sorted_gene_names(studies[0], true if self.effect else []))

    def _outcomes(self, genes: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """One study's labels, and what each gene's effect is multiplied by in each sample."""
        size = round(self.n_samples * rng.lognormal(0, self.size_spread))
        size = max(_LEAST * self.n_classes, size)
        if self.outcome == "survival":
            risk = rng.standard_normal(size)
            return self._follow_up(risk, rng), risk[:, None] / 2
        if self.n_classes == 2:
            n_cases = min(self._count(size, 0.5, rng), size - _LEAST)
            y = shuffled_labels(size - n_cases, n_cases, rng)
            return y, y[:, None] - 0.5
        shares = softmax(rng.normal(0, self.prevalence_spread / np.sqrt(2), self.n_classes))
        sizes = _LEAST + rng.multinomial(size - _LEAST * self.n_classes, shares)
        y = rng.permutation(np.repeat(np.arange(self.n_classes), sizes))
        marked_class = np.argsort(genes) % self.n_classes
        return y, (y[:, None] == marked_class) - 1 / self.n_classes

    def _count(self, size: int, share: float, rng: np.random.Generator) -> int:
        """How many of a study's samples are cases, or have the event."""
        log_odds = rng.normal(logit(share), self.prevalence_spread)
        return max(_LEAST, round(size * float(expit(log_odds))))

    def _follow_up(self, risk: Array, rng: np.random.Generator) -> Array:
        onset, departure = rng.standard_exponential((2, len(risk)))
        onset /= self.hazard_ratio**risk
        # The study lasts just long enough to see its number of events.
        lengths_needed = onset / departure
        length = np.sort(lengths_needed)[self._count(len(risk), 1 - self.censoring, rng) - 1]
        event = lengths_needed <= length
        return survival_labels(event, np.where(event, onset, length * departure))

    def _noise(self, n_samples: int, modules: Array, rng: np.random.Generator) -> Array:
        shared = rng.standard_normal((n_samples, modules.max() + 1))[:, modules]
        own = rng.standard_normal((n_samples, self.n_genes))
        return np.asarray(np.sqrt(self.correlation) * shared + np.sqrt(1 - self.correlation) * own)
