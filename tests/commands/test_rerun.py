"""`rerun` fits again from a folder's record, and names what changed."""

import json
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from sklearn.naive_bayes import GaussianNB

import crossstudy as cs
from cohort_files import save_cohorts
from terminal_user import QUICK, User

RUN = "run data=files data.path=cohorts data.case=tumor method=[meta_tsp,signed] n_jobs=1 out=o"
PLUGIN = """
    from pathlib import Path
    from sklearn.naive_bayes import GaussianNB
    from helpers.sign import FLIP

    class Signed(GaussianNB):
        def __init__(self, *, flip_file=None, priors=None, var_smoothing=1e-9):
            super().__init__(priors=priors, var_smoothing=var_smoothing)
            self.flip_file = flip_file

        def fit(self, X, y):
            Path("fitted").touch()
            return super().fit(X, y ^ FLIP ^ int(Path(self.flip_file).read_text()))
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("finished"), QUICK)
    save_cohorts(user.folder / "cohorts", "AB")
    user.write("signed.py", PLUGIN)
    user.write("helpers/sign.py", "FLIP = 0")
    user.write("flip.txt", "0")
    settings = "signed: {estimator: {_target_: signed.Signed, flip_file: flip.txt}}"
    user.write("conf/method/signed.yaml", settings)
    user.write("conf/method/unused.yaml", "unused: {password: secret}")
    user(f"{RUN} nulls=2")
    (user.folder / "fitted").unlink()
    return user.folder


@pytest.fixture
def owner(finished, tmp_path):
    shutil.copytree(finished, tmp_path / "project")
    return User(tmp_path / "project", QUICK)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit_request(folder, change):
    request = json.loads((path := folder / "predictions/latest.json").read_text())
    change(request)
    path.write_text(json.dumps(request))


def test_every_fit_is_made_again_and_the_folder_stays_as_it_was(owner):
    before = contents(owner.folder / "o")
    assert "agree: 12 fits gave the same predictions, exactly" in owner("rerun o --out new").out
    assert (owner.folder / "fitted").exists()
    assert contents(owner.folder / "o") == before
    pd.testing.assert_frame_equal(owner.results("new"), owner.results("o"))
    assert "all must be made anew" in owner("rerun o --out new", status=2).err


def test_the_folder_keeps_the_code_and_the_configs_that_were_used(finished):
    (copy,) = finished.glob("o/predictions/code/*")
    names = {path.name: content for path, content in contents(copy).items()}
    assert names.keys() == {"signed.py", "sign.py", "flip.txt", "signed.yaml"}
    assert (copy / "helpers/sign.py").read_text() == "FLIP = 0"


@pytest.mark.parametrize(("name", "text"), [("helpers/sign.py", "FLIP = 1"), ("flip.txt", "1")])
def test_changed_code_is_named_and_the_folders_copy_still_agrees(owner, name, text):
    owner.write(name, text)
    said = owner("rerun o", status=1).out
    assert "6 of 12 fits differ" in said
    assert said.endswith(f"What changed:\n  Code, or a method's files: {name}\n")
    assert "meta_tsp" not in said
    assert owner("rerun o --stored-code").out.endswith("exactly.\n")


def test_an_edited_config_is_named_and_not_used(owner):
    path = owner.folder / "conf/method/signed.yaml"
    path.write_text(path.read_text().replace("flip_file", "var_smoothing: 9, flip_file"))
    assert owner("rerun o").out.endswith("used in their place: method/signed.yaml\n")


def test_changed_data_are_named(owner):
    table = pd.read_csv(path := owner.folder / "cohorts/B.csv", index_col=0)
    table.iloc[0, 0] += 1
    table.to_csv(path)
    assert owner("rerun o", status=1).out.endswith("What changed:\n  Data: cohorts/B.csv\n")


def test_a_library_that_changed_is_named_even_if_the_numbers_agree(owner):
    edit_request(owner.folder / "o", lambda request: request["versions"].update(scipy="0.9"))
    assert "although these changed:\n  Libraries: scipy 0.9, now 1." in owner("rerun o").out


def test_an_edited_table_or_fit_does_not_agree(owner):
    table = pd.read_csv(path := owner.folder / "o/results.csv")
    table.assign(auc=table["auc"] - 0.01).to_csv(path, index=False)
    (fit := min(owner.fits("o"))).write_text(fit.read_text().replace("calls", "calls "))
    said = owner("rerun o", status=1).out
    assert all(text in said for text in ("differ: auc.", "1 of 12 fits", "may have been edited"))


def test_a_row_that_was_taken_out_does_not_agree(owner):
    pd.read_csv(path := owner.folder / "o/results.csv")[1:].to_csv(path, index=False)
    assert "these differ: its rows." in owner("rerun o", status=1).out


def test_a_fit_that_fails_twice_is_not_said_to_agree(owner):
    owner.write("flip.txt", "no number")
    owner(RUN, status=1)
    said = owner("rerun o").out
    assert said.endswith(
        "2 fits gave the same predictions, exactly.\n2 other fits failed both times.\n"
    )


def test_a_stranger_runs_the_folders_code_only_by_asking(owner, tmp_path):
    stranger = User(tmp_path / "stranger", QUICK)
    shutil.copytree(owner.folder / "o", stranger.folder / "o")
    (owner.folder / "cohorts").rename(stranger.folder / "moved")
    edit_request(stranger.folder / "o", lambda request: request["jobs"][0].update(origin="gone"))
    assert "data.path=DIR" in stranger("rerun o", status=2).err
    assert "add --stored-code" in stranger("rerun o data.path=moved", status=2).err
    assert not (stranger.folder / "fitted").exists()
    assert "The numbers agree" in stranger("rerun o data.path=moved --stored-code").out


CALL = {
    "_target_": "pathlib.Path.touch",
    "_args_": [{"_target_": "pathlib.Path", "_args_": ["ran"]}],
}


@pytest.mark.parametrize(
    "change",
    [
        {"gene_filter": CALL},
        {"protocol": CALL},
        {"data": CALL},
        {"estimator": CALL},
        {"estimator": {"_target_": "crossstudy.methods.RScript", "script": "o/results.csv"}},
        {"estimator": {"_target_": "sklearn.pipeline.Pipeline", "steps": [], "memory": "new/../o"}},
        {"estimator": {"_target_": "sklearn.base.inspect.Signature"}},
    ],
)
def test_a_config_from_the_folder_cannot_name_other_code(owner, monkeypatch, change):
    def tamper(request):
        config = yaml.safe_load((job := request["jobs"][0])["config"])
        (config["method"]["meta_tsp"] if "estimator" in change else config).update(change)
        job["config"] = yaml.safe_dump(config)

    monkeypatch.chdir(owner.folder)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    edit_request(Path("o"), tamper)
    with pytest.raises(cs.UserError, match=r"no config of yours|is damaged"):
        cs.rerun("o")
    assert not Path("ran").exists()


def test_from_python_objects_are_given_again(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "none://")
    methods = {"bayes": GaussianNB(), "short": cs.method("meta_ktsp", k_max=3)}
    simulator = cs.simulators.Crossover(effect=0.7)
    cs.run(simulator, methods, metrics=["auc"], replicates=1, n_jobs=1, out=tmp_path)
    with pytest.raises(cs.UserError, match=r"method bayes came from Python.*methods="):
        cs.rerun(tmp_path)
    same, other = (
        cs.rerun(tmp_path, methods={"bayes": GaussianNB(var_smoothing=v)}, n_jobs=1)
        for v in (1e-9, 1)
    )
    assert (same.agrees, other.agrees) == (True, False)
    assert ("setting", "bayes.estimator.var_smoothing 1e-09, now 1") in other.changes
    assert other.fits.set_index("method")["different"].to_dict() == {"bayes": 4, "short": 0}
