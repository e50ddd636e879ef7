"""A reversed file gives right calls or a refusal, and an ordinary one needs no flag."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import crossstudy as cs
from crossstudy.harness import UserError

N_GENES, IS_CASE = 120, np.arange(40) % 2
_RNG = np.random.default_rng(0)
LEVELS, TAILS = _RNG.normal(8, 2, N_GENES), _RNG.normal(0, 0.5, N_GENES)
EFFECTS = np.resize([1.5, -1.5], N_GENES) * (np.arange(N_GENES) < 20)
OUTCOMES = {
    "two classes": IS_CASE,
    "several classes": np.where(np.arange(40) % 4 == 0, 2, IS_CASE),
    "survival": cs.harness.survival_labels(np.ones(40), np.arange(40) / 40 + 2 - IS_CASE),
}


def logs(seed, is_skewed=False):
    rng = np.random.default_rng(seed)
    values = LEVELS + rng.normal(0, 0.3, N_GENES) + rng.normal(size=(40, N_GENES))
    values += np.outer(IS_CASE - 0.5, EFFECTS) + is_skewed * TAILS * rng.exponential(
        3, values.shape
    )
    return pd.DataFrame(values).add_prefix("G").add_prefix("S", axis=0)


def centred(X):
    return X - X.mean()


@cache
def signature(method, outcome):
    return cs.fit({f"T{n}": (logs(n), OUTCOMES[outcome]) for n in range(3)}, method, bootstraps=0)


def with_a_well_at_zero(X):
    X = 35 - X
    X.iloc[0, 0] = 0
    return X


REVERSED = {
    "Ct": lambda X: 35 - X,
    "Ct with a well at 0": with_a_well_at_zero,
    "Ct with wells at 999": lambda X: (35 - X).mask(np.resize(np.arange(17) == 3, X.shape), 999),
    "ΔCt": lambda X: 16 - X,
    "ΔCt around zero": lambda X: 8 - X,
    "ΔΔCt": lambda X: -centred(X),
    "ΔΔCt from one calibrator": lambda X: (X.iloc[0] - X)[1:],
    "negated": lambda X: -X,
}
KINDS = [
    ("meta_tsp", "two classes"),
    ("meta_ktsp", "two classes"),
    ("panel", "two classes"),
    ("recommended", "two classes"),
    ("recommended", "several classes"),
    ("recommended", "survival"),
]


@pytest.mark.parametrize(("method", "outcome"), KINDS)
def test_reversed_values_are_refused_until_their_scale_is_stated(method, outcome):
    locked, X = signature(method, outcome), logs(9)
    calls = locked.predict(X)["prediction"]
    further = X.add_prefix("other ").iloc[:, :60]
    for table in (X, X[locked.genes], X[locked.genes].join(further)):
        for reverse in REVERSED.values():
            for samples in (reverse(table), reverse(table)[1:2]):
                with pytest.raises(UserError, match="scale: ct"):
                    locked.predict(samples)
        assert locked.predict(35 - table, scale="ct")["prediction"].equals(calls)
        assert locked.predict(2**table * 100)["prediction"].equals(calls)


def test_centred_values_show_their_direction_by_their_skews():
    studies = {f"T{n}": (centred(logs(n, True)), IS_CASE) for n in range(3)}
    locked, X = cs.fit(studies, "recommended"), centred(logs(9, True))
    assert locked.predict(X)["prediction"].notna().all()
    with pytest.raises(UserError, match="rank opposite"):
        locked.predict(-X)
    with pytest.raises(UserError, match="genes of Q rank in the opposite"):
        cs.run(studies | {"Q": (-X, IS_CASE)}, "recommended")


def test_where_nothing_shows_the_direction_the_user_states_it():
    locked = cs.fit({f"T{n}": (centred(logs(n)), IS_CASE) for n in range(3)}, "recommended")
    with pytest.raises(UserError, match="do not show whether"):
        locked.predict(centred(logs(9)))
    assert locked.predict(centred(logs(9)), scale="log")["prediction"].notna().all()


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize("kind", REVERSED)
def test_a_reversed_study_is_shown_by_inspect_and_refused_by_run_and_fit(kind, outcome):
    y, X = OUTCOMES[outcome], REVERSED[kind](logs(9))
    studies = {f"T{n}": (logs(n), y) for n in range(3)} | {"Q": (X, y[-len(X) :])}
    cohorts = cs.read(studies)
    (flag,) = [flag for flag in cohorts.audit.flags if flag.kind in ("doubt", "reversed")]
    assert (flag.study, "`scale: ct`" in flag.text) == ("Q", True)
    for verb in (cs.run, cs.fit):
        with pytest.raises(UserError, match="`scale: ct`"):
            verb(cohorts, "recommended")


def test_studies_that_all_look_like_ct_values_need_their_scale():
    studies = {f"T{n}": (35 - logs(n), IS_CASE) for n in range(2)}
    with pytest.raises(UserError, match="lie where Ct values do"):
        cs.fit(studies, "recommended")
    np.testing.assert_allclose(
        cs.read(studies, scale="ct")["T0"].X.mean(), logs(0).mean(axis=None) - 35
    )
    with pytest.raises(UserError, match="cannot be ct"):
        cs.read({"A": (2 ** logs(0) * 100, IS_CASE)}, scale="ct")


def test_a_gene_that_is_zero_throughout_is_named(capsys):
    locked = signature("meta_ktsp", "two classes")
    locked.predict(logs(9).assign(**{locked.genes[0]: 0}))
    assert f"{locked.genes[0]!r} is 0 in every sample" in capsys.readouterr().err


def test_sparse_values_that_are_centred_keep_their_direction():
    def sparse(seed):
        return (logs(seed) - 9).clip(lower=0)

    locked = cs.fit({f"T{n}": (sparse(n), IS_CASE) for n in range(3)}, "recommended")
    assert locked.predict(centred(sparse(9)))["prediction"].notna().all()
    with pytest.raises(UserError, match="rank opposite"):
        locked.predict(-centred(sparse(9)))


def test_a_signature_of_what_could_be_delta_ct_takes_no_ct_values_on_trust():
    studies = {f"T{n}": (8 - logs(n), IS_CASE) for n in range(3)}
    locked = cs.fit(studies, "meta_tsp", bootstraps=0)
    with pytest.raises(UserError, match="may themselves have been ΔCt"):
        locked.predict(8 - logs(9)[locked.genes], scale="ct")
