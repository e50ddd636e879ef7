"""A fit is keyed by the code and files that made it: no more, and no less."""

import sys

import pytest

from crossstudy.harness.running import code_digests, plugins

RUN = "run method=signed evaluator=youden replicates=1 data.effect=3 n_jobs=1 out=o"
PLUGIN = """
    import os
    from pathlib import Path
    from sklearn.naive_bayes import GaussianNB

    class Signed(GaussianNB):
        def __init__(self, *, flip_file=None, priors=None, var_smoothing=1e-9):
            super().__init__(priors=priors, var_smoothing=var_smoothing)
            self.flip_file = flip_file

        def fit(self, X, y):
            if Path("edit").exists():  # The user saves a file just as the first fit begins.
                name, text = Path("edit").read_text().split(":")
                Path(name).write_text(text)
                Path("edit").unlink()
                if name.endswith(".py"):
                    os._exit(1)  # and a new worker must import it
            from late import FLIP

            return super().fit(X, y ^ FLIP ^ int(Path(self.flip_file).read_text()))
"""


@pytest.fixture
def author(user):
    user.write("signed.py", PLUGIN)
    user.write("late.py", "FLIP = 0")
    user.write("flip.txt", "0")
    user.write(
        "conf/method/signed.yaml",
        "signed: {preprocess: null, estimator: {_target_: signed.Signed, flip_file: flip.txt}}",
    )
    return user


def youden(author):
    return author.results("o")["youden"].mean()


def test_a_plugin_that_is_edited_during_a_run_runs_as_it_was(author):
    author.write("edit", "late.py:FLIP = 1")
    author(RUN)
    assert (author.folder / "late.py").read_text() == "FLIP = 1"
    assert youden(author) > 0.3
    author(RUN)
    assert youden(author) < -0.3


def test_a_file_that_a_method_names_is_watched(author):
    author.write("edit", "flip.txt:1")
    assert "flip.txt changed during the run" in author(RUN, status=1).err
    author.write("flip.txt", "0")
    author(RUN)
    assert youden(author) > 0.3
    author.write("flip.txt", "1")
    author(RUN)
    assert youden(author) < -0.3


def test_the_files_that_an_r_script_sources_are_watched_too(user, monkeypatch):
    user.write("m.R", 'source("helper.R")  # a comment\nwrite.csv(x, "log.csv")')
    user.write("helper.R", "source('m.R'); source(file = 'more.R')")
    user.write("more.R", "")
    user.write("log.csv", "")
    monkeypatch.chdir(user.folder)
    names = [file.text for file in code_digests.named_files({"script": "m.R"})]
    assert names == ["m.R", "helper.R", "more.R"]


@pytest.fixture
def fitting_code(monkeypatch):
    """The digest, as a new process would find it after an edit to one of our files."""

    def forget():
        code_digests.fitting_code.cache_clear()

    def after(name=None, edit=None):
        with monkeypatch.context() as patch:
            if name:
                path = plugins.PACKAGE / name
                edited = edit(path.read_text())
                assert edited != path.read_text()
                patch.setitem(plugins.sources, path, edited.encode())
            forget()
            return code_digests.fitting_code()

    yield after
    forget()


def reworded(code):
    return "# A comment.\n" + code.replace('    """', '    """Reworded.\n', 1).replace(
        '"""', '"""A', 1
    )


def test_only_a_change_of_the_fitting_code_makes_fits_stale(fitting_code):
    before = fitting_code()
    assert fitting_code("methods/pairs/ktsp.py", reworded) == before
    assert fitting_code("harness/results/summary.py", lambda code: f"{code}\nx = 1") == before
    ours = [
        *plugins.PACKAGE.glob("methods/**/*.py"),
        *plugins.PACKAGE.glob("harness/running/t*.py"),
    ]
    for path in [*ours, plugins.PACKAGE / "harness/core/outcome.py"]:
        assert fitting_code(path, lambda code: f"{code}\nx = 1") != before, path


def test_our_code_saved_after_its_import_gets_a_key_of_its_own(fitting_code, monkeypatch):
    before = fitting_code()
    monkeypatch.setattr(code_digests, "IMPORTED_AT", 0)
    assert fitting_code() != before


def test_in_a_clone_a_plugin_may_be_named_as_one_of_our_folders(tmp_path, monkeypatch):
    (tmp_path / "methods").mkdir()
    (tmp_path / "methods/__init__.py").touch()
    (tmp_path / "methods.py").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    assert plugins.find_module("methods", None).origin == str(tmp_path / "methods.py")
