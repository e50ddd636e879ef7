"""The packaged entries, as far as they can be checked without their files."""

import re
from collections import defaultdict

import pytest
import yaml

from crossstudy.api.catalogue import FOLDER, catalogue
from crossstudy.cli.main import main
from crossstudy.harness.cohorts.manifest import read_manifest

ENTRIES = catalogue()
AT_A_COMMIT = re.compile(r"https://raw\.githubusercontent\.com/[\w.-]+/[\w.-]+/[0-9a-f]{40}/\S+")


def studies_of(entry, folder):
    folder.mkdir(exist_ok=True)
    for download in entry.downloads:
        (folder / download.name).touch()
    (folder / "studies.yaml").write_text(entry.manifest, "utf-8")
    return read_manifest(folder, {}).studies


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_an_entry_is_pinned_and_credited_and_uses_just_its_downloads(entry, tmp_path):
    keys = yaml.safe_load(entry.manifest)
    assert keys["family"] and keys["licence"] and all(keys["citation"])
    for download in entry.downloads:
        assert AT_A_COMMIT.fullmatch(download.url)
        assert re.fullmatch("[0-9a-f]{64}", download.sha256)
    used = {path.name for study in studies_of(entry, tmp_path) for path in study.paths}
    assert used == {download.name for download in entry.downloads}


def test_collections_that_share_a_file_of_values_are_one_family(tmp_path):
    families = defaultdict(set)
    for entry in ENTRIES.values():
        checksums = {download.name: download.sha256 for download in entry.downloads}
        for study in studies_of(entry, tmp_path / entry.name):
            families[checksums[study.file[0].name]].add(yaml.safe_load(entry.manifest)["family"])
    assert [names for names in families.values() if len(names) > 1] == []


def test_the_leaderboard_sets_apart_whole_families_of_the_catalogue():
    experiment = yaml.safe_load((FOLDER.parent / "experiment/leaderboard.yaml").read_text())
    groups = {n: (e.outcome, yaml.safe_load(e.manifest)["family"]) for n, e in ENTRIES.items()}
    chosen_on = experiment["data"]["chosen_on"]
    touched = {groups[name] for name in chosen_on}
    assert sorted(chosen_on) == [name for name, group in groups.items() if group in touched]


def test_list_shows_every_entry(capsys):
    with pytest.raises(SystemExit):
        main(["list"])
    listed = capsys.readouterr().out.partition("Catalogue")[2]
    assert re.findall(r"(?m)^  (\w+)", listed) == list(ENTRIES)
