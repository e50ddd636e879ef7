"""A method: an estimator, the steps before it, and how it uses studies."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

from sklearn.base import clone

from ...methods import QuantileNormalizer, hooks, routing
from ..errors import UserError, unknown
from .choices import Coverage
from .collection import Preparation
from .outcome import Outcome, check_kinds
from .predictions import Outputs
from .strategy import Strategy
from .study import Study

DEFAULT_FILTER_SIZE = 3000
# In the order in which data meet them, with what each must be able to do besides `fit`.
_PARTS = {
    "preprocess": "transform",
    "selector": "get_support",
    "align": "transform",
    "estimator": "predict",
}

CLINICAL = "clinical"  # the method of the covariates alone, and the ending of those that add them
# A method is `trained` on genes, or is one of the rivals that those are set against.
Role: TypeAlias = Literal["trained", "clinical", "combined", "published"]


@runtime_checkable
class Locked(Protocol):
    """A score that was made elsewhere, in place of an estimator."""

    uses_test_cohort: bool

    def view(self, whole: Study, facts: Preparation, outcome: Outcome) -> tuple[Study, str]:
        """What it reads of a study's own genes, and why it cannot be tested there, if it cannot."""

    def knows_training(self, studies: Sequence[Study]) -> bool:
        """Whether it recognises its training samples, or names one of these as having made it."""

    def applied(
        self, train: Sequence[Study], test: Study, outcome: Outcome
    ) -> tuple[Outputs, Coverage]:
        """Its answers in one view. The others may give it a cut-off."""


@dataclass(frozen=True)
class Method:
    """Everything that is compared under one name. A method's YAML file holds these keys.

    Parameters
    ----------
    estimator : scikit-learn estimator
        It is fitted on arrays, with the `y` of a `Study`. With `covariates` it may be None.
    strategy : {"meta", "mega", "single", "ma"}
        meta: all training studies, with `fit(X, y, study=...)`. mega: all, merged. single: each
        alone. ma: each alone, on the genes that `selector` finds in the others.
    preprocess : transformer, None or "auto"
        "auto" is `QuantileNormalizer` under mega and single, except for pair methods.
    selector : feature selector or None
    align : transformer or None
        Fitted on the training genes and applied to each test cohort as a whole.
    gene_filter : bool or int
        Keep this many informative genes (True: 3,000), judged on the training studies.
    min_class_size : int
        A study with a smaller class, or with fewer events, is not trained on.
    uses_test_cohort : bool
        Whether a sample's call depends on the other test samples. A part may also say so, by an
        attribute of this name.
    outcomes : list of {"two_classes", "several_classes", "survival"}, optional
        Those that it serves. By default they are read from its parts' scikit-learn tags.
    calibrate : bool, optional
        Whether its probabilities come from a calibration on held-out training studies, which costs
        a further fit for each. By default they do when a metric needs probabilities.
    covariates : list of str
        Not for a method's file: `data.covariates` sets it, for `clinical` and `NAME+clinical`.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> from crossstudy.methods import MetaAnalysisSelector
    >>> Method(SVC(), "mega", selector=MetaAnalysisSelector()).preprocess
    QuantileNormalizer()
    """

    estimator: Any
    strategy: Strategy = Strategy.MEGA
    preprocess: Any = "auto"
    selector: Any = None
    align: Any = None
    gene_filter: bool | int = False
    min_class_size: int = 2
    uses_test_cohort: bool = False
    outcomes: Sequence[str] | None = None
    calibrate: bool | None = None
    covariates: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.strategy not in list(Strategy):
            raise unknown("strategy", str(self.strategy), Strategy)
        object.__setattr__(self, "strategy", Strategy(self.strategy))
        if isinstance(self.preprocess, str) and self.preprocess == "auto":
            needed = self.strategy.normalises and not hooks.compares_within_samples(self.estimator)
            object.__setattr__(self, "preprocess", QuantileNormalizer() if needed else None)
        if self.gene_filter is True:
            object.__setattr__(self, "gene_filter", DEFAULT_FILTER_SIZE)
        self._check_keys()
        self._check_parts()
        parts = self.estimator, *self._parts.values()
        if self.align is not None or any(map(hooks.uses_test_cohort, parts)):
            object.__setattr__(self, "uses_test_cohort", True)

    @property
    def role(self) -> Role:
        if isinstance(self.estimator, Locked):
            return "published"
        if not self.covariates:
            return "trained"
        return "clinical" if self.estimator is None else "combined"

    @property
    def learns_from_genes(self) -> bool:
        return self.role in ("trained", "combined")

    @property
    def handles_gaps(self) -> bool:
        """Whether a new sample's missing values reach an estimator that expects them."""
        is_direct = self.preprocess is None and self.align is None
        return is_direct and hooks.compares_within_samples(self.estimator)

    def serves(self, outcome: Outcome) -> bool:
        if self.outcomes is not None:
            return outcome.kind in self.outcomes
        return all(map(outcome.suits, self._parts.values()))

    def seeded(self, seed: int) -> "Method":
        """An unfitted copy in which every unset `random_state` is `seed`.

        Selectors inside it hand on their genes best first, as the `selector` key does.
        """
        parts = {name: clone(part, safe=False) for name, part in self._parts.items()}
        for inner in (inner for part in parts.values() for inner in routing.nested_parts(part)):
            if getattr(inner, "random_state", 0) is None:
                inner.random_state = seed
            if hasattr(inner, "best_columns") and hasattr(inner, "best_first"):
                inner.best_first = True
        seeded = copy.copy(self)  # `replace` would check the parts all over again
        seeded.__dict__.update(parts)
        return seeded

    @property
    def _parts(self) -> dict[str, Any]:
        parts = {name: getattr(self, name) for name in _PARTS if self.learns_from_genes}
        return {name: p for name, p in parts.items() if p is not None or name == "estimator"}

    def _check_keys(self) -> None:
        if self.strategy.selects_elsewhere and self.selector is None:
            raise UserError(f"strategy {self.strategy} needs a `selector`.")
        if not isinstance(self.gene_filter, int) or not (self.gene_filter or 2) >= 2:
            raise UserError("gene_filter is true, false or a number of genes from 2.")
        if not isinstance(self.min_class_size, int) or self.min_class_size < 2:
            raise UserError("min_class_size is a whole number from 2.")
        if not isinstance(self.calibrate, bool | None):
            raise UserError("calibrate is true or false.")
        if isinstance(self.outcomes, str):
            object.__setattr__(self, "outcomes", [self.outcomes])
        check_kinds(self.outcomes or ())

    def _check_parts(self) -> None:
        for name, part in self._parts.items():
            able = hasattr(part, "fit") and hasattr(hooks.unwrapped(part), _PARTS[name])
            if able and isinstance(part, type):
                raise UserError(f"`{name}` is the class itself. Give {part.__name__}().")
            if not able:
                raise UserError(
                    f"`{name}` needs a `_target_` class with fit() and {_PARTS[name]}()."
                )
            try:
                hooks.check_settings(part)
                routing.check_routes(part, self.strategy.merges)
            except ValueError as error:
                raise UserError(str(error)) from None
        if not (self.strategy.tells_studies_apart and self.learns_from_genes):
            return
        is_told = routing.wants(self.estimator, "study") or routing.takes_any_keyword(
            self.estimator
        )
        if not is_told:
            raise UserError("strategy meta needs an estimator with fit(X, y, study=...).")
