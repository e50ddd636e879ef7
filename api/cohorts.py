"""`read`: from a folder, DataFrames or AnnData to cohorts. It is `crossstudy inspect`."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ..harness.cohorts.folder import StudyFolder, Texts
from ..harness.cohorts.quality.audit import audit
from ..harness.cohorts.roles import as_given
from ..harness.cohorts.source import Genes, StudySource, candidate_genes, without_doubts
from ..harness.cohorts.stated_manifest import stated_manifest
from ..harness.cohorts.tables import StudyTables
from ..harness.core.collection import Collection
from ..harness.core.outcome import Outcome
from ..harness.core.records import Audit
from ..harness.core.study import Study
from ..harness.errors import UserError, unknown
from ..harness.files import write_together
from ..harness.formats.in_memory import is_annotated
from ..harness.formats.settings import ROLE_KEYS, StudyFiles, parse_settings
from ..reports.audit import inspection
from ..reports.page.blocks import Block, Page
from .config.order import Config, plain
from .progress import progress_bar
from .showing import Shown

_FOLDER_KEYS = list(inspect.signature(StudyFolder).parameters)
READING_KEYS = [
    *(key.name for key in fields(StudyFiles) if key.name not in ("name", "file")),
    "genes",
]
# A study's labels are numbers, so the names of its classes are kept here for when it comes back.
_OUTCOMES: WeakKeyDictionary[Study, Outcome] = WeakKeyDictionary()


class Cohorts(Shown):
    """Studies that have been read, prepared and checked. It shows what `crossstudy inspect` prints.

    `cohorts["A"]` is a `Study`, with its `X`, `y`, `samples`, `genes` and `clinical`, and a loop
    gives each study. Its figures show how the studies differ.
    """

    def __init__(self, source: StudySource, collection: Collection | None = None) -> None:
        """With a `collection`, that is taken as it is, and `source` serves only `validate`."""
        self.source, self._has_outcome = source, source.has_outcome
        self.is_ready_made = collection is not None
        with progress_bar("Reading and checking the data"):
            self._studies = collection or (
                source.with_doubts() if self._has_outcome else source.without_classes()
            )

    def __call__(self, rng: np.random.Generator | None = None) -> Collection:
        """The studies as a data source gives them. If no outcome was named, that is an error."""
        return without_doubts(self._studies) if self._has_outcome else self.source()

    def __getitem__(self, name: str) -> Study:
        if name not in self.names:
            raise unknown("study", str(name), self.names)
        return self._handed_out(self()[name])

    def __iter__(self) -> Iterator[Study]:
        return map(self._handed_out, self().every_study)

    def _handed_out(self, study: Study) -> Study:
        _OUTCOMES[study] = self.outcome
        return study

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    @property
    def names(self) -> list[str]:
        """The studies' names."""
        return self._studies.names

    @property
    def genes(self) -> tuple[str, ...]:
        """The genes that all the training studies measure."""
        return self._studies.genes

    @property
    def outcome(self) -> Outcome:
        """What is predicted, with the names of any classes."""
        return self().outcome

    @cached_property
    def audit(self) -> Audit:
        """Each study's sizes and preparation, and the flags."""
        with progress_bar("Reading and checking the data"):
            return audit(self._studies, self._has_outcome)

    @property
    def family(self) -> str | None:
        return self.source.family

    @property
    def config(self) -> Config:
        """For the record of a run. A folder has the config that the command would give it."""
        source = self.source
        if not isinstance(source, StudyFolder):
            return {"_name_": "studies", "_code_": self._studies.digest}
        keys = dict.fromkeys(key for key in _FOLDER_KEYS if key != "genes")
        given = source.arguments | {"path": source.path, "genes": source.genes}
        return dict(plain({"_target_": "crossstudy.harness.StudyFolder", **keys, **given}))

    def save_decisions(self, *, overwrite: bool = False) -> Path:
        """Write all that the reader decided into the folder's studies.yaml, where it can be edited.

        It is `crossstudy inspect --write`. An existing file keeps its keys but loses its comments,
        so it is replaced only with `overwrite`.
        """
        if not isinstance(source := self.source, StudyFolder):
            raise UserError("Only a folder has a studies.yaml. Give `read` those keys as keywords.")
        path, content = stated_manifest(source.path, source.arguments, self._studies.preparation)
        write_together(
            {path: content}, overwrite, "Add --overwrite: its keys stay, but not its comments."
        )
        return path

    def _summary(self) -> list[Block]:
        return inspection(self.audit, self._has_outcome)

    def _page(self) -> Page:
        from ..reports.comparison.cohorts import cohorts_page

        return cohorts_page(self.audit if self._has_outcome else audit(self()))


