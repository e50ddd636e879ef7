"""The genes that a user allows the methods to choose from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ...core.collection import Collection
from ...errors import UserError, a_few
from ...formats import text
from ...formats.reading import read_gene_list
from .naming import respell

if TYPE_CHECKING:
    from ...signatures.record import SignatureRecord


@dataclass(frozen=True)
class Candidates:
    genes: list[str]
    origin: str  # for messages
    signature: "SignatureRecord | None" = None  # whose genes they are

    @classmethod
    def read(cls, given: Path | list[str]) -> Self:
        if not isinstance(given, Path):
            return cls(given, "The list")
        if text.format_of(given) != ".json":
            return cls(read_gene_list(given), str(given))
        from ...signatures.record import SignatureRecord  # It imports this package in turn.

        signature = SignatureRecord.read(given)
        return cls(signature.rule.gene_names, str(given), signature)


def over_candidates(
    collection: Collection, given: Candidates, current: Callable[[Sequence[str]], list[str]]
) -> Collection:
    """`current` gives what the listed genes are called in the studies' gene table."""
    _refuse_its_own_studies(given, collection)
    listed, genes = given.genes, collection.genes
    candidates = sorted(set(genes) & {*respell(listed, genes), *respell(current(listed), genes)})
    if len(candidates) < 2:
        raise UserError(
            f"{given.origin}: fewer than two of its genes "
            f"({a_few(listed, 3)}) are among those common to the studies ({a_few(genes, 3)})."
        )
    studies = [study.with_genes(candidates) for study in collection.studies]
    facts = collection.preparation
    facts = {
        **facts,
        **{s.name: facts[s.name].after_cut(s, candidates) for s in collection.studies},
    }
    return Collection(studies, None, collection.outcome, facts, test_only=collection.test_only)


def _refuse_its_own_studies(given: Candidates, collection: Collection) -> None:
    """A signature's genes would flatter the studies that chose them."""
    signature, facts = given.signature, collection.preparation
    if seen := [
        s.name
        for s in collection.every_study
        if signature and signature.has_seen(s, facts[s.name].sha256).any()
    ]:
        raise UserError(
            f"The genes of {given.origin} were chosen on samples of {a_few(seen)}, so they cannot "
            "be tested there. Use other studies, or see the signature's own held-out figures."
        )
