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
        """The rows of results.csv: one for each model and test study."""
        return self._results.table()

    def summary(self) -> pd.DataFrame:
        """tables/summary.csv: each method's means, over the test studies and in each."""
        return self._results.summary()

    def differences(self) -> pd.DataFrame:
        """tables/differences.csv: each method minus the baseline, with adjusted intervals."""
        return self._results.differences()

    def pooled(self) -> pd.DataFrame:
        """tables/pooled.csv: each method's own performance, with its 95% intervals.

        On real studies `over` is `samples` for the mean over the studies at hand, `studies` for
        the random-effects mean, and `further` for the prediction interval.
        """
        return self._results.pooled()

    def nulls(self) -> pd.DataFrame:
        """tables/nulls.csv: the permutation test's p for each method, and for the best of them.

        It is empty unless the run was given `nulls`.
        """
        return self._results.nulls()

    def tuning(self) -> pd.DataFrame:
        """tables/tuning.csv: a fair estimate for each method whose settings were swept.

        Each test study gets the setting, `chosen`, that did best in the other ones.
        """
        return self._results.tuning()

    def adjusted(self) -> pd.DataFrame:
        """tables/adjusted.csv: each score's log odds or hazard ratio, adjusted for `covariates`.

        It is for one standard deviation of the score. `test` is a study, or `pooled`.
        """
        return self._results.question_table("adjusted")

    def added_value(self) -> pd.DataFrame:
        """tables/added-value.csv: each `NAME+clinical` minus `clinical`, in AUC or C index."""
        return self._results.question_table("added-value")

    def published(self) -> pd.DataFrame:
        """tables/published.csv: the best trained method's lead over each published signature."""
        return self._results.question_table("published")

    def random(self) -> pd.DataFrame:
        """tables/random.csv: for each method, the share of `random_signatures` that do as well."""
        return self._results.question_table("random")

    def subgroups(self) -> pd.DataFrame:
        """tables/subgroups.csv: each method's performance within each level of `subgroups`."""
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
