from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import special, stats
from sklearn import metrics as reference
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from crossstudy.harness import Predictions, TwoClasses, metrics, survival_labels
from crossstudy.harness.stats import intervals, survival
from crossstudy.harness.stats.comparisons import Standing, differences
from crossstudy.harness.stats.dunnett import Family, adjusted_p, critical_value, family_of
from crossstudy.harness.stats.evidence import Units, studies_of
from crossstudy.harness.stats.sampling import interval_of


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


def test_a_shares_interval_is_wilsons_and_youdens_is_newcombes():
    for right in ((17, 10), (20, 10), (20, 0)):
        calls = np.r_[np.arange(20) < right[0], np.arange(12) >= right[1]] * 1
        p = Predictions(np.repeat([1, 0], [20, 12]), calls, calls)
        newcombes = confint_proportions_2indep(right[0], 20, 12 - right[1], 12, method="newcomb")
        assert interval_of(metrics.youden, p)[1:] == pytest.approx(newcombes)
        for metric, counts in (
            (metrics.sensitivity, (right[0], 20)),
            (metrics.accuracy, (sum(right), 32)),
        ):
            wilsons = proportion_confint(*counts, method="wilson")
            assert interval_of(metric, p)[1:] == pytest.approx(wilsons)


def two_methods(rng, per_class, shifts=(1.6, 0.8)):
    labels = np.repeat([0, 1], per_class)
    noise = 0.8 * rng.normal(size=len(labels)) + 0.6 * rng.normal(size=(2, len(labels)))
    return [Predictions(labels, (s > 0) * 1, s) for s in noise + np.outer(shifts, labels - 0.5)]


def evidence_of(metric, draws, train_each_other=True):
    by_study = {f"S{n}": {"a": [a], "b": [b]} for n, (a, b) in enumerate(draws)}
    return studies_of(metric, by_study, train_each_other)


def paired_error(metric, both):
    return evidence_of(metric, [both]).contrast("a", "b").error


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
        ("log_hazard_ratio", times_to_event),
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
    once, thrice = (interval_of(metric, p[0]) for p in (both, tripled))
    assert thrice == pytest.approx(once)


def test_the_hazard_ratios_columns_are_its_interval():
    p = times_to_event(np.random.default_rng(0))[0]
    fit = survival.hazard_ratio(p.labels["event"], p.labels["time"], p.scores)
    expected = np.exp(metrics.log_hazard_ratio(p) + fit.se * stats.norm.ppf([0.5, 0.025, 0.975]))
    assert list(metrics.log_hazard_ratio.columns(p).values()) == pytest.approx(expected)


def test_one_comparison_over_replicates_gets_students_interval():
    values = pd.DataFrame(
        np.random.default_rng(0).normal([0.1, 0], 0.1, (12, 2)), columns=["a", "b"]
    )
    ((_, _, *bounds, p, n, _, _),) = differences(Units(metrics.youden, values), ["a"], "b")
    test = stats.ttest_rel(values["a"], values["b"])
    assert [*bounds, p, n] == pytest.approx([*test.confidence_interval(), test.pvalue, 12])


@pytest.mark.parametrize(("correlation", "critical"), [(0, 2.569), (0.5, 2.511), (0.9, 2.274)])
def test_five_comparisons_cost_what_their_correlation_demands(correlation, critical):
    """Šidák's and Dunnett's values."""
    family = family_of(correlation + (1 - correlation) * np.eye(5), np.inf, sides=2)
    assert critical_value(family, 0.95) == pytest.approx(critical, abs=1e-3)


@pytest.mark.parametrize("df", [1, 3, 40])
@pytest.mark.parametrize("sides", [1, 2])
def test_adjusted_p_values_are_those_of_simulated_statistics(df, sides):
    rng = np.random.default_rng(0)
    draws = 0.6 * rng.normal(size=(200_000, 1)) + 0.8 * rng.normal(size=(200_000, 4))
    largest = (np.abs(draws) if sides == 2 else draws).max(axis=1)
    largest /= np.sqrt(rng.chisquare(df, len(largest)) / df)
    for p in (0.3, 0.05):
        found = adjusted_p(np.quantile(largest, 1 - p), Family(4, 0.36, df, sides))
        assert found == pytest.approx(p, rel=0.03)


@pytest.mark.parametrize(("n_studies", "factor"), [(1, 1), (3, 2), (16, 4)])
def test_one_allowance_widens_every_interval_of_studies_that_train_each_other(n_studies, factor):
    rng = np.random.default_rng(0)
    draws = [two_methods(rng, 200) for _ in range(n_studies)]
    left_out, locked = (evidence_of(metrics.auc, draws, each) for each in (True, False))
    for error in (lambda e: e.contrast("a", "b").error, lambda e: e.error("a")):
        assert error(left_out) ** 2 == pytest.approx(factor * error(locked) ** 2)
    if n_studies > 1:
        wide, narrow = (np.ptp(special.logit(e.pooled("a").mean)) for e in (left_out, locked))
        assert wide**2 == pytest.approx(factor * narrow**2)
        assert left_out.pooled("a").tau2 == locked.pooled("a").tau2


