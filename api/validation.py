"""What `Signature.validate` returns."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ..harness.errors import UserError
from ..harness.files import as_csv, write_together
from ..harness.signatures.applying import labelled_table
from ..harness.signatures.performance import Performance
from ..harness.signatures.record import SignatureRecord
from ..harness.signatures.validating import CalledCohorts
from ..reports.page.blocks import Block, Page
from .showing import Shown


class Validation(Shown):
    """A locked signature's results in labelled cohorts. It shows what `crossstudy validate` prints.

    Samples that the signature was trained or recalibrated on do not count.
    """

    def __init__(
        self,
        signature: SignatureRecord,
        called: CalledCohorts,
        prevalence: float | None,
        provenance: Mapping[str, Any],
        studies_folder: Path | None,
    ) -> None:
        self._studies_folder = studies_folder
        self._signature, self._called, self._provenance = signature, called, provenance
        self._performance = Performance(
            signature.outcome, called.predictions, True, None, prevalence
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """validation.csv: a row for each study, with each metric and its 95% interval."""
        return self._called.table(self._performance)

    @cached_property
    def pooled(self) -> pd.DataFrame:
        """pooled.csv: a row for each metric, with its mean over the studies at hand."""
        return self._performance.pooled()

    def predictions(self) -> pd.DataFrame:
        """samples.csv: each sample's true outcome, call and score."""
        studies, performance = list(self._called.studies.values()), self._performance
        return labelled_table(self._signature, studies, performance.studies, performance.prevalence)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> Path:
        """Write the tables and validation.html, as the command does. Other results are kept."""
        folder = Path(folder).expanduser()
        if folder.resolve() == self._studies_folder:
            raise UserError(
                "The results must not go to the folder of studies: they would pass for one."
            )
        tables = {"validation": self.table, "pooled": self.pooled, "samples": self.predictions()}
        contents = {folder / f"{name}.csv": as_csv(table) for name, table in tables.items()}
        remedy = "Choose another folder, or add --overwrite."
        write_together(contents | {folder / "validation.html": self._html()}, overwrite, remedy)
        return folder

    def _summary(self) -> list[Block]:
        from ..reports.signature.validation import validation_summary

        return validation_summary(self._performance)

    def _page(self) -> Page:
        from ..reports.signature.validation import validation_page

        return validation_page(self._signature, self._called, self._performance, self._provenance)
