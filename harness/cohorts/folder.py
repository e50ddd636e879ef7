"""A folder of studies as a data source."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypeAlias

from ..formats import text
from ..formats.settings import StudyFiles
from .clinical.columns import Described
from .clinical.joining import read_study
from .manifest import Manifest, read_manifest
from .source import Genes, StudySource

Texts: TypeAlias = str | Sequence[str] | None


class StudyFolder(StudySource):
    """Real cohorts: `NAME.csv` and `NAME.labels.csv`, or whatever `studies.yaml` describes.

    Calling it reads the folder, once, and returns a `Collection`.

    Parameters
    ----------
    path : str or Path
    case, control : a label or a list of labels, optional
        With just two labels, `case` is enough. `control="rest"` means all the other labels.
    genes : str, Path or list, optional
        The candidate genes, or a file that lists them, one to a line, or a signature's file.
    classes : list of three or more labels, or a dict from each class to its labels, optional
    time, event : str, optional
        The columns of a survival outcome. Of a list of times, each sample's first one counts.
    event_value : a value or a list of values, optional
        What `event` holds when the event happened, if its coding is not a usual one.
    covariates : a clinical column or a list of them, optional
        What the methods are set against. They add the methods `clinical` and `NAME+clinical`.
    subgroups : str, optional
        A clinical column, within each of whose levels the methods are judged.
    test_only, without : a study's name or a list of them, optional
        Those that are never trained on, and those that are left out altogether.
    """

    def __init__(
        self,
        path: str | Path,
        case: Texts = None,
        control: Texts = None,
        genes: Genes = None,
        classes: Texts | Mapping[str, Texts] = None,
        time: Texts = None,
        event: str | None = None,
        event_value: Texts = None,
        covariates: Texts = None,
        subgroups: str | None = None,
        test_only: Texts = None,
        without: Texts = None,
    ) -> None:
        self.path = Path(str(path)).expanduser()
        arguments = {"case": case, "control": control, "classes": classes}
        arguments |= {"time": time, "event": event, "event_value": event_value}
        arguments |= {"covariates": covariates, "subgroups": subgroups}
        super().__init__(arguments | {"test_only": test_only, "without": without}, genes)

    def _read_manifest(self) -> Manifest:
        return read_manifest(self.path, self.arguments)

    def _read_study(self, files: StudyFiles) -> Described:
        return read_study(files)

    def _discreet(self, studies: Sequence[StudyFiles]) -> AbstractContextManager[None]:
        words = [word for f in studies for word in (f.name, *f.class_labels, *f.field_names)]
        return text.discreet(self.path, [path for f in studies for path in f.paths], words)
