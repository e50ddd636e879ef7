"""Against R 4.2.2 with metafor 3.8, mvtnorm 1.1, pROC 1.18 and survival 3.5.

The data of the first half come from formulas, so those tests run in any clone.
"""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special

from crossstudy.harness import Predictions, Survival, TwoClasses, survival_labels
from crossstudy.harness.signatures.performance import Performance
from crossstudy.harness.stats import intervals, survival
from crossstudy.harness.stats.intervals import Estimate, Part
from formula_data import follow_up


def pooled(values, variances):
    estimates = [Estimate(y, [Part(1, y, v, 1)]) for y, v in zip(values, variances, strict=True)]
    return intervals.over_studies(estimates, "plain")


def hsu(table):
    """From a (studies, methods) table, with the error of `lm(value ~ method + study)`."""
    residuals = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
    df = (len(table) - 1) * (table.shape[1] - 1)
    covariance = (residuals**2).sum() / df / len(table) * np.eye(table.shape[1])
    return intervals.against_the_best(table.mean(axis=0), covariance, df)


def survival_row(event, time, risk, horizon):
    p = Predictions(survival_labels(event, time), (risk > 0) * 1, risk)
    return Performance(Survival(), {"A": p}, is_locked=True, horizon=horizon)


def logit_limits(value, error):
    reach = 1.959963984540054 * error / (value * (1 - value))
    return [value, *special.expit(special.logit(value) + np.array([-reach, reach]))]


METAFOR = {  # f <- rma(y, v, test="adhoc"): predict(f), then tau2, I2 and the first weight
    (2, 0.05): "0.49663205 -1.354297 2.3475611 -1.354297 2.3475611 0 0 0.43136762",
    (2, 1): "0.53861935 -9.615266 10.692505 -16.848881 17.926119 1.2339838 0.9661338 0.4976757",
    (3, 1): "0.65281139 -1.4666007 2.7722235 -3.4382378 4.7438606 0.6614214 0.9182399 0.3414479",
    (9, 0.05): "0.50142355 0.33144389 0.67140322 0.33144389 0.67140322 0 0 0.11045197",
    (9, 1): "0.3411953 -0.2360615 0.918452 -1.3860302 2.0684207 0.4983554 0.9068332 0.11444467",
}


@pytest.mark.parametrize(("k", "spread"), METAFOR)
def test_pooling_is_metafors(k, spread):
    i = np.arange(1, k + 1)
    found = pooled(0.5 + spread * np.sin(i**2), 0.02 + 0.1 * np.cos(i) ** 2)
    numbers = [*found.mean, *found.further[1:], found.tau2, found.i2, found.weights[0]]
    assert_allclose(numbers, np.array(METAFOR[k, spread].split(), float), 1e-6)


def test_hsus_intervals_have_mvtnorms_critical_value():
    s, j = np.arange(1, 8)[:, None], np.arange(1, 5)
    found, may_be_best = hsu(0.7 + 0.03 * j * (j != 4) + 0.05 * np.sin(s) + 0.03 * np.sin(s**2 * j))
    expected = [
        [-0.072041780774, -0.10064017316, 0],
        [-0.029243946446, -0.057842338836, 0],
        [0.029243946446, 0, 0.057842338836],
        [-0.099064564524, -0.12766295691, 0],
    ]
    assert_allclose(found, expected, 1e-6)
    assert may_be_best.tolist() == [False, False, True, False]


def test_a_validations_auc_its_pooling_and_its_calibration_are_rs():
    i, study = np.arange(1, 181), np.repeat([0, 1, 2], [40, 60, 80])
    scores = np.sin(i * 1.7 + 1) + 0.3 * np.cos(i**2)
    labels = (scores + np.array([0.6, 1, 2])[study] * np.sin(i**2 * 0.9) > 0.3) * 1
    every = Predictions(labels, (scores > 0) * 1, scores, special.expit(3 * scores - 1))
    studies = {name: every.subset(study == at) for at, name in enumerate("ABC")}
    performance = Performance(TwoClasses(), studies, is_locked=True)
    assert_allclose(performance.in_study("auc", "A"), [0.94230769231, 0.83225455843, 0.98174200111])
    rows = performance.pooled().set_index(["metric", "over"]).loc["auc"]
    assert_allclose(
        rows.loc[["studies", "further"], ["estimate", "low", "high", "tau2", "i2"]],
        [
            [0.83009767722, 0.28827058557, 0.98331529829, 0.78118056443, 0.83989605815],
            [0.83009767722, 0.049299398958, 0.99783231757, 0.78118056443, 0.83989605815],
        ],
        1e-6,
    )
    # glm(y ~ offset(lp)), and glm(y ~ lp)
    for name, expected in (
        ("intercept", (0.48746321525, 0.32166749262)),
        ("slope", (0.29849180527, 0.11312209853)),
    ):
        found = performance.in_study(f"calibration_{name}", "C")
        assert_allclose(found, intervals.around(*expected), 1e-6)


