"""Whether a signature held, and what a validation and a recalibration report."""

import re

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

import crossstudy as cs
from cohort_files import GENES, cohort
from crossstudy.harness import Predictions, TwoClasses, UserError
from crossstudy.harness.signatures.performance import Performance
from crossstudy.harness.signatures.record import Cutoff
from crossstudy.harness.signatures.verdict import verdict_on
from crossstudy.harness.stats.curves import decision_points

HELD, FAILED = "held", "did not hold"
TOWARDS_CASE = np.r_[np.resize([1, -1], 6), np.zeros(34)]


def study(seed, size=80, effect=1.5, shift=0):
    table, labels = cohort(seed, size, effect=effect)
    X = (table.T + shift * TOWARDS_CASE).add_prefix(f"{seed}", axis=0)
    return X, labels.to_numpy()


def fit(method="panel", **keys):
    studies = {name: study(seed, 40) for seed, name in enumerate("ABC")}
    return cs.fit(studies, method, case="tumor", bootstraps=0, **keys)


@pytest.fixture(scope="module")
def signature():
    return fit()


def first_line(validation):
    return str(validation).splitlines()[0]


@pytest.mark.parametrize(
    ("new", "states", "words"),
    [
        (study(7), [HELD] * 3, r"^The signature held in these samples\. Its ranking held: AUC 0.9"),
        (study(7, shift=-1.8), [HELD, FAILED, FAILED], r"only in part.*sensitivity.*recalibrate"),
        (study(7, effect=0), [FAILED] * 3, r"^The signature did not hold.*Do not use it"),
        (study(7, 200, 0.5), [FAILED] * 3, r"still beats guessing"),
        (study(7, 4), ["not shown"], r"validate on more patients"),
    ],
)
def test_the_first_line_says_what_held_and_what_to_do(signature, new, states, words, tmp_path):
    validation = signature.validate({"new": new})
    assert list(validation.verdict.values())[: len(states)] == states
    assert re.search(words, first_line(validation))
    page = validation.report(tmp_path / "page.html").read_text()
    assert re.search(r"<p class.*?>(.{20})", page)[1] == first_line(validation)[:20]


def test_a_loss_that_is_large_but_not_significant_is_not_called_held(signature):
    validations = [signature.validate({"new": study(seed, 16, 0.7)}) for seed in range(10, 22)]
    for validation in (each for each in validations if each.verdict["ranking"] == HELD):
        assert validation.table["auc"].item() > signature._record.promises["auc"][0] - 0.1
    assert "not shown" in {each.verdict["ranking"] for each in validations}


def test_one_reversed_study_is_named_however_good_the_others(signature):
    studies = {f"N{seed}": study(seed, 30, -1.5 if seed == 10 else 3) for seed in range(10, 22)}
    assert "ranking did not hold" in (line := first_line(signature.validate(studies, scale="log")))
    assert "Check the labels and the scale in N10" in line


def test_recalibration_mends_what_it_was_advised_for(signature):
    moved = signature.recalibrate({"site": study(8, 20, shift=-1.8)})
    assert moved.validate({"new": study(7, shift=-1.8)}).verdict["cut-off"] == HELD


def test_a_cohort_of_cases_alone_can_show_a_failure_but_no_success(signature):
    for shift, state in ((0, "not shown"), (-2, FAILED)):
        X, y = study(7, shift=shift)
        validation = signature.validate({"new": (X[y == "tumor"], y[y == "tumor"])})
        assert validation.verdict["cut-off"] == state
        assert "Its ranking cannot be judged" in first_line(validation)


def test_an_older_signature_is_held_against_guessing(signature):
    older = cs.Signature(structs.replace(signature._record, promises={}))
    assert "compared with guessing" in first_line(older.validate({"new": study(7)}))
    assert older.validate({"new": study(7, effect=-1.5)}).verdict["ranking"] == FAILED


def test_the_chosen_cut_off_is_the_one_that_is_judged():
    rng, labels = np.random.default_rng(0), np.arange(200) % 2

    def caution(shift, cutoff):
        scores = rng.normal(2 * (labels - 0.5) + shift)
        studies = {"A": Predictions(labels, (scores > 0) * 1, scores)}
        return verdict_on(Performance(TwoClasses(), studies, True), cutoff).cutoff_caution

    wanted = Cutoff("sensitivity", 0.99, -1.3)
    assert (caution(1.3, wanted), caution(0, None)) == ("", "")
    assert "for a sensitivity of 0.99 fails" in caution(-0.2, wanted)
    assert "specificity 3" in caution(1.4, None)


def test_a_prevalence_reaches_every_figure_of_the_probabilities(signature):
    validation = signature.validate({"a": study(7), "b": study(8, 12, 4)}, prevalence=0.05)
    samples, row = validation.predictions().query("study == 'a'"), validation.table.iloc[0]
    is_case = samples["label"] == "tumor"
    errors = ((samples["probability"] - is_case) ** 2).groupby(is_case).mean()
    assert row["brier"] == pytest.approx(0.95 * errors[False] + 0.05 * errors[True])
    assert row["calibration_intercept"] - row["calibration_shift"] == pytest.approx(np.log(19))
    drawn = validation._page().pictures["calibration"].data.query("test == 'a'")["probability"]
    assert drawn.iloc[1] < samples["probability"].median()
    for _, rows in validation.pooled.query("over != 'further'").groupby("over"):
        mean = rows.set_index("metric")["estimate"]
        true, false = 0.05 * mean["sensitivity"], 0.95 * (1 - mean["specificity"])
        assert mean["ppv"] == pytest.approx(true / (true + false))


