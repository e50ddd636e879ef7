"""What a report says and draws, from small runs in this process."""

import base64
import io
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure
from msgspec.structs import replace as changed
from scipy import special, stats
from sklearn.metrics import roc_auc_score

from crossstudy.harness import Collection, LeaveOneStudyOut, Method, MixedModel, Study, metrics
from crossstudy.harness.cohorts.quality.audit import audit
from crossstudy.harness.core.predictions import Predictions
from crossstudy.harness.results.comparison import Comparison
from crossstudy.harness.results.mixed_model import family_differences
from crossstudy.harness.results.overall import Overall
from crossstudy.harness.results.run import RunResults
from crossstudy.harness.running.data import Data
from crossstudy.harness.running.job import Job, run_jobs
from crossstudy.harness.running.store import Store
from crossstudy.harness.stats.curves import roc_points
from crossstudy.methods import CrossStudyLDA, MetaKTSP
from crossstudy.reports.charts import drawing
from crossstudy.reports.charts.estimates import bars
from crossstudy.reports.charts.forest import forest
from crossstudy.reports.charts.grid import PHONE_WIDTH, WIDTH
from crossstudy.reports.charts.outcomes import roc_curves
from crossstudy.reports.charts.styles import Style
from crossstudy.reports.comparison import sweep
from crossstudy.reports.comparison.alerts import alerts
from crossstudy.reports.comparison.common import Material, method_styles
from crossstudy.reports.comparison.report import write_report
from crossstudy.reports.page.blocks import Page, Picture, Table
from crossstudy.reports.page.html import render
from crossstudy.reports.page.latex import escaped, table_as_latex
from crossstudy.reports.page.table_layout import side_by_side
from crossstudy.reports.page.wording import file_name
from crossstudy.simulators import Heterogeneous

SIMULATOR = Heterogeneous(
    n_studies=4, n_genes=60, n_true=20, effect=1.5, n_specific=0, batch_shift=0, distortion=0
)
FIXED = SIMULATOR(np.random.default_rng(0))
LDA = Method(CrossStudyLDA(), "meta")


def pairs(k):
    return Method(MetaKTSP(k=k), "meta")


def stored(folder, data, methods, replicates=1, n_train=None, name="studies", **record):
    """A method's identity is its name, with its `k` if it has one."""
    source = Data(data if callable(data) else lambda rng: data, name=name)
    ks = {name: getattr(method.estimator, "k", None) for name, method in methods.items()}
    identities = {name: f"{name}{k}" for name, k in ks.items()}
    job = Job(source, LeaveOneStudyOut(n_train=n_train), methods, identities, range(replicates))
    run_jobs([job], store := Store(folder), None)
    described = {
        name: changed(method, settings={"estimator": {"k": ks[name]}})
        for name, method in job.record().methods.items()
    }
    return store, changed(job.record(), methods=described, **record)


def material_of(jobs, evaluators=None):
    comparison = Comparison(jobs, evaluators or {})
    return Material(Overall(comparison), method_styles([comparison]))


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    """Two effects × two values of k, beside a method that has no k."""
    folder, jobs = tmp_path_factory.mktemp("sweep"), []
    for effect in (0.3, 0.8):
        data = replace(SIMULATOR, n_studies=2, n_samples=30, effect=effect)
        for k in (1, 5):
            store, job = stored(folder / f"{effect}", data, {"pairs": pairs(k), "lda": LDA}, 4)
            jobs.append((store, changed(job, scenario=f"{effect}", parameters={"effect": effect})))
    return material_of(jobs)


def test_a_sweep_is_drawn_against_each_factor_with_the_other_as_panels(swept):
    by_effect, by_k = sweep.factors_section(swept).blocks
    (table,) = sweep.scenarios_section(swept).blocks
    assert (by_effect.name, by_k.name) == ("by-effect", "by-method_k")
    results = swept.comparison.results.table
    means = results[(results["effect"] == 0.8) & (results["method.k"] == 5)]
    means = means.groupby("replicate")["youden"].mean()
    expected = [means.mean(), *np.clip(stats.ttest_1samp(means, 0).confidence_interval(), -1, 1)]
    for picture, key in ((by_effect, ("method.k=5", 0.8)), (by_k, ("effect=0.8", 5))):
        points = picture.data[picture.data["method"] == "pairs"]
        point = points.set_index(["panel", points.columns[2]]).loc[key, ["youden", "low", "high"]]
        assert list(point) == pytest.approx(expected)
    assert by_k.data.query("method == 'lda'")["method.k"].isna().tolist() == [True, True]
    assert len(by_k.draw().axes) == 2
    cell = table.shown.set_index("effect").loc["0.8", "pairs k=5"]
    assert cell == f"{means.mean():.3f} ± {means.sem():.3f}"


