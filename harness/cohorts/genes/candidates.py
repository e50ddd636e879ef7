"""The genes that a user allows the methods to choose from."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ...core.study import Collection
from ...errors import UserError, a_few
from ...formats import text
from ...formats.reading import read_gene_list
from .naming import respell


def over_candidates(
    collection: Collection, given: Path | list[str], current: Callable[[Sequence[str]], list[str]]
) -> Collection:
    """`current` gives what the listed genes are called in the studies' gene table."""
    listed = _read(given, collection) if isinstance(given, Path) else given
    genes = collection.genes
    candidates = sorted(set(genes) & {*respell(listed, genes), *respell(current(listed), genes)})
    if len(candidates) < 2:
        raise UserError(
            f"{given if isinstance(given, Path) else 'The list'}: under two of its genes "
            f"({a_few(listed, 3)}) are among those common to the studies ({a_few(genes, 3)})."
        )
    studies = [study.with_genes(candidates) for study in collection.studies]
    return Collection(studies, None, collection.outcome, collection.preparation)


def _read(path: Path, collection: Collection) -> list[str]:
    """A list, or the genes of a signature. Those would flatter the studies that chose them."""
    if text.format_of(path) != ".json":
        return read_gene_list(path)
    from ...signatures.record import SignatureRecord  # Signatures are made of cohorts.

    signature = SignatureRecord.read(path)
    seen = [
        study.name
        for study in collection.studies
        if signature.has_seen(study, collection.preparation[study.name].sha256).any()
    ]
    if seen:
        raise UserError(
            f"The genes of {path} were chosen on samples of {a_few(seen)}, so they cannot be "
            "tested there. Use other studies, or see the signature's own held-out figures."
        )
    return signature.rule.gene_names
