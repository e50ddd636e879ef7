"""Against R 4.2.2's glm, survival 3.5 and metafor 3.8. The first tests run in any clone."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special

import crossstudy as cs
from crossstudy.harness import Predictions, StudyFolder, survival_labels
from crossstudy.harness.stats.adjusted import adjusted_table, adjustment, log_adjusted_ratio
from crossstudy.harness.stats.evidence import studies_of
from formula_data import follow_up

OVARIAN = ["age_at_initial_pathologic_diagnosis", "tumorstage", "grade", "debulking"]
# The score's coefficient, standard error and p, from outcome ~ score + age + stage.
COX = [0.8380588147596, 0.2292196174527, 0.0002560424174]
LOGISTIC = [0.49674305632, 0.29827616141, 0.09583703207]
WITH_A_PURE_CATEGORY = [0.60150308548, 0.33928738521, 0.07625481405]


def ratio(y, scores, covariates, patients=None):
    p = Predictions(y, np.zeros(len(y), int), scores, patients=patients, covariates=covariates)
    rows = studies_of(log_adjusted_ratio, {"A": {"m": [p]}}).rows("m")
    return adjusted_table(rows, {"A": adjustment(covariates)})[["estimate", "se", "p"]].to_numpy()


@pytest.fixture
def made():
    """age <- ifelse(i %% 13 == 0, NA, x[, 2]); stage <- c("a", "b", "c")[i %% 3 + 1]"""
    (X, event, time), i = follow_up(), np.arange(1, 61)
    stage = np.array(list("abc"), object)[i % 3]
    covariates = pd.DataFrame({"age": np.where(i % 13, X[:, 1], np.nan), "stage": stage})
    is_case = X[:, 0] + 1.5 * np.sin(i**2 * 0.9) > 0
    return X[:, 0], covariates, is_case * 1, survival_labels(event, time)


def test_cox_and_logistic_ratios_equal_those_of_r(made):
    score, covariates, y, survival = made
    assert_allclose(ratio(survival, score, covariates), [COX], 1e-6)
    assert_allclose(ratio(y, score, covariates), [LOGISTIC], 1e-6)


def test_a_category_of_one_class_leaves_the_ratio_finite_as_in_r(made):
    score, covariates, y, _ = made
    covariates.loc[(y == 1) & (np.arange(1, 61) < 20), "stage"] = "d"
    assert_allclose(ratio(y, score, covariates), [WITH_A_PURE_CATEGORY], 1e-6)


def test_units_repeated_columns_and_repeated_samples_change_nothing(made):
    score, covariates, y, _ = made
    expected = ratio(y, score, covariates)
    more = covariates.assign(days=365 * covariates["age"] + 2e4, site="one")
    assert_allclose(ratio(y, 1e-6 * score + 3, more), expected, 1e-6)
    assert not len(ratio(y, 2 * covariates["age"].fillna(0).to_numpy(), covariates))
    rows = np.repeat(np.arange(60), 4)
    repeated = ratio(y[rows], score[rows], covariates.iloc[rows], patients=rows)
    assert_allclose(repeated[0, :2], expected[0, :2], 0.01)


def test_separated_classes_get_firths_estimate(made):
    score, covariates, *_ = made
    y, covariates = (score > 0.1) * 1, covariates[["age"]].fillna(0)
    X = np.column_stack([np.ones(60), covariates["age"], score / score.std(ddof=1)])

    def loss(weights):
        p = special.expit(X @ weights)
        penalty = np.linalg.slogdet((X.T * p * (1 - p)) @ X)[1] / 2
        return -special.log_expit((2 * y - 1) * (X @ weights)).sum() - penalty

    expected = optimize.minimize(loss, np.zeros(3), method="Nelder-Mead", tol=1e-9).x[-1]
    assert ratio(y, score, covariates)[0, 0] == pytest.approx(expected, 1e-4)


def test_several_classes_have_the_mean_of_each_against_the_rest(made):
    score, covariates, y, _ = made
    labels, scores = y + (np.arange(60) % 4 == 0), np.column_stack([-score, score**2, score])
    each = [ratio((labels == c) * 1, scores[:, c], covariates)[0, 0] for c in range(3)]
    assert ratio(labels, scores, covariates)[0, 0] == pytest.approx(np.mean(each))


@pytest.mark.parametrize("collection", ["ovarian_os", "ovarian_panel_os"])
def test_published_ovarian_signatures_as_r_judges_them(shared, collection):
    files = list((shared / "data/signatures").glob("*_ovarian.csv"))
    folder = shared / "data/clinical" / collection
    result = cs.run(folder, ["mas_o_menos"], covariates=OVARIAN, published=files, n_jobs=1)
    reference = pd.read_csv(shared / "reference/coxph_adjusted.csv").query(
        f"collection == '{collection}'"
    )
    reference["method"] = reference["signature"] + "_ovarian"
    keys = {"left_on": ["method", "study"], "right_on": ["method", "test"], "how": "left"}
    alone = reference.query("model == 'alone'").merge(result.table, **keys)
    assert_allclose(alone[["c_index", "n_genes"]], alone[["harrell_c", "genes_used"]], 1e-8)
    both = reference.query("model == 'adjusted'").merge(result.adjusted(), **keys)
    assert len(both) == 9
    assert_allclose(both[["estimate", "se_y", "n_y"]], both[["log_hr", "se_x", "n_x"]], 1e-6)


def test_the_stool_score_as_r_judges_it(shared):
    studies = StudyFolder(shared / "data/clinical/crc_stool", covariates=["age", "gender", "BMI"])()
    scores = pd.read_csv(shared / "reference/crc_scores.csv").set_index("sample")["score"]
    reference = pd.read_csv(shared / "reference/logistic_adjusted.csv").query("model == 'adjusted'")
    assert len(reference) == 3
    for row in reference.itertuples():
        study = studies[row.study]
        own, covariates = scores[list(study.samples)], study.clinical_table(studies.covariates)
        assert_allclose(
            ratio(study.y, own.to_numpy(), covariates)[0, :2], [row.log_or, row.se], 1e-5
        )


def test_sweeneys_score_has_its_known_aucs(shared):
    name, folder = "sweeney2016_tb.csv", shared / "data/signatures"
    known = json.loads((folder / "source.json").read_text())[name]["checked"]
    result = cs.run(shared / "data/tb_active_latent", ["majority"], published=folder / name)
    found = result.table.query("method == 'sweeney2016_tb'").set_index("test")["auc"]
    expected = {key.partition("/")[2]: each["auc"] for key, each in known.items()}
    assert found[list(expected)].round(3).to_dict() == expected
