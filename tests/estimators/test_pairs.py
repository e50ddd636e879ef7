import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brute_force
from crossstudy.harness import Method, Study, TwoClasses
from crossstudy.harness.running.training import train, train_together
from crossstudy.methods import KTSP, MetaKTSP, PairIndicators
from crossstudy.methods.pairs import combining, scan, screening

RULES = ["mean", "weighted_mean", "fisher", "stouffer"]
seeds = st.integers(0, 2**32)
levels = st.sampled_from([2, 3, 6, 10**9])  # few distinct values mean heavy ties


def draw_studies(seed, n_studies, n_genes, n_levels, largest_class=8):
    rng, studies = np.random.default_rng(seed), []
    for _ in range(n_studies):
        y = rng.permutation(np.repeat([0, 1], rng.integers(2, largest_class + 1, 2)))
        X = rng.integers(0, n_levels, (len(y), n_genes)).astype(float)
        X[:, : n_genes // 4] += np.outer(y, rng.integers(-1, 2, n_genes // 4)) * (n_levels // 2)
        studies.append((X, y))
    return studies


def stacked(studies):
    names = np.repeat(range(len(studies)), [len(y) for _, y in studies])
    return np.vstack([X for X, _ in studies]), np.concatenate([y for _, y in studies]), names


def as_tuples(pairs):
    return [tuple(pair) for pair in pairs.tolist()]


@settings(max_examples=200)
@given(seeds, st.integers(1, 4), st.integers(2, 16), levels, st.sampled_from(RULES))
def test_pairs_k_and_calls_equal_brute_force(seed, n_studies, n_genes, n_levels, rule):
    *studies, (new, _) = draw_studies(seed, n_studies + 1, n_genes, n_levels)
    pairs = brute_force.best_pairs(studies, rule, 7)
    assert as_tuples(MetaKTSP(rule, k=len(pairs)).fit(*stacked(studies)).pairs_) == pairs
    pairs = pairs[: brute_force.k_by_variance(studies, pairs)]
    model = MetaKTSP(rule, k_max=7).fit(*stacked(studies))
    assert as_tuples(model.pairs_) == pairs
    scores = [[float(brute_force.score(X, y, *pair)) for pair in pairs] for X, y in studies]
    np.testing.assert_allclose(model.study_scores_, scores, atol=1e-15)
    assert model.predict(new).tolist() == brute_force.predict(studies, pairs, new)


@pytest.mark.parametrize(
    ("rule", "n_levels", "largest_class"),
    [("mean", 3, 3), ("mean", 10**9, 170), ("fisher", 6, 40), ("stouffer", 2, 40)],
)
def test_many_blocks_of_genes_and_runs_of_samples(rule, n_levels, largest_class, monkeypatch):
    """Enough pairs to fill the buffers, so that later ones are screened against a floor."""
    studies = draw_studies(1, 2, 200, n_levels, largest_class)
    expected = brute_force.best_pairs_of_many(studies, rule, 9)
    assert as_tuples(MetaKTSP(rule, k=9).fit(*stacked(studies)).pairs_) == expected
    monkeypatch.setattr(scan, "_PILOT_GENES", 48)
    assert as_tuples(MetaKTSP(rule, k=9).fit(*stacked(studies)).pairs_) == expected


@given(seeds, st.integers(1, 9), st.sampled_from(RULES))
def test_no_pair_that_reaches_a_floor_is_stopped_at_its_gate(seed, n_studies, rule):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, 300, (n_studies, 2))
    query = screening.Query(
        tuple(((2 * m,), (2 * m + 1,)) for m in range(n_studies)), None, rule, 1
    )
    sd = combining.null_sd(sizes)
    # Equal scores and equal z are where the bounds are tightest.
    directions = np.vstack([rng.normal(size=(5, n_studies)), np.ones(n_studies), sd, sd**2])
    scores = rng.random((8, 1)) * directions / np.abs(directions).max(axis=1, keepdims=True)
    floors = np.maximum(*combining.evidence(rule, scores, sizes))
    for own, floor in zip(scores, floors, strict=True):
        assert screening.gate(query, sizes.ravel(), floor) <= np.sum((own / sd) ** 2)


def test_a_class_of_over_32767_samples():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], [40_000, 70_000])
    X = rng.integers(0, 9, (len(y), 6)) + np.outer(y, [0, 9, 1, 0, 2, 0])
    model = KTSP(k=3).fit(X, y)
    assert as_tuples(model.pairs_) == brute_force.best_pairs([(X, y)], "mean", 3)
    assert model.study_scores_[0, 0] == pytest.approx(brute_force.score(X, y, *model.pairs_[0]))


def test_threads_change_nothing():
    X, y, study = stacked(draw_studies(0, 3, 2200, 4, largest_class=12))
    alone, together = (MetaKTSP(k=29, n_jobs=n).fit(X, y, study).pairs_ for n in (1, 4))
    np.testing.assert_array_equal(alone, together)