def test_factors_with_no_room_for_panels_are_averaged_within_each_replicate(swept):
    curves = swept.overall.sweep.curves("method.k", most_panels=1)
    rows = swept.comparison.results.table.query("`method.k` == 1")
    means = rows.groupby("replicate")["youden"].mean()
    (point,) = curves.points.query("level == 1").itertuples()
    assert curves.averaged == ["effect"]
    assert (point.value, point.se) == pytest.approx((means.mean(), means.sem()))


def test_a_method_keeps_its_colour_whatever_its_settings(swept):
    one, five, lda = (swept.styles[label] for label in ("pairs k=1", "pairs k=5", "lda"))
    assert one.colour == five.colour == swept.styles["pairs"].colour != lda.colour
    assert one.dashes != five.dashes


def test_a_learning_curve_counts_all_the_other_studies_as_a_level(tmp_path):
    jobs = [
        stored(
            tmp_path / f"{n}",
            FIXED,
            {"lda": LDA},
            n_train=n,
            scenario=f"{n}",
            protocol={"n_train": n},
        )
        for n in (1, None)
    ]
    (picture,) = sweep.factors_section(material_of(jobs)).blocks
    assert picture.data["protocol.n_train"].tolist() == [1, 3]
    assert (picture.data["low"] < picture.data["youden"]).all()


def with_first_study(X=None, y=None):
    first, *others = FIXED.studies
    changes = first.X if X is None else X, first.y if y is None else y
    return Collection([Study(first.name, *changes), *others])


def shifted():
    first, second = FIXED.studies[:2]
    return with_first_study(X=first.X + 50 * np.sign(CrossStudyLDA().fit(second.X, second.y).coef_))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (FIXED, None),
        (with_first_study(y=1 - FIXED.studies[0].y), "run the wrong way"),
        (with_first_study(y=np.resize([0, 1], len(FIXED.studies[0]))), "order of its scores"),
        (shifted(), "the cut-off is what fails"),
    ],
)
def test_the_study_where_the_winner_fails_is_named_with_the_cause(tmp_path, data, cause):
    results = RunResults([], [material_of([stored(tmp_path, data, {"lda": LDA})]).overall])
    named = [text for text in alerts(results) if "short in study1" in text]
    assert cause in named[0] if cause else not alerts(results)


def test_a_suite_shows_auc_and_frames_a_cut_off_that_gave_one_call(tmp_path):
    jobs = [
        stored(tmp_path / name, data, {"lda": LDA}, name=name, origin=name)
        for name, data in {"sound": FIXED, "shifted": shifted()}.items()
    ]
    material = material_of(jobs)
    (picture,) = sweep.heat_map(material)
    (panel,) = picture.draw().axes
    assert [label.get_text() for label in panel.get_yticklabels()] == ["sound", "shifted"]
    (frame,) = panel.patches
    assert int(frame.get_y()) == 1
    row = material.comparison.ranking.set_index("scenario").loc["shifted"]
    assert f"{row['youden']:.2f}\n({row['auc']:.2f})" in [text.get_text() for text in panel.texts]


def test_bars_start_from_guessing_and_a_zero_has_a_mark(tmp_path):
    means = material_of([stored(tmp_path, FIXED, {"lda": LDA})], {"auc": metrics.auc}).overall.means
    frame = means.set_index("method").assign(value=0.5)
    (panel,) = bars({"": frame}, {"lda": Style()}, "AUC").axes
    assert panel.collections[0].get_segments()[0][0, 0] == 0.5
    assert panel.get_xlim()[0] > 0.4
    assert [list(line.get_xdata()) for line in panel.lines if line.get_marker() == "o"] == [[0.5]]


