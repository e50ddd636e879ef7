"""`fit` and its signature from Python."""

import pandas as pd
import pytest

import crossstudy as cs
import planted


def with_numbers(studies):
    return {name: (X, (y == "ill").astype(int)) for name, (X, y) in studies.items()}


@pytest.mark.parametrize("case", [None, 0])
def test_labels_that_are_numbers_come_back_as_numbers_and_validate_as_in_training(case):
    studies = with_numbers(planted.two_classes())
    table = pd.concat(X.assign(label=y, site=name) for name, (X, y) in studies.items())
    signature = cs.fit(table, "recommended", study_field="site", case=case)
    new = with_numbers(planted.two_classes(names="D", seed=1))
    X, y = new["D"]
    assert (signature.predict(X)["prediction"] == y).mean() > 0.9
    checked = signature.validate(new)
    assert checked.table["youden"][0] > 0.8
    assert list(checked.predictions()["label"]) == list(y)
    with pytest.raises(cs.UserError, match="does not name its genes"):
        signature.predict(X.to_numpy())


def test_the_files_beside_a_signature_are_always_its_own(tmp_path):
    first, second = (
        cs.fit(planted.two_classes(case), "recommended", case=case).save(tmp_path / f"{case}.json")
        for case in ("ill", "cancer")
    )
    files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    cs.load_signature(first).save(first, overwrite=True)
    with pytest.raises(cs.UserError, match=r"ill\.html exists"):
        cs.load_signature(first).report(tmp_path / "ill.html")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == files
    cs.load_signature(second).save(first, overwrite=True)
    assert "cancer against well" in (tmp_path / "ill.html").read_text()
    assert not (tmp_path / "ill.held-out.csv").exists()
