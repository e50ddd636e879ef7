"""Fitted models as plain data. A rule holds names and numbers, and scores samples by itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Self, TypeAlias

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace
from numpy.typing import ArrayLike

from .base import Array
from .contests import Contest, contestants
from .missing import fill_test_gaps
from .pairs.voting import FULL_POINTS, decision_scores, pair_votes, pair_weights
from .ranking import onto_reference


class _Rule(Struct, frozen=True, tag_field="kind"):
    def __post_init__(self) -> None:
        if len(set(self.gene_names)) < len(self.gene_names):
            raise ValueError("its genes must be distinct")

    @property
    def gene_names(self) -> list[str]:
        """The columns that `scores` expects."""
        raise NotImplementedError

    def scores(self, X: Array) -> Array:
        """Above zero is the case, or high risk. With several classes, a column for each."""
        raise NotImplementedError

    def lowered(self, amount: ArrayLike) -> Self:
        """The rule whose scores are lower by this much."""
        return replace(self, intercept=np.subtract(self.intercept, amount).item())  # type: ignore[attr-defined]


class Pair(Struct, frozen=True, omit_defaults=True):
    first: str
    second: str
    scores: Annotated[dict[str, Annotated[float, Meta(ge=-1, le=1)]], Meta(min_length=1)]
    # Its weight in hundredths. Without points, that is the mean of its scores' signs.
    points: Annotated[int, Meta(ge=1, le=FULL_POINTS)] | None = None


class PairRule(_Rule, frozen=True, tag="pairs"):
    """A pair votes for the case when `first` is below `second` in a sample."""

    pairs: Annotated[list[Pair], Meta(min_length=1)]
    intercept: float = 0.0  # added to the vote, where the cut-off was moved

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(pair.scores.keys() != self.pairs[0].scores.keys() for pair in self.pairs):
            raise ValueError("every pair needs a score in every study")
        if len({pair.points is None for pair in self.pairs}) > 1:
            raise ValueError("every pair needs points, if one has them")
        if len({frozenset((p.first, p.second)) for p in self.pairs if p.first != p.second}) < len(
            self.pairs
        ):
            raise ValueError("its pairs must be distinct, and each of two genes")

    @property
    def gene_names(self) -> list[str]:
        return list(dict.fromkeys(gene for p in self.pairs for gene in (p.first, p.second)))

    @property
    def columns(self) -> Array:
        """Where each pair's two genes are among `gene_names`."""
        column = {gene: position for position, gene in enumerate(self.gene_names)}
        return np.array([(column[pair.first], column[pair.second]) for pair in self.pairs])

    @property
    def study_scores(self) -> dict[str, list[float]]:
        return {name: [pair.scores[name] for pair in self.pairs] for name in self.pairs[0].scores}

    @property
    def weights(self) -> Array:
        return np.asarray(np.divide(*pair_weights(*self._evidence)))

    @property
    def _evidence(self) -> tuple[Array, Array | None]:
        points = None if self.pairs[0].points is None else np.array([p.points for p in self.pairs])
        return np.array(list(self.study_scores.values())), points

    def votes(self, X: Array) -> Array:
        return pair_votes(X, self.columns)

    def scores(self, X: Array) -> Array:
        return decision_scores(self.votes(X), *self._evidence) + self.intercept


class WeightedGene(Struct, frozen=True):
    gene: str
    weight: float
    median_rank: Annotated[float, Meta(ge=0, le=1)]  # in training, from lowest to highest


class LinearRule(_Rule, frozen=True, tag="linear"):
    """Rank the genes in a sample, read `reference` at each rank, weight, and add `intercept`."""

    intercept: float
    genes: Annotated[list[WeightedGene], Meta(min_length=1)]
    reference: list[float]

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.reference) != len(self.genes):
            raise ValueError("its reference needs a value for each gene")

    @property
    def gene_names(self) -> list[str]:
        return [gene.gene for gene in self.genes]

    @property
    def weights(self) -> Array:
        return np.array([gene.weight for gene in self.genes])

    @property
    def levels(self) -> Array:
        return np.array([gene.median_rank for gene in self.genes])

    def scores(self, X: Array) -> Array:
        mapped = onto_reference(fill_test_gaps(X, self.levels), np.array(self.reference))
        weights = self.weights
        # Summed by sample: a matrix product's rounding could depend on the other samples.
        return np.array([(sample * weights).sum() + self.intercept for sample in mapped])


