"""The questions of Novianti et al.: which genes were found, and what did meta-analysis gain?"""

from functools import partial

import pandas as pd
from scipy import stats

from ...harness.core.strategy import Strategy
from ...harness.results.comparison import Comparison
from ...harness.results.mixed_model import MixedModel, family_differences
from ...harness.stats.multiplicity import LEVEL
from ..charts import estimates as charts
from ..charts.heat import Cells, around, heat_maps, two_digits
from ..charts.styles import Style
from ..page.blocks import Block, Picture, Section, Table, Text, number, with_error
from .common import Material, drawn_scenarios, marked, rows_of, short_name
from .models import fits

_MAX_PANELS = 27
_ONE_REPLICATE = (
    "With one replicate, each row below rests on a single training and test study, and has no "
    "standard error. Raise `replicates` before quoting it."
)
_SELECTIONS = {Strategy.MA: "meta-analysis of the others", Strategy.SINGLE: "one study"}


def _designs(comparison: Comparison, nested: str | None) -> pd.DataFrame:
    """For each scenario, its name without the nested parameter, and that parameter's value."""
    scenarios = comparison.results.scenarios
    designs = [short_name(comparison, scenario, without=nested) for scenario in scenarios.values()]
    levels = [scenario.job.parameters.get(nested or "") for scenario in scenarios.values()]
    return pd.DataFrame({"design": designs, "level": levels}, list(scenarios))


def selection_section(material: Material) -> Section:
    comparison = material.comparison
    models = (analysis for analysis, _ in comparison.analyses.values())
    model = next((each for each in models if isinstance(each, MixedModel)), MixedModel())
    designs = _designs(comparison, model.nested)
    blocks = [*_genes_found(comparison, designs), *_gains(material, model, designs)]
    return Section("Gene selection and gains", [*blocks, *_internal_validation(material)])


def _genes_found(comparison: Comparison, designs: pd.DataFrame) -> list[Block]:
    rows = []
    for at, fit in fits(comparison).iterrows():
        significant, truth = (
            fit["details"].get("significant"),
            comparison.results.predictions[at].true_genes,
        )
        if significant is not None:
            strategy = comparison.methods[fit["method"]].record.strategy
            selector = _SELECTIONS.get(strategy, "all training studies")
            true = float("nan") if truth is None else len(set(significant) & set(truth))
            # Count each selection once. All classifiers share it, and one that is made in a single
            # study is the same at every level of the nested parameter.
            level = None if strategy.needs_one_study_only else designs["level"][fit["scenario"]]
            design = designs["design"][fit["scenario"]]
            studies = str(fit["details"].get("selected_on", fit["train"]))
            identity = (fit["replicate"], studies, tuple(significant))
            rows.append(
                (design, selector, level, identity, len(significant), true, bool(fit["fallback"]))
            )
    if not rows:
        return []
    columns = ["scenario", "selection", "level", "identity", "significant", "true", "fallback"]
    found = pd.DataFrame(rows, columns=columns).drop_duplicates(columns[:4])
    found["false"] = found["significant"] - found["true"]
    counts = ["significant", "true", "false"]
    grouped = found.groupby(columns[:2], sort=False)
    shown = grouped[counts].mean().dropna(axis=1, how="all").map(partial(number, digits=1))
    shown["range"] = grouped["significant"].agg(lambda n: f"{n.min()} to {n.max()}")
    shown["fallbacks"] = grouped["fallback"].agg(lambda used: f"{used.sum()} of {len(used)}")
    caption = (
        "Genes that pass the false discovery rate, as a mean over selections, and "
        "how often too few did, so that the strongest were taken instead."
    )
    shown = shown.reset_index().rename(columns=str.capitalize)
    return [Table("genes-found", caption, shown, found.drop(columns="identity"), n_keys=2)]


