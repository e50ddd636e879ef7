"""Against answers computed in R, and by an independent brute force, on real data."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from crossstudy.harness import Predictions, StudyFolder
from crossstudy.harness.metrics import youden
from crossstudy.harness.results.mixed_model import fit_mixed_model
from crossstudy.harness.running.samples import stack
from crossstudy.methods import KTSP, ComBat, LimmaSelector, MetaAnalysisSelector, MetaKTSP
from crossstudy.methods.transforms.limma import moderated_t


@pytest.fixture
def reference(shared):
    return lambda name: pd.read_csv(shared / "reference" / name, keep_default_na=False)


def merged(studies):
    return stack(studies, np.arange(len(studies[0].genes)))[:3]


def test_switchbox_scores(reference, prostate):
    expected = reference("switchbox_scores_prostate.csv.gz")
    X, y, study = merged(prostate.studies)
    for row in expected.iloc[::7].itertuples():
        columns = [prostate.genes.index(gene) for gene in (row.gene_i, row.gene_j)]
        model = MetaKTSP(k=1).fit(X[:, columns], y, study)
        scores = model.study_scores_[:, 0] * (1 if model.pairs_[0, 0] == 0 else -1)
        assert_allclose(scores, [getattr(row, name) for name in prostate.names], atol=2e-5)


def test_switchbox_on_mammaprint(shared):
    buyse, glas = StudyFolder(shared / "data/mammaprint70", "good", "bad")().studies
    model = KTSP(k_max=15).fit(glas.X, glas.y)
    pairs = np.array(glas.genes)[model.pairs_].tolist()
    assert len(pairs) == 7
    assert pairs[0] == ["Contig32185_RC_Hs.159422", "GNAZ_Hs.555870"]
    assert pairs[-1] == ["SERF1A_Hs.32567", "UCH37_Hs.145469"]
    assert_allclose(model.study_scores_[0, [0, -1]], [0.60294, 0.51337], atol=2e-5)
    assert np.bincount(buyse.y[model.predict(buyse.X) == buyse.y]).tolist() == [27, 179]


def test_metaktsp_leaving_each_prostate_study_out(reference, prostate):
    for name, expected in reference("metaktsp_prostate.csv").groupby("test"):
        model = MetaKTSP().fit(*merged([s for s in prostate.studies if s.name != name]))
        pairs = np.array(prostate.genes)[model.pairs_]
        assert pairs.tolist() == expected[["gene_i", "gene_j"]].to_numpy().tolist()
        assert_allclose(model.study_scores_.mean(axis=0), expected["score"], atol=1e-6)
        calls = model.predict(prostate[name].X)
        found = youden(Predictions(prostate[name].y, calls, calls))
        assert found == pytest.approx(expected["youden"].iloc[0], abs=1e-6)


@pytest.mark.parametrize(
    ("folder", "study", "case"), [("aml", "GSE17054", "AML"), ("prostate", "Welsh", "tumor")]
)
def test_limma(reference, shared, folder, study, case):
    expected = reference(f"limma_{folder}_{study}.csv.gz")
    X = pd.read_csv(shared / "data" / folder / f"{study}.csv.gz", index_col=0).T
    labels = pd.read_csv(shared / "data" / folder / f"{study}.labels.csv", index_col=0)["label"]
    is_case = (labels[X.index] == case).to_numpy()
    fit, selector = moderated_t(X.to_numpy(), is_case), LimmaSelector().fit(X.to_numpy(), is_case)
    found = {
        "difference": fit.difference,
        "s2_post": fit.variance,
        "df_prior": fit.prior_df,
        "s2_prior": fit.prior_variance,
        "t": selector.t_,
        "p": selector.pvalues_,
        "p_bh": selector.adjusted_pvalues_,
    }
    for column, values in found.items():
        assert_allclose(values, expected[column], rtol=1e-6, atol=1e-12, err_msg=column)


def test_metafor(reference, prostate):
    expected = reference("metafor_prostate.csv.gz")
    selector = MetaAnalysisSelector().fit(*merged(prostate.studies))
    assert list(prostate.genes) == expected["gene"].tolist()
    assert_allclose(selector.study_effects_.T, expected.filter(like="g_"), atol=1e-5)
    found = [selector.effect_, selector.se_, selector.tau2_, selector.pvalues_]
    assert_allclose(np.transpose(found), expected[["effect", "se", "tau2", "p"]], atol=1e-5)
    assert_allclose(selector.adjusted_pvalues_, expected["p_bh"], atol=1e-5)
    assert (selector.get_support() == (expected["p_bh"] <= 0.05)).all()


def test_combat(reference, prostate):
    expected = reference("combat_prostate.csv.gz")
    X, _, study, _ = stack(prostate.studies, np.arange(300))
    columns = [f"{s.name}:{sample}" for s in prostate.studies for sample in s.samples]
    assert_allclose(ComBat().fit_transform(X, study=study).T, expected[columns], atol=1e-3)


@pytest.mark.slow
def test_lme4(reference):
    data = reference("lme4_input.csv.gz").rename(columns={"n_studies": "level"})
    names = {"slope_se": "se", "slope_df": "df", "slope_p": "p", "sd_n_studies": "sd_level"}
    fits = reference("lme4_fits.csv").rename(columns=names).set_index("determinant")
    for determinant, expected in fits.iterrows():
        found = fit_mixed_model(data.assign(x=data[determinant]))
        assert_allclose([found[key] for key in expected.index], expected, rtol=0.01)
