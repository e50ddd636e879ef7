"""The figures that stand for the papers' own show the numbers that they are said to."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.legend import Legend

import crossstudy as cs
from crossstudy.methods import KTSP, MetaKTSP
from crossstudy.reports.charts import drawing
from crossstudy.reports.charts.grid import grid
from crossstudy.reports.charts.styles import Style
from crossstudy.simulators import Crossover
from terminal_user import QUICK, WITH_FIGURES, User

STUDIES = Crossover()(np.random.default_rng(0)).studies


def test_pairs_of_fewer_studies_are_drawn_in_those_that_they_never_saw():
    signature, (first, *_, last) = cs.fit(STUDIES, "meta_ktsp", bootstraps=1), STUDIES
    X, y = (np.concatenate([getattr(s, part) for s in STUDIES[:-1]]) for part in "Xy")
    study = np.repeat(range(3), list(map(len, STUDIES[:-1])))
    for name, model, unseen in [
        ("pair-of-one-study", KTSP().fit(first.X, first.y), [False, True, True, True]),
        ("pair-left-out", MetaKTSP().fit(X, y, study), [False, False, False, True]),
    ]:
        figure = signature.plot(name)
        assert ["unseen" in panel.get_title() for panel in figure.axes] == unseen
        for line, gene in zip(figure.axes[-1].lines, model.pairs_[0], strict=False):
            values = last.X[np.argsort(last.y, kind="stable"), gene]
            assert np.corrcoef(line.get_ydata(), values)[0, 1] == pytest.approx(1)


def test_pair_scores_and_the_weighted_mean_are_those_of_the_table():
    result = cs.run(STUDIES, ["meta_ktsp", "meta_tsp"], metrics=["youden", "pair_score"])
    table = result.table.set_index("method")
    panels = {panel.get_title(): panel for panel in result.plot("pair-scores").axes}
    drawn = panels["meta_tsp"].lines[-1].get_ydata()
    assert sorted(drawn) == pytest.approx(sorted(table.loc["meta_tsp", "pair_score"]))
    weighted = [np.average(t["youden"], weights=t["n_test"]) for _, t in table.groupby("method")]
    assert sorted(result.plot("studies").axes[-1].lines[1].get_xdata()) == pytest.approx(
        sorted(weighted)
    )


@pytest.mark.slow
def test_time_against_genes_and_studies(tmp_path):
    user = User(tmp_path, QUICK | WITH_FIGURES)
    sizes = "data.n_genes=200,400 data.n_studies=3,4 replicates=2"
    user(f"run experiment=computing_time method=recommended {sizes} out=t")
    results = pd.read_csv(user.folder / "t/results.csv")
    medians = results.groupby("scenario")["fit_seconds"].median()
    for factor in ("n_genes", "n_studies"):
        drawn = pd.read_csv(user.folder / f"t/figures/time-by-{factor}.csv")
        assert sorted(drawn["fit_seconds"]) == pytest.approx(sorted(medians))


@pytest.mark.usefixtures("real_figures")
def test_a_pdfs_legend_lies_between_its_heading_and_its_titles():
    figure, gaps = grid(["A"], keys={"method": Style()})[0], []

    def measure(event):
        (legend,), (heading,) = figure.findobj(Legend), figure.texts or [None]
        if heading:
            parts = figure.axes[0].title, legend, heading
            title, keys, top = (part.get_window_extent(event.renderer) for part in parts)
            gaps.append(min(keys.y0 - title.y1, top.y0 - keys.y1))

    figure.canvas.mpl_connect("draw_event", measure)
    drawing.make_drawing(lambda: figure, "key", "A heading", "")
    assert gaps[-1] > 0
