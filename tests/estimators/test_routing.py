"""A step that needs the studies gets them however it is wrapped, or the method is refused."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import AdaBoostClassifier, StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import (
    GridSearchCV,
    LeaveOneGroupOut,
    RepeatedStratifiedKFold,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from crossstudy import methods
from crossstudy.harness import LeaveOneStudyOut, Method, Study, TwoClasses, UserError, benchmark
from crossstudy.harness.running.folds import folds_within
from crossstudy.harness.running.samples import stack
from crossstudy.harness.running.training import held_out_outputs, train
from crossstudy.methods import MetaAnalysisSelector, MetaKTSP, TunedClassifier, learners
from crossstudy.methods.routing import fit_routed
from crossstudy.simulators import Heterogeneous

DECOYS = Heterogeneous(4, 60, 24, n_true=10, n_specific=5, effect=0.8, specific_effect=8)
LOGISTIC = LogisticRegression(tol=1e-10)
CLASSIFIERS = [
    MetaKTSP(),
    methods.CrossStudyLDA(),
    methods.SignatureScore(),
    methods.StudyEnsemble(LOGISTIC),
]
TRANSFORMERS = [MetaAnalysisSelector(), methods.ComBat(), methods.QuantileNormalizer()]
WRAPPERS = {
    "Pipeline": make_pipeline,
    "GridSearchCV": lambda inner: GridSearchCV(inner, {}, cv=2),
    "TunedClassifier": lambda inner: TunedClassifier(inner, cv=2),
    "all three": lambda inner: GridSearchCV(make_pipeline(TunedClassifier(inner, cv=2)), {}, cv=2),
}
seeds = st.integers(0, 2**32)


def fitted(method, seed):
    test, *training = DECOYS(np.random.default_rng(seed)).studies
    model = train(method.seeded(0), training, TwoClasses())
    return model, model.predict(test.X).scores


def name_of(part):
    return type(part).__name__


@pytest.mark.parametrize("strategy", ["meta", "mega"])
@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=name_of)
@settings(max_examples=1, phases=[Phase.generate])
@given(seeds)
def test_a_wrapped_classifier_is_the_bare_one(classifier, strategy, seed):
    _, bare = fitted(Method(classifier, strategy, None), seed)
    for wrap in WRAPPERS.values():
        np.testing.assert_allclose(fitted(Method(wrap(classifier), strategy, None), seed)[1], bare)


@pytest.mark.parametrize("transformer", TRANSFORMERS, ids=name_of)
@settings(max_examples=1, phases=[Phase.generate])
@given(seeds)
def test_a_wrapped_transformer_is_the_bare_one(transformer, seed):
    key = "selector" if hasattr(transformer, "get_support") else "preprocess"
    bare, scores = fitted(Method(LOGISTIC, **{"preprocess": None, key: transformer}), seed)
    estimators = [wrap(make_pipeline(transformer, LOGISTIC)) for wrap in WRAPPERS.values()]
    for estimator in (*estimators, TunedClassifier(LOGISTIC, transformer, cv=2)):
        model, wrapped = fitted(Method(estimator, preprocess=None), seed)
        np.testing.assert_allclose(wrapped, scores, atol=1e-6)
        assert model.method.uses_test_cohort == bare.method.uses_test_cohort
        assert model.details.get("genes") == bare.details.get("genes")


@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=name_of)
def test_the_studies_make_a_difference_there(classifier):
    meta, mega = (fitted(Method(classifier, s, None), 0)[1] for s in ("meta", "mega"))
    assert not np.allclose(meta, mega)


def test_a_learner_that_takes_the_top_genes_gets_them_best_first_in_a_pipeline_too():
    dlda, selector = TunedClassifier(learners.DLDA()), MetaAnalysisSelector(min_genes=30)
    bare, scores = fitted(Method(dlda, preprocess=None, selector=selector), 0)
    model, wrapped = fitted(Method(make_pipeline(selector, dlda), preprocess=None), 0)
    np.testing.assert_allclose(wrapped, scores)
    assert model.details["genes"] == bare.details["genes"]


def test_benchmark_finds_a_meta_analysis_inside_a_wrapper():
    results = benchmark(DECOYS, {"bare": MetaKTSP(), "wrapped": make_pipeline(MetaKTSP())})
    assert results.groupby("test")["auc"].nunique().eq(1).all()


def test_a_splitter_gets_the_studies_as_its_groups():
    grid, studies = {"C": [0.001, 1]}, DECOYS(np.random.default_rng(0)).studies
    X, y, study, _ = stack(studies, np.arange(60))
    by_hand = [
        cross_val_score(
            LogisticRegression(C=cost), X, y, groups=study, cv=LeaveOneGroupOut(),
            scoring=lambda model, X, y: balanced_accuracy_score(y, model.predict(X)),
        ).mean()
        for cost in grid["C"]
    ]  # fmt: skip
    search = GridSearchCV(
        LogisticRegression(), grid, scoring="balanced_accuracy", cv=LeaveOneGroupOut()
    )
    model = train(Method(make_pipeline(search), preprocess=None).seeded(0), studies, TwoClasses())
    np.testing.assert_allclose(model.method.estimator[0].cv_results_["mean_test_score"], by_hand)
    tuned = TunedClassifier(LogisticRegression(), cv="study", grid=grid)
    np.testing.assert_allclose(tuned.fit(X, y, study=study).cv_scores_, by_hand)
    with pytest.raises(ValueError, match="at least 2 training studies"):
        tuned.fit(X, y)


def test_outside_the_harness_scikit_learns_own_routing_needs_no_requests():
    X, y, study, _ = stack(DECOYS(np.random.default_rng(0)).studies, np.arange(60))
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(MetaAnalysisSelector(), methods.KTSP()).fit(X, y, study=study)
    assert pipeline[0].study_effects_.shape == (4, 60)


class KeepsStudiesToItself(ClassifierMixin, BaseEstimator):
    def __init__(self, inner):
        self.inner = inner

    def fit(self, X, y):
        self.inner_ = clone(self.inner).fit(X, y)
        return self

    def predict(self, X):
        return self.inner_.predict(X)


@pytest.mark.parametrize(
    "wrap",
    [
        KeepsStudiesToItself,
        AdaBoostClassifier,
        lambda inner: make_pipeline(KeepsStudiesToItself(inner)),
        lambda inner: StackingClassifier([("first", inner)], final_estimator=clone(inner)),
    ],
)
def test_a_wrapper_that_would_lose_the_studies_is_refused(wrap):
    with pytest.raises(UserError, match="MetaAnalysisSelector needs each sample's study"):
        Method(wrap(make_pipeline(MetaAnalysisSelector(), LOGISTIC)))
    Method(wrap(TunedClassifier(learners.Ridge())))  # which has no use for them


def repeated_patients(seed):
    """Three near copies of each of 30 patients, whose labels are random."""
    rng, patients = np.random.default_rng(seed), np.tile(np.arange(30), 3)
    X = rng.normal(size=(30, 40))[patients] + rng.normal(0, 0.1, (90, 40))
    return Study("A", X, patients % 2, patients=patients)


NEAREST = KNeighborsClassifier(1)
REPEATED_FOLDS = RepeatedStratifiedKFold(n_repeats=2, random_state=0)


@pytest.mark.parametrize(
    ("model", "score"),
    [
        (TunedClassifier(NEAREST), lambda model: model.cv_scores_.mean()),
        (TunedClassifier(learners.RandomForest(n_trees=20)), lambda model: model.cv_scores_.mean()),
        (make_pipeline(GridSearchCV(NEAREST, {})), lambda model: model[0].best_score_),
        (GridSearchCV(NEAREST, {}, cv=REPEATED_FOLDS), lambda model: model.best_score_),
    ],
    ids=["folds", "bags", "scikit-learn's folds", "its other splitters"],
)
def test_tuning_keeps_a_patients_samples_together(model, score):
    studies = [repeated_patients(seed) for seed in range(4)]
    apart = [score(fit_routed(clone(model), s.X, s.y)) for s in studies]
    together = [score(fit_routed(clone(model), s.X, s.y, patient=s.patients)) for s in studies]
    assert np.mean(together) < 0.62 < 0.85 < np.mean(apart)


@pytest.mark.filterwarnings("ignore:In .*count as one patient")
def test_validation_within_a_study_keeps_a_patients_samples_together():
    method, studies = Method(NEAREST, "single"), [repeated_patients(seed) for seed in range(4)]
    right = [
        held_out_outputs([method], folds_within(s, TwoClasses(), 5, 0), TwoClasses(), 0)[0][
            s.name
        ].calls
        == s.y
        for s in studies
    ]
    assert np.mean(right) < 0.62
    renamed = [Study(str(n), s.X, s.y, patients=s.patients) for n, s in enumerate(studies)]
    protocol = LeaveOneStudyOut(internal_validation=0.4)
    assert benchmark(renamed, {"m": method}, protocol=protocol)["internal_accuracy"].mean() < 0.7


def test_recommendeds_threshold_comes_from_folds_of_patients():
    studies, model = [repeated_patients(seed) for seed in range(6)], methods.CrossStudyLDA()
    apart = [model.fit(s.X, s.y).separation_ for s in studies]
    together = [model.fit(s.X, s.y, patient=s.patients).separation_ for s in studies]
    assert np.mean(together) < 0.3 < 0.6 < np.mean(apart)


class Spy(GaussianNB):
    """The first column is each sample's patient."""

    def fit(self, X, y):
        self.patients_ = set(X[:, 0])
        return super().fit(X[:, 1:], y)

    def predict_proba(self, X):
        assert self.patients_.isdisjoint(X[:, 0])
        return super().predict_proba(X[:, 1:])


@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline])
def test_stacking_holds_out_whole_patients_and_can_be_fitted_again(wrap):
    model = wrap(StackingClassifier([("spy", Spy())]))
    for n_samples in (60, 40):
        patient = np.arange(n_samples) // 2
        y, noise = patient % 2, np.random.default_rng(0).normal(size=n_samples)
        model = fit_routed(
            clone(model), np.column_stack([patient, noise + 9 * y]), y, patient // 10, patient
        )
        assert model.predict(np.array([[-1, 0], [-2, 9]])).tolist() == [0, 1]