class ClassRule(Struct, frozen=True):
    """A two-class rule whose score speaks for the class `case`, and against any `control`."""

    case: Annotated[int, Meta(ge=0)]  # a position among the outcome's classes
    control: Annotated[int, Meta(ge=0)] | None
    rule: PairRule | LinearRule


class ClassRules(_Rule, frozen=True, tag="classes"):
    """Each part's score counts for its `case`, and negated for its `control`. A class's score is
    the lowest that counts for it, plus any offset, and the class with the highest is called."""

    parts: Annotated[list[ClassRule], Meta(min_length=2)]
    offsets: list[float] = []  # for each class, where it was moved to a new site

    def __post_init__(self) -> None:
        classes = {side for part in self.parts for side in (part.case, part.control)} - {None}
        if classes != set(range(len(classes))):
            raise ValueError("every class needs a part")
        if len(self.offsets) not in (0, len(classes)):
            raise ValueError("every class needs an offset, if one has it")

    @classmethod
    def from_contests(cls, rules: Mapping[Contest, "Rule | None"]) -> "ClassRules | None":
        position = contestants(rules).index
        parts = [
            ClassRule(position(case), position(control), rule)
            for (control, case), rule in rules.items()
            if isinstance(rule, PairRule | LinearRule)
        ]
        return cls(parts) if len(parts) == len(rules) else None

    @property
    def gene_names(self) -> list[str]:
        return list(dict.fromkeys(gene for part in self.parts for gene in part.rule.gene_names))

    def scores(self, X: Array) -> Array:
        columns = {gene: column for column, gene in enumerate(self.gene_names)}
        by_class: dict[int, list[Array]] = {}
        for part in self.parts:
            margins = part.rule.scores(X[:, [columns[gene] for gene in part.rule.gene_names]])
            by_class.setdefault(part.case, []).append(margins)
            if part.control is not None:
                by_class.setdefault(part.control, []).append(-margins)
        lowest = np.column_stack([np.min(by_class[code], axis=0) for code in sorted(by_class)])
        return lowest + self.offsets if self.offsets else lowest

    def lowered(self, amount: ArrayLike) -> Self:
        return replace(self, offsets=np.subtract(self.offsets or 0.0, amount).tolist())


Rule: TypeAlias = PairRule | LinearRule | ClassRules


def parts_of(rule: Rule) -> list[PairRule | LinearRule]:
    """The rules of one score each that it is made of."""
    return [part.rule for part in rule.parts] if isinstance(rule, ClassRules) else [rule]


@dataclass(frozen=True)
class Features:
    """What an estimator's columns are made from. Its `to_rule` is given this."""

    genes: Array  # the names of the genes that are read from a sample
    levels: Array  # each one's median rank in training, from 0 to 1
    columns: Array  # those of them that reach the estimator
    reference: Array | None  # what their ranks are mapped onto; None if values pass as they are
    pooled_name: str  # for the one study of an estimator that was not told of studies
    cutoff: float = 0.0  # to be taken off a risk score

    @property
    def names(self) -> Array:
        """The gene in each of the estimator's columns."""
        return np.asarray(self.genes[self.columns])

    def linear_rule(self, coefficients: ArrayLike, intercept: float) -> LinearRule | None:
        """The rule of a linear model of these columns. Only ranks carry over to a new platform."""
        if self.reference is None or np.size(coefficients) != len(self.columns):
            return None
        weights = np.zeros(len(self.genes))
        weights[self.columns] = np.ravel(coefficients)
        rows = zip(self.genes.tolist(), weights.tolist(), self.levels.tolist(), strict=True)
        genes = [WeightedGene(*row) for row in rows]
        return LinearRule(float(intercept) - self.cutoff, genes, self.reference.tolist())

    def linear_rules(self, coefficients: ArrayLike, intercepts: ArrayLike) -> Rule | None:
        """The rule of a linear model with one row of coefficients, or a row for each class."""
        rows = np.atleast_2d(coefficients)
        offsets = np.broadcast_to(intercepts, len(rows))
        rules = [rule for rule in map(self.linear_rule, rows, offsets) if rule is not None]
        if len(rules) < 2:
            return rules[0] if rules else None
        return ClassRules([ClassRule(code, None, rule) for code, rule in enumerate(rules)])
