"""From stored predictions to means, differences and the sentences about them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace as changed
from scipy import stats
from sklearn.dummy import DummyClassifier

from crossstudy.harness import (
    Collection,
    FixedRoles,
    LeaveOneStudyOut,
    Method,
    MixedModel,
    Study,
    UserError,
    benchmark,
    metric,
    metrics,
)
from crossstudy.harness.core.records import Audit, StudyFacts
from crossstudy.harness.results.comparison import Comparison
from crossstudy.harness.results.families import find_families
from crossstudy.harness.results.overall import Overall
from crossstudy.harness.running.data import Data
from crossstudy.harness.running.job import Job, run_jobs
from crossstudy.harness.running.store import Store
from crossstudy.methods import KTSP, CrossStudyLDA, MetaKTSP
from crossstudy.reports.comparison import headline
from crossstudy.reports.comparison.ranking import footnotes, shown_overall, shown_ranking
from crossstudy.simulators import Heterogeneous

SIMULATOR = Heterogeneous(n_studies=5, n_genes=100, effect=0.8)
FIXED = SIMULATOR(np.random.default_rng(0))
METHODS = {"single": Method(KTSP(k=1), "single"), "meta": Method(MetaKTSP(), "meta")}
GUESS = Method(DummyClassifier())


def stored(folder, data=FIXED, methods=METHODS, protocol=None, replicates=2, name="studies"):
    source = Data(data if callable(data) else lambda rng: data, name=name)
    identities = {name: name for name in methods}
    job = Job(source, protocol or LeaveOneStudyOut(), methods, identities, range(replicates))
    run_jobs([job], store := Store(folder), None)
    return store, job.record()


def answer(comparison):
    (text,) = headline.answers(Overall(comparison))
    return text


def test_fixed_data_are_paired_by_study_however_many_replicates(tmp_path):
    comparison = Comparison([stored(tmp_path)], {})
    means = comparison.results.table.pivot_table("youden", "test", "method")
    differences = means["meta"] - means["single"]
    *studies, these, pooled, further = comparison.paired.itertuples()
    assert [study.difference for study in studies] == pytest.approx(list(differences))
    assert [row.over for row in (these, pooled, further)] == ["samples", "studies", "further"]
    reach = stats.t(4).ppf(0.975) * differences.std() * np.sqrt(1 / 5)
    assert pooled.high - pooled.difference >= reach - 1e-12
    assert (
        further.low < pooled.low < these.low < differences.mean() == pytest.approx(these.difference)
    )
    assert "±" not in answer(comparison)
    assert "carries over to new studies. The prediction interval" in answer(comparison)


def test_two_studies_can_beat_guessing_but_cannot_speak_for_a_third(tmp_path):
    methods = {"meta": METHODS["meta"], "guess": GUESS}
    large = replace(SIMULATOR, n_studies=2, n_samples=200, n_specific=0)(np.random.default_rng(0))
    comparison = Comparison([stored(tmp_path, large, methods, replicates=1)], {})
    assert "It beats guessing in these studies" in answer(comparison)
    assert "Two studies are too few" in answer(comparison)
    lows = comparison.performance.query("method == 'meta'").groupby("over")["low"].first()
    assert lows["studies"] < 0 < lows["samples"]


def test_the_headline_names_the_methods_that_are_level_with_the_best(tmp_path):
    methods = {"meta": METHODS["meta"], "twin": METHODS["meta"], "guess": GUESS}
    text = answer(Comparison([stored(tmp_path, methods=methods, replicates=1)], {}))
    assert "twin may also be the best. The other method is ruled out." in text


def test_with_no_signal_no_method_is_named_the_best(tmp_path):
    noise = replace(SIMULATOR, effect=0)(np.random.default_rng(0))
    overall = Overall(Comparison([stored(tmp_path, noise, replicates=1)], {}))
    (text,) = headline.answers(overall)
    assert "not shown to beat guessing" in text
    assert "so no method is named the best" in text
    assert "carries over" not in text
    assert overall.against_the_best.empty


def test_the_headline_says_which_methods_it_could_not_compare(tmp_path):
    def fussy(p):
        is_undefined = "pairs" in p.details and np.array_equal(p.labels, FIXED.studies[0].y)
        return np.nan if is_undefined else metrics.youden(p)

    methods = {"meta": METHODS["meta"], "lda": Method(CrossStudyLDA(), "meta"), "guess": GUESS}
    other = SIMULATOR(np.random.default_rng(1))
    jobs = [
        stored(tmp_path, data, methods, replicates=1, name=name)
        for name, data in (("a", FIXED), ("b", other))
    ]
    for text in (answer(Comparison(each, {"m": fussy})) for each in (jobs[:1], jobs)):
        assert "(leaving out meta, for lack of a complete result)." in text
        assert "every other method" not in text
    shown = shown_overall(Overall(Comparison(jobs, {"m": fussy}))).set_index("Method")
    assert shown.loc["meta ‡", "M"] == "–"


def test_a_metric_with_no_sampling_error_does_not_ask_for_replicates(tmp_path):
    refitted = replace(metrics.youden, bootstraps=1)
    assert "error cannot be estimated" in answer(Comparison([stored(tmp_path)], {"m": refitted}))


def test_scenarios_with_no_replicate_in_common_have_no_common_error(tmp_path):
    small, jobs = replace(SIMULATOR, n_studies=2), []
    for seed in range(5):
        job = Job(
            Data(small, seed),
            LeaveOneStudyOut(),
            {"guess": GUESS},
            {"guess": ""},
            range(seed, 5)[:2],
        )
        run_jobs([job], store := Store(tmp_path), None)
        jobs.append((store, job.record()))
    assert "no common measure of error" in answer(Comparison(jobs, {}))


def test_a_single_test_study_keeps_its_interval(tmp_path):
    comparison = Comparison(
        [stored(tmp_path, protocol=FixedRoles(train="study1", test="study2"))], {}
    )
    assert comparison.paired["low"].notna().tolist() == [True, True]
    assert "in this study" in answer(comparison)


def test_a_study_where_the_metric_is_undefined_is_named(tmp_path):
    first, *others = FIXED.studies
    comparison = Comparison(
        [stored(tmp_path, Collection([first.subset(first.y == 1), *others]))], {}
    )
    assert "in the 4 of 5 where it is defined" in answer(comparison)
    assert "undefined in 'study1'" in " ".join(footnotes(Overall(comparison)))


def test_a_replicate_with_no_study_to_train_on_is_a_gap_and_the_rest_go_on(tmp_path):
    def sometimes_one_class(rng):
        studies = replace(SIMULATOR, n_studies=2)(rng).studies
        is_unlucky = len(studies[0]) == unlucky_size
        return Collection([s.subset(s.y == 1) if is_unlucky else s for s in studies])

    unlucky_size = len(Data(replace(SIMULATOR, n_studies=2)).draw(1).studies[0])
    comparison = Comparison([stored(tmp_path, sometimes_one_class, replicates=3)], {})
    assert set(comparison.results.table["replicate"]) == {0, 2}
    assert set(comparison.results.gaps["kind"]) == {"skipped"}
    assert list(comparison.ranking["youden_replicates"]) == [2, 2]


def test_a_mean_says_what_it_rests_on_and_its_differences_are_paired(tmp_path):
    def sometimes(p):
        return np.nan if len(p.details["genes"]) > 2 and len(p.labels) % 7 == 0 else p.calls.mean()

    jobs = [stored(tmp_path, SIMULATOR, replicates=6)]
    comparison = Comparison(jobs, {"youden": metrics.youden, "odd": sometimes})
    table = comparison.results.table
    means = table.groupby(["replicate", "method"])["odd"].agg(lambda v: v.mean(skipna=False))
    whole = means.unstack().dropna()
    assert 1 < len(whole) < 6
    shown = shown_ranking(comparison, comparison.ranking, True).set_index("Method")["Odd"]
    assert shown["meta"].endswith(f"[{len(whole)} of 6 replicates]")
    assert "[" not in shown["single"]
    (row,) = replace(comparison, chosen_metric="odd").paired.itertuples()
    assert (row.difference, row.n) == pytest.approx(
        ((whole.meta - whole.single).mean(), len(whole))
    )


def test_a_metric_may_be_better_when_lower(tmp_path):
    error = metric(lower_is_better=True, range=(0, 1))(lambda p: 1 - metrics.accuracy(p))
    jobs = [stored(tmp_path, methods=METHODS | {"guess": GUESS}, replicates=1)]
    by_error, by_accuracy = (Comparison(jobs, {"m": m}) for m in (error, metrics.accuracy))
    assert list(by_error.ranking["method"]) == list(by_accuracy.ranking["method"])
    assert "meta has the lowest mean m" in answer(by_error)
    assert by_error.paired["low"].notna().all()


def test_a_cut_off_that_gives_everyone_one_call_is_shown_as_that(tmp_path):
    alike = replace(SIMULATOR, batch_shift=0, distortion=0)
    first, *others = alike(np.random.default_rng(0)).studies
    weights = CrossStudyLDA().fit(others[0].X, others[0].y).coef_
    shifted = Study(first.name, first.X + 50 * np.sign(weights), first.y)
    methods = {"lda": Method(CrossStudyLDA(), "meta"), "guess": GUESS}
    protocol = FixedRoles(train="study2", test="study1")
    comparison = Comparison(
        [stored(tmp_path, Collection([shifted, *others]), methods, protocol)], {}
    )
    assert comparison.one_call[["method", "test"]].to_numpy().tolist() == [["lda", "study1"]]
    assert "lda in study1" in footnotes(Overall(comparison))[-1]


def test_a_suite_counts_each_family_once(tmp_path):
    small, jobs = replace(SIMULATOR, n_studies=2), []
    for seed, family in enumerate("aabc"):
        data = small(np.random.default_rng(seed))
        store, job = stored(tmp_path, data, replicates=1, name=f"c{seed}")
        jobs.append((store, changed(job, family=family, chosen_on=family == "a")))
    overall = Overall(Comparison(jobs, {}))
    each = overall.comparison.results.table.pivot_table("youden", "scenario", "method")
    families = each.groupby(list("aabc")).mean()
    ranking, test = (
        overall.ranking.set_index("method"),
        stats.ttest_rel(families.meta, families.single),
    )
    assert ranking["youden"].to_dict() == pytest.approx(families.mean().to_dict())
    assert ranking.loc["meta", "wins"] == (families.meta > families.single).sum()
    assert ranking["mean_rank"].sum() == 3
    (row,) = overall.paired.itertuples()
    assert (row.over, row.low, row.high) == pytest.approx(
        ("collections", *test.confidence_interval())
    )
    errors = [e.error("meta") for e in overall.comparison.evidence.values()]
    expected = np.sqrt(pd.Series(np.square(errors)).groupby(list("aabc")).mean().sum()) / 3
    assert overall.evidence.error("meta") == pytest.approx(expected)
    untouched, whole = headline.answers(overall)
    assert "Over 4 collections of two classes in 3 families" in whole
    assert "Over 2 collections of two classes, meta has" in untouched
    assert f"{families.meta[1:].mean():.3f}" in untouched
    assert list(shown_overall(overall))[:3] == ["Method", "Youden", "AUC"]


def test_separate_runs_on_the_same_file_are_one_family(tmp_path):
    small, jobs = replace(SIMULATOR, n_studies=2), []
    for seed, file in enumerate("aab"):
        data = small(np.random.default_rng(seed))
        store, job = stored(tmp_path, data, {"guess": GUESS}, replicates=1, name=f"c{seed}")
        facts = StudyFacts("A", {"A.csv": file}, 0, {}, 0, 0, [], [])
        jobs.append(
            (store, changed(job, family=f"c{seed}", audit=Audit(job.outcome, 0, [facts], [])))
        )
    assert Overall(Comparison(jobs, {})).families == {"c0": "c0", "c1": "c0", "c2": "c2"}


def test_collections_that_share_an_accession_or_a_declared_name_are_one_family():
    def named(*samples):
        return Collection([Study("A", np.eye(2), [0, 1], samples)])

    collections = {
        "a": named("GSM1", "GSM2"), "b": named("x_GSM2", "S1"), "c": named("S1", "S2"),
        "d": named("S1", "S2"), "e": named("GSM1x", "GSM12"),
    }  # fmt: skip
    families = find_families(collections, dict.fromkeys("abc") | {"d": "gut", "e": "gut"})
    assert families == {"a": "gut", "b": "gut", "c": "c", "d": "gut", "e": "gut"}


def test_an_analysis_works_on_what_benchmark_returns():
    methods = {
        f"{family}{k}": Method(KTSP(k=k), family) for family in ("mega", "single") for k in (1, 3)
    }
    tables = [
        benchmark(replace(SIMULATOR, n_studies=3, effect=effect), methods).assign(scenario=effect)
        for effect in (0.2, 0.6, 1.0)
    ]
    finding = MixedModel("mega", "single", nested=None).analyse(pd.concat(tables))
    assert finding.table[["determinant", "df"]].to_numpy().tolist() == [["effect", 1]]


def test_folders_that_drew_different_data_are_not_paired(tmp_path):
    sources = {"a": SIMULATOR, "b": replace(SIMULATOR, effect=0.9)}
    jobs = [stored(tmp_path / name, source) for name, source in sources.items()]
    with pytest.raises(UserError, match="different data"):
        answer(Comparison(jobs, {}))
