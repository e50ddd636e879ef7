"""What each study and each clinical column is for: covariates, subgroups and test-only studies."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.collection import Collection, Preparation, common_genes
from ..core.outcome import Outcome
from ..core.study import Study, repeated
from ..errors import UserError, a_few, unknown
from ..formats import text
from ..formats.settings import StudyFiles
from .clinical.variables import MOST_LEVELS, Columns, how_to_recode, own_columns, variable
from .quality.direction import with_directions
from .quality.giveaways import refuse_telling_gaps, refuse_telling_values
from .quality.twin_removal import without_twins


def is_among(name: str, names: Sequence[str]) -> bool:
    return text.fold(name) in map(text.fold, names)


def check_study_names(roles: StudyFiles, names: Sequence[str]) -> None:
    """A misspelt name would leave its study in training."""
    for key, given in (("without", roles.without), ("test_only", roles.test_only)):
        for name in (name for name in given if not is_among(name, names)):
            raise unknown(f"study in data.{key}:", name, set(names))


def training_names(roles: StudyFiles, names: Sequence[str]) -> list[str]:
    kept = [name for name in names if not is_among(name, (*roles.without, *roles.test_only))]
    if not kept:
        raise UserError("data.without and data.test_only leave no study to train on.")
    return kept


def with_test_only(
    collection: Collection, studies: Sequence[Study], preparation: Mapping[str, Preparation]
) -> Collection:
    """Each is checked against the training studies on the genes that it has. Where a patient is in
    both, it gives way to them, and to the test-only studies before it."""
    kept, facts = list[Study](), dict(collection.preparation)
    given = collection.studies, collection.true_genes, collection.outcome

    def checked(trial: Collection, name: str) -> list[Study]:
        unchecked = {n: replace(each, twins=None) for n, each in trial.preparation.items()}
        trial = without_twins(Collection(trial.studies, None, trial.outcome, unchecked), name)
        own, earlier = trial.preparation[name], facts[name]
        twins = list(dict.fromkeys([*(earlier.twins or ()), *(own.twins or ())]))
        notes, n_elsewhere = list(dict.fromkeys(own.notes)), earlier.n_elsewhere + own.n_elsewhere
        facts[name] = replace(own, twins=twins, notes=notes, n_elsewhere=n_elsewhere)
        return [study for study in trial.studies if study.name == name]

    for study in studies:
        name = study.name
        facts[name] = preparation.get(name, Preparation())
        trial = Collection(*given, facts, test_only=[study]).around(name)
        left = checked(with_directions(trial) if facts[name].decisions else trial, name)
        for other in kept:
            shared = common_genes({each.name: each.genes for each in (other, *left)})
            if left and len(shared) > 1:
                pair = [each.with_genes(shared) for each in (other, *left)]
                known = {each.name: facts[each.name] for each in pair}
                found = checked(Collection(pair, None, collection.outcome, known), name)
                left = [left[0].subset(np.isin(left[0].samples, each.samples)) for each in found]
        kept += left
    return Collection(*given, facts, test_only=kept) if studies else collection


def with_variables(
    collection: Collection, roles: StudyFiles, recoded: Container[str] = ()
) -> Collection:
    """With its covariates and its column of subgroups alike in all the studies.

    `recoded` has the `name_key` of each column whose categories the user has gone through.
    """
    if twice := repeated(map(text.name_key, roles.covariates)):
        raise UserError(f"data.covariates lists {a_few(twice)} twice.")
    studies = collection.every_study
    for name in roles.covariates:
        refuse_telling_gaps(name, own_columns(name, studies), collection)
    variables = {
        # Subgroups are never matched between studies by a model, so each may have its own.
        name: variable(
            name, studies, text.name_key(name) in recoded or name not in roles.covariates
        )
        for name in dict.fromkeys(filter(None, (*roles.covariates, roles.subgroups)))
    }
    if not variables:
        return collection
    for name in roles.covariates:
        refuse_telling_values(name, variables[name], collection)
    if roles.covariates and not any(_varies(variables[name]) for name in roles.covariates):
        raise UserError(f"No study varies in {a_few(roles.covariates)}. Choose other covariates.")
    if roles.subgroups:
        _check_subgroups(roles.subgroups, variables[roles.subgroups])

    def cleaned(study: Study) -> Study:
        given = pd.DataFrame(index=study.samples) if study.clinical is None else study.clinical
        own = {name: each[study.name] for name, each in variables.items()}
        return study.with_clinical(given.set_axis(list(study.samples)).assign(**own))

    return Collection(
        list(map(cleaned, collection.studies)),
        collection.true_genes,
        collection.outcome,
        collection.preparation,
        covariates=roles.covariates,
        subgroups=roles.subgroups,
        test_only=list(map(cleaned, collection.test_only)),
    )


def _varies(columns: Columns) -> bool:
    return any(column.nunique() > 1 for column in columns.values())


def _check_subgroups(name: str, columns: Columns) -> None:
    if (n_levels := pd.concat(columns.values()).nunique()) > MOST_LEVELS:
        raise UserError(
            f"data.subgroups takes a column of up to {MOST_LEVELS} levels, and {name!r} has "
            f"{n_levels:,}. Add a column of bands, or merge some. {how_to_recode(name)}"
        )


def as_given(
    studies: Sequence[Study],
    roles: StudyFiles,
    outcome: Outcome | None,
    like: Collection | None = None,
) -> Collection:
    """Of studies that need no preparation. `like` is a collection of them, if there is one."""
    check_study_names(roles, names := [study.name for study in studies])
    training = training_names(roles, names)
    known = like.preparation if like else {}
    facts = {name: replace(each, other_genes=None) for name, each in known.items()}
    true_genes = like.true_genes if like else None
    trained_on = [study for study in studies if study.name in training]
    own = {name: each for name, each in facts.items() if name in training or name not in names}
    collection = without_twins(Collection(trained_on, true_genes, outcome, own))
    others = [s for s in studies if s.name not in training and not is_among(s.name, roles.without)]
    return with_variables(with_test_only(collection, others, facts), roles)
