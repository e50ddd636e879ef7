"""The normalisations, and the classifiers that are told of studies."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from sklearn.linear_model import LogisticRegression

from crossstudy import methods
from crossstudy.methods.missing import fill_test_gaps
from crossstudy.methods.ranking import onto_reference

y, STUDY = np.tile([0, 1], 60), np.repeat(list("ABC"), [20, 40, 60])
SIGNAL = np.outer(y - 0.5, np.r_[2, 2, 2, -2, -2, -2, np.zeros(34)])


def draw(seed, shift=0.0):
    rng = np.random.default_rng(seed)
    shifts = rng.normal(0, shift, (3, 40))[np.unique(STUDY, return_inverse=True)[1]]
    return rng.normal(size=(120, 40)) + SIGNAL + shifts


def test_ranks_and_normal_scores():
    X = [[10, 30, 20, 20]]
    assert_allclose(methods.WithinSampleRanks().fit_transform(X), [[1 / 8, 7 / 8, 0.5, 0.5]])
    expected = stats.norm.ppf([[1 / 8, 7 / 8, 0.5, 0.5]])
    assert_allclose(methods.NormalScores().fit_transform(X), expected, atol=1e-12)


@pytest.mark.parametrize("shape", [(1, 1), (7, 2), (3000, 20), (3, 40_000)])
@pytest.mark.parametrize("n_values", [1, 5, 10**9])
@pytest.mark.parametrize("layout", "CF")
def test_mapping_onto_a_reference_equals_interpolating_scipys_ranks(shape, n_values, layout):
    rng = np.random.default_rng(0)
    X = rng.integers(n_values, size=shape).astype(float, order=layout)
    reference = np.sort(rng.normal(size=shape[1]))
    expected = np.interp(stats.rankdata(X, axis=1) - 1, range(shape[1]), reference)
    assert_allclose(onto_reference(X, reference), expected, atol=1e-15)


def test_values_that_differ_in_their_last_bit_or_their_sign_alone():
    values = [-np.inf, -1e300, *np.nextafter(-1, [-2, -1, 0]), -5e-324, -0.0, 0.0, 5e-324, 1e300]
    X = np.random.default_rng(0).permuted(
        np.tile([*values, *(1 + np.arange(40) * 2e-16)], (9, 1)), axis=1
    )
    assert_allclose(onto_reference(X, np.arange(50) + 1), stats.rankdata(X, axis=1), rtol=0)


def test_quantile_normalisation_is_by_study_and_new_samples_go_by_rank():
    X, normaliser = np.exp(draw(0, shift=1)), methods.QuantileNormalizer()
    found, references = normaliser.fit_transform(X, study=STUDY), []
    for name in "ABC":
        own = X[name == STUDY]
        references.append(stats.zscore(np.sort(own).mean(axis=0), ddof=1))
        assert_allclose(found[name == STUDY], references[-1][own.argsort().argsort()])
    new = draw(1)[:1]
    assert_allclose(normaliser.transform(new), np.mean(references, 0)[new.argsort().argsort()])


def test_eq_3_stretches_ranges_and_centres_constant_genes():
    aligner = methods.RangeAligner().fit([[0, 10], [4, 20]])
    assert aligner.transform([[100, 7], [150, 7], [300, 7]]).tolist() == [[0, 15], [1, 15], [4, 15]]


def test_combat_removes_batches_and_maps_a_new_cohort_onto_fixed_training_moments():
    X, combat = draw(0, shift=3), methods.ComBat()
    corrected = combat.fit_transform(X, study=STUDY)
    for name in "ABC":
        assert_allclose(corrected[name == STUDY].mean(axis=0), X.mean(axis=0), atol=0.3)
    mapped = combat.transform(4 * draw(1) + 50)
    assert_allclose(mapped.mean(axis=0), X.mean(axis=0), atol=0.6)
    assert_allclose(mapped.std(axis=0), corrected.std(axis=0), rtol=0.25)
    assert_allclose(combat.transform(X[STUDY == "B"]), corrected[STUDY == "B"])


def test_a_test_gap_takes_its_own_samples_value_at_the_genes_usual_rank():
    X = np.array([[5, np.nan, 1, 9], [50, 10, np.nan, 90]])
    assert fill_test_gaps(X, np.array([0.5, 1, 0, 0.7])).tolist() == [
        [5, 9, 1, 9],
        [50, 10, 10, 90],
    ]


@pytest.mark.parametrize(("weighting", "weights"), [("mean", [1, 1, 1]), ("size", [1, 2, 3])])
def test_an_ensemble_averages_each_studys_model(weighting, weights):
    X, new = draw(0), draw(1)
    each = [LogisticRegression().fit(X[s == STUDY], y[s == STUDY]) for s in "ABC"]
    expected = np.average([model.predict_proba(new)[:, 1] for model in each], 0, weights)
    model = methods.StudyEnsemble(LogisticRegression(), weighting).fit(X, y, STUDY)
    assert_allclose(model.decision_function(new) + 0.5, expected)


def test_stacking_is_non_negative_least_squares_over_all_studies():
    X, noisy = draw(0)[:, :6], np.where(STUDY == "C", np.arange(120) // 2 % 2, y)
    model = methods.StudyEnsemble(LogisticRegression(), "stack").fit(X, noisy, STUDY)
    columns = np.transpose([m.predict_proba(X)[:, 1] for m in model.estimators_.values()])
    weights = optimize.lsq_linear(columns, noisy, (0, np.inf), tol=1e-14).x
    assert_allclose(model.weights_, weights / weights.sum(), atol=1e-6)


def test_the_signature_score_is_up_minus_down():
    new = draw(1)
    scores = methods.SignatureScore(max_genes=6).fit(draw(0), y, STUDY).decision_function(new)
    assert np.ptp(scores - new[:, :3].mean(axis=1) + new[:, 3:6].mean(axis=1)) < 1e-12
    assert ((scores > 0) == y).mean() > 0.95
