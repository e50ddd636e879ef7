"""Small cohorts as users' files, and reading them back."""

from itertools import zip_longest

import numpy as np
import pandas as pd

from crossstudy.harness import StudyFolder
from crossstudy.harness.cohorts.new_samples import read_new_samples
from crossstudy.harness.formats.settings import StudyFiles, parse_settings

GENES = [f"G{number:02}" for number in range(40)]


def cohort(seed, size=12, genes=GENES, effect=3):
    """Log values with genes in rows, and labels. Every cohort has samples S01, S02, ..."""
    rng = np.random.default_rng(seed)
    is_case = rng.permutation(size) % 2 == 1
    values = rng.normal(np.resize([8, 8, 4, 4, 12, 12], len(genes)), 1, (size, len(genes)))
    values[:, :6] += np.outer(is_case - 0.5, np.resize([effect, -effect], 6))
    samples = pd.Index([f"S{number + 1:02}" for number in range(size)], name="sample")
    table = pd.DataFrame(values.T.round(4), pd.Index(genes, name="gene"), samples)
    return table, pd.Series(np.where(is_case, "tumor", "normal"), samples, name="label")


def save(folder, name, table, labels):
    folder.mkdir(parents=True, exist_ok=True)
    table.to_csv(folder / f"{name}.csv")
    labels.to_csv(folder / f"{name}.labels.csv")


def save_cohorts(folder, names="ABC", **options):
    for seed, name in enumerate(names):
        save(folder, name, *cohort(seed, **options))
    return folder


def read(folder, case="tumor", control="normal"):
    return StudyFolder(folder, case, control)()


def read_new(path, genes=GENES, **settings):
    settings = parse_settings({"file": path.name, **settings}, path.parent)
    return read_new_samples(StudyFiles("new", **settings), genes)


def describe(folder, manifest):
    (folder / "studies.yaml").write_text(manifest)


def notes(collection, name):
    return " ".join(collection.preparation[name].sentences)


def assert_holds(study, table, labels):
    table = table.sort_index().sort_index(axis=1)
    assert study.genes == tuple(table.index)
    assert [sample.upper() for sample in study.samples] == list(table.columns)
    np.testing.assert_allclose(study.X, table.T, rtol=1e-12)
    assert study.y.tolist() == (labels[table.columns] == "tumor").tolist()


def series_matrix(table, characteristics):
    """`characteristics` has a list of `key: value` texts for each sample."""

    def line(keyword, cells):
        return "\t".join([keyword, *(f'"{cell}"' for cell in cells)]) + "\n"

    return "".join(
        [
            '!Series_title\t"A study, of sorts"\n\n',
            line("!Sample_geo_accession", table.columns),
            line("!Sample_platform_id", ["GPL1"] * table.shape[1]),
            *(
                line("!Sample_characteristics_ch1", row)
                for row in zip_longest(*characteristics, fillvalue="")
            ),
            "!series_matrix_table_begin\n",
            table.rename_axis("ID_REF").to_csv(sep="\t", quoting=2),
            "!series_matrix_table_end\n",
        ]
    )
