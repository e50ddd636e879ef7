import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from crossstudy.methods import LimmaSelector, TunedClassifier, learners

ALL = [getattr(learners, name)() for name in learners.__all__]
each_learner = pytest.mark.parametrize("learner", ALL, ids=learners.__all__)


def draw(seed, size, n_genes, effect):
    y = np.arange(size) % 2
    X = np.random.default_rng(seed).normal(size=(size, n_genes))
    return X + effect * np.outer(y, np.arange(n_genes) < 10), y


def test_scores_equal_those_of_a_pipeline_refitted_in_each_fold():
    X, y = draw(0, 50, 300, effect=0.6)
    model = TunedClassifier(learners.KNN(), LimmaSelector()).fit(X, y)
    seed = np.random.RandomState(0).randint(2**31 - 1)
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    pipelines = [
        make_pipeline(LimmaSelector(point["n_genes"]), KNeighborsClassifier(point["k"]))
        for point in model.grid_
    ]
    expected = [balanced_accuracy_score(y, cross_val_predict(p, X, y, cv=folds)) for p in pipelines]
    assert len(expected) == 16
    np.testing.assert_allclose(model.cv_scores_, expected)
    new, _ = draw(1, 100, 300, effect=0.6)
    best = pipelines[int(np.argmax(np.round(expected, 12)))].fit(X, y)
    np.testing.assert_array_equal(model.predict(new), best.predict(new))


@each_learner
@pytest.mark.parametrize("selector", [None, LimmaSelector()], ids=["given", "limma"])
@pytest.mark.slow
def test_the_mean_over_the_grid_is_at_chance_on_noise(learner, selector):
    """With genes chosen outside the folds it would be near 0.95."""
    if isinstance(learner, learners.RandomForest):
        learner = learners.RandomForest(n_trees=50)
    model = TunedClassifier(learner, selector)
    n_genes = 50 if selector is None else 500
    means = [model.fit(*draw(seed, 30, n_genes, 0)).cv_scores_.mean() for seed in range(12)]
    assert np.mean(means) == pytest.approx(0.5, abs=0.09)


@each_learner
def test_it_learns_a_clear_signal(learner):
    model = TunedClassifier(learner, LimmaSelector(50)).fit(*draw(0, 40, 200, effect=2))
    assert model.score(*draw(1, 200, 200, effect=2)) > 0.85


@each_learner
@pytest.mark.parametrize(
    ("size", "n_genes", "selector"), [(4, 1, None), (5, 30, None), (6, 3, LimmaSelector())]
)
def test_grids_are_clipped_to_tiny_data(learner, size, n_genes, selector):
    X, y = draw(0, size, n_genes, effect=5)
    X[:, 1:2] = 3.0
    model = TunedClassifier(learner, selector).fit(X, y)
    assert model.best_params_["n_genes"] <= n_genes
    assert np.isfinite(model.decision_function(X)).all()


def test_few_gene_learners_tune_up_to_the_smaller_class():
    X, _ = draw(0, 60, 300, effect=0)
    model = TunedClassifier(learners.DLDA(), LimmaSelector()).fit(X, np.arange(60) < 22)
    assert [point["n_genes"] for point in model.grid_] == [5, 10, 15, 20]
