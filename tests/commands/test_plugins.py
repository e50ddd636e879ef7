import pandas as pd
import pytest

RUN = "run -cd conf -m data=own data.effect=1,2 method=mine evaluator=called replicates=3"


@pytest.fixture
def author(user):
    user.write("methods.py", "from helpers import Mine")
    user.write("helpers.py", "from sklearn.naive_bayes import GaussianNB as Mine")
    user.write("conf/method/mine.yaml", "mine: {estimator: {_target_: methods.Mine}}")
    user.write(
        "own.py",
        """
        import numpy as np
        from crossstudy.harness import Collection, Study

        class Shifted:
            def __init__(self, effect):
                self.effect = effect

            def __call__(self, rng):
                y = np.arange(30) % 2
                means = np.outer(y, np.arange(20) < 3) * self.effect
                return Collection([Study(name, rng.normal(means), y) for name in "ABC"])

        def called(predictions):
            return predictions.calls.mean()
        """,
    )
    user.write("conf/data/own.yaml", "_target_: own.Shifted\neffect: 1")
    user.write("conf/evaluator/called.yaml", "called: {_target_: own.called, _partial_: true}")
    return user


def test_a_method_simulator_and_metric_give_the_same_numbers_under_every_launcher(author):
    author(f"{RUN} n_jobs=1 out=basic")
    expected = author.results("basic")
    assert len(expected) == 2 * 3 * 3
    assert expected["called"].between(0.1, 0.9).all()
    author.shell(f"LOKY_MAX_CPU_COUNT=2 crossstudy {RUN} out=joblib hydra/launcher=joblib")
    author(f"{RUN} out=submitit hydra/launcher=submitit_local")
    for launcher in ("joblib", "submitit"):
        pd.testing.assert_frame_equal(author.results(launcher), expected)


def test_edited_code_is_never_answered_from_the_store(author):
    run = "run -cd conf method=[mine,meta_tsp] replicates=1 n_jobs=1 out=o"
    author(run)
    before = author.results("o")
    author.write("helpers.py", "from sklearn.dummy import DummyClassifier as Mine")
    author(run)
    assert len(author.fits("o")) == 8 + 4
    assert author.results("o").query("method == 'mine'")["youden"].tolist() == [0] * 4
    assert before.query("method == 'mine'")["youden"].mean() > 0.1


def test_check_passes_a_sound_plugin_and_fails_a_broken_one(author):
    assert "keeps the contract" in author("check mine").out
    untruthful = author("check mine method.mine.uses_test_cohort=true", status=1)
    assert "FAIL  truthful test-cohort flag" in untruthful.out


def test_mistakes_in_a_plugin_get_one_message(author):
    author.write("helpers.py", "def broken(:")
    assert "helpers.py" in author("run -cd conf method=mine", status=2).err
    author.write("conf/method/mega_svm.yaml", "mega_svm: {}")
    assert "'mega_svm' is built in" in author("run -cd conf method=mega_svm", status=2).err


def test_a_copied_folder_cannot_make_report_run_other_code(user):
    user("run method=meta_tsp replicates=1 n_jobs=1 out=o")
    request = user.folder / "o/predictions/latest.json"
    metric = '"crossstudy.harness.metrics.auc", "_partial_": true'
    request.write_text(request.read_text().replace(metric, '"os.mkdir", "_args_": ["made"]'))
    assert "Left out evaluator auc" in user("report o").err
    assert not (user.folder / "made").exists()