@settings(max_examples=10)
@given(seeds, levels)
def test_k_by_leave_one_out_equals_brute_force(seed, n_levels):
    ((X, y),) = draw_studies(seed, 1, 10, n_levels)
    assert KTSP("cv", 5, "loo").fit(X, y).k_ == brute_force.k_by_leaving_one_out(X, y, 5)


@settings(max_examples=10)
@given(seeds, levels)
def test_k_by_five_folds_equals_brute_force(seed, n_levels):
    studies = draw_studies(seed, 3, 10, n_levels, largest_class=12)
    fold_seed = np.random.RandomState(0).randint(2**31 - 1)
    folds = [np.empty(len(y), int) for _, y in studies]
    for own, (_, y) in zip(folds, studies, strict=True):
        for label in (0, 1):
            rng = np.random.default_rng([fold_seed, label])
            own[y == label] = rng.permutation(sum(y == label)) % 5
    merits = dict.fromkeys((1, 3, 5), 0)
    for fold in range(5):
        split = [(X, y, own == fold) for (X, y), own in zip(studies, folds, strict=True)]
        rest = [(X[~out], y[~out]) for X, y, out in split]
        pairs = brute_force.best_pairs(rest, "mean", 5)
        for k in merits:
            for X, y, out in split:
                credit = np.where(y == 1, 1 / sum(y == 1), -1 / sum(y == 0))
                merits[k] += credit[out] @ brute_force.predict(rest, pairs[:k], X[out])
    assert MetaKTSP(k="cv", k_max=5).fit(*stacked(studies)).k_ == brute_force.smallest_best(merits)


@settings(max_examples=60)
@given(seeds, levels, st.sampled_from(RULES))
def test_order_and_increasing_transforms_change_nothing(seed, n_levels, rule):
    rng, (X, y, study) = np.random.default_rng(seed), stacked(draw_studies(seed, 3, 30, n_levels))
    frame = pd.DataFrame(X).add_prefix("gene")
    model = MetaKTSP(rule).fit(frame, y, study)
    rows, columns = rng.permutation(len(y)), rng.permutation(frame.columns)
    bent = np.arcsinh(frame) * rng.uniform(1, 9, (len(y), 1)) + rng.normal(size=(len(y), 1))
    renamed = rng.permutation(list("abc"))[study]
    other = MetaKTSP(rule).fit(bent.loc[rows, columns], y[rows], renamed[rows])
    assert columns[other.pairs_].tolist() == frame.columns.to_numpy()[model.pairs_].tolist()
    assert (
        other.decision_function(bent[columns]).tolist() == model.decision_function(frame).tolist()
    )


@settings(max_examples=10)
@given(seeds, levels)
@pytest.mark.slow
def test_one_shared_scan_gives_the_models_of_separate_fits(seed, n_levels):
    drawn = draw_studies(seed, 4, 70, n_levels)
    drawn[0][0][:, 3] = np.nan  # so that the fits differ in their genes too
    studies = [Study(name, X, y) for name, (X, y) in zip("ABCD", drawn, strict=True)]
    methods = [Method(MetaKTSP(rule), "meta") for rule in RULES]
    methods += [Method(MetaKTSP(k="cv"), "meta"), Method(KTSP(k=1)), Method(KTSP(), gene_filter=20)]
    wanted = [(m, [s for s in studies if s is not out]) for m in methods for out in studies]
    wanted += [(Method(KTSP(), "single"), [study]) for study in studies]
    shared = train_together([(m.seeded(0), used) for m, used in wanted], TwoClasses(), threads=1)
    for model, (method, used) in zip(shared, wanted, strict=True):
        assert model.details == train(method.seeded(0), used, TwoClasses()).details


def test_metaktsp_on_one_study_is_ktsp():
    ((X, y),) = draw_studies(0, 1, 40, 5)
    for rule in RULES:
        assert as_tuples(MetaKTSP(rule).fit(X, y).pairs_) == as_tuples(KTSP().fit(X, y).pairs_)


def test_first_below_second_speaks_for_the_second_label():
    model = KTSP(k=1).fit([[1, 2], [2, 1]] * 2, ["tumor", "normal"] * 2)
    new = [[0, 5], [5, 0], [3, 3], [np.nan, 3]]
    assert model.predict(new).tolist() == ["tumor", "normal", "normal", "normal"]
    assert np.sign(model.decision_function(new)).tolist() == [1, -1, 0, 0]


def test_pair_indicators_are_the_votes_of_the_best_pairs():
    ((X, y),) = draw_studies(0, 1, 12, 4)
    expected = [np.sign(X[:, j] - X[:, i]) for i, j in brute_force.best_pairs([(X, y)], "mean", 4)]
    np.testing.assert_array_equal(PairIndicators(4).fit_transform(X, y).T, expected)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"combine": "sum"}, "combine"),
        ({"k": 0}, "k must"),
        ({"k": 9}, "18 genes"),
        ({"cv": 1}, "cv"),
    ],
)
def test_bad_settings_are_named(setting, message):
    with pytest.raises(ValueError, match=message):
        MetaKTSP(**setting).fit(*stacked(draw_studies(0, 2, 6, 9)))
