"""Calibration, the metrics of probabilities, cut-offs and recalibration."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics as sklearn_metrics
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.class_weight import compute_sample_weight

from crossstudy.harness import Collection, Method, Predictions, Study, UserError, benchmark
from crossstudy.harness.core.calibration import fit_calibration
from crossstudy.harness.metrics import brier, log_loss, youden
from crossstudy.harness.running.training import train, train_all
from crossstudy.harness.signatures.cutoffs import cutoff_for
from crossstudy.harness.signatures.fitting import fit_signature
from crossstudy.harness.signatures.recalibrating import recalibrate
from crossstudy.harness.signatures.spread import Spread
from crossstudy.simulators import Heterogeneous
from fitted_signatures import METHODS, collection, fitted, study


def predictions(labels, scores, **more):
    scores = np.asarray(scores, float)
    calls = scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0) * 1
    return Predictions(np.asarray(labels), calls, scores, **more)


def shifted(rng, shift, n=200, share=0.5):
    """Normal scores whose classes lie two SDs apart."""
    labels = (np.arange(n) < share * n) * 1
    return predictions(labels, rng.normal(2 * labels - 1 + shift))


def called(signature, cohort):
    scores = signature.rule.scores(cohort.with_genes(signature.rule.gene_names).X)
    return predictions(cohort.y, scores, probabilities=signature.probabilities(scores))


def test_the_slope_is_that_of_a_logistic_regression_with_platts_targets():
    p = shifted(np.random.default_rng(0), 0.3, n=60, share=0.25)
    targets = np.where(p.labels, 16 / 17, 1 / 47)
    weights = np.tile(compute_sample_weight("balanced", p.labels), 2) * [*targets, *(1 - targets)]
    expected = LogisticRegression(C=1e9, fit_intercept=False, tol=1e-10)
    expected.fit(np.tile(p.scores, 2)[:, None], np.repeat([1, 0], 60), weights)
    assert fit_calibration([p]).slope == pytest.approx(expected.coef_[0, 0], rel=1e-5)


@pytest.mark.parametrize("spread", [0, 1])
def test_shifts_flatten_the_slope_as_theory_says_whatever_the_prevalence(spread):
    rng = np.random.default_rng(1)
    held_out = [shifted(rng, rng.normal(0, spread), share=0.2) for _ in range(300)]
    assert fit_calibration(held_out).slope == pytest.approx(2 / (1 + spread**2), rel=0.08)


def test_scores_that_run_backwards_give_even_odds_and_a_repeated_patient_counts_once():
    p = shifted(np.random.default_rng(2), 0, n=20)
    backwards = fit_calibration([replace(p, scores=-p.scores)])
    np.testing.assert_allclose(backwards.probabilities(p.scores), 0.5, atol=1e-3)
    repeated = replace(p, patients=np.arange(20)).subset(np.array([*range(20), 0, 0, 0, 19]))
    assert fit_calibration([repeated]).slope == pytest.approx(fit_calibration([p]).slope)


def test_a_class_that_the_model_never_met_has_no_probability():
    scores = np.array([[1, -1, -np.inf], [-1, 1, -np.inf], [0.5, -0.5, -np.inf]] * 4)
    calibration = fit_calibration([predictions([0, 1, 2] * 4, scores)])
    np.testing.assert_allclose(calibration.probabilities(scores)[0], [5 / 6, 1 / 6, 0])


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_metrics_are_scikit_learns_with_balanced_weights(n_classes):
    rng = np.random.default_rng(3)
    labels, table = (
        np.minimum(rng.integers(5, size=50), n_classes - 1),
        rng.dirichlet([1] * n_classes, 50),
    )
    given = table[:, 1] if n_classes == 2 else table
    p, weights = (
        predictions(labels, given, probabilities=given),
        compute_sample_weight("balanced", labels),
    )
    squares = ((table - np.eye(n_classes)[labels]) ** 2).sum(axis=1) / 2
    assert brier(p) == pytest.approx(np.average(squares, weights=weights))
    assert log_loss(p) == pytest.approx(
        sklearn_metrics.log_loss(labels, table, sample_weight=weights)
    )
    guessed = replace(p, probabilities=np.full(given.shape, 1 / n_classes))
    assert [brier(guessed), log_loss(guessed)] == pytest.approx(
        [brier.chance(p), log_loss.chance(p)]
    )


@pytest.mark.parametrize("kind", METHODS)
def test_a_run_gives_the_probabilities_of_the_signature_of_its_training_studies(kind):
    signature, new = fitted(kind).signature, study(9)
    wanted = [(replace(METHODS[kind], calibrate=True).seeded(0), fitted(kind).model.studies)]
    (model,) = train_all(wanted, signature.outcome)
    np.testing.assert_allclose(
        model.predict(new.X).probabilities, called(signature, new).probabilities
    )


def test_a_method_with_only_probabilities_is_calibrated_around_its_own_cut_off():
    lone = collection([study(0, size=40, effect=3)])
    model = train(Method(KNeighborsClassifier(), calibrate=True), lone.studies, lone.outcome)
    calls, _, probabilities = model.predict(study(9).X)
    assert 0 < calls.mean() < 1
    assert ((probabilities > 0.5) == calls).all()


def test_benchmark_calibrates_for_a_metric_that_needs_it():
    methods = {"on": METHODS["linear"], "off": replace(METHODS["linear"], calibrate=False)}
    results = benchmark([*map(study, range(3))], methods, metrics={"brier": brier})
    assert results.groupby("method")["brier"].count().to_dict() == {"off": 0, "on": 3}


@pytest.mark.slow
def test_probabilities_hold_in_new_simulated_studies():
    stated, labels = [], []
    for seed in range(12):
        studies = Heterogeneous(n_studies=12, n_genes=150, batch_shift=1, prevalence_spread=0)(
            np.random.default_rng(seed)
        ).studies
        signature = fit_signature("", METHODS["linear"], Collection(studies[:5]), 0).signature
        stated += [called(signature, new).probabilities for new in studies[5:]]
        labels += [new.y for new in studies[5:]]
    stated, labels = np.concatenate(stated), np.concatenate(labels)
    confidence, is_right = np.maximum(stated, 1 - stated), (stated > 0.5) == labels
    for group in (confidence < 0.7, confidence >= 0.7):
        assert is_right[group].mean() == pytest.approx(confidence[group].mean(), abs=0.05)


def test_a_cut_off_is_the_best_that_reaches_the_wanted_rate():
    p = predictions([1, 1, 1, 1, 0, 0, 0, 0], [5, 3, 1, -4, 2, 0, -1, -6])
    assert cutoff_for("sensitivity", 0.75, [p]) == pytest.approx(0.5, abs=0.02)
    assert cutoff_for("specificity", 0.9, [p]) == pytest.approx(2.5, abs=0.02)
    with pytest.raises(UserError, match="every sample the same call"):
        cutoff_for("sensitivity", 0.9, [p.subset(np.arange(7))])


@pytest.mark.parametrize("kind", ["pairs", "panel"])
def test_a_moved_cut_off_changes_the_calls_and_no_probability(kind):
    plain, moved = fitted(kind).signature, fitted(kind, wanted=("specificity", 0.99)).signature
    before, after = called(plain, study(9, 60)), called(moved, study(9, 60))
    assert after.calls.sum() < before.calls.sum()
    np.testing.assert_allclose(after.probabilities, before.probabilities)
    rare = fitted(kind, prevalence=0.1).signature
    odds = called(rare, study(9, 60)).probabilities
    np.testing.assert_allclose(odds, expit(plain.calibration.slope * before.scores - np.log(9)))


def test_a_sites_shift_is_shrunk_by_how_much_the_training_studies_differed():
    rng = np.random.default_rng(4)
    alike, apart = (
        Spread.from_held_out([shifted(rng, spread * side) for side in (-1, 1) * 5])
        for spread in (0, 2)
    )
    assert (apart.within_class, apart.separation) == pytest.approx((1, 2), abs=0.1)
    assert apart.shift == pytest.approx(2, abs=0.2)
    few, far = predictions([0, 0, 1, 1], [-0.5, -0.5, 1.5, 1.5]), shifted(rng, 8, n=10)
    assert alike.site_shift(few).observed == pytest.approx(0.5)
    assert 0 < alike.site_shift(few).shrunk < 0.25 < 0.45 < apart.site_shift(few).shrunk < 0.5
    assert alike.site_shift(far).shrunk > 7
    controls = predictions([0] * 5, [2] * 5)
    assert apart.site_shift(controls).observed == pytest.approx(3, abs=0.1)


def test_recalibration_helps_on_samples_that_it_did_not_see_and_starts_afresh():
    signature, site = fitted("linear").signature, study(9, size=200)
    X = site.X + np.pad([1.2, -1.2] * 3, (0, 34))
    site = Study("site", X, site.y, genes=site.genes)
    reference, rest = site.subset(np.arange(10)), site.subset(np.arange(10, 200))
    moved = recalibrate(signature, reference)
    assert youden(called(moved, rest)) > youden(called(signature, rest)) + 0.2
    assert brier(called(moved, rest)) < brier(called(signature, rest)) - 0.05
    twice = recalibrate(recalibrate(signature, study(8)), reference)
    np.testing.assert_allclose(called(twice, rest).probabilities, called(moved, rest).probabilities)
    assert [each.study for each in twice.recalibrations] == ["I", "site"]