def test_a_forest_has_weights_a_diamond_a_prediction_interval_and_arrows():
    rows = pd.DataFrame(
        [
            ("study", 0.1, 0.0, 0.2, 0.8),
            ("study", 0.2, -2.0, 0.4, 0.2),
            ("studies", 0.12, 0.02, 0.22, np.nan),
            ("further", 0.12, -0.3, 0.54, np.nan),
        ],
        columns=["over", "estimate", "low", "high", "weight"],
    )
    (panel,) = forest({"": rows.assign(colour="red")}, "", 0, (-1, 1)).axes
    _, squares, arrows = panel.collections
    assert np.divide(*squares.get_sizes()) == pytest.approx(4)
    assert arrows.get_offsets().tolist() == [[-1, 1]]
    assert [list(x.get_xdata()) for x in panel.lines if x.get_linestyle() == ":"] == [[-0.3, 0.54]]
    assert set(panel.patches[0].get_xy()[:, 0]) == {0.02, 0.12, 0.22}
    assert {"80%", "0.12 (0.02 to 0.22)", "−0.30 to 0.54"} < {t.get_text() for t in panel.texts}


def test_the_area_under_a_mean_roc_curve_is_the_mean_auc():
    rng, y = np.random.default_rng(0), np.resize([0, 1, 1], 40)
    scores = [rng.normal(y).round(digits) for digits in (0, 1, 8)]
    models = [Predictions(y, (each > 0.5).astype(int), each) for each in scores]
    *curve, cutoff = roc_points({"A": {"m": models}}).iloc[:, 2:4].to_numpy()
    area = np.trapezoid(*np.transpose(curve)[::-1])
    assert area == pytest.approx(np.mean([roc_auc_score(y, each) for each in scores]), abs=1e-5)
    assert cutoff[1] - cutoff[0] == pytest.approx(np.mean(list(map(metrics.youden, models))))


def test_a_figure_of_many_panels_fits_a_page_and_its_tiles_fit_a_phone():
    p = Predictions(*[np.array([0, 1])] * 3)
    figure = roc_curves(roc_points({f"study {n}": {"a": [p], "b": [p]} for n in range(5)}))
    drawn = drawing.make_drawing(lambda: figure, "key", "", "")
    assert drawn.width <= WIDTH
    assert max(sum(box.width for box in tile) for tile in drawn.tiles) <= PHONE_WIDTH
    for panel in figure.axes:
        (x0, y0), (x1, y1) = panel.get_position().get_points() * figure.get_size_inches()
        top, bottom = figure.get_figheight() - y1, figure.get_figheight() - y0
        assert any(
            box.left < x0 < x1 < box.left + box.width
            and box.top < top < bottom < box.top + box.height
            for tile in drawn.tiles
            for box in tile
        )


@pytest.mark.parametrize("outcome", [{}, {"n_classes": 3}, {"outcome": "survival"}])
def test_studies_agree_on_their_genes_unless_one_has_its_labels_shuffled(outcome):
    data = replace(SIMULATOR, n_samples=200, **outcome)(np.random.default_rng(0))
    first, *others = data.studies
    shuffled = Study(first.name, first.X, np.random.default_rng(0).permutation(first.y))
    agreement = np.array(audit(Collection([shuffled, *others])).similarity.agreement)
    assert np.abs(agreement[0, 1:]).max() < agreement[1:, 1:].min()


@pytest.mark.usefixtures("real_figures")
def test_a_folder_of_format_1_gives_a_whole_page_that_carries_its_files(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "stored/format1/result", tmp_path / "r")
    request = (store := Store(tmp_path / "r")).latest()
    results = RunResults.load([(store, request)], {})
    (comparison,), text = results.comparisons, write_report(results, tmp_path).read_text()
    page = BeautifulSoup(text, "html.parser")
    assert "sensitivity + specificity − 1" in page.text
    assert {term.text for term in page.select("dt")} >= set(comparison.methods)
    for figure in page.select("figure"):
        folder, links = "figures" if figure.svg else "tables", figure.select("a[download]")
        assert [link.text for link in links] == ["PDF", "CSV", "LaTeX"][not figure.svg :]
        for link in links:
            content = base64.b64decode(link["href"].partition(",")[2])
            assert (
                content
                == (tmp_path / folder / link["download"].removeprefix("table-")).read_bytes()
            )
    downloads = [link["download"] for link in page.select("a[download]")]
    assert len(set(downloads)) == len(downloads)
    (scenario,) = comparison.results.scenarios
    for path in [*tmp_path.glob("tables/*.*"), *tmp_path.glob("figures/*.*")]:
        assert scenario.encode() in path.read_bytes() or path.name.startswith("."), path
    for ending in ("csv", "tex"):
        assert comparison.baseline in (tmp_path / f"tables/differences.{ending}").read_text()