@pytest.mark.parametrize("name", ["youden", "auc", "accuracy"])
def test_a_methods_own_figures_do_not_depend_on_its_rivals(name):
    rng, metric = np.random.default_rng(0), metrics.BUILT_IN[name]
    draws = [two_methods(rng, 15) for _ in range(3)]
    alone = studies_of(metric, {f"S{n}": {"a": [a]} for n, (a, _) in enumerate(draws)})
    assert_frame_equal(*(pd.DataFrame(e.rows("a")) for e in (alone, evidence_of(metric, draws))))


@pytest.mark.parametrize("name", ["youden", "auc", "sensitivity"])
def test_a_study_with_one_case_or_a_perfect_result_has_an_error_and_no_great_weight(name):
    rng, labels = np.random.default_rng(0), np.arange(12) < 1
    lone, ordinary = Predictions(labels * 1, labels * 1, labels * 1.0), two_methods(rng, 30)[0]
    evidence = studies_of(
        metrics.BUILT_IN[name],
        {"lone": {"a": [lone]}, "B": {"a": [ordinary]}, "C": {"a": [two_methods(rng, 30)[0]]}},
    )
    first, *_, mean, pooled, further = evidence.rows("a")
    assert (first.test, first.estimate, first.high) == ("lone", 1, 1)
    assert first.low < 0.3
    assert first.weight < 0.1
    assert further.low <= pooled.low < pooled.estimate < mean.estimate


def test_the_test_against_guessing_agrees_with_the_interval():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(60):
        evidence = evidence_of(metrics.youden, [two_methods(rng, 12, (0.7, 0)) for _ in range(2)])
        alone, beside = (Standing(evidence, methods) for methods in (["a"], ["a", "b"]))
        assert alone.beats_guessing("a") == (evidence.interval("a").low > 0)
        assert alone.beats_guessing("a") >= beside.beats_guessing("a")
        assert (beside.rivals is None) == beside.may_be_guessing
        verdicts.append(alone.beats_guessing("a"))
    assert 0.1 < np.mean(verdicts) < 0.9


@pytest.mark.slow
def test_hsus_intervals_cover_and_keep_the_true_best_whatever_the_errors():
    rng, truths, sd = (
        np.random.default_rng(0),
        np.array([0, 0.3, 0.35, -1]),
        np.array([1, 0.2, 0.5, 1]),
    )
    leads, covered = [t - np.delete(truths, at).max() for at, t in enumerate(truths)], []
    for means in rng.normal(truths, sd, (1000, 4)):
        found, may_be_best = intervals.against_the_best(means, np.diag(sd**2), np.inf)
        _, low, high = np.transpose(found)
        covered.append(
            [((low <= leads) & (leads <= high)).all(), may_be_best[2], may_be_best.all()]
        )
    all_cover, keeps_the_best, keeps_all = np.mean(covered, axis=0)
    assert min(all_cover, keeps_the_best) > 0.94
    assert keeps_all < 0.9


def locked(metric, studies):
    return studies_of(metric, {str(n): {"a": [p]} for n, p in enumerate(studies)}, False)


def calibrated(rng, n_cases, n_controls, gap=2):
    labels = np.repeat([1, 0], [n_cases, n_controls])
    scores = rng.normal(gap * (labels - 0.5))
    return Predictions(labels, (scores > 0) * 1, scores, special.expit(gap * scores))


@pytest.mark.parametrize(("name", "gap"), [("brier", 2), ("sensitivity", 4.6), ("auc", 3.3)])
def test_small_studies_are_pooled_without_bias_even_near_perfection(name, gap):
    rng, metric = np.random.default_rng(0), metrics.BUILT_IN[name]
    truth = metric(calibrated(rng, 100_000, 100_000, gap))
    pooled = locked(metric, [calibrated(rng, 12, 24, gap) for _ in range(200)]).pooled("a")
    assert pooled.mean.value == pytest.approx(truth, abs=0.005)


@pytest.mark.parametrize("name", ["auc", "sensitivity", "youden"])
def test_studies_that_are_all_perfect_are_pooled_as_perfect_and_yet_uncertain(name):
    rng = np.random.default_rng(0)
    pooled = locked(
        metrics.BUILT_IN[name], [calibrated(rng, 10, 10, 20) for _ in range(12)]
    ).pooled("a")
    assert pooled.mean.low < pooled.mean.value == pooled.mean.high == pytest.approx(1)


def test_there_is_no_interval_where_nothing_shows_the_spread():
    rng = np.random.default_rng(0)
    assert np.isnan(interval_of(metrics.brier, calibrated(rng, 1, 40)).low)
    own = locked(replace(metrics.youden, credits=None), [calibrated(rng, 9, 9, 20) for _ in "AB"])
    assert (np.isnan(own.interval("a").low), own.pooled("a")) == (True, None)


@pytest.mark.parametrize("n_events", [1, 3])
def test_a_difference_in_c_is_as_uncertain_as_its_events_are_few(n_events):
    rng, covered = np.random.default_rng(0), []
    labels = survival_labels(np.arange(40) < n_events, np.arange(40) + 1.0)
    for scores in rng.normal(size=(150, 2, 40)):
        both = [Predictions(labels, (s > 0) * 1, s) for s in scores]
        value, error, *_ = evidence_of(metrics.c_index, [both]).contrast("a", "b")
        covered.append(abs(value) < 1.96 * error)
    assert np.mean(covered) > 0.9
