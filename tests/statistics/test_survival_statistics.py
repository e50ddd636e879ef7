"""Against R's survival 3.5.3."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from crossstudy.harness.stats.survival import (
    concordance,
    group_hazard_ratio,
    hazard_ratio,
    kaplan_meier,
)
from formula_data import follow_up

X, EVENT, TIME = follow_up()
TIED, SMOOTH, SKEWED = np.round(2 * X[:, 0]), X[:, 0] + X[:, 1], np.exp(4 * X[:, 0])


def test_concordance_with_tied_times_and_scores():
    # concordance(y ~ tied, reverse = TRUE, influence = 1)
    tied = concordance(EVENT, TIME, TIED)
    assert_allclose([tied.c_index, tied.variance], [0.70195439739414, 0.00135233264579])
    assert_allclose(tied.influence[:3], [-0.00403319929124, -0.00406502986769, 0.0020504196331])


def test_the_variance_of_a_paired_difference():
    # c(1, -1) %*% vcov(concordance(coxph(y ~ tied), coxph(y ~ smooth))) %*% c(1, -1)
    tied, smooth = concordance(EVENT, TIME, TIED), concordance(EVENT, TIME, SMOOTH)
    assert_allclose(((tied.influence - smooth.influence) ** 2).sum(), 0.00156915295288)


@settings(max_examples=50)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4), st.integers(0, 3)), min_size=1))
def test_concordance_equals_a_count_over_all_pairs(samples):
    credits = [
        (1 + np.sign(risk - other_risk)) / 2
        for event, time, risk in samples
        for other_event, other_time, other_risk in samples
        if event and (time < other_time or (time == other_time and not other_event))
    ]
    expected = np.mean(credits) if credits else np.nan
    assert_allclose(concordance(*np.transpose(samples)).c_index, expected, atol=1e-12)


@pytest.mark.parametrize(
    ("risk", "expected"),
    [
        (TIED, [0.78267975364, 0.205169216457]),
        (SMOOTH, [0.566724759983, 0.184739486898]),
        (SKEWED, [0.363804590434, 0.139294748464]),
    ],
)
def test_hazard_ratio(risk, expected):
    # coxph(y ~ scale(risk))
    assert_allclose(hazard_ratio(EVENT, TIME, risk), expected)
    assert_allclose(
        hazard_ratio(EVENT, TIME * 30.4, 5 - 1e6 * risk), np.multiply(expected, [-1, 1])
    )


@pytest.mark.parametrize(
    ("event", "risk"),
    [(EVENT, 0 * TIME), (EVENT, TIME), (EVENT, -TIME), (EVENT, TIME * np.nan), (0 * TIME, TIED)],
)
def test_a_hazard_ratio_with_no_finite_estimate_is_undefined(event, risk):
    assert np.isnan(hazard_ratio(event, TIME, risk)).all()


def test_kaplan_meier():
    # survfit(y ~ 1)
    curve = kaplan_meier(EVENT, TIME)
    expected = [
        [2, 0.866666666667, 60, 8, 2],
        [3, 0.814666666667, 50, 3, 1],
        [4, 0.796956521739, 46, 1, 1],
        [5, 0.688280632411, 44, 6, 3],
        [6, 0.668615471485, 35, 1, 0],
    ]
    assert_allclose(np.transpose(curve)[:5], expected)
    assert curve.survival[-1] == 0
    assert curve.at_risk_at([0, 5, 5.5, 20, 100]).tolist() == [60, 44, 35, 9, 0]


def test_groups_that_do_not_overlap_get_petos_ratio():
    """The two who die first are of high risk: O − E is 1/2 + 2/3, and V is 1/4 + 2/9."""
    event, is_high = np.ones(4, bool), np.array([1, 1, 0, 0])
    assert_allclose(group_hazard_ratio(event, np.arange(4.0), is_high), [42 / 17, 6 / 17**0.5])
