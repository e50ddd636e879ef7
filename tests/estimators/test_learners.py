"""Each learner's fit for a whole grid, against scikit-learn's fit for one point of it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from crossstudy.methods import learners

rng = np.random.default_rng(0)
y = np.arange(90) % 3 == 0
X, NEW = rng.normal(size=(90, 12)), rng.normal(size=(300, 12))
X[:, :4] += np.outer(y - 0.5, [1.5, -1, 1, 0.5])
WEIGHTS = compute_sample_weight("balanced", y)


def each_point(learner, X=X, new=NEW):
    grid = learner.grid(*X.shape)
    return zip(grid, learner.fit(X, y, grid, seed=0).scores(new).T, strict=True)


def test_lda_is_the_textbook_discriminant():
    means = np.array([X[~y].mean(axis=0), X[y].mean(axis=0)])
    residuals = X - means[y.astype(int)]
    expected = (NEW - means.mean(axis=0)) @ np.linalg.solve(
        residuals.T @ residuals, means[1] - means[0]
    )
    ((_, scores),) = each_point(learners.LDA())
    assert_allclose(
        scores / np.linalg.norm(scores), expected / np.linalg.norm(expected), atol=1e-10
    )


def test_dlda_is_the_nearest_centroid_in_pooled_sds():
    oracle = NearestCentroid().fit(X, y)
    distances = [
        (((NEW - c) / oracle.within_class_std_dev_) ** 2).sum(1) for c in oracle.centroids_
    ]
    ((_, scores),) = each_point(learners.DLDA())
    assert_allclose(scores, (distances[0] - distances[1]) / 2)


def test_scda_has_the_shrunken_centroids():
    for point, scores in each_point(learners.SCDA()):
        oracle = NearestCentroid(shrink_threshold=point["threshold"]).fit(X, y)
        sd = oracle.within_class_std_dev_ + np.median(oracle.within_class_std_dev_)
        distances = [(((NEW - centroid) / sd) ** 2).sum(axis=1) for centroid in oracle.centroids_]
        assert_allclose(scores, (distances[0] - distances[1]) / 2, atol=1e-10)


def test_knn():
    for point, scores in each_point(learners.KNN()):
        oracle = KNeighborsClassifier(point["k"]).fit(X, y)
        assert_allclose(scores + 0.5, oracle.predict_proba(NEW)[:, 1], atol=1e-12)


@pytest.mark.parametrize("n_genes", [12, 150])
def test_ridge_and_svm(n_genes):
    rng = np.random.default_rng(1)
    wide, new = (np.hstack([Z, rng.normal(size=(len(Z), n_genes - 12))]) for Z in (X, NEW))
    for point, scores in each_point(learners.Ridge(), wide, new):
        oracle = LogisticRegression(C=1 / point["penalty"], tol=1e-12, max_iter=5000)
        assert_allclose(scores, oracle.fit(wide, y, WEIGHTS).decision_function(new), atol=2e-3)
    for point, scores in each_point(learners.SVM(), wide, new):
        oracle = SVC(kernel="linear", C=point["cost"], class_weight="balanced").fit(wide, y)
        assert_allclose(scores, oracle.decision_function(new), atol=0.05)


@pytest.mark.filterwarnings("ignore:l1_ratio")
@pytest.mark.parametrize("learner", [learners.Lasso(), learners.ElasticNet(mixings=(0.01, 0.5))])
def test_lasso_and_elastic_net(learner):
    largest = np.abs(X.T @ (WEIGHTS * (y - 0.5))).max()
    for point, scores in each_point(learner):
        oracle = LogisticRegression(
            C=point["mixing"] / (point["fraction"] * largest),
            l1_ratio=point["mixing"],
            solver="saga",
            tol=1e-9,
            max_iter=100_000,
            random_state=0,
        )
        if getattr(oracle, "penalty", None) == "l2":  # before scikit-learn 1.8
            oracle.set_params(penalty="elasticnet")
        assert_allclose(scores, oracle.fit(X, y, WEIGHTS).decision_function(NEW), atol=0.01)


@pytest.mark.parametrize("decimals", [0, 4])
def test_boosting(decimals):
    tied = X.round(decimals)
    oracle = GradientBoostingClassifier(learning_rate=0.01, n_estimators=200, max_depth=1)
    stages = list(oracle.fit(tied, y, WEIGHTS).staged_decision_function(tied))
    for point, scores in each_point(learners.BoostedStumps((50, 100, 200)), tied, tied):
        assert_allclose(scores, stages[point["n_trees"] - 1].ravel(), atol=1e-8)


@pytest.mark.parametrize(("factor", "leaf_size", "decimals"), [(0.25, 1, 4), (2, 3, 4), (1, 2, 0)])
@pytest.mark.slow
def test_forest_agrees_within_the_noise_of_its_draws(factor, leaf_size, decimals):
    """Balanced classes, for releases of scikit-learn differ in how they weigh a bootstrap."""
    rows = np.r_[np.flatnonzero(y), np.flatnonzero(~y)[:30]]
    tied, learner = X[rows].round(decimals), learners.RandomForest(5000, (factor,), (leaf_size,))
    (point,) = learner.grid(*tied.shape)
    forest = learner.fit(tied, y[rows], [point], seed=0)
    oracle = RandomForestClassifier(
        1000,
        max_features=point["genes_per_split"],
        min_samples_leaf=leaf_size,
        oob_score=True,
        random_state=0,
    ).fit(tied, y[rows])
    votes, out_of_bag = forest.scores(NEW) + forest.cuts, forest.out_of_bag + forest.cuts
    assert np.abs(votes[:, 0] - oracle.predict_proba(NEW)[:, 1]).mean() < 0.016
    assert np.abs(out_of_bag[:, 0] - oracle.oob_decision_function_[:, 1]).mean() < 0.025


def test_a_forest_does_not_favour_the_larger_class():
    labels = np.r_[np.arange(100) < 80, np.arange(1000) < 500]
    data = np.random.default_rng(0).normal(0.7 * np.outer(labels, np.arange(100) < 20))
    forest = learners.RandomForest().fit(
        data[:100], labels[:100], [{"genes_per_split": 10, "leaf_size": 1}], seed=0
    )
    right = (forest.scores(data[100:])[:, 0] > 0) == labels[100:]
    assert min(right[:500].mean(), right[500:].mean()) > 0.7


@pytest.mark.parametrize(("size", "decay"), [(1, 0.5), (3, 0.25), (5, 2**-4)])
def test_network_reaches_a_minimum_of_its_objective(size, decay):
    def forward(parameters, X):
        units, outputs = parameters[: -size - 1].reshape(size, -1), parameters[-size - 1 : -1]
        scores = expit(X @ units[:, :-1].T + units[:, -1]) @ outputs + parameters[-1]
        return scores, (units[:, :-1] ** 2).sum() + (outputs**2).sum()

    def objective(parameters):
        scores, squares = forward(parameters, X)
        return WEIGHTS @ (np.logaddexp(0, scores) - y * scores) + decay * squares

    model = learners.NeuralNet(max_iter=1000).fit(X, y, [{"size": size, "decay": decay}], seed=0)
    (found,) = model.parameters
    assert_allclose(model.scores(NEW)[:, 0], forward(found, NEW)[0])
    assert objective(found) == pytest.approx(minimize(objective, found).fun, rel=1e-3)
