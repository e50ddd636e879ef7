"""A locked model: applying it, testing it, moving it to a new site, and storing it."""

import hashlib
from collections.abc import Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from ..harness.cohorts.folder import StudyFolder
from ..harness.cohorts.source import StudySource
from ..harness.cohorts.tables import table_with_labels
from ..harness.core.outcome import Outcome, Survival, TwoClasses
from ..harness.core.study import Study, numbered
from ..harness.digests import file_digest
from ..harness.errors import UserError
from ..harness.files import as_csv, write_together
from ..harness.formats.in_memory import table_from_object
from ..harness.formats.settings import StudyFiles, parse_settings
from ..harness.formats.table import RawTable
from ..harness.formats.text import fold
from ..harness.running.code_digests import versions
from ..harness.signatures import applying, recalibrating
from ..harness.signatures.fitting import Training
from ..harness.signatures.performance import Performance
from ..harness.signatures.record import SignatureRecord
from ..harness.signatures.validating import CalledCohorts, call_cohorts
from ..reports.page.blocks import Block, Page
from .cohorts import Cohorts, source_of
from .progress import note, progress_bar
from .showing import Shown
from .validation import Validation


class Signature(Shown):
    """A locked model that is plain data. It shows what `crossstudy fit` prints.

    One that `fit` has just made also has its held-out scores, and figures of them.
    """

    def __init__(
        self,
        record: SignatureRecord,
        studies: Sequence[Study] = (),
        training: Training | None = None,
        path: Path | None = None,
    ) -> None:
        """`studies` trained or recalibrated it, and `path` is its file."""
        self._record, self._studies, self._training, self._path = record, studies, training, path
        self._sha256 = file_digest(path) if path else None

    @property
    def genes(self) -> list[str]:
        """The genes that a new sample must have."""
        return self._record.rule.gene_names

    @property
    def covariates(self) -> list[str]:
        """The clinical columns that a new sample must have too, if any."""
        return self._record.covariates

    @property
    def outcome(self) -> Outcome:
        """What it predicts, with the names of any classes."""
        return self._record.outcome

    @property
    def record(self) -> SignatureRecord:
        """All that its file holds."""
        return self._record

    @property
    def held_out(self) -> pd.DataFrame:
        """Each training sample's call and score, from a model that was fitted without it."""
        return self._fitted().held_out

    @property
    def performance(self) -> pd.DataFrame:
        """A row for each training study, called by the same method fitted without it."""
        return self._fitted().performance.table()

    @property
    def pooled(self) -> pd.DataFrame:
        """That performance over the training studies, in the columns of a validation's `pooled`."""
        return self._fitted().performance.pooled()

    def predict(
        self,
        samples: Any,
        *,
        prevalence: float | None = None,
        allow_missing: bool = False,
        covariates: str | Path | pd.DataFrame | None = None,
        **settings: Any,
    ) -> pd.DataFrame:
        """Call new samples. It is `crossstudy predict`, and returns its table.

        A sample gets empty cells, and a note says why, if it lacks over half of a linear rule's
        genes or weight, or over half of the pairs of a vote whose cut-off was moved; if no pair
        votes, or all the genes have one value; or if its genes' order is reversed. So does one
        with a category that the rule lacks, or a covariate far outside the range of training. A
        missing covariate takes its training mean.

        Parameters
        ----------
        samples : a file, a list of files, a DataFrame of samples by genes, an AnnData or a Study
        prevalence : float
            The share of cases that the probabilities assume.
        allow_missing : bool
            Go on without some of the signature's genes or covariates.
        covariates : a file or a DataFrame, with a row for each sample
            For a signature that uses some, unless they are columns of `samples`.
        **settings
            Keys of studies.yaml, such as `scale="ct"` or `platform`.
        """
        with progress_bar("Reading and calling the samples"):
            files, in_memory = self._new_samples(samples, covariates, settings)
            prevalence = self._prevalence(prevalence)
            table, notes = applying.predict(
                self._record, files, allow_missing, self._beside, prevalence, in_memory
            )
        for text in notes:
            note(text)
        return table

    def validate(
        self,
        cohorts: Any,
        *,
        prevalence: float | None = None,
        horizon: float | None = None,
        allow_missing: bool = False,
        command: str = "Signature.validate()",
        **settings: Any,
    ) -> Validation:
        """Test it on labelled cohorts. It is `crossstudy validate`.

        Each study is prepared by itself, over the signature's genes, as `predict` would.

        Parameters
        ----------
        cohorts : Cohorts, or anything that `read` takes
        prevalence, allow_missing
            As for `predict`.
        horizon : float
            For survival, the time of Uno's C and of the AUC, in the studies' commonest unit. By
            default it is about the median time.
        command : str
            What its page says was run.
        **settings
            Those of `read`. By default the labels are the folder's, or else those of training. With
            `covariates` it gives the adjusted ratio, and with `subgroups` a table of those.
        """
        prevalence = self._prevalence(prevalence)
        if horizon is not None and not isinstance(self.outcome, Survival):
            raise UserError(f"horizon is for survival, not for {self.outcome.title}.")
        if horizon is not None and not (isinstance(horizon, Real) and 0 < float(horizon) < np.inf):
            raise UserError(f"horizon is a time above 0, such as 60; got {horizon!r}.")
        record = structs.replace(self._record, prevalence=prevalence)
        called = self._call(record, source := source_of(cohorts, settings), allow_missing)
        sha256 = self._sha256 or hashlib.sha256(self._record.as_json().encode()).hexdigest()
        provenance = {
            "command": command,
            "signature": {self._file_name: sha256},
            "studies": {name: dict(facts.sha256) for name, facts in called.preparation.items()},
            "versions": versions(),
        }
        folder = source.path.resolve() if isinstance(source, StudyFolder) else None
        return Validation(self._record, called, prevalence, horizon, provenance, folder)

    def recalibrate(
        self,
        reference: Any,
        *,
        study: str | None = None,
        allow_missing: bool = False,
        command: str = "Signature.recalibrate()",
        **settings: Any,
    ) -> "Signature":
        """A new signature for the site of a few labelled samples. It is `crossstudy recalibrate`.

        `study` chooses the site, if `reference` has several. The rest is as for `validate`. For
        survival no follow-up is used, so `reference` may also be one file or DataFrame.

        A cut-off for a wanted sensitivity keeps its distance from even odds, and recalibrating
        again starts from the fitted cut-off. With several classes, each gets the offset that best
        fits the shifts between pairs of classes, by least squares.
        """
        unmoved = recalibrating.ready_to_move(self._record)
        is_file = isinstance(reference, str | Path) and Path(reference).expanduser().is_file()
        is_survival = isinstance(self.outcome, Survival)
        if is_survival and (is_file or isinstance(reference, pd.DataFrame)):
            files, table = self._new_samples(reference, None, settings)
            site, notes = applying.not_yet_followed(
                unmoved, files, allow_missing, self._beside, table
            )
            for text in notes:
                note(text)
            sha256 = {path.name: file_digest(path) for path in files.file if is_file}
        else:
            source = source_of(reference, settings)
            source = source.not_yet_followed() if is_survival else source
            called = self._call(unmoved, source, allow_missing, study)
            site = called.only_study()
            sha256 = dict(called.preparation[site.name].sha256)
        return Signature(recalibrating.recalibrate(self._record, site, sha256, command), [site])

    def save(self, path: str | Path, *, overwrite: bool = False) -> Path:
        """Write it as JSON, with its page and any held-out scores beside it.

        Another signature of that name is replaced only with `overwrite`, and then its page and
        held-out scores go with it.
        """
        path, page, scores = signature_files(path, "A signature's name")
        contents = {path: self._record.as_json()}
        is_its_own = path.is_file() and file_digest(path) == self._sha256
        earlier, self._path = self._path, path  # The page's commands name the file.
        try:
            # One that was read from a file has a poorer page than the one that may stand there.
            if self._studies or not (is_its_own and page.exists()):
                contents[page] = self._html()
            if self._training is not None:
                contents[scores] = as_csv(self.held_out)
            write_together(contents, overwrite, "Choose another name, or add overwrite=True.")
        except BaseException:
            self._path = earlier
            raise
        if overwrite and not (is_its_own or scores in contents):
            scores.unlink(missing_ok=True)  # They were another signature's.
        self._sha256 = file_digest(path)
        return path

    @property
    def _has_whole_page(self) -> bool:
        return bool(self._studies)

    @property
    def _file_name(self) -> str:
        return self._path.name if self._path else "signature.json"

    @property
    def _beside(self) -> list[Path]:
        """Where a gene table may lie."""
        return [self._path.parent] if self._path else []

    @property
    def _reference(self) -> Performance | None:
        """Its calls of the samples that have just recalibrated it."""
        if self._training or not self._studies:
            return None
        return recalibrating.reference_performance(self._record, self._studies[0])

    def _new_samples(
        self, samples: Any, covariates: Any, settings: dict[str, Any]
    ) -> tuple[StudyFiles, RawTable | None]:
        """How to read samples that have no labels, and their table if that is in memory."""
        paths = [samples] if isinstance(samples, str | Path) else samples
        is_stored = isinstance(paths, list | tuple) and all(
            isinstance(p, str | Path) for p in paths
        )
        is_numbered = isinstance(samples, np.ndarray) and samples.ndim == 2
        if is_numbered and not set(self.genes) <= set(numbered("G", samples.shape[1])):
            raise UserError("An array does not name its genes. Give a DataFrame, samples by genes.")
        if isinstance(samples, Cohorts):
            raise UserError(f"Give one study, such as cohorts[{samples.names[0]!r}].")
        given = settings | ({"file": list(map(str, paths))} if is_stored else {})
        if covariates is not None and not self.covariates:
            raise UserError(
                "This signature uses no covariates. To adjust for some, see `validate`."
            )
        if covariates is None and isinstance(samples, Study) and self.covariates:
            covariates = samples.clinical
        if isinstance(covariates, str | Path):
            given["labels"], covariates = str(covariates), None
        elif is_stored and covariates is not None:
            raise UserError("Beside files of samples, give the covariates as a file too.")
        keys: dict[str, Any] = {"file": (Path("the table"),)} | parse_settings(given, Path())
        files = StudyFiles("new samples", **keys)
        if is_stored:
            return files, None
        if covariates is not None:
            return files, table_with_labels("the table", (samples, covariates), files)
        return files, table_from_object(samples, "the table", files, set(map(fold, self.genes)))

    def _fitted(self) -> Training:
        if self._training is None:
            raise UserError("A signature's file holds no samples. See NAME.held-out.csv beside it.")
        return self._training

    def _prevalence(self, given: float | None) -> float | None:
        if checked_share(given, "prevalence") and not isinstance(self.outcome, TwoClasses):
            raise UserError(f"prevalence is for two classes, not for {self.outcome.title}.")
        return given or self._record.prevalence

    def _call(
        self,
        record: SignatureRecord,
        source: StudySource,
        allow_missing: bool,
        only: str | None = None,
    ) -> CalledCohorts:
        with progress_bar("Reading and calling the samples"):
            called = call_cohorts(record, source, allow_missing, self._beside, only)
        for text in called.notes:
            note(f"Note: {text}")
        return called

    def _summary(self) -> list[Block]:
        from ..reports.signature.page import signature_summary

        return signature_summary(self._record, self._training, self._reference)

    def _page(self) -> Page:
        from ..reports.signature.page import signature_page

        return signature_page(
            self._record, self._file_name, self._studies, self._training, self._reference
        )


def load_signature(path: str | Path) -> Signature:
    """Read a signature of this release or an earlier one. The file holds no code."""
    path = Path(path).expanduser()
    return Signature(SignatureRecord.read(path), path=path)


def signature_files(given: str | Path, key: str) -> list[Path]:
    """A signature's file, its page, and its held-out scores."""
    if (path := Path(str(given)).expanduser()).suffix.lower() != ".json":
        raise UserError(f"{key} must end in .json; got {path}.")
    return [path, path.with_suffix(".html"), path.with_suffix(".held-out.csv")]


def checked_share(value: Any, key: str) -> float | None:
    if value is not None and not (isinstance(value, Real) and 0 < float(value) < 1):
        raise UserError(f"{key} lies between 0 and 1, such as 0.9; got {value!r}.")
    return None if value is None else float(value)
