"""Against R on formula-made data: metafor 3.8, sva 3.46, switchBox 1.19 and lme4 1.1.31.

i <- 1:48; case <- i %% 2 == 0; s <- (i > 10) + (i > 26)
x <- outer(i, 1:30, function(i, j) sin(i * i * j) * (1 + j %% 5)) +
     outer(case * (1 + s), cos(1:30)) + outer(s, sin(1:30))
"""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from crossstudy.harness.results.mixed_model import fit_mixed_model
from crossstudy.methods import KTSP, ComBat, MetaAnalysisSelector

ROW, GENE = np.arange(1, 49), np.arange(1, 31)
CASE, STUDY = ROW % 2 == 0, np.digitize(ROW, [11, 27])
X = np.sin(np.outer(ROW**2, GENE)) * (1 + GENE % 5)
X += np.outer(CASE * (1 + STUDY), np.cos(GENE)) + np.outer(STUDY, np.sin(GENE))


def test_metafor():
    # rma(g, 4 / n + g^2 / (2 * n), method = "PM"), with each study's g on limma's moderated SD
    selector = MetaAnalysisSelector().fit(X, CASE, study=STUDY)
    pooled = np.transpose([selector.effect_, selector.se_, selector.tau2_, selector.pvalues_])
    expected = [
        [0.2427396741, 0.2914121644, 0, 4.048576164e-01],
        [0.2079159450, 0.2997032165, 0.01141022606, 4.878456202e-01],
        [1.5948402418, 0.3326030521, 0, 1.626538321e-06],
        [-1.5377606750, 0.7056189561, 1.13286121640, 2.930883331e-02],
        [1.9546559547, 0.8209942178, 1.61430685400, 1.727320798e-02],
    ]
    assert_allclose(pooled[[0, 1, 5, 9, 24]], expected, rtol=1e-6)
    assert GENE[selector.significant_].tolist() == [6, 12, 15, 16, 20, 28]


def test_sva():
    # t(ComBat(t(x), batch = s))
    expected = [
        [3.0527522917, 3.4211556836, -1.921992258],
        [2.9367083909, 0.4991292921, -1.984728027],
        [0.8300010119, 2.2602574303, -2.039913701],
    ]
    corrected = ComBat().fit_transform(X, study=STUDY)
    assert_allclose(corrected[np.ix_([0, 10, 47], [0, 1, 29])], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("values", "pairs", "scores"),
    [
        (
            X,
            [[15, 6], [10, 30], [16, 11], [28, 25], [21, 26], [4, 12], [22, 2]],
            [0.791667, 0.708334, 0.625001, 0.541667, 0.458334, 0.416667, 0.416667],
        ),
        (
            X.round(),
            [[15, 6], [16, 11], [10, 30], [28, 25], [3, 12]],
            [0.770834, 0.604167, 0.5625, 0.541667, 0.395834],
        ),
    ],
    ids=["no ties", "ties"],
)
def test_switchbox(values, pairs, scores):
    # SWAP.Train.KTSP(t(x), factor(case), krange = c(3, 5, 7, 9), FilterFunc = NULL)
    model = KTSP(k_max=9).fit(values, CASE)
    assert GENE[model.pairs_].tolist() == pairs
    assert_allclose(model.study_scores_[0], scores, atol=2e-6)


def test_lme4():
    # lmer(qlogis((1 + difference) / 2) ~ x + (1 | classifier) + (1 | scenario) +
    #      (1 | scenario:level))
    cells = np.array(list(product(range(1, 5), range(1, 7), range(1, 4))))
    classifier, scenario, level = cells.T
    x = scenario % 3
    difference = 0.03 * x + 0.04 * np.sin(3 * classifier) + 0.03 * np.sin(scenario**2)
    difference += 0.02 * np.sin(scenario * level**2) + 0.02 * np.sin(np.arange(1, 73) ** 2)
    data = pd.DataFrame(cells, columns=["classifier", "scenario", "level"])
    fit = fit_mixed_model(data.assign(x=x, difference=difference))
    expected = {
        "intercept": -0.01801865619,
        "slope": 0.06040425557,
        "se": 0.03001610383,
        "sd_classifier": 0.02962729922,
        "sd_scenario": 0.05564510866,
        "sd_level": 0.03633838856,
        "sd_residual": 0.02842428782,
    }
    assert {name: fit[name] for name in expected} == pytest.approx(expected, rel=1e-3)
