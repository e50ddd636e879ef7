"""What `run` returns."""

from functools import cached_property
from pathlib import Path

import pandas as pd

from ..harness.core.records import Flag
from ..harness.results.run import RunResults
from ..reports.page.blocks import Block, Page
from .showing import Shown


class Result(Shown):
    """A comparison of methods: its predictions, tables, figures and report.

    It shows what `crossstudy run` prints. `plot("ranking")` draws a figure of the report, `figures`
    lists them, and `report("report.html")` writes the page.

    Attributes
    ----------
    folder : Path or None
        Where its report.html and results.csv are, if it has a folder.
    """

    def __init__(self, results: RunResults, folder: Path | None = None) -> None:
        self._results, self.folder = results, folder

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each model and test study (results.csv).

        scenario, and the data's parameters
            The source of the data, and the settings that set it apart.
        replicate, method, seed
            Any swept setting of the method follows, as in `method.k`.
        train, test, n_test
            The training studies, joined by `+`, and the test study with its size.
        uses_test_cohort
            Whether a call depends on the other test samples.
        fit_seconds
            The CPU time of the fit and its tuning. Fits that share a pair scan split its time
            evenly, and a gene selection that several share is not counted.
        youden, auc, c_index and so on
            Each metric, which is empty where it is undefined.
        hazard_ratio, hazard_ratio_low, hazard_ratio_high
            For one standard deviation of the risk score, with its 95% interval.
        internal_accuracy
            On the part of the training study that `protocol.internal_validation` kept aside.
        n_genes, tuned, fallback
            What the model chose, and whether too few genes were significant.
        """
        return self._results.table()

    def summary(self) -> pd.DataFrame:
        """Each method's means, over the test studies and in each (summary.csv)."""
        return self._results.summary()

    def differences(self) -> pd.DataFrame:
        """Each method minus the baseline, with adjusted intervals (differences.csv)."""
        return self._results.differences()

    def pooled(self) -> pd.DataFrame:
        """Each method's own performance, with its 95% intervals (pooled.csv).

        On real studies `over` is `samples` for the mean over the studies at hand, `studies` for
        the random-effects mean, and `further` for the prediction interval.
        """
        return self._results.pooled()

    def nulls(self) -> pd.DataFrame:
        """The permutation test's p for each method, and for the best of them (nulls.csv).

        It is empty unless the run was given `nulls`.
        """
        return self._results.nulls()

    def tuning(self) -> pd.DataFrame:
        """A fair estimate for each method whose settings were swept (tuning.csv).

        Each test study gets the setting, `chosen`, that did best in the other ones.
        """
        return self._results.tuning()

    def adjusted(self) -> pd.DataFrame:
        """Each score's log odds or hazard ratio, adjusted for `covariates` (adjusted.csv).

        It is for one standard deviation of the score, and with several classes it is the mean of
        each class against the rest. `test` is a study, or `pooled`. Where the classes separate,
        the estimate is Firth's.

        `adjusted_for` lists the covariates that are known for 80% of the study's samples, and in
        which five or more differ from the commonest value. Samples that lack one are left out,
        since genes could stand in for a value that was filled in. `p_common` tests for a common
        ratio above 1 in the studies that have every covariate.
        """
        return self._results.question_table("adjusted")

    def added_value(self) -> pd.DataFrame:
        """Each `NAME+clinical` minus `clinical`, in AUC or C index (added-value.csv)."""
        return self._results.question_table("added-value")

    def published(self) -> pd.DataFrame:
        """The best trained method's lead over each published signature (published.csv).

        The intervals allow for all the signatures, and for picking that method.
        """
        return self._results.question_table("published")

    def random(self) -> pd.DataFrame:
        """For each method, the share of `random_signatures` that do as well (random.csv).

        `n_genes` is the median over the test studies. `observed` is the method's mean AUC or C
        index, `random_median` that of the sets, and `share_as_good` the share that reach it.
        """
        return self._results.question_table("random")

    def subgroups(self) -> pd.DataFrame:
        """Each method's performance within each level of `subgroups` (subgroups.csv)."""
        return self._results.question_table("subgroups")

    def predictions(self) -> pd.DataFrame:
        """A row for each model and test sample, with its `label`, `call` and `score`.

        Survival adds `event` and `time`. Several classes add a score for each.
        """
        return self._results.predictions()

    @property
    def gaps(self) -> pd.DataFrame:
        """What failed, is missing, or was left out or skipped, and the methods' warnings."""
        return self._results.gaps.copy()

    @property
    def flags(self) -> list[Flag]:
        """What the audit of the cohorts found."""
        audits = (audit for overall in self._results.overalls for _, audit in overall.audits)
        return [flag for audit in audits for flag in audit.flags]

    @property
    def is_complete(self) -> bool:
        """Whether every fit and every metric finished."""
        return not self._results.unfinished

    @property
    def _has_whole_page(self) -> bool:
        return not self._results.lacking

    def _summary(self) -> list[Block]:
        from ..reports.comparison.report import summary

        return summary(self._results)

    def _page(self) -> Page:
        return self._report

    @cached_property
    def _report(self) -> Page:
        from ..reports.comparison.report import report_page

        return report_page(self._results)
