"""The scan skips most pairs. It must choose those that counting every pair would."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brute_force
from crossstudy.methods import MetaKTSP
from crossstudy.methods.pairs import blocks, kernels, scan
from crossstudy.methods.pairs.ranks import within_sample_ranks

RULES = ["mean", "weighted_mean", "fisher", "stouffer"]


def genes_at_levels(seed, n_genes, effect, decimals):
    """Three shifted studies. A tenth of the genes differ, some of them in one study only."""
    rng, studies = np.random.default_rng(seed), []
    levels, spreads = rng.normal(0, 4, n_genes), rng.lognormal(0, 0.3, n_genes)
    effects = effect * rng.choice([-1, 0, 1], n_genes, p=[0.05, 0.9, 0.05])
    for size in rng.integers(8, 90, 3):
        y = rng.permutation(np.arange(size) % 3 == 0).astype(int)
        X = rng.normal(levels + rng.normal(0, 0.3, n_genes), spreads, (size, n_genes))
        X += np.outer(y, effects * rng.integers(0, 3, n_genes))
        studies.append((X.round(decimals), y))
    return studies


def chosen(studies, rule, k):
    X, y = map(np.concatenate, zip(*studies, strict=True))
    study = np.repeat(range(len(studies)), [len(labels) for _, labels in studies])
    return [tuple(pair) for pair in MetaKTSP(rule, k=k).fit(X, y, study).pairs_.tolist()]


@pytest.fixture(scope="module", autouse=True)
def early_floors():
    """Floors from a pilot, and tight blocks, as there are with thousands of genes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scan, "_PILOT_GENES", 100)
        patch.setattr(blocks, "_BLOCKS_IN_A_STRETCH", 1)
        yield


@settings(max_examples=16)
@given(st.integers(0, 999), st.sampled_from(RULES), st.sampled_from([0, 1, 3]), st.integers(0, 9))
def test_the_pairs_are_those_of_a_full_count(seed, rule, effect, decimals):
    studies = genes_at_levels(seed, 500, effect, decimals)
    assert chosen(studies, rule, 9) == brute_force.best_pairs_of_many(studies, rule, 9)


@pytest.mark.parametrize("share", [1.05, 3])
def test_a_guess_that_is_too_high_changes_nothing(share, monkeypatch):
    monkeypatch.setattr(scan, "_GUESSED_SHARE", share)
    monkeypatch.setattr(scan, "_CACHED_BYTES", 0)
    monkeypatch.setattr(scan, "_FEWEST_IN_A_STRETCH", 3)
    studies = genes_at_levels(1, 500, 1, 2)
    assert chosen(studies, "mean", 9) == brute_force.best_pairs_of_many(studies, "mean", 9)


@pytest.mark.parametrize("decimals", [2, 9])
def test_more_ranks_than_the_kernel_holds(decimals, monkeypatch):
    studies = genes_at_levels(0, 600, 1, decimals)
    monkeypatch.setattr(blocks, "_MOST_RANKS", 256)
    # Half of all the genes are chosen, so that pairs from many parts are needed.
    assert chosen(studies, "mean", 150) == brute_force.best_pairs_of_many(studies, "mean", 150)


def test_ranks_up_to_the_kernels_limit_keep_their_order():
    X = np.random.default_rng(0).permuted(np.tile(np.arange(2**16 + 100), (2, 1)), axis=1)
    ranks = within_sample_ranks(X, 1)
    pairs = 0
    for genes, data, uppers, n_lower in blocks.layouts(ranks, [np.arange(2)], 1):
        second = data.ranks[:, kernels.LANES :].ravel()[: len(genes)]
        np.testing.assert_array_equal(np.argsort(second), np.argsort(X[1, genes]))
        pairs += sum(min(upper + 1, n_lower) for upper in uppers)
    n_blocks = -(-X.shape[1] // kernels.LANES)
    assert pairs == n_blocks * (n_blocks + 1) // 2


@pytest.mark.parametrize("decimals", [0, 9])
def test_levels_bound_every_count_and_settle_distant_blocks(decimals):
    (X, _), *_ = genes_at_levels(0, 400, 1, decimals)
    ((genes, data, _, _),) = blocks.layouts(within_sample_ranks(X, 1), [np.arange(len(X))], 1)
    counts = (1 + np.sign(X[:, None, genes] - X[:, genes, None])).sum(axis=0)
    block_of = np.arange(len(genes)) // kernels.LANES
    in_doubt = (data.most_above[:, None, 0] + data.most_below[None, :, 0]).min(axis=2)
    assert (counts >= 2 * (len(X) - in_doubt[np.ix_(block_of, block_of)])).all()
    assert in_doubt[0, -1] == 0