@pytest.mark.parametrize("draw", [lambda: 1 / 0, lambda: None, sys.exit])
@pytest.mark.usefixtures("real_figures")
def test_a_users_figure_that_fails_costs_only_itself(draw):
    table = Table("t", "", pd.DataFrame({"a": ["still here"]}))
    page = render(Page("", [Picture("mine", "", draw, may_fail=True), table], []))
    assert "mine could not be drawn" in page
    assert "still here" in page


@pytest.mark.usefixtures("real_figures")
def test_a_character_that_no_font_has_is_spelt_in_the_pdf_and_kept_on_the_page(monkeypatch):
    monkeypatch.setattr(drawing, "_font_with", lambda character: None)
    figure = Figure()
    figure.subplots().set_yticks([0], ["北"])
    assert "北" in drawing.make_drawing(lambda: figure, "key", "", "").svg
    figure.savefig(io.BytesIO(), format="pdf")
    assert figure.axes[0].get_yticklabels()[0].get_text() == "[U+5317]"


def test_latex_gets_only_what_it_can_print():
    assert escaped("a\x00b\x1b_é β\n%") == r"a b \_\'{e} $\beta$ \%"
    latex = table_as_latex(pd.DataFrame({"x\x07": ["\\input{f}"]}), 1, "one\n\\evil")
    assert latex.startswith("% one \\evil\n")
    assert "\x07" not in latex
    assert "\\input" not in latex


@pytest.mark.usefixtures("real_figures")
def test_names_that_make_one_file_name_get_a_file_each_and_a_figure_keeps_its_width():
    tables = [Table(file_name(name), "", pd.DataFrame({"of": [name]})) for name in "北南"]
    render(Page("", [*tables, Picture("f", "", lambda: Figure((2.5, 1)))], []), files := {})
    assert (files["tables/_.csv"], files["tables/__2.csv"]) == ("of\n北\n", "of\n南\n")
    assert r"width=\ifdim 2.50in>\linewidth\linewidth\else 2.50in\fi" in files["figures/f.tex"]


def test_a_wide_table_is_split_and_loses_no_column():
    table = pd.DataFrame([["name", *["0.123 ± 0.456"] * 12]])
    parts = side_by_side(table, 1, 50)
    assert len(parts) > 1
    assert {part.columns[0] for part in parts} == {0}
    assert [column for part in parts for column in part.columns[1:]] == list(range(1, 13))


def results_of(methods):
    rng = np.random.default_rng(0)
    rows = [
        (f"x={x}", x, replicate, method, "A", "B", 0.5 + 0.02 * x * at + rng.normal(0, 0.02))
        for x in range(5)
        for replicate in range(3)
        for at, method in enumerate(methods)
    ]
    return pd.DataFrame(
        rows, columns=["scenario", "x", "replicate", "method", "train", "test", "accuracy"]
    )


@pytest.mark.parametrize("scale", [1, 100])
def test_the_mixed_model_of_two_methods_is_the_regression_of_their_mean_difference(scale):
    results = results_of(["plain", "mine", "mine_cv"])
    results["accuracy"] *= scale
    means = results.pivot_table("accuracy", "x", "method")
    difference = means["mine"] - means["plain"]
    response = difference if scale > 1 else special.logit((1 + difference) / 2)
    expected = stats.linregress(means.index, response)
    (row,) = MixedModel("mine", "plain").analyse(results).table.itertuples()
    assert (row.slope, row.se, row.p) == pytest.approx(
        (expected.slope, expected.stderr, expected.pvalue)
    )


def test_one_method_is_paired_with_each_member_of_a_family():
    results = results_of(["one", "ma_a", "ma_b"])
    means = results.groupby("method")["accuracy"].mean()
    for names, sign in ((("one", "ma_"), 1), (("ma_", "one"), -1)):
        gains = family_differences(results, *names, "accuracy")
        by_member = gains.groupby("classifier")["difference"].mean()
        assert list(by_member) == pytest.approx(list(sign * (means["one"] - means[:2])))
