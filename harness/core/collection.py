"""Studies of one question, over the same genes."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from ..digests import digest
from ..errors import UserError, a_few
from .decisions import Decision
from .outcome import Outcome, outcome_of
from .study import Study, repeated

# What a file's values show of their direction. The user or a tool has `stated` it, and in
# `abundances` more is higher. Ct values lie among the `cycles`, and ΔCt and ΔΔCt among the others.
Look: TypeAlias = Literal["stated", "abundances", "logs", "signed", "cycles"]


@dataclass(frozen=True)
class Preparation:
    """What the reader did to one study. A study that it did not make has the defaults."""

    sha256: Mapping[str, str] = field(default_factory=dict)  # of each file; the values' is first
    entry: str = ""  # its name in studies.yaml, which several studies of one table share
    look: Look = "stated"
    decisions: Sequence[Decision] = ()
    notes: Sequence[str] = ()
    cautions: Sequence[str] = ()  # on what its clinical columns say
    endpoint: str = ""  # the columns that the outcome was read from
    time_unit: str = ""  # if it is known
    samples_in_file: int = 0
    genes_in_file: int = 0
    absent_genes: Sequence[str] = ()  # of those that a signature asked for
    common_genes: int = 0
    common_genes_without: int = 0  # had this study been left out
    twins: Sequence[str] | None = None  # notes on its repeated samples; None if not yet looked for
    seeks_alike: bool = True  # whether twins may differ in their values
    n_elsewhere: int = 0  # samples that were left out because another study has their patients
    has_listed_genes: bool = False  # whether the user gave the candidates
    gene_table: Path | None = None  # through which its genes got their names
    # Samples by the genes that it measures and that the collection was cut to leave out.
    other_genes: pd.DataFrame | None = field(default=None, compare=False, repr=False)

    @property
    def sentences(self) -> list[str]:
        return [*(decision.evidence for decision in self.decisions), *self.notes]

    def after_cut(self, study: Study, genes: Sequence[str]) -> "Preparation":
        """With the values that the study loses in being cut to these genes."""
        if len(genes) == len(study.genes):
            return self
        lost = pd.DataFrame(study.X, study.samples, study.genes).drop(columns=list(genes))
        return replace(self, other_genes=pd.concat([lost, self.other_genes], axis=1))


@dataclass(frozen=True, eq=False, init=False)
class Collection:
    """Studies of one question, cut to their common genes. Studies and genes are sorted by name.

    Parameters
    ----------
    studies : list of Study
    true_genes : list of str, optional
        From a simulator: the genes that truly carry the outcome.
    outcome : TwoClasses, SeveralClasses or Survival, optional
        By default the one that the labels imply. Give it to name the classes.
    preparation : dict of name to Preparation, optional
        From the file reader: what it did to each study.
    covariates : list of str, optional
        Columns of the studies' `clinical` that the methods are set against.
    subgroups : str, optional
        A column of `clinical`, within each of whose levels the methods are judged.
    test_only : list of Study, optional
        Further studies, which are never trained on. Each keeps those of the common genes it has.

    Examples
    --------
    >>> first = Study("A", [[1, 2, 3]], [0], genes=["TP53", "ESR1", "MYC"])
    >>> Collection([first, Study("B", [[4, 5]], [1], genes=["ESR1", "TP53"])]).genes
    ('ESR1', 'TP53')
    """

    studies: tuple[Study, ...]
    true_genes: Sequence[str] | None
    outcome: Outcome
    preparation: Mapping[str, Preparation]
    covariates: tuple[str, ...]
    subgroups: str | None
    test_only: tuple[Study, ...]

    def __init__(
        self,
        studies: Sequence[Study],
        true_genes: Sequence[str] | None = None,
        outcome: Outcome | None = None,
        preparation: Mapping[str, Preparation] | None = None,
        *,
        covariates: Sequence[str] = (),
        subgroups: str | None = None,
        test_only: Sequence[Study] = (),
    ) -> None:
        if not studies:
            raise UserError("A collection needs at least one study.")
        every = [*studies, *test_only]
        if names := repeated(study.name for study in every):
            raise UserError(f"Several studies are called {a_few(names)}.")
        common = common_genes({study.name: study.genes for study in studies})
        if len(common) < 2:
            examples = "".join(f"\n  {s.name}: {a_few(s.genes, 3)}" for s in studies)
            raise UserError(
                f"The studies share fewer than two genes. Are the ids of one kind?{examples}"
            )
        outcome = outcome or outcome_of([study.y for study in every])
        if misfits := [study.name for study in every if not outcome.accepts(study.y)]:
            raise UserError(f"The labels of {a_few(misfits)} do not fit {outcome.title}.")
        facts = dict(preparation or {})

        def cut(study: Study) -> Study:
            genes = common_genes({"": common, "own": study.genes}) if study in test_only else common
            if len(genes) < 2:
                raise UserError(
                    f"Study {study.name!r} has fewer than two of the genes that the training "
                    f"studies share. Its ids are like {a_few(study.genes, 3)}, and theirs like "
                    f"{a_few(common, 3)}."
                )
            facts[study.name] = facts.get(study.name, Preparation()).after_cut(study, genes)
            return study.with_genes(genes)

        self.__dict__.update(
            studies=tuple(map(cut, sorted(studies, key=lambda study: study.name))),
            test_only=tuple(map(cut, sorted(test_only, key=lambda study: study.name))),
            true_genes=true_genes,
            outcome=outcome,
            preparation=facts,
            covariates=tuple(covariates),
            subgroups=subgroups,
        )

    def __getitem__(self, name: str) -> Study:
        return {study.name: study for study in self.every_study}[name]

    @property
    def every_study(self) -> tuple[Study, ...]:
        return *self.studies, *self.test_only

    def with_each(self, change: Callable[[Study], Study]) -> "Collection":
        """The same collection, of changed studies that keep their names."""
        other = copy.copy(self)
        vars(other).update(
            studies=tuple(map(change, self.studies)), test_only=tuple(map(change, self.test_only))
        )
        vars(other).pop("_views", None)
        return other

    def whole(self, name: str) -> Study:
        """A study over all the genes that it measures."""
        study, others = self[name], self.preparation[name].other_genes
        if others is None:
            return study
        if (name, "") not in self._views:
            values = np.hstack([study.X, others.loc[list(study.samples)]])
            self._views[name, ""] = study.with_values(values, [*study.genes, *others.columns])
        return self._views[name, ""]

    def over_genes_of(self, name: str, test: str) -> Study:
        """A study over the genes that one of `test_only` has."""
        if (name, test) not in self._views:
            self._views[name, test] = self[name].with_genes(self[test].genes)
        return self._views[name, test]

    def around(self, test: str) -> "Collection":
        """The training studies and one of `test_only`, as an ordinary collection of its genes."""
        studies = [self.over_genes_of(study.name, test) for study in (*self.studies, self[test])]
        preparation = {study.name: self.preparation[study.name] for study in studies}
        return Collection(studies, self.true_genes, self.outcome, preparation)

    @property
    def held_studies(self) -> list[Study]:
        """Its studies, and all the other cuts of them that have been asked for."""
        return [*self.every_study, *self._views.values()]

    @cached_property
    def _views(self) -> dict[tuple[str, str], Study]:
        return {}

    @property
    def roles(self) -> dict[str, Any]:
        """The keys of studies.yaml that give its columns and studies their roles."""
        names = tuple(study.name for study in self.test_only)
        roles = {"covariates": self.covariates, "subgroups": self.subgroups, "test_only": names}
        return {key: value for key, value in roles.items() if value}

    @property
    def clinical_columns(self) -> list[str]:
        """Those that have a role."""
        return list(dict.fromkeys([*self.covariates, *filter(None, [self.subgroups])]))

    @property
    def genes(self) -> tuple[str, ...]:
        return self.studies[0].genes

    @property
    def names(self) -> list[str]:
        return [study.name for study in self.every_study]

    @property
    def twin_notes(self) -> list[str]:
        return [note for facts in self.preparation.values() for note in facts.twins or ()]

    @property
    def digest(self) -> str:
        digests = [study.digest for study in self.every_study]
        if not (self.clinical_columns or self.test_only):
            return digest(digests)
        clinical = [study.clinical_values(self.clinical_columns) for study in self.every_study]
        return digest(digests, len(self.test_only), self.covariates, self.subgroups, clinical)


DataSource: TypeAlias = Callable[[np.random.Generator], Collection]


def common_genes(genes: Mapping[str, Sequence[str]]) -> list[str]:
    first, *others = genes.values()
    return sorted(set(first).intersection(*(other for other in others if other != first)))
