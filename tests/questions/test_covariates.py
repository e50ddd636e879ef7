"""`clinical` and `NAME+clinical`, from messy columns to the sentence on the page."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import crossstudy as cs
from clinical_cohorts import KINDS, ClinicalSimulator, clinical_studies, save_studies
from crossstudy.harness import Collection, LeaveOneStudyOut, Method, Study, Survival, TwoClasses
from crossstudy.harness.running.clinical_fitting import fit_clinical_rule
from crossstudy.harness.running.planning import plan_fits
from crossstudy.methods import CrossStudyLDA

BOTH = ["age", "sex"]


def run(studies, methods=("recommended",), **keys):
    return cs.run(studies, list(methods), n_jobs=1, **{"covariates": BOTH} | keys)


def read(tmp_path, change, manifest="", covariates=BOTH, **csv):
    save_studies(tmp_path, clinical_studies("ABC", size=40), change, **csv)
    (tmp_path / "studies.yaml").write_text(f"case: tumor\n{manifest}")
    return cs.read(tmp_path, covariates=covariates)


def in_b(change):
    return lambda name, labels: change(labels) if name == "B" else labels


def coded(sex, female, male):
    return sex.map({"female": female, "male": male})


@pytest.mark.parametrize("kind", KINDS)
def test_only_genes_with_a_signal_of_their_own_add_to_the_covariates(kind):
    mirror, own = (run(clinical_studies(kind=kind, own=own)) for own in (0, 1.5))
    order = "c_index" if kind == "survival" else "auc"
    means = mirror.table.groupby("method")[order].mean()
    assert set(means.index) == {"recommended", "clinical", "recommended+clinical"}
    assert means["recommended"] > 0.62
    assert "recommended is not shown to add to age and sex over these studies" in repr(mirror)
    assert "recommended adds to age and sex over these studies" in repr(own)
    means = own.table.groupby("method")[order].mean()
    (gain,) = own.added_value().query("over == 'samples'").itertuples()
    assert gain.gain == pytest.approx(means["recommended+clinical"] - means["clinical"])
    assert gain.low > 0
    assert own.adjusted()["test"].tolist() == [*"ABCD", "pooled"]


def test_a_simulation_counts_the_replicates_that_show_added_value():
    counts = []
    for own in (0, 1.5):
        result = cs.run(ClinicalSimulator(own=own), ["recommended"], replicates=6, n_jobs=1)
        counts.append((result.adjusted()["p_common"] < 0.05).sum())
        assert f"shown to add to age and sex in {counts[-1]} of 6 replicates" in repr(result)
    assert counts[0] <= 1
    assert counts[1] == 6


def test_the_weights_are_those_of_a_regression_within_studies():
    """The studies differ in age and in outcome, which one intercept would take for an effect."""
    for outcome in (TwoClasses(), Survival()):
        studies = clinical_studies("ABC", kind=outcome.kind, own=0, size=600)
        studies[0] = studies[0].with_clinical(studies[0].clinical.eval("age = age + 30"))
        table = pd.concat([s.clinical.assign(study=s.name) for s in studies])
        y = np.concatenate([study.y for study in studies])
        X = pd.get_dummies(table, drop_first=True, dtype=float)
        if outcome.has_probabilities:
            expected = sm.Logit(y, X.assign(one=1.0)).fit(disp=False).params.to_numpy()
        else:
            cox = sm.PHReg(
                y["time"], X.iloc[:, :2], y["event"], strata=table["study"], ties="efron"
            )
            expected = cox.fit().params
        age, female, male = (t.weights[0] for t in fit_clinical_rule(studies, BOTH, outcome).terms)
        assert_allclose([age, male - female], expected[:2], 0.02)


class Memory(CrossStudyLDA):
    """It knows its training samples by heart, and nothing else."""

    def fit(self, X, y, study=None):
        self.classes_, self.seen_ = np.arange(2), dict(zip(map(bytes, X), 2.0 * y - 1, strict=True))
        return self

    def decision_function(self, X):
        return np.array([self.seen_.get(bytes(row), 0) for row in X]) + X[:, -1] / 10 - 1

    def gene_weights(self):
        return None


def test_an_overfitted_score_does_not_drown_the_covariates():
    result = run(clinical_studies(), [Method(Memory(), "meta", outcomes="two_classes")])
    means = result.table.groupby("method")["auc"].mean()
    assert means["memory"] < 0.6
    assert means["memory+clinical"] == pytest.approx(means["clinical"], abs=0.02)


def test_no_other_test_sample_has_a_part_in_a_score():
    studies = clinical_studies()
    first = studies[0]
    gaps = first.clinical.assign(age=first.clinical["age"].mask(np.arange(80) < 5))
    others_changed = gaps.assign(age=gaps["age"] + 9 * (np.arange(80) >= 10))
    scores = [
        run([first.with_clinical(clinical).with_labels(y), *studies[1:]])
        .predictions()
        .query("test == 'A'")
        .groupby("method")
        .head(10)["score"]
        for clinical, y in ((gaps, first.y), (others_changed, first.y[::-1]))
    ]
    assert len(scores[0]) == 30
    assert_allclose(*scores)


def test_a_study_without_the_covariates_does_not_pass_for_a_gain():
    studies = clinical_studies(own=0)
    studies[0] = studies[0].with_clinical(pd.DataFrame(index=studies[0].samples))
    result = run(studies)
    assert set(result.table.query("test == 'A'")["method"]) == {"recommended"}
    assert result.added_value().query("over == 'samples'")["n"].item() == 3
    assert result.is_complete
    text = " ".join(repr(result).split())
    assert "'age' and 'sex' are unknown in A" in text
    assert "is not shown to add to age and sex over the 3 of 4 studies that can be adjusted" in text
    assert "‡ Not ranked" in text
    assert "Incomplete" not in text
    means = result.summary().query("metric == 'auc' and over == 'mean'").set_index("method")
    assert (
        means.loc["clinical", "value"] == result.table.query("method == 'clinical'")["auc"].mean()
    )


def test_genes_that_follow_a_covariate_do_not_add_where_a_study_lacks_it():
    studies = clinical_studies(own=0, size=150)
    ageless = [study.with_clinical(study.clinical[["sex"]]) for study in studies]
    result = run([*ageless[:3], studies[3]])
    assert result.adjusted().query("test == 'pooled'")["low"].item() > 0
    assert "is not shown to add to age and sex over the 1 of 4 studies" in repr(result)
    patchy = studies[3].clinical.assign(age=studies[3].clinical["age"][:100])
    result = run([*ageless[:3], studies[3].with_clinical(patchy)])
    assert "no test study can be adjusted for age and sex" in repr(result)


@pytest.mark.parametrize(
    ("change", "manifest", "csv"),
    [
        (lambda t: t.rename(columns=str.upper), "", {}),
        (lambda t: t.assign(sex=coded(t["sex"], "F", "M")), "", {}),
        (lambda t: t.assign(sex=t["sex"].str.title() + " "), "", {}),
        (lambda t: t, "", {"sep": ";", "decimal": ","}),
        (
            lambda t: t.assign(sex=coded(t["sex"], 2.0, 1.0)).rename(columns={"sex": "gender"}),
            "studies:\n  B:\n    rename: {sex: Gender}\n    recode: {sex: {male: 1, female: [2]}}",
            {},
        ),
    ],
)
def test_other_spellings_give_the_same_covariates(tmp_path, change, manifest, csv):
    clean = read(tmp_path / "clean", in_b(lambda table: table))
    messy = read(tmp_path / "messy", in_b(change), manifest, **csv)
    assert messy["B"].clinical_values(BOTH) == clean["B"].clinical_values(BOTH)


def test_a_stray_category_does_not_stop_letters_from_matching_words(tmp_path):
    def with_strays(table):
        sex = coded(table["sex"], "f", "m")
        sex.iloc[:2] = ["other", "no data"]
        return table.assign(sex=sex)

    clean = read(tmp_path / "clean", in_b(lambda table: table))["B"].clinical_values(["sex"])
    messy = read(tmp_path / "messy", in_b(with_strays))["B"].clinical_values(["sex"])
    assert messy["sex"] == ["other", None, *clean["sex"][2:]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(sex=coded(t["sex"], 2, 1)), "'sex' has numbers in B .* words in A"),
        (lambda t: t.assign(sex=coded(t["sex"], "W", "H")), "only other categories in B: 'H', 'W'"),
        (lambda t: t.assign(age=[">89", *t["age"][1:]]), "In B, the column 'age' .* also '>89'"),
        (lambda t: t.assign(age=[999, *t["age"][1:]]), "'age' has 999, far from"),
        (lambda t: t.assign(age=365 * t["age"]), "'age' has a median .* one unit"),
        (lambda t: t.assign(age=t["age"].where(t["label"] == "tumor")), "'age' gives the outcome"),
    ],
)
def test_a_column_that_would_mislead_is_named(tmp_path, change, message):
    with pytest.raises(cs.UserError, match=message):
        read(tmp_path, in_b(change))


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("stage", "'stage' gives the outcome away"),
        ("label", "'label' gives the outcome away"),
        ("site", "No study varies in 'site'"),
        ("agee", "Unknown clinical column 'agee'. Did you mean 'age'"),
        ("name", "'name' has 120 categories"),
    ],
)
def test_a_column_that_is_no_covariate_is_refused(tmp_path, column, message):
    def more(name, table):
        stage = (table["label"] == "tumor") * np.resize([1, 2, 3], len(table))
        return table.assign(stage=stage, site=name, name=table.index + "x")

    with pytest.raises(cs.UserError, match=message):
        read(tmp_path, more, covariates=[column])


@pytest.mark.parametrize(
    "entry", ["recode: {sex: {male: M}}", "recode: {sxe: {M: male}}", "rename: {age: years}"]
)
def test_a_mapping_that_changes_nothing_is_refused(tmp_path, entry):
    with pytest.raises(cs.UserError, match="which no study has"):
        read(tmp_path, lambda name, table: table, entry)


def test_covariates_of_one_study_still_give_its_ratio():
    first, *others = clinical_studies(own=1.5)
    result = run([first, *(s.with_clinical(s.clinical[[]]) for s in others)])
    assert result.adjusted()["test"].tolist() == ["A"]
    assert "clinical and recommended+clinical, as no study can" in " ".join(repr(result).split())


def test_the_survival_time_is_no_covariate(tmp_path):
    save_studies(tmp_path, clinical_studies("AB", kind="survival"))
    with pytest.raises(cs.UserError, match="'time' gives the outcome away"):
        cs.read(tmp_path, time="time", event="event", covariates=["age", "time"])


def test_a_changed_covariate_is_fitted_again_and_the_genes_are_not():
    studies = clinical_studies("ABC")
    digests = [Collection(studies, covariates=names).digest for names in ([], ["age"], BOTH)]
    assert len(set(digests)) == 3

    def fit_keys(studies):
        methods = {"genes": Method(CrossStudyLDA()), "clinical": Method(None, covariates=BOTH)}
        splits = LeaveOneStudyOut().splits(list("ABC"), np.random.default_rng(0))
        plan = plan_fits(Collection(studies), splits, methods, {name: name for name in methods}, 0)
        return {fit.key: fit.name for fit in plan.fits}

    older = studies[0].with_clinical(studies[0].clinical.eval("age = age + 1"))
    before, after = fit_keys(studies), fit_keys([older, *studies[1:]])
    assert [before[key] for key in before if key in after] == ["genes"] * 3


@pytest.mark.parametrize("kind", KINDS)
def test_subgroups_have_the_metric_of_their_own_samples(kind):
    studies = clinical_studies(kind=kind)
    result = run(studies, covariates=None, subgroups="sex")
    order = "c_index" if kind == "survival" else "auc"
    rows = result.subgroups().query(f"metric == '{order}' and subgroup == 'male'")
    is_male = (studies[0].clinical["sex"] == "male").to_numpy()
    men = [studies[0].subset(is_male), *studies[1:]]
    expected = run(men, covariates=None).table.query("test == 'A'")[order].item()
    assert rows.query("test == 'A'")[["estimate", "samples"]].values.tolist() == [
        [pytest.approx(expected), is_male.sum()]
    ]
    assert "subgroups" in result.figures
    with pytest.raises(cs.UserError, match="up to 20 levels"):
        run(studies, subgroups="age")


def test_a_subclass_of_study_is_read_like_a_study():
    class Cohort(Study):
        pass

    studies = clinical_studies("AB", size=20)
    own = [Cohort(s.name, s.X, s.y, s.samples, s.genes) for s in studies]
    assert cs.read(own)().digest == cs.read(studies)().digest
