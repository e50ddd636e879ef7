"""What `Signature.validate` returns."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ..harness.errors import UserError
from ..harness.files import as_csv, write_together
from ..harness.signatures.applying import labelled_table
from ..harness.signatures.horizons import in_time
from ..harness.signatures.performance import Performance
from ..harness.signatures.promises import aspects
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
        horizon: float | None,
        provenance: Mapping[str, Any],
        studies_folder: Path | None,
    ) -> None:
        self._studies_folder = studies_folder
        self._signature, self._called, self._provenance = signature, called, provenance
        performance = Performance(signature.outcome, called.predictions, True, None, prevalence)
        self._performance = in_time(performance, called.preparation, horizon)
        self._aspects = aspects(signature, self._performance)

    @property
    def verdict(self) -> dict[str, str]:
        """`held`, `did not hold` or `not shown`, for the ranking, cut-off and probabilities.

        The new studies' means are compared with the held-out means of training. A loss matters
        from 0.05 in the AUC, the C index or a rate; 0.1 in Youden's index; 0.2 in the log hazard
        ratio between the risk groups; and 0.02 in the Brier score. A calibration shift of 0.5 and
        a slope of 0.7 matter too. These margins are crossstudy's own, and are not a standard.

        An aspect did not hold if a loss is significant and matters, if a measure is significantly
        worse than guessing, or if in some study the ranking is reversed or the cut-off fails. It
        held if none of that is so, and its first measure is significantly better than guessing and
        has lost less than twice its margin. After recalibration for two classes, the rates and the
        Brier score are not compared with those of the old cut-off.
        """
        return {aspect.name: aspect.state for aspect in self._aspects}

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each study, with each metric and its 95% interval (validation.csv).

        test, n_test, patients, endpoint, n_trained_on, n_uncalled
            The last two count the samples that were left out, as trained on or as having no call.
        youden, sensitivity, specificity, auc, ppv, npv, accuracy, brier, log_loss
            For two classes, with `n_cases`, `n_controls` and the confusion table's counts. Without
            a prevalence, the predictive values are at the study's own.
        calibration_intercept, calibration_slope, calibration_shift
            The first two are the usual logistic regressions. The shift is the intercept, less the
            part that comes of the study having another share of cases than was assumed.
        balanced_accuracy, youden, auc, accuracy, brier, log_loss, n_CLASS
            For several classes.
        c_index, hazard_ratio, group_hazard_ratio, n_events, n_censored, median_follow_up
            For survival. The first ratio is for one standard deviation of the score, and the second
            for high against low risk. Their logs are there too.
        uno_c, horizon_auc, horizon, time_unit, proportional_hazards_p
            Uno's C counts events up to the horizon, and the AUC is at that time. There is no
            horizon if the units of time are unknown and the studies' times differ over eightfold.

        A metric's limits are in `METRIC_low` and `METRIC_high`.
        """
        return self._called.table(self._performance)

    @cached_property
    def pooled(self) -> pd.DataFrame:
        """Each metric over the studies, with its 95% interval (pooled.csv).

        `over` is `samples` for the mean over the studies at hand, `studies` for the random-effects
        mean, and `further` for the prediction interval.
        """
        return self._performance.pooled()

    @cached_property
    def adjusted(self) -> pd.DataFrame:
        """The score's log odds or hazard ratio, adjusted for any `covariates` (adjusted.csv)."""
        return self._performance.adjusted()

    @cached_property
    def subgroups(self) -> pd.DataFrame:
        """Each metric within each level of any `subgroups` (subgroups.csv)."""
        return self._performance.by_subgroup()

    def predictions(self) -> pd.DataFrame:
        """Each sample's true outcome, call and score (samples.csv)."""
        studies = list(self._called.studies.values())
        table = labelled_table(self._signature.outcome, studies, self._called.predictions)
        units = {study.name: self._called.preparation[study.name].time_unit for study in studies}
        return table.assign(time_unit=table["study"].map(units)) if any(units.values()) else table

    def save(self, folder: str | Path, *, overwrite: bool = False) -> Path:
        """Write the tables and validation.html, as the command does. Other results are kept."""
        folder = Path(folder).expanduser()
        if folder.resolve() == self._studies_folder:
            raise UserError(
                "The results must not go to the folder of studies: they would be read as studies."
            )
        tables = {"validation": self.table, "pooled": self.pooled, "samples": self.predictions()}
        asked = {"adjusted": self.adjusted, "subgroups": self.subgroups}
        tables |= {name: table for name, table in asked.items() if len(table)}
        contents = {folder / f"{name}.csv": as_csv(table) for name, table in tables.items()}
        remedy = "Choose another folder, or add --overwrite."
        write_together(contents | {folder / "validation.html": self._html()}, overwrite, remedy)
        for name in asked.keys() - tables.keys() if overwrite else ():
            (folder / f"{name}.csv").unlink(missing_ok=True)  # It was an earlier validation's.
        return folder

    def _summary(self) -> list[Block]:
        from ..reports.signature.validation import validation_summary

        return validation_summary(self._signature, self._called, self._performance, self._aspects)

    def _page(self) -> Page:
        from ..reports.signature.validation import validation_page

        return validation_page(
            self._signature, self._called, self._performance, self._aspects, self._provenance
        )
