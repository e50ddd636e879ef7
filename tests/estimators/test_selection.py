import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats
from statsmodels.stats.multitest import multipletests

from crossstudy.methods import LimmaSelector, MetaAnalysisSelector
from crossstudy.methods.meta_analysis import paule_mandel
from crossstudy.methods.transforms.limma import moderated_t
from crossstudy.methods.transforms.selection import informative_genes


def wavy(n_samples, n_genes):
    """Data that R can make too: outer(1:n, 1:p, function(i, j) sin(i * i * j) * (1 + j %% 5))."""
    i, j = np.ogrid[1 : n_samples + 1, 1 : n_genes + 1]
    return np.sin(i * i * j) * (1 + j % 5), np.arange(n_samples) >= n_samples // 2


@pytest.mark.parametrize(
    ("n_samples", "prior_df", "prior_variance", "first_t"),
    [
        (6, 0.897935175, 0.580449344, [-1.2452553, -0.358165567, -0.431892308]),
        (600, 0.87733344, 0.496182787, [0.341242366, 0.142495851, 1.25912497]),
    ],
)
def test_limma_3_54_with_constant_genes(n_samples, prior_df, prior_variance, first_t):
    X, is_case = wavy(n_samples, 50)
    X[:, -2:] = [0, 7.3]
    fit = moderated_t(X, is_case)
    assert_allclose([fit.prior_df, fit.prior_variance], [prior_df, prior_variance], rtol=1e-6)
    assert_allclose(fit.t[:3], first_t, rtol=1e-6)
    assert fit.t[-2:].tolist() == [0, 0]


def test_the_prior_is_recovered():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(10, 40_000)) * np.sqrt(2.0 * 6 / rng.chisquare(6, 40_000))
    fit = moderated_t(X, np.arange(10) < 4)
    assert_allclose([fit.prior_df, fit.prior_variance], [6, 2], rtol=0.05)
    assert stats.kstest(fit.pvalues, "uniform").pvalue > 0.01


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.integers(2, 30), st.sampled_from([0.01, 1, 100]))
def test_paule_mandel_equals_a_root_search_gene_by_gene(seed, n_studies, spread):
    rng = np.random.default_rng(seed)
    effects, variances = rng.normal(0, spread, (n_studies, 8)), rng.lognormal(-2, 2, (n_studies, 8))
    pooled = paule_mandel(effects, variances)
    for gene, (g, v) in enumerate(zip(effects.T, variances.T, strict=True)):

        def surplus(tau2, g=g, v=v):
            mean = np.average(g, weights=1 / (v + tau2))
            return ((g - mean) ** 2 / (v + tau2)).sum() - (n_studies - 1)

        tau2 = optimize.brentq(surplus, 0, 1e9) if surplus(0) > 0 else 0
        expected = [np.average(g, weights=1 / (v + tau2)), (1 / (v + tau2)).sum() ** -0.5, tau2]
        assert_allclose([part[gene] for part in pooled], expected, rtol=1e-7, atol=1e-10)


def three_studies(effect):
    y, study = np.tile([0, 1], 45), np.repeat(list("ABC"), 30)
    X = np.random.default_rng(0).normal(size=(90, 200))
    return X + effect * np.outer(y, np.r_[np.linspace(-2, 2, 20), np.zeros(180)]), y, study


def test_significant_genes_are_ranked_by_effect():
    selector = MetaAnalysisSelector().fit(*three_studies(effect=1))
    significant = multipletests(selector.pvalues_, 0.05, "fdr_bh")[0]
    assert significant.sum() > 10
    assert (selector.get_support() == significant).all()
    assert (np.diff(np.abs(selector.effect_[selector.ranking_])) <= 0).all()
    assert selector.effect_[[0, 19]] == pytest.approx([-2, 2], abs=0.6)
    assert not selector.fallback_


def test_with_nothing_significant_the_strongest_are_taken_and_counted():
    X, y, study = three_studies(effect=0)
    selector = MetaAnalysisSelector().fit(X, y, study)
    assert set(selector.ranking_) == set(np.argsort(selector.pvalues_)[:5])
    limma = LimmaSelector(7).fit(X, y)
    assert limma.ranking_.tolist() == np.argsort(limma.pvalues_)[:7].tolist()
    for each in (selector, limma):
        assert "fallback" in each.describe(np.arange(200))


def test_a_gene_that_is_constant_in_one_study_stays_finite():
    X, y, study = three_studies(effect=1)
    X[study == "A", :2] = [0, 5]
    selector = MetaAnalysisSelector().fit(X, y, study)
    assert np.isfinite([selector.effect_, selector.tau2_, selector.pvalues_]).all()
    assert selector.study_effects_[0, :2].tolist() == [0, 0]


def test_the_filter_keeps_high_and_variable_genes():
    X = np.array([[0.0, 9, 5, 1], [0.1, 13, 5.2, 2]])
    assert informative_genes([X, X + 1], 1).tolist() == [1]
    assert informative_genes([X, X + 1], 3).tolist() == [1, 2, 3]
