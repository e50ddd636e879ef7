"""What a fitted model chose: its genes with their directions, its pairs, and its tuned values."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, Self, TypeAlias

from msgspec import Meta, Struct, convert

from ...methods.base import Array

ClassNumber: TypeAlias = Annotated[int, Meta(ge=0, lt=1000)]


class Direction(NamedTuple):
    """The classes that a model takes a gene's high values and its low values for.

    Either is None where classes tie on that side. In survival, 1 is high risk.
    """

    higher_in: ClassNumber | None
    lower_in: ClassNumber | None = None

    @classmethod
    def from_weights(cls, weights: Array, classes: Array) -> Self | None:
        """From a gene's one weight, or its weight for each class. None if it has no direction."""
        if len(weights) == 1:
            return cls(int(classes[int(weights[0] > 0)])) if weights[0] else None
        sides = (classes[weights == extreme] for extreme in (weights.max(), weights.min()))
        highest, lowest = (int(side[0]) if len(side) == 1 else None for side in sides)
        return None if highest is lowest is None else cls(highest, lowest)


class ScoredPair(NamedTuple):
    """Two genes, of which the first is more often the lower in cases."""

    first: str
    second: str
    scores: dict[str, float]  # by training study; empty if the model gives none


class Coverage(Struct, frozen=True):
    """How much of a published signature one test study has."""

    used: int
    genes: int
    weight: float  # the share of the weights' sizes that the genes used have
    values: str  # what the weights were applied to
    has_cutoff: bool = True


class Choices(Struct, frozen=True):
    """The entries of a model's description that the harness reads, checked for their types.

    A description is a dict, from the estimator's `describe` and its weights. It may hold more.
    """

    genes: list[str | int] | None = None  # best first; None if it uses all that it is given
    largest_weights: dict[str, float] = {}  # the heaviest first
    gene_directions: dict[str, Direction] = {}  # of those genes, as far as the model gives them
    pairs: list[tuple[str, str]] = []
    study_scores: dict[str, list[float]] = {}  # of each pair, by training study
    tuned: Any = None  # usually a dict of settings
    significant: list[str | int] | None = None  # the genes that passed a selector's test
    selected_on: list[str] = []  # the studies that its genes were chosen in, if not its own
    fallback: str = ""  # what a selector did for lack of significant genes
    chosen_again: list[float] = []  # for each of `chosen`, the share of bootstraps that have it
    coverage: dict[str, Coverage] = {}  # of a published signature, by test study
    knows_training: bool = True  # False if it could have been made from any study, for all it says

    def __post_init__(self) -> None:
        if any(len(scores) != len(self.pairs) for scores in self.study_scores.values()):
            raise ValueError("`study_scores` needs a score for each of `pairs`")

    @classmethod
    def from_description(cls, description: Mapping[str, Any]) -> Self:
        return convert(description, cls)

    @property
    def leading_genes(self) -> list[str]:
        """The genes that it chose, best first. If it chose none, those of its largest weights."""
        return list(dict.fromkeys(map(str, self.genes or self.largest_weights)))

    @property
    def scored_pairs(self) -> list[ScoredPair]:
        return [
            ScoredPair(*pair, {study: scores[at] for study, scores in self.study_scores.items()})
            for at, pair in enumerate(self.pairs)
        ]

    @property
    def chosen(self) -> list[tuple[str, str]] | list[str | int]:
        """What a bootstrap may choose again: its pairs, or else its genes."""
        return self.pairs or self.genes or []
