import numpy as np
import pytest
from scipy.stats import rankdata

from crossstudy.harness import UserError
from crossstudy.methods.survival.univariate import univariate_cox
from crossstudy.simulators import Crossover, DeJong, Heterogeneous


def draw(simulator, seed=0):
    return simulator(np.random.default_rng(seed))


def difference(study):
    return study.X[study.y == 1].mean(axis=0) - study.X[study.y == 0].mean(axis=0)


def test_crossover_has_the_papers_means_and_correlations():
    collection = draw(Crossover(effect=0.8, class_size=3000))
    assert collection.true_genes == list(collection.genes[:40])
    for index, study in enumerate(collection.studies):
        expected = np.zeros(200)
        expected[:40] = np.repeat([-1.6, 1.6], 20)
        expected[40 + 20 * index : 60 + 20 * index] = np.repeat([-8, 8], 10)
        np.testing.assert_allclose(difference(study), expected, atol=0.12)
        cases, controls = study.X[study.y == 1], study.X[study.y == 0]
        assert len(cases) == len(controls)
        np.testing.assert_allclose(cases.std(axis=0), 1, atol=0.06)
        own, other = np.corrcoef(cases.T), np.corrcoef(controls.T)
        assert 0.3 < own[:20, :20][np.triu_indices(20, 1)].mean() < 0.7
        assert np.abs(own[:20, 20:]).max() < 0.1
        assert np.abs(own - other)[:20, :20].max() > 0.2


def test_de_jong_has_the_stated_effects_variances_and_correlations():
    collection = draw(DeJong(n_samples=6000, delta=0.5, rho=0.75, n_studies=0))
    study, true = collection["SET2"], np.isin(collection.genes, collection.true_genes)
    effects, controls = difference(study), study.X[study.y == 0]
    signs = np.sign(effects[true])
    assert (true.sum(), signs.sum(), study.y.sum()) == (100, 0, 3000)
    assert np.abs(effects[true]).mean() == pytest.approx(0.5, abs=0.06)
    assert np.abs(effects[~true]).mean() < 0.05
    assert controls.var(axis=0).mean() == pytest.approx(2, abs=0.2)
    np.testing.assert_allclose(np.quantile(controls.mean(axis=0), [0, 1]), [6, 10], atol=0.1)
    expected = 0.75 * np.outer(signs, signs) + 0.25 * np.eye(100)
    np.testing.assert_allclose(np.corrcoef(controls[:, true].T), expected, atol=0.05)


def test_more_de_jong_studies_leave_the_earlier_ones_alone():
    few, many = draw(DeJong(n_studies=2)), draw(DeJong(n_studies=5))
    assert {s.digest for s in few.studies} < {s.digest for s in many.studies}


def test_heterogeneous_effects_vary_as_asked():
    plain = {"batch_scale": 0, "distortion": 0, "size_spread": 0, "n_samples": 5000}
    collection = draw(Heterogeneous(effect=1, effect_spread=0.3, batch_shift=2, **plain))
    effects = np.array([difference(study) for study in collection.studies])
    true = np.isin(collection.genes, collection.true_genes)
    assert np.abs(effects[:, true].mean(axis=0)).mean() == pytest.approx(1, abs=0.1)
    assert effects[:, true].var(axis=0, ddof=1).mean() ** 0.5 == pytest.approx(0.3, abs=0.06)
    specific = np.abs(effects[:, ~true]) > 1
    assert specific.sum(axis=1).tolist() == [10] * 5
    assert specific.sum(axis=0).max() == 1
    levels = np.array([study.X.mean(axis=0) for study in collection.studies])
    assert levels.var(axis=0, ddof=1).mean() ** 0.5 == pytest.approx(2, abs=0.15)


def test_the_heterogeneous_null_has_no_effect():
    collection = draw(Heterogeneous(effect=0, n_samples=4000, distortion=0))
    assert collection.true_genes == []
    assert max(np.abs(difference(study)).max() for study in collection.studies) < 0.3


def test_distortion_keeps_the_order_within_samples():
    bent, straight = (draw(Heterogeneous(distortion=d)).studies[0].X for d in (1, 0))
    assert not np.allclose(bent, straight)
    np.testing.assert_array_equal(rankdata(bent, axis=1), rankdata(straight, axis=1))


@pytest.mark.parametrize(
    ("simulator", "settings"),
    [
        (Crossover, {"effect": "big"}),
        (DeJong, {"rho": 1.5}),
        (DeJong, {"n_samples": 10**9}),
        (Heterogeneous, {"n_true": 501}),
        (Heterogeneous, {"outcome": "time"}),
        (Heterogeneous, {"outcome": "survival", "n_classes": 3}),
        (Heterogeneous, {"outcome": "survival", "censoring": 1}),
    ],
)
def test_impossible_settings_are_refused(simulator, settings):
    with pytest.raises(UserError):
        simulator(**settings)


def test_two_class_draws_stay_as_they_are():
    study = draw(Heterogeneous(censoring=0.9, hazard_ratio=2)).studies[-1]
    assert (len(study), study.y.sum()) == (94, 49)
    assert study.X[-1, -1] == pytest.approx(-2.147161939621684)


PLAIN = {"batch_scale": 0, "distortion": 0, "effect_spread": 0, "n_specific": 0, "n_genes": 60}


def test_each_true_gene_sets_one_of_several_classes_apart():
    collection = draw(Heterogeneous(n_classes=3, effect=2, n_samples=3000, n_studies=2, **PLAIN))
    true = np.isin(collection.genes, collection.true_genes)
    for study in collection.studies:
        means = np.array([study.X[study.y == code].mean(axis=0) for code in range(3)])
        apart = np.abs(means - np.median(means, axis=0)) > 1
        assert apart.sum(axis=1).tolist() == [10, 10, 10]
        assert (apart.sum(axis=0) == true).all()


def test_small_studies_have_five_of_every_class():
    collection = draw(Heterogeneous(n_classes=6, n_samples=10, prevalence_spread=3))
    assert {np.bincount(study.y, minlength=6).min() for study in collection.studies} == {5}


@pytest.mark.parametrize("censoring", [0, 0.3, 0.8])
def test_survival_has_the_asked_censoring_and_hazard_ratio(censoring):
    settings = {"n_samples": 4000, "n_studies": 1, "prevalence_spread": 0, "effect": 100, **PLAIN}
    collection = draw(Heterogeneous(outcome="survival", censoring=censoring, **settings))
    (study,) = collection.studies
    assert 1 - study.y["event"].mean() == pytest.approx(censoring, abs=0.001)
    effects, _ = univariate_cox(study.X, study.y["event"], study.y["time"])
    true = np.isin(collection.genes, collection.true_genes)
    np.testing.assert_allclose(np.abs(effects[true]), np.log(3), atol=0.1)
    assert np.abs(effects[~true]).max() < 0.15
