"""Published and random signatures, and studies that are only tested or left out."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import roc_auc_score

import crossstudy as cs
from clinical_cohorts import GENES, KINDS, clinical_studies, clinical_study, save_studies
from crossstudy.harness import Predictions, Survival, TwoClasses, metrics
from crossstudy.harness.core.outcome import outcome_of
from crossstudy.harness.formats.weights import read_weights
from crossstudy.harness.running.random_signatures import random_sets
from crossstudy.harness.stats.effects import outcome_columns

WEIGHTS = {"G00": 1.0, "G05": 0.5, "G29": -0.25}
CLEAN = "gene,weight\nG00,1\nG05,0.5\nG29,-0.25\n"


def run(data, methods=("recommended",), **keys):
    return cs.run(data, list(methods), n_jobs=1, **keys)


def values(study, genes):
    return study.with_genes(list(genes)).X


def of(result, method):
    return result.table.query(f"method == '{method}'").set_index("test")


def test_a_signature_uses_the_genes_of_the_test_study_and_not_only_the_common_ones():
    studies = clinical_studies("ABC")
    studies[0] = studies[0].with_genes(GENES[1:20])
    result = run(studies, published={"old": WEIGHTS})
    for study in studies:
        own = {gene: weight for gene, weight in WEIGHTS.items() if gene in study.genes}
        scores = stats.zscore(values(study, own)) @ list(own.values())
        row = of(result, "old").loc[study.name]
        assert (row["auc"], row["n_genes"]) == (
            pytest.approx(roc_auc_score(study.y, scores)),
            len(own),
        )
    assert of(result, "old")["uses_test_cohort"].all()
    assert of(result, "old")["youden"].min() > 0.15
    assert "on as few as 1 of its 3 genes" in repr(result)


def test_a_ratio_of_genes_takes_log_values_and_has_a_cutoff_only_from_training():
    studies = clinical_studies("ABC")
    studies[1:] = [study.with_genes(GENES[:20]) for study in studies[1:]]
    result = run(studies, published={"ratio": {"G00": 1, "G29": -1}})
    rows, (first, *_) = of(result, "ratio"), studies
    assert rows.loc["A", "auc"] == pytest.approx(
        roc_auc_score(first.y, first.X[:, 0] - first.X[:, 29])
    )
    assert rows["youden"].isna().tolist() == [True, False, False]
    assert not rows["uses_test_cohort"].any()
    calls = result.predictions().query("method == 'ratio'").groupby("test")["call"].count()
    assert calls.tolist() == [0, 80, 80]
    assert "ranking" in result.figures


def test_training_studies_stay_out_of_a_signatures_means(tmp_path):
    folder = save_studies(tmp_path / "cohorts", clinical_studies())
    (tmp_path / "stated.csv").write_text(f"# trained_on: a, GSE1\n# trained_on: Z\n{CLEAN}")
    own = cs.fit(folder, "panel", case="tumor", without=["C", "D"], bootstraps=0)
    own.save(tmp_path / "own.json")
    entries = [{"file": tmp_path / "stated.csv", "trained_on": "B"}, tmp_path / "own.json"]
    result = run(folder, case="tumor", published=entries)
    assert list(of(result, "stated").index) == list(of(result, "own").index) == ["C", "D"]
    validated = own.validate(folder, without=["A", "B"])
    assert_allclose(of(result, "own")[["auc", "youden"]], validated.table[["auc", "youden"]])
    intervals = [
        table.query("metric == 'auc'")[["estimate", "low", "high"]]
        for table in (result.pooled().query("method == 'own'"), validated.pooled)
    ]
    assert_allclose(*intervals)
    lead = result.published().set_index("method").loc["own"]
    assert lead["best_estimate"] == pytest.approx(
        of(result, "recommended").loc[["C", "D"], "auc"].mean()
    )
    assert lead["lead"] == pytest.approx(lead["best_estimate"] - lead["estimate"])


def test_the_sentence_says_which_way_the_lead_goes():
    rivals = {"noise": {"G20": 1}, "truth": dict.fromkeys(GENES[:10], 1), "absent": {"TP53": 1}}
    strong, weak = (
        repr(run(clinical_studies(), [m], published=rivals)) for m in ("recommended", "majority")
    )
    assert "ahead of noise (lead 0." in strong
    assert "not significantly different from truth" in strong
    assert "carries over depends on which of these studies trained it" in weak
    assert "no study here is named in trained_on for truth and noise" in weak
    assert "behind truth (lead −0." in weak
    assert "absent, as no study can test it" in " ".join(weak.split())


def test_old_symbols_go_through_the_gene_table(tmp_path):
    save_studies(tmp_path, clinical_studies("AB"))
    rows = [f"9606\t{n + 1}\t{gene}\t-\tOLD{n}\t-" for n, gene in enumerate(GENES)]
    header = "#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdbXrefs"
    (tmp_path / "Homo_sapiens.gene_info").write_text("\n".join([header, *rows]))
    rivals = {"old": {"OLD0": 1, "g05": 0.5, "OLD29": -0.25}, "new": WEIGHTS}
    result = run(tmp_path, case="tumor", published=rivals)
    assert of(result, "old")["auc"].tolist() == of(result, "new")["auc"].tolist()


def test_several_classes_need_a_weight_for_each():
    studies = clinical_studies(kind="several_classes")
    weights = pd.DataFrame({"2": [1, 1], "0": [-1, -1], "1": [0, 0]}, ["G00", "G05"])
    assert of(run(studies, published={"old": weights}), "old")["balanced_accuracy"].mean() > 0.45
    with pytest.raises(cs.UserError, match="old: With several classes"):
        run(studies, published={"old": WEIGHTS})


@pytest.mark.parametrize(
    "text",
    [
        "Table S2. The signature\n\nGene symbol;Coefficient\nG00;1\nG05;0,5\n\nG29;-0,25\n",
        "G00\t1\nG05\t0.5\nG29\t−0.25\n",
        '"","gene","weight"\n"1","G00",1\n"2","G05",0.5\n"3","G29",-0.25\n',
        '"gene" "weight"\n"1" "G00" 1\n"2" "G05" 0.5\n"3" "G29" -0.25\n',
        "probe,weight,p,GENE\na,1,0.1,G00\nb,0.5,0.2,G05\nc,-0.25,0.3,G29\nd,0,1,G07\n",
        "gene,coef\n(Intercept),3\nG00,1\nG05,0.5\nG29,-0.25\nTotal,4.25\n",
        "id,gene,direction,weight\n1,G00,up,1\n2,G05,up,0.5\n3,G29,down,-0.25\n",
        "weight,gene\n1,G00\n0.5,G05\n-0.25,G29\n",
    ],
)
def test_weights_as_people_save_them(tmp_path, text):
    (tmp_path / "w.csv").write_text(text)
    assert read_weights(tmp_path / "w.csv")[0].iloc[:, 0].to_dict() == WEIGHTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene\nG00\nG05\n", "needs two columns"),
        ("gene,HR\nG00,1.2\nG05,0.8\n", "call the column of weights `weight`"),
        (f"{CLEAN}G01,-\n", "weight (for )?'(-|G01)'"),
        ("gene,weight,direction\nG00,1,up\nG05,0.2,down\n", "positive where 'direction' says down"),
        (f"{CLEAN}G00,2\n", "lists 'G00' more than once"),
        ("gene,weight\nG01,\nG00,1\nG05,2\n", "no weight for 'G01'"),
        (f"{CLEAN}G01,high\n", "'high' is not a number"),
    ],
)
def test_weights_that_could_mislead_are_refused(tmp_path, text, message):
    (tmp_path / "w.csv").write_text(text)
    with pytest.raises(cs.UserError, match=message):
        read_weights(tmp_path / "w.csv")


@pytest.mark.parametrize("kind", KINDS)
def test_random_sets_are_drawn_evenly_signed_by_training_and_scored_in_the_test(kind):
    train, test = clinical_studies("AB", kind=kind, genes=GENES[8:14])
    outcome = outcome_of([train.y])
    outcomes = outcome_columns(train.y, len(outcome.call_names))
    signs = np.sign((outcomes - outcomes.mean(axis=0)).T @ train.X)
    metric, expected = metrics.BUILT_IN[outcome.order_metric], []
    for genes in map(list, itertools.combinations(range(6), 2)):
        scores = stats.zscore(test.X)[:, genes] @ signs[:, genes].T
        expected.append(metric(Predictions(test.y, test.y, scores.squeeze())))
    found = random_sets([train], test, outcome, 2, 3000, seed=1).values
    distances = np.abs(np.subtract.outer(found, expected))
    assert distances.min(axis=1).max() < 1e-9
    assert np.mean(found) == pytest.approx(np.mean(expected), abs=0.004)
    assert len(set(distances.argmin(axis=1))) == len(set(np.round(expected, 9)))


@pytest.mark.parametrize("outcome", [TwoClasses(), Survival()], ids=str)
def test_a_random_set_is_the_same_in_every_fold(outcome):
    first, second, third = clinical_studies("ABC", kind=outcome.kind, size=300)
    one, other = (random_sets([first], s, outcome, 3, 200, 0).values for s in (second, third))
    assert np.corrcoef(one, other)[0, 1] > 0.8


def test_the_share_of_random_sets_that_do_as_well():
    rivals = {"noise": {"G20": 1, "G21": 1}, "good": {"G00": 1, "G05": 1}}
    methods = ["recommended", cs.method("panel", n_genes=6)]
    result = run(clinical_studies(), methods, published=rivals, random_signatures=200)
    rows = result.random().set_index("method")
    assert rows["n_genes"].to_dict() == {"recommended": 30, "panel": 6, "noise": 2, "good": 2}
    assert rows.loc["noise", "share_as_good"] > 0.5 > 0.1 > rows.loc["good", "share_as_good"]
    assert rows["n_sets"].to_dict() == {"recommended": 1, "panel": 200, "noise": 200, "good": 200}
    assert_allclose(rows["observed"], result.table.groupby("method")["auc"].mean()[rows.index])
    assert result.plot("random").axes


def test_a_panel_is_tested_by_models_of_its_own_genes_and_cuts_no_others(tmp_path):
    studies = clinical_studies("ABC")
    panel = clinical_study("P", np.random.default_rng(9), genes=GENES[:12])
    folder = save_studies(tmp_path, [*studies, panel])
    assert "'data.test_only=[P]'" in repr(cs.read(folder, case="tumor"))
    result = run(folder, case="tumor", test_only="P")
    without, cut = (run(folder, case="tumor", **keys) for keys in ({"without": ["P"]}, {}))
    columns = ["train", "auc", "youden"]
    expected = pd.concat([of(without, "recommended"), of(cut, "recommended").loc[["P"]]])
    assert of(result, "recommended")[columns].equals(expected[columns])
    assert of(run([*studies, panel], test_only=["P"]), "recommended")[columns].equals(
        expected[columns]
    )
    with pytest.raises(cs.UserError, match=r"Unknown study in data\.test_only: 'Q'"):
        cs.read(folder, case="tumor", test_only="Q")
    with pytest.raises(cs.UserError, match="no study to train on"):
        cs.read(folder, case="tumor", test_only=["A", "B"], without=["C", "P"])


@pytest.mark.parametrize("kind", KINDS)
def test_a_test_only_study_changes_no_model_among_methods_that_share_their_work(kind):
    def scores(studies, **keys):
        methods = ["panel", *["meta_ktsp", "mega_tsp", "smooth_ktsp"] * (kind != "survival")]
        table = cs.run(studies, methods, n_jobs=1, **keys).predictions()
        return table.set_index(["test", "method", "sample"])["score"].sort_index()

    *training, first, second = clinical_studies("ABCPQ", kind=kind, size=40)
    panels = [first.with_genes(GENES[3:]), second.with_genes(GENES[::2])]
    together = scores([*training, *panels], test_only=["P", "Q"])
    assert together[["A", "B", "C"]].equals(scores(training))
    for panel in panels:
        assert together[panel.name].equals(scores([*training, panel])[panel.name])


def test_roles_outlast_further_keys():
    cohorts = cs.read(clinical_studies(), test_only="D", covariates="age")
    for keys in ({"subgroups": "sex"}, {"genes": GENES[:12]}):
        table = run(cohorts, **keys).table
        assert not table["train"].str.contains("D").any()
        assert {"clinical", "D"} <= {*table["method"], *table["test"]}


def test_two_test_only_studies_do_not_share_a_patient():
    *training, last = clinical_studies("ABC")
    copy = cs.harness.Study("E", last.X, last.y, genes=GENES).with_genes(GENES[:25])
    cohorts = cs.read([*training, last, copy], test_only=["C", "E"])
    assert cohorts.names == ["A", "B", "C"]
    assert "Left out all of E, as already in C" in repr(cohorts)


def test_a_test_only_study_loses_the_patients_that_training_has(tmp_path):
    small, large = clinical_studies("A", size=30)[0], clinical_studies("B", 1, size=90)[0]
    X, y = np.vstack([small.X[:4], large.X[4:]]), np.append(small.y[:4], large.y[4:])
    save_studies(tmp_path, [small, large.with_values(X, GENES).with_labels(y)])
    cohorts = cs.read(tmp_path, case="tumor", test_only="B")
    assert [len(study) for study in cohorts] == [30, 86]
    assert run(cohorts).table[["train", "test", "n_test"]].values.tolist() == [["A", "B", 86]]
