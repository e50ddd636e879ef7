"""`fit` and its signature from Python."""

import numpy as np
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


def test_studies_that_were_taken_out_of_cohorts_keep_the_names_of_their_classes():
    cohorts = cs.read(planted.two_classes(), case="ill")
    signature = cs.fit([cohorts["A"], cohorts["B"]], "recommended")
    assert signature.outcome == cohorts.outcome
    assert set(signature.validate(cohorts["C"]).predictions()["label"]) == {"ill", "well"}
    other = cs.read(planted.two_classes("cancer", names="D", seed=1), case="cancer")
    assert cs.read([cohorts["A"], other["D"]]).outcome.case not in ("ill", "cancer")


def test_a_folder_with_a_study_held_back_serves_to_fit_validate_and_recalibrate(capsys):
    studies = planted.two_classes(names="ABCD")
    signature = cs.fit(studies, "recommended", case="ill", without=["C", "D"])
    assert "Two studies are too few" in str(signature)
    assert list(signature.validate(studies).table["test"]) == ["C", "D"]
    assert "A and B: left out, because" in capsys.readouterr().err
    (move,) = signature.recalibrate(studies, study="D").record.recalibrations
    assert (move.study, "left out" in capsys.readouterr().err) == ("D", False)
    with pytest.raises(cs.UserError, match="Unknown study 'E'"):
        signature.recalibrate(studies, study="E")


def test_centred_values_get_a_caution_unless_those_of_training_were_centred_too(capsys):
    def centred(studies):
        return {name: (X - X.mean(), y) for name, (X, y) in studies.items()}

    new = centred(planted.two_classes(names="D", seed=1))["D"][0]
    for prepare, is_cautioned in ((dict, True), (centred, False)):
        signature = cs.fit(prepare(planted.two_classes()), case="ill", scale="log")
        capsys.readouterr()
        signature.predict(new, scale="log")
        assert ("look centred by gene" in capsys.readouterr().err) == is_cautioned


def test_a_class_of_several_labels_takes_the_name_that_the_folder_gives_it(tmp_path):
    (X, y), (Z, z) = planted.two_classes(names="AB").values()
    z = np.where((z == "ill") & (np.arange(30) < 10), "frail", z)
    manifest = "case: NAME\ncontrol: well\nstudies: {A: {case: ill}, B: {case: [ill, frail]}}"
    for name, expected in (("patient", "patient"), ("ill", "ill or frail")):
        planted.save(tmp_path / name, {"A": (X, y), "B": (Z, z)}, manifest.replace("NAME", name))
        assert cs.read(tmp_path / name).outcome.case == expected


def test_validate_falls_back_on_the_column_and_the_word_of_training(capsys):
    def with_columns(studies, **columns):
        return {
            n: (X, pd.DataFrame(columns, X.index).assign(ill=y)) for n, (X, y) in studies.items()
        }

    cohorts = cs.read(with_columns(planted.two_classes(), age=50), case="ill")
    signature = cs.fit(cohorts, "recommended")
    new = with_columns(planted.two_classes(names="D", seed=1), earlier=["ill"] * 15 + ["well"] * 15)
    assert signature.validate(new).table["auc"].item() > 0.9

    def coded(studies, event, censored):
        return {
            n: (
                X,
                pd.DataFrame({"t": y["time"], "e": np.where(y["event"], event, censored)}, X.index),
            )
            for n, (X, y) in studies.items()
        }

    training, new = planted.survival(), planted.survival("D", seed=1)
    signature = cs.fit(coded(training, "grim", "fine"), time="t", event="e", event_value="grim")
    checked = signature.validate(coded(new, "grim", "fine"))
    assert checked.table["c_index"].item() > 0.7
    assert f"calls {(checked.predictions()['score'] > 0).sum()} of 60 samples high" in str(checked)
    signature = cs.fit(coded(training, 2, 1), time="t", event="e", event_value=2)
    with pytest.raises(cs.UserError, match="which value is the event"):
        signature.validate(coded(new, 1, 2))


def test_validate_says_which_samples_have_no_class_of_the_signature(capsys):
    signature = cs.fit(planted.several_classes(), "recommended")
    signature.validate(planted.several_classes(("x", "y", "z"), "D", 1))
    assert "Left out" not in capsys.readouterr().err
    X, y = planted.several_classes(names="D", seed=1)["D"]
    signature.validate({"D": (X, np.where(np.arange(45) < 6, "w", y))})
    assert "D: Left out the samples labelled 'w' (6)" in capsys.readouterr().err


def test_a_test_only_study_can_limit_the_genes_so_that_it_can_validate(capsys):
    studies = planted.two_classes()
    studies["C"] = studies["C"][0].iloc[:, ::3], studies["C"][1]
    cs.fit(studies, "recommended", case="ill", test_only="C")
    assert "lacks 66 of the signature's 100 genes" in capsys.readouterr().err
    signature = cs.fit(studies, "recommended", case="ill", test_only="C", genes="C")
    assert set(signature.genes) == set(studies["C"][0].columns)
    assert signature.validate(studies).table["auc"].item() > 0.9
