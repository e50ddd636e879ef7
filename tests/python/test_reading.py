"""`read` gives the same studies from memory as from files."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import crossstudy as cs
import planted


def as_counts(studies):
    return {name: (np.exp2(X).round(), y) for name, (X, y) in studies.items()}


def assert_same(first, second):
    assert (first.names, first.genes, first.outcome) == (second.names, second.genes, second.outcome)
    for one, other in zip(first, second, strict=True):
        assert one.samples == other.samples
        np.testing.assert_array_equal(one.y, other.y)
        np.testing.assert_allclose(one.X, other.X, rtol=1e-12)


@pytest.mark.parametrize(
    ("studies", "manifest", "keys"),
    [
        (as_counts(planted.two_classes()), "case: ill", {"case": "ill"}),
        (planted.several_classes(), "classes: [x, y, z]", {}),
        (planted.survival(), "time: time\nevent: event", {}),
    ],
)
def test_frames_are_prepared_as_their_files_are(tmp_path, studies, manifest, keys):
    assert_same(cs.read(studies, **keys), cs.read(planted.save(tmp_path / "c", studies, manifest)))


def test_one_table_is_cut_into_studies_by_a_column():
    anndata, studies = pytest.importorskip("anndata"), planted.two_classes()
    values = pd.concat([X for X, _ in studies.values()])
    clinical = pd.DataFrame(
        {"site": values.index.str[0], "state": np.concatenate([y for _, y in studies.values()])},
        values.index,
    )
    annotated = anndata.AnnData(
        sparse.csr_matrix(values), clinical, pd.DataFrame(index=values.columns)
    )
    for table in (annotated, values.join(clinical), (values, clinical.iloc[::-1])):
        assert_same(cs.read(table, study_field="site", case="ill"), cs.read(studies, case="ill"))


def test_labels_are_joined_by_id_and_a_later_change_to_a_frame_does_not_reach_the_cohorts():
    studies = planted.two_classes()
    turned = {
        name: (X.copy(), pd.Series(y, X.index).iloc[::-1]) for name, (X, y) in studies.items()
    }
    cohorts = cs.read(turned, case="ill")
    turned["A"][0].iloc[:] = 0
    assert_same(cs.read(cohorts, control="well"), cs.read(studies, case="ill"))


def test_ids_are_found_in_a_column_and_in_the_series_of_survival_labels():
    studies, with_columns, with_series = planted.survival(), {}, {}
    for name, (X, y) in studies.items():
        clinical = pd.DataFrame(y, X.index).sort_values("time")
        with_columns[name] = X, clinical.reset_index(names="id")
        with_series[name] = X, cs.harness.survival_labels(clinical["event"], clinical["time"])
    both = {
        name: (X.reset_index(names="sample"), y.rename(columns={"id": "sample"}))
        for name, (X, y) in with_columns.items()
    }
    for given in (with_columns, with_series, both):
        assert_same(cs.read(given), cs.read(studies))


def test_two_spellings_of_a_class_or_a_measurement_are_not_taken_for_several_classes():
    spelt = planted.two_classes() | planted.two_classes(control="healthy", names="D", seed=1)
    measured = {name: (X, np.arange(len(X)) / 4) for name, (X, _) in spelt.items()}
    for studies in (spelt, measured):
        with pytest.raises(cs.UserError, match="Say which label is the case") as caught:
            cs.run(studies)
        assert "data.case= is case=" in caught.value.__notes__[0]


def test_candidate_genes_may_be_a_list():
    cohorts = cs.read(planted.two_classes(), case="ill", genes=pd.Series(["UP01", "N03", "none"]))
    assert cohorts.genes == ("N03", "UP01")


def test_without_an_outcome_the_labels_are_listed_and_a_run_asks_for_one():
    cohorts = cs.read(planted.two_classes())
    assert "'ill' (15), 'well' (15)" in repr(cohorts)
    with pytest.raises(cs.UserError, match="Say which label is the case"):
        cs.run(cohorts)


def test_users_text_stays_text_in_a_notebook():
    studies = planted.two_classes("<b>", "&", names=["<script>", "B"])
    cohorts = cs.read(studies, case="<b>")
    for shown in (cohorts, cs.run(cohorts, {"<i>": "majority"}, n_jobs=1)):
        assert not any(tag in shown._repr_html_() for tag in ("<script>", "<b>", "<i>"))
    assert "&lt;script&gt;" in cohorts._repr_html_()


X, Y = planted.two_classes()["A"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"A": (X.T, Y)}, "Transpose X"),
        ({"A": (X.T, pd.Series(Y, X.index))}, "Transpose X"),
        ({"A": (X, pd.Series(Y, X.index).iloc[1:])}, "no label for 'A00'"),
        ({"A": X}, "has no labels"),
        ({"A": (X.astype(str) + " mg", Y)}, "hold text"),
        ({"A": (X.to_numpy(), Y), "B": (X.to_numpy()[:, 1:], Y)}, "same genes"),
        ({}, "no study"),
        (7, "This int is none of those"),
        ("nowhere", "not a folder"),
    ],
)
def test_bad_input_gets_its_cause(data, message):
    with pytest.raises(cs.UserError, match=message):
        cs.read(data, case="ill")


def test_a_transposed_table_with_a_row_of_labels_is_read_as_numbers():
    studies = planted.two_classes()
    as_text = {name: X.assign(label=y).astype(str) for name, (X, y) in studies.items()}
    np.testing.assert_array_equal(*(cs.read(s, case="ill")["A"].X for s in (as_text, studies)))


def test_a_class_that_only_one_study_has_is_flagged():
    studies = planted.several_classes(names="AB") | planted.several_classes([*"xyw"], "C", seed=1)
    assert "Only C has 'w'" in str(cs.read(studies))
    assert "Only " not in str(cs.read(planted.several_classes()))


def test_without_an_outcome_the_columns_that_could_be_times_are_listed():
    X, y = planted.survival()["A"]
    clinical = pd.DataFrame({"age": range(60), "os_days": y["time"], "dead": y["event"]}, X.index)
    assert "Columns of numbers: 'os_days', 'age'." in str(cs.read({"A": (X, clinical)}))
    with pytest.raises(cs.UserError, match="Did you mean 'os_days'"):
        cs.read({"A": (X, clinical)}, time="day", event="dead")
