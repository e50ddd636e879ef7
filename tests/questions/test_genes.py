"""The meta-analysis of each gene."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.stats.multitest import multipletests

import crossstudy as cs
from clinical_cohorts import GENES, clinical_studies


def paule_mandel_by_search(values, variances):
    def surplus(tau2):
        weights = 1 / (variances + tau2)
        return weights @ (values - np.average(values, weights=weights)) ** 2 - len(values) + 1

    tau2 = optimize.brentq(surplus, 0, 10) if surplus(0) > 0 else 0
    mean, total = np.average(values, weights=1 / (variances + tau2), returned=True)
    return mean, mean + 1.959964 / np.sqrt(total), tau2


@pytest.fixture(params=["two_classes", "survival"])
def studies(request):
    """G29 is in one study only, and G28 is in two."""
    first, second, *others = clinical_studies(kind=request.param, own=0.6)
    return [first, second.with_genes(GENES[:29]), *(s.with_genes(GENES[:28]) for s in others)]


def test_each_gene_is_pooled_over_the_studies_that_measure_it(studies):
    effects = cs.genes(studies)
    table = effects.table.set_index("gene")
    assert table["n_studies"].to_dict() == dict.fromkeys(GENES[:28], 4) | {"G28": 2}
    assert set(table.index[:5]) == set(GENES[:5])
    assert (table["effect"][:5] > 0).all()
    for gene, rows in effects.by_study().groupby("gene"):
        expected = paule_mandel_by_search(rows["effect"].values, rows["se"].values ** 2)
        assert_allclose(table.loc[gene, ["effect", "high", "tau2"]].tolist(), expected, atol=1e-6)
    assert_allclose(table["fdr"], multipletests(table["p"], method="fdr_bh")[1])
    assert all(effects.plot(name).axes for name in ("volcano", "forest"))


def test_surviving_means_that_the_analysis_without_any_one_study_finds_it_too(studies):
    studies = [study.with_genes(GENES[:28]) for study in studies]
    table = cs.genes(studies).table.set_index("gene")
    without = pd.DataFrame(
        {s.name: cs.genes(studies, without=s.name).table.set_index("gene")["fdr"] for s in studies}
    ).loc[table.index]
    assert (
        table["survives"].tolist()
        == ((table["fdr"] < 0.05) & (without.max(axis=1) < 0.05)).tolist()
    )
    assert 0 < table["survives"].sum() < len(table)
    assert_allclose(table["worst_fdr"][:5], without.max(axis=1)[:5])


def test_a_survival_effect_is_the_cox_coefficient_for_one_sd():
    first, _ = studies = clinical_studies("AB", kind="survival")
    x = first.X[:, [0]] / first.X[:, 0].std(ddof=1)
    fit = PHReg(first.y["time"], x, first.y["event"], ties="efron").fit()
    row = cs.genes(studies).by_study().iloc[0]
    assert_allclose([row["effect"], row["se"]], [*fit.params, *fit.bse], 1e-6)


def test_repeated_samples_add_no_precision(studies):
    rows = np.repeat(np.arange(80), 2)
    first = studies[0]
    X = (
        first.X[rows]
        + np.random.default_rng(0).normal(size=(160, 30)) * (np.arange(160) % 2)[:, None]
    )
    twice = cs.harness.Study("A", X, first.y[rows], genes=GENES, patients=rows)
    assert_allclose(cs.genes([twice, *studies[1:]]).table["p"], cs.genes(studies).table["p"])


def test_what_cannot_be_pooled_is_refused():
    with pytest.raises(cs.UserError, match="two classes or survival"):
        cs.genes(clinical_studies(kind="several_classes"))
    with pytest.raises(cs.UserError, match="needs two studies"):
        cs.genes(clinical_studies("A"))


def test_the_common_prostate_genes_as_metafor_pools_them(shared, prostate):
    expected = pd.read_csv(shared / "reference/metafor_prostate.csv.gz", index_col="gene")
    found = cs.genes(prostate.studies).table.set_index("gene").loc[expected.index]
    assert_allclose(
        found[["effect", "tau2", "p", "fdr"]], expected[["effect", "tau2", "p", "p_bh"]], atol=1e-5
    )
