"""Short signatures of several classes and of survival, and moving them to a new site."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest

import crossstudy as cs
from crossstudy.harness import Study, UserError, survival_labels

GENES = [f"G{number}" for number in range(40)]
EFFECTS = np.array([np.sin(np.arange(40) * step) for step in (1, 2, 4)])


def site(name, outcome, shifted=False, size=60):
    """A shifted site moves every sample towards the first class, or towards a high risk."""
    rng = np.random.default_rng(ord(name))
    X, age = rng.normal(8 + np.arange(40) / 10, 1, (size, 40)), rng.normal(60, 9, size)
    if outcome == "classes":
        y = np.arange(size) % 3
        X += EFFECTS[y]
    else:
        risk = rng.normal(size=size)
        X += np.outer(risk, EFFECTS[0])
        y = survival_labels(rng.random(size) < 0.8, rng.exponential(np.exp(-risk)))
    samples = [f"{name}{number}" for number in range(size)]
    clinical = pd.DataFrame({"age": age}, samples)
    return Study(name, X + 1.5 * shifted * EFFECTS[0], y, samples, GENES, clinical=clinical)


@cache
def fitted(outcome, method, **keys):
    return cs.fit([site(name, outcome) for name in "ABC"], method, bootstraps=2, **keys)


def calls(signature, study):
    return signature.predict(study, scale="log")["prediction"]


@pytest.mark.parametrize(("outcome", "metric"), [("classes", "auc"), ("survival", "c_index")])
def test_a_panel_has_its_own_genes_and_a_curve_over_sizes(tmp_path, outcome, metric):
    signature = fitted(outcome, "panel")
    assert len(signature.genes) == 20
    curve = signature.plot("panel-size").axes[-1].lines[0].get_xydata()
    assert curve[:, 0].tolist() == [2, 5, 10, 20, 40]
    assert curve[3, 1] == pytest.approx(signature.performance[metric].mean())
    assert curve[0, 1] < curve[3, 1]
    new, stored = site("N", outcome), cs.load_signature(signature.save(tmp_path / "panel.json"))
    assert calls(stored, new.with_genes(signature.genes)).equals(calls(signature, new))


@pytest.mark.parametrize(
    ("method", "keys"), [("panel", {}), ("smooth_ktsp", {}), ("panel", {"covariates": ("age",)})]
)
def test_recalibration_brings_back_the_classes_of_a_shifted_site(tmp_path, method, keys):
    signature, new = fitted("classes", method, **keys), site("N", "classes", shifted=True, size=150)
    moved = signature.recalibrate([site("R", "classes", shifted=True, size=18)], scale="log")
    moved = cs.load_signature(moved.save(tmp_path / "site.json"))
    before, after = ((calls(each, new) == new.y).mean() for each in (signature, moved))
    assert after > max(before + 0.1, 0.8)
    assert "offset" in (tmp_path / "site.html").read_text()
    home = [site("H", "classes", size=18)]
    again, once = (each.recalibrate(home, scale="log").record for each in (moved, signature))
    np.testing.assert_allclose(again.scores_in(new), once.scores_in(new), atol=1e-9)


def test_offsets_alone_make_no_call():
    signature, new = fitted("classes", "smooth_ktsp"), site("N", "classes")
    moved = signature.recalibrate([site("R", "classes", shifted=True, size=18)], scale="log")
    table = pd.DataFrame(new.X.copy(), new.samples, GENES)
    table.iloc[0, ::3] = table.iloc[0, 1::3] = np.nan
    assert calls(signature, table).notna().all()
    assert calls(moved, table).isna().tolist() == [True] + [False] * 59


def test_every_new_patient_counts_for_the_median_whatever_is_known_of_them():
    signature, reference = fitted("survival", "panel"), site("R", "survival", size=10)
    table = pd.DataFrame(reference.X, reference.samples, GENES)
    labels = pd.DataFrame(reference.y, reference.samples).astype(float)
    labels.iloc[3:] = np.nan
    moved = signature.recalibrate({"R": (table, labels)}, scale="log")
    assert moved.record.recalibrations[0].counts == {"patients": 10}
    assert "too few patients" in moved.record.verdict.cutoff_caution
    seen = site("A", "survival")
    with pytest.raises(UserError, match="left out 60 of 60"):
        signature.recalibrate(pd.DataFrame(seen.X, seen.samples, GENES), scale="log")


def test_two_swapped_classes_among_three_are_refused():
    reference = site("R", "classes")
    swapped = reference.with_labels(np.array([0, 2, 1])[reference.y])
    with pytest.raises(UserError, match="the '2' samples score lower than the '1' ones"):
        fitted("classes", "panel").recalibrate([swapped], scale="log")


def test_risk_groups_move_to_a_site_that_has_no_follow_up_yet(tmp_path):
    signature, new = fitted("survival", "panel"), site("N", "survival", shifted=True, size=200)
    reference = site("R", "survival", shifted=True)
    table = pd.DataFrame(reference.X, reference.samples, GENES)
    table.T.to_csv(tmp_path / "lab.csv")
    moved, *same = (
        signature.recalibrate(given, scale="log")
        for given in (tmp_path / "lab.csv", table, [reference])
    )
    before, after = ((calls(each, new) == "high risk").mean() for each in (signature, moved))
    assert (before > 0.85, after) == (True, pytest.approx(0.5, abs=0.12))
    assert [each.record.rule.intercept for each in same] == pytest.approx(
        [moved.record.rule.intercept] * 2
    )
    assert "lab.csv, by 60 patients" in str(cs.load_signature(moved.save(tmp_path / "site.json")))
    with pytest.raises(UserError, match="No sample is left"):
        moved.validate([reference], scale="log")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda record: record.update(offsets=[1]), "needs an offset"),
        (lambda record: record["spread"]["contests"][0].update(case=3), "spread does not fit"),
        (lambda record: record["parts"][0]["rule"]["pairs"][0].pop("points"), "needs points"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, damage, cause):
    damage(record := json.loads(fitted("classes", "smooth_ktsp").record.as_json()))
    (tmp_path / "damaged.json").write_text(json.dumps(record))
    with pytest.raises(UserError, match=cause):
        cs.load_signature(tmp_path / "damaged.json")
