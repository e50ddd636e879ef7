"""Words become configs, and configs objects. Every setting works or is refused by name."""

import sys
from argparse import Namespace
from pathlib import Path

import pytest
from omegaconf import DictConfig

from crossstudy.api.config.application import Application
from crossstudy.api.config.composing import compose_jobs
from crossstudy.api.config.instantiating import build
from crossstudy.api.config.jobs import Builder
from crossstudy.api.config.order import Order
from crossstudy.api.running import carry_out
from crossstudy.harness import UserError
from terminal_user import User

RECORD = "argparse.Namespace"


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "meta_path", sys.meta_path.copy())
    return User(tmp_path)


def compose(*words, primary="config", sweeps=True):
    quick = ["method=majority", "evaluator=auc"] if primary == "config" else []  # few files
    return compose_jobs(primary, Order([*quick, *words], sweeps=sweeps))


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("hydra/sweeper=optima", "Did you mean 'optuna'"),
        ("hydra.sweeper.max_batch_size=0", "at least 1"),
        ("+hydra.callbacks.log._target_=a.B", "a.B"),
        ("hydra.launcher.partition=short", "launcher that was chosen"),
        ("hydra/launcher=basic,joblib", "cannot be swept"),
        ("data.effect=interval(0,1)", "needs a sweeper such as"),
        ("+replicate=3", "Did you mean 'replicates'"),
        ("method=[meta_ktsp,recommended_typo]", "Did you mean 'recommended'"),
        ("method=glob(nothing_*)", "from 1 to 10,000 jobs"),
        ("seed=range(1000000000000)", "10,000 jobs"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused_by_name(here, word, message):
    with pytest.raises(UserError, match=message):
        Application(compose(word))


def test_so_is_one_in_an_experiment(here):
    here.write("conf/experiment/mine.yaml", "# @package _global_\nreplicate: 3")
    with pytest.raises(UserError, match="'replicates'"):
        compose("experiment=mine")


def test_a_command_offers_only_its_own_keys(here):
    with pytest.raises(UserError, match="Only `crossstudy run`"):
        compose("hydra/launcher=joblib", primary="fit")
    with pytest.raises(UserError, match="Unknown key 'replicates'") as refusal:
        compose("data.path=.", "replicates=2", primary="fit")
    assert "bootstraps" in str(refusal.value)
    assert "first_replicate" not in str(refusal.value)


def test_globs_resolvers_and_keys_of_ones_own_work(here):
    here.write("conf/method/meta_tsp_mine.yaml", "meta_tsp_mine: {at: '${hydra:runtime.cwd}'}")
    words = ["method=glob(meta_tsp*)", "+n=3,4", "data.n_studies=${n}", "hydra.job.chdir=false"]
    configs = [job.config for job in compose(*words)]
    assert [(*config["method"], config["data"]["n_studies"]) for config in configs] == [
        (method, n) for method in ("meta_tsp", "meta_tsp_mine") for n in (3, 4)
    ]
    assert configs[-1]["method"]["meta_tsp_mine"]["at"] == str(Path.cwd())


def test_a_job_of_a_sweep_is_what_its_words_give_alone(here):
    jobs = compose(
        "experiment=novianti_simulation",
        "data.n_samples=50",
        "data.n_studies=3",
        "method.majority.estimator.extra={0:1},{1:5}",
        "~protocol.cv_folds",
    )
    assert [job.config["data"]["rho"] for job in jobs] == [0.75, 0.75, 0.5, 0.5, 0.25, 0.25]
    assert jobs[-1].config["method"]["majority"]["estimator"]["extra"] == {1: 5}
    assert "cv_folds" not in jobs[-1].config["protocol"]
    assert [job.config for job in compose(*jobs[-1].words)] == [jobs[-1].config]


def test_a_job_can_be_composed_again_with_one_more_word(here):
    first, second = compose("data.effect=1,2")
    again = second.with_override("evaluator=youden")
    assert (list(again.config["evaluator"]), again.config["data"]["effect"]) == (["youden"], 2)
    assert (list(first.config["evaluator"]), first.config["data"]["effect"]) == (["auc"], 1)


@pytest.mark.parametrize("label", ["1", "é, t(8;21)", "\\${x}\\", "a'b\"c\\'=${oc.env:HOME}"])
def test_a_label_reaches_its_constructor_as_typed(here, label):
    (job,) = compose("data.path=.", f"data.case={label}", primary="inspect")
    assert job.config["data"]["case"] == label
    built = build({"_target_": RECORD, "case": label, "all": [{"a": label}]}, "data")
    assert (built.case, built.all) == (label, [{"a": label}])


def test_only_a_source_that_reads_files_takes_texts(here):
    here.write("conf/data/own.yaml", f"_target_: {RECORD}\ngenes: 5")
    assert [job.config["data"]["genes"] for job in compose("data=own", "data.genes=1,2")] == [1, 2]
    (job,) = compose("data=files", "data.path=x", "data.genes=[HLA-A,001]")
    assert job.config["data"]["genes"] == ["HLA-A", "001"]
    here.write("a/x.csv", "")
    here.write("b/x.csv", "")
    jobs = compose("data=files", "data.path=a,b", "data.control=[1, 'b,c']")
    assert [(job.config["data"]["path"], job.config["data"]["control"]) for job in jobs] == [
        (path, ["1", "b,c"]) for path in "ab"
    ]


def test_hydras_own_keys_do_what_its_manual_says():
    inner = {"_target_": RECORD, "a": 1}
    assert build({"_target_": RECORD, "inner": inner}, "x").inner == Namespace(a=1)
    assert build({"_target_": RECORD, "inner": inner, "_recursive_": False}, "x").inner == inner
    lazy = build({"_target_": RECORD, "inner": {"a": 1}, "_convert_": "none"}, "x")
    assert isinstance(lazy.inner, DictConfig)
    assert build({"_target_": "math.pow", "_args_": [2], "_partial_": True}, "x")(3) == 8
    with pytest.raises(UserError, match="Unknown key '_partal_'"):
        build({"_target_": "sklearn.svm.SVC", "_partal_": True}, "x")
    with pytest.raises(UserError, match=r"x: .*sklearn.svm.SVD"):
        build({"_target_": "sklearn.svm.SVD"}, "x")


def test_whole_numbers_stay_keys():
    config = {"_target_": "sklearn.svm.SVC", "class_weight": {0: 1, 1: 5}}
    builder = Builder()
    assert builder.build(config, "x").class_weight == {0: 1, 1: 5}
    assert builder.build(config, "x") is builder.build(dict(config), "x")


def test_a_key_of_the_whole_run_cannot_be_swept(here):
    words = ["method=majority", "n_jobs=1,2"]
    with pytest.raises(UserError, match="n_jobs is for the whole run"):
        carry_out(Order(words, sweeps=True))
