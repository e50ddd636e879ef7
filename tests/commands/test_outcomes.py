"""Several classes and survival, through the same commands as two classes."""

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import crossstudy as cs
from cohort_files import save_cohorts
from crossstudy.harness import Method, UserError, benchmark, survival_labels
from crossstudy.methods import MetaKTSP
from crossstudy.simulators import Heterogeneous
from terminal_user import WITH_FIGURES, User, mlflow_runs

SMALL = {"n_studies": 3, "n_genes": 60, "n_samples": 45, "n_specific": 0, "effect": 1.5}
SUBTYPES, SURVIVAL = (
    Heterogeneous(**SMALL, **outcome)(np.random.default_rng(0))
    for outcome in ({"n_classes": 3}, {"outcome": "survival"})
)


def save(folder, collection, columns, manifest):
    folder.mkdir(parents=True)
    for study in collection.studies:
        samples = pd.Index(study.samples, name="sample")
        pd.DataFrame(study.X, samples, study.genes).T.to_csv(folder / f"{study.name}.csv")
        pd.DataFrame(columns(study.y), samples).to_csv(folder / f"{study.name}.labels.csv")
    (folder / "studies.yaml").write_text(manifest)


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    """One run of the default methods over collections of all three outcomes."""
    user = User(tmp_path_factory.mktemp("outcomes"), WITH_FIGURES)
    names = np.array(["basal", "<b>", "Genes"])
    save(
        user.folder / "all/subtypes",
        SUBTYPES,
        lambda y: {"label": names[y]},
        "classes: [basal, <b>, Genes]",
    )
    save(user.folder / "all/more/os", SURVIVAL, lambda y: y, "time: time\nevent: event")
    for name, size in (("first", 12), ("second", 14)):
        save_cohorts(user.folder / "all" / name, "AB", size=size)
        user.write(f"all/{name}/studies.yaml", "case: tumor")
    user.printed = user(
        "run data=suite data.path=all method=[recommended,meta_ktsp,mas_o_menos] n_jobs=1"
    )
    return user


def test_each_collection_gets_the_methods_and_metrics_that_suit_it(suite):
    results = suite.results("outputs/all").set_index("scenario")
    assert set(results.loc["os", "method"]) == {"recommended", "mas_o_menos"}
    assert set(results.loc["subtypes", "method"]) == {"recommended", "meta_ktsp"}
    assert "meta_ktsp: cannot serve survival" in suite.printed.err
    assert results.loc["subtypes", "balanced_accuracy"].mean() > 0.6
    survival = results.loc["os"]
    assert survival["c_index"].mean() > 0.6
    assert (survival["hazard_ratio_low"] < survival["hazard_ratio"]).all()
    assert survival["youden"].isna().all()
    assert mlflow_runs(suite.folder)["recommended · os"].data.metrics["c_index"] == pytest.approx(
        survival.query("method == 'recommended'")["c_index"].mean()
    )


def test_the_report_has_confusion_matrices_curves_and_an_overall_ranking(suite):
    folder = suite.folder / "outputs/all"
    page = BeautifulSoup((folder / "report.html").read_text(), "html.parser")
    assert not page.find_all("b", string="")
    assert all(text in page.text for text in ("Kaplan–Meier", "<b>", "Over 2 collections"))
    counts = pd.read_csv(folder / "figures/several_classes-confusion.csv")
    assert counts.groupby(["method", "test"])["samples"].sum()["meta_ktsp"].tolist() == [
        len(study) for study in SUBTYPES.studies
    ]
    assert "collections" in set(pd.read_csv(folder / "tables/differences.csv")["over"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("data.path=all/more/os method=[recommended,mega_svm]", "'mega_svm' cannot serve survival"),
        ("data.path=all/first method=rank_cox", "'rank_cox' cannot serve two classes"),
        ("data.path=all/subtypes evaluator=sensitivity", "not a metric for several classes"),
        ("data.path=all/more/os method.recommended.estimator.penalty=2", "recommended.survival."),
    ],
)
def test_what_cannot_serve_an_outcome_says_so_before_any_work(suite, words, message):
    assert message in suite(f"run data=files {words} out=refused", status=2).err
    assert not (suite.folder / "refused").exists()


def test_the_default_methods_are_those_of_the_outcome(suite):
    config = suite("run data=heterogeneous data.outcome=survival --cfg job").out
    assert "mas_o_menos" in config and "c_index" in config and "meta_ktsp" not in config


def test_a_class_that_only_the_test_study_has_is_counted_as_missed():
    first, *others = SUBTYPES.studies
    frames = {
        s.name: (s.X, np.array(list("abc"))[s.y])
        for s in (first, *(s.subset(s.y < 2) for s in others))
    }
    results = benchmark(frames, {"pairs": MetaKTSP()}).set_index("test")
    assert 0.5 < results.loc[first.name, "balanced_accuracy"] <= 2 / 3
    assert results.drop(first.name)["auc"].min() > 0.7  # these lack a class that training has


class Hazards:
    """A plugin in the manner of scikit-survival's."""

    def fit(self, X, y):
        event, time = (y[field] for field in y.dtype.names)
        assert (event.dtype, time.dtype) == (bool, float)
        self.weights_ = -(X[event] - X[event].mean(axis=0)).T @ np.log(time[event])

    def predict(self, X):
        return X @ self.weights_


def test_a_plugin_gets_events_and_times_and_its_risk_groups_come_from_training():
    def high_risk(predictions):
        return predictions.calls.mean()

    low = {s.name: (s.X, survival_labels(s.y["event"], s.y["time"])) for s in SURVIVAL.studies}
    shares = benchmark(low, {"m": Method(Hazards(), preprocess=None)}, metrics={"high": high_risk})
    for test, share in zip(SURVIVAL.studies, shares["high"], strict=True):
        X, y = (
            np.concatenate([getattr(s, a) for s in SURVIVAL.studies if s is not test]) for a in "Xy"
        )
        (model := Hazards()).fit(X, y)
        assert share == np.mean(model.predict(test.X) > np.median(model.predict(X)))
    with pytest.raises(UserError, match="cannot serve survival"):
        benchmark(low, {"pairs": MetaKTSP()})


def test_a_panels_size_has_one_key_for_every_outcome(suite):
    words = "fit data.path=all/more/os method=panel bootstraps=0 method.panel.estimator.n_genes=6"
    assert "by the order of 6 genes" in " ".join(suite(words).out.split())
    refused = suite(f"{words} +method.panel.estimator.penalty=2 model=other.json", status=2)
    assert "method.panel.survival.estimator.penalty=2" in refused.err


def test_pairs_of_two_classes_among_three_are_not_scored_as_cases_and_controls():
    studies = [study.subset(study.y != lacking) for lacking, study in enumerate(SUBTYPES.studies)]
    result = cs.run(studies, ["single_ktsp"])
    assert result.table["n_genes"].min() >= 2
    with pytest.raises(UserError, match="pair-scores"):
        result.plot("pair-scores")
