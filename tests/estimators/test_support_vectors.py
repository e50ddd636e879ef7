import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from crossstudy.methods import LinearSVM, RadialSVM
from crossstudy.methods.base import class_weights
from crossstudy.methods.learners import SVM
from crossstudy.methods.svm import classifiers, interior_point


def samples(n_samples, n_genes, effect, n_classes=2):
    rng = np.random.default_rng(0)
    y = rng.choice(n_classes, n_samples, p=np.arange(1, n_classes + 1) / sum(range(n_classes + 1)))
    return rng.normal(8, 1, (n_samples, n_genes)) + effect * (y[:, None] == np.arange(n_genes)), y


def loss(weights, intercept, X, y, costs):
    hinges = np.maximum(0, 1 - (2 * y - 1) * (X @ weights + intercept))
    return weights @ weights / 2 + costs @ hinges


@pytest.mark.parametrize("effect", [0, 1, 12])  # from no signal to classes that do not touch
@pytest.mark.parametrize("cost", [0.001, 1, 20])
def test_the_interior_point_is_libsvms_optimum(effect, cost):
    X, y = samples(150, 12, effect)
    costs = cost * class_weights(y == 1)
    exact = SVC(kernel="linear", tol=1e-7).fit(X - 8, y, costs)
    weights, intercept = interior_point.widest_margin(X, y == 1, costs)
    best = loss(exact.coef_[0], exact.intercept_[0], X - 8, y, costs)
    assert loss(weights, intercept, X, y, costs) <= best * (1 + 1e-7)
    assert_allclose(weights, exact.coef_[0], atol=2e-3 * np.abs(weights).max())


@pytest.mark.parametrize("scale", [1e-3, 1e4])
def test_repeated_samples_and_constant_genes_on_any_scale(scale, recwarn):
    X, y = samples(100, 5, 1)
    X = scale * np.column_stack([X, X[:, 0], np.ones(len(X))])
    once = interior_point.widest_margin(X, y == 1, np.full(100, 2.0))
    twice = interior_point.widest_margin(np.tile(X, (2, 1)), np.tile(y == 1, 2), np.ones(200))
    assert_allclose(X @ twice[0] + twice[1], X @ once[0] + once[1], atol=1e-3)
    assert not recwarn


@pytest.mark.parametrize(("n_samples", "tolerance"), [(200, 0.002), (1100, 0.02)])
@pytest.mark.parametrize("class_weight", [None, "balanced", {"b": 3}])
def test_it_scores_as_scikit_learn_does(n_samples, tolerance, class_weight):
    X, y = samples(n_samples, 10, 1)
    labels, settings = np.array(["a", "b"])[y], {"C": 0.5, "class_weight": class_weight}
    expected = SVC(kernel="linear", **settings).fit(X, labels).decision_function(X)
    assert_allclose(
        LinearSVM(**settings).fit(X, labels).decision_function(X), expected, 0, tolerance
    )


@pytest.mark.parametrize("n_samples", [300, 1100])
def test_of_many_equally_good_intercepts_the_middle_one_is_taken(n_samples):
    X, y = samples(n_samples, 5, 1)
    model = LinearSVM(1e-6, "balanced").fit(X, y)
    # Every sample lies inside the gap, until the highest case or the lowest control leaves it.
    scores = model.decision_function(X)
    assert scores[y == 1].max() == pytest.approx(-scores[y == 0].min(), rel=1e-4)


def test_a_hard_margin_is_left_to_libsvm():
    X, y = samples(1100, 5, 20)
    assert LinearSVM(np.inf).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("largest_kernel", [0, 10**6])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (LinearSVM(), SVC(kernel="linear")),
        (RadialSVM(), make_pipeline(StandardScaler(), SVC(gamma="auto"))),
    ],
)
def test_calls_and_scores_are_libsvms(ours, theirs, largest_kernel, n_classes, monkeypatch):
    monkeypatch.setattr(classifiers, "_MOST_KERNEL_BYTES", largest_kernel)
    X, y = samples(900, 40, 0.5, n_classes)
    ours, theirs = (model.fit(X[:100], y[:100]) for model in (ours, theirs))
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-6)
    assert_array_equal(ours.predict(X), theirs.predict(X))


def test_the_tuned_svm_gives_the_same_models_from_either_solver(monkeypatch):
    X, y = samples(120, 8, 1)
    X, learner = X - 8, SVM(costs=[1e-4, 0.001, 0.1, 1, 5])
    grid = learner.grid(*X.shape)
    few = learner.fit(X, y == 1, grid, 0)
    monkeypatch.setattr(interior_point, "_MANY_SAMPLES", 50)
    many = learner.fit(X, y == 1, grid, 0)
    assert 0 < np.abs(many.scores(X) - few.scores(X)).max() < 0.02


def test_the_radial_machine_does_not_change_with_its_callers_array():
    X, y = np.random.default_rng(0).normal(size=(30, 5)), np.arange(30) % 2
    model, new = RadialSVM().fit(X, y), X[:4].copy()
    before = model.decision_function(new)
    X *= 2
    np.testing.assert_array_equal(model.decision_function(new), before)
