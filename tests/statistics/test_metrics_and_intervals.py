from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference
from statsmodels.stats.proportion import confint_proportions_2indep

from crossstudy.harness import Predictions, TwoClasses, metrics, survival_labels
from crossstudy.harness.results.evidence import compare_in_studies
from crossstudy.harness.stats import intervals, survival
from crossstudy.harness.stats.differences import OtherStudies, TheseStudies, Units, differences
from crossstudy.harness.stats.multiplicity import simultaneous
from crossstudy.harness.stats.sampling import sampling_covariance


@given(st.lists(st.tuples(st.booleans(), st.integers(-3, 3)), max_size=30))
def test_metrics_equal_scikit_learns(samples):
    labels, scores = np.array([(0, 0), (1, 0), *samples]).T
    calls = (scores > 0) * 1
    predictions = Predictions(labels, calls, scores)
    found = {name: metrics.BUILT_IN[name](predictions) for name in TwoClasses.default_metrics}
    assert found == pytest.approx(
        {
            "youden": reference.balanced_accuracy_score(labels, calls, adjusted=True),
            "accuracy": reference.accuracy_score(labels, calls),
            "sensitivity": reference.recall_score(labels, calls),
            "specificity": reference.recall_score(labels, calls, pos_label=0),
            "auc": reference.roc_auc_score(labels, scores),
        }
    )


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@given(st.integers(0, 2**32), st.sampled_from([(0, 1, 2, 3), (0, 2, 3), (1, 3)]))
def test_metrics_of_several_classes_are_over_those_present(seed, present):
    rng = np.random.default_rng(seed)
    labels, scores = (
        np.r_[present, rng.choice(present, 20)],
        rng.integers(0, 4, (20 + len(present), 4)),
    )
    p = Predictions(labels, scores.argmax(axis=1), scores)
    assert [metrics.balanced_accuracy(p), metrics.youden(p), metrics.auc(p)] == pytest.approx(
        [
            reference.balanced_accuracy_score(labels, p.calls),
            reference.balanced_accuracy_score(labels, p.calls, adjusted=True),
            np.mean([reference.roc_auc_score(labels == c, scores[:, c]) for c in present]),
        ]
    )


def test_the_models_genes_and_the_significant_ones_are_counted_apart():
    details = {"genes": ["a", "b", "c"], "significant": ["z"]}
    p = Predictions(*np.ones((3, 1)), details=details, true_genes=["a", "z"])
    assert (metrics.true_genes(p), metrics.false_genes(p)) == (1, 2)
    assert (metrics.true_significant(p), metrics.false_significant(p)) == (1, 0)


def test_youdens_interval_is_newcombes():
    labels, calls = np.repeat([1, 0], [20, 12]), np.repeat([1, 0, 1, 0], [17, 3, 2, 10])
    _, *bounds = intervals.two_class_intervals(Predictions(labels, calls, calls))["youden"]
    assert bounds == pytest.approx(confint_proportions_2indep(17, 20, 2, 12, method="newcomb"))


def two_methods(rng, per_class, shifts=(1.6, 0.8)):
    labels = np.repeat([0, 1], per_class)
    noise = 0.8 * rng.normal(size=len(labels)) + 0.6 * rng.normal(size=(2, len(labels)))
    return [Predictions(labels, (s > 0) * 1, s) for s in noise + np.outer(shifts, labels - 0.5)]


def paired_error(metric, both):
    contrast = np.array([1, -1, 0])
    return np.sqrt(contrast @ sampling_covariance(metric, [[p] for p in both]) @ contrast)


@pytest.mark.parametrize(("per_class", "excess"), [(6, 1.6), (80, 1.1)])
@pytest.mark.parametrize("name", ["youden", "accuracy", "auc"])
@pytest.mark.slow
def test_paired_intervals_in_one_study_cover_and_are_not_much_too_wide(name, per_class, excess):
    rng, metric = np.random.default_rng(0), metrics.BUILT_IN[name]
    rate = stats.norm.cdf(np.array([1.6, 0.8]) / (np.sqrt(2) if name == "auc" else 2))
    truth = (rate[0] - rate[1]) * (2 if name == "youden" else 1)
    draws = [two_methods(rng, per_class) for _ in range(1000)]
    misses = np.array([metric(a) - metric(b) - truth for a, b in draws])
    errors = np.array([paired_error(metric, both) for both in draws])
    assert np.mean(np.abs(misses) < 1.96 * errors) > 0.935
    assert errors.mean() < excess * misses.std()


def several_classes(rng):
    labels = np.repeat([0, 1, 2], [150, 250, 100])
    scores = rng.normal(size=(2, 500, 3)) + np.eye(3)[labels]
    return [Predictions(labels, s.argmax(axis=1), s) for s in scores]


def times_to_event(rng):
    risk = rng.normal(size=400)
    labels = survival_labels(rng.random(400) < 0.7, rng.exponential(np.exp(-risk)))
    return [Predictions(labels, (s > 0) * 1, s) for s in risk + rng.normal(size=(2, 400))]


