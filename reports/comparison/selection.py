"""The questions of Novianti et al.: which genes were found, and what did meta-analysis gain?"""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from ...harness.results.gains import Gains
from ...harness.results.transfer import internal_validation
from ..charts.estimates import lines
from ..charts.heat import Cells, centred_limits, heat_maps, two_digits
from ..charts.styles import Style
from ..page.blocks import Block, Picture, Section, Table, Text
from ..page.wording import capitalised, first_of, number, with_error
from .common import Material, drawn_scenarios, marked

_MAX_DESIGNS, _MAX_TRAINING_STUDIES = 27, 12
_ONE_REPLICATE = (
    "With one replicate, each row below rests on a single training and test study, and has no "
    "standard error. Raise `replicates` before quoting it."
)


def selection_sections(material: Material) -> list[Section]:
    gains = Gains(material.comparison)
    evidence: list[Block] = []
    detail: list[Block] = [*_genes_found(gains), *_internal_validation(material)]
    if len(gains.rows):
        label = f"{material.comparison.results.metrics[gains.metric].title} ({gains.model.title})"
        evidence += [*_by_design(gains, label), *_by_level(material, gains, label)]
        detail += _by_study(gains, label)
    return [Section("Gains", evidence), Section("Gene selection", detail, is_folded=True)]


def _genes_found(gains: Gains) -> Iterator[Table]:
    if (found := gains.genes_found()).empty:
        return
    means = found[["significant", "true", "false"]].dropna(axis=1, how="all")
    shown = found[["scenario", "selection"]].join(means.map(partial(number, digits=1)))
    shown["range"] = [f"{row.fewest} to {row.most}" for row in found.itertuples()]
    shown["fallbacks"] = [f"{row.fallbacks} of {row.selections}" for row in found.itertuples()]
    caption = (
        "Genes that pass the false discovery rate, as a mean over selections, and how often too "
        "few did, so that the strongest were taken instead."
    )
    yield Table("genes-found", caption, shown.rename(columns=capitalised), found, n_keys=2)


def _by_design(gains: Gains, label: str) -> Iterator[Block]:
    table, caption = gains.by_design(), f"Gain in {label}, by classifier."
    shown = table.drop(columns="se").map(partial(number, digits=2))
    shown["mean"] = list(map(partial(with_error, digits=2), table["mean"], table["se"]))
    if table["se"].notna().all():
        caption += " ± is the Monte Carlo standard error."
    elif all(scenario.simulated for scenario in gains.comparison.results.scenarios.values()):
        yield Text(_ONE_REPLICATE, "alert")
    data = table.reset_index(names="scenario").assign(gain=label)
    yield Table("gains", caption, shown.reset_index(names="Scenario"), data)


def _by_level(material: Material, gains: Gains, label: str) -> Iterator[Picture]:
    levels, model = gains.rows["level"], gains.model
    is_numeric = pd.api.types.is_numeric_dtype(levels) and levels.nunique() > 1
    if not is_numeric or gains.rows["design"].nunique() > _MAX_DESIGNS:
        return
    points = gains.by_level()
    # Each classifier takes the style of its method in the compared family, such as ma_lda.
    styles = {
        name: material.styles.get(model.family + name) or material.styles.get(name, Style())
        for name in points["method"].unique()
    }
    caption = f"The gain in {label}, by {model.nested} and classifier."
    caption += " A whisker is the Monte Carlo 95% interval." * bool(points["low"].notna().any())
    draw = partial(lines, points, styles, (str(model.nested), "Gain"), origin=0)
    yield Picture("gains", caption, draw, points, material.subject)


def _by_study(gains: Gains, label: str) -> Iterator[Picture]:
    for scenario, suffix in drawn_scenarios(gains.comparison):
        if scenario.simulated or (rows := gains.by_study(scenario.name)).empty:
            continue
        shape = {"index": rows["classifier"].unique(), "columns": sorted(set(rows["test"]))}
        tables = {
            f"Trained on {train or 'the others'}": part.pivot(
                index="classifier", columns="test", values="difference"
            ).reindex(**shape)
            for train, part in list(rows.groupby("train"))[:_MAX_TRAINING_STUDIES]
        }
        cells = {name: Cells(table, table.map(two_digits)) for name, table in tables.items()}
        draw = partial(
            heat_maps, cells, centred_limits(0, pd.concat(tables.values())), ("Validated on", "")
        )
        caption = f"{scenario.name}: the gain in {label}, by validation study."
        caption += first_of(len(tables), rows["train"].nunique(), "training studies")
        yield Picture(f"gains-by-study{suffix}", caption, draw, rows, scenario.name)


def _internal_validation(material: Material) -> Iterator[Table]:
    if (means := internal_validation(material.comparison)).empty:
        return
    shown = means.map(number).rename(index=partial(marked, material.comparison)).reset_index()
    caption = (
        f"{material.subject}: mean accuracy on the part of the training study kept aside, and on "
        "the test study."
    )
    data = means.reset_index().assign(data=material.subject)
    yield Table(
        "internal-validation",
        caption,
        shown.set_axis(["Method", "Internal", "External"], axis=1),
        data,
    )
