"""The discriminant behind `recommended`, and its form for a whole cohort."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from crossstudy.methods import CohortLDA, CrossStudyLDA, NormalScores

y, STUDY = np.arange(90) % 3 == 0, np.repeat(list("ABC"), [18, 30, 42])


def draw(seed, n_genes=40):
    rng = np.random.default_rng(seed)
    shifts = rng.normal(0, 0.5, (3, n_genes)).repeat([18, 30, 42], axis=0)
    signal = np.outer(y - 0.5, np.r_[1, 1, 1, -1, -1, -1, np.zeros(n_genes - 6)])
    return rng.normal(size=(90, n_genes)) + signal + shifts


def dense_discriminant(X, y, study):
    """The documented model, with every covariance written out."""
    pairs = [[X[(study == name) & (y == label)] for label in (0, 1)] for name in np.unique(study)]
    shares = np.array([(1 / len(a) + 1 / len(b)) ** -0.5 for a, b in pairs])
    shares /= shares.sum()
    centres = np.array([(a.mean(0) + b.mean(0)) / 2 for a, b in pairs])
    differences = np.array([b.mean(0) - a.mean(0) for a, b in pairs])
    difference = shares @ differences
    covariance = np.average([(np.cov(a.T) + np.cov(b.T)) / 2 for a, b in pairs], 0, shares)
    size = np.abs(difference)
    if len(pairs) > 1:
        deviations = differences - difference
        covariance += np.cov(centres.T) + deviations.T @ deviations / (4 * (len(pairs) - 1))
        apart = np.outer(shares, shares) * (1 - np.eye(len(pairs)))
        product = np.einsum("st,sg,tg->g", apart / apart.sum(), differences, differences)
        size = np.sqrt(product.clip(0)) + size / 10
    variances, level = np.diag(covariance), centres.mean(0) - centres.mean()
    platform = np.array([level / 2, variances**0.5, level * variances**0.5])
    scale = size / (variances + np.median(variances))
    ridge = 4 / len(X) * (variances @ scale**2) / scale**2
    weights = np.linalg.solve(covariance + platform.T @ platform + np.diag(ridge), difference)
    weights /= difference @ weights
    return lambda new: (new - centres.mean(0)) @ weights


@pytest.mark.parametrize("study", [STUDY, np.zeros(90)], ids=["three studies", "one"])
@pytest.mark.parametrize("n_genes", [10, 200])
def test_it_equals_a_dense_solve_with_a_cross_validated_threshold(study, n_genes):
    X, new = draw(0, n_genes), draw(1, n_genes)
    fitted = dense_discriminant(X, y, study)
    groups = [(study == name) & (y == label) for name in np.unique(study) for label in (0, 1)]
    margins, folds, held_out = np.where(y, 1, -1) * fitted(X), np.zeros(90), np.zeros(90)
    for group in groups:
        folds[group] = margins[group].argsort().argsort() % 3
    for out in (folds == fold for fold in range(3)):
        held_out[out] = dense_discriminant(X[~out], y[~out], study[~out])(X[out])
    means = np.array([held_out[group].mean() for group in groups])
    model = CrossStudyLDA().fit(X, y, study)
    assert_allclose(model.decision_function(new), fitted(new) - means.mean(), atol=1e-7)
    assert model.separation_ == pytest.approx(means[1::2].mean() - means[::2].mean())
    assert model.spread_**2 == pytest.approx(np.mean([held_out[g].var(ddof=1) for g in groups]))


def test_the_order_of_samples_genes_and_classes_changes_nothing():
    X, new, rng = draw(0), draw(1), np.random.default_rng(0)
    rows, genes = rng.permutation(90), rng.permutation(40)
    expected = CrossStudyLDA().fit(X, y, STUDY).decision_function(new)
    shuffled = CrossStudyLDA().fit(X[rows][:, genes], ~y[rows], STUDY[rows])
    assert_allclose(shuffled.decision_function(new[:, genes]), -expected, atol=1e-7)


@pytest.mark.parametrize("estimator", [CrossStudyLDA, CohortLDA])
@pytest.mark.parametrize("noise", [0, 1])
def test_two_samples_of_each_class_are_enough(estimator, noise):
    labels = np.array([0, 0, 1, 1])
    X = noise * np.random.default_rng(0).normal(size=(4, 9)) + np.outer(labels, [9, -9, 0] * 3)
    assert_array_equal(estimator().fit(X, labels).predict(X), labels)


def test_it_is_not_fooled_by_a_batch_that_follows_prevalence():
    labels = np.r_[np.arange(60) < 6, np.arange(60) >= 6]
    study = np.repeat(["mostly controls", "mostly cases"], 60)
    X = np.random.default_rng(0).normal(size=(120, 20))
    X[:, 0] += 2 * labels
    X[:, 1] += 5 * (study == "mostly cases")
    weights = CrossStudyLDA().fit(X, labels, study).coef_[0]
    assert abs(weights[1]) < weights[0] / 20


def test_it_prefers_a_weak_shared_gene_to_strong_ones_of_single_studies():
    labels, study = np.arange(300) % 2, np.arange(300) // 100
    X = np.random.default_rng(0).normal(size=(300, 30))
    X[:, :3] += 8 * labels[:, None] * np.eye(3)[study]
    X[:, 3] += labels
    assert CrossStudyLDA().fit(X, labels, study).coef_.argmax() == 3


def test_its_threshold_holds_in_a_cohort_of_log_ratios():
    """The genes that respond are all high ones, and the new platform has lost the genes' levels."""
    rng, labels = np.random.default_rng(0), np.arange(100) % 2
    X, ratios = rng.normal(size=(2, 100, 200)) + np.outer(labels - 0.5, np.arange(200) >= 180)
    normal_scores = NormalScores().fit(X).transform
    model = CrossStudyLDA().fit(normal_scores(X + np.linspace(-3, 3, 200)), labels)
    assert model.score(normal_scores(ratios), labels) > 0.8


def test_a_cohort_moves_only_the_threshold_and_undoes_most_of_a_shift():
    fixed, moved = (model.fit(draw(0), y, STUDY) for model in (CrossStudyLDA(), CohortLDA()))
    new = draw(1) + fixed.coef_[0] / (fixed.coef_**2).sum()  # adds 1 to every score
    assert np.ptp(moved.decision_function(new) - fixed.decision_function(new)) < 1e-12
    assert fixed.predict(new).mean() > 0.9
    assert moved.score(new, y) > 0.7


def test_a_lone_sample_keeps_its_call():
    fixed, moved = (model.fit(draw(0), y, STUDY) for model in (CrossStudyLDA(), CohortLDA()))
    new = draw(1)
    assert_array_equal([moved.predict([sample])[0] for sample in new], fixed.predict(new))


def test_a_cohort_of_cases_keeps_its_calls_when_the_classes_lie_far_apart():
    X, new = (draw(seed) + np.outer(y - 0.5, np.r_[[8, -8] * 5, np.zeros(30)]) for seed in (0, 1))
    assert CohortLDA().fit(X, y, STUDY).predict(new[y]).all()
