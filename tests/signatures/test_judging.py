"""Intervals, verdicts, and a page from which a call can be worked out."""

import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import rankdata

from cohort_files import cohort
from crossstudy.harness import (
    Collection,
    Predictions,
    Study,
    Survival,
    TwoClasses,
    metrics,
    survival_labels,
)
from crossstudy.harness.formats.settings import StudyFiles
from crossstudy.harness.signatures import stability
from crossstudy.harness.signatures.applying import predict
from crossstudy.harness.signatures.fitting import fit_signature
from crossstudy.harness.signatures.performance import Performance
from crossstudy.harness.signatures.verdict import verdict_on
from crossstudy.harness.stats.sampling import interval_of
from crossstudy.reports.page.html import render
from crossstudy.reports.signature.page import signature_page
from fitted_signatures import METHODS, collection, fitted, study

# In R: i <- 1:60; s <- sin(i*1.7+1) + 0.3*cos(i^2); y <- as.integer(s + sin(i^2*0.9) > 0.3)
STEPS = np.arange(1, 61)
SCORES = np.sin(STEPS * 1.7 + 1) + 0.3 * np.cos(STEPS**2)
FORMULA = Predictions((SCORES + np.sin(STEPS**2 * 0.9) > 0.3) * 1, (SCORES > 0) * 1, SCORES)


def auc_interval(p):
    return interval_of(metrics.auc, p)


def predictive_values(p, prevalence=None):
    performance = Performance(TwoClasses(), {"A": p}, True, None, prevalence)
    return {name: performance.interval(name) for name in ("ppv", "npv")}


@pytest.mark.parametrize(
    ("p", "expected"),
    [  # pROC 1.18.0: ci.auc(y, s, direction="<", levels=c(0, 1), method="delong")
        (FORMULA, (0.7890625, 0.677081079124, 0.901043920876)),
        (
            replace(FORMULA, scores=np.round(2 * SCORES)),
            (0.772879464286, 0.658030177361, 0.88772875121),
        ),
        (FORMULA.subset(np.arange(14)), (0.666666666667, 0.342935753812, 0.990397579521)),
    ],
)
def test_auc_intervals_are_those_of_proc_and_count_a_patient_once(p, expected):
    area, low, _ = expected  # Its error is the same, but on the logit scale.
    expected = expit(logit(area) + np.array([0, -1, 1]) * (area - low) / (area * (1 - area)))
    assert auc_interval(p) == pytest.approx(expected, abs=1e-9)
    rows = np.arange(len(p.labels))
    assert auc_interval(replace(p, patients=rows).subset(rows.repeat(3))) == pytest.approx(expected)


def test_separated_classes_still_have_a_doubtful_auc():
    labels = np.arange(12) % 2
    assert auc_interval(Predictions(labels, labels, labels)) == pytest.approx(
        (1, 0.61, 1), abs=0.01
    )


def test_predictive_values_at_a_prevalence_follow_bayes_and_cover():
    here = predictive_values(FORMULA)
    assert here["ppv"].value == FORMULA.labels[FORMULA.calls == 1].mean()
    for name, interval in predictive_values(FORMULA, FORMULA.labels.mean()).items():
        assert interval.value == pytest.approx(here[name].value)
    rng, labels, truth = np.random.default_rng(0), np.arange(60) % 2, 0.08 / (0.08 + 0.09)
    draws = ((rng.random(60) < np.where(labels, 0.8, 0.1)) * 1 for _ in range(300))
    intervals = [predictive_values(Predictions(labels, c, c), 0.1)["ppv"] for c in draws]
    assert 0.92 < np.mean([low <= truth <= high for _, low, high in intervals]) < 0.995


def test_a_lone_studys_intervals_allow_for_folds_that_train_each_other():
    lone = fit_signature("", METHODS["linear"], collection([study(0)]), 0).performance
    rng, labels, folds = np.random.default_rng(0), np.arange(80) % 2, np.arange(80) // 16
    exclusions = {lone.cross_validated: 0, None: 0}
    for _ in range(200):
        X = rng.normal(size=(80, 100))
        scores = (X @ X.T * (folds[:, None] != folds)) @ (labels - 0.5)  # the nearer class mean
        noise = {"A": Predictions(labels, (scores > 0) * 1, scores)}
        for name in exclusions:
            _, low, high = replace(lone, studies=noise, cross_validated=name).interval("youden")
            exclusions[name] += not low <= 0 <= high
    assert exclusions["A"] <= 10 < 16 < exclusions[None]  # 5% of 200, and two errors more


def verdict(shift, effect):
    rng, labels, studies = np.random.default_rng(0), np.arange(60) % 2, {}
    for name, moved in (("near", 0), ("far", shift)):
        scores = rng.normal(effect * (labels - 0.5) + moved)
        studies[name] = Predictions(labels, (scores > 0) * 1, scores)
    return verdict_on(Performance(TwoClasses("ill", "well"), studies))


def test_a_verdict_tells_chance_from_a_cut_off_that_fails():
    assert verdict(0, 2).all_cautions == []
    (caution,) = verdict(5, 2).all_cautions
    assert "the cut-off fails in 1 of 2" in caution
    assert re.search(
        r"far has AUC 0.9\d, yet sensitivity 100% and specificity 0%.*recalib", caution
    )
    (caution,) = verdict(0, 0).all_cautions
    assert "not shown to be better than chance" in caution


