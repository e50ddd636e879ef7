"""What the papers measure beside accuracy, and the configs that restore their own choices."""

import numpy as np
import pytest
from msgspec import ValidationError, convert
from scipy.stats import rankdata, zscore

from crossstudy.api.config.composing import compose_jobs
from crossstudy.api.config.data_defaults import complete
from crossstudy.api.config.jobs import Builder
from crossstudy.api.config.order import Order
from crossstudy.harness import Collection, Method, Study, UserError, benchmark, metrics
from crossstudy.harness.core.records import Finished
from crossstudy.methods import (
    KTSP,
    CohortQuantileNormalizer,
    LimmaSelector,
    MetaAnalysisSelector,
    MetaKTSP,
    TunedClassifier,
    learners,
)


def studies(effect, n_genes=30):
    """Rounded, so that some votes are ties. The first gene falls in cases, and the second rises."""
    rng, y = np.random.default_rng(0), np.arange(21) % 2
    means = np.outer(y - 0.5, np.pad([-effect, effect], (0, n_genes - 2)))
    return Collection([Study(name, rng.normal(means).round(1), y) for name in "ABC"])


def job_of(*words):
    composed, builder = compose_jobs("config", Order(words, sweeps=True)), Builder()
    return builder.job(complete(composed[:1], builder)[0][0][0])


def test_pairs_are_scored_in_the_left_out_study_by_their_definition():
    collection = studies(1)
    wanted = {"kept": metrics.pair_score, "lost": metrics.pair_score_drop}
    methods = {"pairs": Method(KTSP(k=5), "single"), "other": TunedClassifier(learners.DLDA())}
    results = benchmark(collection, methods, metrics=wanted).set_index("method")
    assert results.loc["other", "kept"].isna().all()
    for row in results.loc["pairs"].itertuples():
        train, test = collection[row.train], collection[row.test]
        model = KTSP(k=5).fit(train.X, train.y)
        first, second = (test.X[:, genes] for genes in model.pairs_.T)
        is_below = (first < second) + (first == second) / 2
        expected = is_below[test.y == 1].mean() - is_below[test.y == 0].mean()
        assert (row.kept, row.lost) == pytest.approx(
            (expected, model.study_scores_.mean() - expected)
        )


@pytest.mark.parametrize("votes", [["+", "+-"], ["+"], ["+", "x"], ["+-", "0-"]])
def test_damaged_votes_are_refused(votes):
    answers = {"calls": [0, 1], "scores": [-1, 1], "votes": ["-", "+"]}
    record = {"seconds": 0, "details": {"pairs": [["a", "b"]]}, "tests": {"A": answers}}
    convert(record | {"warnings": []}, Finished)
    answers["votes"] = votes
    with pytest.raises(ValidationError):
        convert(record | {"warnings": []}, Finished)


def test_robustness_tells_a_real_choice_from_a_chance_one():
    methods = {
        "pair": MetaKTSP(k=1),
        "genes": Method(
            TunedClassifier(learners.DLDA()), "ma", None, MetaAnalysisSelector(1e-4, 2)
        ),
    }
    clear, noise = (
        benchmark(studies(effect), methods, metrics={"again": metrics.robustness(6)})
        .groupby("method")["again"]
        .mean()
        for effect in (3, 0)
    )
    assert (clear > 0.8).all()
    assert (noise < 0.6).all()


def test_bootstraps_are_paid_for_only_when_asked():
    plain = job_of("method=meta_tsp")
    asked = job_of("method=meta_tsp", "evaluator=[youden,robustness]")
    assert (plain.bootstraps, asked.bootstraps) == (0, 50)
    keys = [{fit.key for fit in job.plan(job.data.outline, 0).fits} for job in (plain, asked)]
    assert (plain.key != asked.key, keys[0] & keys[1]) == (True, set())


def test_a_cohort_is_normalised_as_a_whole():
    train, test = np.random.default_rng(0).lognormal(size=(2, 8, 20))
    quantiles = np.sort(test, axis=1).mean(axis=0)[rankdata(test, axis=1).astype(int) - 1]
    normalised = CohortQuantileNormalizer().fit(train).transform(test)
    np.testing.assert_allclose(normalised, zscore(quantiles, axis=1, ddof=1))


@pytest.mark.parametrize(("n_true", "n_taken"), [(12, 12), (2, 5)])
def test_limma_can_keep_to_its_significant_genes(n_true, n_taken):
    y = np.arange(40) % 2
    X = np.random.default_rng(0).normal(np.outer(y, np.arange(300) < n_true) * 3)
    selector = LimmaSelector(fdr=0.001, significant_only=True).fit(X, y)
    assert (len(selector.ranking_), set(selector.ranking_[:n_true])) == (n_taken, {*range(n_true)})
    assert ("fallback" in selector.describe(np.arange(300))) == (n_true < 5)


def test_the_published_choices_reach_every_method_that_they_concern():
    job = job_of("experiment=metaktsp_as_published")
    marked = {name for name, method in job.methods.items() if method.uses_test_cohort}
    assert (marked, len(job.replicates)) == ({n for n in job.methods if "tsp" not in n}, 50)
    methods = job_of("experiment=novianti_as_published").methods
    selectors = [m.estimator.selector for name, m in methods.items() if name.startswith("limma")]
    assert [selector.significant_only for selector in selectors] == [True] * 11

    few = job_of("experiment=metaktsp_as_published", "method=[meta_tsp,mega_svm]").methods
    assert {n: m.uses_test_cohort for n, m in few.items()} == {"meta_tsp": False, "mega_svm": True}
    with pytest.raises(UserError, match="mega_rf"):
        job_of(
            "experiment=metaktsp_as_published", "method=meta_tsp", "method.mega_rf.gene_filter=9"
        )
