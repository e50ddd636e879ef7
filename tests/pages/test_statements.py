"""Each kind of statement that a page makes, against a planted truth."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import crossstudy as cs
import planted
from crossstudy.harness import LeaveOneStudyOut, Method, Split, Suite, Survival
from crossstudy.harness.core.choices import Choices, Direction
from crossstudy.harness.core.records import MethodRecord
from crossstudy.harness.results.models import recurring_genes
from crossstudy.harness.running.migrations import with_model_directions
from crossstudy.methods import ByPairsOfClasses, LimmaSelector, MetaCox
from planted import DOWN, UP, Reading


def page_of(data, methods, **keys):
    return Reading(cs.run(data, methods, n_jobs=1, **keys))


def planted_genes(page, name="genes"):
    """The rows of the planted genes, on the page and in its CSV."""
    shown, saved = page.table(name).set_index("Gene"), page.csv(f"tables/{name}").set_index("gene")
    return shown[shown.index.isin(UP + DOWN)], saved[saved.index.isin(UP + DOWN)].fillna("")


@pytest.mark.parametrize(
    "method",
    [
        "recommended", "meta_ktsp", "panel", "meta_score", "limma_dlda", "ma_dlda", "mega_svm",
        make_pipeline(LimmaSelector(40), LogisticRegression()),
        make_pipeline(FunctionTransformer(np.cbrt), LogisticRegression()),
    ],
)  # fmt: skip
def test_a_gene_is_higher_in_the_class_that_it_was_planted_in(method):
    shown, saved = planted_genes(page_of(planted.two_classes(), [method], case="ill"))
    assert len(shown) > 5
    assert list(shown["Direction"]) == [
        f"higher in {'ill' if g in UP else 'well'}" for g in shown.index
    ]
    assert list(saved["higher_in"]) == ["ill" if gene in UP else "well" for gene in saved.index]


@pytest.mark.parametrize("method", ["recommended", cs.method("meta_cox", n_genes=40), "rank_cox"])
def test_a_protective_gene_is_never_called_high_risk(method):
    shown, saved = planted_genes(page_of(planted.survival(), [method]))
    expected = ["high risk" if gene in UP else "low risk" for gene in saved.index]
    assert list(saved["higher_in"]) == expected
    assert set(expected) == {"high risk", "low risk"}
    assert list(shown["Direction"]) == [f"higher in {name}" for name in expected[: len(shown)]]


@pytest.mark.parametrize("method", ["recommended", "rank_ridge", "mega_svm", SVC(kernel="linear")])
def test_with_several_classes_a_genes_own_class_is_named(method):
    shown, _ = planted_genes(page_of(planted.several_classes(), [method]))
    assert len(shown) > 10
    for gene, direction in shown["Direction"].items():
        # Genes that rise in z push the others down its ranks, so DOWN genes are highest in y.
        truth = "higher in z" if gene in UP else "(higher in [yz] than|lower) in x|higher in y"
        assert re.match(truth, direction), gene


def test_a_model_whose_genes_all_count_the_same_names_none():
    assert "tables/genes.csv" not in page_of(planted.survival(), ["mas_o_menos"]).files


@pytest.mark.parametrize(
    ("weights", "direction"),
    [
        ([-2], (0, None)),
        ([0, 0, 9], (5, None)),
        ([-9, 1, 1], (None, 0)),
        ([5, -5, 0], (0, 3)),
        ([0], None),
    ],
)
def test_a_direction_names_the_classes_at_the_two_ends(weights, direction):
    assert Direction.from_weights(np.array(weights), np.array([0, 3, 5])) == direction


class ListsGenes(BaseEstimator):
    predicts_risk = True

    def fit(self, X, y):
        self.model_ = MetaCox(10).fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(X)

    def describe(self, genes):
        return self.model_.describe(genes) | {"own": 7, "tuned": {"size": 10}}


class WeighsTimes(ListsGenes):
    """As in a model of log times, its weights are higher for a later event."""

    coef_ = property(lambda self: -self.model_.coef_)


@pytest.mark.parametrize("plugin", [ListsGenes(), WeighsTimes()])
def test_a_direction_that_the_model_does_not_give_is_left_out(plugin):
    metrics = {"c_index": "c_index", "own": lambda p: p.details["own"]}
    result = cs.run(planted.survival(), {"mine": plugin}, metrics=metrics, n_jobs=1)
    assert list(Reading(result).table("genes")) == ["Gene", "mine"]
    rows = result.table[["own", "n_genes", "tuned"]].drop_duplicates()
    assert rows.to_numpy().tolist() == [[7, 10, '{"size": 10}']]


class Opposite(LogisticRegression):
    def fit(self, X, y):
        super().fit(X, y)
        self.coef_, self.intercept_ = -self.coef_, -self.intercept_
        return self

    def decision_function(self, X):
        return -super().decision_function(X)


@pytest.mark.parametrize(
    "method",
    [
        make_pipeline(FunctionTransformer(np.negative), LogisticRegression()),
        Method(LogisticRegression(), "mega", preprocess=FunctionTransformer(np.negative)),
        ByPairsOfClasses(Opposite()),
    ],
)
def test_weights_that_a_step_or_a_plugin_turns_round_give_no_direction(method):
    result = cs.run(planted.two_classes(), {"mine": method}, case="ill", n_jobs=1)
    assert result.table["youden"].min() > 0.8
    assert list(planted_genes(Reading(result))[0]) == ["mine"]


def test_a_step_that_moves_its_columns_unannounced_loses_their_names():
    method = make_pipeline(FunctionTransformer(np.fliplr), SelectKBest(k=10), LogisticRegression())
    genes = page_of(planted.two_classes(), [method], case="ill").table("genes")
    assert list(genes) == ["Gene", "pipeline"]
    assert genes["Gene"].str.fullmatch(r"feature \d+").all()


@pytest.mark.parametrize(
    ("target", "genes", "directions"),
    [
        ("crossstudy.methods.RidgeCox", ["a", "b"], {"a": (1, None), "b": (0, None)}),
        ("mine.LogTimes", ["a", "b"], {}),
        ("crossstudy.methods.MasOMenos", [], {}),
    ],
)
def test_an_older_folder_has_only_the_directions_that_are_certain(target, genes, directions):
    method = MethodRecord("", "meta", False, {"estimator": {"_target_": target}})
    details = with_model_directions({"largest_weights": {"a": 2, "b": -1}}, method, Survival())
    choices = Choices.from_description(details)
    assert (choices.leading_genes, choices.gene_directions) == (genes, directions)


def test_genes_are_counted_once_in_a_model_and_folds_that_disagree_give_no_direction():
    models = [
        Choices(["a", "b", "a"], gene_directions={"a": Direction(0), "b": Direction(1)}),
        Choices(["b", "c", "a"], gene_directions={"b": Direction(0)}),
        Choices(),
    ]
    genes = recurring_genes(models, cs.harness.TwoClasses("ill", "well"))
    assert genes.reset_index().to_numpy().tolist() == [
        ["b", 2, 1.5, "", "", True], ["a", 2, 2, "well", "", False], ["c", 1, 2, "", "", False],
    ]  # fmt: skip


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    planted.save(folder / "blood", planted.two_classes(), "case: ill")
    planted.save(
        folder / "tumours", planted.two_classes("cancer", "benign", "DEF", seed=1), "case: cancer"
    )
    reversed_ = planted.swapped(planted.two_classes(names="GH", seed=2), "H")
    planted.save(folder / "muddled", reversed_, "case: ill")
    planted.save(folder / "subtypes", planted.several_classes(seed=3), "classes: [x, y, z]")
    planted.save(folder / "deaths", planted.survival(seed=4), "time: time\nevent: event")
    return cs.run(Suite(folder), ["recommended", "majority", "meta_cox"], n_jobs=1)


def test_each_collection_has_its_own_class_names(suite):
    page = Reading(suite)
    assert set(page.table("genes-1")["Direction"]) == {"higher in ill", "higher in well"}
    assert set(page.table("genes-3")["Direction"]) == {"higher in cancer", "higher in benign"}
    names = suite.predictions().groupby("scenario")[["label", "call"]].agg(set)
    assert list(names.loc["tumours"]) == [{"cancer", "benign"}] * 2
    assert list(names.loc["deaths"]) == [{"event", "censored"}, {"high risk", "low risk"}]


def test_a_loss_to_guessing_and_swapped_labels_reach_the_top_of_a_suite(suite):
    alerts = [item.text for item in Reading(suite).page.select("#top .alert li")]
    assert re.match("muddled: [GH]'s direction is reversed", alerts[0])
    assert alerts[1:] == [
        "Significantly worse than guessing, by mean Youden: recommended in muddled."
    ]


def test_methods_that_cannot_serve_an_outcome_are_among_the_gaps(suite):
    gaps = Reading(suite).table("gaps").query("Kind == 'left out'").set_index("Reason")
    assert gaps["Methods"].to_dict() == {
        "cannot serve two classes": "meta_cox",
        "cannot serve several classes": "meta_cox",
        "cannot serve survival": "majority",
    }
    assert gaps.loc["cannot serve two classes", "Scenarios"] == "blood, muddled and tumours"


def test_a_suite_names_its_winner_and_counts_its_collections_and_wins(suite):
    page = Reading(suite)
    assert "Over 3 collections of two classes, recommended has the highest mean" in page.top
    wins = page.table("overall").set_index("Method")["Wins"]
    assert wins.to_dict() == {"recommended": "2", "majority": "1"}
    notes = [note.text for note in page.page.select("p.note")]
    assert len(notes) == len(set(notes))


def test_several_answers_stand_in_brief_with_the_alerts_after_the_first(suite):
    page = Reading(suite).page
    first, alerts, subtypes, deaths = page.select("#top .answer, #top .alert")
    assert (first.name, alerts.name) == ("p", "ul")
    assert "it beats guessing, and the other methods are ruled out." in subtypes.text
    assert "it is one of 2 methods that may be the best" in deaths.text
    assert page.text.count("adjusted for 2 methods") == 3  # in full, under each ranking


def test_classifiers_keep_their_methods_colours_in_the_figure_of_gains():
    methods = ["ma_lda", "limma_lda", "ma_dlda", "limma_dlda"]
    keys = {"data.n_studies": "3,4", "data.n_genes": 100, "replicates": 1, "n_jobs": 1}
    result = cs.run("de_jong", methods, protocol="fixed_roles", **keys)
    gains, by_factor = (result.plot(name).legends[0] for name in ("gains", "by-n_studies"))
    keys = zip(by_factor.get_texts(), by_factor.get_lines(), strict=True)
    own = {text.get_text(): line.get_color() for text, line in keys}
    assert [line.get_color() for line in gains.get_lines()] == [own["ma_lda †"], own["ma_dlda †"]]
    assert "† Uses the unlabelled test cohort" in Reading(result).top


class Backwards(GaussianNB):
    def fit(self, X, y):
        return super().fit(X, np.roll(y, 1))


@pytest.mark.parametrize(
    ("studies", "loser", "keys"),
    [
        (planted.two_classes(), Backwards(), {"case": "ill"}),
        (planted.two_classes(), "majority", {"case": "ill", "metrics": ["brier"]}),
        (planted.several_classes(), Backwards(), {}),
        (planted.survival(), cs.method("meta_cox", n_genes=1), {}),
    ],
)
def test_the_winner_is_named_with_its_own_mean(studies, loser, keys):
    result = cs.run(studies, {"first": loser, "second": "recommended"}, n_jobs=1, **keys)
    metric = result.summary()["metric"][0]
    mean = result.table.query("method == 'second'")[metric].mean()
    extreme = "lowest" if metric == "brier" else "highest"
    assert re.search(f"second has the {extreme} mean .*, {mean:.3f} [(]", Reading(result).top)


def test_every_study_in_which_the_winner_fails_is_named_and_no_other():
    noise = planted.two_classes(names="WXYZ", effect=0, seed=1)
    top = page_of(planted.two_classes(names="ABCDEF") | noise, ["recommended"], case="ill").top
    shortfalls = " ".join(line for line in top.split("recommended") if "falls short" in line)
    assert set(re.findall(r"\b([A-Z])(?::| \()", shortfalls)) == set("WXYZ")


class TwoTests:
    def splits(self, names, rng):
        return [Split("C", ["A", "B"]), Split("D", ["A", "B"])]


@pytest.mark.parametrize("method", ["meta_ktsp", "single_ktsp"])
def test_a_pairs_score_stands_under_the_study_that_it_is_from(method):
    studies = planted.swapped(planted.two_classes(names="ABCD"), "D")
    page = page_of(studies, [method], case="ill", protocol=TwoTests())

    def score(first, second, study):
        X, y = studies[study]
        is_below = X[first] < X[second]
        return is_below[y == "ill"].mean() - is_below[y == "well"].mean()

    row = page.table("pairs").iloc[0]
    genes = row["Lower in cases"], row["Higher in cases"]
    assert row["A"] == f"{score(*genes, 'A'):.2f}"
    for test in "CD":
        assert row[test] == f"({score(*genes, test):.2f})".replace("-", "−")


def test_the_table_of_optimism_downloads_what_it_shows():
    protocol = LeaveOneStudyOut(cv_folds=3)
    result = cs.run(
        planted.two_classes(effect=0.7), ["single_tsp"], case="ill", protocol=protocol, n_jobs=1
    )
    page = Reading(result)
    shown = page.table("matrix").iloc[0, 1:].str.replace("−", "-").astype(float)
    saved = page.csv("tables/matrix").loc[0, ["within", "across", "optimism"]]
    assert list(shown) == pytest.approx(list(saved), abs=5e-4)
    assert saved["across"] == pytest.approx(result.table["youden"].mean())


def test_folds_that_no_method_can_use_are_said_to_have_no_effect_and_the_remedy_works():
    protocol = LeaveOneStudyOut(cv_folds=3)
    page = page_of(planted.survival(), ["meta_cox"], protocol=protocol)
    assert "protocol.cv_folds had no effect" in page.top
    assert "cv_folds was not used" in page.table("gaps")["Reason"][0]
    page = page_of(
        planted.survival(), [cs.method("meta_cox", strategy="single")], protocol=protocol
    )
    assert "no effect" not in page.top
    assert float(page.table("matrix")["Within"][0]) > 0.7


def test_samples_events_and_right_calls_are_counted():
    ratios = page_of(planted.survival(), ["meta_cox"]).table("hazard-ratios")
    assert ratios.iloc[:, :3].to_numpy().tolist() == [[name, "60", "45"] for name in "ABC"]
    calls = page_of(planted.several_classes(), ["majority"]).table("confusion")
    assert calls.iloc[0].to_dict() == {
        "Method": "majority",
        "x": "45 of 45",
        "y": "0 of 45",
        "z": "0 of 45",
    }


def test_a_warning_of_many_studies_stands_once():
    centred = {name: (X - X.mean(), y) for name, (X, y) in planted.two_classes().items()}
    text = page_of(centred, [Method(GaussianNB())], case="ill").page.text
    assert text.count("log ratios") == text.count("Most methods compare") == 1
    assert "A, B and C look like log ratios" in text


def test_a_signatures_pages_name_its_classes_and_count_its_calls():
    signature = cs.fit(planted.two_classes(), "meta_tsp", case="ill", bootstraps=0)
    page = Reading(signature)
    assert "tells 'ill' (the case) from 'well' (the control)" in page.top
    pair = page.table("pairs").iloc[0]
    assert (pair["Lower in cases"] in DOWN, pair["Higher in cases"] in UP) == (True, True)
    validation = signature.validate(planted.two_classes(names="N", effect=0.8, seed=5))
    counts = pd.crosstab(*(validation.predictions()[key] for key in ("label", "prediction")))
    shown = Reading(validation).table("confusion").set_index("Truly")
    assert shown["Called ill"].astype(int).to_dict() == counts["ill"].to_dict()
    assert f"{counts.loc['ill', 'ill'] / 15:.0%} of 'ill'" in Reading(validation).top