def read(
    data: Any,
    *,
    case: Any = None,
    control: Any = None,
    classes: Sequence[Any] | Mapping[str, Texts] | None = None,
    time: Texts = None,
    event: str | None = None,
    event_value: Any = None,
    genes: Genes = None,
    study_field: str | None = None,
    covariates: Texts = None,
    subgroups: str | None = None,
    test_only: Texts = None,
    without: Texts = None,
    **settings: Any,
) -> Cohorts:
    """Read some studies, put them on a log scale, and cut them to their common genes.

    Tables in memory are prepared just as files are, so both give the same numbers. With no outcome
    named, the result lists the labels to choose from.

    Parameters
    ----------
    data : folder, dict, DataFrame, AnnData, list of Study, or Collection
        A dict has (X, y), a DataFrame or an AnnData for each study. X is samples by genes. y is
        labels, a DataFrame of clinical columns, or `crossstudy.harness.survival_labels`. A pandas y
        is joined to X by sample id. `Study` objects are taken as they are, with no preparation.
    case, control : a label or a list of labels
        With two labels, `case` is enough. Labels 0 and 1 in memory need neither.
    classes : list of three or more labels
        In memory, a study of three or more labels makes them classes without this.
    time, event, event_value
        The columns of a survival outcome, and the value that means that the event happened.
    genes : str, Path or list
        The candidate genes, a file that lists them, a signature's file, or a test-only study.
    study_field : str
        The column that cuts one table into studies.
    covariates : list of clinical columns
        What the methods are set against. They add the methods `clinical` and `NAME+clinical`.
    subgroups : str
        A clinical column, within each of whose levels the methods are judged.
    test_only, without : lists of studies
        Those that are never trained on, and those that are left out altogether.
    **settings
        Other keys of studies.yaml, for all the studies, such as `label_field`, `patient_field` and
        `scale`.

    Examples
    --------
    >>> import numpy as np
    >>> rng, y = np.random.default_rng(0), ["normal", "tumor"] * 10
    >>> cohorts = read({name: (rng.normal(8, 1, (20, 50)), y) for name in "AB"}, case="tumor")
    >>> cohorts["A"].X.shape, cohorts.outcome.control
    ((20, 50), 'normal')
    """
    settings |= {"case": case, "control": control, "classes": classes, "time": time, "event": event}
    settings |= {"event_value": event_value, "study_field": study_field, "genes": genes}
    settings |= {"covariates": covariates, "subgroups": subgroups}
    settings |= {"test_only": test_only, "without": without}
    settings = {key: value for key, value in settings.items() if value is not None}
    if isinstance(data, Cohorts) and not settings:
        return data
    if isinstance(data, Cohorts) and data.is_ready_made and settings.keys() <= set(ROLE_KEYS):
        data = data()
    if (collection := _ready_made(data, settings)) is not None:
        return Cohorts(StudyTables.from_collection(collection), collection)
    genes = settings.pop("genes", None)
    source = source_of(data, settings)
    if genes is not None:
        source.genes = candidate_genes(genes)
    return Cohorts(source)


def source_of(data: Any, settings: Mapping[str, Any]) -> StudySource:
    """Any of the forms that `read` takes, not yet prepared."""
    source = data.source if isinstance(data, Cohorts) else data
    arguments = {key: plain(value) for key, value in settings.items()}
    data = [data] if isinstance(data, Study) else data
    if isinstance(data, str | Path):
        source = StudyFolder(data)
    elif isinstance(data, Collection):
        source = StudyTables.from_collection(data)
    elif _is_list_of_studies(data):
        source = StudyTables.from_collection(Collection(data, outcome=_named_outcome(data)))
    elif isinstance(data, Mapping):
        source = StudyTables(data, **arguments)
    elif isinstance(data, pd.DataFrame | tuple) or is_annotated(data):
        source = StudyTables({"study": data}, **arguments)
    if not isinstance(source, StudySource):
        raise UserError(
            "Studies are a folder, a dict of (X, y) by name, a DataFrame, an AnnData or a list of "
            f"Study objects. This {type(data).__name__} is none of those."
        )
    return source.using(**arguments)


def _is_list_of_studies(data: Any) -> bool:
    is_list = isinstance(data, list | tuple) and len(data) > 0
    return is_list and all(isinstance(each, Study) for each in data)


def _named_outcome(studies: Sequence[Study]) -> Outcome | None:
    """That of the cohorts which they were all taken from, if they were."""
    first, *others = map(_OUTCOMES.get, studies)
    return first if all(other == first for other in others) else None


def _ready_made(data: Any, settings: Mapping[str, Any]) -> Collection | None:
    """Studies that need no preparation, unless the settings ask for some."""
    if settings.keys() - set(ROLE_KEYS):
        return None
    roles = parse_settings(plain(settings), Path())
    if isinstance(data, Collection):
        studies = list(map(data.whole, data.names))
        return as_given(studies, StudyFiles("", **data.roles | roles), data.outcome, data)
    if _is_list_of_studies(data):
        return as_given(data, StudyFiles("", **roles), _named_outcome(data))
    return None
