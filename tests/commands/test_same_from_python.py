"""Each verb gives the same numbers and the same words from Python as from the shell."""

import io
import json

import pandas as pd
import pytest

import crossstudy as cs
import planted
from crossstudy.simulators import Heterogeneous

OUTCOMES = {
    "two classes": (planted.two_classes, "case: ill"),
    "several classes": (planted.several_classes, "classes: [x, y, z]"),
    "survival": (planted.survival, "time: time\nevent: event"),
}


def assert_saved_as(table, file):
    saved, table = (pd.read_csv(each) for each in (file, io.StringIO(table.to_csv(index=False))))
    pd.testing.assert_frame_equal(
        *(t.drop(columns="fit_seconds", errors="ignore") for t in (table, saved))
    )


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_every_verb(user, monkeypatch, outcome):
    make, manifest = OUTCOMES[outcome]
    monkeypatch.chdir(user.folder)
    planted.save(user.folder / "cohorts", make(), manifest)
    planted.save(user.folder / "new", new := make(names="N", seed=9), manifest)

    cohorts = cs.read("cohorts")
    assert user("inspect data.path=cohorts").out == f"{cohorts}\n"

    result = cs.run(cohorts, ["recommended"], n_jobs=1)
    assert str(result) in user("run data=files data.path=cohorts method=recommended out=o").out
    assert_saved_as(result.table, "o/results.csv")
    assert_saved_as(result.summary(), "o/tables/summary.csv")
    pd.testing.assert_frame_equal(cs.load_result("o").predictions(), result.predictions())

    signature = cs.fit(cohorts, "recommended")
    assert str(signature) in user("fit data.path=cohorts method=recommended").out
    assert_saved_as(signature.held_out, "signature.held-out.csv")
    printed = user("predict signature.json new/N.csv").out
    for samples in ("new/N.csv", new["N"][0], new["N"][0].T):
        assert_saved_as(signature.predict(samples), io.StringIO(printed))

    printed = user("validate signature.json new --out checked").out
    for checked in (
        signature.validate(cs.read("new")),
        cs.load_signature("signature.json").validate(new),
    ):
        assert str(checked) in printed
        assert_saved_as(checked.table, "checked/validation.csv")
        assert_saved_as(checked.pooled, "checked/pooled.csv")
        assert_saved_as(checked.predictions(), "checked/samples.csv")


def test_a_recalibrated_signature_is_saved_and_replaces_no_other(user, monkeypatch):
    monkeypatch.chdir(user.folder)
    planted.save(user.folder / "site", site := planted.two_classes(names="N", seed=9), "case: ill")
    signature = cs.fit(planted.two_classes(), "panel", case="ill", bootstraps=0, model="s.json")
    user("recalibrate s.json site --out shell.json")
    moved = signature.recalibrate(site).save("python.json")
    ours, theirs = (json.loads(path.read_text()) for path in (moved, user.folder / "shell.json"))
    assert (
        ours["intercept"]
        == theirs["intercept"]
        != json.loads(signature.save("s.json").read_text())["intercept"]
    )
    with pytest.raises(cs.UserError, match=r"python\.json exists"):
        signature.save("python.json")


def test_a_simulator_draws_the_same_and_python_resumes_the_commands_folder(user, monkeypatch):
    monkeypatch.chdir(user.folder)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "none://")
    user(
        "run data=heterogeneous data.n_genes=90 'method=[meta_tsp,panel]' replicates=2 seed=3 out=o"
    )
    fits, table = user.fits("o"), (user.folder / "o/results.csv").read_text()
    result = cs.run(Heterogeneous(n_genes=90), ["meta_tsp", "panel"], replicates=2, seed=3, out="o")
    assert user.fits("o") == fits
    assert_saved_as(result.table, io.StringIO(table))
    assert_saved_as(result.differences(), "o/tables/differences.csv")