def _gains(material: Material, model: MixedModel, designs: pd.DataFrame) -> list[Block]:
    comparison = material.comparison
    metric = model.metric if model.metric in comparison.results.metrics else comparison.metric
    gains = family_differences(comparison.results.table, model.family, model.baseline, metric)
    if gains.empty:
        return []
    label = f"{comparison.results.metrics[metric].title} ({model.title})"
    gains = gains.join(designs, on="scenario").assign(gain=f"{metric}: {model.title}")
    gains["classifier"] = gains["classifier"].replace("", model.family)

    def means(rows: pd.DataFrame, index: str, columns: str) -> pd.DataFrame:
        return rows.pivot_table("difference", index, columns)

    by_design = gains.pivot_table("difference", "design", "classifier", sort=False)
    by_design["mean"] = by_design.mean(axis=1)
    shown, caption = by_design.map(partial(number, digits=2)), f"Gain in {label}, by classifier."
    blocks: list[Block] = []
    if all(scenario.simulated for scenario in comparison.results.scenarios.values()):
        errors = means(gains, "design", "replicate").sem(axis=1)[by_design.index]
        shown["mean"] = list(map(partial(with_error, digits=2), by_design["mean"], errors))
        if errors.isna().any():
            blocks.append(Text(_ONE_REPLICATE, "alert"))
        else:
            caption += " ± is the Monte Carlo standard error."
    blocks.append(Table("gains", caption, shown.reset_index(names="Scenario"), gains))
    if gains["level"].nunique() > 1 and len(by_design) <= _MAX_PANELS:
        blocks += _gains_by_level(material, model, gains, label)
    for scenario, suffix in drawn_scenarios(comparison):
        rows = rows_of(gains, scenario)
        if not scenario.simulated and len(rows):
            tests = sorted(set(rows["test"]))
            tables = {
                f"Trained on {train or 'the others'}": means(part, "classifier", "test").reindex(
                    index=rows["classifier"].unique(), columns=tests
                )
                for train, part in list(rows.groupby("train"))[:12]
            }
            cells = {name: Cells(table, table.map(two_digits)) for name, table in tables.items()}
            limits = around(0, pd.concat(tables.values()))
            draw = partial(heat_maps, cells, limits, ("Validated on", ""), note=f"Gain in {label}.")
            caption = f"{scenario.name}: the gain in {label}, by validation study."
            blocks.append(Picture(f"gains-by-study{suffix}", caption, draw, rows, scenario.name))
    return blocks


def _gains_by_level(
    material: Material, model: MixedModel, gains: pd.DataFrame, label: str
) -> list[Block]:
    if not pd.api.types.is_numeric_dtype(gains["level"]):
        return []
    keys = ["design", "classifier", "level"]
    by_replicate = gains.groupby([*keys, "replicate"], sort=False)["difference"].mean()
    points = by_replicate.groupby(keys, sort=False).agg(value="mean", se="sem", n="size")
    reach = stats.t.ppf((1 + LEVEL) / 2, points["n"] - 1) * points["se"]
    points = points.assign(low=points["value"] - reach, high=points["value"] + reach)
    points = points.rename_axis(["panel", "method", "level"]).reset_index()
    # Each classifier takes the style of its method in the compared family, such as ma_lda.
    styles = {
        name: material.styles.get(model.family + name) or material.styles.get(name, Style())
        for name in points["method"].unique()
    }
    note = f"Gain in {label}." + " A whisker is the Monte Carlo 95% interval." * bool(
        reach.notna().any()
    )
    draw = partial(charts.lines, points, styles, (str(model.nested), "Gain"), note, origin=0)
    caption = f"The gain in {label}, by {model.nested} and classifier."
    return [Picture("gains", caption, draw, points, material.subject)]


def _internal_validation(material: Material) -> list[Block]:
    comparison = material.comparison
    table = comparison.results.table.dropna(subset="internal_accuracy")
    if table.empty or "accuracy" not in table:
        return []
    means = table.groupby("method", sort=False)[["internal_accuracy", "accuracy"]].mean()
    shown = means.map(number).rename(index=partial(marked, comparison)).reset_index()
    shown.columns = pd.Index(["Method", "Internal", "External"])
    caption = (
        f"{material.subject}: mean accuracy on the part of the training study kept aside, and on "
        "the test study."
    )
    return [
        Table(
            "internal-validation", caption, shown, means.reset_index().assign(data=material.subject)
        )
    ]
