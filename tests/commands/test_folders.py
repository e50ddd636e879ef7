"""A result folder loses no report, and one from a stranger can do no harm."""

import errno
import json
import shutil

import pandas as pd
import pytest
from msgspec.structs import replace

from cohort_files import save_cohorts
from crossstudy.api import result_folders
from crossstudy.harness import UserError, files
from crossstudy.harness.results.comparison import comparisons_by_outcome
from crossstudy.harness.running.store import Store
from terminal_user import QUICK, User

RUN = "run data=files data.case=tumor evaluator=youden n_jobs=1"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("finished"), QUICK)
    save_cohorts(user.folder / "2024/tiny", "AB")
    user(f"{RUN} data.path=2024/tiny method=meta_tsp")
    return user.folder


@pytest.fixture
def owner(finished, tmp_path):
    """Someone who has moved a project with one finished run, outputs/tiny."""
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    return User(tmp_path, QUICK)


@pytest.fixture
def store(owner):
    return Store(owner.folder / "outputs/tiny")


def edit(path, change):
    record = json.loads(path.read_text())
    change(record)
    path.write_text(json.dumps(record))


def methods(folder):
    return set(pd.read_csv(folder / "results.csv")["method"])


def test_a_run_that_was_stopped_at_once_leaves_the_report_and_can_be_asked_for(owner, store):
    latest = store.latest()
    job = replace(latest.jobs[0], key="a" * 24)
    store.write_request(replace(latest, key="b" * 24, jobs=[job], started="9999", reported=False))
    assert "a later run has not finished" in owner("report outputs/tiny").err
    assert "not started" in owner("report outputs/tiny --request bbbb", status=1).err
    assert len(owner.results("outputs/tiny")) == 2
    assert len(owner.results("outputs/tiny/reports/bbbbbbbb")) == 0


def test_a_run_whose_parent_died_after_its_last_fit_is_reported(store):
    later = replace(store.latest(), key="b" * 24, started="9999", reported=False)
    store.write_request(later)
    assert result_folders.current_request(store) == later


def test_two_runs_at_once_agree_and_each_user_can_get_their_own_report(owner, store):
    started = {
        m: owner.start(f"{RUN} data.path=2024/tiny method={m}") for m in ("mega_tsp", "majority")
    }
    printed = {method: running.finish().out for method, running in started.items()}
    assert methods(store.folder) == set(store.latest().jobs[0].methods)
    (other,) = printed.keys() - methods(store.folder)
    command = printed[other].partition("Again:   crossstudy ")[2].splitlines()[0]
    owner(command)
    assert methods(store.folder / "reports" / command.split()[-1]) == {other}
    assert methods(store.folder) == printed.keys() - {other}
    assert len(store.requests()) == 3


def test_other_data_never_replace_a_report_unasked(owner, store):
    save_cohorts(owner.folder / "2025/tiny", "AB", size=14)
    run = f"{RUN} data.path=2025/tiny method=majority"
    assert "outputs/tiny-2/report.html" in owner(run).out
    assert "overwrite=true" in owner(f"{run} out=outputs/tiny", status=2).err
    assert "other results" in owner("report outputs/tiny-2 --out outputs/tiny", status=2).err
    assert methods(store.folder) == {"meta_tsp"}
    second = Store(owner.folder / "outputs/tiny-2")
    assert result_folders.store_for_run(second.latest(), None, store.folder, False) == second
    assert result_folders.store_for_run(second.latest(), store.folder, None, True) == store


def test_a_merged_report_gives_way_only_to_one_of_the_same_folders(tmp_path):
    first, second, out = Store(tmp_path / "a"), Store(tmp_path / "b"), tmp_path / "merged"
    for stores in ([first], [first, second]):
        assert result_folders.folder_for_copy(stores, out, overwrite=False) == out
        (out / "results.csv").touch()
        (out / result_folders.LOCK).touch()
    with pytest.raises(UserError, match="--overwrite"):
        result_folders.folder_for_copy([second], out, overwrite=False)


@pytest.mark.parametrize(
    ("target", "where", "folder"),
    [("outputs.tiny.helper.f", ".", "outputs/tiny"), ("helper.f", "outputs/tiny", ".")],
)
def test_opening_a_folder_runs_no_code_that_it_brought(owner, store, target, where, folder):
    evaluator = {"_target_": target, "_partial_": True}
    for name in ("helper", "statsmodels", "mlflow"):
        owner.write(f"outputs/tiny/{name}.py", f"open({str(owner.folder / 'ran')!r}, 'w'); f = len")
    owner.write("outputs/tiny/conf/evaluator/youden.yaml", json.dumps({"youden": evaluator}))
    edit(
        store.folder / "predictions/latest.json", lambda r: r["evaluators"].update(youden=evaluator)
    )
    assert "Left out evaluator youden" in User(owner.folder / where, QUICK)(f"report {folder}").err
    assert not (owner.folder / "ran").exists()


@pytest.mark.parametrize(
    "name", ["figures", "tables", "reports", "predictions/fits", ".crossstudy.lock"]
)
def test_nothing_is_written_through_a_link(owner, store, name):
    (mine := owner.folder / "mine").mkdir()
    if (store.folder / name).exists():
        (store.folder / name).rename(owner.folder / "aside")
    (store.folder / name).symlink_to(mine / "new" if "lock" in name else mine)
    with pytest.raises(UserError, match="leads out of the folder"):
        result_folders.check_folder(store.folder)


@pytest.mark.parametrize(
    "damage",
    [
        lambda fit: fit.pop("warnings"),
        lambda fit: fit["tests"].clear(),
        lambda fit: fit["details"].update(genes=3),
        lambda fit: [answers["scores"].pop() for answers in fit["tests"].values()],
        lambda fit: [answers.update(calls="yes") for answers in fit["tests"].values()],
    ],
)
def test_a_fit_that_is_not_whole_is_listed_as_damaged(owner, store, damage):
    edit(min(owner.fits("outputs/tiny")), damage)
    (comparison,) = comparisons_by_outcome([(store, store.latest())], {})
    assert comparison.results.unfinished["kind"].tolist() == ["damaged"]


@pytest.mark.parametrize(
    "change", [{"n_replicates": 10**9}, {"key": "../../private"}, {"methods": {}}]
)
def test_a_request_that_cannot_be_true_is_refused(store, change):
    edit(
        store.folder / "predictions/latest.json", lambda request: request["jobs"][0].update(change)
    )
    with pytest.raises(UserError, match="is damaged"):
        result_folders.current_request(store)


def test_a_file_system_without_locks_does_not_stop_the_work(tmp_path, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", no_locks)
    with files.locked(tmp_path / "lock"):
        files.write_atomically(tmp_path / "results.csv", "method\n")
    assert (tmp_path / "results.csv").read_text() == "method\n"
