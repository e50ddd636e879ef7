"""Does the best method beat the published signatures, and does any beat random sets of genes?"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from ....methods.base import Array
from ...core.choices import Coverage
from ...metrics import BUILT_IN
from ...stats.comparisons import differences
from .trial import Trial

PUBLISHED_COLUMNS = [
    "method", "metric", "n_studies", "estimate", "best", "best_estimate", "lead", "low", "high",
    "p_adjusted", "may_have_seen",
]  # fmt: skip
COVERAGE_COLUMNS = ["method", "test", *Coverage.__struct_fields__]
RANDOM_COLUMNS = [
    "method", "n_genes", "observed", "random_median", "share_as_good", "metric", "n_studies",
    "n_sets",
]  # fmt: skip


def against_published(trial: Trial) -> pd.DataFrame:
    """The leader minus each signature, in the studies that can test the signature.

    The intervals hold together, and allow for the leader's being picked among the trained methods.
    """
    rows, published = [], trial.in_role("published")
    if published and (best := trial.leader) is not None:
        evidence = trial.evidence([best, *published])
        for each in differences(evidence, published, best, len(trial.in_role("trained"))):
            own, other = (e.value for e in evidence.mean(each.method, best).estimates.values())
            is_open = not any(m.choices.knows_training for m in trial.models[each.method])
            lead = -each.difference, -each.high, -each.low, each.p_adjusted
            rows.append((each.method, trial.metric, each.n, own, best, other, *lead, is_open))
    return pd.DataFrame(rows, columns=PUBLISHED_COLUMNS)


def coverage(trial: Trial) -> pd.DataFrame:
    """How many of each signature's genes, and how much of its weight, each test study has."""
    rows = [
        (method, test, *(getattr(each, name) for name in Coverage.__struct_fields__))
        for method in trial.in_role("published")
        for model in trial.models[method]
        for test, each in model.choices.coverage.items()
    ]
    return pd.DataFrame(rows, columns=COVERAGE_COLUMNS).drop_duplicates(["method", "test"])


class RandomRivals(NamedTuple):
    """A method's mean over its test studies, and that of each random set of its size."""

    observed: float
    values: Array  # only one, if it uses all the genes that there are
    sizes: list[int]  # in each of its tests
    n_studies: int


def random_rivals(trial: Trial) -> dict[str, RandomRivals]:
    found, metric = {}, BUILT_IN[trial.metric]
    for method, models in trial.models.items():
        by_test, sizes, has_choice = defaultdict(list), [], False
        for model in models:
            for test, sets in model.random.items():
                by_test[test].append([metric(model.tests[test]), *sets.values])
                sizes.append(sets.n_genes)
                has_choice |= sets.n_genes < sets.n_candidates
        if by_test:
            means = np.mean([np.mean(each, axis=0) for each in by_test.values()], axis=0)
            values = means[1:] if has_choice else means[1:2]
            found[method] = RandomRivals(means[0], values, sizes, len(by_test))
    return found


def random_table(found: dict[str, RandomRivals], metric: str) -> pd.DataFrame:
    rows = []
    for method, (observed, values, sizes, n_studies) in found.items():
        spread = np.median(values), np.mean(values >= observed - 1e-12)
        rows.append(
            (method, round(np.median(sizes)), observed, *spread, metric, n_studies, len(values))
        )
    return pd.DataFrame(rows, columns=RANDOM_COLUMNS)
