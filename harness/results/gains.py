"""The questions of Novianti et al.: which genes were found, and what did meta-analysis gain?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..core.strategy import Strategy
from ..stats.intervals import around, t_quantile
from .comparison import Comparison
from .mixed_model import MixedModel, family_differences

_SELECTIONS = {Strategy.MA: "meta-analysis of the others", Strategy.SINGLE: "one study"}


@dataclass
class Gains:
    """One family of methods minus another. A *design* is a scenario less its nested parameter."""

    comparison: Comparison

    @cached_property
    def model(self) -> MixedModel:
        """It names the families and the nested parameter: the run's own, or else the paper's."""
        analyses = (analysis for analysis, _ in self.comparison.analyses.values())
        return next((each for each in analyses if isinstance(each, MixedModel)), MixedModel())

    @property
    def metric(self) -> str:
        wanted = self.model.metric
        return wanted if wanted in self.comparison.results.metrics else self.comparison.metric

    @cached_property
    def _designs(self) -> pd.DataFrame:
        scenarios, nested = self.comparison.results.scenarios, self.model.nested
        designs = [self.comparison.short_name(each, without=nested) for each in scenarios.values()]
        levels = [each.job.parameters.get(nested or "") for each in scenarios.values()]
        return pd.DataFrame({"design": designs, "level": levels}, list(scenarios))

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The difference in each scenario, replicate, pair of studies and classifier."""
        model, table = self.model, self.comparison.results.table
        gains = family_differences(table, model.family, model.baseline, self.metric)
        gains = gains.join(self._designs, on="scenario").assign(
            gain=f"{self.metric}: {model.title}"
        )
        return gains.assign(classifier=gains["classifier"].replace("", model.family))

    def by_design(self) -> pd.DataFrame:
        """A column for each classifier, then their `mean` and its Monte Carlo `se`."""
        means = self.rows.pivot_table("difference", "design", "classifier", sort=False)
        errors = self.rows.pivot_table("difference", "design", "replicate").sem(axis=1)
        is_simulated = all(each.simulated for each in self.comparison.results.scenarios.values())
        return means.assign(mean=means.mean(axis=1), se=errors if is_simulated else np.nan)

    def by_level(self) -> pd.DataFrame:
        """Points of a line for each design (`panel`) and classifier (`method`), with intervals."""
        keys = ["design", "classifier", "level"]
        by_replicate = self.rows.groupby([*keys, "replicate"], sort=False)["difference"].mean()
        points = by_replicate.groupby(keys, sort=False).agg(value="mean", se="sem", n="size")
        _, low, high = around(points["value"], points["se"], t_quantile(points["n"] - 1))
        points = points.assign(low=low, high=high)
        return points.rename_axis(["panel", "method", "level"]).reset_index()

    def by_study(self, scenario: str) -> pd.DataFrame:
        """The mean difference for each training study, classifier and test study."""
        keys = ["scenario", "gain", "train", "classifier", "test"]
        rows = self.rows[self.rows["scenario"] == scenario]
        return rows.groupby(keys, sort=False, as_index=False)["difference"].mean()

    def genes_found(self) -> pd.DataFrame:
        """For each design and way of selecting: the mean counts of significant genes, and more."""
        rows, designs = {}, self._designs.to_dict("index")
        for model in self.comparison.results.models:
            if (significant := model.choices.significant) is None:
                continue
            strategy = self.comparison.methods[model.method].record.strategy
            design, level = designs[model.scenario].values()
            selection = design, _SELECTIONS.get(strategy, "all training studies")
            # Count each selection once. All classifiers share it, and one that is made in a single
            # study is the same at every level of the nested parameter.
            level = None if strategy.needs_one_study_only else level
            studies = str(model.choices.selected_on or model.train)
            true = np.nan if model.true_genes is None else len({*significant} & {*model.true_genes})
            rows[selection, str(level), model.replicate, studies, tuple(significant)] = (
                *selection, len(significant), true, bool(model.choices.fallback),
            )  # fmt: skip
        columns = ["scenario", "selection", "significant", "true", "fallback"]
        found = pd.DataFrame(rows.values(), columns=columns)
        found["false"] = found["significant"] - found["true"]
        return found.groupby(columns[:2], sort=False, as_index=False).agg(
            significant=("significant", "mean"),
            true=("true", "mean"),
            false=("false", "mean"),
            fewest=("significant", "min"),
            most=("significant", "max"),
            fallbacks=("fallback", "sum"),
            selections=("fallback", "size"),
        )
