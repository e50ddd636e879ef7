"""A studies.yaml for the GEO series in a folder, with the labels that its user can choose from."""

from collections.abc import Mapping
from pathlib import Path

from ..cohorts.clinical.columns import label_choices
from ..cohorts.stated_manifest import comment
from ..errors import counted, listed
from .geo_files import SeriesFiles, SeriesMatrix, gene_id_column, page_of, series_in

_OPENING = """\
# Complete `case` and `control` from the labels that are listed under each study. Several labels
# go in brackets: [healthy, normal]. A study may have its own `case`, `control` and `label_field`.
case:
control:
"""


def draft_manifest(folder: Path) -> str:
    studies: list[str] = []
    ignored: list[str] = []
    for series in series_in(folder):
        if parts := series.subseries:
            ignored += [f"  - {matrix.path.name}" for matrix in series.matrices]
            ignored += comment(
                [f"A SuperSeries, which repeats the samples of {listed(parts, 50)}."]
            )
            continue
        for matrix in series.matrices:
            if matrix.first_id is not None:
                settings = {"file": matrix.path.name, "gene_column": gene_id_column(matrix)}
                studies += _study(matrix.name, [matrix], settings)
        if series.without_values and series.count_tables:
            studies += _counted_studies(series)
        elif series.without_values:
            ignored += [
                line for matrix in series.without_values for line in _ignored(matrix, series)
            ]
    sections = {"studies": studies, "ignore": ignored}
    lines = [line for key, lines in sections.items() if lines for line in ("", f"{key}:", *lines)]
    return _OPENING + "".join(f"{line}\n" for line in lines)


def _counted_studies(series: SeriesFiles) -> list[str]:
    """NCBI makes one table for each species in a series, whatever the sequencers."""
    lines, tables = [], series.count_tables
    labels = ", ".join(matrix.path.name for matrix in series.without_values)
    for table in tables:
        name = series.accession if len(tables) == 1 else table.name.replace("_raw_counts_", "-")
        settings = {"file": table.name, "labels": f"[{labels}]", "scale": "counts"}
        lines += _study(name.removesuffix("_NCBI.tsv.gz"), series.without_values, settings)
    return lines


def _study(
    name: str, matrices: list[SeriesMatrix], settings: Mapping[str, str | None]
) -> list[str]:
    about = [line for matrix in matrices for line in _about(matrix)]
    lines = comment([matrices[0].first("Series_title"), *about])
    return [
        f"  {name}:",
        *lines,
        *(f"    {key}: {value}" for key, value in settings.items() if value),
    ]


def _ignored(matrix: SeriesMatrix, series: SeriesFiles) -> list[str]:
    advice = (
        f"No values. If {page_of(series.accession)} has the authors' table, list {matrix.name} "
        "under `studies` with that as its `file`, and this as its `labels`."
    )
    return [f"  - {matrix.path.name}", *comment([advice, *_about(matrix)])]


def _about(matrix: SeriesMatrix) -> list[str]:
    fields = matrix.fields
    n_samples = len(fields.get("geo_accession", []))
    return [f"{counted(n_samples, 'sample')} on {matrix.platform}.", *label_choices(fields)]
