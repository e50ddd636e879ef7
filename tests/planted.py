"""Studies whose truth is planted, and the page of a result as a reader sees it."""

import io

import numpy as np
import pandas as pd
from bs4 import BeautifulSoup

from crossstudy.harness import survival_labels
from crossstudy.reports.page import html

N_PLANTED = 40  # more than the 30 largest weights that a model records
UP, DOWN = ([f"{name}{n:02}" for n in range(N_PLANTED // 2)] for name in ("UP", "DOWN"))
GENES = [*UP, *DOWN, *(f"N{n:02}" for n in range(60))]


def _values(rng, shifts, name):
    samples = [f"{name}{n:02}" for n in range(len(shifts))]
    levels = np.resize([6, 8, 10], len(GENES))
    padded = np.pad(shifts, [(0, 0), (0, len(GENES) - shifts.shape[1])])
    return pd.DataFrame(rng.normal(levels + padded).round(3), samples, GENES)


def two_classes(case="ill", control="well", names="ABC", effect=1.5, seed=0):
    """UP genes are higher in the case, and DOWN genes in the control."""
    rng, is_case = np.random.default_rng(seed), np.arange(30) % 2 == 1
    shifts = effect * np.outer(is_case - 0.5, np.repeat([1, -1], len(UP)))
    return {name: (_values(rng, shifts, name), np.where(is_case, case, control)) for name in names}


def several_classes(classes=("x", "y", "z"), names="ABC", seed=0):
    """UP genes are higher in the last class, and DOWN genes lower in the first."""
    rng, codes = np.random.default_rng(seed), np.arange(45) % 3
    shifts = 2.5 * np.repeat(np.column_stack([codes == 2, -1 * (codes == 0)]), len(UP), axis=1)
    return {name: (_values(rng, shifts, name), np.array(classes)[codes]) for name in names}


def survival(names="ABC", seed=0):
    """UP genes go with an early event, and DOWN genes protect."""
    rng, studies = np.random.default_rng(seed), {}
    for name in names:
        risk = rng.normal(size=60)
        y = survival_labels(np.arange(60) % 4 > 0, rng.exponential(np.exp(-2 * risk)).round(6))
        studies[name] = _values(rng, np.outer(risk, np.repeat([1, -1], len(UP))), name), y
    return studies


def swapped(studies, names):
    """The planted classes alternate, so this gives these studies' samples the other label."""
    return {n: (X, np.roll(y, 1) if n in names else y) for n, (X, y) in studies.items()}


def save(folder, studies, manifest):
    folder.mkdir(parents=True)
    (folder / "studies.yaml").write_text(manifest)
    for name, (X, y) in studies.items():
        X.T.to_csv(folder / f"{name}.csv")
        labels = pd.DataFrame(y if y.dtype.names else {"label": y}, X.index)
        labels.to_csv(folder / f"{name}.labels.csv", index_label="sample")
    return folder


class Reading:
    """The page of a Result, a Signature or a Validation."""

    def __init__(self, shown):
        self.files = {}
        self.page = BeautifulSoup(html.render(shown._page(), self.files), "html.parser")
        self.top = self.page.select_one("#top .words").text

    def table(self, name):
        """Its cells' texts. The parts of a wide table are joined again."""
        figure = self.page.select_one(f'a[download="table-{name}.csv"]').find_parent("figure")
        parts = [
            pd.DataFrame(
                [[cell.text for cell in row.select("td")] for row in part.select("tbody tr")],
                columns=[cell.text for cell in part.select("th")],
            )
            for part in figure.select("table")
        ]
        whole = pd.concat(parts, axis=1)
        return whole.loc[:, ~whole.columns.duplicated()]

    def csv(self, name):
        return pd.read_csv(io.StringIO(self.files[f"{name}.csv"]))
