"""The one way from users' tables to a collection, whether they are files or in memory."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from .. import limits
from ..core.collection import Collection, Preparation
from ..core.decisions import amended, refuse_doubts
from ..core.labels import survival_labels
from ..core.outcome import Outcome, Survival, TwoClasses
from ..errors import UserError, a_few
from ..formats.settings import StudyFiles
from ..formats.text import name_key
from .clinical.class_coding import Coded, Labelled, code_classes
from .clinical.columns import Described, check_mappings, label_choices, time_choices
from .clinical.covariates import oddities, without_covariates
from .clinical.patients import find_patients
from .clinical.survival_coding import code_survival
from .collecting import Cohort, collect, over_common_genes, spelled_alike
from .genes.candidates import Candidates, over_candidates
from .genes.gene_table import HOW_TO_GET_ONE
from .genes.naming import Annotations, Naming, agreeing, refuse_row_numbers
from .log_values import prepare
from .manifest import Manifest
from .new_samples import naming_for, select_genes, with_gene_table
from .quality.direction import with_directions
from .quality.giveaways import refuse_copies_of_the_outcome
from .quality.twin_removal import without_twins
from .roles import check_study_names, is_among, training_names, with_test_only, with_variables

Genes = str | Path | Sequence[str] | None  # a file that lists them, or their names
Item = TypeVar("Item", StudyFiles, Described)
Found = TypeVar("Found")


def candidate_genes(genes: Genes) -> Path | list[str] | None:
    if isinstance(genes, Iterable) and not isinstance(genes, str):
        return list(map(str, genes))
    return None if genes is None else Path(str(genes)).expanduser()


def without_doubts(collection: Collection) -> Collection:
    refuse_doubts(each for facts in collection.preparation.values() for each in facts.decisions)
    return collection


class StudySource(ABC):
    """Studies as a user has them. Calling it prepares them, once, and returns a `Collection`."""

    def __init__(self, arguments: Mapping[str, Any], genes: Genes = None) -> None:
        """`arguments` are keys of studies.yaml, for all the studies."""
        self.arguments = {key: value for key, value in arguments.items() if value is not None}
        self.genes = candidate_genes(genes)
        self._reads_outcome = True

    def using(self, **arguments: Any) -> Self:
        """The same studies, with these arguments over its own, and not read yet."""
        other = copy.copy(self)
        for cached in ("_manifest", "_collection"):
            vars(other).pop(cached, None)
        given = {key: value for key, value in arguments.items() if value is not None}
        other.arguments = self.arguments | given
        return other

    @abstractmethod
    def _read_manifest(self) -> Manifest: ...

    @abstractmethod
    def _read_study(self, files: StudyFiles) -> Described: ...

    def _discreet(self, studies: Sequence[StudyFiles]) -> AbstractContextManager[None]:
        """A context that may take quotations of these studies out of errors."""
        return nullcontext()

    def __call__(self, rng: np.random.Generator | None = None) -> Collection:
        return without_doubts(self.with_doubts())

    def with_doubts(self) -> Collection:
        """For inspection: even if a study's scale or direction is in doubt."""
        return self._collection

    @cached_property
    def _manifest(self) -> Manifest:
        return self._read_manifest()

    def _read_candidates(self) -> Candidates | None:
        return (
            None if self.genes is None or self._genes_name_a_study else Candidates.read(self.genes)
        )

    @property
    def _genes_name_a_study(self) -> bool:
        return self.genes is not None and is_among(str(self.genes), self.roles.test_only)

    @property
    def studies(self) -> list[StudyFiles]:
        kept = [f for f in self._manifest.studies if not is_among(f.name, self.roles.without)]
        if not kept:
            raise UserError("data.without leaves no study.")
        return kept

    @property
    def roles(self) -> StudyFiles:
        """What was said of all the studies."""
        return StudyFiles("", **self._manifest.shared)

    @property
    def family(self) -> str | None:
        """The name in `studies.yaml` for related collections, which a suite counts as one."""
        return self._manifest.family

    @property
    def has_outcome(self) -> bool:
        """Whether the arguments and `studies.yaml` say what to predict in every study."""
        return self._is_survival or all(f.case is not None or f.classes for f in self.studies)

    def states(self, key: str) -> bool:
        """Whether the user gave this key of studies.yaml, for some study."""
        return any(getattr(files, key) for files in self.studies)

    @property
    def _is_survival(self) -> bool:
        return any(files.time or files.event for files in self.studies)

    def without_classes(self) -> Collection:
        """Every sample as a control, with the labels found in its study's notes: for inspection."""
        candidates = self._read_candidates()
        studies = self._describe(candidates.genes if candidates else ())
        coded = list(map(_as_controls, studies))
        return self._over_common_genes(studies, coded, TwoClasses(), candidates)

    def not_yet_followed(self) -> Self:
        """The same studies, which `against` takes for survival with no follow-up so far."""
        other = self.using()
        other._reads_outcome = False
        return other

    def against(self, genes: Sequence[str], folders: Sequence[Path] = ()) -> Collection:
        """The studies over a signature's genes, prepared as `read_new_samples` would.

        A gene that a study lacks is NaN there, and is among `absent_genes` in the study's
        `preparation`. If the folder has no gene table, one is looked for in `folders`.
        """
        annotations = Annotations()
        studies = [
            replace(s, files=with_gene_table(s.files, folders)) for s in self._describe(genes)
        ]
        outcome, coded = (
            self._code(studies, may_lack_a_class=True)
            if self._reads_outcome
            else (Survival(), list(map(_not_yet_followed, studies)))
        )
        namings = self._each(studies, lambda s: naming_for(genes, s.table, s.files, annotations)[0])
        current = [annotations.current_names(genes, study.files.gene_table) for study in studies]
        cohorts = []
        for cohort, names in zip(self._prepare(studies, namings, coded), current, strict=True):
            new = select_genes(cohort.data, genes, names)
            if len(new.absent) == len(genes):
                raise UserError(f"Study {cohort.name!r} has none of the genes. {HOW_TO_GET_ONE}")
            facts = replace(cohort.facts, absent_genes=new.absent)
            data = replace(cohort.data, values=new.X, genes=list(genes))
            cohorts.append(replace(cohort, data=data, facts=facts))
        with self._discreet(self.studies):
            return self._with_variables(without_twins(collect(cohorts, sorted(genes), outcome)))

    def _with_variables(self, collection: Collection) -> Collection:
        recoded = {name_key(name) for files in self.studies for name in files.recode}
        return with_variables(collection, self.roles, recoded)

    @cached_property
    def _collection(self) -> Collection:
        candidates = self._read_candidates()
        studies = self._describe(candidates.genes if candidates else ())
        outcome, coded = self._code(studies)
        collection = self._over_common_genes(studies, coded, outcome, candidates)
        limits.give_back_memory()
        with self._discreet(self.studies):
            return self._with_variables(collection)

    def _each(self, studies: Iterable[Item], work: Callable[[Item], Found]) -> list[Found]:
        """Report the problems of all the studies at once."""
        results, problems = [], []
        for study in studies:
            try:
                with self._discreet([study if isinstance(study, StudyFiles) else study.files]):
                    results.append(work(study))
            except UserError as error:
                problems.append(str(error))
        if problems:
            raise UserError("\n".join(problems))
        return results

    def _describe(self, wanted: Sequence[str] = ()) -> list[Described]:
        """`wanted` are the only genes that will be used, if that is known."""
        tables = self._each(self.studies, self._read_study)
        odd = {each.files.name: oddities(each.table, each.files) for each in tables}
        genes = set().union(*(odd[each.files.name].genes(each.table) for each in tables))

        def genes_only(study: Described) -> Described:
            own = odd[study.files.name]
            return replace(
                study, table=without_covariates(study.table, study.files, {*wanted}, own, genes)
            )

        tables = self._each(tables, genes_only)
        _check_exclusions(self._each(tables, Described.excluded))
        parts = self._each(tables, lambda table: table.without_excluded().by_study())
        studies = [study for studies in parts for study in studies if study.table.rows]
        if not studies:
            raise UserError("`exclude` leaves no sample.")
        roles = self.roles
        # A study that is left out may be the one that an entry is for.
        if (roles.covariates or roles.subgroups) and not roles.without:
            with self._discreet(self.studies):
                check_mappings(studies)
        names = [study.files.name for study in studies]
        left_out = [f.name for f in self._manifest.studies if is_among(f.name, roles.without)]
        check_study_names(roles, [*names, *left_out])
        kept = training_names(replace(roles, test_only=()), names)
        return [study for study in studies if study.files.name in kept]

    def _code(
        self, studies: list[Described], may_lack_a_class: bool = False
    ) -> tuple[Outcome, list[Coded]]:
        if self._is_survival:
            return Survival(), self._each(studies, code_survival)
        labelled = self._each(studies, lambda study: Labelled(study.files, study.labels()))
        with self._discreet(self.studies):
            outcome, coded = code_classes(labelled, self._manifest.shared, may_lack_a_class)
        fields = (study.label_field() for study in studies)
        return outcome, [
            each._replace(decisions=[field], endpoint=str(field.value))
            for each, field in zip(coded, fields, strict=True)
        ]

    def _prepare(
        self,
        studies: list[Described],
        namings: list[Naming],
        coded: list[Coded],
    ) -> list[Cohort]:
        """This empties `studies`, so that the values are not held twice."""
        remaining = zip(namings, coded, strict=True)

        def as_cohort(study: Described) -> Cohort:
            naming, outcomes = next(remaining)
            data, patients = prepare(study.table, study.files, naming), find_patients(study)
            facts = Preparation(
                entry=study.entry or study.files.name,
                look=data.look,
                decisions=amended(data.decisions, *outcomes.decisions, patients.decision),
                cautions=[*outcomes.cautions, *patients.cautions],
                endpoint=outcomes.endpoint,
                time_unit=outcomes.time_unit,
                samples_in_file=study.samples_in_file,
                genes_in_file=len(data.genes),
                seeks_alike=study.files.twins != "equal",
                has_listed_genes=self.genes is not None and not self._genes_name_a_study,
                gene_table=study.files.gene_table,
            )
            name = study.files.name
            return Cohort(
                name, data, outcomes, patients.ids, study.clinical(), outcomes.notes, facts
            )

        return self._each((studies.pop(0) for _ in range(len(studies))), as_cohort)

    def _over_common_genes(
        self,
        studies: list[Described],
        coded: list[Coded],
        outcome: Outcome,
        candidates: Candidates | None,
    ) -> Collection:
        annotations = Annotations()
        usual = self._each(
            studies, lambda study: annotations.usual_naming(study.table, study.files)
        )
        namings = agreeing(usual, [annotations.other_namings(s.table, s.files) for s in studies])
        training = training_names(self.roles, [study.files.name for study in studies])
        if len(studies) > 1:
            by_study = iter(namings)
            self._each(
                studies, lambda study: refuse_row_numbers(next(by_study), study.table, study.files)
            )
        cohorts = spelled_alike(self._prepare(studies, namings, coded))
        with self._discreet(self.studies):
            others = [c.as_study(c.data.genes) for c in cohorts if c.name not in training]
            cohorts, genes = over_common_genes([c for c in cohorts if c.name in training])
            # All the genes tell a study's direction, and its twins, better than a few candidates.
            collection = without_twins(with_directions(collect(cohorts, genes, outcome)))
            facts = {study.name: each for study, each in others}
            collection = with_test_only(collection, [study for study, _ in others], facts)
            for study in collection.test_only:
                if self._genes_name_a_study and is_among(study.name, [str(self.genes)]):
                    candidates = Candidates(list(study.genes), f"Study {study.name!r}")
            if candidates:
                current = partial(annotations.current_names, gene_table=self.studies[0].gene_table)
                collection = over_candidates(collection, candidates, current)
            refuse_copies_of_the_outcome(collection)
            return collection


def _as_controls(study: Described) -> Coded:
    zeros = np.zeros(len(study.table.rows), int)
    fields = study.table.row_fields
    return Coded(zeros, zeros == 0, [*label_choices(fields), *time_choices(fields)])


def _not_yet_followed(study: Described) -> Coded:
    zeros = np.zeros(len(study.table.rows))
    return Coded(survival_labels(zeros, zeros), zeros == 0, [])


def _check_exclusions(exclusions: list[dict[tuple[str, str], list[int]]]) -> None:
    """A misspelled id would leave its sample in."""
    used = {entry for rows_of in exclusions for entry, rows in rows_of.items() if rows}
    if unused := sorted({entry for rows_of in exclusions for entry in rows_of} - used):
        names = a_few(f"{field}: {value}" if field else value for field, value in unused)
        raise UserError(f"`exclude` in studies.yaml names {names}, which no labelled sample has.")
