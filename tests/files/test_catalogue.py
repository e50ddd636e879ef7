"""The packaged entries, as far as they can be checked without their files."""

import re
from pathlib import Path

import pytest
import yaml

from crossstudy.api.catalogue import catalogue
from crossstudy.cli.main import main
from crossstudy.harness.cohorts.manifest import read_manifest

ENTRIES = catalogue()
AT_A_COMMIT = re.compile(r"https://raw\.githubusercontent\.com/[\w.-]+/[\w.-]+/[0-9a-f]{40}/\S+")


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_an_entry_is_pinned_and_credited_and_uses_just_its_downloads(entry, tmp_path):
    keys = yaml.safe_load(entry.manifest)
    assert keys["family"] and keys["licence"] and all(keys["citation"])
    for download in entry.downloads:
        assert AT_A_COMMIT.fullmatch(download.url)
        assert re.fullmatch("[0-9a-f]{64}", download.sha256)
        (tmp_path / download.name).touch()
    (tmp_path / "studies.yaml").write_text(entry.manifest, "utf-8")
    used = {path.name for study in read_manifest(tmp_path, {}).studies for path in study.paths}
    assert used == {download.name for download in entry.downloads}


def test_collections_that_share_a_source_are_one_family():
    families = {}
    for entry in ENTRIES.values():
        sources = frozenset(download.sha256 for download in entry.downloads)
        families[sources] = families.get(sources, set()) | {
            yaml.safe_load(entry.manifest)["family"]
        }
    for sources, names in families.items():
        # One shared file may be a platform's table, and two are cohorts.
        related = [others for other, others in families.items() if len(sources & other) > 1]
        assert len(names.union(*related)) == 1


def test_list_and_the_manual_show_every_entry(capsys):
    with pytest.raises(SystemExit):
        main(["list"])
    listed = capsys.readouterr().out.partition("Catalogue")[2]
    manual = (Path(__file__).parents[2] / "docs/fetch.md").read_text("utf-8")
    assert re.findall(r"(?m)^  (\w+)", listed) == list(ENTRIES)
    assert sorted(re.findall(r"(?m)^\| `(\w+)` \|", manual)) == list(ENTRIES)
