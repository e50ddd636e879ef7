"""The genes that a user allows the methods to choose from."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.study import Collection
from ...errors import UserError, a_few
from ...formats import text
from ...formats.reading import read_gene_list
from .naming import respell

if TYPE_CHECKING:
    from ...signatures.record import SignatureRecord


def over_candidates(
    collection: Collection, given: Path | list[str], current: Callable[[Sequence[str]], list[str]]
) -> Collection:
    """`current` gives what the listed genes are called in the studies' gene table."""
    _refuse_its_own_studies(given, collection)
    listed, genes = listed_genes(given), collection.genes
    candidates = sorted(set(genes) & {*respell(listed, genes), *respell(current(listed), genes)})
    if len(candidates) < 2:
        raise UserError(
            f"{given if isinstance(given, Path) else 'The list'}: under two of its genes "
            f"({a_few(listed, 3)}) are among those common to the studies ({a_few(genes, 3)})."
        )
    studies = [study.with_genes(candidates) for study in collection.studies]
    return Collection(studies, None, collection.outcome, collection.preparation)


def listed_genes(given: Path | list[str] | None) -> list[str]:
    if not isinstance(given, Path):
        return given or []
    return signature.rule.gene_names if (signature := _signature(given)) else read_gene_list(given)


def _signature(given: Path | list[str]) -> "SignatureRecord | None":
    if not isinstance(given, Path) or text.format_of(given) != ".json":
        return None
    from ...signatures.record import SignatureRecord  # It imports this package in turn.

    return SignatureRecord.read(given)


def _refuse_its_own_studies(path: Path | list[str], collection: Collection) -> None:
    """A signature's genes would flatter the studies that chose them."""
    signature, facts = _signature(path), collection.preparation
    if seen := [
        s.name
        for s in collection.studies
        if signature and signature.has_seen(s, facts[s.name].sha256).any()
    ]:
        raise UserError(
            f"The genes of {path} were chosen on samples of {a_few(seen)}, so they cannot be "
            "tested there. Use other studies, or see the signature's own held-out figures."
        )