def test_a_page_says_first_that_a_signature_is_not_shown_to_beat_chance():
    noise = collection([study(seed, effect=0) for seed in range(3)])
    page = render(
        signature_page(
            fit_signature("", METHODS["pairs"], noise, 0).signature, "s.json", noise.studies
        )
    )
    assert "not shown to be better than chance" in re.search(r"<(p|li)[ >].*?</\1>", page)[0]


def test_a_study_too_small_to_train_on_is_still_tested():
    cases = study(7, effect=-6, name="reversed")
    studies = collection([study(0), study(1), cases.subset(cases.y == 1)])
    table = fit_signature("", METHODS["pairs"], studies, 0).performance.table().set_index("test")
    assert table.loc["reversed", "sensitivity"] == 0
    assert np.isnan(table.loc["reversed", "youden"])


def test_each_fold_chooses_a_panels_genes_anew():
    rng = np.random.default_rng(0)
    noise = Collection(
        [Study(name, rng.normal(size=(40, 400)), np.arange(40) % 2) for name in "ABC"]
    )
    model = fit_signature("", METHODS["panel"], noise, 0).model
    by_size = stability.performance_by_size(model, 0, 1)
    assert np.mean([each.interval("auc").value for each in by_size.values()]) < 0.6
    real = fitted("panel")
    assert stability.performance_by_size(real.model, 0, 1)[10].interval(
        "auc"
    ) == real.performance.interval("auc")
    shares = pd.Series(stability.stability(real.model, 0, 10, 1, lambda step: None).genes)
    assert shares[shares.index < "G06"].mean() > 0.8 > shares[shares.index >= "G06"].mean()


def tables_of(page):
    """Each table under its column names. Pages write a minus sign where Python has a hyphen."""
    tables = {}
    for table in re.findall(r"<table.*?</table>", page, re.DOTALL):
        rows = re.findall(r"<tr.*?</tr>", table, re.DOTALL)
        head, *cells = (
            [re.sub("<.*?>", "", c) for c in re.findall(r"<t[hd](?: [^>]*)?>(.*?)</t[hd]>", row)]
            for row in rows
        )
        tables[tuple(head)] = pd.DataFrame(cells, columns=head)
    return tables


def score_by_hand(page, patient):
    tables = tables_of(page)
    intercept = float(re.search(r"add the intercept, (-?[\d.]*\d)", page)[1])
    if (pairs := tables.get(("First", "Second", "Weight", "Mean score"))) is not None:
        votes = np.sign(patient[pairs["Second"]].to_numpy() - patient[pairs["First"]].to_numpy())
        return votes @ pairs["Weight"].astype(float) / len(pairs) + intercept
    genes, ranks = tables["Gene", "Weight"], tables["Rank", "Rank value"].astype(float)
    values = np.interp(rankdata(patient[genes["Gene"]]), ranks["Rank"], ranks["Rank value"])
    return values @ genes["Weight"].astype(float) + intercept


@pytest.mark.parametrize("kind", METHODS)
def test_a_call_worked_out_from_the_page_alone_is_predicts(kind, tmp_path):
    result = fitted(kind, wanted=("specificity", 0.99), prevalence=0.2)
    page = render(signature_page(result.signature, "s.json", result.model.studies))
    page = html.unescape(page).replace("−", "-")
    patients = cohort(9, effect=1.5)[0].round(1)  # with ties
    patients.to_csv(tmp_path / "new.csv")
    calls, _ = predict(result.signature, StudyFiles("new", (tmp_path / "new.csv",)))
    scores = patients.apply(lambda patient: score_by_hand(page, patient)).to_numpy()
    np.testing.assert_allclose(scores, calls["score"], atol=1e-4)
    above, other = re.search(r"above zero is '(\w+)'. Any other is '(\w+)'", page).groups()
    assert np.where(scores > 0, above, other).tolist() == calls["prediction"].tolist()
    slope, sign, constant = re.search(r"z = ([\d.]+) × score (.) ([\d.]*\d)", page).groups()
    odds = np.exp(float(slope) * scores + float(sign + constant))
    np.testing.assert_allclose(odds / (1 + odds), calls["probability"], atol=1e-4)
    worked = next(table for head, table in tables_of(page).items() if "Product" in head)
    sides = [("Gene", "Value"), ("First", "First value"), ("Second", "Second value")]
    example = pd.concat(worked.set_index(g)[v].astype(float) for g, v in sides if g in worked)
    stated = float(re.search(r"The score is (-?[\d.]*\d)", page)[1])
    assert score_by_hand(page, example) == pytest.approx(stated, abs=1e-4)


def test_a_hazard_ratio_has_one_interval_and_only_scored_studies_are_counted():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=30)
    times = rng.exponential(np.exp(-scores))
    events = {"B": np.ones(30), "C": times == times.max(), "D": np.zeros(30)}
    studies = {
        name: Predictions(survival_labels(event, times), (scores > 0) * 1, scores)
        for name, event in events.items()
    }
    performance = Performance(Survival(), studies, is_locked=True)
    logs, ratios = (
        performance.in_study(name, "B") for name in ("log_hazard_ratio", "hazard_ratio")
    )
    np.testing.assert_allclose(np.exp(logs), ratios)
    summary = verdict_on(performance).summary
    assert summary.startswith("In 1 study") and "D has no C index: it has no event" in summary
