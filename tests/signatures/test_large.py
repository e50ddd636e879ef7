"""What keeps a fit on very many genes within reach."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from crossstudy.harness import Collection, Method, Study, TwoClasses, UserError, limits
from crossstudy.harness.running.training import train
from crossstudy.harness.signatures import plain_rules
from crossstudy.harness.signatures.fitting import fit_signature
from crossstudy.methods import CrossStudyLDA, NormalScores, ranking
from crossstudy.reports.page.html import render
from crossstudy.reports.signature import rule
from crossstudy.reports.signature.page import signature_page

N_GENES = 600  # more than the marker genes, which are ranked for a signature's checks
RECOMMENDED = Method(CrossStudyLDA(), "meta", NormalScores())


def studies(gaps=0.0):
    rng, y = np.random.default_rng(0), np.arange(20) % 2
    tables = rng.normal(size=(4, 20, N_GENES)) + np.outer(y, np.arange(N_GENES) < 20)
    tables[rng.random(tables.shape) < gaps] = np.nan
    return [Study(name, X.round(1), y) for name, X in zip("ABCD", tables, strict=True)]


def test_each_sample_is_ranked_once_however_many_fits_use_it(monkeypatch):
    shapes, sort = [], ranking.sorted_places
    monkeypatch.setattr(ranking, "sorted_places", lambda X: shapes.append(X.shape) or sort(X))
    monkeypatch.setattr(
        plain_rules, "_reproduces", lambda *_: True
    )  # It ranks a few anew, by design.
    fitted = fit_signature("recommended", RECOMMENDED, Collection(studies()), seed=0)
    assert len(fitted.performance.studies) == 4
    assert sum(rows for rows, genes in shapes if genes == N_GENES) == 80


class Squared(NormalScores):
    def transform(self, X):
        return super().transform(X) ** 2


class SquaredInTraining(NormalScores):
    def fit_transform(self, X, y=None):
        return super().fit_transform(X) ** 2


@pytest.mark.parametrize("step", [NormalScores, Squared, SquaredInTraining])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_kept_ranks_give_what_ranking_anew_does(step, gaps, monkeypatch):
    every = studies(gaps)

    def scores():  # With gaps, each study that is left out changes the genes.
        method = Method(CrossStudyLDA(), "meta", step())
        models = [
            train(method.seeded(0), every[:i] + every[i + 1 :], TwoClasses()) for i in range(4)
        ]
        return [model.predict_study(test).scores for model, test in zip(models, every, strict=True)]

    kept = scores()
    monkeypatch.setattr(step, "reads_ranks_only", False)
    assert_array_equal(kept, scores())


def test_changing_an_array_cannot_leave_a_study_with_stale_ranks():
    X, genes = np.array([[1.0, 2, 3]]), np.arange(3)
    study = Study("A", X, [0])
    study.doubled_ranks(genes)
    X *= -1
    assert_array_equal(study.doubled_ranks(genes), ranking.doubled_ranks(study.X))


def test_a_rule_too_long_for_a_page_is_left_to_the_file(monkeypatch):
    fitted = fit_signature("recommended", RECOMMENDED, Collection(studies()), seed=0)
    whole = render(signature_page(fitted.signature, "s.json", fitted.model.studies))
    monkeypatch.setattr(rule, "_MOST_FOLDED", N_GENES - 1)
    short = render(signature_page(fitted.signature, "s.json", fitted.model.studies))
    assert "too many for this page" in short and "The largest weights" in short
    assert whole.count("G300") > short.count("G300")


def test_a_signature_that_could_not_be_read_again_is_not_written(monkeypatch):
    signature = fit_signature("recommended", RECOMMENDED, Collection(studies()), seed=0).signature
    monkeypatch.setattr(limits, "MAX_SIGNATURE_BYTES", len(signature.as_json()) - 1)
    with pytest.raises(UserError, match="The signature exceeds the limit"):
        signature.as_json()


def test_fit_refuses_what_the_memory_cannot_hold(monkeypatch):
    monkeypatch.setattr(limits, "memory_left", lambda: 80 * N_GENES * 8)
    with pytest.raises(UserError, match="Keep fewer genes or samples"):
        fit_signature("recommended", RECOMMENDED, Collection(studies()), seed=0)