def test_unos_c_the_risk_groups_and_the_test_of_proportional_hazards_are_survivals():
    X, event, time = follow_up()
    for risk, uno, p in (
        (np.round(2 * X[:, 0]), (0.7088361501, 0.042689062732), 0.71605832204),
        (X[:, 0] + X[:, 1], (0.63840367187, 0.056039103271), 0.79789188255),
    ):  # concordance(timewt="n/G2", ymax=9), and cox.zph
        performance = survival_row(event, time, risk, 9)
        assert_allclose(performance.interval("uno_c"), logit_limits(*uno), 1e-7)
        assert_allclose(performance.table()["proportional_hazards_p"], p, 1e-6)
    groups = performance.interval("group_hazard_ratio")  # coxph(y ~ I(risk > 0))
    assert_allclose(groups, [2.145414278, 1.09819978, 4.1912250465], 1e-7)
    assert performance.table()["median_follow_up"].item() == 22


def test_the_auc_at_a_time_equals_a_weighted_count_over_all_pairs():
    X, event, time = follow_up()
    risk, total, credit = np.round(2 * X[:, 0]), 0, 0
    for case in np.flatnonzero(event & (time <= 8)):
        uncensored = np.prod([
            1 - np.sum(~event & (time == t)) / np.sum((time > t) | (~event & (time == t)))
            for t in np.unique(time[time < time[case]])
        ])  # fmt: skip
        total += np.sum(time > 8) / uncensored
        credit += np.sum(1 + np.sign(risk[case] - risk[time > 8])) / 2 / uncensored
    assert survival.auc_at(event, time, risk, 8).c_index == pytest.approx(credit / total)
    assert np.isnan(survival.auc_at(event, time, risk, time.max()).c_index)


@pytest.fixture
def reference(shared):
    return lambda name: pd.read_csv(shared / "reference" / f"{name}.csv")


def test_the_reference_tables_are_pooled_as_metafor_pools_them(reference):
    expected = reference("metafor_pooled").query("test == 'adhoc'").set_index("table")
    columns = ["mean", "low", "high", "prediction_low", "prediction_high", "tau2", "i2_percent"]
    for name, rows in reference("metafor_pooled_input").groupby("table"):
        found = pooled(rows["estimate"], rows["se"] ** 2)
        numbers = [*found.mean, *found.further[1:], found.tau2, 100 * found.i2]
        assert_allclose(numbers, expected.loc[name, columns].astype(float), 1e-6, 1e-9)


def test_hsus_reference_tables(reference):
    for name, expected in reference("hsu_mcb").groupby("table"):
        rows = reference("hsu_mcb_input").query(f"table == '{name}'")
        found, may_be_best = hsu(rows.pivot_table("value", "study", "method").to_numpy())
        assert_allclose(found, expected[["minus_best_other", "low", "high"]], atol=1e-8)
        assert may_be_best.tolist() == (expected["may_be_best"] == 1).tolist()


def test_published_survival_scores(reference, shared):
    scores = reference("ovarian_scores").groupby(["collection", "signature", "study"])
    for row in reference("coxph_adjusted").query("model == 'alone'").itertuples():
        own = scores.get_group((row.collection, row.signature, row.study))
        labels = pd.read_csv(
            shared / f"data/clinical/{row.collection}/{row.study}.labels.csv", index_col=0
        )
        event, time = labels.loc[own["sample"], ["event", "time"]].to_numpy(float).T
        performance = survival_row(event == 1, time, own["score"].to_numpy(), 60)
        for name, expected in (
            ("uno_c", logit_limits(row.uno_c_60, row.uno_c_60_se)),
            ("c_index", logit_limits(row.harrell_c, row.harrell_c_se)),
            ("log_hazard_ratio", intervals.around(row.log_hr, row.se)),
        ):
            assert_allclose(performance.interval(name), expected, 1e-6, 1e-8)
        assert_allclose(performance.table()["proportional_hazards_p"], row.zph_p, 1e-5)


def test_held_out_probabilities_of_stool_samples(reference, shared):
    scores = reference("crc_scores").groupby("study")
    for row in reference("logistic_adjusted").query("model == 'alone'").itertuples():
        own = scores.get_group(row.study)
        labels = pd.read_csv(
            shared / f"data/clinical/crc_stool/{row.study}.labels.csv", index_col=0
        )
        y = (labels.loc[own["sample"], "label"] == "CRC").to_numpy() * 1
        p = Predictions(y, y, *own[["score", "held_out_alone"]].to_numpy().T)
        performance = Performance(TwoClasses(), {"A": p}, is_locked=True)
        assert_allclose(performance.interval("auc"), logit_limits(row.auc, row.auc_se), 1e-6)
        for name in ("calibration_intercept", "calibration_slope"):
            expected = intervals.around(getattr(row, name), getattr(row, f"{name}_se"))
            assert_allclose(performance.interval(name), expected, 1e-6, 1e-6)