@pytest.mark.parametrize(
    ("name", "draw"),
    [
        ("youden", lambda rng: two_methods(rng, 200)),
        ("youden", several_classes),
        ("balanced_accuracy", several_classes),
        ("auc", several_classes),
        ("c_index", times_to_event),
    ],
)
@pytest.mark.slow
def test_errors_by_formula_agree_with_the_bootstrap(name, draw):
    metric, both = metrics.BUILT_IN[name], draw(np.random.default_rng(0))
    by_bootstrap = paired_error(replace(metric, credits=None), both)
    assert paired_error(metric, both) == pytest.approx(by_bootstrap, rel=0.12)


@pytest.mark.parametrize("name", ["youden", "auc"])
def test_a_patient_counts_once_in_an_interval(name):
    metric, both = metrics.BUILT_IN[name], two_methods(np.random.default_rng(0), 15)
    rows = np.repeat(np.arange(30), 3)
    tripled = [replace(p.subset(rows), patients=rows) for p in both]
    assert paired_error(metric, tripled) == pytest.approx(paired_error(metric, both))
    once, thrice = (intervals.two_class_intervals(p[0])["youden"] for p in (both, tripled))
    assert thrice == pytest.approx(once)


def test_the_hazard_ratios_columns_are_its_interval():
    p = times_to_event(np.random.default_rng(0))[0]
    fit = survival.hazard_ratio(p.labels["event"], p.labels["time"], p.scores)
    expected = np.exp(metrics.log_hazard_ratio(p) + fit.se * stats.norm.ppf([0.5, 0.025, 0.975]))
    assert list(metrics.hazard_ratio_columns(p).values()) == pytest.approx(expected)


def test_one_comparison_over_replicates_gets_students_interval():
    values = pd.DataFrame(
        np.random.default_rng(0).normal([0.1, 0], 0.1, (12, 2)), columns=["a", "b"]
    )
    ((_, _, *bounds, p, n),) = differences(Units(values), ["a"], "b", metrics.youden)
    test = stats.ttest_rel(values["a"], values["b"])
    assert [*bounds, p, n] == pytest.approx([*test.confidence_interval(), test.pvalue, 12])


@pytest.mark.parametrize(("correlation", "critical"), [(0, 2.569), (0.5, 2.511), (1, 1.96)])
def test_five_comparisons_cost_what_their_correlation_demands(correlation, critical):
    """Šidák's, Dunnett's and the normal's values."""
    matrix = np.full((5, 5), float(correlation))
    np.fill_diagonal(matrix, 1)
    low, _, p = simultaneous(np.full(5, critical), np.ones(5), np.full(5, np.inf), matrix)
    assert low == pytest.approx(0, abs=0.02)
    assert p == pytest.approx(0.05, abs=0.003)


def test_studies_that_train_each_other_double_the_variance_of_their_mean():
    rng = np.random.default_rng(0)
    draws = {name: two_methods(rng, 20) for name in "ABC"}
    by_study = {name: {"a": [a], "b": [b]} for name, (a, b) in draws.items()}
    apart = np.linalg.norm([paired_error(metrics.youden, both) for both in draws.values()]) / 3
    for dependent, error in ((False, apart), (True, apart * np.sqrt(2))):
        evidence = compare_in_studies(by_study, metrics.youden, train_each_other=dependent)
        assert evidence.contrasts(["a"], "b").errors == pytest.approx([error])


@pytest.mark.parametrize(("n_studies", "factor"), [(1, 1), (8, 2), (32, 4)])
def test_the_allowance_for_dependence_grows_with_many_studies(n_studies, factor):
    values = pd.DataFrame(0.0, range(n_studies), ["a", "b"])
    evidence = TheseStudies(values, np.tile(np.diag([1.0, 0]), (n_studies, 1, 1)))
    assert evidence.contrasts(["a"], "b").errors ** 2 == pytest.approx([factor / n_studies])


@pytest.mark.slow
def test_the_mean_of_all_studies_and_a_further_study_are_each_covered():
    """Left-out results share their training data: Nadeau and Bengio put the correlation at 1/n."""
    rng, n, covered = np.random.default_rng(0), 6, []
    for values in rng.multivariate_normal(np.zeros(n), np.eye(n) * (1 - 1 / n) + 1 / n, 400):
        studies = TheseStudies(pd.DataFrame({"a": values, "b": 0.0}), np.zeros((n, 2, 2)))
        for one_further, truth in ((False, 0), (True, rng.normal(0, np.sqrt(1 - 1 / n)))):
            value, error, df, *_ = OtherStudies(studies, one_further).contrasts(["a"], "b")
            covered.append(abs(value - truth) < error * stats.t.ppf(0.975, df))
    assert np.reshape(covered, (-1, 2)).mean(axis=0) == pytest.approx([0.95, 0.95], abs=0.03)