def test_participants_are_counted_in_patients(signature):
    X, y = study(7, 30)
    patients = [
        f"{label}{rank // 3}"
        for label, rank in zip(y, pd.Series(y).groupby(y).cumcount(), strict=True)
    ]
    validation = signature.validate(
        {"new": (X, pd.DataFrame({"label": y, "patient": patients}, X.index))}
    )
    counts = validation._performance.participants().iloc[0].tolist()
    assert counts == ["new", 30, 10, 5, 5]
    assert validation.predictions()["patient"].tolist() == patients


def test_net_benefit_is_true_less_weighted_false_positives():
    labels, given = np.array([1, 1, 0, 0, 0]), np.array([0.9, 0.15, 0.3, 0.25, 0.1])
    points = decision_points({"A": Predictions(labels, labels, given, given)}).set_index(
        "threshold"
    )
    found = points.loc[0.2, ["net_benefit", "treat_all"]].tolist()
    assert found == pytest.approx([1 / 5 - 2 / 5 / 4, 2 / 5 - 3 / 5 / 4])


def test_a_held_out_studys_labels_take_no_part_in_its_probabilities():
    studies = {name: study(seed, 20, 1) for seed, name in enumerate("ABCDEFG")}
    changed = studies | {"A": (studies["A"][0], studies["A"][1][::-1])}
    first, second = (
        cs.fit(each, "recommended", case="tumor").held_out.set_index("study")["probability"]
        for each in (studies, changed)
    )
    assert first["A"].tolist() == pytest.approx(second["A"].tolist())
    assert first["B"].tolist() != pytest.approx(second["B"].tolist())


def test_swapped_reference_labels_are_refused(signature):
    X, y = study(8, 10)
    with pytest.raises(UserError, match="labels swapped"):
        signature.recalibrate({"site": (X, np.where(y == "tumor", "normal", "tumor"))})


def test_a_recalibrated_page_has_the_new_cut_offs_rates_and_no_ones_values(signature, tmp_path):
    X, y = study(8, 2, shift=1)
    moved = signature.recalibrate({"site": (X, y)})
    page = moved.report(tmp_path / "site.html").read_text()
    assert "The reference samples under the new cut-off" in page
    assert "has not been tested on other samples" in page
    assert "rightly called" not in page
    shown = [f"{value:.4g}" in page for value in X[moved.genes].to_numpy().ravel()]
    assert np.mean(shown) < 0.2


@pytest.mark.parametrize("method", ["panel", "meta_ktsp"])
def test_reference_samples_do_not_count_in_a_file_of_the_signatures_genes(method):
    X, y = study(8, 30)
    moved = fit(method).recalibrate({"site": (X[:10], y[:10])})
    table = moved.validate({"new": (X[moved.genes], y)}, scale="log").table
    assert table[["n_test", "n_trained_on"]].to_numpy().tolist() == [[20, 10]]


@pytest.mark.parametrize("is_long", [False, True])
def test_an_undetermined_well_has_the_lowest_rank(signature, tmp_path, is_long):
    cycles = (35 - study(7, 6)[0]).rename_axis(index="sample", columns="gene")
    scores, gene = {}, GENES[0]
    for cell in ("Undetermined", "no ct", 40, ""):
        table = cycles.astype(object)
        table.loc[table.index[0], gene] = cell
        table = table.stack().rename("Ct") if is_long else table.T
        table.to_csv(tmp_path / "wells.csv")
        scores[cell] = signature.predict(tmp_path / "wells.csv", scale="ct")["score"].tolist()
    assert scores["Undetermined"] == scores["no ct"] == scores[40] != scores[""]


def followed(seed, column="os_months", unit=1.0):
    X, rng = study(seed, effect=2)[0], np.random.default_rng(seed)
    times = 30 * rng.exponential(np.exp(-(X["G00"] - X["G01"]) / 2))
    return X, pd.DataFrame({"dead": (rng.random(len(X)) < 0.8) * 1, column: times * unit}, X.index)


def test_survival_is_judged_at_one_time_whatever_the_studies_units():
    keys = {"time": "os_months", "event": "dead"}
    signature = cs.fit({"A": followed(1), "B": followed(2)}, **keys)
    plain = signature.validate({"C": followed(3), "D": followed(4)}, horizon=24, **keys)
    assert plain.verdict == {"ranking": HELD, "cut-off": HELD}
    facts = plain.table.loc[0, ["endpoint", "time_unit", "horizon"]].tolist()
    assert facts == ["dead, os_months", "months", 24]

    def in_two_units(column):
        studies = {"C": followed(3, column), "D": followed(4, column, 365.25 / 12)}
        for (_, labels), unit in zip(studies.values(), units, strict=True):
            labels[column] = [f"{time}{unit}" for time in labels[column]]
        return studies

    units, keys = (" months", " days"), {"time": "t", "event": "dead"}
    mixed = signature.validate(in_two_units("t"), horizon=24, **keys)
    pd.testing.assert_frame_equal(mixed.pooled, plain.pooled)
    assert "a horizon of 24 months" in str(mixed)
    assert set(mixed.predictions()["time_unit"]) == {"months", "days"}
    with pytest.raises(UserError, match="No patient is followed beyond"):
        signature.validate(in_two_units("t"), horizon=10**6, **keys)
    units = ("", "")
    assert "uno_c" not in signature.validate(in_two_units("t"), **keys).table
    with pytest.raises(UserError, match="time_unit"):
        signature.validate(in_two_units("t"), horizon=24, **keys)
